use std::collections::BTreeMap;

use super::*;

fn by_map(piles: &[u64]) -> Repeats {
    let mut sizes: BTreeMap<u64, u32> = BTreeMap::new();
    piles.iter().for_each(|&pile| *sizes.entry(pile).or_default() += 1);
    let ones = sizes.remove(&1).unwrap_or(0);
    sorted(Repeats { ones, counts: sizes.into_values().filter(|&count| count > 1).collect() })
}

fn sorted(mut repeats: Repeats) -> Repeats {
    repeats.counts.sort_unstable();
    repeats
}

/// Distributions that lead to each method, and to the hand-overs between them.
fn cases() -> impl Iterator<Item = Vec<u64>> {
    let kinds: [fn(&mut SplitMix64, u64, u64) -> u64; 15] = [
        |random, _, _| random.up_to(u64::MAX),
        |random, _, _| random.up_to(7),
        |random, _, len| random.up_to(len),
        |random, _, len| random.up_to(len) << 40,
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
    ];
    let mut random = SplitMix64(3);
    let shapes = [1, 2, 4, 5, 9, 33, 199, 200, 500, 2047, 8191, 8192, 70_000]
        .into_iter()
        .flat_map(move |len| kinds.map(|kind| (len, kind)));
    shapes.map(move |(len, kind)| (0..len).map(|place| kind(&mut random, place, len)).collect())
}

#[test]
fn a_tally_agrees_with_a_map() {
    let mut tally = Tally::default();
    for piles in cases() {
        let expected = by_map(&piles);
        for (kernel, piece) in Kernel::available().into_iter().flat_map(|kernel| [(kernel, piles.len()), (kernel, 777)])
        {
            let pieces: Vec<&[u64]> = piles.chunks(piece).collect();
            // A tally that has met many repeats passes over its Bloom filter for a while, and a new one doesn't.
            assert_eq!(sorted(Tally::default().count(kernel, &pieces).clone()), expected);
            assert_eq!(
                sorted(tally.count(kernel, &pieces).clone()),
                expected,
                "{} piles from {}",
                piles.len(),
                piles[0]
            );
        }
    }
}

#[test]
fn a_partitioner_agrees_with_a_map() {
    for piles in cases() {
        let partitioner = Partitioner::new(piles.len() as u64, 3, Kernel::best());
        for (index, piece) in piles.chunks(1000).enumerate() {
            partitioner.add(index % 3, piece).unwrap();
        }
        let partitions = partitioner.count(&crate::host::threads::Pool::alone(), Repeats::clone);
        let ones = partitions.iter().map(|partition| partition.ones).sum();
        let counts = partitions.into_iter().flat_map(|partition| partition.counts).collect();
        assert_eq!(sorted(Repeats { ones, counts }), by_map(&piles), "{} piles from {}", piles.len(), piles[0]);
    }
}
