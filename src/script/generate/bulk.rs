//! Rounds of a plain loop: integers and blanks that nothing else in the script looks at.
//!
//! They are legal whatever is drawn, so they are only planned, and are made on all threads when the
//! test is written. Each round has its own stretch of the random stream.

use std::ops::Range;

use super::aim::Aim;
use crate::engine::{Answers, SplitMix64};

/// The most numbers in a round. The loops within a longer one are planned instead.
pub const LONGEST_ROUND: u64 = 1 << 12;
/// The variables that a round may use. The first slot is always 0, and the last takes what is not used.
pub const SLOTS: usize = 16;
/// An estimate makes only this many rounds of an inner loop.
const SAMPLED_ROUNDS: i64 = 8;

/// A slot's value plus a constant.
#[derive(Debug, Clone, Copy)]
pub struct Term(pub usize, pub i64);

#[derive(Debug)]
pub enum BulkStep {
    Number { bounds: [Term; 2], aim: Aim, slot: usize },
    Blank(u8),
    Loop { count: Term, body: Vec<BulkStep>, separator: Option<u8> },
}

#[derive(Debug)]
pub struct Bulk {
    pub loop_id: usize,
    pub rounds: u64,
    /// An estimate of the size of the text.
    pub bytes: u64,
    pub steps: Vec<BulkStep>,
    pub random: SplitMix64,
}

impl Bulk {
    pub fn write(&self, rounds: Range<u64>, text: &mut Answers) {
        self.make::<false>(rounds, text, &mut 0);
    }

    pub fn make<const SAMPLES: bool>(&self, rounds: Range<u64>, text: &mut Answers, skipped: &mut u64) {
        let mut slots = [0; SLOTS];
        for round in rounds {
            let random = &mut self.random.skip(round * 8 * LONGEST_ROUND);
            for step in &self.steps {
                let BulkStep::Loop { count, body, separator } = step else {
                    step.make(&mut slots, random, text);
                    continue;
                };
                let count = count.value(&slots);
                let start = text.text().len();
                let made = if SAMPLES { count.min(SAMPLED_ROUNDS) } else { count };
                for inner in 1..=made {
                    body.iter().for_each(|step| step.make(&mut slots, random, text));
                    separator.iter().filter(|_| inner < count).for_each(|&blank| text.bytes(&[blank]));
                }
                if made < count {
                    *skipped += (text.text().len() - start) as u64 * (count - made) as u64 / made as u64;
                }
            }
        }
    }
}

impl Term {
    #[inline(always)]
    fn value(self, slots: &[i64; SLOTS]) -> i64 {
        slots[self.0 % SLOTS] + self.1
    }
}

impl BulkStep {
    #[inline(always)]
    fn make(&self, slots: &mut [i64; SLOTS], random: &mut SplitMix64, text: &mut Answers) {
        match *self {
            Self::Number { bounds: [low, high], aim, slot } => {
                let value = aim.draw(random, [low.value(slots).into(), high.value(slots).into()], 0, 1) as i64;
                slots[slot % SLOTS] = value;
                text.signed(value);
            }
            Self::Blank(byte) => text.bytes(&[byte]),
            Self::Loop { .. } => unreachable!("loops are two deep at most"),
        }
    }
}
