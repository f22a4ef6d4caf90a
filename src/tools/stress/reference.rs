//! The solution that gives the right answers, and the kinds of test that it has proved too slow for.

use std::sync::Mutex;
use std::time::Duration;

use crate::engine::Engine;
use crate::host::process::{Clock, End};
use crate::host::{Failure, Outcome, lock};
use crate::judge::{Judgement, Limits, Problem, Solution, TestCase, Verdict, judge, words};
use crate::script::{Item, ItemKind};

/// Until the reference has answered once, its start-up time is unknown. So it gets this long, on up to this many tests.
const FIRST_PATIENCE: Duration = Duration::from_secs(10);
const FIRST_TRIES: u32 = 3;

/// How brute forces say that a test is too large for them.
const EXHAUSTED: [&str; 4] = ["bad_alloc", "length_error", "MemoryError", "RecursionError"];

#[derive(Debug, Default)]
struct History {
    fastest: Option<Duration>,
    time_outs: u32,
    /// The sizes of the tests that the reference finished, of those that it did not, and of those on which it was slow.
    answered: Vec<TestSize>,
    too_slow: Vec<TestSize>,
    costly: Vec<TestSize>,
}

impl History {
    /// The time of a run that costs little more than starting does.
    fn brief(&self) -> Duration {
        self.fastest.map_or(FIRST_PATIENCE, |fastest| 3 * fastest + Duration::from_millis(50))
    }
}

#[derive(Debug)]
pub struct Reference {
    pub name: String,
    pub solution: Solution,
    limits: Limits,
    history: Mutex<History>,
}

pub enum ReferenceRun {
    Answered,
    TooSlow,
    Crashed(String),
}

/// Whether a test is about as large as one of the `slow` ones, or larger. It is measured only if there are any.
fn reaches(slow: &[TestSize], size: impl FnOnce() -> TestSize) -> bool {
    let size = (!slow.is_empty()).then(size);
    size.is_some_and(|own| slow.iter().any(|&slow| own.is_about_or_above(slow)))
}

impl Reference {
    /// The reference starts with the time of `limits`, and gets less after each time-out.
    pub fn new(name: String, solution: Solution, limits: Limits) -> Self {
        let limits = limits.for_reference(limits.time);
        Self { name, solution, limits, history: Mutex::default() }
    }

    /// Whether the reference was slow on a test of this size or smaller.
    pub fn is_costly(&self, size: impl FnOnce() -> TestSize) -> bool {
        reaches(&lock(&self.history).costly, size)
    }

    /// Whether it was even too slow on such a test.
    pub fn is_too_slow(&self, size: impl FnOnce() -> TestSize) -> bool {
        reaches(&lock(&self.history).too_slow, size)
    }

    /// Runs the reference, unless it has been too slow on a test of this `size`. With `None`, it is always run, and a
    /// time-out is not recorded.
    pub fn run(&self, test: &TestCase<'_>, size: Option<TestSize>, engine: &mut Engine) -> Outcome<ReferenceRun> {
        let history = lock(&self.history);
        let time_limit = match size {
            None => self.limits.time.max(history.brief()),
            Some(_) if history.fastest.is_none() => FIRST_PATIENCE.max(self.limits.time),
            // Past the size that a brute force can handle, a quick answer is likely to be wrong, as when `1 << n`
            // wraps.
            Some(own) if history.too_slow.iter().any(|&slow| own.is_about_or_above(slow)) => {
                return Ok(ReferenceRun::TooSlow);
            }
            Some(_) => history.brief().max(self.limits.time / (1 + history.time_outs)),
        };
        drop(history);

        let limits = Limits { time: time_limit, ..self.limits };
        let Judgement { verdict, detail, finished, .. } = judge(&self.solution, test, &limits, engine)?;
        // The judge remarks on a run that ended well only if it printed nothing, and was refused a write.
        if verdict == Verdict::Ran && !detail.is_empty() {
            return Ok(ReferenceRun::Crashed(format!("it printed nothing{detail}")));
        }
        if [Verdict::WrongAnswer, Verdict::JuryFault].contains(&verdict) {
            return Ok(ReferenceRun::Crashed(detail));
        }
        let mut history = lock(&self.history);
        let time = finished.time(Clock::Wall);
        let is_exhausted = EXHAUSTED.iter().any(|sign| finished.crash_message().contains(sign));
        if finished.end == End::Exit(0) {
            history.fastest = Some(history.fastest.map_or(time, |fastest| fastest.min(time)));
            let is_costly = time > history.brief();
            history.costly.extend(size.filter(|size| is_costly && !size.is_trivial()));
            history.answered.retain(|&known| !size.is_some_and(|own| own.covers(known)));
            history.answered.extend(size);
            return Ok(ReferenceRun::Answered);
        }
        match (verdict, size) {
            (Verdict::RuntimeError, _) if !is_exhausted || size.is_some_and(TestSize::is_trivial) => {
                return Ok(ReferenceRun::Crashed(detail));
            }
            (_, None) => return Ok(ReferenceRun::TooSlow),
            // If it has done a larger test, then size was not the trouble.
            (_, Some(own)) if own.is_trivial() || history.answered.iter().any(|known| known.covers(own)) => {}
            (_, Some(own)) => {
                history.too_slow.push(own);
                history.costly.push(own);
            }
        }
        history.time_outs += 1;
        match history.fastest {
            None if history.time_outs >= FIRST_TRIES => Err(self.useless()),
            _ => Ok(ReferenceRun::TooSlow),
        }
    }

    pub fn useless(&self) -> Failure {
        unable!("{} was too slow on every test, so no answer could be checked", self.name)
    }
}

/// A longer test is not outlined: its size is estimated from its bytes.
const OUTLINED: usize = 64 << 10;

/// How large a test is, in the terms that decide a brute force's running time.
#[derive(Debug, Clone, Copy)]
pub struct TestSize {
    /// The largest count.
    size: usize,
    /// The digits of the largest number that is neither a count nor an index.
    digits: usize,
    bytes: usize,
}

impl TestSize {
    pub fn of(problem: &Problem, text: &[u8]) -> Self {
        if text.len() > OUTLINED {
            return Self { size: text.len() / 4, digits: 20, bytes: text.len() };
        }
        let Some(outline) = problem.outline(text) else { return Self::of_lines(text) };
        let is_plain = |item: &&Item| item.kind != ItemKind::Word && item.counts.or(item.indexes).is_none();
        let largest = outline.items.iter().filter(is_plain).filter_map(Item::value).map(i64::unsigned_abs).max();
        Self {
            size: outline.dimensions.iter().map(|dimension| dimension.len).max().unwrap_or(0),
            digits: 1 + largest.unwrap_or(0).max(1).ilog10() as usize,
            bytes: text.len(),
        }
    }

    /// With no outline, the first of several lines is taken for the counts, and the others for lists.
    fn of_lines(text: &[u8]) -> Self {
        let lines = Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n'));
        let lists = &lines[usize::from(lines.len() > 1)..];
        let (numbers, others): (Vec<_>, Vec<_>) =
            lists.iter().flat_map(|line| words(line)).partition(|word| fast_float2::parse::<f64, _>(word).is_ok());
        let lengths = lists.iter().map(|line| words(line).count()).chain(others.iter().map(|word| word.len()));
        let digits = |word: &&[u8]| {
            word.iter().skip_while(|&&byte| byte == b'-').take_while(|byte| byte.is_ascii_digit()).count()
        };
        Self {
            size: lengths.fold(lists.len(), usize::max),
            digits: numbers.iter().map(digits).fold(1, usize::max),
            bytes: text.len(),
        }
    }

    pub fn is_about_or_above(self, other: Self) -> bool {
        self.size as u128 * 8 >= other.size as u128 * 7 && self.digits >= other.digits
    }

    pub fn covers(self, other: Self) -> bool {
        self.size >= other.size && self.digits >= other.digits && self.bytes >= other.bytes
    }

    /// No brute force is slow on such a test because of its size.
    pub fn is_trivial(self) -> bool {
        self.size <= 3 && self.digits <= 1
    }
}
