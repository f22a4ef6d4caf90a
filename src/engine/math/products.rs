//! Computing factorials and their inverses in vectors.
//!
//! Each entry depends on its neighbour, so a block of the table is cut into runs that advance together, one in each
//! lane. The factors are in Montgomery's form, which leaves the products in the ordinary one.

use std::array::from_fn;

use super::modular::{MODULUS, inverse, mul};
use crate::engine::lanes::{Kernel, NumberLanes, with_number_lanes};
use crate::host::Pool;

/// Four vectors hide the time that a multiplication takes.
const RUNS: usize = 4 * 8;
/// Eight steps of all the runs are stored together.
const TILE: usize = 8 * RUNS;
/// The length of a run is not a power of two, so that the runs don't compete for the same cache sets.
pub const BLOCK: usize = RUNS * (2048 + 16);
/// From this many new entries on, idle threads help to build them.
pub const PARALLEL_FROM: usize = 1 << 18;

/// 1 in Montgomery's form.
const ONE: u32 = ((1 << 32) % MODULUS as u64) as u32;
/// −1 / MODULUS, modulo 2^32.
const NEGATED_INVERSE: u32 = MODULUS.wrapping_pow(u32::MAX / 2).wrapping_neg();

/// Fills `room` with the factorials that come after the `known` ones.
pub fn fill_factorials(kernel: Kernel, known: &[u32], room: &mut [u32], pool: Option<&Pool>) {
    let (tiled, rest) = room.split_at_mut(room.len() / TILE * TILE);
    let end = known.len() + tiled.len();
    let mut running = known.last().map_or(1, |&last| last);
    // The factors of 0! and 1! are both 1, so a run cannot start at 0.
    if known.is_empty() && !tiled.is_empty() {
        let (zero, others) = room.split_at_mut(1);
        zero[0] = 1;
        return fill_factorials(kernel, zero, others, pool);
    }
    let firsts = |block: usize, len: usize| from_fn(|run| (known.len() + block * BLOCK + run * len / RUNS) as u32);
    let mut before = each_block(tiled, pool, |block, entries| {
        advance(kernel, [1; RUNS], firsts(block, entries.len()), Direction::Up, Runs::Skip(entries.len() / RUNS))
    });
    for product in before.as_flattened_mut() {
        (*product, running) = (running, mul(running, *product));
    }
    each_block(tiled, pool, |block, entries| {
        advance(kernel, before[block], firsts(block, entries.len()), Direction::Up, Runs::Fill(entries))
    });
    for (entry, n) in rest.iter_mut().zip(end as u32..) {
        running = mul(running, n.max(1));
        *entry = running;
    }
}

/// Fills `room` with the inverses of `factorials`, which start with that of `first`.
pub fn fill_inverses(kernel: Kernel, first: usize, factorials: &[u32], room: &mut [u32], pool: Option<&Pool>) {
    // 1/n! for the n that comes `place` after the first.
    let inverse_at = |place: usize| inverse(mul(factorials[place - 1], (first + place) as u32));
    let len = room.len();
    let (tiled, rest) = room.split_at_mut(len / TILE * TILE);
    each_block(tiled, pool, |block, entries| {
        let ends: [usize; RUNS] = from_fn(|run| block * BLOCK + (run + 1) * entries.len() / RUNS);
        advance(
            kernel,
            ends.map(inverse_at),
            ends.map(|end| (first + end) as u32),
            Direction::Down,
            Runs::Fill(entries),
        )
    });
    let mut running = inverse_at(len);
    for (entry, n) in rest.iter_mut().rev().zip((0..=(first + len) as u32).rev()) {
        running = mul(running, n);
        *entry = running;
    }
}

fn each_block(
    entries: &mut [u32],
    pool: Option<&Pool>,
    work: impl Fn(usize, &mut [u32]) -> [u32; RUNS] + Sync,
) -> Vec<[u32; RUNS]> {
    let pool = pool.filter(|_| entries.len() >= PARALLEL_FROM);
    let work: &(dyn Fn(_) -> _ + Sync) = &|(block, entries)| work(block, entries);
    let blocks = entries.chunks_mut(BLOCK).enumerate();
    match pool {
        Some(pool) => pool.map(blocks, work),
        None => blocks.map(work).collect(),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

enum Runs<'a> {
    /// Runs of this length, whose products are not kept.
    Skip(usize),
    Fill(&'a mut [u32]),
}

/// Multiplies each of `products` by one number after another, starting with its one of `factors`. Returns the last
/// products.
fn advance(
    kernel: Kernel,
    products: [u32; RUNS],
    factors: [u32; RUNS],
    direction: Direction,
    runs: Runs,
) -> [u32; RUNS] {
    let step = if direction == Direction::Up { ONE } else { MODULUS - ONE };
    let mut products: [[u32; 8]; 4] = bytemuck::cast(products);
    let mut factors: [[u32; 8]; 4] = bytemuck::cast(factors.map(|factor| mul(factor, ONE)));
    let (len, entries) = match runs {
        Runs::Skip(len) => (len, &mut [][..]),
        Runs::Fill(entries) => (entries.len() / RUNS, entries),
    };
    with_number_lanes!(kernel, |lanes| {
        let mut tile = [[[0; 8]; 8]; 4];
        for done in (0..len).step_by(8) {
            for row in 0..8 {
                for vector in 0..4 {
                    products[vector] = lanes.montgomery(products[vector], factors[vector], MODULUS, NEGATED_INVERSE);
                    factors[vector] = from_fn(|lane| reduced(factors[vector][lane] + step));
                    tile[vector][if direction == Direction::Up { row } else { 7 - row }] = products[vector];
                }
            }
            let at = if direction == Direction::Up { done } else { len - 8 - done };
            for (rows, eight_runs) in tile.iter().zip(entries.chunks_exact_mut(8 * len)) {
                for (run, column) in lanes.transpose(*rows).into_iter().enumerate() {
                    eight_runs[run * len + at..][..8].copy_from_slice(&column.map(reduced));
                }
            }
        }
    });
    bytemuck::cast::<_, [u32; RUNS]>(products).map(reduced)
}

/// Reduces a number that is below twice the modulus.
#[inline(always)]
fn reduced(value: u32) -> u32 {
    value.min(value.wrapping_sub(MODULUS))
}
