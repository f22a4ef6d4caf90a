//! The descendants of this process. It adopts their orphans, so none can leave the tree.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use nix::libc;
use nix::sys::signal::{Signal, kill, killpg};
use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::unistd::Pid;
use procfs::process::Process;

use super::usage::{Usage, for_each_descendant};
use crate::host::process::run::CpuTime;

/// One program and all that it starts. Dropping this ends them.
pub struct Tree {
    /// The program itself, until it has been reaped.
    first: Option<Pid>,
    /// The CPU time of the processes that were reaped here, and of the children that they waited for.
    pub cpu: CpuTime,
    pub peak_memory: u64,
}

enum Reaped {
    Child(Pid, ExitStatus),
    AllAlive,
    NoneLeft,
}

impl Tree {
    pub fn new(first: u32) -> Self {
        Self { first: Some(Pid::from_raw(first as i32)), cpu: CpuTime::default(), peak_memory: 0 }
    }

    /// Reaps any child that has ended.
    fn reap_one(&mut self) -> Reaped {
        let mut status = 0;
        // SAFETY: zeros are a valid `rusage`, and the call only writes to the two values that it is given.
        let (id, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, libc::WNOHANG | libc::__WALL, &mut usage), usage)
        };
        let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, 1000 * time.tv_usec as u32);
        self.cpu.user += duration(usage.ru_utime);
        self.cpu.system += duration(usage.ru_stime);
        self.peak_memory = self.peak_memory.max(usage.ru_maxrss as u64 * 1024);
        match id {
            ..0 => Reaped::NoneLeft,
            0 => Reaped::AllAlive,
            id => Reaped::Child(Pid::from_raw(id), ExitStatus::from_raw(status)),
        }
    }

    /// Reaps the children that have ended. Returns the program's status, if it is among them.
    pub fn reap(&mut self, usage: &mut Usage) -> Option<ExitStatus> {
        let first = self.first?;
        // Read its time spent waiting for a CPU now, since reaping removes that record. This call avoids nix, which
        // fails on a real-time signal.
        let ended = waitid(Id::Pid(first), WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT | WaitPidFlag::WNOHANG);
        if ended.map_or(true, |status| status.pid().is_some()) {
            let record = Process::new(first.as_raw()).and_then(|process| process.schedstat());
            usage.record(record.map(|record| (first.as_raw(), record)));
        }
        while let Reaped::Child(id, status) = self.reap_one() {
            if id == first {
                self.first = None;
                return Some(status);
            }
        }
        None
    }

    /// Kills all descendants, and repeats that until none is left to fork another.
    pub fn end_all(&mut self) {
        // The group's id is sure to be ours only while its leader has not been reaped.
        if let Some(first) = self.first.take() {
            let _ = killpg(first, Signal::SIGKILL);
        }
        loop {
            match self.reap_one() {
                Reaped::NoneLeft => return,
                Reaped::Child(..) => {}
                Reaped::AllAlive => {
                    // It may have ended by itself meanwhile.
                    for_each_descendant(|process| {
                        kill(Pid::from_raw(process.pid), Signal::SIGKILL).unwrap_or_default()
                    });
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.end_all();
    }
}
