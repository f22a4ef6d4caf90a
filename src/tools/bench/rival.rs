//! Other programs, timed as whole processes on the same input.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use super::report::{Disqualified, Row};
use super::{Benchmark, Sample};
use crate::Engine;
use crate::host::build::Executable;
use crate::host::failure::{Failure, Outcome};
use crate::host::process::{End, Finished, Run};
use crate::host::text::last_line;
use crate::tools::check::{Check, CheckResult, Dialect, TestFiles};
use crate::tools::inputs::InputFile;

#[derive(Debug, Clone)]
pub struct Rival {
    pub name: String,
    program: Arc<Executable>,
}

impl Rival {
    pub fn parse(command: &str) -> Result<Self, String> {
        Ok(Self { name: command.to_owned(), program: Arc::new(Executable::of_line(command)?) })
    }

    /// This tool, on the same terms as the others.
    pub(super) fn stonemill(bench: &Benchmark<'_>) -> Outcome<Self> {
        let mut command = vec![std::env::current_exe().map_err(Failure::unable)?.into()];
        command.extend(["solve", bench.problem.name(), "--threads", &bench.threads.to_string()].map(OsString::from));
        Ok(Self { name: "stonemill solve".to_owned(), program: Arc::new(Executable::of_command(command)?) })
    }

    fn run(&self, bench: &Benchmark<'_>, output: Option<&Path>) -> Outcome<Result<Finished, Disqualified>> {
        // No answer is longer than three times its case.
        let output_limit = bench.source().size().unwrap_or(0).saturating_mul(4) + (1 << 30);
        let program = self.program.command.clone();
        let (output, kill_after) = (output.map(Into::into), bench.rival_time_limit);
        let finished = Run { output, kill_after, output_limit, ..Run::new(program, &bench.workload.input) }.run()?;
        Ok(if finished.end == End::Exit(0) {
            Ok(finished)
        } else {
            Err(Disqualified::Failed(finished.end.to_string() + &last_line(&finished.stderr)))
        })
    }

    /// Runs it once, untimed, and checks its answers.
    pub(super) fn check_answers(&self, bench: &Benchmark<'_>) -> Outcome<Option<Disqualified>> {
        let answers = &bench.workload.answers;
        let disqualified = match self.run(bench, Some(answers))? {
            Err(disqualified) => Some(disqualified),
            Ok(_) => {
                let files = TestFiles { input: bench.source(), output: InputFile::new(answers), answer: None };
                match Check::new(bench.problem, Dialect::PRINTED).run(&mut Engine::new(), &files)? {
                    CheckResult::Right(_) => None,
                    CheckResult::Wrong(reason, _) => Some(Disqualified::Wrong(reason)),
                    CheckResult::NoOutput(failure) => return Err(failure),
                }
            }
        };
        let _ = std::fs::remove_file(answers);
        Ok(disqualified)
    }

    /// Times one run, with its output discarded.
    pub(super) fn measure(&self, bench: &Benchmark<'_>, row: &mut Row) -> Outcome {
        match self.run(bench, None)? {
            Ok(Finished { wall, cpu, .. }) => row.samples.push(Sample { wall, cpu, stats: None }),
            Err(disqualified) => (row.disqualified, row.samples) = (Some(disqualified), Vec::new()),
        }
        Ok(())
    }
}
