//! For many piles that are mostly distinct: find the few that may have an equal.
//!
//! The first pass is a blocked Bloom filter: each pile sets a bit in each byte of one word of a
//! cache-sized bitmap. A pile whose bits were set already may be a repeat, and every true repeat
//! is among those. The second pass collects all piles that have the tag of one of them, which
//! brings in the first occurrences.

use std::array::from_fn;

use bytemuck::cast;

use super::thresholds::PARTITION_FROM;
use crate::engine::lanes::{Number, NumberLanes, keep_loop_scalar, prefetch};
use crate::host::memory::Buffer;

/// A tag is the top of a pile's hash. The table of marked tags stays in the fastest cache.
const TAG_BITS: u32 = 15;
/// Piles that are hashed, in vectors, before any is looked up.
const BLOCK: usize = 256;

/// With room for any 16 bits, a tag needs no bounds check.
type TagMarks = [u8; 1 << 16];

#[derive(Debug, Default)]
pub struct BloomFilter {
    seen: Buffer<u32>,
    tags: Buffer<u16>,
    marks: Buffer<u8>,
}

/// For eight piles: the word of the bitmap that each goes to, and the bits that it sets there.
#[derive(Clone, Copy, Default)]
struct Probes {
    words: [u32; 8],
    patterns: [u32; 8],
}

impl BloomFilter {
    /// The filter saves time if no more than this many of `len` piles repeat another.
    pub fn most_repeats(len: usize) -> usize {
        // The filter saves more where the piles would otherwise be partitioned.
        (len / if len < PARTITION_FROM { 64 } else { 16 }).min(1 << TAG_BITS >> 1)
    }

    /// Copies to `spare` a subset of the `len` piles that includes every 1 and every pile that has an equal, and
    /// returns their number. If too many repeat, it gives up, and returns after how many piles.
    #[inline(never)]
    pub fn candidates<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        pieces: &[&[N]],
        len: usize,
        seed: u64,
        spare: &mut Buffer<u64>,
    ) -> Result<usize, usize> {
        let marks: &mut TagMarks = self.marks.array();
        marks[..1 << TAG_BITS].fill(0);
        marks[usize::from(probe(lanes, &[N::from(1); 8], seed, 1).1[0])] = 1;
        let word_bits = (len * 3 / 4).ilog2();
        let seen = self.seen.room(1 << word_bits);
        let tags = self.tags.room(len + 8);
        seen.fill(0);

        let mut passed = 0;
        let mut suspects = 0;
        let pays = lanes.enable(
            #[inline(always)]
            || {
                let mut probes = [Probes::default(); BLOCK / 8];
                for (index, piece) in pieces.iter().enumerate() {
                    let mut rest = *piece;
                    while !rest.is_empty() {
                        let block = rest.split_off(..rest.len().min(BLOCK)).expect("it is no longer");
                        // The pieces of a partition are short, and lie far apart in main memory.
                        let next = pieces.get(index + 2).filter(|_| rest.is_empty()).unwrap_or(&rest).as_ptr();
                        let tags = tags[passed..].as_chunks_mut().0;
                        probe_block(lanes, block, (seed, word_bits), &mut probes, tags);
                        suspects += mark_suspects(block.len(), next, &probes, tags, seen, marks);
                        passed += block.len();
                        if suspects > 64 + 2 * Self::most_repeats(len) * passed / len {
                            return false;
                        }
                    }
                }
                true
            },
        );
        if pays { Ok(collect_marked(pieces, tags, marks, spare)) } else { Err(passed) }
    }
}

/// Hashes eight piles, and also returns their tags. A hash has only 32 bits, so that a vector holds eight.
#[inline(always)]
fn probe<N: Number, L: NumberLanes>(lanes: L, piles: &[N; 8], seed: u64, word_bits: u32) -> (Probes, [u16; 8]) {
    let halves: &[u32] = bytemuck::cast_slice(piles);
    let [a, b]: [u32; 2] = cast(seed | 1 << 32 | 1);
    let sums: [u32; 8] = from_fn(|at| match N::IS_NARROW {
        true => halves[at].wrapping_mul(a),
        false => halves[2 * at].wrapping_mul(a).wrapping_add(halves[2 * at + 1].wrapping_mul(b)),
    });
    let hashes = sums.map(|sum| (sum ^ sum >> 16).wrapping_mul(0x9e37_79b1));
    let bits = cast(hashes.map(|hash| hash.wrapping_mul(0x85eb_ca6b) & 0x0707_0707));
    let patterns = cast(lanes.look_up(cast([[1u8, 2, 4, 8, 16, 32, 64, 128]; 4]), bits));
    let words = hashes.map(|hash| hash >> (32 - word_bits));
    (Probes { words, patterns }, hashes.map(|hash| (hash >> (32 - TAG_BITS)) as u16))
}

#[inline(always)]
fn probe_block<N: Number, L: NumberLanes>(
    lanes: L,
    block: &[N],
    (seed, bits): (u64, u32),
    probes: &mut [Probes],
    tags: &mut [[u16; 8]],
) {
    let (eights, rest) = block.as_chunks();
    for ((eight, probes), tags) in eights.iter().zip(&mut *probes).zip(&mut *tags) {
        keep_loop_scalar();
        (*probes, *tags) = probe(lanes, eight, seed, bits);
    }
    if !rest.is_empty() {
        (probes[eights.len()], tags[eights.len()]) =
            probe(lanes, &from_fn(|at| rest[at.min(rest.len() - 1)]), seed, bits);
    }
}

/// Sets each pattern in its word of `seen`, and marks the tags of those that were set already. Returns their number.
/// Meanwhile, the `next` piles are brought into the cache.
#[inline(always)]
fn mark_suspects<N>(
    len: usize,
    next: *const N,
    probes: &[Probes],
    tags: &[[u16; 8]],
    seen: &mut [u32],
    marks: &mut TagMarks,
) -> usize {
    let mut suspects = 0;
    let whole = len / 8;
    let mut see = |probes: &Probes, tags: &[u16; 8], lane: usize| {
        let word = &mut seen[probes.words[lane] as usize];
        let with_pile = *word | probes.patterns[lane];
        if with_pile == std::mem::replace(word, with_pile) {
            suspects += mark(marks, tags[lane]);
        }
    };
    for (line, (probes, tags)) in probes[..whole].iter().zip(tags).enumerate() {
        prefetch(next.wrapping_add(8 * line));
        for lane in 0..8 {
            see(probes, tags, lane);
        }
    }
    for lane in 0..len % 8 {
        see(&probes[whole], &tags[whole], lane);
    }
    suspects
}

#[cold]
fn mark(marks: &mut TagMarks, tag: u16) -> usize {
    marks[usize::from(tag)] = 1;
    1
}

fn collect_marked<N: Number>(
    pieces: &[&[N]],
    mut tags: &[u16],
    marks: &TagMarks,
    candidates: &mut Buffer<u64>,
) -> usize {
    let mut count = 0;
    let mark = |tag: &u16| marks[usize::from(*tag)];
    for piece in pieces {
        for (block, tags) in piece.chunks(8 * 64).zip(tags.chunks(8 * 64)) {
            let room = candidates.room_after(count, block.len());
            let mut kept = 0;
            let mut collect = |piles: &[N], tags: &[u16]| {
                for (&pile, tag) in piles.iter().zip(tags) {
                    room[kept] = pile.wide();
                    kept += usize::from(mark(tag));
                }
            };
            let (eights, rest) = block.as_chunks::<8>();
            let (eights_of_tags, rest_of_tags) = tags[..block.len()].as_chunks::<8>();
            // One bit for each group of eight piles that holds a marked pile. With a list instead, the look-ups would
            // wait for its stores.
            let mut groups = 0u64;
            for tags in eights_of_tags {
                keep_loop_scalar();
                groups = 2 * groups + u64::from(tags.iter().fold(0, |any, tag| any | mark(tag)));
            }
            while groups != 0 {
                let group = eights.len() - 1 - groups.trailing_zeros() as usize;
                collect(&eights[group], &eights_of_tags[group]);
                groups &= groups - 1;
            }
            collect(rest, rest_of_tags);
            count += kept;
        }
        tags = &tags[piece.len()..];
    }
    count
}
