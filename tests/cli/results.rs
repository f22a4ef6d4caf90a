//! No result is lost or half written.

use std::io::Read;

use crate::sandbox::{Ran, Sandbox};

fn with_old_answers() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", format!("2000000\n{}", "12345 678\n".repeat(2_000_000)));
    sandbox.write("out/a.ans", "old");
    sandbox
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox) {
    assert_eq!((sandbox.list("out"), sandbox.read("out/a.ans")), (vec!["a.ans".to_owned()], "old".to_owned()));
}

#[test]
fn bad_input_leaves_the_old_file() {
    let sandbox = with_old_answers();
    sandbox.shell("echo x >> a.in; stonemill solve puppygm a.in -o out/a.ans").expect(1, &["after 2000000 cases"]);
    sandbox.shell("cat a.in | stonemill solve puppygm -o out/a.ans").expect(1, &["after 2000000 cases"]);
    assert_untouched(&sandbox);
}

#[test]
fn a_failed_write_leaves_the_old_file() {
    let sandbox = with_old_answers();
    for command in [
        "stonemill solve puppygm a.in",
        "cat a.in | stonemill solve puppygm",
        "stonemill gen ankgame --answers out/b.ans",
    ] {
        sandbox
            .shell(&format!("ulimit -f 100; {command} -o out/a.ans"))
            .expect(2, &["out/a.ans: cannot write: File too large"]);
        assert_untouched(&sandbox);
    }
}

#[test]
fn links_fifos_and_devices_are_written_through() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", "1 1 2");
    let script = "
        set -e; echo old > real; chmod 640 real; ln -s real link; ln -s new dangling; mkfifo fifo
        for output in link dangling /dev/null; do stonemill solve puppygm a.in -o $output; done
        stonemill solve puppygm a.in -o fifo & cat fifo; wait
        echo kept > log; stonemill solve puppygm a.in -o /dev/stdout >> log
        test -L link; test -L dangling; test -p fifo; test -c /dev/null; cat real new log; ls -l real | cut -c 1-10";
    assert_eq!(sandbox.shell(script).ok(), "Tuzik\nTuzik\nTuzik\nkept\nTuzik\n-rw-r-----\n");
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", "1 1 2");
    sandbox.shell("ln -s a.in soft; ln a.in hard").ok();
    for rest in ["a.in -o a.in", "a.in -o soft", "a.in -o ./hard", "-o a.in < a.in", "a.in >> a.in"] {
        sandbox.shell(&format!("stonemill solve puppygm {rest}")).expect(2, &["also the input"]);
    }
    assert_eq!(sandbox.read("a.in"), "1 1 2");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_exit_2_even_on_the_last_flush() {
    let sandbox = with_old_answers();
    for command in [
        "stonemill solve puppygm a.in >",
        "echo 1 1 2 | stonemill solve puppygm -o",
        "stonemill gen puppygm --cases 1 >",
        "stonemill --help >",
    ] {
        sandbox.shell(&format!("{command} /dev/full")).expect(2, &["No space left"]);
    }
}

#[test]
fn many_threads_fill_one_file_in_order_and_a_limit_on_its_size_is_exit_2() {
    let sandbox = Sandbox::new();
    let cases = 0..4_000_000u32;
    let pair =
        |case: u32| if case.count_ones().is_multiple_of(3) { ("1 3\n", "Vanka\n") } else { ("2 3\n", "Tuzik\n") };
    let (input, expected): (String, String) = cases.clone().map(pair).unzip();
    sandbox.write("a.in", format!("{}\n{input}", cases.len()));
    for threads in [1, 2, 16] {
        sandbox.run(&format!("solve puppygm a.in -o a.ans --threads {threads}")).ok();
        assert!(sandbox.read("a.ans") == expected, "{threads} threads");
    }
    #[cfg(unix)]
    sandbox.shell("ulimit -f 9000; stonemill solve puppygm a.in -o a.ans --threads 16").expect(2, &["File too large"]);
    assert!(sandbox.read("a.ans") == expected);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = with_old_answers();
    for command in ["solve puppygm a.in", "solve puppygm a.in --io read", "gen ankgame --size 100G"] {
        let mut child = sandbox.spawn(command);
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        Ran::wait_for(child).ok();
    }
}

#[test]
fn a_closed_pipe_is_an_error_if_another_result_was_asked_for() {
    let sandbox = with_old_answers();
    for outputs in ["-o out/a.ans --answers -", "--answers out/a.ans"] {
        let mut child = sandbox.spawn(&format!("gen puppygm --cases 1000000 {outputs}"));
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        Ran::wait_for(child).expect(2, &["standard output: cannot write: Broken pipe"]);
        assert_untouched(&sandbox);
    }
    sandbox.write("b.in", "1 1 2");
    let script = "mkfifo a.ans; head -n 1 a.ans & stonemill solve puppygm a.in b.in -o .";
    sandbox.shell(script).expect(2, &["a.ans: cannot write: Broken pipe"]);
    assert_eq!(sandbox.read("b.ans"), "Tuzik\n");
}

#[test]
fn a_failed_write_is_named_and_nothing_else_is_blamed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", "1\n1 2\n");
    for (command, name) in [
        ("package ankgame --format domjudge -o p.zip", "p.zip"),
        ("stress puppygm -- head -c 2000000 /dev/zero", "/output"),
        ("bench puppygm a.in --runs 1 --vs 'head -c 2000000 /dev/zero'", "/answers"),
    ] {
        let ran = sandbox.shell(&format!("ulimit -f 1000; stonemill {command}"));
        let ran = ran.expect(2, &[&format!("{name}: cannot write: File too large")]);
        assert_eq!((ran.stderr.lines().count(), sandbox.list("")), (1, vec!["a.in".to_owned()]), "{ran:?}");
    }
    sandbox.shell("ulimit -f 0; stonemill gen puppygm > b.in").expect(2, &["cannot write: File too large"]);
}

#[test]
fn a_file_that_shrinks_is_named() {
    for (io, size) in [("mmap", 0), ("read", 0), ("mmap", 19_999_000), ("read", 19_999_000)] {
        let sandbox = with_old_answers();
        // Its answers are not read on, so it is held back near the start.
        let mut child = sandbox.spawn(&format!("solve puppygm a.in --threads 2 --io {io}"));
        child.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
        std::fs::File::options().write(true).open(sandbox.path("a.in")).unwrap().set_len(size).unwrap();
        Ran::wait_for(child).expect(2, &["a.in: the file shrank"]);
    }
}

#[test]
fn among_several_mapped_files_only_the_one_that_shrank_is_named() {
    let sandbox = with_old_answers();
    sandbox.write("0.in", format!("30000\n{}", "1 1\n".repeat(30_000)));
    sandbox.write("z.in", sandbox.read("a.in"));
    let mut child = sandbox.spawn("solve puppygm 0.in a.in z.in --threads 4");
    child.stdout.as_mut().unwrap().read_exact(&mut vec![0; 200_000]).unwrap();
    std::fs::File::options().write(true).open(sandbox.path("a.in")).unwrap().set_len(0).unwrap();
    Ran::wait_for(child).expect(2, &["stonemill: a.in: the file shrank"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_case_too_large_for_memory_gives_the_amount() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", format!("2\n1\n5\n25000000\n{}", "7\n".repeat(25_000_000)));
    sandbox.write("b.in", format!("1\n15000000\n{}", "77777 ".repeat(15_000_000)));
    sandbox.write("lie.in", "1\n999999999\n5\n");
    let solve = |rest: &str| sandbox.shell(&format!("ulimit -v 150000; {rest} --threads 2"));
    for command in ["stonemill solve ankgame a.in", "cat a.in | stonemill solve ankgame"] {
        assert_eq!(solve(command).expect(2, &["not enough memory", "25000000 piles", "MiB"]).stdout, "1\n");
    }
    for limit in (30_000..130_000).step_by(11_000) {
        let ran = sandbox.shell(&format!("ulimit -v {limit}; stonemill solve ankgame b.in --threads 4 -o b.ans"));
        assert_eq!((ran.code, sandbox.list("").len()), (Some(2), 3), "{limit}: {ran:?}");
    }
    solve("stonemill solve ankgame b.in").expect(2, &["not enough memory"]);
    solve("stonemill solve ankgame lie.in").expect(1, &["found 1"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_allocation_that_fails_leaves_no_folder() {
    let sandbox = Sandbox::new();
    let mut failed = 0;
    for limit in (40_000..200_000).step_by(10_000) {
        let ran = sandbox.shell(&format!("ulimit -v {limit}; stonemill package ankgame --format oj -o p && rm -r p"));
        if ran.code != Some(0) {
            failed += usize::from(ran.expect(2, &["not enough memory"]).stderr.contains("more bytes were needed"));
        }
        assert!(sandbox.list("").is_empty(), "{limit}");
    }
    assert!(failed > 0);
}

#[cfg(target_os = "linux")]
#[test]
fn many_threads_do_not_use_up_a_limited_address_space() {
    let sandbox = Sandbox::new();
    sandbox.run("gen ankgame --profile wide --size 3M -o a.in --answers a.ans").ok();
    for limit in (60_000..240_000).step_by(3_000).chain([600_000]) {
        let ran = sandbox.shell(&format!("ulimit -v {limit}; stonemill solve ankgame a.in --threads 64"));
        assert_eq!(ran.ok(), sandbox.read("a.ans"), "{limit}");
    }
}

/// Even a reserve that is given back at once can starve another thread, and the peak shows it.
#[cfg(target_os = "linux")]
#[test]
fn no_thread_reserves_a_heap_out_of_a_limited_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", format!("900000\n{}", "1 1 ".repeat(900_000)));
    // The answers are more than the pipe takes, so it is still there once the first has come.
    let script = "
        mkfifo answers; (ulimit -v 600000; exec stonemill solve ankgame a.in --threads 2 >answers) &
        { head -c 1 >/dev/null; grep VmPeak /proc/$!/status; cat >/dev/null; } <answers";
    let peak: u32 = sandbox.shell(script).ok().split_whitespace().nth(1).unwrap().parse().unwrap();
    assert!(peak < 64 << 10, "{peak} kB");
}
