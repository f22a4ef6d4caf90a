//! A thread that waits in a system call, and what its arguments point to.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::libc;
use procfs::process::Process;

use super::calls::Target;

pub struct Caller {
    pub thread: i32,
    pub arguments: [u64; 6],
}

impl Caller {
    /// Up to `len` bytes at the address in an argument. There are fewer where its memory ends.
    pub fn memory(&self, argument: usize, len: usize) -> nix::Result<Vec<u8>> {
        let mut bytes = vec![0; len];
        let memory = File::open(format!("/proc/{}/mem", self.thread)).map_err(|_| Errno::EPERM)?;
        let len = memory.read_at(&mut bytes, self.arguments[argument]).map_err(|_| Errno::EFAULT)?;
        bytes.truncate(len);
        Ok(bytes)
    }

    /// The path as the caller gave it. It is empty if the call is about a descriptor.
    pub fn given_path(&self, target: Target) -> nix::Result<PathBuf> {
        let Some(argument) = target.path.filter(|&argument| self.arguments[argument] != 0) else {
            return Ok(PathBuf::new());
        };
        let mut bytes = self.memory(argument, libc::PATH_MAX as usize)?;
        bytes.truncate(memchr::memchr(0, &bytes).ok_or(Errno::ENAMETOOLONG)?);
        Ok(OsString::from_vec(bytes).into())
    }

    /// A path at which this process finds what the caller means by `given`.
    pub fn locate(&self, target: Target, given: &Path) -> PathBuf {
        let own = PathBuf::from(format!("/proc/{}", self.thread));
        if let Ok(rest) = given.strip_prefix("/proc/self") {
            return own.join(rest);
        }
        let start = match target.descriptor.map(|argument| self.arguments[argument] as i32) {
            None | Some(libc::AT_FDCWD) => own.join("cwd"),
            Some(descriptor) => own.join(format!("fd/{descriptor}")),
        };
        if given.as_os_str().is_empty() { start } else { start.join(given) }
    }

    /// Whether the receiver that its first argument names is part of the run, as `kill` reads that argument.
    pub fn signals_its_own(&self) -> bool {
        let stat = |id: i32| Process::new(id).and_then(|process| process.stat()).ok();
        let own = std::process::id() as i32;
        let is_descendant =
            |id: i32| std::iter::successors(stat(id), |child| stat(child.ppid)).any(|process| process.ppid == own);
        match self.arguments[0] as i32 {
            -1 => false,
            // The program has its own session, so its process group contains only its own processes.
            0 => true,
            group @ ..0 => {
                stat(self.thread).is_some_and(|caller| caller.pgrp == -group) || is_descendant(group.saturating_neg())
            }
            id => is_descendant(id),
        }
    }
}
