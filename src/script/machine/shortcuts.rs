//! Taking many rounds of a loop at once, as [`rows`](super::rows), [`skim`](super::skim) and [`stencil`](super::stencil) have planned.

use super::code::Shortcut;
use super::interpreter::{Interpreter, View};
use super::ops::IntegerRead;
use super::rows::{RowLoop, TILE, extremes_of_few, tile_extremes, widen};
use super::skim::{SLOTS, Share, Skim, SkimStep, Slots};
use super::stencil::{CaseShape, KEYS, LANES, RoundPart, Shifted, Stencil, StencilBlock, Stencils};
use crate::engine::Kernel;
use crate::script::language::{BOXED, Name};

/// Sharing fewer places than this with another thread is not worth a copy of the registers.
const LEAST_SHARED: usize = 1024;

impl Interpreter<'_> {
    /// Takes the rounds that `view` holds, unless one may be wrong. True if they end the loop.
    #[inline(always)]
    pub(super) fn take_rows(&mut self, shortcut: &Shortcut, rows: &RowLoop, view: &View<'_>, at: &mut usize) -> bool {
        let width = rows.columns.len();
        let room = 2 * view.values.len() - *at;
        let left = self.rounds_to_skim(shortcut) + 1;
        let is_last = left < room && 2 * width * left - rows.shortfall <= room;
        // Some text is left, so that a loop which runs to the end of the file has another round.
        let count = if is_last { left } else { room.saturating_sub(1) / (2 * width) };
        if count == 0 || *at % 2 != rows.parity || *at < self.rows_from {
            return false;
        }
        let end = *at + 2 * width * count - if is_last { rows.shortfall } else { 0 };
        let values = &view.values[at.div_ceil(2)..][..width * count];
        let is_right = rows.blanks_are_right(&view.integers.ends_line, *at / 2, end / 2)
            && match rows.columns[..] {
                [column] if count <= 32 => {
                    let extremes =
                        if count <= 4 { extremes_of_few(values) } else { values.iter().fold([values[0]; 2], widen) };
                    self.admit(column, extremes)
                }
                _ => self.admit_columns(&rows.columns, values, view.integers.kernel),
            };
        if !is_right {
            self.rows_from = end;
            return false;
        }
        for (column, &value) in rows.columns.iter().zip(&values[values.len() - width..]) {
            self.registers.small[column.to as usize] = value;
        }
        self.count_rounds(shortcut, count);
        *at = end;
        is_last
    }

    fn admit_columns(&mut self, columns: &[IntegerRead], values: &[i64], kernel: Kernel) -> bool {
        const NONE: [i64; 2] = [i64::MAX, i64::MIN];
        let width = columns.len();
        if values.len() < 2 * TILE {
            let extremes = |place: usize| values[place..].iter().step_by(width).fold(NONE, widen);
            return columns.iter().enumerate().all(|(place, &column)| self.admit(column, extremes(place)));
        }
        let len = 4 * width * (32 / width).max(1);
        let [least, most] = tile_extremes(kernel, values, len);
        columns.iter().enumerate().all(|(place, &column)| {
            let own = (place..len).step_by(width).flat_map(|at| [&least[at], &most[at]]);
            self.admit(column, own.fold(NONE, widen))
        })
    }

    /// The rounds that are left, apart from the last, which the machine runs itself so that it leaves the loop.
    pub(super) fn rounds_to_skim(&self, shortcut: &Shortcut) -> usize {
        (self.small(shortcut.counter + 1) - self.small(shortcut.counter) - 1) as usize
    }

    pub(super) fn slots(&self, skim: &Skim) -> Slots {
        let mut slots = [0; SLOTS];
        slots[1..].iter_mut().zip(&skim.variables).for_each(|(slot, &(name, _))| *slot = self.registers.small[name]);
        slots
    }

    /// Counts `rounds` as done, with `slots` as they left them.
    pub(super) fn skip_rounds(&mut self, shortcut: &Shortcut, skim: &Skim, rounds: usize, slots: &Slots) {
        for (&(name, _), value) in skim.variables.iter().zip(&slots[1..]).filter(|((_, is_set), _)| *is_set) {
            self.registers.small[name] = *value;
        }
        self.count_rounds(shortcut, rounds);
    }

    pub(super) fn count_rounds(&mut self, shortcut: &Shortcut, rounds: usize) {
        self.registers.small[shortcut.counter as usize] += rounds as i64;
        self.registers.small[shortcut.index as usize] = self.small(shortcut.counter);
    }

    /// Passes over the whole rounds that `values` hold from `start` on, but for the loop's last. Returns the new place.
    #[inline(never)]
    pub(super) fn share(&mut self, shortcut: &Shortcut, values: &[i64], address: usize, start: usize) -> usize {
        let Some(skim) = &shortcut.skim else { return start };
        let most = self.rounds_to_skim(shortcut).min((2 * values.len() - start).saturating_sub(1) / skim.width);
        let is_even = skim.steps.iter().all(|step| matches!(step, SkimStep::Load { .. }));
        if most == 0 || is_even && most * skim.width < LEAST_SHARED {
            return start;
        }
        // If all rounds are alike, only the last one matters.
        let leap = if is_even { most - 1 } else { 0 };
        let (rounds, at, slots) =
            skim.pass(self.slots(skim), values, start + leap * skim.width, most - leap, |_, _, _| true);
        if at - start < LEAST_SHARED.max(2 * self.registers.small.len()) {
            self.shares_from = at;
            return start;
        }
        self.shares.push(Share { address, registers: self.registers.clone(), places: start..at });
        self.skip_rounds(shortcut, skim, leap + rounds, &slots);
        at
    }
}

/// A case with more numbers than this gets no stencil, and is shared among threads instead.
const MOST_NUMBERS: usize = 120;

const STENCILS: usize = 256;

/// A stencil is rebuilt after this many cases have not fitted it.
const MISFITS: u32 = 8;

/// Each case that fits adds 1 to the credit, and each that does not takes 4. With none left, no more are tried.
const CREDIT: i64 = 1 << 16;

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
            let lane = self.places / 2 % LANES;
            let is_blank_next = self.places % 2 == 1;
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
    /// Takes cases from `start` on, while they fit. Returns the new place, and whether the next one is to be run here.
    #[inline(never)]
    pub fn take_cases(&mut self, shortcut: &Shortcut, view: &View<'_>, address: usize, start: usize) -> (usize, bool) {
        let (Some(skim), Some(shape)) = (&shortcut.skim, &shortcut.cases) else { return (start, false) };
        if self.stencils.owner != address {
            self.stencils = Stencils { owner: address, all: vec![Stencil::default(); STENCILS], credit: CREDIT };
        }
        if self.stencils.credit <= 0 || start % 2 == 1 {
            return (start, false);
        }
        let all = &self.stencils.all;
        let most = self.rounds_to_skim(shortcut);
        let place = |keys: [i64; KEYS]| keys[0].wrapping_add(keys[1].wrapping_mul(23)) as usize % STENCILS;
        let mut misfit = None;
        let (rounds, end, slots) = view.integers.kernel.enable(
            #[inline(always)]
            || {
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
