//! The keys of neighbouring cases, in the narrowest lanes that hold their piles.

use super::{earlier, medium, tiny};
use crate::engine::{Batch, Kernel};

/// The most cases that get their keys together.
pub const STRIDE: usize = 256;
/// The key of a longer case is this mark, with the answer in the bits above it. All such keys go to one slot.
const SOLVED: u64 = 1 << 33;
/// The most numbers that become bytes. With a power of two, a place taken modulo this needs no bounds check.
const NUMBERS: usize = ((1 + earlier::MOST) * STRIDE).next_power_of_two();

type NumberBytes = [u8; NUMBERS + 128];

#[derive(Debug, Default)]
pub struct Keys(Vec<([u64; STRIDE], NumberBytes)>);

impl Keys {
    /// Returns a key for each case of `batch`, which has from 1 to [`STRIDE`] cases. `count` solves a case that is too
    /// long for a key.
    #[inline(never)]
    pub fn of(&mut self, kernel: Kernel, batch: Batch<'_>, mut count: impl FnMut(&[u64]) -> u32) -> &[u64] {
        if self.0.is_empty() {
            self.0 = bytemuck::zeroed_vec(1);
        }
        let (keys, bytes) = &mut self.0[0];
        let headers = batch.headers;
        let first = headers[0];
        let last = headers[headers.len() - 1];
        let len = (last - first) as usize + 1 + batch.piles(last).len();
        kernel.enable(
            #[inline(always)]
            |kernel| {
                let numbers = &batch.numbers[first as usize..];
                if len > (1 + earlier::MOST) * headers.len() || !narrow(kernel, numbers, len, bytes) {
                    let counts = &mut medium::Counts::default();
                    return each_case(
                        kernel,
                        batch,
                        keys,
                        &mut count,
                        #[inline(always)]
                        |header| medium::key(kernel, batch.start(header), counts),
                    );
                }
                let case = |header: u32| &bytes[(header - first) as usize % NUMBERS..];
                if batch.longest() <= tiny::MOST as u64 {
                    return tiny::keys_of_bytes(kernel, headers, case, keys);
                }
                each_case(
                    kernel,
                    batch,
                    keys,
                    &mut count,
                    #[inline(always)]
                    |header| medium::key_of_bytes(kernel, case(header).first_chunk().expect("the bytes are padded")),
                );
            },
        );
        &keys[..headers.len()]
    }
}

#[inline(always)]
fn each_case(
    kernel: Kernel,
    batch: Batch<'_>,
    keys: &mut [u64],
    count: &mut impl FnMut(&[u64]) -> u32,
    mut medium_key: impl FnMut(u32) -> u64,
) {
    for (key, &header) in keys.iter_mut().zip(batch.headers) {
        let start = batch.start(header);
        *key = match start[0] as usize {
            ..=tiny::MOST => tiny::key(kernel, start),
            len if len <= earlier::MOST => scramble(medium_key(header)),
            _ => SOLVED + 2 * SOLVED * u64::from(count(batch.piles(header))),
        };
    }
}

/// The answer, if `key` holds it.
pub fn answer_in(key: u64) -> Option<u32> {
    (key % (2 * SOLVED) == SOLVED).then_some((key / (2 * SOLVED)) as u32)
}

/// Spreads medium keys, which are below 2^62, over the low bits. They stay distinct, from each other and all others.
#[inline(always)]
fn scramble(key: u64) -> u64 {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) << 2 | 1).rotate_left(32)
}

/// Copies the first `len` of the padded `numbers` to `bytes`. False if one is too large.
#[inline(always)]
fn narrow(kernel: Kernel, numbers: &[u64], len: usize, bytes: &mut NumberBytes) -> bool {
    if numbers[..8].iter().any(|&number| number > 255) {
        return false;
    }
    let groups = numbers.as_chunks::<32>().0;
    let mut bits = [0; 4];
    for (bytes, group) in bytes.as_chunks_mut().0.iter_mut().zip(&groups[..len.div_ceil(32)]) {
        *bytes = kernel.to_bytes(*group);
        for four in group.as_chunks::<4>().0 {
            bits = std::array::from_fn(|lane| bits[lane] | four[lane]);
        }
    }
    bits.iter().all(|&bits| bits <= 255)
        && bytes[..len].iter().fold(0, |most, &byte| byte.max(most)) <= tiny::LARGEST_BYTE
}
