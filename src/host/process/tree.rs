//! The descendants of this process. It adopts their orphans, so none can leave the tree.

use nix::errno::Errno;
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use procfs::process::Stat;

pub fn descendants() -> Vec<Stat> {
    let processes = procfs::process::all_processes().into_iter().flatten();
    let mut others: Vec<Stat> = processes.filter_map(|process| process.ok()?.stat().ok()).collect();
    let (mut found, mut parents) = (Vec::new(), vec![std::process::id() as i32]);
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |other| other.ppid == parent) {
            parents.push(child.pid);
            found.push(child);
        }
    }
    found
}

/// Kills them, again and again, until none is left to fork another.
pub fn end_all() {
    loop {
        match waitpid(None, Some(WaitPidFlag::WNOHANG | WaitPidFlag::__WALL)) {
            Err(Errno::ECHILD) => return,
            Ok(WaitStatus::StillAlive) => {
                for process in descendants() {
                    // It may have ended by itself meanwhile.
                    let _ = kill(Pid::from_raw(process.pid), Signal::SIGKILL);
                }
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            _ => {}
        }
    }
}
