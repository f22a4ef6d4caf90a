//! Where in its range a value is drawn.

use crate::engine::SplitMix64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    Uniform,
    Small,
    Least,
    Most,
    Edges,
    /// As close to this as the range allows.
    At(i64),
    /// No further than this from zero, or from the bound nearest to it.
    Near(i64),
    /// The same, but each draw has its own order of magnitude.
    AnyScale,
    /// One of so many values, which may be anywhere.
    Among {
        seed: u32,
        count: u32,
    },
}

/// What one read aims at, where that is not what the whole test does.
#[derive(Debug, Clone, Copy, Default)]
pub struct SiteAims {
    /// A number, or the length of a word.
    pub amount: Option<Aim>,
    pub letters: Option<Aim>,
}

impl SiteAims {
    pub fn both(aim: Option<Aim>) -> Self {
        Self { amount: aim, letters: aim }
    }
}

/// From `low` to `high`, which are less than 2^126 apart.
#[inline(always)]
pub fn between(random: &mut SplitMix64, low: i128, high: i128) -> i128 {
    let span = (high - low) as u128 + 1;
    let drawn = u128::from(random.draw());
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
            Self::Near(reach) => (0, i128::from(reach).saturating_mul(unit).min(high - low) + slack),
            Self::AnyScale => (0, (1 << random.up_to(((high - low) | 2).ilog2().into())) + slack),
            Self::Among { seed, count } => {
                (between(&mut SplitMix64(seed.into()).fork(random.up_to(count.into())), low, high), slack)
            }
        };
        let mark = mark.max(low).min(high);
        between(random, low.max(mark - reach), high.min(mark + reach))
    }
}

/// The end of a range that has none, and how far such a range is used.
pub const OPEN: i128 = u32::MAX as i128;
