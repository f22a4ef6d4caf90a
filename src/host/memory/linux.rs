//! Memory on Linux: growing a mapping, and what is free under the machine's, `ulimit`'s and control groups' limits.

use std::fs::read_to_string;
use std::io;
use std::path::Path;

use memmap2::{Advice, MmapMut, RemapOptions};
use nix::sys::resource::{RLIM_INFINITY, Resource, getrlimit};
use procfs::process::{MountInfo, Process};
use procfs::{Current, Meminfo};

use super::HUGE_PAGE;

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

/// Asks for huge pages for a large list, since small pages take longer to get than to fill.
#[cfg(feature = "judge")]
pub fn prefer_huge_pages<T>(list: &Vec<T>) {
    const PAGE: usize = 4096;
    let bytes = list.capacity() * size_of::<T>();
    // Advice on only a part of the allocator's mapping would split it, and then it could not grow in place.
    let before = list.as_ptr().addr() % PAGE;
    if bytes >= 2 * super::HUGE_PAGE {
        let start = list.as_ptr().wrapping_byte_sub(before).cast_mut().cast();
        // SAFETY: this advice changes no contents. If pages are larger here, the call fails and does nothing.
        unsafe { nix::libc::madvise(start, before + bytes, nix::libc::MADV_HUGEPAGE) };
    }
}

/// What the machine and every control group around this process leave.
pub fn free_memory() -> Option<u64> {
    let in_machine = Meminfo::current().ok().and_then(|memory| Some(memory.mem_available? + memory.swap_free));
    let in_groups = Process::myself().ok().and_then(|process| free_in_groups(&process));
    in_machine.into_iter().chain(in_groups).min()
}

/// The file that holds a group's limit, and the lines of `memory.stat` for memory that cannot be reclaimed. The page
/// cache counts towards the limit too, but the kernel evicts it when needed.
type Accounting = (&'static str, [&'static str; 2]);
const V1: Accounting = ("memory.limit_in_bytes", ["total_rss", "total_shmem"]);
const V2: Accounting = ("memory.max", ["anon", "shmem"]);

/// The least that any limit leaves, among the process's own control group and all its parents, v1 or v2.
/// sysinfo could read these limits too, but its versions that see a parent group's limit need Rust 1.95.
fn free_in_groups(process: &Process) -> Option<u64> {
    let groups = process.cgroups().ok()?.0;
    let in_hierarchy = |mount: MountInfo| {
        let (group, accounting) = match mount.fs_type.as_str() {
            "cgroup2" => (groups.iter().find(|group| group.hierarchy == 0)?, V2),
            "cgroup" if mount.super_options.contains_key("memory") => {
                (groups.iter().find(|group| group.controllers.iter().any(|name| name == "memory"))?, V1)
            }
            _ => return None,
        };
        // A container mounts only its own part of the hierarchy.
        let within = Path::new(&group.pathname).strip_prefix(&mount.root).ok()?;
        within.ancestors().filter_map(|group| free_in(&mount.mount_point.join(group), accounting)).min()
    };
    process.mountinfo().ok()?.into_iter().filter_map(in_hierarchy).min()
}

/// `None` if the group has no limit.
fn free_in(group: &Path, (limit, charged): Accounting) -> Option<u64> {
    let limit: u64 = read_to_string(group.join(limit)).ok()?.trim().parse().ok()?;
    let statistics = read_to_string(group.join("memory.stat")).unwrap_or_default();
    let lines = statistics.lines().filter_map(|line| line.split_once(' ')).filter(|(name, _)| charged.contains(name));
    Some(limit.saturating_sub(lines.filter_map(|(_, bytes)| bytes.parse::<u64>().ok()).sum()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// [`free_in_groups`], on a copy of what the kernel shows. The hierarchy's `root` is mounted at `mount`.
    fn free_among(groups: &str, (root, kind): (&str, &str), files: &[(&str, &str)]) -> Option<u64> {
        let folder = tempfile::tempdir().unwrap();
        let mounts = format!("30 20 0:26 {root} {}/mount rw shared:4 - {kind}\n", folder.path().display());
        for (name, text) in [("1/cgroup", groups), ("1/mountinfo", &mounts)].iter().chain(files) {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        free_in_groups(&Process::new_with_root(folder.path().join("1")).unwrap())
    }

    #[test]
    fn v2_gives_the_tightest_of_a_group_and_its_parents() {
        let free = |own: &str, parent: &str| {
            let files = [
                ("mount/jobs/mine/memory.max", own),
                ("mount/jobs/mine/memory.stat", "anon 100\nfile 700\nshmem 10\nanon_thp 50\n"),
                ("mount/jobs/memory.max", parent),
                ("mount/jobs/memory.stat", "anon 600\nfile 900\nshmem 10\n"),
                ("mount/jobs/other/memory.max", "5\n"),
            ];
            free_among("0::/jobs/mine\n", ("/", "cgroup2 cgroup2 rw"), &files)
        };
        assert_eq!(free("1000\n", "max\n"), Some(890));
        assert_eq!(free("max\n", "2000\n"), Some(1390));
        assert_eq!(free("1000\n", "1200\n"), Some(590));
        assert_eq!(free("50\n", "max\n"), Some(0));
        assert_eq!(free("max\n", "max\n"), None);
    }

    #[test]
    fn v1_is_found_beside_other_controllers_and_within_a_container() {
        let groups = "5:cpu,cpuacct:/elsewhere\n4:memory:/box/job\n0::/\n";
        let files = [
            ("mount/job/memory.limit_in_bytes", "9223372036854771712\n"),
            ("mount/memory.limit_in_bytes", "1000\n"),
            ("mount/memory.stat", "cache 500\nrss 1\ntotal_cache 500\ntotal_rss 200\ntotal_shmem 30\n"),
        ];
        assert_eq!(free_among(groups, ("/box", "cgroup cgroup rw,memory"), &files), Some(770));
        assert_eq!(free_among(groups, ("/box", "cgroup cgroup rw,cpu,cpuacct"), &files), None);
    }
}
