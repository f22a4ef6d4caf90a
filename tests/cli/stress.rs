//! `stress`, on solutions made of shell commands. `tests/solutions` tries real programs.

#![cfg(target_os = "linux")]

use std::path::Path;

use crate::sandbox::{PROBLEMS, Ran, Sandbox, wait_until};

const RIGHT: &str = "stonemill solve puppygm";

fn stress(sandbox: &Sandbox, options: &str, script: &str) -> Ran {
    sandbox.write("solution.sh", script);
    sandbox.run(&format!("stress {options} --save failure -- sh solution.sh"))
}

#[test]
fn a_right_solution_passes_and_sees_only_legal_inputs() {
    for problem in PROBLEMS {
        let script = format!("stonemill validate {problem} /dev/stdin >&2 && stonemill solve {problem} /dev/stdin");
        let report = stress(
            &Sandbox::new(),
            &format!("{problem} --budget 40tests --jobs 2 --time-limit 30 --seed 5 --json"),
            &script,
        )
        .expect(0, &[])
        .json();
        assert_eq!((&report["verdict"], &report["seed"]), (&"AC".into(), &5.into()));
        let [tests, refused] = ["tests", "refused_tests"].map(|field| report[field].as_u64().unwrap());
        assert!(tests + refused == 40 && refused < 4, "{report}");
    }
}

#[test]
fn a_wrong_answer_is_shrunk_saved_and_named() {
    let sandbox = Sandbox::new();
    let phrases = ["WA: case 1", "misspelt", "stacks: 1 2", "Repeat it: sh solution.sh < failure/failure.in"];
    stress(&sandbox, "puppygm --time-limit 30", &format!("{RIGHT} | sed s/Tuzik/Tuzic/")).expect(1, &phrases);
    assert_eq!(
        ["in", "ans", "out"].map(|end| sandbox.read(&format!("failure/failure.{end}"))),
        ["1\n1 2\n", "Tuzik\n", "Tuzic\n"]
    );
}

#[test]
fn an_unknown_mistake_gets_no_guess() {
    let sandbox = Sandbox::new();
    let ran = stress(
        &sandbox,
        "ankgame --time-limit 30 --shrink-budget 3000tests --json",
        "stonemill solve ankgame | sed s/^24$/25/",
    );
    let report = ran.expect(1, &[]).json();
    assert!(report["diagnosis"].is_null() && report["minimal"] == true, "{report}");
    assert_eq!(sandbox.read(report["input_path"].as_str().unwrap()).lines().nth(1), Some("4"));
}

#[test]
fn a_crash_gives_its_signal_or_code_and_its_last_words() {
    let sandbox = Sandbox::new();
    stress(&sandbox, "puppygm", "printf 'oh\\033[2Jno' >&2; kill -SEGV $$")
        .expect(1, &["RE:", "SIGSEGV", "oh\\u{1b}[2Jno"]);
    stress(&sandbox, "puppygm", &format!("{RIGHT}; exit 7")).expect(1, &["RE:", "exit code 7"]);
    sandbox.run("stress puppygm -- ./missing").expect(2, &["cannot start ./missing"]);
    sandbox.run("stress puppygm -- 'echo a; echo b'").expect(2, &["cannot start"]);
}

#[test]
fn printing_before_reading_is_no_deadlock() {
    let script = "head -c 300000 /dev/zero | tr '\\0' ' '; stonemill solve ankgame";
    stress(&Sandbox::new(), "ankgame --budget 20tests --time-limit 30", script).expect(0, &["AC"]);
}

#[test]
fn a_program_that_never_reads_or_never_stops_printing_gets_a_verdict() {
    let sandbox = Sandbox::new();
    stress(&sandbox, "ankgame", "true").expect(1, &["WA:", "missing output"]);
    assert!(stress(&sandbox, "ankgame --time-limit 30", "yes").expect(1, &["OLE:"]).stdout.len() < 2000);
    assert!(stress(&sandbox, "puppygm --time-limit 100ms", "yes >&2").expect(1, &["TLE:"]).stdout.len() < 2000);
}

#[test]
fn unreadable_output_gives_a_readable_report() {
    for script in ["head -c 100 /dev/zero", "head -c 1000000 /dev/zero | tr '\\0' x"] {
        let report = stress(&Sandbox::new(), "puppygm --time-limit 30", script).expect(1, &["WA:"]).stdout;
        assert!(report.len() < 2000 && !report.contains('\0'), "{report}");
    }
}

#[test]
fn memory_is_the_programs_own() {
    let sandbox = Sandbox::new();
    // On the first test of over 5 MB it notes the runner's peak, and ends the search. Until then any output passes.
    let script = r#"
        if [ "$(wc -c < /dev/stdin)" -lt 5000000 ]; then exit 0; fi
        awk '/^VmHWM/ { printf "%d", $2 }' "/proc/$(awk '/^PPid/ { print $2 }' /proc/$PPID/status)/status" > runner
        exit 1"#;
    let options = "ankgame --writable . --checker true --budget 9999tests --shrink-budget 1test --time-limit 60 --json";
    let report = stress(&sandbox, options, script).expect(1, &[]).json();
    let runners_peak = 1024 * sandbox.read("runner").parse::<u64>().unwrap();
    assert!(report["verdict"] == "RE" && runners_peak > 30_000_000, "{runners_peak} bytes: {report}");
    assert!(report["peak_memory_bytes"].as_u64().unwrap() < 20_000_000, "{report}");
    // A tiny program is charged with the code that confined it, but not with all of its supervisor.
    let peaks = |process: &str, work: &str| {
        let script = format!(
            "exec awk 'BEGIN {{ {work} }} /^VmHWM/ {{ print $2 > \"/dev/stderr\"; exit 1 }}' /proc/{process}/status"
        );
        let report = stress(&sandbox, "ankgame --time-limit 60 --shrink-budget 1test --json", &script).json();
        let seen = report["stderr"].as_str().unwrap().trim().parse::<u64>().unwrap();
        (report["peak_memory_bytes"].as_u64().unwrap(), 1024 * seen)
    };
    let (tiny, supervisor) = peaks("$PPID", "");
    let (large, own) = peaks("self", "for (i = 0; i < 200000; i++) kept[i] = i");
    assert!(tiny < supervisor && large.abs_diff(own) < 1_000_000, "{tiny} {supervisor} {large} {own}");
    stress(&sandbox, "puppygm --memory-limit 30M --time-limit 60", "tail /dev/zero").expect(1, &["MLE:"]);
}

#[test]
fn a_program_that_changes_its_mind_is_called_so() {
    let script = format!("if [ -e ran ]; then {RIGHT}; else : > ran; fi");
    stress(&Sandbox::new(), "puppygm --time-limit 30 --writable .", &script).expect(1, &["not deterministic"]);
}

/// It keeps standard output open, in a session of its own.
const ESCAPE: &str = "setsid sh -c 'echo $$ >> escaped; exec sleep 600' & until [ -s escaped ]; do sleep 0.01; done";

fn none_is_left(sandbox: &Sandbox) -> bool {
    sandbox.read("escaped").lines().all(|pid| !Path::new("/proc").join(pid).exists())
}

#[test]
fn no_descendant_outlives_its_run() {
    for (rest, options, code) in
        [(RIGHT, "--budget 5tests --time-limit 30", 0), ("sleep 600", "--time-limit 500ms --shrink-budget 1test", 1)]
    {
        let sandbox = Sandbox::new();
        stress(&sandbox, &format!("puppygm --writable . {options}"), &format!("{ESCAPE}; {rest}")).expect(code, &[]);
        assert!(none_is_left(&sandbox));
    }
}

#[test]
fn no_descendant_outlives_the_runner() {
    for signal in ["INT", "TERM", "KILL"] {
        let sandbox = Sandbox::new();
        sandbox.write("solution.sh", format!("{ESCAPE}; : > ready; sleep 600"));
        let mut child = sandbox.spawn("stress puppygm --time-limit 600 --writable . -- sh solution.sh");
        wait_until(|| sandbox.path("ready").exists());
        sandbox.signal(&child, signal);
        child.wait().unwrap();
        if signal == "KILL" {
            wait_until(|| none_is_left(&sandbox));
        } else {
            assert!(none_is_left(&sandbox));
            assert_eq!(sandbox.list(""), ["escaped", "ready", "solution.sh"]);
        }
    }
}

#[test]
fn right_answers_that_kattis_would_reject_get_a_warning() {
    let sandbox = Sandbox::new();
    let stress = |options: &str, script: &str| {
        sandbox.write("a.sh", script);
        sandbox.run(&format!("stress puppygm --budget 3tests --time-limit 20 {options} -- sh a.sh"))
    };
    let marked = "printf '\\357\\273\\277'; stonemill solve puppygm";
    stress("", marked).expect(0, &["AC: ", "warning: ", "byte-order mark"]);
    assert!(stress("--json", marked).json()["warnings"][0].as_str().unwrap().contains("Kattis"));
    stress("", "stonemill solve puppygm; printf '\\032'").expect(0, &["warning: ", "Ctrl-Z"]);
    assert_eq!(stress("--json", "stonemill solve puppygm").json()["warnings"], serde_json::json!([]));
}
