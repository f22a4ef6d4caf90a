//! Running a loop a column at a time, as a vectorised database runs a query.
//!
//! A [`Plan`] turns the loop's body into a graph of operations. Each operation works on a *column*, which has one value
//! for each of several hundred rounds. For `INT(1, n, u) SPACE INT(1, n, v) NEWLINE ASSERT(u != v)` there are two
//! columns of words and one comparison of them.
//!
//! A plan doesn't say where its words come from. The validator reads them from the text, and `gen` draws them. A
//! [`Batch`] can only succeed or fail: what went wrong, if anything did, is for the interpreter to find.

mod batch;
mod carries;
mod expressions;
mod graph;
mod plan;
mod planner;
mod scope;
mod usage;

pub use self::batch::{Batch, Columns};
pub use self::graph::{Graph, Id, Input, Op, ROOT, Reason};
pub use self::plan::{Kind, Part, Plan, Slot, Word};
pub use self::usage::Usage;

impl Plan {
    /// Plans a loop, or says why it must run a value at a time.
    pub fn of(repeat: &super::language::Loop, usage: &Usage) -> Result<Self, Reason> {
        planner::plan(repeat, usage)
    }
}
