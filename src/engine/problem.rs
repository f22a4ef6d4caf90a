//! The trait that puts a problem on the engine.

use std::ops::Range;

use super::cases::{Layout, Scanned, most_piles};
use super::lanes::{Kernel, widen};
use super::math::Factorials;
use super::output::Answers;
use super::scan::Bits;
use crate::host::Pool;
use crate::host::memory::OutOfMemory;

/// A problem whose input is `T` and then `T` cases of positive numbers.
///
/// The engine reads, checks, schedules and writes. The problem only answers one case.
///
/// ```
/// use stonemill::{Engine, Input, Layout, Problem, Workspace};
///
/// struct Nim;
///
/// impl Problem for Nim {
///     const LAYOUT: Layout = Layout::Counted;
///     type Scratch = ();
///
///     fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
///         let sum = piles.iter().fold(0, |sum, pile| sum ^ pile);
///         work.answers.word(if sum == 0 { "Second" } else { "First" });
///     }
/// }
///
/// let mut answers = Vec::new();
/// Engine::new().solve(&Nim, Input::bytes(b"2  3 1 2 3  2 5 4"), &mut answers)?;
/// assert_eq!(answers, b"Second\nFirst\n");
/// # Ok::<(), stonemill::Error>(())
/// ```
pub trait Problem: Sync {
    /// How numbers make up cases.
    const LAYOUT: Layout;

    /// Whether [`Workspace::factorials`] must reach N!.
    const NEEDS_FACTORIALS: bool = false;

    /// Memory that each thread keeps from case to case.
    type Scratch: Default + Send;

    /// Appends the answer to one case. There is at least one pile, and none is 0.
    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, Self::Scratch>);

    // The rest are optional. The built-in games use them for speed.

    /// With a fixed layout: only each pile's parity matters, so `solve` may get 1 or 2 for it.
    const PARITIES_ONLY: bool = false;

    /// With a counted layout: a chunk of small numbers may be *narrow*, which means that they are kept as `u32`. That is
    /// quicker to scan and to read. Its piles go to the methods with `narrow` in their names.
    const TAKES_NARROW: bool = false;

    /// The memory that each pile of a giant case takes, beside its place in the factorial table.
    const GIANT_BYTES_A_PILE: u64 = size_of::<u64>() as u64;

    /// Answers whole cases of one chunk.
    #[inline]
    fn solve_batch(&self, batch: Batch<'_>, work: &mut Workspace<'_, Self::Scratch>) {
        for &header in batch.headers {
            self.solve(batch.piles(header), work);
        }
    }

    /// Answers the whole cases in `range`, given only which piles are odd.
    fn solve_parities(&self, odd: &Bits, range: Range<usize>, work: &mut Workspace<'_, Self::Scratch>) {
        for piles in piles_with_parities(odd, range).chunks(Self::LAYOUT.group()) {
            self.solve(piles, work);
        }
    }

    /// Answers a case that lies in several chunks.
    fn solve_pieces(&self, pieces: &[&[u64]], work: &mut Workspace<'_, Self::Scratch>) {
        self.solve(&pieces.concat(), work);
    }

    /// [`Problem::solve_batch`] for a narrow chunk. See [`Problem::TAKES_NARROW`].
    fn solve_narrow_batch(&self, batch: Batch<'_, u32>, work: &mut Workspace<'_, Self::Scratch>) {
        for &header in batch.headers {
            self.solve_narrow_pieces(&[batch.piles(header)], work);
        }
    }

    /// [`Problem::solve_pieces`] for a case that lies wholly in narrow chunks.
    fn solve_narrow_pieces(&self, pieces: &[&[u32]], work: &mut Workspace<'_, Self::Scratch>) {
        self.solve(&widen(&pieces.concat()), work);
    }

    /// A way to share each very large case among the threads. With `None`, its piles are gathered and passed to
    /// `solve`.
    fn giants(&self) -> Option<GiantMaker> {
        None
    }
}

/// What the engine scans of each number for `P`.
pub fn scanned_for<P: Problem>() -> Scanned {
    match P::LAYOUT.fixed_len() {
        _ if P::PARITIES_ONLY => Scanned::Parities,
        None if P::TAKES_NARROW => Scanned::Narrowest,
        _ => Scanned::Wide,
    }
}

/// Makes piles of 1 and 2 that have the parities in `range`.
pub(super) fn piles_with_parities(odd: &Bits, range: Range<usize>) -> Vec<u64> {
    range.map(|index| 2 - u64::from(odd.get(index))).collect()
}

/// What a [`Problem`] works with.
#[derive(Debug)]
#[non_exhaustive]
pub struct Workspace<'a, S> {
    /// Where the answer goes.
    pub answers: &'a mut Answers,
    /// This thread's own memory.
    pub scratch: &'a mut S,
    /// The shared table. See [`Problem::NEEDS_FACTORIALS`].
    pub factorials: &'a Factorials,
    /// The kernel in use. See [`Kernel::enable`].
    pub kernel: Kernel,
}

/// Consecutive cases that each start with their `N`. The numbers are `u32` in a narrow chunk.
#[derive(Debug, Clone, Copy)]
pub struct Batch<'a, N = u64> {
    /// A chunk's numbers, and padding after them.
    pub(crate) numbers: &'a [N],
    /// The place of each case's `N`.
    pub(crate) headers: &'a [u32],
}

impl<'a, N: Copy + Into<u64>> Batch<'a, N> {
    /// The place of each case's `N`, which the other methods take as `header`.
    #[inline(always)]
    pub fn headers(&self) -> &'a [u32] {
        self.headers
    }

    /// A case's `N` and the numbers after it, which may go past the case's end. `LEN` may be up to 64. Loading a fixed
    /// number of piles spares small cases a branch on their length.
    #[inline(always)]
    pub fn start<const LEN: usize>(&self, header: u32) -> &'a [N; LEN] {
        self.numbers[header as usize..].first_chunk().expect("the numbers are padded")
    }

    /// The most piles in any case, or 0.
    #[inline(always)]
    pub fn longest(&self) -> u64 {
        most_piles(self.numbers, self.headers)
    }

    /// The numbers of all the cases, each `N` too.
    #[inline(always)]
    pub fn numbers(&self) -> &'a [N] {
        let (Some(&first), Some(&last)) = (self.headers.first(), self.headers.last()) else { return &[] };
        &self.numbers[first as usize..=last as usize + self.piles(last).len()]
    }

    /// A case's piles, without its `N`.
    #[inline(always)]
    pub fn piles(&self, header: u32) -> &'a [N] {
        &self.numbers[header as usize + 1..][..self.numbers[header as usize].into() as usize]
    }
}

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

    /// The same for piles of a narrow chunk. See [`Problem::TAKES_NARROW`].
    fn take_narrow(&self, worker: usize, first: u64, piles: &[u32]) -> Result<(), OutOfMemory> {
        self.take(worker, first, &widen(piles))
    }

    /// Called once every pile was taken, before the factorial table grows. What it frees lowers the peak of memory.
    fn condense(&self, _pool: &Pool) {}

    /// Appends the answer, after [`Giant::condense`]. The table reaches the number of piles.
    fn answer(&self, factorials: &Factorials, pool: &Pool, answers: &mut Answers);
}

/// Starts each giant of a run.
pub type GiantMaker = Box<dyn Fn(GiantSetup) -> Box<dyn Giant> + Sync>;
