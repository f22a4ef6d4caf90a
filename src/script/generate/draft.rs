//! A test that is decided and not yet written.

use std::io::Write;

use super::bulk::{Buffers, Bulk};
use super::passage::Passage;
use super::spec::{AttemptFailure, DraftSpec, Severity};
use super::walker::{Attempt, Walked, Walker};
use crate::engine::{Answers, Error};
use crate::host::Pool;
use crate::script::language::{BOXED, Datum};
use crate::script::machine::{Halt, Interpreter};

#[derive(Debug)]
pub struct TestDraft {
    pub(super) walked: Walked,
    /// The attempt that made it. If the test was too large to hold, that attempt is made again to write it.
    pub(super) spec: DraftSpec,
    pub(super) attempt: Attempt,
    pub remark: Option<String>,
}

/// Validates a test as it is made. Two numbers can run together, and a regular expression can match more than was meant,
/// which only the validator sees.
struct Verifier<'a> {
    machine: Interpreter<'a>,
    /// The text that the machine has not been able to take yet.
    unfinished: Vec<u8>,
    /// Whether columns have run all the checks of their loops.
    trusts_columns: bool,
}

impl Verifier<'_> {
    fn read(&mut self, text: &[u8], is_end: bool) -> Halt {
        let mut at = 0;
        self.unfinished.extend_from_slice(text);
        let halt = self.machine.read(&self.unfinished, &mut at, is_end);
        self.unfinished.drain(..at);
        halt
    }

    /// Where the middle rounds of a planned loop have passed the same checks as columns, the machine jumps over them.
    fn take(&mut self, passage: &Passage, is_end: bool) -> Result<(), AttemptFailure> {
        let mut done = 0;
        for (place, bulk) in &passage.bulks {
            let halt = self.read(&passage.text[std::mem::replace(&mut done, *place)..*place], false);
            if !self.trusts_columns && matches!(halt, Halt::NeedsText) {
                self.read_bulk(bulk)?;
                continue;
            }
            let last = bulk.plan.rounds - 1;
            if !matches!(halt, Halt::NeedsText) || !self.machine.go_to_round(bulk.plan.loop_id, last) {
                return Err(self.failure(halt));
            }
            self.unfinished.clear();
            for &(slot, _) in bulk.plan.outputs.iter().filter(|&&(slot, _)| bulk.before_last[slot] != BOXED) {
                let own = &bulk.plan.plan.slots[slot];
                self.machine.assign(own.name, own.index(last), Datum::Integer(bulk.before_last[slot].into()));
            }
        }
        match self.read(&passage.text[done..], is_end) {
            Halt::Done => Ok(()),
            Halt::NeedsText if !is_end => Ok(()),
            halt => Err(self.failure(halt)),
        }
    }

    fn read_bulk(&mut self, bulk: &Bulk) -> Result<(), AttemptFailure> {
        let (mut buffers, mut text): (Buffers, Answers) = Default::default();
        (0..bulk.pieces()).try_for_each(|piece| {
            text.clear();
            bulk.write_piece(piece, &mut buffers, &mut text);
            match self.read(text.text(), false) {
                Halt::NeedsText => Ok(()),
                halt => Err(self.failure(halt)),
            }
        })
    }

    fn failure(&self, halt: Halt) -> AttemptFailure {
        let cause = match halt {
            Halt::Rejected(rule) => format!("what was written reads back otherwise: {rule}").into(),
            Halt::ScriptFailed(cause) => cause,
            _ => "it would also match what follows it".into(),
        };
        AttemptFailure { at: Some(self.machine.command()), cause, severity: Severity::Stuck }
    }
}

impl TestDraft {
    /// Makes one attempt. A failure comes with what the attempt had done by then.
    pub(super) fn attempt(spec: &DraftSpec, attempt: Attempt) -> Result<Self, (AttemptFailure, Box<Walked>)> {
        let mut verifier = Verifier {
            machine: Interpreter::new(&spec.program),
            unfinished: Vec::new(),
            trusts_columns: !spec.is_stripped,
        };
        let mut verify = |walked: &Walked, is_end| match walked.is_estimate {
            true => Ok(()),
            false => verifier.take(&walked.passage, is_end),
        };
        let (outcome, walked) = Walker::walk(spec, &attempt, &mut |walked| verify(walked, false));
        match outcome.and_then(|()| verify(&walked, true)) {
            Ok(()) => Ok(Self { walked, spec: spec.clone(), attempt, remark: None }),
            Err(failure) => Err((failure, Box::new(Walked { passage: Passage::default(), ..walked }))),
        }
    }

    pub fn estimated_bytes(&self) -> u64 {
        self.walked.estimated_bytes()
    }

    /// For `--stats`: a line on how each loop was made.
    pub fn describe_loops(&self) -> Vec<String> {
        let ways = &self.walked.loops;
        self.spec.syntax.describe_loops(
            |id| ways[id].in_columns > 0,
            |id| {
                let shape = self.spec.loop_shape(id).map(|choice| format!(", in the shape {}", choice.shape));
                Ok(ways[id].ways(&shape.unwrap_or_default()))
            },
        )
    }

    pub fn write(&self, pool: &Pool, writer: &mut (dyn Write + Send)) -> Result<(), Error> {
        assert!(!self.walked.is_estimate, "a test is written only after it has been checked");
        if self.walked.released_bytes == 0 {
            return self.walked.passage.write(pool, writer);
        }
        let mut written = Ok(());
        let (outcome, walked) = Walker::walk(&self.spec, &self.attempt, &mut |walked| {
            written = walked.passage.write(pool, writer);
            let stop = |_| AttemptFailure { severity: Severity::Impossible, .."it could not be written".into() };
            written.as_ref().copied().map_err(stop)
        });
        written?;
        assert!(outcome.is_ok() && walked.work == self.walked.work, "an attempt goes the same way each time");
        walked.passage.write(pool, writer)
    }
}
