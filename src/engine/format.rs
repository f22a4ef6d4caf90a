//! Types that games and scripts share, for validating, generating and cutting tests.

use std::io::{self, Write};
use std::ops::RangeInclusive;

use super::{Engine, Error, Input};
use crate::host::{Outcome, Sink, WriteWith, printable};

/// What is asked of a test, beside its exact layout.
#[derive(Debug, Clone, Copy)]
pub struct Strictness {
    /// Whether the contest's limits hold.
    pub limits: bool,
    /// Whether it may be compressed.
    pub decompress: bool,
    /// Whether variables are measured even with no limits, which takes longer.
    pub measure: bool,
    /// Whether a script says how it ran each of its loops.
    pub describes_loops: bool,
    /// A subtask's bound on a game's piles. Scripts ignore it.
    pub max_pile: Option<u64>,
}

impl Strictness {
    /// The contest's limits hold, and the test may be compressed.
    pub const CONTEST: Self =
        Self { limits: true, decompress: true, measure: false, describes_loops: false, max_pile: None };
}

/// What a legal test holds.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// Such as `2 cases, 5 piles`.
    pub contents: String,
    /// The length of its text, after decompression.
    pub bytes: u64,
    /// The number of cases, if the test is a count and then that many cases.
    pub cases: Option<u64>,
    pub(crate) lines_per_case: Option<u64>,
    /// The variables that were checked against limits, or measured.
    pub variables: Vec<Variable>,
    /// For `--stats`: a line on how each loop of a script was run.
    pub(crate) loops: Vec<String>,
}

/// A quantity with limits, such as `N`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Variable {
    /// Its name in the script.
    pub name: String,
    /// The least and the greatest in the test, in decimal, if it has any.
    pub seen: Option<RangeInclusive<String>>,
    /// The lower and the upper limit, if they were enforced.
    pub(crate) limits: [Option<Limit>; 2],
}

#[derive(Debug)]
pub struct Limit {
    /// A number, or what it is computed from.
    pub shown: String,
    pub is_reached: bool,
}

impl Variable {
    /// Each limit, as `max N = 100000`, and whether the test reaches it.
    pub fn limits_reached(&self) -> impl Iterator<Item = (String, bool)> {
        let limits = ["min", "max"].into_iter().zip(&self.limits);
        limits.filter_map(|(end, limit)| {
            limit.as_ref().map(|limit| (format!("{end} {} = {}", self.name, limit.shown), limit.is_reached))
        })
    }
}

/// The options of `stonemill gen`.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct GeneratorOptions<'a> {
    /// The same seed and options always give the same bytes.
    pub seed: u64,
    /// The exact number of cases, for a test that is a count and then that many cases.
    pub cases: Option<u64>,
    /// About how many bytes to make.
    pub size: Option<u64>,
    pub(crate) max_n: Option<u64>,
    pub(crate) max_value: Option<u64>,
    /// Names of a script's variables, each with the value that it must have.
    pub settings: &'a [(String, String)],
    /// For a script: the structure of its list, word or graph, such as `tree`.
    pub shape: Option<&'a str>,
}

impl GeneratorOptions<'_> {
    /// The default options, with this seed.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }
}

#[derive(Debug, Clone, Default)]
pub struct NamedTest {
    pub name: String,
    pub text: Vec<u8>,
    /// What the test is made to slow down, if anything.
    pub kills: Option<&'static str>,
    /// Whether it is worth trying again with its lists in other shapes, such as sorted or a tree.
    pub invites_shapes: bool,
    /// Whether it is as large as the problem allows. A search that tries none of these is incomplete.
    pub is_large: bool,
    /// A warning, if the test is not what it was meant to be, as when it had to be kept small.
    pub remark: Option<String>,
}

impl NamedTest {
    pub fn new(name: String, text: Vec<u8>) -> Self {
        Self { name, text, ..Self::default() }
    }
}

/// The place of the `wanted` profile among the names and purposes that `owner` has. The first is the default.
pub fn find_profile(owner: &str, profiles: &[(&str, &str)], wanted: Option<&str>) -> Outcome<usize> {
    let Some(wanted) = wanted else { return Ok(0) };
    profiles.iter().position(|(name, _)| name.eq_ignore_ascii_case(wanted)).ok_or_else(|| {
        let names = Vec::from_iter(profiles.iter().map(|(name, _)| *name)).join(", ");
        unable!("{owner} has no profile \"{}\": choose from {names}", printable(wanted))
    })
}

/// Takes cases out of a test that is a count and then that many cases.
pub trait Cutter: Sync {
    /// Writes the `wanted` cases as a test in the exact layout, and returns the count that `input` states. If that
    /// count is too low, nothing is written. Reading stops after the last wanted case, so a later fault is no error.
    fn cut(
        &self,
        engine: &mut Engine,
        input: Input<'_>,
        wanted: CaseRange,
        writer: &mut dyn CaseWriter,
    ) -> Result<u64, Error>;

    fn test_limits(&self) -> TestLimits;
}

pub trait CaseWriter: Write + Send {
    /// Called after each case, with what the case adds to each of [`TestLimits::sums`].
    fn end_case(&mut self, _added: &[u64]) -> io::Result<()> {
        Ok(())
    }
}

impl<F: FnMut(&[u8]) -> io::Result<()> + Send> CaseWriter for WriteWith<F> {}
impl CaseWriter for Vec<u8> {}
impl CaseWriter for Sink {}

/// Cases, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CaseRange {
    pub first: u64,
    /// With `None`, the range goes to the end of the input.
    pub last: Option<u64>,
}

impl CaseRange {
    pub const ALL: Self = Self { first: 1, last: None };

    pub fn only(case: u64) -> Self {
        Self { first: case, last: Some(case) }
    }

    /// The number of cases in the range, for an input of `total` cases. `None` if the range reaches past the last case.
    pub fn len_within(self, total: u64) -> Option<u64> {
        let fits = self == Self::ALL || self.last.unwrap_or(self.first) <= total;
        fits.then(|| self.last.unwrap_or(total) - (self.first - 1))
    }
}

/// What one test may hold.
#[derive(Debug, Clone)]
pub struct TestLimits {
    pub cases: u64,
    /// The lines of one case, if all cases have as many. Otherwise cutting calls [`CaseWriter::end_case`].
    pub lines_per_case: Option<u64>,
    /// Each sum over the cases that has a limit: what is added up, and the most that the sum may be.
    pub sums: Vec<(String, u64)>,
}
