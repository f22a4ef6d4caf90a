//! Memory: large arrays that can be refused, the budget that refuses them, and mapped files.

#[cfg(feature = "cli")]
mod allocator;
mod append_only;
mod budget;
#[cfg(target_os = "linux")]
mod cgroup;
#[cfg(target_os = "linux")]
mod linux;
mod mapping;
// Its tests run on Linux too.
#[cfg(any(test, not(target_os = "linux")))]
mod other;
mod pages;

#[cfg(feature = "cli")]
pub use allocator::Allocator;
pub use append_only::AppendOnly;
pub use budget::{Budget, OutOfMemory};
#[cfg(target_os = "linux")]
use linux as system;
pub use mapping::Mapping;
#[cfg(not(target_os = "linux"))]
use other as system;
pub use pages::Pages;
pub use system::free_address_space;
#[cfg(feature = "cli")]
pub use system::share_heap_if_limited;

const HUGE_PAGE: usize = 2 << 20;

/// Exactly `bytes` zeros, in huge pages if they fill any. They are drawn on no budget.
pub fn anonymous_pages(bytes: usize) -> std::io::Result<memmap2::MmapMut> {
    let mut map = None;
    system::grow_map(&mut map, bytes)?;
    Ok(map.expect("it was just made"))
}
