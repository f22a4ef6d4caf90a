//! The mistakes that people make on ANKGAME.

use super::count;
use super::explain::{orders_by_lead, rearrangements};
use super::limits::LIMITS;
use crate::engine::SplitMix64;
use crate::engine::math::modular::{MODULUS, mul};
use crate::games::game::Symptom::{FailsOn, Prints, Quadratic, SlowOn};
use crate::games::game::{Mistake, Test, one_by_one};

const ALL_ONES: Mistake = Mistake {
    id: "all-ones-parity",
    advice: "when every pile is 1 the rule turns round: the answer is 1 if N is odd, and 0 if it is even",
    symptom: Prints(
        |piles, right, found| if only_ones(piles) { found == ["1", "0"][piles.len() % 2] } else { found == right },
    ),
    probes: small_cases,
};

const NARROW: Mistake = Mistake {
    id: "piles-in-32-bits",
    advice: "piles are held in 32 bits, but they go up to 10^10",
    symptom: Prints(|piles, _, found| {
        let narrowed: Vec<u64> = piles.iter().map(|&pile| (pile as u32).into()).collect();
        // A pile that wraps to 0 or below could give any output.
        narrowed.iter().any(|&pile| pile as i32 <= 0) || count(&narrowed).is_some_and(|answer| is(found, answer))
    }),
    probes: || {
        const W: u64 = 1 << 32;
        let wide =
            [&[2, W + 2][..], &[1, W + 1, 2], &[3, W + 3, 2 * W + 3], &[W + 1, 5], &[W + 2, W + 3], &[7, 2 * W + 7, 1]];
        [one_by_one(wide.map(<[u64]>::to_vec)), small_cases()].concat()
    },
};

const AS_DISTINCT: Mistake = Mistake {
    id: "equal-as-distinct",
    advice: "equal piles are counted as distinct, but orders that read the same count once",
    symptom: Prints(|piles, right, found| is(found, mul(value(right), rearrangements(piles, |pile| pile != 1)))),
    probes: small_cases,
};

const OVERFLOW: Mistake = Mistake {
    id: "product-overflow",
    advice: "a product overflows before it is reduced: multiply in 64 bits, and reduce after every step",
    // 13! is the first factorial past 32 bits.
    symptom: FailsOn(|test| longest(test) >= 13),
    probes: || one_by_one([5, 11, 12, 14, 15, 17].map(distinct)),
};

const SHORT_TABLE: Mistake = Mistake {
    id: "table-one-short",
    advice: "a table is one entry short: N = 100000 needs index 100000",
    symptom: FailsOn(|test| longest(test) == LIMITS.max_n),
    probes: || around_largest_n(|piles, kind| (0..piles).map(|place| 2 + place / (1 + kind)).collect()),
};

pub static MISTAKES: &[Mistake] = &[
    ALL_ONES,
    Mistake { symptom: Prints(|piles, right, found| found == if only_ones(piles) { "0" } else { right }), ..ALL_ONES },
    Mistake { symptom: Prints(|piles, right, found| found == if only_ones(piles) { "1" } else { right }), ..ALL_ONES },
    Mistake {
        id: "editorial-bound",
        advice: "the editorial's loop bound drops a term: with an even number of ones, the orders that start \
                 with all of them win too (and an odd number of ones alone gives 1, not 0)",
        symptom: Prints(as_the_editorial),
        probes: small_cases,
    },
    NARROW,
    // The variant in which reading a large pile fails, and does not wrap.
    Mistake {
        symptom: FailsOn(|test| test.iter().flatten().any(|&pile| pile > i32::MAX as u64)),
        probes: || {
            let firsts = [2, (1 << 31) - 4, 1 << 31, 3_000_000_000, LIMITS.max_value - 3];
            one_by_one(firsts.map(|first: u64| (first..first + 4).collect()))
        },
        ..NARROW
    },
    AS_DISTINCT,
    Mistake {
        symptom: Prints(|piles, right, found| {
            is(found, mul(value(right), rearrangements(piles, |_| true))) || only_ones(piles) && found == right
        }),
        ..AS_DISTINCT
    },
    Mistake {
        id: "negative-result",
        advice: "a subtraction leaves a negative remainder: add the modulus before reducing",
        symptom: Prints(|_, right, found| {
            found == right || found.parse() == Ok(i64::from(value(right)) - i64::from(MODULUS))
        }),
        probes: || one_by_one((14..46).map(|piles| [distinct(piles), vec![1; 1 + piles as usize % 7]].concat())),
    },
    OVERFLOW,
    // 21! is the first past 64 bits.
    Mistake {
        symptom: FailsOn(|test| longest(test) >= 21),
        probes: || one_by_one([13, 19, 20, 22, 23, 25].map(distinct)),
        ..OVERFLOW
    },
    // Inverse factorials are huge even in small cases, and only repeated piles bring them in.
    Mistake {
        symptom: Prints(|piles, right, found| {
            let error =
                found.parse::<i128>().map_or(0, |found| (found - i128::from(value(right))) % i128::from(MODULUS));
            found == right || error.abs() > 100_000 && rearrangements(piles, |_| true) > 1
        }),
        probes: || {
            let repeated = (2..8).map(|kinds| [vec![1; 4], distinct(kinds % 3 + 1).repeat(kinds as usize)].concat());
            [small_cases(), one_by_one(repeated)].concat()
        },
        ..OVERFLOW
    },
    SHORT_TABLE,
    Mistake { probes: || around_largest_n(|piles, kind| vec![2 + kind; piles as usize]), ..SHORT_TABLE },
    Mistake {
        id: "tables-rebuilt",
        advice: "the largest case is in time, and many tiny ones are not: build the tables once, not for each case",
        symptom: SlowOn(|test| test.len() > 1),
        probes: || {
            let many = |piles: &[u64]| vec![piles.to_vec(); LIMITS.max_cases as usize];
            vec![vec![distinct(LIMITS.max_n)], many(&[2]), many(&[1, 2])]
        },
    },
    Mistake {
        id: "quadratic-counting",
        advice: "each pile may be compared with all the others, where one pass over the sorted piles is enough",
        symptom: Quadratic,
        probes: Vec::new,
    },
];

fn as_the_editorial(piles: &[u64], right: &str, found: &str) -> bool {
    let ones = piles.iter().filter(|&&pile| pile == 1).count();
    if only_ones(piles) {
        // Many solutions that follow the editorial correct its error for piles that are all 1.
        return found == right || found == "0";
    }
    let dropped = orders_by_lead(piles, ones).last().filter(|_| ones.is_multiple_of(2)).unwrap_or(0);
    is(found, (value(right) + MODULUS - dropped) % MODULUS)
}

fn small_cases() -> Vec<Test> {
    let short: [&[u64]; 6] = [&[2], &[2, 3], &[2, 2], &[2, 1], &[1, 2, 1], &[2, 1, 2, 1]];
    let long: [&[u64]; 5] = [&[3, 1, 1, 2, 1], &[4, 4, 4, 1], &[5, 3, 2, 4], &[2, 3, 2, 3, 9], &[1, 7, 1, 1, 7, 1]];
    one_by_one((1..=6).map(|ones| vec![1; ones]).chain(short.into_iter().chain(long).map(<[u64]>::to_vec)))
}

/// Two kinds of case, each with the largest `N` and with one less.
fn around_largest_n(case: fn(u64, u64) -> Vec<u64>) -> Vec<Test> {
    one_by_one((0..4).map(|probe| case(LIMITS.max_n - probe % 2, probe / 2)))
}

/// Distinct piles above 1, in no order that would trouble a sort.
fn distinct(piles: u64) -> Vec<u64> {
    let mut piles: Vec<u64> = (2..2 + piles).collect();
    SplitMix64(0).shuffle(&mut piles);
    piles
}

fn only_ones(piles: &[u64]) -> bool {
    piles.iter().all(|&pile| pile == 1)
}

fn longest(test: &[Vec<u64>]) -> u64 {
    test.iter().map(|piles| piles.len() as u64).max().unwrap_or(0)
}

fn value(right: &str) -> u32 {
    right.parse().expect("the engine's answers are numbers")
}

fn is(found: &str, answer: u32) -> bool {
    found == answer.to_string()
}
