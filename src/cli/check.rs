//! `stonemill check`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::arguments::{ProblemArgument, Reading};
use super::protocol::{JudgeArguments, Protocol};
use crate::host::failure::{AT_FAULT, Failure, Outcome, note, write_to_stderr};
use crate::host::files::{Sink, print};
use crate::tools::check::{Check, CheckResult, Dialect};
use crate::tools::clashes::refuse_clashes;
use crate::tools::inputs::InputFile;

/// testlib's code for an output that cannot be read at all.
const PRESENTATION_ERROR: u8 = 2;

/// Compare a program's output with the right answers
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "\
stonemill check <PROBLEM> <INPUT> <OUTPUT> [ANSWER]
       stonemill check <PROBLEM> --protocol testlib <INPUT> <OUTPUT> <ANSWER> [REPORT [-appes]]
       stonemill check <PROBLEM> --protocol kattis <INPUT> <ANSWER> <FEEDBACK_DIR> [case_sensitive] < OUTPUT",
    after_help = "\
Examples:
  stonemill check ankgame 1.in 1.out
  ./my-solution < 1.in | stonemill check ankgame 1.in - 1.ans
  oj test -c ./my-solution --judge-command 'stonemill check ankgame'"
)]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The files, in the order of the usage above. One of them may be - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Take a judge's arguments, and give its exit codes
    #[arg(long, value_enum)]
    protocol: Option<Protocol>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    judge: JudgeArguments,
    #[arg(long, hide = true, requires = "protocol")]
    group: Option<OsString>,
    #[arg(long, hide = true, requires = "protocol")]
    appes: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let (input, output, answer, feedback) = match (self.protocol, &self.files[..]) {
            (Some(Protocol::Kattis), [input, answer, folder, ..]) => {
                (input, InputFile::STDIN, Some(answer), Some(folder.join("judgemessage.txt")))
            }
            (Some(Protocol::Kattis), _) => {
                return Err(Failure::unable("expected INPUT ANSWER FEEDBACK_DIR, and the output on standard input"));
            }
            (Some(Protocol::Testlib), [input, output, answer, report]) => {
                (input, InputFile::new(output), Some(answer), Some(report.clone()))
            }
            (_, [input, output]) => (input, InputFile::new(output), None, None),
            (_, [input, output, answer]) => (input, InputFile::new(output), Some(answer), None),
            _ => return Err(Failure::unable("expected INPUT OUTPUT [ANSWER]")),
        };
        let check = Check {
            problem: &*self.problem.definition,
            input: InputFile::new(input),
            output,
            answer: answer.map(|answer| InputFile::new(answer)),
            dialect: match self.protocol {
                None => Dialect::SAVED,
                Some(Protocol::Testlib) => Dialect::TESTLIB,
                Some(Protocol::Kattis) => {
                    let mut flags = self.files[3..]
                        .iter()
                        .map(|flag| flag.as_os_str())
                        .chain(self.judge.flags.iter().map(|flag| &**flag));
                    Dialect::kattis(flags.any(|flag| flag == "case_sensitive"))
                }
            },
            io: self.reading.io,
        };
        let sources = [Some(&check.input), Some(&check.output), check.answer.as_ref()];
        if sources.iter().flatten().filter(|source| source.is_stdin()).count() > 1 {
            return Err(Failure::unable("only one of the files can be standard input"));
        }
        let outputs = match self.protocol {
            None => vec![("the verdict".to_owned(), None)],
            Some(_) => Vec::from_iter(feedback.clone().map(|path| ("the report".to_owned(), Some(path)))),
        };
        refuse_clashes(sources.into_iter().flatten(), &outputs)?;

        let verdict = check.run(&mut self.reading.engine()?);
        let Some(protocol) = self.protocol else {
            return match verdict? {
                CheckResult::Right(message) => print(format!("ok: {message}")).map(|()| 0),
                CheckResult::Wrong(message) => print(format!("wrong answer: {message}")).map(|()| AT_FAULT),
                CheckResult::NoOutput(failure) => Err(failure),
            };
        };
        self.tell_judge(protocol, verdict, feedback.as_deref())
    }

    fn tell_judge(&self, protocol: Protocol, verdict: Outcome<CheckResult>, feedback: Option<&Path>) -> Outcome<u8> {
        let (code, title, outcome, message) = match verdict {
            Ok(CheckResult::Right(message)) => (protocol.accepted(), "ok", "accepted", message),
            Ok(CheckResult::Wrong(message)) => (protocol.wrong_answer(), "wrong answer", "wrong-answer", message),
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
