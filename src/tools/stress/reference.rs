//! The solution that gives the right answers, and the kinds of test that it has proved too slow for.

use std::sync::Mutex;
use std::time::Duration;

use super::effort::Effort;
use crate::engine::Engine;
use crate::host::process::{Clock, End};
use crate::host::{Failure, Outcome, lock};
use crate::judge::{Judgement, Limits, OutputLimit, Solution, TestCase, Verdict, judge};

/// Until it has answered once, nobody knows how long it takes to start. It gets so many tries.
const FIRST_PATIENCE: Duration = Duration::from_secs(10);
const FIRST_TRIES: u32 = 3;
/// A brute force may need much more than the solution. Needing more than this counts as being slow.
const LEAST_MEMORY: u64 = 2 << 30;

/// How brute forces say that a test is too large for them.
const EXHAUSTED: [&str; 4] = ["bad_alloc", "length_error", "MemoryError", "RecursionError"];

#[derive(Debug, Default)]
struct Experience {
    fastest: Option<Duration>,
    time_outs: u32,
    /// The tests that it finished, that it did not, and on which it took long.
    answered: Vec<Effort>,
    too_slow: Vec<Effort>,
    costly: Vec<Effort>,
}

impl Experience {
    /// The time of a run that costs little more than starting does.
    fn brief(&self) -> Duration {
        self.fastest.map_or(FIRST_PATIENCE, |fastest| 3 * fastest + Duration::from_millis(50))
    }
}

#[derive(Debug)]
pub struct Reference {
    pub name: String,
    solution: Solution,
    limits: Limits,
    experience: Mutex<Experience>,
}

pub enum ReferenceRun {
    Answered,
    TooSlow,
    Crashed(String),
}

impl Reference {
    /// The time of `limits` is what it has at first. That gets less with each time-out.
    pub fn new(name: String, solution: Solution, limits: Limits) -> Self {
        let limits = Limits {
            clock: Clock::Wall,
            memory: limits.memory.max(Some(LEAST_MEMORY)),
            output: OutputLimit::BeyondAnswer(0),
            repeats_time_out: false,
            ..limits
        };
        Self { name, solution, limits, experience: Mutex::default() }
    }

    /// Whether it was slow on a test that asks no more of it.
    pub fn is_costly(&self, effort: Effort) -> bool {
        lock(&self.experience).costly.iter().any(|&costly| effort.is_about_or_above(costly))
    }

    /// With no `effort`, it is always run, and a time-out is not recorded.
    pub fn run(&self, test: &TestCase<'_>, effort: Option<Effort>, engine: &mut Engine) -> Outcome<ReferenceRun> {
        let experience = lock(&self.experience);
        let time_limit = match effort {
            None => self.limits.time.max(experience.brief()),
            Some(_) if experience.fastest.is_none() => FIRST_PATIENCE.max(self.limits.time),
            // Past the size that it can do, a quick answer is likely to be wrong, as when `1 << n` wraps.
            Some(own) if experience.too_slow.iter().any(|&slow| own.is_about_or_above(slow)) => {
                return Ok(ReferenceRun::TooSlow);
            }
            Some(_) => experience.brief().max(self.limits.time / (1 + experience.time_outs)),
        };
        drop(experience);

        let limits = Limits { time: time_limit, ..self.limits };
        let Judgement { verdict, detail, finished, .. } = judge(&self.solution, test, &limits, engine)?;
        // The judge remarks on a run that ended well only if it printed nothing, and was refused a write.
        if verdict == Verdict::Ran && !detail.is_empty() {
            return Ok(ReferenceRun::Crashed(format!("it printed nothing{detail}")));
        }
        let (mut experience, time) = (lock(&self.experience), finished.time(Clock::Wall));
        let is_exhausted = EXHAUSTED.iter().any(|sign| finished.last_words().contains(sign));
        if finished.end == End::Exit(0) {
            experience.fastest = Some(experience.fastest.map_or(time, |fastest| fastest.min(time)));
            let is_costly = time > experience.brief();
            experience.costly.extend(effort.filter(|effort| is_costly && !effort.is_trifling()));
            experience.answered.retain(|&known| !effort.is_some_and(|own| own.covers(known)));
            experience.answered.extend(effort);
            return Ok(ReferenceRun::Answered);
        }
        match (verdict, effort) {
            (Verdict::RuntimeError, _) if !is_exhausted || effort.is_some_and(Effort::is_trifling) => {
                return Ok(ReferenceRun::Crashed(detail));
            }
            (_, None) => return Ok(ReferenceRun::TooSlow),
            // If it has done a larger test, then size was not the trouble.
            (_, Some(own)) if own.is_trifling() || experience.answered.iter().any(|known| known.covers(own)) => {}
            (_, Some(own)) => {
                experience.too_slow.push(own);
                experience.costly.push(own);
            }
        }
        experience.time_outs += 1;
        match experience.fastest {
            None if experience.time_outs >= FIRST_TRIES => Err(self.useless()),
            _ => Ok(ReferenceRun::TooSlow),
        }
    }

    pub fn useless(&self) -> Failure {
        Failure::unable(format!("{} was too slow on every test, so no answer could be checked", self.name))
    }
}
