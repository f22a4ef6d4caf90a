//! Memory: large arrays that can be refused, the budget that refuses them, and mapped files.

#[cfg(feature = "judge")]
mod allocator;
mod append_only;
mod budget;
#[cfg(target_os = "linux")]
mod cgroup;
mod huge_pages;
#[cfg(target_os = "linux")]
mod linux;
mod mapping;
// Its tests run on Linux too.
#[cfg(any(test, not(target_os = "linux")))]
mod other;
mod pages;

pub use system::free_address_space;
#[cfg(feature = "judge")]
pub use system::share_heap_if_limited;

#[cfg(feature = "judge")]
pub use self::allocator::Allocator;
pub use self::append_only::AppendOnly;
pub use self::budget::{Budget, OutOfMemory};
pub use self::mapping::Mapping;
pub use self::pages::{Pages, anonymous_pages};
#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use other as system;
