//! What a solution may use on one test, and the verdict on a run that used more.

use std::time::Duration;

use crate::host::process::{Bounds, Clock, End, Finished};
use crate::host::size;
use crate::judge::build::Executable;
use crate::judge::problem::Problem;
use crate::judge::verdict::Verdict;

/// A right output may be this many times as long as the answer, with more digits or more spaces.
const WORDINESS: u64 = 4;
/// The least limit on an output, where there is no answer to go by.
const UNKNOWN_OUTPUT: u64 = 1 << 30;
/// What a solution may write to files, beyond its output limit.
const SCRATCH: u64 = 64 << 20;
/// A reference gets at least this much memory, since a brute force may need much more than a solution.
const REFERENCE_MEMORY: u64 = 2 << 30;
/// A program with sanitizers gets this many times the time and the memory, and room for the freed blocks that they hold.
const SANITIZED: u32 = 3;
const QUARANTINE: u64 = 512 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub clock: Clock,
    /// With `None`, memory is not sampled during the run.
    pub memory: Option<u64>,
    pub output: OutputLimit,
    pub counts_stderr: bool,
    /// Whether a run that times out is repeated with no other run beside it, and counts only if it times out again.
    pub repeats_time_out: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OutputLimit {
    Exactly(u64),
    /// This many bytes, plus several times the size of the answer.
    BeyondAnswer(u64),
}

impl Limits {
    /// The problem's own limits. For a package that states no time limit, `run` then derives one from its submissions.
    pub fn of(problem: &Problem) -> Self {
        let own = problem.limits;
        let metadata = problem.package().map(|package| &package.metadata);
        let is_stated = metadata.is_some_and(|own| own.states_output_limit);
        let output = own.output_mib << 20;
        Self {
            time: own.time,
            clock: if problem.package().is_some() { Clock::Cpu } else { Clock::Wall },
            memory: Some(own.memory_mib << 20),
            output: if is_stated { OutputLimit::Exactly(output) } else { OutputLimit::BeyondAnswer(output) },
            counts_stderr: metadata.is_some_and(|own| own.counts_stderr),
            repeats_time_out: true,
        }
    }

    /// The limits for one `program`. Sanitizers make it slower, and keep their records in its memory.
    #[must_use]
    pub fn for_program(self, program: &Executable) -> Self {
        let memory = self.memory.map(|memory| memory.saturating_mul(SANITIZED.into()).saturating_add(QUARANTINE));
        if program.is_sanitized { Self { time: self.time * SANITIZED, memory, ..self } } else { self }
    }

    /// Undoes [`Self::for_program`].
    #[must_use]
    pub fn as_stated(self, program: &Executable) -> Self {
        let memory = self.memory.map(|memory| memory.saturating_sub(QUARANTINE) / u64::from(SANITIZED));
        if program.is_sanitized { Self { time: self.time / SANITIZED, memory, ..self } } else { self }
    }

    /// The limits of a solution that is known to be right, and that gets this much `time` to give the answers.
    pub fn for_reference(self, time: Duration) -> Self {
        let memory = self.memory.max(Some(REFERENCE_MEMORY));
        Self { time, clock: Clock::Wall, memory, output: OutputLimit::BeyondAnswer(0), repeats_time_out: false, ..self }
    }

    /// The supervisor's bounds, for a test whose input and answer have these sizes.
    pub(super) fn bounds(&self, input: u64, answer: Option<u64>) -> Bounds {
        let output = match (self.output, answer) {
            (OutputLimit::Exactly(limit), _) => limit,
            (OutputLimit::BeyondAnswer(slack), Some(answer)) => answer.saturating_mul(WORDINESS).saturating_add(slack),
            (OutputLimit::BeyondAnswer(_), None) => input.saturating_mul(WORDINESS).max(UNKNOWN_OUTPUT),
        };
        Bounds {
            // The program runs a little past the limit, so that the report shows how slow a near miss was. It still
            // gets TLE.
            kill_after: self.time.saturating_add((self.time / 4).min(Duration::from_secs(1))),
            clock: self.clock,
            patience: Duration::ZERO,
            memory: self.memory,
            // Judges let the stack take all of the memory.
            stack: self.memory.unwrap_or(Bounds::HELPER.stack),
            output,
            counts_stderr: self.counts_stderr,
            files: output.saturating_add(SCRATCH),
        }
    }

    fn too_slow(&self, finished: &Finished) -> (Verdict, String) {
        let what = if finished.end == End::KilledForTime { "was still running after" } else { "took" };
        let [wall, cpu] = [Clock::Wall, Clock::Cpu].map(|clock| finished.time(clock).as_secs_f64());
        let limit = self.time.as_secs_f64();
        let unit = if self.clock == Clock::Cpu { " of CPU" } else { "" };
        (Verdict::TimeLimit, format!("it {what} {wall:.2} s ({cpu:.2} s of CPU), and the limit is {limit} s{unit}"))
    }

    /// The verdict on a run that was given more time, if it would have timed out under these limits. One that an
    /// interactor `is_cut_short` times out only if it would have been killed while it slept.
    pub fn time_out_of(&self, finished: &Finished, is_cut_short: bool) -> Option<(Verdict, String)> {
        let has_overslept = finished.time(Clock::Wall) > self.bounds(0, None).longest_wait();
        (has_overslept || !is_cut_short && finished.time(self.clock) > self.time).then(|| self.too_slow(finished))
    }

    /// The verdict and its reason, if the run itself failed.
    pub(super) fn verdict_on(&self, finished: &Finished, bounds: &Bounds) -> Option<(Verdict, String)> {
        Some(match (&finished.end, self.memory.map(size)) {
            (End::KilledForMemory, Some(limit)) => {
                (Verdict::MemoryLimit, format!("it used {}, and the limit is {limit}", size(finished.peak_memory)))
            }
            // The JVM was told the limit, and keeps to it by itself.
            (End::Exit(1..), Some(limit)) if finished.crash_message().contains("java.lang.OutOfMemoryError") => {
                (Verdict::MemoryLimit, format!("the JVM ran out of heap under the limit of {limit}"))
            }
            (End::KilledForOutput, _) => {
                let streams = if self.counts_stderr { ", with its standard error" } else { "" };
                (Verdict::OutputLimit, format!("it printed more than {}{streams}", size(bounds.output)))
            }
            (End::KilledForFiles, _) => {
                (Verdict::OutputLimit, format!("it wrote more than {} to files", size(bounds.files)))
            }
            (End::KilledForTime, _) => self.too_slow(finished),
            _ if finished.time(self.clock) > self.time => self.too_slow(finished),
            (End::Exit(0), _) => return None,
            (End::KilledForProcesses, _) => (Verdict::RuntimeError, format!("it was {}", finished.end)),
            (end, _) => (Verdict::RuntimeError, format!("it ended with {end}{}", finished.crash_message())),
        })
    }
}
