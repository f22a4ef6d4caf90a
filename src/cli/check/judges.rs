//! `stonemill check`, as a judge calls it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::Arguments;
use crate::cli::protocol::Protocol;
use crate::host::failure::{Failure, Outcome, note, write_to_stderr};
use crate::host::files::Sink;
use crate::tools::check::{CheckResult, Dialect, TestFiles};
use crate::tools::clashes::refuse_clashes;
use crate::tools::inputs::InputFile;

/// testlib's code for an output that cannot be read at all.
const PRESENTATION_ERROR: u8 = 2;

impl Arguments {
    pub(super) fn run_for_judge(&self, protocol: Protocol) -> Outcome<u8> {
        let (files, dialect, feedback): (TestFiles, _, Option<PathBuf>) = match (protocol, &self.files[..]) {
            (Protocol::Kattis, [input, answer, folder, flags @ ..]) => {
                let files = TestFiles {
                    input: InputFile::new(input),
                    output: InputFile::stdin(),
                    answer: Some(InputFile::new(answer)),
                };
                let flags =
                    flags.iter().map(|flag| flag.as_os_str()).chain(self.judge.flags.iter().map(|flag| &**flag));
                (files, self.kattis_dialect(&Vec::from_iter(flags))?, Some(folder.join("judgemessage.txt")))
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
        refuse_clashes(
            files.all(),
            &Vec::from_iter(feedback.clone().map(|path| ("the report".to_owned(), Some(path)))),
        )?;
        let check = self.comparing.check(self.problem.definition()?, dialect, self.reading.io);
        self.tell_judge(protocol, check.run(&mut self.reading.engine()?, &files), feedback.as_deref())
    }

    /// A problem that has a solver has exact answers, and heeds only `case_sensitive`.
    fn kattis_dialect(&self, flags: &[&OsStr]) -> Outcome<Dialect> {
        let is_exact = self.problem.definition()?.solver().is_ok();
        let heeded = flags.iter().filter(|&&flag| !is_exact || flag == "case_sensitive");
        Dialect::kattis(&Vec::from_iter(heeded.map(|flag| flag.to_string_lossy().into_owned())))
    }

    fn tell_judge(&self, protocol: Protocol, verdict: Outcome<CheckResult>, feedback: Option<&Path>) -> Outcome<u8> {
        let (code, title, outcome, message) = match verdict {
            Ok(CheckResult::Right(message)) => (protocol.accepted(), "ok", "accepted", message),
            Ok(CheckResult::Wrong(message, _)) => (protocol.wrong_answer(), "wrong answer", "wrong-answer", message),
            Ok(CheckResult::NoOutput(failure)) if protocol == Protocol::Testlib => {
                (PRESENTATION_ERROR, "wrong output format", "presentation-error", failure.message)
            }
            Ok(CheckResult::NoOutput(failure)) | Err(failure) => {
                (protocol.jury_error(), "FAIL", "fail", failure.message)
            }
        };
        let line = format!("{title} {message}\n");
        match protocol {
            Protocol::Testlib => write_to_stderr(&line),
            // Kattis's tools take any output of a validator for a sign of trouble.
            Protocol::Kattis if code == protocol.jury_error() => note(&message),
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
