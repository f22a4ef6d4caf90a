//! Writers and a reader that call a function, for counting, copying or comparing bytes as they pass.

use std::io::{self, Read, Write};

/// A part of a file that was set aside. Any thread may fill it, by calling this with just that many bytes.
pub type Region = Box<dyn FnOnce(&[u8]) -> io::Result<()> + Send>;

/// Hands all bytes to the function. `flush` does nothing.
pub struct WriteWith<F>(pub F);

impl<F: FnMut(&[u8]) -> io::Result<()>> Write for WriteWith<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Shows the function all that is read. An error of the function fails the read.
pub struct Inspected<R, F>(pub R, pub F);

impl<R: Read, F: FnMut(&[u8]) -> io::Result<()>> Read for Inspected<R, F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1(&buffer[..len]).map(|()| len)
    }
}
