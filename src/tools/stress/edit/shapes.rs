//! Orders and structures that values drawn one by one almost never have.

use std::cmp::Reverse;

use self::Arrangement::{Balanced, Palindrome, Path, Periodic, Permutation, Reversed, Sorted, Star, Tree};
use super::mutate::below;
use super::resize::base;
use super::{Outlined, Splice, set_value};
use crate::engine::SplitMix64;
use crate::script::{Item, List, Rounds};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arrangement {
    Sorted,
    Reversed,
    Palindrome,
    Periodic,
    Balanced,
    Permutation,
    Path,
    Star,
    Tree,
}

impl Arrangement {
    pub const ALL: [Self; 9] = [Sorted, Reversed, Palindrome, Periodic, Balanced, Permutation, Path, Star, Tree];
}

impl Outlined {
    /// Returns the text with every list put in that arrangement. `None` if no list can be.
    pub fn arranged(&self, arrangement: Arrangement, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let lists = self.outline.dimensions.iter().flat_map(|dimension| &dimension.lists);
        let splices = Vec::from_iter(lists.flat_map(|list| {
            match arrangement {
                Sorted | Reversed | Palindrome | Periodic => self.reordered(list, arrangement, random),
                Balanced => self.balanced(list, random),
                Permutation | Path | Star | Tree => self.linked(list, arrangement, random),
            }
            .unwrap_or_default()
        }));
        (!splices.is_empty()).then(|| self.spliced(splices))
    }

    /// Tries the arrangements in random order, and returns the first that fits.
    pub fn arranged_anyhow(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        let mut all = Arrangement::ALL;
        random.shuffle(&mut all);
        all.into_iter().find_map(|arrangement| self.arranged(arrangement, random))
    }

    /// Sorts, reverses, mirrors or repeats the elements of a list.
    fn reordered(&self, list: &List, arrangement: Arrangement, random: &mut SplitMix64) -> Option<Vec<Splice>> {
        let len = list.len();
        let is_word = matches!(list.rounds, Rounds::Letters(_));
        let keys = if is_word { None } else { Some(self.outline.columns(list).into_iter().next()?) };
        let key = |&round: &usize| (keys.as_ref().and_then(|keys| keys[round].value()), self.bytes(&list.round(round)));
        let mut order = Vec::from_iter(0..len);
        let period = 1 + random.up_to(3) as usize;
        match arrangement {
            Palindrome => order.iter_mut().for_each(|round| *round = (len - 1 - *round).min(*round)),
            Periodic => order.iter_mut().for_each(|round| *round %= period),
            Reversed => order.sort_by_key(|round| Reverse(key(round))),
            _ => order.sort_by_key(key),
        }
        let rounds = order.into_iter().map(|from| self.bytes(&list.round(from)));
        Some(match &list.rounds {
            Rounds::Letters(span) => vec![(span.clone(), rounds.flatten().copied().collect())],
            Rounds::Spans { spans, .. } => spans.iter().cloned().zip(rounds.map(<[u8]>::to_vec)).collect(),
        })
    }

    /// A word of brackets, with each kind that it has.
    fn balanced(&self, list: &List, random: &mut SplitMix64) -> Option<Vec<Splice>> {
        let Rounds::Letters(span) = &list.rounds else { return None };
        let is_used = |pair: &&[u8; 2]| self.bytes(span).iter().any(|letter| pair.contains(letter));
        let pairs = Vec::from_iter([b"()", b"[]", b"{}", b"<>"].into_iter().filter(is_used));
        let len = Some(span.len() & !1).filter(|_| !pairs.is_empty())?;
        let mut open = Vec::new();
        let letters = (0..len).map(|place| {
            let must_close = open.len() == len - place;
            open.pop_if(|_| must_close || random.up_to(2) == 1).unwrap_or_else(|| {
                let &[opening, closing] = random.pick(&pairs);
                open.push(closing);
                opening
            })
        });
        Some(vec![(span.start..span.start + len as u32, letters.collect())])
    }

    /// A row with two vertices is an edge. In a list of single ones, each is the parent of the next vertex.
    fn linked(&self, list: &List, arrangement: Arrangement, random: &mut SplitMix64) -> Option<Vec<Splice>> {
        let columns = self.outline.columns(list);
        let vertices = columns.iter().find_map(|column| column[0].indexes)?;
        let ends = Vec::from_iter(columns.iter().filter(|column| column[0].indexes == Some(vertices)));
        let count = self.outline.dimensions[vertices as usize].len;
        let name = |item: &Item, vertex: usize| set_value(item, base(item) + vertex as i64);
        if arrangement == Permutation {
            let mut order = Vec::from_iter(0..Some(list.len()).filter(|&len| len == count && ends.len() == 1)?);
            random.shuffle(&mut order);
            return Some(ends[0].iter().zip(order).map(|(item, vertex)| name(item, vertex)).collect());
        }
        let edges = (0..list.len().min(count.saturating_sub(1))).flat_map(|round| {
            let parent = match arrangement {
                Path => round,
                Star => 0,
                _ => below(random, round + 1),
            };
            ends.iter().zip([parent, round + 1]).map(move |(column, vertex)| name(column[round], vertex))
        });
        Some(edges.collect())
    }
}
