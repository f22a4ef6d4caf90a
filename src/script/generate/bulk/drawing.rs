//! The operations that draw columns.

use std::sync::Arc;

use crate::engine::SplitMix64;
use crate::engine::scan::spans::{bytes_of, span};
use crate::script::generate::aim::Aim;
use crate::script::generate::pattern::{Pattern, rising};
use crate::script::generate::template::{Template, append_letters};
use crate::script::language::Regex;
use crate::script::shapes::Permutation;

#[derive(Debug)]
pub enum DrawOp {
    /// A number between the two operands, or the first if it is the greater. `unit` stands for 1.
    Number {
        aim: Aim,
        unit: i64,
    },
    /// An element of a sorted list. The operands are its bounds, its place and the list's length.
    Rising {
        aim: Aim,
        is_strict: bool,
    },
    /// A number that no other round gets, not even when it is drawn again. The operand is the round.
    Distinct {
        order: Permutation,
        rounds: u64,
    },
    /// One of the values that a shape gives to a round.
    Shaped(Arc<Pattern>, usize),
    /// A word of these letters, as long as the operand says.
    Letters(Vec<u8>, Aim),
    /// One of these words, which stand before all letters that are drawn.
    Keyword(Vec<i64>),
    /// A word of about the operand's length, which may fail to match.
    Spelling(Template, Aim),
    Matches(Arc<Regex>),
}

impl DrawOp {
    /// Whether a second try can give something else.
    pub fn is_random(&self) -> bool {
        !matches!(self, Self::Shaped(..) | Self::Keyword(_) | Self::Matches(_))
    }

    /// The value in one lane. `attempt` counts the tries that have failed.
    #[inline(always)]
    fn in_lane(&self, operands: [i64; 4], attempt: u32, random: &mut SplitMix64, letters: &mut Vec<u8>) -> i64 {
        let [first, second, place, len] = operands;
        let start = letters.len();
        let relaxed = |aim: Aim| if attempt > 0 && matches!(aim, Aim::Least | Aim::Most) { Aim::Uniform } else { aim };
        match self {
            Self::Number { .. } | Self::Rising { .. } if first >= second => return first,
            Self::Number { aim: Aim::Uniform, .. } => return uniform(first, second, random.draw()),
            &Self::Number { aim, unit } => {
                let slack = match aim {
                    Aim::At(_) => 0,
                    // Going further would not give the least or the greatest value. The interpreter can.
                    Aim::Least | Aim::Most => attempt.min(1).into(),
                    _ => (1 << (attempt / 8).min(62)) - 1,
                };
                return aim.draw(random, [first.into(), second.into()], slack, unit.into()) as i64;
            }
            &Self::Rising { aim, is_strict } => {
                let window = aim.window([first, second], if is_strict { len as u64 } else { 1 });
                return rising(window, place as u64, len as u64, random.draw_quickly());
            }
            Self::Distinct { order, rounds } => {
                let turn = if attempt == 0 { 0 } else { u64::from(attempt) % (order.len / rounds) };
                return order.at(first as u64 + turn * rounds) as i64;
            }
            Self::Shaped(pattern, end) => return pattern.at(first as u64)[*end],
            Self::Keyword(spans) => return spans[first as usize],
            Self::Matches(regex) => return regex.matches(&letters[bytes_of(first)], &mut None).into(),
            Self::Letters(alphabet, aim) => append_letters(alphabet, first as usize, relaxed(*aim), random, letters),
            Self::Spelling(template, aim) => template.spell(first as usize, relaxed(*aim), random, letters),
        }
        span(start, letters.len() - start)
    }

    /// The same for every lane.
    #[inline(always)]
    pub fn fill(
        &self,
        out: &mut [i64],
        operands: [&[i64]; 4],
        attempt: u32,
        random: &mut SplitMix64,
        letters: &mut Vec<u8>,
    ) {
        match self {
            Self::Number { aim: Aim::Uniform, .. } => {
                let mut own = *random;
                for ((out, &low), &high) in out.iter_mut().zip(operands[0]).zip(operands[1]) {
                    *out = uniform(low, high.max(low), own.draw_quickly());
                }
                *random = own;
            }
            Self::Letters(alphabet, aim) if attempt == 0 => {
                let mut end = letters.len();
                for (out, &len) in out.iter_mut().zip(operands[0]) {
                    *out = span(end, len as usize);
                    end += len as usize;
                }
                append_letters(alphabet, end - letters.len(), *aim, random, letters);
            }
            Self::Rising { aim: Aim::Uniform, .. } => {
                let [lows, highs, places, lens] = operands;
                for ((((out, &low), &high), &place), &len) in out.iter_mut().zip(lows).zip(highs).zip(places).zip(lens)
                {
                    *out = rising([low, high.max(low)], place as u64, len as u64, random.draw_quickly());
                }
            }
            Self::Keyword(spans) => {
                out.iter_mut().zip(operands[0]).for_each(|(out, &chosen)| *out = spans[chosen as usize]);
            }
            _ => {
                for (lane, out) in out.iter_mut().enumerate() {
                    let [a, b, c, d] = operands;
                    *out = self.in_lane([a[lane], b[lane], c[lane], d[lane]], attempt, random, letters);
                }
            }
        }
    }
}

/// `low` is above −2^63, so the count of values has 64 bits.
#[inline(always)]
fn uniform(low: i64, high: i64, random: u64) -> i64 {
    let span = (high.wrapping_sub(low) as u64).wrapping_add(1);
    low.wrapping_add(((u128::from(random) * u128::from(span)) >> 64) as i64)
}
