//! Making tests. The bytes depend on the options and the seed, and on nothing else.

use std::io::Write;

use crate::Error;
use crate::host::failure::Outcome;
use crate::host::threads::Pool;

pub trait Generator {
    /// The name and the purpose of each kind of test. The first is the default.
    fn profiles(&self) -> Vec<(&str, &str)>;

    /// Decides on a test of one of those. Nothing can be refused after this.
    fn plan(&self, profile: usize, options: GeneratorOptions<'_>) -> Outcome<Box<dyn Recipe + '_>>;
}

/// The options of `gen`.
#[derive(Debug, Clone, Copy, Default)]
pub struct GeneratorOptions<'a> {
    pub seed: u64,
    pub cases: Option<u64>,
    pub size: Option<u64>,
    pub max_n: Option<u64>,
    pub max_value: Option<u64>,
    /// Variables, and the values that they must have.
    pub settings: &'a [(String, String)],
}

/// A test that is decided to the last byte, and not yet written.
pub trait Recipe {
    fn profile(&self) -> &str;

    /// Roughly how long it is, for a progress bar.
    fn estimated_bytes(&self) -> u64;

    /// How it differs from what a user may expect.
    fn remark(&self) -> Option<&str> {
        None
    }

    fn write(&self, pool: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error>;
}
