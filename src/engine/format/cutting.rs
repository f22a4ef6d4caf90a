//! Types for cutting cases out of a test. The test must be a count followed by that many cases.

use std::io::{self, Write};

use crate::host::WriteWith;
use crate::host::files::Sink;

pub trait CaseWriter: Write + Send {
    /// Called after each case, with what the case adds to each of [`TestLimits::sums`].
    fn end_case(&mut self, _added: &[u64]) -> io::Result<()> {
        Ok(())
    }
}

impl<F: FnMut(&[u8]) -> io::Result<()> + Send> CaseWriter for WriteWith<F> {}
impl CaseWriter for Vec<u8> {}
impl CaseWriter for Sink {}

/// Cases, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CaseRange {
    pub first: u64,
    /// With `None`, the range goes to the end of the input.
    pub last: Option<u64>,
}

impl CaseRange {
    pub const ALL: Self = Self { first: 1, last: None };

    pub fn only(case: u64) -> Self {
        Self { first: case, last: Some(case) }
    }

    /// The number of cases in the range, for an input of `total` cases. `None` if the range reaches past the last case.
    pub fn len_within(self, total: u64) -> Option<u64> {
        let fits = self == Self::ALL || self.last.unwrap_or(self.first) <= total;
        fits.then(|| self.last.unwrap_or(total) - (self.first - 1))
    }
}

/// What one test may hold.
#[derive(Debug, Clone)]
pub struct TestLimits {
    pub cases: u64,
    /// The lines of one case, if all cases have as many. Otherwise cutting calls [`CaseWriter::end_case`].
    pub lines_per_case: Option<u64>,
    /// Each sum over the cases that has a limit: what is added up, and the most that the sum may be.
    pub sums: Vec<(String, u64)>,
}
