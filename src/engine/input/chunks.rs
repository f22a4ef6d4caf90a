//! Cutting text into numbered chunks that end between words.

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::{Damage, Decoding, Input, Memory, Reader, Source};
use crate::engine::position::Extent;
use crate::engine::scan::token::{LONGEST_WORD, separator_end};
use crate::host::sync::lock;
use crate::{Cause, Error, Fault};

/// How far to look for a separator. A word that is longer is an error wherever it is cut.
const REACH: usize = LONGEST_WORD + 8;
const CTRL_Z: u8 = 0x1a;
const PAGE: usize = 4096;

/// Hands out the chunks of one input, to any thread.
pub struct Chunks<'a> {
    supply: Supply<'a>,
    size: usize,
    drops_ctrl_z: bool,
    file: Option<(File, u64)>,
    progress: Arc<AtomicU64>,
}

enum Supply<'a> {
    Memory { memory: Memory<'a>, next: AtomicUsize },
    Stream(Mutex<Stream<'a>>),
}

struct Stream<'a> {
    /// `None` once it has ended.
    reader: Option<Reader<'a>>,
    /// The start of a word that the previous chunk could not finish.
    unfinished: Vec<u8>,
    next: usize,
}

/// A worker's room for a chunk that is read.
#[derive(Debug, Default)]
pub struct ChunkBuffer(Vec<u8>);

/// What follows a chunk.
#[derive(Debug)]
pub enum Ending {
    /// Another chunk.
    More,
    /// The end of the input.
    End,
    /// Compressed data that is damaged in this way.
    Damaged(String),
    /// A read that failed.
    Failed(io::Error),
}

/// Whole words of the input.
pub struct Chunk<'a> {
    /// Its place in the order of chunks.
    pub index: usize,
    /// The words.
    pub text: &'a [u8],
    /// What follows.
    pub ending: Ending,
    origin: Origin<'a>,
}

/// What it takes to find a line and column.
enum Origin<'a> {
    /// Lines are counted only when there is a fault.
    Memory { memory: &'a Memory<'a>, offset: usize },
    /// A stream cannot be read again, so each chunk is measured as it passes.
    Stream { own: Extent, before: Extent },
}

impl<'a> Chunks<'a> {
    /// Cuts `input` into chunks of about `size` bytes.
    pub fn new(input: Input<'a>, decoding: Decoding, size: usize) -> Result<Self, Error> {
        let Input { source, file, progress, .. } = input.decoded(decoding)?;
        let supply = match source {
            Source::Memory(memory) => Supply::Memory { memory, next: AtomicUsize::new(0) },
            Source::Stream(reader) => {
                Supply::Stream(Mutex::new(Stream { reader: Some(reader), unfinished: Vec::new(), next: 0 }))
            }
        };
        Ok(Self { supply, size: size.max(1), drops_ctrl_z: decoding.transcode, file, progress })
    }

    /// The next chunk. There is always a first, and the last one says how the input ended.
    pub fn next<'b>(&'b self, buffer: &'b mut ChunkBuffer) -> Option<Chunk<'b>> {
        match &self.supply {
            Supply::Memory { memory, next } => self.slice(memory, next.fetch_add(1, Ordering::Relaxed)),
            Supply::Stream(stream) => {
                let (index, mut text, ending) = lock(stream).read(self.size, &mut buffer.0)?;
                if matches!(ending, Ending::End) {
                    text = self.without_ctrl_z(text);
                }
                let origin = Origin::Stream { own: Extent::of(text), before: Extent::default() };
                Some(Chunk { index, text, ending, origin })
            }
        }
    }

    fn without_ctrl_z<'b>(&self, text: &'b [u8]) -> &'b [u8] {
        text.strip_suffix(&[CTRL_Z]).filter(|_| self.drops_ctrl_z).unwrap_or(text)
    }

    fn slice<'b>(&self, memory: &'b Memory<'b>, index: usize) -> Option<Chunk<'b>> {
        let text = self.without_ctrl_z(&memory.all()[memory.start..]);
        let count = text.len().div_ceil(self.size).max(1);
        let boundary = |index: usize| {
            let near = index * self.size;
            let limit = text.len().min(near + REACH);
            if index == 0 { 0 } else { (near..limit).find_map(|at| separator_end(text, at)).unwrap_or(limit) }
        };
        (index < count).then(|| {
            let start = boundary(index);
            let text = &text[start..boundary(index + 1).max(start)];
            self.progress.fetch_add(text.len() as u64, Ordering::Relaxed);
            let ending = if index + 1 < count { Ending::More } else { Ending::End };
            Chunk { index, text, ending, origin: Origin::Memory { memory, offset: memory.start + start } }
        })
    }

    /// Puts the blame on the file if it shrank, since then neither faults nor answers can be trusted.
    pub fn verify<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        match &self.file {
            Some((file, len)) if file.metadata().is_ok_and(|now| now.len() < *len) => Err(Error::Shrank),
            _ => result,
        }
    }
}

impl Stream<'_> {
    fn read<'b>(&mut self, size: usize, buffer: &'b mut Vec<u8>) -> Option<(usize, &'b [u8], Ending)> {
        let reader = self.reader.as_mut()?;
        if buffer.is_empty() {
            *buffer = vec![0; REACH + PAGE + size];
        }
        // Some processors copy several times faster to the start of a page.
        let aligned = REACH + buffer[REACH..].as_ptr().addr().wrapping_neg() % PAGE;
        let start = aligned - self.unfinished.len();
        buffer[start..aligned].copy_from_slice(&self.unfinished);
        let (len, ending) = fill(reader, &mut buffer[aligned..][..size]);
        let text = &buffer[start..aligned + len];
        let mut end = text.len();
        if !matches!(ending, Ending::End) {
            let near = text.len().saturating_sub(REACH);
            let last_separator = (near..text.len()).rev().find_map(|at| separator_end(text, at));
            end = last_separator.unwrap_or(if near == 0 { 0 } else { end });
        }
        self.unfinished.clear();
        self.unfinished.extend_from_slice(&text[end..]);
        if !matches!(ending, Ending::More) {
            self.reader = None;
        }
        self.next += 1;
        Some((self.next - 1, &text[..end], ending))
    }
}

fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> (usize, Ending) {
    let mut len = 0;
    while len < buffer.len() {
        match reader.read(&mut buffer[len..]) {
            Ok(0) => return (len, Ending::End),
            Ok(more) => len += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if Damage::within(&error).is_some() => return (len, Ending::Damaged(error.to_string())),
            Err(error) => return (len, Ending::Failed(error)),
        }
    }
    (len, Ending::More)
}

impl Chunk<'_> {
    /// Tells the chunk what came before it, and adds it to that. Call in order, before [`Chunk::fault`].
    pub fn follow(&mut self, so_far: &mut Extent) {
        if let Origin::Stream { own, before } = &mut self.origin {
            *before = *so_far;
            *so_far = so_far.then(*own);
        }
    }

    /// Lets go of mapped pages up to this chunk.
    pub fn release(&self) {
        if let Origin::Memory { memory, offset } = self.origin {
            memory.finished(offset..offset + self.text.len());
        }
    }

    /// A fault `at` bytes into the chunk.
    pub fn fault(&self, at: usize, case: Option<u64>, cause: Cause) -> Fault {
        let before = match self.origin {
            Origin::Stream { before, .. } => before,
            Origin::Memory { memory, offset } => {
                let (mut extent, mut start) = (Extent::default(), memory.start);
                while start < offset {
                    let end = offset.min(start + (1 << 18));
                    extent = extent.then(Extent::of(&memory.all()[start..end]));
                    memory.finished(start..end);
                    start = end;
                }
                extent
            }
        };
        Fault { position: before.then(Extent::of(&self.text[..at])).end(), case, cause }
    }

    /// The error that ends the input here, if one does. `cases` holds the counts expected and found.
    pub fn interruption(&mut self, cases: Option<(u64, u64)>) -> Option<Error> {
        match std::mem::replace(&mut self.ending, Ending::End) {
            Ending::Failed(error) => Some(Error::Read(error)),
            Ending::Damaged(detail) => Some(self.fault(self.text.len(), None, Cause::Damaged { detail, cases }).into()),
            ending => {
                self.ending = ending;
                None
            }
        }
    }
}
