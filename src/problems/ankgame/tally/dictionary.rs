//! For many piles of few sizes: a small table of sizes and their counts, as databases put before a large one.
//!
//! The first size to reach a slot keeps it. Piles of any other size that hash there fall through.

use std::mem::take;

use super::{Repeats, room};
use crate::engine::scan::Kernel;

#[derive(Debug, Default)]
pub struct Dictionary {
    /// A size and its count. All zero between cases.
    slots: Vec<[u64; 2]>,
    /// The slots that are taken, and later their counts.
    taken: Vec<u32>,
}

impl Dictionary {
    /// Of more sizes than this, too many would fall through.
    pub const MOST_SIZES: usize = 1 << 13;

    /// Counts piles of about `sizes` sizes into `repeats`. Those that fall through go to `outside`, which
    /// must have room for all. Gives their number, and that of the sizes that were counted.
    #[inline(always)]
    pub fn sift(
        &mut self,
        kernel: Kernel,
        pieces: &[&[u64]],
        (sizes, multiplier): (usize, u64),
        outside: &mut [u64],
        repeats: &mut Repeats,
    ) -> (usize, usize) {
        let bits = (sizes.max(1).ilog2() + 4).clamp(11, 15);
        let (slots, taken) = (room(&mut self.slots, 1 << bits), room(&mut self.taken, (1 << bits) + 8));
        let (mut left, mut found) = (0, 0);
        for piece in pieces {
            for &pile in *piece {
                let slot = (pile.wrapping_mul(multiplier) >> (64 - bits)) as usize;
                let [size, count] = &mut slots[slot];
                if *size == pile {
                    *count += 1;
                } else if *size == 0 {
                    (*size, *count, taken[found]) = (pile, 1, slot as u32);
                    found += 1;
                } else {
                    outside[left] = pile;
                    left += 1;
                }
            }
        }
        for entry in &mut taken[..found] {
            let [size, count] = take(&mut slots[*entry as usize]);
            *entry = count as u32;
            if size == 1 {
                repeats.ones += take(entry);
            }
        }
        taken[found..][..8].fill(0);
        repeats.drain::<0>(kernel, &mut taken.as_chunks_mut().0[..found.div_ceil(8)]);
        (left, found)
    }
}
