//! The hand-written scanner: text in, checked numbers out.
//!
//! Text is taken in strips of 4 KiB. A kernel turns each into masks and finds whether it is well
//! spelled: numbers and ASCII whitespace. If so, it is converted in vectors. Any other strip goes
//! word by word through [`token`], which alone decides what is an error, so every kernel reports
//! the same faults.

mod bits;
#[cfg(feature = "judge")]
pub mod decimals;
mod digits;
mod integers;
mod marks;
mod numbers;
mod pairs;
mod places;
mod runs;
#[cfg(feature = "judge")]
pub mod spans;
mod squeeze;
mod strips;
mod survey;
#[cfg(test)]
mod tests;
pub mod token;
mod values;
#[cfg(feature = "judge")]
pub mod words;

pub use self::bits::Bits;
pub use self::integers::{Integers, scan_integers};
pub use self::marks::{scan_line_ends, scan_parities};
pub use self::numbers::Numbers;
pub(crate) use self::numbers::with_width;
pub use self::pairs::{Closeness, pass_pairs};
pub use self::squeeze::{SPARE_ROOM, Separators, one_word_a_line};
pub use self::values::{scan_narrowest, scan_values};
