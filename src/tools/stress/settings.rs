//! What a stress test is asked to do.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::judge::check::Check;
use crate::judge::{Executable, Limits, Policy, Solution};

/// When searching or shrinking ends. A count gives the same result on every machine.
#[derive(Debug, Clone, Copy)]
pub enum Budget {
    Time(Duration),
    /// Tests that are refused or dropped count too, so that the budget always runs out.
    Tests(usize),
}

#[derive(Debug)]
pub struct Stress<'a> {
    /// The problem, and how outputs are compared.
    pub check: Check<'a>,
    /// PROBLEM as the user gave it, for the command that repeats a failure.
    pub problem_argument: &'a Path,
    pub solution: Solution,
    pub limits: Limits,
    /// Where the time limit comes from, if neither the user nor the problem states it.
    pub limit_note: Option<String>,
    pub reference: Option<Arc<Executable>>,
    pub generator: Option<Arc<Executable>>,
    pub seed: u64,
    pub budget: Option<Budget>,
    pub shrink_budget: Option<Budget>,
    pub jobs: std::num::NonZeroUsize,
    pub save: Option<PathBuf>,
    pub policy: Policy,
}
