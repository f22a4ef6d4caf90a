//! Random inputs, legal and damaged.

use crate::engine::SplitMix64;

/// A legal file's lines.
pub fn lines(random: &mut SplitMix64, problem: &str, numbers: u64) -> Vec<Vec<u64>> {
    let longest = random.pick(&[1, 1, 2, 8, 40, 3000]);
    let largest = random.pick(&[1, 2, 4, 1000, 10_000_000_000, u64::MAX]);
    let mut lines = vec![vec![0]];
    let mut count = 0;
    while count < numbers {
        let len = if problem == "puppygm" { 2 } else { random.up_to(longest.min(numbers)) };
        lines.extend((problem != "puppygm").then(|| vec![len]));
        lines.push((0..len).map(|_| random.up_to(largest)).collect());
        lines[0][0] += 1;
        count += len;
    }
    lines
}

pub fn exactly(lines: &[Vec<u64>]) -> Vec<u8> {
    lines
        .iter()
        .flat_map(|line| (line.iter().map(u64::to_string).collect::<Vec<_>>().join(" ") + "\n").into_bytes())
        .collect()
}

pub fn in_any_layout(random: &mut SplitMix64, lines: &[Vec<u64>]) -> Vec<u8> {
    let layouts: [&[&str]; 6] = [
        &[],
        &[" "],
        &["\n"],
        &["\r\n"],
        &[" ", "\r", "\n\n", "\t", "\x0c", "   "],
        &["\u{a0}", "\u{202f}", " +", "\n00"],
    ];
    let separators = random.pick(&layouts);
    if separators.is_empty() {
        return exactly(lines);
    }
    let text: String = lines.iter().flatten().map(|number| format!("{}{number}", random.pick(separators))).collect();
    (text + random.pick(&["", "\n", "\x1a", " \r\n\x1a"])).into_bytes()
}

pub fn damage(random: &mut SplitMix64, text: &mut Vec<u8>) {
    let long = "7".repeat(9000);
    let at = random.up_to(text.len() as u64) as usize - 1;
    match random.up_to(5) {
        1 => text.truncate(at),
        2 => drop(text.remove(at)),
        3 => text.extend_from_slice(random.pick(&[&b" 5"[..], b" 0 x 1\n", b"\n"])),
        _ => {
            let insert = random.pick(&[
                " 0 ",
                "x",
                "-",
                "\0",
                " ",
                "\n",
                "\r",
                " 1 ",
                "0",
                "+",
                "99999999999999999999",
                " 1000000001 ",
                "é",
                &long,
            ]);
            text.splice(at..at, insert.bytes());
        }
    }
}
