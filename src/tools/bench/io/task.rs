//! The speed of `solve` and `validate` on text that is in memory, to hold against the speed of a disk.

use std::io;

use crate::engine::{Engine, GeneratorOptions, Input, Strictness};
use crate::games::game::Game;
use crate::games::games;
use crate::host::{Failure, Outcome, Pool};
use crate::judge::InputFormat;
use crate::tools::bench::sample::Sample;

/// This is more than a processor's caches hold, and enough that starting the engine is a small part of a run.
const LONGEST_TEXT: u64 = 256_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Solve,
    Validate,
}

impl Task {
    pub fn name(self) -> &'static str {
        if self == Self::Solve { "solve" } else { "validate" }
    }
}

/// A test of the first game, in its default profile.
#[derive(Debug)]
pub struct TaskInput {
    pub game: Game,
    pub text: Vec<u8>,
}

impl TaskInput {
    /// It is about as long as a file of `len` bytes, if that is short.
    pub fn new(len: u64) -> Outcome<Self> {
        let game = games().next().expect("there is a game");
        let options = GeneratorOptions { size: Some(len.clamp(1 << 20, LONGEST_TEXT)), ..Default::default() };
        let mut text = Vec::new();
        InputFormat::Game(&game).plan(None, options)?.write(&Pool::new(None), &mut text).map_err(Failure::unable)?;
        Ok(Self { game, text })
    }

    pub fn time(&self, task: Task, threads: usize) -> Outcome<Sample> {
        let sample = Sample::of(|| {
            let engine = &mut Engine::new().with_threads(threads);
            let input = Input::bytes(&self.text);
            // A file that is large enough for the disk to matter is past the contest's limits.
            let strictness = Strictness { limits: false, ..Strictness::CONTEST };
            match task {
                Task::Solve => self.game.solve(engine, input, &mut io::sink()).map(|_| None),
                Task::Validate => InputFormat::Game(&self.game).validate(engine, input, strictness).map(|_| None),
            }
        });
        sample.map_err(Failure::unable)
    }
}
