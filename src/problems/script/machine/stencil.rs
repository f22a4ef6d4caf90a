//! Checking small cases whole, where running their commands would take longer than scanning them.
//!
//! All cases with the same *keys* (their counts, and the variables in their bounds) have the same blanks
//! and bounds. A [`Stencil`] holds those for each number of such a case. It is narrowed to values that were
//! seen before, so a case that fits is legal and changes no extremes. Any other is run as usual.

use super::code::Shortcut;
use super::skim::{Skim, Slots};
use super::{Interpreter, View};
use crate::engine::scan::Integers;
use crate::problems::script::language::{Action, BOXED, Expr, Form, Instruction, Loop, Name, Relation};

const KEYS: usize = 2;
/// Numbers are compared this many at a time, so that there is no branch on a small count.
const LANES: usize = 12;
/// Longer cases are shared among threads.
const MOST_NUMBERS: usize = if cfg!(test) { 30 } else { 120 };
const STENCILS: usize = 256;
/// A stencil is cut anew after so many cases have not fitted it.
const MISFITS: u32 = if cfg!(test) { 1 } else { 8 };
/// Each case that fits adds 1 to the credit, and each that does not takes 4. With none left, no more are tried.
const CREDIT: i64 = 1 << 16;

/// A variable, if there is one, plus a constant.
type Shifted = (Option<Name>, i64);

#[derive(Debug)]
enum RoundPart {
    /// It has no `bounds` if they are constants.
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
    parts: Vec<RoundPart>,
    keys: Vec<Name>,
    /// What is asserted of the skim's slots after a round, each plus a constant.
    claims: Vec<(Relation, [(usize, i64); 2])>,
    /// The skim's slot of each key.
    slots: [usize; KEYS],
}

impl CaseShape {
    /// For a loop that is run once and holds another.
    pub fn of(repeat: &Loop, skim: &Skim, changing: &[Name]) -> Option<Self> {
        let round = || repeat.body.iter().chain(&repeat.separator);
        let (mut shape, mut known) = (Self::default(), Vec::new());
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
    fn claims_hold(&self, slots: &Slots) -> bool {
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

/// What some numbers in a row may be.
#[derive(Debug, Clone, Default)]
struct StencilBlock {
    least: [i64; LANES],
    most: [i64; LANES],
    /// All ones in the lanes that are in the case.
    used: [i64; LANES],
    /// A bit for each blank that is in the case, and for each that is a line break.
    blanks: u64,
    breaks: u64,
}

#[derive(Debug, Clone, Default)]
struct Stencil {
    keys: [i64; KEYS],
    /// With none, no case fits.
    blocks: Vec<StencilBlock>,
    misfits: u32,
}

impl Stencil {
    #[inline(always)]
    fn fits(&self, integers: &Integers, mut first: usize) -> bool {
        let (mut wrong, mut signs) = (0, [0; 4]);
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
    owner: usize,
    all: Vec<Stencil>,
    credit: i64,
}

impl Stencils {
    /// For a machine that runs too little of the loop at `address` to gain by them.
    pub fn none_for(address: usize) -> Self {
        Self { owner: address, ..Self::default() }
    }
}

/// Draws up the stencil for some keys.
struct StencilCutter<'a, 'p> {
    machine: &'a Interpreter<'p>,
    shape: &'a CaseShape,
    keys: [i64; KEYS],
    blocks: Vec<StencilBlock>,
    /// The numbers and blanks so far.
    places: usize,
}

impl StencilCutter<'_, '_> {
    fn value(&self, (name, shift): Shifted) -> Option<i64> {
        let key = |name: Name| self.shape.keys.iter().position(|&key| key == name).map(|at| self.keys[at]);
        let base = name.map_or(0, |name| key(name).unwrap_or(self.machine.registers.small[name]));
        base.checked_add(shift).filter(|_| base != BOXED)
    }

    /// `None` if numbers and blanks do not take turns, or if no value is known to be legal for one.
    fn add(&mut self, parts: &[RoundPart]) -> Option<()> {
        for part in parts {
            let (lane, is_blank_next) = (self.places / 2 % LANES, self.places % 2 == 1);
            match part {
                RoundPart::Number { site, bounds } if !is_blank_next => {
                    let bounds =
                        bounds.map_or(Some(None), |[low, high]| Some(Some([self.value(low)?, self.value(high)?])));
                    let [least, most] = self.machine.extremes[*site].known(bounds?)?;
                    self.blocks.resize(self.places / 2 / LANES + 1, StencilBlock::default());
                    let block = self.blocks.last_mut()?;
                    (block.least[lane], block.most[lane], block.used[lane]) = (least, most, -1);
                }
                RoundPart::Blank(byte) if is_blank_next => {
                    let block = self.blocks.last_mut()?;
                    block.blanks |= 1 << lane;
                    block.breaks |= u64::from(*byte == b'\n') << lane;
                }
                RoundPart::Loop { count, body, separator } => {
                    for round in 0..self.value(*count)? {
                        self.add(if round > 0 { separator } else { &[] })?;
                        self.add(body)?;
                    }
                    continue;
                }
                _ => return None,
            }
            self.places += 1;
        }
        Some(())
    }
}

impl Interpreter<'_> {
    /// Takes cases from `start` on, while they fit. Gives the new place, and whether the next one is to be run here.
    #[inline(never)]
    pub(super) fn take_cases(
        &mut self,
        shortcut: &Shortcut,
        view: &View<'_>,
        address: usize,
        start: usize,
    ) -> (usize, bool) {
        let (Some(skim), Some(shape)) = (&shortcut.skim, &shortcut.cases) else { return (start, false) };
        if self.stencils.owner != address {
            self.stencils = Stencils { owner: address, all: vec![Stencil::default(); STENCILS], credit: CREDIT };
        }
        if self.stencils.credit <= 0 || start % 2 == 1 {
            return (start, false);
        }
        let (all, most) = (&self.stencils.all, self.rounds_to_skim(shortcut));
        let place = |keys: [i64; KEYS]| keys[0].wrapping_add(keys[1].wrapping_mul(23)) as usize % STENCILS;
        let mut misfit = None;
        let (rounds, end, slots) = view.integers.kernel.enable(
            #[inline(always)]
            |_| {
                skim.pass(
                    self.slots(skim),
                    view.values,
                    start,
                    most,
                    #[inline(always)]
                    |slots: &Slots, at, end| {
                        let keys = [slots[shape.slots[0] % slots.len()], slots[shape.slots[1] % slots.len()]];
                        let stencil = &all[place(keys)];
                        let fits = stencil.keys[0] == keys[0]
                            && stencil.keys[1] == keys[1]
                            && stencil.fits(view.integers, at / 2)
                            && shape.claims_hold(slots);
                        if !fits && end - at <= 2 * MOST_NUMBERS {
                            misfit = Some((keys, end - at));
                        }
                        fits
                    },
                )
            },
        );
        self.skip_rounds(shortcut, skim, rounds, &slots);

        self.stencils.credit += rounds as i64 - 4 * i64::from(misfit.is_some());
        if let Some((keys, places)) = misfit {
            self.stencils.all[place(keys)].misfits += 1;
            if self.stencils.all[place(keys)].misfits >= MISFITS {
                let mut cutter = StencilCutter { machine: self, shape, keys, blocks: Vec::new(), places: 0 };
                let is_whole = cutter.add(&shape.parts).is_some() && cutter.places == places && places % 2 == 0;
                let blocks = if is_whole { cutter.blocks } else { Vec::new() };
                self.stencils.all[place(keys)] = Stencil { keys, blocks, misfits: 0 };
            }
        }
        (end, misfit.is_some())
    }
}
