//! Judging a program's output against the right answers, in bounded memory.

mod checker;
mod compare;
mod dialect;
mod result;
mod save;
mod set;
mod spacing;
#[cfg(test)]
mod tests;
mod tolerance;
mod words;

use std::io;

pub use self::checker::{Checker, CheckerProtocol};
pub use self::compare::Comparison;
pub use self::dialect::{Dialect, invisible_mark};
pub use self::result::{CheckResult, Differences, TestFiles};
pub use self::save::SavedCase;
pub use self::tolerance::Tolerance;
use super::build::Executable;
use super::clashes::files_of;
use super::inputs::{InputFile, Io, Snapshot};
use super::problem::Problem;
use super::scratch::ScratchFolder;
use crate::engine::input::Decoding;
use crate::engine::scan::Separators;
use crate::engine::{Engine, Error, Input};
use crate::games::game::{Game, show_cases};
use crate::host::{AT_FAULT, Failure, Outcome, WriteWith};

/// A way to judge outputs.
#[derive(Debug, Clone)]
pub struct Check<'a> {
    pub problem: &'a Problem,
    /// How the output is read.
    pub dialect: Dialect,
    /// A program that decides, in place of a comparison.
    pub checker: Option<Checker>,
    /// How many differences are kept, if more than the first.
    pub most_listed: usize,
    pub io: Io,
}

/// A test that is malformed is not the solution's fault.
pub fn blame_jury(failure: Failure) -> Failure {
    match failure.code {
        AT_FAULT => unable!("the jury's file is broken: {}", failure.message),
        _ => failure,
    }
}

impl<'a> Check<'a> {
    pub fn new(problem: &'a Problem, dialect: Dialect) -> Self {
        Self { problem, dialect, checker: None, most_listed: 0, io: Io::Auto }
    }

    /// The checker that the user gave.
    pub fn given_checker(&self) -> Option<(&Executable, CheckerProtocol)> {
        if let Some(Checker::Given(program, protocol)) = &self.checker { Some((program, *protocol)) } else { None }
    }

    /// The files of the problem, of the checker, and of the other `programs` that a command starts.
    pub fn files_with<'p>(&'p self, programs: impl IntoIterator<Item = &'p Executable>) -> Vec<InputFile> {
        files_of(self.problem, programs.into_iter().chain(self.given_checker().map(|(program, _)| program)))
    }

    /// Whether a program decides, and not the answer's words. Such a program may have no use for the answer.
    pub fn has_checker(&self) -> bool {
        let of_package =
            || self.problem.package().is_some_and(|package| package.output_programs().is_ok_and(|all| !all.is_empty()));
        self.checker.is_some() || self.dialect.tolerance.is_none() && of_package()
    }

    /// Whether an answer file is needed, because the problem has no solver.
    pub fn needs_answer(&self) -> bool {
        self.problem.game.is_none()
    }

    /// The check that the package sets for `test`, unless the user gave a checker or a tolerance.
    fn for_test(&self, test: &InputFile) -> Outcome<Self> {
        let Some(package) = self.problem.package().filter(|_| self.checker.is_none()) else { return Ok(self.clone()) };
        let flags = package.output_flags(test.path())?;
        let Dialect { decoding, tolerance, .. } = self.dialect;
        let programs = if tolerance.is_none() { package.output_programs()? } else { Vec::new() };
        if !programs.is_empty() {
            return Ok(Self { checker: Some(Checker::OfPackage(programs, flags)), ..self.clone() });
        }
        let own = Dialect::kattis(&flags).map_err(|failure| unable!("{}: {}", self.problem.name, failure.message))?;
        // A saved output may be compressed, but its text is compared byte by byte, as the package's judge does it.
        let decoding = Decoding { decompress: decoding.decompress, ..own.decoding };
        Ok(Self { dialect: Dialect { decoding, tolerance: tolerance.or(own.tolerance), ..own }, ..self.clone() })
    }

    pub fn run(&self, engine: &mut Engine, files: &TestFiles) -> Outcome<CheckResult> {
        if files.answer.is_none() && self.needs_answer() {
            return Err(unable!("{} has no solver: give the ANSWER file too", self.problem.name));
        }
        let check = self.for_test(&files.input)?;
        match &check.checker {
            Some(checker) => check.in_plain_files(engine, files, |_, files, scratch| checker.run(files, scratch)),
            None if check.dialect.minds_spacing => check.in_plain_files(engine, files, |engine, files, _| {
                match (check.compare(engine, files)?, spacing::first_difference(files)?) {
                    (CheckResult::Right(_), Some(line)) => {
                        Ok(CheckResult::wrong(format!("the whitespace differs on line {line} of the output")))
                    }
                    (result, _) => Ok(result),
                }
            }),
            None => check.compare(engine, files),
        }
    }

    fn compare(&self, engine: &mut Engine, files: &TestFiles) -> Outcome<CheckResult> {
        let open = |file: &InputFile| file.open(self.io).map_err(blame_jury);
        let solver = self.problem.game.as_ref();
        let input = solver.map(|_| open(&files.input)).transpose()?;
        let answer = files.answer.as_ref().map(|file| open(file).map(|opened| (file, opened))).transpose()?;
        let output = match files.output.open(self.io) {
            Ok(opened) => opened,
            Err(failure) => return Ok(CheckResult::NoOutput(failure)),
        };
        let comparison = match solver.zip(input) {
            Some((solver, input)) => {
                let comparison = Comparison::new(output, self.dialect, engine).listing(self.most_listed);
                self.expect_solved(comparison, solver, engine, (&files.input, input), answer)?
            }
            None => {
                // In text of no known format, a no-break space may well be part of a word.
                let mut dialect = self.dialect;
                if dialect.separators == Separators::Any {
                    dialect.separators = Separators::Ascii;
                }
                let mut comparison = Comparison::new(output, dialect, engine).listing(self.most_listed);
                let (file, answer) = answer.expect("there is an answer or a solver");
                // Both texts are read alike, so an output that has the answer's bytes is always right.
                let jurys = Dialect { decoding: Decoding { decompress: true, ..dialect.decoding }, ..dialect };
                comparison.expect_words(answer, jurys, engine).map_err(|error| blame_jury(file.failure(error, "")))?;
                comparison
            }
        };
        Ok(match comparison.finish().map(|differences| self.with_cases(differences, &files.input)) {
            Ok(differences) if differences.is_right() => CheckResult::Right(differences.describe()),
            Ok(differences) => CheckResult::Wrong(differences.describe(), Box::new(differences)),
            Err(Error::Malformed(fault)) => CheckResult::wrong(format!("the output cannot be read: {}", fault.cause)),
            Err(error) => return Err(files.output.failure(error, "")),
        })
    }

    /// The input is always solved, so that a broken answer file is never taken for a wrong output.
    fn expect_solved(
        &self,
        mut comparison: Comparison,
        solver: &Game,
        engine: &mut Engine,
        (source, input): (&InputFile, Input<'static>),
        answer: Option<(&InputFile, Input<'static>)>,
    ) -> Outcome<Comparison> {
        let jurys = Dialect { ignore_case: self.dialect.ignore_case, ..Dialect::SAVED };
        let mut answer = answer.map(|(file, answer)| (file, Comparison::new(answer, jurys, engine)));
        let mut both = WriteWith(|lines: &[u8]| {
            comparison.expect(lines);
            answer.iter_mut().for_each(|(_, answer)| answer.expect(lines));
            Ok(())
        });
        solver.solve(engine, input, &mut both).map_err(|error| blame_jury(source.failure(error, "")))?;
        if let Some((file, answer)) = answer {
            let differences = answer.finish().map_err(|error| blame_jury(file.failure(error, "")))?;
            if !differences.is_right() {
                let reason = self.with_cases(differences, source).describe();
                return Err(unable!("the jury's answer file is broken: {}: {reason}", file.name()));
            }
        }
        Ok(comparison)
    }

    /// Fails if `input` is malformed. This is called before a crash or a time-out is reported, since a solution is not
    /// to blame for those on a malformed input.
    pub fn verify_input(&self, engine: &mut Engine, input: &InputFile) -> Outcome {
        let Ok(solver) = self.problem.solver() else { return Ok(()) };
        let solved = input.try_open(self.io).and_then(|input| solver.solve(engine, input, &mut io::sink()));
        solved.map(drop).map_err(|error| blame_jury(input.failure(error, "")))
    }

    fn with_cases(&self, mut differences: Differences, input: &InputFile) -> Differences {
        if let Some(game) = self.problem.game.as_ref().filter(|_| input.can_be_read_at_will()) {
            let show = |input, cases: &[u64]| show_cases(game.limits.layout, input, cases);
            differences.show_cases(|cases| input.open(self.io).map(|input| show(input, cases)).unwrap_or_default());
        }
        differences
    }

    /// A test's answer as a plain file: the one it has, or else the solver's if there is one.
    pub fn plain_answer(
        &self,
        engine: &mut Engine,
        input: &InputFile,
        answer: Option<&InputFile>,
        scratch: &ScratchFolder,
    ) -> Outcome<Option<InputFile>> {
        let plain = match (answer, self.problem.solver()) {
            (Some(answer), _) => scratch.plain(answer, "answer", engine.pool()),
            (None, Ok(solver)) => scratch
                .create("answer", input, |file| solver.solve(engine, input.try_open(self.io)?, file).map(drop))
                .map(|path| InputFile::new(&path)),
            (None, Err(_)) => return Ok(None),
        };
        plain.map(Some).map_err(blame_jury)
    }

    fn in_plain_files(
        &self,
        engine: &mut Engine,
        files: &TestFiles,
        judge: impl FnOnce(&mut Engine, &TestFiles, &ScratchFolder) -> Outcome<CheckResult>,
    ) -> Outcome<CheckResult> {
        let scratch = ScratchFolder::new()?;
        let before = Snapshot::of(files.all());
        let input = scratch.plain(&files.input, "input", engine.pool()).map_err(blame_jury)?;
        let answer = self.plain_answer(engine, &input, files.answer.as_ref(), &scratch)?;
        // What a program printed is never unpacked.
        let is_plain = !self.dialect.decoding.decompress && files.output.head().is_some();
        let output =
            if is_plain { Ok(files.output.clone()) } else { scratch.plain(&files.output, "output", engine.pool()) };
        match output {
            Ok(output) => before.unless_changed(judge(engine, &TestFiles { input, output, answer }, &scratch)),
            Err(failure) if failure.code == AT_FAULT => Ok(CheckResult::wrong(failure.message)),
            Err(failure) => Ok(CheckResult::NoOutput(failure)),
        }
    }
}
