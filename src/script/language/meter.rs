//! Stopping a script that works for ever without reading, or stores without end.
//!
//! Work is counted and not timed, so a verdict never depends on the machine.

use super::value::{Computed, Datum, Operator};

/// The steps that any script may take between two reads. A step is about a round of a short loop.
const STEPS: u64 = 1 << 26;
/// A script that has stored values may also compare all pairs of them, up to this many steps, and look at each value
/// many times.
const STEPS_FOR_PAIRS: u64 = 1 << 29;
const STEPS_A_VALUE: u64 = 64;
/// How many words of 8 bytes a script may store between two reads, and how many more for each that it had before. That is
/// enough to set up a union-find of 10^7 vertices.
const VALUES: u64 = 1 << 25;
const VALUES_A_VALUE: u64 = 8;

#[derive(Debug, Clone, Default)]
pub struct Meter {
    /// How far the text had been read when the counts began.
    place: u64,
    steps: u64,
    /// The steps since the start.
    pub total: u64,
    /// The weight of all arrays, and what it was at `place`.
    pub stored: u64,
    stored_before: u64,
}

impl Meter {
    /// `place` is any number that changes when text is read.
    #[inline]
    pub fn spend(&mut self, steps: u64, place: u64) -> Computed<()> {
        if place != self.place {
            (self.place, self.steps, self.stored_before) = (place, 0, self.stored);
        }
        (self.steps, self.total) = (self.steps + steps, self.total + steps);
        let is_suspect = self.steps > STEPS + STEPS_A_VALUE * self.stored || self.stored > self.stored_before + VALUES;
        if is_suspect { self.judge() } else { Ok(()) }
    }

    #[cold]
    fn judge(&self) -> Computed<()> {
        let had = self.stored_before;
        let pairs = had.saturating_mul(had).saturating_mul(4).min(STEPS_FOR_PAIRS);
        let steps = STEPS + pairs + STEPS_A_VALUE * self.stored;
        let values = VALUES + VALUES_A_VALUE * had;
        let excess = match () {
            () if self.steps > steps => format!("took over {steps} steps"),
            () if self.stored > had + values => format!("stored over {} MiB", values >> 17),
            () => return Ok(()),
        };
        Err(format!("the script {excess} without reading anything: does a loop never end?").into())
    }

    /// Computes, and counts the work that large numbers take.
    #[inline]
    pub fn apply(&mut self, a: &Datum, operator: Operator, b: &Datum, place: u64) -> Computed<Datum> {
        let result = a.apply(operator, b)?;
        let short = a.words().min(b.words());
        let long = a.words().max(b.words()).max(result.words());
        let steps = match operator {
            _ if long == 0 => 4,
            _ if !result.is_integer() => 400 * long + long * short / 8,
            Operator::Add | Operator::Subtract => 40 + long,
            Operator::Multiply => 40 + long * (1 + short.isqrt()),
            Operator::Divide | Operator::Remainder => 40 + long * (1 + short / 16),
            Operator::Power => 40 + long * long.isqrt() / 2,
        };
        self.spend(steps, place).map(|()| result)
    }
}
