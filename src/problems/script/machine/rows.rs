//! Checking many rounds of a loop at once, where a round is a row of integers with steady bounds.
//!
//! The line ends must follow a pattern, which is compared a word at a time. Of each column, only the
//! least and the greatest value need to be within its bounds.

use super::code::{IntegerRead, Shortcut};
use super::{Interpreter, View};
use crate::Kernel;
use crate::engine::scan::Bits;
use crate::problems::script::language::RowShape;

/// The most numbers whose extremes are kept side by side: whole rows, and whole vectors.
const TILE: usize = 4 * RowLoop::WIDEST;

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
}

impl RowLoop {
    pub const WIDEST: usize = Bits::WINDOW;

    pub fn new(columns: Vec<IntegerRead>, row: &RowShape<'_>) -> Self {
        let period = Self::WIDEST / columns.len() * columns.len();
        let ends_line = row.blanks.iter().cycle().map(|&blank| u64::from(blank == b'\n'));
        let pattern = (0..period).zip(ends_line).fold(0, |pattern, (at, bit)| pattern | bit << at);
        Self { columns, pattern, period, parity: row.starts_with_blank.into(), shortfall: row.has_separator.into() }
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

/// The extremes of up to four values, with no branch on how many there are.
#[inline(always)]
fn extremes_of_few(values: &[i64]) -> [i64; 2] {
    let last = values.len() - 1;
    widen(widen(widen([values[0]; 2], &values[last / 2]), &values[values.len() / 2]), &values[last])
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
    /// Takes the rounds that `view` holds, unless one may be wrong. True if they end the loop.
    #[inline(always)]
    pub(super) fn take_rows(&mut self, shortcut: &Shortcut, rows: &RowLoop, view: &View<'_>, at: &mut usize) -> bool {
        let (width, room, left) = (rows.columns.len(), 2 * view.values.len() - *at, self.rounds_to_skim(shortcut) + 1);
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
}
