//! The state of one attempt at a test.

use std::rc::Rc;

use super::aim::{Aim, SiteAims};
use super::draft::{CountTargets, TestDraft};
use super::spec::{AttemptFailure, DraftSpec, Severity};
use super::template::Template;
use crate::engine::SplitMix64;
use crate::script::bindings::Bindings;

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
    pub(super) spec: &'a DraftSpec<'a>,
    pub(super) bindings: Bindings<'a>,
    pub(super) random: SplitMix64,
    pub(super) draft: TestDraft,
    pub(super) next_bytes: NextBytes,
    pub(super) templates: Vec<Option<Rc<Template>>>,
    /// How often the current round has failed, with the failures of those around it if they are many.
    pub(super) retry_level: u32,
    /// The rounds left in the innermost loop, including the current one.
    pub(super) rounds_left: u64,
    /// Once a `WHILE` has had enough rounds: the aim for the reads that can end it.
    pub(super) ending_aim: Option<Aim>,
    /// How far above its lower bound a count may be.
    pub(super) widest_count: i128,
    pub(super) count_targets: CountTargets,
    /// The aims of the current read.
    pub(super) site_aims: SiteAims,
    most_bytes: u64,
    pub depth: usize,
    /// The commands that have been run, and how many of those were undone.
    pub(super) work: u64,
    pub waste: u64,
}

impl<'a> Walker<'a> {
    pub(super) fn new(
        spec: &'a DraftSpec<'a>,
        count_targets: CountTargets,
        most_bytes: u64,
        attempt: u32,
        widest_count: i128,
    ) -> Self {
        Self {
            spec,
            bindings: Bindings::new(spec.analysis.length + 1, &spec.analysis.groups),
            random: SplitMix64(spec.seed).fork(attempt.into()),
            draft: TestDraft::default(),
            next_bytes: NextBytes::ANY,
            templates: vec![None; spec.syntax.read_count],
            // After 64 attempts the retry level cycles, so that later attempts still try values near the target.
            retry_level: if attempt < 64 { attempt } else { 3 + attempt % 32 },
            rounds_left: 1,
            ending_aim: None,
            widest_count,
            count_targets,
            site_aims: SiteAims::default(),
            most_bytes,
            depth: 0,
            work: 0,
            waste: 0,
        }
    }

    /// The target for the counts at this depth, if there is one.
    pub(super) fn count_target(&self) -> Option<i64> {
        self.count_targets[self.depth.min(1)]
    }

    /// Notes that a count at this depth could be as high as `most`.
    pub(super) fn note_count(&mut self, most: i128) {
        self.draft.can_grow[self.depth.min(1)] |=
            self.count_target().is_some_and(|count_target| most >= count_target.into());
    }

    pub(super) fn make_room(&self, bytes: u64) -> Result<(), AttemptFailure> {
        let fits = self.draft.has_room(bytes, self.most_bytes);
        if fits {
            Ok(())
        } else {
            Err(AttemptFailure { severity: Severity::TooLarge, .."the test grows too large".into() })
        }
    }

    pub(super) fn emit(&mut self, text: &[u8]) -> Result<(), AttemptFailure> {
        let Some(&first) = text.first() else { return Ok(()) };
        if !std::mem::replace(&mut self.next_bytes, NextBytes::ANY).allows(Some(first)) {
            return Err("an earlier MATCH or ISEOF rules it out".into());
        }
        self.make_room(text.len() as u64)?;
        self.draft.text.extend_from_slice(text);
        self.bindings.place += 1;
        Ok(())
    }
}
