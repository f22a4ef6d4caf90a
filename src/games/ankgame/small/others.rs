//! Finding the keys of short cases that are nearly all ones, from a mask of the other piles.
//!
//! With one other pile at most, nothing can repeat, and the mask alone gives the key. Only the remaining cases have
//! their other piles read.

use std::ops::Range;

use super::key::{Key, ONE_UNIT, WEIGHTS};
use super::lines::STRIDE;
use crate::engine::Batch;
use crate::engine::lanes::{Number, NumberLanes};
use crate::engine::tally::GROUP;
use crate::host::memory::Buffer;

/// The most piles in a case: as many as a word holds, from any bit of its first byte on.
pub const MOST: usize = 56;
/// More bytes than the masks of a stride take. With room for a word after these, reading one needs no bounds check.
const BYTES: usize = ((1 + MOST) * STRIDE / 8).next_power_of_two();
const ROOM: usize = BYTES / 4 + 2;

/// Finds the `keys` of the cases of `batch`. `masks` is working memory.
#[inline(never)]
pub fn keys<N: Number, L: NumberLanes>(lanes: L, batch: Batch<'_, N>, masks: &mut Buffer<u32>, keys: &mut [Key]) {
    let first = batch.headers[0] as usize;
    let len = batch.numbers().len();
    let masks: &mut [u32; ROOM] = masks.array();
    lanes.enable(
        #[inline(always)]
        || {
            let groups = &batch.numbers[first + 1..].as_chunks().0[..len.div_ceil(GROUP)];
            for (mask, group) in masks.iter_mut().zip(groups) {
                *mask = (!lanes.equal_to(group, N::from(1))).to_le();
            }
            let masks = bytemuck::cast_ref(masks);
            let (last, keys) = keys.split_last_mut().expect("there is a case");
            let mut place = 0;
            for (key, &next) in keys.iter_mut().zip(&batch.headers[1..]) {
                let next = next as usize - first;
                (*key, place) = (key_at(batch, masks, place..next), next);
            }
            *last = key_at(batch, masks, place..len);
        },
    );
}

/// The key of the case that takes these `places` of [`Batch::numbers`].
#[inline(always)]
fn key_at<N: Number>(batch: Batch<'_, N>, masks: &[u8; 4 * ROOM], places: Range<usize>) -> Key {
    let piles = (places.end - places.start - 1) as u64;
    let word = u64::from_le_bytes(*masks[places.start / 8 % BYTES..].first_chunk().expect("there is room"));
    let others = word >> (places.start % 8) & ((1 << piles) - 1);
    let count = u64::from(others.count_ones());
    let key = piles * ONE_UNIT - count * (ONE_UNIT - 1);
    if count > 1 { key + weights(batch.start(batch.headers[0] + places.start as u32 + 1), others) } else { key }
}

/// The sum of the weights of the `piles` that have a bit in `others`.
#[cold]
#[inline(always)]
fn weights<N: Number>(piles: &[N; 64], mut others: u64) -> u64 {
    let take = |places: &mut u64| {
        let place = places.trailing_zeros() as usize % piles.len();
        *places &= *places - 1;
        piles[place]
    };
    let mut weights = 0;
    while others.count_ones() > 1 {
        let pile = take(&mut others);
        let mut later = others;
        let mut rank = 0;
        while later != 0 {
            rank += usize::from(take(&mut later) == pile);
        }
        weights += WEIGHTS[rank];
    }
    weights
}
