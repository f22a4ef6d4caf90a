//! `bench io`: the ways to read and write a file, side by side.

mod budget;
mod choice;
mod dir;
mod files;
mod input;
mod method;
mod noise;
mod requests;
pub(super) mod sustained;
mod target;
mod task;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod transfer;

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use indexmap::IndexSet;

use self::budget::Budget;
pub use self::choice::RowOptions;
pub use self::dir::Dir;
pub use self::method::{FileStep, Method, Transfer};
use self::target::Target;
pub use self::task::Task;
use self::task::TaskInput;
use super::report::{BenchForm, Measurements};
use super::rival::RivalTerms;
use super::rounds::{BenchSettings, Rounds};
use super::row::{Row, Subject};
use super::workload::{Cache, Workload};
use crate::host::cleanup::MappedFile;
use crate::host::{Failure, Monitor, Outcome, Pool, printable};
use crate::judge::ScratchFolder;

/// The size of a new file, and the most that a run writes, unless `--size` is given.
const USUAL_SIZE: u64 = 1 << 30;
/// Where some rows are warm and others cold, the warm ones get at most this much of the file's start.
const LARGEST_WARM_PART: u64 = 256 << 20;
/// The kernel drops only whole pages, and those of a file can be this large.
const LARGEST_PAGE: u64 = 2 << 20;

#[derive(Debug)]
pub struct DiskBench {
    /// The file to read. With none, one is made in each folder.
    pub file: Option<PathBuf>,
    pub size: Option<u64>,
    /// The folders that were given.
    pub dirs: Vec<PathBuf>,
    pub rows: RowOptions,
    /// About how long all of it may take.
    pub budget: Option<Duration>,
}

/// A benchmark whose rows are known.
struct DiskRun<'a> {
    bench: &'a DiskBench,
    settings: &'a BenchSettings,
    transfers: IndexSet<Transfer>,
    budget: Budget<'a>,
    monitor: &'a dyn Monitor,
}

impl DiskBench {
    pub fn run(&self, settings: &BenchSettings, monitor: &dyn Monitor) -> Outcome<Measurements> {
        let transfers = self.rows.transfers(settings.cold)?;
        let budget = Budget::start(settings, self.budget, self.dirs.len().max(1), self.size.is_some());
        let run = DiskRun { bench: self, settings, transfers, budget, monitor };
        run.check_options()?;
        run.measure(&run.targets()?)
    }
}

impl DiskRun<'_> {
    fn has(&self, holds: impl Fn(&Transfer) -> bool) -> bool {
        self.transfers.iter().any(holds)
    }

    fn reads_the_file(&self) -> bool {
        self.has(|row| row.method.reads_the_file()) || !self.settings.rivals.is_empty()
    }

    fn writes(&self) -> bool {
        self.has(|row| !row.method.reads_the_file())
    }

    /// Fails if an option would have no effect on these rows.
    fn check_options(&self) -> Outcome {
        let DiskBench { file, size, dirs, budget, .. } = self.bench;
        let is_sustained = |row: &Transfer| row.method == Method::Sustained;
        let repeats = self.has(|row| !is_sustained(row)) || self.reads_the_file();
        let reads = self.reads_the_file() || self.has(|row| row.method == Method::Files);
        let faults = [
            (
                file.is_some() && !self.reads_the_file(),
                "FILE has no effect: it is only ever read, and these methods write in --dir",
            ),
            (
                file.is_some() && !dirs.is_empty() && !self.writes(),
                "--dir has no effect, since these methods only read FILE",
            ),
            (self.settings.cold && !reads, "--cold has no effect, since these methods only write"),
            (
                self.has(is_sustained) && size.is_none(),
                "--method sustained needs --size, the most that it may write, and no FILE",
            ),
            (
                self.settings.runs.is_some_and(|runs| runs.get() > 1) && !repeats,
                "--runs has no effect, since --method sustained writes once",
            ),
            (budget.is_some() && !repeats, "--budget has no effect, since --method sustained writes all of --size"),
        ];
        faults.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, fault)| Err(Failure::unable(fault)))
    }

    /// The size of a new file, which is also the most that a run writes.
    fn size(&self, given: Option<&Workload>) -> u64 {
        self.bench.size.unwrap_or(given.map_or(USUAL_SIZE, |given| given.len.min(USUAL_SIZE)))
    }

    /// FILE if there is one, and then each folder that is needed.
    fn targets(&self) -> Outcome<Vec<Target>> {
        let given = self.bench.file.as_deref().map(Workload::given).transpose()?;
        let from_disk = self.settings.cold || self.has(|row| row.is_cold || row.method.is_direct());
        given.iter().try_for_each(|given| input::check_written(given, from_disk))?;
        let paths = match &self.bench.dirs[..] {
            _ if given.is_some() && !self.writes() => Vec::new(),
            [] => vec![std::env::temp_dir()],
            dirs => dirs.to_vec(),
        };
        let size = self.size(given.as_ref());
        let written = if self.writes() { size } else { 0 };
        let new = if given.is_none() && self.reads_the_file() { size } else { 0 };
        let remedy = if given.is_some() { "only methods that read" } else { "a smaller --size" };
        let folders = paths.iter().zip(1..).map(|(path, number)| {
            let dir = Dir::new(path, (paths.len() > 1).then_some(number));
            dir.check_room(new.saturating_add(written), remedy)?;
            Ok((Rc::new(dir), ScratchFolder::within(path)?))
        });
        let mut targets = Vec::from_iter(given.map(|given| Target { workload: Some(given), folder: None }));
        for (dir, scratch) in folders.collect::<Outcome<Vec<_>>>()? {
            // Folders can share a disk, so each file that is made may leave less room for the next.
            dir.check_room(new.saturating_add(written), remedy)?;
            self.monitor.status("making the file".to_owned());
            let has_time = self.budget.for_a_file(paths.len());
            let may_go_on = || self.bench.size.is_some() || has_time();
            let workload = (new > 0).then(|| input::make(&scratch, new, may_go_on)).transpose()?;
            targets.push(Target { workload, folder: Some((dir, scratch)) });
        }
        Ok(targets)
    }

    /// The parts of the file for warm rows and for cold ones. They are apart, so that dropping the one from the page
    /// cache does not mean reading the other again.
    fn spans(&self, workload: &Workload) -> Outcome<[Range<u64>; 2]> {
        let apart = (workload.len / 2).min(LARGEST_WARM_PART) / LARGEST_PAGE * LARGEST_PAGE;
        let cold_start = if self.has(|row| row.is_cold) { apart } else { 0 };
        let mut warm_end = if cold_start > 0 { cold_start } else { workload.len };
        if !self.settings.cold && self.has(|row| row.method.reads_the_file() && !row.method.is_direct()) {
            self.monitor.status("bringing the file into the page cache".to_owned());
            let has_time = self.budget.for_a_file(1);
            warm_end = workload.warm(warm_end, || self.bench.file.is_none() || has_time())?;
        }
        Ok([0..warm_end, cold_start..workload.len])
    }

    /// The rows of one target, each with the most bytes that it could move.
    fn rows_of(&self, target: &Target, writable: u64) -> Outcome<Vec<Row>> {
        let spans = target.workload.as_ref().map(|workload| self.spans(workload)).transpose()?;
        let row = |transfer: &Transfer| {
            let (span, cache) = match spans.clone() {
                _ if !transfer.method.reads_the_file() => (target.dir().map(|_| 0..writable)?, None),
                Some([_, cold]) if transfer.is_cold || self.settings.cold => (cold, Some(Cache::Cold)),
                Some([_, cold]) if transfer.method.is_direct() => (0..cold.end, None),
                spans => (spans?[0].clone(), Some(Cache::Warm)),
            };
            let len = span.end - span.start;
            let block = transfer.block as u64;
            let bytes = match transfer.method {
                Method::Files => (len / block).min(files::MOST_FILES) * block,
                _ if transfer.counts_requests() => len / block * block,
                _ => len,
            };
            let row = Row::new(transfer.name(), Subject::Transfer(*transfer), bytes);
            Some(Row { dir: target.dir().cloned(), span, cache, ..row })
        };
        Ok(self.transfers.iter().filter_map(row).collect())
    }

    fn measure(&self, targets: &[Target]) -> Outcome<Measurements> {
        let first = targets[0].workload.as_ref();
        let writable = self.size(first.filter(|_| self.bench.file.is_some()));
        let names =
            Vec::from_iter(targets.iter().flat_map(|target| &target.workload).map(|read| printable(&read.input)));
        let _mapped = MappedFile::new(names.join(" or "), || true).map_err(Failure::unable)?;
        let target_of = |row: &Row| {
            let is_its = |target: &&Target| target.dir().map(Rc::as_ptr) == row.dir.as_ref().map(Rc::as_ptr);
            targets.iter().find(is_its).expect("each row was made for a target")
        };
        let terms = |workload| RivalTerms {
            rivals: &self.settings.rivals,
            workload,
            bytes: workload.len,
            time_limit: self.settings.rival_time_limit,
            checked_by: None,
        };
        let len = first.map_or(writable, |first| first.len);
        let text = self.bench.rows.is_survey().then(|| TaskInput::new(len)).transpose()?;

        let mut rows = Vec::new();
        for target in targets {
            rows.extend(self.rows_of(target, writable)?);
        }
        self.budget.fit(&mut rows, |transfer, row, long_enough| {
            self.monitor.status(format!("trying {}", row.full_title()));
            target_of(row).trial(transfer, row, long_enough)
        })?;
        for target in targets.iter().filter(|target| target.workload.is_some()) {
            let programs = terms(target.workload()).rows(&self.settings.cache(), self.monitor)?;
            rows.extend(programs.into_iter().map(|row| Row { dir: target.dir().cloned(), ..row }));
        }
        // The same row of each folder stands together.
        rows.sort_by_key(|row| match row.subject {
            Subject::Program(place) => (true, Some(place)),
            _ => (false, row.transfer().and_then(|transfer| self.transfers.get_index_of(&transfer))),
        });

        let time_once = |row: &mut Row| match (row.subject, &text) {
            (Subject::Task(task, threads), Some(text)) => {
                text.time(task, threads).map(|sample| row.samples.push(sample))
            }
            (Subject::Transfer(transfer), _) => {
                target_of(row).prepare(row).and_then(|()| target_of(row).time(transfer, row))
            }
            (Subject::Program(place), _) => {
                target_of(row).prepare(row).and_then(|()| terms(target_of(row).workload()).time(place, row))
            }
            _ => unreachable!("no other rows were made"),
        };
        let cores = Pool::new(None).threads();
        let tasks = text.iter().flat_map(|text| {
            let name = |task: Task| format!("{} {}", task.name(), text.game.name);
            [Task::Solve, Task::Validate]
                .map(|task| Row::new(name(task), Subject::Task(task, cores), text.text.len() as u64))
        });
        let dirs = Vec::from_iter(targets.iter().filter_map(Target::dir).cloned());
        let place = first.map_or_else(|| dirs[0].path.clone(), |first| first.input.clone());
        let title = first.map_or(input::NEW_FILE, |first| &first.title);
        let mut measured = Measurements::new(BenchForm::Disk { dirs }, &place, title, len, self.settings);
        measured.rows = rows;
        measured.aside = tasks.collect();
        let mut rounds = Rounds::new(measured.most_threads(), &time_once, self.monitor);
        self.budget.spend(&mut measured, &mut rounds)?;
        // These come last, since a drive is slow for a while after one.
        rounds.next(measured.rows.iter_mut().filter(|row| row.is_sustained()))?;
        Ok(measured)
    }
}
