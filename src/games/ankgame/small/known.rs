//! Writing the answers to cases that have keys. The text of each is kept for later cases with the same key.

use super::key::{self, Key, NO_KEY};
use super::lines::{STRIDE, Text, copy_line, line_of};
use crate::engine::Answers;
use crate::engine::lanes::NumberLanes;
use crate::games::ankgame::formula::Formula;
use crate::host::memory::Buffer;

const SLOTS: usize = 1 << 14;
/// Where most keys are new, looking them up only costs time. It is then left out for this many strides.
const PAUSE: usize = 15;

#[derive(Debug, Default)]
pub struct KnownLines {
    /// Slots of three words: a key, and then its line.
    known: Buffer<u64>,
    paused: usize,
}

impl KnownLines {
    /// Writes the line for each of `keys`. `count` solves the case at an index that has [`NO_KEY`].
    #[inline(never)]
    pub fn write<L: NumberLanes>(
        &mut self,
        lanes: L,
        keys: &[Key],
        answers: &mut Answers,
        formula: Formula<'_>,
        count: &mut dyn FnMut(usize) -> u32,
    ) {
        lanes.enable(
            #[inline(always)]
            || {
                if self.paused > 0 {
                    self.paused -= 1;
                    // Formatting comes afterwards, so that its branches need not wait for each case's arithmetic.
                    let mut counts = [0; STRIDE];
                    for (index, (&key, answer)) in keys.iter().zip(&mut counts).enumerate() {
                        *answer = if key == NO_KEY { count(index) } else { key::answer(key, formula) };
                    }
                    counts[..keys.len()].iter().for_each(|&answer| answers.number(answer.into()));
                    return;
                }
                let text = bytemuck::from_bytes_mut(answers.room(size_of::<Text>()));
                let known = bytemuck::cast_mut(self.known.array::<{ 3 * SLOTS }>());
                let mut done = 0;
                let mut written = 0;
                let mut misses = 0;
                loop {
                    // The inner loop leaves for each new key, since a call within it would keep its values out of
                    // registers.
                    (done, written) = write_known(keys, known, text, done, written);
                    let Some(&key) = keys.get(done) else { break };
                    let line = line_of(if key == NO_KEY { count(done) } else { key::answer(key, formula) });
                    if key != NO_KEY {
                        let [first, second]: [u64; 2] = bytemuck::cast(line);
                        known[slot(key)] = [key, first, second];
                    }
                    (done, written, misses) = (done + 1, written + copy_line(&line, text, written), misses + 1);
                }
                answers.advance(written);
                self.paused = if 2 * misses > keys.len() { PAUSE } else { 0 };
            },
        );
    }
}

#[inline(always)]
fn slot(key: Key) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
}

/// Goes on after the keys that are `done` and the bytes that are `written`, up to a key that is not known. Returns both.
#[inline(never)]
fn write_known(
    keys: &[Key],
    known: &[[u64; 3]; SLOTS],
    text: &mut Text,
    done: usize,
    mut written: usize,
) -> (usize, usize) {
    for (index, &key) in (done..).zip(&keys[done..]) {
        let [found, line @ ..] = &known[slot(key)];
        if *found != key {
            return (index, written);
        }
        written += copy_line(bytemuck::cast_ref(line), text, written);
    }
    (keys.len(), written)
}
