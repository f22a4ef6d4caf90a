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
    /// Near zero, with a new order of magnitude for each draw.
    AnyScale,
    /// One of `count` values, which are spread over the range.
    Among {
        seed: u32,
        count: u32,
    },
}

/// The aims of one read, where they differ from that of the whole test.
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

/// Draws uniformly from `low` to `high`, which are less than 2^126 apart.
#[inline(always)]
pub fn between(random: &mut SplitMix64, low: i128, high: i128) -> i128 {
    let span = (high - low) as u128 + 1;
    let drawn = u128::from(random.draw());
    low + if span <= 1 << 64 { (drawn * span) >> 64 } else { (drawn << 64 | u128::from(random.draw())) % span } as i128
}

impl Aim {
    /// How far from zero a small value is.
    pub const SMALL: i64 = 10;

    /// Draws a value from `low` to `high`. It may be up to `slack` away from the target. `unit` stands for 1: it is 100
    /// for a float with two decimals.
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

/// The upper end that an unbounded length is given.
pub const OPEN: i128 = u32::MAX as i128;
