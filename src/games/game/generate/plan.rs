//! A generated file that is decided to the last byte, and its cases.

use super::profile::{Bounds, Draw, Profile};
use crate::engine::{Layout, SplitMix64};
use crate::games::game::mistakes::Test;

/// A file that is decided to the last byte.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    pub profile: &'static Profile,
    pub bounds: Bounds,
    pub(super) layout: Layout,
    pub stream: SplitMix64,
}

impl Plan {
    #[inline]
    pub(super) fn case(&self, index: u64) -> Draw<'_> {
        let mut case = Draw { bounds: &self.bounds, index, piles: 0, stream: self.stream.fork(index) };
        case.piles = self.layout.fixed_len().map_or_else(|| (self.profile.length)(&case), |piles| piles as u64);
        case
    }

    /// The file's cases, in memory.
    pub fn cases(&self) -> Test {
        let piles = |case: Draw<'_>| (0..case.piles).map(|place| (self.profile.pile)(&case, place)).collect();
        (0..self.bounds.cases).map(|index| piles(self.case(index))).collect()
    }
}
