//! The schedule, the figures and the search, with judges that live in this process or are only arithmetic.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::capacity::{Capacity, IdleLatency, Trial, TrialResult};
use super::catalog::{Catalog, JudgedProblem, Program};
use super::driver::Driver;
use super::judge::{JudgeVerdict, LiveJudge, Reporter, Serial, SubmissionResult};
use super::mix::Mix;
use super::plan::{Load, Order, Pacing, Phase};
use super::records::{Attempt, Series};
use super::replay::Prediction;
use super::run::Finished;
use super::{Assessment, Job, Loadtest, timestamps};
use crate::host::Unwatched;
use crate::judge::package::{ExpectedSubmission, Probe};
use crate::judge::{Policy, RunLimits, Verdict};
use crate::tools::statistics::{Percentiles, occurrences};

/// Accepts everything, and takes this long to start sending each submission.
struct SlowSender(Duration, Reporter, Sender<Serial>);

fn accepted() -> SubmissionResult {
    SubmissionResult::Judged(JudgeVerdict { verdict: Verdict::Accepted, ..JudgeVerdict::default() })
}

impl LiveJudge for SlowSender {
    fn name(&self) -> String {
        "slow".into()
    }

    fn refusal(&self, _: &Program) -> Option<String> {
        None
    }

    fn submit(&mut self, serial: Serial, _: &Program, _: Option<&str>) {
        std::thread::sleep(self.0);
        self.1.end(serial, accepted());
    }

    fn forget(&mut self, serial: Serial) {
        self.2.send(serial).unwrap();
    }
}

fn programs(verdicts: &[Verdict]) -> Vec<Program> {
    let problem =
        JudgedProblem { id: "p".into(), prefix: String::new(), limits: RunLimits::DEFAULT, test_lists: Vec::new() };
    let problem = Arc::new(problem);
    let program =
        |&verdict| Program::new(&problem, ExpectedSubmission::of_file("a.cpp".into(), Vec::new(), vec![verdict]));
    verdicts.iter().map(program).collect()
}

fn load(submissions: Option<usize>, pace: Option<Pacing>, idle: Option<usize>) -> Load {
    Load { submissions, pace, idle, max_time: Duration::from_secs(600), ..Load::default() }
}

fn run(load: Load, milliseconds: u64, is_interrupted: &dyn Fn() -> bool) -> Finished {
    let (reporter, events) = Reporter::new();
    let (forgets, forgotten) = mpsc::channel();
    let catalog = Catalog { programs: programs(&[Verdict::Accepted; 2]), ..Catalog::default() };
    let judge = Box::new(SlowSender(Duration::from_millis(milliseconds), reporter, forgets));
    let test = Loadtest { title: "p".into(), catalog, job: Job::Check, load, judge, events };
    let finished = test.run(&Unwatched, is_interrupted).unwrap();
    assert_eq!(forgotten.iter().count(), finished.records.ended().count());
    finished
}

/// Submissions at `rate` to so many `hosts`, with no clock. `work` gives the seconds that each takes, and those of over
/// five are of a second program.
fn queued(count: usize, rate: f64, hosts: usize, mut work: impl FnMut(usize) -> f64) -> Vec<Attempt> {
    let mut free_at = vec![0.0; hosts];
    let attempt = |place: usize| {
        let arrival = place as f64 / rate;
        free_at.sort_by(f64::total_cmp);
        let seconds = work(place);
        free_at[0] = arrival.max(free_at[0]) + seconds;
        let due = Duration::from_secs_f64(arrival);
        let end = Some((Duration::from_secs_f64(free_at[0]), accepted()));
        Attempt {
            program: (seconds > 5.0).into(),
            due,
            sent: due,
            deadline: due,
            is_idle: false,
            is_alone: false,
            end,
            unnoticed: Duration::ZERO,
        }
    };
    (0..count).map(attempt).collect()
}

#[test]
fn the_table_shows_every_verdict_that_counts_as_expected() {
    let mut finished = run(load(None, None, None), 0, &|| false);
    finished.records.programs[0].expected.allowed = vec![Verdict::TimeLimit, Verdict::Accepted];
    let text = super::terminal(&Assessment::new(&finished, None, Policy::default()));
    assert!(text.contains("a.cpp    TLE/AC    AC") && !text.contains("<--"), "{text}");
}

#[test]
fn our_own_delay_is_no_latency_and_leaves_the_rate_unchecked() {
    let finished = run(load(Some(20), Some(Pacing::Rate(1000.0)), None), 50, &|| false);
    let attempts = &finished.records.attempts;
    for (place, attempt) in attempts.iter().enumerate() {
        assert!((attempt.due - attempts[0].due).abs_diff(Duration::from_millis(place as u64)).as_micros() < 2);
        assert!(attempt.lateness() >= 0.049 * place as f64 - 1e-5);
    }
    // One was sent after another, so together they cannot have waited longer than the run took.
    assert!(attempts.iter().filter_map(Attempt::latency).sum::<f64>() <= finished.records.elapsed.as_secs_f64());
    let assessment = Assessment::new(&finished, None, Policy::default());
    assert!(
        assessment.remarks.unchecked[0].contains("stonemill was the bottleneck") && assessment.code().unwrap() == 1
    );
}

#[test]
fn the_queue_is_what_was_sent_and_had_no_verdict() {
    let mut records = run(load(None, None, None), 0, &|| false).records;
    let mut random = fastrand::Rng::with_seed(1);
    records.attempts = queued(60, 3.1, 2, |_| random.f64() * 1.5);
    records.elapsed = Duration::from_secs(30);
    let waiting_at =
        |time| records.attempts.iter().filter(|own| (own.sent..own.end.as_ref().unwrap().0).contains(&time)).count();
    for (length, part) in records.queue(50).into_iter().zip(0..) {
        let span = records.elapsed * part / 50..=records.elapsed * (part + 1) / 50;
        let starts = records.attempts.iter().map(|attempt| attempt.sent).filter(|sent| span.contains(sent));
        assert_eq!(Some(length), starts.chain([*span.start()]).map(waiting_at).max());
    }
}

#[test]
fn idle_submissions_go_alone_and_the_others_together() {
    let attempts = run(load(Some(12), Some(Pacing::Concurrency(5)), Some(2)), 0, &|| false).records.attempts;
    assert!(attempts.iter().enumerate().all(|(place, own)| own.is_alone == (place < 2) && own.is_idle == own.is_alone));
}

#[test]
fn sending_does_not_resume_once_a_submission_has_waited_too_long() {
    let mut records = run(load(None, None, None), 0, &|| false).records;
    records.attempts.clear();
    // The judge's own verdicts go nowhere. The first submission ends in the driver's fourth turn.
    let (reporter, events) = Reporter::new();
    let (forgets, _forgotten) = mpsc::channel();
    let judge = Box::new(SlowSender(Duration::ZERO, Reporter::new().0, forgets));
    let turns = std::cell::Cell::new(0);
    let on_turn = || {
        std::thread::sleep(Duration::from_millis(2));
        if turns.replace(turns.get() + 1) >= 3 {
            reporter.end(0, accepted());
        }
        false
    };
    let phase = Phase::new([0, 0].map(Order::of), Pacing::Concurrency(1));
    let phase = Phase { longest_wait: Some(Duration::from_millis(1)), ..phase };
    records.load.timeout = Some(Duration::from_secs(20));
    assert_eq!(Driver::new(records, judge, events, &Unwatched, &on_turn).run("", &phase), 0..1);
}

#[test]
fn a_queue_grows_only_past_the_capacity() {
    let mut random = fastrand::Rng::with_seed(2);
    for hosts in [1, 2, 7, 40] {
        for _ in 0..20 {
            // One program in five takes ten times as long as the others. The mean is 2.8 s.
            let mut work = |place: usize| if place % 5 == 3 { 10.0 } else { 1.0 } * (0.9 + random.f64() * 0.2);
            for (share, grows) in [(0.3, false), (0.9, false), (1.2, true), (3.0, true)] {
                let attempts = queued(60.max(30 * hosts), share * hosts as f64 / 2.8, hosts, &mut work);
                assert_eq!(Series(&attempts).growth().is_some(), grows, "{hosts} hosts at {share}");
            }
        }
    }
    // Nothing has ended when sending stops, but nothing waits for a host.
    assert_eq!(Series(&queued(50, 10.0, 50, |_| 30.0)).growth(), None);
    assert_eq!(Series(&queued(100, 10.0, 100, |place| if place % 3 == 1 { 30.0 } else { 1.0 })).growth(), None);
}

/// Searches with the `judge`'s result for each rate.
fn searched(first_rate: f64, judge: impl Fn(f64) -> (TrialResult, f64)) -> Capacity {
    let mut capacity = Capacity::default();
    while let Some((rate, is_short)) = capacity.next(first_rate) {
        let (result, served) = judge(rate);
        capacity.trials.push(Trial { rate, is_short, sent: 0..0, result, served: Some(served) });
    }
    capacity
}

#[test]
fn the_search_ends_within_15_percent_below_the_capacity() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..500 {
        let [truth, first_rate] = [(); 2].map(|()| 10_f64.powf(random.f64() * 3.0 - 1.0));
        let failure =
            [TrialResult::QueueGrows, TrialResult::WrongVerdicts, TrialResult::OverTheMark][random.usize(..3)];
        // An overloaded judge may do less than it can, and a short trial may show more.
        let served = truth * (0.4 + random.f64() * 0.8);
        let capacity = searched(first_rate, |rate| (if rate <= truth { TrialResult::Passed } else { failure }, served));
        let best = capacity.best().unwrap().rate;
        assert!(capacity.is_found() && (truth / 1.15..=truth).contains(&best), "{truth}: {capacity:?}");
    }
    assert_eq!(
        searched(3.0, |rate| (if rate <= 2.0 { TrialResult::Passed } else { TrialResult::QueueGrows }, 2.0))
            .trials
            .len(),
        3
    );
}

#[test]
fn the_search_finds_the_rate_of_a_queue_with_any_number_of_hosts() {
    let mut random = fastrand::Rng::with_seed(5);
    for (hosts, long) in [1, 2, 3, 7, 16, 60].into_iter().flat_map(|hosts| [6.0, 12.0, 40.0].map(|long| (hosts, long)))
    {
        let idle = IdleLatency { mean: 0.8 + 0.2 * long, longest: long };
        let mut capacity = Capacity::default();
        while let Some((rate, is_short)) = capacity.next(1.5 / idle.mean) {
            let count = ((idle.trial_span(rate, is_short) * rate) as usize).next_multiple_of(20);
            let work = |place: usize| if place % 5 == 2 { long } else { 1.0 } * (0.95 + random.f64() * 0.1);
            let attempts = queued(count, rate, hosts, work);
            let series = Series(&attempts);
            let result = series.growth().map_or(TrialResult::Passed, |_| TrialResult::QueueGrows);
            capacity.trials.push(Trial { rate, is_short, sent: 0..0, result, served: series.served() });
        }
        let truth = hosts as f64 / idle.mean;
        assert!(
            (capacity.proved().unwrap() * 0.99..capacity.failing().unwrap()).contains(&truth),
            "{truth}: {capacity:?}"
        );
        let share = capacity.best().unwrap().rate / truth;
        assert!(capacity.is_found() && (0.85..1.15).contains(&share), "{hosts} hosts, {long} s: {share}: {capacity:?}");
    }
}

#[test]
fn a_judge_that_is_faster_than_we_are_gets_only_a_lower_bound() {
    let capacity =
        searched(10.0, |rate| (if rate < 500.0 { TrialResult::Passed } else { TrialResult::SentLate }, rate));
    assert_eq!((capacity.best().unwrap().rate, capacity.failing(), capacity.is_found()), (270.0, None, false));
    assert!(!searched(10.0, |rate| (TrialResult::Passed, rate)).is_found());
}

#[test]
fn the_simulation_agrees_with_a_plain_queue() {
    let mut random = fastrand::Rng::with_seed(4);
    let work = Vec::from_iter((0..200).map(|_| random.f64() * 20.0));
    let jobs =
        Vec::from_iter((0..200).map(|place| (Duration::from_secs(place as u64), Duration::from_secs_f64(work[place]))));
    let prediction = Prediction::new(&jobs, 0.5);
    for (hosts, predicted) in (1..=100).zip(&prediction.0) {
        let p95 = Series(&queued(200, 1.0, hosts, |place| work[place])).latency().unwrap().p95.unwrap();
        assert!((p95 + 0.5 - predicted).abs() < 1e-5);
    }
    let needed = prediction.hosts_needed(Duration::from_secs(30)).unwrap();
    assert!(prediction.0[needed - 1] <= 30.0 && prediction.0[needed - 2] > 30.0);
}

#[test]
fn the_mix_keeps_its_shares_and_has_no_probe() {
    use Verdict::{Accepted, MemoryLimit, TimeLimit, WrongAnswer};
    let mut programs = programs(&[Accepted, Accepted, Accepted, WrongAnswer, TimeLimit, MemoryLimit]);
    programs[0].expected.probe = Some(Probe::FixedWork);
    let mut counts = occurrences(Mix::new(programs.iter().enumerate()).unwrap().sequence().take(100));
    counts.sort_keys();
    assert_eq!(Vec::from_iter(counts), [(1, 20), (2, 20), (3, 35), (4, 15), (5, 10)]);
}

#[test]
fn a_percentile_is_the_least_value_that_so_many_do_not_exceed() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in 1..250 {
        let values = Vec::from_iter((0..count).map(|_| f64::from(random.u8(..))));
        let share_within = |bound: f64| values.iter().filter(|&&value| value <= bound).count() * 100;
        let least = |percent: usize| (0..256).map(f64::from).find(|&bound| share_within(bound) >= percent * count);
        let Percentiles { p50, p95, p99, max, .. } = Percentiles::of(values.clone()).unwrap();
        let tails = [least(95).filter(|_| count >= 20), least(99).filter(|_| count >= 100)];
        assert_eq!([[Some(p50), Some(max)], [p95, p99]], [[least(50), least(100)], tails]);
    }
    assert_eq!(Percentiles::of([]), None);
}

#[test]
fn idle_runs_are_within_the_count_and_never_thin_a_burst() {
    for (submissions, pace, count, idle) in [
        (None, None, 7, 0),
        (Some(50), None, 50, 0),
        (None, Some(Pacing::Rate(1.0)), 100, 5),
        (Some(29), Some(Pacing::Rate(1.0)), 29, 0),
        (Some(30), Some(Pacing::Concurrency(4)), 30, 3),
        (Some(100), Some(Pacing::Concurrency(100)), 100, 0),
    ] {
        let phase = load(submissions, pace, None).phase(&programs(&[Verdict::Accepted; 7]), &[]);
        assert_eq!((phase.orders.len(), phase.idle), (count, idle));
        assert!((0..7).all(|program| phase.orders[idle..].iter().any(|order| order.program == program)));
    }
}

#[test]
fn a_run_that_is_interrupted_at_once_still_has_a_report() {
    let finished = run(load(None, Some(Pacing::Rate(5.0)), None), 0, &|| true);
    let assessment = Assessment::new(&finished, None, Policy::default());
    assert!(super::terminal(&assessment).contains("interrupted: 0 of 0 submissions as expected, 100 not sent"));
    assert!(super::svg(&assessment).unwrap().contains("</svg>"));
    assert!(serde_json::json!(assessment.report())["latency_seconds"]["max"].is_null());
}

#[test]
fn each_form_of_time_is_read() {
    for text in ["2026-01-01T10:00:00Z", "2026-01-01T11:00:00.000+01", "2026-01-01T04:30:00-05:30"] {
        assert_eq!(timestamps::absolute(text), Some(1_767_261_600.0), "{text}");
    }
    let relative = ["101:02:03.500", "-0:10:00", "1:02", "0:00:nan"].map(timestamps::relative);
    assert_eq!(relative, [Some(363_723.5), Some(-600.0), None, None]);
}
