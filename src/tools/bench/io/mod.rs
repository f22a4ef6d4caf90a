//! `bench io`: the ways to read and write a file, side by side.

#[cfg(all(test, target_os = "linux"))]
mod tests;
mod transfer;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use self::transfer::Noise;
pub use self::transfer::{Method, SECTOR, Transfer};
use super::report::{BenchForm, Measurements};
use super::rival::RivalTerms;
use super::rounds::BenchSettings;
use super::row::{Disqualified, Row, Subject, TimeOnce};
use super::sample::{Latencies, Sample};
use super::workload::Workload;
use crate::engine::Error;
use crate::host::cleanup::MappedFile;
use crate::host::disk::free_room;
use crate::host::machine::{file_system, percent_cached};
use crate::host::{Failure, Monitor, Outcome, printable, reading, size};

/// The size of a new file, and the most that a run writes, unless `--size` is given.
const USUAL_SIZE: u64 = 1 << 30;
/// The block size for making the file, and for reading it into the page cache.
const STEP: u64 = 1 << 20;

#[derive(Debug)]
pub struct DiskBench {
    /// The file to read. With none, one is made.
    pub file: Option<PathBuf>,
    pub size: Option<u64>,
    /// Where all writing goes.
    pub folder: PathBuf,
    pub methods: Vec<Method>,
    pub blocks: Vec<usize>,
    pub threads: Vec<usize>,
    pub depths: Vec<usize>,
    pub aligned: bool,
    /// About how long all of it may take. With none, every run moves the whole file.
    pub budget: Option<Duration>,
}

/// A benchmark whose file has been prepared.
struct DiskRun<'a> {
    settings: &'a BenchSettings,
    workload: Workload,
    /// The most that a run reads.
    readable: u64,
    /// The most that a run writes.
    writable: u64,
}

impl DiskBench {
    pub fn run(&self, settings: &BenchSettings, monitor: &dyn Monitor) -> Outcome<Measurements> {
        let start = Instant::now();
        let run = self.prepare(settings, monitor)?;
        let workload = &run.workload;
        let _mapped = MappedFile::new(printable(&workload.input), || true).map_err(Failure::unable)?;

        let time_left = self.budget.map(|budget| budget.saturating_sub(start.elapsed()).max(budget / 2));
        let rows = run.plan(self.transfers(), time_left, monitor)?;
        let mut rows = Vec::from_iter(rows.into_iter().map(|(row, transfer)| {
            let run = &run;
            let time_once = move |row: &mut Row| {
                let sample = run.once(transfer, row.bytes, &mut row.latencies);
                sample.map(|sample| row.samples.push(sample)).map_err(|error| run.failure(transfer, error))
            };
            (row, Box::new(time_once) as TimeOnce<'_>)
        }));
        let terms =
            RivalTerms { workload, bytes: workload.len, time_limit: settings.rival_time_limit, checked_by: None };
        for rival in &settings.rivals {
            rows.push(terms.enter(rival, monitor)?);
        }

        let (rows, cache) = settings.measure(workload, rows, monitor)?;
        let form = BenchForm::Disk {
            folder: self.folder.to_string_lossy().into_owned(),
            file_system: file_system(&self.folder),
            percent_cached: percent_cached(&workload.input, run.readable).ok().filter(|_| !settings.cold),
        };
        Ok(Measurements::new(form, workload, settings, cache, rows))
    }

    fn transfers(&self) -> IndexSet<Transfer> {
        let mut transfers = IndexSet::new();
        for &method in &self.methods {
            let is_aligned = self.aligned || method.is_direct();
            for &block in &self.blocks {
                for &depth in if method.is_queued() { &self.depths[..] } else { &[1] } {
                    let transfer = |&threads| Transfer { method, block, threads, depth, is_aligned };
                    transfers.extend(self.threads.iter().map(transfer));
                }
            }
        }
        transfers
    }

    /// Makes the file, or warms the given one. On a slow disk, either stops after a sixth of the budget.
    fn prepare<'a>(&self, settings: &'a BenchSettings, monitor: &dyn Monitor) -> Outcome<DiskRun<'a>> {
        let start = Instant::now();
        let has_time = || self.budget.is_none_or(|budget| start.elapsed() < budget / 6);
        let to_write = |len: u64| if self.budget.is_some() { len.min(self.size.unwrap_or(USUAL_SIZE)) } else { len };
        let workload = match &self.file {
            Some(file) => Workload::given(file, &self.folder)?,
            None => {
                let len = self.size.unwrap_or(USUAL_SIZE);
                self.check_room(len, len)?;
                monitor.status("making the file".to_owned());
                let fill =
                    |file: &mut File| fill(file, len, || self.size.is_some() || has_time()).map_err(Error::Write);
                Workload::made("a new file".to_owned(), &self.folder, fill)?
            }
        };
        let name = printable(&workload.input);
        let writable = to_write(workload.len);
        if workload.len == 0 {
            return Err(unable!("{name}: it is empty, so there is nothing to measure"));
        }
        self.check_room(0, writable)?;
        let mut readable = workload.len;
        if self.file.is_some() && !settings.cold {
            monitor.status("bringing the file into the page cache".to_owned());
            readable = warm(&workload, has_time).map_err(reading(&name))?;
        }
        Ok(DiskRun { settings, workload, readable, writable })
    }

    /// Fails unless there is room for a `new` file to read, and for the bytes that one run writes.
    fn check_room(&self, new: u64, written: u64) -> Outcome {
        let needed = new.saturating_add(if self.methods.iter().any(|method| method.writes()) { written } else { 0 });
        let Some(free) = free_room(&self.folder).filter(|&free| free < needed) else { return Ok(()) };
        let lack = format!("the benchmark needs {} of space, and {} is free", size(needed), size(free));
        let remedy = if self.file.is_some() { "only methods that read" } else { "a smaller --size" };
        Err(unable!("{}: not enough room: {lack} (use {remedy}, or another --dir)", printable(&self.folder)))
    }
}

fn fill(file: &mut File, len: u64, may_go_on: impl Fn() -> bool) -> io::Result<()> {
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

/// Reads the file into the page cache, and returns how many bytes were read.
fn warm(workload: &Workload, may_go_on: impl Fn() -> bool) -> io::Result<u64> {
    let mut file = File::open(&workload.input)?;
    let mut block = vec![0; STEP as usize];
    let mut done = 0;
    while done == 0 || done < workload.len && may_go_on() {
        let len = STEP.min(workload.len - done);
        file.read_exact(&mut block[..len as usize])?;
        done += len;
    }
    Ok(done)
}

impl DiskRun<'_> {
    fn path(&self, transfer: Transfer) -> PathBuf {
        if transfer.method.writes() { self.workload.scratch.path("written") } else { self.workload.input.clone() }
    }

    fn once(&self, transfer: Transfer, bytes: u64, latencies: &mut Latencies) -> io::Result<Sample> {
        let sample = transfer.run(&self.path(transfer), bytes, latencies);
        // The file is removed now, or its pages would be written to the disk during another row's run.
        let _ = std::fs::remove_file(self.workload.scratch.path("written"));
        sample
    }

    fn failure(&self, transfer: Transfer, error: io::Error) -> Failure {
        match error.kind() {
            _ if transfer.method.writes() => Failure::writing(printable(self.path(transfer)), error),
            io::ErrorKind::UnexpectedEof => self.workload.source().failure(Error::Shrank, ""),
            _ => Failure::reading(printable(&self.workload.input), error),
        }
    }

    /// Tries each transfer untimed, which shows whether the system allows it, and how much it can move in its time.
    fn plan(
        &self,
        transfers: IndexSet<Transfer>,
        budget: Option<Duration>,
        monitor: &dyn Monitor,
    ) -> Outcome<Vec<(Row, Transfer)>> {
        let start = Instant::now();
        let runs = self.settings.runs.get() as f64;
        let budget = budget.map_or(f64::INFINITY, |budget| budget.as_secs_f64());
        let long_enough = budget / transfers.len() as f64 / runs.max(5.0) / 4.0;
        let mut rows = Vec::new();
        let mut whole = Vec::new();
        for transfer in transfers {
            let bytes = if transfer.method.writes() { self.writable } else { self.readable };
            let mut row = Row::new(transfer.name(), Subject::Transfer(transfer), bytes);
            monitor.status(format!("trying {}", row.title()));
            whole.push(self.trial(transfer, &mut row, long_enough)?);
            rows.push((row, transfer));
        }
        let left = (budget - start.elapsed().as_secs_f64()).max(budget / 2.0);
        let longest = longest_run(whole.clone(), left / runs);
        for ((row, transfer), whole) in rows.iter_mut().zip(whole).filter(|(_, whole)| *whole > longest) {
            let least = transfer.least_bytes();
            row.bytes = ((row.bytes as f64 * longest / whole) as u64).next_multiple_of(least).max(least).min(row.bytes);
        }
        Ok(rows)
    }

    /// Runs the transfer on growing sizes until one takes `long_enough`. Returns the estimated seconds for all of the
    /// row's bytes.
    fn trial(&self, transfer: Transfer, row: &mut Row, long_enough: f64) -> Outcome<f64> {
        let first = transfer.least_bytes().min(row.bytes);
        let mut bytes = first;
        loop {
            // Getting ready and clearing up come out of the budget too.
            let start = Instant::now();
            let _ = self.settings.cool(&self.workload);
            let wall = match self.once(transfer, bytes, &mut Latencies::new()) {
                Ok(sample) => sample.wall.as_secs_f64(),
                Err(error) if bytes == first && error.kind() != io::ErrorKind::UnexpectedEof => {
                    row.disqualified = Some(Disqualified::Refused(refusal(transfer, &error)));
                    return Ok(0.0);
                }
                Err(error) => return Err(self.failure(transfer, error)),
            };
            if wall >= long_enough || bytes == row.bytes {
                return Ok(start.elapsed().as_secs_f64() * row.bytes as f64 / bytes as f64);
            }
            bytes = bytes.saturating_mul(4).min(row.bytes);
        }
    }
}

/// The system's message, and what it usually means.
fn refusal(Transfer { method, block, .. }: Transfer, error: &io::Error) -> String {
    let meaning = match error.kind() {
        io::ErrorKind::InvalidInput if method.is_direct() && !block.is_multiple_of(SECTOR) => {
            ": direct I/O needs blocks of whole sectors, such as 4KiB or 1MiB"
        }
        io::ErrorKind::InvalidInput if method.is_direct() => ": this file system may have no direct I/O",
        io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported if method.is_queued() => {
            ": containers and hardened kernels often turn io_uring off"
        }
        _ => "",
    };
    format!("{error}{meaning}")
}

/// Rows differ a thousandfold in speed, so no one size suits them all.
/// This is the longest that a run may take, if all together are to take `budget`. `whole` has the seconds that each
/// would need for the whole file. What the quick ones leave goes to the slow ones.
pub fn longest_run(mut whole: Vec<f64>, mut budget: f64) -> f64 {
    whole.sort_by(|a, b| b.total_cmp(a));
    while let Some(quickest) = whole.pop() {
        let share = budget / (whole.len() + 1) as f64;
        if quickest > share {
            return share;
        }
        budget -= quickest;
    }
    f64::INFINITY
}
