//! Writing the columns of a batch as text.
//!
//! Each column is turned into text on its own, and its *tokens* are put at their places in one list. A single loop then
//! copies the tokens in order. So no branch depends on a round's kind, on the length of an inner loop or on that of a number.

use crate::engine::Answers;
use crate::engine::scan::decimals::POWERS;
use crate::engine::scan::spans::bytes_of;
use crate::script::columns::{Batch, Id};

/// A token shorter than this is copied at this length, which needs no branch.
const SHORT: usize = 32;
const EIGHT_DIGITS: u64 = 100_000_000;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Some bytes of the batch's letters, perhaps with a minus sign before them and with a blank after them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Token(u64);

impl Token {
    /// A word is shorter than 2^24 bytes, since a whole round is. A `blank` of 0 is none.
    #[inline(always)]
    fn new(start: usize, len: usize, is_negative: bool, blank: u8) -> Self {
        Self((start as u64) << 32 | (len as u64) << 8 | u64::from(is_negative) << 7 | u64::from(blank))
    }

    #[inline(always)]
    fn with_blank(self, blank: u8) -> Self {
        Self(self.0 & !0x7f | u64::from(blank))
    }
}

#[derive(Debug, Clone)]
pub enum Item {
    /// No value is further from zero than `largest`.
    Integer {
        column: Id,
        largest: u64,
    },
    /// Two tokens: the whole part and the rest. Values are in units of `decimals`, of which at least `least` are written.
    Decimal {
        column: Id,
        largest: u64,
        decimals: u8,
        least: u8,
    },
    Word(Id),
    Literal(Vec<u8>),
    /// A line feed in place of the space that each token has after it at first.
    Newline,
    /// The space again, where the last round of a loop has been given a separator.
    Space,
}

/// An item, and the places of its tokens: a column, plus a constant.
#[derive(Debug)]
pub struct Placed(pub Item, pub Id, pub i64);

#[derive(Debug)]
pub struct Format {
    /// Those that change a blank come after those that make its token.
    pub items: Vec<Placed>,
    /// The number of tokens, in the root. The first token is empty, and has the blank that a round may start with.
    pub total: Id,
    pub starts_after_word: bool,
    pub has_separator: bool,
}

/// The 8 digits of a number, one in each byte and the first in the lowest. Each step splits every field in two. All
/// factors have 32 bits, so that the compiler can use vectors.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let low = |value: u64| u64::from(value as u32);
    let upper = (low(value) * 0xd1b7_1759) >> 45;
    let fours = [upper, low(value) - low(upper) * 10_000];
    let digits = fours.map(|four| {
        let upper = (low(four) * 10_486) >> 20;
        let twos = low((four - low(upper) * 100) << 16 | upper);
        let upper = (twos * 103) >> 10 & 0x000f_000f;
        (twos - low(upper) * 10) << 8 | upper
    });
    digits[0] | digits[1] << 32 | ZEROS
}

#[inline(always)]
fn digit_count(value: u64) -> usize {
    // 1233 / 4096 is about the logarithm of 2.
    let guess = ((((value | 1).ilog2() + 1) * 1233) >> 12) as usize;
    guess + usize::from(value | 1 >= POWERS[guess % 32])
}

/// The tokens of a batch, and the letters that they refer to.
struct Writer<'a> {
    tokens: &'a mut [Token],
    letters: &'a mut Vec<u8>,
    places: &'a [i64],
    offset: i64,
}

impl Writer<'_> {
    /// Adds a cell of `8 * GROUPS` digits for each value. `split` gives its number, and its token if the cell ends at a place.
    #[inline(always)]
    fn cells_of<const GROUPS: usize>(&mut self, values: &[i64], split: impl Fn(i64, usize) -> (u64, Token)) {
        let start = self.letters.len();
        self.letters.resize(start + 8 * GROUPS * values.len(), 0);
        let groups = self.letters[start..].as_chunks_mut::<8>().0;
        let mut end = start;
        for ((cell, &value), place) in groups.as_chunks_mut::<GROUPS>().0.iter_mut().zip(values).zip(self.places) {
            end += 8 * GROUPS;
            let (mut rest, token) = split(value, end);
            self.tokens[(place + self.offset) as usize] = token;
            for group in cell[1..].iter_mut().rev() {
                *group = (rest % EIGHT_DIGITS).to_le_bytes();
                rest /= EIGHT_DIGITS;
            }
            cell[0] = rest.to_le_bytes();
        }
        for group in groups {
            *group = eight_digits(u64::from_le_bytes(*group)).to_le_bytes();
        }
    }

    #[inline(always)]
    fn cells(&mut self, values: &[i64], largest: u64, split: impl Fn(i64, usize) -> (u64, Token)) {
        match largest {
            ..EIGHT_DIGITS => self.cells_of::<1>(values, split),
            _ if largest < POWERS[16] => self.cells_of::<2>(values, split),
            _ => self.cells_of::<3>(values, split),
        }
    }

    /// The whole parts of values that are in units of `unit`.
    #[inline(always)]
    fn wholes(&mut self, values: &[i64], largest: u64, unit: u64, blank: u8) {
        self.cells(
            values,
            largest / unit,
            #[inline(always)]
            |value, end| {
                let whole = value.unsigned_abs() / unit;
                (whole, Token::new(end - digit_count(whole), digit_count(whole), value < 0, blank))
            },
        );
    }

    #[inline(always)]
    fn fractions(&mut self, values: &[i64], decimals: usize, least: usize) {
        let unit = POWERS[decimals];
        // The leading 1 keeps the zeros after the point, and the point then takes its place.
        self.cells(
            values,
            unit,
            #[inline(always)]
            |value, end| (unit + value.unsigned_abs() % unit, Token::new(end - 1 - decimals, 0, false, b' ')),
        );
        for place in self.places {
            let token = &mut self.tokens[(place + self.offset) as usize];
            let start = (token.0 >> 32) as usize;
            let end = start + 1 + decimals;
            // The leading 1 ends this search.
            let mut zeros = 0;
            loop {
                let group = u64::from_le_bytes(*self.letters[..end - zeros].last_chunk().expect("a cell has 8 digits"));
                zeros += (group ^ ZEROS).leading_zeros() as usize / 8;
                if group != ZEROS {
                    break;
                }
            }
            let len = (decimals - zeros).max(least);
            self.letters[start] = b'.';
            *token = Token::new(start, len + usize::from(len > 0), false, b' ');
        }
    }

    #[inline(always)]
    fn change(&mut self, new: impl Fn(usize, Token) -> Token) {
        for (lane, place) in self.places.iter().enumerate() {
            let token = &mut self.tokens[(place + self.offset) as usize];
            *token = new(lane, *token);
        }
    }

    #[inline(always)]
    fn add(&mut self, item: &Item, batch: &Batch<'_>) {
        match *item {
            Item::Integer { column, largest } => self.wholes(batch.column(column), largest, 1, b' '),
            Item::Decimal { column, largest, decimals, least } => {
                self.wholes(batch.column(column), largest, POWERS[usize::from(decimals)], 0);
                self.offset += 1;
                self.fractions(batch.column(column), decimals.into(), least.into());
            }
            Item::Word(column) => {
                let spans = batch.column(column);
                self.change(|lane, _| {
                    Token::new(bytes_of(spans[lane]).start, bytes_of(spans[lane]).len(), false, b' ')
                });
            }
            Item::Literal(ref text) => {
                let token = Token::new(self.letters.len(), text.len(), false, b' ');
                self.letters.extend_from_slice(text);
                self.change(|_, _| token);
            }
            Item::Newline => self.change(|_, token| token.with_blank(b'\n')),
            Item::Space => self.change(|_, token| token.with_blank(b' ')),
        }
    }
}

#[inline(always)]
fn copy(tokens: &[Token], letters: &[u8], text: &mut Answers) {
    let longest = tokens.iter().map(|token| u64::from(token.0 as u32 >> 8) + 2).sum::<u64>();
    let room = text.room(longest as usize + SHORT + 2);
    let mut at = 0;
    for &Token(token) in tokens {
        let start = (token >> 32) as usize;
        let len = (token as u32 >> 8) as usize;
        let sign = (token >> 7 & 1) as usize;
        let blank = token as u8 & 0x7f;
        if len < SHORT {
            let room: &mut [u8; SHORT + 2] = room[at..].first_chunk_mut().expect("room was made");
            room[0] = b'-';
            room[sign..][..SHORT].copy_from_slice(&letters[start..start + SHORT]);
            room[sign + len] = blank;
        } else {
            room[at..][..len].copy_from_slice(&letters[start..][..len]);
            room[at + len] = blank;
        }
        at += sign + len + usize::from(blank != 0);
    }
    text.advance(at);
}

impl Format {
    /// Appends the rounds of a batch. `goes_on` says that another round follows, after the separator.
    pub fn write(
        &self,
        batch: &Batch<'_>,
        letters: &mut Vec<u8>,
        tokens: &mut Vec<Token>,
        goes_on: bool,
        text: &mut Answers,
    ) {
        let total = batch.column(self.total)[0] as usize;
        tokens.resize(tokens.len().max(total), Token::default());
        let tokens = &mut tokens[..total];
        tokens[0] = Token::new(0, 0, false, if self.starts_after_word { b' ' } else { 0 });
        batch.kernel.enable(
            #[inline(always)]
            || {
                for &Placed(ref item, places, offset) in &self.items {
                    Writer { tokens, letters, places: batch.column(places), offset }.add(item, batch);
                }
                if self.starts_after_word || self.has_separator && !goes_on {
                    tokens[total - 1] = tokens[total - 1].with_blank(0);
                }
                letters.resize(letters.len() + SHORT, 0);
                copy(tokens, letters, text);
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_those_that_the_standard_library_writes() {
        let near_powers = POWERS[..20].iter().flat_map(|&power| [power - 1, power, power + 1]);
        let near_bits = (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit]);
        for value in near_powers.chain(near_bits).chain((0..EIGHT_DIGITS).step_by(997)).chain(0..20_000) {
            assert_eq!(digit_count(value), value.to_string().len(), "{value}");
            let group = value % EIGHT_DIGITS;
            assert_eq!(eight_digits(group).to_le_bytes(), format!("{group:08}").as_bytes());
        }
    }
}
