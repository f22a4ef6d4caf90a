//! One attempt at a test: running the script, with each read writing.

use super::aim::{Aim, OPEN};
use super::bulk::Bulk;
use super::choose::Scale;
use super::conditions::ReadConstraints;
use super::spec::{AttemptFailure, ROUND_TRIES, Severity};
use super::walker::{NextBytes, Walker};
use crate::script::language::{Action, Datum, Expr, Form, Instruction, Loop};

const TRIES_A_TUPLE: usize = 40;
/// An attempt ends once the work that it has undone exceeds the first number, plus the second times the work that it
/// has kept.
const WASTE: u64 = 100_000;
const WASTE_A_STEP: u64 = 100;
/// How long a `WHILE` may go on after it was meant to end.
const MOST_EXTRA_ROUNDS: u64 = 1 << 22;

static ROUNDS: ReadConstraints =
    ReadConstraints { conditions: Vec::new(), pace: super::conditions::Pace::Free, is_count: true, ends_while: false };

impl<'a> Walker<'a> {
    pub(super) fn block(&mut self, block: &'a [Instruction]) -> Result<(), AttemptFailure> {
        for command in block {
            self.work += 1;
            self.command(command)
                .map_err(|failure| AttemptFailure { at: failure.at.or(Some(command.at)), ..failure })?;
        }
        Ok(())
    }

    fn command(&mut self, command: &'a Instruction) -> Result<(), AttemptFailure> {
        match &command.action {
            Action::Blank(byte) => self.emit(&[*byte]),
            Action::Eof if self.next_bytes.allows(None) => {
                self.next_bytes = NextBytes::only(None);
                Ok(())
            }
            Action::Eof => Err("an earlier MATCH or ISEOF rules it out".into()),
            Action::Literal(text) => {
                let text = self.bindings.value(text)?;
                self.emit(text.string()?)
            }
            Action::Read(read) => {
                self.site_aims = self.spec.site_aims[read.id];
                let value = self.spell(read)?;
                self.assign(read.target.as_ref(), value)
            }
            Action::Assert(test) => {
                self.decide(test, true)?.then_some(()).ok_or_else(|| "no values were found that make it hold".into())
            }
            Action::Set(target, value) => {
                let value = self.bindings.value(value)?;
                self.assign(Some(target), value)
            }
            Action::Unset(names) => {
                names.iter().for_each(|&name| self.bindings.unset(name));
                Ok(())
            }
            Action::If(test, blocks) => {
                let wanted = self.random.up_to(2) == 1;
                let holds = self.decide(test, wanted)?;
                self.block(&blocks[usize::from(!holds)])
            }
            Action::Loop(repeat) => {
                let outer = (self.rounds_left, self.ending_aim, self.retry_level, self.depth);
                let walked = self.repeat(repeat);
                (self.rounds_left, self.ending_aim, self.retry_level, self.depth) = outer;
                walked
            }
        }
    }

    fn assign(&mut self, target: Option<&Expr>, value: Datum) -> Result<(), AttemptFailure> {
        let is_kept = |target: &&Expr| target.name().is_some_and(|name| self.spec.analysis.is_read[name]);
        let Some(target) = target.filter(is_kept) else { return Ok(()) };
        self.bindings.assign(target, value)?.map_or(Ok(()), |(group, tuples)| {
            Err(AttemptFailure {
                at: Some(self.spec.analysis.group_places[group]),
                cause: "there are too few different values".into(),
                severity: Severity::Unmet(2 * ROUND_TRIES + TRIES_A_TUPLE * tuples),
            })
        })
    }

    /// Evaluates `test`. If the result depends on the text still to be written, as with `MATCH`, that text is
    /// restricted to make it `wanted` where possible.
    fn decide(&mut self, test: &Expr, wanted: bool) -> Result<bool, AttemptFailure> {
        self.bindings.has_looked_ahead = false;
        let at_the_end = self.bindings.holds(test, None);
        if !self.bindings.has_looked_ahead {
            return Ok(at_the_end?);
        }
        let matches = test.nodes().filter(|node| node.form == Form::Match);
        let sets = matches.filter_map(|node| self.bindings.value(&node.operands[0]).ok());
        let named =
            Vec::from_iter(sets.flat_map(|set| set.bytes().unwrap_or_default().to_vec()).map(Some).chain([None]));
        // All bytes that the test does not name give the same result, so one of them stands for the rest.
        let mut kinds = Vec::from_iter(named.into_iter().map(|next| (next, NextBytes::only(next))));
        let others = kinds.iter().fold(NextBytes::ANY, |others, &(_, kind)| others.with(kind, |a, b| a & !b));
        kinds.extend((0..=255).map(Some).find(|&next| others.allows(next)).map(|next| (next, others)));
        let mut possible = [NextBytes([0; 5]); 2];
        for (next, kind) in kinds {
            if let Ok(holds) = self.bindings.holds(test, next).map(usize::from) {
                possible[holds] = possible[holds].with(kind.with(self.next_bytes, |a, b| a & b), |a, b| a | b);
            }
        }
        let holds = if possible[usize::from(wanted)].0 == [0; 5] { !wanted } else { wanted };
        self.next_bytes = possible[usize::from(holds)];
        Ok(holds)
    }

    fn repeat(&mut self, repeat: &'a Loop) -> Result<(), AttemptFailure> {
        let is_while = repeat.limit.is_test();
        let count = match is_while {
            true => {
                let scale = Scale::whole(self.spec.analysis.length, true);
                self.site_aims = self.spec.site_aims[self.spec.syntax.read_count];
                self.choose(&ROUNDS, &scale, [i128::from(self.retry_level < 3), OPEN]) as u64
            }
            false => self.bindings.value(&repeat.limit)?.count()?.into(),
        };
        let inherited = if self.retry_level < 3 { 0 } else { self.retry_level };
        let mut round = 0;
        self.depth += 1;
        loop {
            self.assign(repeat.index.as_ref(), Datum::Integer(round.into()))?;
            if !if is_while { self.decide(&repeat.limit, round < count)? } else { round < count } {
                return Ok(());
            }
            let impossible = |cause| AttemptFailure { at: None, cause, severity: Severity::Impossible };
            self.bindings.meter.spend(8 + 4 * repeat.body.len() as u64, self.bindings.place).map_err(impossible)?;
            if round >= count + MOST_EXTRA_ROUNDS {
                return Err(impossible(format!("it has not ended after {round} rounds").into()));
            } else if round + 1 >= count && is_while {
                self.ending_aim =
                    Some([Aim::Least, Aim::Edges, Aim::Most, Aim::Small][(round + 1 - count) as usize % 4]);
            }
            if round > 0 {
                self.block(&repeat.separator)?;
            }
            if round == 1
                && (!is_while || repeat.runs_to_the_end())
                && let Some(bulk) = Bulk::of(self, repeat, count.saturating_sub(2))
            {
                self.draft.add_bulk(bulk);
                round = count - 1;
                self.assign(repeat.index.as_ref(), Datum::Integer(round.into()))?;
            }
            self.rounds_left = count.saturating_sub(round).max(1);
            self.round(&repeat.body, inherited)?;
            round += 1;
        }
    }

    /// Tries a loop's body until it is met.
    fn round(&mut self, body: &'a [Instruction], inherited: u32) -> Result<(), AttemptFailure> {
        if self.depth == 1 {
            self.bindings.commit();
        }
        let mark = self.bindings.mark();
        let place = self.draft.place();
        let next_bytes = self.next_bytes;
        for tries in 0.. {
            let work = self.work;
            let waste = self.waste;
            self.retry_level = inherited + tries.min(1000) as u32;
            let Err(failure) = self.block(body) else { break };
            self.waste = waste + (self.work - work);
            match failure.severity {
                Severity::Unmet(_) if self.waste > WASTE + WASTE_A_STEP * (self.work - self.waste) => {
                    return Err(AttemptFailure { severity: Severity::Stuck, ..failure });
                }
                Severity::Unmet(most) if tries < most => {}
                Severity::Unmet(_) => return Err(AttemptFailure { severity: Severity::Unmet(ROUND_TRIES), ..failure }),
                _ => return Err(failure),
            }
            self.bindings.undo(mark);
            self.draft.truncate(place);
            self.next_bytes = next_bytes;
        }
        Ok(())
    }
}
