//! Profiles for any problem whose cases are `N` and then `N` piles.

use super::profile::{Cases, Draw, Profile, Role};

/// The base of profiles in which every case is as large as it may be.
pub const LONGEST: Profile = Profile { length: |case| case.bounds.max_n, ..Profile::BASE };

pub const WIDE: Profile = Profile {
    name: "wide",
    purpose: "the largest N, with uniform piles that are nearly all distinct",
    role: Role::Typical,
    ..LONGEST
};

pub const DUPS: Profile = Profile {
    name: "dups",
    purpose: "many duplicates: the largest N, small piles, and a quarter of them 1",
    role: Role::Typical,
    max_value: Some(1000),
    pile: |case, place| {
        let mut random = case.for_pile(place);
        if random.up_to(4) == 1 { 1 } else { random.up_to(case.bounds.max_value) }
    },
    ..LONGEST
};

pub const MIXED: Profile = Profile {
    name: "mixed",
    purpose: "mixed widths: every count of digits is about as likely, in cases of middling size",
    role: Role::Typical,
    max_n: Some(2000),
    pile: |case, place| {
        let mut random = case.for_pile(place);
        let most = case.bounds.max_value;
        let digits = random.up_to((most - 1).max(1).ilog10() as u64 + 1);
        random.up_to(10u64.saturating_pow(digits as u32).min(most))
    },
    ..Profile::BASE
};

pub const TINY: Profile = Profile {
    name: "tiny",
    purpose: "tiny cases, which show the cost of each case and state left between them",
    role: Role::Typical,
    max_n: Some(8),
    max_value: Some(4),
    ..Profile::BASE
};

pub const GIANT: Profile = Profile {
    name: "giant",
    purpose: "one giant case that fills the file, with a tenth of its piles 1",
    cases: Cases::One,
    pile: |case, place| {
        let mut random = case.for_pile(place);
        if random.up_to(10) == 1 { 1 } else { random.up_to(case.bounds.max_value) }
    },
    ..LONGEST
};

pub const ALL_ONES: Profile = Profile {
    name: "all-ones",
    purpose: "every pile is 1, with N odd and even in turn",
    length: |case| {
        let length = (Profile::BASE.length)(case);
        if length % 2 != case.index % 2 {
            length
        } else if length > 1 {
            length - 1
        } else {
            case.bounds.max_n.min(2)
        }
    },
    pile: |_, _| 1,
    ..Profile::BASE
};

pub const MAX: Profile = Profile {
    name: "max",
    purpose: "every limit at its maximum, as far as one file can reach them together",
    role: Role::Hostile,
    cases: Cases::Most,
    length: length_that_spends_the_total,
    pile: |case, place| {
        let most = case.bounds.max_value;
        if place == 0 { most } else { most - (case.for_pile(place).up_to(most.div_ceil(10_000)) - 1) }
    },
    ..Profile::BASE
};

/// As many cases of the largest `N` as fit, and the rest of the total shared among the others.
fn length_that_spends_the_total(case: &Draw<'_>) -> u64 {
    let cases = case.bounds.cases;
    let max_n = case.bounds.max_n;
    let Some(total) = case.bounds.max_sum_n.filter(|_| max_n > 1) else { return max_n };
    let spare = total.saturating_sub(cases);
    let full = spare / (max_n - 1);
    if case.index < full {
        return max_n;
    }
    let left = spare % (max_n - 1);
    let others = cases - full;
    1 + left / others + u64::from(case.index - full < left % others)
}

pub const ALL_SMALL: Profile = Profile {
    name: "all-small",
    purpose: "all small cases: every sequence up to --max-n and --max-value, shortest first",
    cases: Cases::Every(count_sequences),
    max_n: Some(5),
    max_value: Some(3),
    length: |case| nth_sequence(case).count() as u64,
    pile: |case, place| {
        if case.bounds.max_value == 1 { 1 } else { nth_sequence(case).nth(place as usize).unwrap_or(1) }
    },
    ..Profile::BASE
};

fn count_sequences(max_n: u64, max_value: u64) -> Option<u64> {
    if max_value == 1 {
        Some(max_n)
    } else {
        (0..max_n).try_fold(0, |shorter: u64, _| shorter.checked_add(1)?.checked_mul(max_value))
    }
}

/// The case's number, written with the digits 1 to `max_value`.
fn nth_sequence(case: &Draw<'_>) -> impl Iterator<Item = u64> {
    let base = case.bounds.max_value;
    let number = count_sequences(case.bounds.max_n, base).map_or(case.index, |count| case.index % count);
    std::iter::successors(Some(number), move |rest| (rest / base).checked_sub(1)).map(move |rest| 1 + rest % base)
}
