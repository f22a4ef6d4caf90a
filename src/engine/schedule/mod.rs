//! Which thread does what, and when.
//!
//! Work is a row of *lanes*, one for each input, and a lane is a row of chunks. The [`board`] knows
//! how far each chunk has got. A worker asks it for the most urgent step, does that, and reports
//! back. It never waits for its turn: if there is no step, it leaves, and its thread blocks until
//! another worker finds more steps than it can take.

mod board;
mod lane;
#[cfg(test)]
mod tests;
mod worker;

use std::task::Poll;
use std::time::Duration;

pub use self::worker::run;
use super::error::Error;
use super::output::Answers;
use crate::host::Region;
use crate::host::read::most_open_inputs;

/// The steps of some work. A lane is opened, each of its chunks goes from `read` to `write`, and
/// then the lane is closed.
pub trait Stages: Sync {
    /// An open input.
    type Source: Send + Sync;
    /// The buffers of a chunk on its way, which later chunks use again.
    type Slot: Send;
    /// A worker's own memory.
    type Scratch: Send;

    fn slot(&self) -> Self::Slot;

    /// Makes a worker's memory. `worker` is below the number of threads.
    fn scratch(&self, worker: usize) -> Self::Scratch;

    /// Opens a lane, on any thread. Also returns its number of chunks, if they can be read in any order.
    fn open(&self, lane: usize) -> Result<(Self::Source, Option<usize>), Error>;

    /// Reads the next chunk of a lane whose chunks are not counted, such as a pipe. Returns whether another follows.
    fn read(&self, source: &Self::Source, slot: &mut Self::Slot) -> bool;

    /// Scans a chunk, on any thread and knowing nothing of the earlier chunks.
    fn scan(&self, _source: &Self::Source, _index: usize, _slot: &mut Self::Slot) {}

    /// Joins a chunk to the earlier ones. Only one thread does this at a time in a lane, so it must be quick.
    fn join(&self, _source: &Self::Source, _slot: &mut Self::Slot) -> Joined {
        Joined::default()
    }

    /// Finishes a chunk, on any thread. If it must wait for earlier chunks, it returns `Pending`, and is called again
    /// once [`Stages::is_ready`] is true. After an error, `answers` are the lane's last.
    fn finish(
        &self,
        source: &Self::Source,
        slot: &mut Self::Slot,
        scratch: &mut Self::Scratch,
        answers: &mut Answers,
    ) -> Poll<Result<(), Error>>;

    /// Whether a pending `finish` can go on. It is asked under the board's lock.
    fn is_ready(&self, _slot: &Self::Slot) -> bool {
        true
    }

    /// Writes a chunk's text, in the order of the lanes and their chunks. It may instead return a region, which any
    /// thread then fills with the text, before the lane is closed.
    fn write(&self, source: &Self::Source, text: &[u8]) -> Result<Option<Region>, Error>;

    /// Closes a lane, in the same order. `outcome` is its first error, and `scheduling` is how long the board was
    /// locked since the last call. Returns whether to go on to the next lane.
    fn close(&self, source: Option<Self::Source>, outcome: Result<(), Error>, scheduling: Duration) -> bool;
}

/// What the board must know of a chunk that was joined.
#[derive(Debug, Clone, Copy, Default)]
pub struct Joined {
    /// No later chunk is to be joined.
    pub is_last: bool,
    /// The memory of a giant case that begins in this chunk.
    pub begins_giant: Option<u64>,
    /// The memory of a giant case that this chunk's `finish` answers and frees.
    pub ends_giant: Option<u64>,
}

/// What bounds the work that is under way.
#[derive(Debug, Clone, Copy)]
struct Capacity {
    workers: usize,
    /// How many of the workers seem to have a core.
    cores: usize,
    /// With only one slot each, a worker could not leave a waiting chunk and take another.
    slots_a_worker: usize,
    /// Inputs that are open, each with a file descriptor.
    lanes: usize,
    /// Bytes of answers that wait to be written.
    backlog: usize,
    /// The bytes that giant cases may take together. A single one may take more.
    giants: u64,
}

impl Capacity {
    fn of(workers: usize, cores: usize) -> Self {
        Self {
            workers,
            cores,
            slots_a_worker: 4,
            lanes: (4 * workers).min(most_open_inputs()),
            backlog: workers * (2 << 20),
            giants: workers as u64 * (24 << 20),
        }
    }
}
