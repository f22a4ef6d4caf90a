//! What the probes, and the figures that a judge reports, show of its limits.

use super::evidence::{Alike, Evidence};
use crate::host::{printable, seconds, size};
use crate::judge::RunLimits;
use crate::judge::Verdict::{Accepted, MemoryLimit, OutputLimit, Rejected, RuntimeError, TimeLimit, WrongAnswer};
use crate::judge::package::Probe;
use crate::tools::loadtest::catalog::Program;
use crate::tools::loadtest::judge::JudgeVerdict;
use crate::tools::statistics::Percentiles;

/// A judge may round a figure up, or count a little of its own, so one is over a limit from this many times on.
const TIME_SLACK: f64 = 1.02;
const MEMORY_SLACK: f64 = 1.05;
/// A time limit stops a program at the same time in each run, to within this factor.
const STEADY: f64 = 1.25;
/// The Contest API's verdicts for the wall clock.
const WALL_VERDICTS: [&str; 2] = ["WTL", "ILE"];

impl Evidence<'_> {
    /// What it means that this limit's probe passed: the thing that is not enforced.
    pub fn limit_title(&self, probe: Probe) -> Option<String> {
        let RunLimits { time, memory_mib, output_mib } = self.problem.limits;
        match probe {
            Probe::TimeOver => Some(format!("the time limit at {} s", time.as_secs_f64())),
            Probe::MemoryOver => Some(format!("the memory limit at {memory_mib} MiB")),
            Probe::OutputOver => Some(format!("the output limit at {output_mib} MiB")),
            Probe::ExitCode => Some("the exit code".to_owned()),
            _ => None,
        }
    }

    /// What is wrong with the judge, given that the probe of `group` got an unexpected verdict, where that is clear.
    fn diagnosis(&self, group: &Alike<'_>) -> Option<String> {
        let probe = group.program.probe.filter(|_| group.is_mismatch())?;
        let verdict = group.verdict();
        // A judge that fails plain programs in the same way, on the same test, has another fault than the one probed.
        let fails_alike = |plain: Option<Probe>| {
            let is_same_test =
                |other: &Alike<'_>| other.is_mismatch() && other.judgement.failed_test == group.judgement.failed_test;
            self.always_got(plain, verdict) && self.of_probe(plain).any(is_same_test)
        };
        if fails_alike(None) || fails_alike(Some(Probe::FixedWork)) {
            return None;
        }
        let amount = probe.amount(self.problem.limits);
        let seconds = self.problem.limits.time.as_secs_f64();
        let RunLimits { memory_mib: memory, output_mib: output, .. } = self.problem.limits;
        let (fault, deed) = match (probe, verdict) {
            (Probe::TimeOver, Accepted) => (format!("the time limit is not enforced at {seconds} s"), "used {} s"),
            (Probe::TimeUnder, TimeLimit | Rejected) if group.attempts.iter().all(|attempt| !attempt.is_alone) => {
                (format!("the host is too busy, or the time limit is below {seconds} s"), "used {} s under load")
            }
            (Probe::TimeUnder, TimeLimit | Rejected) => (format!("the time limit is below {seconds} s"), "used {} s"),
            (Probe::Sleep, Accepted) => {
                (format!("the wall clock is not capped near the time limit of {seconds} s"), "slept {} s")
            }
            (Probe::MemoryOver, Accepted) => {
                (format!("the memory limit is not enforced at {memory} MiB"), "used {} MiB")
            }
            (Probe::MemoryUnder, MemoryLimit | RuntimeError | Rejected) => {
                (format!("the memory limit is below {memory} MiB"), "used {} MiB")
            }
            (Probe::Recursion, MemoryLimit | RuntimeError | Rejected) => {
                ("the stack is too small for deep recursion".to_owned(), "used {} MiB of it")
            }
            (Probe::OutputOver, Accepted) => {
                (format!("the output limit is not enforced at {output} MiB"), "printed {} MiB")
            }
            (Probe::OutputUnder, OutputLimit | RuntimeError) => {
                (format!("the output limit is below {output} MiB"), "printed {} MiB")
            }
            (Probe::OutputUnder, WrongAnswer | Rejected) => (
                format!("the output limit is below {output} MiB, or blank lines at the end are not ignored"),
                "printed {} MiB",
            ),
            (Probe::Stderr, _) => ("standard error is not ignored".to_owned(), "wrote {} MiB there"),
            (Probe::ExitCode, Accepted) => ("the exit code is not checked".to_owned(), "exited with {}"),
            (Probe::CompileError, _) => ("a compile error is not reported as one".to_owned(), "has one"),
            _ => return None,
        };
        let outcome = if verdict == Accepted { "passed".to_owned() } else { format!("got {verdict}") };
        Some(format!(
            "{fault}: a program that {} {outcome}{}",
            deed.replace("{}", &amount.to_string()),
            self.how_often(group)
        ))
    }

    /// ` (2 of 7 times)`, unless the program got that verdict every time.
    pub fn how_often(&self, group: &Alike<'_>) -> String {
        let count = |is_counted: &dyn Fn(&&Alike<'_>) -> bool| -> usize {
            self.of_program(group.program).filter(is_counted).map(|group| group.attempts.len()).sum()
        };
        let alike = count(&|other| other.verdict() == group.verdict());
        let all = count(&|_| true);
        if alike < all { format!(" ({alike} of {all} times)") } else { String::new() }
    }

    fn shown_by(&self, probe: Probe) -> Option<String> {
        self.of_probe(Some(probe)).find_map(|group| self.diagnosis(group))
    }

    /// The wrong limit that explains `group`: one that another probe has shown, or else the one that its own shows.
    pub fn wrong_limit(&self, group: &Alike<'_>) -> Option<String> {
        let program = group.program;
        let explaining: &[Probe] = match (program.probe, program.allowed[0], group.verdict()) {
            (None | Some(Probe::Sleep), TimeLimit, _) => &[Probe::TimeOver],
            (None, RuntimeError | MemoryLimit, Accepted) => &[Probe::ExitCode, Probe::MemoryOver],
            (None, OutputLimit, _) => &[Probe::OutputOver],
            (_, _, TimeLimit) => &[Probe::TimeUnder],
            (_, _, MemoryLimit) | (Some(Probe::Recursion), _, RuntimeError | Rejected) => &[Probe::MemoryUnder],
            (_, _, OutputLimit) => &[Probe::OutputUnder],
            _ => &[],
        };
        explaining.iter().find_map(|&probe| self.shown_by(probe)).or_else(|| self.diagnosis(group))
    }

    /// If `group` is of a right program that got TLE, the sign that this came from a busy host and not from its limit.
    pub fn contention(&self, group: &Alike<'_>) -> Option<String> {
        let program = group.program;
        (group.verdict() == TimeLimit && program.must_pass() && group.is_mismatch()).then_some(())?;
        let attempts = || self.of_program(program).flat_map(|group| &group.attempts);
        let timed_out = || attempts().filter(|attempt| attempt.verdict() == TimeLimit);
        let name = printable(&program.name);
        if timed_out().all(|attempt| !attempt.is_alone) && attempts().any(|attempt| attempt.is_alone) {
            return Some(format!("{name} got TLE under load, and not when it ran alone"));
        }
        let limit = self.problem.limits.time.as_secs_f64();
        let used = program.probe.filter(|&probe| probe == Probe::TimeUnder)?.amount(self.problem.limits);
        // Where the program ran alone, only those runs can show another's load, or else a low limit.
        let was_alone = timed_out().any(|attempt| attempt.is_alone);
        let charged =
            Percentiles::of(timed_out().filter(|own| own.is_alone == was_alone).filter_map(|own| own.seconds()));
        let sign = match charged {
            _ if attempts().any(|attempt| attempt.verdict() == Accepted) => "got TLE only at times".to_owned(),
            _ if WALL_VERDICTS.contains(&&*group.judgement.said) => "ran out of wall time".to_owned(),
            Some(charged) if charged.min >= 0.95 * limit => {
                format!("was charged {}, and got TLE", seconds(charged.min))
            }
            Some(Percentiles { min, max, .. }) if max < used && max > min * STEADY => {
                format!("was stopped after {} in one run, and after {} in another", seconds(min), seconds(max))
            }
            _ => return None,
        };
        Some(format!("a program that needs {used} s of CPU time {sign}"))
    }

    /// Accepted submissions that were over a limit by the judge's own figures, unless a probe has shown that limit.
    pub fn figures_over_limits(&self) -> Vec<String> {
        let RunLimits { time, memory_mib, .. } = self.problem.limits;
        let accepted = || {
            let groups = self.groups.iter().filter(|group| group.verdict() == Accepted);
            groups.flat_map(|group| group.attempts.iter().filter_map(|own| Some((group.program, own.judgement()?))))
        };
        let most = |probe: Probe, figure: fn(&Program, &JudgeVerdict) -> Option<f64>, limit: f64| {
            let figures = accepted().filter_map(|(program, judgement)| Some((program, figure(program, judgement)?)));
            let (program, most) = figures.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|&(_, most)| most > limit)?;
            self.of_probe(Some(probe))
                .all(|group| group.verdict() != Accepted)
                .then(|| (printable(&program.name), most))
        };
        let time = time.as_secs_f64();
        // On DMOJ, a probe of memory is given more time.
        let timed = |program: &Program, judgement: &JudgeVerdict| judgement.seconds.filter(|_| !program.fills_memory());
        let slow = most(Probe::TimeOver, timed, time * TIME_SLACK).map(|(name, most)| {
            format!("the time limit is not enforced at {time} s: {name} passed with a reported {}", seconds(most))
        });
        let bytes = |_: &Program, judgement: &JudgeVerdict| judgement.memory_bytes.map(|bytes| bytes as f64);
        let large = most(Probe::MemoryOver, bytes, (memory_mib << 20) as f64 * MEMORY_SLACK).map(|(name, most)| {
            format!(
                "the memory limit is not enforced at {memory_mib} MiB: {name} passed with a reported {}",
                size(most as u64)
            )
        });
        slow.into_iter().chain(large).collect()
    }

    /// The limits that a probe's verdict leaves open, although that verdict is allowed.
    pub fn unproved_limits(&self) -> impl Iterator<Item = &'static str> {
        self.groups.iter().filter(|group| !group.is_mismatch()).filter_map(|group| {
            match (group.program.probe?, group.verdict()) {
                (Probe::MemoryUnder | Probe::MemoryOver, TimeLimit) => {
                    Some("the memory limit is not proved: touching that much took longer than the time limit")
                }
                (Probe::OutputUnder, WrongAnswer | Rejected) if !self.always_got(None, group.verdict()) => {
                    Some("the output limit is not proved: a right answer with blank lines after it was rejected")
                }
                _ => None,
            }
        })
    }
}
