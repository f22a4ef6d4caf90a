//! Many inputs at once, with every step held up at random, against the naive solver.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::task::Poll;
use std::time::Duration;

use super::oracle::{self, Arrival, Expected};
use super::texts::{damage, in_any_layout, lines};
use crate::engine::input::{Decoding, Inputs, Kept};
use crate::engine::output::Destination;
use crate::engine::pipeline::{Job, JobContext, Turn};
use crate::engine::solve::Solving;
use crate::engine::{Engine, Error, Problem, SplitMix64, Stats, Tuning};
use crate::games::ankgame::Ankgame;
use crate::games::puppygm::Puppygm;
use crate::games::seqnim::Seqnim;

struct Delays(Mutex<SplitMix64>);

impl Delays {
    fn next(&self) {
        let draw = self.0.lock().unwrap().up_to(100);
        std::thread::sleep(Duration::from_micros(match draw {
            1 => 3000,
            2..10 => 50,
            _ => 0,
        }));
    }
}

struct Delayed<'a, J>(J, &'a Delays);

impl<J: Job> Job for Delayed<'_, J> {
    type Buffers = J::Buffers;
    type Scratch = J::Scratch;
    type State = J::State;
    type Outcome = J::Outcome;

    fn buffers(&self) -> J::Buffers {
        self.0.buffers()
    }

    fn start(&self) -> J::State {
        self.1.next();
        self.0.start()
    }

    fn keeps(&self) -> Kept {
        self.0.keeps()
    }

    fn scan(&self, buffers: &mut J::Buffers, text: &[u8]) {
        self.1.next();
        self.0.scan(buffers, text);
    }

    fn join(&self, buffers: &mut Self::Buffers, state: &mut Self::State, turn: &mut Turn<'_>) -> Result<(), Error> {
        self.1.next();
        self.0.join(buffers, state, turn)
    }

    fn finish(&self, buffers: &mut J::Buffers, context: JobContext<'_, J::Scratch>) -> Poll<Result<(), Error>> {
        self.1.next();
        self.0.finish(buffers, context)
    }

    fn is_ready(&self, buffers: &J::Buffers) -> bool {
        self.0.is_ready(buffers)
    }

    fn outcome(&self, state: J::State, stats: Stats) -> J::Outcome {
        self.0.outcome(state, stats)
    }
}

struct Collected<'a> {
    delays: &'a Delays,
    answers: Vec<u8>,
    ended: Vec<Expected>,
}

impl Destination<Stats> for Collected<'_> {
    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        self.delays.next();
        Ok(&mut self.answers)
    }

    fn end(&mut self, outcome: Result<Stats, Error>) -> ControlFlow<()> {
        self.ended
            .push((String::from_utf8(std::mem::take(&mut self.answers)).unwrap(), oracle::place_and_kind(&outcome)));
        ControlFlow::Continue(())
    }
}

fn check(problem: &impl Problem, name: &str, threads: usize, random: &mut SplitMix64) {
    let text = |_| {
        let numbers = random.pick(&[1, 40, 4000]);
        let lines = lines(random, name, numbers);
        let mut text = in_any_layout(random, &lines);
        if random.up_to(4) == 1 {
            damage(random, &mut text);
        }
        (text, random.pick(&Arrival::ALL))
    };
    let texts: Vec<_> = (0..6).map(text).collect();
    let tuning = Tuning { chunk: random.pick(&[500, 3000]), giant: random.pick(&[30, 1000]) };
    let engine = Engine::new().with_threads(threads).with_tuning(tuning);
    let delays = &Delays(SplitMix64(random.draw()).into());
    let inputs = Inputs { count: texts.len(), open: &|index| Ok(texts[index].1.of(&texts[index].0)) };
    let mut collected = Collected { delays, answers: Vec::new(), ended: Vec::new() };
    engine.run(&Delayed(Solving::new(problem, &engine), delays), inputs, Decoding::ALL, &mut collected);
    let expected: Vec<Expected> = texts.iter().map(|(text, _)| oracle::solve_naively(name, text)).collect();
    assert!(collected.ended == expected, "{name} on {threads} threads with {tuning:?}");
}

#[test]
fn every_count_of_threads_gives_each_input_its_answers_and_first_fault() {
    for threads in 1..=64 {
        let random = &mut SplitMix64(threads as u64);
        check(&Ankgame, "ankgame", threads, random);
        match threads % 2 {
            0 => check(&Puppygm, "puppygm", threads, random),
            _ => check(&Seqnim, "seqnim", threads, random),
        }
    }
}
