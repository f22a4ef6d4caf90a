//! Each shape is what its name says, by checks that know nothing of how it was made.

use std::collections::{HashMap, HashSet};

use super::*;

/// For each vertex, its neighbours.
fn neighbours(vertices: u64, edges: &[[u64; 2]]) -> Vec<Vec<usize>> {
    let mut all = vec![Vec::new(); vertices as usize];
    for &[a, b] in edges {
        all[a as usize].push(b as usize);
        all[b as usize].push(a as usize);
    }
    all
}

/// For each vertex, its distance from the first vertex of its component, and the number of components.
fn levels(neighbours: &[Vec<usize>]) -> (Vec<usize>, usize) {
    let mut levels = vec![usize::MAX; neighbours.len()];
    let mut components = 0;
    while let Some(root) = levels.iter().position(|&level| level == usize::MAX) {
        let mut queue = std::collections::VecDeque::from([(root, 0)]);
        components += 1;
        while let Some((vertex, level)) = queue.pop_front() {
            if levels[vertex] == usize::MAX {
                levels[vertex] = level;
                queue.extend(neighbours[vertex].iter().map(|&next| (next, level + 1)));
            }
        }
    }
    (levels, components)
}

fn has_no_cycle(mut edges: Vec<[u64; 2]>) -> bool {
    loop {
        let heads = HashSet::<u64>::from_iter(edges.iter().map(|edge| edge[1]));
        let before = edges.len();
        edges.retain(|edge| heads.contains(&edge[0]));
        if edges.len() == before {
            return edges.is_empty();
        }
    }
}

#[test]
fn graphs_are_what_their_names_say() {
    let random = &mut SplitMix64(1);
    let shapes = Shape::all().into_iter().filter(|shape| shape.is_graph());
    for (shape, labelling) in shapes.flat_map(|shape| Labelling::ALL.map(|labelling| (shape, labelling))) {
        for vertices in [1, 2, 3, 4, 9, 40] {
            let (fewest, most) = Edges::counts(shape, vertices).into_inner();
            assert!(Edges::new(shape, labelling, vertices, most + 1, random).is_none());
            for count in [fewest, fewest.midpoint(most), most] {
                let made = Edges::new(shape, labelling, vertices, count, random).unwrap();
                let edges = Vec::from_iter((0..count).map(|number| made.at(number)));
                let neighbours = neighbours(vertices, &edges);
                let (levels, components) = levels(&neighbours);
                let inner = |own: &Vec<usize>| own.iter().filter(|&&next| neighbours[next].len() > 1).count();
                let highest = neighbours.iter().map(Vec::len).max().unwrap();
                let distinct = HashSet::<_>::from_iter(edges.iter().map(|&[a, b]| (a.min(b), a.max(b))));
                let holds = match shape {
                    Shape::Path => highest <= 2,
                    Shape::Star => highest as u64 == vertices - 1,
                    Shape::Binary => highest <= 3 && levels.iter().all(|&level| level as u32 <= 2 * vertices.ilog2()),
                    Shape::Caterpillar => neighbours.iter().all(|own| inner(own) <= 2),
                    Shape::Bipartite => edges.iter().all(|&[a, b]| levels[a as usize] % 2 != levels[b as usize] % 2),
                    Shape::Dag => has_no_cycle(edges.clone()),
                    _ => true,
                };
                let is_simple = distinct.len() == edges.len() && edges.iter().all(|[a, b]| a != b);
                let is_joined = components == 1 || !shape.is_tree() && shape != Shape::Connected;
                assert!(holds && is_simple && is_joined, "{shape} {labelling:?}: {edges:?}");
                assert!(!shape.is_tree() || count == vertices - 1);
            }
        }
    }
}

#[test]
fn a_permutation_has_each_number_once_and_puts_it_anywhere() {
    let random = &mut SplitMix64(2);
    for len in (1..70).chain([1000, 4096, 4097]) {
        let order = Permutation::new(len, random);
        let mut numbers = Vec::from_iter((0..len).map(|place| order.at(place)));
        numbers.sort_unstable();
        assert!(numbers.into_iter().eq(0..len), "{len}");
    }
    let orders = (0..600).map(|_| Permutation::new(4, random)).map(|order| [0, 1, 2, 3].map(|place| order.at(place)));
    assert_eq!(HashSet::<_>::from_iter(orders).len(), 24);
}

#[test]
fn brackets_balance_and_nest_in_every_way_alike() {
    let random = &mut SplitMix64(3);
    let mut counts = HashMap::<String, u32>::new();
    for _ in 0..7000 {
        *counts.entry(String::from_utf8(balanced(4, &[*b"()"], random)).unwrap()).or_default() += 1;
    }
    assert!(counts.len() == 14 && counts.values().all(|count| (400..600).contains(count)), "{counts:?}");
    let long = String::from_utf8(balanced(300, &[*b"()", *b"[]"], random)).unwrap();
    for word in counts.into_keys().chain([long]) {
        assert_eq!((0..300).fold(word, |word, _| word.replace("()", "").replace("[]", "")), "");
    }
}
