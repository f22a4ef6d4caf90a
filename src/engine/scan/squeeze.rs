//! Squeezing out the separators that a text has too many of.
//!
//! ```text
//! text    1 2 \r \n 3 _ _ 4
//! kept    1 1  1  0 1 1 0 1    each run of kept bytes is moved up with one copy
//! ```

use super::kernel::Task;
use super::lanes::Lanes;
use super::strips::STRIP;
use super::{Kernel, token};

/// Bytes that are copied at once, whatever the length of the run.
const MOVE: usize = 32;
/// How much longer than the text its lines' buffer must be.
pub const SPARE_ROOM: usize = 64 + MOVE;

/// Copies `text` to `lines`, with one line feed for each run of separators after a word. Gives the
/// length of that. `within_word` is about the end of the text before, and then about this one's.
pub fn one_word_a_line(kernel: Kernel, text: &[u8], within_word: &mut bool, lines: &mut [u8]) -> usize {
    if text.is_ascii() {
        return kernel.run(Squeeze { text, within_word, lines });
    }
    let (mut at, mut len) = (0, 0);
    while at < text.len() {
        let separator = token::separator_len(&text[at..]);
        lines[len] = if separator > 0 { b'\n' } else { text[at] };
        len += usize::from(*within_word || separator == 0);
        *within_word = separator == 0;
        at += separator.max(1);
    }
    len
}

struct Squeeze<'a> {
    text: &'a [u8],
    within_word: &'a mut bool,
    lines: &'a mut [u8],
}

impl Task for Squeeze<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<L: Lanes>(self, lanes: L) -> usize {
        let (mut strip, mut len, mut within_word) = ([0; STRIP + MOVE], 0, u64::from(*self.within_word));
        for text in self.text.chunks(STRIP) {
            for (copy, &byte) in strip.iter_mut().zip(text) {
                *copy = if token::is_blank(byte) { b'\n' } else { byte };
            }
            for start in (0..text.len()).step_by(64) {
                let block: &[u8; 64 + MOVE] = strip[start..].first_chunk().expect("the strip is padded");
                let mut in_words = [0; 64];
                for (in_word, &byte) in in_words.iter_mut().zip(block) {
                    *in_word = if byte == b'\n' { 0 } else { 0xff };
                }
                let (words, last) = (lanes.with_bit::<0>(&in_words), (text.len() - start).min(64) - 1);
                let kept = (words | words << 1 | within_word) & u64::MAX >> (63 - last);
                within_word = words >> last & 1;

                let room: &mut [u8; 64 + MOVE] = self.lines[len..].first_chunk_mut().expect("there is spare room");
                // A run of more than one move is cut in the middle.
                let mut runs = kept & (!(kept << 1) | 1 << MOVE);
                while runs != 0 {
                    let from = runs.trailing_zeros() as usize;
                    let to = (kept & ((1 << from) - 1)).count_ones() as usize;
                    room[to..][..MOVE].copy_from_slice(&block[from..][..MOVE]);
                    runs &= runs - 1;
                }
                len += kept.count_ones() as usize;
            }
        }
        *self.within_word = within_word == 1;
        len
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::math::SplitMix64;

    #[test]
    fn every_kernel_gives_the_words_of_a_text_cut_anywhere() {
        let random = &mut SplitMix64(1);
        for _ in 0..300 {
            let (longest, separators) =
                (random.pick(&[1, 6, 100]), random.pick(&[&["\n"][..], &["\r\n"], &[" ", "\t\n\x0c"]]));
            let word = |_| Vec::from_iter((0..random.up_to(longest)).map(|_| random.pick(b"1aZ\0\x1f~")));
            let words: Vec<Vec<u8>> = (0..900).map(word).collect();
            let gaps = std::iter::repeat_with(|| random.pick(separators).repeat(random.pick(&[1, 1, 1, 1, 1, 40])));
            let text: Vec<u8> =
                words.iter().zip(gaps).flat_map(|(word, gap)| [word, gap.as_bytes()].concat()).collect();
            let (first, second) = text.split_at(random.up_to(text.len() as u64) as usize);
            for kernel in Kernel::available() {
                let mut within_word = false;
                let lines = [first, second].map(|part| {
                    let mut lines = vec![0; part.len() + SPARE_ROOM];
                    let len = one_word_a_line(kernel, part, &mut within_word, &mut lines);
                    lines[..len].to_vec()
                });
                assert!(lines.concat() == [words.join(&b'\n'), vec![b'\n']].concat(), "{}", text.escape_ascii());
            }
        }
    }
}
