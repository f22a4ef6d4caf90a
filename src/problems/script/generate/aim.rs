//! Where in its range a value is drawn.

use crate::engine::math::SplitMix64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Uniform,
    Small,
    Least,
    Most,
    Edges,
    /// As close to this as the range allows.
    At(i64),
}

/// From `low` to `high`, which are less than 2^126 apart.
#[inline(always)]
pub fn between(random: &mut SplitMix64, low: i128, high: i128) -> i128 {
    let (span, drawn) = ((high - low) as u128 + 1, u128::from(random.draw()));
    low + if span <= 1 << 64 { (drawn * span) >> 64 } else { (drawn << 64 | u128::from(random.draw())) % span } as i128
}

impl Aim {
    /// How far from zero a small value is.
    pub const SMALL: i64 = 10;

    /// `slack` lets it stray so far from its mark, and `unit` is what stands for 1.
    #[inline(always)]
    pub fn draw(self, random: &mut SplitMix64, [low, high]: [i128; 2], slack: i128, unit: i128) -> i128 {
        let (mark, reach) = match self {
            Self::Uniform => return between(random, low, high),
            Self::Small => (0, i128::from(Self::SMALL) * unit + slack),
            Self::Least => (low, slack),
            Self::Most => (high, slack),
            Self::Edges => (random.pick(&[low, low, low + 1, high, high, high - 1, -unit, 0, unit]), slack),
            Self::At(mark) => (mark.into(), slack),
        };
        let mark = mark.max(low).min(high);
        between(random, low.max(mark - reach), high.min(mark + reach))
    }
}
