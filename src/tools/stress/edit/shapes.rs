//! Putting the lists of a test in the [shapes](crate::script::shapes) that `gen` has too.

use super::resize::base;
use super::{Outlined, Splice, set_value};
use crate::engine::SplitMix64;
use crate::script::shapes::{Edges, Labelling, Permutation, Shape, balanced, bracket_pairs};
use crate::script::{Item, List, Rounds};

impl Outlined {
    /// Returns the text with every list put in that shape. `None` if no list can be.
    pub fn arranged(&self, shape: Shape, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let lists = self.outline.dimensions.iter().flat_map(|dimension| &dimension.lists);
        let splices = Vec::from_iter(lists.flat_map(|list| {
            match shape {
                _ if shape.is_order() => self.reordered(list, shape, random),
                Shape::Brackets => self.balanced(list, random),
                _ => self.linked(list, shape, random),
            }
            .unwrap_or_default()
        }));
        (!splices.is_empty()).then(|| self.spliced(splices))
    }

    /// Tries the shapes in random order, and returns the first that fits.
    pub fn arranged_anyhow(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let mut all = Shape::all();
        random.shuffle(&mut all);
        all.into_iter().find_map(|shape| self.arranged(shape, random))
    }

    /// Sorts, reverses, mirrors or repeats the elements of a list.
    fn reordered(&self, list: &List, shape: Shape, random: &mut SplitMix64) -> Option<Vec<Splice>> {
        let is_word = matches!(list.rounds, Rounds::Letters(_));
        let keys = if is_word { None } else { Some(self.outline.columns(list).into_iter().next()?) };
        let key = |&round: &usize| (keys.as_ref().and_then(|keys| keys[round].value()), self.bytes(&list.round(round)));
        let mut order = Vec::from_iter(0..list.len());
        shape.reorder(&mut order, key, SplitMix64(random.draw()));
        let rounds = order.into_iter().map(|from| self.bytes(&list.round(from)));
        Some(match &list.rounds {
            Rounds::Letters(span) => vec![(span.clone(), rounds.flatten().copied().collect())],
            Rounds::Spans { spans, .. } => spans.iter().cloned().zip(rounds.map(<[u8]>::to_vec)).collect(),
        })
    }

    /// A word of brackets, with each kind that it has.
    fn balanced(&self, list: &List, random: &mut SplitMix64) -> Option<Vec<Splice>> {
        let Rounds::Letters(span) = &list.rounds else { return None };
        let pairs = bracket_pairs(|pair| self.bytes(span).iter().any(|letter| pair.contains(letter)));
        let count = Some(span.len() / 2).filter(|_| !pairs.is_empty())?;
        Some(vec![(span.start..span.start + 2 * count as u32, balanced(count, &pairs, random))])
    }

    /// A row with two vertices is an edge. In a list of single ones, each is the parent of the next vertex.
    fn linked(&self, list: &List, shape: Shape, random: &mut SplitMix64) -> Option<Vec<Splice>> {
        let columns = self.outline.columns(list);
        let vertices = columns.iter().find_map(|column| column[0].indexes)?;
        let ends = Vec::from_iter(columns.iter().filter(|column| column[0].indexes == Some(vertices)));
        let count = self.outline.dimensions[vertices as usize].len as u64;
        let len = list.len() as u64;
        let name = |item: &Item, vertex: u64| set_value(item, base(item) + vertex as i64);
        if shape == Shape::Permutation {
            let order = (len == count && ends.len() == 1).then(|| Permutation::new(len, random))?;
            return Some((0..).zip(ends[0]).map(|(place, item)| name(item, order.at(place))).collect());
        }
        // A list that is longer than the shape keeps its later rows, and one that is shorter gets the shape's first.
        let counts = (1..=1 << 32).contains(&count).then(|| Edges::counts(shape, count))?;
        let fits = shape.is_tree() || ends.len() > 1 && counts.contains(&len);
        let edges = Edges::new(shape, Labelling::ParentFirst, count, len.clamp(*counts.start(), *counts.end()), random);
        let edges = edges.filter(|_| fits)?;
        let splices = (0..len.min(*counts.end())).flat_map(|round| {
            ends.iter().zip(edges.at(round)).map(move |(column, vertex)| name(column[round as usize], vertex))
        });
        Some(splices.collect())
    }
}
