//! `any`: a problem of no known format. Its tests can only be run and compared.

use super::definition::Definition;

pub const NAME: &str = "any";

#[derive(Debug)]
pub struct AnyProblem;

impl Definition for AnyProblem {
    fn name(&self) -> &str {
        NAME
    }
}
