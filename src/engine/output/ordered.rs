//! Writing the workers' buffers in the order of their chunks, in bounded memory.

use std::collections::BTreeMap;
use std::io::{BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

use super::Answers;
use crate::Error;
use crate::host::sync::lock;

/// Bytes that may wait for their turn, for each worker.
const BACKLOG_EACH: usize = 2 << 20;
/// Less text than this is copied to wait, and the worker keeps its warm buffer.
const SMALL: usize = 4096;

/// A buffered writer that takes numbered pieces in any order.
///
/// Whoever delivers the piece that is due writes it, and any that were waiting behind it. The
/// others leave theirs and go on, until the backlog is full.
pub struct OrderedWriter<'a> {
    writer: Mutex<BufWriter<&'a mut (dyn Write + Send)>>,
    queue: Mutex<Queue>,
    progressed: Condvar,
    closed: AtomicBool,
    backlog_limit: usize,
}

#[derive(Default)]
struct Queue {
    due: usize,
    waiting: BTreeMap<usize, (Answers, Result<(), Error>)>,
    backlog: usize,
    blocked: usize,
    spare: Vec<Answers>,
    failure: Option<Error>,
}

impl<'a> OrderedWriter<'a> {
    /// Writes to `writer` for so many `workers`.
    pub fn new(writer: &'a mut (dyn Write + Send), workers: usize) -> Self {
        Self {
            writer: Mutex::new(BufWriter::with_capacity(32 << 10, writer)),
            queue: Mutex::default(),
            progressed: Condvar::new(),
            closed: AtomicBool::new(false),
            backlog_limit: BACKLOG_EACH * workers,
        }
    }

    /// Whether further pieces would be dropped.
    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }

    /// Delivers piece `index`, and leaves `answers` empty. If `outcome` is an error, the piece is
    /// the last to be written.
    pub fn deliver(&self, index: usize, answers: &mut Answers, outcome: Result<(), Error>) {
        let mut queue = lock(&self.queue);
        while index != queue.due && queue.backlog > self.backlog_limit && !self.is_closed() {
            queue.blocked += 1;
            queue = self.progressed.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue.blocked -= 1;
        }
        if index == queue.due && !self.is_closed() {
            drop(queue);
            self.write_from(answers, outcome);
        } else if !self.is_closed() {
            let small = answers.text().len() < SMALL;
            let piece =
                if small { answers.copy() } else { std::mem::replace(answers, queue.spare.pop().unwrap_or_default()) };
            queue.backlog += piece.footprint();
            queue.waiting.insert(index, (piece, outcome));
        }
        answers.clear();
    }

    fn write_from(&self, first: &Answers, mut outcome: Result<(), Error>) {
        let mut waited: Option<Answers> = None;
        loop {
            let written = lock(&self.writer).write_all(waited.as_ref().unwrap_or(first).text());
            let mut queue = lock(&self.queue);
            if let Err(error) = written.map_err(Error::Write).and(outcome) {
                queue.failure = Some(error);
                drop(queue);
                return self.close();
            }
            if let Some(piece) = waited {
                queue.backlog -= piece.footprint();
                queue.spare.extend((piece.text().len() >= SMALL).then_some(piece));
            }
            queue.due += 1;
            if queue.blocked > 0 {
                self.progressed.notify_all();
            }
            let due = queue.due;
            let Some((piece, its_outcome)) = queue.waiting.remove(&due) else { return };
            (waited, outcome) = (Some(piece), its_outcome);
        }
    }

    fn close(&self) {
        let _queue = lock(&self.queue);
        self.closed.store(true, Ordering::Release);
        self.progressed.notify_all();
    }

    /// Flushes the writer, and gives the first failure in the order of the pieces.
    pub fn finish(self) -> Result<(), Error> {
        let failure = lock(&self.queue).failure.take();
        let mut writer = self.writer.into_inner().unwrap_or_else(PoisonError::into_inner);
        let flushed = if matches!(failure, Some(Error::Write(_))) { Ok(()) } else { writer.flush() };
        // Dropping the writer whole would try a failed write again.
        drop(writer.into_parts());
        flushed.map_err(Error::Write).and(failure.map_or(Ok(()), Err))
    }
}

/// Held by each worker, so that its panic doesn't leave the others waiting for its piece.
pub struct AbandonOnPanic<'a, 'b>(pub &'a OrderedWriter<'b>);

impl Drop for AbandonOnPanic<'_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.close();
        }
    }
}
