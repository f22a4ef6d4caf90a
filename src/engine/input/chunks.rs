//! Cutting text into numbered chunks that end between words.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::chunk::{Chunk, ChunkNotes, Ending};
use super::decode::{self, Decoding, SNIFFED};
use super::memory::Memory;
use super::reader::{REACH, Reader, aligned_room, counting};
use super::stream::Stream;
use super::{Input, Source, require_unchanged};
use crate::engine::error::{Cause, Error, Fault};
use crate::engine::lanes::{PREFETCH_DISTANCE, prefetch};
use crate::engine::position::Extent;
use crate::engine::scan::token::{separator_end, words};
use crate::host::read::{Stamp, read_exact_at};
use crate::host::read_ahead::ReadAhead;
use crate::host::{Pool, lock};

/// A multi-byte separator that starts within the searched range may end this many bytes past it.
const OVERHANG: usize = 2;
/// How many bytes at an input's start show what its words are like.
const SAMPLE: usize = 1024;
/// Where a word takes this many bytes with its separator, a chunk keeps the size that was asked for.
const USUAL_WORD: usize = 4;
const CTRL_Z: u8 = 0x1a;

/// The chunks of one input. There is always a first, and the last says how the input ended.
pub struct Chunks<'a> {
    supply: Supply<'a>,
    size: usize,
    drops_ctrl_z: bool,
    file: Option<(Arc<File>, Stamp)>,
    read_ahead: Option<ReadAhead>,
    progress: Arc<AtomicU64>,
}

enum Supply<'a> {
    /// Any thread slices any chunk out of the first `len` bytes.
    Memory {
        memory: Memory<'a>,
        len: usize,
    },
    /// Any thread reads any chunk of the `len` bytes from `start`.
    File {
        file: Arc<File>,
        start: u64,
        len: u64,
    },
    Stream(Mutex<Stream<'a>>),
}

/// What a scan keeps of a chunk, which decides how much text fits the cache.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    /// A bit for each word at most.
    Bits,
    Numbers,
    /// A script's tokens. A longer chunk would leave more work to one thread, which checks the first chunk alone.
    #[cfg(feature = "judge")]
    Tokens,
}

/// Holds one chunk at a time.
#[derive(Debug, Default)]
pub struct ChunkBuffer {
    bytes: Vec<u8>,
    /// The chunk's place in `bytes`, or in memory.
    text: Range<usize>,
    notes: ChunkNotes,
    /// How many chunks [`Chunks::next`] has given.
    given: usize,
}

impl<'a> Chunks<'a> {
    /// Cuts `input` into chunks of about `size` bytes, after taking off whatever wraps its text.
    /// `pool` helps to decompress.
    pub fn new(input: Input<'a>, decoding: Decoding, size: usize, pool: &Pool) -> Result<Self, Error> {
        let Input { source, file, progress, .. } = input;
        let size = size.max(1);
        let drops_ctrl_z = decoding.drops_ctrl_z();
        // The text of a pipe may never end, so it is not read to its end for the sake of a better message.
        let is_finite = file.is_some() || matches!(source, Source::Memory(_));
        let decoded = |bytes: Reader<'a>, has_checksum: bool| {
            let (text, is_compressed) = decode::decode(bytes, decoding, pool)?;
            Ok::<_, Error>(Supply::Stream(Mutex::new(Stream::new(text, has_checksum || is_compressed, is_finite))))
        };
        let stream = |raw: Reader<'a>| decoded(Box::new(counting(raw, Arc::clone(&progress))), false);
        let supply = match source {
            Source::Memory(mut memory) => match decode::plain_text_start(memory.text(), decoding) {
                Some(skipped) => {
                    memory.start += skipped;
                    Supply::Memory { len: without_ctrl_z(memory.text(), drops_ctrl_z), memory }
                }
                None => stream(Box::new(memory))?,
            },
            Source::File(file) => match plain_text_range(&file, decoding, size).map_err(Error::Read)? {
                Some(range) => Supply::File { file, start: range.start, len: range.end - range.start },
                None => stream(Box::new(file))?,
            },
            Source::Stream(reader) => stream(reader)?,
            #[cfg(feature = "judge")]
            Source::Zipped(zip, entry) => {
                decoded(entry.unpack(zip, Arc::clone(&progress), pool).map_err(Error::Read)?, true)?
            }
        };
        let is_stream = matches!(supply, Supply::Stream(_));
        let read_ahead = file.clone().filter(|_| !is_stream).map(|(file, stamp)| ReadAhead::new(file, stamp.len));
        Ok(Self { supply, size, drops_ctrl_z, file, read_ahead, progress })
    }

    /// Sets the chunk size so that what is `kept` of a chunk about fits the cache. Shorter chunks would be slower, since
    /// each has a fixed cost. Chunks that are copied must fit the cache themselves, and stay as they are.
    pub fn fit_slices_to_cache(&mut self, kept: Kept) {
        let Supply::Memory { memory, len } = &self.supply else { return };
        let start = &memory.text()[..SAMPLE.min(*len)];
        let word = || (start.len() / words(start).count().max(1)).clamp(USUAL_WORD / 2, 2 * USUAL_WORD);
        self.size = match kept {
            Kept::Bits => 4 * self.size,
            Kept::Numbers => (self.size * word()).div_ceil(USUAL_WORD),
            #[cfg(feature = "judge")]
            Kept::Tokens => self.size,
        };
    }

    /// The number of chunks, if they can be loaded in any order. If not, each must be read first.
    pub fn count(&self) -> Option<usize> {
        let len = match self.supply {
            Supply::Memory { len, .. } => len as u64,
            Supply::File { len, .. } => len,
            Supply::Stream(_) => return None,
        };
        Some(len.div_ceil(self.size as u64).max(1) as usize)
    }

    /// Reads the next chunk of a stream. Returns whether another follows.
    pub fn read(&self, buffer: &mut ChunkBuffer) -> bool {
        if let Supply::Stream(stream) = &self.supply {
            (buffer.text, buffer.notes.ending) = lock(stream).read(self.size, &mut buffer.bytes);
            if matches!(buffer.notes.ending, Ending::End) {
                buffer.text.end =
                    buffer.text.start + without_ctrl_z(&buffer.bytes[buffer.text.clone()], self.drops_ctrl_z);
            }
        }
        !buffer.notes.ending.is_last()
    }

    /// Makes `buffer` hold chunk `index`. That of a stream must have been read into it.
    pub fn load<'b>(&'b self, index: usize, buffer: &'b mut ChunkBuffer) -> Chunk<'b> {
        let ChunkBuffer { bytes, text, notes, .. } = buffer;
        if let Some(count) = self.count() {
            notes.ending = if index + 1 < count { Ending::More } else { Ending::End };
        }
        match &self.supply {
            Supply::Memory { memory, len } => {
                self.reached((memory.start + index * self.size) as u64);
                *text = self.cut(index, &memory.text()[..*len], index * self.size);
            }
            Supply::File { file, start, len } => {
                let from = index as u64 * self.size as u64;
                self.reached(start + from);
                let room = aligned_room(bytes, (len - from).min((self.size + REACH + OVERHANG) as u64) as usize);
                *text = match read_exact_at(file, &mut bytes[room.clone()], start + from) {
                    Ok(()) => self.cut(index, &bytes[..room.end], room.start),
                    Err(error) => {
                        notes.ending = Ending::Failed(error);
                        0..0
                    }
                };
            }
            Supply::Stream(_) => {}
        }
        let chunk = self.chunk(buffer);
        if chunk.origin.is_none() {
            chunk.notes.own = Extent::of(chunk.text);
        }
        chunk
    }

    fn reached(&self, offset: u64) {
        self.read_ahead.iter().for_each(|read_ahead| read_ahead.reached(offset));
    }

    /// The place in `text` of chunk `index`, which would start at `near` if words played no part.
    fn cut(&self, index: usize, text: &[u8], near: usize) -> Range<usize> {
        let boundary = |near: usize| {
            let limit = text.len().min(near + REACH);
            (near..limit).find_map(|at| separator_end(text, at)).unwrap_or(limit)
        };
        // Otherwise finding each boundary would wait for main memory, and so would scanning the first strips.
        for at in (near..near + PREFETCH_DISTANCE).step_by(64).chain([near + self.size]) {
            prefetch(text.as_ptr().wrapping_add(at));
        }
        let start = if index == 0 { near } else { boundary(near) };
        let chunk = start..boundary(near + self.size).max(start);
        self.progress.fetch_add(chunk.len() as u64, Ordering::Relaxed);
        chunk
    }

    /// The chunk that `buffer` holds.
    pub fn chunk<'b>(&'b self, buffer: &'b mut ChunkBuffer) -> Chunk<'b> {
        let (all, origin) = match &self.supply {
            Supply::Memory { memory, .. } => (memory.text(), Some((memory, buffer.text.start))),
            _ => (&buffer.bytes[..], None),
        };
        Chunk { text: &all[buffer.text.clone()], origin, notes: &mut buffer.notes }
    }

    /// The chunk after the one in `buffer`, for a thread that takes them all. Faults have their place.
    pub fn next<'b>(&'b self, buffer: &'b mut ChunkBuffer) -> Option<Chunk<'b>> {
        if buffer.notes.ending.is_last() {
            return None;
        }
        buffer.notes.before = buffer.notes.before.then(buffer.notes.own);
        buffer.given += 1;
        self.read(buffer);
        Some(self.load(buffer.given - 1, buffer))
    }

    /// Every reader must call this last. Neither a result nor a fault can be trusted if the file has changed, or until
    /// the checksum of compressed data has been verified, so the rest of such data is read now.
    pub fn verify<T>(&self, mut result: Result<T, Error>) -> Result<T, Error> {
        let place = match &result {
            Ok(_) => Some(Extent::default().end()),
            Err(Error::Malformed(Fault { position, .. }) | Error::Script { position, .. }) => Some(*position),
            Err(_) => None,
        };
        if let (Supply::Stream(stream), Some(position)) = (&self.supply, place) {
            let is_named = matches!(result, Err(Error::Malformed(Fault { cause: Cause::Damaged { .. }, .. })));
            match lock(stream).verify(result.is_ok()) {
                Ending::Damaged(detail) if !is_named => {
                    result = Err(Fault::new(position, None, Cause::Damaged { detail, cases: None }).into());
                }
                Ending::Failed(error) if result.is_ok() => result = Err(Error::Read(error)),
                _ => {}
            }
        }
        let Some((file, stamp)) = &self.file else { return result };
        require_unchanged(stamp, &file.metadata().map_err(Error::Read)?).and(result)
    }
}

/// The length of an input that ends with `text`, without a last Ctrl-Z if that is dropped.
fn without_ctrl_z(text: &[u8], drops_ctrl_z: bool) -> usize {
    text.len() - usize::from(drops_ctrl_z && text.ends_with(&[CTRL_Z]))
}

/// The byte range of the text in the rest of `file`, if it needs no decoding and is longer than one chunk. Smaller
/// files are read as streams, because files in `/proc` and `/sys` report a wrong size.
fn plain_text_range(mut file: &File, decoding: Decoding, chunk: usize) -> io::Result<Option<Range<u64>>> {
    let start = file.stream_position()?;
    let end = file.metadata()?.len();
    if end.saturating_sub(start) <= chunk.max(SNIFFED) as u64 {
        return Ok(None);
    }
    let mut head = [0; SNIFFED];
    let mut last = [0];
    let sniffed = read_exact_at(file, &mut head, start).and_then(|()| read_exact_at(file, &mut last, end - 1));
    let skipped = sniffed.ok().and_then(|()| decode::plain_text_start(&head, decoding));
    // Seek to the end, so that a process that shares the descriptor sees the file as consumed.
    file.seek(SeekFrom::Start(if skipped.is_some() { end } else { start }))?;
    Ok(skipped.map(|skipped| start + skipped as u64..end - 1 + without_ctrl_z(&last, decoding.drops_ctrl_z()) as u64))
}
