//! For piles that mostly lie in a narrow range: a counter for each size in it.

use std::mem::take;

use super::Repeats;

/// More counters than this would not stay in the cache.
const MOST: usize = 1 << 16;
/// Neighbouring piles use separate counters, so that a common size doesn't wait on itself.
const WAYS: usize = 4;
const SAMPLE: usize = 16;
/// Piles that are checked against the window at once.
const STRETCH: usize = 32;

/// The sizes from `base` to `base + mask`. The two have no bit in common.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    base: u64,
    mask: u16,
}

impl Window {
    /// The least sizes, as many as there can be counters.
    pub const LEAST: Self = Self { base: 0, mask: (MOST - 1) as u16 };

    /// A window that seems to hold most of `piles`, if one is worth its counters for `len` piles.
    #[inline(always)]
    pub fn around(piles: &[u64], len: usize) -> Option<Self> {
        let (sample, most) = (sample(piles)?, len.next_power_of_two().min(MOST) as u64);
        let base = sample.into_iter().min()?;
        // Room for a tail that the sample missed.
        let bits = sample
            .iter()
            .map(|pile| pile ^ base)
            .filter(|&offset| offset < most)
            .fold(most / 32, |all, offset| all | offset);
        let mask = (bits + 1).next_power_of_two() - 1;
        Some(Self { base: base & !mask, mask: mask as u16 }).filter(|window| window.suits(piles))
    }

    /// How many sizes it holds.
    pub fn sizes(self) -> usize {
        usize::from(self.mask) + 1
    }

    /// Whether it holds all of `piles`.
    #[inline(always)]
    pub fn holds(self, piles: &[u64]) -> bool {
        piles.iter().fold(0, |bits, pile| bits | (pile ^ self.base)) <= self.mask.into()
    }

    /// Whether it seems to hold most of `piles`.
    #[inline(always)]
    pub fn suits(self, piles: &[u64]) -> bool {
        let within = |sample: [u64; SAMPLE]| sample.iter().filter(|&pile| pile ^ self.base <= self.mask.into()).count();
        sample(piles).is_some_and(|sample| within(sample) >= SAMPLE * 5 / 8)
    }
}

#[inline(always)]
fn sample(piles: &[u64]) -> Option<[u64; SAMPLE]> {
    (!piles.is_empty()).then(|| std::array::from_fn(|index| piles[index * piles.len() / SAMPLE]))
}

/// A size has the counter at its low 16 bits. The padding keeps the ways in different cache sets.
type Counters = [[u32; MOST + 272]; WAYS];

/// All zero between cases.
#[derive(Debug, Default)]
pub struct Histogram(Vec<Counters>);

impl Histogram {
    /// Counts the piles within `window`, and appends the others to `outside`.
    #[inline(always)]
    pub fn add(&mut self, piles: &[u64], window: Window, outside: &mut Vec<u64>) {
        let counters = &mut super::room(&mut self.0, 1)[0];
        let (stretches, rest) = piles.as_chunks::<STRETCH>();
        for stretch in stretches {
            if window.holds(stretch) {
                add_all(counters, stretch);
            } else {
                for eight in stretch.as_chunks::<8>().0 {
                    add_some(counters, eight, window, outside);
                }
            }
        }
        for few in rest.chunks(8) {
            add_some(counters, few, window, outside);
        }
    }

    /// Counts a few `piles` that are all in [`Window::LEAST`], and visits only their own counters.
    #[inline(always)]
    pub fn count_few(&mut self, piles: &[u64], repeats: &mut Repeats) {
        let counters = &mut super::room(&mut self.0, 1)[0][0];
        piles.iter().for_each(|&pile| counters[usize::from(pile as u16)] += 1);
        repeats.ones = take(&mut counters[1]);
        let counts = piles.iter().map(|&pile| take(&mut counters[usize::from(pile as u16)]));
        super::append_repeats(&mut repeats.counts, piles.len(), counts);
    }

    /// Whether nothing was ever counted, so that there is nothing to drain.
    pub fn is_unused(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the count of each size in `window`, which may be 0.
    #[inline(always)]
    pub fn drain(&mut self, window: Window) -> impl Iterator<Item = (u64, u32)> {
        let first = usize::from(window.base as u16);
        let [a, b, c, d] = super::room(&mut self.0, 1)[0].each_mut().map(|way| &mut way[first..][..window.sizes()]);
        let counts = a.iter_mut().zip(b).zip(c).zip(d).map(|(((a, b), c), d)| take(a) + take(b) + take(c) + take(d));
        counts.enumerate().map(move |(offset, count)| (window.base + offset as u64, count))
    }
}

#[inline(always)]
fn add_all(counters: &mut Counters, piles: &[u64; STRETCH]) {
    // Hidden from the compiler, which would keep the piles from the check, and so not vectorise that.
    for eight in std::hint::black_box(piles).as_chunks::<8>().0 {
        for (place, &pile) in eight.iter().enumerate() {
            counters[place % WAYS][usize::from(pile as u16)] += 1;
        }
    }
}

/// Up to eight piles, with no branch on which are within the window.
#[inline(always)]
fn add_some(counters: &mut Counters, piles: &[u64], Window { base, mask }: Window, outside: &mut Vec<u64>) {
    let (mut others, mut count) = ([0; 8], 0);
    for (place, &pile) in piles.iter().enumerate() {
        let within = pile ^ base <= mask.into();
        counters[place % WAYS][usize::from(pile as u16 & mask | base as u16)] += u32::from(within);
        others[count % 8] = pile;
        count += usize::from(!within);
    }
    super::append_first(outside, others, count);
}
