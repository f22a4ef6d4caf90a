//! Where `solve` takes its inputs from.

use crate::sandbox::{Sandbox, gzip};

#[test]
fn redirected_input_is_mapped_from_its_offset() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", format!("a title\n30000\n{}", "2 3\n".repeat(30_000)));
    let ran = sandbox.shell("{ read title; stonemill solve puppygm --stats; cat; } < a.in");
    assert!(ran.expect(0, &["120006 bytes, 30000 cases", "mmap", "kernel", "GB/s"]).stdout == "Tuzik\n".repeat(30_000));
}

#[test]
fn a_fifo_and_a_file_that_cannot_be_mapped_are_read() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.shell("mkfifo f; echo 1 3 5 > f & stonemill solve puppygm f --io mmap").ok(), "Vanka\n");
    if cfg!(target_os = "linux") {
        sandbox.run("solve puppygm /proc/self/comm --io mmap").expect(1, &["found \"stonemill\""]);
    }
}

#[test]
fn a_folder_is_searched_and_its_subfolders_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("t/b.IN", "1 1 2");
    sandbox.write("t/a.1.in.gz", gzip("1 1 1"));
    sandbox.write("t/sub/c.in", "2 3 3 4 4");
    sandbox.write("t/notes.txt", "not a test");
    assert_eq!(sandbox.run("solve puppygm t").ok(), "Vanka\nTuzik\nVanka\nTuzik\n");
    sandbox.run("solve puppygm t -o out").ok();
    assert_eq!(sandbox.list("out"), ["a.1.ans", "b.ans", "sub"]);
    assert_eq!(sandbox.read("out/sub/c.ans"), "Vanka\nTuzik\n");
    sandbox.run("solve puppygm out").expect(2, &["no *.in"]);
}

#[test]
fn a_bad_file_is_reported_and_the_rest_go_on() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.in", "2 1 5 x");
    sandbox.write("good.in", "1 4 1 2 3 4");
    assert_eq!(
        sandbox.run("solve ankgame bad.in good.in --stats").expect(1, &["bad.in:1:7", "table up to 4"]).stdout,
        "1\n18\n"
    );
    sandbox.run("solve ankgame missing.in bad.in good.in -o out").expect(2, &["missing.in: cannot read", "bad.in:1:7"]);
    assert_eq!(sandbox.list("out"), ["good.ans"]);
}

#[test]
fn many_files_keep_their_order_on_many_threads_and_few_descriptors() {
    let sandbox = Sandbox::new();
    let mut answers = String::new();
    let mut faults = String::new();
    for number in 0..300 {
        let name = format!("t/{number:03}.in");
        let cases = if number % 50 == 0 { 90_000 } else { number + 1 };
        let text = format!("{}\n{}", cases + usize::from(number % 7 == 0), format!("1 {}\n", number + 1).repeat(cases));
        sandbox.write(&name, if number % 3 == 0 { gzip(&text) } else { text.into() });
        answers += &["Vanka\n", "Tuzik\n"][number % 2].repeat(cases);
        faults.extend((number % 7 == 0).then_some(name));
    }
    let names = |lines: &str| lines.lines().map(|line| line.split([' ', ':']).nth(2).unwrap()).collect::<String>();
    for options in ["--threads 1", "--threads 64", "--threads 3 --io read"] {
        let solved = sandbox.shell(&format!("ulimit -n 24; stonemill solve puppygm t {options}")).expect(1, &[]);
        assert!(solved.stdout == answers && names(&solved.stderr) == faults, "{}", solved.stderr);
        let validated = sandbox.run(&format!("validate puppygm t --limits none {options}")).expect(1, &[]);
        assert!(validated.stdout.lines().is_sorted() && validated.stdout.lines().count() == 257);
        let (said, summary) = validated.stderr.trim_end().rsplit_once('\n').unwrap();
        assert_eq!((names(said), summary), (faults.clone(), "stonemill: invalid: 300 tests, 257 valid, 43 invalid"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn files_that_wait_to_be_written_give_their_pages_back() {
    let sandbox = Sandbox::new();
    // These answers are more than the pipe takes, and less than may wait.
    sandbox.write("a.in", format!("900000\n{}", "1 1 ".repeat(900_000)));
    sandbox.write("b.in", format!("1 1 5{}", " ".repeat(15 << 20)));
    let child = sandbox.spawn(&format!("solve ankgame --threads 4 a.in {}", "b.in ".repeat(12)));
    std::thread::sleep(std::time::Duration::from_secs(2));
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim_end_matches("kB").trim();
    assert!(peak.parse::<u32>().unwrap() < 128 << 10, "{peak} kB");
    assert!(crate::sandbox::Ran::wait_for(child).ok() == "1\n".repeat(900_012));
}

#[test]
fn two_inputs_with_one_output_are_refused_at_the_start() {
    let sandbox = Sandbox::new();
    for name in ["first.in", "x/a.in", "y/a.in.gz"] {
        sandbox.write(name, "1 1 2");
    }
    sandbox.run("solve puppygm first.in x y -o out").expect(2, &["x/a.in", "y/a.in.gz", "would both write"]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn usage_errors_are_exit_2() {
    let sandbox = Sandbox::new();
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    sandbox.run(&format!("solve ankgame --kernel {foreign}")).expect(2, &["cannot run", "portable"]);
    sandbox.run("solve chess").expect(2, &["ankgame", "puppygm"]);
    sandbox.run("solve ankgame --threads 0").expect(2, &["--threads"]);
    sandbox.run("solve ankgame 'a\x1b[2Jb'").expect(2, &["a\\u{1b}[2Jb"]);
}

#[test]
fn explain_shows_the_winner_a_move_and_the_orders() {
    let sandbox = Sandbox::new();
    let phrases =
        ["by taking 1 stone", "0 leading ones: 1 order, won", "1 leading one: 1 order, lost", "1 2 1", "answer: 2"];
    sandbox.run("explain ankgame 1 1 2").expect(0, &phrases);
    sandbox.run("explain ankgame 1 1 1").expect(0, &["3 leading ones: 1 order, won", "answer: 1"]);
    sandbox.run("explain puppygm 7 12").expect(0, &["splitting 12 into 1 and 11", "Tuzik"]);
    sandbox.run("explain seqnim 1 2").expect(0, &["no winning move", "Second"]);
    sandbox.run("explain ankgame 1 -3").expect(1, &["negative"]);
    sandbox.run("explain ankgame 1 0").expect(1, &["at least 1"]);
    sandbox.run("explain puppygm 1 2 3").expect(2, &["2 numbers"]);
}

#[test]
fn what_a_search_cannot_read_is_named_with_its_cause() {
    let sandbox = Sandbox::new();
    let script = "
        mkdir t t/closed t/unsearchable elsewhere; echo 1 > t/z.in; echo 1 2 >> t/z.in; cp t/z.in t/unsearchable
        ln -s nowhere t/dead.in; ln -s loop.in t/loop.in; mkfifo t/fifo.in; ln -s ../elsewhere t/link
        ln -s nowhere t/notes; ln -s . t/again; chmod 0 t/closed elsewhere; chmod 444 t/unsearchable";
    sandbox.shell_without_rights(script).ok();
    for (command, result) in [("solve", "Tuzik"), ("validate", "t/z.in: valid")] {
        let ran = sandbox.shell_without_rights(&format!("./stonemill {command} puppygm t")).expect(
            2,
            &[
                "t/closed: cannot read: Permission denied",
                "t/dead.in: cannot read: it links to nowhere: No such file",
                "t/fifo.in: this is a FIFO",
                "t/link: cannot read: Permission denied",
                "t/loop.in: cannot read: it links to loop.in: Too many levels",
                "t/unsearchable/z.in: cannot read: Permission denied",
                result,
            ],
        );
        assert_eq!((ran.stdout.lines().count(), ran.stderr.matches("stonemill: t/").count()), (1, 6), "{ran:?}");
    }
    sandbox.shell("chmod 755 t/closed t/unsearchable elsewhere").ok();
}

#[test]
fn an_argument_of_explain_is_not_taken_for_a_file() {
    for word in ["BZh1", "Rar!", &format!("1{}ustar", "1 ".repeat(128))] {
        let ran = Sandbox::new().run(&format!("explain ankgame {word}"));
        ran.expect(1, &["expected a number"]);
    }
}
