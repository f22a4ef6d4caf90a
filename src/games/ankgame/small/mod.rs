//! Cases of up to 48 piles: all pairs are compared in vectors, and the answer is looked up.
//!
//! The comparisons give a key, and cases with the same key have the same answer. The text of the first is kept for the
//! rest. Longer cases come this way too, if few of their piles are left without the ones.

mod lines;
mod medium;
mod ones;
mod planes;
mod ranks;
mod tiny;

use self::lines::{Count, STRIDE, Text};
use self::medium::MediumLines;
use self::ones::WithoutOnes;
use self::planes::MOST;
use self::ranks::Ranks;
use self::tiny::TinyLines;
use super::formula::Formula;
use crate::engine::lanes::NumberLanes;
use crate::engine::{Answers, Batch};
use crate::host::memory::Buffer;

/// Comparing is wasted on longer cases. So where there are some, it pays only if cases average fewer piles than this.
const MIXED_AVERAGE: usize = 30;

#[derive(Debug, Default)]
pub struct SmallAnswers {
    without_ones: WithoutOnes,
    tables: Tables,
}

#[derive(Debug, Default)]
struct Tables {
    planes: Buffer<u8>,
    ranks: Ranks,
    tiny: TinyLines,
    medium: MediumLines,
}

impl SmallAnswers {
    /// Answers every case of `batch`.
    #[inline(always)]
    pub fn solve<L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_>,
        answers: &mut Answers,
        formula: Formula<'_>,
        count: Count<'_>,
    ) {
        for headers in batch.headers.chunks(STRIDE) {
            let mut batch = Batch { headers, ..batch };
            let mut ones = &[0; STRIDE];
            let mut longest = batch.longest() as usize;
            let is_tiny = longest <= tiny::MOST;
            if WithoutOnes::pays_for(batch) {
                (batch, ones) = self.without_ones.of(lanes, batch);
                longest = batch.longest() as usize;
            }
            if longest > MOST && batch.numbers().len() > (1 + MIXED_AVERAGE) * headers.len() {
                // Formatting comes afterwards, so that its branches need not wait for each case's arithmetic.
                let mut counts = [0; STRIDE];
                for ((&header, &ones), answer) in batch.headers.iter().zip(ones).zip(&mut counts) {
                    *answer = count(batch.piles(header), ones);
                }
                counts[..headers.len()].iter().for_each(|&answer| answers.number(answer.into()));
                continue;
            }
            let tables = &mut self.tables;
            match batch.numbers().iter().fold(1, |bits, number| bits | number).ilog2() / 8 {
                0 => tables.compare::<1, L>(lanes, batch, longest, is_tiny),
                1 => tables.compare::<2, L>(lanes, batch, longest, is_tiny),
                2..5 => tables.compare::<5, L>(lanes, batch, longest, is_tiny),
                _ => tables.compare::<8, L>(lanes, batch, longest, is_tiny),
            }
            let text = bytemuck::from_bytes_mut(answers.room(size_of::<Text>()));
            let written = match is_tiny {
                true => tables.tiny.write(batch, text, count),
                false => tables.medium.write(batch, ones, tables.ranks.bytes(), text, formula, count),
            };
            answers.advance(written);
        }
    }
}

impl Tables {
    /// No number of `batch` has more than `PLANES` bytes.
    #[inline(never)]
    fn compare<const PLANES: usize, L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_>,
        longest: usize,
        is_tiny: bool,
    ) {
        lanes.enable(
            #[inline(always)]
            || {
                let planes = planes::split::<PLANES, L>(lanes, batch, &mut self.planes);
                if is_tiny {
                    self.tiny.find_keys(lanes, batch, planes, longest);
                } else {
                    self.ranks.find(lanes, batch, planes, longest);
                }
            },
        );
    }
}
