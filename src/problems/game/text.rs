//! Cases that are held in memory, to and from their text.

use crate::engine::cases::read_cases;
use crate::problems::definition::Test;
use crate::{Answers, Input, Layout};

/// The piles of a case that a message shows.
const SHOWN: usize = 12;

/// `test` in the exact layout.
pub fn input_text(layout: Layout, test: &[Vec<u64>]) -> Vec<u8> {
    let mut text = Answers::default();
    text.number(test.len() as u64);
    for piles in test {
        layout.header(piles.len() as u64).into_iter().for_each(|header| text.number(header));
        for (place, &pile) in piles.iter().enumerate() {
            text.number_then(pile, if place + 1 == piles.len() { b'\n' } else { b' ' });
        }
    }
    text.text().to_vec()
}

/// The cases of one of the tests in `data`, which are known to be legal.
pub fn read_test(layout: Layout, text: &str) -> Test {
    let (mut test, mut case) = (Vec::new(), Vec::new());
    let read = read_cases(Input::bytes(text.as_bytes()), layout, 1..=u64::MAX, |part, piles| {
        case.extend_from_slice(piles);
        test.extend(part.is_last().then(|| std::mem::take(&mut case)));
    });
    read.map(|()| test).expect("the tests in data are legal")
}

/// `piles` with spaces between them, and only the first few if there are many.
pub fn list_piles(piles: &[u64]) -> String {
    let shown: Vec<String> = piles.iter().take(SHOWN).map(u64::to_string).collect();
    shown.join(" ") + if piles.len() > SHOWN { " ..." } else { "" }
}

/// The start of case `case`, counted from 1.
pub fn show_case(layout: Layout, input: Input<'_>, case: u64) -> Option<String> {
    let (mut len, mut first) = (None, Vec::new());
    let read = read_cases(input, layout, case..=case, |part, piles| {
        len = Some(part.piles);
        // One more than is shown, so that the cut is marked.
        first.extend(piles.iter().take(SHOWN + 1 - first.len()));
    });
    let header = layout.header(read.ok().and(len)?).map(|piles| format!("N = {piles}: "));
    Some(header.unwrap_or_default() + &list_piles(&first))
}
