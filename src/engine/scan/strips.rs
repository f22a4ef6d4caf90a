//! The loop that all scans share: plain strips go to the kernel, the others word by word.
//!
//! A block's digits make a mask, and a number ends where a digit is followed by something else:
//!
//! ```text
//! text                     1 2 _ 3 _ 4 5 _
//! digits                   1 1 0 1 0 1 1 0    bit 0 first
//! ends = !d & (d << 1)     0 0 1 0 1 0 0 1    the byte just after each number
//! ```

use std::ops::Range;

use super::kernel::Task;
use super::lanes::{Block, DIGIT_BIT, Lanes, prefetch};
use super::token;

pub const STRIP: usize = 4096;
pub const BLOCKS: usize = STRIP / 64;
/// Bytes before a strip that a kernel may look at.
pub const BEHIND: usize = 32;

/// Text that starts after a separator, with plain text before it.
pub struct Strip<'a> {
    pub bytes: &'a [u8; BEHIND + STRIP],
    /// The blocks that hold text. Only the last strip has fewer than [`BLOCKS`].
    pub blocks: usize,
    /// The bytes up to the last separator. A number that is cut off belongs to the next strip.
    pub len: usize,
    /// Whether the bytes after `len` are digits of the next strip, and not padding.
    pub cuts_off: bool,
}

impl Strip<'_> {
    /// The `N` bytes that end `at` bytes into the strip.
    #[inline(always)]
    pub fn ending_at<const N: usize>(&self, at: usize) -> &[u8; N] {
        self.bytes[BEHIND + at - N..].first_chunk().expect("within the strip")
    }

    /// Fills `digits`, and says whether the strip is plain. For every block, `each` gets the mask
    /// of the bytes just after a number, the block, and the block one byte earlier.
    #[inline(always)]
    pub fn survey<const EXACT: bool, L: Lanes>(
        &self,
        lanes: L,
        digits: &mut DigitMasks,
        mut each: impl FnMut(u64, &Block, &Block),
    ) -> bool {
        let mut findings = lanes.no_findings();
        let mut carried = 0;
        for index in 0..self.blocks.min(BLOCKS) {
            let (block, before) = (self.ending_at(64 * index + 64), self.ending_at(64 * index + 63));
            prefetch(block.as_ptr().wrapping_add(STRIP));
            findings = lanes.inspect::<EXACT>(findings, block, before);
            let mask = lanes.with_bit::<DIGIT_BIT>(block);
            digits.0[1 + index] = mask;
            each(!mask & (mask << 1 | carried), block, before);
            carried = mask >> 63;
        }
        digits.0[1 + self.blocks..].fill(0);
        lanes.is_plain(findings)
    }
}

/// The digits of a strip, a mask for each block, after one that is empty.
pub struct DigitMasks(pub [u64; 1 + BLOCKS]);

impl DigitMasks {
    pub const EMPTY: Self = Self([0; 1 + BLOCKS]);

    /// Whether some number has at least `LENGTH` digits, which must be 32 or fewer.
    #[inline(always)]
    pub fn has_run<const LENGTH: u32>(&self) -> bool {
        let runs = |mask: u64| {
            let doubled = (0..LENGTH.ilog2()).fold(mask, |runs, step| runs & runs >> (1 << step));
            doubled & doubled >> (LENGTH - (1 << LENGTH.ilog2()))
        };
        let mut found = 0;
        for index in 0..BLOCKS {
            // A run that crosses between two blocks lies within their adjoining halves.
            found |= runs(self.0[index + 1]) | runs(self.0[index] >> 32 | self.0[index + 1] << 32);
        }
        found != 0
    }
}

/// What a scan makes of numbers.
pub trait Collector {
    /// Takes all the numbers that end in `strip`, or returns false and takes none.
    fn strip<L: Lanes>(&mut self, lanes: L, strip: &Strip) -> bool;

    /// Takes the number at `word`, or returns false to stop the scan there.
    fn word(&mut self, value: u64, text: &[u8], word: Range<usize>) -> bool;
}

/// Scans `text`. Gives the place of the word that stopped it, if one did.
pub struct Scan<'a, C> {
    pub text: &'a [u8],
    pub collector: C,
}

impl<C: Collector> Task for Scan<'_, C> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run<L: Lanes>(mut self, lanes: L) -> Option<usize> {
        let text = self.text;
        let mut padded = [b' '; BEHIND + STRIP];
        let (mut at, mut plain_behind) = (0, false);
        while at < text.len() {
            let rest = &text[at..];
            let in_place = plain_behind.then(|| text[at - BEHIND..].first_chunk()).flatten();
            let bytes = in_place.unwrap_or_else(|| {
                let len = rest.len().min(STRIP);
                padded[BEHIND..][..len].copy_from_slice(&rest[..len]);
                padded[BEHIND + len..].fill(b' ');
                &padded
            });
            let strip = if rest.len() < STRIP {
                Strip { bytes, blocks: rest.len() / 64 + 1, len: rest.len(), cuts_off: false }
            } else {
                Strip { bytes, blocks: BLOCKS, len: STRIP - cut_off_digits(lanes, bytes), cuts_off: true }
            };
            plain_behind = self.collector.strip(lanes, &strip);
            if plain_behind {
                at += strip.len;
            } else {
                match word_by_word(text, at, &mut self.collector) {
                    Ok(next) => at = next,
                    Err(stop) => return Some(stop),
                }
            }
        }
        None
    }
}

#[inline(always)]
fn cut_off_digits<L: Lanes>(lanes: L, bytes: &[u8; BEHIND + STRIP]) -> usize {
    lanes.with_bit::<DIGIT_BIT>(bytes.last_chunk().expect("a strip holds a block")).leading_ones() as usize
}

/// Scans a strip's worth of words. Gives the place after the last one's separator.
#[inline(never)]
fn word_by_word(text: &[u8], from: usize, collector: &mut impl Collector) -> Result<usize, usize> {
    let mut at = from;
    while at < from + STRIP {
        let Some(word) = token::next_word(text, at) else { return Ok(text.len()) };
        at = word.end + token::separator_len(&text[word.end..]);
        let taken = token::parse(&text[word.clone()]).is_ok_and(|value| collector.word(value, text, word.clone()));
        if !taken {
            return Err(word.start);
        }
    }
    Ok(at)
}
