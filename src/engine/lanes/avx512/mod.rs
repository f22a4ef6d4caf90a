//! The kernel for x86-64 with AVX-512 VBMI2: 64 bytes at a time.
//!
//! It is written over a trait of the instructions that it uses. So tests can run it on any processor, through a scalar
//! model of those.

mod instructions;
#[cfg(test)]
mod model;
#[cfg(target_arch = "x86_64")]
mod native;
mod text;

#[cfg(test)]
pub use self::model::Model;
#[cfg(target_arch = "x86_64")]
pub use self::native::Native;
pub use self::text::Avx512;
