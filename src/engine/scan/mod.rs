//! The hand-written scanner: text in, checked numbers out.
//!
//! Text is taken in strips of 4 KiB. A kernel turns each into masks and finds whether it is well
//! spelled: numbers and ASCII whitespace. If so, it is converted in vectors. Any other strip goes
//! word by word through [`token`], which alone decides what is an error, so every kernel reports
//! the same faults.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod bits;
#[cfg(feature = "cli")]
mod integers;
mod kernel;
mod lanes;
mod marks;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
#[cfg(feature = "cli")]
mod pairs;
mod places;
mod portable;
#[cfg(feature = "cli")]
mod squeeze;
mod strips;
mod survey;
#[cfg(test)]
mod tests;
pub mod token;
mod values;
mod vectors;

pub use bits::Bits;
#[cfg(feature = "cli")]
pub use integers::{Integers, scan_integers};
pub use kernel::Kernel;
pub use lanes::prefetch;
#[cfg(any(test, feature = "cli"))]
pub use marks::scan_line_ends;
pub use marks::scan_parities;
#[cfg(feature = "cli")]
pub use pairs::{Closeness, pass_pairs};
#[cfg(feature = "cli")]
pub use squeeze::{SPARE_ROOM, Separators, one_word_a_line};
pub use values::{Numbers, scan_values};
