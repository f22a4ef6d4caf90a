//! A judge that serves the ICPC Contest API, as DOMjudge and PC² do.

mod contest;
mod credentials;
mod follow;
mod http;

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Write};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::Deserialize;
use serde_json::json;
use zip::write::{SimpleFileOptions, ZipWriter};

use self::contest::{Contest, ContestLanguage};
pub use self::credentials::netrc_file;
use self::http::{Api, ApiErrorKind};
use super::judge::{JudgeEvent, JudgeSetup, LiveJudge, Serial, SubmissionResult, extension, no_language};
use crate::host::{Outcome, lock, printable};
use crate::judge::package::ExpectedSubmission;
use crate::judge::{Language, Sources};

/// This many submissions are uploaded at once. Others wait their turn, which counts as latency.
const UPLOADERS: usize = 32;

pub struct ClicsJudge {
    session: Arc<Session>,
    /// The body of each program's request, by its path.
    bodies: HashMap<String, Result<Arc<str>, String>>,
}

/// What the threads share.
struct Session {
    api: Api,
    contest: Contest,
    setup: JudgeSetup,
    outbox: Mutex<Outbox>,
    has_mail: Condvar,
    /// The submissions that wait for a verdict, by the server's id for them.
    awaited: Mutex<HashMap<String, Serial>>,
}

#[derive(Default)]
struct Outbox {
    unsent: BTreeMap<Serial, Arc<str>>,
    /// Set when the server asks for a pause.
    resumes: Option<Instant>,
    /// The submissions that have been sent and not yet forgotten. Each has the server's id, once that is known.
    sent: HashMap<Serial, Option<String>>,
}

#[derive(Deserialize)]
struct Receipt {
    id: String,
}

impl ClicsJudge {
    pub fn open(url: &str, programs: &[ExpectedSubmission], setup: JudgeSetup) -> Outcome<Self> {
        let api = Api::new(url, setup.patience)?;
        let contest = Contest::inspect(url, &api, &setup)?;
        let (outbox, has_mail, awaited) = Default::default();
        let session = Arc::new(Session { api, contest, setup, outbox, has_mail, awaited });
        for work in std::iter::repeat_n(Session::upload as fn(&Session), UPLOADERS).chain([Session::follow as _]) {
            let session = Arc::clone(&session);
            let started = thread::Builder::new().spawn(move || work(&session));
            started.map_err(|error| unable!("cannot start a thread: {error}"))?;
        }
        let bodies = programs.iter().map(|program| (program.path.clone(), session.body(program))).collect();
        Ok(Self { session, bodies })
    }
}

fn zipped(files: &[(String, Vec<u8>)]) -> std::io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// What the server is to start. `first` is a file in the program's language, which may be one that is not known here.
fn entry_point(program: &ExpectedSubmission, first: &str) -> String {
    let mut sources = Sources::new(program.files.iter().cloned().collect(), Language::of(first.as_ref()));
    sources.compiled = sources.files.keys().filter(|file| extension(file) == extension(first)).cloned().collect();
    sources.entry_point()
}

impl Session {
    fn language(&self, file: &str) -> Option<&ContestLanguage> {
        let all = &self.contest.languages;
        let ids = self.setup.language_ids(file, |language| &language.code);
        let is_chosen = self.setup.languages.iter().any(|(own, _)| own == extension(file));
        let by_extension = || all.iter().find(|language| language.extensions.iter().any(|own| own == extension(file)));
        all.iter().find(|language| ids.contains(&&*language.id)).or_else(|| by_extension().filter(|_| !is_chosen))
    }

    /// The body of the request that submits `program`. An error says why it cannot be sent.
    fn body(&self, program: &ExpectedSubmission) -> Result<Arc<str>, String> {
        let mut files = Vec::from_iter(program.files.iter().map(|(name, _)| name));
        // A file in no language that is known here, such as a header, comes last.
        files.sort_by_key(|file| Language::of(file.as_ref()).map(|language| -language.priority).ok_or(()));
        let language = files.iter().find_map(|file| self.language(file)).ok_or_else(|| no_language(files[0]))?;
        if language.allow_judge == Some(false) {
            return Err(format!("the server takes {}, but does not judge it", self.api.quote(&language.id)));
        }
        let data = BASE64_STANDARD.encode(zipped(&program.files).map_err(|error| error.to_string())?);
        let body = json!({
            "problem_id": self.contest.problem_id,
            "language_id": language.id,
            // The schema wants a null for C and C++.
            "entry_point": language.entry_point_required.then(|| entry_point(program, files[0])),
            "files": [{ "data": data, "mime": "application/zip" }],
        });
        Ok(body.to_string().into())
    }

    fn next_unsent(&self) -> (Serial, Arc<str>) {
        let mut outbox = lock(&self.outbox);
        loop {
            let pause = outbox.resumes.and_then(|resumes| resumes.checked_duration_since(Instant::now()));
            if let Some((serial, body)) = pause.is_none().then(|| outbox.unsent.pop_first()).flatten() {
                outbox.sent.insert(serial, None);
                return (serial, body);
            }
            let woken = self.has_mail.wait_timeout(outbox, pause.unwrap_or(Duration::MAX));
            outbox = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    /// A submission is sent again only after a 429, which says that it was not taken.
    fn upload(&self) {
        let url = format!("{}/submissions", self.contest.url);
        let reporter = &self.setup.reporter;
        loop {
            let (serial, body) = self.next_unsent();
            let reply = self.api.request::<Receipt>(&url, Some(&body));
            let mut outbox = lock(&self.outbox);
            let Some(own_id) = outbox.sent.get_mut(&serial) else { continue };
            let error = match reply {
                Ok((Receipt { id }, _)) => {
                    if let Some(earlier) = lock(&self.awaited).insert(own_id.insert(id).clone(), serial) {
                        reporter.lose(earlier, "the server gave its id to another submission".to_owned());
                    }
                    continue;
                }
                Err(error) => error,
            };
            match error.kind {
                ApiErrorKind::Busy(pause) => {
                    outbox.resumes = outbox.resumes.max(Some(Instant::now() + pause));
                    outbox.unsent.insert(serial, body);
                    self.has_mail.notify_all();
                    reporter.tell(JudgeEvent::Note(format!("the server put off a submission: {error}")));
                }
                ApiErrorKind::Unsure | ApiErrorKind::Unreadable => {
                    reporter.lose(serial, format!("{error}; it may have arrived, so it is not sent again"));
                }
                kind => {
                    reporter.end(serial, SubmissionResult::Undelivered(error.to_string()));
                    // More failed logins could lock the account.
                    if kind == ApiErrorKind::Unauthorized {
                        reporter.tell(JudgeEvent::Gone(error.to_string()));
                    }
                }
            }
        }
    }
}

impl LiveJudge for ClicsJudge {
    fn name(&self) -> String {
        printable(&self.session.contest.url)
    }

    fn refusal(&self, program: &ExpectedSubmission) -> Option<String> {
        self.bodies[&program.path].clone().err()
    }

    fn submit(&mut self, serial: Serial, program: &ExpectedSubmission) {
        lock(&self.session.outbox).unsent.extend(self.bodies[&program.path].clone().map(|body| (serial, body)));
        self.session.has_mail.notify_one();
    }

    fn forget(&mut self, serial: Serial) {
        let mut outbox = lock(&self.session.outbox);
        outbox.unsent.remove(&serial);
        if let Some(id) = outbox.sent.remove(&serial).flatten() {
            lock(&self.session.awaited).extract_if(|own, &mut holder| *own == id && holder == serial).for_each(drop);
        }
    }
}

impl Drop for ClicsJudge {
    fn drop(&mut self) {
        let mut outbox = lock(&self.session.outbox);
        (outbox.unsent, outbox.sent) = Default::default();
    }
}
