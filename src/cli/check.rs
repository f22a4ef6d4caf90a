//! `stonemill check`

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::arguments::{ProblemArgument, Reading};
use super::judging::{Comparing, RightsArguments};
use super::progress::Progress;
use super::protocol::{JudgeArguments, Protocol};
use super::sets::{ReportArguments, SetArguments};
use crate::host::process::Rights;
use crate::host::{Failure, Outcome, Sink, note, printable, write_to_stderr};
use crate::judge::check::{Check, CheckResult, Dialect, SavedCase, TestFiles, blame_jury};
use crate::judge::package::Activity;
use crate::judge::sets::report::{SetReport, TestExtra, TestResult};
use crate::judge::sets::{Omissions, is_tree};
use crate::judge::{InputFile, Problem, ScratchFolder, Verdict, refuse_clashes};

/// The differences that are listed are held in memory.
const MOST_LISTED: u64 = 100_000;
/// testlib's code for an output that cannot be read at all.
const PRESENTATION_ERROR: u8 = 2;

/// Compare outputs with the right answers
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "\
stonemill check <PROBLEM> <INPUT> <OUTPUT> [ANSWER]
       stonemill check <PROBLEM> <TESTS> <OUTPUTS>
       stonemill check <PACKAGE> <OUTPUTS>
       stonemill check <PROBLEM> --protocol testlib <INPUT> <OUTPUT> <ANSWER> [REPORT [-appes]]
       stonemill check <PROBLEM> --protocol kattis <INPUT> <ANSWER> <FEEDBACK_DIR> [case_sensitive] < OUTPUT",
    after_help = "\
Examples:
  stonemill check ankgame 1.in 1.out --list 20 --save failure
  stonemill check ankgame tests.zip outputs/ --junit report.xml
  stonemill check any 1.in 1.out 1.ans --tolerance 1e-6
  ./my-solution < 1.in | stonemill check ankgame 1.in - 1.ans
  oj test -c ./my-solution --judge-command 'stonemill check ankgame'"
)]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// In the order of the usage above. One may be - for standard input. TESTS and OUTPUTS are folders or zips
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    comparing: Comparing,
    /// List the cases of one test that differ, up to this many
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=MOST_LISTED), conflicts_with = "checker")]
    list: Option<u64>,
    /// Save the first case that differs as a test, in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "checker")]
    save: Option<PathBuf>,
    /// Take a judge's arguments, and give its exit codes
    #[arg(long, value_enum, conflicts_with_all = ["list", "save", "json", "junit", "glob", "shard"])]
    protocol: Option<Protocol>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    judge: JudgeArguments,
    #[arg(long, hide = true, requires = "protocol")]
    group: Option<OsString>,
    #[arg(long, hide = true, requires = "protocol")]
    appes: bool,
    #[command(flatten)]
    set: SetArguments,
    #[command(flatten)]
    reports: ReportArguments,
    #[command(flatten)]
    rights: RightsArguments,
}

fn test_files(paths: &[PathBuf]) -> Outcome<TestFiles> {
    let ([input, output] | [input, output, _]) = paths else {
        return Err(Failure::unable("expected INPUT OUTPUT [ANSWER], or TESTS OUTPUTS"));
    };
    let answer = paths.get(2).map(|answer| InputFile::new(answer));
    Ok(TestFiles { input: InputFile::new(input), output: InputFile::new(output), answer })
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let rights = self.rights.rights()?;
        let problem = &self.problem.open_with(&rights)?;
        if let Some(protocol) = self.protocol {
            return self.run_for_judge(problem, protocol, &rights);
        }
        let check = self.comparing.check(problem, Dialect::SAVED, self.reading.io, &rights)?;
        match &self.files[..] {
            [tests @ .., outputs] if (!tests.is_empty() || check.problem.package().is_some()) && is_tree(outputs) => {
                self.run_on_set(&check, tests, outputs)
            }
            [tests, .., outputs] if is_tree(tests) => {
                Err(unable!("{}: expected a folder or a zip of outputs", printable(outputs)))
            }
            _ => self.run_on_test(&Check { most_listed: self.list.unwrap_or(0) as usize, ..check }),
        }
    }

    fn report(&self, check: &Check<'_>, tests: Vec<TestResult>, omissions: Omissions) -> SetReport {
        SetReport::of_set("check", &check.problem.name, Verdict::Accepted, tests, omissions, self.set.policy)
    }

    fn run_on_set(&self, check: &Check<'_>, tests: &[PathBuf], outputs: &Path) -> Outcome<u8> {
        if self.list.is_some() || self.save.is_some() {
            return Err(Failure::unable("--list and --save are for one test: give its INPUT and OUTPUT"));
        }
        let mut set = self.set.find(check.problem, tests, None)?;
        set.pair_named_files();
        let outputs = set.find_outputs(outputs)?;
        check.warn_of_unpaired_answers(&mut set);
        let reports =
            self.reports.open(set.files().chain(outputs.iter().flatten()).chain(&check.files_with([])), Vec::new())?;
        let progress = Progress::tests(set.tests.len(), false);
        let mut tests = Vec::new();
        check.run_set(&self.reading.engine()?, &set, &outputs, |test| {
            progress.advance();
            let printed =
                progress.aside(|| reports.print_test(format!("{}: {}", test.name, test.verdict), ": ", &test));
            tests.push(test);
            printed
        })?;
        drop(progress);
        set.omissions.remarks.unchecked.extend(check.problem.gaps(Activity::CheckingOutputs)?);
        let report = self.report(check, tests, set.omissions);
        reports.print(report.summary())?;
        reports.finish(&report)
    }

    fn run_on_test(&self, check: &Check<'_>) -> Outcome<u8> {
        let mut files = test_files(&self.files)?;
        let mut engine = self.reading.engine()?;
        files.refuse_shared_stdin()?;
        if files.answer.is_none() && check.needs_answer() {
            files.answer = check.answer_beside(&self.files[0], &files.output, self.set.selection())?;
        }
        let saved = self.save.as_deref().map(|folder| SavedCase::within(check.problem, folder)).transpose()?;
        let outputs = saved.iter().flat_map(SavedCase::outputs).collect();
        let reports = self.reports.open(files.all().chain(&check.files_with([])), outputs)?;
        let mut omissions = Omissions::default();
        omissions.remarks.unchecked = check.problem.gaps(Activity::CheckingOutputs)?;
        // Comparing a file with itself still checks something if there is a solver, or a checker that is being tried on
        // the answer.
        let is_own_answer = files.answer.as_ref().is_some_and(|answer| answer.is_same_as(&files.output));
        if is_own_answer && check.needs_answer() && !check.has_checker() {
            let reason = format!("{} is both the output and the answer", files.output.name());
            let test = TestResult::skipped(files.input.name(), reason);
            reports.print(format_args!("{}: {}", Verdict::Incomplete, test.detail))?;
            return reports.finish(&self.report(check, vec![test], omissions));
        }
        // The case is taken from a second reading, which a pipe doesn't allow.
        let scratch = (saved.is_some() && !files.input.can_be_read_at_will()).then(ScratchFolder::new).transpose()?;
        if let Some(scratch) = &scratch {
            files.input = scratch.plain(&files.input, "input", engine.pool()).map_err(blame_jury)?;
        }

        let result = check.run(&mut engine, &files);
        let mut listed = Vec::new();
        match &result {
            Ok(CheckResult::Right(reason)) => {
                let verdict =
                    if omissions.remarks.unchecked.is_empty() { Verdict::AsExpected } else { Verdict::Incomplete };
                reports.print(format_args!("{verdict}: {reason}"))?;
            }
            Ok(CheckResult::Wrong(reason, differences)) => {
                listed.extend(differences.list().filter(|_| self.list.is_some()));
                let lines = String::from_iter(listed.iter().map(|line| format!("\n  {line}")));
                reports.print(format_args!("wrong answer: {reason}{lines}"))?;
                if let Some(saved) = &saved {
                    note(match saved.write(check, &mut engine, &files.input, differences)? {
                        Some(case) => format!("case {case} is saved as {}, with its answer", printable(&saved.input)),
                        None => "nothing is saved, since no one case is wrong".to_owned(),
                    });
                }
            }
            Ok(CheckResult::NoOutput(failure)) | Err(failure) => note(&failure.message),
        }
        let mut test = TestResult::judged(files.input.name(), result.and_then(CheckResult::verdict));
        test.extra = self.list.map(|_| TestExtra::Comparison { differences: listed });
        reports.finish(&self.report(check, vec![test], omissions))
    }

    /// `check`, as a judge calls it.
    fn run_for_judge(&self, problem: &Problem, protocol: Protocol, rights: &Rights) -> Outcome<u8> {
        let (files, dialect, feedback): (TestFiles, _, Option<PathBuf>) = match (protocol, &self.files[..]) {
            (Protocol::Kattis, [input, answer, folder, flags @ ..]) => {
                let answer = Some(InputFile::new(answer));
                let files = TestFiles { input: InputFile::new(input), output: InputFile::stdin(), answer };
                let flags =
                    flags.iter().map(|flag| flag.as_os_str()).chain(self.judge.flags.iter().map(|flag| &**flag));
                (files, self.kattis_dialect(problem, flags)?, Some(folder.join("judgemessage.txt")))
            }
            (Protocol::Kattis, _) => {
                return Err(Failure::unable("expected INPUT ANSWER FEEDBACK_DIR, and the output on standard input"));
            }
            (Protocol::Testlib, all @ [_, _, _, report]) => {
                (test_files(&all[..3])?, Dialect::TESTLIB, Some(report.clone()))
            }
            (Protocol::Testlib, all) => (test_files(all)?, Dialect::TESTLIB, None),
        };
        files.refuse_shared_stdin()?;
        let check = self.comparing.check(problem, dialect, self.reading.io, rights)?;
        let outputs = Vec::from_iter(feedback.clone().map(|path| ("the report".to_owned(), Some(path))));
        refuse_clashes(files.all().chain(&check.files_with([])), &outputs)?;
        let gaps = problem.gaps(Activity::CheckingOutputs)?;
        let verdict = match gaps.first().filter(|_| !self.set.policy.allow_incomplete) {
            // A judge's protocol has no code for an incomplete check.
            Some(gap) => Err(Failure::unable(gap)),
            None => check.run(&mut self.reading.engine()?, &files),
        };
        self.tell_judge(protocol, verdict, feedback.as_deref())
    }

    /// A problem that has a solver has exact answers, so no tolerance applies to it.
    fn kattis_dialect<'a>(&self, problem: &Problem, flags: impl Iterator<Item = &'a OsStr>) -> Outcome<Dialect> {
        // A program that decides in place of the default validator may have flags of any name.
        let has_program = problem.package().is_some_and(|package| !package.jury.checkers.is_empty());
        let flags = flags.filter(|_| self.comparing.checker.is_none() && !has_program);
        let dialect = Dialect::kattis(&Vec::from_iter(flags.map(|flag| flag.to_string_lossy().into_owned())))?;
        Ok(Dialect { tolerance: dialect.tolerance.filter(|_| problem.game.is_none()), ..dialect })
    }

    fn tell_judge(&self, protocol: Protocol, verdict: Outcome<CheckResult>, feedback: Option<&Path>) -> Outcome<u8> {
        let codes = protocol.codes();
        let (code, title, outcome, message) = match verdict {
            Ok(CheckResult::Right(message)) => (codes.accepted, "ok", "accepted", message),
            Ok(CheckResult::Wrong(message, _)) => (codes.wrong_answer, "wrong answer", "wrong-answer", message),
            Ok(CheckResult::NoOutput(failure)) if protocol == Protocol::Testlib => {
                (PRESENTATION_ERROR, "wrong output format", "presentation-error", failure.message)
            }
            Ok(CheckResult::NoOutput(failure)) | Err(failure) => (codes.jury_error, "FAIL", "fail", failure.message),
        };
        let line = format!("{title} {message}\n");
        match protocol {
            Protocol::Testlib => write_to_stderr(&line),
            // Kattis's tools take any output of a validator for a sign of trouble.
            Protocol::Kattis if code == codes.jury_error => note(&message),
            Protocol::Kattis => {}
        }
        let report = match (protocol, self.appes) {
            (Protocol::Kattis, _) => line,
            (_, false) => message,
            (_, true) => {
                let escaped = quick_xml::escape::escape(message.as_str());
                format!(
                    "<?xml version=\"1.0\" encoding=\"utf-8\"?><result outcome = \"{outcome}\">{escaped}</result>\n"
                )
            }
        };
        feedback.map_or(Ok(()), |path| Sink::put(Some(path), report.as_bytes())).map(|()| code)
    }
}
