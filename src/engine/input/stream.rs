//! Cutting text that can only be read in order.

use std::io::{self, Read};
use std::ops::Range;

use super::chunk::Ending;
use super::decode::Damage;
use super::reader::{REACH, Reader, aligned_room};
use crate::engine::scan::token::separator_end;
use crate::host::pipe::is_pause;

pub struct Stream<'a> {
    /// `None` once it has ended, so that a decoder's memory is freed early.
    reader: Option<Reader<'a>>,
    /// The start of a word that the previous chunk could not finish.
    unfinished: Vec<u8>,
    /// Whether the text is compressed, and its checksums have not all been looked at by [`Stream::verify`].
    is_unverified: bool,
    is_finite: bool,
    /// The error that ended the stream, if any. It is kept here because the chunk that reports it may have been read
    /// ahead and then dropped.
    bad_ending: Option<Ending>,
}

/// After a fault, this many more bytes of a pipe are searched for compression damage that would explain the fault.
const MOST_SEARCHED: usize = 256 << 20;

impl<'a> Stream<'a> {
    pub fn new(reader: Reader<'a>, has_checksum: bool, is_finite: bool) -> Self {
        Self { reader: Some(reader), unfinished: Vec::new(), is_unverified: has_checksum, is_finite, bad_ending: None }
    }

    /// Decompresses the rest of the input to check its checksums, and returns how it ends. Unless a result
    /// `depends_on_it`, this gives up on a pipe that is idle or very long. A second call does nothing.
    pub fn verify(&mut self, depends_on_it: bool) -> Ending {
        if !std::mem::take(&mut self.is_unverified) {
            return Ending::End;
        }
        let Some(mut reader) = self.reader.take() else { return self.bad_ending.take().unwrap_or(Ending::End) };
        let mut buffer = vec![0; 256 << 10];
        let mut searched = 0;
        loop {
            let (len, ending) = fill(&mut reader, &mut buffer);
            searched += if self.is_finite { 0 } else { len };
            if ending.is_last() || !depends_on_it && (searched > MOST_SEARCHED || matches!(ending, Ending::Paused)) {
                return ending;
            }
        }
    }

    /// Reads up to `size` bytes, and returns the place of the whole words in `buffer`.
    pub fn read(&mut self, size: usize, buffer: &mut Vec<u8>) -> (Range<usize>, Ending) {
        let room = aligned_room(buffer, size);
        let start = room.start - self.unfinished.len();
        buffer[start..room.start].copy_from_slice(&self.unfinished);
        let (len, ending) = fill(self.reader.as_mut().expect("it has not ended"), &mut buffer[room.clone()]);
        let text = &buffer[start..room.start + len];
        let mut end = text.len();
        if !matches!(ending, Ending::End) {
            let near = text.len().saturating_sub(REACH);
            let last_separator = (near..text.len()).rev().find_map(|at| separator_end(text, at));
            end = last_separator.unwrap_or(if near == 0 { 0 } else { end });
        }
        self.unfinished.clear();
        self.unfinished.extend_from_slice(&text[end..]);
        if ending.is_last() {
            self.reader = None;
            self.bad_ending = match &ending {
                Ending::Damaged(detail) => Some(Ending::Damaged(detail.clone())),
                Ending::Failed(error) => Some(Ending::Failed(io::Error::new(error.kind(), error.to_string()))),
                _ => None,
            };
        }
        (start..start + end, ending)
    }
}

fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> (usize, Ending) {
    let mut len = 0;
    while len < buffer.len() {
        match reader.read(&mut buffer[len..]) {
            Ok(0) => return (len, Ending::End),
            Ok(more) => len += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) if is_pause(&error) => return (len, Ending::Paused),
            Err(error) if error.get_ref().is_some_and(|inner| inner.is::<Damage>()) => {
                return (len, Ending::Damaged(error.to_string()));
            }
            Err(error) => return (len, Ending::Failed(error)),
        }
    }
    (len, Ending::More)
}
