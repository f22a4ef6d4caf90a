//! A queue of tasks that idle threads work on in advance, and whose results are taken in order.
//!
//! This serves readers and writers that pull results one at a time, as in compression. A loop uses
//! [`Pool::map_in_order`].

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use super::pool::Pool;
use super::serial::timed_shared;
use crate::host::lock;

/// Enough tasks for every core to find one while the owner of the queue is busy.
const QUEUED_A_CORE: usize = 4;

/// A queue of items that each go through the same work. The owner never depends on the pool: it does any task itself
/// that no other thread has begun.
pub struct OrderedTasks<T> {
    pool: Pool,
    work: fn(&mut T),
    queue: VecDeque<Arc<Mutex<Task<T>>>>,
    has_begun: bool,
}

/// The thread that works on a task holds its lock meanwhile.
struct Task<T> {
    item: Option<T>,
    done: bool,
}

impl<T> Task<T> {
    fn run(&mut self, work: fn(&mut T)) {
        if let (Some(item), false) = (&mut self.item, std::mem::replace(&mut self.done, true)) {
            work(item);
        }
    }

    /// Runs the task, unless another thread is running it. Returns whether it is done.
    fn try_run(task: &Mutex<Self>, work: fn(&mut T)) -> bool {
        task.try_lock().map(|mut task| task.run(work)).is_ok()
    }
}

impl<T: Send + 'static> OrderedTasks<T> {
    pub fn new(pool: &Pool, work: fn(&mut T)) -> Self {
        Self { pool: pool.clone(), work, queue: VecDeque::new(), has_begun: false }
    }

    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    pub fn len(&self) -> usize {
        self.queue.len()
    }

    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    /// Whether more items would keep no more threads busy.
    pub fn is_full(&self) -> bool {
        self.queue.len() > QUEUED_A_CORE * (self.pool.cores() - 1)
    }

    pub fn push(&mut self, item: T) {
        let task = Arc::new(Mutex::new(Task { item: Some(item), done: false }));
        // The first task is left to the owner, so that a small file starts no thread.
        if std::mem::replace(&mut self.has_begun, true) {
            let task = Arc::downgrade(&task);
            let work = self.work;
            self.pool.offer(move || {
                if let Some(task) = task.upgrade() {
                    Task::try_run(&task, work);
                }
            });
        }
        self.queue.push_back(task);
    }

    /// Changes the oldest item, unless its work has begun.
    pub fn amend_oldest(&mut self, amend: impl FnOnce(&mut T)) {
        if let Some(Ok(mut task)) = self.queue.front().map(|task| task.try_lock())
            && let Task { item: Some(item), done: false } = &mut *task
        {
            amend(item);
        }
    }

    /// Returns the oldest item, with its work done. While another thread is still on that item, this one works on later
    /// items.
    pub fn pop(&mut self) -> Option<T> {
        let oldest = self.queue.pop_front()?;
        timed_shared(|| {
            for later in &self.queue {
                if Task::try_run(&oldest, self.work) {
                    break;
                }
                Task::try_run(later, self.work);
            }
            let mut oldest = lock(&oldest);
            oldest.run(self.work);
            oldest.item.take()
        })
    }

    /// Takes all items back, done or not.
    pub fn cancel(&mut self) -> impl Iterator<Item = T> {
        self.queue.drain(..).filter_map(|task| lock(&task).item.take())
    }
}
