//! Runs a [`Job`] on the chunks of text inputs, by giving its steps to the scheduler.

use std::sync::{Mutex, PoisonError};
use std::task::Poll;
use std::time::{Duration, Instant};

use super::error::Error;
use super::input::{Chunk, ChunkBuffer, Chunks, Decoding, Inputs, Kept};
use super::output::{Answers, Buffered, Destination};
use super::position::Extent;
use super::schedule::{self, Joined, Stages};
use super::{Engine, Stats};
use crate::host::threads::timed_serial;
use crate::host::{Region, lock};

/// What to do with the chunks of an input. [`Stages`] says when each step runs.
pub trait Job: Sync {
    /// One chunk's buffers.
    type Buffers: Send;
    /// One worker's memory.
    type Scratch: Default + Send;
    /// What each chunk passes on to the next.
    type State: Send;
    /// What is found out about an input.
    type Outcome;

    fn buffers(&self) -> Self::Buffers;

    /// The state before the first chunk.
    fn start(&self) -> Self::State;

    fn keeps(&self) -> Kept {
        Kept::Numbers
    }

    /// Scans a chunk on any thread. The first chunk comes with no text, since `join` must scan it from after `T`.
    fn scan(&self, buffers: &mut Self::Buffers, text: &[u8]);

    /// Joins a chunk to those before it, in order. After an error, or after setting [`Joined::is_last`], no later chunk
    /// is joined, but this one is still finished.
    fn join(&self, buffers: &mut Self::Buffers, state: &mut Self::State, turn: &mut Turn<'_>) -> Result<(), Error>;

    fn finish(&self, buffers: &mut Self::Buffers, context: JobContext<'_, Self::Scratch>) -> Poll<Result<(), Error>>;

    fn is_ready(&self, _buffers: &Self::Buffers) -> bool {
        true
    }

    /// Makes the input's outcome from the state after its last chunk.
    fn outcome(&self, state: Self::State, stats: Stats) -> Self::Outcome;
}

/// A chunk whose turn it is to be joined.
pub struct Turn<'a> {
    pub chunk: Chunk<'a>,
    pub is_first: bool,
    pub joined: Joined,
}

/// What [`Job::finish`] works with.
pub struct JobContext<'a, S> {
    pub chunk: &'a Chunk<'a>,
    pub answers: &'a mut Answers,
    pub scratch: &'a mut S,
    /// No two workers have the same number at once.
    pub worker: usize,
    /// See [`Stats::serial_giants`].
    pub serial: &'a mut Duration,
}

struct Pipeline<'a, 'b, J: Job> {
    job: &'a J,
    engine: &'a Engine,
    inputs: Inputs<'a, 'b>,
    decoding: Decoding,
    output: Mutex<Buffered<'a, J::Outcome>>,
}

struct OpenInput<'a, S> {
    chunks: Chunks<'a>,
    /// The job's state, and the text that has been joined.
    joined: Mutex<(S, Extent)>,
    stats: Mutex<Stats>,
    start: Instant,
}

struct ChunkSlot<B> {
    text: ChunkBuffer,
    buffers: B,
    is_first: bool,
    fault: Option<Error>,
    /// What this chunk adds to the statistics of its input.
    stats: Stats,
}

impl Engine {
    /// Takes `inputs` through `job`, several at a time.
    pub(crate) fn run<J: Job>(
        &self,
        job: &J,
        inputs: Inputs<'_, '_>,
        decoding: Decoding,
        destination: &mut dyn Destination<J::Outcome>,
    ) {
        let pipeline = Pipeline { job, engine: self, inputs, decoding, output: Mutex::new(Buffered::new(destination)) };
        schedule::run(&pipeline, inputs.count, &self.pool);
    }
}

impl<'b, J: Job> Stages for Pipeline<'_, 'b, J> {
    type Source = OpenInput<'b, J::State>;
    type Slot = ChunkSlot<J::Buffers>;
    type Scratch = (usize, J::Scratch);

    fn slot(&self) -> Self::Slot {
        let (text, stats) = Default::default();
        ChunkSlot { text, buffers: self.job.buffers(), is_first: false, fault: None, stats }
    }

    fn scratch(&self, worker: usize) -> Self::Scratch {
        (worker, J::Scratch::default())
    }

    fn open(&self, lane: usize) -> Result<(Self::Source, Option<usize>), Error> {
        let start = Instant::now();
        let input = (self.inputs.open)(lane)?;
        let mut chunks = Chunks::new(input, self.decoding, self.engine.tuning.chunk, &self.engine.pool)?;
        chunks.fit_slices_to_cache(self.job.keeps());
        let count = chunks.count();
        let joined = Mutex::new((self.job.start(), Extent::default()));
        Ok((OpenInput { chunks, joined, stats: Mutex::default(), start }, count))
    }

    fn read(&self, input: &Self::Source, slot: &mut Self::Slot) -> bool {
        timed_serial(&mut slot.stats.serial_read, || input.chunks.read(&mut slot.text))
    }

    fn scan(&self, input: &Self::Source, index: usize, slot: &mut Self::Slot) {
        let chunk = input.chunks.load(index, &mut slot.text);
        slot.is_first = index == 0;
        self.job.scan(&mut slot.buffers, if slot.is_first { &[] } else { chunk.text });
    }

    fn join(&self, input: &Self::Source, slot: &mut Self::Slot) -> Joined {
        let chunk = input.chunks.chunk(&mut slot.text);
        slot.stats.bytes = chunk.text.len() as u64;
        let mut turn = Turn { chunk, is_first: slot.is_first, joined: Joined::default() };
        slot.fault = timed_serial(&mut slot.stats.serial, || {
            let (state, extent) = &mut *lock(&input.joined);
            turn.chunk.follow(extent);
            self.job.join(&mut slot.buffers, state, &mut turn).err()
        });
        Joined { is_last: turn.joined.is_last || slot.fault.is_some() || turn.chunk.is_last(), ..turn.joined }
    }

    fn finish(
        &self,
        input: &Self::Source,
        slot: &mut Self::Slot,
        (worker, scratch): &mut Self::Scratch,
        answers: &mut Answers,
    ) -> Poll<Result<(), Error>> {
        let chunk = &input.chunks.chunk(&mut slot.text);
        let context = JobContext { chunk, answers, scratch, worker: *worker, serial: &mut slot.stats.serial_giants };
        self.job.finish(&mut slot.buffers, context).map(|finished| {
            if chunk.is_last() || slot.fault.is_some() {
                chunk.release_all()
            } else {
                chunk.release()
            }
            lock(&input.stats).add(std::mem::take(&mut slot.stats));
            finished.and(slot.fault.take().map_or(Ok(()), Err))
        })
    }

    fn is_ready(&self, slot: &Self::Slot) -> bool {
        self.job.is_ready(&slot.buffers)
    }

    fn write(&self, input: &Self::Source, text: &[u8]) -> Result<Option<Region>, Error> {
        let mut stats = Stats::default();
        let written = timed_serial(&mut stats.serial_write, || lock(&self.output).write(text));
        lock(&input.stats).add(stats);
        written.map_err(Error::Write)
    }

    fn close(&self, input: Option<Self::Source>, outcome: Result<(), Error>, scheduling: Duration) -> bool {
        let outcome = match input {
            Some(OpenInput { chunks, joined, stats, start }) => chunks.verify(outcome).map(|()| {
                let mut stats = *lock(&stats);
                timed_serial(&mut stats.serial_read, || drop(chunks));
                stats.elapsed = start.elapsed();
                // The scheduler's time covers all open inputs together, so it may exceed this input's own.
                stats.serial = stats.elapsed.min(stats.serial + scheduling);
                self.job.outcome(joined.into_inner().unwrap_or_else(PoisonError::into_inner).0, stats)
            }),
            None => Err(outcome.expect_err("it could not be opened")),
        };
        lock(&self.output).end(outcome).is_continue()
    }
}
