//! Sharing a loop among threads.
//!
//! Chunks are joined in order, by one thread at a time. That thread only *skims* a loop of integers:
//! it follows the counts to where each round ends, and keeps the variables current, but checks
//! nothing. The rounds that it passes become a [`Share`], which any thread then runs in full. For
//! `INT(1,9,n) NEWLINE REP(n,SPACE) INT(0,99) END NEWLINE`, a round is "load n, skip n numbers".

use crate::script::language::{
    Action, BOXED, Cells, Expr, Form, Instruction, Loop, Name, Operator, ReadKind, ReadSite, visit,
};

/// The variables that a skim may use. The first slot is always 0.
pub const SLOTS: usize = 8;
pub type Slots = [i64; SLOTS];

/// Places are counted from the start of the round, as if no loop within it had taken any.
#[derive(Debug, Clone, Copy)]
pub enum SkimStep {
    Load {
        slot: usize,
        place: isize,
    },
    Add {
        slot: usize,
        a: usize,
        b: usize,
        shift: i64,
    },
    /// Passes `slot + shift` rounds of `width` places, the last one short of its `separator`.
    Skip {
        slot: usize,
        shift: i64,
        least: i64,
        width: usize,
        separator: usize,
    },
}

#[derive(Debug, Default)]
pub struct Skim {
    /// The variable in each slot from the second on, and whether a round sets it.
    pub variables: Vec<(Name, bool)>,
    pub steps: Vec<SkimStep>,
    /// The places of a round, without those of the loops within it.
    pub width: usize,
}

/// Some rounds of a loop that are still to be checked.
#[derive(Debug)]
pub struct Share {
    pub(super) address: usize,
    pub(super) registers: Cells,
    pub(super) places: std::ops::Range<usize>,
}

/// Whether evaluating `expr` needs only registers, and no arrays or text.
fn is_scalar(expr: &Expr) -> bool {
    expr.nodes().all(|node| match node.form {
        Form::Variable(_) => node.operands.is_empty(),
        Form::IsEof | Form::Match | Form::Unique(_) | Form::InArray(_) => false,
        _ => true,
    })
}

impl Skim {
    /// `indices` are those of this loop and the ones around it.
    pub fn of(repeat: &Loop, is_read: &[bool], indices: &[Option<Name>]) -> Option<Self> {
        let mut skim = Self::default();
        for command in repeat.body.iter().chain(&repeat.separator) {
            skim.add(command, is_read, indices, false)?;
        }
        // The loop's own index is only set after the last round.
        let own = repeat.index.as_ref().and_then(Expr::name);
        (skim.width > 0 && skim.variables.iter().all(|&(name, _)| Some(name) != own)).then_some(skim)
    }

    fn slot(&mut self, name: Option<Name>, is_set: bool) -> Option<usize> {
        let Some(name) = name else { return Some(0) };
        let at = self.variables.iter().position(|&(known, _)| known == name).unwrap_or(self.variables.len());
        self.variables.resize(self.variables.len().max(at + 1), (name, false));
        self.variables[at].1 |= is_set;
        (at + 1 < SLOTS).then_some(at + 1)
    }

    pub fn slot_of(&self, name: Name) -> Option<usize> {
        self.variables.iter().position(|&(known, _)| known == name).map(|at| at + 1)
    }

    fn add(&mut self, command: &Instruction, is_read: &[bool], indices: &[Option<Name>], is_inner: bool) -> Option<()> {
        command.inputs().all(is_scalar).then_some(())?;
        match &command.action {
            Action::Blank(_) => self.width += 1,
            Action::Read(ReadSite { kind: ReadKind::Integer, target, .. }) => {
                let is_safe =
                    |index: &Expr| index.shifted().is_some_and(|(name, _)| name.is_none() || indices.contains(&name));
                let is_unused = |target: &&Expr| {
                    !target.name().is_some_and(|name| is_read[name]) && target.operands.iter().all(is_safe)
                };
                if let Some(target) = target.as_ref().filter(|target| !is_unused(target)) {
                    let slot = self.slot(Some(target.scalar()?), true)?;
                    self.steps.push(SkimStep::Load { slot, place: self.width as isize });
                }
                self.width += 1;
            }
            Action::Assert(_) | Action::If(..) => {
                let only_checks = |inner: &Instruction| matches!(inner.action, Action::Assert(_) | Action::If(..));
                visit(std::slice::from_ref(command))
                    .all(|inner| only_checks(inner) && inner.inputs().all(is_scalar))
                    .then_some(())?;
            }
            Action::Set(target, value) if !is_inner => {
                let (a, b, shift) = match (value.shifted(), &value.form, &value.operands[..]) {
                    (Some((a, shift)), ..) => (a, None, shift),
                    (_, Form::Arithmetic(Operator::Add), [a, b]) => (Some(a.scalar()?), Some(b.scalar()?), 0),
                    _ => return None,
                };
                let slot = self.slot(Some(target.scalar()?), true)?;
                let a = self.slot(a, false)?;
                let b = self.slot(b, false)?;
                self.steps.push(SkimStep::Add { slot, a, b, shift });
            }
            Action::Loop(inner) if !is_inner => self.add_loop(inner, is_read, indices)?,
            _ => return None,
        }
        Some(())
    }

    /// Adds an inner loop. Only the variables that its last round sets matter afterwards.
    fn add_loop(&mut self, inner: &Loop, is_read: &[bool], indices: &[Option<Name>]) -> Option<()> {
        let (count, shift) = inner.limit.shifted()?;
        let slot = self.slot(count, false)?;
        let outer_width = std::mem::take(&mut self.width);
        let first = self.steps.len();
        let index = inner.index.as_ref().map_or(Some(None), |index| index.scalar().map(Some))?;
        let changes = Vec::from_iter(inner.body.iter().flat_map(Instruction::changes));
        let indices = [indices, &[index]].concat();
        inner.body.iter().try_for_each(|command| self.add(command, is_read, &indices, true))?;
        let separator = inner.separator.len();
        let is_plain = inner.separator.iter().all(|command| matches!(command.action, Action::Blank(_)));
        let is_steady = !changes.iter().any(|&name| Some(name) == index) && (index != count || index.is_none());
        (is_plain && is_steady && self.width > 0).then_some(())?;

        let loads = self.steps.split_off(first);
        let least = i64::from(!loads.is_empty());
        self.steps.push(SkimStep::Skip { slot, shift, least, width: self.width + separator, separator });
        if index.is_some_and(|index| is_read[index]) {
            let step = SkimStep::Add { slot: self.slot(index, true)?, a: slot, b: 0, shift };
            self.steps.push(step);
        }
        let back = outer_width as isize - self.width as isize;
        self.steps.extend(loads.into_iter().map(|step| match step {
            SkimStep::Load { slot, place } => SkimStep::Load { slot, place: place + back },
            other => other,
        }));
        self.width = outer_width;
        Some(())
    }

    /// Returns the place after the round that starts at `at`.
    #[inline(always)]
    fn round(&self, slots: &mut Slots, values: &[i64], mut at: usize) -> Option<usize> {
        for &step in &self.steps {
            match step {
                SkimStep::Load { slot, place } => {
                    slots[slot % SLOTS] = *values.get(at.wrapping_add_signed(place) / 2)?
                }
                SkimStep::Add { slot, a, b, shift } => {
                    let a = slots[a % SLOTS];
                    let b = slots[b % SLOTS];
                    let sum = a.checked_add(b)?.checked_add(shift)?;
                    slots[slot % SLOTS] = (a != BOXED && b != BOXED && sum != BOXED).then_some(sum)?;
                }
                SkimStep::Skip { slot, shift, least, width, separator } => {
                    let count = Some(slots[slot % SLOTS]).filter(|&count| count != BOXED)?.checked_add(shift)?;
                    (least..=0xffff_ffff).contains(&count).then_some(())?;
                    at += (count as usize * width).saturating_sub(separator);
                }
            }
        }
        Some(at + self.width).filter(|&end| end < 2 * values.len())
    }

    /// Passes up to `most` rounds from `at` on, while they are whole and `accepts` takes their slots and places.
    /// Returns their count, their end and the slots after them.
    #[inline(always)]
    pub fn pass(
        &self,
        mut slots: Slots,
        values: &[i64],
        mut at: usize,
        most: usize,
        mut accepts: impl FnMut(&Slots, usize, usize) -> bool,
    ) -> (usize, usize, Slots) {
        let mut rounds = 0;
        let mut kept = slots;
        while rounds < most
            && let Some(end) = self.round(&mut slots, values, at)
            && accepts(&slots, at, end)
        {
            (rounds, at, kept) = (rounds + 1, end, slots);
        }
        (rounds, at, kept)
    }
}
