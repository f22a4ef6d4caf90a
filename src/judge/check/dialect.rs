//! How judges differ in reading an output.

use super::tolerance::Tolerance;
use crate::engine::input::{Decoding, Transcoding};
use crate::engine::scan::{Separators, token};
use crate::host::{Outcome, printable};

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub decoding: Decoding,
    pub separators: Separators,
    pub ignore_case: bool,
    pub tolerance: Option<Tolerance>,
    /// Whether the whitespace between the words must be the same too.
    pub minds_spacing: bool,
}

impl Dialect {
    /// A file as people save it.
    pub const SAVED: Self = Self {
        decoding: Decoding::ALL,
        separators: Separators::Any,
        ignore_case: false,
        tolerance: None,
        minds_spacing: false,
    };

    /// What a program prints, which is never unpacked.
    pub const PRINTED: Self = Self { decoding: Decoding::TEXT, ..Self::SAVED };

    /// testlib's `wcmp`.
    pub const TESTLIB: Self = Self {
        decoding: Decoding { transcode: Transcoding::Utf8Mark, ..Decoding::NONE },
        separators: Separators::Testlib,
        ..Self::SAVED
    };

    /// Kattis's default output validator, with these flags. As there, an unknown one is the jury's fault.
    pub fn kattis(flags: &[String]) -> Outcome<Self> {
        let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
        let mut tolerance = None::<Tolerance>;
        let mut rest = flags.iter();
        while let Some(flag) = rest.next() {
            let [absolute, relative] = match flag.as_str() {
                "float_tolerance" => [true, true],
                "float_absolute_tolerance" => [true, false],
                "float_relative_tolerance" => [false, true],
                "case_sensitive" | "space_change_sensitive" => continue,
                _ => {
                    return Err(unable!(
                        "the default output validator has no flag \"{}\": it has case_sensitive, space_change_sensitive, \
                         float_tolerance, float_absolute_tolerance and float_relative_tolerance",
                        printable(flag)
                    ));
                }
            };
            let bound = Tolerance::parse_bound(rest.next().map_or("", String::as_str));
            let bound = bound.map_err(|reason| unable!("{flag}: {reason}"))?;
            let tolerance = tolerance.get_or_insert_default();
            let bounds = [(absolute, &mut tolerance.absolute), (relative, &mut tolerance.relative)];
            bounds.into_iter().filter(|(is_meant, _)| *is_meant).for_each(|(_, own)| *own = bound);
        }
        let ignore_case = !has("case_sensitive");
        let minds_spacing = has("space_change_sensitive");
        Ok(Self { decoding: Decoding::NONE, separators: Separators::Ascii, ignore_case, tolerance, minds_spacing })
    }
}

/// Names an invisible character in `text`, such as a byte-order mark, that a judge may count as part of a word.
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
