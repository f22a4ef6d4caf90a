//! The least and the greatest value of each read.

use std::cmp::Ordering;

use crate::script::language::Datum;

/// The values that one read has seen. For a `REGEX`, they are the lengths of its matches.
#[derive(Debug, Clone)]
pub struct Extremes {
    /// The least and the greatest small integer.
    pub small: [i64; 2],
    /// The same of all other numbers.
    pub other: Option<[Datum; 2]>,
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
    pub fn add(&mut self, value: &Datum) {
        let [least, most] = self.other.get_or_insert_with(|| [value.clone(), value.clone()]);
        for (known, further) in [(least, Ordering::Less), (most, Ordering::Greater)] {
            if value.compare(known) == Ok(further) {
                *known = value.clone();
            }
        }
    }

    pub fn join(&mut self, other: &Self) {
        self.small = [self.small[0].min(other.small[0]), self.small[1].max(other.small[1])];
        self.reached = [self.reached[0] | other.reached[0], self.reached[1] | other.reached[1]];
        other.other.iter().flatten().for_each(|value| self.add(value));
    }

    pub fn join_all(known: &mut [Self], more: &[Self]) {
        known.iter_mut().zip(more).for_each(|(known, more)| known.join(more));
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
