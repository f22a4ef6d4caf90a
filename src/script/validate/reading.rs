//! The operations that take columns out of a chunk's tokens, and check them.

use std::ops::Range;

use super::layout::{ReadOp, ReadPlan};
use super::tokens::Tokens;
use crate::engine::Kernel;
use crate::engine::lanes::gather;
use crate::engine::scan::Bits;
use crate::engine::scan::decimals::{Decimals, Room, read_numbers};
use crate::engine::scan::spans::{bytes_of, have_only, short_word, short_words};
use crate::script::columns::{Batch, Id, Kind, Op, ROOT, Word};
use crate::script::language::{ReadKind, Regex};
use crate::script::machine::Extremes;

/// The text of one batch.
pub struct Reading<'a> {
    pub plan: &'a ReadPlan,
    pub text: &'a [u8],
    pub tokens: &'a Tokens,
    /// The places of its words. Only `MATCH` looks further, and then at the very next word.
    pub places: Range<usize>,
    pub round_starts: &'a [u32],
    /// How many line feeds have been checked.
    pub newlines: usize,
    pub room: &'a mut Room,
}

/// A column of places that is not empty, plus an offset. They come from counts that may be false, so they may be anywhere.
#[derive(Clone, Copy)]
struct Places<'a> {
    column: &'a [i64],
    offset: i64,
    /// Their distance, if they are evenly spaced.
    step: Option<usize>,
}

impl Places<'_> {
    #[inline(always)]
    fn first(self) -> usize {
        self.column[0].wrapping_add(self.offset) as usize
    }

    /// Fills `out` with what `read` makes of the entries of `list` from each place on. Fails if one is past its end.
    #[inline(always)]
    fn gather<T, const N: usize>(self, list: &[T], out: &mut [i64], read: impl Fn(&[T; N]) -> i64) -> bool {
        let out = &mut out[..self.column.len()];
        let Some(step) = self.step else { return gather(list, self.column, self.offset, out, read) };
        let Some(list) = list.get(self.first()..).and_then(|list| list.get(..(out.len() - 1) * step + N)) else {
            return false;
        };
        if step == 1 {
            for (out, entries) in out.iter_mut().zip(list.array_windows()) {
                *out = read(entries);
            }
        } else {
            let (fours, rest) = out.as_chunks_mut::<4>();
            let read_at =
                |list: &[T], lane: usize| read(list[lane * step..].first_chunk().expect("it is not past the last"));
            for (index, four) in fours.iter_mut().enumerate() {
                let own = &list[4 * index * step..][..3 * step + N];
                *four = [read_at(own, 0), read_at(own, 1), read_at(own, 2), read_at(own, 3)];
            }
            for (lane, out) in rest.iter_mut().enumerate() {
                *out = read_at(list, 4 * fours.len() + lane);
            }
        }
        true
    }
}

#[inline(always)]
fn least_and_most(values: &[i64]) -> [i64; 2] {
    let mut least = i64::MAX;
    let mut most = i64::MIN;
    for &value in values {
        least = least.min(value);
        most = most.max(value);
    }
    [least, most]
}

/// Whether the expression matches each of the words whole, apart from their lengths. `room` is as long as the column.
#[inline(always)]
fn all_match(kernel: Kernel, regex: &Regex, text: &[u8], spans: &[i64], room: &mut [i64]) -> bool {
    if let Some(ranges) = regex.ranges() {
        return have_only(kernel, text, spans, &ranges);
    } else if let Some(keywords) = regex.short_keywords() {
        let room: &mut [u64] = bytemuck::cast_slice_mut(room);
        short_words(text, spans, room);
        let mut found = 0;
        for wanted in keywords.into_iter().filter_map(short_word) {
            for &own in &*room {
                found += usize::from(own == wanted);
            }
        }
        return found == spans.len();
    }
    let mut cache = None;
    spans
        .iter()
        .map(|&span| bytes_of(span))
        .all(|word| regex.find_word(&text[word.start..]) == Some(word.len()) || regex.matches(&text[word], &mut cache))
}

impl Reading<'_> {
    /// Runs one of the plan's own operations. Returns false if it fails.
    pub fn run(&mut self, batch: &mut Batch<'_>, id: Id, extremes: &mut [Extremes]) -> bool {
        let Op::Own(op, ref operands) = batch.graph[id].op else { unreachable!("it is one of the reader's") };
        let op = self.plan.ops[op];
        if matches!(op, ReadOp::Newline(_) | ReadOp::RoundEnd(_, true)) {
            self.newlines += batch.lanes(id);
        }
        batch.fill(id, |batch, out| {
            batch.kernel.enable(
                #[inline(always)]
                || match op {
                    _ if batch.lanes(id) == 0 => true,
                    ReadOp::Admit(word) => self.admit(batch, &self.plan.plan.words[word], operands, out, extremes),
                    ReadOp::RoundStart => {
                        out.iter_mut().zip(self.round_starts).for_each(|(out, &start)| *out = start.into());
                        true
                    }
                    _ => self.take(batch, op, operands[0], out),
                },
            )
        })
    }

    /// Whether the line feeds that have been checked are all that the batch has.
    pub fn has_no_other_newlines(&self, kernel: Kernel) -> bool {
        kernel.enable(
            #[inline(always)]
            || self.tokens.ends_line().ones(self.places.clone()) == self.newlines,
        )
    }

    #[inline(always)]
    fn take(&mut self, batch: &Batch<'_>, op: ReadOp, operand: Id, out: &mut [i64]) -> bool {
        let step = match batch.graph[operand].op {
            Op::Spread { value, step: step @ 1.. } if batch.graph[value].frame == ROOT => Some(step as usize),
            _ => None,
        };
        let column = batch.column(operand);
        let places = |offset: i64| Places { column, offset, step };
        let tokens = self.tokens;
        match (op, tokens.integers()) {
            (ReadOp::Integer(offset), Some(values)) => places(offset).gather(values, out, |&[value]| value),
            (ReadOp::Integer(offset), None) => self.numbers(batch, places(offset), Decimals { least: 0, most: 0 }, out),
            (ReadOp::Decimal(offset, decimals), _) => self.numbers(batch, places(offset), decimals, out),
            (ReadOp::Span(offset), _) => self.spans(places(offset), out),
            (ReadOp::IsEmpty(offset), Some(values)) => places(offset).gather(values, out, |[_]| 0),
            (ReadOp::IsEmpty(offset), None) => {
                let are_found = self.spans(places(offset), out);
                out.iter_mut().for_each(|span| *span = (*span as u32 == 0).into());
                are_found
            }
            (ReadOp::Newline(offset), _) => self.all_end_lines(batch, operand, offset),
            (ReadOp::LineAt(offset), _) => out.iter_mut().zip(column).all(|(out, place)| {
                tokens.line_at(place.wrapping_add(offset) as usize).map(|line| *out = line as i64).is_some()
            }),
            (ReadOp::LineStart, _) => places(0).gather(tokens.line_starts(), out, |&[start]| start.into()),
            (ReadOp::RoundEnd(lines, _), _) => places(lines).gather(tokens.line_starts(), out, |&[start]| start.into()),
            (ReadOp::RoundStart | ReadOp::Admit(_), _) => unreachable!("they take no places"),
        }
    }

    /// Whether the words at `places`, plus `offset`, are in the batch and have a line feed after them.
    #[inline(always)]
    fn all_end_lines(&self, batch: &Batch<'_>, places: Id, offset: i64) -> bool {
        let bits = self.tokens.ends_line();
        let end = self.places.end;
        let mut missing = 0;
        let Op::Spread { value, step: step @ 1..=16 } = batch.graph[places].op else {
            for place in batch.column(places) {
                let place = place.wrapping_add(offset) as usize;
                if place >= end {
                    return false;
                }
                missing |= u64::from(!bits.get(place));
            }
            return missing == 0;
        };
        // The rounds of a loop are evenly spaced, so one pattern of bits checks many of them.
        let step = step as usize;
        let period = Bits::WINDOW / step * step;
        let mut pattern = 0u64;
        for round in 0..period / step {
            pattern |= 1 << (round * step);
        }
        let mut done = 0;
        for (first, &lanes) in batch.column(value).iter().zip(batch.column(batch.graph[places].frame)) {
            let first = first.wrapping_add(offset) as usize;
            let mut left = ((lanes - std::mem::replace(&mut done, lanes)) as usize * step).saturating_sub(step - 1);
            if left > 0 && first.saturating_add(left) > end {
                return false;
            }
            let mut at = first;
            while left > 0 {
                let len = period.min(left);
                missing |= !bits.window(at) & pattern & ((1 << len) - 1);
                at += len;
                left -= len;
            }
        }
        missing == 0
    }

    /// A place before the batch fails, so every word has its lead-in.
    #[inline(always)]
    fn spans(&self, places: Places<'_>, out: &mut [i64]) -> bool {
        let starts = &self.tokens.starts().expect("the words were scanned")[self.places.start..];
        let places = Places { offset: places.offset - self.places.start as i64, ..places };
        // The two starts are copied as one number, and become a span in vectors.
        let are_found = places.gather(starts, out, |&[start, next]| (u64::from(next) << 32 | u64::from(start)) as i64);
        for both in &mut out[..places.column.len()] {
            let end = (*both as u64 >> 32).wrapping_sub(1);
            *both = (end << 32 | u64::from((end as u32).wrapping_sub(*both as u32))) as i64;
        }
        are_found
    }

    #[inline(always)]
    fn numbers(&mut self, batch: &Batch<'_>, places: Places<'_>, decimals: Decimals, out: &mut [i64]) -> bool {
        let len = places.column.len();
        self.spans(places, out) && {
            let first = out[0];
            out[len..].fill(first);
            read_numbers(batch.kernel, self.text, decimals, &mut out[..len.next_multiple_of(4)], self.room)
        }
    }

    #[inline(always)]
    fn admit(&self, batch: &Batch<'_>, word: &Word, operands: &[Id], room: &mut [i64], seen: &mut [Extremes]) -> bool {
        let [mut values, lows, highs] = [0, 1, 2].map(|operand| batch.column(operands[operand]));
        if let ReadKind::Regex(Some(regex)) = &word.read.kind {
            let lengths = &mut room[..values.len()];
            if !all_match(batch.kernel, regex, self.text, values, lengths) {
                return false;
            }
            lengths.iter_mut().zip(values).for_each(|(length, &span)| *length = (span as u32).into());
            values = lengths;
        }
        let [least, most] = least_and_most(values);
        let is_within;
        let reached;
        if let ([low], [high]) = (lows, highs) {
            is_within = *low <= least && most <= *high;
            reached = [*low == least, *high == most];
        } else {
            // As numbers and not as flags, these stay in vectors.
            let [mut outside, mut at_low, mut at_high] = [0i64; 3];
            for ((value, low), high) in values.iter().zip(lows).zip(highs) {
                outside += i64::from(value < low) + i64::from(value > high);
                at_low += i64::from(value == low);
                at_high += i64::from(value == high);
            }
            is_within = outside == 0;
            reached = [at_low > 0, at_high > 0];
        }
        if is_within {
            let reached = [0, 1].map(|end| reached[end] && !word.bounds[end].is_clamped);
            let found = match word.kind {
                Kind::Decimal(_) => {
                    let other = Some([least, most].map(|value| word.kind.datum(value, &[])));
                    Extremes { other, reached, ..Extremes::NONE }
                }
                _ => Extremes { small: [least, most], other: None, reached },
            };
            seen[word.read.id].join(&found);
        }
        is_within
    }
}
