//! Working on several tests at once, with their results in order.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::host::failure::{Failure, Outcome};
use crate::host::sync::lock;
use crate::host::threads::Pool;
use crate::{Engine, Error};

/// Calls `work` with each place below `count`, and gives its results to `each` in that order. The
/// `workers` share out as many threads as `model` has. After an error no more work begins.
pub fn in_order<T: Send>(
    count: usize,
    workers: NonZeroUsize,
    model: &Engine,
    work: impl Fn(usize, &mut Engine) -> Outcome<T> + Sync,
    each: impl FnMut(T) -> Outcome + Send,
) -> Outcome {
    let workers = workers.get().min(count).max(1);
    let (next, failure) = (AtomicUsize::new(0), Mutex::new(None));
    let turns = Mutex::new((0, BTreeMap::new(), each));
    let take_turns = || -> Outcome {
        let mut engine = Engine::new().with_kernel(model.kernel()).with_threads(model.threads().div_ceil(workers));
        while lock(&failure).is_none()
            && let place = next.fetch_add(1, Ordering::Relaxed)
            && place < count
        {
            let result = work(place, &mut engine)?;
            let (turn, waiting, each) = &mut *lock(&turns);
            waiting.insert(place, result);
            while let Some(result) = waiting.remove(turn) {
                each(result)?;
                *turn += 1;
            }
        }
        Ok(())
    };
    let started = Pool::new(NonZeroUsize::new(workers)).on_each_thread(|| {
        if let Err(first) = take_turns() {
            lock(&failure).get_or_insert(first);
        }
    });
    started.map_err(|error| Failure::unable(Error::Threads(error)))?;
    lock(&failure).take().map_or(Ok(()), Err)
}
