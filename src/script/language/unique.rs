//! `UNIQUE`: finding a repeat among the rows of some arrays.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::array::Array;
use super::value::{Datum, SHORT_TEXT, padded};
use crate::host::Pool;
use crate::host::memory::Buffer;

/// The rows that a thread hashes at a time, and the most that are searched without being sorted into buckets.
const PIECE: usize = 1 << 15;
const BUCKET: usize = 1 << 13;

/// Evaluates `UNIQUE`, and says why it does not hold. Each column is a variable's elements, and its value without a
/// subscript.
pub fn first_repeat(columns: &[(&Array, Option<Datum>)], pool: Option<&Pool>) -> Option<String> {
    let first = columns[0].0;
    let bare = columns[0].1.is_some();
    let differ = || Some("they do not have the same subscripts".to_owned());
    // For each array whose subscripts are in another order than the first array's: where each of those subscripts is.
    let mut places: Vec<Option<Vec<usize>>> = Vec::with_capacity(columns.len());
    for (array, value) in columns {
        if array.len() != first.len() || value.is_some() != bare {
            return differ();
        }
        let own = (!array.is_in_step_with(first))
            .then(|| (0..first.len()).map(|at| array.find(&first.subscript(at))).collect());
        places.push(match own {
            Some(None) => return differ(),
            own => own.flatten(),
        });
    }
    let place = |column: usize, row: usize| places[column].as_ref().map_or(row, |places| places[row]);
    let cell = |column: usize, row: usize| match row < first.len() {
        true => columns[column].0.elements().get(place(column, row)),
        false => columns[column].1.clone(),
    };
    let tuple = |row: usize| (0..columns.len()).filter_map(move |column| cell(column, row)).map(Datum::canonical);

    let state = RandomState::default();
    let hashes = |rows: Range<usize>| {
        let mut hashes = vec![0; rows.len()];
        for (column, (array, _)) in columns.iter().enumerate() {
            if let Some(values) = array.elements().all_small().filter(|_| !bare && places[column].is_none()) {
                for (hash, &value) in hashes.iter_mut().zip(&values[rows.clone()]) {
                    *hash = state.hash_one((*hash, value));
                }
                continue;
            }
            for (row, hash) in rows.clone().zip(&mut hashes) {
                let mut hasher = state.build_hasher();
                hasher.write_u64(*hash);
                let packed = (row < first.len()).then(|| array.elements().packed(place(column, row))).flatten();
                if let Some((text, len)) = packed {
                    hash_string(text, len, &mut hasher);
                } else if let Some(value) = cell(column, row) {
                    match value.bytes() {
                        Some(text) => hash_string(text, text.len(), &mut hasher),
                        None => value.canonical().hash(&mut hasher),
                    }
                }
                *hash = hasher.finish();
            }
        }
        hashes
    };
    let len = first.len() + usize::from(bare);
    let repeated = match len {
        ..=BUCKET => repeats(&[&hashes(0..len)]),
        _ => repeats_among_many(len, &hashes, &pool.cloned().unwrap_or_else(Pool::alone)),
    };
    // Equal hashes only name the suspects. The values decide.
    let repeated = Some(HashSet::from_iter(repeated)).filter(|repeated| !repeated.is_empty())?;
    let rows = (0..len).step_by(PIECE).flat_map(|start| (start..).zip(hashes(start..len.min(start + PIECE))));
    let mut earlier = HashMap::default();
    let (row, twin) = rows
        .filter(|(_, hash)| repeated.contains(hash))
        .find_map(|(row, _)| Some((row, earlier.insert(Vec::from_iter(tuple(row)), row)?)))?;
    let name = |row: usize| if row < first.len() { first.subscript(row).to_string() } else { "[]".to_owned() };
    let values = Vec::from_iter(tuple(row).map(|value| value.to_string())).join(" ");
    Some(format!("{} and {} are both {values}", name(twin), name(row)))
}

#[inline(always)]
fn hash_string(text: &[u8], len: usize, hasher: &mut impl Hasher) {
    hasher.write_usize(len);
    match len {
        ..=SHORT_TEXT => padded(text, len).into_iter().for_each(|word| hasher.write_u64(word)),
        _ => hasher.write(&text[..len]),
    }
}

/// The hashes that come again in `parts`.
fn repeats(parts: &[&[u64]]) -> Vec<u64> {
    let len: usize = parts.iter().map(|part| part.len()).sum();
    // A first pass marks a bit for every hash. Only those whose bit was marked already, one in sixty, can be repeats.
    let mut marks = vec![0u64; len.div_ceil(2).next_power_of_two()];
    let mask = marks.len() - 1;
    let bit = |hash: u64| ((hash >> 6) as usize & mask, 1 << (hash % 64));
    let mut suspects = HashMap::default();
    for &hash in parts.iter().copied().flatten() {
        let (word, bit) = bit(hash);
        if marks[word] & bit != 0 {
            suspects.insert(hash, 0u64);
        }
        marks[word] |= bit;
    }
    if suspects.is_empty() {
        return Vec::new();
    }
    marks.fill(0);
    suspects.keys().map(|&hash| bit(hash)).for_each(|(word, bit)| marks[word] |= bit);
    for hash in parts.iter().copied().flatten() {
        let (word, bit) = bit(*hash);
        if marks[word] & bit != 0 {
            suspects.entry(*hash).and_modify(|count| *count += 1);
        }
    }
    suspects.into_iter().filter(|&(_, count)| count > 1).map(|(hash, _)| hash).collect()
}

/// The same for the hashes of `len` rows. Each piece is sorted into buckets by the top bits, so that every bucket can
/// be searched by any thread, and in its cache.
fn repeats_among_many(len: usize, hashes: &(impl Fn(Range<usize>) -> Vec<u64> + Sync), pool: &Pool) -> Vec<u64> {
    let bits = len.div_ceil(8 * BUCKET).next_power_of_two().ilog2().clamp(1, 9);
    let bucket = |hash: u64| (hash >> (64 - bits)) as usize;
    let mut sorted = Buffer::<u64>::zeroed(len);
    let starts = pool.map(sorted.chunks_mut(PIECE).enumerate(), |(piece, sorted)| {
        let hashes = hashes(piece * PIECE..piece * PIECE + sorted.len());
        let mut starts = vec![0; (1 << bits) + 1];
        hashes.iter().for_each(|&hash| starts[bucket(hash)] += 1);
        (1..starts.len()).for_each(|next| starts[next] += starts[next - 1]);
        for hash in hashes {
            starts[bucket(hash)] -= 1;
            sorted[starts[bucket(hash)]] = hash;
        }
        starts
    });
    let search = |bucket: usize| {
        let parts = sorted.chunks(PIECE).zip(&starts).map(|(piece, starts)| &piece[starts[bucket]..starts[bucket + 1]]);
        repeats(&Vec::from_iter(parts))
    };
    pool.map(0..1 << bits, search).concat()
}
