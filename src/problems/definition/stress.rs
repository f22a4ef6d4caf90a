//! Tests to try a solution on, and known mistakes to recognise from outside it.

/// For each case of a test, the positive numbers that were chosen to make it: for a game, its
/// piles. Fewer and lower numbers make a simpler test, which is all that shrinking relies on.
pub type Test = Vec<Vec<u64>>;

pub trait StressSuite: Sync {
    /// Legal tests, in the order in which to try them, and without end.
    fn tests(&self, seed: u64) -> Box<dyn Iterator<Item = NamedTest> + Send + '_>;

    /// Whether `test` is legal.
    fn allows(&self, test: &[Vec<u64>]) -> bool;

    /// The input file of a legal test.
    fn text(&self, test: &[Vec<u64>]) -> Vec<u8>;

    /// What a report calls one of a case's numbers.
    fn noun(&self) -> &str;

    /// The first that matches is reported.
    fn mistakes(&self) -> &[Mistake];
}

#[derive(Debug)]
pub struct NamedTest {
    pub name: String,
    /// The planned tests all come before the random ones.
    pub is_random: bool,
    pub test: Test,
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
}

/// A test for each case, so that no case can disturb another.
pub fn one_by_one(cases: impl IntoIterator<Item = Vec<u64>>) -> Vec<Test> {
    cases.into_iter().map(|piles| vec![piles]).collect()
}
