//! The one interface to a live judge, however it is reached.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::catalog::{JudgedProblem, Program};
use crate::host::secrets::redacted;
use crate::host::{printable, shortened};
use crate::judge::{Language, Verdict};

/// Submissions are numbered from 0, as they become due.
pub type Serial = usize;

/// A judge under test. No method waits for it: its replies come through a [`Reporter`].
pub trait LiveJudge {
    /// What reports call it.
    fn name(&self) -> String;

    /// The hosts that a submission can be sent to. There are none if the judge chooses.
    fn hosts(&self) -> Vec<String> {
        Vec::new()
    }

    /// A warning for each way in which the judge says that it holds `problem` otherwise than expected.
    fn doubts(&self, _problem: &JudgedProblem) -> Vec<String> {
        Vec::new()
    }

    /// Why `program` cannot be sent to this judge, if it cannot.
    fn refusal(&self, program: &Program) -> Option<String>;

    /// Any host may judge it if `host` is `None`, or cannot.
    fn submit(&mut self, serial: Serial, program: &Program, host: Option<&str>);

    /// The submission has ended, or is no longer waited for.
    fn forget(&mut self, serial: Serial);
}

/// What a judge is to know before the first submission.
#[derive(Debug, Clone)]
pub struct JudgeSetup {
    /// The judge's own names of the problems.
    pub problem_ids: Vec<String>,
    /// A file's extension, and the judge's name of its language.
    pub languages: Vec<(String, String)>,
    /// How long the judge may be out of reach.
    pub patience: Duration,
    pub reporter: Reporter,
}

impl JudgeSetup {
    /// The judge's name of the language of `program`, if the user has given one.
    pub fn chosen_language(&self, program: &Program) -> Option<&str> {
        let chosen = self.languages.iter().rfind(|(own, _)| own == extension(program.sources.main_file()));
        chosen.map(|(_, id)| &id[..])
    }

    /// The judge's names for the language of `program`, the best first: the user's, or else the `usual` ones.
    pub fn language_ids(&self, program: &Program, usual: fn(&Language) -> &str) -> Vec<&str> {
        let usual = || program.sources.language.into_iter().flat_map(|language| usual(language).split(' ')).collect();
        self.chosen_language(program).map_or_else(usual, |id| vec![id])
    }
}

pub fn extension(file: &str) -> &str {
    Path::new(file).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// The program's one file, for a judge that takes no program of several files.
pub fn only_file(program: &Program) -> Result<(&String, &Vec<u8>), String> {
    let files = &program.sources.files;
    files.first().filter(|_| files.len() == 1).ok_or_else(|| "it has several files".to_owned())
}

pub fn no_language(program: &Program) -> String {
    let extension = printable(extension(program.sources.main_file()));
    let name = program.sources.language.map_or("language", |language| &language.name);
    format!("the judge has no {name} for it (try --language {extension}=ID)")
}

/// The verdict that a judgement type of the Contest API stands for. There, RE means "rejected".
pub fn clics_verdict(said: &str) -> Option<Verdict> {
    if said == "RE" { Some(Verdict::Rejected) } else { Verdict::named_by_judge(said) }
}

/// A judge's text, fit for a line of a report. It may have quoted a key or a password.
pub fn quoted(text: &str) -> String {
    shortened(&printable(redacted(text).trim()), 200)
}

#[derive(Debug, Clone, Default)]
pub struct JudgeVerdict {
    /// [`Verdict::Rejected`] suits any program that is not right.
    pub verdict: Verdict,
    /// The judge's own name for it.
    pub said: String,
    /// The most time and the most memory on any test.
    pub seconds: Option<f64>,
    pub memory_bytes: Option<u64>,
    /// Which of the judge's hosts gave it, and how long that host worked on the submission.
    pub host: Option<String>,
    pub judging_seconds: Option<f64>,
    /// How many tests the judge holds, and the number of the first that failed, counted from 1.
    pub tests: Option<usize>,
    pub failed_test: Option<usize>,
    /// What the judge said about a failure.
    pub detail: Option<String>,
}

#[derive(Debug, Clone)]
pub enum SubmissionResult {
    Judged(JudgeVerdict),
    /// No verdict came, and why.
    Lost(String),
    /// The submission never reached the judge, for this reason.
    Undelivered(String),
}

#[derive(Debug)]
pub enum JudgeEvent {
    /// A submission that had to wait for an upload of ours has left.
    Sent(Serial),
    /// A submission ended, this long before we learnt of it.
    Ended(Serial, SubmissionResult, Duration),
    /// A fault that belongs to no one submission.
    Finding(String),
    /// The host of this name has gone, and how.
    Dropped(String, String),
    /// Worth knowing, but no fault.
    Note(String),
    /// No more verdicts can come, and why.
    Gone(String),
}

/// Stamps each event with its time, so that a busy receiver adds nothing to a latency.
#[derive(Debug, Clone)]
pub struct Reporter(Sender<(Instant, JudgeEvent)>);

impl Reporter {
    pub fn new() -> (Self, Receiver<(Instant, JudgeEvent)>) {
        let (sender, receiver) = mpsc::channel();
        (Self(sender), receiver)
    }

    /// An event that comes after the run is over is dropped.
    pub fn tell(&self, event: JudgeEvent) {
        let _ = self.0.send((Instant::now(), event));
    }

    pub fn end(&self, serial: Serial, result: SubmissionResult) {
        self.tell(JudgeEvent::Ended(serial, result, Duration::ZERO));
    }

    pub fn lose(&self, serial: Serial, why: String) {
        self.end(serial, SubmissionResult::Lost(why));
    }
}
