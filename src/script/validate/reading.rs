//! The operations that take columns out of a chunk's tokens, and check them.

use std::ops::Range;

use super::layout::{ReadOp, ReadPlan};
use super::tokens::Tokens;
use crate::engine::Kernel;
use crate::engine::scan::Bits;
use crate::engine::scan::spans::{Decimals, bytes_of, have_only, read_numbers, short_word, short_words, span};
use crate::script::columns::{Batch, Id, Kind, Op, ROOT, Word};
use crate::script::language::{Prefix, ReadKind, Regex};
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
        let Some(step) = self.step else {
            let Some(last) = list.len().checked_sub(N) else { return false };
            for (out, place) in out.iter_mut().zip(self.column) {
                let place = place.wrapping_add(self.offset) as usize;
                if place > last {
                    return false;
                }
                *out = read(list[place..].first_chunk().expect("it is not past the last"));
            }
            return true;
        };
        let Some(list) = list.get(self.first()..).and_then(|list| list.get(..(out.len() - 1) * step + N)) else {
            return false;
        };
        if step == 1 {
            out.iter_mut().zip(list.array_windows()).for_each(|(out, entries)| *out = read(entries));
        } else {
            for (lane, out) in out.iter_mut().enumerate() {
                *out = read(list[lane * step..].first_chunk().expect("it is not past the last"));
            }
        }
        true
    }

    /// Whether all are before `end`, and have their bits set.
    #[inline(always)]
    fn all_have(self, bits: &Bits, end: usize) -> bool {
        let Some(step) = self.step.filter(|&step| step <= Bits::WINDOW) else {
            let [least, most] = least_and_most(self.column).map(|place| place.wrapping_add(self.offset) as usize);
            let bit = |&place: &i64| bits.window((place + self.offset) as usize);
            return least <= most && most < end && self.column.iter().map(bit).fold(1, |all, bit| all & bit) == 1;
        };
        let period = Bits::WINDOW / step * step;
        let pattern = (0..period).step_by(step).fold(0u64, |pattern, bit| pattern | 1 << bit);
        let len = (self.column.len() - 1) * step + 1;
        let missing = |at: usize| !bits.window(self.first() + at) & pattern & ((1 << period.min(len - at)) - 1);
        self.first().saturating_add(len) <= end && (0..len).step_by(period).fold(0, |any, at| any | missing(at)) == 0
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
            found += room.iter().filter(|&&own| own == wanted).count();
        }
        return found == spans.len();
    }
    let mut cache = None;
    spans.iter().map(|&span| bytes_of(span)).all(|word| {
        regex.find_word(&text[word.start..]) == Some(word.len())
            || regex.find(&text[word.clone()], true, &mut cache) == Prefix::Found(word.len())
    })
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

    #[inline(always)]
    fn take(&self, batch: &Batch<'_>, op: ReadOp, operand: Id, out: &mut [i64]) -> bool {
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
            (ReadOp::Newline(offset), _) => places(offset).all_have(tokens.ends_line(), self.places.end),
            (ReadOp::LineAt(offset), _) => out.iter_mut().zip(column).all(|(out, place)| {
                tokens.line_at(place.wrapping_add(offset) as usize).map(|line| *out = line as i64).is_some()
            }),
            (ReadOp::LineStart, _) => places(0).gather(tokens.line_starts(), out, |&[start]| start.into()),
            (ReadOp::RoundEnd(lines, _), _) => places(lines).gather(tokens.line_starts(), out, |&[start]| start.into()),
            (ReadOp::RoundStart | ReadOp::Admit(_), _) => unreachable!("they take no places"),
        }
    }

    /// A place before the batch fails, so every word has its lead-in.
    #[inline(always)]
    fn spans(&self, places: Places<'_>, out: &mut [i64]) -> bool {
        let starts = &self.tokens.starts().expect("the words were scanned")[self.places.start..];
        let places = Places { offset: places.offset - self.places.start as i64, ..places };
        places.gather(starts, out, |&[start, next]| span(start as usize, next.wrapping_sub(start + 1) as usize))
    }

    #[inline(always)]
    fn numbers(&self, batch: &Batch<'_>, places: Places<'_>, decimals: Decimals, out: &mut [i64]) -> bool {
        let len = places.column.len();
        self.spans(places, out) && {
            let first = out[0];
            out[len..].fill(first);
            read_numbers(batch.kernel, self.text, decimals, &mut out[..len.next_multiple_of(4)])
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
        let mut is_within = true;
        let mut reached = [false; 2];
        if let ([low], [high]) = (lows, highs) {
            is_within = *low <= least && most <= *high;
            reached = [*low == least, *high == most];
        } else {
            for ((value, low), high) in values.iter().zip(lows).zip(highs) {
                is_within &= (low <= value) & (value <= high);
                reached = [reached[0] | (value == low), reached[1] | (value == high)];
            }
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
