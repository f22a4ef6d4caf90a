//! Checking many rounds of a loop at once, where a round is a row of integers with steady bounds.
//!
//! The line ends must follow a pattern, which is compared a word at a time. Of each column, only the
//! least and the greatest value need to be within its bounds.

use std::array::from_fn;

use super::code::{IntegerRead, Shortcut};
use super::{Interpreter, View};
use crate::Kernel;
use crate::engine::scan::Bits;
use crate::problems::script::language::RowShape;

/// The most numbers whose extremes are kept side by side: whole rows, and whole vectors.
const TILE: usize = 4 * RowLoop::WIDEST;
/// A short loop's numbers are looked at this many at a time, so that there is no branch on their count.
const HANDFUL: usize = 12;

/// For each count of numbers, all ones at those of them that are in one column.
type ColumnMasks = [[i64; HANDFUL]; HANDFUL + 1];

#[derive(Debug)]
pub struct RowLoop {
    columns: Vec<IntegerRead>,
    /// Which blanks are line breaks, over `period` of them.
    pattern: u64,
    period: usize,
    /// 1 if a row starts with a blank, and else 0.
    parity: usize,
    /// 1 if the last row lacks its last blank.
    shortfall: usize,
    /// The numbers of the whole rows that fit in a handful, and the masks of each column.
    stride: usize,
    masks: Vec<ColumnMasks>,
}

impl RowLoop {
    pub const WIDEST: usize = Bits::WINDOW;

    pub fn new(columns: Vec<IntegerRead>, row: &RowShape<'_>) -> Self {
        let period = Self::WIDEST / columns.len() * columns.len();
        let ends_line = row.blanks.iter().cycle().map(|&blank| u64::from(blank == b'\n'));
        let pattern = (0..period).zip(ends_line).fold(0, |pattern, (at, bit)| pattern | bit << at);
        let (width, parity, shortfall) = (columns.len(), row.starts_with_blank.into(), row.has_separator.into());
        let masks = |column: usize| from_fn(|len| from_fn(|at| -i64::from(at < len && at % width == column)));
        let (stride, masks) = (HANDFUL / width * width, (0..width.min(HANDFUL)).map(masks).collect());
        Self { columns, pattern, period, parity, shortfall, stride, masks }
    }

    #[inline(always)]
    fn blanks_are_right(&self, ends_line: &Bits, mut from: usize, to: usize) -> bool {
        let mut wrong = 0;
        while to - from > self.period {
            wrong |= (ends_line.window(from) ^ self.pattern) & ((1 << self.period) - 1);
            from += self.period;
        }
        wrong | (ends_line.window(from) ^ self.pattern) & ((1 << (to - from)) - 1) == 0
    }
}

#[inline(always)]
fn widen([least, most]: [i64; 2], &value: &i64) -> [i64; 2] {
    [least.min(value), most.max(value)]
}

/// Negative if one of the `values` that `mask` picks may be outside the range.
#[inline(always)]
fn strays(values: &[i64; HANDFUL], mask: &[i64; HANDFUL], [low, high]: [i64; 2]) -> i64 {
    // Unlike a comparison of 64 bits, this fits the vectors that every processor has.
    let outside = |at: usize| (values[at].wrapping_sub(low) | high.wrapping_sub(values[at])) & mask[at];
    (0..HANDFUL).fold(0, |any, at| any | outside(at)) | -i64::from(low > high)
}

/// The least and the greatest at each place of `values`, when they are cut into tiles of `len`.
#[inline(never)]
fn tile_extremes(kernel: Kernel, values: &[i64], len: usize) -> [[i64; TILE]; 2] {
    kernel.enable(
        #[inline(always)]
        |_| {
            let (mut least, mut most) = ([i64::MAX; TILE], [i64::MIN; TILE]);
            for tile in values.chunks(len) {
                for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(tile) {
                    (*least, *most) = (value.min(*least), value.max(*most));
                }
            }
            [least, most]
        },
    )
}

impl Interpreter<'_> {
    /// Takes the rounds that `view` holds, unless one may be wrong. Gives whether they end the loop, and their end.
    #[inline(never)]
    pub(super) fn take_rows(
        &mut self,
        shortcut: &Shortcut,
        rows: &RowLoop,
        view: &View<'_>,
        at: usize,
    ) -> (bool, usize) {
        let (width, room, done) = (rows.columns.len(), 2 * view.values.len() - at, self.small(shortcut.counter));
        let left = (self.small(shortcut.counter + 1) - done) as usize;
        let is_last = left < room && 2 * width * left - rows.shortfall <= room;
        // Some text is left, so that a loop which runs to the end of the file has another round.
        let count = if is_last { left } else { room.saturating_sub(1) / (2 * width) };
        if count == 0 || at % 2 != rows.parity || at < self.rows_from {
            return (false, at);
        }
        let end = at + 2 * width * count - if is_last { rows.shortfall } else { 0 };
        let values = &view.values[at.div_ceil(2)..][..width * count];
        if !rows.blanks_are_right(&view.integers.ends_line, at / 2, end / 2)
            || !self.admit_columns(&rows.columns, values, view.integers.kernel)
        {
            self.rows_from = end;
            return (false, at);
        }
        for (column, &value) in rows.columns.iter().zip(&values[values.len() - width..]) {
            self.registers.small[column.to as usize] = value;
        }
        self.set_rounds(shortcut, done + count as i64);
        (is_last, end)
    }

    /// Takes the rest of a short loop, if it holds nothing new. Most of a test's many small cases hold nothing new.
    #[inline(always)]
    pub(super) fn take_few_rows(
        &mut self,
        shortcut: &Shortcut,
        rows: &RowLoop,
        view: &View<'_>,
        at: &mut usize,
    ) -> bool {
        let (width, count) = (rows.columns.len(), self.small(shortcut.counter + 1));
        let len = ((count - self.small(shortcut.counter)) as usize).min(RowLoop::WIDEST + 1) * width;
        let (first, end) = (at.div_ceil(2), *at + 2 * len - rows.shortfall);
        if len > rows.period || rows.stride == 0 || *at % 2 != rows.parity || end > 2 * view.values.len() {
            return false;
        }
        let (values, mut doubts) = (&view.integers.padded()[first..], 0);
        for (&column, masks) in rows.columns.iter().zip(&rows.masks) {
            let (known, mut from) = (self.known_range(column), 0);
            while from < len {
                let handful = values[from..].first_chunk().expect("the values are padded");
                doubts |= strays(handful, &masks[rows.stride.min(len - from)], known);
                from += rows.stride;
            }
        }
        if doubts < 0 || !rows.blanks_are_right(&view.integers.ends_line, *at / 2, end / 2) {
            return false;
        }
        for (column, &value) in rows.columns.iter().zip(&values[len - width..]) {
            self.registers.small[column.to as usize] = value;
        }
        self.set_rounds(shortcut, count);
        *at = end;
        true
    }

    #[inline(always)]
    pub(super) fn set_rounds(&mut self, shortcut: &Shortcut, done: i64) {
        self.registers.small[shortcut.counter as usize] = done;
        self.registers.small[shortcut.index as usize] = done;
    }

    fn admit_columns(&mut self, columns: &[IntegerRead], values: &[i64], kernel: Kernel) -> bool {
        const NONE: [i64; 2] = [i64::MAX, i64::MIN];
        let width = columns.len();
        if values.len() < TILE / 2 {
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
}
