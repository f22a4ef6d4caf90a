//! The shape of a case.

use crate::engine::error::{Cause, Field, MAX_PILES};

/// How the numbers after `T` make up cases.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layout {
    /// `N`, and then `N` piles.
    Counted,
    /// As [`Layout::Counted`], and an `N` that is not a multiple of this is a fault.
    CountedInGroups(usize),
    /// Always this many piles, with no `N`.
    Fixed(usize),
}

impl Layout {
    /// The number of piles in every case, if cases have no `N`.
    pub(crate) const fn fixed_len(self) -> Option<usize> {
        if let Self::Fixed(piles) = self { Some(piles) } else { None }
    }

    /// What the number of piles is a multiple of.
    pub(crate) const fn group(self) -> usize {
        match self {
            Self::Counted => 1,
            Self::CountedInGroups(group) | Self::Fixed(group) => group,
        }
    }

    /// The number that is written before a case of `piles` piles, if the layout has one.
    pub(crate) fn header(self, piles: u64) -> Option<u64> {
        self.fixed_len().is_none().then_some(piles)
    }

    /// Checks that a case may have this many piles.
    pub(crate) fn check_len(self, piles: u64) -> Result<(), Cause> {
        let group = self.group() as u64;
        match piles {
            0 => Err(Cause::Zero { field: Field::PileCount }),
            _ if piles > MAX_PILES => Err(Cause::TooManyPiles { found: piles }),
            _ if !piles.is_multiple_of(group) => Err(Cause::IncompleteGroup { group, found: piles }),
            _ => Ok(()),
        }
    }
}
