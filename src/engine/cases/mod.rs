//! Where cases start and end. Nothing else in the crate works that out.
//!
//! A [`CaseCursor`] knows how far the input has got. It moves past one number, or past a whole
//! chunk, which it then divides into [`ChunkCases`]. For an input of two cases, `7 7 7` and `9`:
//!
//! | Chunk | Head | Whole cases | Tail |
//! |---|---|---|---|
//! | `2 3 7 7` | none | none | `7 7`, of 3 piles |
//! | `7 1 9` | `7`, the last of 3 | `9` | none |
//!
//! A [`CaseReader`] adds the input rules: it gives every fault its place, and refuses a surplus.

mod chain;
mod chunk_cases;
mod cursor;
mod headers;
mod layout;
mod reader;
mod scanned;
mod strands;
#[cfg(test)]
mod tests;

pub use self::chunk_cases::{CasePart, ChunkCases, WholeCases};
pub use self::cursor::CaseCursor;
pub use self::headers::most_piles;
pub use self::layout::Layout;
pub use self::reader::{CaseReader, read_cases};
pub use self::scanned::{PooledNumbers, Scanned, ScannedChunk, SpareNumbers};
