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

pub use self::array::{Array, Subscript};
pub use self::cells::Cells;
pub use self::meter::Meter;
pub use self::numeral::{Notation, Numeral, Prefix, small_decimal, small_integer};
pub use self::parser::parse;
pub use self::pattern::{Regex, RegexCache, members};
pub use self::simplify::without_limits;
pub use self::syntax::{
    Action, Expr, Form, Instruction, Loop, Name, ReadKind, ReadSite, Relation, SourceSpan, Syntax, visit,
};
pub use self::unique::first_repeat;
pub use self::value::{BOXED, Computed, Datum, Operator};
