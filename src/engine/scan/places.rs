//! Where the numbers of a strip end, as a list, made with no branch on each number.
//!
//! The ends of `12 3 45 ` are the mask `0b1001_0100`, which a table turns into the places 2, 4 and 7.
//! Eight places are stored for each 16 bytes, and the list grows only by the mask's count of bits.

use std::array::from_fn;

use super::strips::{BEHIND, BLOCKS, STRIP, Strip};
use crate::engine::lanes::{Tails, TextLanes, keep_loop_scalar};

/// A gap is the distance from one end to the next. Up to this one, the number has no *top digits* before its last 16.
pub const WIDEST_GAP: u16 = 17;
/// Gaps are measured this many at a time.
const GROUP: usize = 16;

pub struct Places {
    /// The place just before the strip, which is −1, and then the list. Every later entry, used or not, is below
    /// `STRIP`, so reading text there needs no check.
    places: [u16; 1 + STRIP + 128],
    len: usize,
    /// See [`Tails::skipped`].
    skipped: [u8; STRIP / 2],
}

/// For each mask of 16 bits, the places of its first eight bits. Ends are never adjacent, so few rows are used.
static OFFSETS: [u64; 1 << 16] = {
    let mut table = [0u64; _];
    let mut mask = 1;
    while mask < table.len() {
        table[mask] = (u64::from_le(table[mask & (mask - 1)]) << 8 | mask.trailing_zeros() as u64).to_le();
        mask += 1;
    }
    table
};

/// A strip's masks of ends, cut into four for each block.
pub struct Quarters([[u16; 4]; BLOCKS]);

impl Quarters {
    #[inline(always)]
    pub fn of(ends: &[u64; BLOCKS]) -> Self {
        Self(ends.map(|mask| from_fn(|quarter| (mask >> (16 * quarter)) as u16)))
    }

    /// Those of the blocks that hold text.
    #[inline(always)]
    pub fn blocks(&self, strip: &Strip) -> &[[u16; 4]] {
        // The masks are read back from memory, since that is quicker than shifting them out of a word.
        &std::hint::black_box(&self.0)[..strip.blocks.min(BLOCKS)]
    }
}

/// The places of the ends in a mask of 16 bytes, and their count. No two are adjacent, so there are at most eight.
#[inline(always)]
pub fn offsets(mask: u16) -> (&'static [u8; 8], usize) {
    (bytemuck::cast_ref(&OFFSETS[usize::from(mask)]), usize::from(mask).count_ones() as usize)
}

/// [`Tails::skipped`] for the 16 bytes that end `BACK` bytes before an end, which lies `gap` bytes after the previous one.
#[inline(always)]
pub fn skipped_pairs<const BACK: u16>(gap: u16) -> u8 {
    ((WIDEST_GAP + BACK).saturating_sub(gap) / 2) as u8
}

/// Numbers of up to 20 digits, from their last 16 and the rest. An unused lane may hold anything.
#[inline(always)]
pub fn with_top_digits(lasts: [u64; 4], tops: [u64; 4]) -> [u64; 4] {
    from_fn(|lane| (tops[lane] % (1 << 32)).wrapping_mul(10u64.pow(16)).wrapping_add(lasts[lane]))
}

impl Places {
    pub fn new() -> Self {
        let mut places = [0; _];
        places[0] = u16::MAX;
        Self { places, len: 0, skipped: [0; _] }
    }

    pub fn count(&self) -> usize {
        self.len
    }

    /// Lists the bits of `ends`, a mask for each block, in which no two are adjacent.
    #[inline(always)]
    pub fn list<L: TextLanes>(&mut self, lanes: L, strip: &Strip, ends: &[u64; BLOCKS]) {
        let quarters = Quarters::of(ends);
        let mut start = [0; 8];
        let mut len = 0;
        for (block, masks) in quarters.blocks(strip).iter().enumerate() {
            strip.prefetch(block);
            let room: &mut [u16; 128] = self.places[1 + len % STRIP..].first_chunk_mut().expect("there is room");
            let mut listed = 0;
            for &mask in masks {
                let (offsets, count) = offsets(mask);
                room[listed..][..8].copy_from_slice(&lanes.add_offsets(start, offsets));
                start = lanes.add_offsets(start, &[16; 8]);
                listed += count;
            }
            len += listed;
        }
        self.len = len.min(STRIP / 2);
        // Copies of the last place fill its group, and so add no gap.
        let last = self.places[self.len.max(1)];
        self.places[1 + self.len..][..GROUP].fill(last);
    }

    /// The places, `LANES` at a time. The last group is filled up with copies of the last place.
    #[inline(always)]
    pub fn groups<const LANES: usize>(&self) -> &[[u16; LANES]] {
        self.places[1..][..self.len.next_multiple_of(LANES)].as_chunks().0
    }

    /// Finds how much to skip of the 16 bytes that end `BACK` bytes before each place. Returns the widest gap: the
    /// most bytes from one end to the next, or from just before the strip to the first.
    #[inline(always)]
    pub fn measure<const BACK: u16>(&mut self) -> u16 {
        let len = self.len.next_multiple_of(GROUP);
        let groups = self.places[1..][..len].as_chunks::<GROUP>().0.iter().zip(self.places.as_chunks::<GROUP>().0);
        let mut widest = [0; GROUP];
        for ((places, previous), skipped) in groups.zip(self.skipped.as_chunks_mut::<GROUP>().0) {
            keep_loop_scalar();
            let gaps: [u16; GROUP] = from_fn(|lane| places[lane].wrapping_sub(previous[lane]));
            *skipped = from_fn(|lane| skipped_pairs::<BACK>(gaps[lane]));
            widest = from_fn(|lane| widest[lane].max(gaps[lane]));
        }
        widest.into_iter().fold(0, u16::max)
    }

    /// The tails that were measured, `LANES` at a time and of `LEN` bytes each. The last group may hold extra ones.
    #[inline(always)]
    pub fn tails<'a, const LANES: usize, const LEN: usize, const BACK: usize>(
        &'a self,
        strip: &'a Strip,
    ) -> impl Iterator<Item = Tails<'a, LANES, LEN>> {
        const { assert!(BACK + LEN <= BEHIND) };
        let start = strip.bytes.as_ptr();
        let text = move |place: u16| {
            debug_assert!(usize::from(place) < STRIP);
            // SAFETY: the place is below `STRIP`. So the text ends within the strip, and starts within the `BEHIND`
            // bytes before it at the earliest.
            unsafe { &*start.add(BEHIND - BACK - LEN + usize::from(place)).cast() }
        };
        self.groups::<LANES>()
            .iter()
            .zip(self.skipped.as_chunks().0)
            .map(move |(places, skipped)| Tails { texts: from_fn(|lane| text(places[lane])), skipped })
    }
}
