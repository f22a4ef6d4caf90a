use super::Seqnim;
use crate::games::tests::search::{GameSearch, sequences, solve_all, take_from_first};

#[test]
fn agrees_with_game_search() {
    let mut search = GameSearch::new(take_from_first);
    let long = (0..700).flat_map(|ones| [vec![1; ones + 1], [vec![1; ones], vec![3, 1, 2]].concat()]);
    let orders: Vec<Vec<u64>> = sequences(6, 4).chain(long).collect();
    for (order, answer) in orders.iter().zip(solve_all(&Seqnim, &orders)) {
        assert_eq!(answer, if search.wins(order) { "First" } else { "Second" }, "{order:?}");
    }
}
