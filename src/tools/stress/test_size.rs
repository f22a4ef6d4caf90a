//! How large a test is, in the terms that decide a brute force's running time.

use super::edit::guess_outline;
use crate::judge::Problem;
use crate::script::{Item, ItemKind};

/// A longer test is not outlined: its size is estimated from its bytes.
const OUTLINED: usize = 64 << 10;

#[derive(Debug, Clone, Copy)]
pub struct TestSize {
    /// The largest count.
    size: usize,
    /// The digits of the largest number that is neither a count nor an index.
    digits: usize,
    bytes: usize,
}

impl TestSize {
    pub fn of(problem: &Problem, text: &[u8]) -> Self {
        let outline = Some(text)
            .filter(|text| text.len() <= OUTLINED)
            .and_then(|text| problem.generator().ok().map_or_else(|| guess_outline(text), |suite| suite.outline(text)));
        let Some(outline) = outline else { return Self { size: text.len() / 4, digits: 20, bytes: text.len() } };
        let is_plain = |item: &&Item| item.kind != ItemKind::Word && item.counts.or(item.indexes).is_none();
        let largest = outline.items.iter().filter(is_plain).filter_map(Item::value).map(i64::unsigned_abs).max();
        Self {
            size: outline.dimensions.iter().map(|dimension| dimension.len).max().unwrap_or(0),
            digits: 1 + largest.unwrap_or(0).max(1).ilog10() as usize,
            bytes: text.len(),
        }
    }

    pub fn is_about_or_above(self, other: Self) -> bool {
        self.size as u128 * 8 >= other.size as u128 * 7 && self.digits >= other.digits
    }

    pub fn covers(self, other: Self) -> bool {
        self.size >= other.size && self.digits >= other.digits && self.bytes >= other.bytes
    }

    /// No brute force is slow on such a test because of its size.
    pub fn is_trivial(self) -> bool {
        self.size <= 3 && self.digits <= 1
    }
}
