//! Right programs that a careless runner would blame, and the advice that wrong ones get.

#![cfg(target_os = "linux")]

use crate::sandbox::{Ran, Sandbox};

/// With tests whose answer is their input.
fn with_tests(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for (test, end) in (1..=count).flat_map(|test| [(test, "in"), (test, "ans")]) {
        sandbox.write(&format!("tests/{test}.{end}"), "3000000000 YES\n");
    }
    sandbox
}

fn run(sandbox: &Sandbox, options: &str, script: &str) -> Ran {
    sandbox.write("a.sh", script);
    sandbox.run(&format!("run any tests {options} -- sh a.sh"))
}

/// Works until it has had 30 ticks of the processor, which are 0.3 s.
pub const BURN: &str = r#"until read -r _ _ _ _ _ _ _ _ _ _ _ _ _ user system _ < /proc/$$/stat && [ $((user + system)) -ge 30 ]; do :; done"#;

/// A busy machine can only add to these times. The unit tests in `src/judge/run` show what a limit makes of them.
#[test]
fn waiting_for_a_cpu_is_measured() {
    let sandbox = with_tests(8);
    sandbox.write("a.sh", format!("{BURN}; cat"));
    let one_core = "taskset -c $(sed -n 's/^Cpus_allowed_list:\\s*\\([0-9]*\\).*/\\1/p' /proc/self/status)";
    let ran = sandbox.shell(&format!("{one_core} stonemill run any tests --jobs 8 --time-limit 600 --json -- sh a.sh"));
    let report = ran.expect(0, &[]).json();
    let waited = |test: &serde_json::Value| {
        test["wall_seconds"].as_f64() > Some(1.0) && test["waited_seconds"].as_f64() > Some(0.5)
    };
    assert!(report["tests"].as_array().unwrap().iter().any(waited), "{report}");
}

#[test]
fn a_time_out_stands_only_if_it_repeats() {
    let sandbox = with_tests(1);
    // The second run ends at once, and takes so little processor time that no machine can make it late.
    let once = |rest: &str| format!("[ -e ran ] || {{ : > ran; while :; do :; done; }}; {rest}");
    run(&sandbox, "--clock cpu --time-limit 1 --writable .", &once("cat")).expect(0, &["AC"]);
    run(&sandbox, "--time-limit 200ms", "sleep 600").expect(1, &["TLE"]);
    let sandbox = Sandbox::new();
    sandbox.write("a.sh", once("exec stonemill solve puppygm"));
    sandbox.run("stress puppygm --clock cpu --budget 1test --writable . -- sh a.sh").expect(0, &["AC"]);
}

#[test]
fn the_cpu_clock_counts_work_and_still_ends_a_sleeper() {
    let sandbox = with_tests(1);
    let options = "--clock cpu --time-limit 200ms";
    run(&sandbox, options, &format!("{BURN}; cat")).expect(1, &["TLE", "of CPU"]);
    run(&sandbox, options, "sh -c 'while :; do :; done' & wait").expect(1, &["TLE"]);
    run(&sandbox, options, "sleep 600").expect(1, &["TLE"]);
}

#[test]
fn shared_pages_count_once_and_private_ones_add_up() {
    let sandbox = with_tests(1);
    let options = "--memory-limit 150M --time-limit 60";
    let hold = "kept=$(head -c 20000000 /dev/zero | tr '\\0' x)";
    let in_twelve = |work: &str| format!("for child in 1 2 3 4 5 6 7 8 9 10 11 12; do ({work}; :) & done; wait; cat");
    run(&sandbox, options, &format!("{hold}; {}", in_twelve("sleep 0.5"))).expect(0, &["AC"]);
    run(&sandbox, options, &in_twelve(&format!("{hold}; sleep 60"))).expect(1, &["MLE"]);
}

#[test]
fn a_program_in_this_folder_is_suggested() {
    let sandbox = with_tests(1);
    sandbox.shell("cp /bin/cat sol && cp sol true").ok();
    sandbox.run("run any tests -- sol").expect(2, &["cannot start sol", "did you mean ./sol?"]);
    sandbox.run("stress puppygm -- sol").expect(2, &["did you mean ./sol?"]);
    sandbox.run("stress puppygm -- true").expect(1, &["the one on the PATH", "write ./true"]);
    assert!(!sandbox.run("stress puppygm -- absent").expect(2, &["cannot start"]).stderr.contains("./"));
}

#[test]
fn run_gives_hints_and_names_the_exception() {
    let sandbox = with_tests(1);
    let trace =
        "echo 'Exception in thread \"main\" java.lang.StackOverflowError'; yes '\tat Main.f(Main.java:3)' | head -1024";
    for (script, phrase) in [
        ("echo -1294967296 YES", "right modulo 2^32"),
        ("echo 3000000000 Yes", "only the letter case"),
        (&format!("({trace}) >&2; exit 1"), "exit code 1: Exception in thread \"main\" java.lang.StackOverflowError"),
    ] {
        run(&sandbox, "--time-limit 30", script).expect(1, &[phrase]);
    }
}

#[test]
fn the_first_line_says_that_a_budget_cut_the_plan_short() {
    let stress = |options: &str| {
        Sandbox::new().run(&format!("stress puppygm --time-limit 30 {options} -- stonemill solve puppygm"))
    };
    assert!(stress("--budget 1ms").ok().lines().next().unwrap().contains("--budget"));
    let report = stress("--budget 7tests --json").json();
    assert_eq!((&report["tests"], &report["planned_tests_done"]), (&7.into(), &false.into()));
    stress("--budget 0tests").expect(2, &["500tests"]);
}
