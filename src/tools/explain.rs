//! Explaining one case that is given as text, or the cases of a saved input.

use super::cut::refuse_absent;
use crate::engine::input::Decoding;
use crate::engine::{CaseRange, Error, Input, Scanner};
use crate::games::game::read_whole_cases;
use crate::host::{Failure, Outcome};
use crate::judge::{InputFile, Io, Problem};

pub fn explain(problem: &Problem, case: &[u8]) -> Outcome<String> {
    let solver = problem.solver()?;
    solver.explain(&read_numbers(case).map_err(|error| match error {
        Error::Malformed(fault) => Failure::at_fault(fault.cause),
        _ => Failure::unable(error),
    })?)
}

/// Explains the `wanted` cases of `input`, or else the first `most`. Also returns the input's number of cases.
pub fn explain_saved(
    problem: &Problem,
    input: &InputFile,
    wanted: Option<CaseRange>,
    most: u64,
) -> Outcome<(Vec<String>, u64)> {
    let solver = problem.solver()?;
    let mut explained = Vec::new();
    let range = wanted.map_or(1..=most, |wanted| wanted.first..=wanted.last.unwrap_or(u64::MAX));
    let total = read_whole_cases(solver.limits.layout, input.open(Io::Auto)?, range.clone(), |case| {
        explained.push(solver.explain(&case))
    });
    let total = total.map_err(|error| input.failure(error, ""))?;
    wanted.map_or(Ok(()), |wanted| refuse_absent(input, wanted, total))?;
    let titled = range.zip(explained).map(|(case, text)| Ok(format!("Case {case} of {total}\n{}", text?)));
    Ok((titled.collect::<Outcome<_>>()?, total))
}

fn read_numbers(text: &[u8]) -> Result<Vec<u64>, Error> {
    let mut scanner = Scanner::decoding(Input::bytes(text), Decoding::TEXT)?;
    let mut numbers = Vec::new();
    while let Some(batch) = scanner.next_batch()? {
        numbers.extend_from_slice(batch);
    }
    Ok(numbers)
}
