//! What is asked of one generated test, and why an attempt at it can fail.

use std::borrow::Cow;

use super::aim::{Aim, SiteAims};
use super::conditions::ScriptAnalysis;
use crate::script::language::{Datum, SourceSpan, Syntax};
use crate::script::machine::{Program, compile};

/// The settings that stay the same over all attempts at one test.
pub struct DraftSpec<'a> {
    pub syntax: &'a Syntax,
    pub program: Program,
    pub analysis: ScriptAnalysis,

    pub aim: Aim,
    pub seed: u64,
    /// For each variable, the value that `--set` gave it.
    pub presets: Vec<Option<Datum>>,
    /// For each read, and last for the rounds of a `WHILE`.
    pub site_aims: Vec<SiteAims>,
    /// After this many commands in failed attempts, counts are kept small. After twice as many, the search ends.
    pub work_limit: u64,
}

impl<'a> DraftSpec<'a> {
    pub fn new(syntax: &'a Syntax, seed: u64) -> Self {
        Self {
            syntax,
            program: compile(syntax, None),
            analysis: ScriptAnalysis::of(syntax),

            aim: Aim::Uniform,
            seed,
            presets: vec![None; syntax.names.len()],
            site_aims: vec![SiteAims::default(); syntax.read_count + 1],
            work_limit: 10_000_000,
        }
    }
}

/// How often a round of a loop is tried.
pub const ROUND_TRIES: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    /// Other values may succeed. The round is tried up to this many times.
    Unmet(usize),
    /// Only a fresh attempt can help.
    Stuck,
    TooLarge,
    Impossible,
}

/// Why a command could not be met.
#[derive(Debug)]
pub struct AttemptFailure {
    pub at: Option<SourceSpan>,
    pub cause: Cow<'static, str>,
    pub severity: Severity,
}

impl<T: Into<Cow<'static, str>>> From<T> for AttemptFailure {
    fn from(cause: T) -> Self {
        Self { at: None, cause: cause.into(), severity: Severity::Unmet(ROUND_TRIES) }
    }
}
