//! A chunk's numbers, divided into cases.

use std::ops::Range;

use super::headers::Headers;
use super::layout::Layout;
use crate::engine::lanes::Number;

/// Piles of one case that lie in one chunk.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CasePart {
    /// Their places among the chunk's numbers.
    pub places: Range<usize>,
    /// How many piles of the case came before them.
    pub before: u64,
    /// How many the case has in all.
    pub piles: u64,
}

impl CasePart {
    /// Whether the case ends with it.
    pub fn is_last(&self) -> bool {
        self.before + self.places.len() as u64 == self.piles
    }
}

/// The cases that lie wholly in a chunk, laid out for a hot loop.
#[derive(Debug)]
pub enum WholeCases<'a> {
    /// The index of each `N`, in two lists. The second continues the first.
    Counted([&'a [u32]; 2]),
    /// Cases with this many piles each, and no header.
    Fixed { places: Range<usize>, piles: usize },
}

/// A head, whole cases and a tail, in that order. Any of them may be missing.
#[derive(Debug)]
pub struct ChunkCases {
    layout: Layout,
    /// The continuation of a case that began in an earlier chunk.
    pub head: Option<CasePart>,
    /// The places of the whole cases, with their headers.
    whole: Range<usize>,
    headers: Headers,
    /// The start of a case that a later chunk must finish.
    pub tail: Option<CasePart>,
    /// The place after the last number that belongs to a case.
    pub end: usize,
}

impl ChunkCases {
    pub fn new(layout: Layout) -> Self {
        Self { layout, head: None, whole: 0..0, headers: Headers::default(), tail: None, end: 0 }
    }

    /// Clears the previous chunk, and guesses where the cases in `numbers` start. This needs no cursor, so it runs in
    /// parallel.
    #[inline]
    pub fn prepare<N: Number>(&mut self, numbers: &[N]) {
        (self.head, self.whole, self.tail, self.end) = (None, 0..0, None, 0);
        if self.layout.fixed_len().is_none() {
            self.headers.guess(numbers, self.layout.group());
        }
    }

    /// Extends `end` over at most `most` whole cases. Returns their number, and that of their piles.
    #[inline]
    pub(super) fn find_whole<N: Number>(&mut self, count: usize, numbers: &[N], most: u64) -> (u64, u64) {
        let start = self.end;
        let (cases, headers) = match self.layout.fixed_len() {
            Some(piles) => {
                let cases = most.min(((count - start) / piles) as u64) as usize;
                self.end += cases * piles;
                (cases, 0)
            }
            None => {
                self.end = self.headers.settle(numbers, start, self.layout.group(), most);
                (self.headers.count(), self.headers.count())
            }
        };
        self.whole = start..self.end;
        (cases as u64, (self.whole.len() - headers) as u64)
    }

    #[inline]
    pub fn whole(&self) -> WholeCases<'_> {
        match self.layout.fixed_len() {
            Some(piles) => WholeCases::Fixed { places: self.whole.clone(), piles },
            None => WholeCases::Counted(self.headers.places()),
        }
    }

    /// The most piles in any case that ends in this chunk, or 0.
    #[inline(always)]
    pub fn largest<N: Number>(&self, numbers: &[N]) -> u64 {
        let whole = match self.whole() {
            WholeCases::Fixed { places, piles } => piles.min(places.len()) as u64,
            WholeCases::Counted(_) => self.headers.largest(numbers),
        };
        self.head.iter().filter(|head| head.is_last()).fold(whole, |most, head| most.max(head.piles))
    }

    /// The places of every `N`, the tail's too.
    #[inline(always)]
    pub fn header_places(&self) -> impl Iterator<Item = usize> {
        let of_tail = self.tail.as_ref().filter(|tail| tail.places.start > self.whole.end).map(|_| self.whole.end);
        self.headers.places().into_iter().flatten().map(|&header| header as usize).chain(of_tail)
    }

    /// Every part, in order. It is slower than [`ChunkCases::whole`].
    pub fn parts<'a>(&'a self, numbers: &'a [u64]) -> impl Iterator<Item = CasePart> {
        let whole: Box<dyn Iterator<Item = (usize, usize)>> = match self.whole() {
            WholeCases::Fixed { places, piles } => Box::new(places.step_by(piles).map(move |start| (start, piles))),
            WholeCases::Counted(headers) => Box::new(
                headers.into_iter().flatten().map(|&header| (header as usize + 1, numbers[header as usize] as usize)),
            ),
        };
        let whole =
            whole.map(|(start, piles)| CasePart { places: start..start + piles, before: 0, piles: piles as u64 });
        self.head.clone().into_iter().chain(whole).chain(self.tail.clone())
    }
}
