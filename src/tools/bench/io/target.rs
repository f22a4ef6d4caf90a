//! Running the transfers of one folder.

use std::fs::File;
use std::io;
use std::rc::Rc;
use std::time::Instant;

use super::dir::Dir;
use super::files;
use super::method::Transfer;
use super::requests::SECTOR;
use crate::host::files::remove;
use crate::host::{Failure, Outcome, printable, size};
use crate::judge::ScratchFolder;
use crate::tools::bench::row::{Disqualified, Row};
use crate::tools::bench::sample::{Sample, Timings};
use crate::tools::bench::workload::{Cache, Workload};

/// For the buffers of all threads together.
const MOST_BUFFERED: u64 = 2 << 30;
const SMALLEST_SECTOR: usize = 512;

/// An untimed run. Its times are in seconds.
#[derive(Debug, Clone, Copy)]
pub struct Trial {
    pub bytes: u64,
    pub wall: f64,
    /// With getting ready and clearing up, which come out of the budget too.
    pub cost: f64,
}

/// Where rows run: on the user's FILE, or in one `--dir`.
#[derive(Debug)]
pub struct Target {
    /// The file to read, if any row does.
    pub workload: Option<Workload>,
    pub folder: Option<(Rc<Dir>, ScratchFolder)>,
}

impl Target {
    pub fn dir(&self) -> Option<&Rc<Dir>> {
        self.folder.as_ref().map(|(dir, _)| dir)
    }

    pub fn workload(&self) -> &Workload {
        self.workload.as_ref().expect("a row that reads is given a file")
    }

    fn scratch(&self) -> &ScratchFolder {
        &self.folder.as_ref().expect("a row that writes is given a folder").1
    }

    /// Puts the file in the page cache or drops it, as `row` needs.
    pub fn prepare(&self, row: &mut Row) -> Outcome {
        row.cache.iter_mut().try_for_each(|cache| self.workload().prepare(&row.span, cache))
    }

    /// Adds a run to `row`, which has been prepared for.
    pub fn time(&self, transfer: Transfer, row: &mut Row) -> Outcome {
        let mut timings = std::mem::take(&mut row.timings);
        let sample = self.once(transfer, row, row.bytes, &mut timings);
        row.timings = timings;
        sample.map(|sample| row.samples.push(sample)).map_err(|error| self.failure(transfer, error))
    }

    fn once(&self, transfer: Transfer, row: &Row, bytes: u64, timings: &mut Timings) -> io::Result<Sample> {
        if transfer.method.reads_the_file() {
            return transfer.run(&self.workload().input, row.span.clone(), bytes, timings);
        }
        let path = self.scratch().path("written");
        let sample = match transfer.step {
            Some(step) => files::run(transfer, step, &path, bytes, timings),
            None => transfer.run(&path, row.span.clone(), bytes, timings),
        };
        // Otherwise the file's pages, or the record of its removal, would go to the disk during another row's run.
        remove(&path);
        let _ = File::open(self.scratch().root()).and_then(|folder| folder.sync_all());
        sample
    }

    fn failure(&self, transfer: Transfer, error: io::Error) -> Failure {
        match transfer.method.reads_the_file() {
            true => self.workload().failure(error),
            false => Failure::writing(printable(self.scratch().path("written")), error),
        }
    }

    /// Runs the transfer untimed on growing sizes, until one takes `long_enough` seconds. If the transfer is not
    /// possible, the row is marked as refused.
    pub fn trial(&self, transfer: Transfer, row: &mut Row, long_enough: f64) -> Outcome<Vec<Trial>> {
        let first = transfer.least_bytes().min(row.bytes);
        let mut bytes = first;
        let mut trials = Vec::new();
        let refusal = loop {
            let start = Instant::now();
            self.prepare(row)?;
            if let Some(obstacle) = obstacle(transfer, row) {
                break obstacle;
            }
            let wall = match self.once(transfer, row, bytes, &mut Timings::default()) {
                Ok(sample) => sample.wall.as_secs_f64(),
                Err(error) if bytes == first && error.kind() != io::ErrorKind::UnexpectedEof => {
                    break explained(transfer, &error);
                }
                Err(error) => return Err(self.failure(transfer, error)),
            };
            trials.push(Trial { bytes, wall, cost: start.elapsed().as_secs_f64() });
            if wall >= long_enough || bytes == row.bytes {
                return Ok(trials);
            }
            bytes = bytes.saturating_mul(4).min(row.bytes);
        };
        row.disqualified = Some(Disqualified::Refused(refusal));
        Ok(Vec::new())
    }
}

const WHOLE_SECTORS: &str = "direct I/O needs blocks of whole sectors, such as 4k or 1M";

/// Why the row cannot do what its name says, as far as that is known before it is tried.
fn obstacle(transfer: Transfer, row: &Row) -> Option<String> {
    match &row.cache {
        _ if transfer.buffered() > MOST_BUFFERED => {
            Some(format!("its buffers would take {}, and the limit is 2 GiB", size(transfer.buffered())))
        }
        // Some file systems would quietly use the page cache instead.
        _ if transfer.method.is_direct() && !transfer.block.is_multiple_of(SMALLEST_SECTOR) => {
            Some(WHOLE_SECTORS.to_owned())
        }
        _ if row.bytes == 0 => Some("the file is smaller than one block".to_owned()),
        Some(Cache::NotDropped(reason)) if transfer.is_cold => Some(format!("the file cannot be read cold: {reason}")),
        _ => None,
    }
}

/// The system's message, and what it usually means.
fn explained(Transfer { method, block, .. }: Transfer, error: &io::Error) -> String {
    let meaning = match error.kind() {
        io::ErrorKind::InvalidInput if method.is_direct() && !block.is_multiple_of(SECTOR) => WHOLE_SECTORS,
        io::ErrorKind::InvalidInput if method.is_direct() => "this file system may have no direct I/O",
        io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported if method.is_queued() => {
            "containers and hardened kernels often turn io_uring off"
        }
        _ => return error.to_string(),
    };
    format!("{error}: {meaning}")
}
