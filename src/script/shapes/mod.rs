//! Orders and structures that values drawn one by one almost never have. `gen` and `stress` share them.
//!
//! An element of a list or an edge of a graph is computed from its number alone. So a shape takes linear time and no
//! memory, and any thread can make any part of it.

mod graph;
mod permutation;
#[cfg(test)]
mod tests;
mod union_find;

use std::fmt;

pub use self::graph::{Edges, Labelling};
pub use self::permutation::Permutation;
pub use self::union_find::UnionFind;
use crate::engine::SplitMix64;
use crate::host::{Outcome, printable};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Sorted,
    Reversed,
    Palindrome,
    Periodic,
    Brackets,
    Permutation,
    Path,
    Star,
    Tree,
    Caterpillar,
    Binary,
    Connected,
    Simple,
    Bipartite,
    Dag,
}

const BRACKETS: [&[u8; 2]; 4] = [b"()", b"[]", b"{}", b"<>"];

impl Shape {
    pub const ALL: [(Self, &str, &str); 15] = [
        (Self::Sorted, "sorted", "Lists and words in rising order"),
        (Self::Reversed, "reversed", "Lists and words in falling order"),
        (Self::Palindrome, "palindrome", "Lists and words that read the same backwards"),
        (Self::Periodic, "periodic", "Lists and words that repeat their first few elements"),
        (Self::Brackets, "brackets", "Balanced brackets, of each kind that the script allows"),
        (Self::Permutation, "permutation", "Consecutive numbers in random order"),
        (Self::Path, "path", "A tree that is one long chain"),
        (Self::Star, "star", "A tree with one vertex next to all others"),
        (Self::Tree, "tree", "A tree in which each vertex hangs from a random earlier one"),
        (Self::Caterpillar, "caterpillar", "A chain of half the vertices, with the others as its leaves"),
        (Self::Binary, "binary", "A complete binary tree"),
        (Self::Connected, "connected", "A connected graph with no loop and no double edge"),
        (Self::Simple, "simple", "A graph with no loop and no double edge"),
        (Self::Bipartite, "bipartite", "A simple graph whose edges join two halves"),
        (Self::Dag, "dag", "A simple directed graph with no cycle"),
    ];

    pub fn all() -> [Self; 15] {
        Self::ALL.map(|(shape, ..)| shape)
    }

    pub fn named(name: &str) -> Outcome<Self> {
        let names = Self::ALL.map(|(_, name, _)| name);
        let place = names.iter().position(|own| own.eq_ignore_ascii_case(name));
        let unknown = || unable!("there is no shape \"{}\": choose from {}", printable(name), names.join(", "));
        place.map(|place| Self::ALL[place].0).ok_or_else(unknown)
    }

    /// What a script must have to take this shape.
    pub fn needs(self) -> &'static str {
        match self {
            _ if self.is_tree() => "a loop that reads two vertices such as INT(1, n), or one parent, in each round",
            _ if self.is_graph() => "a loop that reads two vertices such as INT(1, n) in each round",
            Self::Permutation => "a loop that reads an integer within the same bounds in each round",
            Self::Brackets => "a REGEX, or a loop of single letters, that allows a pair of brackets",
            _ => "a word of repeated letters, or a loop that reads an integer within the same bounds in each round",
        }
    }

    pub fn is_tree(self) -> bool {
        matches!(self, Self::Tree | Self::Path | Self::Star | Self::Caterpillar | Self::Binary)
    }

    pub fn is_graph(self) -> bool {
        self.is_tree() || matches!(self, Self::Connected | Self::Simple | Self::Bipartite | Self::Dag)
    }

    /// Whether it only orders or repeats elements, and so suits any list or word.
    pub fn is_order(self) -> bool {
        matches!(self, Self::Sorted | Self::Reversed | Self::Palindrome | Self::Periodic)
    }

    /// For a palindrome or a periodic list of `len` elements: the first place whose element comes again at `place`.
    pub fn original(self, place: u64, len: u64, random: SplitMix64) -> u64 {
        match self {
            Self::Palindrome => place.min(len - 1 - place),
            Self::Periodic => place % (2 + random.at(0) % 3),
            _ => place,
        }
    }

    /// Puts elements in this shape, if it [is an order](Self::is_order).
    pub fn reorder<T: Copy, K: Ord>(self, elements: &mut [T], key: impl Fn(&T) -> K, random: SplitMix64) {
        match self {
            Self::Sorted => elements.sort_by_key(key),
            Self::Reversed => elements.sort_by_key(|element| std::cmp::Reverse(key(element))),
            _ => {
                for place in 0..elements.len() {
                    elements[place] = elements[self.original(place as u64, elements.len() as u64, random) as usize];
                }
            }
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(Self::ALL[*self as usize].1)
    }
}

/// The pairs of brackets that are `allowed`.
pub fn bracket_pairs(allowed: impl Fn(&[u8; 2]) -> bool) -> Vec<[u8; 2]> {
    BRACKETS.into_iter().filter(|pair| allowed(pair)).copied().collect()
}

/// Makes `count` pairs of brackets that balance. Every way to nest them is equally likely.
pub fn balanced(count: usize, pairs: &[[u8; 2]], random: &mut SplitMix64) -> Vec<u8> {
    let mut open = Vec::new();
    let letters = (1..=2 * count as u64).rev().map(|left| {
        let depth = open.len() as u64;
        // Of the ways to go on from here, this share starts with a closing bracket.
        let closes = random.up_to(2 * left * (depth + 1)) <= depth * (left + depth + 2);
        open.pop_if(|_| closes).unwrap_or_else(|| {
            let [opening, closing] = random.pick(pairs);
            open.push(closing);
            opening
        })
    });
    letters.collect()
}
