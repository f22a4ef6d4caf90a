//! Taking one common size out of piles.
//!
//! Masks first say which piles to keep. Where those are few, their places are listed and only they are copied.

use std::array::from_fn;
use std::hint::black_box;

use crate::engine::lanes::{Number, NumberLanes, widened};

/// A mask has a bit for each of this many numbers.
pub const GROUP: usize = 32;
/// This many numbers get their masks and are then copied, which the L1 cache holds.
const BLOCK: usize = 1024;
/// Listing pays if at most one number in this many is kept.
const SPARSE: usize = 4;

/// Copies the `piles` that are not of this `size` to `others`, which has room for all. Returns their number.
#[inline(always)]
pub fn without<N: Number, L: NumberLanes>(lanes: L, piles: &[N], size: N, others: &mut [u64]) -> usize {
    let (groups, rest) = piles.as_chunks();
    let mut kept = keep_chosen(
        lanes,
        groups,
        others,
        #[inline(always)]
        |group, _| !lanes.equal_to(group, size),
    );
    for &pile in rest {
        others[kept] = pile.wide();
        kept += usize::from(pile != size);
    }
    kept
}

/// Copies some numbers of `groups` to `out`, which has room for all, and returns how many. `choose` gets each group in
/// turn and the count so far, and returns the mask of those to keep.
#[inline(always)]
pub fn keep_chosen<N: Number, L: NumberLanes>(
    lanes: L,
    groups: &[[N; GROUP]],
    out: &mut [u64],
    mut choose: impl FnMut(&[N; GROUP], usize) -> u32,
) -> usize {
    let mut masks = [[0; GROUP / 8]; BLOCK / GROUP];
    let mut kept = 0;
    for block in groups.chunks(BLOCK / GROUP) {
        let before = kept;
        for (group, bytes) in block.iter().zip(&mut masks) {
            let mask = choose(group, kept);
            (*bytes, kept) = (mask.to_le_bytes(), kept + mask.count_ones() as usize);
        }
        // The masks are read back from memory, since that is quicker than shifting their bytes out of a word.
        let masks = &black_box(&masks)[..block.len()];
        if SPARSE * (kept - before) <= GROUP * block.len() {
            copy_listed(lanes, block.as_flattened(), masks, &mut out[before..kept]);
        } else {
            pack(lanes, block, masks, &mut out[before..]);
        }
    }
    kept
}

/// `out` is as long as the masks have bits.
#[inline(always)]
fn copy_listed<N: Number, L: NumberLanes>(lanes: L, numbers: &[N], masks: &[[u8; GROUP / 8]], out: &mut [u64]) {
    let mut places = [0; BLOCK / SPARSE + GROUP];
    let mut listed = 0;
    // If the compiler knew that all lanes are alike, it would make the vector anew for each mask.
    let mut start: [u32; 8] = *black_box(&[0; 8]);
    for masks in masks {
        let room: &mut [u32; GROUP] = places[listed..].first_chunk_mut().expect("there is room");
        let mut filled = 0;
        for &mask in masks {
            let offsets = lanes.places(mask);
            room[filled..][..8].copy_from_slice(&from_fn::<_, 8, _>(|lane| start[lane] + offsets[lane]));
            start = start.map(|start| start + 8);
            filled += usize::from(mask).count_ones() as usize;
        }
        listed += filled;
    }
    for (out, &place) in out.iter_mut().zip(&places) {
        *out = numbers[place as usize].wide();
    }
}

#[inline(always)]
fn pack<N: Number, L: NumberLanes>(lanes: L, groups: &[[N; GROUP]], masks: &[[u8; GROUP / 8]], out: &mut [u64]) {
    let mut kept = 0;
    for (group, masks) in groups.iter().zip(masks) {
        let room: &mut [u64; GROUP] = out[kept..].first_chunk_mut().expect("there is room for all");
        let mut filled = 0;
        for (index, four) in group.as_chunks().0.iter().enumerate() {
            let mask = masks[index / 2] >> (4 * (index % 2)) & 15;
            room[filled..][..4].copy_from_slice(&lanes.split(widened(four), mask ^ 15));
            filled += usize::from(mask).count_ones() as usize;
        }
        kept += filled;
    }
}
