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

const HUGE_PAGE: usize = 2 << 20;
