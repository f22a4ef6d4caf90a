//! Undoing unfinished work: when its guard is dropped, or when the tool must end early.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use memmap2::MmapMut;

use super::failure::UNABLE;
use super::lock;
use super::pipe::Blocking;

/// Rust's own exit code after a panic.
const PANICKED: u8 = 101;

type Undo = Box<dyn FnOnce() + Send>;
type HasChanged = Box<dyn Fn() -> bool + Send>;

struct Registry {
    pending: BTreeMap<u64, Undo>,
    next: u64,
    /// The files that are mapped, and so can raise `SIGBUS`: each one's name, and whether it has changed.
    mapped: BTreeMap<u64, (String, HasChanged)>,
    /// A spare mapping, made when signals begin to be watched. It is freed first, so that cleaning up works when memory
    /// has run out.
    reserve: Option<MmapMut>,
}

/// The thread that ends the tool keeps this locked to the end, so no new work can begin.
static REGISTRY: Mutex<Registry> =
    Mutex::new(Registry { pending: BTreeMap::new(), next: 0, mapped: BTreeMap::new(), reserve: None });

/// Starts watching for signals, once there is something to clean up. Only the tool sets this: a library must install
/// no handler.
pub(super) static WATCH_SIGNALS: OnceLock<fn() -> io::Result<()>> = OnceLock::new();

thread_local! {
    /// Whether this thread holds the lock. Memory can run out meanwhile, and the clean-up must then not wait for the
    /// lock.
    static HOLDS_REGISTRY: Cell<bool> = const { Cell::new(false) };
}

fn with_registry<T>(work: impl FnOnce(&mut Registry) -> T) -> T {
    let mut registry = lock(&REGISTRY);
    HOLDS_REGISTRY.set(true);
    let result = work(&mut registry);
    HOLDS_REGISTRY.set(false);
    result
}

impl Registry {
    /// Prepares for a signal or for running out of memory, the first time that there is something to clean up.
    fn arm(&mut self) -> io::Result<()> {
        if self.reserve.is_none() {
            let reserve = MmapMut::map_anon(2 << 20)?;
            WATCH_SIGNALS.get().map_or(Ok(()), |watch| watch())?;
            self.reserve = Some(reserve);
        }
        Ok(())
    }
}

/// Undoes all unfinished work, and then calls `end`. Its argument lists the mapped files that may have raised `SIGBUS`.
pub(super) fn undo_all_and(end: impl FnOnce(&dyn Fn() -> Vec<String>) -> std::convert::Infallible) -> ! {
    match with_registry(|registry| {
        registry.reserve = None;
        std::mem::take(&mut registry.pending).into_values().rev().for_each(|undo| undo());
        end(&|| {
            let (changed, others): (Vec<_>, _) = registry.mapped.values().partition(|(_, has_changed)| has_changed());
            if changed.is_empty() { others } else { changed }.into_iter().map(|(name, _)| name.clone()).collect()
        })
    }) {}
}

/// Undoes all unfinished work, and exits with `message`. This itself allocates nothing.
#[cold]
pub(super) fn give_up(message: std::fmt::Arguments<'_>) -> ! {
    let end = || -> std::convert::Infallible {
        let _ = writeln!(Blocking(io::stderr()), "stonemill: {message}");
        exit_now(UNABLE)
    };
    if HOLDS_REGISTRY.get() { match end() {} } else { undo_all_and(|_| end()) }
}

/// Runs `work`, unless a signal has come. One that comes meanwhile waits until it is done.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    wait_if_signalled();
    with_registry(|registry| {
        // If the watching thread cannot start, carry on: writing the result matters more.
        let _ = registry.arm();
        work()
    })
}

/// Work that is undone when this is dropped.
#[derive(Debug)]
pub struct Guard(u64);

impl Guard {
    /// Runs `begin`, which gives a result and the way to undo it. No signal can come between.
    pub fn begin<T, U: FnOnce() + Send + 'static>(begin: impl FnOnce() -> io::Result<(T, U)>) -> io::Result<(T, Self)> {
        with_registry(|registry| {
            registry.arm()?;
            let (result, undo) = begin()?;
            registry.next += 1;
            registry.pending.insert(registry.next, Box::new(undo));
            Ok((result, Self(registry.next)))
        })
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        with_registry(|registry| registry.pending.remove(&self.0).map(|undo| undo()));
    }
}

/// Makes a panic undo all unfinished work and end the tool, since the release build does not unwind.
///
/// If a mapped file has changed, the message blames that: text that was checked is sometimes read a second time, and is
/// then relied on to be the same.
pub fn clean_up_on_panic() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if HOLDS_REGISTRY.get() {
            return usual(panic);
        }
        let changed =
            with_registry(|registry| Some(registry.mapped.values().find(|(_, has_changed)| has_changed())?.0.clone()));
        if let Some(name) = changed {
            give_up(format_args!("{name}: the file changed while it was being read"));
        }
        usual(panic);
        undo_all_and(|_| exit_now(PANICKED))
    }));
}

/// While this lives, `SIGBUS` and panics are reported as a change of the named file.
#[derive(Debug)]
pub struct MappedFile(u64);

impl MappedFile {
    pub fn new(name: String, has_changed: impl Fn() -> bool + Send + 'static) -> io::Result<Self> {
        with_registry(|registry| {
            registry.arm()?;
            registry.next += 1;
            registry.mapped.insert(registry.next, (name, Box::new(has_changed)));
            Ok(Self(registry.next))
        })
    }
}

impl Drop for MappedFile {
    fn drop(&mut self) {
        with_registry(|registry| registry.mapped.remove(&self.0));
    }
}

/// Set by the signal handler. The watching thread then cleans up, and ends the process.
pub(super) static CAUGHT: AtomicBool = AtomicBool::new(false);

/// Never returns if a signal was caught, so that the tool cannot outrun the watching thread.
pub fn wait_if_signalled() {
    while CAUGHT.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

/// Exits with no regard for the locks that other threads hold.
pub(super) fn exit_now(code: u8) -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` runs none of this program's code.
    unsafe {
        nix::libc::_exit(code.into())
    }
    #[cfg(not(unix))]
    std::process::exit(code.into())
}
