//! Running a solution under limits, and the verdicts that need no look at its output.

use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use crate::host::build::Executable;
use crate::host::failure::Outcome;
use crate::host::process::{Clock, End, Finished, Run};
use crate::host::text::size;

/// The verdict on a source that cannot be built.
pub const COMPILE_ERROR: &str = "CE";
/// A right output may be so many times as long as the answer, with more digits or more spaces.
pub const WORDINESS: u64 = 4;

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

/// Each run holds this for reading. One that must be alone holds it for writing.
static MACHINE: RwLock<()> = RwLock::new(());

/// A solution and its limits.
#[derive(Debug, Clone)]
pub struct Runner {
    pub program: Arc<Executable>,
    /// Where it runs, if not here.
    pub folder: Option<PathBuf>,
    pub time_limit: Duration,
    pub clock: Clock,
    pub memory_limit: u64,
}

/// What a program is run on.
#[derive(Debug, Clone, Copy)]
pub struct Assignment<'a> {
    pub arguments: &'a [String],
    pub input: &'a Path,
    pub output: &'a Path,
    pub output_limit: u64,
}

/// How a run went, with the verdict and its reason if the run itself failed.
pub type RunResult = (Finished, Option<(Verdict, String)>);

impl Runner {
    /// A time-out stands only if it repeats with no other run beside it.
    pub fn run(&self, assignment: Assignment<'_>) -> Outcome<RunResult> {
        match self.run_once(assignment)? {
            (_, Some((Verdict::TimeLimit, _))) => {
                let _alone = MACHINE.write();
                self.start(assignment)
            }
            result => Ok(result),
        }
    }

    pub fn run_once(&self, assignment: Assignment<'_>) -> Outcome<RunResult> {
        let _beside_others = MACHINE.read();
        self.start(assignment)
    }

    fn start(&self, Assignment { arguments, input, output, output_limit }: Assignment<'_>) -> Outcome<RunResult> {
        // Some file systems write a file to disk when it is overwritten, which takes milliseconds.
        let _ = std::fs::remove_file(output);
        let run = Run {
            command: self.program.command.iter().cloned().chain(arguments.iter().map(Into::into)).collect(),
            folder: self.folder.clone().map(Into::into),
            input: input.into(),
            output: Some(output.into()),
            // The grace shows how slow a near miss is. It is a time-out all the same.
            kill_after: self.time_limit.saturating_add((self.time_limit / 4).min(Duration::from_secs(1))),
            clock: self.clock,
            memory_limit: Some(self.memory_limit),
            output_limit,
        };
        let finished = run.run()?;
        let failed = self.verdict_on_run(&finished, output_limit);
        Ok((finished, failed))
    }

    fn verdict_on_run(&self, finished: &Finished, output_limit: u64) -> Option<(Verdict, String)> {
        let Self { time_limit, memory_limit, clock, .. } = *self;
        let too_slow = |what: &str| {
            let [wall, cpu] = [Clock::Wall, Clock::Cpu].map(|clock| finished.time(clock).as_secs_f64());
            let (limit, unit) = (time_limit.as_secs_f64(), if clock == Clock::Cpu { " of CPU" } else { "" });
            (Verdict::TimeLimit, format!("it {what} {wall:.2} s ({cpu:.2} s of CPU), and the limit is {limit} s{unit}"))
        };
        Some(match &finished.end {
            End::KilledForMemory => (
                Verdict::MemoryLimit,
                format!("it used {}, and the limit is {}", size(finished.peak_memory), size(memory_limit)),
            ),
            // The JVM was told the limit, and keeps to it by itself.
            End::Exit(1..) if finished.last_words().contains("java.lang.OutOfMemoryError") => {
                (Verdict::MemoryLimit, format!("the JVM ran out of heap under the limit of {}", size(memory_limit)))
            }
            End::KilledForOutput => (Verdict::OutputLimit, format!("it printed more than {}", size(output_limit))),
            End::KilledForTime => too_slow("was still running after"),
            _ if finished.time(clock) > time_limit => too_slow("took"),
            End::Exit(0) => return None,
            end => (Verdict::RuntimeError, format!("it ended with {end}{}", finished.last_words())),
        })
    }
}
