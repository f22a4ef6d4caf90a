//! The one interface to a live judge, however it is reached.

use std::path::Path;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crate::host::secrets::redacted;
use crate::host::{printable, shortened};
use crate::judge::package::ExpectedSubmission;
use crate::judge::{Language, RunLimits, Verdict};

/// Submissions are numbered from 0, as they become due.
pub type Serial = usize;

/// A judge under test. No method waits for it: its replies come through a [`Reporter`].
pub trait LiveJudge {
    /// What reports call it.
    fn name(&self) -> String;

    /// Why `program` cannot be sent to this judge, if it cannot.
    fn refusal(&self, program: &ExpectedSubmission) -> Option<String>;

    fn submit(&mut self, serial: Serial, program: &ExpectedSubmission);

    /// The submission has ended, or is no longer waited for.
    fn forget(&mut self, serial: Serial);
}

/// What a judge is to know before the first submission.
#[derive(Debug, Clone)]
pub struct JudgeSetup {
    /// The judge's own name of the problem.
    pub problem_id: String,
    pub limits: RunLimits,
    /// A file's extension, and the judge's name of its language.
    pub languages: Vec<(String, String)>,
    /// How long the judge may be out of reach.
    pub patience: Duration,
    pub reporter: Reporter,
}

impl JudgeSetup {
    /// The judge's names for the language of `file`, the best first: the user's, or else the `usual` ones.
    pub fn language_ids(&self, file: &str, usual: fn(&Language) -> &str) -> Vec<&str> {
        match self.languages.iter().rfind(|(own, _)| own == extension(file)) {
            Some((_, id)) => vec![id],
            None => Language::of(file.as_ref()).into_iter().flat_map(|language| usual(language).split(' ')).collect(),
        }
    }
}

pub fn extension(file: &str) -> &str {
    Path::new(file).extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// The program's one file, for a judge that takes no program of several files.
pub fn only_file(program: &ExpectedSubmission) -> Result<&(String, Vec<u8>), String> {
    match &program.files[..] {
        [file] => Ok(file),
        _ => Err("it has several files".to_owned()),
    }
}

pub fn no_language(file: &str) -> String {
    format!("the judge has no language for it (try --language {}=ID)", printable(extension(file)))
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
    /// Which of several judges gave it.
    pub judge: Option<String>,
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
    Ended(Serial, SubmissionResult),
    /// A fault that belongs to no one submission.
    Finding(String),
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
        self.tell(JudgeEvent::Ended(serial, result));
    }

    pub fn lose(&self, serial: Serial, why: String) {
        self.end(serial, SubmissionResult::Lost(why));
    }
}
