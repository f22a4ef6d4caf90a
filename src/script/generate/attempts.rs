//! Making attempts at a test until the validator accepts one.

use super::draft::{Knobs, TestDraft};
use super::setback::{Setback, Severity};
use super::spec::DraftSpec;
use super::walker::Walker;
use crate::script::machine::{Halt, Interpreter};

const ATTEMPTS: u32 = 3000;

impl DraftSpec<'_> {
    /// A legal test of up to `most_bytes`. The error is the setback that came latest in the script.
    pub(super) fn draft(&self, knobs: Knobs, most_bytes: u64) -> Result<TestDraft, Setback> {
        let (mut work, mut furthest) = (0, None::<Setback>);
        for attempt in 0..ATTEMPTS {
            let widest_count =
                if work > self.patience { 8 } else { 1 << 40u32.saturating_sub(attempt).max(1 + attempt % 5) };
            let mut walker = Walker::new(self, knobs, most_bytes, attempt, widest_count);
            let setback = match walker.block(&self.syntax.commands).and_then(|()| self.verify(&walker.draft)) {
                Ok(()) => return Ok(walker.draft),
                Err(setback @ Setback { severity: Severity::TooLarge | Severity::Hopeless, .. }) => {
                    return Err(setback);
                }
                Err(setback) => setback,
            };
            let place = |setback: &Setback| setback.at.map(|at| at.start);
            furthest = furthest.filter(|known| place(known) >= place(&setback)).or(Some(setback));
            work += walker.work + walker.bindings.meter.total / 16;
            if work > 2 * self.patience {
                break;
            }
        }
        Err(furthest.expect("there was an attempt"))
    }

    /// Two reads can run together, and an expression can match more than was meant. Only the validator sees that.
    fn verify(&self, draft: &TestDraft) -> Result<(), Setback> {
        let (mut machine, mut at) = (Interpreter::new(&self.program), 0);
        let halt =
            draft.bulks.iter().find_map(|(place, bulk)| match machine.read(&draft.text[..*place], &mut at, false) {
                Halt::Starved if machine.pass_over(bulk.loop_id, bulk.rounds) => None,
                halt => Some(halt),
            });
        let cause = match halt.unwrap_or_else(|| machine.read(&draft.text, &mut at, true)) {
            Halt::Done => return Ok(()),
            Halt::Rejected(rule) => format!("what was written reads back otherwise: {rule}").into(),
            Halt::Mistaken(cause) => cause,
            Halt::Starved | Halt::Boundary => "it would also match what follows it".into(),
        };
        Err(Setback { at: Some(machine.command()), ..Setback::from(cause) })
    }
}
