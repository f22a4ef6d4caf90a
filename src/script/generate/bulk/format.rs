//! Writing the columns of a batch as text, round by round.

use crate::engine::Answers;
use crate::engine::scan::words::bytes_of;
use crate::script::columns::{Batch, Id};

/// A word up to this long is copied at a fixed length, which needs no branch.
pub const SHORT_WORD: usize = 32;
/// No number is longer, with its sign, its point, its blank and what is stored past its end.
const ROOM: usize = 64;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

#[derive(Debug)]
pub enum Item {
    /// `is_short` says that no value has more than 8 digits.
    Integer {
        column: Id,
        is_short: bool,
    },
    /// Values in units of `decimals`, of which at least `least` are written.
    Decimal {
        column: Id,
        decimals: u8,
        least: u8,
    },
    Word(Id),
    Literal(Vec<u8>),
    Loop {
        frame: Id,
        body: Vec<Step>,
        separator: Option<u8>,
    },
    Either(Id, [Vec<Step>; 2]),
}

/// An item, and the blank after it if it has one.
#[derive(Debug)]
pub struct Step(pub Item, pub Option<u8>);

#[derive(Debug)]
pub struct Format {
    pub frame: Id,
    pub body: Vec<Step>,
    pub separator: Option<u8>,
}

/// A step with its columns at hand.
enum Bound<'a> {
    Short(&'a [i64]),
    Long(&'a [i64]),
    Decimal(&'a [i64], u8, u8),
    Word(&'a [i64]),
    Literal(&'a [u8]),
    /// Both have the column that says where the lanes of an inner frame end.
    Loop(&'a [i64], Vec<BoundStep<'a>>, Option<u8>),
    Either(&'a [i64], [Vec<BoundStep<'a>>; 2]),
}

/// With its blank, and 1 if it has one.
type BoundStep<'a> = (Bound<'a>, u8, usize);

fn bind<'a>(steps: &'a [Step], batch: &'a Batch<'_>) -> Vec<BoundStep<'a>> {
    let one = |Step(item, blank): &'a Step| {
        let bound = match item {
            &Item::Integer { column, is_short: true } => Bound::Short(batch.column(column)),
            &Item::Integer { column, .. } => Bound::Long(batch.column(column)),
            &Item::Decimal { column, decimals, least } => Bound::Decimal(batch.column(column), decimals, least),
            &Item::Word(column) => Bound::Word(batch.column(column)),
            Item::Literal(text) => Bound::Literal(text),
            Item::Loop { frame, body, separator } => Bound::Loop(batch.column(*frame), bind(body, batch), *separator),
            Item::Either(frame, [a, b]) => Bound::Either(batch.column(*frame), [bind(a, batch), bind(b, batch)]),
        };
        (bound, blank.unwrap_or(0), usize::from(blank.is_some()))
    };
    steps.iter().map(one).collect()
}

/// The 8 digits of a number, one in each byte and the first in the lowest. Each step splits every field in two.
#[inline(always)]
fn eight_digits(value: u64) -> u64 {
    let fours = value / 10_000 | (value % 10_000) << 32;
    let upper = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let twos = (fours - 100 * upper) << 16 | upper;
    let upper = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    (twos - 10 * upper) << 8 | upper
}

/// Stores `digits` without their first `skipped` at `at`. Returns the place after them.
#[inline(always)]
fn put(room: &mut [u8; ROOM], at: usize, digits: u64, skipped: u32) -> usize {
    room[at % 32..][..8].copy_from_slice(&(digits | ZEROS).wrapping_shr(8 * skipped).to_le_bytes());
    at + 8 - skipped as usize
}

#[inline(always)]
fn put_short(room: &mut [u8; ROOM], at: usize, value: u64) -> usize {
    let digits = eight_digits(value);
    put(room, at, digits, (digits | 1 << 56).trailing_zeros() / 8)
}

#[inline(always)]
fn put_long(room: &mut [u8; ROOM], at: usize, value: u64) -> usize {
    let upper = value / 100_000_000;
    let lower = eight_digits(value % 100_000_000);
    if upper >= 100_000_000 {
        let at = put_short(room, at, upper / 100_000_000);
        let at = put(room, at, eight_digits(upper % 100_000_000), 0);
        return put(room, at, lower, 0);
    }
    // Whether a number has more than 8 digits is often random, so there is no branch on it.
    let digits = eight_digits(upper);
    let at = put(room, at, digits, digits.trailing_zeros() / 8);
    put(room, at, lower, (lower | 1 << 56 | u64::from(upper > 0)).trailing_zeros() / 8)
}

#[inline(always)]
fn put_decimal(room: &mut [u8; ROOM], at: usize, value: u64, decimals: u8, least: u8) -> usize {
    const POWERS: [u64; 19] = {
        let mut powers = [1; 19];
        let mut power = 1;
        while power < 19 {
            powers[power] = 10 * powers[power - 1];
            power += 1;
        }
        powers
    };
    let decimals = usize::from(decimals);
    let whole = value / POWERS[decimals];
    let point = if whole < 100_000_000 { put_short(room, at, whole) } else { put_long(room, at, whole) };
    room[point] = b'.';
    let fraction = value % POWERS[decimals];
    let needed = if decimals <= 8 {
        let digits = eight_digits(fraction * POWERS[8 - decimals]);
        put(room, point + 1, digits, 0);
        8 - digits.leading_zeros() as usize / 8
    } else {
        // The leading 1 keeps the zeros after the point, and the point then takes its place.
        put_long(room, point, POWERS[decimals] + fraction);
        room[point] = b'.';
        room[point + 1..][..decimals].iter().rposition(|&digit| digit != b'0').map_or(0, |last| last + 1)
    };
    let len = needed.max(least.into());
    point + len + usize::from(len > 0)
}

/// Writes the `lanes` of one frame, with `separator` after each.
fn write(
    steps: &[BoundStep<'_>],
    lanes: std::ops::Range<usize>,
    separator: Option<u8>,
    letters: &[u8],
    text: &mut Answers,
) {
    for lane in lanes {
        for &(ref step, blank, blanks) in steps {
            let room: &mut [u8; ROOM] = text.room(ROOM).try_into().expect("it has that length");
            // The sign is unpredictable, so it is written without a branch.
            room[0] = b'-';
            let signed = |values: &[i64]| (usize::from(values[lane] < 0), values[lane].unsigned_abs());
            let inner =
                |ends: &[i64]| lane.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[lane] as usize;
            let len = match *step {
                Bound::Short(values) => put_short(room, signed(values).0, signed(values).1),
                Bound::Long(values) => put_long(room, signed(values).0, signed(values).1),
                Bound::Decimal(values, decimals, least) => {
                    put_decimal(room, signed(values).0, signed(values).1, decimals, least)
                }
                Bound::Word(spans) if bytes_of(spans[lane]).len() <= SHORT_WORD => {
                    room[..SHORT_WORD].copy_from_slice(&letters[bytes_of(spans[lane]).start..][..SHORT_WORD]);
                    bytes_of(spans[lane]).len()
                }
                _ => {
                    match *step {
                        Bound::Word(spans) => text.bytes(&letters[bytes_of(spans[lane])]),
                        Bound::Literal(literal) => text.bytes(literal),
                        Bound::Loop(ends, ref body, separator) => {
                            write(body, inner(ends), separator, letters, text);
                            text.retreat(usize::from(separator.is_some() && !inner(ends).is_empty()));
                        }
                        Bound::Either(ends, ref bodies) => {
                            // A lane that is not in the first branch is in the second.
                            let first = inner(ends);
                            let own = if first.is_empty() { lane - first.start } else { first.start };
                            write(&bodies[usize::from(first.is_empty())], own..own + 1, None, letters, text);
                        }
                        _ => unreachable!("numbers are written above"),
                    }
                    text.room(1)[0] = blank;
                    text.advance(blanks);
                    continue;
                }
            };
            room[len % ROOM] = blank;
            text.advance(len + blanks);
        }
        if let Some(separator) = separator {
            text.room(1)[0] = separator;
            text.advance(1);
        }
    }
}

impl Format {
    /// Appends the rounds of a batch. `goes_on` says that another round follows, after the separator.
    pub fn write(&self, batch: &Batch<'_>, letters: &[u8], goes_on: bool, text: &mut Answers) {
        write(&bind(&self.body, batch), 0..batch.rounds, self.separator, letters, text);
        text.retreat(usize::from(self.separator.is_some() && !goes_on));
    }

    /// How many steps writing the batch takes. Only the frames need to have been run.
    pub fn steps_in(&self, batch: &Batch<'_>) -> u64 {
        fn count(steps: &[Step], lanes: usize, batch: &Batch<'_>) -> usize {
            let inner = steps.iter().map(|Step(item, _)| match item {
                Item::Loop { frame, body, .. } => count(body, batch.columns.lanes(*frame), batch),
                Item::Either(frame, [a, b]) => {
                    let taken = batch.columns.lanes(*frame);
                    count(a, taken, batch) + count(b, lanes - taken, batch)
                }
                _ => lanes,
            });
            inner.sum()
        }
        count(&self.body, batch.columns.lanes(self.frame), batch).max(1) as u64
    }
}
