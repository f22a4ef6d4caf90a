//! How judges differ in reading an output.

use super::Tolerance;
use crate::engine::input::{Decoding, Transcoding};
use crate::engine::scan::{Separators, token};

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub decoding: Decoding,
    pub separators: Separators,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
}

impl Dialect {
    /// A file as people save it.
    pub const SAVED: Self =
        Self { decoding: Decoding::ALL, separators: Separators::Any, ignore_case: false, tolerance: None };

    /// What a program prints, which is never unpacked.
    pub const PRINTED: Self = Self { decoding: Decoding::TEXT, ..Self::SAVED };

    /// testlib's `wcmp`.
    pub const TESTLIB: Self = Self {
        decoding: Decoding { transcode: Transcoding::Utf8Mark, ..Decoding::NONE },
        separators: Separators::Testlib,
        ..Self::SAVED
    };

    /// Kattis's default output validator.
    pub fn kattis(case_sensitive: bool) -> Self {
        Self { decoding: Decoding::NONE, separators: Separators::Ascii, ignore_case: !case_sensitive, tolerance: None }
    }
}

/// Names what `text` holds that a person doesn't see, and that a judge may count as part of a word.
pub fn invisible_mark(text: &[u8]) -> Option<&'static str> {
    if text.is_ascii() && memchr::memchr2(0, 0x1a, text).is_none() {
        return None;
    }
    let holds = |mark: char| text.utf8_chunks().any(|chunk| chunk.valid().contains(mark));
    // Character by character, since Windows-1252's no-break space is also a byte of some in UTF-8.
    let mut characters = text
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().split_inclusive(|_| true).map(str::as_bytes).chain([chunk.invalid()]));
    let marks = [
        ("UTF-16 text", matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])),
        ("a byte-order mark", holds('\u{feff}')),
        ("NUL bytes", holds('\0')),
        ("a Ctrl-Z", holds('\x1a')),
        ("a no-break space", characters.any(token::starts_with_no_break_space)),
    ];
    marks.into_iter().find_map(|(name, found)| found.then_some(name))
}
