//! Formatting answers into buffers, and passing the buffers on.

mod answers;
mod destination;
mod pieces;

pub use self::answers::{Answers, put};
#[cfg(feature = "cli")]
pub use self::destination::with_one_sink;
pub use self::destination::{Buffered, Destination, with_one_input};
pub use self::pieces::write_pieces;
