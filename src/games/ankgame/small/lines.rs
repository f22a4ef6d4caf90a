//! Answers as text of a fixed size, so that copying one needs no branch.

use crate::engine::output::put;

/// The most cases that are answered together.
pub const STRIDE: usize = 256;
pub const LINE: usize = 16;
/// More than a stride's lines take. With a power of two, a place taken modulo this needs no bounds check.
pub const TEXT: usize = LINE * STRIDE;

pub type Text = [u8; TEXT + LINE];

/// An answer and its line feed, with their length in the last byte.
pub type Line = [u8; LINE];

pub fn line_of(answer: u32) -> Line {
    let mut line = [0; LINE];
    line[LINE - 1] = put(itoa::Buffer::new().format(answer).as_bytes(), b'\n', &mut line) as u8;
    line
}

/// Puts `line` after the `written` bytes of `text`, and returns its length.
#[inline(always)]
pub fn copy_line(line: &Line, text: &mut Text, written: usize) -> usize {
    text[written % TEXT..][..LINE].copy_from_slice(line);
    usize::from(line[LINE - 1])
}
