//! What a judge does to a disk: it writes many small files, reads them when they have gone cold, and deletes them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::method::{FileStep, Transfer};
use super::noise::Noise;
use crate::host::cleanup::wait_if_signalled;
use crate::host::disk::sync_file_system;
use crate::host::machine::evict;
use crate::tools::bench::sample::{Sample, Timings};

/// The most files of one run.
pub const MOST_FILES: u64 = 10_000;

/// What one thread works with.
struct Share<'a> {
    paths: &'a [PathBuf],
    buffer: Vec<u8>,
    noise: Noise,
    timings: Timings,
}

impl Share<'_> {
    fn work(&mut self, step: FileStep) -> io::Result<()> {
        for path in self.paths {
            // The clean-up after Ctrl-C could not keep up with new files.
            wait_if_signalled();
            if step == FileStep::Write {
                self.noise.scramble(&mut self.buffer);
            }
            self.timings.requests.time(|| match step {
                FileStep::Write => File::create_new(path)?.write_all(&self.buffer),
                FileStep::Read => File::open(path)?.read_exact(&mut self.buffer),
                FileStep::Delete => fs::remove_file(path),
            })?;
        }
        Ok(())
    }
}

/// Times one `step` on new files of one block each, in the new `folder`. The time of writing or deleting ends when the
/// disk has the result.
pub fn run(transfer: Transfer, step: FileStep, folder: &Path, bytes: u64, timings: &mut Timings) -> io::Result<Sample> {
    fs::create_dir(folder)?;
    let opened = File::open(folder)?;
    let paths = Vec::from_iter((0..bytes / transfer.block as u64).map(|number| folder.join(number.to_string())));
    let share = |paths| {
        let mut share =
            Share { paths, buffer: vec![0; transfer.block], noise: Noise::new(), timings: Timings::default() };
        share.noise.fill(&mut share.buffer);
        share
    };
    if step != FileStep::Write {
        share(&paths).work(FileStep::Write)?;
    }
    sync_file_system(&opened)?;
    if step == FileStep::Read {
        let stayed = |reason: String| io::Error::other(format!("a file cannot be read cold: {reason}"));
        paths.iter().try_for_each(|path| evict(path, 0)).map_err(stayed)?;
    }
    let mut shares = Vec::from_iter(paths.chunks(paths.len().div_ceil(transfer.threads)).map(share));
    let finish = || if step == FileStep::Read { Ok(()) } else { sync_file_system(&opened) };
    let sample = Sample::of_threads(&mut shares, |share| share.work(step), finish);
    shares.iter().for_each(|share| timings.add(&share.timings));
    sample
}
