//! Cases of up to 48 piles: all pairs are compared in vectors, and the answer is looked up.
//!
//! The comparisons give a key, and cases with the same key have the same answer. The first of them
//! is solved in the general way, and its text is kept for the rest.

mod lines;
mod medium;
mod planes;
mod ranks;
mod tiny;

use self::lines::{STRIDE, Text};
use self::medium::MediumLines;
use self::planes::MOST;
use self::ranks::Ranks;
use self::tiny::TinyLines;
use crate::engine::lanes::NumberLanes;
use crate::engine::{Answers, Batch};
use crate::host::memory::Buffer;

/// Comparing is wasted on longer cases. So where there are some, it pays only if cases average fewer piles than this.
const MIXED_AVERAGE: usize = 30;

#[derive(Debug, Default)]
pub struct SmallAnswers {
    planes: Buffer<u8>,
    ranks: Ranks,
    tiny: TinyLines,
    medium: MediumLines,
}

impl SmallAnswers {
    /// Answers every case of `batch`. `count` solves a case that is longer, or whose key is new.
    #[inline(always)]
    pub fn solve<L: NumberLanes>(
        &mut self,
        lanes: L,
        batch: Batch<'_>,
        answers: &mut Answers,
        count: &mut dyn FnMut(&[u64]) -> u32,
    ) {
        for headers in batch.headers.chunks(STRIDE) {
            let batch = Batch { headers, ..batch };
            let longest = batch.longest() as usize;
            if longest > MOST && batch.numbers().len() > (1 + MIXED_AVERAGE) * headers.len() {
                for &header in headers {
                    answers.number(count(batch.piles(header)).into());
                }
                continue;
            }
            match batch.numbers().iter().fold(0, |bits, number| bits | number).ilog2() / 8 {
                0 => self.compare::<1, L>(lanes, batch, longest),
                1 => self.compare::<2, L>(lanes, batch, longest),
                2..5 => self.compare::<5, L>(lanes, batch, longest),
                _ => self.compare::<8, L>(lanes, batch, longest),
            }
            let text = bytemuck::from_bytes_mut(answers.room(size_of::<Text>()));
            let written = match longest {
                ..=tiny::MOST => self.tiny.write(batch, text, count),
                _ => self.medium.write(batch, self.ranks.bytes(), text, count),
            };
            answers.advance(written);
        }
    }

    /// No number of `batch` has more than `PLANES` bytes.
    #[inline(never)]
    fn compare<const PLANES: usize, L: NumberLanes>(&mut self, lanes: L, batch: Batch<'_>, longest: usize) {
        lanes.enable(
            #[inline(always)]
            || {
                let planes = planes::split::<PLANES, L>(lanes, batch, &mut self.planes);
                if longest <= tiny::MOST {
                    self.tiny.find_keys(lanes, batch, planes, longest);
                } else {
                    self.ranks.find(lanes, batch, planes, longest);
                }
            },
        );
    }
}
