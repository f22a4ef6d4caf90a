//! Cases that are held in memory, to and from their text.

use std::ops::RangeInclusive;

use super::Game;
use super::mistakes::Test;
use crate::engine::cases::read_cases;
use crate::engine::{Answers, Error, Input, Layout};

/// The piles of a case that a message shows.
const SHOWN: usize = 12;

impl Game {
    /// `test` in the exact layout.
    pub fn text(&self, test: &[Vec<u64>]) -> Vec<u8> {
        let mut text = Answers::default();
        text.number(test.len() as u64);
        for piles in test {
            self.limits.layout.header(piles.len() as u64).into_iter().for_each(|header| text.number(header));
            for (place, &pile) in piles.iter().enumerate() {
                text.number_then(pile, if place + 1 == piles.len() { b'\n' } else { b' ' });
            }
        }
        text.text().to_vec()
    }

    /// The cases of a test that is known to be legal.
    pub fn cases(&self, text: &[u8]) -> Test {
        let mut test = Vec::new();
        let read = read_whole_cases(self.limits.layout, Input::bytes(text), 1..=u64::MAX, |case| test.push(case));
        read.map(|_| test).expect("it is legal")
    }
}

/// Passes the piles of the `wanted` cases to `each`. Returns `T`.
pub fn read_whole_cases(
    layout: Layout,
    input: Input<'_>,
    wanted: RangeInclusive<u64>,
    mut each: impl FnMut(Vec<u64>),
) -> Result<u64, Error> {
    let mut case = Vec::new();
    read_cases(input, layout, wanted, |_, part, piles| {
        case.extend_from_slice(piles);
        if part.is_last() {
            each(std::mem::take(&mut case));
        }
    })
}

/// `piles` with spaces between them, and only the first few if there are many.
pub fn list_piles(piles: &[u64]) -> String {
    let shown: Vec<String> = piles.iter().take(SHOWN).map(u64::to_string).collect();
    shown.join(" ") + if piles.len() > SHOWN { " ..." } else { "" }
}

/// The start of each of `cases`, which count from 1 and rise, as far as they can be read.
pub fn show_cases(layout: Layout, input: Input<'_>, cases: &[u64]) -> Vec<String> {
    let Some((&first, &last)) = cases.first().zip(cases.last()) else { return Vec::new() };
    let mut shown = Vec::new();
    let mut start = Vec::new();
    let _ = read_cases(input, layout, first..=last, |case, part, piles| {
        if cases.get(shown.len()) == Some(&case) {
            // One more than is shown, so that the cut is marked.
            start.extend(piles.iter().take(SHOWN + 1 - start.len()));
            if part.is_last() {
                let header = layout.header(part.piles).map(|piles| format!("N = {piles}: "));
                shown.push(header.unwrap_or_default() + &list_piles(&std::mem::take(&mut start)));
            }
        }
    });
    shown
}
