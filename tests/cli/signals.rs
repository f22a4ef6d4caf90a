//! A signal ends the tool as it would any program, and leaves nothing behind.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;

use nix::libc;

use crate::sandbox::{Ran, Sandbox, wait_until};

fn ending_signals() -> Vec<i32> {
    use libc::{SIGABRT, SIGALRM, SIGHUP, SIGINT, SIGPROF, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU};
    let mut all =
        vec![SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGVTALRM, SIGPROF];
    #[cfg(target_os = "linux")]
    all.extend([libc::SIGIO, libc::SIGPWR, libc::SIGRTMIN(), libc::SIGRTMAX()]);
    all
}

/// Starts `command` with `ignored` ignored, and no other signal, whatever started the tests.
fn start(sandbox: &Sandbox, command: &str, ignored: &[i32]) -> std::process::Child {
    let mut shell = sandbox.command("sh");
    let ignored = ignored.to_vec();
    let all = ending_signals();
    let set_up = move || {
        let actions = all.iter().map(|&signal| (signal, libc::SIG_DFL));
        for (signal, action) in actions.chain(ignored.iter().map(|&signal| (signal, libc::SIG_IGN))) {
            // SAFETY: neither action is code.
            unsafe { libc::signal(signal, action) };
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between fork and exec.
    unsafe { std::os::unix::process::CommandExt::pre_exec(&mut shell, set_up) };
    shell.args(["-c", &format!("ulimit -c 0; exec stonemill {command}")]).spawn().unwrap()
}

#[test]
fn a_signal_leaves_the_old_file_and_nothing_else() {
    let unnamed = cfg!(target_os = "linux").then_some(libc::SIGKILL);
    for (command, signals) in [
        ("solve puppygm -o out/a.ans", ending_signals().into_iter().chain(unnamed).collect()),
        ("gen puppygm --size 1T --threads 1 -o out/a.ans", vec![libc::SIGINT, libc::SIGUSR2]),
        ("package puppygm --format oj --load 20G -o out/p", ending_signals()),
        ("bench io --size 1M --runs 100000 --dir out", vec![libc::SIGTERM]),
        ("bench io --method files --runs 100000 --dir out", vec![libc::SIGINT]),
        ("bench puppygm --size 1T --threads 1 --dir out", vec![libc::SIGALRM]),
    ] {
        for signal in signals {
            let sandbox = Sandbox::new();
            sandbox.write("out/a.ans", "old");
            let mut child = start(&sandbox, command, &[]);
            let _open_stdin = child.stdin.take();
            sandbox.wait_for_draft(&child, "out");
            sandbox.signal(&child, &signal.to_string());
            assert_eq!(child.wait().unwrap().signal(), Some(signal), "{command}");
            assert_eq!((sandbox.list("out"), sandbox.read("out/a.ans")), (vec!["a.ans".to_owned()], "old".to_owned()));
        }
    }
}

#[test]
fn a_signal_that_the_parent_ignores_stays_ignored() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", format!("30000\n{}", "1 1\n".repeat(30_000)));
    // The first input is mapped, so that signals are watched by the time of the second.
    let mut child = start(&sandbox, "solve puppygm a.in - -o out", &ending_signals());
    wait_until(|| sandbox.path("out/a.ans").exists());
    ending_signals().iter().for_each(|signal| sandbox.signal(&child, &signal.to_string()));
    child.stdin.take().unwrap().write_all(b"1 1 2").unwrap();
    Ran::wait_for(child).ok();
    assert_eq!(sandbox.read("out/stdin.ans"), "Tuzik\n");
}

#[test]
fn no_signal_is_lost_at_start_up() {
    let sandbox = Sandbox::new();
    sandbox.write("a.in", format!("30000\n{}", "1 1\n".repeat(30_000)));
    for delay in 0..600 {
        let mut child = sandbox.spawn("solve puppygm a.in - -o out");
        std::thread::sleep(std::time::Duration::from_micros(5 * delay));
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGTERM).unwrap();
        // This closes its input, after which it would end with exit 1.
        assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM), "{delay}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_parent_that_ignores_its_children_gets_right_verdicts() {
    let sandbox = Sandbox::new();
    // A shell would not pass this one on.
    let mut command = sandbox.command(crate::sandbox::BINARY);
    // SAFETY: `signal` may be called between fork and exec, and the action is not code.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            Ok(())
        })
    };
    let child = command.args(["stress", "puppygm", "--", "sh", "-c", "exit 7"]).spawn().unwrap();
    Ran::wait_for(child).expect(1, &["RE: it ended with exit code 7"]);
}
