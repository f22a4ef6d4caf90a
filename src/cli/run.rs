//! `stonemill run`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::arguments::{ProblemArgument, Reading, size, thread_count};
use super::judging::{Comparing, RightsArguments, SolutionArguments};
use super::progress::Progress;
use super::sets::{ReportArguments, Reports, SetArguments};
use crate::engine::counted;
use crate::host::process::{Clock, Finished};
use crate::host::{self, Failure, Outcome, note, printable, seconds};
use crate::judge::check::Dialect;
use crate::judge::package::Activity;
use crate::judge::sets::TestSet;
use crate::judge::sets::report::{SetExtra, SetReport};
use crate::judge::{Limits, OutputLimit, Table, Verdict};
use crate::tools::run::{SetRun, SubmissionsRun, TestRun};

/// Run a solution on each test of a set, and judge it
#[derive(Debug, clap::Args)]
#[command(mut_arg("command", |command| command.required(false)), after_help = "\
With a package and no COMMAND, each of its submissions must get the verdict that it is filed under.
Programs can write only to their $TMPDIR, and have no network.

Examples:
  stonemill run ankgame tests/ -- ./my-solution
  stonemill run any tests.zip --tolerance 1e-6 --time-limit 2 -- python3 a.py
  stonemill run any tests/ -o tests/ -- ./reference
  stonemill run any usaco/ --input-file sum.in --output-file sum.out -- sum.cpp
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
    solution: SolutionArguments,
    /// For one test [default: a package's own, or 8 MiB and four times its answer]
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
    #[command(flatten)]
    rights: RightsArguments,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let rights = self.rights.rights()?;
        let problem = &self.problem.open_with(&rights)?;
        let keep = self.output.as_deref();
        if let Some(file) = keep.filter(|keep| keep.as_os_str() == "-" || keep.exists() && !keep.is_dir()) {
            return Err(unable!("{}: -o must name a folder", printable(file)));
        }
        if problem.package().is_none() && (self.tests.is_empty() || self.solution.command.is_empty()) {
            return Err(unable!("expected PROBLEM TESTS -- COMMAND: only a package has its own tests and solutions"));
        }
        if self.solution.command.is_empty() && keep.is_some() {
            return Err(Failure::unable("-o needs a COMMAND, whose outputs it keeps"));
        }
        let check = &self.comparing.check(problem, Dialect::PRINTED, self.reading.io, &rights)?;
        let mut set = self.set.find(problem, &self.tests, None)?;
        set.pair_named_files();
        set.take_snapshots();
        check.warn_of_unpaired_answers(&mut set);
        keep.inspect(|folder| set.warn_of_stale_answers(folder));
        let solution =
            (!self.solution.command.is_empty()).then(|| self.solution.build(problem, &rights)).transpose()?;
        let activity = if solution.is_some() { Activity::RunningSolution } else { Activity::RunningSubmissions };
        set.omissions.remarks.unchecked.extend(problem.gaps(activity)?);

        let own_files = check.files_with(solution.iter().map(|solution| &*solution.executable));
        let results = keep.map(|folder| set.results_under(folder)).unwrap_or_default();
        let reports = self.reports.open(set.files().chain(&own_files), results)?;
        let own = self.solution.limits(problem);
        let mut limits = Limits { output: self.output_limit.map_or(own.output, OutputLimit::Exactly), ..own };
        let Some(solution) = solution else {
            let package = problem.package().expect("only a package needs no command");
            return self.run_submissions(&self.solution.submissions(package, check, limits, self.jobs), set, reports);
        };
        let origin = self.solution.settle_time_limit(check, &mut limits, self.jobs, &Progress::spinner(self.quiet))?;
        origin.into_iter().for_each(note);
        let run = SetRun { solution, limits, check, jobs: self.jobs, keep, folders: Default::default() };
        self.run_command(&run, set, reports)
    }

    fn run_command(&self, run: &SetRun<'_>, mut set: TestSet, reports: Reports) -> Outcome<u8> {
        let names = set.tests.iter().map(|test| test.input.name());
        let mut table = Table::of_results(&["test", "verdict", "CPU", "wall", "memory"], names);
        let progress = Progress::tests(set.tests.len(), self.quiet);
        let mut tests = Vec::new();
        let mut slowest = 0.0;
        let mut peak = 0;
        let mut never_printed = !set.tests.is_empty();
        run.run(&self.reading.engine()?, &set, |TestRun { result: test, finished, printed_nothing }| {
            never_printed &= printed_nothing;
            let [cpu, wall, memory] = columns(finished.as_ref());
            let start = table.row(&[test.name.as_str(), test.verdict.name(), &cpu, &wall, &memory]);
            let was_silenced = printed_nothing && finished.as_ref().is_some_and(|own| own.refusal.is_some());
            progress.aside(|| match finished.as_ref().filter(|finished| finished.wall > run.limits.time) {
                _ if test.code != 0 || was_silenced => reports.print_test(start, "  ", &test),
                Some(late) if run.limits.clock == Clock::Wall => {
                    reports.print(format_args!("{start}  it waited {} for a core", seconds(late.waited.as_secs_f64())))
                }
                _ => reports.print(start),
            })?;
            if let Some((time, finished)) = test.time.zip(finished) {
                (slowest, peak) = (time.as_secs_f64().max(slowest), finished.peak_memory.max(peak));
            }
            progress.advance();
            tests.push(test);
            Ok(())
        })?;
        drop(progress);

        if never_printed && set.is_unfiltered() {
            let gap = "the solution printed nothing on any test, and no answer has a word to compare";
            set.omissions.remarks.unchecked.push(format!("{gap} (if it answers in a file, give --output-file)"));
        }
        let mut report =
            SetReport::of_set("run", run.check.problem, Verdict::Accepted, tests, set.omissions, self.set.policy);
        report.details.extra =
            Some(SetExtra::Run { time_limit_seconds: run.limits.time.as_secs_f64(), clock: run.limits.clock });
        let memory = host::size(peak);
        reports.print(format_args!("{}; slowest {slowest:.3} s, most memory {memory}", report.summary()))?;
        reports.finish(&report)
    }

    /// With a package and no command, there is a row for each submission.
    fn run_submissions(&self, run: &SubmissionsRun<'_>, set: TestSet, reports: Reports) -> Outcome<u8> {
        let problem = run.check.problem;
        let submissions = run.package.submissions()?;
        if submissions.is_empty() {
            return Err(unable!("{} has no submissions: give a COMMAND after --", problem.name));
        }
        let names = submissions.iter().map(|submission| printable(&submission.name));
        let mut table = Table::of_results(&["submission", "verdict", "slowest"], names);
        let progress = Progress::spinner(self.quiet);
        let mut results = Vec::new();
        let limit = run.run(&self.reading.engine()?, &set, &progress, |result| {
            let slowest = result.time.map_or("-".to_owned(), |time| seconds(time.as_secs_f64()));
            let start = table.row(&[result.name.as_str(), result.verdict.name(), &slowest]);
            progress.aside(|| reports.print_test(start, "  ", &result))?;
            results.push(result);
            Ok(())
        })?;
        drop(progress);

        let idle_rules = run.idle_rules(&set)?;
        let tests = counted(set.tests.len(), "test");
        let mut omissions = set.omissions;
        omissions.remarks.unchecked.extend(idle_rules);
        let origin = match limit {
            _ if run.is_time_stated => "",
            Some(_) => ", from the slowest accepted one",
            None => {
                let gap = "no time limit is stated, and no accepted submission passes here to give one";
                omissions.remarks.unchecked.push(format!("{}: {gap}", problem.name));
                ""
            }
        };
        let as_filed = results.iter().filter(|result| result.code == 0 && !result.is_gap).count();
        let counts = format!("{as_filed} of {} as filed", counted(results.len(), "submission"));
        let mut report = SetReport::of_set("run", problem, Verdict::AsExpected, results, omissions, self.set.policy);
        let seconds = limit.unwrap_or(run.limits.time).as_secs_f64();
        report.details.extra = Some(SetExtra::Run { time_limit_seconds: seconds, clock: run.limits.clock });
        reports.print(format_args!("{}: {counts}, on {tests}; time limit {seconds} s{origin}", report.verdict))?;
        reports.finish(&report)
    }
}

fn columns(finished: Option<&Finished>) -> [String; 3] {
    let Some(Finished { cpu, wall, peak_memory, .. }) = finished else { return ["-"; 3].map(String::from) };
    let [cpu, wall] = [cpu.total(), *wall].map(|time| seconds(time.as_secs_f64()));
    [cpu, wall, host::size(*peak_memory)]
}
