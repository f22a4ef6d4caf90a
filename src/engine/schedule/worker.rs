//! Workers: they take steps from the board, and call for another when there are steps to spare.

use std::ops::DerefMut;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::board::{Board, Done, Step};
use super::{Capacity, Stages};
use crate::engine::error::Error;
use crate::host::Pool;
use crate::host::threads::Spawner;

/// Takes each of the `lanes` inputs through `stages`.
pub fn run<S: Stages>(stages: &S, lanes: usize, pool: &Pool) {
    let crew = Mutex::new(Crew::new(lanes, Capacity::of(pool.threads(), pool.cores())));
    // The calling thread works alone while there is only one step at a time, so a small input starts no thread. After
    // that it hands its work to the pool, because it is not a pool thread and could not help with the pool's other
    // jobs.
    let mut worker = Worker::arrive(stages, &crew);
    let Some(step) = worker.work_until_call(None) else { return };
    let mut handed = Some((worker, step));
    pool.scope(|spawner| {
        let (worker, step) = handed.take().expect("this is called once");
        spawner.recruit(|spawner| worker.work(Some(step), &|| call(stages, &crew, spawner)));
    });
    if let Some((worker, step)) = handed {
        worker.work(Some(step), &|| ());
    }
}

fn call<'a, S: Stages>(stages: &'a S, crew: &'a Mutex<Crew<S>>, spawner: Spawner<'_, 'a>) {
    spawner.recruit(move |spawner| match spawner.is_nested() {
        true => CrewLock::lock(crew).decline(),
        false => Worker::arrive(stages, crew).work(None, &|| call(stages, crew, spawner)),
    });
}

/// The board, and the counts of its workers.
pub(super) struct Crew<S: Stages> {
    board: Board<S>,
    capacity: Capacity,
    /// The workers that are running, and those that were requested and have not started yet.
    present: usize,
    called: usize,
    arrivals: usize,
    /// The scratch memory of workers that have left, and the most workers there have been at once.
    scratches: Vec<S::Scratch>,
    peak: usize,
}

impl<S: Stages> Crew<S> {
    /// The first worker counts as called.
    pub fn new(lanes: usize, capacity: Capacity) -> Self {
        let board = Board::new(lanes, capacity);
        Self { board, capacity, present: 0, called: 1, arrivals: 0, scratches: Vec::new(), peak: 0 }
    }

    /// Records that a requested worker will not start. No step is lost, because the worker that made the step possible
    /// checks the board again before it leaves.
    pub fn decline(&mut self) {
        self.called -= 1;
    }

    /// Whether to request another worker. Their number grows by at most half at a time. It doesn't grow while chunks
    /// pile up behind a late scan: that worker has probably lost its core, and another worker would make this worse. A
    /// late finish may only mean a large case, so it counts only once there are as many workers as cores.
    fn wants_another(&self, stages: &S) -> bool {
        let size = self.present + self.called;
        let half = self.present.div_ceil(2);
        let held_up =
            || self.board.behind_scans() + if size < self.capacity.cores { 0 } else { self.board.behind_finish() };
        size < self.capacity.workers && self.called < half && held_up() < half && self.board.has_step(stages)
    }
}

/// The one lock. Tests put a model checker's in its place.
pub(super) trait CrewLock<S: Stages>: Sync {
    fn lock(&self) -> impl DerefMut<Target = Crew<S>>;
}

impl<S: Stages> CrewLock<S> for Mutex<Crew<S>> {
    fn lock(&self) -> impl DerefMut<Target = Crew<S>> {
        crate::host::lock(self)
    }
}

pub(super) struct Worker<'a, S: Stages, L: CrewLock<S>> {
    stages: &'a S,
    crew: &'a L,
    /// How many workers arrived before it.
    arrival: usize,
    /// `None` once it has left.
    scratch: Option<S::Scratch>,
}

impl<'a, S: Stages, L: CrewLock<S>> Worker<'a, S, L> {
    pub fn arrive(stages: &'a S, shared: &'a L) -> Self {
        let mut crew = shared.lock();
        crew.called -= 1;
        crew.present += 1;
        let left_behind = crew.scratches.pop();
        let number = crew.peak;
        crew.peak = crew.peak.max(crew.present);
        let peak = crew.peak;
        let arrival = crew.arrivals;
        crew.arrivals += 1;
        crew.board.make_room_for(peak);
        drop(crew);
        let mut worker = Self { stages, crew: shared, arrival, scratch: None };
        worker.scratch = Some(left_behind.unwrap_or_else(|| stages.scratch(number)));
        worker
    }

    /// Works until there is no step, and uses `call` to get another worker. It may start from a
    /// step that [`Worker::work_until_call`] gave.
    pub fn work(mut self, step: Option<Step<S>>, call: &dyn Fn()) {
        let mut next = step.or_else(|| self.work_until_call(None));
        while let Some(step) = next {
            call();
            next = self.work_until_call(Some(step));
        }
    }

    /// Performs `step` and further steps, until another worker is needed. Returns the step that it then holds, or
    /// `None` if it ran out of steps and left.
    fn work_until_call(&mut self, mut step: Option<Step<S>>) -> Option<Step<S>> {
        loop {
            let done = step.map(|step| perform(self.stages, step, self.scratch.as_mut().expect("it has not left")));
            let mut crew = self.crew.lock();
            let start = Instant::now();
            if let Some(done) = done {
                crew.board.record(done);
            }
            step = crew.board.take_step(self.stages, self.arrival);
            if step.is_none() {
                crew.present -= 1;
                crew.scratches.extend(self.scratch.take());
                assert!(crew.present > 0 || crew.board.is_over(), "the last worker leaves work undone");
                return None;
            }
            let calls = crew.wants_another(self.stages);
            crew.board.locked_time += start.elapsed();
            if calls {
                crew.called += 1;
                return step;
            }
        }
    }
}

impl<S: Stages, L: CrewLock<S>> Drop for Worker<'_, S, L> {
    /// After a panic the other workers stop, and the pool passes it on.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.crew.lock().board.stopped = true;
        }
    }
}

pub(super) fn perform<S: Stages>(stages: &S, step: Step<S>, scratch: &mut S::Scratch) -> Done<S> {
    match step {
        Step::Open(lane) => Done::Opened(lane, stages.open(lane)),
        Step::Read(mut ticket) => Done::Read { more: stages.read(&ticket.source, &mut ticket.slot), ticket },
        Step::Scan(mut ticket) => {
            stages.scan(&ticket.source, ticket.index, &mut ticket.slot);
            Done::Scanned(ticket)
        }
        Step::Join(mut ticket) => {
            let joined = stages.join(&ticket.source, &mut ticket.slot);
            Done::Joined(ticket, joined)
        }
        Step::Finish(mut ticket, mut answers) => {
            let outcome = stages.finish(&ticket.source, &mut ticket.slot, scratch, &mut answers);
            Done::Finished(ticket, answers, outcome)
        }
        Step::Write(source, answers, outcome) => match stages.write(&source, answers.text()) {
            Ok(region) => Done::Written(answers, region, outcome),
            Err(error) => Done::Written(answers, None, Err(error)),
        },
        Step::Fill(region, answers) => {
            let outcome = region(answers.text()).map_err(Error::Write);
            Done::Filled(answers, outcome)
        }
        Step::Close(source, outcome, scheduling) => {
            let source = source.map(|source| Arc::into_inner(source).expect("no chunk is under way"));
            Done::Closed { go_on: stages.close(source, outcome, scheduling) }
        }
    }
}
