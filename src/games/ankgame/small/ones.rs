//! Taking the ones out of many cases at once, with no branch between the cases.
//!
//! Only the number of ones matters. Where they are common, the other piles make a much shorter case:
//!
//! ```text
//! numbers    5  1  7  1  1  9  3  1  1  1
//! shortened  2  7  9  0
//! ones       3        3
//! ```

use super::lines::STRIDE;
use super::medium::MOST_ONES;
use super::planes::MOST;
use crate::engine::Batch;
use crate::engine::lanes::NumberLanes;
use crate::host::memory::Buffer;

/// Shorter cases are compared as quickly with their ones.
const LEAST_AVERAGE: usize = 16;
/// If more piles than this are left on average, many cases are still too long to compare.
const MOST_AVERAGE_LEFT: usize = 40;
/// How many numbers are sampled, and how many of those may be other than 1.
const SAMPLE: usize = 64;
const MOST_OTHERS: usize = 34;
/// The most numbers that [`WithoutOnes::groups`] can count. A chunk has far fewer.
const MOST_NUMBERS: usize = 1 << 24;
const _: () = assert!(MOST_NUMBERS <= MOST_ONES);
/// As in a chunk, loops may read this far past the last number.
const PADDING: usize = 64;

#[derive(Debug, Default)]
pub struct WithoutOnes {
    numbers: Buffer<u64>,
    headers: Buffer<u32>,
    ones: Buffer<u32>,
    /// For each eight numbers, the mask of those that are an `N`. It is then replaced by the mask of those that are taken
    /// out, and above its eight bits by how many numbers were kept before them.
    groups: Buffer<u32>,
}

impl WithoutOnes {
    /// Whether `batch` seems to have so many ones that its cases are short without them.
    #[inline(always)]
    pub fn pays_for(batch: Batch<'_>) -> bool {
        let numbers = batch.numbers();
        let average = numbers.len() / batch.headers.len();
        if average < LEAST_AVERAGE || numbers.len() >= MOST_NUMBERS {
            return false;
        }
        // Steps of the golden ratio cannot fall in with the length of the cases, as even steps do.
        let place = |index: u32| (u64::from(index.wrapping_mul(0x9e37_79b9)) * numbers.len() as u64) >> 32;
        let others = (1..=SAMPLE as u32).filter(|&index| numbers[place(index) as usize] != 1).count();
        // The general way is quicker for long cases that are all ones.
        let is_all_ones =
            || batch.headers.iter().take(2).flat_map(|&header| batch.piles(header)).all(|&pile| pile == 1);
        others <= MOST_OTHERS && average * others <= MOST_AVERAGE_LEFT * SAMPLE && !(average > MOST && is_all_ones())
    }

    /// Returns the cases of `batch` without their ones, and how many ones each had. A case may be left empty.
    #[inline(never)]
    pub fn of<L: NumberLanes>(&mut self, lanes: L, batch: Batch<'_>) -> (Batch<'_>, &[u32; STRIDE]) {
        let first = batch.headers[0] as usize;
        let len = batch.numbers().len();
        let groups = self.groups.room(len / 8 + 1);
        groups.fill(0);
        for &header in batch.headers {
            let place = header as usize - first;
            groups[place / 8] |= 1 << (place % 8);
        }
        let numbers = self.numbers.room(len + PADDING);
        let headers = self.headers.room(batch.headers.len());
        let ones: &mut [u32; STRIDE] = self.ones.array();
        lanes.enable(
            #[inline(always)]
            || {
                let mut kept = 0;
                for (eight, group) in batch.numbers[first..].as_chunks::<8>().0.iter().zip(&mut *groups) {
                    let [low, high]: [[u64; 4]; 2] = bytemuck::cast(*eight);
                    let mask = (lanes.inside(low, 1, 1) | lanes.inside(high, 1, 1) << 4) & !*group as u8;
                    let room = &mut numbers[kept..kept + 8];
                    room[..4].copy_from_slice(&lanes.split(low, mask));
                    room[(!u32::from(mask) % 16).count_ones() as usize..][..4]
                        .copy_from_slice(&lanes.split(high, mask >> 4));
                    *group = (kept as u32) << 8 | u32::from(mask);
                    kept += 8 - usize::from(mask).count_ones() as usize;
                }
                let moved = |place: usize| {
                    let (group, lane) = (groups[place / 8], place as u32 % 8);
                    (group >> 8) + lane - (group % (1 << lane)).count_ones()
                };
                let mut end = moved(len);
                for ((&old, new), ones) in batch.headers.iter().zip(&mut *headers).zip(&mut *ones).rev() {
                    *new = moved(old as usize - first);
                    let others = end - *new - 1;
                    *ones = std::mem::replace(&mut numbers[*new as usize], others.into()) as u32 - others;
                    end = *new;
                }
            },
        );
        (Batch { numbers, headers }, ones)
    }
}
