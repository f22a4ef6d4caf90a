//! The interpreter: a register machine that runs a compiled script a value at a time, over a text that comes in pieces.
//!
//! It alone decides what a fault is, and words it. At the start of a round it can offer the loop to its caller, which
//! may take many rounds a column at a time.

mod bounds;
mod code;
mod compile;
mod extremes;
mod feed;
mod interpreter;
mod ops;
mod reads;
mod run;
mod state;

pub use self::code::Program;
pub use self::compile::compile;
pub use self::extremes::Extremes;
pub use self::feed::Feed;
pub use self::interpreter::{Halt, Interpreter};
