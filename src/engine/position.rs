//! Lines and columns.

use std::fmt;

/// A place in the text, after decompression. Both counts start at 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// The line. LF, CR and CRLF each end one.
    pub line: u64,
    /// The character within the line.
    pub column: u64,
}

impl fmt::Display for Position {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.line, self.column)
    }
}

/// How far some text moves a position. Pieces are measured apart and then joined in order.
#[derive(Debug, Clone, Copy, Default)]
pub struct Extent {
    breaks: u64,
    /// Characters after the last break.
    tail: i64,
    /// The first and last byte, to join a CRLF that was cut in two.
    edges: Option<(u8, u8)>,
}

impl Extent {
    /// Measures `text`.
    pub fn of(text: &[u8]) -> Self {
        let (Some(&first), Some(&last)) = (text.first(), text.last()) else { return Self::default() };
        let mut breaks = memchr::memchr_iter(b'\n', text).count() as u64;
        if memchr::memchr(b'\r', text).is_some() {
            breaks += lone_returns(text) + u64::from(last == b'\r');
        }
        let line = &text[memchr::memrchr2(b'\n', b'\r', text).map_or(0, |at| at + 1)..];
        // A character's first byte says how many follow, so the count is right wherever the text is cut.
        let following = |byte: &u8| i64::from(*byte >= 0xc2) + i64::from(*byte >= 0xe0) + i64::from(*byte >= 0xf0);
        let surplus = if line.is_ascii() { 0 } else { line.iter().filter(|&&byte| byte <= 0xf4).map(following).sum() };
        Self { breaks, tail: line.len() as i64 - surplus, edges: Some((first, last)) }
    }

    /// The extent of this text followed by `next`.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let (Some((first, left)), Some((right, last))) = (self.edges, next.edges) else {
            return if self.edges.is_some() { self } else { next };
        };
        Self {
            breaks: self.breaks + next.breaks - u64::from((left, right) == (b'\r', b'\n')),
            tail: next.tail + if next.breaks == 0 { self.tail } else { 0 },
            edges: Some((first, last)),
        }
    }

    /// The position after this text, if the input starts with it.
    pub fn end(self) -> Position {
        Position { line: self.breaks + 1, column: self.tail.max(0) as u64 + 1 }
    }
}

/// Counts each CR before a byte other than LF, in runs short enough for byte-wide vector sums.
fn lone_returns(text: &[u8]) -> u64 {
    let count = |sum: u8, (&byte, &next): (&u8, &u8)| sum + u8::from((byte == b'\r') & (next != b'\n'));
    let blocks = text.chunks(128).zip(text[1..].chunks(128));
    blocks.map(|(bytes, nexts)| u64::from(bytes.iter().zip(nexts).fold(0, count))).sum()
}
