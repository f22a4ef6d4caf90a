//! The structure of one test, marked on its text. That is enough to edit the test and keep its counts right.
//!
//! In `3` and then `5 1 4`, each number is an [`Item`]. The `3` is the count of a [`Dimension`], which has one [`List`]
//! of three rounds.

use std::ops::{Range, RangeInclusive};

/// Bytes of the text, which is shorter than [`Outline::LONGEST_TEXT`].
pub type TextSpan = Range<u32>;

#[derive(Debug, Default)]
pub struct Outline {
    /// In the order of the text.
    pub items: Vec<Item>,
    /// An outer dimension comes before those within it.
    pub dimensions: Vec<Dimension>,
}

/// A number or a word.
#[derive(Debug, Clone)]
pub struct Item {
    pub span: TextSpan,
    /// An id that all items read by the same command share, such as the weights of edges.
    pub site: u32,
    pub kind: ItemKind,
    /// The dimension that the item is the count of.
    pub counts: Option<u32>,
    /// The dimension whose count is its upper bound, as `n` is that of a vertex.
    pub indexes: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ItemKind {
    /// An integer, or the whole part of a float.
    Integer { value: i64, least: i64, most: i64 },
    /// The rest of a float, from its point on.
    Decimals,
    /// A word, or an integer of more than 64 bits.
    Word,
}

/// A size, and all the lists that have it.
#[derive(Debug, Default)]
pub struct Dimension {
    /// The item that states it, if one does.
    pub count: Option<u32>,
    pub len: usize,
    pub lists: Vec<List>,
}

#[derive(Debug, Clone)]
pub struct List {
    pub rounds: Rounds,
    /// The rounds for each unit of the dimension: 2 in a list of `2n`.
    pub step: usize,
    pub extent: ListExtent,
}

#[derive(Debug, Clone)]
pub enum Rounds {
    /// The text of each round, without the separators. A flat list has no list within its rounds, apart from the
    /// letters of words.
    Spans {
        spans: Vec<TextSpan>,
        is_flat: bool,
    },
    Letters(TextSpan),
}

/// The units of its dimension that a list has rounds for. A row of a triangular matrix has only some.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListExtent {
    All,
    First,
    Last,
}

impl Item {
    pub fn value(&self) -> Option<i64> {
        if let ItemKind::Integer { value, .. } = self.kind { Some(value) } else { None }
    }

    /// Its bounds, if it is an integer.
    pub fn bounds(&self) -> Option<RangeInclusive<i64>> {
        if let ItemKind::Integer { least, most, .. } = self.kind { Some(least..=most) } else { None }
    }

    pub fn text<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        &text[self.span.start as usize..self.span.end as usize]
    }
}

impl List {
    pub fn whole(rounds: Rounds) -> Self {
        Self { rounds, step: 1, extent: ListExtent::All }
    }

    pub fn len(&self) -> usize {
        match &self.rounds {
            Rounds::Spans { spans, .. } => spans.len(),
            Rounds::Letters(span) => span.len(),
        }
    }

    pub fn round(&self, place: usize) -> TextSpan {
        match &self.rounds {
            Rounds::Spans { spans, .. } => spans[place].clone(),
            Rounds::Letters(span) => span.start + place as u32..span.start + place as u32 + 1,
        }
    }
}

impl Outline {
    /// An outline takes many times the memory of its text.
    pub const LONGEST_TEXT: usize = 64 << 20;

    /// Adds an item, and returns its index.
    pub fn add_item(&mut self, span: Range<usize>, site: usize, kind: ItemKind) -> usize {
        let span = span.start as u32..span.end as u32;
        self.items.push(Item { span, site: site as u32, kind, counts: None, indexes: None });
        self.items.len() - 1
    }

    /// The dimension that the integer `item` is the count of.
    pub fn counted_by(&mut self, item: usize) -> usize {
        let len = self.items[item].value().unwrap_or(0).max(0) as usize;
        let next = self.dimensions.len() as u32;
        let dimension = *self.items[item].counts.get_or_insert(next);
        if dimension == next {
            self.dimensions.push(Dimension { count: Some(item as u32), len, lists: Vec::new() });
        }
        dimension as usize
    }

    /// A dimension for a list whose length no number states. Returns its place.
    pub fn add_uncounted(&mut self, rounds: Rounds) -> usize {
        let list = List::whole(rounds);
        self.dimensions.push(Dimension { count: None, len: list.len(), lists: vec![list] });
        self.dimensions.len() - 1
    }

    /// Whether `item` must change together with some list.
    pub fn is_count(&self, item: &Item) -> bool {
        item.counts.is_some_and(|dimension| !self.dimensions[dimension as usize].lists.is_empty())
    }

    /// The places of the items that lie in `span`.
    pub fn within(&self, span: &TextSpan) -> Range<usize> {
        let start = self.items.partition_point(|item| item.span.start < span.start);
        start..self.items.partition_point(|item| item.span.end <= span.end).max(start)
    }

    /// The columns of a list whose rounds are all alike.
    pub fn columns(&self, list: &List) -> Vec<Vec<&Item>> {
        let Rounds::Spans { spans, is_flat: true } = &list.rounds else { return Vec::new() };
        let Some((first, last)) = spans.first().zip(spans.last()) else { return Vec::new() };
        let items = &self.items[self.within(&(first.start..last.end))];
        let width = self.within(first).len();
        let is_even =
            items.len() == width * spans.len() && items.iter().zip(&items[width..]).all(|(a, b)| a.site == b.site);
        (0..width).filter(|_| is_even).map(|column| items[column..].iter().step_by(width).collect()).collect()
    }
}
