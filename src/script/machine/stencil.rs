//! Checking small cases whole, where running their commands would take longer than scanning them.
//!
//! All cases with the same *keys* (their counts, and the variables in their bounds) have the same blanks
//! and bounds. A [`Stencil`] holds those for each number of such a case. It is narrowed to values that were
//! seen before, so a case that fits is legal and changes no extremes. Any other is run as usual.

use super::skim::{Skim, Slots};
use crate::engine::scan::Integers;
use crate::script::language::{Action, BOXED, Expr, Form, Instruction, Loop, Name, Relation};

pub const KEYS: usize = 2;
/// Numbers are compared this many at a time, so that there is no branch on a small count.
pub const LANES: usize = 12;

/// A variable, if there is one, plus a constant.
pub type Shifted = (Option<Name>, i64);

#[derive(Debug)]
pub enum RoundPart {
    /// `bounds` is `None` if they are constants.
    Number {
        site: usize,
        bounds: Option<[Shifted; 2]>,
    },
    Blank(u8),
    Loop {
        count: Shifted,
        body: Vec<RoundPart>,
        separator: Vec<RoundPart>,
    },
}

/// What a round of a loop of cases reads.
#[derive(Debug, Default)]
pub struct CaseShape {
    pub parts: Vec<RoundPart>,
    pub keys: Vec<Name>,
    /// What is asserted of the skim's slots after a round, each plus a constant.
    claims: Vec<(Relation, [(usize, i64); 2])>,
    /// The skim's slot of each key.
    pub slots: [usize; KEYS],
}

impl CaseShape {
    /// The shape of the cases of an outermost loop. `None` unless that loop holds another.
    pub fn of(repeat: &Loop, skim: &Skim, changing: &[Name]) -> Option<Self> {
        let round = || repeat.body.iter().chain(&repeat.separator);
        let mut shape = Self::default();
        let mut known = Vec::new();
        for (at, command) in round().enumerate() {
            if let Action::Assert(test) = &command.action {
                let later = Vec::from_iter(round().skip(at).flat_map(Instruction::changes));
                test.names().all(|name| !later.contains(&name)).then_some(())?;
                test.joined_by(&Form::And).into_iter().try_for_each(|claim| shape.add_claim(claim, skim))?;
                continue;
            }
            let part = shape.part(command, changing, &known)?;
            shape.parts.extend(part);
            if let Action::Read(read) = &command.action {
                let is_set_once = |name: &Name| round().filter(|other| other.changes().contains(name)).count() == 1;
                known.extend(read.target.as_ref().and_then(Expr::scalar).filter(is_set_once));
            }
        }
        for (at, &key) in shape.keys.iter().enumerate() {
            *shape.slots.get_mut(at)? = skim.slot_of(key)?;
        }
        shape.parts.iter().any(|part| matches!(part, RoundPart::Loop { .. })).then_some(shape)
    }

    fn add_claim(&mut self, claim: &Expr, skim: &Skim) -> Option<()> {
        let (&Form::Compare(relation), [a, b]) = (&claim.form, &claim.operands[..]) else { return None };
        let side = |side: &Expr| {
            let (name, shift) = side.shifted()?;
            Some((name.map_or(Some(0), |name| skim.slot_of(name))?, shift))
        };
        self.claims.push((relation, [side(a)?, side(b)?]));
        Some(())
    }

    #[inline(always)]
    pub fn claims_hold(&self, slots: &Slots) -> bool {
        let side = |(slot, shift): (usize, i64)| Some(slots[slot]).filter(|&base| base != BOXED)?.checked_add(shift);
        self.claims
            .iter()
            .all(|&(relation, [a, b])| side(a).zip(side(b)).is_some_and(|(a, b)| relation.holds(a.cmp(&b))))
    }

    /// Of the `changing` variables, only those that are `known` by now may be keys.
    fn term(&mut self, expr: &Expr, changing: &[Name], known: &[Name]) -> Option<Shifted> {
        let (name, shift) = expr.shifted()?;
        if let Some(key) = name.filter(|name| changing.contains(name) && !self.keys.contains(name)) {
            self.keys.push(known.contains(&key).then_some(key)?);
        }
        Some((name, shift))
    }

    fn part(&mut self, command: &Instruction, changing: &[Name], known: &[Name]) -> Option<Option<RoundPart>> {
        Some(Some(match &command.action {
            Action::Set(..) => return Some(None),
            Action::Blank(byte) => RoundPart::Blank(*byte),
            Action::Read(read) if read.arguments.iter().all(|bound| bound.constant().is_some()) => {
                RoundPart::Number { site: read.id, bounds: None }
            }
            Action::Read(read) => {
                let [low, high] = [0, 1].map(|side| self.term(&read.arguments[side], changing, known));
                RoundPart::Number { site: read.id, bounds: Some([low?, high?]) }
            }
            Action::Loop(inner) => {
                let [body, separator] = [&inner.body, &inner.separator].map(|block| {
                    block.iter().map(|command| self.part(command, changing, known)?).collect::<Option<Vec<_>>>()
                });
                RoundPart::Loop { count: self.term(&inner.limit, changing, known)?, body: body?, separator: separator? }
            }
            _ => return None,
        }))
    }
}

/// The bounds and blanks of some consecutive numbers of a case.
#[derive(Debug, Clone, Default)]
pub struct StencilBlock {
    pub least: [i64; LANES],
    pub most: [i64; LANES],
    /// All ones in the lanes that are in the case.
    pub used: [i64; LANES],
    /// A bit for each blank that is in the case, and for each that is a line break.
    pub blanks: u64,
    pub breaks: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Stencil {
    pub keys: [i64; KEYS],
    /// If this is empty, no case fits.
    pub blocks: Vec<StencilBlock>,
    pub misfits: u32,
}

impl Stencil {
    #[inline(always)]
    pub fn fits(&self, integers: &Integers, mut first: usize) -> bool {
        let mut wrong = 0;
        let mut signs = [0; 4];
        for block in &self.blocks {
            let values: &[i64; LANES] = integers.padded()[first..].first_chunk().expect("the values are padded");
            // Negative outside the range. Signs are gathered in fewer instructions than comparisons are.
            let room = |at: usize| values[at].wrapping_sub(block.least[at]) | block.most[at].wrapping_sub(values[at]);
            for at in 0..LANES {
                signs[at % 4] |= room(at) & block.used[at];
            }
            wrong |= (integers.ends_line.window(first) ^ block.breaks) & block.blanks;
            first += LANES;
        }
        // Kept apart until here, or the compiler would use no vectors.
        let [a, b, c, d] = std::hint::black_box(signs);
        wrong == 0 && a | b | c | d >= 0 && !self.blocks.is_empty()
    }
}

/// The stencils of a loop, each at a place that its keys decide.
#[derive(Debug, Default)]
pub struct Stencils {
    /// The address of that loop.
    pub owner: usize,
    pub all: Vec<Stencil>,
    pub credit: i64,
}

impl Stencils {
    /// No stencils, for a machine that runs too few rounds of the loop at `address` to gain by them.
    pub fn none_for(address: usize) -> Self {
        Self { owner: address, ..Self::default() }
    }
}
