//! Whether two decimal numbers are close enough. The answer is exact, even on the boundary.
//!
//! The kernel accepts plain decimals that are clearly close. Floating point then decides the pairs whose error is
//! further from the bound than rounding could explain, and big decimals decide the rest.

use std::cmp::Ordering;

use bigdecimal::{BigDecimal, ToPrimitive};

use crate::engine::scan::Closeness;
use crate::host::Outcome;

/// Near the boundary, a number whose last digit is further from the point than this is only a word.
const MOST_DIGITS: i64 = 10_000;
/// Several times the rounding error of all the steps in floating point, relative to their operands.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// A number passes if either error is within its bound. Each bound stands for its shortest decimal.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tolerance {
    pub absolute: f64,
    /// The error relative to the expected number.
    pub relative: f64,
}

fn decimal(word: &[u8]) -> Option<BigDecimal> {
    let number: BigDecimal = str::from_utf8(word).ok()?.parse().ok()?;
    (-MOST_DIGITS..=MOST_DIGITS).contains(&number.fractional_digit_count()).then_some(number)
}

fn exact(bound: f64) -> BigDecimal {
    decimal(format!("{bound:e}").as_bytes()).expect("a bound is finite")
}

impl Tolerance {
    /// The same `bound` on both errors.
    pub fn of(bound: f64) -> Outcome<Self> {
        let bound = Self::parse_bound(&bound.to_string()).map_err(|cause| unable!("the tolerance: {cause}"))?;
        Ok(Self { absolute: bound, relative: bound })
    }

    pub fn parse_bound(text: &str) -> Result<f64, &'static str> {
        let bound = text.parse().ok().filter(|bound: &f64| bound.is_finite() && *bound >= 0.0);
        bound.ok_or("expected a number from 0 on, such as 1e-6")
    }

    /// The same bounds, for the kernel that passes most numbers.
    pub(super) fn closeness(self) -> Closeness {
        let absolute = exact(self.absolute);
        let units = |point: usize| (&absolute * 10_u64.pow(15 - point as u32)).to_u64().unwrap_or(u64::MAX);
        Closeness { absolute: std::array::from_fn(units), relative: self.relative }
    }

    /// Whether the expected word and the found one are both numbers, and close enough.
    pub fn admits(self, words: [&[u8]; 2]) -> bool {
        let [Ok(expected), Ok(found)] = words.map(fast_float2::parse::<f64, _>) else { return false };
        let error = (expected - found).abs();
        let allowed = self.absolute.max(self.relative * expected.abs());
        let doubt = (expected.abs() + found.abs() + allowed) * ROUNDING + f64::MIN_POSITIVE * (1.0 + self.relative);
        // Neither comparison holds where a number is out of range, or is `inf` or `nan`.
        error + doubt < allowed
            || (error - doubt).partial_cmp(&allowed) != Some(Ordering::Greater) && self.admits_exactly(words)
    }

    #[cold]
    fn admits_exactly(self, words: [&[u8]; 2]) -> bool {
        let [Some(expected), Some(found)] = words.map(decimal) else { return false };
        let error = (found - &expected).abs();
        error <= exact(self.absolute) || error <= exact(self.relative) * expected.abs()
    }
}
