//! A writer that keeps its first error for later.
//!
//! A zip writer finishes its file when it is dropped, and prints any error of that in its own words.

use std::io::{self, Seek, SeekFrom, Write};

/// After an error, nothing more is written, but the position advances as if it had been.
pub struct FirstError<W> {
    writer: io::Result<W>,
    position: u64,
    len: u64,
}

impl<W> FirstError<W> {
    /// `writer` must be empty.
    pub fn new(writer: W) -> Self {
        Self { writer: Ok(writer), position: 0, len: 0 }
    }

    pub fn check(&self) -> io::Result<()> {
        self.writer.as_ref().map(drop).map_err(|error| io::Error::new(error.kind(), error.to_string()))
    }

    pub fn into_inner(self) -> io::Result<W> {
        self.writer
    }

    fn attempt(&mut self, step: impl FnOnce(&mut W) -> io::Result<()>) {
        if let Ok(Err(error)) = self.writer.as_mut().map(step) {
            self.writer = Err(error);
        }
    }
}

impl<W: Write> Write for FirstError<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|writer| writer.write_all(bytes));
        self.position += bytes.len() as u64;
        self.len = self.len.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush);
        Ok(())
    }
}

impl<W: Seek> Seek for FirstError<W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::End(offset) => self.len.saturating_add_signed(offset),
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
        };
        self.attempt(|writer| writer.seek(to).map(drop));
        Ok(self.position)
    }
}
