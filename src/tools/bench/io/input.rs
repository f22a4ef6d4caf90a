//! The file that `bench io` reads: a new one, or the user's.

use std::fs::File;
use std::io::{self, Write};

use super::noise::Noise;
use crate::engine::Error;
use crate::host::disk::first_hole;
use crate::host::{Outcome, printable};
use crate::judge::ScratchFolder;
use crate::tools::bench::workload::Workload;

pub const NEW_FILE: &str = "a new file";
pub(super) const STEP: u64 = 1 << 20;

/// A file of `len` random bytes, or of as many as were written while `may_go_on`.
pub fn make(scratch: &ScratchFolder, len: u64, may_go_on: impl Fn() -> bool) -> Outcome<Workload> {
    Workload::made(NEW_FILE.to_owned(), scratch, |file| fill(file, len, may_go_on).map_err(Error::Write))
}

pub(super) fn fill(file: &mut File, len: u64, may_go_on: impl Fn() -> bool) -> io::Result<()> {
    let mut noise = Noise::new();
    let mut block = vec![0; STEP as usize];
    for step in 0..len.div_ceil(STEP) {
        noise.fill(&mut block);
        file.write_all(&block[..STEP.min(len - step * STEP) as usize])?;
        // The page cache would hide that the disk is slow.
        if (step + 1).is_multiple_of(64) && !file.sync_data().map(|()| may_go_on())? {
            break;
        }
    }
    Ok(())
}

/// Fails unless all of the user's file is stored on the disk. Reading a hole only clears memory, at many GB/s.
pub fn check_written(workload: &Workload, is_read_from_disk: bool) -> Outcome {
    let name = printable(&workload.input);
    if workload.len == 0 {
        return Err(unable!("{name}: it is empty, so there is nothing to measure"));
    }
    if is_read_from_disk {
        // The page cache hides blocks that were only allocated.
        let _ = workload.cool(0);
    }
    let file = File::open(&workload.input).map_err(|error| workload.failure(error))?;
    let Some(hole) = first_hole(&file).filter(|&hole| hole < workload.len) else { return Ok(()) };
    let cause =
        format!("it is sparse or only allocated: its block at byte {hole} was never written, and is on no disk");
    Err(unable!("{name}: {cause} (give a file that is full of data, or leave FILE out to have one made)"))
}
