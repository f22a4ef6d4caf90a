use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::*;
use crate::engine::{Batch, Layout, Problem, SplitMix64, Workspace};
use crate::games::tests::search::{GameSearch, sequences, solve_all, take_from_first};

const LARGEST_NARROW: u64 = 99_999_999;

#[test]
fn counts_agree_with_game_search() {
    let mut search = GameSearch::new(take_from_first);
    let mut wins: BTreeMap<Vec<u64>, u32> = BTreeMap::new();
    let orders: Vec<Vec<u64>> = sequences(6, 6).chain(sequences(9, 3).filter(|order| order.len() > 6)).collect();
    let sorted = |order: &Vec<u64>| {
        let mut piles = order.clone();
        piles.sort_unstable();
        piles
    };
    for order in &orders {
        *wins.entry(sorted(order)).or_default() += u32::from(search.wins(order));
    }
    for (order, answer) in orders.iter().zip(solve_all(&Ankgame, &orders)) {
        assert_eq!(answer, wins[&sorted(order)].to_string(), "{order:?}");
    }
    for (piles, &expected) in &wins {
        assert_eq!(count(piles), Some(expected), "{piles:?}");
    }
}

#[test]
fn winners_and_moves_agree_with_game_search() {
    let mut search = GameSearch::new(take_from_first);
    for order in sequences(6, 4) {
        assert_eq!(winner(&order) == Player::First, search.wins(&order), "{order:?}");
        assert_eq!(winning_move(&order).is_some(), search.wins(&order), "{order:?}");
        if let Some(stones) = winning_move(&order) {
            assert!(!search.wins(&take_from_first(&order)[(order[0] - stones) as usize]), "{order:?}");
        }
    }
}

/// Exact multinomials: for each even run of leading ones, and each size that can end the run.
fn exact_count(piles: &[u64]) -> String {
    let mut sizes: BTreeMap<u64, u64> = BTreeMap::new();
    piles.iter().for_each(|&pile| *sizes.entry(pile).or_default() += 1);
    let ones = sizes.remove(&1).unwrap_or(0);
    if sizes.is_empty() {
        return (ones % 2).to_string();
    }
    let factorial = |n: u64| (1..=n).map(BigUint::from).product::<BigUint>();
    let others = piles.len() as u64 - ones;
    let orders_of_others = factorial(others) / sizes.values().map(|&count| factorial(count)).product::<BigUint>();
    // The ones that remain go anywhere after the first other pile: C(left + others - 1, left) ways.
    let mut ways = BigUint::from(1u8);
    let mut total = BigUint::ZERO;
    for left in 0..=ones {
        if (ones - left).is_multiple_of(2) {
            total += &ways;
        }
        ways = ways * (left + others) / (left + 1);
    }
    (total * orders_of_others % 1_000_000_007u32).to_string()
}

/// The problem with every chunk wide, as a chunk of small piles is when it has one large pile too.
struct AlwaysWide;

impl Problem for AlwaysWide {
    const LAYOUT: Layout = Layout::Counted;
    const NEEDS_FACTORIALS: bool = true;
    type Scratch = solver::Scratch;

    fn solve(&self, piles: &[u64], work: &mut Workspace<'_, Self::Scratch>) {
        Ankgame.solve(piles, work);
    }

    fn solve_batch(&self, batch: Batch<'_>, work: &mut Workspace<'_, Self::Scratch>) {
        Ankgame.solve_batch(batch, work);
    }
}

/// Solves `cases` as one file, and compares each answer with [`exact_count`].
#[track_caller]
fn assert_exact(cases: &[Vec<u64>]) {
    let answers = solve_all(&Ankgame, cases);
    assert_eq!(answers.len(), cases.len());
    if cases.iter().flatten().all(|&pile| pile <= LARGEST_NARROW) {
        assert!(answers == solve_all(&AlwaysWide, cases), "wide chunks give other answers");
    }
    for (piles, answer) in cases.iter().zip(answers) {
        assert_eq!(
            answer,
            exact_count(piles),
            "{} piles, starting with {:?}",
            piles.len(),
            &piles[..piles.len().min(70)]
        );
    }
}

#[test]
fn large_counts_agree_with_big_integers() {
    let mut random = SplitMix64(1);
    let mut cases = Vec::new();
    for len in (1..70).chain([255, 256, 1000, 4095, 4096, 9000]) {
        for largest in [2, 5, len, 100 * len, u64::MAX] {
            let ones = random.up_to(4);
            cases.push(
                (0..len).map(|_| if random.up_to(4) < ones { 1 } else { random.up_to(largest) }).collect::<Vec<u64>>(),
            );
        }
    }
    assert_exact(&cases);
}

/// Neighbouring cases choose the planes together, so each shape gets a file of its own.
#[test]
fn runs_of_short_cases_agree_with_big_integers_in_any_number_of_planes() {
    let mut random = SplitMix64(6);
    for (shortest, longest) in [
        (1, 3),
        (3, 3),
        (1, 4),
        (1, 8),
        (8, 8),
        (1, 9),
        (9, 16),
        (17, 32),
        (1, 52),
        (1, 54),
        (33, 48),
        (52, 52),
        (53, 53),
        (60, 70),
    ] {
        for largest in [
            3,
            127,
            247,
            248,
            255,
            256 + 2,
            (1 << 15) + 2,
            (1 << 16) + 2,
            (1 << 24) + 2,
            (1 << 32) + 2,
            (1 << 40) + 2,
            u64::MAX,
        ] {
            let mut case = |_| {
                let len = shortest - 1 + random.up_to(longest - shortest + 1);
                // In longer cases large piles come late, so that a look at the first few misses them.
                let kinds = |place| if place < 7 && longest > 8 { 3 } else { 5 };
                let mut pile = |place| random.pick(&[1, 2, 3, largest - 1, largest][..kinds(place)]);
                (0..len).map(&mut pile).collect::<Vec<u64>>()
            };
            let cases: Vec<Vec<u64>> = (0..300).map(&mut case).collect();
            assert_exact(&cases);
        }
    }
}

/// Where ones are common they are taken out first. Neighbouring cases decide that, so the share of ones changes within a
/// file, and the same case is met both with its ones and without.
#[test]
fn runs_of_cases_with_many_ones_agree_with_big_integers() {
    let mut random = SplitMix64(9);
    for (shortest, longest) in [(1, 40), (16, 16), (47, 50), (1, 130), (200, 200), (1, 700)] {
        for largest in [2, 256 + 1, LARGEST_NARROW, 1 << 33, u64::MAX] {
            let mut cases = Vec::new();
            for percent_ones in [90, 20, 100, 55, 98] {
                cases.extend((0..20_000 / longest).map(|index| {
                    let len = shortest - 1 + random.up_to(longest - shortest + 1);
                    // Some cases stay long without their ones.
                    let percent = if index % 50 == 49 { 0 } else { percent_ones };
                    let mut pile = |_| {
                        let others = [2, largest, 1 + random.up_to(largest - 1)];
                        if random.up_to(100) <= percent { 1 } else { random.pick(&others) }
                    };
                    Vec::from_iter((0..len).map(&mut pile))
                }));
            }
            assert_exact(&cases);
        }
    }
}

/// Where nearly all piles are 1, a mask of the others gives the key. It holds up to 56 piles.
#[test]
fn runs_of_cases_with_hardly_any_other_piles_agree_with_big_integers() {
    let mut random = SplitMix64(11);
    let lens = [(1, 3), (3, 3), (1, 4), (4, 4), (1, 9), (10, 10), (1, 56), (56, 56), (50, 57), (58, 58)];
    let sizes = [[2, 3, (1 << 16) + 1, LARGEST_NARROW], [2, 3, (1 << 32) + 1, u64::MAX]];
    for ((shortest, longest), sizes) in lens.into_iter().flat_map(|lens| sizes.map(|sizes| (lens, sizes))) {
        let mut case = |index: u64| {
            let mut piles = vec![1; (shortest - 1 + random.up_to(longest - shortest + 1)) as usize];
            // Now and then a case has few ones or none.
            let others = if index % 97 == 96 { 3 * longest } else { random.pick(&[0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 3]) };
            for _ in 0..others {
                let place = random.up_to(piles.len() as u64) as usize - 1;
                piles[place] = random.pick(&sizes);
            }
            piles
        };
        let cases = Vec::from_iter((0..1500).map(&mut case));
        assert_exact(&cases);
    }
}

/// A window's counters have 8 bits.
#[test]
fn a_size_too_common_for_a_windows_counter_agrees_with_big_integers() {
    let mut random = SplitMix64(12);
    let mut cases = Vec::from_iter((0..40).map(|_| Vec::from_iter((0..100).map(|_| random.up_to(60)))));
    for (size, count) in [1, 7].into_iter().flat_map(|size| [254, 255, 256, 257, 512, 1021].map(|count| (size, count)))
    {
        cases.push([vec![size; count], vec![2, 2]].concat());
    }
    assert_exact(&cases);
}

/// The first cases of a run choose the method for all. So each kind of piles leads a run, in which every kind follows.
#[test]
fn every_method_copes_with_cases_that_it_does_not_suit() {
    let kinds: [fn(&mut SplitMix64, u64) -> u64; 12] = [
        |_, _| 1,
        |_, _| 1 << 40,
        |random, _| random.up_to(2),
        |random, _| random.up_to(4) << 32,
        // A size that comes too late to be found among the first piles.
        |random, place| if place == 32 { 1 } else { 2 + (random.up_to(2) << 32) },
        |random, _| random.up_to(9),
        |random, _| random.up_to(1025),
        |random, _| (1 << 32) - 50 + random.up_to(101),
        // A window that wraps round, and then holds the ones too.
        |random, place| if place == 50 { 1 } else { u64::MAX - random.up_to(20) + 1 },
        |random, _| random.up_to(u64::MAX),
        |random, _| if random.up_to(50) == 1 { 1 } else { random.up_to(1000) << 20 },
        |random, _| (random.up_to(30) - 1) << 50 | 1,
    ];
    let mut random = SplitMix64(10);
    for usual in [14, 33, 70] {
        for leader in kinds {
            let mut case = |kind: fn(&mut SplitMix64, u64) -> u64, len| {
                Vec::from_iter((0..len).map(|place| kind(&mut random, place)))
            };
            let mut cases = Vec::from_iter((0..60).map(|index| case(leader, usual + index % 4)));
            for kind in kinds {
                cases.extend([1, 2, 3, 4, 31, 32, 33, 51].map(|len| case(kind, len)));
                cases.extend((0..6).map(|_| case(leader, usual)));
            }
            cases.extend([1023, 1024].map(|len| case(leader, len)));
            assert_exact(&cases);
        }
    }
}

/// A key counts up to 16,382 ones.
#[test]
fn cases_with_more_ones_than_a_key_holds_agree_with_big_integers() {
    let mut cases = vec![vec![1, 1, 1, 1, 1, 1, 1, 1, 1, 7]; 200];
    cases.extend((16_381..=16_385).map(|ones| [vec![1; ones], vec![5, 5, 9]].concat()));
    assert_exact(&cases);
}

/// Large piles are first compared by their lowest 15 bits. Few cases have any that agree there, so that way stays in use.
#[test]
fn large_piles_that_differ_in_one_bit_are_told_apart() {
    let mut random = SplitMix64(7);
    for (bits, largest) in [(26, 1 << 25), (64, 1 << 34)] {
        let mut cases = Vec::new();
        for bit in 0..bits {
            for (pile, len) in [1, 5, 40_000, largest / 2].into_iter().zip([9, 20, 33, 52]) {
                let mut piles = vec![pile; 1 + bit % 2];
                piles.push((pile ^ 1 << bit).max(1));
                piles.resize_with(len, || random.up_to(largest));
                random.shuffle(&mut piles);
                cases.push(piles);
                cases.extend((0..16).map(|_| Vec::from_iter((0..24).map(|_| random.up_to(largest)))));
            }
        }
        assert_exact(&cases);
    }
}

/// Where piles lie close together, their upper bits take the place of zeros in that first comparison.
#[test]
fn close_piles_are_told_apart_from_ones_and_from_piles_that_differ_in_one_bit() {
    let mut random = SplitMix64(8);
    let wide = [1 << 16, 100_000_000, (1 << 40) - 2, 100_000_000_000_000_000, u64::MAX - 5].map(|base| (base, 64));
    for (base, bits) in [(1 << 16, 26), ((1 << 24) - 2, 26)].into_iter().chain(wide) {
        let mut case = |index: u64| {
            let mut piles = Vec::from_iter((0..9 + index % 32).map(|_| base + random.up_to(5)));
            if index.is_multiple_of(3) {
                let strangers = [1, piles[0] % (1 << 15), piles[0] ^ 1 << (index % bits)];
                piles[4] = random.pick(&strangers).max(1);
            }
            piles
        };
        let cases = Vec::from_iter((0..600).map(&mut case));
        assert_exact(&cases);
    }
}

/// With all piles alike but two, every order can still be played out.
#[test]
fn counts_agree_with_game_search_on_both_sides_of_each_length_threshold() {
    let mut search = GameSearch::new(take_from_first);
    for len in [8, 9, 11, 12, 13, 26, 27, 32, 33, 48, 49] {
        for (most, two) in
            [(1, [2, 2]), (1, [2, 3]), (2, [1, 1]), (2, [1, 3]), (1, [2, 247]), (1, [2, 248]), (1, [2, 257])]
        {
            let order = |places: usize| {
                let mut piles = vec![most; len];
                (piles[places / len], piles[places % len]) = two.into();
                (places / len != places % len).then_some(piles)
            };
            let orders: std::collections::BTreeSet<Vec<u64>> = (0..len * len).filter_map(order).collect();
            let wins = orders.iter().filter(|order| search.wins(order)).count().to_string();
            let answers = solve_all(&Ankgame, &Vec::from_iter(orders));
            assert!(answers.iter().all(|answer| *answer == wins), "{len} piles of {most} but for {two:?}");
        }
    }
}

#[test]
fn one_case_gives_the_same_count_on_both_sides_of_the_giant_threshold() {
    let giant = crate::engine::Tuning::default().giant;
    for len in [giant - 1, giant] {
        // The two 7s take any two places. The first player wins unless the only 1 is first.
        let mut piles = vec![1 << 40; len as usize];
        (piles[5], piles[len as usize - 1], piles[99_999]) = (7, 7, 1);
        let expected = (len - 1) * ((len - 1) * (len - 2) / 2 % 1_000_000_007) % 1_000_000_007;
        assert_eq!(count(&piles), Some(expected as u32));
    }
}

/// The table of small answers relies on its keys telling all these apart.
#[test]
fn every_pattern_of_up_to_nine_piles_is_told_apart() {
    let mut cases = vec![vec![1u64], vec![2]];
    let mut start = 0;
    while cases[start].len() < 9 {
        let shorter = cases[start].clone();
        let last = *cases[start].last().unwrap();
        cases.extend([last, last + (1 << 32)].map(|next| [&shorter[..], &[next]].concat()));
        start += 1;
    }
    let mut random = SplitMix64(2);
    cases.iter_mut().for_each(|piles| random.shuffle(piles));
    assert_exact(&cases);
}

#[cfg(feature = "judge")]
#[test]
fn the_explanation_counts_orders_by_their_leading_ones() {
    let by_lead: Vec<u32> = explain::orders_by_lead(&[1, 1, 1, 2, 3], 3).collect();
    assert_eq!(by_lead, [8, 6, 4, 2]);
}
