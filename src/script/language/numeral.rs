//! How integers and floats are written in a test.

use bigdecimal::num_bigint::BigInt;

use super::value::{Computed, Datum, MOST_BITS, POWERS_OF_TEN, power, too_large};

/// A number with more digits has more bits than any may have.
const MOST_DIGITS: usize = (MOST_BITS * 30_103 / 100_000) as usize;

/// The option of `FLOAT`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Any,
    Fixed,
    Scientific,
}

/// The result of matching the start of a text, when more text may follow.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Prefix<T> {
    Found(T),
    /// There is no match. A near miss comes with the rule that it breaks.
    Absent(Option<&'static str>),
    /// The result depends on the text that follows.
    Unknown,
}

/// A number, in its parts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Numeral<'a> {
    pub is_negative: bool,
    pub whole: &'a [u8],
    pub decimals: &'a [u8],
    /// With its sign.
    pub exponent: &'a [u8],
    pub len: usize,
}

/// The count of the digits that `word` starts with, low byte first, and their value.
#[inline(always)]
fn leading_digits(word: [u8; 8]) -> (usize, u64) {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let values = u64::from_le_bytes(word) ^ (EACH * u64::from(b'0'));
    let others = (values.wrapping_add(EACH * 0x76) | values) & (EACH * 0x80);
    let count = others.trailing_zeros() / 8;
    let pairs = values.unbounded_shl(64 - 8 * count).wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (count as usize, fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

const UNITS: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The count of the digits at `at`, and their value.
#[inline(always)]
fn small_digits(text: &[u8], at: usize) -> Option<(usize, u64)> {
    let words: &[[u8; 8]; 3] = text.get(at..)?.as_chunks().0.first_chunk()?;
    let (mut len, mut value) = leading_digits(words[0]);
    for at in [1, 2] {
        if len < 8 * at {
            break;
        }
        let (count, more) = leading_digits(words[at]);
        (len, value) = (len + count, value.checked_mul(UNITS[count])?.checked_add(more)?);
    }
    Some((len, value))
}

/// The quick way to the integer that `text` starts with, and its length. `None` at any doubt.
#[inline(always)]
pub fn small_integer(text: &[u8]) -> Option<(i64, usize)> {
    let text: &[u8; 25] = text.first_chunk()?;
    let sign = usize::from(text[0] == b'-');
    let (len, value) = small_digits(text, sign)?;
    let value = i64::try_from(value).ok()?;
    let is_padded = (text[sign] == b'0') & (sign + len > 1);
    (len > 0 && !is_padded).then_some((if sign == 1 { -value } else { value }, sign + len))
}

/// Like [`small_integer`], for a float with no exponent. Returns its digits, how many of them follow the point, and its
/// length.
#[inline(always)]
pub fn small_decimal(text: &[u8]) -> Option<(i128, u8, usize)> {
    let sign = usize::from(*text.first()? == b'-');
    let (len, whole) = small_digits(text, sign)?;
    let has_point = *text.get(sign + len)? == b'.';
    let (decimals, fraction) = if has_point { small_digits(text, sign + len + 1)? } else { (0, 0) };
    let end = sign + len + usize::from(has_point) + decimals;
    let is_plain = (len == 1 || len > 1 && text[sign] != b'0') && has_point == (decimals > 0) && decimals <= 18;
    (is_plain && !matches!(text.get(end)?, b'e' | b'E')).then_some(())?;
    let digits = i128::from(whole) * i128::from(POWERS_OF_TEN[decimals] as u64) + i128::from(fraction);
    (digits > 0 || sign == 0).then_some((if sign == 1 { -digits } else { digits }, decimals as u8, end))
}

/// The digits that `text` starts with, but no more than one past the most that a number has.
#[inline]
fn digits(text: &[u8]) -> &[u8] {
    let mut len = 0;
    while let Some(&word) = text[len..].first_chunk().filter(|_| len <= MOST_DIGITS) {
        let count = leading_digits(word).0;
        len += count;
        if count < 8 {
            return &text[..len];
        }
    }
    &text[..len + text[len..].iter().take(8).take_while(|byte| byte.is_ascii_digit()).count()]
}

impl<'a> Numeral<'a> {
    /// The integer that `text` starts with, or with a `notation` the float. `is_end` says that nothing follows.
    #[inline]
    pub fn find(text: &'a [u8], notation: Option<Notation>, is_end: bool) -> Prefix<Self> {
        let mut numeral = Self::default();
        let broken = numeral.take(text, notation).err();
        match broken {
            _ if numeral.len == text.len() && !is_end => Prefix::Unknown,
            Some(rule) => Prefix::Absent(rule),
            None => Prefix::Found(numeral),
        }
    }

    #[inline]
    fn take(&mut self, text: &'a [u8], notation: Option<Notation>) -> Result<(), Option<&'static str>> {
        const LEADING_ZERO: Option<&str> = Some("a number has no leading zero");
        self.is_negative = self.take_one(text, b"-");
        self.whole = self.take_digits(text);
        match self.whole {
            [] => return Err(text.starts_with(b"+").then_some("a number has no plus sign")),
            [b'0', _, ..] => return Err(LEADING_ZERO),
            _ => {}
        }
        if notation.is_some() && self.take_one(text, b".") {
            self.decimals = self.take_digits(text);
            self.decimals.first().ok_or(Some("a digit must follow the point"))?;
        }
        if notation.is_some_and(|notation| notation != Notation::Fixed) && self.take_one(text, b"eE") {
            let start = self.len;
            self.take_one(text, b"+-");
            match self.take_digits(text) {
                [] => return Err(Some("the exponent has no digit")),
                [b'0', _, ..] => return Err(Some("an exponent has no leading zero")),
                _ => self.exponent = &text[start..self.len],
            }
        } else if notation == Some(Notation::Scientific) {
            return Err(Some("SCIENTIFIC needs an exponent"));
        }
        if self.is_negative && self.is_zero() { Err(Some("zero has no sign")) } else { Ok(()) }
    }

    #[inline(always)]
    fn take_one(&mut self, text: &[u8], any_of: &[u8]) -> bool {
        let found = text.get(self.len).is_some_and(|next| any_of.iter().any(|byte| byte == next));
        self.len += usize::from(found);
        found
    }

    #[inline(always)]
    fn take_digits(&mut self, text: &'a [u8]) -> &'a [u8] {
        let found = digits(&text[self.len..]);
        self.len += found.len();
        found
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.whole.iter().chain(self.decimals).all(|&digit| digit == b'0')
    }

    fn power_of_ten(&self) -> i64 {
        let most = if self.exponent.starts_with(b"-") { i32::MIN } else { i32::MAX };
        let parse = |text: &str| text.parse().unwrap_or(if text.is_empty() { 0 } else { most });
        str::from_utf8(self.exponent).map_or(0, parse).into()
    }

    /// Whether it is further from 0 than both `bounds`, as its length alone shows.
    #[inline]
    pub fn is_far_beyond(&self, bounds: [&Datum; 2]) -> bool {
        let digits = |bound: &Datum| 60 + 20 * bound.words() as i64;
        (self.len > 40 || !self.exponent.is_empty())
            && self.whole != b"0"
            && bounds.iter().all(|bound| self.whole.len() as i64 + self.power_of_ten() > digits(bound))
    }

    #[inline]
    pub fn value(&self, is_float: bool) -> Computed<Datum> {
        let count = self.whole.len() + self.decimals.len();
        if count > 36 {
            return self.large_value(is_float);
        }
        let append = |value: i128, digits: &[u8]| {
            digits.chunks(8).fold(value, |value, digits| {
                let more = digits.iter().fold(0, |more, digit| more * 10 + u64::from(digit - b'0'));
                value * i128::from(UNITS[digits.len()]) + i128::from(more)
            })
        };
        let digits = append(append(0, self.whole), self.decimals);
        let digits = if self.is_negative { -digits } else { digits };
        let decimals = self.decimals.len() as i64 - if self.exponent.is_empty() { 0 } else { self.power_of_ten() };
        match decimals {
            _ if !is_float => Ok(Datum::Integer(digits)),
            0..=38 => Ok(Datum::Decimal(digits, decimals as u8)),
            ..0 if count as i64 - decimals <= 38 => Ok(Datum::Decimal(digits * 10i128.pow(-decimals as u32), 0)),
            _ => self.large_value(true),
        }
    }

    fn large_value(&self, is_float: bool) -> Computed<Datum> {
        if self.whole.len() + self.decimals.len() > MOST_DIGITS {
            return too_large();
        } else if self.is_zero() {
            return Ok(if is_float { Datum::Decimal(0, 0) } else { Datum::Integer(0) });
        }
        let digits = parse_digits(&[self.whole, self.decimals].concat());
        let digits = if self.is_negative { -digits } else { digits };
        let shift = self.power_of_ten() - self.decimals.len() as i64;
        let unit = power(&10.into(), shift.unsigned_abs())?;
        match shift {
            _ if !is_float => Ok(digits.into()),
            ..0 => Datum::fraction(digits, unit),
            _ => Datum::fraction(digits * unit, 1.into()),
        }
    }
}

/// Parses the two halves separately, since num-bigint alone takes quadratic time.
fn parse_digits(digits: &[u8]) -> BigInt {
    if digits.len() <= 10_000 {
        return BigInt::parse_bytes(digits, 10).expect("they are digits");
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    parse_digits(high) * BigInt::from(10).pow(low.len() as u32) + parse_digits(low)
}
