//! The edges of trees and graphs.

use std::ops::RangeInclusive;

use super::Shape;
use super::permutation::Permutation;
use crate::engine::SplitMix64;

/// How a graph is written down. Scripts differ in what they allow, so these are tried in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Labelling {
    /// The vertices, the edges and the two ends of each are shuffled.
    Shuffled,
    /// The same, but with the lesser end first, or the greater.
    LesserFirst,
    GreaterFirst,
    /// Edge `k` of a tree joins vertex `k + 1` to an earlier one, which comes first, or last.
    ParentFirst,
    ChildFirst,
}

impl Labelling {
    pub const ALL: [Self; 5] =
        [Self::Shuffled, Self::LesserFirst, Self::ParentFirst, Self::GreaterFirst, Self::ChildFirst];
}

#[derive(Debug, Clone)]
pub struct Edges {
    shape: Shape,
    labelling: Labelling,
    vertices: u64,
    random: SplitMix64,
    labels: Permutation,
    order: Permutation,
    /// The order in which pairs of vertices are taken, for the edges that belong to no tree.
    pairs: Permutation,
}

/// Numbers the pairs of different numbers: (0, 1), (0, 2), (1, 2), (0, 3) and so on.
fn pair(number: u64) -> [u64; 2] {
    let greater = (8 * u128::from(number) + 1).isqrt().div_ceil(2) as u64;
    [number - greater * (greater - 1) / 2, greater]
}

impl Edges {
    /// How many edges a graph of this shape can have. There are from 1 to 2^32 vertices.
    pub fn counts(shape: Shape, vertices: u64) -> RangeInclusive<u64> {
        let all = vertices * (vertices - 1) / 2;
        match shape {
            Shape::Connected => vertices - 1..=all,
            Shape::Bipartite => 0..=vertices / 2 * vertices.div_ceil(2),
            Shape::Simple | Shape::Dag => 0..=all,
            _ => vertices - 1..=vertices - 1,
        }
    }

    /// `None` if no graph of this shape has so many vertices and edges.
    pub fn new(shape: Shape, labelling: Labelling, vertices: u64, edges: u64, random: &mut SplitMix64) -> Option<Self> {
        let counts = (1..=1 << 32).contains(&vertices).then(|| Self::counts(shape, vertices))?;
        counts.contains(&edges).then(|| Self {
            shape,
            labelling,
            vertices,
            labels: Permutation::new(vertices, random),
            order: Permutation::new(edges, random),
            pairs: Permutation::new(counts.end() - counts.start(), random),
            random: SplitMix64(random.draw()),
        })
    }

    /// The vertex that `child` hangs from, which is an earlier one.
    fn parent(&self, child: u64) -> u64 {
        let spine = self.vertices.div_ceil(2);
        match self.shape {
            Shape::Path => child - 1,
            Shape::Star => 0,
            Shape::Binary => (child - 1) / 2,
            Shape::Caterpillar if child < spine => child - 1,
            Shape::Caterpillar => self.random.skip(child).up_to(spine) - 1,
            _ => self.random.skip(child).up_to(child) - 1,
        }
    }

    /// An edge before anything is shuffled, with its lesser end first.
    fn plain(&self, number: u64) -> [u64; 2] {
        match self.shape {
            Shape::Simple | Shape::Dag => pair(self.pairs.at(number)),
            Shape::Bipartite => {
                let left = self.vertices / 2;
                let number = self.pairs.at(number);
                [number % left, left + number / left]
            }
            _ if number < self.vertices - 1 => [self.parent(number + 1), number + 1],
            // The other edges join a vertex to any earlier one but its parent.
            _ => {
                let [earlier, child] = pair(self.pairs.at(number - (self.vertices - 1)));
                [earlier + u64::from(earlier >= self.parent(child + 1)), child + 1]
            }
        }
    }

    /// The two ends of an edge. Edges and vertices count from 0.
    pub fn at(&self, number: u64) -> [u64; 2] {
        let [a, b] = match self.labelling {
            Labelling::ParentFirst | Labelling::ChildFirst => self.plain(number),
            _ => self.plain(self.order.at(number)).map(|vertex| self.labels.at(vertex)),
        };
        let is_turned = match self.labelling {
            Labelling::Shuffled => self.shape != Shape::Dag && self.random.at(!number) % 2 == 1,
            Labelling::LesserFirst | Labelling::ParentFirst => a > b,
            Labelling::GreaterFirst | Labelling::ChildFirst => a < b,
        };
        if is_turned { [b, a] } else { [a, b] }
    }
}
