//! Comparing outputs and judging programs, for users of the library.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use super::check::{Check, Comparison, Dialect, Differences, Tolerance, blame_jury};
use super::inputs::{InputFile, Io, Snapshot};
use super::package::Activity;
use super::problem::Problem;
use super::run::{Judgement, Limits, Solution, TestCase, judge};
use super::scratch::ScratchFolder;
use crate::engine::scan::Separators;
use crate::engine::{Engine, Input};
use crate::host::process::{self, Rights, SUPERVISE};
use crate::host::{Failure, UNABLE};

/// Compares `output` with the right `answer` word by word, in bounded memory, as `stonemill check any` does.
///
/// With a `tolerance`, a number is right if its absolute or relative error is at most that.
///
/// ```
/// use stonemill::{Engine, Input, compare};
///
/// let engine = Engine::new();
/// let differences = |tolerance| compare(&engine, Input::bytes(b"YES 0.33333"), Input::bytes(b"YES\n0.3333"), tolerance);
/// assert!(differences(Some(1e-4))?.is_right());
/// assert!(differences(None)?.describe().starts_with("word 2 "));
/// # Ok::<(), stonemill::Failure>(())
/// ```
pub fn compare(
    engine: &Engine,
    answer: Input<'static>,
    output: Input<'static>,
    tolerance: Option<f64>,
) -> Result<Differences, Failure> {
    let tolerance = tolerance.map(Tolerance::of).transpose()?;
    let dialect = Dialect { separators: Separators::Ascii, tolerance, ..Dialect::SAVED };
    let mut comparison = Comparison::new(output, dialect, engine);
    let compared = comparison.expect_words(answer, dialect, engine);
    compared.map_err(|error| blame_jury(error.into_failure("the answer", "")))?;
    comparison.finish().map_err(|error| error.into_failure("the output", ""))
}

/// Proof that [`Supervision::init`] has been called.
#[derive(Debug, Clone, Copy)]
pub struct Supervision(());

impl Supervision {
    /// Call this first in `main`. Each judged program is confined and measured by a supervisor, which is your own
    /// executable, started again with a special argument. In such a process this call serves as the supervisor, and
    /// then exits. In any other it returns at once.
    pub fn init() -> Self {
        if std::env::args_os().nth(1).is_some_and(|word| word == SUPERVISE) {
            std::process::exit(if process::supervise().is_ok() { 0 } else { UNABLE.into() });
        }
        Self(())
    }
}

/// Builds one program, and judges it on tests as `stonemill run` does: confined, and under limits. It needs Linux.
///
/// ```standalone_crate
/// use std::time::Duration;
/// use stonemill::{Judge, Supervision, Verdict};
///
/// fn main() -> Result<(), stonemill::Failure> {
///     let supervision = Supervision::init();
///     for (printed, verdict) in [("Vanka Tuzik", Verdict::Accepted), ("Tuzik Tuzik", Verdict::WrongAnswer)] {
///         let mut judge = Judge::new(supervision, "puppygm", ["echo", printed])?.with_time_limit(Duration::from_secs(5));
///         assert_eq!(judge.run("data/puppygm/sample.in".as_ref(), None)?.verdict, verdict);
///     }
///     Ok(())
/// }
/// ```
#[derive(Debug)]
pub struct Judge {
    problem: Problem,
    solution: Solution,
    limits: Limits,
    has_time_limit: bool,
    tolerance: Option<Tolerance>,
    engine: Engine,
}

impl Judge {
    /// `problem` is a built-in game, a script, a package or `any`. `command` is started with no shell. If it starts with
    /// a source file, that is built first.
    pub fn new(
        _: Supervision,
        problem: impl AsRef<Path>,
        command: impl IntoIterator<Item: Into<OsString>>,
    ) -> Result<Self, Failure> {
        let problem = Problem::open(problem.as_ref(), &Rights::default())?;
        let command = Vec::from_iter(command.into_iter().map(Into::into));
        command.first().ok_or_else(|| Failure::unable("the command is empty"))?;
        // A verdict must not pass over a part of the package that was not understood.
        problem.gaps(Activity::RunningSolution)?.first().map_or(Ok(()), |gap| Err(Failure::unable(gap)))?;
        let solution = Solution::of_command(&problem, command, &problem.toolchain(&Rights::default()))?;
        solution.gaps(&problem).map_or(Ok(()), |gap| Err(Failure::unable(gap)))?;
        if problem.package().is_some_and(|package| package.jury.static_validator.is_some()) {
            return Err(unable!("{} has a static validator, which only `stonemill run` runs", problem.name));
        }
        let has_time_limit = problem.package().is_none_or(|package| package.metadata.timing.stated.is_some());
        let limits = Limits::of(&problem);
        Ok(Self { problem, solution, limits, has_time_limit, tolerance: None, engine: Engine::new() })
    }

    /// In place of the problem's own, or of 1 s. A package that states no time limit needs this.
    #[must_use]
    pub fn with_time_limit(self, time: Duration) -> Self {
        Self { limits: Limits { time, ..self.limits }, has_time_limit: true, ..self }
    }

    /// In place of the problem's own, or of 256 MiB.
    #[must_use]
    pub fn with_memory_limit(self, bytes: u64) -> Self {
        Self { limits: Limits { memory: Some(bytes), ..self.limits }, ..self }
    }

    /// Accepts a number whose absolute or relative error is at most `bound`.
    pub fn with_tolerance(self, bound: f64) -> Result<Self, Failure> {
        Ok(Self { tolerance: Some(Tolerance::of(bound)?), ..self })
    }

    /// Runs the program on one test. Only a built-in game needs no `answer`.
    pub fn run(&mut self, input: &Path, answer: Option<&Path>) -> Result<Judgement, Failure> {
        let Self { problem, solution, limits, engine, .. } = self;
        if !self.has_time_limit {
            return Err(unable!("{} states no time limit: give one with `with_time_limit`", problem.name));
        }
        // Mapping a file would need a signal handler, which a library must not install.
        let check =
            Check { io: Io::Read, ..Check::new(problem, Dialect { tolerance: self.tolerance, ..Dialect::PRINTED }) };
        let input = InputFile::new(input);
        let answer = answer.map(InputFile::new);
        let before = Snapshot::of([&input].into_iter().chain(&answer));
        let scratch = ScratchFolder::new()?;
        let input = scratch.plain(&input, "input", engine.pool()).map_err(blame_jury)?;
        let answer = check.plain_answer(engine, &input, answer.as_ref(), &scratch)?;
        let answer = answer.ok_or_else(|| problem.lacks("solver", "the test's answer file"))?;
        let setup = &problem.setup(input.path())?;
        let output = scratch.path("output");
        let test = TestCase { input: &input, answer: Some(&answer), setup, output: Some(&output), check: Some(&check) };
        let judgement = judge(solution, &test, limits, engine)?;
        // A program is not to blame for failing on a malformed input.
        let is_fair = if judgement.has_ended_well { Ok(()) } else { check.verify_input(engine, &input) };
        before.unless_changed(is_fair.map(|()| judgement))
    }
}
