//! A package's submissions and probes, as programs to send to a judge.

use std::time::Duration;

use super::Package;
use super::expected::{ExpectedSubmission, ExpectedSubmissions, MANIFEST, Manifest};
use super::metadata::LIMIT_RANGE;
use super::rules::Submission;
use super::tree::{PackageTree, program_files};
use crate::host::{Outcome, printable, reading};
use crate::judge::limits::{RunLimits, StatedLimits};
use crate::judge::verdict::Verdict;

/// The most bytes of a submission. Judges allow far less.
const LONGEST_PROGRAM: u64 = 1 << 20;
/// In DOMjudge, this tag in a source lists its allowed verdicts, in place of those of its folder.
const EXPECTED_RESULTS: &str = "@EXPECTED_RESULTS@:";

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
fn filed_verdicts(submission: &Submission, is_legacy: bool) -> Vec<Verdict> {
    let mut allowed = Vec::from(Verdict::OF_PACKAGES);
    for expectation in &submission.expectations {
        let is_whole = expectation.tests.is_empty();
        allowed.retain(|verdict| !is_whole || expectation.permitted.contains(verdict));
        // The tools of the legacy format want the first failure to be the required one.
        allowed.retain(|verdict| {
            expectation.required.contains(verdict) || *verdict != Verdict::Accepted && !(is_whole && is_legacy)
        });
        allowed.sort_by_key(|verdict| !expectation.required.contains(verdict));
    }
    // The format counts too much memory as a run-time error.
    allowed.extend(allowed.contains(&Verdict::RuntimeError).then_some(Verdict::MemoryLimit));
    allowed
}

fn tagged_verdicts(files: &[(String, Vec<u8>)]) -> Option<Vec<Verdict>> {
    files.iter().find_map(|(_, bytes)| {
        let text = String::from_utf8_lossy(bytes);
        let names = text.split_once(EXPECTED_RESULTS)?.1.lines().next()?;
        Some(verdicts(names.split(',').map(|name| name.trim_matches([' ', '\t', '*', '/']))))
    })
}

impl Package {
    pub fn run_limits(&self) -> Outcome<RunLimits> {
        if self.is_kattis {
            return Ok(self.metadata.limits);
        }
        Ok(manifest(&self.tree)?.map_or(RunLimits::DEFAULT, |(_, limits)| limits))
    }

    fn read_program(&self, path: &str) -> Outcome<Vec<(String, Vec<u8>)>> {
        let program = self.tree.path(path);
        let mut bytes = 0;
        let read = |entry: Result<walkdir::DirEntry, walkdir::Error>| -> std::io::Result<_> {
            let entry = entry?;
            bytes += entry.metadata()?.len();
            if bytes > LONGEST_PROGRAM {
                return Err(std::io::Error::other("it is longer than the limit of 1 MiB"));
            }
            let parts = Vec::from_iter(entry.path().iter().map(|part| part.to_string_lossy()));
            let name = parts[parts.len() - entry.depth().max(1)..].join("/");
            Ok((name, self.metadata.substitute(&std::fs::read(entry.path())?)))
        };
        program_files(&program).map(read).collect::<Result<_, _>>().map_err(reading(self.tree.title(path)))
    }

    pub fn expected_submissions(&self, limits: RunLimits) -> Outcome<ExpectedSubmissions> {
        let (mut entries, written_for) =
            manifest(&self.tree)?.map_or((Vec::new(), limits), |(manifest, limits)| (manifest.programs, limits));
        let filed = self.submissions()?.into_iter().map(|submission| {
            let is_filed = !submission.expectations.is_empty();
            let allowed = if is_filed { filed_verdicts(&submission, self.metadata.is_legacy) } else { Vec::new() };
            (format!("submissions/{}", submission.name), allowed)
        });
        let mut programs = Vec::new();
        let mut omissions = Vec::new();
        let mut omit = |path: &str, why: &str| omissions.push((path.to_owned(), format!("{} {why}", printable(path))));
        for (path, filed) in filed.chain(self.tree.list("probes")?.into_iter().map(|path| (path, Vec::new()))) {
            let mut files = self.read_program(&path)?;
            let entry = entries.extract_if(.., |entry| entry.path == path).last();
            let probe = entry.as_ref().and_then(|entry| entry.probe);
            let mut allowed = match &entry {
                Some(entry) => verdicts([&entry.expected].into_iter().chain(&entry.allowed).map(String::as_str)),
                None => tagged_verdicts(&files).unwrap_or(filed),
            };
            if let Some(probe) = probe {
                for (_, source) in &mut files {
                    *source = probe.refit(&String::from_utf8_lossy(source), limits).into();
                }
                if probe.allowed(limits) != probe.allowed(written_for) {
                    allowed = probe.allowed(limits);
                }
            }
            match (allowed.is_empty(), files.is_empty()) {
                (true, _) => omit(&path, "is not sent: no verdict is expected of it"),
                (_, true) => omit(&path, "is not sent: it has no files"),
                _ => programs.push(ExpectedSubmission { path, files, allowed, probe }),
            }
        }
        for entry in entries {
            omit(&entry.path, &format!("is in {MANIFEST}, but not among the submissions or probes"));
        }
        Ok(ExpectedSubmissions { programs, omissions })
    }
}
