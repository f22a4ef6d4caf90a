//! The number of winning orders, from how often each size occurs. `docs/mathematics.md` derives it.

use std::ops::Range;

use crate::engine::math::modular::{self, MODULUS};

/// 1 / 2^k at index k.
static HALVES: [u32; 256] = {
    let mut halves = [1; _];
    let mut k = 1;
    while k < halves.len() {
        halves[k] = modular::mul(halves[k - 1], MODULUS.div_ceil(2));
        k += 1;
    }
    halves
};

/// The factorials reach the number of piles. The inverses reach the most piles that have one size.
#[derive(Clone, Copy)]
pub struct Formula<'a> {
    pub factorials: &'a [u32],
    pub inverses: &'a [u32],
}

impl Formula<'_> {
    /// The answer, given the [`Formula::symmetry`] of the piles that are not ones.
    #[inline(always)]
    pub fn answer(self, piles: usize, ones: usize, symmetry: u32) -> u32 {
        combine(
            piles,
            ones,
            symmetry,
            #[inline(always)]
            || self.even_lead_sum(piles, ones, 0..ones + 1),
        )
    }

    /// 1 / (c₁! ⋯ c_k!), over the `counts` and this many more of 2.
    #[inline(always)]
    pub fn symmetry(self, pairs: u32, counts: &[u32]) -> u32 {
        let pairs = HALVES.get(pairs as usize).map_or_else(|| modular::power(HALVES[1], pairs), |&power| power);
        modular::product(pairs, counts, |count| self.inverses[count as usize])
    }

    /// Σ (N−x−1)! / (M−x)! over the even x in `leads`, which starts at an even one.
    #[inline(always)]
    pub fn even_lead_sum(self, piles: usize, ones: usize, leads: Range<usize>) -> u32 {
        // The sum runs from the last lead to the first, so that one index serves both tables.
        let last = (leads.end - 1) & !1;
        let len = last - leads.start + 1;
        let factorials = &self.factorials[piles - last - 1..][..len];
        let inverses = &self.inverses[ones - last..][..len];
        // The halves of up to 2^30 terms add up without overflow, so there is one reduction in all.
        let mut high = 0;
        let mut low = u64::from(factorials[0]) * u64::from(inverses[0]);
        // Read as one word, two entries fill a lane of a vector, and need no shuffle.
        let second = |two: &[u32; 2]| {
            let word: u64 = bytemuck::pod_read_unaligned(bytemuck::bytes_of(two));
            if cfg!(target_endian = "big") { word & 0xffff_ffff } else { word >> 32 }
        };
        for (factorials, inverses) in factorials[1..].as_chunks().0.iter().zip(inverses[1..].as_chunks().0) {
            let term = second(factorials) * second(inverses);
            (high, low) = (high + (term >> 32), low + (term & 0xffff_ffff));
        }
        let modulus = u64::from(MODULUS);
        ((((high % modulus) << 32) + low) % modulus) as u32
    }
}

/// The answer from its parts. The sum is asked for only if some pile is not 1.
#[inline(always)]
pub fn combine(piles: usize, ones: usize, symmetry: u32, even_lead_sum: impl FnOnce() -> u32) -> u32 {
    match piles - ones {
        0 => piles as u32 % 2,
        others => modular::mul(modular::mul(others as u32, even_lead_sum()), symmetry),
    }
}
