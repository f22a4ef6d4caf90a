//! Finding out whether any two of many keys are equal, by counting them as piles.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use super::{Partitioner, Repeats, Tally};
use crate::engine::lanes::{Kernel, with_number_lanes};
use crate::host::Pool;

/// Many keys are asked for in pieces of this length, which the fastest cache holds.
pub const KEYS_A_PIECE: usize = 1 << 12;
/// From this many keys on, all threads share them.
const SHARED_FROM: usize = 1 << 17;

thread_local! {
    /// Many short lists may follow each other, and setting up the tables takes longer than counting one.
    static TALLY: RefCell<Tally> = RefCell::default();
}

/// Returns true if the `len` keys are surely distinct. It also returns false if memory runs out. No key may be 0.
pub fn are_distinct(len: usize, keys: &(dyn Fn(Range<usize>) -> Vec<u64> + Sync), pool: Option<&Pool>) -> bool {
    let kernel = Kernel::best();
    let has_none = |repeats: &Repeats| repeats.ones < 2 && repeats.pairs == 0 && repeats.counts().is_empty();
    if len < SHARED_FROM {
        let keys = keys(0..len);
        return TALLY
            .with_borrow_mut(|tally| with_number_lanes!(kernel, |lanes| has_none(tally.count(lanes, &[&keys]))));
    }
    let pool = &pool.cloned().unwrap_or_else(Pool::alone);
    let partitioner = Partitioner::new(len as u64, pool.threads(), kernel, Arc::default());
    let share = len.div_ceil(pool.threads());
    let added = pool.map(0..pool.threads(), |worker| {
        let end = len.min((worker + 1) * share);
        let mut starts = (worker * share..end).step_by(KEYS_A_PIECE);
        starts.all(|start| partitioner.add(worker, start as u64, &keys(start..end.min(start + KEYS_A_PIECE))).is_ok())
    });
    !added.contains(&false) && !partitioner.count(pool, has_none).contains(&false)
}
