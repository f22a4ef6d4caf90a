//! Starting a thread on another core than its parent's.
//!
//! In a virtual machine Linux may queue a new thread behind its parent although another core is idle,
//! and move it only 3 to 8 ms later. That is up to a third of the time that solving 100 MB takes.

use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;

use nix::libc;
use nix::sched::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};
use nix::unistd::Pid;

const THIS_THREAD: Pid = Pid::from_raw(0);

/// The cores that a thread had before it was moved.
pub struct Affinity(CpuSet);

/// Forbids `thread` the caller's core. `None` if there is no other core or the system refuses, which only costs speed.
pub fn move_to_another_core<T>(thread: &JoinHandle<T>) -> Option<Affinity> {
    let allowed = sched_getaffinity(THIS_THREAD).ok()?;
    let mut others = allowed;
    others.unset(sched_getcpu().ok()?).ok()?;
    let set = (&raw const others).cast::<libc::cpu_set_t>();
    // SAFETY: the handle keeps the thread's id valid, and a `CpuSet` is a transparent wrapper of a `cpu_set_t`.
    let error = unsafe { libc::pthread_setaffinity_np(thread.as_pthread_t() as _, size_of::<CpuSet>(), set) };
    (error == 0).then_some(Affinity(allowed))
}

impl Affinity {
    /// Gives the calling thread those cores back. The programs that it starts inherit them.
    pub fn restore(self) {
        let _ = sched_setaffinity(THIS_THREAD, &self.0);
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;
    use std::sync::mpsc::channel;

    use super::*;
    use crate::host::Pool;

    fn cores() -> Vec<usize> {
        let allowed = sched_getaffinity(THIS_THREAD).unwrap();
        (0..CpuSet::count()).filter(|&core| allowed.is_set(core).unwrap()).collect()
    }

    #[test]
    fn a_moved_thread_lacks_one_core_until_it_restores_them() {
        let (sender, receiver) = channel::<Option<Affinity>>();
        let thread = std::thread::spawn(move || {
            let affinity = receiver.recv().unwrap();
            let meanwhile = cores().len();
            affinity.into_iter().for_each(Affinity::restore);
            (meanwhile, cores())
        });
        sender.send(move_to_another_core(&thread)).unwrap();
        assert_eq!(thread.join().unwrap(), ((cores().len() - 1).max(1), cores()));
    }

    #[test]
    fn a_pools_threads_may_use_every_core() {
        let all = &cores();
        let pool = Pool::new(NonZeroUsize::new(3));
        // No job ends before all three have a thread.
        let together = &std::sync::Barrier::new(3);
        assert!(pool.scope(|spawner| {
            for _ in 0..3 {
                spawner.recruit(move |_| {
                    together.wait();
                    assert_eq!(cores(), *all);
                });
            }
        }));
    }
}
