//! Walking over short cases of mixed lengths from several places at once.
//!
//! Each step of one chain must wait for a load. So the numbers are cut into spans, and a *strand* starts in each as if
//! its first number were an `N`. The strands take turns, which lets their loads overlap. Once the chain meets a strand,
//! it takes over the rest of that strand's steps.

use super::chain::Chain;
use crate::engine::lanes::Number;
use crate::host::memory::Buffer;

const STRANDS: usize = 4;
/// With fewer cases in a span, too much of it passes before the chain meets the strand.
const LEAST_CASES: usize = 256;
/// A strand takes a number for a pile if it is this many times the usual length of a case.
const IMPLAUSIBLE: u64 = 4;

#[derive(Debug, Default)]
pub struct Strands {
    /// For each step, the place of each strand.
    steps: Buffer<u32>,
}

impl Strands {
    /// Extends `chain` over most of `numbers`, if that pays. A case usually has `usual` numbers.
    #[inline]
    pub fn extend<N: Number>(&mut self, chain: &mut Chain, numbers: &[N], group: usize, usual: usize) {
        let span = (numbers.len() - chain.end) / STRANDS;
        if span < LEAST_CASES * usual || group != 1 {
            return;
        }
        let steps = self.steps.room(span / 2 * STRANDS).as_chunks_mut::<STRANDS>().0;
        let mut places: [usize; STRANDS] = std::array::from_fn(|strand| chain.end + strand * span);
        // From this step on, each place of a strand follows from the one before.
        let mut linked_from = [0; STRANDS];
        let mut taken = 0;
        'steps: for step in &mut *steps {
            for (strand, at) in places.iter_mut().enumerate() {
                let Some(piles) = numbers.get(*at).map(|piles| piles.wide()) else { break 'steps };
                step[strand] = *at as u32;
                if (1..=IMPLAUSIBLE * usual as u64).contains(&piles) {
                    *at += 1 + piles as usize;
                } else {
                    pass_over(at, &mut linked_from[strand], taken);
                }
            }
            taken += 1;
        }

        for (strand, &from) in linked_from.iter().enumerate() {
            let mut linked = steps[..taken].get(from..).unwrap_or_default();
            let mut met = false;
            chain.walk(numbers, group, usize::MAX, |at| {
                while let [first, rest @ ..] = linked
                    && (first[strand] as usize) < at
                {
                    linked = rest;
                }
                met = linked.first().is_some_and(|first| first[strand] as usize == at);
                met || linked.is_empty()
            });
            // A case is known to be whole only once the strand has found a number after it.
            if met && let [whole @ .., last] = linked {
                for (header, step) in chain.room(whole.len()).iter_mut().zip(whole) {
                    *header = step[strand];
                }
                (chain.len, chain.end) = (chain.len + whole.len(), last[strand] as usize);
            }
        }
    }
}

/// Lets a strand start again at the next number.
#[cold]
#[inline(always)]
fn pass_over(at: &mut usize, linked_from: &mut usize, step: usize) {
    (*at, *linked_from) = (*at + 1, step + 1);
}
