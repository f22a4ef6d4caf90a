//! Formatting answers into buffers, and passing the buffers on.

mod answers;
mod destination;
#[cfg(feature = "cli")]
mod pieces;

pub use answers::{Answers, put};
pub use destination::{Buffered, Destination, with_one_input};
#[cfg(feature = "cli")]
pub use pieces::write_pieces;
