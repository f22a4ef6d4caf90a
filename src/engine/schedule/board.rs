//! The state that workers share, and the choice of the next step. Nothing here waits or takes long.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use super::lane::{Intake, Lane, Ticket, Tickets};
use super::{Capacity, Joined, Stages};
use crate::engine::error::Error;
use crate::engine::output::Answers;
use crate::host::Region;

/// A step for a worker to perform, with all the data that it needs.
pub enum Step<S: Stages> {
    Open(usize),
    Read(Ticket<S>),
    Scan(Ticket<S>),
    Join(Ticket<S>),
    Finish(Ticket<S>, Answers),
    Write(Arc<S::Source>, Answers, Result<(), Error>),
    Fill(Region, Answers),
    Close(Option<Arc<S::Source>>, Result<(), Error>, Duration),
}

/// The result of a [`Step`].
pub enum Done<S: Stages> {
    Opened(usize, Result<(S::Source, Option<usize>), Error>),
    Read { ticket: Ticket<S>, more: bool },
    Scanned(Ticket<S>),
    Joined(Ticket<S>, Joined),
    Finished(Ticket<S>, Answers, Poll<Result<(), Error>>),
    Written(Answers, Option<Region>, Result<(), Error>),
    Filled(Answers, Result<(), Error>),
    Closed { go_on: bool },
}

/// A step that could be taken. Lanes are given by their place among the open ones.
enum Opening {
    Open,
    Take(usize),
    Scan,
    Join(usize),
    Finish(usize),
    Write,
    Fill,
    Close,
}

pub struct Board<S: Stages> {
    capacity: Capacity,
    /// The open lanes. Only the first is written.
    lanes: VecDeque<Lane<S>>,
    closed: usize,
    total: usize,
    to_scan: VecDeque<Ticket<S>>,
    to_finish: Tickets<S>,
    /// The first lane's text that has its region, and how many workers are filling one.
    to_fill: VecDeque<(Region, Answers)>,
    filling: usize,
    /// The most chunks between `read` and `finish`.
    slots: usize,
    slots_in_use: usize,
    /// A stack, so that the most recently used slot is reused while it is still in a cache.
    spare_slots: Vec<Box<S::Slot>>,
    spare_answers: Vec<Answers>,
    pub stopped: bool,
    pub locked_time: Duration,
}

impl<S: Stages> Board<S> {
    pub fn new(lanes: usize, capacity: Capacity) -> Self {
        Self {
            capacity,
            lanes: VecDeque::new(),
            closed: 0,
            total: lanes,
            to_scan: VecDeque::new(),
            to_finish: VecDeque::new(),
            to_fill: VecDeque::new(),
            filling: 0,
            slots: 0,
            slots_in_use: 0,
            spare_slots: Vec::new(),
            spare_answers: Vec::new(),
            stopped: false,
            locked_time: Duration::ZERO,
        }
    }

    /// Sets the number of slots by the workers that have really started, so that threads without a core cost no memory.
    pub fn make_room_for(&mut self, workers: usize) {
        self.slots = workers * self.capacity.slots_a_worker;
    }

    pub fn is_over(&self) -> bool {
        self.stopped || self.closed == self.total
    }

    /// Workers differ only in which step they prefer, so it does not matter who asks.
    pub fn has_step(&self, stages: &S) -> bool {
        self.most_urgent(stages, 0).is_some()
    }

    /// Chunks that are scanned, and wait for an earlier one.
    pub fn behind_scans(&self) -> usize {
        self.lanes.iter().map(|lane| lane.scanned.len()).sum()
    }

    /// The first lane's chunks that are finished, and wait for an earlier one.
    pub fn behind_finish(&self) -> usize {
        self.lanes.front().map_or(0, |first| first.finished.len())
    }

    /// Serial steps come first, since all else waits for them. Then old chunks come before new ones.
    fn most_urgent(&self, stages: &S, worker: usize) -> Option<Opening> {
        if self.stopped {
            return None;
        }
        if let Some(place) = self.lanes.iter().position(Lane::can_join) {
            return Some(Opening::Join(place));
        }
        match self.lanes.front() {
            Some(first) if first.can_write() => return Some(Opening::Write),
            Some(first) if first.can_close() => return Some(Opening::Close),
            _ => {}
        }
        // One worker keeps the output going. Filling beside it costs more, so the others do that only if they are idle.
        let fill = (!self.to_fill.is_empty()).then_some(Opening::Fill);
        if fill.is_some() && self.filling == 0 {
            return fill;
        }
        let new_work = self.new_work();
        // Reading a stream is serial too. It goes ahead until the other workers have enough to scan.
        if let Some(Opening::Take(place)) = new_work
            && self.lanes[place].intake == Intake::Stream
            && self.to_scan.len() < 2 * (self.capacity.workers - 1)
        {
            return new_work;
        }
        let has_new_chunk = matches!(new_work, Some(Opening::Take(place)) if self.lanes[place].is_counted());
        let is_ready = |ticket: &Ticket<S>| match ticket.is_pending {
            true => stages.is_ready(&ticket.slot),
            false => !(has_new_chunk && self.is_left_to_its_worker(ticket, worker)),
        };
        let ready = self.to_finish.iter().position(is_ready);
        ready.map(Opening::Finish).or((!self.to_scan.is_empty()).then_some(Opening::Scan)).or(new_work).or(fill)
    }

    /// Moving a chunk's numbers to another core can take as long as scanning them. So `worker` leaves another's chunk
    /// alone, but only a recent one, since the other may have lost its core.
    fn is_left_to_its_worker(&self, ticket: &Ticket<S>, worker: usize) -> bool {
        let lane = &self.lanes[ticket.lane - self.closed];
        ticket.worker != worker && lane.is_counted() && lane.taken - ticket.index <= 2 * self.capacity.workers
    }

    /// Picks a new chunk or lane, if memory allows. Later lanes never hold back the first one, because their memory may
    /// be freed only after the first is closed.
    fn new_work(&self) -> Option<Opening> {
        let Capacity { lanes, backlog, giants, .. } = self.capacity;
        let backlog_fits = self.lanes.iter().map(|lane| lane.backlog).sum::<usize>() <= backlog;
        let giants_fit = self.lanes.iter().map(|lane| lane.giant_bytes).sum::<u64>() <= giants;
        let may_go_on = |(place, lane): (usize, &Lane<S>)| match place {
            0 => lane.offers_chunk() && lane.backlog <= backlog && (giants_fit || lane.giants <= 1),
            _ => lane.offers_chunk() && backlog_fits && giants_fit,
        };
        let may_open = backlog_fits && giants_fit && self.lanes.len() < lanes.min(self.total - self.closed);
        let work = self.lanes.iter().enumerate().position(may_go_on).map(Opening::Take);
        work.or(may_open.then_some(Opening::Open)).filter(|_| self.slots_in_use < self.slots)
    }

    pub fn take_step(&mut self, stages: &S, worker: usize) -> Option<Step<S>> {
        const THERE: &str = "it was just found";
        Some(match self.most_urgent(stages, worker)? {
            Opening::Open => {
                self.lanes.push_back(Lane::opening());
                Step::Open(self.closed + self.lanes.len() - 1)
            }
            Opening::Take(place) => self.take_chunk(place, stages, worker),
            Opening::Scan => Step::Scan(self.to_scan.pop_front().expect(THERE)),
            Opening::Join(place) => Step::Join(self.lanes[place].scanned.pop_front().expect(THERE)),
            Opening::Finish(place) => {
                Step::Finish(self.to_finish.remove(place).expect(THERE), self.spare_answers.pop().unwrap_or_default())
            }
            Opening::Write => {
                let first = &mut self.lanes[0];
                let (_, (answers, outcome)) = first.finished.pop_first().expect(THERE);
                Step::Write(first.source.clone().expect(THERE), answers, outcome)
            }
            Opening::Fill => {
                self.filling += 1;
                let (region, answers) = self.to_fill.pop_front().expect(THERE);
                Step::Fill(region, answers)
            }
            Opening::Close => {
                let first = std::mem::replace(&mut self.lanes[0], Lane::opening());
                Step::Close(first.source, first.outcome, std::mem::take(&mut self.locked_time))
            }
        })
    }

    fn take_chunk(&mut self, place: usize, stages: &S, worker: usize) -> Step<S> {
        let lane = &mut self.lanes[place];
        let ticket = Ticket {
            lane: self.closed + place,
            index: lane.taken,
            source: lane.source.clone().expect("the lane is open"),
            slot: self.spare_slots.pop().unwrap_or_else(|| Box::new(stages.slot())),
            worker,
            ends_giant: None,
            is_pending: false,
        };
        self.slots_in_use += 1;
        lane.taken += 1;
        lane.under_way += 1;
        if lane.intake == Intake::Stream {
            lane.intake = Intake::Busy;
            return Step::Read(ticket);
        }
        if lane.intake == Intake::Counted(lane.taken) {
            lane.intake = Intake::Ended;
        }
        Step::Scan(ticket)
    }

    pub fn record(&mut self, done: Done<S>) {
        match done {
            Done::Read { ticket, .. }
            | Done::Scanned(ticket)
            | Done::Joined(ticket, _)
            | Done::Finished(ticket, ..)
                if ticket.index >= self.lanes[ticket.lane - self.closed].cut_off =>
            {
                self.slots_in_use -= 1;
                self.lane(ticket.lane).under_way -= 1;
            }
            Done::Opened(lane, opened) => {
                let lane = self.lane(lane);
                match opened {
                    Ok((source, chunks)) => {
                        lane.source = Some(Arc::new(source));
                        lane.intake = chunks.map_or(Intake::Stream, Intake::Counted);
                    }
                    Err(error) => (lane.intake, lane.outcome) = (Intake::Ended, Err(error)),
                }
            }
            Done::Read { ticket, more } => {
                let lane = self.lane(ticket.lane);
                lane.intake = if more { Intake::Stream } else { Intake::Ended };
                self.to_scan.push_back(ticket);
            }
            Done::Scanned(ticket) => {
                let lane = self.lane(ticket.lane);
                ticket.insert_into(&mut lane.scanned);
            }
            Done::Joined(ticket, Joined { is_last, begins_giant, ends_giant }) => {
                let lane = self.lane(ticket.lane);
                lane.joined += 1;
                lane.giants += usize::from(begins_giant.is_some());
                lane.giant_bytes += begins_giant.unwrap_or(0);
                if is_last {
                    self.cut_off(ticket.lane, ticket.index + 1);
                }
                Ticket { ends_giant, ..ticket }.insert_into(&mut self.to_finish);
            }
            Done::Finished(ticket, answers, Poll::Pending) => {
                Ticket { is_pending: true, ..ticket }.insert_into(&mut self.to_finish);
                self.keep(answers);
            }
            Done::Finished(ticket, answers, Poll::Ready(outcome)) => {
                if outcome.is_err() {
                    self.cut_off(ticket.lane, ticket.index + 1);
                }
                let lane = self.lane(ticket.lane);
                lane.giants -= usize::from(ticket.ends_giant.is_some());
                lane.giant_bytes -= ticket.ends_giant.unwrap_or(0);
                lane.backlog += answers.footprint();
                lane.finished.insert(ticket.index, (answers, outcome));
                self.slots_in_use -= 1;
                self.spare_slots.push(ticket.slot);
            }
            Done::Written(answers, region, outcome) => {
                self.lanes[0].written += 1;
                // A region that could not be filled comes before this chunk, and so does its error.
                if outcome.is_err() && self.lanes[0].outcome.is_ok() {
                    self.fail(outcome);
                }
                match region {
                    Some(region) => self.to_fill.push_back((region, answers)),
                    None => self.retire(answers),
                }
            }
            Done::Filled(answers, outcome) => {
                self.filling -= 1;
                if outcome.is_err() {
                    self.fail(outcome);
                }
                self.retire(answers);
            }
            Done::Closed { go_on } => {
                self.lanes.pop_front();
                self.closed += 1;
                self.stopped |= !go_on;
            }
        }
    }

    fn lane(&mut self, lane: usize) -> &mut Lane<S> {
        &mut self.lanes[lane - self.closed]
    }

    /// Ends the first lane after the chunks that were written.
    fn fail(&mut self, outcome: Result<(), Error>) {
        self.lanes[0].outcome = outcome;
        self.cut_off(self.closed, self.lanes[0].written);
    }

    /// Takes back the answers of a chunk that has left the first lane.
    fn retire(&mut self, answers: Answers) {
        self.lanes[0].under_way -= 1;
        self.lanes[0].backlog -= answers.footprint();
        self.keep(answers);
    }

    fn keep(&mut self, mut answers: Answers) {
        answers.clear();
        if self.spare_answers.len() < self.slots {
            self.spare_answers.push(answers);
        }
    }

    /// Drops a lane's chunks from `first` on. Their slots are dropped too, because they may hold half-finished work.
    fn cut_off(&mut self, number: usize, first: usize) {
        let lane = &mut self.lanes[number - self.closed];
        (lane.cut_off, lane.intake) = (first, Intake::Ended);
        let stays = |ticket: &Ticket<S>| ticket.lane != number || ticket.index < first;
        let mut tickets = 0;
        for waiting in [&mut self.to_scan, &mut self.to_finish, &mut lane.scanned] {
            tickets += waiting.len();
            waiting.retain(stays);
            tickets -= waiting.len();
        }
        let finished = lane.finished.split_off(&first);
        self.slots_in_use -= tickets;
        lane.under_way -= tickets + finished.len();
        lane.backlog -= finished.values().map(|(answers, _)| answers.footprint()).sum::<usize>();
    }
}
