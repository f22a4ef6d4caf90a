//! `stonemill run`

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::arguments::{Comparing, ProblemArgument, Reading, Solution, size, thread_count};
use super::progress::Progress;
use super::sets::{ReportArguments, SetArguments};
use crate::host::failure::{Failure, Outcome};
use crate::host::process::Finished;
use crate::host::text::{self, printable};
use crate::tools::check::Dialect;
use crate::tools::run::SetRun;
use crate::tools::runner::Verdict;
use crate::tools::sets::TestSet;
use crate::tools::sets::report::SetReport;

/// A longer name pushes its own row to the right, and no other.
const WIDEST_NAME: usize = 48;

/// Run a solution on each test of a set, and judge it
#[derive(Debug, clap::Args)]
#[command(after_help = "\
This is not a sandbox: COMMAND runs with your rights.

Examples:
  stonemill run ankgame tests/ -- ./my-solution
  stonemill run any tests.zip --tolerance 1e-6 --time-limit 2 -- python3 a.py
  stonemill run any tests/ -o tests/ -- ./reference")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Inputs, or folders or zips of tests
    #[arg(value_name = "TESTS", required = true)]
    tests: Vec<PathBuf>,
    /// Keep the outputs in this folder, named as answers are
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    solution: Solution,
    /// For one test [default: 8 MiB and four times its answer]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    output_limit: Option<u64>,
    /// Tests run at once. More than one makes timings less certain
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
        let (problem, keep) = (&*self.problem.definition, self.output.as_deref());
        if let Some(file) = keep.filter(|keep| keep.as_os_str() == "-" || keep.exists() && !keep.is_dir()) {
            return Err(Failure::unable(format!("{}: -o must name a folder", printable(file))));
        }
        let check = self.comparing.check(problem, Dialect::PRINTED, self.reading.io);
        let mut set = TestSet::find(&self.tests, self.set.selection())?;
        set.pair_named_files();
        check.doubt_answers(&mut set);
        keep.inspect(|folder| set.doubt_stale_answers(folder));
        let reports =
            self.reports.open(set.files(), keep.map(|folder| set.results_under(folder)).unwrap_or_default())?;
        let run = SetRun {
            runner: self.solution.runner(problem),
            check,
            output_limit: self.output_limit,
            jobs: self.jobs,
            keep,
        };

        let widths = set.tests.iter().map(|test| test.input.name().chars().count());
        let width = widths.filter(|&width| width <= WIDEST_NAME).fold("test".len(), usize::max);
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
                if test.code == 0 { reports.print(start) } else { reports.print_test(start, "  ", &test) }
            })?;
            if let Some(Finished { wall, peak_memory, .. }) = finished {
                (slowest, peak) = (wall.as_secs_f64().max(slowest), peak_memory.max(peak));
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

fn columns(finished: Option<&Finished>) -> [String; 3] {
    let Some(Finished { cpu, wall, peak_memory, .. }) = finished else { return ["-"; 3].map(String::from) };
    let [cpu, wall] = [cpu.total(), *wall].map(|time| format!("{:.3} s", time.as_secs_f64()));
    [cpu, wall, text::size(*peak_memory)]
}
