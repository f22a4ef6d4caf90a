//! Writing results whole, and telling whether two names are one file.

mod compress;
mod identity;
mod sink;
mod staging;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use identity::Identity;
pub use sink::{Sink, print};
pub use staging::{Staged, scratch_folder};
pub use system::unbuffered;
