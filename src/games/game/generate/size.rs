//! How much makes a file of a given size. `T` comes first, so this must be known beforehand.
//!
//! Only integers are used, so every machine comes to the same count.

use super::plan::Plan;
use super::profile::Draw;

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

/// The number of cases that comes nearest to `size` bytes.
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
