//! The x86-64 kernel: 32 bytes at a time.

mod numbers;
mod proof;
mod text;

pub use self::proof::Avx2;
