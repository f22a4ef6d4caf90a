//! Measuring a running program together with its descendants, by looking at them again and again.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use procfs::process::{Process, Schedstat, Stat};

use super::tree::descendants;

#[derive(Debug, Default)]
pub struct Gauge {
    /// For each thread, the nanoseconds that it has run, and that it has waited for a core.
    threads: HashMap<i32, [u64; 2]>,
    waited: Duration,
    /// Of the processes that are alive, and of those that they have waited for.
    pub cpu: Duration,
    /// Whether it is ready to run, and has had no core since the last look. That wait is not on record yet.
    pub is_starved: bool,
    pub peak_memory: u64,
    shared_before: u64,
    pub has_jvm: bool,
}

impl Gauge {
    pub fn look(&mut self) {
        let processes = descendants();
        self.has_jvm |= processes.iter().any(|process| process.comm == "java");
        let ticks = |process: &Stat| process.utime + process.stime + (process.cutime + process.cstime) as u64;
        self.cpu = Duration::from_millis(processes.iter().map(ticks).sum::<u64>() * 1000 / procfs::ticks_per_second());
        self.weigh(&processes);

        let ran_before = self.ran();
        let threads = processes.iter().filter_map(|process| Process::new(process.pid).ok()?.tasks().ok()).flatten();
        self.record(threads.flatten().filter_map(|thread| Some((thread.tid, thread.schedstat().ok()?))));
        let is_ready = processes.iter().any(|process| process.state == 'R');
        self.is_starved = is_ready && ran_before > 0 && self.ran() == ran_before;
    }

    fn ran(&self) -> u64 {
        self.threads.values().map(|[ran, _]| ran).sum()
    }

    /// Threads wait side by side, so only the longest new wait counts.
    pub fn record(&mut self, threads: impl IntoIterator<Item = (i32, Schedstat)>) {
        let new_waits = threads.into_iter().map(|(id, now)| {
            let [_, before] = self.threads.insert(id, [now.sum_exec_runtime, now.run_delay]).unwrap_or_default();
            now.run_delay.saturating_sub(before)
        });
        let longest = new_waits.max().unwrap_or(0);
        self.waited += Duration::from_nanos(longest);
    }

    /// The part of `wall` that it waited for a core. Waiting for its own threads is its own doing.
    pub fn waited(&self, wall: Duration, cpu: Duration) -> Duration {
        // Asking reads the control groups' files, and this is called at every look.
        static CORES: LazyLock<u32> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from) as u32);
        let busiest = Duration::from_nanos(self.threads.values().map(|&[ran, _]| ran).max().unwrap_or(0));
        self.waited.min(wall.saturating_sub(busiest.max(cpu / *CORES)))
    }

    /// Pages that several processes share count once.
    fn weigh(&mut self, processes: &[Stat]) {
        let resident = |process: &Stat| process.rss * procfs::page_size();
        self.peak_memory = processes.iter().map(resident).fold(self.peak_memory, u64::max);
        // Reading the shares walks the page tables, so it is done only if it could matter.
        let matters = processes.iter().map(resident).sum::<u64>() > self.peak_memory;
        let shares = processes.iter().filter(|_| matters).map(|own| proportional_share(own).unwrap_or(resident(own)));
        let shared = shares.sum();
        // While a process starts or ends, its pages can be counted twice. So a total must hold for two looks.
        self.peak_memory = self.peak_memory.max(std::mem::replace(&mut self.shared_before, shared).min(shared));
    }
}

fn proportional_share(process: &Stat) -> Option<u64> {
    let rollup = Process::new(process.pid).ok()?.smaps_rollup().ok()?.memory_map_rollup;
    rollup.iter().next()?.extension.map.get("Pss").copied()
}
