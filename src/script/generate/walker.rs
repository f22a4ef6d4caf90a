//! The state of one attempt at a test.

use std::rc::Rc;

use super::aim::{Aim, SiteAims};
use super::blame::Nudge;
use super::bulk::Buffers;
use super::passage::Passage;
use super::spec::{AttemptFailure, DraftSpec, ROUND_TRIES, Severity};
use super::template::Template;
use crate::engine::SplitMix64;
use crate::script::bindings::Bindings;
use crate::script::columns::Reason;
use crate::script::language::{Datum, Name, Subscript};

/// Once this much of a test is held, it is released, and no round that has begun can be tried again.
const MOST_HELD: usize = 48 << 20;
const TRIES_A_TUPLE: usize = 40;

/// The target for counts outside any loop, and the target for counts within one.
pub type CountTargets = [Option<i64>; 2];

/// What decides an attempt, beside its [`DraftSpec`].
#[derive(Debug, Clone)]
pub struct Attempt {
    pub count_targets: CountTargets,
    pub most_bytes: u64,
    pub may_estimate: bool,
    /// How many attempts have failed before.
    pub number: u32,
    /// How far above its lower bound a count may be.
    pub widest_count: i128,
    pub nudge: Option<Nudge>,
    /// Whether columns may make a loop whose results are looked at after it.
    pub trusts_results: bool,
}

/// How the rounds of one loop were made.
#[derive(Debug, Clone, Default)]
pub struct LoopWay {
    pub in_columns: u64,
    pub is_shared: bool,
    pub alone: u64,
    pub refusal: Option<Reason>,
    pub refusals: u32,
}

impl LoopWay {
    /// The counts of rounds that were made in each way, which `suffix` ends.
    pub fn ways(&self, suffix: &str) -> Vec<(u64, String)> {
        let threads = if self.is_shared { "any thread" } else { "one thread" };
        let why = self.refusal.map_or("as they are few".to_owned(), |reason| format!("since it {reason}"));
        vec![
            (self.in_columns, format!("in columns on {threads}{suffix}")),
            (self.alone, format!("a value at a time, {why}{suffix}")),
        ]
    }
}

/// What an attempt has made.
#[derive(Debug, Default)]
pub struct Walked {
    pub passage: Passage,
    /// The size of the text before that, which is no longer held.
    pub released_bytes: u64,
    /// For each of the two targets, whether some count could be as high as the target.
    pub can_grow: [bool; 2],
    /// Whether a sweep was left out, so that only its size can be used.
    pub is_estimate: bool,
    pub has_unplanned_results: bool,
    pub loops: Vec<LoopWay>,
    /// The commands that have been run.
    pub work: u64,
}

impl Walked {
    pub fn estimated_bytes(&self) -> u64 {
        self.released_bytes + self.passage.estimated_bytes()
    }
}

/// Takes each passage that is released.
pub type Outlet<'a> = &'a mut dyn FnMut(&Walked) -> Result<(), AttemptFailure>;

/// The bytes that may come next, after the answers that `MATCH` and `ISEOF` were given. The last bit is the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct NextBytes(pub [u64; 5]);

impl NextBytes {
    pub const ANY: Self = Self([u64::MAX, u64::MAX, u64::MAX, u64::MAX, 1]);

    pub fn only(next: Option<u8>) -> Self {
        let bit = next.map_or(256, usize::from);
        let mut only = Self([0; 5]);
        only.0[bit / 64] = 1 << (bit % 64);
        only
    }

    pub fn with(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }

    pub fn allows(self, next: Option<u8>) -> bool {
        let bit = next.map_or(256, usize::from);
        self.0[bit / 64] >> (bit % 64) & 1 == 1
    }

    /// Whether any byte may come.
    pub fn is_open(self) -> bool {
        self.0[..4] == [u64::MAX; 4]
    }
}

pub struct Walker<'a> {
    pub(super) spec: &'a DraftSpec,
    pub(super) attempt: &'a Attempt,
    pub(super) bindings: Bindings<'a>,
    pub(super) random: SplitMix64,
    pub(super) walked: Walked,
    outlet: Outlet<'a>,
    pub(super) next_bytes: NextBytes,
    pub(super) templates: Vec<Option<Rc<Template>>>,
    /// How often the current round has failed, with the failures of those around it if they are many.
    pub(super) retry_level: u32,
    pub(super) nudge: Option<Nudge>,
    /// The rounds left in the innermost loop, including the current one.
    pub(super) rounds_left: u64,
    /// Once a `WHILE` has had enough rounds: the aim for the reads that can end it.
    pub(super) ending_aim: Option<Aim>,
    /// The current read, and its aims.
    pub(super) site: usize,
    pub(super) site_aims: SiteAims,
    /// For each read: the value that a shape gives it in this round, and how far from its extreme it had to be last time.
    pub(super) shaped: Vec<Option<i64>>,
    pub(super) offsets: Vec<i128>,
    /// The arrays that columns did not store, each with its loop. They are in this list until they are unset.
    pub(super) left_out: Vec<(usize, Name)>,
    pub(super) buffers: Buffers,
    pub depth: usize,
    /// How many of the commands that have been run were undone.
    pub waste: u64,
}

impl<'a> Walker<'a> {
    pub(super) fn new(spec: &'a DraftSpec, attempt: &'a Attempt, outlet: Outlet<'a>) -> Self {
        let syntax = &spec.syntax;
        Self {
            spec,
            attempt,
            bindings: Bindings::new(spec.analysis.length + 1, &spec.analysis.groups),
            random: SplitMix64(spec.seed).fork(attempt.number.into()),
            walked: Walked { loops: vec![LoopWay::default(); syntax.loop_count], ..Walked::default() },
            outlet,
            next_bytes: NextBytes::ANY,
            templates: vec![None; syntax.read_count],
            // After 64 attempts the retry level cycles, so that later attempts still try values near the target.
            retry_level: if attempt.number < 64 { attempt.number } else { 3 + attempt.number % 32 },
            nudge: attempt.nudge.clone(),
            rounds_left: 1,
            ending_aim: None,
            site: 0,
            site_aims: SiteAims::default(),
            shaped: vec![None; syntax.read_count],
            offsets: vec![0; syntax.read_count + 1],
            left_out: Vec::new(),
            buffers: Buffers::default(),
            depth: 0,
            waste: 0,
        }
    }

    /// Makes a read the current one. The number of reads stands for the rounds of a `WHILE`.
    pub(super) fn turn_to(&mut self, site: usize) {
        (self.site, self.site_aims) = (site, self.spec.site_aims[site]);
    }

    /// The target for the counts at this depth, if there is one.
    pub(super) fn count_target(&self) -> Option<i64> {
        self.attempt.count_targets[self.depth.min(1)]
    }

    /// Notes that a count at this depth could be as high as `most`.
    pub(super) fn note_count(&mut self, most: i128) {
        self.walked.can_grow[self.depth.min(1)] |= self.count_target().is_some_and(|target| most >= target.into());
    }

    pub(super) fn make_room(&self, bytes: u64) -> Result<(), AttemptFailure> {
        let fits = self.walked.estimated_bytes().saturating_add(bytes) <= self.attempt.most_bytes;
        fits.then_some(())
            .ok_or_else(|| AttemptFailure { severity: Severity::TooLarge, .."the test grows too large".into() })
    }

    pub(super) fn emit(&mut self, text: &[u8]) -> Result<(), AttemptFailure> {
        let Some(&first) = text.first() else { return Ok(()) };
        if !std::mem::replace(&mut self.next_bytes, NextBytes::ANY).allows(Some(first)) {
            return Err("an earlier MATCH or ISEOF rules it out".into());
        }
        self.make_room(text.len() as u64)?;
        self.walked.passage.text.extend_from_slice(text);
        self.bindings.place += 1;
        Ok(())
    }

    /// Gives the passage to the outlet, if it has grown too large to hold.
    pub(super) fn release(&mut self) -> Result<(), AttemptFailure> {
        if self.walked.passage.memory() + self.bindings.undo_bytes() > MOST_HELD {
            (self.outlet)(&self.walked)?;
            self.walked.released_bytes += self.walked.passage.estimated_bytes();
            self.walked.passage.truncate((0, 0));
            self.bindings.commit();
        }
        Ok(())
    }

    /// Sets a variable or one of its elements. It fails if that breaks a `UNIQUE`.
    pub(super) fn store(
        &mut self,
        name: Name,
        subscript: Option<Subscript>,
        value: Datum,
    ) -> Result<(), AttemptFailure> {
        self.bindings.set(name, subscript, value).map_or(Ok(()), |(group, tuples)| {
            Err(AttemptFailure {
                at: Some(self.spec.analysis.group_places[group]),
                cause: "there are too few different values".into(),
                severity: Severity::Unmet(2 * ROUND_TRIES + TRIES_A_TUPLE * tuples),
            })
        })
    }
}
