//! The schedule and the figures, with a judge that lives in this process.

use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use super::driver::Loadtest;
use super::judge::{JudgeVerdict, LiveJudge, Reporter, Serial, SubmissionResult};
use super::plan::{Load, Pacing};
use super::records::{LoadRecords, Percentiles};
use crate::host::Unwatched;
use crate::judge::package::{ExpectedSubmission, ExpectedSubmissions};
use crate::judge::{RunLimits, Verdict};

const SERVICE: Duration = Duration::from_millis(10);

/// Takes one submission at a time, and even holds up the sender.
struct SerialJudge(Reporter, Sender<Serial>);

impl LiveJudge for SerialJudge {
    fn name(&self) -> String {
        "serial".into()
    }

    fn refusal(&self, _: &ExpectedSubmission) -> Option<String> {
        None
    }

    fn submit(&mut self, serial: Serial, _: &ExpectedSubmission) {
        std::thread::sleep(SERVICE);
        self.0.end(
            serial,
            SubmissionResult::Judged(JudgeVerdict { verdict: Verdict::Accepted, ..JudgeVerdict::default() }),
        );
    }

    fn forget(&mut self, serial: Serial) {
        self.1.send(serial).unwrap();
    }
}

fn programs(count: usize) -> Vec<ExpectedSubmission> {
    vec![
        ExpectedSubmission { path: "a.cpp".into(), files: Vec::new(), allowed: vec![Verdict::Accepted], probe: None };
        count
    ]
}

fn load(submissions: Option<usize>, pace: Option<Pacing>, idle: Option<usize>) -> Load {
    Load { submissions, pace, idle, timeout: Duration::from_secs(600), max_time: Duration::from_secs(600) }
}

fn run(load: Load, is_interrupted: &dyn Fn() -> bool) -> LoadRecords {
    let (reporter, events) = Reporter::new();
    let (forgets, forgotten) = mpsc::channel();
    let expected = ExpectedSubmissions { programs: programs(2), omissions: Vec::new() };
    let judge = SerialJudge(reporter, forgets);
    let test = Loadtest {
        problem: "p",
        limits: RunLimits::DEFAULT,
        expected,
        load,
        policy: Default::default(),
        judge: Box::new(judge),
        events,
    };
    let report = test.run(&Unwatched, is_interrupted).unwrap();
    assert_eq!(forgotten.iter().count(), report.ended().count());
    report
}

#[test]
fn the_table_shows_every_verdict_that_counts_as_expected() {
    let mut report = run(load(None, None, None), &|| false);
    report.programs[0].allowed = vec![Verdict::TimeLimit, Verdict::Accepted];
    let text = super::terminal(&report);
    assert!(text.contains("a.cpp    TLE/AC    AC") && !text.contains("<--"), "{text}");
}

#[test]
fn latency_counts_from_when_a_submission_was_due() {
    let report = run(load(Some(20), Some(Pacing::Rate(1000.0)), None), &|| false);
    for (place, attempt) in report.attempts.iter().enumerate() {
        assert!((attempt.due - report.attempts[0].due).abs_diff(Duration::from_millis(place as u64)).as_micros() < 2);
        assert!(attempt.latency().unwrap() >= 0.01 + 0.009 * place as f64 - 1e-5);
    }
    assert!(report.throughput().unwrap() <= 100.0 && report.attempts.len() == 20);
}

#[test]
fn the_queue_is_what_was_due_and_had_no_verdict() {
    // Two are idle. At a rate, this judge also ends the first of the load before a second can be sent.
    for (pace, peak, alone) in [(None, 1, 12), (Some(Pacing::Concurrency(4)), 4, 2), (Some(Pacing::Rate(1e4)), 10, 3)] {
        let report = run(load(Some(12), pace, pace.map(|_| 2)), &|| false);
        let waiting_at = |time: Duration| {
            report
                .attempts
                .iter()
                .filter(|attempt| (attempt.due..attempt.end.as_ref().unwrap().0).contains(&time))
                .count()
        };
        for (length, part) in report.queue(50).into_iter().zip(0..) {
            let span = report.elapsed * part / 50..=report.elapsed * (part + 1) / 50;
            let dues = report.attempts.iter().map(|attempt| attempt.due).filter(|due| span.contains(due));
            assert_eq!(Some(length), dues.chain([*span.start()]).map(waiting_at).max());
        }
        assert_eq!(report.queue(1), [peak]);
        assert!(report.attempts.iter().enumerate().all(|(place, attempt)| attempt.is_alone == (place < alone)));
    }
}

#[test]
fn a_percentile_is_the_least_value_that_so_many_do_not_exceed() {
    let mut random = fastrand::Rng::with_seed(1);
    for count in 1..250 {
        let values = Vec::from_iter((0..count).map(|_| f64::from(random.u8(..))));
        let share_within = |bound: f64| values.iter().filter(|&&value| value <= bound).count() * 100;
        let least =
            |percent: usize| (0..256).map(f64::from).find(|&bound| share_within(bound) >= percent * count).unwrap();
        let Percentiles { p50, p95, p99, max, .. } = Percentiles::of(values.clone()).unwrap();
        assert_eq!([p50, p95, p99, max], [50, 95, 99, 100].map(least));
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
        let schedule = load(submissions, pace, None).schedule(&programs(7));
        assert_eq!((schedule.order.len(), schedule.idle), (count, idle));
        assert!((0..7).all(|program| schedule.order[idle..].contains(&program)));
    }
}

#[test]
fn a_run_that_is_interrupted_at_once_still_has_a_report() {
    let report = run(load(None, Some(Pacing::Rate(5.0)), None), &|| true);
    assert!(super::terminal(&report).contains("interrupted: 0 of 0 submissions as expected, 100 not sent"));
    assert!(
        super::svg(&report).unwrap().contains("</svg>")
            && serde_json::json!(report.report())["latency_seconds"]["max"].is_null()
    );
}
