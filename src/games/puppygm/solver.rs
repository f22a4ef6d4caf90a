//! Naming the winners, on the engine: four cases at a time, from their eight parities.

use std::ops::Range;

use super::{Puppygm, name, winner};
use crate::engine::scan::Bits;
use crate::engine::{Layout, Problem, Workspace};
use crate::games::player::Player;

const LINE: usize = 6;
/// Four lines, padded to a whole vector.
const PADDED: usize = 32;

#[repr(align(32))]
struct FourLines([[u8; PADDED]; 256]);

/// The answers to four cases, for each choice of which of their stacks are odd.
static FOUR_LINES: FourLines = {
    let mut table = [[b'\n'; PADDED]; 256];
    let mut entry = 0;
    while entry < 256 * 4 {
        let odd = entry / 4;
        let case = entry % 4;
        let name = name(if odd >> (2 * case) & 3 == 3 { Player::Second } else { Player::First }).as_bytes();
        table[odd].split_at_mut(LINE * case).1.split_at_mut(LINE - 1).0.copy_from_slice(name);
        entry += 1;
    }
    FourLines(table)
};

impl Problem for Puppygm {
    const LAYOUT: Layout = Layout::Fixed(2);
    const PARITIES_ONLY: bool = true;
    type Scratch = ();

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, ()>) {
        work.answers.word(name(winner(piles[0], piles[1])));
    }

    fn solve_parities(&self, odd: &Bits, range: Range<usize>, work: &mut Workspace<'_, ()>) {
        const STEP: usize = Bits::WINDOW / 2 * LINE;
        let len = range.len() / 2 * LINE;
        let room = work.answers.room(len + STEP + PADDED);
        work.kernel.enable(
            #[inline(always)]
            || {
                for step in 0..range.len().div_ceil(Bits::WINDOW) {
                    let parities = odd.window(range.start + step * Bits::WINDOW).to_le_bytes();
                    let room = &mut room[step * STEP..][..STEP + PADDED];
                    for four in 0..Bits::WINDOW / 8 {
                        room[4 * LINE * four..][..PADDED].copy_from_slice(&FOUR_LINES.0[usize::from(parities[four])]);
                    }
                }
            },
        );
        work.answers.advance(len);
    }
}
