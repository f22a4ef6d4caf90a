//! Properties that all of a generator's tests have, such as being sorted or a tree. Shrinking must keep them, even if
//! no script states them.

use std::collections::{BTreeSet, HashSet};

use super::Outlined;
use crate::script::shapes::UnionFind;
use crate::script::{Item, ItemKind};

/// A site, and a property that some list of it lacks.
type Violation = (u32, &'static str);

/// Records the properties that some test lacked. All the others count as invariants.
#[derive(Debug, Default)]
pub struct Invariants(BTreeSet<Violation>);

impl Invariants {
    pub fn learn(&mut self, test: &Outlined) {
        self.0.extend(violations(test));
    }

    pub fn are_kept_by(&self, test: &Outlined) -> bool {
        violations(test).is_subset(&self.0)
    }
}

fn violations(test: &Outlined) -> BTreeSet<Violation> {
    let mut violations = BTreeSet::new();
    let mut note = |site: u32, properties: &[(&'static str, bool)]| {
        violations.extend(properties.iter().filter(|(_, holds)| !holds).map(|&(name, _)| (site, name)))
    };
    for word in test.outline.items.iter().filter(|item| item.kind == ItemKind::Word) {
        note(word.site, &[("balanced", is_balanced(word.text(&test.text)))]);
    }
    for dimension in &test.outline.dimensions {
        for list in &dimension.lists {
            let columns = test.outline.columns(list);
            columns.iter().for_each(|column| note(column[0].site, &of_column(column, &test.text)));
            let numbers = |column: &Vec<&Item>| column.iter().map(|item| item.value()).collect::<Option<Vec<i64>>>();
            let [first, rest @ ..] = &columns[..] else { continue };
            let Some(from) = numbers(first).filter(|_| !rest.is_empty() || first[0].indexes.is_some()) else {
                continue;
            };
            // Without a second column, each round is the parent of a vertex, and the last round that of the last.
            let vertices = first[0].indexes.map_or(dimension.len, |own| test.outline.dimensions[own as usize].len);
            let last = dimension.len as i64 - 1 + super::resize::base(first[0]);
            let to = rest.first().and_then(numbers).unwrap_or_else(|| (last + 1 - from.len() as i64..=last).collect());
            note(first[0].site, &of_graph(&Vec::from_iter(from.into_iter().zip(to)), vertices));
        }
    }
    violations
}

fn is_balanced(word: &[u8]) -> bool {
    let mut open = Vec::new();
    word.iter().all(|&letter| match b")]}".iter().position(|&closing| closing == letter) {
        Some(kind) => open.pop() == Some(b"([{"[kind]),
        None => {
            open.extend(b"([{".contains(&letter).then_some(letter));
            true
        }
    }) && open.is_empty()
}

fn of_column(column: &[&Item], text: &[u8]) -> [(&'static str, bool); 4] {
    let keys = Vec::from_iter(column.iter().map(|item| (item.value(), item.text(text))));
    let is_distinct = HashSet::<_>::from_iter(&keys).len() == keys.len();
    let is_dense = |first: i64| {
        keys.iter().all(|(value, _)| value.is_some_and(|own| (first..first + keys.len() as i64).contains(&own)))
    };
    [
        ("distinct", is_distinct),
        ("ascending", keys.is_sorted()),
        ("descending", keys.iter().rev().is_sorted()),
        ("permutation", is_distinct && is_dense(super::resize::base(column[0]))),
    ]
}

fn of_graph(edges: &[(i64, i64)], vertices: usize) -> [(&'static str, bool); 10] {
    let mut components = UnionFind::default();
    let mut sides = UnionFind::default();
    let joins = edges.iter().filter(|&&(from, to)| components.join(from, to)).count();
    // Each vertex stands for its two possible sides.
    let side = |vertex: i64, side: i64| vertex.wrapping_mul(2).wrapping_add(side);
    let is_bipartite = edges.iter().all(|&(from, to)| {
        sides.join(side(from, 0), side(to, 1));
        sides.join(side(from, 1), side(to, 0));
        sides.find(side(from, 0)) != sides.find(side(from, 1))
    });
    let is_distinct =
        |key: fn(&(i64, i64)) -> (i64, i64)| HashSet::<_>::from_iter(edges.iter().map(key)).len() == edges.len();
    [
        ("no loops", edges.iter().all(|(from, to)| from != to)),
        ("no repeated rows", is_distinct(|&edge| edge)),
        ("no parallel edges", is_distinct(|&(from, to)| (from.min(to), from.max(to)))),
        ("forest", joins == edges.len()),
        ("connected", joins + 1 == vertices),
        ("bipartite", is_bipartite),
        ("one edge in", is_distinct(|&(_, to)| (to, 0))),
        ("forwards", edges.iter().all(|(from, to)| from <= to)),
        ("backwards", edges.iter().all(|(from, to)| from >= to)),
        ("acyclic", is_acyclic(edges)),
    ]
}

/// Kahn's algorithm.
fn is_acyclic(edges: &[(i64, i64)]) -> bool {
    let mut sorted = edges.to_vec();
    let mut arriving = foldhash::HashMap::<i64, usize>::default();
    sorted.sort_unstable();
    edges.iter().for_each(|&(_, to)| *arriving.entry(to).or_default() += 1);
    let mut ready = Vec::from_iter(sorted.iter().map(|&(from, _)| from).filter(|from| !arriving.contains_key(from)));
    ready.dedup();
    while let Some(vertex) = ready.pop() {
        let first = sorted.partition_point(|edge| edge.0 < vertex);
        for &(_, to) in sorted[first..].iter().take_while(|edge| edge.0 == vertex) {
            let left = arriving.entry(to).or_default();
            *left -= 1;
            ready.extend((*left == 0).then_some(to));
        }
    }
    arriving.values().all(|&left| left == 0)
}
