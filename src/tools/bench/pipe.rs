//! A file that arrives through a pipe.

use std::fs::File;
use std::io::{self, Read, Write};

use crate::host::files::unbuffered;

/// What `cat` copies at a time.
const COPIED_AT_ONCE: usize = 128 << 10;

/// Passes `read` the reading end of a pipe, which another thread fills from `source` as `cat` would.
pub fn through_pipe<T>(mut source: impl Read + Send, read: impl FnOnce(File) -> T) -> io::Result<T> {
    let (reader, mut writer) = io::pipe()?;
    let mut buffer = memmap2::MmapMut::map_anon(COPIED_AT_ONCE)?;
    let far_end = unbuffered(reader)?;
    // `io::copy` would splice, which spares the copy that most writers make.
    let feed = move || {
        while let len @ 1.. = source.read(&mut buffer)? {
            if writer.write_all(&buffer[..len]).is_err() {
                // The reader has left, and will say why.
                break;
            }
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let feeding = std::thread::Builder::new().spawn_scoped(scope, feed)?;
        let result = read(far_end);
        feeding.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(|()| result)
    })
}
