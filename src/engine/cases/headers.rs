//! Finding the counted cases among a chunk's numbers.
//!
//! Each `N` says where the next `N` is, so the true headers are known only after the previous chunk has been joined.
//! But two chains of headers that meet stay together, and among small cases they meet within a few steps. So a worker
//! first walks a chain from a guessed start, in parallel. The serial join then walks the true chain only until it meets
//! the guessed one. Line breaks play no part, and a bad guess only costs time.

use super::chain::Chain;
use super::strands::Strands;
use crate::engine::lanes::Number;

/// If a chunk has fewer cases than this, the serial walk is fast enough without a guess.
const WORTH_GUESSING: usize = 128;
/// A chain that breaks within this many steps probably started on a pile, and not on a header.
const CONVINCING: usize = 16;
const MOST_GUESSES: usize = 512;

/// The headers, which are the `N`s, of one chunk's whole cases.
#[derive(Debug, Default)]
pub struct Headers {
    guess: Chain,
    strands: Strands,
    /// The true headers before the point where they meet the guessed chain.
    lead: Chain,
    /// The part of the guess that proved true.
    confirmed: std::ops::Range<usize>,
    /// The first `N` of an earlier chunk, and its place.
    last_header: u64,
    last_start: usize,
}

impl Headers {
    /// Prepares for a new chunk, with a guess if the last one had many cases.
    #[inline]
    pub fn guess<N: Number>(&mut self, numbers: &[N], group: usize) {
        let starts = if self.count() >= WORTH_GUESSING { MOST_GUESSES } else { 0 };
        let usual = numbers.len() / self.count().max(1) + 1;
        (self.guess.len, self.lead.len, self.confirmed) = (0, 0, 0..0);
        // Among piles of 1, a chain from a wrong start neither breaks nor meets the true one. Where every case
        // is `1 1`, only the earlier place tells the two apart.
        let near = &numbers[..starts.min(numbers.len())];
        let likeliest = [self.last_start]
            .into_iter()
            .chain(0..near.len())
            .find(|&at| near.get(at).is_some_and(|number| number.wide() == self.last_header));
        for start in likeliest.into_iter().chain(0..near.len()) {
            self.guess.begin(start);
            self.guess.walk(numbers, group, CONVINCING, |_| false);
            if self.guess.len >= CONVINCING {
                self.guess.walk_equal(numbers, group, usize::MAX, |_| false);
                self.strands.extend(&mut self.guess, numbers, group, usual);
                self.guess.walk(numbers, group, usize::MAX, |_| false);
                break;
            }
        }
    }

    /// Finds up to `most` whole cases from the header at `start`. Returns the place after them.
    #[inline]
    pub fn settle<N: Number>(&mut self, numbers: &[N], start: usize, group: usize, most: u64) -> usize {
        let guessed = &self.guess.headers[..self.guess.len];
        let most = usize::try_from(most).unwrap_or(usize::MAX);
        let mut next = 0;
        let mut met = false;
        self.last_start = start;
        self.last_header = numbers.get(start).map_or(0, |header| header.wide());
        let mut meets = |at: usize| {
            // Among cases of one length the walk advances by many at a time.
            for step in [32, 1] {
                while guessed.get(next + step - 1).is_some_and(|&header| (header as usize) < at) {
                    next += step;
                }
            }
            met = guessed.get(next) == Some(&(at as u32));
            met
        };
        self.lead.begin(start);
        self.lead.walk_equal(numbers, group, most, &mut meets);
        self.lead.walk(numbers, group, most, meets);
        if !met {
            return self.lead.end;
        }
        let taken = (guessed.len() - next).min(most - self.lead.len);
        self.confirmed = next..next + taken;
        guessed.get(self.confirmed.end).map_or(self.guess.end, |&header| header as usize)
    }

    /// How many whole cases were found.
    pub fn count(&self) -> usize {
        self.lead.len + self.confirmed.len()
    }

    /// The places of their headers, in order.
    pub fn places(&self) -> [&[u32]; 2] {
        [&self.lead.headers[..self.lead.len], &self.guess.headers[self.confirmed.clone()]]
    }

    /// The most piles in any of them.
    #[inline(always)]
    pub fn largest<N: Number>(&self, numbers: &[N]) -> u64 {
        let [lead, confirmed] = self.places();
        most_piles(numbers, lead).max(most_piles(numbers, confirmed))
    }
}

/// The most piles in any of the consecutive cases at `headers`, or 0.
#[inline(always)]
pub fn most_piles<N: Copy + Into<u64>>(numbers: &[N], headers: &[u32]) -> u64 {
    let Some(&last) = headers.last() else { return 0 };
    // The distances between headers give the lengths, and reading them is more cache-friendly than reading each `N`.
    let mut widest = 1;
    for (header, next) in headers.iter().zip(&headers[1..]) {
        widest = widest.max(next - header);
    }
    u64::from(widest - 1).max(numbers[last as usize].into())
}
