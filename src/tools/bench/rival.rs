//! Other programs, timed as whole processes on the same input.

use std::ffi::OsString;
use std::time::Duration;

use super::row::{Disqualified, Row, Subject};
use super::sample::Sample;
use super::workload::{Cache, Workload};
use crate::engine::Engine;
use crate::host::machine::{bytes_read, share_cached};
use crate::host::process::{Clock, Rights, dismiss_supervisors};
use crate::host::{Failure, Monitor, Outcome, printable, secrets, size};
use crate::judge::check::{Check, Dialect};
use crate::judge::{
    Executable, Judgement, Limits, OutputLimit, Problem, ScratchFolder, Solution, TestCase, Toolchain, Verdict, judge,
};

/// A program has read the file if it has read this share of it. A solution need not read the last line's end.
const NEARLY_ALL: f64 = 0.99;

#[derive(Debug, Clone)]
pub struct Rival {
    name: String,
    pub program: Solution,
    /// Whether it is this tool, which is known to read all of its input.
    is_ours: bool,
}

/// The terms on which all programs run.
#[derive(Debug, Clone, Copy)]
pub struct RivalTerms<'a> {
    pub rivals: &'a [Rival],
    pub workload: &'a Workload,
    /// The size of the input's text, from which speeds are computed.
    pub bytes: u64,
    pub time_limit: Duration,
    /// The problem whose answers every run must print, and a folder for them. With none, the output is discarded.
    pub checked_by: Option<(&'a Problem, &'a ScratchFolder)>,
}

impl Rival {
    pub fn new(command: &str) -> Outcome<Self> {
        let program = Solution::plain(Executable::of_option("--vs", command, &Toolchain::new(Rights::Own))?.into());
        secrets::hide_those_of(program.executable.given());
        Ok(Self { name: secrets::redacted(command), program, is_ours: false })
    }

    /// This tool, on the same terms as the others.
    pub(super) fn stonemill(problem: &Problem, threads: usize) -> Outcome<Self> {
        let mut command = vec![std::env::current_exe().map_err(Failure::unable)?.into()];
        command.extend(["solve", &problem.name, "--threads", &threads.to_string()].map(OsString::from));
        let program = Solution::plain(Executable::of_command(command, &Toolchain::new(Rights::Own))?.into());
        Ok(Self { name: "stonemill solve".to_owned(), program, is_ours: true })
    }
}

impl RivalTerms<'_> {
    /// A row for each program. Each is run once untimed, so that its own files are cached.
    pub fn rows(self, cache: &Cache, monitor: &dyn Monitor) -> Outcome<Vec<Row>> {
        let enter = |(place, rival): (usize, &Rival)| {
            monitor.status(format!("trying {}", printable(&rival.name)));
            let row = Row::new(rival.name.clone(), Subject::Program(place), self.bytes);
            let mut row = Row { span: 0..self.workload.len, cache: Some(cache.clone()), ..row };
            // Right answers are proof enough that the input was read.
            if self.checked_by.is_some() || rival.is_ours {
                self.run(rival, &mut row, "")?;
            } else {
                self.run_and_watch_reading(rival, &mut row)?;
            }
            row.samples.clear();
            Ok(row)
        };
        self.rivals.iter().enumerate().map(enter).collect()
    }

    /// Adds a timed run to the row of the program at `place`.
    pub fn time(self, place: usize, row: &mut Row) -> Outcome {
        self.run(&self.rivals[place], row, &format!("in timed run {}: ", row.samples.len() + 1))
    }

    /// Disqualifies a program that does not read the file, since its speed would be that of doing nothing.
    ///
    /// The file is dropped from the page cache first. Whatever the program reads, in whatever way, then comes from the
    /// disk, and all but direct reading leaves it in the cache.
    fn run_and_watch_reading(self, rival: &Rival, row: &mut Row) -> Outcome {
        let Workload { input, len, .. } = self.workload;
        let read_so_far = || {
            // What a program has read is added to this process's counts when its supervisor ends.
            dismiss_supervisors();
            bytes_read().unwrap_or_default()
        };
        let was_dropped = self.workload.cool(0).is_ok();
        let before = read_so_far();
        self.run(rival, row, "")?;
        let after = read_so_far();
        let by_calls = after.by_calls.saturating_sub(before.by_calls);
        let seen = match share_cached(input, 0..*len) {
            // The pages that a program has mapped count as its memory.
            _ if !was_dropped => by_calls.max(row.peak_memory.unwrap_or(0)),
            Ok(share) if share > 0.0 => (share * *len as f64) as u64,
            // Some file systems, such as ZFS, keep a cache of their own.
            _ => by_calls,
        };
        let seen = seen.max(after.from_disk.saturating_sub(before.from_disk));
        if row.disqualified.is_none() && (seen as f64) < NEARLY_ALL * *len as f64 {
            let cause = "Some programs stop early when their output is discarded: try \"sh -c 'PROGRAM | cat'\"";
            let reason =
                format!("it did not read the file: at most {} of {} was seen. {cause}", size(seen), size(*len));
            row.disqualified = Some(Disqualified::Failed(reason));
        }
        Ok(())
    }

    /// Adds a run to `row`. The reason for a disqualification starts with `when`.
    fn run(self, rival: &Rival, row: &mut Row, when: &str) -> Outcome {
        let input = self.workload.source();
        let (problem, answers) = self.checked_by.map(|(problem, scratch)| (problem, scratch.path("answers"))).unzip();
        let check = problem.filter(|_| row.disqualified.is_none()).map(|problem| Check::new(problem, Dialect::PRINTED));
        let output = answers.as_deref();
        let test = TestCase { input: &input, answer: None, setup: &Default::default(), output, check: check.as_ref() };
        let limits = Limits {
            time: self.time_limit,
            clock: Clock::Wall,
            // Sampling the memory would take CPU time from the program.
            memory: None,
            // No answer is longer than three times its case.
            output: OutputLimit::Exactly(self.bytes.saturating_mul(4) + (1 << 30)),
            counts_stderr: false,
            repeats_time_out: false,
        };
        let Judgement { verdict, detail, finished, .. } = judge(&rival.program, &test, &limits, &mut Engine::new())?;
        row.samples.push(Sample { wall: finished.wall, cpu: finished.cpu, stats: None });
        row.peak_memory = row.peak_memory.max(Some(finished.peak_memory));
        match verdict {
            Verdict::Accepted | Verdict::Ran => {}
            Verdict::JuryFault => return Err(Failure::unable(detail)),
            Verdict::WrongAnswer => row.disqualified = Some(Disqualified::Wrong(format!("{when}{detail}"))),
            _ => {
                row.disqualified = Some(Disqualified::Failed(format!("{when}{detail}")));
                row.samples.clear();
            }
        }
        let _ = answers.map(std::fs::remove_file);
        Ok(())
    }
}
