//! The vector interface: the few operations that differ between processors.
//!
//! The scanner is written once over [`TextLanes`], and the counting once over [`NumberLanes`]. A kernel implements
//! both for one instruction set, and holding a value of its type proves that the processor can run it.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(any(target_arch = "x86_64", test))]
mod avx512;
#[cfg(feature = "judge")]
mod gather;
mod hints;
pub mod kernel;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod numbers;
mod portable;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod width;

#[cfg(feature = "judge")]
pub use self::gather::gather;
pub use self::hints::{PREFETCH_DISTANCE, keep_loop_scalar, prefetch};
pub use self::kernel::Kernel;
pub(crate) use self::kernel::{with_number_lanes, with_text_lanes};
pub use self::numbers::NumberLanes;
pub use self::text::{Block, BlockConverter, DIGIT_BIT, Spelling, Tails, TextLanes};
pub use self::width::{Number, widen, widen_into, widened};
