//! What a report makes of runs whose times are known.

use std::time::Duration;

use serde_json::{Value, json};

use super::*;
use crate::engine::Stats;
use crate::host::disk::Pattern;
use crate::host::process::CpuTime;
use crate::tools::bench::io::{Method, Task, Transfer};
use crate::tools::bench::sample::Sample;

const BYTES: u64 = 4_000_000_000;

/// Each run's user time is twice its wall time, its system time a quarter, and its serial time an eighth.
fn timed(name: String, subject: Subject, seconds: &[f64]) -> Row {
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
    Row { samples: samples.collect(), ..Row::new(name, subject, BYTES) }
}

/// Five runs, from `noise` below `seconds` to as much above.
fn runs(seconds: f64, noise: f64) -> [f64; 5] {
    [0.0, 1.0, -1.0, 0.5, -0.5].map(|step| seconds * (1.0 + step * noise))
}

fn stage(stage: Stage, threads: usize, seconds: &[f64]) -> Row {
    timed(stage.name(), Subject::Stage(stage, threads), seconds)
}

fn program(name: &str, seconds: &[f64]) -> Row {
    timed(name.to_owned(), Subject::Program(0), seconds)
}

fn transfer(method: Method, block: usize, seconds: &[f64]) -> Row {
    let transfer = Transfer::new(method, Pattern::Sequential, block);
    let cache = (method.reads_the_file() && !method.is_direct()).then_some(Cache::Warm);
    Row { cache, ..timed(transfer.name(), Subject::Transfer(transfer), seconds) }
}

fn report(rows: Vec<Row>, stored: Option<Row>) -> Measurements {
    let problem = "puppygm".to_owned();
    let is_compressed = stored.is_some();
    Measurements {
        form: BenchForm::Solving { problem, is_compressed, checked: true },
        input: "i".to_owned(),
        bytes: BYTES,
        stored_bytes: if is_compressed { BYTES / 4 } else { BYTES },
        rounds: 5,
        was_to_be_cold: false,
        machine: Machine { file_system: "ext4".to_owned(), ..describe(".".as_ref()) },
        cores: None,
        rows,
        aside: Vec::from_iter(stored),
        baseline: None,
    }
}

fn disk_report(rows: Vec<Row>) -> Measurements {
    Measurements { form: BenchForm::Disk { dirs: Vec::new() }, ..report(rows, None) }
}

/// Each of `rows` once for each folder, which takes that many times as long.
fn in_dirs(dirs: &[(&str, f64)], rows: impl Fn(f64) -> Vec<Row>) -> Measurements {
    let dir = |(&(name, _), number): (&(&str, f64), usize)| {
        Rc::new(Dir { path: name.into(), number: (dirs.len() > 1).then_some(number), file_system: None })
    };
    let made = Vec::from_iter(dirs.iter().zip(1..).map(dir));
    let rows = made
        .iter()
        .zip(dirs)
        .flat_map(|(dir, &(_, factor))| rows(factor).into_iter().map(|row| Row { dir: Some(dir.clone()), ..row }));
    let rows = rows.collect();
    Measurements { form: BenchForm::Disk { dirs: made }, ..report(rows, None) }
}

/// Given the seconds of mapping, of solving, and of solving to a file.
fn ladder([mapped, solve, to_file]: [f64; 3], noise: f64) -> Vec<Row> {
    vec![
        stage(Stage::ReadMapped, 1, &runs(mapped, noise)),
        stage(Stage::Read, 1, &runs(0.5, noise)),
        stage(Stage::Solve, 1, &runs(64.0, noise)),
        stage(Stage::Solve, 2, &runs(solve, noise)),
        stage(Stage::SolveToFile, 2, &runs(to_file, noise)),
    ]
}

fn said(report: &Measurements) -> String {
    report.findings().concat().join("\n")
}

#[test]
fn a_rows_figures_follow_from_its_runs() {
    let mut rows = ladder([1.0, 2.0, 3.0], 0.0);
    let crashed = Row { disqualified: Some(Disqualified::Failed("exit code 1".to_owned())), ..program("crashed", &[]) };
    rows.extend([program("odd", &[8.0, 1.0, 2.0]), program("even", &[5.0, 1.0, 40.0, 3.0]), crashed]);
    let report = report(rows, None).parsed();
    let names = ["median_seconds", "min_seconds", "max_seconds", "gb_per_second", "user_seconds", "system_seconds"];
    let figures = |row: usize| json!(names.map(|name| &report["rows"][row][name]));
    assert_eq!(figures(5), json!([2.0, 1.0, 8.0, 2.0, 4.0, 0.5]));
    assert_eq!(figures(6), json!([4.0, 1.0, 40.0, 1.0, 8.0, 1.0]));
    assert_eq!(figures(7), json!([null, null, null, null, null, null]));
    let odd = ["share_of_read_limit", "share_of_read_limit_range", "gb_per_second_range", "spread", "noisy"];
    assert_eq!(json!(odd.map(|name| &report["rows"][5][name])), json!([0.25, [0.0625, 0.5], [0.5, 4.0], 1.75, true]));
    assert_eq!(report["serial_share"], 0.125);
    assert_eq!(report["rows"][2]["serial_seconds"], json!({"join": 1.0, "read": 1.0, "write": 2.0, "giants": 4.0}));
}

#[test]
fn the_step_that_adds_the_most_time_is_the_limit() {
    for (was_to_be_cold, seconds, limit, shares) in [
        (false, [6.0, 9.0, 10.0], "reading", "reading 60% (58 to 62), parsing 30% (24 to 36), writing 10% (2 to 18)"),
        (true, [6.0, 5.0, 8.0], "disk", "disk 75% (72 to 78), writing 25% (18 to 32), parsing 0% (0 to 0)"),
        (false, [1.0, 10.0, 9.0], "parsing", "parsing 90% (86 to 94), reading 10% (10 to 10), writing 0% (0 to 0)"),
        (false, [1.0, 3.0, 10.0], "writing", "writing 70% (65 to 75), parsing 20% (18 to 22), reading 10% (10 to 10)"),
    ] {
        let report = Measurements { was_to_be_cold, ..report(ladder(seconds, 0.04), None) };
        assert_eq!(report.parsed()["limited_by"], limit);
        assert!(said(&report).contains(&format!("limits the run: {shares}.")), "{}", said(&report));
    }
    let compressed = report(ladder([8.0, 10.0, 10.0], 0.01), Some(stage(Stage::ReadStored, 2, &runs(0.5, 0.01))));
    assert_eq!(compressed.parsed()["limited_by"], "decompression");
    assert!(said(&compressed).contains("decompression 75%"));
}

#[test]
fn noise_is_warned_of_and_nothing_is_concluded_from_it() {
    for (noise, limit, is_warned_of) in [(0.01, "reading", false), (0.09, "unclear", false), (0.2, "unclear", true)] {
        let report = report(ladder([5.5, 10.0, 10.0], noise), None);
        assert_eq!(report.parsed()["limited_by"], limit);
        assert_eq!(said(&report).contains("Too noisy to trust"), is_warned_of);
        assert_eq!(said(&report).contains("limits the run"), limit != "unclear");
    }
    assert_eq!(report(vec![stage(Stage::Solve, 1, &runs(1.0, 0.0))], None).parsed()["limited_by"], "unclear");
}

#[test]
fn only_right_programs_are_ranked_and_with_their_uncertainty() {
    let wrong = Row { disqualified: Some(Disqualified::Wrong("no".to_owned())), ..program("cheat", &runs(0.01, 0.0)) };
    let [ours, slow, close] =
        [("ours", 1.0), ("slow", 4.0), ("close", 0.9)].map(|(name, time)| program(name, &runs(time, 0.08)));
    let lines = report(vec![ours, slow, close, wrong], None).findings();
    assert_eq!(lines[0], ["WRONG: cheat: no"]);
    let close = "close is 1.11× (0.947 to 1.30) as fast as ours, which is within the noise.";
    assert_eq!(lines[1], ["ours is 4.00× (3.41 to 4.70) as fast as slow.", close]);
}

#[test]
fn the_fastest_way_is_named_for_each_job_with_its_lead_over_another_method() {
    let times = [
        (Method::Mmap, 4096, 1.0),
        (Method::Mmap, 8192, 1.01),
        (Method::Read, 4096, 2.0),
        (Method::Write, 4096, 4.0),
        (Method::WriteSync, 4096, 8.1),
        (Method::WriteDirect, 4096, 8.0),
    ];
    let report =
        disk_report(times.map(|(method, block, seconds)| transfer(method, block, &runs(seconds, 0.02))).into());
    // The two block sizes of mmap are level, so only the method is named.
    let lines = [
        "Fastest reading here: mmap, at 4.00 GB/s from the page cache. That is 2.00× (1.92 to 2.08) as fast as read.",
        "Fastest writing to the page cache: write, at 1.00 GB/s.",
        "Fastest writing to the disk: no clear winner, at up to 0.500 GB/s. Within the noise are write-direct and write-sync.",
    ];
    assert_eq!(report.findings().concat(), lines);
    let fastest = &report.parsed()["fastest"];
    let way = |job: &str| json!([fastest[job]["method"], fastest[job]["lead"]["beyond_noise"]]);
    assert_eq!(json!([way("writing"), way("writing_to_disk")]), json!([["write", true], ["write-direct", false]]));
}

#[test]
fn no_winner_is_named_while_any_other_row_could_be_as_fast() {
    let rows = [(Method::Mmap, 1.0, 0.01), (Method::Read, 1.5, 0.01), (Method::Pipe, 2.0, 0.6)];
    let report = disk_report(rows.map(|(method, seconds, noise)| transfer(method, 4096, &runs(seconds, noise))).into());
    assert!(
        said(&report).contains("no clear winner") && said(&report).ends_with("are mmap and pipe."),
        "{}",
        said(&report)
    );
    assert_eq!(report.parsed()["fastest"]["reading"]["level_with"][0]["method"], "pipe");
}

#[test]
fn more_runs_go_to_noisy_rows_and_open_questions_only() {
    let wanting = |rows: [(Method, f64, f64); 3]| {
        disk_report(rows.map(|(method, seconds, noise)| transfer(method, 4096, &runs(seconds, noise))).into())
            .wanting_runs()
    };
    let others = |mmap, read| [(Method::Mmap, 1.0, mmap), (Method::Read, 1.05, read), (Method::Pipe, 9.0, 0.01)];
    assert_eq!(wanting(others(0.01, 0.01)), [false; 3], "the winner is clear");
    assert_eq!(wanting(others(0.01, 0.09)), [true, true, false], "the noise hides it");
    assert_eq!(
        wanting([(Method::Mmap, 1.0, 0.02), (Method::Read, 1.0, 0.02), (Method::Pipe, 9.0, 0.3)]),
        [false, false, true]
    );
}

#[test]
fn a_command_is_limited_by_the_slower_of_the_processor_and_its_own_way_to_read_the_disk() {
    for (seconds, limit) in [(1.0, "disk"), (2.1, "unclear"), (3.0, "processor")] {
        let cold = Row { cache: Some(Cache::Cold), ..transfer(Method::MmapAhead, 4096, &runs(2.0, 0.05)) };
        let others = [Method::Read, Method::UringDirect].map(|method| transfer(method, 4096, &runs(0.1, 0.05)));
        let mut report = disk_report([cold].into_iter().chain(others).collect());
        report.aside.push(timed("solve".to_owned(), Subject::Task(Task::Solve, 2), &runs(seconds, 0.05)));
        assert_eq!(report.parsed()["commands"][0]["limited_by"], limit);
        assert_eq!(said(&report).contains(&format!("The {limit} limits solve")), limit != "unclear");
    }
}

#[test]
fn a_busy_machine_is_named_and_fewer_threads_do_not_win_on_it() {
    for (got, is_busy) in [(1.9, false), (1.0, true)] {
        let cores = Some(CoreShare { wanted: 2, got });
        let solving = vec![stage(Stage::Solve, 1, &runs(1.0, 0.01)), stage(Stage::Solve, 2, &runs(1.3, 0.01))];
        let text = said(&Measurements { cores, ..report(solving, None) });
        assert_eq!([text.contains("2 threads got only 1.0 of 2 cores"), !text.contains("as fast as")], [is_busy; 2]);
        let reading = [(1, 1.0), (2, 1.3)].map(|(threads, seconds)| {
            let transfer = Transfer { threads, ..Transfer::new(Method::Read, Pattern::Sequential, 4096) };
            timed(transfer.name(), Subject::Transfer(transfer), &runs(seconds, 0.01))
        });
        let report = Measurements { cores, ..disk_report(reading.into()) };
        assert_eq!(said(&report).contains("here: read 4KiB on 1 thread"), !is_busy, "{}", said(&report));
        assert_eq!(report.parsed()["fastest"]["reading"]["lead"]["beyond_noise"], !is_busy);
    }
}

#[test]
fn each_folder_is_held_against_the_first() {
    let rows = |factor: f64| {
        vec![transfer(Method::Direct, 4096, &runs(factor, 0.02)), transfer(Method::Fsync, 4096, &runs(1.0, 0.02))]
    };
    let report = in_dirs(&[("a", 2.0), ("b", 1.0), ("c", 8.0)], rows);
    let text = report.terminal(80);
    for shown in [
        "2.00× (1.92 to 2.08)",
        "0.250× (0.240 to 0.260)",
        "dir 2 is faster in 1 row, slower in 0, and within the noise in 1",
    ] {
        assert!(text.contains(shown), "{text}");
    }
    let ratio = &report.parsed()["ratios"][2];
    assert_eq!(
        json!([ratio["faster"]["dir"], ratio["slower"]["dir"], ratio["ratio"]["value"]]),
        json!(["a", "c", 4.0])
    );
    let then = report.parsed();
    assert_eq!(
        changes(in_dirs(&[("c", 2.0), ("d", 1.0)], rows), then).0,
        ["faster", "same", "not compared", "not compared"]
    );
    let then = in_dirs(&[("a", 2.0)], rows).parsed();
    assert_eq!(changes(in_dirs(&[("b", 8.0)], rows), then).0, ["slower", "same"]);
}

#[test]
fn a_released_row_is_compared_only_if_its_buffer_started_on_a_page() {
    let now = || {
        disk_report(
            [Method::Read, Method::Mmap, Method::Direct].map(|method| transfer(method, 4096, &runs(1.0, 0.0))).into(),
        )
    };
    let mut then = now().parsed();
    then["rows"].as_array_mut().unwrap().iter_mut().for_each(|row| _ = row.as_object_mut().unwrap().remove("pattern"));
    then["rows"][1]["name"] = json!("mmap 4KiB aligned");
    assert_eq!(changes(now(), then).0, ["not compared", "same", "same"]);
}

#[test]
fn the_title_gives_what_the_runs_moved() {
    let row = |bytes| Row { bytes, ..transfer(Method::Direct, 4096, &runs(1.0, 0.0)) };
    assert_eq!(
        disk_report(vec![row(2_000_000), row(50_000_000)]).heading()[0],
        "io on i: 2.0 MB to 50.0 MB a run, 1 thread, median of 5"
    );
}

#[test]
fn the_charts_figures_stand_in_one_column_apart_from_the_whiskers() {
    let rows = vec![transfer(Method::Read, 4096, &runs(1.0, 0.5)), transfer(Method::Mmap, 4096, &runs(8.0, 0.1))];
    let svg = disk_report(rows).svg().unwrap();
    let svg = roxmltree::Document::parse(&svg).unwrap();
    let place = |figure: &str| {
        svg.descendants()
            .find(|node| node.text().map(str::trim) == Some(figure))
            .unwrap()
            .attribute("x")
            .unwrap()
            .to_owned()
    };
    assert_eq!(place("4.00"), place("0.500"));
}

#[test]
fn a_reader_that_mostly_waits_is_limited_by_the_disk() {
    for (working, limit) in [(0.1, "disk"), (0.5, "unclear"), (0.9, "reading")] {
        let mut row = transfer(Method::Direct, 4096, &runs(1.0, 0.05));
        for sample in &mut row.samples {
            sample.cpu = CpuTime { user: Duration::ZERO, system: sample.wall.mul_f64(working) };
        }
        assert_eq!(disk_report(vec![row]).parsed()["limited_by"], limit);
    }
}

fn changes(mut now: Measurements, then: Value) -> (Vec<String>, String) {
    now.baseline = Some(serde_json::from_value(then).unwrap());
    let word = |row: &Value| row["baseline"]["change"].as_str().unwrap().to_owned();
    (now.parsed()["rows"].as_array().unwrap().iter().map(word).collect(), said(&now))
}

#[test]
fn a_change_must_clear_the_noise_of_both_reports_and_the_drift_between_them() {
    let times = |times: [(f64, f64); 5]| {
        let rows =
            times.iter().enumerate().map(|(at, &(seconds, noise))| program(&at.to_string(), &runs(seconds, noise)));
        report(rows.collect(), None)
    };
    let then = times([(1.0, 0.02), (1.0, 0.02), (1.0, 0.0), (1.0, 0.4), (1.0, 0.0)]).parsed();
    let now = times([(0.5, 0.02), (1.5, 0.02), (1.08, 0.0), (1.5, 0.0), (1.5, 0.4)]);
    let (words, said) = changes(Measurements { was_to_be_cold: true, ..now }, then);
    assert_eq!(words, ["faster", "slower", "same", "same", "same"]);
    for line in ["2 of 5 rows changed", "0 is faster, at 2.00× (1.92 to 2.08)", "cache was warm, and is cold."] {
        assert!(said.contains(line), "{said}");
    }
}

#[test]
fn a_released_report_counted_compressed_bytes_and_read_without_decompressing() {
    let compressed = || report(ladder([8.0, 10.0, 10.0], 0.01), Some(stage(Stage::ReadStored, 2, &runs(0.5, 0.01))));
    let mut then = compressed().parsed();
    then["bytes"] = then.as_object_mut().unwrap().remove("stored_bytes").unwrap();
    for row in then["rows"].as_array_mut().unwrap() {
        row["gb_per_second"] = json!(row["gb_per_second"].as_f64().unwrap() / 4.0);
    }
    assert_eq!(changes(compressed(), then).0, ["not compared", "not compared", "same", "same", "same"]);
}

#[test]
fn the_table_fits_any_terminal_and_keeps_every_row() {
    let long = || program("漢字漢字漢字漢字 and a very long command line", &runs(9.0, 0.3));
    let mut timed = transfer(Method::WriteDirect, 1 << 17, &runs(1.0, 0.3));
    timed.timings.requests.record(Duration::from_micros(150));
    let rows = ladder([1.0, 2.0, 3.0], 0.3).into_iter().chain([long()]).collect();
    let reports = [report(rows, None), disk_report(vec![timed, long()])];
    for (report, width) in reports.iter().flat_map(|report| (36..140).map(move |width| (report, width))) {
        let text = report.terminal(width);
        assert!(text.lines().all(|line| textwrap::core::display_width(line) <= width), "{width}\n{text}");
        assert_eq!(text.split("\n\n").nth(1).unwrap().lines().count(), report.rows.len() + 1);
    }
    let usual = reports[1].terminal(80);
    assert!(["GB/s", "±30%!", "IOPS", "p50", "p99", "151µs"].iter().all(|shown| usual.contains(shown)), "{usual}");
}

#[test]
fn the_row_that_others_are_held_against_has_no_margin() {
    let text = report(ladder([1.0, 2.0, 4.0], 0.1), None).terminal(200);
    assert!(text.contains(" 100% ") && text.contains(" 50±10% "), "{text}");
}

impl Measurements {
    fn parsed(&self) -> serde_json::Value {
        serde_json::from_str(&self.report().json()).unwrap()
    }
}
