//! Scripts against a plain interpreter, and what the fuzzer does with one.

#[cfg(test)]
mod columns;
#[cfg(test)]
mod examples;
#[cfg(fuzzing)]
pub mod fuzz;
#[cfg(test)]
mod generating;
#[cfg(test)]
mod model;
#[cfg(test)]
mod ordinary;
#[cfg(test)]
mod plain;
#[cfg(test)]
mod properties;
#[cfg(test)]
mod random;
