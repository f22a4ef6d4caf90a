//! The scanner on its own, as a stream of numbers.

use super::Input;
use super::chunks::{ChunkBuffer, Chunks};
use super::decode::Decoding;
use crate::engine::error::{Cause, Error, Field};
use crate::engine::lanes::Kernel;
use crate::engine::scan::{Numbers, scan_values};
use crate::host::Pool;

/// Reads whitespace-separated numbers from 0 to 2^64 − 1, a batch at a time, on the calling thread.
///
/// ```
/// use stonemill::{Input, Scanner};
///
/// let mut scanner = Scanner::new(Input::bytes(b"0 +7\r\n18446744073709551615 x"))?;
/// assert_eq!(scanner.next_batch()?, Some(&[0, 7, u64::MAX][..]));
/// assert_eq!(scanner.next_batch().unwrap_err().to_string(), r#"2:22: expected a number, found "x""#);
/// # Ok::<(), stonemill::Error>(())
/// ```
pub struct Scanner<'a> {
    chunks: Chunks<'a>,
    kernel: Kernel,
    buffer: ChunkBuffer,
    numbers: Numbers,
    /// Reported once the numbers before it have been taken.
    failure: Option<Error>,
    failed: bool,
}

impl<'a> Scanner<'a> {
    /// A scanner at the start of `input`, with the fastest kernel.
    pub fn new(input: Input<'a>) -> Result<Self, Error> {
        Self::decoding(input, Decoding::ALL)
    }

    pub(crate) fn decoding(input: Input<'a>, decoding: Decoding) -> Result<Self, Error> {
        Ok(Self {
            chunks: Chunks::new(input, decoding, 64 << 10, &Pool::alone())?,
            kernel: Kernel::best(),
            buffer: ChunkBuffer::default(),
            numbers: Numbers::default(),
            failure: None,
            failed: false,
        })
    }

    /// Scans with `kernel` instead.
    #[must_use]
    pub fn with_kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// The next numbers, at least one, or `None` at the end. An error comes after all the numbers
    /// before it, and ends the scan.
    pub fn next_batch(&mut self) -> Result<Option<&[u64]>, Error> {
        while !self.failed {
            let Some(mut chunk) = self.chunks.next(&mut self.buffer) else { break };
            self.failure = match scan_values(self.kernel, chunk.text, 0, &mut self.numbers) {
                Some(at) => Some(chunk.fault(at, None, Cause::of_word(&chunk.text[at..], Field::Number)).into()),
                None => chunk.interruption(None),
            };
            self.failed = self.failure.is_some();
            chunk.release();
            if !self.numbers.is_empty() {
                return Ok(Some(&self.numbers));
            }
        }
        self.chunks.verify(self.failure.take().map_or(Ok(None), Err))
    }
}

impl std::fmt::Debug for Scanner<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Scanner").field("kernel", &self.kernel).finish_non_exhaustive()
    }
}
