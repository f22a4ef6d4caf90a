//! Programs that judge an output: the user's own, in one of three protocols, and a package's.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::result::{CheckResult, TestFiles};
use crate::host::process::{End, Run};
use crate::host::{Failure, Outcome, last_line, printable, reading};
use crate::judge::build::Executable;
use crate::judge::helpers::{ACCEPTED, REJECTED, Reply, run_helper};
use crate::judge::inputs::InputFile;
use crate::judge::package::Invocation;
use crate::judge::scratch::ScratchFolder;

/// How checkers that print their verdict begin a rejection.
const REJECTIONS: [&str; 6] = ["wrong", "wa", "incorrect", "rejected", "translate:wrong", "translate:partial"];
/// These words are a rejection only if they are the whole line, since "no differences" is not one.
const BARE_REJECTIONS: [&str; 5] = ["no", "false", "fail", "failed", "pe"];
/// Python exits with 1 or 2 when a script cannot start, and testlib's protocol would take that for a rejection.
const BROKEN_SCRIPT: [&str; 6] =
    ["SyntaxError:", "IndentationError:", "NameError:", "ImportError:", "ModuleNotFoundError:", "can't open file"];
const LONGEST_MESSAGE: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum CheckerProtocol {
    /// It gets INPUT OUTPUT ANSWER, and exits with 0 for right, and 1 or 2 for wrong
    #[default]
    Testlib,
    /// It gets INPUT ANSWER FEEDBACK_DIR and reads the output, and exits with 42 for right, and 43 for wrong
    Kattis,
    /// It gets INPUT ANSWER OUTPUT, and prints a score from 0 to 1. Only 1 is right
    Cms,
}

#[derive(Debug, Clone)]
pub enum Checker {
    Given(Arc<Executable>, CheckerProtocol),
    /// A package's output validators, which must all accept, and their flags.
    OfPackage(Vec<Invocation>, Vec<String>),
}

/// One test, as a checker is asked about it. The paths are absolute, so that none can be taken for an option.
struct CheckerCall<'a> {
    test: String,
    input: OsString,
    output: OsString,
    answer: OsString,
    bytes: u64,
    scratch: &'a ScratchFolder,
}

impl Checker {
    /// `files` must be plain and on disk.
    pub(super) fn run(&self, files: &TestFiles, scratch: &ScratchFolder) -> Outcome<CheckResult> {
        let absolute = |file: &InputFile| {
            let path = std::path::absolute(file.on_disk().expect("it was made plain"));
            path.map(OsString::from).map_err(reading(file.name()))
        };
        let paths = files.all().map(absolute).collect::<Outcome<Vec<_>>>()?;
        let [input, output, answer] = paths.try_into().expect("there is an answer");
        let bytes = files.all().filter_map(InputFile::size).sum();
        let question = CheckerCall { test: files.input.name(), input, output, answer, bytes, scratch };
        match self {
            Self::Given(program, CheckerProtocol::Testlib) => question.ask_testlib(program),
            Self::Given(program, CheckerProtocol::Cms) => question.ask_cms(program),
            Self::Given(program, CheckerProtocol::Kattis) => {
                question.ask_kattis("the checker", program.with_arguments::<&str>([]), &[])
            }
            Self::OfPackage(programs, flags) => {
                for Invocation { name, run } in programs {
                    let name = format!("the output validator {}", printable(name));
                    let result = question.ask_kattis(&name, run.clone(), flags)?;
                    if !matches!(result, CheckResult::Right(_)) {
                        return Ok(result);
                    }
                }
                Ok(CheckResult::Right("the package's output validator accepts it".to_owned()))
            }
        }
    }
}

fn first_line(text: &str) -> &str {
    text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default()
}

/// The score that a checker of CMS prints, alone on its first line.
fn score(printed: &str) -> Option<f64> {
    first_line(printed).parse().ok().filter(|score| (0.0..=1.0).contains(score))
}

/// A score may have a message after it. It then needs a point, since "0 differences" is not a score.
fn starts_with_score(printed: &str) -> bool {
    let first_word = printed.split_whitespace().next().filter(|word| word.contains('.'));
    score(first_word.unwrap_or(printed)).is_some()
}

fn says_wrong(text: &str) -> bool {
    let line = first_line(text).trim_end_matches(['.', '!']).to_ascii_lowercase();
    let starts_so = |word: &&str| line.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric));
    REJECTIONS.iter().any(starts_so) || BARE_REJECTIONS.contains(&line.as_str())
}

impl CheckerCall<'_> {
    fn failure(&self, reply: &Reply, advice: &str) -> Failure {
        unable!("{}: the checker {}{advice}", self.test, reply.failure())
    }

    fn ask_testlib(&self, program: &Executable) -> Outcome<CheckResult> {
        let reply =
            run_helper(program.with_arguments([&self.input, &self.output, &self.answer]), self.bytes, self.scratch)?;
        let Reply { finished, printed } = &reply;
        let speaks_another = |sign: &str, remedy: &str| {
            let said = last_line(first_line(sign));
            Err(unable!("{}: the checker exits with 0, but prints a verdict of its own{said}; {remedy}", self.test))
        };
        let is_broken = BROKEN_SCRIPT.iter().any(|sign| finished.crash_message().contains(sign));
        match finished.end {
            End::Exit(0) if starts_with_score(printed) => {
                speaks_another(printed, "for a score, give --checker-protocol cms")
            }
            End::Exit(0) => match [printed, &finished.stderr].into_iter().find(|text| says_wrong(text)) {
                Some(sign) => speaks_another(sign, "make it exit with 1 there, or give its --checker-protocol"),
                None => Ok(CheckResult::Right(format!("the checker accepts it{}", reply.said()))),
            },
            // 2 is testlib's presentation error.
            End::Exit(1 | 2) if reply.ended_by_itself() && !is_broken => {
                Ok(CheckResult::wrong(format!("the checker rejects it{}", reply.said())))
            }
            ACCEPTED | REJECTED => Err(self.failure(&reply, "; for that code, give --checker-protocol kattis")),
            _ => Err(self.failure(&reply, "")),
        }
    }

    fn ask_cms(&self, program: &Executable) -> Outcome<CheckResult> {
        let reply =
            run_helper(program.with_arguments([&self.input, &self.answer, &self.output]), self.bytes, self.scratch)?;
        let said = last_line(&reply.finished.stderr);
        let remedy = "; under --checker-protocol cms it must print a score from 0 to 1, and exit with 0";
        match score(&reply.printed).filter(|_| reply.finished.end == End::Exit(0)) {
            Some(1.0) => Ok(CheckResult::Right(format!("the checker accepts it{said}"))),
            Some(score) => Ok(CheckResult::wrong(format!("the checker scores it {score} of 1{said}"))),
            None => Err(self.failure(&reply, remedy)),
        }
    }

    fn ask_kattis(&self, name: &str, mut run: Run, flags: &[String]) -> Outcome<CheckResult> {
        let feedback = ScratchFolder::new()?;
        // The format promises a separator at the end of the folder's path.
        run.command.extend([self.input.clone(), self.answer.clone(), feedback.path("").into()]);
        run.command.extend(flags.iter().map(Into::into));
        run.own_folders.push(feedback.root().into());
        run.input.clone_from(&self.output);
        let reply = run_helper(run, self.bytes, self.scratch)?;
        let message = read_message(&feedback.path("judgemessage.txt")).filter(|message| !message.is_empty());
        let said = message.unwrap_or_else(|| reply.said());
        let hint = reply.finished.refusal_hint();
        match &reply.finished.end {
            &ACCEPTED => Ok(CheckResult::Right(format!("{name} accepts it{said}"))),
            &REJECTED => Ok(CheckResult::wrong(format!("{name} rejects it{said}{hint}"))),
            end => Err(unable!("{}: {name} failed ({end}, where 42 accepts and 43 rejects){said}{hint}", self.test)),
        }
    }
}

/// The last line of a file that a program wrote, as the end of a message. It may have made a FIFO or a link instead.
fn read_message(path: &Path) -> Option<String> {
    let mut text = Vec::new();
    path.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
    File::open(path).ok()?.take(LONGEST_MESSAGE).read_to_end(&mut text).ok()?;
    Some(last_line(&String::from_utf8_lossy(&text)))
}
