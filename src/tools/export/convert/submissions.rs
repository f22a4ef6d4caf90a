//! Filing a package's submissions under the verdicts that they are to get in the new package.

use std::collections::{HashMap, HashSet};

use serde_json::{Map, json};

use super::conversion::{Conversion, Scoring, plain_name};
use crate::host::{Outcome, printable};
use crate::judge::package::{
    ExpectedSubmission, SAMPLE, SUBMISSION_SETTINGS, Submission, filed_verdicts, read_files, to_yaml,
};
use crate::judge::sets::report::{Scores, TestExtra};
use crate::judge::{Remarks, Sources, Verdict};
use crate::tools::export::draft::Format;

const FAILING: [(Verdict, &str); 3] = [
    (Verdict::WrongAnswer, "wrong_answer"),
    (Verdict::TimeLimit, "time_limit_exceeded"),
    (Verdict::RuntimeError, "run_time_error"),
];
const PARTIAL: &str = "partially_accepted";

fn folder_for(verdict: Verdict) -> Option<&'static str> {
    FAILING.iter().find(|(own, _)| *own == verdict.in_package()).map(|(_, folder)| *folder)
}

/// The folder that a submission's expectations alone call for, in a package without scores.
fn expected_folder(submission: &Submission) -> Option<&'static str> {
    let verdicts = filed_verdicts(submission);
    match verdicts[..] {
        _ if submission.must_be_accepted() => Some("accepted"),
        [first, ..]
            if first != Verdict::CompileError && verdicts.iter().all(|own| own.in_package() == first.in_package()) =>
        {
            folder_for(first)
        }
        _ => None,
    }
}

/// The folder for what a submission got when it was run. `None` if it passed everything.
fn measured_folder(scores: &Scores, is_scored: bool) -> Option<&'static str> {
    let secret = || scores.groups.iter().filter(|group| group.name != SAMPLE).map(|group| group.verdict);
    let failure = secret()
        .find(|verdict| is_scored && ![Verdict::Accepted, Verdict::Skipped].contains(verdict))
        .or(scores.first_failure);
    if is_scored && scores.score > Some(0.0) { Some(PARTIAL) } else { failure.and_then(folder_for) }
}

impl Conversion<'_> {
    /// The legacy format has a folder only for each single verdict. A submission that may get several is run to see which.
    fn legacy_folders(&self, submissions: &[Submission], scoring: Scoring) -> Outcome<Vec<Option<&'static str>>> {
        let known = |submission: &Submission| match scoring {
            Scoring::Same => FAILING
                .map(|(_, folder)| folder)
                .into_iter()
                .chain([PARTIAL, "accepted"])
                .find(|folder| submission.name.split('/').next() == Some(folder)),
            Scoring::Batches => submission.must_be_accepted().then_some("accepted"),
            Scoring::None => expected_folder(submission),
        };
        let open = Vec::from_iter(submissions.iter().filter(|submission| known(submission).is_none()).cloned());
        let mut measured = HashMap::new();
        if !open.is_empty() {
            self.submissions_run().run(
                self.engine,
                self.tests.set,
                &open,
                &mut Remarks::default(),
                self.monitor,
                |result| {
                    if let Some(TestExtra::Submission { scores, .. }) = &result.extra {
                        measured.insert(result.name, measured_folder(scores, scoring != Scoring::None));
                    }
                    Ok(())
                },
            )?;
        }
        Ok(submissions.iter().map(|own| known(own).or_else(|| *measured.get(&printable(&own.name))?)).collect())
    }

    /// Returns them as they were written.
    pub fn file_submissions(&mut self, scoring: Scoring) -> Outcome<Vec<ExpectedSubmission>> {
        let package = self.package;
        let format = self.request.format;
        let mut submissions = package.submissions()?;
        // With more time, a slow submission may pass.
        let has_more_time =
            self.request.given.time.is_some_and(|time| package.metadata.timing.stated.is_none_or(|own| time > own));
        submissions
            .retain(|submission| !has_more_time || expected_folder(submission) != folder_for(Verdict::TimeLimit));
        let stays = format == Format::Bapc
            && !package.metadata.is_legacy
            && !package.metadata.is_scored
            && package.polygon.is_none();
        let folders: Vec<Option<&str>> = match format {
            _ if stays => submissions.iter().map(|submission| submission.name.split('/').next()).collect(),
            Format::Kattis | Format::Domjudge => self.legacy_folders(&submissions, scoring)?,
            _ => {
                let fails = |own: &Submission| {
                    !filed_verdicts(own).is_empty()
                        && !filed_verdicts(own).contains(&Verdict::Accepted)
                        && !self.has_checker_scores()
                };
                submissions.iter().map(|own| expected_folder(own).or(fails(own).then_some("rejected"))).collect()
            }
        };

        let mut written = Vec::new();
        let mut settings = Map::new();
        let mut taken = HashSet::new();
        for (submission, folder) in submissions.iter().zip(folders) {
            let program = &submission.program;
            let is_file = package.tree.path(&program.path).is_file();
            let mut sources =
                Sources { files: read_files(&package.tree, &package.metadata, &program.path)?, ..Sources::default() };
            let needs_entrypoint = program.entrypoint.is_some() && sources.files.len() > 1;
            let Some(folder) = folder.filter(|_| !needs_entrypoint || format == Format::Bapc) else {
                let cause = if folder.is_some() {
                    "the format cannot give its entrypoint"
                } else {
                    "no one verdict is expected of it"
                };
                self.warnings.push(format!("{} is left out: {cause}", printable(&submission.name)));
                continue;
            };
            // A Polygon solution may include one of the package's resources.
            let text = sources.text(program.name());
            for resource in program
                .resources
                .iter()
                .filter(|path| text.contains(&format!("\"{}\"", path.rsplit('/').next().unwrap_or_default())))
            {
                sources.files.extend(read_files(&package.tree, &package.metadata, resource)?);
            }
            let names = (1..).map(|number| {
                format!(
                    "{folder}/{}{}",
                    if number == 1 { String::new() } else { format!("{number}-") },
                    plain_name(program.name())
                )
            });
            let name = { names }.find(|name| taken.insert(name.clone())).expect("there is no end of names");
            let path = format!("submissions/{name}");
            match Vec::from_iter(sources.files.values())[..] {
                [text] if is_file => self.archive.add(&path, text)?,
                _ => self.archive.add_all(&path, &sources)?,
            }
            // Only the first failure of these was stated.
            if submission.expectations.iter().any(|rule| !rule.overall.is_empty())
                && FAILING.iter().any(|(_, own)| *own == folder)
            {
                settings
                    .insert(folder.to_owned(), json!({ "permitted": Verdict::OF_PACKAGES.map(Verdict::package_name) }));
            }
            let stated = [("language", &program.language), ("entrypoint", &program.entrypoint)];
            let stated = Map::from_iter(
                stated.into_iter().filter_map(|(key, value)| Some((key.to_owned(), json!(value.as_ref()?)))),
            );
            settings.extend((!stated.is_empty()).then(|| (name, stated.into())));
            written.push(ExpectedSubmission::new(path, sources, filed_verdicts(submission)));
        }
        if stays && package.tree.path(SUBMISSION_SETTINGS).exists() {
            self.archive.add(SUBMISSION_SETTINGS, package.tree.read(SUBMISSION_SETTINGS)?)?;
        } else if format == Format::Bapc && !stays && !settings.is_empty() {
            self.archive.add(SUBMISSION_SETTINGS, to_yaml(&settings)?)?;
        }
        Ok(written)
    }
}
