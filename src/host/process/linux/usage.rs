//! Measuring a running program and its descendants, by sampling `/proc`.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::sync::LazyLock;
use std::time::Duration;

use nix::sys::signal::Signal;
use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;
use procfs::process::{Process, Schedstat, Stat, all_processes};

#[derive(Debug, Default)]
pub struct Usage {
    /// For each thread, the nanoseconds that it has run, and that it has waited for a core.
    threads: HashMap<i32, [u64; 2]>,
    waited: Duration,
    /// The processor time of each process that was ever seen, by its id and the time of its start.
    own_cpu: HashMap<(i32, u64), Duration>,
    /// The processor time of the living processes and of those that they have waited for, seen or not.
    tree_cpu: Duration,
    /// Whether the program is runnable, but has had no CPU since the last sample. The kernel has not recorded that wait
    /// yet.
    pub is_starved: bool,
    pub peak_memory: u64,
    shared_before: u64,
    pub has_jvm: bool,
    /// How many were alive at the last look.
    pub processes: usize,
    /// Whether a process ignores `SIGCHLD`. Its children then vanish with no record of their time.
    pub ignores_children: bool,
    /// The bytes on disk of the files that are open and in no folder.
    pub unnamed_files: u64,
}

/// The size of each open file that has no name, by its device and inode, and whether it is held in memory.
type UnnamedFiles = HashMap<(u64, u64), (u64, bool)>;

/// Standard input is left out, since it may be a deleted file of the user's.
fn find_unnamed_files(process: &Process, found: &mut UnnamedFiles) {
    let descriptors = std::fs::read_dir(format!("/proc/{}/fd", process.pid)).into_iter().flatten().flatten();
    for path in descriptors.map(|entry| entry.path()).filter(|path| !path.ends_with("0")) {
        if let Some(file) = path.metadata().ok().filter(|file| file.is_file() && file.nlink() == 0) {
            let is_in_memory = path.read_link().is_ok_and(|name| name.to_string_lossy().starts_with("/memfd:"));
            found.insert((file.dev(), file.ino()), (512 * file.blocks(), is_in_memory));
        }
    }
}

impl Usage {
    pub fn look(&mut self) {
        let mut processes = Vec::new();
        let mut threads = Vec::new();
        let mut unnamed = UnnamedFiles::new();
        for_each_descendant(|process| {
            processes.extend(process.stat());
            let own_threads = process.tasks().into_iter().flatten().flatten();
            threads.extend(own_threads.filter_map(|thread| Some((thread.tid, thread.schedstat().ok()?))));
            find_unnamed_files(process, &mut unnamed);
        });
        self.processes = processes.iter().filter(|process| process.state != 'Z').count();
        self.has_jvm |= processes.iter().any(|process| process.comm == "java");
        let child_signal = 1 << (Signal::SIGCHLD as u64 - 1);
        self.ignores_children = processes.iter().any(|process| process.sigignore & child_signal != 0);
        self.time(&processes);

        let total = |in_memory: bool| unnamed.values().filter(|file| file.1 == in_memory).map(|file| file.0).sum();
        self.unnamed_files = total(false);
        self.weigh(&processes, total(true));

        let ran_before = self.ran();
        self.record(threads);
        let is_ready = processes.iter().any(|process| process.state == 'R');
        self.is_starved = is_ready && ran_before > 0 && self.ran() == ran_before;
    }

    fn time(&mut self, processes: &[Stat]) {
        // A parent is read before its children, so one that is reaped meanwhile does not count twice.
        let ticks = |process: &Stat| process.utime + process.stime + (process.cutime + process.cstime) as u64;
        self.tree_cpu =
            Duration::from_millis(processes.iter().map(ticks).sum::<u64>() * 1000 / procfs::ticks_per_second());
        for process in processes {
            if let Ok(time) = clock_getcpuclockid(Pid::from_raw(process.pid)).and_then(|clock| clock.now()) {
                self.own_cpu.insert((process.pid, process.starttime), time.into());
            }
        }
    }

    /// The larger of two measures of CPU time. Each can miss some processes, and neither counts any twice.
    pub fn cpu(&self) -> Duration {
        self.tree_cpu.max(self.own_cpu.values().sum())
    }

    fn ran(&self) -> u64 {
        self.threads.values().map(|[ran, _]| ran).sum()
    }

    /// Updates the threads' times. Threads wait at the same time, so only the longest new wait is added.
    pub fn record(&mut self, threads: impl IntoIterator<Item = (i32, Schedstat)>) {
        let new_waits = threads.into_iter().map(|(id, now)| {
            let [_, before] = self.threads.insert(id, [now.sum_exec_runtime, now.run_delay]).unwrap_or_default();
            now.run_delay.saturating_sub(before)
        });
        let longest = new_waits.max().unwrap_or(0);
        self.waited += Duration::from_nanos(longest);
    }

    /// The part of `wall` that the program spent waiting for a CPU. Waiting that its own threads caused is not
    /// included.
    pub fn waited(&self, wall: Duration, cpu: Duration) -> Duration {
        // This is cached, because it reads the control groups' files and is needed for every sample.
        static CORES: LazyLock<u32> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from) as u32);
        let busiest = Duration::from_nanos(self.threads.values().map(|&[ran, _]| ran).max().unwrap_or(0));
        self.waited.min(wall.saturating_sub(busiest.max(cpu / *CORES)))
    }

    /// Pages that several processes share count once. `in_files` is the size of the files that are held in memory.
    fn weigh(&mut self, processes: &[Stat], in_files: u64) {
        let resident = |process: &Stat| process.rss * procfs::page_size();
        self.peak_memory = processes.iter().map(resident).fold(self.peak_memory.max(in_files), u64::max);
        // Reading the shares walks the page tables, so it is done only if it could matter.
        let matters = processes.iter().map(resident).sum::<u64>() + in_files > self.peak_memory;
        let share = |process: &Stat| proportional_share(process).unwrap_or([resident(process), 0]);
        let shares = Vec::from_iter(processes.iter().filter(|_| matters).map(share));
        let [all, mapped] = [0, 1].map(|kind| shares.iter().map(|share| share[kind]).sum::<u64>());
        let shared = all + in_files.saturating_sub(mapped);
        // While a process starts or ends, its pages can be counted twice. So a total must hold for two looks.
        self.peak_memory = self.peak_memory.max(std::mem::replace(&mut self.shared_before, shared).min(shared));
    }
}

/// Its share of all the pages that it has mapped, and of those among them that belong to files in memory.
fn proportional_share(process: &Stat) -> Option<[u64; 2]> {
    let rollup = Process::new(process.pid).ok()?.smaps_rollup().ok()?.memory_map_rollup;
    let sizes = &rollup.iter().next()?.extension.map;
    Some([*sizes.get("Pss")?, sizes.get("Pss_Shmem").copied().unwrap_or(0)])
}

fn children(parent: &Process) -> Vec<i32> {
    // Most kernels list a thread's children. On the others, every process of the machine must be read.
    static ARE_LISTED: LazyLock<bool> = LazyLock::new(|| std::path::Path::new("/proc/thread-self/children").exists());
    if !*ARE_LISTED {
        let is_child = |process: &Process| process.stat().is_ok_and(|stat| stat.ppid == parent.pid);
        return all_processes().into_iter().flatten().flatten().filter(is_child).map(|child| child.pid).collect();
    }
    let ids = parent.tasks().into_iter().flatten().flatten().flat_map(|thread| thread.children().unwrap_or_default());
    ids.map(|id| id as i32).collect()
}

/// Calls `each` on every descendant, a parent before its children.
pub fn for_each_descendant(mut each: impl FnMut(&Process)) {
    // Queue ids and not `Process` values, since each of those holds a file descriptor.
    let own = std::process::id() as i32;
    let mut waiting = vec![own];
    while let Some(id) = waiting.pop() {
        let Ok(process) = Process::new(id) else { continue };
        waiting.extend(children(&process));
        if id != own {
            each(&process);
        }
    }
}
