use std::collections::BTreeMap;
use std::sync::Arc;

use super::hash_table::FEW_PILES;
use super::thresholds::{FILTER_FROM, PARTITION_FROM};
use super::window::{SAMPLE_FROM, SHORT};
use super::*;
use crate::engine::lanes::{Kernel, widen, with_number_lanes};
use crate::engine::math::SplitMix64;
use crate::host::Pool;

/// The ones, and how often each other repeated size occurs, in order.
type Counted = (u32, Vec<u32>);

fn by_map(piles: &[u64]) -> Counted {
    let mut sizes: BTreeMap<u64, u32> = BTreeMap::new();
    piles.iter().for_each(|&pile| *sizes.entry(pile).or_default() += 1);
    let ones = sizes.remove(&1).unwrap_or(0);
    let mut counts: Vec<u32> = sizes.into_values().filter(|&count| count > 1).collect();
    counts.sort_unstable();
    (ones, counts)
}

fn listed(repeats: &Repeats) -> Counted {
    (repeats.ones, [&vec![2; repeats.pairs as usize], repeats.counts()].concat())
}

fn joined(parts: &[Counted]) -> Counted {
    let mut counts: Vec<u32> = parts.iter().flat_map(|(_, counts)| counts).copied().collect();
    counts.sort_unstable();
    (parts.iter().map(|(ones, _)| ones).sum(), counts)
}

/// Distributions that lead to each method, and to the hand-overs between them.
fn cases() -> impl Iterator<Item = Vec<u64>> {
    let kinds: [fn(&mut SplitMix64, u64, u64) -> u64; 29] = [
        |random, _, _| random.up_to(u64::MAX),
        |random, _, _| random.up_to(7),
        |random, _, len| random.up_to(len),
        |random, _, len| random.up_to(len) << 40,
        |random, _, len| random.up_to(12 * len),
        |random, _, len| random.up_to(40 * len),
        |random, _, _| (1 << 40) / random.up_to(1 << 40),
        |random, _, _| if random.up_to(40) == 1 { 1 } else { random.up_to(1 << 40) },
        |random, place, len| if place < len / 2 { random.up_to(50) } else { random.up_to(1 << 17) },
        |_, place, len| (1 << 33) + place % len.div_ceil(2),
        // Every size twice, but for three of one and two of 1.
        |_, place, len| if place + 1 == len { 1 << 33 } else { ((place / 2) << 33).max(1) },
        |_, _, _| u64::MAX,
        |random, _, _| u64::MAX - random.up_to(30) + 1,
        // Small piles, and now and then one that agrees with them in its low 16 bits.
        |random, _, _| random.up_to(9) + if random.up_to(150) == 1 { 1 << 16 } else { 0 },
        |random, place, len| random.up_to(3) + if place + 1 == len { 1 << 16 } else { 0 },
        |random, _, _| (1 << 16) - 12 + random.up_to(14),
        // Ranges across a change of a pile's upper half, and one pile just outside a range.
        |random, _, _| (1 << 32) - 12 + random.up_to(24),
        |random, _, _| (random.up_to(2) << 32) + random.up_to(5),
        |random, place, len| (1 << 40) + random.up_to(9) - if place == len / 3 { 20 } else { 0 },
        // Few wide sizes: for sieves of one size, for the dictionary, and too many for it.
        |random, _, _| random.up_to(3) << 50,
        |random, _, _| (random.up_to(30) - 1) << 50 | 1,
        |random, _, _| random.up_to(9000) << 30,
        |random, _, _| if random.up_to(2) == 1 { 1 } else { random.up_to(1 << 40) },
        // A window that wraps round, and holds the ones too.
        |random, _, _| random.up_to(40).wrapping_sub(21).max(1),
        |random, place, _| 500 + 2 * place + random.up_to(3),
        |random, place, len| (1 << 40) + 2 * (len - place) + random.up_to(3),
        // A size that is common only late, and sizes that are common only where the samples fall.
        |random, place, len| if place > len / 3 { 77 << 40 } else { random.up_to(1 << 50) },
        |random, place, len| if (0..16).any(|nth| place == nth * len / 16) { 5 } else { random.up_to(1 << 50) },
        |random, _, len| random.up_to(8 * len + 1),
    ];
    let mut random = SplitMix64(3);
    let thresholds =
        [FEW_PILES + 1, SAMPLE_FROM, SHORT, FILTER_FROM, PARTITION_FROM].into_iter().flat_map(|from| [from - 1, from]);
    let lens = [1, 2, 5, 9, 33, 500, 2047, 2048, 70_000].into_iter().chain(thresholds).map(|len| len as u64);
    let shapes = lens.flat_map(move |len| kinds.map(|kind| (len, kind)));
    shapes.map(move |(len, kind)| (0..len).map(|place| kind(&mut random, place, len)).collect())
}

#[test]
fn a_tally_agrees_with_a_map() {
    fn check<N: Number>(kernel: Kernel, tally: &mut Tally, piles: &[N], piece_lens: &[usize]) {
        let expected = by_map(&widen(piles));
        for &len in piece_lens {
            let pieces = Vec::from_iter(piles.chunks(len));
            let counted = with_number_lanes!(kernel, |lanes| listed(tally.count(lanes, &pieces)));
            assert_eq!(joined(&[counted]), expected, "{} piles from {:?}, {kernel:?}", piles.len(), piles[0]);
        }
    }
    for kernel in Kernel::available() {
        // A tally goes by the previous case. So each case follows none, one of another kind, and itself.
        let mut used = Tally::default();
        for piles in cases() {
            check(kernel, &mut Tally::default(), &piles, &[piles.len()]);
            check(kernel, &mut used, &piles, &[piles.len(), 777, piles.len(), 3]);
            let narrow = Vec::from_iter(piles.iter().map(|&pile| ((pile | pile >> 32) as u32).max(1)));
            check(kernel, &mut used, &narrow, &[piles.len(), 777]);
        }
    }
}

#[test]
fn a_partitioner_agrees_with_a_map_on_tables_that_others_left() {
    let spare = Arc::new(SpareTables::default());
    let mut random = SplitMix64(8);
    for piles in cases() {
        let kernel = random.pick(&Kernel::available());
        let partitioner = Partitioner::new(piles.len() as u64, 3, kernel, Arc::clone(&spare));
        let piece = random.pick(&[7, 1000, 5000]);
        let mut pieces: Vec<_> = piles.chunks(piece).zip((0..).step_by(piece)).collect();
        random.shuffle(&mut pieces);
        for (index, (piece, first)) in pieces.into_iter().enumerate() {
            match piece.iter().map(|&pile| u32::try_from(pile)).collect::<Result<Vec<_>, _>>() {
                Ok(narrow) if index % 4 != 1 => partitioner.add(index % 3, first, &narrow).unwrap(),
                _ => partitioner.add(index % 3, first, piece).unwrap(),
            }
        }
        let parts = partitioner.count(&Pool::alone(), listed);
        assert_eq!(joined(&parts), by_map(&piles), "{} piles from {}", piles.len(), piles[0]);
    }
}

/// The plan may come from a wide piece. A narrow pile is not of its size just because their low bits agree.
#[test]
fn narrow_piles_pass_through_the_window_of_a_wide_size() {
    for kernel in Kernel::available() {
        let partitioner = Partitioner::new(8000, 1, kernel, Arc::default());
        partitioner.add(0, 0, &[(1u64 << 32) + 5; 5000]).unwrap();
        partitioner.add(0, 5000, &[5u32; 3000]).unwrap();
        assert_eq!(joined(&partitioner.count(&Pool::alone(), listed)), (0, vec![3000, 5000]));
    }
}

/// Results would be right without windows too, and only slow.
#[test]
fn common_and_close_sizes_get_a_window_and_scattered_ones_do_not() {
    let mut random = SplitMix64(9);
    let mut caught_of = |len: usize, pile: fn(&mut SplitMix64) -> u64| {
        let piles: Vec<u64> = (0..len).map(|_| pile(&mut random)).collect();
        let window = WindowSearch::default().find(&[&piles], piles.len());
        piles.iter().filter(|&&pile| window.is_some_and(|window| window.place(pile).is_some())).count()
    };
    assert!(caught_of(PARTITION_FROM, |random| random.up_to(400_000)) > PARTITION_FROM * 9 / 10);
    assert_eq!(caught_of(PARTITION_FROM - 1, |random| random.up_to(400_000)), 0);
    let mut caught = |pile| caught_of(10_000, pile);
    assert!(caught(|random| random.up_to(10_000)) > 9000);
    assert!(caught(|random| (1 << 60) + random.up_to(100)) > 9000);
    assert!(caught(|random| if random.up_to(4) > 1 { 1 } else { random.up_to(1 << 40) }) > 7000);
    assert!(caught(|random| random.up_to(2) << 40) > 4000);
    assert_eq!(caught(|random| random.up_to(1 << 40)), 0);
}
