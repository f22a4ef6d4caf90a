//! From the options of `gen` to a [`Plan`]. These rules decide the bytes of a file, so they must not change.

use super::plan::Plan;
use super::profile::{Bounds, Cases, Profile};
use super::size;
use crate::engine::format::GeneratorOptions;
use crate::engine::{MAX_PILES, SplitMix64};
use crate::games::game::Game;
use crate::host::{Failure, Outcome};

/// However many cases there are, by default they may have this many piles.
const LEAST_DEFAULT_N: u64 = 10;

impl Plan {
    pub fn new(game: &Game, profile: &'static Profile, options: GeneratorOptions<'_>) -> Outcome<Self> {
        if !options.settings.is_empty() {
            return Err(Failure::unable("--set is for scripts: with a game, use --cases, --max-n and --max-value"));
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
                let piles = size::piles_for(plan, size);
                let most = options.max_n.unwrap_or(MAX_PILES);
                if piles > most {
                    return refuse(format!("one case of that size needs about {piles} piles, but N stops at {most}"));
                }
                plan.bounds.max_n = piles;
            }
            (Some(size), _) => plan.bounds.cases = size::cases_for(&plan, size),
        }
        Ok(plan)
    }
}
