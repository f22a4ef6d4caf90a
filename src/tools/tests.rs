//! The tools, on a problem that is made at run time and has no piles.

use std::io::Write;

use super::check::{Check, CheckResult, Dialect, TestFiles};
use super::generate::Generation;
use super::inputs::{InputFile, Io};
use super::monitor::Monitor;
use super::package::{Format, Request};
use super::solve::SolveJob;
use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::host::failure::{Failure, Outcome};
use crate::host::threads::Pool;
use crate::problems::definition::{Definition, Recipe, Solver};
use crate::{Engine, Error, Input, Scanner, Stats};

pub struct Unwatched;

impl Monitor for Unwatched {
    fn follow(&self, _: std::sync::Arc<std::sync::atomic::AtomicU64>) {}

    fn status(&self, _: String) {}

    fn suspend(&self, print: &mut dyn FnMut()) {
        print();
    }
}

/// The answer to each number is that number with a unit. It has a solver and nothing else.
#[derive(Debug)]
struct Units(String);

impl Definition for Units {
    fn name(&self) -> &str {
        &self.0
    }

    fn solver(&self) -> Outcome<&dyn Solver> {
        Ok(self)
    }
}

impl Units {
    fn answer(&self, input: Input<'_>, destination: &mut dyn Destination<Stats>) -> Result<Stats, Error> {
        let mut scanner = Scanner::new(input)?;
        while let Some(numbers) = scanner.next_batch()? {
            let lines: String = numbers.iter().map(|number| format!("{number}{}\n", self.0)).collect();
            destination.writer().and_then(|writer| writer.write_all(lines.as_bytes())).map_err(Error::Write)?;
        }
        Ok(Stats::default())
    }
}

impl Solver for Units {
    fn solve_all(&self, _: &mut Engine, inputs: Inputs<'_, '_>, destination: &mut dyn Destination<Stats>) {
        let _ = (0..inputs.count).try_for_each(|index| {
            let outcome = (inputs.open)(index).and_then(|input| self.answer(input, destination));
            destination.end(outcome)
        });
    }

    fn explain(&self, _: &[u64]) -> Outcome<String> {
        Err(Failure::unable("there is nothing to explain"))
    }

    fn read_cases(
        &self,
        _: Input<'_>,
        _: std::ops::RangeInclusive<u64>,
        _: &mut dyn FnMut(Vec<u64>),
    ) -> Result<u64, Error> {
        Ok(0)
    }

    fn scans_parities(&self) -> bool {
        false
    }
}

impl Recipe for &str {
    fn profile(&self) -> &str {
        "as given"
    }

    fn estimated_bytes(&self) -> u64 {
        self.len() as u64
    }

    fn write(&self, _: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        writer.write_all(self.as_bytes()).map_err(Error::Write)
    }
}

#[test]
fn a_test_is_written_solved_and_checked() {
    let (problem, folder) = (&Units("kg".to_owned()), tempfile::tempdir().unwrap());
    let [input, answers, solved, wrong] = ["in", "ans", "solved", "wrong"].map(|name| folder.path().join(name));
    let pool = Pool::new(None);
    let generation = Generation::open(problem, Some(&input), Some(&answers), &pool).unwrap();
    generation.write(&"0 12\n", &Unwatched).unwrap();
    let job =
        SolveJob::new(problem, std::slice::from_ref(&input), Default::default(), Some(&solved), Io::Auto).unwrap();
    assert_eq!(job.run(&mut Engine::new(), &Unwatched).unwrap().code, 0);
    assert_eq!([&answers, &solved].map(|path| std::fs::read_to_string(path).unwrap()), ["0kg\n12kg\n"; 2]);

    std::fs::write(&wrong, "0kg 12lb").unwrap();
    let (input, output, answer) = (InputFile::new(&input), InputFile::new(&wrong), Some(InputFile::new(&answers)));
    let result = Check::new(problem, Dialect::SAVED).run(&mut Engine::new(), &TestFiles { input, output, answer });
    let CheckResult::Wrong(message, _) = result.unwrap() else { panic!("it passed") };
    assert_eq!(message, "case 2: expected \"12kg\", found \"12lb\"; 1 of 2 cases differs");
}

#[test]
fn a_part_that_the_problem_lacks_is_named_before_anything_is_written() {
    let (problem, folder) = (&Units("kg".to_owned()), tempfile::tempdir().unwrap());
    let request =
        Request { problem, format: Format::Oj, seed: 0, load: None, test_size: None, given: Default::default() };
    let failure = request.write(&folder.path().join("new/package"), &Unwatched).unwrap_err();
    assert_eq!(
        (failure.code, &failure.message[..]),
        (2, "kg has no statement and tests to make a package of: that needs a built-in game as PROBLEM")
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}
