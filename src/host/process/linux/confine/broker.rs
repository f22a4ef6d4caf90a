//! Answering the system calls that the filter sends to the supervisor.
//!
//! A caller can change its memory after the broker has read it. So no call is allowed because of its path. Either
//! Landlock still decides it, or the broker opens the file, checks what it has opened, and acts on that itself.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, OFlag, open};
use nix::libc;
use nix::sys::stat::{FchmodatFlags, Mode, UtimensatFlags, fchmodat, fstat, utimensat};
use nix::sys::time::TimeSpec;
use procfs::process::Process;

use super::calls::{self, Attribute, Call, Target};
use crate::host::process::run::Refusal;

pub struct Broker {
    listener: OwnedFd,
    roots: Vec<PathBuf>,
    temporary: PathBuf,
    pub refusal: Option<Refusal>,
}

enum Reply {
    /// The kernel carries on with the call.
    Continue,
    Done,
    /// The call gives this file.
    File(OwnedFd),
}

impl AsFd for Broker {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }
}

impl Broker {
    pub(super) fn new(listener: OwnedFd, roots: Vec<PathBuf>, temporary: PathBuf) -> Self {
        Self { listener, roots, temporary, refusal: None }
    }

    /// Answers one call. The listener must be readable.
    pub fn serve(&mut self) {
        static CALLS: LazyLock<HashMap<libc::c_long, Call>> =
            LazyLock::new(|| calls::table(true).into_iter().map(|(number, call, _)| (number, call)).collect());
        let listener = self.listener.as_raw_fd();
        // SAFETY: zeros are a valid notification, and the request fills in one of that type.
        let (received, notification) = unsafe {
            let mut notification: libc::seccomp_notif = std::mem::zeroed();
            (libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut notification), notification)
        };
        // The caller may have been killed meanwhile.
        if received < 0 {
            return;
        }
        let libc::seccomp_notif { id, pid, data, .. } = notification;
        let caller = Caller { thread: pid as i32, arguments: data.args };
        let mut response = libc::seccomp_notif_resp { id, val: 0, error: 0, flags: 0 };
        match CALLS.get(&data.nr.into()).map_or(Err(Errno::ENOSYS), |&call| self.answer(call, &caller)) {
            Ok(Reply::Continue) => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Ok(Reply::Done) => {}
            Ok(Reply::File(file)) => {
                let srcfd = file.as_raw_fd() as u32;
                let request = libc::seccomp_notif_addfd { id, flags: 0, srcfd, newfd: 0, newfd_flags: 0 };
                // SAFETY: the request only reads a value of that type.
                match Errno::result(unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &request) }) {
                    Ok(descriptor) => response.val = descriptor.into(),
                    Err(error) => response.error = -(error as i32),
                }
            }
            Err(error) => response.error = -(error as i32),
        }
        // SAFETY: the request only reads a value of that type. It fails only if the caller has gone.
        unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_SEND, &response) };
    }

    fn answer(&mut self, call: Call, caller: &Caller) -> nix::Result<Reply> {
        match call {
            Call::Open(target, flags) => {
                let flags =
                    flags.map_or(OFlag::O_WRONLY, |flags| OFlag::from_bits_retain(caller.arguments[flags] as i32));
                // C's `tmpfile` asks for a file in /tmp, whatever `TMPDIR` says.
                if flags.contains(OFlag::O_TMPFILE) && self.outside_path(caller, target, None).is_some() {
                    return open(&self.temporary, flags | OFlag::O_CLOEXEC, Mode::S_IRUSR | Mode::S_IWUSR)
                        .map(Reply::File);
                }
                self.note(caller, target, None);
                // Before Linux 6.2, Landlock lets a file be truncated by opening it for reading.
                let only_truncates = flags.contains(OFlag::O_TRUNC)
                    && !matches!(flags & OFlag::O_ACCMODE, OFlag::O_WRONLY | OFlag::O_RDWR);
                if only_truncates { Err(Errno::EACCES) } else { Ok(Reply::Continue) }
            }
            Call::Create(target) | Call::Remove(target) => {
                self.note(caller, target, Some(matches!(call, Call::Remove(_))));
                Ok(Reply::Continue)
            }
            Call::Change(target, attribute) => self.change(caller, target, attribute).map(|()| Reply::Done),
            Call::Signal if caller.signals_its_own() => Ok(Reply::Continue),
            Call::Signal => Err(Errno::EPERM),
            Call::Socket => {
                // C libraries try a local socket for each name that they look up, and do without it.
                if caller.arguments[0] as i32 != libc::AF_UNIX {
                    self.refusal.get_or_insert(Refusal::Network);
                }
                Err(Errno::EACCES)
            }
            Call::Refused(error) => Err(error),
        }
    }

    fn is_within(&self, real: &Path) -> bool {
        self.roots.iter().any(|root| real.starts_with(root))
    }

    /// The path that the caller gave, if Landlock is about to refuse it. With `must_exist`, the call fails for
    /// another reason unless the file exists, or unless it does not.
    fn outside_path(&self, caller: &Caller, target: Target, must_exist: Option<bool>) -> Option<PathBuf> {
        let given = caller.given_path(target).ok()?;
        // Shells try the terminal when they start, and a path to a standard stream means another file here.
        if given.starts_with("/proc") || given.starts_with("/dev") && !given.starts_with("/dev/shm") {
            return None;
        }
        let path = caller.locate(target, &given);
        if must_exist.is_some_and(|must_exist| path.symlink_metadata().is_ok() != must_exist) {
            return None;
        }
        let real = must_exist.is_none().then(|| path.canonicalize().ok()).flatten();
        let real = real.or_else(|| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))?;
        (!self.is_within(&real)).then_some(given)
    }

    fn note(&mut self, caller: &Caller, target: Target, must_exist: Option<bool>) {
        if let Some(path) = self.outside_path(caller, target, must_exist) {
            self.refusal = Some(Refusal::Write(path.to_string_lossy().into_owned()));
        }
    }

    fn change(&mut self, caller: &Caller, target: Target, attribute: Attribute) -> nix::Result<()> {
        let given = caller.given_path(target)?;
        let first = target.path.or(target.descriptor).map_or(0, |last| last + 1);
        let [value, next] = [first, first + 1].map(|argument| caller.arguments[argument]);
        let stays_on_link = matches!(attribute, Attribute::Times) && next as i32 & libc::AT_SYMLINK_NOFOLLOW != 0;
        let follow = if stays_on_link && !given.as_os_str().is_empty() { OFlag::O_NOFOLLOW } else { OFlag::empty() };
        let file = open(&caller.locate(target, &given), OFlag::O_PATH | OFlag::O_CLOEXEC | follow, Mode::empty())?;
        let opened = PathBuf::from(format!("/proc/self/fd/{}", file.as_raw_fd()));
        let real = fs::read_link(&opened).map_err(|_| Errno::EPERM)?;
        if !self.is_within(&real) {
            let shown = if given.as_os_str().is_empty() { real } else { given };
            self.refusal = Some(Refusal::Write(shown.to_string_lossy().into_owned()));
            return Err(Errno::EPERM);
        }
        match attribute {
            // The broker may be root, so it makes nothing set-user-ID, and gives no file away.
            Attribute::Mode => {
                let mode = Mode::from_bits_truncate(value as u32 & 0o1777);
                fchmodat(AT_FDCWD, &opened, mode, FchmodatFlags::FollowSymlink)
            }
            Attribute::Owner => {
                let own = fstat(&file)?;
                let stays = |new: u64, old: u32| [u32::MAX, old].contains(&(new as u32));
                if stays(value, own.st_uid) && stays(next, own.st_gid) { Ok(()) } else { Err(Errno::EPERM) }
            }
            Attribute::Times if value == 0 => set_times(&opened, [TimeSpec::UTIME_NOW; 2]),
            Attribute::Times => {
                let bytes = caller.memory(first, size_of::<[[i64; 2]; 2]>())?;
                let times: [[i64; 2]; 2] = bytemuck::try_pod_read_unaligned(&bytes).map_err(|_| Errno::EFAULT)?;
                set_times(&opened, times.map(|[seconds, nanoseconds]| TimeSpec::new(seconds as _, nanoseconds as _)))
            }
            Attribute::Length => nix::unistd::truncate(&opened, value as _),
        }
    }
}

fn set_times(path: &Path, [accessed, modified]: [TimeSpec; 2]) -> nix::Result<()> {
    utimensat(AT_FDCWD, path, &accessed, &modified, UtimensatFlags::FollowSymlink)
}

/// A thread that waits in a system call, with its arguments.
struct Caller {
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
