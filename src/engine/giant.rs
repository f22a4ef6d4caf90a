//! How a problem shares one very large case among the threads.

use super::math::Factorials;
use super::output::Answers;
use super::scan::Kernel;
use crate::host::Pool;
use crate::host::memory::OutOfMemory;

/// The circumstances of a giant case.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct GiantSetup {
    /// The case's `N`. The input may have fewer piles than it claims, so allocate memory as they arrive.
    pub piles: u64,
    /// The number of threads.
    pub threads: usize,
    /// The kernel in use.
    pub kernel: Kernel,
}

/// A problem's own way to solve a giant case.
pub trait Giant: Send + Sync {
    /// Takes `piles`, which start at place `first` of the case. Pieces come in any order.
    fn take(&self, worker: usize, first: u64, piles: &[u64]) -> Result<(), OutOfMemory>;

    /// Appends the answer, once every pile was taken. The table reaches the number of piles.
    fn answer(&self, factorials: &Factorials, pool: &Pool, answers: &mut Answers);
}

/// Starts each giant of a run.
pub type GiantMaker = Box<dyn Fn(GiantSetup) -> Box<dyn Giant> + Sync>;
