//! Direct I/O, io_uring, and the holes of a file.

use std::collections::VecDeque;
use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::time::{Duration, Instant};

use io_uring::{IoUring, opcode, types};
use memmap2::MmapMut;
use nix::fcntl::{FallocateFlags, OFlag, PosixFadviseAdvice, fallocate, posix_fadvise};
use nix::unistd::{Whence, lseek, syncfs};

use super::{BlockRequest, Pattern};

/// Asks for direct I/O, which goes past the page cache.
pub fn bypass_cache(options: &mut OpenOptions) -> io::Result<()> {
    options.custom_flags(OFlag::O_DIRECT.bits());
    Ok(())
}

/// Makes the kernel read further ahead, or not at all. A refusal only costs speed.
pub fn advise(file: &File, pattern: Pattern) {
    let advice = match pattern {
        Pattern::Sequential => PosixFadviseAdvice::POSIX_FADV_SEQUENTIAL,
        Pattern::Random => PosixFadviseAdvice::POSIX_FADV_RANDOM,
    };
    let _ = posix_fadvise(file, 0, 0, advice);
}

/// The offset of the first block that was never written, or else the file's length. A block that was only allocated
/// counts as written while it is in the page cache.
pub fn first_hole(file: &File) -> Option<u64> {
    lseek(file, 0, Whence::SeekHole).ok().map(|offset| offset as u64)
}

/// Waits until all that was written to the file system of `file` is on the disk.
pub fn sync_file_system(file: &File) -> io::Result<()> {
    Ok(syncfs(file)?)
}

/// Sets the file's length, and allocates its blocks if the file system can. Writes that lengthen a file take turns.
pub fn preallocate(file: &File, len: u64) -> io::Result<()> {
    fallocate(file, FallocateFlags::empty(), 0, len as _).or_else(|_| file.set_len(len))
}

/// Reads through an io_uring, with as many requests under way as `buffers` has blocks.
/// `each` gets every block, in the order of arrival, with the time since it was asked for.
pub fn read_queued(
    file: &File,
    mut requests: impl Iterator<Item = BlockRequest>,
    block: usize,
    buffers: &mut MmapMut,
    mut each: impl FnMut(&[u8], Duration),
) -> io::Result<()> {
    let depth = buffers.len() / block;
    let mut ring = IoUring::new(depth as u32)?;
    let mut under_way: Vec<Option<(BlockRequest, Instant)>> = vec![None; depth];
    let mut free = VecDeque::from_iter(0..depth);
    let mut outcome = Ok(());
    let start = buffers.as_mut_ptr();
    let spare = MmapMut::map_anon(0)?;
    loop {
        // After an error nothing more is asked for, but what is under way must still arrive.
        if let Some(&slot) = free.front()
            && let Some(request) = requests.next().filter(|_| outcome.is_ok())
        {
            free.pop_front();
            under_way[slot] = Some((request, Instant::now()));
            let read =
                opcode::Read::new(types::Fd(file.as_raw_fd()), start.wrapping_add(slot * block), request.len as u32);
            assert!(request.needed <= request.len && request.len <= block);
            // SAFETY: a request is no longer than its slot, which nothing else uses until it has arrived.
            // This function returns only when all have, or else leaks the buffers.
            let pushed = unsafe { ring.submission().push(&read.offset(request.offset).build().user_data(slot as u64)) };
            pushed.expect("the queue has an entry for each slot");
        } else if free.len() == depth {
            return outcome;
        }
        // Each request is submitted at once, so that the disk never waits for a batch to fill.
        let awaited = usize::from(ring.submission().is_empty() || free.is_empty());
        if let Err(error) = ring.submit_and_wait(awaited)
            && error.kind() != io::ErrorKind::Interrupted
        {
            std::mem::forget(std::mem::replace(buffers, spare));
            return Err(error);
        }
        for completion in ring.completion().take(if awaited > 0 { depth } else { 0 }) {
            let slot = completion.user_data() as usize;
            let (request, asked) = under_way[slot].take().expect("only what was asked for arrives");
            // SAFETY: the slot is within the buffers, and the kernel is done with it.
            let bytes = unsafe { std::slice::from_raw_parts_mut(start.add(slot * block), request.needed) };
            let arrived = match usize::try_from(completion.result()) {
                Ok(len) => file.read_exact_at(bytes.get_mut(len..).unwrap_or_default(), request.offset + len as u64),
                Err(_) => Err(io::Error::from_raw_os_error(-completion.result())),
            };
            outcome = outcome.and(arrived.map(|()| each(bytes, asked.elapsed())));
            free.push_back(slot);
        }
    }
}
