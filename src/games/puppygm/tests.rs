use super::*;
use crate::games::tests::search::{GameSearch, sequences, solve_all};

fn splits(stacks: &[u64]) -> Vec<Vec<u64>> {
    stacks.iter().flat_map(|&stack| (1..stack).map(move |part| vec![part, stack - part])).collect()
}

#[test]
fn agrees_with_game_search() {
    let mut search = GameSearch::new(splits);
    let pairs: Vec<Vec<u64>> = sequences(2, 100).filter(|stacks| stacks.len() == 2).collect();
    for (pair, answer) in pairs.iter().zip(solve_all(&Puppygm, &pairs)) {
        let wins = search.wins(pair);
        assert_eq!(answer, if wins { "Tuzik" } else { "Vanka" }, "{pair:?}");
        assert_eq!(winner(pair[0], pair[1]) == Player::First, wins, "{pair:?}");
        if let Some(Split { into: (a, b), .. }) = winning_move(pair[0], pair[1]) {
            assert!(splits(pair).contains(&vec![a, b]) && !search.wins(&[a, b]), "{pair:?}");
        }
    }
}
