//! Writing the words that a field allows as a regular expression, in a form that pyctd reads too.

use super::field::{CLASSES, Field, Letters, members};
use super::number::UNIT;

/// Any letter of a word.
pub const NO_BLANK: &str = r"[^ \t\r\n]";

/// A byte within the quotes of a script.
fn quoted(byte: u8) -> String {
    match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    }
}

pub fn string(text: &[u8]) -> String {
    format!("\"{}\"", String::from_iter(text.iter().copied().map(quoted)))
}

fn escaped(byte: u8, special: &[u8]) -> String {
    if special.contains(&byte) { quoted(b'\\') + &quoted(byte) } else { quoted(byte) }
}

fn class(letters: &Letters) -> String {
    let all = Vec::from_iter(members(letters));
    if !all.iter().all(u8::is_ascii_graphic) {
        return NO_BLANK.to_owned();
    } else if all.len() > 80 {
        return "[!-~]".to_owned();
    }
    let is_run = |&byte: &u8, &next: &u8| {
        byte + 1 == next && CLASSES.iter().any(|class| class.contains(&byte) && class.contains(&next))
    };
    let runs = all.chunk_by(is_run).map(|run| match run {
        [first, _, .., last] => format!("{}-{}", char::from(*first), char::from(*last)),
        _ => run.iter().map(|&byte| escaped(byte, b"[]\\^-")).collect(),
    });
    format!("[{}]", String::from_iter(runs))
}

/// With `is_open`, the length is left to a rule.
pub fn regex(field: &Field, is_open: bool) -> String {
    if !field.keywords.is_empty() {
        // pyctd takes the first alternative that matches, and not the longest.
        let mut words = Vec::from_iter(&field.keywords);
        words.sort_by_key(|word| std::cmp::Reverse(word.len()));
        let words =
            words.iter().map(|word| String::from_iter(word.iter().map(|&byte| escaped(byte, b"(){}[]*+?|\\^$."))));
        return Vec::from_iter(words).join("|");
    }
    let [low, high] = field.range.map(|len| len / UNIT - i128::from(field.is_split));
    let count = match (low, high) {
        _ if is_open && field.is_split => "*".to_owned(),
        _ if is_open => "+".to_owned(),
        (1, 1) => String::new(),
        _ if low == high => format!("{{{low}}}"),
        _ => format!("{{{low},{high}}}"),
    };
    if field.is_split { class(&field.firsts) + &class(&field.rest) + &count } else { class(&field.letters()) + &count }
}
