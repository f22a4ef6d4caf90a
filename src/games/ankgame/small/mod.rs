//! Cases of up to 48 piles: all pairs are compared in vectors, and the answer is looked up.
//!
//! The comparisons give a key, and cases with the same key have the same answer. The first of them
//! is solved in the general way, and its text is kept for the rest.

mod earlier;
mod keys;
mod medium;
mod tiny;

use self::keys::{Keys, STRIDE, answer_in};
use crate::engine::output::put;
use crate::engine::{Answers, Batch, Kernel};

/// More than a stride's lines take. With a power of two, a place taken modulo this needs no bounds check.
const TEXT: usize = 16 * STRIDE;
/// A key goes to the slot of its low bits, so no two tiny ones share one.
const SLOTS: usize = tiny::KEYS.next_power_of_two();

/// A key, and its line with the length in the last byte. No key is 0.
type KnownLine = (u64, [u8; 16]);

#[derive(Debug, Default)]
pub struct SmallAnswers {
    keys: Keys,
    known: Vec<KnownLine>,
}

impl SmallAnswers {
    /// Answers every case of `batch`. `count` solves a case whose key is new.
    pub fn solve(
        &mut self,
        kernel: Kernel,
        batch: Batch<'_>,
        answers: &mut Answers,
        mut count: impl FnMut(&[u64]) -> u32,
    ) {
        if self.known.is_empty() {
            self.known = bytemuck::zeroed_vec(SLOTS);
        }
        for headers in batch.headers.chunks(STRIDE) {
            let keys = self.keys.of(kernel, Batch { headers, ..batch }, &mut count);
            let room = answers.room(TEXT + 16).first_chunk_mut().expect("room was made");
            let written = write_lines(keys, &mut self.known, room, |index| count(batch.piles(headers[index])));
            answers.advance(written);
        }
    }
}

/// Writes the line for each key, and returns the length of the text. `count` solves the case with a given index.
#[inline(never)]
fn write_lines(
    keys: &[u64],
    known: &mut [KnownLine],
    room: &mut [u8; TEXT + 16],
    mut count: impl FnMut(usize) -> u32,
) -> usize {
    let known = &mut known[..SLOTS];
    let mut written = 0;
    for (index, &key) in keys.iter().enumerate() {
        let slot = &mut known[(key % SLOTS as u64) as usize];
        let room: &mut [u8; 16] = room[written % TEXT..].first_chunk_mut().expect("a line fits");
        if slot.0 != key {
            learn(slot, key, || count(index));
        }
        *room = slot.1;
        written += usize::from(slot.1[15]);
    }
    written
}

#[cold]
#[inline(never)]
fn learn((known, line): &mut KnownLine, key: u64, count: impl FnOnce() -> u32) {
    let answer = answer_in(key).unwrap_or_else(count);
    (*known, line[15]) = (key, put(itoa::Buffer::new().format(answer).as_bytes(), b'\n', line) as u8);
}
