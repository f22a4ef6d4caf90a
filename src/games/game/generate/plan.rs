//! Deciding a generated file from the options of `gen`. These rules decide its bytes, so they must not change.

use super::profile::{Bounds, Cases, Draw, Profile};
use crate::engine::{GeneratorOptions, Layout, MAX_PILES, SplitMix64};
use crate::games::game::Game;
use crate::games::game::mistakes::Test;
use crate::host::{Failure, Outcome};

/// However many cases there are, by default they may have this many piles.
const LEAST_DEFAULT_N: u64 = 10;

/// A file that is decided to the last byte.
#[derive(Debug, Clone, Copy)]
pub struct Plan {
    pub profile: &'static Profile,
    pub bounds: Bounds,
    pub(super) layout: Layout,
    pub stream: SplitMix64,
}

impl Plan {
    #[inline]
    pub(super) fn case(&self, index: u64) -> Draw<'_> {
        let mut case = Draw { bounds: &self.bounds, index, piles: 0, stream: self.stream.fork(index) };
        case.piles = self.layout.fixed_len().map_or_else(|| (self.profile.length)(&case), |piles| piles as u64);
        case
    }

    /// The file's cases, in memory.
    pub fn cases(&self) -> Test {
        let piles = |case: Draw<'_>| (0..case.piles).map(|place| (self.profile.pile)(&case, place)).collect();
        (0..self.bounds.cases).map(|index| piles(self.case(index))).collect()
    }

    pub fn new(game: &Game, profile: &'static Profile, options: GeneratorOptions<'_>) -> Outcome<Self> {
        if !options.settings.is_empty() {
            return Err(Failure::unable("--set is for scripts: with a game, use --cases, --max-n and --max-value"));
        }
        if options.shape.is_some() {
            return Err(Failure::unable("--shape is for scripts: with a game, use --profile"));
        }
        let limits = &game.limits;
        let refuse = |reason: String| Err(unable!("{} --profile {}: {reason}", game.name, profile.name));
        let fixed = limits.layout.fixed_len().map(|piles| piles as u64);
        if let (Some(piles), Some(_)) = (fixed, options.max_n) {
            return refuse(format!("--max-n does not apply, since every case has {piles} numbers"));
        }
        let max_n = fixed.or(options.max_n).unwrap_or_else(|| {
            let room = match (profile.cases, options.cases, options.size) {
                (Cases::Fill, Some(cases), _) => limits.max_sum_n / cases.max(1),
                // With fewer cases than this, the profile itself divides the sum of N among them.
                (Cases::Most, Some(cases), _) if cases > limits.max_sum_n => 0,
                // Small enough that the file has several cases.
                (Cases::Fill | Cases::Most, _, Some(size)) => size / 50,
                _ => u64::MAX,
            };
            profile.max_n.unwrap_or(limits.max_n).min(room.max(LEAST_DEFAULT_N))
        });
        let max_value = options.max_value.or(profile.max_value).unwrap_or(limits.max_value);
        if !(profile.needs_n..=MAX_PILES).contains(&max_n) {
            return refuse(format!("--max-n must be from {} to {MAX_PILES}", profile.needs_n));
        }
        if max_value < profile.needs_value {
            return refuse(format!("--max-value must be at least {}", profile.needs_value));
        }

        let cases = match (options.cases, profile.cases) {
            (Some(cases), Cases::One) if cases != 1 => {
                return refuse("it makes one case: use --size or --max-n".to_owned());
            }
            (Some(0), _) => return refuse("--cases must be at least 1".to_owned()),
            (Some(cases), _) => cases,
            (_, Cases::One) => 1,
            (_, Cases::Most) if max_n <= limits.max_n || options.size.is_some() => limits.max_cases,
            (_, Cases::Fill | Cases::Most) => (limits.max_sum_n / max_n).clamp(1, limits.max_cases),
            (_, Cases::Every(count)) => match count(max_n, max_value).filter(|&count| count < 1 << 40) {
                None if options.size.is_none() => {
                    return refuse("there are too many cases: lower --max-n or --max-value".to_owned());
                }
                count => count.unwrap_or(1),
            },
        };
        let keeps_total = options.size.is_none() && max_n <= limits.max_n && cases <= limits.max_sum_n;
        let bounds = Bounds { cases, max_n, max_value, max_sum_n: keeps_total.then_some(limits.max_sum_n) };
        let mut plan = Self { profile, bounds, layout: limits.layout, stream: SplitMix64(options.seed).fork(0) };

        match (options.size, profile.cases) {
            (None, _) => {}
            (Some(0..4), _) => return refuse("--size is too small for even one case".to_owned()),
            (Some(size), Cases::One) => {
                let piles = piles_for(plan, size);
                let most = options.max_n.unwrap_or(MAX_PILES);
                if piles > most {
                    return refuse(format!("one case of that size needs about {piles} piles, but N stops at {most}"));
                }
                plan.bounds.max_n = piles;
            }
            (Some(size), _) => plan.bounds.cases = cases_for(&plan, size),
        }
        Ok(plan)
    }
}

/// The size of the first cases is estimated from many piles, since a file of few cases has no average to rely on.
const CLOSELY_MEASURED: u64 = 512;
const CLOSE_SAMPLE: u64 = 4096;
const ROUGH_SAMPLE: u64 = 16;
/// Only this many cases are measured. Later ones are assumed to be like them.
const MEASURED: u64 = 1 << 16;

fn width(value: u64) -> u64 {
    u64::from(value.ilog10()) + 2
}

/// The bytes of a case, from at most `sample` of its piles.
fn case_bytes(plan: &Plan, case: &Draw<'_>, sample: u64) -> u64 {
    let sample = sample.min(case.piles);
    let mut random = case.stream.fork(u64::MAX);
    // One pile from each stretch, so that neither a trend nor a period misleads.
    let widths = (0..sample).map(|stretch| {
        let start = stretch * case.piles / sample;
        let end = (stretch + 1) * case.piles / sample;
        width((plan.profile.pile)(case, start + random.up_to(end - start) - 1))
    });
    widths.sum::<u64>() * case.piles / sample + plan.layout.header(case.piles).map_or(0, width)
}

/// The number of cases that comes nearest to `size` bytes. `T` comes first, so it must be known beforehand. Only
/// integers are used, so every machine comes to the same count.
pub fn cases_for(plan: &Plan, size: u64) -> u64 {
    let mut bytes = 0;
    for index in 0..MEASURED {
        let more =
            case_bytes(plan, &plan.case(index), if index < CLOSELY_MEASURED { CLOSE_SAMPLE } else { ROUGH_SAMPLE });
        if width(index + 1) + bytes + more / 2 >= size {
            return index.max(1);
        }
        bytes += more;
    }
    // Enumerated cases grow along the file, so the rest is sampled across its estimated length.
    let mut rest = (u128::from(size.saturating_sub(bytes)) * u128::from(MEASURED) / u128::from(bytes)) as u64;
    for _ in 0..3 {
        let mut random = plan.case(0).stream.fork(u64::MAX);
        let sampled =
            (0..MEASURED).map(|_| case_bytes(plan, &plan.case(MEASURED + random.up_to(rest) - 1), ROUGH_SAMPLE));
        let estimate =
            (u128::from(size.saturating_sub(bytes)) * u128::from(MEASURED) / u128::from(sampled.sum::<u64>())) as u64;
        if std::mem::replace(&mut rest, estimate).abs_diff(estimate) <= estimate / 200 {
            break;
        }
    }
    MEASURED + rest
}

/// The number of piles with which a single case comes to `size` bytes.
pub fn piles_for(mut plan: Plan, size: u64) -> u64 {
    plan.bounds.max_n = (size / 8).clamp(1, MEASURED);
    let bytes = case_bytes(&plan, &plan.case(0), MEASURED);
    ((u128::from(size) * u128::from(plan.bounds.max_n) / u128::from(bytes)) as u64).max(1)
}

/// Roughly how long the file is.
pub fn estimate(plan: &Plan) -> u64 {
    let cases = plan.bounds.cases;
    let mut random = plan.case(0).stream;
    let sample = cases.min(1024);
    let index = |step: u64| if sample == cases { step } else { random.up_to(cases) - 1 };
    let bytes: u64 = (0..sample).map(index).map(|index| case_bytes(plan, &plan.case(index), 16_384 / sample)).sum();
    (bytes as f64 * cases as f64 / sample as f64) as u64
}
