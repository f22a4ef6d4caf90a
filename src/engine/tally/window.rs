//! Guessing from a sample where many piles lie close together. A bad guess only costs time.

use super::thresholds::{FILTER_FROM, PARTITION_FROM};
use crate::engine::lanes::Number;

/// A window has no more sizes than this, which bounds the memory of its counters.
const MOST_SIZES: u64 = 1 << 20;
const SAMPLE: usize = 16;
/// For fewer piles, sampling takes as long as hashing them.
pub const SAMPLE_FROM: usize = 24;
/// For fewer piles than this, sampling is still a large part of the work, so a sample is reused.
pub const SHORT: usize = 256;
/// Fewer piles are so quick to hash that a window with several counters for each does not pay.
const SPARSE_FROM: usize = 512;

/// The `len` sizes from `first` on. It may wrap round past the largest number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub first: u64,
    pub len: u64,
}

impl Window {
    /// The place of `size`'s counter, if it has one.
    #[inline(always)]
    pub fn place(self, size: u64) -> Option<usize> {
        Some(size.wrapping_sub(self.first)).filter(|&place| place < self.len).map(|place| place as usize)
    }

    /// The size, if there is just one and it is an `N`.
    #[inline(always)]
    pub fn only_size<N: Number>(self) -> Option<N> {
        Some(N::wrapping_from(self.first)).filter(|size| self.len == 1 && size.wide() == self.first)
    }

    /// A window of sizes so small that, among `len` piles, they must repeat. Such piles are slow to hash and overload a
    /// Bloom filter, so the window helps even where a sample would miss them.
    #[inline(always)]
    pub fn of_smallest<N: Number>(pieces: &[&[N]], len: usize) -> Option<Self> {
        let first: &[N; 128] = pieces.iter().find_map(|piece| piece.first_chunk())?;
        let reach = (len as u64 / 8).min(MOST_SIZES - 1);
        let mut hits = 0;
        let mut bits = 0;
        for pile in first {
            let pile = pile.wide();
            (hits, bits) = (hits + u64::from(pile <= reach), bits | if pile <= reach { pile } else { 0 });
        }
        let window =
            if bits == 1 { Self { first: 1, len: 1 } } else { Self { first: 0, len: (bits + 1).next_power_of_two() } };
        (hits >= if len < FILTER_FROM { 12 } else { 4 }).then_some(window)
    }

    /// From `least` to `most`, and some way beyond for piles that the sample missed.
    #[inline(always)]
    fn covering(least: u64, most: u64) -> Self {
        let margin = (most - least).div_ceil(4);
        // A sample of small sizes tends to miss the smallest.
        let first = if least <= most / 2 { 0 } else { least.saturating_sub(margin) };
        Self { first, len: (most - first).saturating_add(margin + 1).min(MOST_SIZES) }
    }
}

/// Searches for windows. Short cases reuse an earlier result, since a new search would cost more than it saves.
#[derive(Debug, Default)]
pub struct WindowSearch {
    /// Neighbouring cases tend to be alike, so what one sample found also serves the next short ones.
    found: Option<Window>,
    /// How many more piles `found` is used for, before a new sample is taken.
    serves: usize,
    /// How many piles the sample was taken from. Many more may be worth a window though those were not.
    sampled: usize,
}

impl WindowSearch {
    /// `pieces` hold `len` piles.
    #[inline(always)]
    pub fn find<N: Number>(&mut self, pieces: &[&[N]], len: usize) -> Option<Window> {
        if len < SAMPLE_FROM {
            return None;
        }
        let still_suits = |window: Window| {
            window.len <= 8 * len as u64
                && pieces[0].iter().take(4).fold(false, |any, &pile| any | window.place(pile.wide()).is_some())
        };
        if len < self.serves && self.found.map_or(len <= 2 * self.sampled, |window| len < SHORT && still_suits(window))
        {
            self.serves -= len;
        } else {
            self.found = PileSample::of(pieces, len).window(len).or_else(|| Window::of_smallest(pieces, len));
            self.serves = 16 * SHORT;
            self.sampled = len;
        }
        self.found
    }
}

/// Piles from evenly spaced places.
pub struct PileSample([u64; SAMPLE]);

impl PileSample {
    /// `pieces` hold `len` piles, and at least one.
    #[inline(always)]
    pub fn of<N: Number>(pieces: &[&[N]], len: usize) -> Self {
        let mut sample = [0; SAMPLE];
        let step = len / SAMPLE;
        if let [piles] = pieces {
            for (index, pile) in sample.iter_mut().enumerate() {
                *pile = piles[index * len / SAMPLE].wide();
            }
            return Self(sample);
        }
        let mut piece = 0;
        let mut at = 0;
        for pile in &mut sample {
            while at >= pieces[piece].len() {
                (at, piece) = (at - pieces[piece].len(), piece + 1);
            }
            (*pile, at) = (pieces[piece][at].wide(), at + step);
        }
        Self(sample)
    }

    /// A window that seems worth its counters, for `len` piles like these.
    #[inline(always)]
    pub fn window(&self, len: usize) -> Option<Window> {
        let least = self.0.into_iter().fold(u64::MAX, u64::min);
        // Even a sparse window saves time if it holds every pile. It saves most where they would have to be partitioned.
        let sizes_a_pile = if len < PARTITION_FROM { 7 } else { 14 };
        if len >= SPARSE_FROM
            && self.0.iter().filter(|&&pile| pile == least).count() == 1
            && let most = self.0.into_iter().fold(0, u64::max)
            && (len as u64..MOST_SIZES.min(sizes_a_pile * len as u64)).contains(&(most - least))
        {
            return Some(Window::covering(least, most));
        }
        // Small sizes are the most likely to be common. Failing that, try the size of the first pile.
        match self.window_near(least, len as u64) {
            None => self.window_near(self.0[0], len as u64),
            window => window,
        }
    }

    #[inline(always)]
    fn window_near(&self, pivot: u64, len: u64) -> Option<Window> {
        let reach = (4 * len).min(MOST_SIZES);
        let mut hits = 0;
        let mut below = 0;
        let mut above = 0;
        for pile in self.0 {
            let near = pile.wrapping_sub(pivot).wrapping_add(reach) <= 2 * reach;
            let distance = if near { pile.wrapping_sub(pivot) as i32 } else { 0 };
            (hits, below, above) = (hits + u64::from(near), below.max(-distance), above.max(distance));
        }
        let window = Window::covering(pivot.saturating_sub(below as u64), pivot.saturating_add(above as u64));
        // Sieving a pile costs a quarter of what hashing it does, and clearing a counter a fifth.
        (hits * len / SAMPLE as u64 >= len / 4 + window.len / 5).then_some(window)
    }

    /// If the sample's `len` piles seem to be part of a sorted case, with `before` and `after` others
    /// around them: a window for the whole case, if it is worth its counters.
    pub fn window_if_sorted(&self, len: usize, before: u64, after: u64) -> Option<Window> {
        let [first, .., last] = self.0;
        let ascending = first < last;
        let least = first.min(last);
        let most = first.max(last);
        let (lower, higher) = if ascending { (before, after) } else { (after, before) };
        let sorted = self.0.is_sorted_by(|a, b| if ascending { a <= b } else { a >= b });
        let stride = |piles: u64| (most - least) * piles / len as u64;
        (sorted && (1..=4 * len as u64).contains(&(most - least))).then(|| {
            let least = least.saturating_sub(stride(lower).min(MOST_SIZES / 2));
            Window::covering(least, most.saturating_add(stride(higher)))
        })
    }
}
