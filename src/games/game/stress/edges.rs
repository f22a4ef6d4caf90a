//! Small cases, and those at the edges: of the contest's limits, and of the types that a solution might use.

use crate::engine::SplitMix64;
use crate::engine::math::modular::MODULUS;
use crate::games::game::limits::Limits;
use crate::games::game::mistakes::Test;

/// Widths at which integers wrap, and at which floats start to round.
const WIDTHS: [u32; 11] = [7, 8, 15, 16, 20, 24, 30, 31, 32, 33, 53];
/// What values get reduced by, for the answer or for a hash.
const MODULI: [u64; 7] = [MODULUS as u64, 1_000_000_009, 998_244_353, (1 << 31) - 1, 100_003, 1_000_003, 10_007];

/// All small cases: in rising order, and again shuffled, so that state left between cases shows.
pub fn small_tests(limits: &Limits, mut random: SplitMix64) -> Vec<(String, Test)> {
    let up_to = |most: u64| (1..=most).collect::<Vec<u64>>();
    let cases: Vec<Vec<u64>> = match limits.layout.fixed_len() {
        Some(piles) => tuples(&up_to(if piles <= 2 { 100 } else { 4 }), piles),
        None => (1..=7).flat_map(|len| tuples(&up_to([6, 6, 5, 5, 4, 3, 2][len - 1]), len)).collect(),
    };
    let mut shuffled = cases.clone();
    random.shuffle(&mut shuffled);
    let alone = vec![("one-case".to_owned(), vec![cases[0].clone()])];
    [alone, into_tests(limits, "all-small", cases), into_tests(limits, "all-small-shuffled", shuffled)].concat()
}

/// Named tests that together hold every edge, the small ones first.
pub fn edge_tests(limits: &Limits, random: SplitMix64) -> Vec<(String, Test)> {
    let groups = match limits.layout.fixed_len() {
        Some(piles) => vec![("edge-values", tuples(&edge_values(limits), piles))],
        None => vec![
            ("colliding-values", colliding_values(limits)),
            ("every-length", every_length(limits, random)),
            ("edge-counts", edge_counts(limits, random)),
        ],
    };
    groups.into_iter().flat_map(|(name, cases)| into_tests(limits, name, cases)).collect()
}

/// Puts `cases` into as few legal tests as their order allows.
pub fn into_tests(limits: &Limits, name: &str, cases: Vec<Vec<u64>>) -> Vec<(String, Test)> {
    let mut tests: Vec<Test> = Vec::new();
    let mut total: u64 = 0;
    for case in cases.into_iter().filter(|case| limits.allow(std::slice::from_ref(case))) {
        total += case.len() as u64;
        match tests.last_mut() {
            Some(test) if (test.len() as u64) < limits.max_cases && total <= limits.max_sum_n => test.push(case),
            _ => {
                total = case.len() as u64;
                tests.push(vec![case]);
            }
        }
    }
    tests.into_iter().zip(1..).map(|(test, number)| (format!("{name}-{number}"), test)).collect()
}

/// Every sequence of `len` of `values`.
fn tuples(values: &[u64], len: usize) -> Vec<Vec<u64>> {
    (0..len).fold(vec![Vec::new()], |shorter, _| {
        shorter.iter().flat_map(|start| values.iter().map(move |&value| [&start[..], &[value]].concat())).collect()
    })
}

/// Differences between values that are lost when a value is truncated to fewer bits, rounded to a float or reduced by a
/// modulus.
fn blind_spots(limits: &Limits) -> impl Iterator<Item = u64> {
    let powers_of_ten = (1..=limits.max_value.ilog10()).map(|exponent| 10u64.pow(exponent));
    WIDTHS.into_iter().map(|width| 1 << width).chain(MODULI).chain(powers_of_ten).chain([limits.max_value])
}

pub fn edge_values(limits: &Limits) -> Vec<u64> {
    let near = blind_spots(limits).flat_map(|edge| [edge - 2, edge - 1, edge, edge + 1, edge + 2]);
    let mut values: Vec<u64> = (1..=4).chain(near).filter(|value| (1..=limits.max_value).contains(value)).collect();
    values.sort_unstable();
    values.dedup();
    values
}

/// For a fixed layout: each value in each place, beside odd and even ones.
pub fn every_value_tests(limits: &Limits, mut random: SplitMix64) -> Vec<(String, Test)> {
    let Some(piles) = limits.layout.fixed_len() else { return Vec::new() };
    let mut cases = Vec::new();
    for value in 1..=limits.max_value.min(20_000) {
        for variant in 0..2 * piles {
            let mut case: Vec<u64> =
                (0..piles).map(|_| 2 * random.up_to(limits.max_value / 2) - variant as u64 % 2).collect();
            case[variant / 2] = value;
            cases.push(case);
        }
    }
    into_tests(limits, "every-value", cases)
}

/// Cases with piles that a careless program mistakes for each other, or for 0 or 1.
fn colliding_values(limits: &Limits) -> Vec<Vec<u64>> {
    let mut cases = Vec::new();
    for gap in blind_spots(limits).chain((2..limits.max_value.ilog2()).map(|width| 1 << width)) {
        for low in [1, 2, limits.max_value.saturating_sub(gap)] {
            cases.extend([vec![low, low + gap], vec![low + gap, low, low + gap, 2], vec![low + 2 * gap, 1, low, 3]]);
        }
    }
    for value in edge_values(limits) {
        cases.extend([vec![value], vec![value, 2], vec![1, value, 1, value], vec![value, value - 1, value]]);
    }
    // Joined without a separator, or compared as text, these look alike.
    cases.extend([vec![1, 11, 111], vec![11, 1, 1, 11], vec![12, 3, 1, 23], vec![10, 9, 100, 9, 10]]);
    cases
}

/// Every small `N`, since factorials and binomials outgrow each type somewhere among them.
fn every_length(limits: &Limits, mut random: SplitMix64) -> Vec<Vec<u64>> {
    let mut cases = Vec::new();
    for len in 1..=200 {
        let distinct = |random: &mut SplitMix64| 1 + random.up_to(limits.max_value - 1);
        cases.push((0..len).map(|_| distinct(&mut random)).collect());
        cases.push((0..len).map(|_| random.up_to(3)).collect());
        cases.push((0..len).map(|place| if place < len / 2 { 1 } else { distinct(&mut random) }).collect());
        cases.push(vec![1 + len as u64 / 2 % 2; len]);
    }
    cases
}

/// Cases whose counts of ones, equal piles and distinct piles are just below or just above what a counter can hold.
fn edge_counts(limits: &Limits, mut random: SplitMix64) -> Vec<Vec<u64>> {
    let most = limits.max_n as usize;
    let distinct = |count: usize| (0..count as u64).map(|place| 2 + place).collect::<Vec<u64>>();
    let mut cases = Vec::new();
    for count in [127, 128, 255, 256, 257, 1000, 1024, 1025, 32_767, 32_768, 65_535, 65_536, 65_537] {
        // One case tries the count for ones and for equal piles, where there is room for both.
        let ones_and_equals = [vec![1; count], vec![7; count], vec![2, 3]].concat();
        if ones_and_equals.len() <= most {
            cases.push(ones_and_equals);
        } else {
            cases.extend([[vec![1; count], vec![2, 3]].concat(), [vec![7; count], vec![1, 3]].concat()]);
        }
        if count <= 1025 || count == 65_536 {
            cases.extend([distinct(count), vec![1; count]]);
        }
    }
    let mut shuffled = [distinct(most / 2), distinct(most / 4), vec![1; most - most / 2 - most / 4]].concat();
    random.shuffle(&mut shuffled);
    cases.extend([distinct(most), vec![1; most], vec![1; most - 1], vec![limits.max_value; most], shuffled]);
    cases.extend([[vec![1; most - 1], vec![2]].concat(), [vec![1; most - 2], vec![2, 2]].concat(), vec![2]]);
    cases
}
