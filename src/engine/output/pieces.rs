//! Writing a text whose pieces any thread can make.

use std::io::Write;
use std::iter::Peekable;
use std::marker::PhantomData;
use std::sync::Mutex;
use std::task::Poll;
use std::time::Duration;

use super::answers::Answers;
use crate::engine::error::Error;
use crate::engine::schedule::{self, Stages};
use crate::host::{Pool, Region, lock};

/// Has `format` turn each of `pieces` into text, on all threads, and writes that in order. Each thread has an `S` of its own.
pub fn write_pieces<P: Send, S: Default + Send>(
    pool: &Pool,
    writer: &mut (dyn Write + Send),
    pieces: impl Iterator<Item = P> + Send,
    format: impl Fn(P, &mut S, &mut Answers) + Sync,
) -> Result<(), Error> {
    let pieces = Mutex::new(pieces.peekable());
    let writer = Mutex::new(writer);
    let outcome = Mutex::new(Ok(()));
    let writing = Writing { pieces, format, writer, outcome, scratch: PhantomData };
    schedule::run(&writing, 1, pool);
    std::mem::replace(&mut *lock(&writing.outcome), Ok(()))
}

/// One lane, whose chunks are the pieces.
struct Writing<'a, I: Iterator, F, S> {
    pieces: Mutex<Peekable<I>>,
    format: F,
    writer: Mutex<&'a mut (dyn Write + Send)>,
    outcome: Mutex<Result<(), Error>>,
    scratch: PhantomData<fn() -> S>,
}

impl<P: Send, S: Default + Send, I: Iterator<Item = P> + Send, F: Fn(P, &mut S, &mut Answers) + Sync> Stages
    for Writing<'_, I, F, S>
{
    type Source = ();
    type Slot = Option<P>;
    type Scratch = S;

    fn slot(&self) -> Option<P> {
        None
    }

    fn scratch(&self, _: usize) -> S {
        S::default()
    }

    fn open(&self, _: usize) -> Result<((), Option<usize>), Error> {
        Ok(((), None))
    }

    fn read(&self, (): &(), piece: &mut Option<P>) -> bool {
        let mut pieces = lock(&self.pieces);
        *piece = pieces.next();
        pieces.peek().is_some()
    }

    fn finish(&self, (): &(), piece: &mut Option<P>, scratch: &mut S, text: &mut Answers) -> Poll<Result<(), Error>> {
        piece.take().into_iter().for_each(|piece| (self.format)(piece, scratch, text));
        Poll::Ready(Ok(()))
    }

    fn write(&self, (): &(), text: &[u8]) -> Result<Option<Region>, Error> {
        lock(&self.writer).write_all(text).map(|()| None).map_err(Error::Write)
    }

    fn close(&self, _: Option<()>, outcome: Result<(), Error>, _: Duration) -> bool {
        *lock(&self.outcome) = outcome.and_then(|()| lock(&self.writer).flush().map_err(Error::Write));
        true
    }
}
