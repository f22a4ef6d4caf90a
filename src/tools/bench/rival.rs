//! Other programs, timed as whole processes on the same input.

use std::ffi::OsString;
use std::time::Duration;

use super::row::{Disqualified, Row, Subject, TimeOnce};
use super::sample::Sample;
use super::workload::Workload;
use crate::engine::Engine;
use crate::host::process::{Clock, Rights};
use crate::host::{Failure, Monitor, Outcome, printable, secrets};
use crate::judge::check::{Check, Dialect};
use crate::judge::{
    Executable, Judgement, Limits, OutputLimit, Problem, Solution, TestCase, Toolchain, Verdict, judge,
};

#[derive(Debug, Clone)]
pub struct Rival {
    name: String,
    pub program: Solution,
}

/// The terms on which all programs run.
#[derive(Debug, Clone, Copy)]
pub struct RivalTerms<'a> {
    pub workload: &'a Workload,
    /// The size of the input's text, from which speeds are computed.
    pub bytes: u64,
    pub time_limit: Duration,
    /// The problem whose answers every run must print. With none, the output is discarded.
    pub checked_by: Option<&'a Problem>,
}

impl Rival {
    pub fn new(command: &str) -> Outcome<Self> {
        let program = Solution::plain(Executable::of_option("--vs", command, &Toolchain::new(Rights::Own))?.into());
        secrets::hide_those_of(program.executable.given());
        Ok(Self { name: secrets::redacted(command), program })
    }

    /// This tool, on the same terms as the others.
    pub(super) fn stonemill(problem: &Problem, threads: usize) -> Outcome<Self> {
        let mut command = vec![std::env::current_exe().map_err(Failure::unable)?.into()];
        command.extend(["solve", &problem.name, "--threads", &threads.to_string()].map(OsString::from));
        let program = Solution::plain(Executable::of_command(command, &Toolchain::new(Rights::Own))?.into());
        Ok(Self { name: "stonemill solve".to_owned(), program })
    }
}

impl<'a> RivalTerms<'a> {
    /// Runs `rival` once untimed, so that its own files are cached.
    pub fn enter(self, rival: &'a Rival, monitor: &dyn Monitor) -> Outcome<(Row, TimeOnce<'a>)> {
        monitor.status(format!("trying {}", printable(&rival.name)));
        let mut row = Row::new(rival.name.clone(), Subject::Program, self.bytes);
        self.run(rival, &mut row, "")?;
        row.samples.clear();
        let time_once = move |row: &mut Row| self.run(rival, row, &format!("in timed run {}: ", row.samples.len() + 1));
        Ok((row, Box::new(time_once)))
    }

    /// Adds a run to `row`. The reason for a disqualification starts with `when`.
    fn run(self, rival: &Rival, row: &mut Row, when: &str) -> Outcome {
        let input = self.workload.source();
        let answers = self.workload.scratch.path("answers");
        let check =
            self.checked_by.filter(|_| row.disqualified.is_none()).map(|problem| Check::new(problem, Dialect::PRINTED));
        let output = self.checked_by.map(|_| answers.as_path());
        let test = TestCase { input: &input, answer: None, setup: &Default::default(), output, check: check.as_ref() };
        let limits = Limits {
            time: self.time_limit,
            clock: Clock::Wall,
            // Sampling the memory would take CPU time from the program.
            memory: None,
            // No answer is longer than three times its case.
            output: OutputLimit::Exactly(self.bytes.saturating_mul(4) + (1 << 30)),
            counts_stderr: false,
            repeats_time_out: false,
        };
        let Judgement { verdict, detail, finished, .. } = judge(&rival.program, &test, &limits, &mut Engine::new())?;
        row.samples.push(Sample { wall: finished.wall, cpu: finished.cpu, stats: None });
        match verdict {
            Verdict::Accepted | Verdict::Ran => {}
            Verdict::JuryFault => return Err(Failure::unable(detail)),
            Verdict::WrongAnswer => row.disqualified = Some(Disqualified::Wrong(format!("{when}{detail}"))),
            _ => {
                row.disqualified = Some(Disqualified::Failed(format!("{when}{detail}")));
                row.samples.clear();
            }
        }
        let _ = std::fs::remove_file(answers);
        Ok(())
    }
}
