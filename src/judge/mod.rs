//! Problems, their tests and programs, and the verdicts on them.
mod build;
pub mod check;
mod clashes;
mod grading;
mod helpers;
mod hints;
mod input_format;
mod inputs;
mod library;
mod limits;
mod listing;
pub mod package;
mod problem;
mod report;
mod run;
mod scratch;
pub mod sets;
mod verdict;

pub use self::build::{Executable, Language, Sources, Toolchain, is_runnable};
pub use self::clashes::{Target, check_report_and_chart, files_of, refuse_clashes};
pub use self::grading::{Grade, Grades, Mark, grade};
pub use self::helpers::{ACCEPTED, CheckerProtocol, Invocation, run_helper};
pub use self::hints::{Hint, compare_words, words};
pub use self::input_format::{InputFormat, Recipe};
pub use self::inputs::{InputFile, Io, Snapshot};
pub use self::library::{Judge, Supervision, compare};
pub use self::limits::{GivenLimits, RunLimits, StatedLimits};
pub use self::problem::Problem;
pub use self::report::{Policy, Remarks, Report, Table, aligned};
pub use self::run::{
    ForkServer, Judgement, LONGEST_SERVED, Limits, NamedFiles, OutputLimit, Served, Solution, TestCase, judge,
};
pub use self::scratch::{ScratchFolder, SpareFolders, read_whole};
pub use self::verdict::Verdict;
