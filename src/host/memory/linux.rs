//! Memory on Linux.

use std::io;

use memmap2::{Advice, MmapMut, RemapOptions};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
use procfs::process::Process;
use procfs::{Current, Meminfo};

use super::cgroup;
use super::huge_pages::HUGE_PAGE;

/// Makes `map` `bytes` long. The kernel moves its pages, and nothing is copied.
pub fn grow_map(map: &mut Option<MmapMut>, bytes: usize) -> io::Result<()> {
    let map = match map {
        // SAFETY: the map is anonymous, so any length is backed, and `&mut` rules out references
        // into its old address.
        Some(map) => unsafe { map.remap(bytes, RemapOptions::new().may_move(true)) }.map(|()| map)?,
        None => map.insert(MmapMut::map_anon(bytes)?),
    };
    if bytes >= HUGE_PAGE {
        // A refusal only costs speed.
        let _ = map.advise(Advice::HugePage);
    }
    Ok(())
}

/// What `ulimit -v` leaves, if it is set.
pub fn free_address_space() -> Option<u64> {
    let (limit, _) = getrlimit(Resource::RLIMIT_AS).ok().filter(|&(limit, _)| limit != RLIM_INFINITY)?;
    Some(limit.saturating_sub(Process::myself().ok()?.stat().ok()?.vsize))
}

/// Under `ulimit -v`, makes all threads share one heap. glibc would reserve 64 MiB for each, and twice
/// that for a moment, in which another thread's allocation can fail. Call before any thread starts.
pub fn share_heap_if_limited() {
    #[cfg(target_env = "gnu")]
    if free_address_space().is_some() {
        // SAFETY: this only sets one of the allocator's parameters.
        unsafe { nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1) };
    }
}

/// What the machine and every control group around this process leave.
pub fn free_memory() -> Option<u64> {
    let in_machine = Meminfo::current().ok().and_then(|memory| Some(memory.mem_available? + memory.swap_free));
    let in_groups = Process::myself().ok().and_then(|process| cgroup::free(&process));
    in_machine.into_iter().chain(in_groups).min()
}
