//! Progress on standard error: only on a terminal, and only once a run has lasted half a second.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::host::{Monitor, lock};

const PATIENCE: Duration = Duration::from_millis(500);
const REDRAW: Duration = Duration::from_millis(100);

type ByteCounts = Arc<Mutex<Vec<Arc<AtomicU64>>>>;

/// Cleared from the screen when it is dropped.
pub struct Progress(Option<Shown>);

struct Shown {
    bar: ProgressBar,
    counters: ByteCounts,
    stop: Sender<()>,
    ticker: JoinHandle<()>,
}

impl Progress {
    /// Counts bytes: with a bar and the time left, if their `total` is known.
    pub fn bytes(total: Option<u64>, quiet: bool) -> Self {
        let template = match total {
            Some(_) => "{wide_bar} {decimal_bytes}/{decimal_total_bytes}  {decimal_bytes_per_sec}  {eta} left",
            None => "{spinner} {decimal_bytes}  {decimal_bytes_per_sec}  {elapsed}",
        };
        Self::new(template, total, quiet)
    }

    /// Counts the calls of [`Progress::advance`].
    pub fn tests(total: usize, quiet: bool) -> Self {
        let progress = Self::new("{wide_bar} {pos}/{len} tests  {elapsed}", Some(total as u64), quiet);
        progress.follow(Arc::default());
        progress
    }

    pub fn advance(&self) {
        if let Some(shown) = &self.0 {
            shown.bar.set_position(lock(&shown.counters)[0].fetch_add(1, Ordering::Relaxed) + 1);
        }
    }

    /// Shows the latest [`Monitor::status`].
    pub fn spinner(quiet: bool) -> Self {
        Self::new("{spinner} {elapsed}  {wide_msg}", None, quiet)
    }

    fn new(template: &str, total: Option<u64>, quiet: bool) -> Self {
        if quiet || !io::stderr().is_terminal() {
            return Self(None);
        }
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden()).with_style(style);
        let counters = ByteCounts::default();
        let (stop, stopped) = mpsc::channel();
        let ticking = bar.clone();
        let counted = Arc::clone(&counters);
        let ticker = std::thread::Builder::new().spawn(move || {
            while stopped.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                if ticking.is_hidden() && ticking.elapsed() >= PATIENCE {
                    ticking.set_draw_target(ProgressDrawTarget::stderr());
                }
                ticking.set_position(lock(&counted).iter().map(|counter| counter.load(Ordering::Relaxed)).sum());
                ticking.tick();
            }
        });
        Self(ticker.ok().map(|ticker| Shown { bar, counters, stop, ticker }))
    }

    /// Runs `print` with the bar out of the way.
    pub fn aside<R>(&self, print: impl FnOnce() -> R) -> R {
        match &self.0 {
            Some(shown) => shown.bar.suspend(print),
            None => print(),
        }
    }
}

impl Monitor for Progress {
    fn follow(&self, counter: Arc<AtomicU64>) {
        if let Some(shown) = &self.0 {
            lock(&shown.counters).push(counter);
        }
    }

    fn status(&self, text: String) {
        if let Some(shown) = &self.0 {
            shown.bar.set_message(text);
        }
    }

    fn suspend(&self, print: &mut dyn FnMut()) {
        self.aside(print);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(Shown { bar, stop, ticker, .. }) = self.0.take() {
            drop(stop);
            let _ = ticker.join();
            bar.finish_and_clear();
        }
    }
}
