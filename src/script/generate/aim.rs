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

    /// The part of a range that this aim draws from, widened to at least `width` values if the range has so many.
    #[inline(always)]
    pub fn window(self, bounds: [i64; 2], width: u64) -> [i64; 2] {
        let [low, high] = bounds;
        let (mark, reach) = match self {
            Self::Small => (0, Self::SMALL),
            Self::Least => (low, 0),
            Self::Most => (high, 0),
            Self::At(mark) => (mark, 0),
            Self::Near(reach) => (0, reach),
            Self::Uniform | Self::Edges | Self::AnyScale | Self::Among { .. } => return bounds,
        };
        let mark = mark.clamp(low, high);
        let least = mark.saturating_sub(reach).max(low);
        let most = mark.saturating_add(reach).max(least.saturating_add_unsigned(width - 1)).min(high);
        [least.min(most.saturating_sub_unsigned(width - 1)).max(low), most]
    }
}

/// The upper end that an unbounded length is given.
pub const OPEN: i128 = u32::MAX as i128;
/// How much longer than its shortest a word of unbounded length may be, unless a count says otherwise.
pub const OPEN_SPAN: i128 = 20;

/// The decimals of a float whose script leaves them open, and the most that are ever drawn.
const USUAL_DECIMALS: u32 = 6;
pub const MOST_DECIMALS: u32 = 30;

/// How many decimals to draw for a float that may have up to `most`, after so many failures.
pub fn usual_decimals(aim: Aim, most: u32, failures: u32) -> u32 {
    match aim {
        Aim::Near(..=2) => failures,
        Aim::Small | Aim::Near(..=20) => 1 + failures,
        _ if most <= MOST_DECIMALS => most,
        _ => USUAL_DECIMALS,
    }
}
