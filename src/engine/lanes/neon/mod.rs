//! The AArch64 kernel: 16 bytes at a time.

mod numbers;
mod proof;
mod text;

pub use self::proof::Neon;
