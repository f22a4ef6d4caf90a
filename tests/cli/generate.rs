//! `gen`

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use crate::sandbox::{PROBLEMS, Sandbox};

fn profiles(sandbox: &Sandbox) -> Vec<String> {
    let of = |problem: &str| {
        let list = sandbox.run(&format!("gen {problem} --list")).ok();
        list.lines().map(|line| format!("{problem} --profile {}", line.split(' ').next().unwrap())).collect::<Vec<_>>()
    };
    PROBLEMS.into_iter().flat_map(of).collect()
}

fn cases(text: &str) -> Vec<Vec<u64>> {
    text.lines().skip(2).step_by(2).map(|line| line.split(' ').map(|pile| pile.parse().unwrap()).collect()).collect()
}

/// Users rely on these bytes. A line of the list may be added, and never changed.
#[test]
fn the_bytes_are_pinned() {
    let sandbox = Sandbox::new();
    let pinned = include_str!("gen-checksums.txt");
    sandbox.shell(&format!("cp '{}'/tests/scripts/*.ctd .", env!("CARGO_MANIFEST_DIR"))).ok();
    for (line, threads) in pinned.lines().zip([1, 2, 5].into_iter().cycle()) {
        let (checksum, options) = line.split_once(' ').unwrap();
        let digest = Sha256::digest(sandbox.run(&format!("gen {options} --threads {threads}")).ok());
        assert_eq!(digest[..8].iter().map(|byte| format!("{byte:02x}")).collect::<String>(), checksum, "{options}");
    }
    for profile in profiles(&sandbox) {
        assert!(pinned.contains(&format!("{profile} ")), "{profile} is not pinned");
    }
}

#[test]
fn every_profile_is_legal_by_default_and_comes_with_its_answers() {
    let sandbox = Sandbox::new();
    for profile in profiles(&sandbox) {
        let problem = profile.split(' ').next().unwrap();
        sandbox.run(&format!("gen {profile} --seed 3 -o a.in --answers a.ans")).ok();
        sandbox.run(&format!("validate {problem} a.in")).ok();
        assert_eq!(sandbox.run(&format!("solve {problem} a.in")).ok(), sandbox.read("a.ans"), "{profile}");
    }
    for cases in [1, 11, 1000] {
        sandbox
            .shell(&format!("stonemill gen ankgame --cases {cases} | stonemill validate ankgame"))
            .expect(0, &[&format!("valid: {cases} case")]);
    }
}

#[test]
fn size_lands_within_two_percent_or_one_case() {
    let sandbox = Sandbox::new();
    for (profile, size) in profiles(&sandbox).iter().flat_map(|profile| [(profile, 3000), (profile, 4_000_000)]) {
        let text = sandbox.run(&format!("gen {profile} --size {size}")).ok();
        let one_case = if profile.contains("giant") { 0 } else { text.lines().map(str::len).max().unwrap() + 8 };
        assert!(text.len().abs_diff(size) <= one_case.max(size / 50), "{profile}: {} for {size}", text.len());
    }
}

#[test]
fn profiles_do_what_they_say() {
    let sandbox = Sandbox::new();
    let made = |options: &str| cases(&sandbox.run(&format!("gen ankgame --profile {options}")).ok());
    let ones = |piles: &Vec<u64>| piles.iter().filter(|&&pile| pile == 1).count();
    let sizes = |piles: &Vec<u64>| piles.iter().collect::<HashSet<_>>().len();
    assert!(made("even-ones --max-n 9").iter().all(|piles| ones(piles) % 2 == 0));
    assert!(made("odd-ones --max-n 9").iter().all(|piles| ones(piles) % 2 == 1));
    assert!(
        made("all-ones --max-n 9")
            .iter()
            .zip(1..)
            .all(|(piles, number)| ones(piles) == piles.len() && piles.len() % 2 == number % 2)
    );
    assert!(made("all-equal --max-n 50").iter().all(|piles| sizes(piles) == 1));
    assert!(made("twice --max-n 50").iter().all(|piles| sizes(piles) == 25));
    assert!(made("unordered-map-killer --cases 1")[0].iter().all(|pile| pile % 85_229 == 0));
    let colliding = &made("collide-32 --cases 1 --max-n 5000")[0];
    assert!(sizes(&colliding.iter().map(|pile| pile % (1 << 32)).collect()) * 3 < sizes(colliding) * 2);
    assert_eq!(made("all-small --max-n 3 --max-value 4").into_iter().collect::<HashSet<_>>().len(), 4 + 16 + 64);
    let maxima = ["max T = 1000", "max N = 100000", "max sum of N = 1000000", "max size = 10000000000"];
    sandbox.shell("stonemill gen ankgame --profile max | stonemill validate ankgame").expect(0, &maxima);
    assert_eq!(
        sandbox.shell("stonemill gen puppygm --profile odd-odd | stonemill solve puppygm | sort -u").ok(),
        "Vanka\n"
    );
}

/// Sorts as the programs in `benches/victims` do, and gives the number of piles that it went over.
fn quicksort_steps(mut piles: &mut [u64], pivot_of: fn(&[u64]) -> u64) -> usize {
    let mut steps = 0;
    while piles.len() > 1 {
        let pivot = pivot_of(piles);
        let mut left = 0;
        let mut right = piles.len() as isize - 1;
        steps += piles.len();
        while left as isize <= right {
            left += piles[left..].iter().position(|&pile| pile >= pivot).unwrap();
            right = piles[..=right as usize].iter().rposition(|&pile| pile <= pivot).unwrap() as isize;
            if left as isize <= right {
                piles.swap(left, right as usize);
                (left, right) = (left + 1, right - 1);
            }
        }
        let (low, high) = piles.split_at_mut(left);
        steps += quicksort_steps(&mut low[..(right + 1) as usize], pivot_of);
        piles = high;
    }
    steps
}

#[test]
fn each_case_of_the_quicksort_killer_makes_one_pivot_quadratic() {
    let median_of_three = |piles: &[u64]| {
        let mut three = [piles[0], piles[piles.len() / 2], piles[piles.len() - 1]];
        three.sort_unstable();
        three[1]
    };
    let pivots: [fn(&[u64]) -> u64; 3] = [median_of_three, |piles| piles[(piles.len() - 1) / 2], |piles| piles[0]];
    let sandbox = Sandbox::new();
    for len in [1000, 1001] {
        let made = |profile: &str| {
            cases(&sandbox.run(&format!("gen ankgame --profile {profile} --max-n {len} --cases 3")).ok())
        };
        for (case, (mut killer, mut random)) in made("quicksort-killer").into_iter().zip(made("wide")).enumerate() {
            let steps = [&mut killer, &mut random].map(|piles| quicksort_steps(piles, pivots[case]));
            assert!(killer.is_sorted() && random.is_sorted());
            assert!(steps[0] > len * len / 10 && steps[1] < 20 * len, "case {case} of {len} piles: {steps:?}");
        }
    }
}

/// The reason, if the profile cannot do its job within these bounds.
fn refusal(profile: &str, max_value: u64) -> Option<&'static str> {
    let name = profile.rsplit(' ').next().unwrap();
    let need_a_two = ["even-ones", "odd-ones", "quicksort-killer", "leading-ones", "odd-even", "even-odd", "even-even"];
    match name {
        "giant" => Some(" piles, but N stops at"),
        "collide-32" if max_value <= 2 => Some("--max-value must be at least 4294967297"),
        "unordered-map-killer" if max_value <= 2 => Some("--max-value must be at least 26"),
        _ => (need_a_two.contains(&name) && max_value == 1).then_some("--max-value must be at least 2"),
    }
}

#[test]
fn every_profile_keeps_to_extreme_bounds_unless_they_defeat_its_purpose() {
    let sandbox = Sandbox::new();
    for profile in profiles(&sandbox) {
        for (max_n, max_value) in [(1, 1), (2, 2), (3, u64::MAX)] {
            let problem = profile.split(' ').next().unwrap();
            let n = if problem == "puppygm" { String::new() } else { format!("--max-n {max_n}") };
            let ran = sandbox.run(&format!("gen {profile} {n} --max-value {max_value} --size 2k"));
            if let Some(reason) = refusal(&profile, max_value) {
                ran.expect(2, &[&profile, reason]);
                continue;
            }
            let text = ran.ok();
            sandbox.pipe(&format!("validate {problem} --limits none"), &text).ok();
            assert!(
                cases(&text)
                    .iter()
                    .all(|piles| (n.is_empty() || piles.len() <= max_n) && piles.iter().all(|&pile| pile <= max_value)),
                "{profile}"
            );
        }
    }
}

#[test]
fn nearby_seeds_begin_differently() {
    let sandbox = Sandbox::new();
    let texts: Vec<String> = (0..10)
        .map(|seed| sandbox.run(&format!("gen puppygm --seed {seed} --cases 20 --max-value 1000000000000")).ok())
        .collect();
    assert_eq!(texts.iter().flat_map(|text| text.split_whitespace().skip(1)).collect::<HashSet<_>>().len(), 400);
}

#[test]
fn a_name_in_gz_or_zst_compresses() {
    let sandbox = Sandbox::new();
    sandbox.run("gen puppygm -o a.in.gz --answers a.ans.zst").ok();
    let unzipped =
        std::io::read_to_string(flate2::read::GzDecoder::new(std::fs::File::open(sandbox.path("a.in.gz")).unwrap()))
            .unwrap();
    assert_eq!(unzipped, sandbox.run("gen puppygm").ok());
    let answers = zstd::decode_all(std::fs::File::open(sandbox.path("a.ans.zst")).unwrap()).unwrap();
    assert_eq!(answers, sandbox.run("solve puppygm a.in.gz").ok().as_bytes());
}

#[test]
fn impossible_requests_are_refused() {
    let sandbox = Sandbox::new();
    for (options, reason) in [
        ("ankgame --cases 5 --size 1M", "cannot be used with"),
        ("ankgame --profile nope", "choose from uniform"),
        ("ankgame --max-n 1000000001", "--max-n must be"),
        ("ankgame --max-value 0", "--max-value must be"),
        ("ankgame --profile collide-32 --max-value 1000", "at least 4294967297"),
        ("ankgame --profile giant --size 100G", "N stops at 1000000000"),
        ("ankgame --profile giant --cases 2", "one case"),
        ("ankgame --profile all-small --max-n 100", "too many"),
        ("ankgame --size 5parsecs", "expected a size"),
        ("puppygm --max-n 5", "does not apply"),
        ("puppygm --answers ./a.in", "would both write"),
    ] {
        sandbox.run(&format!("gen {options} -o a.in")).expect(2, &[reason]);
    }
    assert!(sandbox.list("").is_empty());
}
