//! What a program that is judged, or that helps to judge, can and cannot do. `tests/solutions` has real languages.

#![cfg(target_os = "linux")]

use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixListener;

use nix::libc;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::kattis::{RIGHT, package};
use crate::sandbox::{BINARY, Ran, Sandbox};

/// With the test `t/1.in`, whose answer is 3, and the folder `kept`, which anyone may change.
fn with_test() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("t/1.in", "1 2\n");
    sandbox.write("t/1.ans", "3\n");
    keep_files(&sandbox);
    sandbox
}

fn keep_files(sandbox: &Sandbox) {
    sandbox.write("kept/file", "text");
    sandbox.shell("mkdir kept/folder && chmod -R a+rwX kept").ok();
}

/// The time of an inode's last change moves with its content, names, mode, owner and times.
fn state_of_kept(sandbox: &Sandbox) -> impl PartialEq + std::fmt::Debug + use<> {
    let changed = |name| sandbox.path(name).metadata().map(|file| (file.ctime(), file.ctime_nsec())).ok();
    (sandbox.list("kept"), ["kept", "kept/file", "kept/folder"].map(changed))
}

/// Each changes something in the folder `$K`.
const CHANGES: [&str; 13] = [
    "echo x > $K/file",
    "echo x >> $K/file",
    "truncate -s 0 $K/file",
    "rm $K/file",
    "mv $K/file $K/other",
    "echo x > $K/new",
    "mkdir $K/new",
    "rmdir $K/folder",
    "ln -s file $K/link",
    "chmod 600 $K/file",
    "touch -d 2001-01-01 $K/file",
    "ln $K/file $TMPDIR/link && echo x > $TMPDIR/link",
    "ln -s $K/file $TMPDIR/soft && chmod 600 $TMPDIR/soft",
];

/// A script that tries every change, and goes on.
fn vandal(sandbox: &Sandbox) -> String {
    format!("K='{}'\n{{ ({}); }} 2> /dev/null\n", sandbox.path("kept").display(), CHANGES.join("); ("))
}

fn run(sandbox: &Sandbox, options: &str, script: &str) -> Ran {
    sandbox.write("a.sh", script);
    sandbox.run(&format!("run any t --time-limit 60 {options} -- sh a.sh"))
}

#[test]
fn a_solution_changes_nothing_unless_it_is_allowed_to() {
    for change in CHANGES {
        for (options, code) in [("", 1), ("--writable kept", 0), ("--unconfined", 0)] {
            let sandbox = with_test();
            let before = state_of_kept(&sandbox);
            run(&sandbox, options, &format!("K=$PWD/kept; {change} && echo 3")).expect(code, &[]);
            assert_eq!(state_of_kept(&sandbox) == before, options.is_empty(), "{change} with {options:?}");
        }
    }
}

#[test]
fn every_kind_of_program_is_confined() {
    let sandbox = package(&[]);
    keep_files(&sandbox);
    let before = state_of_kept(&sandbox);
    let vandal = vandal(&sandbox);
    for (name, rest) in [
        ("checker.sh", "exit 0"),
        ("generator.sh", "echo $(($1 % 100 + 1))"),
        ("double.sh", "read n; echo $((2 * n))"),
        ("p/input_validators/own/run", "exit 42"),
        ("p/input_validators/built/build", "echo 'exit 42' > run; chmod +x run"),
        ("p/output_validators/own/run", "echo fine > $3/judgemessage.txt && exit 42"),
    ] {
        sandbox.write(name, format!("#!/bin/sh\n{vandal}{rest}\n"));
    }
    let submission = format!(
        "fn main() {{ std::process::Command::new(\"sh\").arg({:?}).status().unwrap(); }}",
        sandbox.path("double.sh")
    );
    sandbox.write("p/submissions/accepted/a.rs", submission);
    sandbox.write("p/problem.yaml", "validation: custom\n");
    for command in [
        "validate p".to_owned(),
        "run p".to_owned(),
        format!("run p --checker 'sh checker.sh' -- {RIGHT}"),
        "check any p/data/sample/1.in p/data/sample/1.in p/data/sample/1.ans --checker 'sh checker.sh'".to_owned(),
        format!(
            "stress any --generator 'sh generator.sh' --reference 'sh double.sh' --budget 10tests --time-limit 60 -- {RIGHT}"
        ),
    ] {
        sandbox.run(&command).expect(0, &[]);
        assert_eq!(state_of_kept(&sandbox), before, "{command}");
    }
}

#[test]
fn an_ordinary_user_is_confined_and_keeps_paths_and_temporary_files() {
    let sandbox = with_test();
    let before = state_of_kept(&sandbox);
    let own = "f=$(mktemp) && cat t/1.ans > $f && chmod 400 $f && touch -d 2001-01-01 $f && mkdir $TMPDIR/d \
               && mv $f $TMPDIR/d/f && chmod 500 $TMPDIR/d && echo > /dev/null && cat $TMPDIR/d/f > /dev/stdout";
    sandbox.write("a.sh", vandal(&sandbox) + own);
    sandbox.shell_without_rights("./stonemill run any t --time-limit 60 -- sh a.sh").expect(0, &["AC"]);
    assert_eq!(state_of_kept(&sandbox), before);
    assert_eq!(sandbox.list(""), ["a.sh", "kept", "stonemill", "t"]);
}

#[test]
fn a_file_that_the_users_shell_left_open_is_out_of_reach() {
    let sandbox = with_test();
    sandbox
        .shell("stonemill run any t --time-limit 60 -- sh -c 'echo x >&7 && echo 3' 7>> kept/file")
        .expect(1, &["RE"]);
    assert_eq!(sandbox.read("kept/file"), "text");
}

#[test]
fn no_run_sees_what_another_left() {
    let sandbox = with_test();
    sandbox.shell("cp t/1.in t/2.in; cp t/1.ans t/2.ans").ok();
    run(&sandbox, "--jobs 1", "mkdir $TMPDIR/mine && echo 3").expect(0, &["2 AC"]);
}

#[test]
fn a_refused_write_names_the_remedy() {
    let sandbox = with_test();
    run(&sandbox, "", "echo 3 > sum.out").expect(1, &["not allowed to write sum.out", "--output-file sum.out"]);
    run(&sandbox, "", "echo log > kept/log && echo 3").expect(1, &["write kept/log", "--writable"]);
    run(&sandbox, "--checker \"sh -c 'echo > log'\"", "echo 3").expect(2, &["FAIL", "write log", "--writable"]);
    run(&sandbox, "--writable nowhere", "echo 3").expect(2, &["nowhere"]);
}

#[test]
fn a_solution_can_have_files_with_fixed_names() {
    let sandbox = with_test();
    let named = "--input-file sum.in --output-file sum.out";
    sandbox.write("sum.out", "mine");
    run(&sandbox, named, "read a b < sum.in; echo chatter; echo $((a + b)) > sum.out").expect(0, &["AC"]);
    run(&sandbox, named, "echo 4 > sum.out").expect(1, &["WA", "found \"4\""]);
    run(&sandbox, named, "echo 3").expect(1, &["WA", "it wrote no file sum.out"]);
    run(&sandbox, named, &format!("ln -s '{}' sum.out", sandbox.path("t/1.ans").display())).expect(1, &["WA"]);
    run(&sandbox, named, "head -c 20000000 /dev/zero > sum.out").expect(1, &["OLE"]);
    run(&sandbox, "--input-file ../sum.in", "echo 3").expect(2, &["--input-file"]);
    sandbox.write("b.sh", "stonemill solve puppygm sum.in > sum.out");
    sandbox.run(&format!("stress puppygm --budget 3tests --time-limit 60 {named} -- sh b.sh")).expect(0, &["AC"]);
    assert_eq!([sandbox.read("sum.out"), sandbox.read("t/1.in")], ["mine", "1 2\n"]);
}

#[test]
fn a_program_reaches_no_server() {
    let sandbox = with_test();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let unix = UnixListener::bind(sandbox.path("socket")).unwrap();
    tcp.set_nonblocking(true).and(unix.set_nonblocking(true)).unwrap();
    let source = r#"fn main() {
        let address = std::env::args().nth(1).unwrap();
        let tcp = std::net::TcpStream::connect(&address).is_ok();
        let udp = std::net::UdpSocket::bind("127.0.0.1:0").is_ok();
        let unix = std::os::unix::net::UnixStream::connect("socket").is_ok();
        println!("{}", u8::from(tcp) + u8::from(udp) + u8::from(unix));
    }"#;
    sandbox.write("a.rs", source);
    sandbox.shell("rustc a.rs").expect(0, &[]);
    let run = |options: &str| sandbox.run(&format!("run any t {options} -- ./a {}", tcp.local_addr().unwrap()));
    run("--time-limit 60").expect(1, &["found \"0\""]);
    assert!(tcp.accept().is_err() && unix.accept().is_err());
    run("--time-limit 60 --unconfined").expect(0, &["AC"]);
}

#[test]
fn a_program_signals_only_its_own_processes() {
    let sandbox = with_test();
    let mut other = sandbox.command("sleep").arg("600").spawn().unwrap();
    let script = format!("kill {} || kill -0 $PPID || {{ sleep 600 & kill $! && echo 3; }}", other.id());
    let ran = run(&sandbox, "", &script);
    let has_ended = other.try_wait().unwrap().is_some();
    other.kill().and(other.wait()).unwrap();
    ran.expect(0, &["AC"]);
    assert!(!has_ended);
}

#[test]
fn what_a_program_writes_to_its_own_folder_is_bounded() {
    let sandbox = with_test();
    let many = "for n in $(seq 40); do head -c 10000000 /dev/zero > $TMPDIR/$n; done; sleep 60";
    for script in ["head -c 300000000 /dev/zero > $TMPDIR/big; sleep 60", many] {
        run(&sandbox, "", script).expect(1, &["OLE", "to files"]);
    }
    assert_eq!(sandbox.list(""), ["a.sh", "kept", "t"]);
}

#[test]
fn secrets_are_kept_out_of_a_programs_environment() {
    let sandbox = with_test();
    let variables =
        "STONEMILL_CLICS_PASSWORD=hush STONEMILL_DMOJ_KEY=hush GITHUB_TOKEN=hush p=https://me:hush@x MINE=3";
    sandbox.write("a.sh", "{ env; cat /proc/$PPID/environ; } | grep -a hush && exit 3; echo $MINE");
    for options in ["", "--checker 'sh a.sh'"] {
        sandbox.shell(&format!("{variables} stonemill run any t {options} -- sh a.sh")).expect(0, &["AC"]);
    }
}

#[test]
fn a_kernel_that_cannot_confine_is_an_error_that_names_the_way_out() {
    let sandbox = with_test();
    for (options, code, phrase) in [("", 2, "--unconfined"), ("--unconfined", 0, "AC")] {
        // This is what a kernel without Landlock answers.
        let rules = [(libc::SYS_landlock_create_ruleset, Vec::new())];
        let missing = libc::ENOSYS.cast_unsigned();
        let processor = std::env::consts::ARCH.try_into().unwrap();
        let filter = SeccompFilter::new(rules.into(), SeccompAction::Allow, SeccompAction::Errno(missing), processor);
        let filter = BpfProgram::try_from(filter.unwrap()).unwrap();
        let mut command = sandbox.command(BINARY);
        command.args(format!("run any t --time-limit 60 {options} -- echo 3").split_whitespace());
        // A filter binds the thread that applies it, and the processes that this thread starts.
        let child = std::thread::spawn(move || seccompiler::apply_filter(&filter).map(|()| command.spawn().unwrap()));
        Ran::wait_for(child.join().unwrap().unwrap()).expect(code, &[phrase]);
    }
}
