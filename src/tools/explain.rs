//! Explaining one case that is given as text.

use crate::engine::input::Decoding;
use crate::host::failure::{Failure, Outcome};
use crate::problems::definition::Definition;
use crate::{Error, Input, Scanner};

pub fn explain(problem: &dyn Definition, case: &[u8]) -> Outcome<String> {
    let solver = problem.solver()?;
    solver.explain(&read_numbers(case).map_err(|error| match error {
        Error::Malformed(fault) => Failure::at_fault(fault.cause),
        _ => Failure::unable(error),
    })?)
}

fn read_numbers(text: &[u8]) -> Result<Vec<u64>, Error> {
    let (mut scanner, mut numbers) = (Scanner::decoding(Input::bytes(text), Decoding::TEXT)?, Vec::new());
    while let Some(batch) = scanner.next_batch()? {
        numbers.extend_from_slice(batch);
    }
    Ok(numbers)
}
