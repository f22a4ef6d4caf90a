//! Walking from each `N` to the next.

use crate::engine::lanes::Number;
use crate::host::memory::Buffer;

/// A walk takes up to this many steps at a time, and makes room for their headers.
const STEPS: usize = 256;

/// The places of consecutive cases' headers, if the first is one.
#[derive(Debug, Default)]
pub struct Chain {
    /// The first `len` are in use.
    pub headers: Buffer<u32>,
    pub len: usize,
    /// The place after the last whole case.
    pub end: usize,
}

/// Whether a case may have this many `piles`, and then ends within `numbers` if its `N` is at `at`.
#[inline(always)]
fn is_whole<N: Number>(numbers: &[N], group: usize, at: usize, piles: u64) -> bool {
    // A division would take longer than the rest of a step, so the usual group is spared it.
    (1..(numbers.len() - at) as u64).contains(&piles) && (group == 1 || piles.is_multiple_of(group as u64))
}

impl Chain {
    /// Empties it, to walk from `start`.
    #[inline(always)]
    pub fn begin(&mut self, start: usize) {
        (self.len, self.end) = (0, start);
    }

    /// Room for `more` headers. It is made as they come, since long cases need next to none.
    #[inline(always)]
    pub fn room(&mut self, more: usize) -> &mut [u32] {
        self.headers.room_after(self.len, more)
    }

    /// Goes on until it has `most` cases, or one is not whole, or `stop` says so.
    #[inline(always)]
    pub fn walk<N: Number>(&mut self, numbers: &[N], group: usize, most: usize, mut stop: impl FnMut(usize) -> bool) {
        let mut at = self.end;
        loop {
            let room = self.room((most - self.len).min(STEPS));
            let mut taken = 0;
            while taken < room.len()
                && let Some(piles) = numbers.get(at).map(|piles| piles.wide())
                && is_whole(numbers, group, at, piles)
                && !stop(at)
            {
                room[taken] = at as u32;
                (taken, at) = (taken + 1, at + 1 + piles as usize);
            }
            (self.len, self.end) = (self.len + taken, at);
            if taken < STEPS {
                return;
            }
        }
    }

    /// The same while the cases have one length. The next header's place is then known in advance, so the loads can
    /// overlap. `stop` is asked only now and then.
    #[inline(always)]
    pub fn walk_equal<N: Number>(
        &mut self,
        numbers: &[N],
        group: usize,
        most: usize,
        mut stop: impl FnMut(usize) -> bool,
    ) {
        let Some(usual) =
            numbers.get(self.end).map(|piles| piles.wide()).filter(|&piles| is_whole(numbers, group, self.end, piles))
        else {
            return;
        };
        let step = usual as usize + 1;
        while !stop(self.end) {
            let at = self.end;
            let taken = equal_cases(&numbers[at..], step, (most - self.len).min(STEPS));
            let mut place = at as u32;
            for header in self.room(taken) {
                (*header, place) = (place, place + step as u32);
            }
            (self.len, self.end) = (self.len + taken, at + taken * step);
            if taken < STEPS {
                return;
            }
        }
    }
}

/// How many of up to `most` cases at the start of `numbers` are whole and take `step` numbers each, in whole fours.
#[inline(never)]
fn equal_cases<N: Number>(numbers: &[N], step: usize, most: usize) -> usize {
    let fours = numbers[..numbers.len().min(most * step)].chunks_exact(4 * step);
    let header = N::wrapping_from(step as u64 - 1);
    // If the compiler knew these places, it would find each from the one before, and the loads would wait for that.
    let places = std::hint::black_box([0, step, 2 * step, 3 * step]);
    4 * fours.take_while(|cases| places.iter().all(|&place| cases[place] == header)).count()
}
