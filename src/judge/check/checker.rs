//! Asking a program about an output: a checker after the run, or an interactor during it, in one of three protocols.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use walkdir::WalkDir;

use super::result::{CheckResult, Feedback, Ruling, Score, TestFiles};
use crate::host::process::{End, Run};
use crate::host::{Failure, Outcome, last_line, printable, reading};
use crate::judge::build::Executable;
use crate::judge::helpers::{ACCEPTED, CheckerProtocol, Invocation, REJECTED, Reply, run_helper};
use crate::judge::inputs::InputFile;
use crate::judge::scratch::ScratchFolder;

/// How checkers that print their verdict begin a rejection.
const REJECTIONS: [&str; 6] = ["wrong", "wa", "incorrect", "rejected", "translate:wrong", "translate:partial"];
/// These words are a rejection only if they are the whole line, since "no differences" is not one.
const BARE_REJECTIONS: [&str; 5] = ["no", "false", "fail", "failed", "pe"];
/// Python exits with 1 or 2 when a script cannot start, and testlib's protocol would take that for a rejection.
const BROKEN_SCRIPT: [&str; 6] =
    ["SyntaxError:", "IndentationError:", "NameError:", "ImportError:", "ModuleNotFoundError:", "can't open file"];
const LONGEST_MESSAGE: u64 = 1 << 20;
/// testlib's exit code for an output that gets points, which it prints.
const POINTS: End = End::Exit(7);

/// A checker or an interactor that the user gave.
#[derive(Debug, Clone)]
pub struct GivenProgram {
    pub executable: Arc<Executable>,
    pub protocol: CheckerProtocol,
}

impl GivenProgram {
    pub(super) fn invocation(&self, name: &str) -> Invocation {
        Invocation::new(name.to_owned(), self.executable.with_arguments::<&str>([]), self.protocol)
    }
}

/// One test, as a program is asked about it. The paths are absolute, so that none can be taken for an option.
#[derive(Clone)]
pub struct CheckerCall<'a> {
    test: String,
    input: OsString,
    output: OsString,
    answer: OsString,
    bytes: u64,
    /// The folder in which a program of the Kattis protocol leaves its messages and scores.
    feedback: &'a Path,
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

/// The number in testlib's message `points 0.5 close enough`.
fn points(said: &str) -> Option<f64> {
    let word = said.lines().rev().find_map(|line| line.strip_prefix("points "))?.split_whitespace().next()?;
    word.parse().ok().filter(|points: &f64| points.is_finite())
}

/// The start of a file that a program wrote. It may have made a FIFO or a link instead.
fn read_feedback(path: &Path) -> Option<String> {
    let mut text = Vec::new();
    path.symlink_metadata().ok().filter(std::fs::Metadata::is_file)?;
    File::open(path).ok()?.take(LONGEST_MESSAGE).read_to_end(&mut text).ok()?;
    Some(String::from_utf8_lossy(&text).into_owned())
}

/// Whether an interactor that ended in this way has found no fault.
pub fn is_acceptance(protocol: CheckerProtocol, end: &End) -> bool {
    if protocol == CheckerProtocol::Kattis { *end == ACCEPTED } else { [End::Exit(0), POINTS].contains(end) }
}

impl<'a> CheckerCall<'a> {
    /// `files` must be plain and on disk, and have an answer.
    pub fn new(files: &TestFiles, feedback: &'a Path) -> Outcome<Self> {
        let absolute = |file: &InputFile| {
            let path = std::path::absolute(file.on_disk().expect("it was made plain"));
            path.map(OsString::from).map_err(reading(file.name()))
        };
        let paths = files.all().map(absolute).collect::<Outcome<Vec<_>>>()?;
        let [input, output, answer] = paths.try_into().expect("there is an answer");
        let bytes = files.all().filter_map(InputFile::size).sum();
        Ok(Self { test: files.input.name(), input, output, answer, bytes, feedback })
    }

    pub fn run_of(&self, program: &Invocation) -> Run {
        let Self { input, output, answer, .. } = self;
        // The format promises a separator at the end of the folder's path.
        let feedback = self.feedback.join("");
        let arguments: [&OsStr; 3] = match program.protocol {
            CheckerProtocol::Testlib => [input, output, answer],
            CheckerProtocol::Cms => [input, answer, output],
            CheckerProtocol::Kattis => [input, answer, feedback.as_ref()],
        };
        let mut run = program.run_with(&arguments, self.bytes);
        run.own_folders.push(self.feedback.into());
        if program.protocol == CheckerProtocol::Kattis {
            run.input.clone_from(output);
        }
        run
    }

    /// Runs a checker.
    pub fn ask(&self, checker: &Invocation, scratch: &ScratchFolder) -> Outcome<Ruling> {
        let reply = run_helper(self.run_of(checker), scratch)?;
        // A checker that gives points does not say what they are out of. The answer is taken to get them all.
        let answers_points = || {
            let of_answer = Self { output: self.answer.clone(), ..self.clone() };
            let reply = run_helper(of_answer.run_of(checker), scratch).ok()?;
            points(&reply.finished.stderr).filter(|_| reply.finished.end == POINTS)
        };
        self.ruling(checker, reply, answers_points)
    }

    /// Reads the verdict of a program that has ended.
    pub fn ruling(
        &self,
        program: &Invocation,
        mut reply: Reply,
        answers_points: impl FnOnce() -> Option<f64>,
    ) -> Outcome<Ruling> {
        // A stated limit holds however briefly it was passed.
        let written = || {
            WalkDir::new(self.feedback)
                .into_iter()
                .flatten()
                .flat_map(|file| file.metadata())
                .filter(|file| file.is_file())
        };
        if program.limits.cpu_time.is_some_and(|most| reply.finished.cpu.total() > most) {
            reply.finished.end = End::KilledForTime;
        } else if program.limits.output.is_some_and(|most| written().map(|file| file.len()).sum::<u64>() > most) {
            reply.finished.end = End::KilledForFiles;
        }
        match program.protocol {
            CheckerProtocol::Testlib => self.testlib_ruling(program, &reply, answers_points),
            CheckerProtocol::Cms => self.cms_ruling(program, &reply),
            CheckerProtocol::Kattis => self.kattis_ruling(program, &reply),
        }
    }

    fn failure(&self, program: &Invocation, reply: &Reply, advice: &str) -> Failure {
        unable!("{}: {} {}{advice}", self.test, program.name, reply.failure())
    }

    fn testlib_ruling(
        &self,
        program: &Invocation,
        reply: &Reply,
        answers_points: impl FnOnce() -> Option<f64>,
    ) -> Outcome<Ruling> {
        let Reply { finished, printed } = reply;
        let name = &program.name;
        let speaks_another = |sign: &str, remedy: &str| {
            let said = last_line(first_line(sign));
            Err(unable!("{}: {name} exits with 0, but prints a verdict of its own{said}; {remedy}", self.test))
        };
        let is_broken = BROKEN_SCRIPT.iter().any(|sign| finished.crash_message().contains(sign));
        let points = points(&finished.stderr).filter(|_| finished.end == POINTS);
        let result = match (&finished.end, points) {
            (End::Exit(0), _) if starts_with_score(printed) => {
                return speaks_another(printed, "for a score, give --checker-protocol cms");
            }
            (End::Exit(0), _) => match [printed, &finished.stderr].into_iter().find(|text| says_wrong(text)) {
                Some(sign) => return speaks_another(sign, "make it exit with 1 there, or give its --checker-protocol"),
                None => CheckResult::Right(format!("{name} accepts it{}", reply.said())),
            },
            // 2 is testlib's presentation error.
            (End::Exit(1 | 2), _) if reply.ended_by_itself() && !is_broken => {
                CheckResult::wrong(format!("{name} rejects it{}", reply.said()))
            }
            (_, Some(points)) => {
                match program.full_points.filter(|&full| points >= full).or_else(answers_points).or(program.full_points)
                {
                    Some(full) if points >= full => {
                        CheckResult::Right(format!("{name} gives it {points} of {full} points"))
                    }
                    Some(full) => {
                        CheckResult::wrong(format!("{name} gives it only {points} of {full} points{}", reply.said()))
                    }
                    None => CheckResult::wrong(format!(
                        "{name} gives it {points} points, and does not accept it{}",
                        reply.said()
                    )),
                }
            }
            (&ACCEPTED | &REJECTED, _) => {
                return Err(self.failure(program, reply, "; for that code, give --checker-protocol kattis"));
            }
            _ => return Err(self.failure(program, reply, "")),
        };
        Ok(Ruling {
            result,
            feedback: Feedback { score: points.map(Score::Testlib), message: finished.stderr.clone() },
        })
    }

    fn cms_ruling(&self, program: &Invocation, reply: &Reply) -> Outcome<Ruling> {
        let name = &program.name;
        let said = last_line(&reply.finished.stderr);
        let remedy = "; under --checker-protocol cms it must print a score from 0 to 1, and exit with 0";
        match score(&reply.printed).filter(|_| reply.finished.end == End::Exit(0)) {
            Some(1.0) => Ok(CheckResult::Right(format!("{name} accepts it{said}")).into()),
            Some(score) => Ok(CheckResult::wrong(format!("{name} scores it {score} of 1{said}")).into()),
            None => Err(self.failure(program, reply, remedy)),
        }
    }

    fn kattis_ruling(&self, program: &Invocation, reply: &Reply) -> Outcome<Ruling> {
        let name = &program.name;
        let message = read_feedback(&self.feedback.join("judgemessage.txt")).unwrap_or_default();
        let said = Some(last_line(&message)).filter(|line| !line.is_empty()).unwrap_or_else(|| reply.said());
        let hint = reply.finished.refusal_hint();
        let result = match &reply.finished.end {
            &ACCEPTED => CheckResult::Right(format!("{name} accepts it{said}")),
            &REJECTED => CheckResult::wrong(format!("{name} rejects it{said}{hint}")),
            end => {
                return Err(unable!(
                    "{}: {name} failed ({end}, where 42 accepts and 43 rejects){said}{hint}",
                    self.test
                ));
            }
        };
        let number = |file: &str| {
            let parse = |text: String| {
                let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
                number.ok_or_else(|| format!("{file} with \"{}\", which is no number", printable(first_line(&text))))
            };
            read_feedback(&self.feedback.join(file)).map(parse).transpose()
        };
        let score = match (number("score.txt"), number("score_multiplier.txt")) {
            (Err(fault), _) | (_, Err(fault)) => Some(Score::Malformed(fault)),
            (Ok(Some(_)), Ok(Some(_))) => Some(Score::Malformed("both score.txt and score_multiplier.txt".to_owned())),
            (Ok(points), Ok(share)) => points.map(Score::Points).or(share.map(Score::Share)),
        };
        Ok(Ruling { result, feedback: Feedback { score, message } })
    }
}
