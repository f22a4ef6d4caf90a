//! One attempt at a test: running the script, with each read writing.

use std::sync::Arc;

use super::aim::{Aim, OPEN};
use super::blame::Nudge;
use super::choose::Scale;
use super::conditions::ReadConstraints;
use super::pattern::Pattern;
use super::spec::{AttemptFailure, DraftSpec, ROUND_TRIES, Severity};
use super::walker::{Attempt, NextBytes, Outlet, Walked, Walker};
use crate::script::language::{Action, Datum, Expr, Form, Instruction, Loop};

/// An attempt ends once the work that it has undone exceeds the first number, plus the second times the work that it
/// has kept.
const WASTE: u64 = 100_000;
const WASTE_A_STEP: u64 = 100;
/// How long a `WHILE` may go on after it was meant to end.
const MOST_EXTRA_ROUNDS: u64 = 1 << 22;

static ROUNDS: ReadConstraints =
    ReadConstraints { conditions: Vec::new(), pace: super::conditions::Pace::Free, is_count: true, ends_while: false };

impl<'a> Walker<'a> {
    /// Makes one attempt, and returns what it has made even if it fails.
    pub(super) fn walk(
        spec: &'a DraftSpec,
        attempt: &'a Attempt,
        outlet: Outlet<'a>,
    ) -> (Result<(), AttemptFailure>, Walked) {
        let mut walker = Self::new(spec, attempt, outlet);
        let outcome = walker.block(&spec.syntax.commands);
        walker.walked.work += walker.bindings.meter.total / 16;
        (outcome, walker.walked)
    }

    fn block(&mut self, block: &'a [Instruction]) -> Result<(), AttemptFailure> {
        for command in block {
            self.walked.work += 1;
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
                self.turn_to(read.id);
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
                self.left_out.retain(|(_, name)| !names.contains(name));
                Ok(())
            }
            Action::If(test, blocks) => {
                let wanted = self.random.up_to(2) == 1;
                let holds = self.decide(test, wanted)?;
                self.block(&blocks[usize::from(!holds)])
            }
            Action::Loop(repeat) => {
                let outer = (self.rounds_left, self.ending_aim, self.retry_level, self.depth, self.nudge.clone());
                let walked = self.repeat(repeat);
                (self.rounds_left, self.ending_aim, self.retry_level, self.depth, self.nudge) = outer;
                walked
            }
        }
    }

    fn assign(&mut self, target: Option<&Expr>, value: Datum) -> Result<(), AttemptFailure> {
        let is_kept = |target: &&Expr| target.name().is_some_and(|name| self.spec.analysis.is_read[name]);
        let Some(target) = target.filter(is_kept) else { return Ok(()) };
        let subscript = self.bindings.target(target)?;
        self.store(target.name().expect("a target is a variable"), subscript, value)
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
                self.turn_to(self.spec.syntax.read_count);
                self.choose(&ROUNDS, &scale, [i128::from(self.retry_level < 3), OPEN]) as u64
            }
            false => self.bindings.value(&repeat.limit)?.count()?.into(),
        };
        let pattern = self.pattern(repeat, count)?;
        if self.in_columns(repeat, count, pattern.as_ref())? {
            if is_while {
                self.decide(&repeat.limit, false)?;
            }
            return self.assign(repeat.index.as_ref(), Datum::Integer(count.into()));
        }
        let outer_nudge = self.nudge.clone();
        let mut nudges = Vec::new();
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
            self.rounds_left = count.saturating_sub(round).max(1);
            if let Some(pattern) = &pattern {
                self.follow(pattern, round.min(count.saturating_sub(1)));
            }
            self.nudge.clone_from(&outer_nudge);
            self.round(&repeat.body, inherited, &mut nudges)?;
            self.walked.loops[repeat.id].alone += 1;
            self.release()?;
            round += 1;
        }
    }

    /// The loop's shape, if it has one.
    fn pattern(&mut self, repeat: &Loop, count: u64) -> Result<Option<Arc<Pattern>>, AttemptFailure> {
        let Some(choice) = self.spec.loop_shape(repeat.id) else { return Ok(None) };
        let aims = choice.fit.site().map(|site| self.spec.site_aims[site]).unwrap_or_default();
        // Each round is at least a byte, and a word of letters is made before its rounds.
        self.make_room(count)?;
        let pattern =
            Pattern::new(choice, count, aims.amount.unwrap_or(self.spec.aim), &mut self.bindings, &mut self.random)?;
        Ok((count > 0).then(|| Arc::new(pattern)))
    }

    /// Has the reads of a round take their values from a shape.
    fn follow(&mut self, pattern: &Pattern, round: u64) {
        let values = pattern.at(round);
        pattern.sites().iter().zip(values).for_each(|(&site, value)| self.shaped[site] = Some(value));
        if pattern.sites().is_empty() {
            self.next_bytes = NextBytes::only(Some(values[0] as u8));
        }
    }

    /// Tries a loop's body until it is met. `nudges` has what earlier rounds have learnt.
    fn round(
        &mut self,
        body: &'a [Instruction],
        inherited: u32,
        nudges: &mut Vec<Nudge>,
    ) -> Result<(), AttemptFailure> {
        if self.depth == 1 {
            self.bindings.commit();
        }
        let mark = self.bindings.mark();
        let place = self.walked.passage.place();
        let next_bytes = self.next_bytes;
        let left_out = self.left_out.clone();
        for tries in 0.. {
            let work = self.walked.work;
            let waste = self.waste;
            self.retry_level = inherited + tries.min(1000) as u32;
            let outcome = self.block(body);
            self.nudge.iter().filter(|_| tries > 0).for_each(|nudge| nudge.remember(nudges, outcome.is_ok()));
            let Err(failure) = outcome else { break };
            self.waste = waste + (self.walked.work - work);
            let is_wasteful = self.waste > WASTE + WASTE_A_STEP * (self.walked.work - self.waste);
            match failure.severity {
                Severity::Unmet(most) if !is_wasteful && tries >= most => {
                    return Err(AttemptFailure { severity: Severity::Unmet(ROUND_TRIES), ..failure });
                }
                Severity::Unmet(_) if !is_wasteful && self.bindings.undo(mark) => {}
                Severity::Unmet(_) => return Err(AttemptFailure { severity: Severity::Stuck, ..failure }),
                _ => return Err(failure),
            }
            self.walked.passage.truncate(place);
            self.next_bytes = next_bytes;
            self.left_out.clone_from(&left_out);
            self.nudge = Nudge::after(self.spec, &failure, body, tries.min(1000) as u32 + 1, nudges);
        }
        Ok(())
    }
}
