//! Removing or repeating units of a dimension: rows, cases, vertices or letters, in every list that has them.

use std::ops::Range;

use super::{Outlined, Splice, set_value};
use crate::script::shapes::UnionFind;
use crate::script::{Dimension, Item, List, ListExtent, Rounds, TextSpan};

/// What becomes of the numbers that a count bounds, such as vertices, when units are removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Renumbering {
    /// The vertices of a removed edge are merged, and all vertices are renumbered. This keeps a tree a tree, and a
    /// permutation a permutation.
    Contract,
    /// Numbers above the removed units move down, so that they still name the same units.
    Shift,
    /// Numbers stay as they are, unless they exceed the new count.
    Clamp,
}

impl Renumbering {
    pub const ALL: [Self; 3] = [Self::Contract, Self::Shift, Self::Clamp];
}

/// The rounds of `list` that belong to `units`.
fn rounds_of(list: &List, dimension: &Dimension, units: &Range<usize>) -> Range<usize> {
    let at = |unit: usize| unit as i128 * list.step as i128;
    let missing = if list.extent == ListExtent::First { 0 } else { at(dimension.len) - list.len() as i128 };
    let start = at(units.start) - missing;
    let end = at(units.end) - missing;
    // A list of `n - 1` elements has none for the first unit, so it loses the next element instead.
    let shift = if list.extent == ListExtent::All { (-start).max(0) } else { 0 };
    let [start, end] = [start, end].map(|round| (round + shift).clamp(0, list.len() as i128) as usize);
    start..end
}

/// The text of some rounds of `list`, with one separator for each.
fn span_of(list: &List, Range { start, end }: Range<usize>) -> Option<TextSpan> {
    Some(match (start, end) {
        _ if start == end => return None,
        _ if end < list.len() => list.round(start).start..list.round(end).start,
        (0, _) => list.round(0).start..list.round(end - 1).end,
        _ => list.round(start - 1).end..list.round(end - 1).end,
    })
}

/// Whether vertices are numbered from 0 or from 1.
pub(super) fn base(item: &Item) -> i64 {
    item.bounds().map_or(0, |bounds| *bounds.start().clamp(&0, &1))
}

impl Outlined {
    /// The numbers that the count of `dimension` bounds.
    pub fn indices(&self, dimension: usize) -> impl Iterator<Item = (&Item, i64)> {
        self.values().filter(move |(item, _)| item.indexes == Some(dimension as u32))
    }

    pub(super) fn recount(&self, dimension: usize, len: usize) -> Option<Splice> {
        let count = &self.outline.items[self.outline.dimensions[dimension].count? as usize];
        Some(set_value(count, len as i64))
    }

    /// The splices that remove `units`. `None` if there is nothing to renumber in that way.
    pub fn removal(&self, place: usize, units: Range<usize>, renumbering: Renumbering) -> Option<Vec<Splice>> {
        let dimension = &self.outline.dimensions[place];
        let removed = units.len() as i64;
        let cuts = dimension.lists.iter().filter_map(|list| span_of(list, rounds_of(list, dimension, &units)));
        let mut splices = Vec::from_iter(cuts.map(|span| (span, Vec::new())));
        let len = dimension.len - units.len();
        let [start, end] = [units.start, units.end].map(|unit| unit as i64);
        let moved = |(item, old): (&Item, i64)| {
            let unit = old.saturating_sub(base(item));
            let (least, most) = item.bounds()?.into_inner();
            let new = match renumbering {
                Renumbering::Shift if unit >= end => old - removed,
                Renumbering::Shift if unit >= start => (start - 1).max(0) + base(item),
                _ if old > most.saturating_sub(removed) => old.min(len as i64 - 1 + base(item)),
                _ => old,
            };
            (new != old).then(|| set_value(item, new.max(least)))
        };
        let renumbered = match renumbering {
            Renumbering::Contract => self.contraction(place, &units, &splices)?,
            _ => self.indices(place).filter_map(moved).collect(),
        };
        (renumbering != Renumbering::Shift || !renumbered.is_empty()).then_some(())?;
        splices.extend(renumbered.into_iter().chain(self.recount(place, len)));
        Some(splices)
    }

    fn contraction(&self, place: usize, units: &Range<usize>, cuts: &[Splice]) -> Option<Vec<Splice>> {
        let dimensions = &self.outline.dimensions;
        let items = &self.outline.items;
        let is_flat = |list: &&List| matches!(list.rounds, Rounds::Spans { is_flat: true, .. });
        let rows = dimensions[place].lists.iter().filter(is_flat).flat_map(|list| {
            rounds_of(list, &dimensions[place], units).map(|round| &items[self.outline.within(&list.round(round))])
        });
        let can_shrink =
            |vertices: &u32| *vertices as usize == place || dimensions[*vertices as usize].lists.is_empty();
        let vertices = rows.clone().flatten().find_map(|item| item.indexes.filter(can_shrink))?;
        let mut merged = UnionFind::default();
        for row in rows {
            let mut ends = row.iter().filter(|item| item.indexes == Some(vertices)).filter_map(Item::value);
            ends.next().zip(ends.next()).map(|(from, to)| merged.join(from, to));
        }
        let mut cuts = Vec::from_iter(cuts.iter().map(|(span, _)| span.clone()));
        cuts.sort_by_key(|span| span.start);
        let is_kept = |item: &Item| {
            let before = &cuts[..cuts.partition_point(|cut| cut.start <= item.span.start)];
            before.last().is_none_or(|cut| cut.end <= item.span.start)
        };
        let kept = self.indices(vertices as usize).filter(|(item, _)| is_kept(item));
        let kept = Vec::from_iter(kept.map(|(item, value)| (item, merged.find(value))));
        let mut names = Vec::from_iter(kept.iter().map(|&(_, name)| name));
        names.sort_unstable();
        names.dedup();
        let first = kept.iter().map(|(item, _)| base(item)).min().unwrap_or(0);
        let renamed =
            kept.iter().map(|(item, name)| set_value(item, first + names.partition_point(|other| other < name) as i64));
        let count = self.recount(vertices as usize, names.len().max(1)).filter(|_| vertices as usize != place);
        Some(renamed.chain(count).collect())
    }

    /// Returns the text with `units` followed by this many `copies` of themselves.
    pub fn repeated(&self, place: usize, units: Range<usize>, copies: usize) -> Vec<u8> {
        let dimension = &self.outline.dimensions[place];
        let inserted = dimension.lists.iter().filter_map(|list| {
            let rounds = Some(rounds_of(list, dimension, &units)).filter(|rounds| !rounds.is_empty())?;
            let span = list.round(rounds.start).start..list.round(rounds.end - 1).end;
            let separator = match (&list.rounds, self.bytes(&span)) {
                _ if list.len() > 1 => self.bytes(&(list.round(0).end..list.round(1).start)),
                (Rounds::Letters(_), _) | (_, [b' ', ..] | [.., b'\n' | b' ']) => b"",
                _ => b" ",
            };
            Some((span.end..span.end, [separator, self.bytes(&span)].concat().repeat(copies)))
        });
        self.spliced(inserted.chain(self.recount(place, dimension.len + units.len() * copies)))
    }
}
