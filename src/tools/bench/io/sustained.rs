//! Finding where a drive's cache ends, from the speeds of the slices of one long write.

use serde::Serialize;

use crate::tools::bench::estimate::Estimate;
use crate::tools::bench::sample::Slice;

/// A drop must last for this many slices, or it may be only a stall.
const LASTING: usize = 5;
/// The speed must fall by this factor, and beyond the noise.
const STEEP: f64 = 1.5;

/// A lasting fall in speed. Speeds are in GB/s.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Slowdown {
    pub after_bytes: u64,
    pub before: Estimate,
    pub after: Estimate,
}

/// In GB/s.
pub fn speeds(slices: &[Slice]) -> Vec<f64> {
    slices.iter().map(|slice| slice.bytes as f64 / 1e9 / slice.time.as_secs_f64()).collect()
}

/// Of the places where the speed falls, this finds the one at which each side is most like its own median. Medians are
/// not moved by a few stalls.
pub fn slowdown(slices: &[Slice]) -> Option<Slowdown> {
    let speeds = speeds(slices);
    let level = |speeds: &[f64]| {
        let median = Estimate::of(speeds.iter().copied())?.doubting(speeds.len());
        Some((median, speeds.iter().map(|speed| (speed / median.value).ln().abs()).sum::<f64>()))
    };
    let falls = (1..=speeds.len().saturating_sub(LASTING)).filter_map(|place| {
        let (before, misfit_before) = level(&speeds[..place])?;
        let (after, misfit_after) = level(&speeds[place..])?;
        let after_bytes = slices[..place].iter().map(|slice| slice.bytes).sum();
        let is_steep = before.exceeds(after) && before.value > STEEP * after.value;
        // The first slice of a drop must be nearer to the slow speed than to the fast one. If it need not be, a short
        // stall at the end passes for a lasting drop, because the fast slices before it are counted as part of it.
        let begins_here = speeds[place] < (before.value * after.value).sqrt();
        (is_steep && begins_here).then_some((misfit_before + misfit_after, Slowdown { after_bytes, before, after }))
    });
    falls.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, slowdown)| slowdown)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Slices of 1 GB, each up to 15% off its speed.
    fn end_of_cache(seed: u64, speed: impl Fn(usize) -> f64) -> Option<u64> {
        let mut random = fastrand::Rng::with_seed(seed);
        let time = |place| Duration::from_secs_f64((0.85 + 0.3 * random.f64()) / speed(place));
        let slices = Vec::from_iter((0..64).map(time).map(|time| Slice { bytes: 1_000_000_000, time }));
        slowdown(&slices).map(|found| found.after_bytes / 1_000_000_000)
    }

    #[test]
    fn a_lasting_drop_is_found_at_its_place_among_stalls() {
        for end in [2, 9, 30, 59] {
            let speed = |place: usize| {
                if place >= end {
                    0.5
                } else if place % 13 == 5 {
                    0.2
                } else {
                    3.0
                }
            };
            assert_eq!(end_of_cache(end as u64, speed), Some(end as u64));
        }
    }

    #[test]
    fn noise_stalls_and_a_rise_are_no_end_of_a_cache() {
        for seed in 0..20 {
            assert_eq!(end_of_cache(seed, |_| 2.0), None);
            assert_eq!(end_of_cache(seed, |place| if (20..26).contains(&place) { 0.2 } else { 2.0 }), None);
            for stall in 60..64 {
                assert_eq!(end_of_cache(seed, |place| if place >= stall { 0.2 } else { 2.0 }), None);
            }
            assert_eq!(end_of_cache(seed, |place| if place < 30 { 0.5 } else { 2.0 }), None);
        }
    }
}
