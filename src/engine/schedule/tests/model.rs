//! Work that does nothing but check the promises of [`Stages`], and keep a log.

use std::ops::RangeInclusive;
use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::task::Poll;
use std::time::Duration;

use crate::engine::error::Error;
use crate::engine::math::SplitMix64;
use crate::engine::output::Answers;
use crate::engine::schedule::{Joined, Stages};

pub const GIANT: u64 = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum At {
    Open,
    Read(usize),
    Scan(usize),
    Join(usize),
    Finish(usize),
    Write(usize),
    Close,
}

#[derive(Debug, Clone, Default)]
pub struct Script {
    pub chunks: usize,
    pub is_stream: bool,
    /// Their chunks. One may begin where another ends.
    pub giants: Vec<RangeInclusive<usize>>,
    pub fails: Option<At>,
}

impl Script {
    pub fn random(random: &mut SplitMix64, most_chunks: u64) -> Self {
        let chunks = random.up_to(most_chunks) as usize;
        let mut giants = Vec::new();
        let mut at = 0;
        while let end = at + random.up_to(4) as usize
            && end < chunks
        {
            giants.extend((random.up_to(2) == 1).then_some(at..=end));
            at = end;
        }
        let chunk = random.up_to(chunks as u64) as usize - 1;
        let fails = random.pick(&[At::Open, At::Join(chunk), At::Finish(chunk), At::Write(chunk), At::Close]);
        Self { chunks, is_stream: random.up_to(2) == 1, giants, fails: (random.up_to(3) == 1).then_some(fails) }
    }
}

pub struct Model<F> {
    scripts: Vec<Script>,
    /// Called in every step, with the lane.
    pause: F,
    log: Mutex<Vec<String>>,
    working: [AtomicBool; 64],
}

pub struct ModelLane {
    lane: usize,
    read: AtomicUsize,
    joined: AtomicUsize,
    written: AtomicUsize,
    handed_over: std::sync::Arc<Vec<AtomicBool>>,
}

#[derive(Default)]
pub struct ModelSlot {
    index: usize,
    /// The chunks that it waits for.
    needs: Option<(std::sync::Arc<Vec<AtomicBool>>, RangeInclusive<usize>)>,
}

impl<F: Fn(usize, At) + Sync> Model<F> {
    pub fn new(scripts: Vec<Script>, pause: F) -> Self {
        Self { scripts, pause, log: Mutex::default(), working: [false; 64].map(AtomicBool::new) }
    }

    pub fn lanes(&self) -> usize {
        self.scripts.len()
    }

    /// Compares the log with what one thread would do, one chunk after another.
    pub fn check(&self) {
        let mut expected = Vec::new();
        for (lane, script) in self.scripts.iter().enumerate() {
            let written = match script.fails {
                Some(At::Open) => 0,
                Some(At::Join(chunk) | At::Finish(chunk) | At::Write(chunk)) => chunk + 1,
                _ => script.chunks,
            };
            expected.extend((0..written).map(|chunk| format!("{lane} {chunk}\n")));
            expected.push(format!("closed: {}", script.fails.is_none_or(|at| at == At::Close)));
            if script.fails == Some(At::Close) {
                break;
            }
        }
        assert_eq!(*self.log.lock().unwrap(), expected, "{:?}", self.scripts);
    }

    fn step(&self, lane: usize, at: At) -> Result<(), Error> {
        (self.pause)(lane, at);
        if self.scripts[lane].fails == Some(at) { Err(Error::Shrank) } else { Ok(()) }
    }
}

impl<F: Fn(usize, At) + Sync> Stages for Model<F> {
    type Source = ModelLane;
    type Slot = ModelSlot;
    type Scratch = usize;

    fn slot(&self) -> ModelSlot {
        ModelSlot::default()
    }

    fn scratch(&self, worker: usize) -> usize {
        worker
    }

    fn open(&self, lane: usize) -> Result<(ModelLane, Option<usize>), Error> {
        self.step(lane, At::Open)?;
        let script = &self.scripts[lane];
        let (read, joined, written) = Default::default();
        let handed_over = Vec::from_iter((0..script.chunks).map(|_| AtomicBool::new(false))).into();
        Ok((ModelLane { lane, read, joined, written, handed_over }, (!script.is_stream).then_some(script.chunks)))
    }

    // Each serial step reads its count before it pauses and sets it after, so two at once are caught.
    fn read(&self, source: &ModelLane, slot: &mut ModelSlot) -> bool {
        slot.index = source.read.load(SeqCst);
        self.step(source.lane, At::Read(slot.index)).unwrap();
        source.read.store(slot.index + 1, SeqCst);
        slot.index + 1 < self.scripts[source.lane].chunks
    }

    fn scan(&self, source: &ModelLane, index: usize, slot: &mut ModelSlot) {
        assert!(slot.needs.is_none() && (!self.scripts[source.lane].is_stream || slot.index == index));
        slot.index = index;
        self.step(source.lane, At::Scan(index)).unwrap();
    }

    fn join(&self, source: &ModelLane, slot: &mut ModelSlot) -> Joined {
        assert_eq!(source.joined.load(SeqCst), slot.index);
        let is_last = self.step(source.lane, At::Join(slot.index)).is_err();
        source.joined.store(slot.index + 1, SeqCst);
        let giants = &self.scripts[source.lane].giants;
        let ended = giants.iter().find(|giant| *giant.end() == slot.index);
        slot.needs = ended.map(|giant| (source.handed_over.clone(), giant.clone()));
        let begins_giant = giants.iter().any(|giant| *giant.start() == slot.index).then_some(GIANT);
        Joined { is_last, begins_giant, ends_giant: ended.map(|_| GIANT) }
    }

    fn finish(
        &self,
        source: &ModelLane,
        slot: &mut ModelSlot,
        worker: &mut usize,
        answers: &mut Answers,
    ) -> Poll<Result<(), Error>> {
        assert!(slot.index < source.joined.load(SeqCst) && !self.working[*worker].swap(true, SeqCst));
        let outcome = self.step(source.lane, At::Finish(slot.index));
        self.working[*worker].store(false, SeqCst);
        let again = source.handed_over[slot.index].swap(true, SeqCst);
        if !self.is_ready(slot) {
            assert!(!again, "it was called again too early");
            return Poll::Pending;
        }
        slot.needs = None;
        answers.word(&format!("{} {}", source.lane, slot.index));
        let joining_failed = self.scripts[source.lane].fails == Some(At::Join(slot.index));
        Poll::Ready(if joining_failed { Err(Error::Shrank) } else { outcome })
    }

    fn is_ready(&self, slot: &ModelSlot) -> bool {
        slot.needs.as_ref().is_none_or(|(handed, chunks)| handed[chunks.clone()].iter().all(|done| done.load(SeqCst)))
    }

    fn write(&self, source: &ModelLane, text: &[u8]) -> Result<(), Error> {
        let index = source.written.load(SeqCst);
        let outcome = self.step(source.lane, At::Write(index));
        source.written.store(index + 1, SeqCst);
        self.log.lock().unwrap().push(String::from_utf8(text.to_vec()).unwrap());
        outcome
    }

    fn close(&self, _: Option<ModelLane>, outcome: Result<(), Error>, _: Duration) -> bool {
        let lane = self.log.lock().unwrap().iter().filter(|line| line.starts_with("closed")).count();
        let go_on = self.step(lane, At::Close).is_ok();
        self.log.lock().unwrap().push(format!("closed: {}", outcome.is_ok()));
        go_on
    }
}
