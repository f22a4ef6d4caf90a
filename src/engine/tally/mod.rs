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
use super::lanes::NumberLanes;
use crate::host::memory::Buffer;

/// A worker's tables, kept from case to case.
#[derive(Debug, Default)]
pub struct Tally {
    /// One search for the first sieve's window, and one for the later sieves'.
    searches: [WindowSearch; 2],
    sieve: Sieve,
    /// What fell through the latest sieve, and room for what falls through the next.
    outside: [Buffer<u64>; 2],
    hashing: Hashing,
    repeats: Repeats,
}

impl Tally {
    /// Counts the piles of one case, which may come in several pieces.
    #[inline(never)]
    pub fn count<L: NumberLanes>(&mut self, lanes: L, pieces: &[&[u64]]) -> &Repeats {
        lanes.enable(
            #[inline(always)]
            || self.count_with(lanes, pieces),
        )
    }

    #[inline(always)]
    fn count_with<L: NumberLanes>(&mut self, lanes: L, pieces: &[&[u64]]) -> &Repeats {
        let Self { searches, sieve, outside: [current, next], hashing, repeats } = self;
        let mut len: usize = pieces.iter().map(|piece| piece.len()).sum();
        let mut sifted = false;
        repeats.reset(len);
        // Stop once a sieve catches few piles. Otherwise sieving would take quadratic time.
        let mut catching = true;
        while len > 0 {
            let left = if sifted { &[&current[..len]] } else { pieces };
            let outside = next.room(len + Sieve::SPARE_ROOM);
            let Some(window) = (if catching { searches[usize::from(sifted)].find(left, len) } else { None }) else {
                hashing.count(lanes, left, len, outside, repeats);
                break;
            };
            let mut fallen = 0;
            if window.len == 1 {
                for piece in left {
                    fallen += without(lanes, piece, window.first, &mut outside[fallen..]);
                }
                repeats.add(window.first, (len - fallen) as u32);
            } else {
                sieve.open(window, len);
                for piece in left {
                    fallen += sieve.sift(lanes, piece, &mut outside[fallen..]);
                }
                sieve.drain(lanes, repeats);
            }
            std::mem::swap(current, next);
            (catching, sifted, len) = (fallen < len - len / 8, true, fallen);
        }
        repeats
    }
}

#[cfg(test)]
mod tests;
