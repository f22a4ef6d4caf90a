//! What counting finds out about a case.

use crate::engine::lanes::NumberLanes;
use crate::host::memory::Buffer;

/// Which piles of a case are equal.
#[derive(Debug, Default)]
pub struct Repeats {
    /// How many piles are 1.
    pub ones: u32,
    /// How many other sizes occur exactly twice. Most repeats are pairs, so they are counted and not listed.
    pub pairs: u32,
    /// Longer than the list, so that whole vectors can be stored past its end.
    counts: Buffer<u32>,
    listed: usize,
}

impl Repeats {
    /// How often each other size occurs, for those that occur three times or more, in any order.
    pub fn counts(&self) -> &[u32] {
        &self.counts[..self.listed]
    }

    /// Empties it, with room for the repeats among `piles` piles.
    #[inline(always)]
    pub(super) fn reset(&mut self, piles: usize) {
        (self.ones, self.pairs, self.listed) = (0, 0, 0);
        self.counts.room(piles / 3 + 8);
    }

    /// Notes a size that occurs `count` times.
    #[inline(always)]
    pub(super) fn add(&mut self, size: u64, count: u32) {
        if size == 1 {
            self.ones += count;
        } else {
            self.pairs += u32::from(count == 2);
            self.counts[self.listed] = count;
            self.listed += usize::from(count > 2);
        }
    }

    /// Notes the sizes of `counters`, and clears them. Each size occurs `UNCOUNTED` times more than its counter says.
    /// Returns how many counters were not 0.
    #[inline(always)]
    pub(super) fn drain<const UNCOUNTED: u32, L: NumberLanes>(&mut self, lanes: L, counters: &mut [[u32; 8]]) -> usize {
        let mut unused = [0; 8];
        let mut pairs = [0; 8];
        let mut listed = self.listed;
        let list = &mut self.counts[..];
        for eight in &mut *counters {
            let counts = std::mem::take(eight).map(|counter| counter + UNCOUNTED);
            for (pairs, count) in pairs.iter_mut().zip(counts) {
                *pairs += u32::from(count == 2);
            }
            for (unused, count) in unused.iter_mut().zip(counts) {
                *unused += u32::from(count == UNCOUNTED);
            }
            let larger = lanes.above(counts, [2; 8]);
            list[listed..listed + 8].copy_from_slice(&lanes.permute(counts, lanes.places(larger)));
            listed += larger.count_ones() as usize;
        }
        (self.pairs, self.listed) = (self.pairs + pairs.iter().sum::<u32>(), listed);
        8 * counters.len() - unused.iter().sum::<u32>() as usize
    }
}
