//! A rayon pool whose threads start one by one, as there is work for them.

use std::cell::Cell;
use std::collections::VecDeque;
use std::io;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use super::placement::{Affinity, move_to_another_core};
use super::reserved::Reserved;
use super::serial::timed_shared;
use crate::host::lock;
use crate::host::memory::free_address_space;

/// glibc reserves 64 MiB of address space for each thread's heap. Those reserves may take a quarter of the address
/// space at most, or nothing would be left to work in.
const ADDRESS_SPACE_A_THREAD: u64 = 4 * (64 << 20);
/// What [`Pool::reserve`] gives out, for each thread. Two threads can hold three of pzstd's usual frames.
const RESERVABLE_A_THREAD: u64 = 19 << 20;

thread_local! {
    /// How many spawned jobs this thread is inside. While a job waits in rayon, its thread may be handed another.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// How many cores this process may use. Finding out reads several files, so it is done once.
fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The engine's worker threads. A pool of one starts no thread, and works on the calling one.
#[derive(Debug, Clone)]
pub struct Pool(Arc<PoolState>);

#[derive(Debug)]
struct PoolState {
    threads: usize,
    rayon: OnceLock<ThreadPool>,
    unstarted: Mutex<Vec<ThreadBuilder>>,
    /// The number of jobs that are queued or running.
    jobs: AtomicUsize,
    reservable: Arc<AtomicUsize>,
}

impl Pool {
    /// A pool of this many threads, or of one for each core. Under `ulimit -v` there may be fewer.
    pub(crate) fn new(threads: Option<NonZeroUsize>) -> Self {
        let wanted = threads.map_or_else(cores, usize::from);
        let free = free_address_space().unwrap_or(usize::MAX as u64);
        let threads = (free / ADDRESS_SPACE_A_THREAD).clamp(1, wanted.min(rayon::max_num_threads()) as u64);
        Self::with(threads as usize, (threads * RESERVABLE_A_THREAD).min(free / 8) as usize)
    }

    /// A pool of one.
    pub(crate) fn alone() -> Self {
        Self::with(1, RESERVABLE_A_THREAD as usize)
    }

    fn with(threads: usize, reservable: usize) -> Self {
        let (rayon, unstarted, jobs) = Default::default();
        Self(Arc::new(PoolState { threads, rayon, unstarted, jobs, reservable: Arc::new(reservable.into()) }))
    }

    /// The most threads that work at once.
    pub fn threads(&self) -> usize {
        self.0.threads
    }

    /// How many of the threads seem to have a core. In a container there may be fewer.
    pub(crate) fn cores(&self) -> usize {
        if self.threads() > 1 { cores().min(self.threads()) } else { 1 }
    }

    /// Starts threads until there are `wanted`, or all.
    fn start(&self, wanted: usize) -> io::Result<&ThreadPool> {
        let mut unstarted = lock(&self.0.unstarted);
        let rayon = self.0.rayon.get_or_init(|| {
            let builder = ThreadPoolBuilder::new().num_threads(self.threads()).spawn_handler(|thread| {
                unstarted.push(thread);
                Ok(())
            });
            builder.build().expect("only starting a thread can fail, and that is put off")
        });
        while unstarted.len() > self.threads().saturating_sub(wanted) {
            // Send the builder only after the thread has started, so that it is not lost if starting fails.
            let (sender, receiver) = std::sync::mpsc::channel::<(ThreadBuilder, Option<Affinity>)>();
            let thread = std::thread::Builder::new().spawn(move || {
                let Ok((builder, affinity)) = receiver.recv() else { return };
                affinity.into_iter().for_each(Affinity::restore);
                builder.run();
            })?;
            let _ = sender.send((unstarted.pop().expect("one is left"), move_to_another_core(&thread)));
        }
        Ok(rayon)
    }

    /// The rayon pool, unless the calling thread must work alone.
    fn parallel(&self) -> Option<&ThreadPool> {
        (self.threads() > 1).then(|| self.start(1).ok())?
    }

    /// Starts a thread for one more job, up to `most` threads. If none can be started, the job waits for a running
    /// thread.
    fn count_job(&self, most: usize) -> CountedJob {
        let _ = self.start(most.min(self.0.jobs.fetch_add(1, Ordering::Relaxed) + 1));
        CountedJob(self.clone())
    }

    /// Queues `job` for a thread that has nothing else to do. It may never run.
    pub(super) fn offer(&self, job: impl FnOnce() + Send + 'static) {
        if let Some(rayon) = self.parallel() {
            let counted = self.count_job(self.cores());
            rayon.spawn_fifo(move || {
                let _counted = counted;
                job();
            });
        }
    }

    /// Calls `begin`, and waits for all the jobs that it spawns. If the pool has no threads, this returns false without
    /// calling `begin`.
    pub(crate) fn scope<'a>(&'a self, begin: impl FnOnce(Spawner<'_, 'a>)) -> bool {
        self.parallel().map(|rayon| rayon.in_place_scope(|scope| begin(Spawner { pool: self, scope }))).is_some()
    }

    /// Has `work` turn each of `items` into a result, and passes the results to `each` in the order of the items.
    ///
    /// The calling thread works, and up to `workers - 1` idle threads join it. Each makes its own `state`. After an
    /// error no more work begins.
    pub(crate) fn map_in_order<I, S, T: Send, E: Send>(
        &self,
        workers: usize,
        items: impl Iterator<Item = I> + Send,
        state: impl Fn() -> Result<S, E> + Sync,
        work: impl Fn(&mut S, I) -> Result<T, E> + Sync,
        each: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let items = Mutex::new(items.enumerate());
        let turns = Mutex::new((0, VecDeque::new(), each));
        let failure = Mutex::new(None);
        let next_item = || {
            let has_failed = lock(&failure).is_some();
            if has_failed { None } else { lock(&items).next() }
        };
        let take_turns = || -> Result<(), E> {
            let mut state = state()?;
            while let Some((place, item)) = next_item() {
                let result = work(&mut state, item)?;
                let (turn, waiting, each) = &mut *lock(&turns);
                waiting.resize_with(waiting.len().max(place - *turn + 1), || None);
                waiting[place - *turn] = Some(result);
                while let Some(result) = waiting.front_mut().and_then(Option::take) {
                    each(result)?;
                    waiting.pop_front();
                    *turn += 1;
                }
            }
            Ok(())
        };
        self.with_helpers(workers.saturating_sub(1), &|| {
            if let Err(first) = take_turns() {
                lock(&failure).get_or_insert(first);
            }
        });
        lock(&failure).take().map_or(Ok(()), Err)
    }

    /// Runs `job` on this thread, and on up to `helpers` others that fall idle before it ends.
    fn with_helpers(&self, helpers: usize, job: &(dyn Fn() + Sync)) {
        timed_shared(|| {
            let is_shared = helpers > 0
                && self.scope(|spawner| {
                    (0..helpers).for_each(|_| spawner.recruit(|_| job()));
                    job();
                });
            if !is_shared {
                job();
            }
        });
    }

    /// The results of `work` on `items`, in order. Threads that are idle help the calling one.
    pub fn map<I, T: Send>(
        &self,
        items: impl ExactSizeIterator<Item = I> + Send,
        work: impl Fn(I) -> T + Sync,
    ) -> Vec<T> {
        let workers = if items.len() > 1 { items.len().min(self.cores()) } else { 1 };
        let mut results = Vec::with_capacity(items.len());
        let collect = |result| {
            results.push(result);
            Ok::<_, std::convert::Infallible>(())
        };
        let Ok(()) = self.map_in_order(workers, items, || Ok(()), |(), item| Ok(work(item)), collect);
        results
    }

    /// A buffer for work that is done ahead of need, if the pool has `bytes` left.
    pub(crate) fn reserve(&self, bytes: usize) -> Option<Reserved> {
        Reserved::out_of(&self.0.reservable, bytes)
    }
}

/// Held by a job until it ends.
struct CountedJob(Pool);

impl Drop for CountedJob {
    fn drop(&mut self) {
        self.0.0.jobs.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Starts jobs that may borrow for `'a`.
#[derive(Clone, Copy)]
pub struct Spawner<'s, 'a> {
    pool: &'a Pool,
    scope: &'s rayon::Scope<'a>,
}

impl<'a> Spawner<'_, 'a> {
    /// Runs `job` on a thread that is idle, or on the next that is.
    pub fn recruit(self, job: impl FnOnce(Spawner<'_, 'a>) + Send + 'a) {
        let pool = self.pool;
        let counted = self.pool.count_job(usize::MAX);
        self.scope.spawn(move |scope| {
            let _held = (counted, Entered::new());
            job(Spawner { pool, scope });
        });
    }

    /// Whether this job runs on a thread that is waiting inside another job, as in [`Pool::map`]. A long job must then
    /// return, since it would delay the other job and might even wait for it.
    pub fn is_nested(self) -> bool {
        DEPTH.get() > 1
    }
}

/// Counts towards [`DEPTH`], also through a panic.
struct Entered;

impl Entered {
    fn new() -> Self {
        DEPTH.set(DEPTH.get() + 1);
        Self
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}
