//! Types that games and scripts share, for validating, generating and cutting tests.
mod cutting;
mod generation;
mod validation;

pub use self::cutting::{CaseRange, CaseWriter, TestLimits};
pub use self::generation::{GeneratorOptions, NamedTest, find_profile};
pub use self::validation::{Limit, Strictness, Summary, Variable};
