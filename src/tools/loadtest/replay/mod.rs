//! Sending a past contest again, and working out how many hosts it needs.

mod feed;
mod simulation;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use humantime::format_duration;
use indexmap::IndexMap;

use self::feed::{Feed, RecordedSubmission};
pub use self::simulation::{MOST_HOSTS, Prediction};
use super::catalog::{Catalog, Program};
use super::driver::Driver;
use super::mix::Mix;
use super::plan::{Load, MOST_SUBMISSIONS, Order, Pacing, Phase};
use super::records::{Attempt, LoadRecords};
use crate::engine::counted;
use crate::host::{Outcome, printable, shortened};
use crate::judge::package::Probe;
use crate::judge::{Remarks, Verdict};
use crate::tools::statistics::{grouped, median, occurrences};

/// The mark for the 95th percentile, if the user sets none.
const USUAL_MARK: Duration = Duration::from_secs(60);
/// The most remarks of one kind. A feed may name any number of problems.
const MOST_REMARKS: usize = 30;

pub struct Recording {
    feed: Feed,
    speed: f64,
}

/// What a replay predicts.
#[derive(Debug)]
pub struct Sizing {
    pub speed: f64,
    pub mark: Duration,
    pub as_replayed: Prediction,
    pub as_recorded: Prediction,
}

impl Sizing {
    /// For the load that was sent.
    pub fn hosts_needed(&self) -> Option<usize> {
        self.as_replayed.hosts_needed(self.mark)
    }
}

/// A name in lower case, with only its letters and digits.
fn bare(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The programs that can stand for a submission with this verdict, the best kind first: those filed under it, those
/// that may get it, and a probe.
fn stand_ins(programs: &[(usize, &Program)], verdict: Verdict, language: Option<&str>) -> Vec<usize> {
    let rank = |program: &Program| {
        let is_expected = program.allowed[0] == verdict || verdict == Verdict::Rejected && !program.must_pass();
        let is_in_language = program.sources.language.map(|own| &own.code[..]) == language;
        let fits = match program.probe {
            Some(probe) => is_expected && !program.must_pass() && probe != Probe::Sleep,
            None => is_expected || program.allowed.contains(&verdict),
        };
        fits.then_some((!is_expected, program.probe.is_some(), !is_in_language))
    };
    let best = programs.iter().filter_map(|(_, program)| rank(program)).min();
    programs.iter().filter(|(_, program)| best.is_some() && rank(program) == best).map(|&(index, _)| index).collect()
}

impl Recording {
    pub fn read(path: &Path, speed: f64, load: &Load) -> Outcome<Self> {
        let feed = Feed::read(path)?;
        let count = feed.submissions.len();
        let span = (feed.submissions[count - 1].seconds - feed.submissions[0].seconds) / speed;
        if count > MOST_SUBMISSIONS {
            return Err(unable!(
                "{}: it holds {count} submissions, and a run sends {MOST_SUBMISSIONS} at most",
                printable(path)
            ));
        } else if span >= load.max_time.as_secs_f64() {
            let [span, most] = [Duration::from_secs(span as u64), load.max_time].map(format_duration);
            return Err(unable!("the replay takes {span}, and --max-time is {most}: raise that, or --speed"));
        }
        Ok(Self { feed, speed })
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.feed.files
    }

    /// The place in the catalog of the problem of `submission`. A single problem stands for all.
    fn problem_of(submission: &RecordedSubmission, ids: &[String]) -> Option<usize> {
        let place = |name: &String| ids.iter().position(|id| *id == bare(name));
        submission.problem.iter().find_map(place).or((ids.len() == 1).then_some(0))
    }

    /// A program for each submission. What is left out, or is sent otherwise than recorded, goes into `remarks`.
    pub fn phase(&self, catalog: &Catalog, remarks: &mut Remarks) -> Outcome<Phase> {
        let Feed { submissions, early, missing, .. } = &self.feed;
        let ids = Vec::from_iter(catalog.problems.iter().map(|problem| bare(&problem.id)));
        let own = |problem| catalog.programs.iter().enumerate().filter(move |(_, program)| program.is_of(problem));
        let programs = Vec::from_iter(catalog.problems.iter().map(|problem| Vec::from_iter(own(problem))));
        let mixes = Vec::from_iter(programs.iter().map(|own| Mix::new(own.iter().copied())));
        let mut mixes = Vec::from_iter(mixes.iter().map(|mix| mix.as_ref().map(Mix::sequence)));
        let mut turns = HashMap::new();
        let mut unmatched = Vec::new();
        let mut replaced = Vec::new();
        let mut orders = Vec::new();
        for submission in submissions {
            let program = Self::problem_of(submission, &ids).and_then(|problem| {
                let language = submission.language.as_deref();
                let of_verdict = submission.verdict.and_then(|verdict| {
                    let fresh = || stand_ins(&programs[problem], verdict, language).into_iter().cycle();
                    turns.entry((problem, verdict, language)).or_insert_with(fresh).next()
                });
                of_verdict.or_else(|| mixes[problem].as_mut()?.next().inspect(|_| replaced.push(submission.verdict)))
            });
            match program {
                Some(program) => orders.push((submission.seconds, program)),
                None => unmatched.push(shortened(&printable(&submission.problem[0]), 50)),
            }
        }

        let unmatched = occurrences(unmatched);
        let Some(&(start, _)) = orders.first() else {
            let names = shortened(&Vec::from_iter(unmatched.into_keys()).join(" "), 200);
            return Err(unable!(
                "no package has a submission for any of the contest's problems: name each as one of [{names}]"
            ));
        };
        remarks.unchecked.extend(unmatched.iter().take(MOST_REMARKS).map(|(problem, &count)| {
            format!("{} for \"{problem}\": no package of that name has a program to send", counted(count, "submission"))
        }));
        remarks.warnings.extend(occurrences(replaced).into_iter().map(|(verdict, count)| {
            let cause =
                verdict.map_or("no recorded verdict".to_owned(), |verdict| format!("{verdict}, which no program gets"));
            format!("a contest's mix of programs stands for {} with {cause}", counted(count, "submission"))
        }));
        let recorded = BTreeSet::from_iter(submissions.iter().map(|submission| &submission.problem[0])).len();
        remarks.warnings.extend(
            (ids.len() == 1 && recorded > 1).then(|| format!("one problem stands for the contest's {recorded}")),
        );
        remarks.warnings.extend(
            (*early > 0).then(|| format!("left out: {} from before the contest", counted(early, "submission"))),
        );
        remarks.warnings.extend(
            (*missing > 0).then(|| {
                format!("left out: {} of which the record has only the verdict", counted(missing, "submission"))
            }),
        );
        let order = |(seconds, program): (f64, usize)| Order {
            offset: Duration::from_secs_f64((seconds - start) / self.speed),
            ..Order::of(program)
        };
        Ok(Phase::new(orders.into_iter().map(order), Pacing::Recorded))
    }

    /// Sends `phase`, and then alone each program whose judging time is not yet known.
    pub fn run(&self, phase: &Phase, driver: &mut Driver<'_>) -> Option<Sizing> {
        driver.records.measured = driver.run("", phase);
        let known = judging_times(&driver.records);
        let untimed = phase.orders.iter().map(|order| order.program).filter(|program| !known.contains_key(program));
        if !driver.has_stopped() {
            driver.run("timing: ", &Phase::alone(BTreeSet::from_iter(untimed).into_iter().map(Order::of)));
        }
        let sizing = self.size(phase, &driver.records);
        let gap = "how many hosts are needed: not every program's judging time could be measured";
        driver.records.remarks.unchecked.extend(sizing.is_none().then(|| gap.to_owned()));
        sizing
    }

    fn size(&self, phase: &Phase, records: &LoadRecords) -> Option<Sizing> {
        let usual = judging_times(records);
        let replayed = records.series().0;
        let job = |(place, order): (usize, &Order)| {
            let seconds = replayed.get(place).and_then(Attempt::judging_seconds).or(usual.get(&order.program).copied());
            Some((order.offset, Duration::try_from_secs_f64(seconds?).ok()?))
        };
        let jobs: Vec<_> = phase.orders.iter().enumerate().map(job).collect::<Option<_>>()?;
        let slowed = Vec::from_iter(jobs.iter().map(|&(offset, work)| (offset.mul_f64(self.speed), work)));
        let beside_judging = |attempt: &Attempt| Some((attempt.latency()? - attempt.judging_seconds()?).max(0.0));
        let alone = records.attempts.iter().filter(|attempt| attempt.is_alone);
        let least = || records.attempts.iter().filter_map(beside_judging).reduce(f64::min);
        let overhead = median(alone.filter_map(beside_judging)).or_else(least).unwrap_or(0.0);
        Some(Sizing {
            speed: self.speed,
            mark: records.load.max_p95.unwrap_or(USUAL_MARK),
            as_replayed: Prediction::new(&jobs, overhead),
            as_recorded: Prediction::new(&slowed, overhead),
        })
    }
}

/// The median judging time of each program that has one.
fn judging_times(records: &LoadRecords) -> IndexMap<usize, f64> {
    let times = records.attempts.iter().filter_map(|attempt| Some((attempt.program, attempt.judging_seconds()?)));
    grouped(times).into_iter().filter_map(|(program, times)| Some((program, median(times)?))).collect()
}
