//! What is asked of one generated test, and why an attempt at it can fail.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use super::aim::{Aim, SiteAims};
use super::conditions::ScriptAnalysis;
use super::fit::{Choice, Fit, Room, with_requirements};
use super::strip::without_checks;
use crate::engine::Kernel;
use crate::script::columns::{Plan, Reason, Usage};
use crate::script::language::{Datum, Loop, Name, ReadSite, SourceSpan, Syntax};
use crate::script::machine::{Program, compile};
use crate::script::shapes::Shape;

/// The settings that stay the same over all attempts at one test. A copy is cheap.
#[derive(Debug, Clone)]
pub struct DraftSpec {
    /// The script that is walked, and the one that validates the test. They differ if the first `is_stripped` of checks.
    pub syntax: Arc<Syntax>,
    pub program: Arc<Program>,
    pub is_stripped: bool,
    pub analysis: Arc<ScriptAnalysis>,
    pub usage: Arc<Usage>,
    pub fits: Arc<[Fit]>,
    /// For each loop. A plan is made when it is first needed.
    pub plans: Arc<[OnceLock<Result<Plan, Reason>>]>,
    pub kernel: Kernel,

    pub aim: Aim,
    pub seed: u64,
    /// For each variable, the value that `--set` gave it.
    pub presets: Vec<Option<Datum>>,
    /// For each read, and last for the rounds of a `WHILE`.
    pub site_aims: Vec<SiteAims>,
    /// The shape that was asked for, and the shapes that are being tried.
    pub shape: Option<Shape>,
    pub choices: Vec<Choice>,
    /// After this many commands in failed attempts, counts are kept small. After twice as many, the search ends.
    pub work_limit: u64,
}

impl DraftSpec {
    pub fn new(syntax: &Syntax, seed: u64) -> Self {
        Self { fits: Fit::all(syntax).into(), ..Self::counting(syntax, seed, &[]) }
    }

    /// The size of the test also depends on the `counted` variables.
    fn counting(syntax: &Syntax, seed: u64, counted: &[Name]) -> Self {
        Self {
            syntax: syntax.clone().into(),
            program: compile(syntax, None, &[]).into(),
            is_stripped: false,
            analysis: ScriptAnalysis::of(syntax, counted).into(),
            usage: Usage::of(syntax).into(),
            fits: Arc::default(),
            plans: (0..syntax.loop_count).map(|_| OnceLock::new()).collect(),
            kernel: Kernel::best(),

            aim: Aim::Uniform,
            seed,
            presets: vec![None; syntax.names.len()],
            site_aims: vec![SiteAims::default(); syntax.read_count + 1],
            shape: None,
            choices: Vec::new(),
            work_limit: 10_000_000,
        }
    }

    /// The same settings, with shapes. It must have none yet.
    pub fn with_shapes(&self, choices: Vec<Choice>) -> Self {
        if choices.is_empty() {
            return self.clone();
        }
        let shaped = Self { choices, ..self.clone() };
        shaped.walking(&with_requirements(&self.syntax, &shaped.choices, &self.presets))
    }

    /// The same settings, with the checks of the shapes left to the validator, if they can be.
    pub fn stripped(&self) -> Option<Self> {
        let syntax = without_checks(&self.syntax, Some(&self.choices).filter(|choices| !choices.is_empty())?)?;
        Some(Self { is_stripped: true, ..self.walking(&syntax) })
    }

    fn walking(&self, syntax: &Syntax) -> Self {
        let counted = Vec::from_iter(self.choices.iter().flat_map(Choice::counted));
        let Self { syntax, analysis, usage, plans, .. } = Self::counting(syntax, self.seed, &counted);
        Self { syntax, analysis, usage, plans, ..self.clone() }
    }

    pub fn plan(&self, repeat: &Loop) -> Result<&Plan, Reason> {
        self.plans[repeat.id].get_or_init(|| Plan::of(repeat, &self.usage)).as_ref().map_err(|reason| *reason)
    }

    pub fn preset_of(&self, read: &ReadSite) -> Option<&Datum> {
        self.presets[read.target.as_ref()?.name()?].as_ref()
    }

    pub fn loop_shape(&self, loop_id: usize) -> Option<&Choice> {
        self.choices.iter().find(|choice| choice.fit.repeat.as_ref().is_some_and(|&(own, _)| own == loop_id))
    }

    /// The shape of a word, and the pairs of brackets that it may have.
    pub fn word_shape(&self, read_id: usize) -> Option<(Shape, &[[u8; 2]])> {
        self.choices.iter().find_map(|choice| match &choice.fit.room {
            Room::Word { site, brackets } if *site == read_id => Some((choice.shape, &brackets[..])),
            _ => None,
        })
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
#[derive(Debug, Clone)]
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
