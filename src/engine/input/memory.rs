//! Text that can be addressed as a whole: bytes, or a mapped file.

use std::io::{self, Read};
use std::ops::Range;

use crate::host::memory::Mapping;

/// Mapped pages are released in spans of this size, because each release interrupts every other core.
const SPAN: usize = 16 << 20;
/// Compressed bytes are used up more slowly, and several files of them may be open.
const COMPRESSED_SPAN: usize = 2 << 20;

pub struct Memory<'a> {
    backing: Backing<'a>,
    /// Where the unread text starts.
    pub start: usize,
    pub guard: Option<Box<dyn Send + Sync>>,
}

pub enum Backing<'a> {
    Bytes(&'a [u8]),
    Mapped(Mapping),
}

impl<'a> Memory<'a> {
    pub fn new(backing: Backing<'a>, start: usize) -> Self {
        Self { backing, start, guard: None }
    }

    pub fn is_mapped(&self) -> bool {
        matches!(self.backing, Backing::Mapped(_))
    }

    /// The unread text. Ranges are counted from its start.
    pub fn text(&self) -> &[u8] {
        match &self.backing {
            Backing::Bytes(bytes) => &bytes[self.start..],
            Backing::Mapped(mapping) => &mapping[self.start..],
        }
    }

    /// Call with consecutive ranges as they are finished with.
    pub fn finished(&self, range: Range<usize>) {
        self.release(range, SPAN);
    }

    /// Releases all pages, for an input that stays open until those before it are written.
    pub fn finished_all(&self) {
        if let Backing::Mapped(mapping) = &self.backing {
            mapping.release(0..mapping.len());
        }
    }

    fn release(&self, range: Range<usize>, span: usize) {
        if let Backing::Mapped(mapping) = &self.backing {
            mapping.release((self.start + range.start) / span * span..(self.start + range.end) / span * span);
        }
    }
}

impl Read for Memory<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.text().read(buffer)?;
        self.release(0..len, COMPRESSED_SPAN);
        self.start += len;
        Ok(len)
    }
}
