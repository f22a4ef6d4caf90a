//! Making attempts at a test until the validator accepts one.

use super::draft::{CountTargets, TestDraft};
use super::failure::{AttemptFailure, Severity};
use super::spec::DraftSpec;
use super::walker::Walker;
use crate::script::machine::{Halt, Interpreter};

const ATTEMPTS: u32 = 3000;

impl DraftSpec<'_> {
    /// Makes a legal test of up to `most_bytes`. The error is the failure that got furthest into the script.
    pub(super) fn draft(&self, count_targets: CountTargets, most_bytes: u64) -> Result<TestDraft, AttemptFailure> {
        let mut work = 0;
        let mut furthest = None::<AttemptFailure>;
        for attempt in 0..ATTEMPTS {
            let widest_count =
                if work > self.work_limit { 8 } else { 1 << 40u32.saturating_sub(attempt).max(1 + attempt % 5) };
            let mut walker = Walker::new(self, count_targets, most_bytes, attempt, widest_count);
            let failure = match walker.block(&self.syntax.commands).and_then(|()| self.verify(&walker.draft)) {
                Ok(()) => return Ok(walker.draft),
                Err(failure @ AttemptFailure { severity: Severity::TooLarge | Severity::Impossible, .. }) => {
                    return Err(failure);
                }
                Err(failure) => failure,
            };
            let place = |failure: &AttemptFailure| failure.at.map(|at| at.start);
            furthest = furthest.filter(|known| place(known) >= place(&failure)).or(Some(failure));
            work += walker.work + walker.bindings.meter.total / 16;
            if work > 2 * self.work_limit {
                break;
            }
        }
        Err(furthest.expect("there was an attempt"))
    }

    /// Validates the draft. Two numbers can run together, and a regular expression can match more than was meant, which
    /// only the validator sees.
    fn verify(&self, draft: &TestDraft) -> Result<(), AttemptFailure> {
        let mut machine = Interpreter::new(&self.program);
        let mut at = 0;
        let halt =
            draft.bulks.iter().find_map(|(place, bulk)| match machine.read(&draft.text[..*place], &mut at, false) {
                Halt::NeedsText if machine.pass_over(bulk.loop_id, bulk.rounds) => None,
                halt => Some(halt),
            });
        let cause = match halt.unwrap_or_else(|| machine.read(&draft.text, &mut at, true)) {
            Halt::Done => return Ok(()),
            Halt::Rejected(rule) => format!("what was written reads back otherwise: {rule}").into(),
            Halt::ScriptFailed(cause) => cause,
            Halt::NeedsText | Halt::Boundary => "it would also match what follows it".into(),
        };
        Err(AttemptFailure { at: Some(machine.command()), ..AttemptFailure::from(cause) })
    }
}
