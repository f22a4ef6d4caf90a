//! Whether two decimal numbers are close enough. The answer is exact, even on the boundary.

use bigdecimal::BigDecimal;

/// A number with more digits than this, on either side of the point, is only a word.
const MOST_DIGITS: i64 = 10_000;
/// Several times the rounding error of all the steps in floating point, relative to their operands.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// A number passes if either error is within its bound. Each bound stands for its shortest decimal.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tolerance {
    pub absolute: f64,
    /// To the expected number.
    pub relative: f64,
}

impl Tolerance {
    pub fn parse_bound(text: &str) -> Result<f64, &'static str> {
        let bound = text.parse().ok().filter(|bound: &f64| bound.is_finite() && *bound >= 0.0);
        bound.ok_or("expected a number from 0 on, such as 1e-6")
    }

    /// False unless both words are numbers.
    #[inline]
    pub fn admits(self, expected: &[u8], found: &[u8]) -> bool {
        let (Ok(a), Ok(b)) = (fast_float2::parse::<f64, _>(expected), fast_float2::parse::<f64, _>(found)) else {
            return false;
        };
        let (error, allowed) = ((a - b).abs(), self.absolute.max(self.relative * a.abs()));
        let doubt = (a.abs() + b.abs() + allowed) * ROUNDING + f64::MIN_POSITIVE * (1.0 + self.relative);
        // Neither holds where a number is out of range, or is `inf` or `nan`.
        match () {
            () if error + doubt < allowed => true,
            () if error - doubt > allowed => false,
            () => self.admits_exactly(expected, found).unwrap_or(false),
        }
    }

    #[cold]
    fn admits_exactly(self, expected: &[u8], found: &[u8]) -> Option<bool> {
        let decimal = |word: &[u8]| {
            let number: BigDecimal = str::from_utf8(word).ok()?.parse().ok()?;
            (-MOST_DIGITS..=MOST_DIGITS).contains(&number.fractional_digit_count()).then_some(number)
        };
        let bound = |bound: f64| decimal(format!("{bound:e}").as_bytes());
        let expected = decimal(expected)?;
        let error = (decimal(found)? - &expected).abs();
        Some(error <= bound(self.absolute)? || error <= bound(self.relative)? * expected.abs())
    }
}
