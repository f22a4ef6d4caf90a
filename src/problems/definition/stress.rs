//! Tests to try a solution on, and known mistakes to recognise from outside it.

use super::Outline;
use crate::engine::math::SplitMix64;
use crate::host::failure::Outcome;

/// Makes tests that are legal, as far as it knows the rules.
pub trait StressSuite: Sync {
    /// In the order in which to try them. An error ends them.
    fn planned(&self, seed: u64) -> Box<dyn Iterator<Item = Outcome<NamedTest>> + Send + '_>;

    /// Its lists may be about `size` long. `None` if this stream gives no test.
    fn random(&self, random: SplitMix64, size: u64) -> Option<Vec<u8>>;

    /// `None` if `text` does not follow the format.
    fn outline(&self, text: &[u8]) -> Option<Outline>;
}

#[derive(Debug, Clone, Default)]
pub struct NamedTest {
    pub name: String,
    pub text: Vec<u8>,
    /// What it is made to slow down, if anything.
    pub kills: Option<&'static str>,
    /// Whether it is worth trying again with its lists in other shapes, such as sorted or a tree.
    pub invites_shapes: bool,
    /// Whether it is as large as the problem allows. A search that tries none of these is incomplete.
    pub is_large: bool,
    /// How it falls short of its purpose.
    pub remark: Option<String>,
}

impl NamedTest {
    pub fn new(name: String, text: Vec<u8>) -> Self {
        Self { name, text, ..Self::default() }
    }
}

/// The numbers of each case: for a game, its piles.
pub type Test = Vec<Vec<u64>>;

/// What is known of how solutions to one problem go wrong.
pub trait Casebook: Sync {
    /// The first that matches is reported.
    fn mistakes(&self) -> &[Mistake];

    /// `text` must be legal.
    fn cases(&self, text: &[u8]) -> Test;

    fn text(&self, test: &[Vec<u64>]) -> Vec<u8>;

    /// What a report calls one of a case's numbers.
    fn noun(&self) -> &str;
}

/// A mistake is named when a failure shows its symptom, and so do all of its probes, of which
/// at least two must go wrong. Variants of a mistake are separate entries with the same `id`.
#[derive(Debug)]
pub struct Mistake {
    /// A stable name, which is also that of the submission in `data` that makes it.
    pub id: &'static str,
    /// What is wrong, for the program's author.
    pub advice: &'static str,
    /// How it shows.
    pub symptom: Symptom,
    /// Telling inputs, and others on which the program should do well.
    pub probes: fn() -> Vec<Test>,
}

/// How a mistake shows.
#[derive(Debug, Clone, Copy)]
pub enum Symptom {
    /// Given piles and their right answer: could a program with the mistake print the last?
    Prints(fn(&[u64], &str, &str) -> bool),
    /// A wrong answer or a crash, on exactly these tests.
    FailsOn(fn(&[Vec<u64>]) -> bool),
    /// A time-out, on exactly these tests.
    SlowOn(fn(&[Vec<u64>]) -> bool),
    /// A time-out, and a time that was measured to grow with the square of the size. It needs no probes.
    Quadratic,
}

/// A test for each case, so that no case can disturb another.
pub fn one_by_one(cases: impl IntoIterator<Item = Vec<u64>>) -> Vec<Test> {
    cases.into_iter().map(|piles| vec![piles]).collect()
}
