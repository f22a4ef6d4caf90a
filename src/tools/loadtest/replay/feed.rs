//! Reading a past contest's submissions: from an event feed, or from the files of a Contest Package.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::Value;

use crate::host::{Outcome, printable, read_text, shortened};
use crate::judge::Verdict;
use crate::tools::loadtest::judge::clics_verdict;
use crate::tools::loadtest::timestamps;

const LONGEST_FILE: usize = 512 << 20;
/// The kinds of object that are kept. Each may also be in a file of its own, named after it.
const KINDS: [&str; 3] = ["submissions", "judgements", "problems"];

pub struct RecordedSubmission {
    pub seconds: f64,
    /// The problem's id, and then its other names.
    pub problem: Vec<String>,
    pub language: Option<String>,
    pub verdict: Option<Verdict>,
}

pub struct Feed {
    pub files: Vec<PathBuf>,
    /// In order of time.
    pub submissions: Vec<RecordedSubmission>,
    /// How many came before the contest's start. Those are the jury's, and are left out.
    pub early: usize,
    /// How many submissions have a verdict, but are not there themselves.
    pub missing: usize,
}

/// The latest state of each object, by its kind and its id.
#[derive(Default)]
struct Objects([IndexMap<String, Value>; 3]);

/// An id is a string, but some exports write it as a number.
fn id(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned).or_else(|| value.as_u64().map(|number| number.to_string()))
}

impl Objects {
    /// Takes an object of `kind`, a notification, or a list of either.
    fn take(&mut self, kind: usize, mut value: Value) -> Result<(), &'static str> {
        if let Value::Array(values) = value {
            return values.into_iter().try_for_each(|value| self.take(kind, value));
        }
        let Some(name) = value["type"].as_str() else {
            self.0[kind].insert(id(&value["id"]).ok_or("expected an object with an id, or a notification")?, value);
            return Ok(());
        };
        let Some(kind) = KINDS.iter().position(|kind| *kind == name) else { return Ok(()) };
        let data = value["data"].take();
        // In the older form a notification has an `op`, and its `id` is its own and not its object's.
        if data.is_null() || value["op"] == "delete" {
            if let Some(id) = id(&data["id"]).or_else(|| id(&value["id"])) {
                self.0[kind].swap_remove(&id);
            }
            return Ok(());
        } else if data.is_array() {
            self.0[kind].clear();
        }
        self.take(kind, data)
    }

    fn read(&mut self, kind: usize, path: &Path) -> Outcome {
        let name = printable(path);
        let text = read_text(path, &name, LONGEST_FILE)?;
        let mut values = serde_json::Deserializer::from_slice(&text).into_iter::<Value>();
        while let Some(value) = values.next() {
            let value = value.map_err(|error| unable!("{name}: this is not the Contest API's JSON: {error}"))?;
            self.take(kind, value).map_err(|cause| {
                unable!("{name}:{}: {cause}", 1 + memchr::memchr_iter(b'\n', &text[..values.byte_offset()]).count())
            })?;
        }
        Ok(())
    }
}

impl Feed {
    /// `path` is an event feed, a list of submissions with its judgements and problems beside it, or their folder.
    pub fn read(path: &Path) -> Outcome<Self> {
        let within = ["event-feed.ndjson", "event-feed.json", "submissions.json"].map(|file| path.join(file));
        let path = within.into_iter().find(|file| file.is_file()).unwrap_or_else(|| path.to_owned());
        let mut objects = Objects::default();
        objects.read(0, &path)?;
        let mut files = vec![path.clone()];
        for (kind, name) in KINDS.iter().enumerate().skip(1) {
            let beside = path.with_file_name(format!("{name}.json"));
            if objects.0[kind].is_empty() && beside.is_file() {
                objects.read(kind, &beside)?;
                files.push(beside);
            }
        }

        let Objects([submissions, judgements, problems]) = objects;
        let is_current = |judgement: &&Value| judgement["current"] != false && judgement["valid"] != false;
        let verdicts = HashMap::<_, _>::from_iter(judgements.values().filter(is_current).filter_map(|judgement| {
            let said = judgement["judgement_type_id"].as_str().or(judgement["simplified_judgement_type_id"].as_str());
            Some((id(&judgement["submission_id"])?, clics_verdict(said?)?))
        }));
        let missing = verdicts.keys().filter(|id| !submissions.contains_key(*id)).count();
        let is_relative = submissions.values().all(|submission| submission["contest_time"].is_string());
        let key = if is_relative { "contest_time" } else { "time" };
        let read_time = if is_relative { timestamps::relative } else { timestamps::absolute };
        let recorded = |(own_id, submission): (&String, &Value)| {
            let lacks = |what: &str| {
                unable!("{}: the submission \"{}\" has no {what}", printable(&path), shortened(&printable(own_id), 50))
            };
            let problem_id = id(&submission["problem_id"]).ok_or_else(|| lacks("problem_id"))?;
            let problem = problems.get(&problem_id).unwrap_or(&Value::Null);
            let names = ["short_name", "externalid", "name", "label"].into_iter().filter_map(|key| id(&problem[key]));
            Ok(RecordedSubmission {
                seconds: submission[key].as_str().and_then(read_time).ok_or_else(|| lacks(&format!("valid {key}")))?,
                problem: [problem_id].into_iter().chain(names).collect(),
                language: id(&submission["language_id"]),
                verdict: verdicts.get(own_id).copied(),
            })
        };
        let mut submissions = submissions.iter().map(recorded).collect::<Outcome<Vec<_>>>()?;
        let early = submissions.extract_if(.., |submission| submission.seconds < 0.0).count();
        submissions.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        if submissions.is_empty() {
            return Err(unable!("{}: it holds no submission from during the contest", printable(&path)));
        }
        Ok(Self { files, submissions, early, missing })
    }
}
