//! A judge that serves the ICPC Contest API, as DOMjudge and PC² do.

mod contest;
mod credentials;
mod follow;
mod http;
mod ledger;
mod session;
mod upload;

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;
use zip::write::{SimpleFileOptions, ZipWriter};

use self::contest::{Contest, ContestLanguage};
pub use self::credentials::netrc_file;
use self::http::Api;
use self::session::{Parcel, Session};
use super::catalog::{JudgedProblem, Program};
use super::judge::{JudgeSetup, LiveJudge, Serial, extension, no_language};
use crate::host::process::allow_many_clients;
use crate::host::{Outcome, lock, printable};
use crate::judge::{Language, Sources};

pub struct ClicsJudge {
    session: Arc<Session>,
    /// What is uploaded for each program that has been sent, by its name.
    parcels: HashMap<String, Result<Arc<Parcel>, String>>,
}

fn zipped(sources: &Sources) -> std::io::Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in &sources.files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

impl ClicsJudge {
    pub fn open(url: &str, setup: JudgeSetup) -> Outcome<Self> {
        allow_many_clients();
        let api = Api::new(url, setup.patience)?;
        let contest = Contest::inspect(url, &api, &setup)?;
        let session = Arc::new(Session::new(api, contest, setup));
        for work in [Session::upload_all, Session::poll_until_gone, Session::follow_feed] {
            let session = Arc::clone(&session);
            let started = std::thread::Builder::new().spawn(move || work(&session));
            started.map_err(|error| unable!("cannot start a thread: {error}"))?;
        }
        Ok(Self { session, parcels: HashMap::new() })
    }

    /// The time limit that the server states for a problem.
    pub fn time_limit(&self, problem_id: &str) -> Option<Duration> {
        let seconds = self.session.contest.problems[problem_id].time_limit;
        seconds.filter(|seconds| (0.001..=3600.0).contains(seconds)).map(Duration::from_secs_f64)
    }

    fn language(&self, program: &Program) -> Option<&ContestLanguage> {
        let Session { contest, setup, .. } = &*self.session;
        let file = program.sources.main_file();
        let ids = setup.language_ids(program, |language| &language.code);
        // An extension says nothing where the source itself, or the server's id, names another language.
        let code = |language: Option<&'static Language>| language.map(|language| &language.code);
        let is_plain = setup.chosen_language(program).is_none()
            && code(program.sources.language) == code(Language::of(file.as_ref()));
        let has_extension = |language: &&ContestLanguage| {
            is_plain
                && Language::with_code(&language.id).is_none()
                && language.extensions.iter().any(|own| own == extension(file))
        };
        let all = || contest.languages.iter();
        all().find(|language| ids.contains(&&*language.id)).or_else(|| all().find(has_extension))
    }

    /// An error says why `program` cannot be sent.
    fn parcel(&self, program: &Program) -> Result<Arc<Parcel>, String> {
        let language = self.language(program).ok_or_else(|| no_language(program))?;
        if language.allow_judge == Some(false) {
            return Err(format!("the server takes {}, but does not judge it", self.session.api.quote(&language.id)));
        }
        let problem = &self.session.contest.problems[&program.problem.id];
        let data = BASE64_STANDARD.encode(zipped(&program.sources).map_err(|error| error.to_string())?);
        let body = json!({
            "problem_id": problem.id,
            "language_id": language.id,
            // The schema wants a null for C and C++.
            "entry_point": language.entry_point_required.then(|| program.sources.entry_point()),
            "files": [{ "data": data, "mime": "application/zip" }],
        });
        Ok(Arc::new(Parcel {
            body: body.to_string(),
            allowed: program.allowed.clone(),
            tests: problem.test_data_count,
        }))
    }
}

impl LiveJudge for ClicsJudge {
    fn name(&self) -> String {
        printable(&self.session.contest.url)
    }

    fn doubts(&self, problem: &JudgedProblem) -> Vec<String> {
        let lines = self.session.contest.problems[&problem.id].other_limits(problem.limits);
        lines.map(|line| problem.about(&line)).collect()
    }

    fn refusal(&self, program: &Program) -> Option<String> {
        self.parcel(program).err()
    }

    fn submit(&mut self, serial: Serial, program: &Program, _: Option<&str>) {
        if !self.parcels.contains_key(&program.name) {
            self.parcels.insert(program.name.clone(), self.parcel(program));
        }
        lock(&self.session.outbox).unsent.extend(self.parcels[&program.name].clone().map(|parcel| (serial, parcel)));
        self.session.has_mail.notify_one();
    }

    fn forget(&mut self, serial: Serial) {
        let mut outbox = lock(&self.session.outbox);
        outbox.unsent.remove(&serial);
        if let Some(id) = outbox.sent.remove(&serial).flatten() {
            lock(&self.session.ledger).forget(&id, serial);
        }
    }
}

impl Drop for ClicsJudge {
    fn drop(&mut self) {
        let mut outbox = lock(&self.session.outbox);
        outbox.unsent.clear();
        outbox.sent.clear();
    }
}
