//! What is asked of the operating system: memory, threads, files, processes and signals.
//!
//! Where systems differ, each has a file of its own, and `other.rs` serves those that have none.

#[cfg(feature = "cli")]
pub mod build;
#[cfg(feature = "cli")]
pub mod cleanup;
#[cfg(feature = "cli")]
pub mod disk;
#[cfg(feature = "cli")]
pub mod failure;
#[cfg(feature = "cli")]
pub mod files;
#[cfg(feature = "cli")]
pub mod interruption;
#[cfg(feature = "cli")]
pub mod machine;
pub mod memory;
pub mod pipe;
#[cfg(feature = "cli")]
pub mod process;
pub mod read;
pub mod read_ahead;
#[cfg(feature = "cli")]
pub mod secrets;
#[cfg(feature = "cli")]
#[cfg_attr(unix, path = "signals/unix.rs")]
#[cfg_attr(windows, path = "signals/windows.rs")]
pub mod signals;
pub mod stamp;
pub mod sync;
#[cfg(feature = "cli")]
pub mod text;
pub mod threads;
