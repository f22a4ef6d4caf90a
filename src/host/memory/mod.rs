//! Memory: large arrays that can be refused, the budget that refuses them, and mapped files.

#[cfg(feature = "judge")]
mod allocator;
mod budget;
mod buffer;
#[cfg(target_os = "linux")]
mod linux;
mod mapping;
// Its tests run on Linux too.
#[cfg(any(test, not(target_os = "linux")))]
mod other;
mod pages;

#[cfg(target_os = "linux")]
use linux as system;
#[cfg(not(target_os = "linux"))]
use other as system;

#[cfg(feature = "judge")]
pub use self::allocator::Allocator;
pub use self::budget::{Budget, OutOfMemory};
pub use self::buffer::Buffer;
pub use self::mapping::Mapping;
pub use self::pages::{AppendOnly, Pages, anonymous_pages};
pub use system::free_address_space;
#[cfg(feature = "judge")]
pub use system::{prefer_huge_pages, share_heap_if_limited};

/// The size from which memory is asked for in huge pages.
const HUGE_PAGE: usize = 2 << 20;
