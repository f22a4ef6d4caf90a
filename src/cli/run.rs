//! `stonemill run`

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use super::arguments::{ProblemArgument, Reading, size, thread_count};
use super::judging::{Comparing, RightsArguments, SolutionArguments};
use super::progress::Progress;
use super::sets::{ReportArguments, Reports, SetArguments};
use crate::engine::counted;
use crate::host::files::resolve;
use crate::host::process::{Clock, Finished};
use crate::host::{self, Failure, Outcome, note, printable, seconds};
use crate::judge::check::Dialect;
use crate::judge::package::scoring::shown;
use crate::judge::package::{Activity, Package, Submission};
use crate::judge::sets::TestSet;
use crate::judge::sets::report::{Scores, SetExtra, SetReport, TestExtra, TestResult};
use crate::judge::{Grade, Language, Limits, OutputLimit, Problem, Remarks, Table, Verdict, aligned};
use crate::tools::run::{SetRun, SubmissionsRun, TestRun, TimeLimit, scores_of};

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
  stonemill run any tests/ --interactor interactor.cpp --sanitize -- solution.cpp
  stonemill run my-package/ solution.py
  stonemill run my-package.zip
  stonemill run my-contest/")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Inputs, or folders or zips of tests [default: a package's own]. A source file or a submission here is run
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

/// What the words after PROBLEM stand for.
struct Operands {
    tests: Vec<PathBuf>,
    /// Empty if the package's submissions are to be run.
    command: Vec<OsString>,
    submissions: Vec<Submission>,
}

/// The submissions that `path` is, or is a folder of. It may also be given from the package's root.
fn submissions_at<'s>(package: &Package, all: &'s [Submission], path: &Path) -> Vec<&'s Submission> {
    let path = if path.exists() { path.to_owned() } else { package.tree.shown_path("").join(path) };
    let real =
        |path: &Path| resolve(path.parent()?).ok().map(|folder| folder.join(path.file_name().unwrap_or_default()));
    let [wanted, root] = [real(&path), real(&package.tree.shown_path("x"))];
    let within = wanted.zip(root).and_then(|(wanted, root)| Some(wanted.strip_prefix(root.parent()?).ok()?.to_owned()));
    let within = within.filter(|within| within.iter().next().is_some());
    all.iter()
        .filter(|own| within.as_ref().is_some_and(|within| Path::new(&own.program.path).starts_with(within)))
        .collect()
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        if self.tests.is_empty() && self.solution.command.is_empty() {
            let report_on = |package: &Path| self.report_on(package);
            if let Some(code) = self.reports.for_contest("run", &self.problem.word, self.set.policy, report_on)? {
                return Ok(code);
            }
        }
        let (report, reports) = self.report_on(&self.problem.word)?;
        reports.finish(&report)
    }

    /// With no `--`, a source file among the tests is the solution, as BAPCtools' users type it.
    fn operands(&self, problem: &Problem) -> Outcome<Operands> {
        let mut operands =
            Operands { tests: Vec::new(), command: self.solution.command.clone(), submissions: Vec::new() };
        if !operands.command.is_empty() {
            return Ok(Operands { tests: self.tests.clone(), ..operands });
        }
        Language::check_table()?;
        let all = problem.package().map(Package::submissions).transpose()?.unwrap_or_default();
        for path in &self.tests {
            let own = problem.package().map(|package| submissions_at(package, &all, path)).unwrap_or_default();
            match Language::of(path) {
                _ if !own.is_empty() => operands.submissions.extend(own.into_iter().cloned()),
                Some(_) if !path.exists() => return Err(unable!("{}: there is no such file", printable(path))),
                Some(_) if path.is_file() => operands.command.push(path.into()),
                _ => operands.tests.push(path.clone()),
            }
        }
        match (operands.command.len(), operands.submissions.len()) {
            (0, 0) => Ok(Operands { submissions: all, ..operands }),
            (0, _) | (1, 0) => Ok(operands),
            _ => Err(Failure::unable("expected one source file, or only submissions of the package")),
        }
    }

    fn report_on(&self, problem: &Path) -> Outcome<(SetReport, Reports)> {
        let rights = self.rights.rights()?;
        let problem = &self.solution.open(problem, &rights)?;
        let Operands { tests, command, submissions } = self.operands(problem)?;
        let keep = self.output.as_deref();
        if let Some(file) = keep.filter(|keep| keep.as_os_str() == "-" || keep.exists() && !keep.is_dir()) {
            return Err(unable!("{}: -o must name a folder", printable(file)));
        }
        if problem.package().is_none() && (tests.is_empty() || command.is_empty()) {
            return Err(unable!("expected PROBLEM TESTS -- COMMAND: only a package has its own tests and solutions"));
        } else if command.is_empty() && keep.is_some() {
            return Err(Failure::unable("-o needs a COMMAND, whose outputs it keeps"));
        } else if command.is_empty() && submissions.is_empty() {
            return Err(unable!("{} has no submissions: give a COMMAND after --", problem.name));
        }
        let check = self.comparing.check(problem, Dialect::PRINTED, self.reading.io, &rights)?;
        let check = &self.solution.with_interactor(check, &rights)?;
        let mut set = self.set.find(problem, &tests, None)?;
        set.pair_named_files();
        set.take_snapshots();
        check.warn_of_unpaired_answers(&mut set);
        keep.inspect(|folder| set.warn_of_stale_answers(folder));
        let solution = (!command.is_empty()).then(|| self.solution.build(problem, command, &rights)).transpose()?;
        let activity = if solution.is_some() { Activity::RunningSolution } else { Activity::RunningSubmissions };
        set.omissions.remarks.unchecked.extend(problem.gaps(activity)?);
        set.omissions.remarks.unchecked.extend(solution.as_ref().and_then(|solution| solution.gaps(problem)));

        let own_files = check.files_with(solution.iter().map(|solution| &*solution.executable));
        let results = keep.map(|folder| set.results_under(folder)).unwrap_or_default();
        let reports = self.reports.open(set.files().chain(&own_files), results)?;
        let own = self.solution.limits(problem);
        let mut limits = Limits { output: self.output_limit.map_or(own.output, OutputLimit::Exactly), ..own };
        let Some(solution) = solution else {
            let package = problem.package().expect("only a package needs no command");
            let run = self.solution.submissions(package, check, limits, self.jobs);
            return self.run_submissions(&run, &submissions, set, &reports).map(|report| (report, reports));
        };
        let origin = self.solution.settle_time_limit(check, &mut limits, self.jobs, &Progress::spinner(self.quiet))?;
        origin.into_iter().for_each(note);
        let limits = limits.for_program(&solution.executable);
        let run = SetRun { solution, limits, check, jobs: self.jobs, keep, folders: Default::default() };
        self.run_command(&run, set, &reports).map(|report| (report, reports))
    }

    fn run_command(&self, run: &SetRun<'_>, mut set: TestSet, reports: &Reports) -> Outcome<SetReport> {
        let names = set.tests.iter().map(|test| test.input.name());
        let mut table = Table::of_results(&["test", "verdict", "CPU", "wall", "memory"], names);
        let progress = Progress::tests(set.tests.len(), self.quiet);
        let mut runs: Vec<TestRun> = Vec::new();
        let mut has_shown_diff = false;
        run.run(&self.reading.engine()?, &set, |own| {
            let TestRun { result: test, finished, printed_nothing, .. } = &own;
            let [cpu, wall, memory] = columns(finished.as_ref());
            let start = table.row(&[test.name.as_str(), test.verdict.name(), &cpu, &wall, &memory]);
            let was_silenced = *printed_nothing && finished.as_ref().is_some_and(|own| own.refusal.is_some());
            progress.aside(|| match finished.as_ref().filter(|finished| finished.wall > run.limits.time) {
                _ if test.code != 0 || was_silenced => reports.print_test(start, "  ", test),
                Some(late) if run.limits.clock == Clock::Wall => {
                    reports.print(format_args!("{start}  it waited {} for a core", seconds(late.waited.as_secs_f64())))
                }
                _ => reports.print(start),
            })?;
            if !test.diff.is_empty() && !std::mem::replace(&mut has_shown_diff, true) {
                progress.aside(|| reports.print_diff(test))?;
            }
            progress.advance();
            runs.push(own);
            Ok(())
        })?;
        drop(progress);

        if !runs.is_empty() && runs.iter().all(|own| own.printed_nothing) && set.is_unfiltered() {
            let gap = "the solution printed nothing on any test, and no answer has a word to compare";
            set.omissions.remarks.unchecked.push(format!("{gap} (if it answers in a file, give --output-file)"));
        }
        let slowest = runs.iter().filter_map(|own| own.result.time).max().unwrap_or_default().as_secs_f64();
        let memory =
            host::size(runs.iter().flat_map(|own| &own.finished).map(|own| own.peak_memory).max().unwrap_or(0));
        let problem = run.check.problem;
        let is_judged = runs.iter().all(|own| ![Verdict::JuryFault, Verdict::Ran].contains(&own.result.verdict));
        let package = problem.package().filter(|_| is_judged);
        let (scores, added) = match package.map(|package| scores_of(package, &set, &run.solution, &runs)) {
            Some(Ok((scores, static_checks))) => (Some(scores), static_checks),
            Some(Err(failure)) => (None, vec![TestResult::judged(problem.name.clone(), Err(failure))]),
            None => (None, Vec::new()),
        };
        added.iter().try_for_each(|own| {
            reports.print_test(table.row(&[own.name.as_str(), own.verdict.name(), "-", "-", "-"]), "  ", own)
        })?;
        group_table(scores.iter().map(|scores| ("solution", scores)))
            .iter()
            .try_for_each(|line| reports.print(line))?;
        let score = scores
            .as_ref()
            .and_then(|scores| scores.score)
            .map(|score| format!("; score {}", shown(score)))
            .unwrap_or_default();

        let tests = runs.into_iter().map(|own| own.result).chain(added).collect();
        let mut report =
            SetReport::of_set("run", &problem.name, Verdict::Accepted, tests, set.omissions, self.set.policy);
        report.details.extra =
            Some(SetExtra::Run { time_limit_seconds: run.limits.time.as_secs_f64(), clock: run.limits.clock, scores });
        reports
            .print(format_args!("{}{score}; slowest {slowest:.3} s, most memory {memory}", report.summary()))
            .map(|()| report)
    }

    /// With a package and no command, there is a row for each submission.
    fn run_submissions(
        &self,
        run: &SubmissionsRun<'_>,
        submissions: &[Submission],
        mut set: TestSet,
        reports: &Reports,
    ) -> Outcome<SetReport> {
        let problem = run.check.problem;
        let names = submissions.iter().map(|submission| printable(&submission.name));
        let titles = ["submission", "verdict", "slowest", "score"];
        let mut table = Table::of_results(&titles[..3 + usize::from(run.package.metadata.is_scored)], names);
        let progress = Progress::spinner(self.quiet);
        let mut results = Vec::new();
        let mut remarks = Remarks::default();
        let limit = run.run(&self.reading.engine()?, &set, submissions, &mut remarks, &progress, |result| {
            let slowest = result.time.map_or("-".to_owned(), |time| seconds(time.as_secs_f64()));
            let score = scores(&result).and_then(|scores| scores.score).map_or("-".to_owned(), shown);
            let start = table.row(&[result.name.as_str(), result.verdict.name(), &slowest, &score]);
            progress.aside(|| reports.print_test(start, "  ", &result).and_then(|()| reports.print_diff(&result)))?;
            results.push(result);
            Ok(())
        })?;
        drop(progress);
        let rows = results.iter().filter_map(|result| Some((result.name.as_str(), scores(result)?)));
        group_table(rows).iter().try_for_each(|line| reports.print(line))?;

        let origin = match limit {
            _ if run.time_limit != TimeLimit::Inferred => "",
            Some(_) if run.package.metadata.is_legacy => ", from the slowest accepted one",
            Some(_) => ", from the slowest one that must be in time",
            None => {
                let gap = "no time limit is stated, and no accepted submission passes here to give one";
                remarks.unchecked.push(format!("{}: {gap}", problem.name));
                ""
            }
        };
        set.omissions.remarks.append(remarks);
        let as_filed = results.iter().filter(|result| result.code == 0 && !result.is_gap).count();
        let counts = format!(
            "{as_filed} of {} as filed, on {}",
            counted(results.len(), "submission"),
            counted(set.tests.len(), "test")
        );
        let mut report =
            SetReport::of_set("run", &problem.name, Verdict::AsExpected, results, set.omissions, self.set.policy);
        let seconds = limit.unwrap_or(run.limits.time).as_secs_f64();
        report.details.extra =
            Some(SetExtra::Run { time_limit_seconds: seconds, clock: run.limits.clock, scores: None });
        reports.print(format_args!("{}: {counts}; time limit {seconds} s{origin}", report.verdict)).map(|()| report)
    }
}

fn scores(submission: &TestResult) -> Option<&Scores> {
    if let Some(TestExtra::Submission { scores, .. }) = &submission.extra { Some(scores) } else { None }
}

/// A table of solutions by group, between blank lines. It is empty unless there are scores or groups within `secret`.
fn group_table<'a>(rows: impl Iterator<Item = (&'a str, &'a Scores)>) -> Vec<String> {
    let rows = Vec::from_iter(rows.filter(|(_, scores)| !scores.groups.is_empty()));
    let groups = rows.first().map_or(&[][..], |(_, scores)| &scores.groups);
    let is_divided = groups.iter().any(|group| group.name.starts_with("secret/"));
    let is_column = |group: &&Grade| group.name.matches('/').count() < 2 && !(is_divided && group.name == "secret");
    if groups.iter().all(|group| ["sample", "secret"].contains(&group.name.as_str()) && group.score.is_none()) {
        return Vec::new();
    }
    let cell = |group: &Grade| match (group.verdict, group.score) {
        (Verdict::Skipped, _) => "-".to_owned(),
        (verdict, Some(score)) => format!("{verdict} {}", shown(score)),
        (verdict, None) => verdict.to_string(),
    };
    let row = |name: &str, cells: &mut dyn Iterator<Item = String>| {
        Vec::from_iter([name.to_owned()].into_iter().chain(cells))
    };
    let mut table = vec![row(
        "by group",
        &mut groups.iter().filter(is_column).map(|group| printable(group.name.trim_start_matches("secret/"))),
    )];
    table.extend(rows.iter().map(|(name, scores)| row(name, &mut scores.groups.iter().filter(is_column).map(cell))));
    [vec![String::new()], aligned(&table, 0..0), vec![String::new()]].concat()
}

fn columns(finished: Option<&Finished>) -> [String; 3] {
    let Some(Finished { cpu, wall, peak_memory, .. }) = finished else { return ["-"; 3].map(String::from) };
    let [cpu, wall] = [cpu.total(), *wall].map(|time| seconds(time.as_secs_f64()));
    [cpu, wall, host::size(*peak_memory)]
}
