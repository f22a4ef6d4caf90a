//! A buffered reader that can look as far ahead as it is asked to, and take bytes back.

use std::io::{self, BufRead, Read};

use super::reader::Reader;
use crate::host::pipe::is_pause;

/// The number of bytes that a decoder gets at a time. This is fixed, whatever was looked ahead, because it decides how
/// much text comes out before damage is reported.
const BUFFERED: usize = 128 << 10;

pub struct Lookahead<'a> {
    reader: Reader<'a>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    consumed: usize,
    /// Reading again would make a terminal wait for a second end of input.
    has_ended: bool,
    /// An error that is reported after the bytes before it have been read. If it is only a pause, reading then
    /// continues.
    failure: Option<io::Error>,
}

impl<'a> Lookahead<'a> {
    pub fn new(reader: Reader<'a>) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, end: 0, consumed: 0, has_ended: false, failure: None }
    }

    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Whether nothing follows the unread bytes, or only a failure.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Reads until `len` bytes are unread. False if the reader ends, fails or pauses before that.
    pub fn extend_to(&mut self, len: usize) -> bool {
        while self.unread().len() < len && self.read_once(len) {}
        self.unread().len() >= len
    }

    /// The unread bytes if there are `len` at least, or why there are not.
    pub fn require(&mut self, len: usize) -> io::Result<&[u8]> {
        match self.extend_to(len) {
            true => Ok(self.unread()),
            false => Err(self.failure.take().unwrap_or(io::ErrorKind::UnexpectedEof.into())),
        }
    }

    /// Reads once, aiming at `len` unread bytes. Returns whether another read is worth trying.
    fn read_once(&mut self, len: usize) -> bool {
        if self.has_ended {
            return false;
        }
        if self.start == self.end || self.start + len > self.buffer.len() {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.buffer.resize(self.buffer.len().max(len), 0);
        }
        self.failure = None;
        match self.reader.read(&mut self.buffer[self.end..self.start + len]) {
            Ok(0) => self.has_ended = true,
            Ok(more) => self.end += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => (self.has_ended, self.failure) = (!is_pause(&error), Some(error)),
        }
        !self.has_ended && self.failure.is_none()
    }

    /// Puts `bytes` before the unread ones.
    pub fn put_back(&mut self, mut bytes: Vec<u8>) {
        self.consumed = self.consumed.wrapping_sub(bytes.len());
        bytes.extend_from_slice(self.unread());
        (self.start, self.end, self.buffer) = (0, bytes.len(), bytes);
    }
}

impl BufRead for Lookahead<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        let len = BUFFERED - self.consumed % BUFFERED;
        if self.failure.is_none() {
            self.extend_to(len);
        }
        match self.failure.take_if(|_| self.start == self.end) {
            Some(error) => Err(error),
            None => Ok(&self.unread()[..len.min(self.end - self.start)]),
        }
    }

    fn consume(&mut self, len: usize) {
        self.start += len;
        self.consumed = self.consumed.wrapping_add(len);
    }
}

/// Once the unread bytes are gone, it reads straight from its reader.
impl Read for Lookahead<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread().is_empty() && !self.has_ended && self.failure.is_none() {
            return self.reader.read(buffer).inspect(|&len| self.has_ended = len == 0 && !buffer.is_empty());
        }
        let len = if self.unread().is_empty() { self.fill_buf()? } else { self.unread() }.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}
