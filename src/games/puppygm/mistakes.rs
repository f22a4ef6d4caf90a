//! The mistakes that people make on PUPPYGM.

use super::name;
use crate::games::game::Symptom::{Prints, SlowOn};
use crate::games::game::{Mistake, Test, one_by_one};
use crate::games::player::Player;

const ONE_WINS: Mistake = Mistake {
    id: "one-and-n-wins",
    advice: "a stack of 1 beside a larger one is taken as a win, but 1 and an odd stack is a loss",
    symptom: Prints(|pair, right, found| {
        found == if (pair[0] == 1) != (pair[1] == 1) { first_wins(true) } else { right }
    }),
    probes,
};

pub static MISTAKES: &[Mistake] = &[
    ONE_WINS,
    Mistake {
        symptom: Prints(|pair, right, found| {
            found == if pair[0] == 1 && pair[1] > 1 { first_wins(true) } else { right }
        }),
        ..ONE_WINS
    },
    Mistake {
        id: "only-b-parity",
        advice: "only B's parity is looked at, but an even A wins as well",
        symptom: Prints(|pair, _, found| found == first_wins(pair[1].is_multiple_of(2))),
        probes,
    },
    Mistake {
        id: "only-larger-parity",
        advice: "only the larger stack's parity is looked at, but either stack may be kept",
        symptom: Prints(|pair, _, found| found == first_wins(pair[0].max(pair[1]).is_multiple_of(2))),
        probes,
    },
    Mistake {
        id: "nim-xor",
        advice: "this is not Nim, and XOR does not decide it: the first player loses exactly when both stacks are odd",
        symptom: Prints(|pair, _, found| found == first_wins(pair[0] != pair[1])),
        probes,
    },
    Mistake {
        id: "misspelt-name",
        advice: "the winner is right but the name is misspelt: print exactly Tuzik or Vanka",
        symptom: Prints(|_, right, found| strsim::levenshtein(&right.to_lowercase(), &found.to_lowercase()) <= 2),
        probes,
    },
    Mistake {
        id: "greedy-halving",
        advice: "the program never ends on 1 1, where no move is left: as when it keeps halving a stack",
        symptom: SlowOn(|test| test.iter().any(|pair| pair[..] == [1, 1])),
        probes: || vec![vec![vec![1, 2]], vec![vec![2, 2]], vec![vec![1, 1]], vec![vec![2, 1], vec![1, 1]]],
    },
];

fn first_wins(wins: bool) -> &'static str {
    name(if wins { Player::First } else { Player::Second })
}

fn probes() -> Vec<Test> {
    let least = [[1, 1], [1, 2], [2, 1], [2, 2], [1, 3], [3, 1], [1, 9], [7, 1]];
    let others = [[2, 3], [3, 2], [4, 7], [9, 4], [5, 5], [6, 6], [3, 5], [8, 3], [9999, 10_000], [777, 9999]];
    one_by_one(least.into_iter().chain(others).map(Vec::from))
}
