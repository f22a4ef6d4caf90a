//! Checking many rounds of a loop at once, where a round is a row of integers with steady bounds.
//!
//! The line ends must follow a pattern, which is compared a word at a time. Of each column, only the
//! least and the greatest value need to be within its bounds.

use super::ops::IntegerRead;
use crate::engine::Kernel;
use crate::engine::scan::Bits;
use crate::script::language::RowShape;

/// The most numbers whose extremes are kept side by side: whole rows, and whole vectors.
pub const TILE: usize = 4 * RowLoop::WIDEST;

#[derive(Debug)]
pub struct RowLoop {
    pub columns: Vec<IntegerRead>,
    /// Which blanks are line breaks, over `period` of them.
    pattern: u64,
    period: usize,
    /// 1 if a row starts with a blank, and else 0.
    pub parity: usize,
    /// 1 if the last row lacks its last blank.
    pub shortfall: usize,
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
    pub fn blanks_are_right(&self, ends_line: &Bits, mut from: usize, to: usize) -> bool {
        let mut wrong = 0;
        while to - from > self.period {
            wrong |= (ends_line.window(from) ^ self.pattern) & ((1 << self.period) - 1);
            from += self.period;
        }
        wrong | (ends_line.window(from) ^ self.pattern) & ((1 << (to - from)) - 1) == 0
    }
}

#[inline(always)]
pub fn widen([least, most]: [i64; 2], &value: &i64) -> [i64; 2] {
    [least.min(value), most.max(value)]
}

/// The extremes of up to four values, with no branch on how many there are.
#[inline(always)]
pub fn extremes_of_few(values: &[i64]) -> [i64; 2] {
    let last = values.len() - 1;
    widen(widen(widen([values[0]; 2], &values[last / 2]), &values[values.len() / 2]), &values[last])
}

/// The least and the greatest at each place of `values`, when they are cut into tiles of `len`.
#[inline(never)]
pub fn tile_extremes(kernel: Kernel, values: &[i64], len: usize) -> [[i64; TILE]; 2] {
    kernel.enable(
        #[inline(always)]
        || {
            let mut least = [i64::MAX; TILE];
            let mut most = [i64::MIN; TILE];
            for tile in values.chunks(len) {
                for ((least, most), &value) in least.iter_mut().zip(&mut most).zip(tile) {
                    (*least, *most) = (value.min(*least), value.max(*most));
                }
            }
            [least, most]
        },
    )
}
