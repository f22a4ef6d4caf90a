//! What goes into a package, in no judge's format yet.

use std::path::Path;

use super::{GivenLimits, RunLimits, Specimen};
use crate::Engine;
use crate::host::failure::Outcome;
use crate::host::files::resolve;

/// Judges name a problem after its zip, or after its folder, which may be given as `.`.
pub fn short_name(path: &Path, is_zip: bool) -> String {
    let folder = resolve(path).unwrap_or_default();
    if is_zip { path.file_stem() } else { folder.file_name() }.unwrap_or_default().to_string_lossy().into_owned()
}

/// The contents of one package. Ask for its tests first: load tests lift some limits, and probes
/// are told which tests there are.
pub trait Export {
    fn credit(&self) -> Credit;

    /// Its input, and its answers as the statement shows them.
    fn sample(&self) -> (&str, &str);

    /// The tests of a subtask, counted from 0, or of the whole problem. All are legal there.
    fn secret_tests(&mut self, engine: &mut Engine, subtask: Option<usize>, seed: u64) -> Outcome<Vec<TestFile>>;

    /// One of a series of tests of about `size` bytes, with more cases than the contest allows.
    fn load_test(&mut self, engine: &mut Engine, number: u64, size: u64, seed: u64) -> Outcome<TestFile>;

    fn statement(&self) -> Statement;

    /// The C++ source of a validator of inputs, in the Kattis protocol.
    fn input_validator(&self) -> String;

    /// A Checktestdata script with the contest's limits.
    fn input_script(&self) -> &str;

    /// The C++ source of a validator of answers.
    fn answer_validator(&self) -> String;

    /// The submissions, and the probes of `limits`. Each is one file.
    fn specimens(&self, given: GivenLimits, limits: RunLimits) -> Vec<Specimen>;
}

#[derive(Debug)]
pub struct Credit {
    pub title: String,
    /// The contest.
    pub source: String,
    pub authors: Vec<String>,
}

/// Part of the score, for easier tests.
#[derive(Debug)]
pub struct Subtask {
    /// Out of 100.
    pub points: u32,
    pub condition: Sentence,
    /// What makes the input validator check the condition.
    pub validator_flags: Vec<String>,
}

#[derive(Debug)]
pub struct TestFile {
    pub name: String,
    pub input: Vec<u8>,
}

/// Prose has a blank line between paragraphs, and no character that TeX or Markdown treats specially.
#[derive(Debug)]
pub struct Statement {
    pub legend: String,
    pub input: String,
    pub output: String,
    pub limits: Vec<Sentence>,
    /// Whether load tests took the limits past the contest's.
    pub is_lifted: bool,
}

/// Text with mathematics in it.
#[derive(Debug)]
pub struct Sentence {
    pub tex: String,
    pub plain: String,
}
