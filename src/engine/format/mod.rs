//! The terms in which games and scripts both validate, generate and cut tests.
mod cutting;
mod generation;
mod validation;

pub use self::cutting::{CaseRange, CaseWriter, TestLimits};
pub use self::generation::{GeneratorOptions, NamedTest, find_profile};
pub use self::validation::{Limit, Strictness, Summary, Variable};
