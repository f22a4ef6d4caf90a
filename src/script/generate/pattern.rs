//! A shape as one run of a loop has it, with its counts and its bounds known.

use super::aim::Aim;
use super::fit::{Choice, Room, brackets_among};
use crate::engine::SplitMix64;
use crate::script::bindings::Bindings;
use crate::script::language::{BOXED, Computed, Datum, Expr};
use crate::script::shapes::{Edges, Labelling, Permutation, Shape, balanced};

#[derive(Debug, Clone)]
pub enum Pattern {
    /// `sites` are the reads of the first end and the second. The least vertex is `first`.
    Edges {
        sites: Vec<usize>,
        edges: Edges,
        first: i64,
    },
    Permutation {
        site: usize,
        order: Permutation,
        first: i64,
    },
    Order {
        site: usize,
        shape: Shape,
        bounds: [i64; 2],
        len: u64,
        aim: Aim,
        random: SplitMix64,
    },
    Letters {
        site: Option<usize>,
        letters: Vec<u8>,
    },
}

/// Puts a word's letters in a shape. `brackets` are the pairs that it may have.
pub fn reshape(word: &mut Vec<u8>, shape: Shape, brackets: &[[u8; 2]], random: &mut SplitMix64) {
    match shape {
        Shape::Brackets => *word = balanced((word.len() / 2).max(word.len().min(1)), brackets, random),
        _ => shape.reorder(word, |&letter| letter, SplitMix64(random.draw())),
    }
}

impl Pattern {
    pub fn new(
        choice: &Choice,
        len: u64,
        aim: Aim,
        bindings: &mut Bindings<'_>,
        random: &mut SplitMix64,
    ) -> Computed<Self> {
        let shape = choice.shape;
        let mut small = |bound: &Expr| match bindings.value(bound)? {
            Datum::Integer(value) => Computed::Ok(value.clamp((BOXED + 1).into(), i64::MAX.into()) as i64),
            other => Ok(if other.compare(&Datum::Integer(0))?.is_lt() { BOXED + 1 } else { i64::MAX }),
        };
        let misfit = |what: String| format!("no {shape} has {what}").into();
        let mut edges = |sites: Vec<usize>, labelling, first: i64, vertices: u64| {
            let edges = Edges::new(shape, labelling, vertices, len, random);
            let edges = edges.filter(|_| first.checked_add_unsigned(vertices).is_some());
            edges
                .map(|edges| Self::Edges { sites, edges, first })
                .ok_or_else(|| misfit(format!("{vertices} vertices and {len} edges")))
        };
        match &choice.fit.room {
            Room::Edges { ends, vertices: [low, high] } => {
                let [low, high] = [small(low)?, small(high)?];
                edges(ends.to_vec(), choice.labelling, low, if low <= high { high.abs_diff(low) + 1 } else { 0 })
            }
            Room::Parents { site, root } => edges(vec![*site], Labelling::ParentFirst, small(root)?, len + 1),
            &Room::List { site, bounds: [ref low, ref high] } => {
                let bounds @ [low, high] = [small(low)?, small(high)?];
                let least = if shape == Shape::Permutation { len } else { len.min(1) };
                if i128::from(high) - i128::from(low) + 1 < least.into() {
                    return Err(misfit(format!("{len} numbers from {low} to {high}")));
                } else if shape != Shape::Permutation {
                    return Ok(Self::Order { site, shape, bounds, len, aim, random: SplitMix64(random.draw()) });
                }
                // It starts from 0 or 1 if the bounds allow.
                let first = if low < 0 { 1.min(high.saturating_sub_unsigned(len) + 1).max(low) } else { low };
                Ok(Self::Permutation { site, order: Permutation::new(len, random), first })
            }
            Room::Letters { site, alphabet } => {
                let letter = |_| alphabet[aim.draw(random, [0, alphabet.len() as i128 - 1], 0, 1) as usize];
                let mut letters = Vec::from_iter((0..len).map(letter));
                reshape(&mut letters, shape, &brackets_among(alphabet), random);
                let fits = letters.len() as u64 == len;
                fits.then_some(Self::Letters { site: *site, letters }).ok_or_else(|| misfit(format!("{len} letters")))
            }
            Room::Word { .. } => unreachable!("a word is no loop"),
        }
    }

    /// The reads that it fills in.
    pub fn sites(&self) -> &[usize] {
        match self {
            Self::Edges { sites, .. } => sites,
            Self::Permutation { site, .. } | Self::Order { site, .. } => std::slice::from_ref(site),
            Self::Letters { site, .. } => site.as_slice(),
        }
    }

    /// What those reads get in a round: a number, or a letter.
    #[inline]
    pub fn at(&self, round: u64) -> [i64; 2] {
        let value = match *self {
            Self::Edges { ref edges, first, .. } => return edges.at(round).map(|vertex| first + vertex as i64),
            Self::Permutation { order, first, .. } => first + order.at(round) as i64,
            Self::Order { shape: shape @ (Shape::Sorted | Shape::Reversed), bounds, len, aim, random, .. } => {
                let place = if shape == Shape::Sorted { round } else { len - 1 - round };
                rising(aim.window(bounds, 1), place, len, random.at(round))
            }
            Self::Order { shape, bounds, len, aim, random, .. } => {
                let mut own = random.fork(1 + shape.original(round, len, random));
                aim.draw(&mut own, bounds.map(i128::from), 0, 1) as i64
            }
            Self::Letters { ref letters, .. } => letters[round as usize].into(),
        };
        [value; 2]
    }
}

/// The element at `place` of a sorted list of `len`, which is below 2^32. The range is cut into as many equal parts, and
/// each element lies in its own. So the elements differ if the range has enough values.
#[inline(always)]
pub fn rising([low, high]: [i64; 2], place: u64, len: u64, random: u64) -> i64 {
    let span = high.abs_diff(low).saturating_add(1);
    let width = span / len;
    // Spreading out what is left over takes another division, and matters only if the parts are narrow.
    let start = place * width + if width < 1024 { place * (span % len) / len } else { 0 };
    low.wrapping_add_unsigned(start + ((u128::from(random) * u128::from(width)) >> 64) as u64)
}
