//! What a script computes with: exact integers, exact floats and strings.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, One, Signed, ToPrimitive, Zero};
use bytemuck::{bytes_of, bytes_of_mut, pod_read_unaligned};
use num_integer::Integer;

use crate::engine::scan::token::quote;
use crate::host::shortened;

/// The most bits in a number: about 1.26 million digits.
pub const MOST_BITS: u64 = 1 << 22;
/// Reducing a fraction takes quadratic time, so it is skipped if both parts have more bits than this.
const REDUCED_BITS: u64 = 1 << 12;
/// A short string, and then zeros. Whole words are the quickest to copy.
type ShortBytes = [u64; 3];
pub const SHORT_TEXT: usize = size_of::<ShortBytes>();
pub const POWERS_OF_TEN: [i128; 39] = {
    let mut powers = [1; 39];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

/// The error says what is wrong with the script.
pub type Computed<T> = Result<T, Cow<'static, str>>;

/// A value. Each kind has a form that needs no allocation, and that is used wherever it fits.
///
/// Derived equality compares forms. After [`Datum::canonical`], it compares values.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Datum {
    Integer(i128),
    BigInteger(Arc<BigInt>),
    /// A float: its digits, and how many of them follow the point.
    Decimal(i128, u8),
    /// A float: its numerator, and a positive denominator.
    Fraction(Arc<[BigInt; 2]>),
    ShortText(u8, ShortBytes),
    Text(Arc<[u8]>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

/// Marks a cell whose value is not a 64-bit integer, or that has no value.
pub const BOXED: i64 = i64::MIN;

impl Operator {
    /// `None` unless both operands and the result are small integers.
    #[inline(always)]
    pub fn on_small(self, a: i64, b: i64) -> Option<i64> {
        let result = match self {
            _ if a == BOXED || b == BOXED => None,
            Self::Add => a.checked_add(b),
            Self::Subtract => a.checked_sub(b),
            Self::Multiply => a.checked_mul(b),
            Self::Divide => a.checked_div(b),
            Self::Remainder => a.checked_rem(b),
            Self::Power => a.checked_pow(b.try_into().ok()?),
        };
        result.filter(|&result| result != BOXED)
    }
}

pub const DIVISION_BY_ZERO: &str = "division by zero";

pub fn too_large<T>() -> Computed<T> {
    Err(format!("a number is too large to compute: the limit is {MOST_BITS} bits, or 1.26 million digits").into())
}

/// The first `len` bytes of `text`, at most [`SHORT_TEXT`], and then zeros. Amid a text, that has no branch on the length.
#[inline(always)]
pub fn padded(text: &[u8], len: usize) -> ShortBytes {
    const MASKS: [[u8; SHORT_TEXT]; 2] = [[0xff; SHORT_TEXT], [0; SHORT_TEXT]];
    let Some(text) = text.get(..SHORT_TEXT) else {
        let mut words = ShortBytes::default();
        bytes_of_mut(&mut words)[..len].copy_from_slice(&text[..len]);
        return words;
    };
    let text: ShortBytes = pod_read_unaligned(text);
    let mask: ShortBytes = pod_read_unaligned(&MASKS.as_flattened()[SHORT_TEXT - len..][..SHORT_TEXT]);
    [text[0] & mask[0], text[1] & mask[1], text[2] & mask[2]]
}

impl From<BigInt> for Datum {
    fn from(number: BigInt) -> Self {
        number.to_i128().map_or_else(|| Self::BigInteger(Arc::new(number)), Self::Integer)
    }
}

impl From<&[u8]> for Datum {
    #[inline]
    fn from(text: &[u8]) -> Self {
        match text.len() {
            len @ ..=SHORT_TEXT => Self::ShortText(len as u8, padded(text, len)),
            _ => Self::Text(text.into()),
        }
    }
}

impl Datum {
    /// A bound that no number passes.
    pub fn largest() -> Self {
        ((BigInt::one() << MOST_BITS) - 1u8).into()
    }

    pub fn fraction(numerator: BigInt, denominator: BigInt) -> Computed<Self> {
        let mut parts = if denominator.is_negative() { [-numerator, -denominator] } else { [numerator, denominator] };
        let [short, long] = if parts[0].bits() < parts[1].bits() { [0, 1] } else { [1, 0] }.map(|at| &parts[at]);
        if short.is_zero() {
            return Ok(Self::Decimal(0, 0));
        } else if long.bits() > MOST_BITS {
            return too_large();
        } else if short.bits() <= REDUCED_BITS {
            let common = short.gcd(&(long % short));
            parts = parts.map(|part| part / &common);
        }
        Ok(Self::Fraction(Arc::new(parts)))
    }

    #[inline]
    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::ShortText(len, text) => bytes_of(text).get(..usize::from(*len)),
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    #[inline]
    pub fn string(&self) -> Computed<&[u8]> {
        self.bytes().ok_or_else(|| format!("expected a string, found {self}").into())
    }

    #[inline]
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::BigInteger(_))
    }

    /// Fails unless it is a number, and an integer if that is wanted.
    #[inline]
    pub fn expect_number(&self, is_integer: bool) -> Computed<&Self> {
        match self.bytes() {
            None if self.is_integer() || !is_integer => Ok(self),
            _ => Err(format!("expected {}, found {self}", if is_integer { "an integer" } else { "a number" }).into()),
        }
    }

    /// As the count of a loop, or of decimals.
    pub fn count(&self) -> Computed<u32> {
        let count = if let Self::Integer(count) = self { u32::try_from(*count).ok() } else { None };
        count.ok_or_else(|| format!("a count must be an integer from 0 to {}, found {self}", u32::MAX).into())
    }

    /// The value's size on the heap, in words of 8 bytes.
    #[inline]
    pub fn words(&self) -> u64 {
        match self {
            Self::BigInteger(number) => number.bits() / 64,
            Self::Fraction(parts) => 4 + (parts[0].bits() + parts[1].bits()) / 64,
            Self::Text(text) => Self::words_of_string(text.len()),
            _ => 0,
        }
    }

    #[inline(always)]
    pub fn words_of_string(len: usize) -> u64 {
        if len > SHORT_TEXT { len as u64 / 8 } else { 0 }
    }

    /// Its numerator and its denominator.
    pub fn parts(&self) -> Computed<[BigInt; 2]> {
        Ok(match self.expect_number(false)? {
            Self::BigInteger(number) => [(**number).clone(), BigInt::one()],
            Self::Fraction(parts) => (**parts).clone(),
            small => {
                let (digits, decimals) = small.small().expect("it is a number");
                [digits.into(), POWERS_OF_TEN[usize::from(decimals)].into()]
            }
        })
    }

    #[inline]
    fn small(&self) -> Option<(i128, u8)> {
        match *self {
            Self::Integer(number) => Some((number, 0)),
            Self::Decimal(digits, decimals) => Some((digits, decimals)),
            _ => None,
        }
    }

    /// Both numbers in units of their last decimal, and the count of decimals.
    #[inline]
    fn aligned(&self, other: &Self) -> Option<(i128, i128, u8)> {
        let (a, left) = self.small()?;
        let (b, right) = other.small()?;
        let lift = |digits: i128, by: u8| digits.checked_mul(POWERS_OF_TEN[usize::from(by)]);
        Some(match left.cmp(&right) {
            Ordering::Equal => (a, b, left),
            Ordering::Less => (lift(a, right - left)?, b, right),
            Ordering::Greater => (a, lift(b, left - right)?, left),
        })
    }

    #[inline]
    pub fn compare(&self, other: &Self) -> Computed<Ordering> {
        self.aligned(other).map_or_else(|| self.compare_slowly(other), |(a, b, _)| Ok(a.cmp(&b)))
    }

    fn compare_slowly(&self, other: &Self) -> Computed<Ordering> {
        // A `BigInteger` is further from 0 than any `Integer` or `Decimal`, so its sign decides.
        let by_sign = |number: &BigInt| number.sign().cmp(&BigInt::zero().sign());
        Ok(match (self, other, self.bytes(), other.bytes()) {
            (_, _, Some(a), Some(b)) => a.cmp(b),
            (Self::BigInteger(a), Self::BigInteger(b), ..) => a.cmp(b),
            (Self::BigInteger(a), Self::Integer(_) | Self::Decimal(..), ..) => by_sign(a),
            (Self::Integer(_) | Self::Decimal(..), Self::BigInteger(b), ..) => by_sign(b).reverse(),
            (_, _, None, None) => {
                let [a, b] = self.parts()?;
                let [c, d] = other.parts()?;
                (a * d).cmp(&(c * b))
            }
            _ => return Err(format!("cannot compare {self} with {other}").into()),
        })
    }

    /// The one form that all equal values share. As in a comparison, 2.0 equals 2.
    pub fn canonical(self) -> Self {
        match self {
            Self::Decimal(mut digits, mut decimals) => {
                while decimals > 0 && digits % 10 == 0 {
                    (digits, decimals) = (digits / 10, decimals - 1);
                }
                if decimals == 0 { Self::Integer(digits) } else { Self::Decimal(digits, decimals) }
            }
            Self::Fraction(parts) => {
                let common = parts[0].gcd(&parts[1]);
                let [numerator, denominator] = parts.each_ref().map(|part| part / &common);
                let decimals = POWERS_OF_TEN.iter().position(|&power| (power % &denominator).is_zero());
                match decimals.map(|at| ((&numerator * POWERS_OF_TEN[at] / &denominator).to_i128(), at)) {
                    Some((_, 0)) => numerator.into(),
                    Some((Some(digits), decimals)) => Self::Decimal(digits, decimals as u8),
                    _ => Self::Fraction(Arc::new([numerator, denominator])),
                }
            }
            other => other,
        }
    }

    /// The same number, with no zeros at the end of its decimals.
    pub fn trimmed(self) -> Self {
        if matches!(self, Self::Decimal(..)) { self.canonical() } else { self }
    }

    /// The result is an integer only if both operands are.
    #[inline]
    pub fn apply(&self, operator: Operator, other: &Self) -> Computed<Self> {
        self.apply_quickly(operator, other).map_or_else(|| self.apply_slowly(operator, other), Ok)
    }

    #[inline]
    fn apply_quickly(&self, operator: Operator, other: &Self) -> Option<Self> {
        let (a, left) = self.small()?;
        let (b, right) = other.small()?;
        let is_whole = self.is_integer() && other.is_integer();
        let (digits, decimals) = match operator {
            Operator::Add => self.aligned(other).and_then(|(a, b, decimals)| Some((a.checked_add(b)?, decimals)))?,
            Operator::Subtract => {
                self.aligned(other).and_then(|(a, b, decimals)| Some((a.checked_sub(b)?, decimals)))?
            }
            Operator::Multiply => (a.checked_mul(b)?, left + right),
            Operator::Divide if is_whole => (a.checked_div(b)?, 0),
            Operator::Remainder if is_whole => (a.checked_rem(b)?, 0),
            Operator::Power if other.is_integer() => {
                let exponent = u8::try_from(b).ok()?;
                (a.checked_pow(exponent.into())?, left.checked_mul(exponent)?)
            }
            _ => return None,
        };
        let fits = usize::from(decimals) < POWERS_OF_TEN.len();
        fits.then_some(if is_whole { Self::Integer(digits) } else { Self::Decimal(digits, decimals) })
    }

    fn apply_slowly(&self, operator: Operator, other: &Self) -> Computed<Self> {
        let [a, b] = self.parts()?;
        let [c, d] = other.parts()?;
        let is_whole = self.is_integer() && other.is_integer();
        let (numerator, denominator) = match operator {
            Operator::Remainder if !is_whole => return Err("% needs two integers".into()),
            Operator::Divide | Operator::Remainder if c.is_zero() => return Err(DIVISION_BY_ZERO.into()),
            Operator::Add => (a * &d + c * &b, b * d),
            Operator::Subtract => (a * &d - c * &b, b * d),
            Operator::Multiply if a.bits() + c.bits() > MOST_BITS + 1 => return too_large(),
            Operator::Multiply => (a * c, b * d),
            Operator::Divide if is_whole => (a / c, b),
            Operator::Divide => (a * d, b * c),
            Operator::Remainder => (a % c, b),
            Operator::Power => {
                let exponent = c.to_u64().filter(|_| other.is_integer());
                let exponent =
                    exponent.ok_or_else(|| format!("an exponent must be an integer from 0 on, found {other}"))?;
                (power(&a, exponent)?, power(&b, exponent)?)
            }
        };
        match is_whole {
            true if numerator.bits() > MOST_BITS => too_large(),
            true => Ok(numerator.into()),
            false => Self::fraction(numerator, denominator),
        }
    }

    /// All of a number's digits, but only 40 of a float that may have no end.
    pub fn in_full(&self) -> String {
        match self {
            Self::Integer(number) => number.to_string(),
            Self::BigInteger(number) => number.to_string(),
            Self::Decimal(digits, decimals) => BigDecimal::new((*digits).into(), (*decimals).into()).to_plain_string(),
            Self::Fraction(parts) => {
                let decimals = 42 + (parts[1].bits() as i64 - parts[0].bits() as i64) * 30_103 / 100_000;
                let unit = BigInt::from(10).pow(decimals.unsigned_abs() as u32);
                let digits = if decimals < 0 { &parts[0] / (&parts[1] * unit) } else { &parts[0] * unit / &parts[1] };
                BigDecimal::new(digits, decimals).with_prec(40).normalized().to_string()
            }
            _ => quote(self.bytes().unwrap_or_default()),
        }
    }
}

pub fn power(base: &BigInt, exponent: u64) -> Computed<BigInt> {
    if base.bits() <= 1 {
        // 0, 1 and -1 repeat.
        return Ok(base.pow(exponent.min(2 + exponent % 2) as u32));
    }
    if (base.bits() - 1).saturating_mul(exponent) > MOST_BITS { too_large() } else { Ok(base.pow(exponent as u32)) }
}

impl fmt::Display for Datum {
    /// For a message: a long number is cut short.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Working out its digits would take seconds.
            Self::BigInteger(number) if number.bits() > 1 << 16 => {
                let sign = if number.is_negative() { "-" } else { "" };
                write!(formatter, "about {sign}10^{}", number.bits() * 30_103 / 100_000)
            }
            Self::BigInteger(number) if number.bits() > 160 => {
                let digits = number.magnitude().to_string().len();
                write!(formatter, "{} ({digits} digits)", shortened(&self.in_full(), 24))
            }
            // A column does not keep the zeros that a float ends with, and a message must not depend on that.
            _ => formatter.write_str(&self.clone().trimmed().in_full()),
        }
    }
}
