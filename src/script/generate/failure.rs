//! Why an attempt at a test failed, and whether trying again can help.

use std::borrow::Cow;

use crate::script::language::SourceSpan;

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
