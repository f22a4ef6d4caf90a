//! A mapped file whose pages can be given back once they are read.

use std::fs::File;
use std::io;
use std::ops::{Deref, Range};

use memmap2::Mmap;

use crate::host::read_ahead::system::advise_sequential;

/// A whole file, mapped read-only.
#[derive(Debug)]
pub struct Mapping(Mmap);

impl Mapping {
    /// Maps `file`, unless that would leave too little address space to work in.
    ///
    /// # Safety
    /// Nothing may change or shorten the file while the mapping lives.
    pub unsafe fn new(file: &File) -> io::Result<Self> {
        // SAFETY: the caller vouches that the file stays as it is.
        let map = unsafe { Mmap::map(file)? };
        if super::free_address_space().is_some_and(|free| free < 96 << 20) {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        advise_sequential(&map);
        Ok(Self(map))
    }

    /// Takes `range` out of this process's resident memory. It can still be read.
    pub fn release(&self, range: Range<usize>) {
        #[cfg(unix)]
        if range.end <= self.0.len() && !range.is_empty() {
            let advice = memmap2::UncheckedAdvice::DontNeed;
            // SAFETY: the map is shared and read-only, so dropped pages come back from the file
            // with the same bytes. A refusal only costs memory.
            let _ = unsafe { self.0.unchecked_advise_range(advice, range.start, range.len()) };
        }
        #[cfg(not(unix))]
        let _ = range;
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
