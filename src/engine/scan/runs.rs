//! Converting a strip whose numbers lie at even distances, as in columns or where nearly all have one length.
//!
//! Their places then need no list. Comparing the ends with those one *step* earlier shows where a run breaks:
//!
//! ```text
//! text      1 0 _ 1 1 _ 2 _ 1 2 _ 1 3 _
//! ends      0 0 1 0 0 1 0 1 0 0 1 0 0 1
//! breaks    0 0 1 0 0 0 0 1 1 0 0 0 0 0    with a step of 3
//! ```

use std::array::from_fn;

use super::places::{WIDEST_GAP, skipped_pairs, with_top_digits};
use super::strips::{BEHIND, BLOCKS, STRIP, Strip};
use super::survey::{SAMPLED_BLOCKS, Survey};
use crate::engine::lanes::{Number, Tails, TextLanes, keep_loop_scalar};

/// Numbers that lie closer together are quicker to convert where they stand.
const LEAST_STEP: u32 = 6;
/// A number of another length makes two breaks. The sampled blocks may have this many.
const MOST_SAMPLED_BREAKS: u32 = 2;
/// With breaks in more blocks than this, listing the places is as quick.
const MOST_BROKEN_BLOCKS: u32 = 5;

/// Stores the strip's numbers and returns their count. Returns `None` if the runs are short, or a number may be too
/// long for them.
#[inline(always)]
pub fn convert_runs<N: Number, L: TextLanes>(lanes: L, strip: &Strip, survey: &Survey, out: &mut [N]) -> Option<usize> {
    let ends = &survey.ends;
    let step = (ends[0] >> (ends[0].trailing_zeros() % 64) >> 1).trailing_zeros() + 1;
    if !(LEAST_STEP..64).contains(&step) {
        return None;
    }
    let breaks_in = |block: usize| ends[block] ^ (ends[block] << step | ends[block - 1] >> (64 - step));
    let mut sampled = 0;
    for block in 1..=SAMPLED_BLOCKS {
        sampled += breaks_in(block).count_ones();
    }
    if sampled > MOST_SAMPLED_BREAKS {
        return None;
    }
    let mut breaks = [ends[0] ^ ends[0] << step; BLOCKS];
    let mut is_broken = [1; BLOCKS];
    for block in 1..BLOCKS {
        breaks[block] = breaks_in(block);
        is_broken[block] = u8::from(breaks[block] != 0);
    }
    let broken = lanes.with_bit::<0>(&is_broken);
    let step = step as u16;
    let has_top = !N::IS_NARROW && step > WIDEST_GAP && survey.has_run::<17>();
    if broken.count_ones() > MOST_BROKEN_BLOCKS || has_top && !survey.all_fit(strip) {
        return None;
    }

    let mut count = 0;
    // The place after the latest end.
    let mut from = 0;
    while let Some(end) = first_bit(ends, u64::MAX, from) {
        let gap = (end + 1 - from) as u16;
        // This number may have top digits, which were looked for only if the step is wide.
        if !N::IS_NARROW && gap > WIDEST_GAP && step <= WIDEST_GAP {
            return None;
        }
        let stop = if gap == step { first_bit(&breaks, broken, end + 1).unwrap_or(STRIP) } else { end + 1 };
        let len = (stop - end).div_ceil(gap.into());
        let run = Run { strip, end, gap: gap.into(), len };
        let out = &mut out[count..];
        if N::IS_NARROW {
            let skipped = &[skipped_pairs::<0>(gap); 8];
            run.convert(
                bytemuck::cast_slice_mut(out),
                #[inline(always)]
                |texts| lanes.medium_numbers(Tails { texts, skipped }),
            );
        } else {
            let skipped = &[[skipped_pairs::<0>(gap); 4], [skipped_pairs::<16>(gap); 4]];
            let out = bytemuck::cast_slice_mut(out);
            match has_top {
                false => run.convert(
                    out,
                    #[inline(always)]
                    |texts| lanes.long_numbers(Tails { texts, skipped: &skipped[0] }),
                ),
                true => run.convert(
                    out,
                    #[inline(always)]
                    |texts| longest_numbers(lanes, texts, skipped),
                ),
            }
        }
        (count, from) = (count + len, end + 1 + (len - 1) * usize::from(gap));
    }
    Some(count)
}

/// The place of the first bit of `masks` from place `from` on. `blocks` has a bit for each mask that may have any.
#[inline(always)]
fn first_bit(masks: &[u64; BLOCKS], blocks: u64, from: usize) -> Option<usize> {
    let mut block = from / 64;
    let mut mask = masks.get(block)? & u64::MAX << (from % 64);
    while mask == 0 {
        block = (blocks & !1 << block).trailing_zeros() as usize;
        mask = *masks.get(block)?;
    }
    Some(64 * block + mask.trailing_zeros() as usize)
}

/// `len` numbers, which end at `end` and after each further `gap`.
struct Run<'a> {
    strip: &'a Strip<'a>,
    end: usize,
    gap: usize,
    len: usize,
}

impl<'a> Run<'a> {
    /// Stores them, and perhaps some extra ones. `convert` gets the `LEN` bytes that end with each of `LANES` numbers.
    #[inline(always)]
    fn convert<N, const LANES: usize, const LEN: usize>(
        self,
        out: &mut [N],
        convert: impl Fn([&'a [u8; LEN]; LANES]) -> [N; LANES],
    ) {
        let Self { strip, mut end, gap, len } = self;
        let (last, whole) = out.as_chunks_mut().0[..len.div_ceil(LANES)].split_last_mut().expect("a run has a number");
        for out in whole {
            keep_loop_scalar();
            strip.prefetch_at(end);
            // More numbers, or longer ones, tend to span two cache lines.
            if LANES > 4 || LEN > 16 {
                strip.prefetch_at(end + LANES / 2 * gap);
            }
            // One check of the bounds serves all the lanes.
            let text = &strip.bytes[BEHIND - LEN + end..][..(LANES - 1) * gap + LEN];
            *out = convert(from_fn(|lane| text[lane * gap..].first_chunk().expect("within the text")));
            end += LANES * gap;
        }
        *last = convert(from_fn(|lane| strip.ending_at((end + lane * gap) % STRIP)));
    }
}

/// The numbers that end with each of `texts`. `skipped` is for their last 16 bytes, and then for the first.
#[inline(always)]
fn longest_numbers<L: TextLanes>(lanes: L, texts: [&[u8; 32]; 4], skipped: &[[u8; 4]; 2]) -> [u64; 4] {
    let tails =
        |back: usize| Tails { texts: from_fn(|lane| &texts[lane].as_chunks().0[1 - back]), skipped: &skipped[back] };
    with_top_digits(lanes.long_numbers(tails(0)), lanes.long_numbers(tails(1)))
}
