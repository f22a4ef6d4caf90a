//! Tests to try a solution on, and known mistakes to recognise from outside it.

/// The numbers of each case: for a game, its piles.
pub type Test = Vec<Vec<u64>>;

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
