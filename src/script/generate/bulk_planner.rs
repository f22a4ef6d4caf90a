//! Recognising a plain loop, and planning it as a [`Bulk`].

use super::aim::Aim;
use super::bulk::{Bulk, BulkStep, LONGEST_ROUND, SLOTS, Term};
use super::walker::Walker;
use crate::engine::{Answers, SplitMix64};
use crate::script::language::{Action, Datum, Expr, Instruction, Loop, Name, ReadKind, ReadSite};

/// Fewer numbers than this are not worth planning.
const FEWEST: u64 = 24;

struct BulkPlanner<'w, 'a> {
    walker: &'w mut Walker<'a>,
    changes: Vec<Name>,
    /// For each slot, its variable and the least and the greatest that it can be.
    slots: Vec<(Option<Name>, [i64; 2])>,
    /// Whether the text so far may end in a digit.
    ends_in_digit: bool,
}

impl BulkPlanner<'_, '_> {
    /// Compiles an expression. Also returns the least and the greatest value that it can have.
    fn term(&mut self, expr: &Expr) -> Option<(Term, [i64; 2])> {
        if expr.names().all(|name| !self.changes.contains(&name)) {
            let Datum::Integer(value) = self.walker.bindings.value(expr).ok()? else { return None };
            return i64::try_from(value).ok().map(|value| (Term(0, value), [value; 2]));
        }
        let (name, shift) = expr.shifted()?;
        let slot = self.slots.iter().rposition(|(known, _)| *known == name)?;
        let [least, most] = self.slots[slot].1;
        Some((Term(slot, shift), [least.checked_add(shift)?, most.checked_add(shift)?]))
    }

    fn number(&mut self, read: &ReadSite, is_inner: bool) -> Option<BulkStep> {
        let (low, [least, highest_low]) = self.term(&read.arguments[0])?;
        let (high, [lowest_high, most]) = self.term(&read.arguments[1])?;
        (highest_low <= lowest_high && !std::mem::replace(&mut self.ends_in_digit, true)).then_some(())?;
        let spec = self.walker.spec;
        let name = read.target.as_ref().and_then(Expr::name);
        let count_target = self.walker.count_target().filter(|_| spec.analysis.reads[read.id].is_count);
        let aim = match name.and_then(|name| spec.presets[name].as_ref()) {
            Some(&Datum::Integer(preset)) => {
                Aim::At(preset.try_into().ok().filter(|preset| (highest_low..=lowest_high).contains(preset))?)
            }
            Some(_) => return None,
            None => spec.site_aims[read.id].amount.unwrap_or_else(|| {
                count_target.inspect(|_| self.walker.note_count(most.into())).map_or(spec.aim, Aim::At)
            }),
        };
        let range = match aim {
            Aim::At(mark) => [mark.max(least).min(lowest_high), mark.max(highest_low).min(most)],
            Aim::Least => [least, highest_low],
            Aim::Small => [least, most.min(highest_low.max(0).saturating_add(Aim::SMALL))],
            _ => [least, most],
        };
        let mut slot = SLOTS - 1;
        if let Some(target) = read.target.as_ref().filter(|_| name.is_some_and(|name| spec.analysis.is_read[name])) {
            slot = Some(self.slots.len()).filter(|&slot| slot < SLOTS - 1 && !is_inner)?;
            self.slots.push((Some(target.scalar()?), range));
        }
        Some(BulkStep::Number { bounds: [low, high], aim, slot })
    }

    /// Compiles a block. Also returns the most steps that it can take.
    fn block<'c>(
        &mut self,
        block: impl Iterator<Item = &'c Instruction>,
        is_inner: bool,
    ) -> Option<(Vec<BulkStep>, u64)> {
        let mut steps = Vec::new();
        let mut len = 0u64;
        for command in block {
            len = len.checked_add(1)?;
            steps.push(match &command.action {
                Action::Blank(byte) => {
                    self.ends_in_digit = false;
                    BulkStep::Blank(*byte)
                }
                Action::Read(read @ ReadSite { kind: ReadKind::Integer, .. }) => self.number(read, is_inner)?,
                Action::Loop(inner) if !inner.limit.is_test() => {
                    let is_hidden = |index: &Expr| self.slots.iter().all(|(name, _)| *name != index.name());
                    inner.index.as_ref().is_none_or(is_hidden).then_some(())?;
                    let (count, [least, most]) = self.term(&inner.limit)?;
                    let before = self.ends_in_digit;
                    let separator = match inner.separator[..] {
                        [] => None,
                        [Instruction { action: Action::Blank(byte), .. }] => Some(byte),
                        _ => return None,
                    };
                    // The body is compiled twice, to check that the end of one round cannot run into the start of the
                    // next.
                    self.block(inner.body.iter().chain(&inner.separator), true)?;
                    let (body, each) = self.block(inner.body.iter(), true)?;
                    self.ends_in_digit |= before && least == 0;
                    let most = u64::try_from(most).ok().filter(|_| least >= 0 && !is_inner)?;
                    len = len.checked_add((each + 1).checked_mul(most)?)?;
                    BulkStep::Loop { count, body, separator }
                }
                _ => return None,
            });
        }
        Some((steps, len))
    }
}

impl Bulk {
    /// Plans `rounds` rounds of `repeat`, each with its separator. `None` unless the loop is plain.
    pub(super) fn of(walker: &mut Walker<'_>, repeat: &Loop, rounds: u64) -> Option<Self> {
        let round = || repeat.body.iter().chain(&repeat.separator);
        let has_loop = round().any(|command| matches!(command.action, Action::Loop(_)));
        let is_flat = |command: &Instruction| command.blocks()[0].iter().all(|inner| inner.blocks()[0].is_empty());
        let is_long = rounds > 0 && (has_loop || rounds * repeat.body.len() as u64 >= FEWEST);
        (is_long && walker.next_bytes.is_open() && round().all(is_flat)).then_some(())?;
        let changes =
            round().flat_map(Instruction::changes).chain(repeat.index.as_ref().and_then(Expr::name)).collect();
        let mut planner = BulkPlanner { walker, changes, slots: vec![(None, [0; 2])], ends_in_digit: false };
        planner.block(round(), false)?;
        planner.slots.truncate(1);
        let (steps, _) = planner.block(round(), false).filter(|&(_, len)| len > 0 && len <= 2 * LONGEST_ROUND)?;

        let mut bulk = Self { loop_id: repeat.id, rounds, bytes: 0, steps, random: SplitMix64(walker.random.draw()) };
        let sampled = (rounds / 32).clamp(4, 1 << 15).min(rounds);
        let mut text = Answers::default();
        let mut skipped = 0;
        bulk.make::<true>(0..sampled, &mut text, &mut skipped);
        bulk.bytes = (u128::from(text.text().len() as u64 + skipped) * u128::from(rounds) / u128::from(sampled)) as u64;
        Some(bulk)
    }
}
