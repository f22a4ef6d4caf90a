//! For many piles that are mostly distinct: find the few that may have an equal.
//!
//! The first pass is a blocked Bloom filter: each pile sets a few bits in one word of a
//! cache-sized bitmap. A pile whose bits were set already may be a repeat, and every true repeat
//! is among those. The second pass collects all piles that hash like one of them, which brings in
//! the first occurrences.

use super::room;
use crate::engine::math::SplitMix64;
use crate::engine::scan::Kernel;

/// The size of the second pass's table, which stays in the fastest cache.
const MARK_BITS: u32 = 15;
/// Piles handled between looks at how the first pass is faring.
const STRIDE: usize = 2048;
/// Neighbouring cases tend to be alike, so after one that repeats too much, these many are not tried.
const REST: u32 = 7;

type CandidateTable = [u8; 1 << MARK_BITS];

#[derive(Debug, Default)]
pub struct BloomFilter {
    seen: Vec<u64>,
    marks: Vec<CandidateTable>,
    candidates: Vec<u64>,
    /// How many more cases to pass over.
    resting: u32,
}

impl BloomFilter {
    /// Some of the `len` piles, among them every 1 and all that have an equal. `None` if too many
    /// repeat for this to pay, or did in a recent case.
    pub fn candidates(
        &mut self,
        kernel: Kernel,
        pieces: &[&[u64]],
        len: usize,
        random: &mut SplitMix64,
    ) -> Option<&[u64]> {
        if self.resting > 0 {
            self.resting -= 1;
            return None;
        }
        let multiplier = random.draw() | 1;
        let marks = &mut room(&mut self.marks, 1)[0];
        marks.fill(0);
        marks[mark_of(multiplier)] = 1;

        let seen = room(&mut self.seen, 1 << (len.ilog2() - 1));
        seen.fill(0);
        let (mut passed, mut repeats) = (0, 0);
        for part in pieces.iter().flat_map(|piece| piece.chunks(STRIDE)) {
            repeats += kernel.enable(
                #[inline(always)]
                || mark_repeats(part, multiplier, seen, marks),
            );
            passed += part.len();
            if repeats > 64 + passed / 16 {
                self.resting = REST;
                return None;
            }
        }

        self.candidates.clear();
        for piece in pieces {
            collect_marked(piece, multiplier, marks, &mut self.candidates);
        }
        Some(&self.candidates)
    }
}

#[inline(always)]
fn mark_of(hash: u64) -> usize {
    (hash >> (64 - MARK_BITS)) as usize
}

/// `seen` has a power of two of words. Gives the number of piles that were marked.
#[inline(always)]
fn mark_repeats(piles: &[u64], multiplier: u64, seen: &mut [u64], marks: &mut CandidateTable) -> usize {
    let Some(last) = seen.len().checked_sub(1) else { return 0 };
    let (shift, mut repeats) = (64 - seen.len().ilog2(), 0);
    let mut see = |pile: u64| {
        let hash = pile.wrapping_mul(multiplier);
        let word = &mut seen[(hash >> shift) as usize & last];
        let with_pile = *word | PATTERNS[usize::from((hash >> 36) as u8)].rotate_left((hash >> 30) as u32);
        if with_pile == std::mem::replace(word, with_pile) {
            marks[mark_of(hash)] = 1;
            repeats += 1;
        }
    };
    let (fours, rest) = piles.as_chunks::<4>();
    for four in fours {
        for &pile in four {
            see(pile);
        }
    }
    for &pile in rest {
        see(pile);
    }
    repeats
}

/// Words with up to four bits set, at random.
static PATTERNS: [u64; 256] = {
    let (mut patterns, mut bit) = ([0; 256], 0);
    while bit < 4 * 256 {
        patterns[bit / 4] |= 1 << (SplitMix64(0).at(bit as u64) % 64);
        bit += 1;
    }
    patterns
};

#[inline(never)]
fn collect_marked(piles: &[u64], multiplier: u64, marks: &CandidateTable, candidates: &mut Vec<u64>) {
    let mark = |pile: u64| marks[mark_of(pile.wrapping_mul(multiplier))];
    let (eights, rest) = piles.as_chunks::<8>();
    for eight in eights {
        if eight.iter().fold(0, |any, &pile| any | mark(pile)) != 0 {
            let (mut marked, mut count) = ([0; 8], 0);
            for &pile in eight {
                marked[count % 8] = pile;
                count += usize::from(mark(pile));
            }
            super::append_first(candidates, marked, count);
        }
    }
    candidates.extend(rest.iter().filter(|&&pile| mark(pile) != 0));
}
