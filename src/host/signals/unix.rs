//! Signals that end the tool, on Unix. A thread of their own cleans up first.

use std::io;

use nix::sys::signal::{SigHandler, Signal, signal};
use signal_hook::consts::{SIGBUS, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR2, SIGXFSZ};

use super::cleanup::undo_all_and;
use super::failure::{UNABLE, note};

/// Starts that thread.
pub fn watch() -> io::Result<()> {
    // SAFETY: neither call installs code. The runtime's own SIGBUS handler must go, or it would be
    // chained and end the process.
    let under_nohup = unsafe {
        signal(Signal::SIGBUS, SigHandler::SigDfl)?;
        matches!(signal(Signal::SIGHUP, SigHandler::SigIgn)?, SigHandler::SigIgn)
    };
    let wanted =
        [SIGINT, SIGTERM, SIGQUIT, SIGBUS, SIGXFSZ, SIGUSR2].into_iter().chain((!under_nohup).then_some(SIGHUP));
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    let watch = move || {
        // Catching SIGXFSZ is enough: the write then fails with a cause. A thread that got SIGBUS
        // repeats its read, and makes no progress until the process ends here.
        let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) else { return };
        undo_all_and(|suspects| {
            if signal == SIGBUS
                && let names @ [_, ..] = &suspects()[..]
            {
                let names = names.join(" or ");
                note(format!("{names}: the file shrank, or its disk failed, while it was mapped (try --io read)"));
                exit_now(UNABLE);
            }
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            exit_now(128 + signal as u8)
        })
    };
    std::thread::Builder::new().stack_size(256 << 10).spawn(watch).map(drop)
}

/// Exits with no regard for what other threads hold.
pub fn exit_now(code: u8) -> ! {
    signal_hook::low_level::exit(code.into())
}
