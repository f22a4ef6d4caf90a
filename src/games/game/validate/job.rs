//! Validating a chunk with vector scans. Any chunk that may be illegal goes to [`rules`](super::rules).

use std::sync::{Arc, Mutex};
use std::task::Poll;

use super::rules::{Rules, Seen, Span};
use crate::engine::cases::{CaseCursor, CasePart, ChunkCases, WholeCases};
use crate::engine::input::Kept;
use crate::engine::lanes::Number;
use crate::engine::pipeline::{Job, JobContext, Turn};
use crate::engine::scan::{Bits, Numbers, scan_line_ends, scan_narrowest, with_width};
use crate::engine::{Error, Field, Kernel, Stats};
use crate::host::lock;

pub struct Validating<'a, T> {
    pub rules: Rules<'a>,
    pub kernel: Kernel,
    /// Whether the least and greatest values are found. Limits need that.
    pub measures: bool,
    /// Turns the measurements of a valid input into the job's outcome.
    pub report: &'a (dyn Fn(Measured) -> T + Sync),
}

#[derive(Clone)]
pub struct ValidateState {
    cursor: CaseCursor,
    /// The least and greatest values so far. All chunks of the input add to this, in any order.
    seen: Arc<Mutex<Seen>>,
}

impl ValidateState {
    fn record(&self, more: Seen) {
        let mut seen = lock(&self.seen);
        *seen = Seen { piles: seen.piles.join(more.piles), sizes: seen.sizes.join(more.sizes) };
    }
}

pub struct ValidateBuffers {
    /// Whether the chunk is only plain numbers, each with one space or line feed after it.
    tidy: bool,
    ends_line: Bits,
    numbers: Numbers,
    cases: ChunkCases,
    /// If `finish` has checking left to do: where the scan started, and the state there.
    pending: Option<(usize, ValidateState)>,
}

impl<T> Job for Validating<'_, T> {
    type Buffers = ValidateBuffers;
    type Scratch = ();
    type State = ValidateState;
    type Outcome = T;

    fn buffers(&self) -> ValidateBuffers {
        let cases = ChunkCases::new(self.rules.layout);
        ValidateBuffers { tidy: false, ends_line: Bits::default(), numbers: Numbers::default(), cases, pending: None }
    }

    fn start(&self) -> ValidateState {
        ValidateState { cursor: CaseCursor::new(self.rules.layout), seen: Arc::new(Mutex::new(Seen::NOTHING)) }
    }

    fn keeps(&self) -> Kept {
        if self.rules.layout.fixed_len().is_none() || self.measures { Kept::Numbers } else { Kept::Bits }
    }

    fn scan(&self, buffers: &mut ValidateBuffers, text: &[u8]) {
        buffers.tidy = scan_line_ends(self.kernel, text, &mut buffers.ends_line);
        if buffers.tidy && self.keeps() == Kept::Numbers {
            scan_narrowest(self.kernel, text, 1, &mut buffers.numbers);
            // The two scans disagree only if a mapped file changed between them.
            buffers.tidy = buffers.numbers.len() == buffers.ends_line.count();
        }
        if buffers.tidy {
            with_width!(buffers.numbers, |N| buffers.cases.prepare(buffers.numbers.values::<N>()));
        }
    }

    fn join(&self, buffers: &mut ValidateBuffers, state: &mut ValidateState, turn: &mut Turn<'_>) -> Result<(), Error> {
        let chunk = &mut turn.chunk;

        let mut start = 0;
        if state.cursor.expects() == Some(Field::CaseCount) && !chunk.text.is_empty() {
            let mut unused = Seen::NOTHING;
            start = self.rules.step(chunk, 0, &mut state.cursor, &mut unused)?;
            self.scan(buffers, &chunk.text[start..]);
        }
        if let Some(exit) = self.advance(buffers, state.cursor) {
            buffers.pending = Some((start, state.clone()));
            state.cursor = exit;
        } else {
            let seen = self.rules.walk(chunk, start, &mut state.cursor)?;
            state.record(seen);
        }
        state.cursor.check_ending(chunk)
    }

    fn finish(&self, buffers: &mut ValidateBuffers, context: JobContext<'_, ()>) -> Poll<Result<(), Error>> {
        let Some((start, mut entry)) = buffers.pending.take() else { return Poll::Ready(Ok(())) };
        let ValidateBuffers { ends_line, numbers, cases, .. } = buffers;
        let seen = self.kernel.enable(
            #[inline(always)]
            || {
                let are_right = lines_are_right(ends_line, cases);
                if are_right {
                    Some(with_width!(numbers, |N| self.measure(numbers.values::<N>(), cases)))
                } else {
                    None
                }
            },
        );
        let within = |seen: &Seen| {
            let limits = self.rules.limits;
            limits.is_none_or(|limits| seen.piles.most <= limits.max_n && seen.sizes.most <= limits.max_value)
        };
        let seen = seen.filter(within).map_or_else(|| self.rules.walk(context.chunk, start, &mut entry.cursor), Ok);
        Poll::Ready(seen.map(|seen| entry.record(seen)))
    }

    fn outcome(&self, ValidateState { cursor, seen }: ValidateState, stats: Stats) -> T {
        let seen = *lock(&seen);
        let measured = |span: Span| (self.measures && span != Span::EMPTY).then_some(span);
        (self.report)(Measured {
            bytes: stats.bytes,
            cases: cursor.done(),
            total_piles: cursor.total_piles(),
            piles: measured(seen.piles),
            sizes: measured(seen.sizes),
        })
    }
}

impl<T> Validating<'_, T> {
    /// Returns the cursor after the chunk, or `None` if the chunk may be illegal.
    fn advance(&self, buffers: &mut ValidateBuffers, mut cursor: CaseCursor) -> Option<CaseCursor> {
        let count = buffers.tidy.then(|| buffers.ends_line.count())?;
        let ValidateBuffers { numbers, cases, .. } = buffers;
        with_width!(numbers, |N| cursor.take_chunk(count, numbers.values::<N>(), cases)).ok()?;
        let within = self.rules.limits.is_none_or(|limits| cursor.total_piles() <= limits.max_sum_n);
        (within && cases.end == count).then_some(cursor)
    }

    #[inline(always)]
    fn measure<N: Number>(&self, numbers: &[N], cases: &ChunkCases) -> Seen {
        let mut seen = Seen::NOTHING;
        if self.measures {
            let span = |piles: &[N]| piles.iter().map(|pile| pile.wide()).fold(Span::EMPTY, Span::with);
            let mut from = 0;
            for header in cases.header_places() {
                seen.piles = seen.piles.with(numbers[header].wide());
                seen.sizes = seen.sizes.join(span(&numbers[from..header]));
                from = header + 1;
            }
            seen.sizes = seen.sizes.join(span(&numbers[from..]));
        }
        seen
    }
}

/// Whether lines end after each `N` and each case's last pile, and nowhere else.
#[inline(always)]
fn lines_are_right(ends_line: &Bits, cases: &ChunkCases) -> bool {
    let count = ends_line.count();
    match cases.whole() {
        WholeCases::Counted(lists) => {
            // A header ends a line, and so does the number before it.
            let both = |header: usize| ends_line.window(header.max(1) - 1) & 3 == 3 || header == 0 && ends_line.get(0);
            let mut right = cases.tail.as_ref().is_none_or(|tail| both(tail.places.start - 1));
            for headers in lists {
                right &= headers.iter().fold(true, |right, &header| right & both(header as usize));
            }
            let head_is_last = cases.head.as_ref().map(CasePart::is_last);
            let ends_with_case = count > 0 && head_is_last != Some(false) && cases.tail.is_none();
            let expected = 2 * (lists[0].len() + lists[1].len())
                + usize::from(head_is_last == Some(true))
                + usize::from(cases.tail.is_some());
            right && (!ends_with_case || ends_line.get(count - 1)) && ends_line.ones(0..count) == expected
        }
        WholeCases::Fixed { piles, .. } => {
            // The same pattern comes back in every window of whole cases.
            let width = Bits::WINDOW / piles * piles;
            let first_end = piles - 1 - cases.head.as_ref().map_or(0, |head| head.before as usize);
            let pattern = (first_end..width).step_by(piles).fold(0, |pattern, end| pattern | 1 << end);
            let differs = |at: usize| (ends_line.window(at) ^ pattern) & ((1 << width.min(count - at)) - 1);
            width > 0 && (0..count).step_by(width).fold(0, |wrong, at| wrong | differs(at)) == 0
        }
    }
}

/// What a valid file holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Measured {
    pub bytes: u64,
    /// `T`.
    pub cases: u64,
    /// The sum of `N`.
    pub total_piles: u64,
    /// `N`, if the cases have one and values were measured.
    pub piles: Option<Span>,
    /// The piles' sizes, if values were measured.
    pub sizes: Option<Span>,
}
