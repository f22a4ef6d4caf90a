//! Making tests. The bytes depend on the options and the seed, and on nothing else.

use crate::host::Outcome;
use crate::host::text::printable;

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
