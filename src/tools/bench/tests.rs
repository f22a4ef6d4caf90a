//! What a report makes of runs whose times are known.

use std::time::Duration;

use serde_json::json;

use super::machine;
use super::report::{BenchReport, Cache, Disqualified, Row, Sample};
use super::stages::Stage;
use crate::Stats;
use crate::host::process::CpuTime;

/// Each run's user time is twice its wall time, its system time a quarter, and its serial time an eighth.
fn timed(row: Row, seconds: &[f64]) -> Row {
    let samples = seconds.iter().copied().map(Duration::from_secs_f64).map(|wall| Sample {
        wall,
        cpu: CpuTime { user: wall * 2, system: wall / 4 },
        stats: Some(Stats {
            serial: wall / 64,
            serial_read: wall / 64,
            serial_write: wall / 32,
            serial_giants: wall / 16,
            ..Stats::default()
        }),
    });
    Row { samples: samples.collect(), ..row }
}

/// A report on 4 GB, given the seconds of mapping, of solving, and of solving to a file.
fn report(cache: Cache, [mapped, solve, to_file]: [f64; 3]) -> BenchReport {
    let rows = vec![
        timed(Row::of_stage(Stage::ReadMapped, 1), &[mapped]),
        timed(Row::of_stage(Stage::Read, 1), &[0.5]),
        timed(Row::of_stage(Stage::Solve, 1), &[64.0]),
        timed(Row::of_stage(Stage::Solve, 2), &[solve]),
        timed(Row::of_stage(Stage::SolveToFile, 2), &[to_file]),
        timed(Row::of_program("odd".to_owned(), None), &[8.0, 1.0, 2.0]),
        timed(Row::of_program("even".to_owned(), None), &[5.0, 1.0, 40.0, 3.0]),
        Row::of_program("crashed".to_owned(), Some(Disqualified::Failed("exit code 1".to_owned()))),
    ];
    let machine = machine::describe(".".as_ref());
    BenchReport { problem: "p".to_owned(), input: "i".to_owned(), bytes: 4_000_000_000, runs: 3, cache, machine, rows }
}

#[test]
fn a_rows_figures_follow_from_its_runs() {
    let report = report(Cache::Warm, [1.0, 2.0, 3.0]).json();
    let names = ["median_seconds", "min_seconds", "max_seconds", "gb_per_second", "user_seconds", "system_seconds"];
    let figures = |row: usize| json!(names.map(|name| &report["rows"][row][name]));
    assert_eq!(figures(5), json!([2.0, 1.0, 8.0, 2.0, 4.0, 0.5]));
    assert_eq!(figures(6), json!([4.0, 1.0, 40.0, 1.0, 8.0, 1.0]));
    assert_eq!(figures(7), json!([null, null, null, null, null, null]));
    assert_eq!((&report["rows"][5]["share_of_read_limit"], &report["serial_share"]), (&json!(0.25), &json!(0.125)));
    assert_eq!(report["rows"][2]["serial_seconds"], json!({"join": 1.0, "read": 1.0, "write": 2.0, "giants": 4.0}));
}

#[test]
fn the_step_that_adds_the_most_time_is_the_limit() {
    for (cache, seconds, limit, shares) in [
        (Cache::Warm, [6.0, 9.0, 10.0], "reading", "reading 60%, parsing 30%, writing 10%"),
        (Cache::Cold, [6.0, 5.0, 8.0], "disk", "disk 75%, writing 25%, parsing 0%"),
        (Cache::Warm, [1.0, 10.0, 9.0], "parsing", "parsing 90%, reading 10%, writing 0%"),
        (Cache::Warm, [1.0, 3.0, 10.0], "writing", "writing 70%, parsing 20%, reading 10%"),
    ] {
        let report = report(cache, seconds);
        assert_eq!(report.json()["limited_by"], limit);
        assert!(report.findings()[0].ends_with(&format!("limits the run: {shares}.")), "{:?}", report.findings());
    }
}

#[test]
fn threads_double_up_to_the_most() {
    let counts = |most: usize| super::thread_counts(most).map(usize::from).collect::<Vec<_>>();
    assert_eq!([counts(1), counts(4), counts(6)], [&[1][..], &[1, 2, 4], &[1, 2, 4, 6]]);
}
