//! The operations that take columns out of a chunk's tokens, and check them.

use std::ops::Range;

use super::layout::{ReadOp, ReadPlan};
use super::tokens::Tokens;
use crate::engine::Kernel;
use crate::engine::scan::words::{Decimals, bytes_of, have_only, read_numbers, span};
use crate::script::columns::{Batch, Id, Kind, Op, ROOT, Word, short_word};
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

/// Fills `out` from `places`. `find` gets each place plus `offset`, and gives `None` to fail.
#[inline(always)]
fn gather(out: &mut [i64], places: &[i64], offset: i64, find: impl Fn(usize) -> Option<i64>) -> bool {
    for (out, place) in out.iter_mut().zip(places) {
        let Some(found) = find(place.wrapping_add(offset) as usize) else { return false };
        *out = found;
    }
    true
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
        room.iter_mut().zip(spans).for_each(|(own, &span)| *own = short_word(text, span) as i64);
        let mut found = 0;
        for keyword in keywords {
            let wanted = short_word(keyword, keyword.len() as i64) as i64;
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
        if matches!(op, ReadOp::Newline(_)) {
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
        let places = batch.column(operand);
        let tokens = self.tokens;
        match (op, tokens.integers()) {
            (ReadOp::Integer(offset), Some(values)) => match batch.graph[operand].op {
                // The rounds of the loop itself are evenly spaced.
                Op::Spread { value, step: step @ 1.. } if batch.graph[value].frame == ROOT => {
                    let Some(values) = values.get(places[0].wrapping_add(offset) as usize..) else { return false };
                    let Some(values) = values.get(..=(places.len() - 1) * step as usize) else { return false };
                    match step {
                        1 => out[..values.len()].copy_from_slice(values),
                        _ => {
                            out.iter_mut().zip(values.iter().step_by(step as usize)).for_each(|(out, &own)| *out = own)
                        }
                    }
                    true
                }
                _ => gather(out, places, offset, |place| values.get(place).copied()),
            },
            (ReadOp::Integer(offset), None) => self.numbers(batch, places, offset, Decimals { least: 0, most: 0 }, out),
            (ReadOp::Decimal(offset, decimals), _) => self.numbers(batch, places, offset, decimals, out),
            (ReadOp::Span(offset), _) => self.spans(places, offset, out),
            (ReadOp::IsEmpty(_), Some(_)) => gather(out, places, 0, |_| Some(0)),
            (ReadOp::IsEmpty(offset), None) => {
                let are_found = self.spans(places, offset, out);
                out.iter_mut().for_each(|span| *span = (*span as u32 == 0).into());
                are_found
            }
            (ReadOp::Newline(offset), _) => {
                let [least, most] = least_and_most(places).map(|place| place.wrapping_add(offset) as usize);
                least <= most && most < self.places.end && {
                    let ends_line = tokens.ends_line();
                    places.iter().fold(1, |all, &place| all & ends_line.window((place + offset) as usize)) == 1
                }
            }
            (ReadOp::LineAt(offset), _) => gather(out, places, offset, |place| Some(tokens.line_at(place)? as i64)),
            (ReadOp::LineStart, _) => gather(out, places, 0, |line| Some((*tokens.line_starts().get(line)?).into())),
            (ReadOp::RoundStart | ReadOp::Admit(_), _) => unreachable!("they take no places"),
        }
    }

    #[inline(always)]
    fn spans(&self, places: &[i64], offset: i64, out: &mut [i64]) -> bool {
        let starts = &self.tokens.starts().expect("the words were scanned")[self.places.start..];
        gather(out, places, offset - self.places.start as i64, |place| {
            let &[start, next] = starts.get(place..)?.first_chunk()?;
            Some(span(start as usize, (next - start - 1) as usize))
        })
    }

    #[inline(always)]
    fn numbers(&self, batch: &Batch<'_>, places: &[i64], offset: i64, decimals: Decimals, out: &mut [i64]) -> bool {
        let len = places.len();
        self.spans(places, offset, out) && {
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
