//! Signals that would end the tool, on Unix. The handler only wakes a thread, which cleans up first.
//!
//! The handler is our own, because signal-hook can lose a signal that arrives while it is being set up.

use std::ffi::c_int;
use std::io::{self, Read};
use std::os::fd::IntoRawFd;
use std::sync::atomic::{AtomicI32, Ordering};

use nix::libc;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet};

use super::cleanup::{CAUGHT, WATCH_SIGNALS, exit_now, undo_all_and, uninterrupted};
use super::failure::{UNABLE, note};

/// Linux's last real-time signal. Other systems refuse the numbers that they don't have.
const LAST_SIGNAL: c_int = 64;
/// By default these are ignored, or only pause the process.
const HARMLESS: &[c_int] = &[
    libc::SIGCHLD,
    libc::SIGCONT,
    libc::SIGTSTP,
    libc::SIGTTIN,
    libc::SIGTTOU,
    libc::SIGURG,
    libc::SIGWINCH,
    #[cfg(target_vendor = "apple")]
    libc::SIGINFO,
    #[cfg(not(target_os = "linux"))]
    libc::SIGIO,
];

/// The end of a pipe that takes the first signal's number to the watching thread.
static ALARM: AtomicI32 = AtomicI32::new(-1);
/// 0, or `DEFERRING`, or then the signal that is held back.
static DEFERRED: AtomicI32 = AtomicI32::new(0);
const DEFERRING: c_int = -1;

/// While this lives, the first Ctrl-C or `SIGTERM` only asks for an early end. It takes effect when this is dropped.
pub struct Interruption(());

impl Interruption {
    pub fn defer() -> Self {
        uninterrupted(|| DEFERRED.store(DEFERRING, Ordering::SeqCst));
        Self(())
    }

    pub fn has_come(&self) -> bool {
        DEFERRED.load(Ordering::SeqCst) > 0
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        if let signal @ 1.. = DEFERRED.swap(0, Ordering::SeqCst) {
            raise_alarm(signal);
        }
    }
}

extern "C" fn raise_alarm(signal: c_int) {
    let is_deferred = matches!(signal, libc::SIGINT | libc::SIGTERM)
        && DEFERRED.compare_exchange(DEFERRING, signal, Ordering::SeqCst, Ordering::SeqCst).is_ok();
    if !is_deferred && !CAUGHT.swap(true, Ordering::SeqCst) {
        // SAFETY: `write` may be called in a handler. The pipe is never closed, and has room for this one byte.
        unsafe { libc::write(ALARM.load(Ordering::SeqCst), [signal as u8].as_ptr().cast(), 1) };
    }
}

extern "C" fn do_nothing(_: c_int) {}

/// Whether `signal` has its default action. One that the parent ignores, as `nohup` does, has not.
fn is_default(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
    }
}

/// The system refuses this for signals that cannot be caught, and those stay as they are.
fn set_handler(signal: c_int, handler: SigHandler) {
    let action = SigAction::new(handler, SaFlags::SA_RESTART, SigSet::empty()).into();
    // SAFETY: the handlers of this file do only what a handler may. nix has no real-time signals.
    unsafe { libc::sigaction(signal, &action, std::ptr::null_mut()) };
}

/// Has signals watched from the first unfinished work on. Also undoes what the parent may have left that would make
/// a failure silent.
pub fn prepare() {
    WATCH_SIGNALS.get_or_init(|| watch);
    // A write past `ulimit -f` then fails with a cause. Unlike ignoring, children don't inherit a handler.
    if is_default(libc::SIGXFSZ) {
        set_handler(libc::SIGXFSZ, SigHandler::Handler(do_nothing));
    }
    // While this is ignored, the exit status of a child is thrown away.
    set_handler(libc::SIGCHLD, SigHandler::SigDfl);
}

/// Starts the watching thread, and catches every signal that would end the tool.
fn watch() -> io::Result<()> {
    let (mut alarms, alarm) = io::pipe()?;
    std::thread::Builder::new().stack_size(256 << 10).spawn(move || {
        let mut signal = [0];
        if alarms.read_exact(&mut signal).is_ok() {
            end_by(signal[0].into())
        }
    })?;
    ALARM.store(alarm.into_raw_fd(), Ordering::SeqCst);
    // Rust's own handler of SIGBUS would end the process. With ours, the thread repeats its read until the end.
    (1..=LAST_SIGNAL)
        .filter(|&signal| signal == libc::SIGBUS || !HARMLESS.contains(&signal) && is_default(signal))
        .for_each(|signal| set_handler(signal, SigHandler::Handler(raise_alarm)));
    Ok(())
}

fn end_by(signal: c_int) -> ! {
    undo_all_and(|suspects| {
        if signal == libc::SIGBUS
            && let names @ [_, ..] = &suspects()[..]
        {
            let names = names.join(" or ");
            note(format!("{names}: the file shrank, or its disk failed, while it was being read"));
            exit_now(UNABLE);
        }
        set_handler(signal, SigHandler::SigDfl);
        // SAFETY: this only sends a signal.
        unsafe { libc::raise(signal) };
        // The first process of a container is not ended by a default action.
        exit_now(128 + signal as u8)
    })
}
