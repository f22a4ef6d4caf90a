//! Scanning for one bit about each number. Every number is checked, but none is converted.
//!
//! A number is odd if its last byte is, so the low bits are picked out where numbers end:
//!
//! ```text
//! text                       1 2 _ 3 _ 4 5 _
//! low bit of the byte before 0 1 0 0 1 0 0 1
//! ends                       0 0 1 0 1 0 0 1    picks 0, 1, 1: only 12 is even
//! ```

use std::ops::Range;

use super::bits::Bits;
use super::strips::{BLOCKS, Collector, STRIP, Strip, scan_strips};
use super::survey::Survey;
use crate::engine::lanes::{Kernel, Spelling, TextLanes};

/// Replaces `odd` with the parity of each number of `text`, up to the first word that is not a
/// positive number. Returns that word's place.
pub fn scan_parities(kernel: Kernel, text: &[u8], odd: &mut Bits) -> Option<usize> {
    scan::<false>(kernel, text, odd)
}

/// Whether `text` is only positive numbers in their shortest form, each followed by one space or
/// one line feed. If so, `ends_line` says for each which it is.
pub fn scan_line_ends(kernel: Kernel, text: &[u8], ends_line: &mut Bits) -> bool {
    let ends_well = matches!(text, [] | [.., b'0'..=b'9', b' ' | b'\n']);
    scan::<true>(kernel, text, ends_line).is_none() && ends_well
}

fn scan<const EXACT: bool>(kernel: Kernel, text: &[u8], bits: &mut Bits) -> Option<usize> {
    bits.reset((text.len() + STRIP) / 2);
    let survey = Survey::new(if EXACT { Spelling::Exact } else { Spelling::Plain }, false);
    scan_strips(kernel, text, &mut Marks::<EXACT> { bits, survey, marked: [0; BLOCKS] })
}

/// With `EXACT` it marks the numbers that end a line, and without, those that are odd.
struct Marks<'a, const EXACT: bool> {
    bits: &'a mut Bits,
    survey: Survey,
    marked: [u64; BLOCKS],
}

impl<const EXACT: bool> Collector for Marks<'_, EXACT> {
    #[inline(always)]
    fn strip<L: TextLanes>(&mut self, lanes: L, strip: &Strip) -> bool {
        let well_spelled = self.survey.take(
            lanes,
            strip,
            #[inline(always)]
            |index, block, before| {
                strip.prefetch(index);
                // Bit 1 tells a line feed from a space, and bit 0 an odd digit from an even one.
                self.marked[index] = if EXACT { lanes.with_bit::<1>(block) } else { lanes.with_bit::<0>(before) };
            },
        );
        if !well_spelled || !self.survey.all_fit(strip) {
            return false;
        }
        for (marked, &ends) in self.marked.as_chunks_mut().0.iter_mut().zip(self.survey.ends.as_chunks().0) {
            *marked = lanes.extract(*marked, ends);
        }
        let mut marks = self.bits.appender();
        for (&marked, ends) in self.marked.iter().zip(&self.survey.ends) {
            marks.push(marked, ends.count_ones());
        }
        if EXACT {
            let mut digits: usize = self.survey.digits().iter().map(|mask| mask.count_ones() as usize).sum();
            digits -= if strip.cuts_off { STRIP - strip.len } else { 0 };
            if digits + marks.pushed() != strip.len {
                return false;
            }
        }
        marks.keep();
        true
    }

    fn word(&mut self, value: u64, text: &[u8], word: Range<usize>) -> bool {
        let after = text.get(word.end);
        let exact = matches!(text[..word.start], [] | [.., b'0'..=b'9', b' ' | b'\n'])
            && matches!((text[word.start], after), (b'1'..=b'9', Some(b' ' | b'\n')));
        if value == 0 || EXACT && !exact {
            return false;
        }
        let mut marks = self.bits.appender();
        marks.push(if EXACT { (after == Some(&b'\n')).into() } else { value & 1 }, 1);
        marks.keep();
        true
    }
}
