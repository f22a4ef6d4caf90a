//! What the commands on test sets share: picking the tests, and the reports on them.

use std::io::Write;
use std::path::{Path, PathBuf};

use glob::Pattern;

use super::progress::Progress;
use crate::host::files::resolve;
use crate::host::{Failure, Outcome, Pool, Sink, allow_closed_pipe, note, print, printable, writing};
use crate::judge::package::Package;
use crate::judge::sets::contest::ContestReport;
use crate::judge::sets::report::{SetReport, TestResult, junit};
use crate::judge::sets::{Omissions, Selection, Shard, TestSet};
use crate::judge::{InputFile, Policy, Problem, Remarks, Target, Verdict, refuse_clashes};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Test sets")]
pub struct SetArguments {
    /// Take only the inputs with such a name, as '*.txt' or 'secret/*'. It can be repeated
    #[arg(long, value_name = "PATTERN", action = clap::ArgAction::Append)]
    glob: Vec<Pattern>,
    /// Take test K, and every Nth after it
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// What the answers' names end in, such as .out [default: the set's convention]
    #[arg(long, value_parser = suffix)]
    suffix: Option<String>,
    #[command(flatten)]
    pub policy: Policy,
}

fn suffix(text: &str) -> Result<String, &'static str> {
    match text.chars().next() {
        Some(first) if !text.contains(['/', '\\']) && !text.ends_with('.') => {
            Ok(if first.is_alphanumeric() { format!(".{text}") } else { text.to_owned() })
        }
        _ => Err("expected the end of a file's name, such as .out"),
    }
}

impl SetArguments {
    pub fn selection(&self) -> Selection {
        Selection { globs: self.glob.clone(), shard: self.shard, suffix: self.suffix.clone(), own: None }
    }

    /// With no `paths`, a package's own tests are meant: all, or those of a `group`.
    pub fn find(&self, problem: &Problem, paths: &[PathBuf], group: Option<&str>) -> Outcome<TestSet> {
        match problem.package().filter(|_| paths.is_empty()) {
            Some(_) => TestSet::of_package(problem, group, self.selection(), &Progress::spinner(false)),
            None => TestSet::find(paths, self.selection()),
        }
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportArguments {
    /// Print the report as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Also write it as JUnit XML, for CI
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

/// The reports that were asked for, ready to be written.
pub struct Reports {
    json: bool,
    junit: Option<Sink>,
    /// Whether standard output is free for lines of text.
    pub prints_text: bool,
}

impl ReportArguments {
    /// Fails before any work, if a report or one of the other `outputs` would harm a file.
    pub fn open<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a InputFile>,
        mut outputs: Vec<Target>,
    ) -> Outcome<Reports> {
        let junit_is_printed = self.junit.as_deref() == Some(Path::new("-"));
        if self.json && junit_is_printed {
            return Err(Failure::unable("--json and --junit - would both write to standard output"));
        }
        outputs.insert(0, ("the verdict".to_owned(), None));
        outputs
            .extend(self.junit.iter().filter(|_| !junit_is_printed).map(|path| ("--junit".into(), Some(path.clone()))));
        refuse_clashes(inputs, &outputs)?;
        let junit = self.junit.as_deref().map(|path| Sink::open_with_folders(path, &Pool::alone())).transpose()?;
        Ok(Reports { json: self.json, junit, prints_text: !self.json && !junit_is_printed })
    }

    /// If `folder` is a contest, has `report_on` examine each of its packages, and returns the exit code of the whole.
    pub fn for_contest(
        &self,
        command: &'static str,
        folder: &Path,
        policy: Policy,
        report_on: impl Fn(&Path) -> Outcome<(SetReport, Reports)>,
    ) -> Outcome<Option<u8>> {
        let packages = if Problem::is_built_in(folder) { Vec::new() } else { Package::all_in(folder) };
        if packages.is_empty() {
            return Ok(None);
        }
        let replaced = self.junit.as_deref().filter(|file| file.is_file()).and_then(|file| resolve(file).ok());
        if let Some(file) =
            replaced.filter(|file| packages.iter().flat_map(|own| resolve(own)).any(|own| file.starts_with(own)))
        {
            return Err(unable!("{}: this output is a file of one of the packages", printable(file)));
        }
        let reports = self.open([], Vec::new())?;
        let mut problems = Vec::new();
        for package in &packages {
            let name = printable(package);
            reports.print(format_args!("{name}:"))?;
            // One package that cannot be examined does not keep the others from it.
            let report = report_on(package).map(|(report, _)| report).unwrap_or_else(|failure| {
                note(&failure.message);
                let result = TestResult::new(name.clone(), Verdict::Unreadable, failure.code, failure.message);
                SetReport::of_set(command, &name, Verdict::Valid, vec![result], Omissions::default(), policy)
            });
            report.remarks.lines().for_each(note);
            reports.print("")?;
            problems.push(report);
        }
        let report = ContestReport::of_contest(&printable(folder), problems, policy);
        report.summary().iter().try_for_each(|line| reports.print(line))?;
        reports.write(&report.details.problems, || report.json()).map(|()| Some(report.code))
    }
}

impl Reports {
    pub fn print(&self, line: impl std::fmt::Display) -> Outcome {
        if self.prints_text { print(line) } else { Ok(()) }
    }

    /// Prints a test's line, from its start and its `detail`. The jury's fault is an error message instead.
    pub fn print_test(&self, start: String, separator: &str, test: &TestResult) -> Outcome {
        if test.verdict != Verdict::JuryFault {
            return self.print(format_args!("{start}{separator}{}", test.detail));
        }
        self.print(start.trim_end()).inspect(|()| note(&test.detail))
    }

    /// Prints the remarks, writes the reports, and returns the exit code.
    pub fn finish(self, report: &SetReport) -> Outcome<u8> {
        show_remarks(&report.remarks, report.policy);
        self.write([report], || report.json()).map(|()| report.code)
    }

    fn write<'a>(self, suites: impl IntoIterator<Item = &'a SetReport>, json: impl FnOnce() -> String) -> Outcome {
        if let Some(mut sink) = self.junit {
            let written = sink.write_all(junit(suites)?.as_bytes()).map_err(writing(&sink.name));
            allow_closed_pipe(written.and_then(|()| sink.commit()))?;
        }
        if self.json { print(json()) } else { Ok(()) }
    }

    /// Prints the lines around the first wrong word of a test.
    pub fn print_diff(&self, test: &TestResult) -> Outcome {
        test.diff.iter().try_for_each(|line| self.print(format_args!("    {line}")))
    }
}

pub fn show_remarks(remarks: &Remarks, policy: Policy) {
    remarks.lines().for_each(note);
    if !remarks.unchecked.is_empty() {
        let advice = if policy.allow_incomplete { "" } else { " (--allow-incomplete accepts that)" };
        note(format_args!("the run is incomplete, since not all was checked{advice}"));
    }
}

pub fn warn(warning: impl std::fmt::Display) {
    note(format_args!("warning: {warning}"));
}
