//! Short cases, many at a time: each gets a key, and its answer is looked up.
//!
//! Cases with the same [key] have the same answer, and the text of the first is kept for the rest. A [`Method`] is
//! chosen for each stride of cases. Long cases come this way too, if few of their piles are left without the ones.

mod counters;
mod few;
mod key;
mod known;
mod lines;
mod method;
mod ones;
mod others;
mod planes;
mod ranks;
mod tiny;
mod window;

use self::counters::Counters;
use self::key::{Key, MOST_OTHERS, NO_KEY};
use self::known::KnownLines;
use self::lines::STRIDE;
use self::method::{CaseLoop, FEW_SIZES, Method};
use self::ones::{OthersInSample, WithoutOnes};
use self::ranks::Ranks;
use self::tiny::TinyLines;
use super::formula::Formula;
use super::general::count;
use crate::engine::lanes::{Number, NumberLanes};
use crate::engine::tally::Tally;
use crate::engine::{Answers, Batch};
use crate::host::memory::Buffer;

#[derive(Debug, Default)]
pub struct SmallAnswers {
    without_ones: WithoutOnes,
    tables: Tables,
    known: KnownLines,
}

#[derive(Debug, Default)]
struct Tables {
    planes: Buffer<u8>,
    ranks: Ranks,
    tiny: TinyLines,
    counters: Counters,
    window_counts: Buffer<u8>,
    masks: Buffer<u32>,
}

impl SmallAnswers {
    /// Answers every case of `batch`.
    #[inline(always)]
    pub fn solve<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_, N>,
        answers: &mut Answers,
        formula: Formula<'_>,
        tally: &mut Tally,
    ) {
        let Self { without_ones, tables, known } = self;
        let mut keys = [NO_KEY; STRIDE];
        for headers in batch.headers.chunks(STRIDE) {
            let batch = Batch { headers, ..batch };
            let longest = batch.longest() as usize;
            let keys = &mut keys[..headers.len()];
            let sample = OthersInSample::of(lanes, batch);
            // The shortest cases are quicker to compare, even where nearly all piles are 1.
            if longest > tiny::MOST_IN_NARROW_WORD && longest <= others::MOST && sample.are_rare(batch) {
                others::keys(lanes, batch, &mut tables.masks, keys);
                known.write(lanes, keys, answers, formula, &mut |_| unreachable!("each case has a key"));
                continue;
            }
            if longest <= tiny::MOST {
                tables.compare(lanes, batch, longest, true);
                tables.tiny.write(batch, longest, answers, &mut |piles| count(lanes, &[piles], 0, tally, formula));
                continue;
            }
            if !WithoutOnes::pays_for(batch, sample) {
                tables.find_keys(lanes, batch, longest, keys);
                known.write(lanes, keys, answers, formula, &mut |index| {
                    count(lanes, &[batch.piles(headers[index])], 0, tally, formula)
                });
                continue;
            }
            let (batch, ones) = without_ones.of(lanes, batch);
            tables.find_keys(lanes, batch, batch.longest() as usize, keys);
            for (key, &ones) in keys.iter_mut().zip(ones) {
                *key = key::with_ones(*key, ones);
            }
            known.write(lanes, keys, answers, formula, &mut |index| {
                count(lanes, &[batch.piles(batch.headers[index])], ones[index], tally, formula)
            });
        }
    }
}

impl Tables {
    /// Finds the `keys` of the cases of `batch`, by the method that suits them. None has more than `longest` piles.
    #[inline(always)]
    fn find_keys<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_, N>,
        longest: usize,
        keys: &mut [Key],
    ) {
        match Method::for_stride(batch, longest, &mut self.counters) {
            Method::Planes => {
                self.compare(lanes, batch, longest, false);
                self.ranks.keys(lanes, batch, keys);
            }
            Method::Loop(case_loop) => self.count_each(lanes, batch, case_loop, keys),
            Method::General => keys.fill(NO_KEY),
        }
    }

    /// Compares all pairs of piles in each case, in as few planes as the numbers need.
    #[inline(always)]
    fn compare<N: Number, L: NumberLanes>(&mut self, lanes: L, batch: Batch<'_, N>, longest: usize, is_tiny: bool) {
        match batch.numbers().iter().fold(N::from(1), |bits, &number| bits | number).wide().ilog2() / 8 {
            0 => self.compare_in::<1, N, L>(lanes, batch, longest, is_tiny),
            1 => self.compare_in::<2, N, L>(lanes, batch, longest, is_tiny),
            _ if N::IS_NARROW => self.compare_in::<4, N, L>(lanes, batch, longest, is_tiny),
            2..5 => self.compare_in::<5, N, L>(lanes, batch, longest, is_tiny),
            _ => self.compare_in::<8, N, L>(lanes, batch, longest, is_tiny),
        }
    }

    #[inline(never)]
    fn compare_in<const PLANES: usize, N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_, N>,
        longest: usize,
        is_tiny: bool,
    ) {
        lanes.enable(
            #[inline(always)]
            || {
                let planes = planes::split::<PLANES, N, L>(lanes, batch, &mut self.planes);
                if is_tiny {
                    self.tiny.find_keys(lanes, batch, planes, longest);
                } else {
                    self.ranks.find(lanes, batch, planes, longest);
                }
            },
        );
    }

    /// Finds each case's key with a loop of its own. A case that `case_loop` does not suit is hashed.
    #[inline(never)]
    fn count_each<N: Number, L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_, N>,
        case_loop: CaseLoop,
        keys: &mut [Key],
    ) {
        lanes.enable(
            #[inline(always)]
            || {
                for (key, &header) in keys.iter_mut().zip(batch.headers) {
                    let piles = batch.piles(header);
                    let found = match case_loop {
                        _ if piles.len() > MOST_OTHERS => Some(NO_KEY),
                        CaseLoop::Few(..=1) => few::key::<1, N, L>(lanes, batch, header),
                        CaseLoop::Few(2) => few::key::<2, N, L>(lanes, batch, header),
                        CaseLoop::Few(_) => few::key::<FEW_SIZES, N, L>(lanes, batch, header),
                        CaseLoop::Window(window) => window.key(piles, &mut self.window_counts),
                        CaseLoop::Hashed { has_many_repeats: false } => Some(self.counters.key::<false, N>(piles)),
                        CaseLoop::Hashed { has_many_repeats: true } => None,
                    };
                    *key = found.unwrap_or_else(|| self.counters.key::<true, N>(piles));
                }
            },
        );
    }
}
