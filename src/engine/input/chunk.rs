//! One chunk: its text, its place in the input, and what follows it.

use std::io;

use super::memory::Memory;
use crate::engine::error::{Cause, Error, Fault};
use crate::engine::position::{Extent, Position};

/// What is known of a chunk beside its text.
#[derive(Debug, Default)]
pub(super) struct ChunkNotes {
    pub ending: Ending,
    /// The lines and columns that this chunk covers. They are counted at once for copied text, which cannot be read
    /// again. For text in memory they are counted only after a fault.
    pub own: Extent,
    pub before: Extent,
}

/// What follows a chunk.
#[derive(Debug, Default)]
pub(super) enum Ending {
    /// Another chunk.
    #[default]
    More,
    /// Another chunk, but the pipe is idle and it may take a long time.
    Paused,
    /// The end of the input.
    End,
    /// Compressed data that is damaged in this way.
    Damaged(String),
    /// A read that failed.
    Failed(io::Error),
}

impl Ending {
    pub fn is_last(&self) -> bool {
        !matches!(self, Self::More | Self::Paused)
    }
}

/// A place in the input, which stays known after its chunk has gone.
#[derive(Debug, Clone, Copy)]
pub enum Bookmark {
    Offset(usize),
    After(Extent),
}

impl Bookmark {
    /// The place after `text`, which starts at this one.
    pub fn after(self, text: &[u8]) -> Self {
        match self {
            Self::Offset(offset) => Self::Offset(offset + text.len()),
            Self::After(extent) => Self::After(extent.then(Extent::of(text))),
        }
    }
}

/// Whole words of the input.
pub struct Chunk<'a> {
    pub text: &'a [u8],
    /// Where the text lies, unless it is a copy.
    pub(super) origin: Option<(&'a Memory<'a>, usize)>,
    pub(super) notes: &'a mut ChunkNotes,
}

impl Chunk<'_> {
    /// Whether the input ends here, well or not.
    pub fn is_last(&self) -> bool {
        self.notes.ending.is_last()
    }

    /// Whether the input is a pipe that has become idle after this chunk.
    pub fn is_paused(&self) -> bool {
        matches!(self.notes.ending, Ending::Paused)
    }

    /// Records where this chunk starts, and advances the position past it. Call it on the chunks in order, before
    /// [`Chunk::fault`].
    pub fn follow(&mut self, so_far: &mut Extent) {
        if self.origin.is_none() {
            self.notes.before = *so_far;
            *so_far = so_far.then(self.notes.own);
        }
    }

    /// Releases mapped pages up to this chunk.
    pub fn release(&self) {
        if let Some((memory, offset)) = self.origin {
            memory.finished(offset..offset + self.text.len());
        }
    }

    /// Releases all mapped pages, when no chunk is to follow.
    pub fn release_all(&self) {
        self.origin.inspect(|(memory, _)| memory.finished_all());
    }

    /// A fault `at` bytes into the chunk.
    pub fn fault(&self, at: usize, case: Option<u64>, cause: Cause) -> Fault {
        Fault::new(self.position(at), case, cause)
    }

    /// The line and column `at` bytes into the chunk. It may have to count all lines before.
    pub fn position(&self, at: usize) -> Position {
        self.position_of(self.bookmark(at))
    }

    /// The place `at` bytes into the chunk.
    pub fn bookmark(&self, at: usize) -> Bookmark {
        let start = self.origin.map_or(Bookmark::After(self.notes.before), |(_, offset)| Bookmark::Offset(offset));
        start.after(&self.text[..at])
    }

    /// The line and column of a place in this chunk or an earlier one.
    pub fn position_of(&self, bookmark: Bookmark) -> Position {
        let before = match (bookmark, self.origin) {
            (Bookmark::After(extent), _) => extent,
            (Bookmark::Offset(offset), origin) => {
                (0..offset).step_by(1 << 18).fold(Extent::default(), |extent, start| {
                    let memory = origin.expect("only memory has offsets").0;
                    let stretch = start..offset.min(start + (1 << 18));
                    let own = Extent::of(&memory.text()[stretch.clone()]);
                    memory.finished(stretch);
                    extent.then(own)
                })
            }
        };
        before.end()
    }

    /// The error that ends the input here, if one does. `cases` holds the counts expected and found.
    pub fn interruption(&mut self, cases: Option<(u64, u64)>) -> Option<Error> {
        match std::mem::replace(&mut self.notes.ending, Ending::End) {
            Ending::Failed(error) => Some(Error::Read(error)),
            Ending::Damaged(detail) => Some(self.fault(self.text.len(), None, Cause::Damaged { detail, cases }).into()),
            ending => {
                self.notes.ending = ending;
                None
            }
        }
    }
}
