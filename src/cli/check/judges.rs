//! `stonemill check`, as a judge calls it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Arguments;
use crate::cli::protocol::Protocol;
use crate::host::files::Sink;
use crate::host::process::Rights;
use crate::host::{Failure, Outcome, note, write_to_stderr};
use crate::judge::check::{CheckResult, Dialect, TestFiles};
use crate::judge::package::Activity;
use crate::judge::{InputFile, Problem, refuse_clashes};

/// testlib's code for an output that cannot be read at all.
const PRESENTATION_ERROR: u8 = 2;

impl Arguments {
    pub(super) fn run_for_judge(&self, problem: &Problem, protocol: Protocol, rights: &Rights) -> Outcome<u8> {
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
                (super::test_files(&all[..3])?, Dialect::TESTLIB, Some(report.clone()))
            }
            (Protocol::Testlib, all) => (super::test_files(all)?, Dialect::TESTLIB, None),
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
        let has_program =
            problem.package().map(|package| package.output_programs()).transpose()?.is_some_and(|all| !all.is_empty());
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
