//! Checking values against their bounds, and keeping the least and the greatest of each read.

use std::cmp::Ordering;

use super::Interpreter;
use super::code::{IntegerRead, Register};
use crate::problems::script::language::{BOXED, Computed, Datum};

/// What one read of a script has seen. Of a `REGEX`, it is lengths.
#[derive(Debug, Clone)]
pub struct Extremes {
    /// The least and the greatest small integer.
    small: [i64; 2],
    /// The same of all other numbers.
    other: Option<[Datum; 2]>,
    /// Whether a value was equal to its lower bound, and to its upper.
    pub reached: [bool; 2],
}

impl Extremes {
    pub const NONE: Self = Self { small: [i64::MAX, i64::MIN], other: None, reached: [false; 2] };

    #[inline(always)]
    pub fn add_small(&mut self, [least, most]: [i64; 2], [low, high]: [i64; 2]) {
        self.small = [self.small[0].min(least), self.small[1].max(most)];
        self.reached = [self.reached[0] | (least == low), self.reached[1] | (most == high)];
    }

    #[inline]
    fn add(&mut self, value: &Datum) {
        let [least, most] = self.other.get_or_insert_with(|| [value.clone(), value.clone()]);
        for (known, further) in [(least, Ordering::Less), (most, Ordering::Greater)] {
            if value.compare(known) == Ok(further) {
                *known = value.clone();
            }
        }
    }

    /// The integers within `bounds` that would change nothing here. Constant bounds need not be given.
    #[inline]
    pub fn known(&self, bounds: Option<[i64; 2]>) -> Option<[i64; 2]> {
        let [mut least, mut most] = self.small;
        if let Some([low, high]) = bounds {
            least = least.max(low.checked_add((!self.reached[0]).into())?);
            most = most.min(high.checked_sub((!self.reached[1]).into())?);
        }
        (least <= most).then_some([least, most])
    }

    pub fn join(&mut self, other: &Self) {
        self.small = [self.small[0].min(other.small[0]), self.small[1].max(other.small[1])];
        self.reached = [self.reached[0] | other.reached[0], self.reached[1] | other.reached[1]];
        other.other.iter().flatten().for_each(|value| self.add(value));
    }

    /// The least and the greatest, if it has seen any.
    pub fn range(&self) -> Option<[Datum; 2]> {
        let mut all = self.clone();
        if self.small[0] <= self.small[1] {
            self.small.into_iter().for_each(|value| all.add(&Datum::Integer(value.into())));
        }
        all.other
    }
}

impl Interpreter<'_> {
    /// Takes note of integers from `least` to `most`. False if one is out of bounds, or the bounds are no integers.
    #[inline(always)]
    pub(super) fn admit(&mut self, read: IntegerRead, [least, most]: [i64; 2]) -> bool {
        let seen = &mut self.extremes[read.site as usize];
        if read.is_fixed & (seen.small[0] <= least) & (most <= seen.small[1]) {
            return true;
        }
        let [low, high] =
            [self.registers.small[read.bounds[0] as usize], self.registers.small[read.bounds[1] as usize]];
        if (low != BOXED) & (low <= least) & (most <= high) {
            seen.add_small([least, most], [low, high]);
            return true;
        }
        self.admit_between_large_bounds(read, [least, most])
    }

    fn admit_between_large_bounds(&mut self, read: IntegerRead, [least, most]: [i64; 2]) -> bool {
        let clamped = |bound: Register| match *self.value(bound).ok()? {
            Datum::Integer(bound) => Some(bound),
            ref large @ Datum::BigInteger(_) => Some(i128::MAX * large.compare(&Datum::Integer(0)).ok()? as i128),
            _ => None,
        };
        let [Some(low), Some(high)] = read.bounds.map(clamped) else { return false };
        let is_within = low <= least.into() && i128::from(most) <= high;
        if is_within {
            let bounds = [low, high].map(|bound| bound.try_into().unwrap_or(BOXED));
            self.extremes[read.site as usize].add_small([least, most], bounds);
        }
        is_within
    }

    /// The same for any number.
    #[inline]
    pub(super) fn admit_any(
        &mut self,
        site: usize,
        is_fixed: bool,
        bounds: [Register; 2],
        value: &Datum,
    ) -> Computed<bool> {
        if let Some([least, most]) = self.extremes[site].other.as_ref().filter(|_| is_fixed)
            && value.compare(least)?.is_ge()
            && value.compare(most)?.is_le()
        {
            return Ok(true);
        }
        let [low, high] = [value.compare(&*self.value(bounds[0])?)?, value.compare(&*self.value(bounds[1])?)?];
        let (is_within, seen) = (low.is_ge() && high.is_le(), &mut self.extremes[site]);
        if is_within {
            seen.add(value);
            seen.reached = [seen.reached[0] | low.is_eq(), seen.reached[1] | high.is_eq()];
        }
        Ok(is_within)
    }
}
