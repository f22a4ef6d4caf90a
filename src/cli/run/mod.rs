//! `stonemill run`

mod submissions;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::arguments::{Comparing, ProblemArgument, Reading, Solution, size, thread_count};
use super::progress::Progress;
use super::sets::{ReportArguments, Reports, SetArguments};
use crate::host::failure::{Failure, Outcome, note};
use crate::host::process::{Clock, Finished};
use crate::host::text::{self, printable};
use crate::tools::check::{Check, Dialect};
use crate::tools::run::SetRun;
use crate::tools::runner::Verdict;
use crate::tools::sets::TestSet;
use crate::tools::sets::report::SetReport;

/// A longer name pushes its own row to the right, and no other.
const WIDEST_NAME: usize = 48;

/// Run a solution on each test of a set, and judge it
#[derive(Debug, clap::Args)]
#[command(mut_arg("command", |command| command.required(false)), after_help = "\
With a package and no COMMAND, each of its submissions must get the verdict that it is filed under.
This is not a sandbox: COMMAND, and a package's programs, run with your rights.

Examples:
  stonemill run ankgame tests/ -- ./my-solution
  stonemill run any tests.zip --tolerance 1e-6 --time-limit 2 -- python3 a.py
  stonemill run any tests/ -o tests/ -- ./reference
  stonemill run my-package/ -- solution.cpp
  stonemill run my-package.zip")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Inputs, or folders or zips of tests [default: a package's own]
    #[arg(value_name = "TESTS")]
    tests: Vec<PathBuf>,
    /// Keep the outputs in this folder, named as answers are
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    solution: Solution,
    /// For one test [default: 8 MiB and four times its answer]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    output_limit: Option<u64>,
    /// Tests run at once
    #[arg(long, value_name = "N", value_parser = thread_count(), default_value = "1")]
    jobs: NonZeroUsize,
    #[command(flatten)]
    comparing: Comparing,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    set: SetArguments,
    #[command(flatten)]
    reports: ReportArguments,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let (problem, keep) = (self.problem.definition()?, self.output.as_deref());
        if let Some(file) = keep.filter(|keep| keep.as_os_str() == "-" || keep.exists() && !keep.is_dir()) {
            return Err(Failure::unable(format!("{}: -o must name a folder", printable(file))));
        }
        if problem.jury().is_none() && (self.tests.is_empty() || self.solution.command.is_empty()) {
            return Err(Failure::unable(
                "expected PROBLEM TESTS -- COMMAND: only a package has its own tests and solutions",
            ));
        }
        let check = &self.comparing.check(problem, Dialect::PRINTED, self.reading.io);
        let mut set = self.set.find(problem, &self.tests, None)?;
        set.pair_named_files();
        check.doubt_answers(&mut set);
        keep.inspect(|folder| set.doubt_stale_answers(folder));
        let reports =
            self.reports.open(set.files(), keep.map(|folder| set.results_under(folder)).unwrap_or_default())?;
        match problem.jury() {
            Some(_) if self.solution.command.is_empty() && keep.is_some() => {
                Err(Failure::unable("-o needs a COMMAND, whose outputs it keeps"))
            }
            Some(jury) if self.solution.command.is_empty() => self.run_submissions(jury, check, set, reports),
            jury => {
                if jury.is_some_and(|jury| jury.timing().stated.or(self.solution.time_limit).is_none()) {
                    note(format_args!("{} states no time limit, so it is 1 s (--time-limit sets it)", problem.name()));
                }
                self.run_command(check, set, reports)
            }
        }
    }

    fn run_command(&self, check: &Check<'_>, set: TestSet, reports: Reports) -> Outcome<u8> {
        let (problem, keep) = (check.problem, self.output.as_deref());
        let run = SetRun {
            runner: self.solution.runner(problem)?,
            check,
            output_limit: self.output_limit,
            jobs: self.jobs,
            keep,
        };

        let width = name_width("test", set.tests.iter().map(|test| test.input.name()));
        let row = |name: &str, verdict: &str, [cpu, wall, memory]: [&str; 3]| {
            format!("{name:width$}  {verdict:7}  {cpu:>9}  {wall:>9}  {memory:>9}")
        };
        let (progress, mut tests, mut slowest, mut peak) =
            (Progress::tests(set.tests.len(), self.quiet), Vec::new(), 0.0, 0);
        run.run(&self.reading.engine()?, &set, |test, finished| {
            let heading = tests.is_empty().then(|| row("test", "verdict", ["CPU", "wall", "memory"]));
            let start = row(&test.name, test.verdict, columns(finished.as_ref()).each_ref().map(String::as_str));
            progress.aside(|| {
                heading.map_or(Ok(()), |heading| reports.print(heading))?;
                match finished.as_ref().filter(|finished| finished.wall > run.runner.time_limit) {
                    _ if test.code != 0 => reports.print_test(start, "  ", &test),
                    Some(late) if run.runner.clock == Clock::Wall => {
                        reports.print(format_args!("{start}  it waited {} for a core", seconds(late.waited)))
                    }
                    _ => reports.print(start),
                }
            })?;
            if let Some((time, finished)) = test.time.zip(finished) {
                (slowest, peak) = (time.as_secs_f64().max(slowest), finished.peak_memory.max(peak));
            }
            progress.advance();
            tests.push(test);
            Ok(())
        })?;
        drop(progress);

        let report = SetReport::new("run", problem, Verdict::Accepted.name(), tests, set.omissions, self.set.strict);
        reports.print(format_args!(
            "{}; slowest {slowest:.3} s, most memory {}",
            report.summary(),
            text::size(peak)
        ))?;
        reports.finish(&report)
    }
}

fn name_width(heading: &str, names: impl Iterator<Item = String>) -> usize {
    names.map(|name| name.chars().count()).filter(|&width| width <= WIDEST_NAME).fold(heading.len(), usize::max)
}

fn seconds(time: Duration) -> String {
    format!("{:.3} s", time.as_secs_f64())
}

fn columns(finished: Option<&Finished>) -> [String; 3] {
    let Some(Finished { cpu, wall, peak_memory, .. }) = finished else { return ["-"; 3].map(String::from) };
    let [cpu, wall] = [cpu.total(), *wall].map(seconds);
    [cpu, wall, text::size(*peak_memory)]
}
