//! Kinds of generated test.
//!
//! A pile is a function of the seed and its own place, so any thread can make any part of a file.
//! What a profile makes from a seed is promised for good: add profiles, and never change one.

use crate::engine::SplitMix64;

/// One kind of test.
#[derive(Debug)]
pub struct Profile {
    /// Lower-case words with hyphens.
    pub name: &'static str,
    pub purpose: &'static str,
    pub role: Role,
    pub cases: Cases,
    /// The default `--max-n`, where it is below the contest's.
    pub max_n: Option<u64>,
    /// The default `--max-value`, where it is below the contest's.
    pub max_value: Option<u64>,
    /// The least `--max-n` with which it serves its purpose.
    pub needs_n: u64,
    /// The least `--max-value` with which it serves its purpose.
    pub needs_value: u64,
    /// Draws the `N` of a case. `Draw::piles` is not yet set. This is not called for a fixed layout.
    pub length: fn(&Draw<'_>) -> u64,
    /// The pile at a place of a case.
    pub pile: fn(&Draw<'_>, u64) -> u64,
}

/// How stress tests and packages use a profile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Quick to make and to solve, so it can put a judge under load.
    Typical,
    /// Aimed at a corner of the problem.
    Corner,
    /// Aimed at the time limit, so a stress test tries it early.
    Hostile,
    /// Stands for one subtask, and has no place in another.
    Subtask,
}

/// How many cases a profile makes by default.
#[derive(Debug, Clone, Copy)]
pub enum Cases {
    /// As many of the largest size as the contest allows.
    Fill,
    /// Always one.
    One,
    /// The contest's most. The profile shares out [`Bounds::max_sum_n`] itself.
    Most,
    /// One for each possibility, given the largest `N` and pile. `None` is too many to count.
    Every(fn(u64, u64) -> Option<u64>),
}

impl Profile {
    /// The default.
    pub const UNIFORM: Self = Self {
        name: "uniform",
        purpose: "every number is drawn uniformly within its limits",
        role: Role::Typical,
        ..Self::BASE
    };

    /// The defaults for a profile: uniform draws within the contest's limits.
    pub const BASE: Self = Self {
        name: "",
        purpose: "",
        role: Role::Corner,
        cases: Cases::Fill,
        max_n: None,
        max_value: None,
        needs_n: 1,
        needs_value: 1,
        length: |case| case.for_length().up_to(case.bounds.max_n),
        pile: |case, place| case.for_pile(place).up_to(case.bounds.max_value),
    };
}

/// The bounds of one file, which follow from the options and the profile.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    /// `T`.
    pub cases: u64,
    pub max_n: u64,
    pub max_value: u64,
    /// The contest's sum of `N`, unless an option lifts it.
    pub max_sum_n: Option<u64>,
}

/// One case that is being made.
#[derive(Debug)]
pub struct Draw<'a> {
    pub bounds: &'a Bounds,
    /// Its place in the file, from 0.
    pub index: u64,
    /// Its `N`.
    pub piles: u64,
    /// Its own random stream, which the methods divide up.
    pub stream: SplitMix64,
}

impl Draw<'_> {
    /// The random stream for the case's length. It is good for two draws.
    #[inline(always)]
    pub fn for_length(&self) -> SplitMix64 {
        self.stream
    }

    /// A random stream that is the same for all piles of the case. It is good for two draws.
    #[inline(always)]
    pub fn for_case(&self) -> SplitMix64 {
        self.stream.skip(2)
    }

    /// The random stream for the pile at `place`. It is good for two draws.
    #[inline(always)]
    pub fn for_pile(&self, place: u64) -> SplitMix64 {
        self.stream.skip(4 + 2 * place)
    }

    /// `place` under a permutation of the case's places.
    pub fn scrambled(&self, place: u64) -> u64 {
        // A prime above every N has no factor in common with it.
        (place * 2_654_435_761 + (self.stream.0 >> 32)) % self.piles
    }

    /// A pile other than 1.
    pub fn above_one(&self, place: u64) -> u64 {
        1 + self.for_pile(place).up_to(self.bounds.max_value - 1)
    }
}
