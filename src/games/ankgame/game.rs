//! ANKGAME's limits and kinds of test.

use super::limits::LIMITS;
use super::solver::Ankgame;
use super::{explain, mistakes};
use crate::engine::scanned_for;
use crate::games::game::Game;
use crate::games::game::generate::pile_profiles::{ALL_ONES, ALL_SMALL, DUPS, GIANT, LONGEST, MAX, MIXED, TINY, WIDE};
use crate::games::game::generate::{Draw, Profile, Role};

pub fn game() -> Game {
    Game {
        name: "ankgame",
        title: "Piles in Order",
        source: "CodeChef ANKGAME, June Cook-Off 2015",
        authors: &["Ankit Srivastava", "Uttam Kanodia"],
        limits: LIMITS,
        noun: "pile",
        words: &[],
        solve_all: |engine, inputs, destination| engine.solve_all(&Ankgame, inputs, destination),
        scanned: scanned_for::<Ankgame>(),
        explain: explain::explain,
        mistakes: mistakes::MISTAKES,
        profiles: PROFILES,
    }
}

static PROFILES: &[Profile] = &[
    Profile::UNIFORM,
    WIDE,
    DUPS,
    MIXED,
    TINY,
    GIANT,
    ALL_ONES,
    Profile {
        name: "even-ones",
        purpose: "an even count of ones among other piles, which the editorial gets wrong",
        needs_value: 2,
        pile: |case, place| with_ones(case, place, 2 * (case.for_case().up_to(case.piles.div_ceil(2)) - 1)),
        ..Profile::BASE
    },
    Profile {
        name: "odd-ones",
        purpose: "an odd count of ones among other piles",
        needs_value: 2,
        pile: |case, place| with_ones(case, place, 2 * case.for_case().up_to(case.piles / 2) - 1),
        ..Profile::BASE
    },
    Profile {
        name: "all-equal",
        purpose: "the largest N, with all piles of a case equal",
        pile: |case, _| case.for_case().up_to(case.bounds.max_value),
        ..LONGEST
    },
    Profile {
        name: "twice",
        purpose: "every pile occurs twice, far apart",
        pile: |case, place| (Profile::BASE.pile)(case, case.scrambled(place) / 2),
        ..LONGEST
    },
    Profile {
        name: "heavy-tail",
        purpose: "mostly small piles and a few huge ones: one in k is above k",
        pile: |case, place| case.bounds.max_value / (Profile::BASE.pile)(case, place),
        ..LONGEST
    },
    MAX,
    Profile {
        name: "collide-32",
        purpose: "sizes that differ, but are equal in their low 32 bits",
        needs_value: (1 << 32) + 1,
        pile: |case, place| {
            let mut random = case.for_pile(place);
            let most = case.bounds.max_value;
            let low = random.up_to(case.piles.div_ceil(4).min(most - (1 << 32)));
            low + ((random.up_to(((most - low) >> 32) + 1) - 1) << 32)
        },
        ..Profile::BASE
    },
    Profile {
        name: "unordered-map-killer",
        purpose: "all piles fall into one bucket of GCC's std::unordered_map",
        role: Role::Hostile,
        needs_value: 2 * BUCKET_COUNTS[0],
        pile: same_bucket,
        ..LONGEST
    },
    Profile {
        name: "quicksort-killer",
        purpose: "quadratic for a quicksort whose pivot is a median of three, the middle, or an end",
        role: Role::Hostile,
        needs_value: 2,
        pile: |case, place| {
            let rank = match case.index % 3 {
                0 => against_median_of_three(place, case.piles),
                1 => against_middle(place, case.piles),
                _ => place,
            };
            let most = case.bounds.max_value;
            let step = case.for_case().up_to((most / case.piles).max(1));
            1 + if case.piles <= most { rank * step } else { rank * most / case.piles }
        },
        ..LONGEST
    },
    ALL_SMALL,
];

fn with_ones(case: &Draw<'_>, place: u64, ones: u64) -> u64 {
    if case.scrambled(place) < ones { 1 } else { case.above_one(place) }
}

/// The sizes that libstdc++'s hash table grows through, as of GCC 12.
const BUCKET_COUNTS: [u64; 20] = [
    13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061, 712697, 1447153, 2938679,
    5967347, 12117689,
];

/// Multiples of the largest bucket count that the case can fill. Integers hash to themselves.
fn same_bucket(case: &Draw<'_>, place: u64) -> u64 {
    let most = case.bounds.max_value;
    let filled = |&&buckets: &&u64| buckets <= case.piles && buckets * buckets <= most;
    let buckets = *BUCKET_COUNTS.iter().rfind(filled).unwrap_or(&BUCKET_COUNTS[0]);
    buckets * (1 + case.scrambled(place) % (most / buckets))
}

/// Musser's sequence (1997), on the longest start of the case whose length divides by 4.
fn against_median_of_three(place: u64, piles: u64) -> u64 {
    let half = piles / 4 * 2;
    match place {
        _ if place >= 2 * half => place,
        _ if place >= half => 2 * (place - half) + 1,
        _ if place.is_multiple_of(2) => place,
        _ => half + place - 1,
    }
}

/// What is at `place` after swapping each place of a sorted array, in turn, with its half. That
/// puts the largest pile in the middle of every range that the sort comes to.
fn against_middle(mut place: u64, piles: u64) -> u64 {
    if 2 * place < piles {
        return (2 * place + 1).min(piles - 1);
    }
    place >>= place.trailing_zeros();
    place - 1
}
