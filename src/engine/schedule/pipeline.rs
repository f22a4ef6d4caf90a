//! Scheduling: every worker takes a chunk through three steps, and only the second is in order.

use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use super::{Pool, wait_until};
use crate::engine::input::{Chunk, ChunkBuffer, Chunks, Ending};
use crate::engine::output::{AbandonOnPanic, Answers, OrderedWriter};
use crate::engine::position::Extent;
use crate::host::sync::lock;
use crate::{Error, Stats};

/// What to do with the chunks of an input.
pub trait Job: Sync {
    /// One thread's buffers.
    type Buffers: Send;
    /// What each chunk passes on to the next.
    type State: Send;

    fn buffers(&self) -> Self::Buffers;

    /// The state before the first chunk.
    fn start(&self) -> Self::State;

    /// Whether a scan keeps numbers. Without them, much more text fits the cache.
    fn keeps_values(&self) -> bool;

    /// In parallel, knowing nothing of what came before.
    fn scan(&self, buffers: &mut Self::Buffers, text: &[u8]);

    /// In order, one chunk at a time, so it must be quick. After an error no later chunk is
    /// joined, but this one is still finished.
    fn join(
        &self,
        buffers: &mut Self::Buffers,
        context: JobContext<'_, '_>,
        state: &mut Self::State,
    ) -> Result<(), Error>;

    /// In parallel again.
    fn finish(&self, buffers: &mut Self::Buffers, context: JobContext<'_, '_>) -> Result<(), Error>;
}

/// What a step of a [`Job`] works on.
pub struct JobContext<'a, 'b> {
    pub chunk: &'a mut Chunk<'b>,
    pub answers: &'a mut Answers,
    /// The thread's number.
    pub thread: usize,
    /// Whether the run was given up, so that nothing should be waited for.
    pub abandoned: &'a dyn Fn() -> bool,
    /// Time in `join` that was not serial after all.
    pub shared_time: &'a mut std::time::Duration,
}

struct Pipeline<'a, 'b, J: Job> {
    job: &'a J,
    chunks: &'a Chunks<'b>,
    output: OrderedWriter<'a>,
    /// The chunk whose turn it is to be joined.
    turn: AtomicUsize,
    /// No further chunk will be joined.
    ended: AtomicBool,
    joined: Mutex<Joined<J::State>>,
}

struct Joined<S> {
    state: S,
    extent: Extent,
    stats: Stats,
}

/// What one thread keeps from chunk to chunk.
struct Worker<B> {
    buffers: B,
    text: ChunkBuffer,
    answers: Answers,
}

pub fn run<J: Job>(
    job: &J,
    chunks: &Chunks<'_>,
    pool: &Pool,
    writer: &mut (dyn Write + Send),
) -> Result<(Stats, J::State), Error> {
    let pipeline = Pipeline {
        job,
        chunks,
        output: OrderedWriter::new(writer, pool.threads()),
        turn: AtomicUsize::new(0),
        ended: AtomicBool::new(false),
        joined: Mutex::new(Joined { state: job.start(), extent: Extent::default(), stats: Stats::default() }),
    };
    let new_worker = || Worker { buffers: job.buffers(), text: ChunkBuffer::default(), answers: Answers::default() };
    let mut first = new_worker();
    if pipeline.take_chunk(&mut first, 0) && !pipeline.is_over() {
        let first = Mutex::new(Some(first));
        pool.on_each_thread(|thread| {
            let _guard = AbandonOnPanic(&pipeline.output);
            let mut worker = lock(&first).take().unwrap_or_else(new_worker);
            while !pipeline.is_over() && pipeline.take_chunk(&mut worker, thread) {}
        })?;
    }
    pipeline.output.finish()?;
    let joined = pipeline.joined.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok((joined.stats, joined.state))
}

impl<J: Job> Pipeline<'_, '_, J> {
    fn is_over(&self) -> bool {
        self.ended.load(Ordering::Acquire) || self.output.is_closed()
    }

    /// False if there was no chunk left to do.
    fn take_chunk(&self, worker: &mut Worker<J::Buffers>, thread: usize) -> bool {
        let Worker { buffers, text, answers } = worker;
        let Some(mut chunk) = self.chunks.next(text) else { return false };
        let chunk = &mut chunk;
        self.job.scan(buffers, chunk.text);

        let my_turn = || self.turn.load(Ordering::Acquire) == chunk.index;
        wait_until(|| my_turn() || self.is_over());
        if !my_turn() {
            return false;
        }
        let (start, abandoned, shared_time) = (Instant::now(), &|| self.output.is_closed(), &mut Default::default());
        let mut joined = lock(&self.joined);
        chunk.follow(&mut joined.extent);
        let outcome =
            self.job.join(buffers, JobContext { chunk, answers, thread, abandoned, shared_time }, &mut joined.state);
        joined.stats.bytes += chunk.text.len() as u64;
        joined.stats.serial += start.elapsed().saturating_sub(*shared_time);
        drop(joined);
        if outcome.is_ok() && matches!(chunk.ending, Ending::More) {
            self.turn.store(chunk.index + 1, Ordering::Release);
        } else {
            self.ended.store(true, Ordering::Release);
        }

        let finished = self.job.finish(buffers, JobContext { chunk, answers, thread, abandoned, shared_time });
        chunk.release();
        self.output.deliver(chunk.index, answers, finished.and(outcome));
        true
    }
}
