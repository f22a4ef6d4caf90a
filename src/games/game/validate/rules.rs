//! The rules of a legal file, a word at a time.

use crate::engine::cases::CaseCursor;
use crate::engine::input::Chunk;
use crate::engine::scan::token::{self, describe};
use crate::engine::{Cause, Error, Field, Layout, counted};
use crate::games::game::limits::Limits;

#[derive(Debug, Clone, Copy)]
pub struct Rules<'a> {
    pub layout: Layout,
    pub limits: Option<&'a Limits>,
}

#[derive(Debug, Clone, Copy)]
pub struct Seen {
    pub piles: Span,
    pub sizes: Span,
}

impl Seen {
    pub const NOTHING: Self = Self { piles: Span::EMPTY, sizes: Span::EMPTY };
}

fn illegal(rule: String) -> Cause {
    Cause::Illegal { rule }
}

/// The number that `text` starts with, and its length.
fn read_number(text: &[u8], field: Field) -> Result<(u64, usize), Cause> {
    let word = token::next_word(text, 0).filter(|word| word.start == 0 && text[0].is_ascii());
    let word = &text[word.ok_or_else(|| illegal(format!("expected {field}, found {}", describe(text))))?];
    match (token::parse(word), word) {
        (Err(_), _) => Err(Cause::of_word(text, field)),
        (_, [b'+', ..]) => Err(illegal(format!("{field} must have no sign, found {}", token::quote(word)))),
        (_, [b'0', _, ..]) => Err(illegal(format!("{field} must have no leading zero, found {}", token::quote(word)))),
        (Ok(value), _) => Ok((value, word.len())),
    }
}

impl Rules<'_> {
    /// Checks the word at `at` and the separator after it. Returns the place after that.
    pub fn step(&self, chunk: &Chunk<'_>, at: usize, cursor: &mut CaseCursor, seen: &mut Seen) -> Result<usize, Error> {
        let case = cursor.case();
        let fault = |at: usize, cause: Cause| Error::from(chunk.fault(at, case, cause));
        let Some(field) = cursor.expects() else {
            let cases = counted(cursor.done(), "case");
            let found = describe(&chunk.text[at..]);
            return Err(fault(at, illegal(format!("expected the end of the file after {cases}, found {found}"))));
        };
        let (value, len) = read_number(&chunk.text[at..], field).map_err(|cause| fault(at, cause))?;
        self.take(field, value, cursor, seen).map_err(|cause| fault(at, cause))?;

        let end = at + len;
        let (found, piles) = cursor.within_case();
        let (wanted, name) =
            if field == Field::Pile && found < piles { (b' ', "a space") } else { (b'\n', "a line break") };
        if chunk.text.get(end) == Some(&wanted) {
            return Ok(end + 1);
        }
        let after = match field {
            Field::Pile => format!("pile {found} of {piles}"),
            _ => field.to_string(),
        };
        Err(fault(end, illegal(format!("expected {name} after {after}, found {}", describe(&chunk.text[end..])))))
    }

    /// Checks a value against its limits, and moves the cursor past it.
    fn take(&self, field: Field, value: u64, cursor: &mut CaseCursor, seen: &mut Seen) -> Result<(), Cause> {
        if let Some(limits) = self.limits {
            let most = match field {
                Field::CaseCount => limits.max_cases,
                Field::PileCount => limits.max_n,
                _ => limits.max_value,
            };
            // With no limit on T, as in `solve`, it may be 0.
            if !(1..=most).contains(&value) && (field, most) != (Field::CaseCount, u64::MAX) {
                return Err(illegal(format!("{field} must be from 1 to {most}, found {value}")));
            }
            if field == Field::PileCount && cursor.total_piles() + value > limits.max_sum_n {
                let most = limits.max_sum_n;
                let total = cursor.total_piles() + value;
                return Err(illegal(format!("the sum of N must be at most {most}, and reaches {total} here")));
            }
        }
        cursor.take(value)?;
        match field {
            Field::PileCount => seen.piles = seen.piles.with(value),
            Field::Pile => seen.sizes = seen.sizes.with(value),
            _ => {}
        }
        Ok(())
    }

    /// Checks the chunk from `at` to its end.
    pub fn walk(&self, chunk: &Chunk<'_>, mut at: usize, cursor: &mut CaseCursor) -> Result<Seen, Error> {
        let mut seen = Seen::NOTHING;
        while at < chunk.text.len() {
            at = self.step(chunk, at, cursor, &mut seen)?;
        }
        Ok(seen)
    }
}

/// The least and the most of some numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub least: u64,
    pub most: u64,
}

impl Span {
    pub const EMPTY: Self = Self { least: u64::MAX, most: 0 };

    #[inline(always)]
    pub fn with(self, value: u64) -> Self {
        self.join(Self { least: value, most: value })
    }

    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }
}
