//! Scripts against a plain interpreter, and what the fuzzer does with one.

#[cfg(test)]
mod examples;
pub mod fuzz;
#[cfg(test)]
mod model;
#[cfg(test)]
mod plain;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod random;

use std::io;

use super::CtdScript;
use crate::engine::output::with_one_input;
use crate::problems::definition::{Definition, Strictness, Summary};
use crate::{Engine, Error, Input};

fn validate(problem: &dyn Definition, engine: &mut Engine, input: Input<'_>) -> Result<Summary, Error> {
    let validators = problem.validators(&[]).expect("it has one");
    let strictness = Strictness { limits: true, decompress: true, measure: true };
    with_one_input(input, &mut io::sink(), |inputs, destination| {
        validators[0].validate_all(engine, inputs, strictness, destination);
    })
}
