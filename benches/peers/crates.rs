//! What a Rust programmer would build from the best crates: memmap2, rayon, memchr, atoi_simd,
//! rustc-hash and itoa. It trusts the exact layout. `crates-peer ankgame|puppygm < FILE`

use std::cell::Cell;
use std::io::{self, Write};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

const P: u64 = 1_000_000_007;
const CHUNK: usize = 1 << 20;
/// Up to here sorting beats hashing, and from `HUGE` on one case gets all threads.
const SMALL: usize = 16;
const HUGE: usize = 1 << 21;

thread_local! {
    static BUFFERS: Cell<(Vec<u64>, FxHashMap<u64, u32>)> = Cell::default();
}

/// Takes one number and its separator.
#[inline(always)]
fn number(text: &mut &[u8]) -> u64 {
    let (value, len) = atoi_simd::parse_prefix_pos::<u64, false>(text).expect("a number");
    *text = &text[len + 1..];
    value
}

fn skip_line(text: &[u8]) -> &[u8] {
    &text[memchr::memchr(b'\n', text).map_or(text.len(), |end| end + 1)..]
}

fn cut_after(mut text: &[u8], separator: u8) -> Vec<&[u8]> {
    let mut chunks = Vec::new();
    while !text.is_empty() {
        let near = CHUNK.min(text.len() - 1);
        let end = memchr::memchr(separator, &text[near..]).map_or(text.len(), |at| near + at + 1);
        chunks.push(text.split_off(..end).expect("within the text"));
    }
    chunks
}

/// Chunks of whole cases: each has an even number of lines.
fn cut_into_cases(mut text: &[u8]) -> Vec<&[u8]> {
    let measure = |chunk: &&[u8]| (chunk.len(), memchr::memchr_iter(b'\n', chunk).count());
    let measured: Vec<(usize, usize)> = cut_after(text, b'\n').par_iter().map(measure).collect();
    let mut chunks = Vec::new();
    let mut lines = 0;
    let mut rest = text.len();
    for (len, more_lines) in measured {
        (lines, rest) = (lines + more_lines, rest - len);
        let after = &text[text.len().saturating_sub(rest)..];
        let after = if lines % 2 == 1 && after.len() == rest { skip_line(after) } else { after };
        chunks.push(text.split_off(..text.len() - after.len()).expect("within the text"));
    }
    chunks
}

struct Tables {
    fact: Vec<u32>,
    inv_fact: Vec<u32>,
}

impl Tables {
    fn new(largest: usize) -> Self {
        let mut fact = vec![1u32; largest + 1];
        let mut inv_fact = vec![1u32; largest + 1];
        (1..=largest).for_each(|n| fact[n] = (u64::from(fact[n - 1]) * n as u64 % P) as u32);
        let step = |power: u64, bit: u32| {
            power * power % P * if (P - 2) >> bit & 1 == 1 { fact[largest].into() } else { 1 } % P
        };
        inv_fact[largest] = (0..30).rev().fold(1, step) as u32;
        (1..=largest).rev().for_each(|n| inv_fact[n - 1] = (u64::from(inv_fact[n]) * n as u64 % P) as u32);
        Self { fact, inv_fact }
    }

    fn answer(&self, n: usize, counts: impl Iterator<Item = (u64, usize)>) -> u64 {
        let mut ones = 0;
        let mut weight = 1;
        for (size, count) in counts {
            if size == 1 {
                ones = count;
            } else if count > 1 {
                weight = weight * u64::from(self.inv_fact[count]) % P;
            }
        }
        if ones == n {
            return n as u64 % 2;
        }
        let term = |lead: usize| u64::from(self.fact[n - lead - 1]) * u64::from(self.inv_fact[ones - lead]) % P;
        (0..=ones).step_by(2).map(term).sum::<u64>() % P * weight % P * (n - ones) as u64 % P
    }
}

fn numbers(mut text: &[u8]) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || (!text.is_empty()).then(|| number(&mut text)))
}

fn ankgame(mut text: &[u8], tables: &Tables, piles: &mut Vec<u64>, counts: &mut FxHashMap<u64, u32>) -> Vec<u8> {
    let mut out = Vec::new();
    while !text.is_empty() {
        let n = number(&mut text) as usize;
        piles.clear();
        counts.clear();
        if n <= SMALL {
            piles.extend((0..n).map(|_| number(&mut text)));
            piles.sort_unstable();
        } else if n >= HUGE {
            let line = text.split_off(..text.len() - skip_line(text).len()).expect("within the text");
            piles.par_extend(cut_after(line, b' ').into_par_iter().flat_map_iter(numbers));
            piles.par_sort_unstable();
        } else {
            (0..n).for_each(|_| *counts.entry(number(&mut text)).or_default() += 1);
        }
        let answer = if piles.is_empty() {
            tables.answer(n, counts.iter().map(|(&size, &count)| (size, count as usize)))
        } else {
            tables.answer(n, piles.chunk_by(u64::eq).map(|run| (run[0], run.len())))
        };
        out.extend_from_slice(itoa::Buffer::new().format(answer).as_bytes());
        out.push(b'\n');
    }
    out
}

fn puppygm(mut text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    while !text.is_empty() {
        out.extend_from_slice([b"Tuzik\n", b"Vanka\n"][(number(&mut text) & number(&mut text) & 1) as usize]);
    }
    out
}

fn largest_case(mut text: &[u8]) -> u64 {
    let mut largest = 0;
    while !text.is_empty() {
        largest = largest.max(number(&mut text));
        text = skip_line(text);
    }
    largest
}

fn write_in_order(chunks: &[&[u8]], solve: impl Fn(&[&[u8]]) -> Vec<Vec<u8>>) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    chunks.chunks(16 * rayon::current_num_threads()).flat_map(solve).try_for_each(|answers| stdout.write_all(&answers))
}

fn main() -> io::Result<()> {
    // SAFETY: the benchmark leaves its input file alone.
    let map = unsafe { memmap2::Mmap::map(&io::stdin())? };
    let text = skip_line(&map);
    if std::env::args().nth(1).as_deref() == Some("puppygm") {
        return write_in_order(&cut_after(text, b'\n'), |batch| batch.par_iter().map(|chunk| puppygm(chunk)).collect());
    }
    let chunks = cut_into_cases(text);
    let tables = Tables::new(chunks.par_iter().map(|chunk| largest_case(chunk)).max().unwrap_or(0) as usize);
    let solve = |chunk: &&[u8]| {
        BUFFERS.with(|buffers| {
            // Taken out, because a thread may start another chunk while it waits within this one.
            let (mut piles, mut counts) = buffers.take();
            let answers = ankgame(chunk, &tables, &mut piles, &mut counts);
            buffers.set((piles, counts));
            answers
        })
    };
    write_in_order(&chunks, |batch| batch.par_iter().map(solve).collect())
}
