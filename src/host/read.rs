//! Reading regular files from several threads.

use std::fs::File;
use std::io;

/// Fills `buffer` from `offset`.
#[cfg(unix)]
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

/// Fills `buffer` from `offset`. Windows moves the file's own offset too.
#[cfg(windows)]
pub fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, buffer, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            len => (buffer, offset) = (&mut buffer[len..], offset + len as u64),
        }
    }
    Ok(())
}

/// How many inputs may be open at once. Most of `ulimit -n` is left to the rest of the program.
pub fn most_open_inputs() -> usize {
    const ENOUGH: usize = 128;
    #[cfg(unix)]
    if let Ok((limit, _)) = nix::sys::resource::getrlimit(nix::sys::resource::Resource::RLIMIT_NOFILE) {
        return usize::try_from(limit / 8).unwrap_or(ENOUGH).clamp(1, ENOUGH);
    }
    ENOUGH
}
