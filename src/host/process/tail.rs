//! Keeping only the end of what a program prints.

use std::io;

/// The end of a stream: enough for the deepest stack trace that a JVM prints.
#[derive(Debug, Default)]
pub struct Tail(Vec<u8>);

impl Tail {
    const KEPT: usize = 256 << 10;

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0[self.0.len().saturating_sub(Self::KEPT)..]).into_owned()
    }
}

impl io::Write for Tail {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() > 2 * Self::KEPT {
            self.0.drain(..self.0.len() - Self::KEPT);
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
