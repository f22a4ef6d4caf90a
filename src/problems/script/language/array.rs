//! Where variables live. Most values are small integers, and take 8 bytes.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::value::{Computed, Datum, SHORT_TEXT};

/// Stands for any value but a 64-bit integer, and for no value.
pub const BOXED: i64 = i64::MIN;

/// A row of values.
#[derive(Debug, Clone, Default)]
pub struct Cells {
    pub small: Vec<i64>,
    /// It counts only where `small` is [`BOXED`], and is only as long as that needs.
    boxed: Vec<Option<Datum>>,
}

impl Cells {
    #[inline]
    pub fn get(&self, at: usize) -> Option<Datum> {
        match self.small[at] {
            BOXED => self.boxed(at).cloned(),
            small => Some(Datum::Integer(small.into())),
        }
    }

    /// The value at `at`, unless it is a small integer.
    #[inline]
    pub fn boxed(&self, at: usize) -> Option<&Datum> {
        self.boxed.get(at)?.as_ref().filter(|_| self.small[at] == BOXED)
    }

    #[inline]
    pub fn set(&mut self, at: usize, value: Option<Datum>) {
        self.small[at] = value.as_ref().map_or(BOXED, unboxed);
        if self.small[at] == BOXED {
            if self.boxed.len() < at {
                self.boxed.resize(at, None);
            }
            match self.boxed.get_mut(at) {
                Some(cell) => *cell = value,
                None => self.boxed.push(value),
            }
        }
    }

    /// Sets a cell to the first `len` bytes of `text`. A short string takes the place of another with no branch on its length.
    #[inline(always)]
    pub fn set_string(&mut self, at: usize, text: &[u8], len: usize) {
        const MASKS: [[u8; SHORT_TEXT]; 2] = [[0xff; SHORT_TEXT], [0; SHORT_TEXT]];
        match (self.boxed.get_mut(at), text.first_chunk::<SHORT_TEXT>()) {
            (Some(Some(Datum::ShortText(old_len, old))), Some(text)) if len <= SHORT_TEXT => {
                let mask = &MASKS.as_flattened()[SHORT_TEXT - len..][..SHORT_TEXT];
                for at in 0..SHORT_TEXT {
                    old[at] = text[at] & mask[at];
                }
                (*old_len, self.small[at]) = (len as u8, BOXED);
            }
            _ => self.set(at, Some(text[..len].into())),
        }
    }

    /// Gives the new cell's place.
    pub fn push(&mut self, value: Option<Datum>) -> usize {
        self.small.push(BOXED);
        self.set(self.small.len() - 1, value);
        self.small.len() - 1
    }
}

#[inline]
fn unboxed(value: &Datum) -> i64 {
    if let Datum::Integer(number) = *value { number.try_into().unwrap_or(BOXED) } else { BOXED }
}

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
    /// They rise by one from this.
    List(i64),
    /// They fill rows from a corner. The width is known once a second row starts.
    Grid {
        top: i64,
        left: i64,
        width: Option<u64>,
    },
    Scattered(Box<IndexSet<Subscript, RandomState>>),
}

/// The elements of a variable, in the order in which they were first set.
#[derive(Debug, Clone)]
pub struct Array {
    subscripts: Subscripts,
    pub cells: Cells,
    /// How often each value occurs. It is kept from the first `INARRAY` on.
    counts: Option<Box<Occurrences>>,
    /// Its share of [`Meter::stored`](super::Meter::stored).
    pub weight: u64,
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
        Self { subscripts: Subscripts::List(0), cells: Cells::default(), counts: None, weight: 0 }
    }
}

impl Array {
    pub fn len(&self) -> usize {
        self.cells.small.len()
    }

    /// Where `subscript` is, or would be if it came in order.
    #[inline(always)]
    fn place(&self, subscript: &Subscript) -> Option<usize> {
        let past = |index: i64, first: i64| u64::try_from(index.checked_sub(first)?).ok();
        let place = match (&self.subscripts, subscript) {
            (&Subscripts::List(first), &Subscript::One(index)) => past(index, first)?,
            (&Subscripts::Grid { top, left, width }, &Subscript::Two(row, column)) => {
                let (width, column) = (width.unwrap_or(u64::MAX), past(column, left)?);
                past(row, top)?.checked_mul(width)?.checked_add(column).filter(|_| column < width)?
            }
            (Subscripts::Scattered(all), _) => return all.get_index_of(subscript),
            _ => return None,
        };
        place.try_into().ok()
    }

    #[inline(always)]
    pub fn find(&self, subscript: &Subscript) -> Option<usize> {
        self.place(subscript).filter(|&place| place < self.len())
    }

    pub fn subscript(&self, place: usize) -> Subscript {
        match self.subscripts {
            Subscripts::List(first) => Subscript::One(first + place as i64),
            Subscripts::Grid { top, left, width } => {
                let (place, width) = (place as u64, width.unwrap_or(u64::MAX));
                Subscript::Two(top + (place / width) as i64, left + (place % width) as i64)
            }
            Subscripts::Scattered(ref all) => all[place].clone(),
        }
    }

    /// The quick way to add a small integer that comes in order. False if it did nothing.
    #[inline(always)]
    pub fn append(&mut self, subscript: &Subscript, value: i64) -> bool {
        let is_next = value != BOXED
            && self.counts.is_none()
            && !matches!(self.subscripts, Subscripts::Scattered(_))
            && self.place(subscript) == Some(self.len());
        if is_next {
            self.cells.small.push(value);
            self.weight += 1;
        }
        is_next
    }

    /// The same for any other value.
    #[inline]
    pub fn append_boxed(&mut self, subscript: &Subscript, value: &Datum) -> bool {
        let is_next = self.cells.boxed.len() == self.len() && value.words() == 0 && self.append(subscript, 0);
        if is_next {
            self.cells.small[self.cells.boxed.len()] = BOXED;
            self.cells.boxed.push(Some(value.clone()));
        }
        is_next
    }

    /// Gives the value that it replaces.
    #[inline]
    pub fn set(&mut self, subscript: &Subscript, value: Datum) -> Option<Datum> {
        let (place, old) = match self.place(subscript) {
            Some(place) if place < self.len() => (place, self.cells.get(place)),
            place => {
                if place != Some(self.len()) {
                    self.admit(subscript);
                }
                self.cells.small.push(BOXED);
                (self.len() - 1, None)
            }
        };
        self.forget(old.as_ref());
        self.weight += 1 + value.words();
        self.counts.iter_mut().for_each(|counts| *counts.of(value.clone()) += 1);
        self.cells.set(place, Some(value));
        old
    }

    #[inline]
    fn forget(&mut self, value: Option<&Datum>) {
        let Some(value) = value else { return };
        self.weight -= 1 + value.words();
        if let Some(counts) = &mut self.counts {
            *counts.of(value.clone()) -= 1;
            // Values that are gone would pile up in it.
            if counts.small.len() + counts.boxed.len() > 64 + 4 * self.cells.small.len() {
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
        self.forget(self.cells.get(self.len() - 1).as_ref());
        self.cells.small.pop();
        if let Subscripts::Scattered(all) = &mut self.subscripts {
            all.pop();
        }
    }

    /// Keeps the memory, for the next case.
    pub fn clear(&mut self) {
        self.cells.small.clear();
        self.cells.boxed.clear();
        (self.subscripts, self.counts, self.weight) = (Subscripts::List(0), None, 0);
    }

    pub fn contains(&mut self, value: Datum) -> bool {
        let counts = self.counts.get_or_insert_with(|| {
            let mut counts = Box::<Occurrences>::default();
            (0..self.cells.small.len()).filter_map(|at| self.cells.get(at)).for_each(|value| *counts.of(value) += 1);
            counts
        });
        let value = value.canonical();
        let count =
            if unboxed(&value) == BOXED { counts.boxed.get(&value) } else { counts.small.get(&unboxed(&value)) };
        count.is_some_and(|&count| count > 0)
    }
}

/// `UNIQUE`, of variables with these elements and these values that have no subscript. Says why it does not hold.
pub fn first_repeat(columns: &[(&Array, Option<Datum>)]) -> Option<String> {
    let (first, bare) = (columns[0].0, columns[0].1.is_some());
    let differ = || Some("they do not have the same subscripts".to_owned());
    // For each array, the places of the first one's subscripts, unless they are the same.
    let mut places: Vec<Option<Vec<usize>>> = Vec::with_capacity(columns.len());
    for (array, value) in columns {
        if array.len() != first.len() || value.is_some() != bare {
            return differ();
        }
        let is_scattered = matches!(array.subscripts, Subscripts::Scattered(_));
        let is_alike = std::ptr::eq(*array, first) || !is_scattered && array.subscripts == first.subscripts;
        let own = (!is_alike).then(|| (0..first.len()).map(|at| array.find(&first.subscript(at))).collect());
        places.push(match own {
            Some(None) => return differ(),
            own => own.flatten(),
        });
    }
    let cell = |column: usize, row: usize| match row < first.len() {
        true => columns[column].0.cells.get(places[column].as_ref().map_or(row, |places| places[row])),
        false => columns[column].1.clone(),
    };
    let tuple = |row: usize| (0..columns.len()).filter_map(move |column| cell(column, row)).map(Datum::canonical);

    let (rows, state) = (first.len() + usize::from(bare), RandomState::default());
    let is_small = |(array, _): &(&Array, _)| array.cells.boxed.is_empty();
    let hashes: Vec<u64> = if !bare && columns.iter().all(is_small) && places.iter().all(Option::is_none) {
        let mut hashes = Vec::from_iter(first.cells.small.iter().map(|&value| state.hash_one(value)));
        for (array, _) in &columns[1..] {
            hashes.iter_mut().zip(&array.cells.small).for_each(|(hash, &value)| *hash = state.hash_one((*hash, value)));
        }
        hashes
    } else {
        let hash = |row: usize| {
            let mut hasher = state.build_hasher();
            for (column, (array, _)) in columns.iter().enumerate() {
                // A string has one form, and need not be copied.
                let is_at_hand = row < first.len() && places[column].is_none();
                match is_at_hand.then(|| array.cells.boxed(row)).flatten().filter(|value| value.bytes().is_some()) {
                    Some(string) => string.hash(&mut hasher),
                    None => cell(column, row).into_iter().for_each(|value| value.canonical().hash(&mut hasher)),
                }
            }
            hasher.finish()
        };
        (0..rows).map(hash).collect()
    };
    let mut earlier = HashMap::default();
    let (row, twin) =
        suspects(&hashes).into_iter().find_map(|row| Some((row, earlier.insert(Vec::from_iter(tuple(row)), row)?)))?;
    let name = |row: usize| if row < first.len() { first.subscript(row).to_string() } else { "[]".to_owned() };
    let values = Vec::from_iter(tuple(row).map(|value| value.to_string())).join(" ");
    Some(format!("{} and {} are both {values}", name(twin), name(row)))
}

/// The places, in order, of all `hashes` that occur twice, and of a few others.
///
/// Each pass marks a bit for every hash, and keeps the hashes whose bit was marked twice: about one in eight.
fn suspects(hashes: &[u64]) -> Vec<usize> {
    fn sift(places: impl ExactSizeIterator<Item = usize> + Clone, hashes: &[u64], turn: u32) -> Vec<usize> {
        let mut marks = vec![[0u32; 2]; places.len().div_ceil(4).max(2)];
        let count = marks.len() as u128;
        let mark = |place: usize| {
            let hash = hashes[place].rotate_left(turn).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (((u128::from(hash) * count) >> 64) as usize, 1 << (hash >> 20 & 31))
        };
        for (word, bit) in places.clone().map(mark) {
            let [once, twice] = &mut marks[word];
            (*once, *twice) = (*once | bit, *twice | *once & bit);
        }
        let (mut kept, mut len) = (Vec::new(), 0);
        for place in places {
            if kept.len() == len {
                kept.resize(2 * len + 8, 0);
            }
            let (word, bit) = mark(place);
            kept[len] = place;
            len += usize::from(marks[word][1] & bit != 0);
        }
        kept.truncate(len);
        kept
    }
    let mut kept = sift(0..hashes.len(), hashes, 0);
    for turn in [21, 42, 11] {
        if !kept.is_empty() {
            kept = sift(kept.iter().copied(), hashes, turn);
        }
    }
    kept
}
