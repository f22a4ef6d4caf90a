//! Work that does nothing but check the promises of [`Stages`], and keep a log.

use std::ops::RangeInclusive;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use crate::engine::error::Error;
use crate::engine::math::SplitMix64;
use crate::engine::output::Answers;
use crate::engine::schedule::{Joined, Stages};
use crate::host::Region;

pub const GIANT: u64 = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum At {
    Open,
    Read(usize),
    Scan(usize),
    Join(usize),
    Finish(usize),
    Write(usize),
    Fill(usize),
    Close,
}

#[derive(Debug, Clone, Default)]
pub struct Script {
    pub chunks: usize,
    pub is_stream: bool,
    /// Whether each chunk's text gets a region, which is filled later.
    pub has_regions: bool,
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
        let has_regions = random.up_to(2) == 1;
        let steps = [At::Open, At::Join(chunk), At::Finish(chunk), At::Write(chunk), At::Close, At::Fill(chunk)];
        let fails = random.pick(&steps[..5 + usize::from(has_regions)]);
        Self {
            chunks,
            is_stream: random.up_to(2) == 1,
            has_regions,
            giants,
            fails: (random.up_to(3) == 1).then_some(fails),
        }
    }
}

pub struct Model<F> {
    scripts: Vec<Script>,
    /// Called in every step, with the lane.
    pause: F,
    /// A region is an empty line until it is filled.
    log: Arc<Mutex<Vec<String>>>,
    working: [AtomicBool; 64],
}

pub struct ModelLane {
    lane: usize,
    read: AtomicUsize,
    joined: AtomicUsize,
    written: AtomicUsize,
    handed_over: Arc<Vec<AtomicBool>>,
}

#[derive(Default)]
pub struct ModelSlot {
    index: usize,
    /// The chunks that it waits for.
    needs: Option<(Arc<Vec<AtomicBool>>, RangeInclusive<usize>)>,
}

impl<F: Fn(usize, At) + Sync> Model<F> {
    pub fn new(scripts: Vec<Script>, pause: F) -> Self {
        Self { scripts, pause, log: Arc::default(), working: [false; 64].map(AtomicBool::new) }
    }

    pub fn lanes(&self) -> usize {
        self.scripts.len()
    }

    /// Compares the log with what one thread would do, one chunk after another.
    pub fn check(&self) {
        let log = self.log.lock().unwrap();
        let mut expected = Vec::new();
        for (lane, script) in self.scripts.iter().enumerate() {
            let written = match script.fails {
                Some(At::Open) => 0,
                Some(At::Join(chunk) | At::Finish(chunk) | At::Write(chunk)) => chunk + 1,
                // Later chunks may get their regions before that one fails.
                Some(At::Fill(chunk)) => {
                    log[expected.len()..].iter().take_while(|line| !line.starts_with("closed")).count().max(chunk + 1)
                }
                _ => script.chunks,
            };
            expected.extend((0..written).map(|chunk| format!("{lane} {chunk}\n")));
            expected.push(format!("closed: {}", script.fails.is_none_or(|at| at == At::Close)));
            if script.fails == Some(At::Close) {
                break;
            }
        }
        assert_eq!(*log, expected, "{:?}", self.scripts);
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

    fn write(&self, source: &ModelLane, text: &[u8]) -> Result<Option<Region>, Error> {
        let index = source.written.load(SeqCst);
        let outcome = self.step(source.lane, At::Write(index));
        source.written.store(index + 1, SeqCst);
        let script = &self.scripts[source.lane];
        let mut log = self.log.lock().unwrap();
        if outcome.is_err() || !script.has_regions {
            log.push(String::from_utf8(text.to_vec()).unwrap());
            return outcome.map(|()| None);
        }
        let (shared, line, fails) = (Arc::clone(&self.log), log.len(), script.fails == Some(At::Fill(index)));
        log.push(String::new());
        Ok(Some(Box::new(move |text| {
            shared.lock().unwrap()[line] = String::from_utf8(text.to_vec()).unwrap();
            if fails { Err(std::io::ErrorKind::StorageFull.into()) } else { Ok(()) }
        })))
    }

    fn close(&self, _: Option<ModelLane>, outcome: Result<(), Error>, _: Duration) -> bool {
        let lane = self.log.lock().unwrap().iter().filter(|line| line.starts_with("closed")).count();
        assert!(!self.log.lock().unwrap().contains(&String::new()), "a region is not filled");
        let go_on = self.step(lane, At::Close).is_ok();
        self.log.lock().unwrap().push(format!("closed: {}", outcome.is_ok()));
        go_on
    }
}
