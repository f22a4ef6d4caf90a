//! Counting equal piles, exactly.
//!
//! Sieves take out the sizes that are common or lie close together, and the rest are hashed. Samples,
//! the previous case and hashes that are drawn afresh decide how long counting takes, never its result.

mod bloom_filter;
mod dictionary;
#[cfg(feature = "judge")]
mod distinct;
mod hash_table;
mod hashing;
mod partitioner;
mod repeats;
mod sieve;
mod thresholds;
mod window;
mod without;

#[cfg(feature = "judge")]
pub use self::distinct::{KEYS_A_PIECE, are_distinct};
use self::hashing::Hashing;
pub use self::partitioner::{Partitioner, SpareTables};
pub use self::repeats::Repeats;
use self::sieve::Sieve;
use self::window::WindowSearch;
use self::without::without;
pub use self::without::{GROUP, keep_chosen};
use super::lanes::{Number, NumberLanes};
use crate::host::memory::Buffer;

/// A worker's tables, kept from case to case.
#[derive(Debug, Default)]
pub struct Tally {
    /// One search for the first sieve's window, and one for the later sieves'.
    searches: [WindowSearch; 2],
    /// What fell through the latest sieve, and room for what falls through the next.
    outside: [Buffer<u64>; 2],
    stage: Stage,
}

impl Tally {
    /// Counts the piles of one case, which may come in several pieces.
    #[inline(always)]
    pub fn count<N: Number, L: NumberLanes>(&mut self, lanes: L, pieces: &[&[N]]) -> &Repeats {
        let Self { searches: [first, later], outside: [current, next], stage } = self;
        let mut len: usize = pieces.iter().map(|piece| piece.len()).sum();
        stage.repeats.reset(len);
        let mut fallen = stage.run(lanes, pieces, len, Some(first), current);
        while fallen > 0 {
            // Stop once a sieve catches few piles. Otherwise sieving would take quadratic time.
            let search = (fallen < len - len / 8).then_some(&mut *later);
            (len, fallen) = (fallen, stage.run(lanes, &[&current[..fallen]], fallen, search, next));
            std::mem::swap(current, next);
        }
        &stage.repeats
    }
}

/// The tables for one step of the counting. Only a case's first step may get narrow piles, since those that fall
/// through are widened.
#[derive(Debug, Default)]
struct Stage {
    sieve: Sieve,
    hashing: Hashing,
    repeats: Repeats,
}

impl Stage {
    /// Counts those of the `len` piles that lie in the window that `search` finds, or else all. The others go to
    /// `outside`. Returns their number.
    #[inline(never)]
    fn run<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        pieces: &[&[N]],
        len: usize,
        search: Option<&mut WindowSearch>,
        outside: &mut Buffer<u64>,
    ) -> usize {
        let Self { sieve, hashing, repeats } = self;
        lanes.enable(
            #[inline(always)]
            || {
                let Some(window) = search.and_then(
                    #[inline(always)]
                    |search| search.find(pieces, len),
                ) else {
                    hashing.count(lanes, pieces, len, outside, repeats);
                    return 0;
                };
                let mut fallen = 0;
                if let Some(size) = window.only_size() {
                    for piece in pieces {
                        fallen += without(lanes, piece, size, outside.room_after(fallen, piece.len()));
                    }
                    repeats.add(window.first, (len - fallen) as u32);
                } else {
                    sieve.open(window, len);
                    for piece in pieces {
                        fallen += sieve.sift(lanes, piece, outside.room_after(fallen, piece.len() + Sieve::SPARE_ROOM));
                    }
                    sieve.drain(lanes, repeats);
                }
                fallen
            },
        )
    }
}

#[cfg(test)]
mod tests;
