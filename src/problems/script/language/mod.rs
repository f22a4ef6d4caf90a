//! The Checktestdata language: its syntax, and the values that scripts compute with.

mod array;
mod cells;
mod lexer;
mod meter;
mod numeral;
mod parser;
mod pattern;
mod simplify;
mod syntax;
mod unique;
mod value;

pub use array::{Array, Subscript};
pub use cells::{BOXED, Cells};
pub use meter::Meter;
pub use numeral::{Notation, Numeral, Reach, small_decimal, small_integer};
pub use parser::parse;
pub use pattern::{Regex, RegexCache, members};
pub use simplify::without_limits;
pub use syntax::{
    Action, Expr, Extract, Form, Instruction, Loop, Name, ReadKind, ReadSite, Relation, RowShape, ScriptError, Syntax,
    visit,
};
pub use unique::first_repeat;
pub use value::{Computed, Datum, Operator};
