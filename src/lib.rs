//! Contest test data at gigabytes a second: solving, validating, generating, comparing and judging.
//!
//! | To | Use |
//! |---|---|
//! | Play one game | [`problems`] |
//! | Solve a file on all cores | [`Engine`], with an [`Input`] |
//! | Read only its numbers | [`Scanner`] |
//! | Put your own problem on the engine | [`Problem`] |
//! | Validate or generate tests | `Script` |
//! | Compare an output with its answer | `compare` |
//! | Build, run and judge a program | `Judge` |
//!
//! The last three come with the feature `judge`. The default feature `cli` includes it, and adds the command-line tool.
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
//! The library never prints or installs a signal handler, and never ends your process. Its one unsafe call is
//! [`Input::mapped`].

// Without the tool, the lower floors keep some parts that only the tool calls.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The floors, from the bottom. Each uses only those before it: see `docs/architecture.md`.
#[macro_use]
mod host;

mod engine;

mod games;
#[cfg(feature = "judge")]
mod script;

#[cfg(feature = "judge")]
mod judge;

#[cfg(feature = "cli")]
mod tools;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use self::engine::scan::Bits;
pub use self::engine::{
    Answers, Batch, Cause, Engine, Error, Factorials, Fault, Field, Giant, GiantMaker, GiantSetup, Input, Kernel,
    Layout, MAX_PILES, Position, Problem, Scanner, Stats, Workspace,
};
#[cfg(feature = "judge")]
pub use self::engine::{GeneratorOptions, Summary, Variable};
pub use self::games::Player;
#[cfg(feature = "judge")]
pub use self::host::Failure;
pub use self::host::{Pool, memory::OutOfMemory};
#[cfg(feature = "judge")]
pub use self::judge::{Judge, Judgement, Supervision, Verdict, check::Differences, compare};
#[cfg(feature = "judge")]
pub use self::script::Script;

/// The games, as plain functions and as problems for the engine.
pub mod problems {
    pub use crate::games::{Player, ankgame, puppygm, seqnim};
}

/// What the targets in `fuzz` call.
#[cfg(fuzzing)]
pub mod fuzz {
    pub use crate::games::tests::fuzz::{engine, kernels};
    pub use crate::script::tests::fuzz::script;
}

/// Runs the example in the manual as a doctest.
#[cfg(all(doctest, feature = "judge"))]
#[doc = include_str!("../docs/library.md")]
struct Manual;
