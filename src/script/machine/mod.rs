//! Running a compiled script over a text that comes in pieces.
//!
//! A piece is read in one of two ways. If the scanner found it to be only integers, each with one
//! blank after it, the machine takes those ready-made, and [`rows`], [`skim`] and [`stencil`] take
//! many rounds of a loop at once. That way only ever says yes. At any doubt the machine goes on in the
//! bytes, and there [`reads`] alone decides what the fault is.

mod bounds;
mod code;
mod compile;
mod extremes;
mod feed;
mod interpreter;
mod ops;
mod reads;
mod rows;
mod run;
mod shortcuts;
mod skim;
mod state;
mod stencil;
mod words;

pub use self::code::Program;
pub use self::compile::compile;
pub use self::extremes::Extremes;
pub use self::feed::Feed;
pub use self::interpreter::{Halt, Interpreter};
pub use self::skim::Share;
