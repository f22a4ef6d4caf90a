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
use std::path::Path;

pub use self::checker::{CheckerCall, GivenProgram, is_acceptance};
pub use self::compare::Comparison;
pub use self::dialect::{Dialect, invisible_mark};
pub use self::result::{CheckResult, Differences, Feedback, Ruling, Score, TestFiles};
pub use self::save::SavedCase;
pub use self::tolerance::Tolerance;
use super::build::Executable;
use super::clashes::files_of;
use super::helpers::{CheckerProtocol, Invocation};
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
    pub checker: Option<GivenProgram>,
    /// A program that the solution talks with, in place of a package's own.
    pub interactor: Option<GivenProgram>,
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
        Self { problem, dialect, checker: None, interactor: None, most_listed: 0, io: Io::Auto }
    }

    /// The files of the problem, of the checker and the interactor, and of the other `programs` that a command starts.
    pub fn files_with<'p>(&'p self, programs: impl IntoIterator<Item = &'p Executable>) -> Vec<InputFile> {
        let given = self.checker.iter().chain(&self.interactor).map(|given| &*given.executable);
        files_of(self.problem, programs.into_iter().chain(given))
    }

    /// Whether a program decides, and not the answer's words. Such a program may have no use for the answer.
    pub fn has_checker(&self) -> bool {
        let of_package = self.problem.package().is_some_and(|package| !package.jury.checkers.is_empty());
        self.checker.is_some() || self.dialect.tolerance.is_none() && of_package || self.is_dialogue()
    }

    /// Whether the jury takes part in a run: the problem is interactive or multi-pass.
    pub fn is_dialogue(&self) -> bool {
        self.interactor.is_some() || self.problem.package().is_some_and(|package| package.metadata.is_dialogue())
    }

    /// Whether a solution that is known to be right has a part in making a test's answer. In the Kattis format it has
    /// none if the problem is interactive or multi-pass.
    pub fn has_use_for_reference(&self) -> bool {
        let own = self
            .problem
            .package()
            .filter(|package| package.metadata.is_dialogue())
            .map(|package| package.jury.protocol);
        self.interactor.as_ref().map(|given| given.protocol).or(own) != Some(CheckerProtocol::Kattis)
    }

    pub fn most_passes(&self) -> u32 {
        self.problem.package().map_or(1, |package| package.metadata.most_passes)
    }

    pub fn interactor_for(&self, test: &InputFile) -> Outcome<Option<Invocation>> {
        if !self.has_use_for_reference() && (self.checker.is_some() || self.dialect.tolerance.is_some()) {
            return Err(Failure::unable(
                "--checker and --tolerance have no output to judge: the jury's program that takes part in the run decides",
            ));
        }
        match (&self.interactor, self.problem.package()) {
            (Some(given), _) => Ok(Some(given.invocation("the interactor"))),
            (None, package) => package.map_or(Ok(None), |package| package.interactor(test.path())),
        }
    }

    /// Whether an answer file is needed, because the problem has no solver.
    pub fn needs_answer(&self) -> bool {
        self.problem.game.is_none()
    }

    /// The programs that judge an output of `test`. With none, its words are compared in the dialect that is returned.
    /// A package sets both, unless the user gave a checker or a tolerance.
    fn for_test(&self, test: &InputFile) -> Outcome<(Vec<Invocation>, Dialect)> {
        let Some(package) = self.problem.package().filter(|_| self.checker.is_none()) else {
            return Ok((
                Vec::from_iter(self.checker.iter().map(|given| given.invocation("the checker"))),
                self.dialect,
            ));
        };
        let Dialect { decoding, tolerance, .. } = self.dialect;
        let checkers = if tolerance.is_none() { package.checkers(test.path())? } else { Vec::new() };
        if !checkers.is_empty() || package.polygon.is_some() {
            return Ok((checkers, self.dialect));
        }
        let flags = package.output_flags(&package.test_name(test.path()))?;
        let own = Dialect::kattis(&flags).map_err(|failure| unable!("{}: {}", self.problem.name, failure.message))?;
        // A saved output may be compressed, but its text is compared byte by byte, as the package's judge does it.
        let decoding = Decoding { decompress: decoding.decompress, ..own.decoding };
        Ok((checkers, Dialect { decoding, tolerance: tolerance.or(own.tolerance), ..own }))
    }

    /// Judges an output that was saved.
    pub fn run(&self, engine: &mut Engine, files: &TestFiles) -> Outcome<CheckResult> {
        if !self.has_use_for_reference() {
            return Err(unable!(
                "{} is interactive or multi-pass, so an output cannot be judged alone: use `run`",
                self.problem.name
            ));
        }
        self.rule(engine, files, None).map(|ruling| ruling.result)
    }

    /// Judges an output. `feedback` is the checker's folder, if that must last from one pass to the next.
    pub fn rule(&self, engine: &mut Engine, files: &TestFiles, feedback: Option<&Path>) -> Outcome<Ruling> {
        if files.answer.is_none() && self.needs_answer() && !self.is_dialogue() {
            return Err(unable!("{} has no solver: give the ANSWER file too", self.problem.name));
        }
        let (checkers, dialect) = self.for_test(&files.input)?;
        let check = Self { dialect, ..self.clone() };
        match checkers.split_last() {
            Some((last, others)) => check.in_plain_files(engine, files, |_, files, scratch| {
                let ask = |checker| {
                    let own = feedback.is_none().then(ScratchFolder::new).transpose()?;
                    let folder = feedback.or(own.as_ref().map(ScratchFolder::root)).expect("one was made");
                    CheckerCall::new(files, folder)?.ask(checker, scratch)
                };
                let is_right =
                    |ruling: &Outcome<Ruling>| matches!(ruling, Ok(Ruling { result: CheckResult::Right(_), .. }));
                others.iter().map(ask).find(|ruling| !is_right(ruling)).unwrap_or_else(|| ask(last))
            }),
            None if dialect.minds_spacing => check.in_plain_files(engine, files, |engine, files, _| {
                Ok(Ruling::from(match (check.compare(engine, files)?, spacing::first_difference(files)?) {
                    (CheckResult::Right(_), Some(line)) => {
                        CheckResult::wrong(format!("the whitespace differs on line {line} of the output"))
                    }
                    (result, _) => result,
                }))
            }),
            None => check.compare(engine, files).map(Ruling::from),
        }
    }

    /// Whether what a testlib interactor wrote is to be judged. Without a checker it is compared with the answer,
    /// unless one of the two is empty: the interactor alone decides then.
    pub fn judges_after_interactor(&self, files: &TestFiles) -> bool {
        let has_checker =
            self.checker.is_some() || self.problem.package().is_some_and(|package| !package.jury.checkers.is_empty());
        has_checker || files.answer.iter().chain([&files.output]).all(|file| file.size() != Some(0))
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

    /// A test's answer as a plain file: the one it has, or else the solver's if there is one. A dialogue can do
    /// with an empty one.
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
            (None, Err(_)) if self.is_dialogue() => {
                scratch.create("answer", input, |_| Ok(())).map(|path| InputFile::new(&path))
            }
            (None, Err(_)) => return Ok(None),
        };
        plain.map(Some).map_err(blame_jury)
    }

    fn in_plain_files(
        &self,
        engine: &mut Engine,
        files: &TestFiles,
        judge: impl FnOnce(&mut Engine, &TestFiles, &ScratchFolder) -> Outcome<Ruling>,
    ) -> Outcome<Ruling> {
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
            Err(failure) if failure.code == AT_FAULT => Ok(CheckResult::wrong(failure.message).into()),
            Err(failure) => Ok(CheckResult::NoOutput(failure).into()),
        }
    }
}
