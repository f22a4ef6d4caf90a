//! Other programs, timed as whole processes on the same input.

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use super::rounds::Stopwatch;
use super::row::{Disqualified, Row, Sample, Subject};
use super::workload::Workload;
use crate::Engine;
use crate::host::build::Executable;
use crate::host::failure::{Failure, Outcome};
use crate::host::process::{End, Run};
use crate::host::text::printable;
use crate::problems::definition::Definition;
use crate::tools::check::{Check, CheckResult, Dialect, TestFiles};
use crate::tools::inputs::InputFile;
use crate::tools::monitor::Monitor;

#[derive(Debug, Clone)]
pub struct Rival {
    name: String,
    program: Arc<Executable>,
}

/// The terms on which all programs run.
#[derive(Debug, Clone, Copy)]
pub struct Race<'a> {
    pub workload: &'a Workload,
    /// What the input counts as.
    pub bytes: u64,
    pub time_limit: Duration,
    /// The problem whose answers every run must print. With none, the output is discarded.
    pub checked_by: Option<&'a dyn Definition>,
}

impl Rival {
    pub fn parse(command: &str) -> Result<Self, String> {
        Ok(Self { name: command.to_owned(), program: Arc::new(Executable::of_line(command)?) })
    }

    /// This tool, on the same terms as the others.
    pub(super) fn stonemill(problem: &dyn Definition, threads: usize) -> Outcome<Self> {
        let mut command = vec![std::env::current_exe().map_err(Failure::unable)?.into()];
        command.extend(["solve", problem.name(), "--threads", &threads.to_string()].map(OsString::from));
        Ok(Self { name: "stonemill solve".to_owned(), program: Arc::new(Executable::of_command(command)?) })
    }
}

impl<'a> Race<'a> {
    /// Runs `rival` once untimed, so that its own files are cached.
    pub fn enter(self, rival: &'a Rival, monitor: &dyn Monitor) -> Outcome<(Row, Stopwatch<'a>)> {
        monitor.status(format!("trying {}", printable(&rival.name)));
        let mut row = Row::new(rival.name.clone(), Subject::Program, self.bytes);
        self.run(rival, &mut row, "")?;
        row.samples.clear();
        let stopwatch = move |row: &mut Row| self.run(rival, row, &format!("in timed run {}: ", row.samples.len() + 1));
        Ok((row, Box::new(stopwatch)))
    }

    /// Adds a run to `row`. The reason for a disqualification starts with `when`.
    fn run(self, rival: &Rival, row: &mut Row, when: &str) -> Outcome {
        let answers = self.workload.scratch.path("answers");
        let finished = Run {
            output: self.checked_by.map(|_| answers.clone().into()),
            kill_after: self.time_limit,
            // No answer is longer than three times its case.
            output_limit: self.bytes.saturating_mul(4) + (1 << 30),
            ..Run::new(rival.program.command.clone(), &self.workload.input)
        }
        .run()?;
        row.samples.push(Sample { wall: finished.wall, cpu: finished.cpu, stats: None });
        if finished.end != End::Exit(0) {
            row.disqualified = Some(Disqualified::Failed(format!("{when}{}{}", finished.end, finished.last_words())));
            row.samples.clear();
        } else if let Some(problem) = self.checked_by.filter(|_| row.disqualified.is_none()) {
            let files = TestFiles { input: self.workload.source(), output: InputFile::new(&answers), answer: None };
            match Check::new(problem, Dialect::PRINTED).run(&mut Engine::new(), &files)? {
                CheckResult::Right(_) => {}
                CheckResult::Wrong(reason, _) => {
                    row.disqualified = Some(Disqualified::Wrong(when.to_owned() + &reason))
                }
                CheckResult::NoOutput(failure) => return Err(failure),
            }
        }
        let _ = std::fs::remove_file(answers);
        Ok(())
    }
}
