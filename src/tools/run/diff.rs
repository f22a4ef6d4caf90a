//! Showing where an output goes wrong, as a few lines of a diff.

use crate::host::printable;
use crate::judge::words;

const LINES_BEFORE: usize = 2;
/// A longer line is shown only from a little before the wrong word.
const WIDTH: usize = 72;
const BYTES_BEFORE: usize = 24;

/// The line that holds the byte `at`: its number, and where it starts.
fn line_at(text: &[u8], at: usize) -> (usize, usize) {
    (1 + memchr::memchr_iter(b'\n', &text[..at]).count(), memchr::memrchr(b'\n', &text[..at]).map_or(0, |end| end + 1))
}

/// The line that starts `text`, cut to the part around the byte `at`.
fn excerpt(text: &[u8], at: usize) -> String {
    let line = text[..memchr::memchr(b'\n', text).unwrap_or(text.len())].trim_ascii_end();
    let start = if line.len() > WIDTH { at.saturating_sub(BYTES_BEFORE).min(line.len() - WIDTH) } else { 0 };
    let end = line.len().min(start + WIDTH);
    let [before, after] = [start > 0, end < line.len()].map(|is_cut| if is_cut { "..." } else { "" });
    format!("{before}{}{after}", printable(&*String::from_utf8_lossy(&line[start..end])))
}

/// The lines around the word of this `place`, or around the first word after the answer's end. `is_whole` says that
/// neither text was cut short. There are no lines if the difference lies beyond a cut, or is in no word.
pub fn around(answer: &[u8], output: &[u8], place: Option<usize>, is_whole: bool) -> Vec<String> {
    let place = place.unwrap_or_else(|| words(answer).count());
    let [expected, found] =
        [answer, output].map(|text| words(text).nth(place).map(|word| word.as_ptr().addr() - text.as_ptr().addr()));
    let (text, at) = match (expected, found) {
        (None, _) | (_, None) if !is_whole => return Vec::new(),
        (_, Some(at)) => (output, at),
        (Some(at), None) => (answer, at),
        (None, None) => return Vec::new(),
    };
    let (number, start) = line_at(text, at);
    let row = |mark: char, number: &dyn std::fmt::Display, line: &str| {
        format!("{mark} {number:>5} | {line}").trim_end().to_owned()
    };
    let earlier = text[..start].rsplit(|&byte| byte == b'\n').skip(1).take(LINES_BEFORE).zip((1..number).rev());
    let mut lines = Vec::from_iter(earlier.map(|(line, number)| row(' ', &number, &excerpt(line, 0))));
    lines.reverse();
    let mut following = Vec::new();
    for (mark, text, at, name) in [('-', answer, expected, "answer"), ('+', output, found, "output")] {
        let Some(at) = at else {
            lines.push(row(mark, &"", &format!("(the end of the {name})")));
            continue;
        };
        let (number, start) = line_at(text, at);
        lines.push(row(mark, &number, &excerpt(&text[start..], at - start)));
        following.extend(text[at..].splitn(2, |&byte| byte == b'\n').nth(1).map(|rest| (number + 1, excerpt(rest, 0))));
    }
    if let [(_, expected), (number, found)] = &following[..]
        && expected == found
        && !found.is_empty()
    {
        lines.push(row(' ', number, found));
    }
    lines
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_wrong_word_is_shown_with_its_neighbours() {
        let diff = |answer: &str, output: &str, place| super::around(answer.as_bytes(), output.as_bytes(), place, true);
        let lines = diff("a\nb\nc\nd 1\ne\n", "a\r\nb\r\nc\r\nd 2\r\ne\r\n", Some(4));
        assert_eq!(lines, ["      2 | b", "      3 | c", "-     4 | d 1", "+     4 | d 2", "      5 | e"]);
        assert_eq!(diff("1\n2\n", "1\n", Some(1)), ["      1 | 1", "-     2 | 2", "+       | (the end of the output)"]);
        assert_eq!(diff("1", "1 \x1b", None), ["-       | (the end of the answer)", "+     1 | 1 \\u{1b}"]);
        assert!(diff("1 2", "1  2", None).is_empty());

        let long = |middle: &str| format!("{0} {middle} {0}", "7 ".repeat(5000));
        let lines = diff(&long("right"), &long("wrong"), Some(5000));
        assert!(
            lines[0].contains("7  right 7") && lines[1].contains("7  wrong 7") && lines[1].len() < 100,
            "{lines:?}"
        );
    }
}
