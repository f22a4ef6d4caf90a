//! Checking values against their bounds.

use super::interpreter::Interpreter;
use super::ops::{IntegerRead, Register};
use crate::script::language::{BOXED, Computed, Datum};

impl Interpreter<'_> {
    /// Checks and records an integer. Returns false if it is out of bounds, or if the bounds are not integers.
    #[inline(always)]
    pub(super) fn admit(&mut self, read: IntegerRead, value: i64) -> bool {
        let seen = &mut self.extremes[read.site as usize];
        if read.is_fixed & (seen.small[0] <= value) & (value <= seen.small[1]) {
            return true;
        }
        let [low, high] =
            [self.registers.small[read.bounds[0] as usize], self.registers.small[read.bounds[1] as usize]];
        if (low != BOXED) & (low <= value) & (value <= high) {
            seen.add_small([value; 2], [low, high]);
            return true;
        }
        self.admit_between_large_bounds(read, value)
    }

    fn admit_between_large_bounds(&mut self, read: IntegerRead, value: i64) -> bool {
        let clamped = |bound: Register| match *self.value(bound).ok()? {
            Datum::Integer(bound) => Some(bound),
            ref large @ Datum::BigInteger(_) => Some(i128::MAX * large.compare(&Datum::Integer(0)).ok()? as i128),
            _ => None,
        };
        let [Some(low), Some(high)] = read.bounds.map(clamped) else { return false };
        let is_within = (low..=high).contains(&value.into());
        if is_within {
            let bounds = [low, high].map(|bound| bound.try_into().unwrap_or(BOXED));
            self.extremes[read.site as usize].add_small([value; 2], bounds);
        }
        is_within
    }

    /// Checks and records a number of any kind.
    #[inline]
    pub fn admit_any(&mut self, site: usize, is_fixed: bool, bounds: [Register; 2], value: &Datum) -> Computed<bool> {
        if let Some([least, most]) = self.extremes[site].other.as_ref().filter(|_| is_fixed)
            && value.compare(least)?.is_ge()
            && value.compare(most)?.is_le()
        {
            return Ok(true);
        }
        let [low, high] = [value.compare(&*self.value(bounds[0])?)?, value.compare(&*self.value(bounds[1])?)?];
        let is_within = low.is_ge() && high.is_le();
        let seen = &mut self.extremes[site];
        if is_within {
            seen.add(value);
            seen.reached = [seen.reached[0] | low.is_eq(), seen.reached[1] | high.is_eq()];
        }
        Ok(is_within)
    }
}
