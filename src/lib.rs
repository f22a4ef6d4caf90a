//! Solves batches of pile games exactly, at gigabytes a second.
//!
//! - The games as plain functions are in [`problems`].
//! - An [`Engine`] solves an [`Input`] into any writer, on all cores.
//! - A [`Scanner`] only reads the numbers.
//! - The [`Problem`] trait puts a new problem on the engine.
//!
//! ```
//! use stonemill::problems::puppygm::Puppygm;
//! use stonemill::{Engine, Error, Input};
//!
//! let mut answers = Vec::new();
//! Engine::new().solve(&Puppygm, Input::open("data/puppygm/sample.in")?, &mut answers)?;
//! assert_eq!(answers, b"Vanka\nTuzik\n");
//!
//! let Err(Error::Malformed(fault)) = Engine::new().solve(&Puppygm, Input::bytes(b"1\n4 -3\n"), Vec::new()) else {
//!     unreachable!("a stack cannot be negative")
//! };
//! assert_eq!((fault.position.line, fault.position.column, fault.case), (2, 3, Some(1)));
//! # Ok::<(), Error>(())
//! ```
//!
//! The library never prints, exits or installs a signal handler. Its one unsafe call is [`Input::mapped`].
//!
//! The default feature `cli` builds the command-line tool. Turn it off to use the library alone.

// Five layers, from the top. Each uses only those after it: see `docs/architecture.md`.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "cli")]
mod tools;

pub mod problems;

mod engine;

mod host;

pub use engine::error::{Cause, Error, Fault, Field, MAX_PILES};
pub use engine::input::{Input, Scanner};
pub use engine::math::Factorials;
pub use engine::output::Answers;
pub use engine::position::Position;
pub use engine::scan::Kernel;
pub use engine::{Engine, Layout, Problem, Stats, Workspace};
pub use problems::Player;
