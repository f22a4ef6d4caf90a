//! Making tests. The bytes depend on the options and the seed, and on nothing else.

use std::io::Write;

use crate::Error;
use crate::host::failure::Outcome;
use crate::host::threads::Pool;

pub trait Generator {
    /// The name and the purpose of each kind of test.
    fn profiles(&self) -> Vec<(&str, &str)>;

    /// Decides on a test of that profile, or of the default one. Nothing can be refused after this.
    fn plan(&self, profile: Option<&str>, options: GeneratorOptions) -> Outcome<Box<dyn Recipe + '_>>;
}

/// The options of `gen`.
#[derive(Debug, Clone, Copy, Default)]
pub struct GeneratorOptions {
    pub seed: u64,
    pub cases: Option<u64>,
    pub size: Option<u64>,
    pub max_n: Option<u64>,
    pub max_value: Option<u64>,
}

/// A test that is decided to the last byte, and not yet written.
pub trait Recipe {
    fn profile(&self) -> &str;

    /// Roughly how long it is, for a progress bar.
    fn estimated_bytes(&self) -> u64;

    fn write(&self, pool: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error>;
}
