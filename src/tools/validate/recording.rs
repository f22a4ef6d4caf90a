//! A copy of an input, for the reports that quote it.

use std::io::{self, Read, Write};
use std::sync::Mutex;

use tempfile::SpooledTempFile;

use crate::host::lock;
use crate::host::pipe::PatientReader;

/// Keeps all that is read, since a pipe cannot be read again.
pub struct Recording<'a> {
    pub reader: PatientReader,
    pub copy: &'a Mutex<SpooledTempFile>,
}

impl Read for Recording<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.reader.read(buffer)?;
        let failed = |error: io::Error| io::Error::other(format!("its copy in the temporary folder failed: {error}"));
        lock(self.copy).write_all(&buffer[..len]).map(|()| len).map_err(failed)
    }
}
