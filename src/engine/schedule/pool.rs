//! The worker threads.

use std::io;
use std::num::NonZeroUsize;
use std::sync::{Barrier, OnceLock};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;
use crate::host::memory::free_address_space;

/// glibc reserves 64 MiB of address space for each thread's heap. Those reserves get a quarter of
/// what there is at most, or nothing would be left to work in.
const ADDRESS_SPACE_A_THREAD: u64 = 4 * (64 << 20);

/// Threads that start when they are first needed, so that small inputs don't pay for them.
#[derive(Debug)]
pub struct Pool {
    threads: usize,
    started: OnceLock<ThreadPool>,
}

impl Pool {
    /// A pool of so many threads, or of one for each core. Under `ulimit -v` there may be fewer.
    pub fn new(threads: Option<NonZeroUsize>) -> Self {
        let threads = threads.or_else(|| std::thread::available_parallelism().ok());
        let fitting = free_address_space().map_or(u64::MAX, |free| (free / ADDRESS_SPACE_A_THREAD).max(1));
        let most = fitting.min(rayon::max_num_threads() as u64) as usize;
        Self { threads: threads.map_or(1, usize::from).min(most), started: OnceLock::new() }
    }

    /// The number of threads.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Runs `work` once on every thread, with the thread's number. A pool of one is the calling thread.
    pub fn on_each_thread(&self, work: impl Fn(usize) + Sync) -> Result<(), Error> {
        if self.threads == 1 {
            work(0);
            return Ok(());
        }
        let pool = match self.started.get() {
            Some(pool) => pool,
            None => {
                let pool = ThreadPoolBuilder::new().num_threads(self.threads).build();
                let pool = pool.map_err(|error| Error::Threads(io::Error::other(error)))?;
                self.started.get_or_init(|| pool)
            }
        };
        // Otherwise a late thread could start its `work` in the middle of helping another's.
        let all_started = Barrier::new(self.threads);
        pool.broadcast(|thread| {
            all_started.wait();
            work(thread.index());
        });
        Ok(())
    }
}

/// Maps `items` in order, with the help of the pool that this thread belongs to. Outside a pool it
/// works alone, where rayon would start a global one.
pub fn share_out<I: Send, T: Send>(items: impl Iterator<Item = I>, work: impl Fn(I) -> T + Sync) -> Vec<T> {
    if rayon::current_thread_index().is_none() {
        return items.map(work).collect();
    }
    items.collect::<Vec<I>>().into_par_iter().with_max_len(1).map(&work).collect()
}
