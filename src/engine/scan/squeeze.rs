//! Squeezing out the separators that a text has too many of.
//!
//! ```text
//! text    1 2 \r \n 3 _ _ 4
//! kept    1 1  1  0 1 1 0 1    packs to 1 2 \n 3 \n 4
//! ```

use super::token;
use crate::engine::lanes::{Kernel, TextLanes, prefetch, with_text_lanes};

/// How much longer than the text its lines' buffer must be.
pub const SPARE_ROOM: usize = 64;

/// What separates words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separators {
    /// All that the input rules allow, no-break spaces too.
    Any,
    /// Those of C's `isspace`.
    Ascii,
    /// The same, without the vertical tab and the form feed.
    Testlib,
}

impl Separators {
    /// Whether `byte` is one of the ASCII ones.
    #[inline(always)]
    pub fn is_blank(self, byte: u8) -> bool {
        // How many bytes from the vertical tab on are not blank after all.
        let excepted = if self == Self::Testlib { 2 } else { 0 };
        token::is_blank(byte) & (byte.wrapping_sub(0x0b) >= excepted)
    }
}

/// Copies `text` to `lines`, with one line feed for each run of separators after a word. Returns the
/// length of that. A word is taken to come just before `text`.
pub fn one_word_a_line(kernel: Kernel, separators: Separators, text: &[u8], lines: &mut [u8]) -> usize {
    if let Some(len) = with_text_lanes!(kernel, |lanes| squeeze(lanes, separators, text, lines)) {
        return len;
    }
    let mut at = 0;
    let mut len = 0;
    let mut within_word = true;
    while at < text.len() {
        let separator = token::separator_len(&text[at..]);
        lines[len] = if separator > 0 { b'\n' } else { text[at] };
        len += usize::from(within_word || separator == 0);
        within_word = separator == 0;
        at += separator.max(1);
    }
    len
}

/// The vector version of `one_word_a_line`. It gives up where a separator may have several bytes.
#[inline(always)]
fn squeeze<L: TextLanes>(lanes: L, separators: Separators, text: &[u8], out: &mut [u8]) -> Option<usize> {
    let mut len = 0;
    let mut within_word = 1;
    let (blocks, rest) = text.as_chunks::<64>();
    let mut padded = [0; 64];
    padded[..rest.len()].copy_from_slice(rest);
    for start in (0..text.len()).step_by(64) {
        let (block, last) = blocks.get(start / 64).map_or_else(|| (&padded, rest.len() - 1), |block| (block, 63));
        if lanes.with_bit::<7>(block) != 0 && separators == Separators::Any {
            return None;
        }
        prefetch(block.as_ptr().wrapping_add(1024));
        let mut lines = [0; 64];
        let mut blanks = [0; 64];
        let block = *block;
        for at in 0..64 {
            (lines[at], blanks[at]) = if separators.is_blank(block[at]) { (b'\n', 0xff) } else { (block[at], 0) };
        }
        let words = !lanes.with_bit::<7>(&blanks);
        let kept = (words | words << 1 | within_word) & u64::MAX >> (63 - last);
        within_word = words >> last & 1;

        let room: &mut [u8; 64] = out[len..].first_chunk_mut().expect("there is spare room");
        len += kept.count_ones() as usize;
        if kept == u64::MAX {
            *room = lines;
            continue;
        }
        // These are read back from memory, since taking their parts out of registers is slower.
        let stored = (lines, kept.to_le_bytes());
        let (lines, masks) = std::hint::black_box(&stored);
        let mut filled = 0;
        for (&bytes, &mask) in lines.as_chunks().0.iter().zip(masks) {
            room[filled..][..8].copy_from_slice(&lanes.pack(bytes, mask));
            filled += mask.count_ones() as usize;
        }
    }
    Some(len)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::SplitMix64;

    #[test]
    fn every_kernel_gives_the_words_on_a_line_each() {
        let random = &mut SplitMix64(1);
        for _ in 0..300 {
            let (kind, letters, other) = random.pick(&[
                (Separators::Any, &b"1aZ\0\x1f~"[..], "\t\n\x0c"),
                (Separators::Ascii, b"1\xc2\xa0\x89\x08\x0e", "\t\x0b\x0c"),
                (Separators::Testlib, b"1\xa0\x0b\x0c", "\t\r"),
            ]);
            let mixed = [" ", other];
            let longest = random.pick(&[1, 6, 100]);
            let separators = random.pick(&[&["\n"][..], &["\r\n"], &mixed]);
            let word = |_| Vec::from_iter((0..random.up_to(longest)).map(|_| random.pick(letters)));
            let words: Vec<Vec<u8>> = (0..900).map(word).collect();
            let gaps = std::iter::repeat_with(|| random.pick(separators).repeat(random.pick(&[1, 1, 1, 1, 1, 40])));
            let text: Vec<u8> =
                words.iter().zip(gaps).flat_map(|(word, gap)| [word, gap.as_bytes()].concat()).collect();
            for kernel in Kernel::with_model() {
                let mut lines = vec![0; text.len() + SPARE_ROOM];
                let len = one_word_a_line(kernel, kind, &text, &mut lines);
                assert!(lines[..len] == [words.join(&b'\n'), vec![b'\n']].concat(), "{}", text.escape_ascii());
            }
        }
    }
}
