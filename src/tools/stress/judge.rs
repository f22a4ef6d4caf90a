//! Running the solution on one test, and giving its verdict.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use super::Stress;
use crate::host::cleanup::Guard;
use crate::host::failure::{Failure, Outcome};
use crate::host::files::scratch_folder;
use crate::host::process::{End, Finished, Run};
use crate::host::text::{printable, size};
use crate::problems::definition::{Solver, StressSuite, Test};
use crate::tools::check::{Comparison, Dialect};
use crate::{Engine, Input};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    RuntimeError,
    OutputLimit,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Accepted => "AC",
            Self::WrongAnswer => "WA",
            Self::TimeLimit => "TLE",
            Self::MemoryLimit => "MLE",
            Self::RuntimeError => "RE",
            Self::OutputLimit => "OLE",
        })
    }
}

/// A test, and what the solution made of it.
#[derive(Debug, Clone)]
pub struct Trial {
    pub test: Test,
    pub verdict: Verdict,
    /// The reason for the verdict, in one line.
    pub detail: String,
    /// The place in `test` of the first wrong answer.
    pub wrong_case: Option<usize>,
    pub expected: Vec<u8>,
    pub output: Vec<u8>,
    pub finished: Finished,
}

impl Trial {
    pub fn repeats(&self, other: &Self) -> bool {
        self.verdict == other.verdict && (self.verdict != Verdict::WrongAnswer || self.output == other.output)
    }
}

/// Tries one solution. Shrinking and diagnosis need nothing else of it.
pub trait Judge {
    /// `test` must be legal.
    fn run(&mut self, test: Test) -> Outcome<Trial>;
}

/// Runs the user's program.
pub struct ProgramJudge<'a> {
    stress: &'a Stress<'a>,
    suite: &'a dyn StressSuite,
    solver: &'a dyn Solver,
    output_limit: u64,
    engine: Engine,
    folder: PathBuf,
    _guard: Guard,
}

impl<'a> ProgramJudge<'a> {
    pub fn new(stress: &'a Stress<'a>) -> Outcome<Self> {
        let (suite, solver) = (stress.problem.stress_suite()?, stress.problem.solver()?);
        let output_limit = stress.problem.run_limits().output_mib << 20;
        let parent = std::env::temp_dir();
        let (folder, _guard) = scratch_folder(&parent).map_err(|error| Failure::writing(printable(&parent), error))?;
        Ok(Self { stress, suite, solver, output_limit, engine: Engine::new().with_threads(1), folder, _guard })
    }

    fn verdict_on_run(&self, finished: &Finished) -> Option<(Verdict, String)> {
        let Stress { time_limit, memory_limit, .. } = *self.stress;
        let (seconds, limit) = (finished.wall.as_secs_f64(), time_limit.as_secs_f64());
        Some(match &finished.end {
            _ if finished.peak_memory > memory_limit => (
                Verdict::MemoryLimit,
                format!("it used {}, and the limit is {}", size(finished.peak_memory), size(memory_limit)),
            ),
            // The JVM was told the limit, and keeps to it by itself.
            End::Exit(1..) if finished.stderr.contains("java.lang.OutOfMemoryError") => {
                (Verdict::MemoryLimit, format!("the JVM ran out of heap under the limit of {}", size(memory_limit)))
            }
            End::KilledForOutput => (Verdict::OutputLimit, format!("it printed more than {}", size(self.output_limit))),
            End::KilledForTime => {
                (Verdict::TimeLimit, format!("it was still running after {seconds:.2} s, and the limit is {limit} s"))
            }
            _ if finished.wall > time_limit => {
                (Verdict::TimeLimit, format!("it took {seconds:.2} s, and the limit is {limit} s"))
            }
            End::Exit(0) => return None,
            end => (Verdict::RuntimeError, format!("it ended with {end}")),
        })
    }
}

impl Judge for ProgramJudge<'_> {
    fn run(&mut self, test: Test) -> Outcome<Trial> {
        let Stress { problem, time_limit, memory_limit, .. } = *self.stress;
        assert!(self.suite.allows(&test), "only legal tests may be used");
        let (input_path, output_path) = (self.folder.join("input"), self.folder.join("output"));
        let (input, mut expected) = (self.suite.text(&test), Vec::new());
        self.solver.solve(&mut self.engine, Input::bytes(&input), &mut expected).map_err(Failure::unable)?;
        // Some file systems write a file to disk when it is overwritten, which takes milliseconds.
        let _ = (fs::remove_file(&input_path), fs::remove_file(&output_path));
        fs::write(&input_path, &input).map_err(|error| Failure::writing(printable(&input_path), error))?;

        let run = Run {
            command: self.stress.command.clone(),
            input: input_path.into(),
            output: Some(output_path.clone().into()),
            // The grace shows how slow a near miss is. It is a time-out all the same.
            kill_after: time_limit.saturating_add((time_limit / 4).min(Duration::from_secs(1))),
            memory_limit: Some(memory_limit),
            output_limit: self.output_limit,
        };
        let finished = run.run()?;
        let output = fs::read(&output_path).map_err(|error| Failure::reading(printable(&output_path), error))?;
        let mut wrong_case = None;
        let (verdict, detail) = match self.verdict_on_run(&finished) {
            Some(failed) => failed,
            None => {
                let mut comparison = Comparison::new(
                    Input::reader(std::io::Cursor::new(output.clone())),
                    Dialect::PRINTED,
                    &self.engine,
                );
                comparison.expect(&expected);
                match comparison.finish() {
                    Ok(differences) => {
                        wrong_case = differences.first_wrong_case().map(|case| case as usize - 1);
                        let shown =
                            wrong_case.and_then(|case| problem.show_case(Input::bytes(&input), case as u64 + 1));
                        (
                            if differences.is_right() { Verdict::Accepted } else { Verdict::WrongAnswer },
                            differences.describe(shown.as_deref()),
                        )
                    }
                    Err(error) => (Verdict::WrongAnswer, format!("the output cannot be read: {error}")),
                }
            }
        };
        Ok(Trial { test, verdict, detail, wrong_case, expected, output, finished })
    }
}
