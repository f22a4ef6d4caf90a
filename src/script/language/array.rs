//! Variables with subscripts.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::cells::{Elements, unboxed};
use super::value::{BOXED, Computed, Datum};

/// What stands between an array's brackets.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Subscript {
    One(i64),
    Two(i64, i64),
    Other(Box<[Datum]>),
}

impl Subscript {
    pub fn new(indices: &[Datum]) -> Computed<Self> {
        indices.iter().try_for_each(|index| index.expect_number(true).map(drop))?;
        Ok(match indices {
            [a] if unboxed(a) != BOXED => Self::One(unboxed(a)),
            [a, b] if unboxed(a) != BOXED && unboxed(b) != BOXED => Self::Two(unboxed(a), unboxed(b)),
            _ => Self::Other(indices.into()),
        })
    }
}

impl std::fmt::Display for Subscript {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::One(a) => write!(formatter, "[{a}]"),
            Self::Two(a, b) => write!(formatter, "[{a},{b}]"),
            Self::Other(all) => write!(formatter, "[{}]", Vec::from_iter(all.iter().map(Datum::to_string)).join(",")),
        }
    }
}

/// The subscripts of an array's cells. While they come in order, none is stored.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Subscripts {
    /// The subscripts are consecutive integers, starting at this one.
    List(i64),
    /// The subscripts fill a grid row by row, from its top left corner. The width is known once a second row starts.
    Grid {
        top: i64,
        left: i64,
        width: Option<u64>,
    },
    /// The subscripts are single integers that rise with gaps, as when only some kinds of query set an element.
    Rising(Vec<i64>),
    Scattered(Box<IndexSet<Subscript, RandomState>>),
}

/// The elements of a variable, in the order in which they were first set.
#[derive(Debug, Clone)]
pub struct Array {
    subscripts: Subscripts,
    elements: Elements,
    /// How often each value occurs. It is kept from the first `INARRAY` on.
    counts: Option<Box<Occurrences>>,
    /// The sum of its values' weights.
    weight: u64,
}

/// About how many words of 8 bytes a value takes if it is not a small integer, and how many a scattered subscript does.
const BOXED_WEIGHT: u64 = 8;

fn weight(value: &Datum) -> u64 {
    if unboxed(value) == BOXED { BOXED_WEIGHT + value.words() } else { 1 }
}

#[derive(Debug, Clone, Default)]
struct Occurrences {
    small: HashMap<i64, u64>,
    boxed: HashMap<Datum, u64>,
}

impl Occurrences {
    fn of(&mut self, value: Datum) -> &mut u64 {
        let value = value.canonical();
        match unboxed(&value) {
            BOXED => self.boxed.entry(value).or_default(),
            small => self.small.entry(small).or_default(),
        }
    }
}

impl Default for Array {
    fn default() -> Self {
        Self { subscripts: Subscripts::List(0), elements: Elements::default(), counts: None, weight: 0 }
    }
}

impl Array {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// The array's share of [`Meter::stored`](super::Meter::stored): about how many words of 8 bytes it takes.
    #[inline(always)]
    pub fn weight(&self) -> u64 {
        let is_scattered = matches!(self.subscripts, Subscripts::Scattered(_));
        self.weight + if is_scattered { BOXED_WEIGHT * self.len() as u64 } else { 0 }
    }

    #[inline(always)]
    pub fn elements(&self) -> &Elements {
        &self.elements
    }

    /// Where `subscript` is, or would be if it came in order.
    #[inline(always)]
    fn place(&self, subscript: &Subscript) -> Option<usize> {
        let past = |index: i64, first: i64| u64::try_from(index.checked_sub(first)?).ok();
        let place = match (&self.subscripts, subscript) {
            (&Subscripts::List(first), &Subscript::One(index)) => past(index, first)?,
            (&Subscripts::Grid { top, left, width }, &Subscript::Two(row, column)) => {
                let width = width.unwrap_or(u64::MAX);
                let column = past(column, left)?;
                past(row, top)?.checked_mul(width)?.checked_add(column).filter(|_| column < width)?
            }
            (Subscripts::Rising(all), Subscript::One(index)) => return all.binary_search(index).ok(),
            (Subscripts::Scattered(all), _) => return all.get_index_of(subscript),
            _ => return None,
        };
        place.try_into().ok()
    }

    #[inline(always)]
    pub fn find(&self, subscript: &Subscript) -> Option<usize> {
        self.place(subscript).filter(|&place| place < self.len())
    }

    /// The element if it is a small integer, and else [`BOXED`].
    #[inline(always)]
    pub fn small(&self, subscript: &Subscript) -> i64 {
        self.find(subscript).map_or(BOXED, |place| self.elements.small(place))
    }

    pub fn subscript(&self, place: usize) -> Subscript {
        match self.subscripts {
            Subscripts::List(first) => Subscript::One(first + place as i64),
            Subscripts::Grid { top, left, width } => {
                let place = place as u64;
                let width = width.unwrap_or(u64::MAX);
                Subscript::Two(top + (place / width) as i64, left + (place % width) as i64)
            }
            Subscripts::Rising(ref all) => Subscript::One(all[place]),
            Subscripts::Scattered(ref all) => all[place].clone(),
        }
    }

    /// Whether it has the subscripts of `other` in the same order, as far as both go. False at any doubt.
    pub fn is_in_step_with(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || !matches!(self.subscripts, Subscripts::Scattered(_)) && self.subscripts == other.subscripts
    }

    /// Whether an element at `subscript` would come in order, and need only be stored.
    #[inline(always)]
    fn is_next(&self, subscript: &Subscript) -> bool {
        self.counts.is_none()
            && matches!(self.subscripts, Subscripts::List(_) | Subscripts::Grid { .. })
            && self.place(subscript) == Some(self.len())
    }

    /// The quick way to add a small integer that comes in order. False if it did nothing.
    #[inline(always)]
    pub fn append(&mut self, subscript: &Subscript, value: i64) -> bool {
        let is_next = value != BOXED && self.is_next(subscript);
        if is_next {
            self.elements.push_small(value);
            self.weight += 1;
        }
        is_next
    }

    /// The same for many, each with a subscript of one index. They must rise, and come after all that it has.
    pub fn append_all(&mut self, indices: &[i64], values: &[i64]) -> bool {
        let (Some(&first), Some(&last)) = (indices.first(), indices.last()) else { return true };
        let do_rise = indices.iter().zip(&indices[1..]).fold(true, |all, (index, next)| all & (index < next));
        let is_list = last.abs_diff(first) as usize == indices.len() - 1 && self.is_next(&Subscript::One(first));
        match &mut self.subscripts {
            _ if !do_rise || self.counts.is_some() => return false,
            Subscripts::List(_) if is_list => {}
            Subscripts::Rising(all) if all.last() < Some(&first) => all.extend_from_slice(indices),
            _ => return false,
        }
        self.elements.extend_small(values);
        self.weight += values.len() as u64;
        true
    }

    /// The same for a string, which is the first `len` bytes of `text`.
    #[inline(always)]
    pub fn append_string(&mut self, subscript: &Subscript, text: &[u8], len: usize) -> bool {
        let is_next = self.elements.packs(len) && self.is_next(subscript);
        if is_next {
            self.elements.pack(text, len);
            self.weight += BOXED_WEIGHT + Datum::words_of_string(len);
        }
        is_next
    }

    /// Sets an element, and returns its old value.
    #[inline(always)]
    pub fn set(&mut self, subscript: &Subscript, value: &Datum) -> Option<Datum> {
        let old = match self.place(subscript) {
            Some(place) if place < self.len() => {
                let old = self.elements.get(place);
                self.forget(old.as_ref());
                self.elements.set(place, value.clone());
                old
            }
            place => {
                if place != Some(self.len()) {
                    self.admit(subscript);
                }
                self.elements.push(value);
                None
            }
        };
        self.weight += weight(value);
        self.counts.iter_mut().for_each(|counts| *counts.of(value.clone()) += 1);
        old
    }

    #[inline]
    fn forget(&mut self, value: Option<&Datum>) {
        let Some(value) = value else { return };
        self.weight -= weight(value);
        if let Some(counts) = &mut self.counts {
            *counts.of(value.clone()) -= 1;
            // Counts of 0 are dropped now and then, or values that were overwritten would pile up.
            if counts.small.len() + counts.boxed.len() > 64 + 4 * self.elements.len() {
                counts.small.retain(|_, count| *count > 0);
                counts.boxed.retain(|_, count| *count > 0);
            }
        }
    }

    /// Makes `subscript` that of the next cell.
    fn admit(&mut self, subscript: &Subscript) {
        let len = self.len();
        self.subscripts = match (&mut self.subscripts, subscript) {
            (_, &Subscript::One(first)) if len == 0 => Subscripts::List(first),
            (_, &Subscript::Two(top, left)) if len == 0 => Subscripts::Grid { top, left, width: None },
            (&mut Subscripts::Grid { top, left, width: None }, &Subscript::Two(row, column))
                if (row - 1, column) == (top, left) =>
            {
                Subscripts::Grid { top, left, width: Some(len as u64) }
            }
            (&mut Subscripts::List(first), &Subscript::One(index)) if index > first => {
                Subscripts::Rising((0..len).map(|place| first + place as i64).chain([index]).collect())
            }
            (Subscripts::Rising(all), &Subscript::One(index)) if all.last() < Some(&index) => return all.push(index),
            (Subscripts::Scattered(all), _) => {
                all.insert(subscript.clone());
                return;
            }
            _ => {
                let all = (0..len).map(|place| self.subscript(place)).chain([subscript.clone()]);
                Subscripts::Scattered(Box::new(all.collect()))
            }
        };
    }

    /// Removes the element that was added last.
    pub fn pop(&mut self) {
        self.forget(self.elements.get(self.len() - 1).as_ref());
        self.elements.pop();
        match &mut self.subscripts {
            Subscripts::Rising(all) => drop(all.pop()),
            Subscripts::Scattered(all) => drop(all.pop()),
            Subscripts::List(_) | Subscripts::Grid { .. } => {}
        }
    }

    /// Keeps the memory, for the next case.
    pub fn clear(&mut self) {
        self.elements.clear();
        (self.subscripts, self.counts, self.weight) = (Subscripts::List(0), None, 0);
    }

    pub fn contains(&mut self, value: Datum) -> bool {
        let counts = self.counts.get_or_insert_with(|| {
            let mut counts = Box::<Occurrences>::default();
            (0..self.elements.len()).filter_map(|at| self.elements.get(at)).for_each(|value| *counts.of(value) += 1);
            counts
        });
        let value = value.canonical();
        let count =
            if unboxed(&value) == BOXED { counts.boxed.get(&value) } else { counts.small.get(&unboxed(&value)) };
        count.is_some_and(|&count| count > 0)
    }
}
