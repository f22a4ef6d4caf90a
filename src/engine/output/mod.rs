//! Formatting answers into buffers, and passing the buffers on.

mod answers;
mod destination;

pub use answers::{Answers, put};
pub use destination::{Buffered, Destination, with_one_input};
