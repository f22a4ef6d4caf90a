//! The loop that all scans share: strips go to the kernel, and those that it refuses go word by word.

use std::ops::Range;

use super::token;
use crate::engine::lanes::{DIGIT_BIT, Kernel, PREFETCH_DISTANCE, TextLanes, prefetch, with_text_lanes};

pub const STRIP: usize = 4096;
pub const BLOCKS: usize = STRIP / 64;
/// Bytes before a strip that a kernel may look at.
pub const BEHIND: usize = 32;

/// Text that starts after a separator, with well-spelled text before it.
pub struct Strip<'a> {
    pub bytes: &'a [u8; BEHIND + STRIP],
    /// The blocks that hold text. Only the last strip has fewer than [`BLOCKS`].
    pub blocks: usize,
    /// The bytes up to the last separator. A number that is cut off belongs to the next strip.
    pub len: usize,
    /// Whether the bytes after `len` belong to the next strip, and not padding.
    pub cuts_off: bool,
}

impl Strip<'_> {
    /// The `N` bytes that end `at` bytes into the strip.
    #[inline(always)]
    pub fn ending_at<const N: usize>(&self, at: usize) -> &[u8; N] {
        self.bytes[BEHIND + at - N..].first_chunk().expect("within the strip")
    }

    /// Asks for a block of the text ahead. Call it in a slow loop, so that memory has time for each.
    #[inline(always)]
    pub fn prefetch(&self, block: usize) {
        self.prefetch_at(64 * block);
    }

    /// The same by a place in bytes.
    #[inline(always)]
    pub fn prefetch_at(&self, place: usize) {
        prefetch(self.bytes.as_ptr().wrapping_add(PREFETCH_DISTANCE + place));
    }
}

/// Receives the numbers that a scan finds.
pub trait Collector {
    /// Takes all the numbers that end in `strip`, or returns false and takes none.
    fn strip<L: TextLanes>(&mut self, lanes: L, strip: &Strip) -> bool;

    /// Takes the number at `word`, or returns false to stop the scan there.
    fn word(&mut self, value: u64, text: &[u8], word: Range<usize>) -> bool;
}

/// Scans `text`. Returns the place of the word that stopped it, if one did.
pub fn scan_strips(kernel: Kernel, text: &[u8], collector: &mut impl Collector) -> Option<usize> {
    with_text_lanes!(kernel, |lanes| scan_with(lanes, text, collector))
}

#[inline(always)]
fn scan_with<L: TextLanes>(lanes: L, text: &[u8], collector: &mut impl Collector) -> Option<usize> {
    let mut padded = [b' '; BEHIND + STRIP];
    let mut at = 0;
    let mut checked_behind = false;
    while at < text.len() {
        let rest = &text[at..];
        let in_place = checked_behind.then(|| text[at - BEHIND..].first_chunk()).flatten();
        let bytes = in_place.unwrap_or_else(|| {
            let len = rest.len().min(STRIP);
            padded[BEHIND..][..len].copy_from_slice(&rest[..len]);
            padded[BEHIND + len..].fill(b' ');
            &padded
        });
        let strip = if rest.len() < STRIP {
            Strip { bytes, blocks: rest.len() / 64 + 1, len: rest.len(), cuts_off: false }
        } else {
            Strip { bytes, blocks: BLOCKS, len: STRIP - cut_off(lanes, bytes), cuts_off: true }
        };
        // The start of a word that fills the last block was not found.
        let ends_in_doubt = strip.cuts_off && strip.len <= STRIP - 64;
        checked_behind = !ends_in_doubt && collector.strip(lanes, &strip);
        if checked_behind {
            at += strip.len;
        } else {
            match word_by_word(text, at, collector) {
                Ok(next) => at = next,
                Err(stop) => return Some(stop),
            }
        }
    }
    None
}

/// How many bytes at the end belong to a word that may go on.
#[inline(always)]
fn cut_off<L: TextLanes>(lanes: L, bytes: &[u8; BEHIND + STRIP]) -> usize {
    let digits =
        lanes.with_bit::<DIGIT_BIT>(bytes.last_chunk().expect("a strip holds a block")).leading_ones() as usize;
    digits + usize::from(matches!(bytes[bytes.len() - 1 - digits], b'+' | b'-'))
}

/// Scans a strip's worth of words. Returns the place after the last one's separator.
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
