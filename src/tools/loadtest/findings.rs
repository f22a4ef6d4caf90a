//! What a run shows of the judge, in words.

use indexmap::IndexMap;

use super::records::{Attempt, LoadRecords, occurrences};
use crate::engine::counted;
use crate::host::printable;
use crate::judge::Verdict::{self, Accepted, MemoryLimit, OutputLimit, Rejected, RuntimeError, TimeLimit, WrongAnswer};
use crate::judge::package::{ExpectedSubmission, Probe};
use crate::judge::{Remarks, RunLimits};

/// The most reasons for lost submissions that are listed. Each may quote the judge, so there can be one for each
/// submission.
const MOST_REASONS: usize = 5;

/// `AC x3, TLE x2`, or a single verdict bare.
pub fn verdict_counts(counts: &IndexMap<Verdict, usize>) -> String {
    let is_single = counts.values().sum::<usize>() == 1;
    let entry =
        |(verdict, count): (&Verdict, _)| if is_single { verdict.to_string() } else { format!("{verdict} x{count}") };
    Vec::from_iter(counts.iter().map(entry)).join(", ")
}

fn with_counts(remarks: &IndexMap<String, usize>) -> impl Iterator<Item = String> {
    remarks.iter().map(|(text, &count)| if count == 1 { text.clone() } else { format!("{text} ({count} times)") })
}

impl LoadRecords {
    /// The programs that got more than one verdict, and how often each.
    pub fn flips(&self) -> impl Iterator<Item = (&ExpectedSubmission, IndexMap<Verdict, usize>)> {
        let verdicts =
            |program| self.of_program(program).filter_map(Attempt::judgement).map(|judgement| judgement.verdict);
        let all = self.programs.iter().enumerate().map(move |(index, program)| (program, occurrences(verdicts(index))));
        all.filter(|(_, verdicts)| verdicts.len() > 1)
    }

    /// Whether a probe, or with none a plain right program, wrongly got `verdict` each time that it was judged.
    fn always_failed(&self, probe: Option<Probe>, verdict: Option<Verdict>) -> bool {
        let is_meant = |program: &ExpectedSubmission| program.probe == probe && program.allowed[0] == Accepted;
        let judged = self.attempts.iter().filter(|attempt| attempt.judgement().is_some());
        let mut meant = judged.filter(|attempt| is_meant(&self.programs[attempt.program])).peekable();
        let failed =
            |attempt: &Attempt| self.is_mismatch(attempt) && verdict.is_none_or(|own| own == attempt.verdict());
        meant.peek().is_some() && meant.all(failed)
    }

    /// What is wrong with the judge if `probe` got the unexpected `verdict`, where that is clear.
    fn diagnosis(&self, probe: Probe, verdict: Verdict) -> Option<String> {
        // A judge that fails plain programs in the same way has another fault than the one probed.
        if [None, Some(Probe::FixedWork)].into_iter().any(|plain| self.always_failed(plain, Some(verdict))) {
            return None;
        }
        let amount = probe.amount(self.limits);
        let seconds = self.limits.time.as_secs_f64();
        let RunLimits { memory_mib: memory, output_mib: output, .. } = self.limits;
        let (fault, deed) = match (probe, verdict) {
            (Probe::TimeOver, Accepted) => (format!("the time limit is not enforced at {seconds} s"), "used {} s"),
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
            (Probe::Recursion, MemoryLimit | RuntimeError | Rejected)
                if !self.always_failed(Some(Probe::MemoryUnder), None) =>
            {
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
        Some(format!("{fault}: a program that {} {outcome}", deed.replace("{}", &amount.to_string())))
    }

    fn mismatch_findings(&self, index: usize) -> Vec<String> {
        let program = &self.programs[index];
        let all = self.of_program(index).count();
        let wrong = || self.of_program(index).filter(|attempt| self.is_mismatch(attempt));
        let finding = |(verdict, count): (Verdict, usize)| {
            let mut alike = wrong().filter(|attempt| attempt.verdict() == verdict);
            let detail = alike.find_map(|attempt| attempt.judgement()?.detail.clone());
            let text = program.probe.and_then(|probe| self.diagnosis(probe, verdict)).unwrap_or_else(|| {
                let detail = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
                format!("{} got {verdict}, not {}{detail}", printable(program.name()), program.allowed[0])
            });
            if all == 1 { text } else { format!("{text} ({count} of {all} times)") }
        };
        occurrences(wrong().map(Attempt::verdict)).into_iter().map(finding).collect()
    }

    /// The findings. Those about limits come first, since they may explain the others.
    pub fn findings(&self) -> Vec<String> {
        let mut order = Vec::from_iter(0..self.programs.len());
        order.sort_by_key(|&index| self.programs[index].probe.is_none());
        let mut findings = Vec::from_iter(order.into_iter().flat_map(|index| self.mismatch_findings(index)));
        findings.extend(self.flips().map(|(program, verdicts)| {
            format!("the verdict of {} flips: {}", printable(program.name()), verdict_counts(&verdicts))
        }));
        findings.extend(with_counts(&self.incidents));
        let were =
            |count: usize| format!("{} {}", counted(count, "submission"), if count == 1 { "was" } else { "were" });
        let mut losses = occurrences(self.attempts.iter().filter_map(Attempt::why_lost));
        losses.sort_by(|_, a, _, b| b.cmp(a));
        let others: usize = losses.values().skip(MOST_REASONS).sum();
        findings.extend(losses.iter().take(MOST_REASONS).map(|(why, &count)| format!("{} lost: {why}", were(count))));
        findings.extend((others > 0).then(|| format!("{} lost for other reasons", were(others))));
        let unsent = self.cut_short.iter().filter(|_| self.unsent() > 0);
        findings.extend(unsent.map(|why| format!("{} not sent: {why}", were(self.unsent()))));
        findings
    }

    /// What the run does not show, and other things that are no fault.
    pub fn remarks(&self) -> Remarks {
        let mut remarks = Remarks { unchecked: self.omissions.clone(), warnings: with_counts(&self.notes).collect() };
        let is_unclear = |attempt: &Attempt| {
            let is_memory =
                matches!(self.programs[attempt.program].probe, Some(Probe::MemoryUnder | Probe::MemoryOver));
            is_memory && attempt.verdict() == TimeLimit && self.is_as_expected(attempt)
        };
        if self.attempts.iter().any(is_unclear) {
            let gap = "the memory limit is not proved: touching that much took longer than the time limit";
            remarks.unchecked.push(gap.into());
        }
        if self.measured(false).is_some() && self.measured(true).is_none() {
            remarks.warnings.push("no program was timed on the idle judge: add --idle 5".into());
        }
        remarks
    }
}
