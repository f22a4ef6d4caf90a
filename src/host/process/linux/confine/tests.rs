//! The broker's own rule for signals, which only a kernel before Linux 6.12 needs. `tests/cli/confinement.rs` has the rest.

use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use nix::poll::{PollFd, PollFlags, poll};

use super::with_signals_scoped;

#[test]
fn without_landlocks_help_a_program_signals_only_its_own_processes() {
    let (entry, pending) = with_signals_scoped(Vec::new(), false).unwrap();
    // Signal 0 is checked as any other is, and does nothing.
    let script = "kill -0 $$ && echo itself; kill -0 0 && echo group; kill -0 $PPID || echo not the parent";
    let mut command = Command::new("sh");
    let mut entry = Some(entry);
    command.args(["-c", script]).stdout(Stdio::piped()).stderr(Stdio::null());
    // SAFETY: the hook takes no lock but the allocator's, which the C library hands over in a fork.
    unsafe { command.pre_exec(move || entry.take().unwrap().enter()) };
    let mut child = command.spawn().unwrap();
    let mut broker = pending.broker("".as_ref()).unwrap();
    while child.try_wait().unwrap().is_none() {
        let mut polled = [PollFd::new(broker.as_fd(), PollFlags::POLLIN)];
        poll(&mut polled, 10u16).unwrap();
        if polled[0].revents() == Some(PollFlags::POLLIN) {
            broker.serve();
        }
    }
    assert_eq!(String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap(), "itself\ngroup\nnot the parent\n");
}
