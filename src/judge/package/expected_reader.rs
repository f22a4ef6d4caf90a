//! A package's submissions and probes, as programs to send to a judge.

use std::time::Duration;

use serde_json::Value;

use super::Package;
use super::expected::{ExpectedSubmission, ExpectedSubmissions, MANIFEST, Manifest};
use super::metadata::LIMIT_RANGE;
use super::probes::Wrapper;
use super::program::ProgramPath;
use super::rules::Submission;
use super::tree::PackageTree;
use crate::host::{Failure, Outcome, printable};
use crate::judge::build::Sources;
use crate::judge::limits::{RunLimits, StatedLimits};
use crate::judge::verdict::Verdict;

/// The most bytes of a submission. Judges allow far less.
const LONGEST_PROGRAM: u64 = 1 << 20;

/// The manifest if there is one, and the limits that it was written for.
fn manifest(tree: &PackageTree) -> Outcome<Option<(Manifest, RunLimits)>> {
    if !tree.path(MANIFEST).exists() {
        return Ok(None);
    }
    let invalid = |cause: String| unable!("{}: {}", tree.title(MANIFEST), printable(cause));
    let manifest: Manifest =
        serde_json::from_slice(&tree.read(MANIFEST)?).map_err(|error| invalid(error.to_string()))?;
    let Manifest { version, limits: StatedLimits { time_seconds, memory_mib, output_mib }, .. } = manifest;
    let named =
        Vec::from_iter(manifest.programs.iter().flat_map(|entry| entry.allowed.iter().chain([&entry.expected])));
    if version != Manifest::VERSION {
        return Err(invalid(format!("its version is {version}, and only {} is known", Manifest::VERSION)));
    } else if ![time_seconds, memory_mib as f64, output_mib as f64].iter().all(|limit| LIMIT_RANGE.contains(limit)) {
        return Err(invalid(format!("each limit must be from {} to {}", LIMIT_RANGE.start(), LIMIT_RANGE.end())));
    } else if let Some(other) = named.iter().find(|verdict| Verdict::named_by_judge(verdict).is_none()) {
        return Err(invalid(format!("\"{other}\" is none of {}", Verdict::of_judges().map(Verdict::name).join(" "))));
    }
    Ok(Some((manifest, RunLimits { time: Duration::from_secs_f64(time_seconds), memory_mib, output_mib })))
}

/// In order, and each once.
fn verdicts<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<Verdict> {
    indexmap::IndexSet::<_>::from_iter(names.into_iter().filter_map(Verdict::named_by_judge)).into_iter().collect()
}

/// The verdicts that a judge may give a submission, going by its folder and rules. A judge reports the first test that
/// fails.
pub fn filed_verdicts(submission: &Submission) -> Vec<Verdict> {
    let mut allowed = Vec::from_iter(Verdict::OF_PACKAGES.into_iter().filter(|_| !submission.expectations.is_empty()));
    for rule in &submission.expectations {
        // A judge that only passes or fails takes a partial score for a failure.
        if !rule.overall.is_empty() && !rule.is_partial {
            allowed.clone_from(&rule.overall);
            continue;
        }
        allowed.retain(|verdict| !rule.tests.is_empty() || rule.permitted.contains(verdict));
        allowed.retain(|verdict| *verdict != Verdict::Accepted || rule.required.contains(verdict) && !rule.is_partial);
        allowed.sort_by_key(|verdict| !rule.required.contains(verdict));
    }
    // The format counts too much memory as a run-time error.
    let lacks_memory = allowed.contains(&Verdict::RuntimeError) && !allowed.contains(&Verdict::MemoryLimit);
    allowed.extend(lacks_memory.then_some(Verdict::MemoryLimit));
    allowed
}

impl Package {
    pub fn run_limits(&self) -> Outcome<RunLimits> {
        if self.has_tests {
            return Ok(self.metadata.limits);
        }
        Ok(manifest(&self.tree)?.map_or(RunLimits::DEFAULT, |(_, limits)| limits))
    }

    fn sources_to_send(&self, program: &ProgramPath) -> Outcome<Sources> {
        let sources =
            ProgramPath { resources: Vec::new(), ..program.clone() }.read(&self.tree, &self.metadata)?.sources;
        if sources.bytes() > LONGEST_PROGRAM {
            return Err(Failure::reading(self.tree.title(&program.path), "it is longer than the limit of 1 MiB"));
        }
        Ok(sources)
    }

    /// Whether a solution's answer is all that it writes to standard output.
    fn prints_answer(&self, dmoj: &Value) -> bool {
        let metadata = &self.metadata;
        let has_grader = !dmoj["custom_judge"].is_null();
        !has_grader && !metadata.is_interactive && metadata.most_passes <= 1 && metadata.output_file.is_none()
    }

    /// If the package holds no probes, they are made from its accepted submissions.
    pub fn expected_submissions(&self, limits: RunLimits) -> Outcome<ExpectedSubmissions> {
        let (mut entries, written_for) =
            manifest(&self.tree)?.map_or((Vec::new(), limits), |(manifest, limits)| (manifest.programs, limits));
        let filed =
            self.submissions()?.into_iter().map(|submission| (submission.program.clone(), filed_verdicts(&submission)));
        let mut programs = Vec::new();
        let mut omissions = Vec::new();
        let mut omit = |path: &str, why: &str| omissions.push((path.to_owned(), format!("{} {why}", printable(path))));
        let stored_probes = self.tree.list("probes")?.into_iter().map(|path| (ProgramPath::new(&path), Vec::new()));
        for (program, filed) in filed.chain(stored_probes) {
            let mut sources = self.sources_to_send(&program)?;
            let path = program.path;
            let entry = entries.extract_if(.., |entry| entry.path == path).last();
            let probe = entry.as_ref().and_then(|entry| entry.probe);
            let mut allowed = match &entry {
                Some(entry) => verdicts([&entry.expected].into_iter().chain(&entry.allowed).map(String::as_str)),
                None => filed,
            };
            if let Some(probe) = probe {
                for source in sources.files.values_mut() {
                    *source = probe.refit(&String::from_utf8_lossy(source), limits).into();
                }
                if probe.allowed(limits) != probe.allowed(written_for) {
                    allowed = probe.allowed(limits);
                }
            }
            match (allowed.is_empty(), sources.files.is_empty()) {
                (true, _) => omit(&path, "is not sent: no verdict is expected of it"),
                (_, true) => omit(&path, "is not sent: it has no files"),
                _ => programs.push(ExpectedSubmission { probe, ..ExpectedSubmission::new(path, sources, allowed) }),
            }
        }
        for entry in entries {
            omit(&entry.path, &format!("is in {MANIFEST}, but not among the submissions or probes"));
        }
        let dmoj = self.dmoj_settings();
        let tests = self.judged_tests(&dmoj);
        if programs.iter().all(|program| program.probe.is_none()) {
            let mut probes = Wrapper::new(limits, &tests, self.prints_answer(&dmoj)).probes(&programs);
            probes.retain(|probe| programs.iter().all(|own| own.path != probe.path));
            if probes.is_empty() {
                let need = "an accepted submission of one file, in C, C++ or Python 3, that does not call _exit";
                omit("probes", &format!("of the limits cannot be made: that needs {need}"));
            }
            programs.extend(probes);
        }
        let test_lists = vec![tests.into_iter().map(|test| test.name).collect()];
        Ok(ExpectedSubmissions { programs, omissions, test_lists })
    }
}
