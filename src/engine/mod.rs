//! The parallel engine: bytes to chunks to numbers to cases to ordered text.

pub mod cases;
pub mod error;
pub mod input;
pub mod math;
pub mod output;
pub mod position;
mod problem;
pub mod scan;
pub mod schedule;
mod solve;

use std::io::Write;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

pub use cases::Layout;
pub use problem::{Batch, Problem, Workspace};
pub use solve::{Giant, GiantSetup};

use self::error::Error;
use self::input::{Chunks, Decoding, Input};
use self::math::SharedFactorials;
use self::scan::Kernel;
use self::schedule::{Job, Pool};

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
    /// Bytes of text in a chunk whose numbers are kept.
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
    /// Time spent joining chunks in order, which more threads would not shorten.
    pub serial: Duration,
}

impl Engine {
    /// An engine with a thread for each core and the fastest kernel. The threads start when an
    /// input is large enough to need them.
    pub fn new() -> Self {
        Self {
            pool: Pool::new(None),
            kernel: Kernel::best(),
            tuning: Tuning::default(),
            factorials: Default::default(),
        }
    }

    /// Uses so many threads, or one for each core if it is 0. Under `ulimit -v` there may be fewer.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { pool: Pool::new(NonZeroUsize::new(threads)), ..self }
    }

    /// Scans with `kernel`.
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

    /// Its threads, for other work between two runs.
    #[cfg(feature = "cli")]
    pub(crate) fn pool(&self) -> &Pool {
        &self.pool
    }

    /// The kernel that scans.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The largest n whose factorial is in the table: the largest N of the inputs so far.
    pub fn largest_factorial(&self) -> u64 {
        self.factorials.largest()
    }

    /// Writes the answers to `input`, in order. The writer needs no buffering of its own.
    ///
    /// After [`Error::Malformed`], exactly the answers to the cases before the fault were written.
    pub fn solve<P: Problem>(
        &mut self,
        problem: &P,
        input: Input<'_>,
        mut writer: impl Write + Send,
    ) -> Result<Stats, Error> {
        // `&mut self` keeps two runs out of one pool, where each could wait for the other's threads.
        self.solve_into(problem, input, &mut writer)
    }

    fn solve_into<P: Problem>(
        &self,
        problem: &P,
        input: Input<'_>,
        writer: &mut (dyn Write + Send),
    ) -> Result<Stats, Error> {
        let (stats, state) = self.run(&solve::Solving { problem, engine: self }, input, Decoding::ALL, writer)?;
        Ok(Stats { cases: state.reader.cursor.done(), ..stats })
    }

    /// Takes `input` through `job`, and gives the state after the last chunk.
    pub(crate) fn run<J: Job>(
        &self,
        job: &J,
        input: Input<'_>,
        decoding: Decoding,
        writer: &mut (dyn Write + Send),
    ) -> Result<(Stats, J::State), Error> {
        let start = Instant::now();
        let chunks = Chunks::new(input, decoding, self.tuning.chunk * if job.keeps_values() { 1 } else { 4 })?;
        let (stats, state) = chunks.verify(schedule::run(job, &chunks, &self.pool, writer))?;
        Ok((Stats { elapsed: start.elapsed(), ..stats }, state))
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}
