//! What a separator and a number are, a byte at a time. The kernels defer to this.

use std::ops::Range;

/// The longest word that is read to its end. Only leading zeros could make a number this long.
pub const LONGEST_WORD: usize = 4096;

/// Whitespace as C's `isspace` has it.
#[inline(always)]
pub fn is_blank(byte: u8) -> bool {
    (byte == b' ') | (byte.wrapping_sub(b'\t') < 5)
}

/// The length of the separator that `text` starts with, or 0.
#[inline]
pub fn separator_len(text: &[u8]) -> usize {
    match text {
        [byte, ..] if *byte < 0x80 => is_blank(*byte).into(),
        // No-break spaces: Windows-1252's, then U+00A0, U+2007 and U+202F.
        [0xa0, ..] => 1,
        [0xc2, 0xa0, ..] => 2,
        [0xe2, 0x80, 0x87 | 0xaf, ..] => 3,
        _ => 0,
    }
}

/// Whether `text` starts with a separator that is not ASCII.
pub fn starts_with_no_break_space(text: &[u8]) -> bool {
    separator_len(text) > 0 && !text[0].is_ascii()
}

/// Where the separator at `at` ends, if one starts there.
#[inline]
pub fn separator_end(text: &[u8], at: usize) -> Option<usize> {
    Some(separator_len(&text[at..])).filter(|&len| len > 0).map(|len| at + len)
}

/// The first word at or after `from`, cut off one byte past [`LONGEST_WORD`].
#[inline]
pub fn next_word(text: &[u8], from: usize) -> Option<Range<usize>> {
    let mut start = from;
    while let Some(end) = separator_end(text, start) {
        start = end;
    }
    let limit = text.len().min(start + LONGEST_WORD + 1);
    let end = (start..limit).find(|&at| separator_len(&text[at..]) > 0).unwrap_or(limit);
    (start < end).then_some(start..end)
}

/// The words of `text`.
pub fn words(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    std::iter::successors(next_word(text, 0), |word| next_word(text, word.end))
}

/// Why a word has no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flaw {
    /// It holds something other than digits.
    NotANumber,
    /// It is above 2^64 − 1.
    TooLarge,
    /// It is longer than [`LONGEST_WORD`].
    TooLong,
}

/// The value of `word`: digits, after an optional `+`.
#[inline]
pub fn parse(word: &[u8]) -> Result<u64, Flaw> {
    let digits = word.strip_prefix(b"+").unwrap_or(word);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return Err(Flaw::NotANumber);
    }
    let append = |value: u64, digit: &u8| value.checked_mul(10)?.checked_add(u64::from(digit - b'0'));
    let value = digits.iter().try_fold(0, append).ok_or(Flaw::TooLarge)?;
    if word.len() > LONGEST_WORD { Err(Flaw::TooLong) } else { Ok(value) }
}

/// `bytes` for a message: cut short, with all that could disturb a terminal escaped.
pub fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 32;
    let mut pieces = bytes.utf8_chunks().flat_map(|chunk| {
        let valid = chunk.valid().chars().map(|character| match character {
            '\'' => character.to_string(),
            '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\x7f' => format!("\\x{:02x}", character as u8),
            _ => character.escape_debug().to_string(),
        });
        valid.chain(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")))
    });
    let shown: String = pieces.by_ref().take(SHOWN).collect();
    format!("\"{shown}{}\"", if pieces.next().is_some() { "..." } else { "" })
}

/// Names what `text` starts with.
pub fn describe(text: &[u8]) -> String {
    let name = match text {
        [] => "the end of the file",
        [b' ', ..] => "a space",
        [b'\n', ..] => "a line break",
        [b'\r', ..] => "a carriage return (lines end with LF alone)",
        [b'\t', ..] => "a tab",
        [0xef, 0xbb, 0xbf, ..] => "a byte-order mark",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "a UTF-16 byte-order mark",
        _ if starts_with_no_break_space(text) => "a no-break space",
        _ => {
            return quote(&text[..next_word(text, 0).filter(|word| word.start == 0).map_or(1, |word| word.end)]);
        }
    };
    name.to_owned()
}
