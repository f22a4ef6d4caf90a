//! Formatting answers into buffers, and writing the buffers in order.

mod answers;
mod ordered;

pub use answers::Answers;
pub use ordered::{AbandonOnPanic, OrderedWriter};
