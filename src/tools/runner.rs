//! Running a solution once under limits, and the verdicts that need no look at its output.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::host::build::Executable;
use crate::host::failure::Outcome;
use crate::host::process::{End, Finished, Run};
use crate::host::text::size;

/// The verdict on a source that cannot be built.
pub const COMPILE_ERROR: &str = "CE";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Accepted,
    WrongAnswer,
    TimeLimit,
    MemoryLimit,
    RuntimeError,
    OutputLimit,
}

impl Verdict {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Accepted => "AC",
            Self::WrongAnswer => "WA",
            Self::TimeLimit => "TLE",
            Self::MemoryLimit => "MLE",
            Self::RuntimeError => "RE",
            Self::OutputLimit => "OLE",
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

/// A solution and its limits.
#[derive(Debug)]
pub struct Runner {
    pub program: Executable,
    /// Where it runs, if not here.
    pub folder: Option<PathBuf>,
    pub time_limit: Duration,
    pub memory_limit: u64,
}

impl Runner {
    /// Also gives the verdict and its reason, if the run itself failed.
    pub fn run(
        &self,
        arguments: &[String],
        input: &Path,
        output: &Path,
        output_limit: u64,
    ) -> Outcome<(Finished, Option<(Verdict, String)>)> {
        let run = Run {
            command: self.program.command.iter().cloned().chain(arguments.iter().map(Into::into)).collect(),
            folder: self.folder.clone().map(Into::into),
            input: input.into(),
            output: Some(output.into()),
            // The grace shows how slow a near miss is. It is a time-out all the same.
            kill_after: self.time_limit.saturating_add((self.time_limit / 4).min(Duration::from_secs(1))),
            memory_limit: Some(self.memory_limit),
            output_limit,
        };
        let finished = run.run()?;
        let failed = self.verdict_on_run(&finished, output_limit);
        Ok((finished, failed))
    }

    fn verdict_on_run(&self, finished: &Finished, output_limit: u64) -> Option<(Verdict, String)> {
        let Self { time_limit, memory_limit, .. } = *self;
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
            End::KilledForOutput => (Verdict::OutputLimit, format!("it printed more than {}", size(output_limit))),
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
