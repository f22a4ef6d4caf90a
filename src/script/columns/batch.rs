//! Running the operations of a plan on the rounds of one batch.

use std::hint::select_unpredictable;

use super::graph::{Graph, Id, Input, Op, ROOT};
use super::plan::{Kind, Store};
use crate::engine::Kernel;
use crate::engine::lanes::{NumberLanes, gather, with_number_lanes};
use crate::engine::scan::spans::{bytes_of, short_word, short_words};
use crate::script::language::{Array, BOXED, Operator, Relation, Subscript};

/// A value is spread over this many lanes at once, so that a short inner loop costs no branch. Each column has room for
/// that after its lanes.
const SPREAD: usize = 12;

/// The columns of a batch, in buffers that are reused.
#[derive(Debug, Default)]
pub struct Columns {
    cells: Vec<Vec<i64>>,
    /// For each frame, its number of lanes.
    lanes: Vec<usize>,
}

pub struct Batch<'a> {
    pub graph: &'a Graph,
    pub columns: &'a mut Columns,
    pub kernel: Kernel,
    pub rounds: usize,
    pub first_round: u64,
    pub first_word: usize,
    pub slots: &'a [i64],
    /// A frame with more lanes than this fails, so that a false count allocates nothing.
    pub most_lanes: usize,
}

/// Fills `out` from two columns. `work` gives the result, and a number that is negative if it failed.
#[inline(always)]
fn pairwise(out: &mut [i64], a: &[i64], b: &[i64], work: impl Fn(i64, i64) -> (i64, i64)) -> bool {
    let mut failures = 0;
    for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        let (result, failure) = work(a, b);
        *out = result;
        failures |= failure;
    }
    failures >= 0
}

/// Whether all fit an `i32`.
#[inline(always)]
fn are_narrow(values: &[i64]) -> bool {
    let mut any = 0;
    for value in values {
        any |= value.wrapping_add(1 << 31);
    }
    any >> 32 == 0
}

#[inline(always)]
fn arithmetic(out: &mut [i64], a: &[i64], operator: Operator, b: &[i64]) -> bool {
    let boxed = |result: i64| -i64::from(result == BOXED);
    match operator {
        Operator::Add => pairwise(out, a, b, |a, b| {
            let sum = a.wrapping_add(b);
            (sum, (sum ^ a) & (sum ^ b) | boxed(sum))
        }),
        Operator::Subtract => pairwise(out, a, b, |a, b| {
            let difference = a.wrapping_sub(b);
            (difference, (a ^ b) & (a ^ difference) | boxed(difference))
        }),
        // Vectors can multiply only 32 bits.
        Operator::Multiply if are_narrow(a) && are_narrow(b) => {
            pairwise(out, a, b, |a, b| (i64::from(a as i32) * i64::from(b as i32), 0))
        }
        _ => pairwise(out, a, b, |a, b| operator.on_small(a, b).map_or((0, -1), |result| (result, 0))),
    }
}

#[inline(always)]
fn compare(out: &mut [i64], a: &[i64], relation: Relation, b: &[i64]) -> bool {
    match relation {
        Relation::EQUAL => pairwise(out, a, b, |a, b| ((a == b).into(), 0)),
        Relation::UNEQUAL => pairwise(out, a, b, |a, b| ((a != b).into(), 0)),
        Relation::LESS => pairwise(out, a, b, |a, b| ((a < b).into(), 0)),
        Relation::GREATER => pairwise(out, a, b, |a, b| ((a > b).into(), 0)),
        Relation::AT_MOST => pairwise(out, a, b, |a, b| ((a <= b).into(), 0)),
        _ => pairwise(out, a, b, |a, b| ((a >= b).into(), 0)),
    }
}

/// `ends` says where the lanes of each of `values` end.
#[inline(always)]
fn spread(out: &mut [i64], values: &[i64], ends: &[i64], step: i64) {
    let steps: [i64; SPREAD] = std::array::from_fn(|lane| lane as i64 * step);
    let mut at = 0;
    for (&(mut value), &end) in values.iter().zip(ends) {
        loop {
            for (out, step) in out[at..][..SPREAD].iter_mut().zip(steps) {
                *out = value.wrapping_add(step);
            }
            at += SPREAD;
            if at >= end as usize {
                break;
            }
            value = value.wrapping_add(SPREAD as i64 * step);
        }
        at = end as usize;
    }
}

/// Packs the `values` whose test holds.
#[inline(always)]
fn keep_taken<L: NumberLanes>(lanes: L, out: &mut [i64], values: &[i64], tests: &[i64]) {
    let [(fours, rest), (fours_of_tests, rest_of_tests)] =
        [values, tests].map(|column| bytemuck::cast_slice::<_, u64>(column).as_chunks::<4>());
    let out: &mut [u64] = bytemuck::cast_slice_mut(out);
    let mut at = 0;
    for (&four, &tests) in fours.iter().zip(fours_of_tests) {
        let dropped = lanes.inside(tests, 0, 1);
        out[at..at + 4].copy_from_slice(&lanes.split(four, dropped));
        at += 4 - usize::from(dropped).count_ones() as usize;
    }
    for (&value, &test) in rest.iter().zip(rest_of_tests) {
        out[at] = value;
        at += usize::from(test != 0);
    }
}

#[inline(always)]
fn scan(out: &mut [i64], [keeps, adds]: [&[i64]; 2], firsts: &[i64], ends: &[i64]) -> bool {
    let mut has_overflowed = false;
    let mut start = 0;
    for (&(mut value), &end) in firsts.iter().zip(ends) {
        let lanes = std::mem::replace(&mut start, end as usize)..end as usize;
        for ((out, keeps), &adds) in out[lanes.clone()].iter_mut().zip(&keeps[lanes.clone()]).zip(&adds[lanes]) {
            *out = value;
            let (next, overflows) = (value & keeps.wrapping_neg()).overflowing_add(adds);
            value = next;
            has_overflowed |= overflows;
        }
    }
    !has_overflowed
}

impl Batch<'_> {
    #[inline(always)]
    pub fn lanes(&self, id: Id) -> usize {
        self.columns.lanes[self.graph[id].frame]
    }

    #[inline(always)]
    pub fn column(&self, id: Id) -> &[i64] {
        &self.columns.cells[id][..self.lanes(id)]
    }

    fn make_room(&mut self) {
        let Columns { cells, lanes } = &mut *self.columns;
        if cells.len() < self.graph.nodes.len() {
            cells.resize(self.graph.nodes.len(), Vec::new());
            lanes.resize(cells.len(), 0);
            lanes[ROOT] = 1;
        }
    }

    /// Gives a frame so many lanes, without running it.
    pub fn set_lanes(&mut self, frame: Id, lanes: usize) {
        self.make_room();
        self.columns.lanes[frame] = lanes;
    }

    /// Has `work` change a node's column, which it gets with room after the lanes.
    #[inline(always)]
    pub fn fill<T>(&mut self, id: Id, work: impl FnOnce(&Self, &mut [i64]) -> T) -> T {
        self.make_room();
        let Columns { cells, lanes } = &mut *self.columns;
        let len = lanes[self.graph[id].frame] + SPREAD;
        let mut out = std::mem::take(&mut cells[id]);
        out.resize(out.len().max(len), 0);
        let result = work(self, &mut out[..len]);
        self.columns.cells[id] = out;
        result
    }

    /// Runs an operation that needs only columns, and `text` for the words in them. Returns false if it fails.
    pub fn run(&mut self, id: Id, text: &[u8]) -> bool {
        let succeeded = self.fill(id, |batch, out| {
            batch.kernel.enable(
                #[inline(always)]
                || batch.compute(id, text, out),
            )
        });
        if matches!(self.graph[id].op, Op::Frame { .. }) {
            self.columns.lanes[id] = self.column(id).last().map_or(0, |&end| end as usize);
        }
        succeeded
    }

    #[inline(always)]
    fn compute(&self, id: Id, text: &[u8], padded: &mut [i64]) -> bool {
        let node = &self.graph[id];
        let out = &mut padded[..self.lanes(id)];
        let word = |span: i64| &text[bytes_of(span)];
        match node.op {
            Op::Constant(value) => out.fill(value),
            Op::Input(Input::Rounds) => out.fill(self.rounds as i64),
            Op::Input(Input::FirstRound) => out.fill(self.first_round as i64),
            Op::Input(Input::FirstWord) => out.fill(self.first_word as i64),
            Op::Input(Input::Slot(slot)) => out.fill(self.slots[slot]),
            Op::Arithmetic(operator, a, b) => return arithmetic(out, self.column(a), operator, self.column(b)),
            Op::Compare(relation, a, b) => return compare(out, self.column(a), relation, self.column(b)),
            Op::Select(test, a, b) => {
                for (((out, &test), &a), &b) in
                    out.iter_mut().zip(self.column(test)).zip(self.column(a)).zip(self.column(b))
                {
                    *out = select_unpredictable(test != 0, a, b);
                }
            }
            Op::Known(value, needed) => {
                let known = |value: i64, needed: i64| if value == BOXED { (0, -needed) } else { (value, 0) };
                return pairwise(out, self.column(value), self.column(needed), known);
            }
            Op::Require(test) => return self.column(test).iter().fold(1, |all, test| all & test) == 1,
            Op::Length(words) => {
                return pairwise(out, self.column(words), self.column(words), |span, _| ((span as u32).into(), 0));
            }
            Op::CompareWords(relation, a, b) => {
                let holds = |a: i64, b: i64| (relation.holds(word(a).cmp(word(b))).into(), 0);
                return pairwise(out, self.column(a), self.column(b), holds);
            }
            Op::CompareWith(relation, words, ref other) => compare_with(out, self.column(words), relation, other, text),
            Op::StartsWith(words, ref set) => {
                let mut members = [0; 256];
                set.iter().for_each(|&byte| members[usize::from(byte)] = 1);
                for (out, &span) in out.iter_mut().zip(self.column(words)) {
                    *out = members[usize::from(text[bytes_of(span).start])];
                }
            }
            Op::Frame { count, .. } => {
                let mut end = 0i64;
                let mut any = 0;
                for (out, &count) in out.iter_mut().zip(self.column(count)) {
                    end = end.wrapping_add(count);
                    *out = end;
                }
                for count in self.column(count) {
                    any |= count;
                }
                return any >> 32 == 0 && end as usize <= self.most_lanes;
            }
            Op::Spread { value, step: 0 } if self.graph[value].frame == ROOT => out.fill(self.column(value)[0]),
            Op::Spread { value, .. } if matches!(self.graph[node.frame].op, Op::Frame { is_branch: true, .. }) => {
                let tests = self.column(self.graph.count_of(node.frame));
                with_number_lanes!(self.kernel, |lanes| keep_taken(lanes, padded, self.column(value), tests));
            }
            Op::Spread { value, step } => spread(padded, self.column(value), self.column(node.frame), step),
            Op::Last { value, otherwise } => {
                let values = &self.columns.cells[value];
                let ends = self.column(self.graph[value].frame);
                // The lanes before the first that has a child take `otherwise`.
                let first = ends.partition_point(|&end| end == 0);
                assert!(
                    gather(values, &ends[first..], -1, &mut out[first..], |&[value]| value),
                    "a frame has its lanes"
                );
                // This is a loop of its own so that it becomes vectors, with no branch on the counts.
                let counts = self.column(self.graph.count_of(self.graph[value].frame));
                for ((out, &count), &otherwise) in out.iter_mut().zip(counts).zip(self.column(otherwise)) {
                    *out = select_unpredictable(count != 0, *out, otherwise);
                }
            }
            Op::Scan { keeps, adds, first } => {
                return scan(out, [self.column(keeps), self.column(adds)], self.column(first), self.column(node.frame));
            }
            Op::Load(..) | Op::InArray(..) | Op::Own(..) | Op::Refused(_) => unreachable!("the caller runs these"),
        }
        true
    }

    /// The subscript in one lane.
    #[inline(always)]
    pub fn subscript(&self, indices: &[Id], lane: usize) -> Subscript {
        let index = |place: usize| self.columns.cells[indices[place]][lane];
        if indices.len() == 1 { Subscript::One(index(0)) } else { Subscript::Two(index(0), index(1)) }
    }

    /// Sets the elements of a store, whose nodes have been run.
    pub fn store(&self, store: &Store, text: &[u8], array: &mut Array) {
        let values = self.column(store.value);
        if let (Kind::Integer, &[index]) = (store.kind, &store.subscript[..])
            && array.append_all(self.column(index), values)
        {
            return;
        }
        for (lane, &value) in values.iter().enumerate() {
            let subscript = self.subscript(&store.subscript, lane);
            let is_appended = match store.kind {
                Kind::Integer => array.append(&subscript, value),
                Kind::Text => array.append_string(&subscript, &text[bytes_of(value).start..], bytes_of(value).len()),
                Kind::Decimal(_) => false,
            };
            if !is_appended {
                array.set(&subscript, &store.kind.datum(value, text));
            }
        }
    }
}

#[inline(always)]
fn compare_with(out: &mut [i64], spans: &[i64], relation: Relation, other: &[u8], text: &[u8]) {
    if let (Some(wanted), Relation::EQUAL | Relation::UNEQUAL) = (short_word(other), relation) {
        // Keywords come at random, so there is no branch on whether this is the one.
        short_words(text, spans, bytemuck::cast_slice_mut(out));
        out.iter_mut().for_each(|word| *word = ((*word as u64 == wanted) == (relation == Relation::EQUAL)).into());
    } else {
        out.iter_mut()
            .zip(spans)
            .for_each(|(out, &span)| *out = relation.holds(text[bytes_of(span)].cmp(other)).into());
    }
}
