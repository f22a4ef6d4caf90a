//! The parallel engine: bytes to chunks to numbers to cases to ordered text.

pub mod cases;
mod error;
#[cfg(feature = "judge")]
mod format;
pub mod input;
pub mod lanes;
pub mod math;
pub mod output;
pub mod pipeline;
mod position;
mod problem;
pub mod scan;
pub mod schedule;
pub mod solve;
pub mod tally;

use std::num::NonZeroUsize;
use std::time::Duration;

pub use self::cases::Layout;
#[cfg(feature = "judge")]
pub use self::error::Rejection;
pub use self::error::{Cause, Error, Fault, Field, MAX_PILES, MOST_COUNTED, counted};
#[cfg(feature = "judge")]
pub use self::format::{
    CaseRange, CaseWriter, Cutter, GeneratorOptions, Limit, NamedTest, Strictness, Summary, TestLimits, Variable,
    find_profile,
};
pub use self::input::{Input, Scanner};
pub use self::lanes::Kernel;
use self::math::SharedFactorials;
pub use self::math::{Factorials, SplitMix64};
pub use self::output::Answers;
pub use self::position::{Extent, Position};
#[cfg(feature = "judge")]
pub use self::problem::scanned_for;
pub use self::problem::{Batch, Giant, GiantMaker, GiantSetup, Problem, Workspace};
#[cfg(feature = "judge")]
use crate::host::Outcome;
use crate::host::Pool;

/// Solves inputs, one after another, with one pool of threads and one factorial table.
///
/// ```
/// use stonemill::problems::ankgame::Ankgame;
/// use stonemill::{Engine, Input};
///
/// let mut engine = Engine::new().with_threads(2);
/// let mut answers = Vec::new();
/// let stats = engine.solve(&Ankgame, Input::reader(&b"2\n3\n1 1 2\n2\n2 3\n"[..]), &mut answers)?;
/// assert_eq!(answers, b"2\n2\n");
/// assert_eq!((stats.cases, engine.largest_factorial()), (2, 3));
/// # Ok::<(), stonemill::Error>(())
/// ```
#[derive(Debug)]
pub struct Engine {
    pool: Pool,
    kernel: Kernel,
    tuning: Tuning,
    factorials: SharedFactorials,
}

/// Sizes that change speed and memory, and never an answer.
#[derive(Debug, Clone, Copy)]
pub struct Tuning {
    /// The usual bytes of text in a chunk. Text in memory is cut into chunks of half to four times as many.
    pub chunk: usize,
    /// A case of this many piles is shared among the threads.
    pub giant: u64,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { chunk: 256 << 10, giant: 1 << 19 }
    }
}

/// What a run did.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Stats {
    /// Bytes of text, after decompression.
    pub bytes: u64,
    /// Cases answered.
    pub cases: u64,
    /// The time from start to end.
    pub elapsed: Duration,
    /// Time spent joining chunks in order and handing them out, which more threads would not shorten.
    pub serial: Duration,
    /// Time spent reading a stream, or on decompression that only one thread could do.
    pub serial_read: Duration,
    /// Time spent writing the answers in order. Filling a file on several threads is not counted.
    pub serial_write: Duration,
    /// Time that one thread spent alone on very large cases, and on growing the factorial table.
    pub serial_giants: Duration,
}

impl Stats {
    pub(crate) fn add(&mut self, more: Self) {
        self.bytes += more.bytes;
        self.cases += more.cases;
        self.elapsed += more.elapsed;
        self.serial += more.serial;
        self.serial_read += more.serial_read;
        self.serial_write += more.serial_write;
        self.serial_giants += more.serial_giants;
    }
}

impl Engine {
    /// An engine with a thread for each core and the fastest kernel. A thread starts when there
    /// is work for it.
    pub fn new() -> Self {
        Self {
            pool: Pool::new(None),
            kernel: Kernel::best(),
            tuning: Tuning::default(),
            factorials: Default::default(),
        }
    }

    /// Uses this many threads, or one for each core if `threads` is 0. Under `ulimit -v` there may be fewer.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { pool: Pool::new(NonZeroUsize::new(threads)), ..self }
    }

    /// Scans and counts with `kernel`.
    #[must_use]
    pub fn with_kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    #[cfg(any(test, fuzzing))]
    pub(crate) fn with_tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.pool.threads()
    }

    /// The engine's threads, for other work between two runs.
    pub(crate) fn pool(&self) -> &Pool {
        &self.pool
    }

    /// Works on up to `workers` of `items` at once, and passes the results to `each` in order. Each worker has an
    /// engine of its own, with a share of this one's threads. After an error no more work begins.
    #[cfg(feature = "judge")]
    pub(crate) fn in_order<I, T: Send>(
        &self,
        workers: usize,
        items: impl ExactSizeIterator<Item = I> + Send,
        work: impl Fn(&mut Self, I) -> Outcome<T> + Sync,
        each: impl FnMut(T) -> Outcome + Send,
    ) -> Outcome {
        let workers = workers.min(items.len()).max(1);
        let engine = || Ok(Self::new().with_kernel(self.kernel).with_threads(self.threads().div_ceil(workers)));
        Pool::new(NonZeroUsize::new(workers)).map_in_order(workers, items, engine, work, each)
    }

    /// The kernel that scans and counts.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The largest n whose factorial is in the table: the largest N of the inputs so far.
    pub fn largest_factorial(&self) -> u64 {
        self.factorials.largest()
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}
