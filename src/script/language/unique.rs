//! `UNIQUE`: finding a repeat among the rows of some arrays.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::array::Array;
use super::value::{BOXED, Datum, SHORT_TEXT, padded};
use crate::engine::tally::{KEYS_A_PIECE, are_distinct};
use crate::host::Pool;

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
        // An integer is its own hash. The counting takes no zero, and no small integer is −2^63.
        if let ([(_, None)], Some(values)) = (columns, first.elements().all_small()) {
            return Vec::from_iter(values[rows].iter().map(|&value| (value ^ BOXED) as u64));
        }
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
        hashes.iter_mut().for_each(|hash| *hash |= 1);
        hashes
    };
    let len = first.len() + usize::from(bare);
    if are_distinct(len, &hashes, pool) {
        return None;
    }
    // Equal hashes only name the suspects. The values decide.
    let rows = || (0..len).step_by(KEYS_A_PIECE).flat_map(|start| hashes(start..len.min(start + KEYS_A_PIECE)));
    let mut sorted = Vec::from_iter(rows());
    sorted.sort_unstable();
    let repeated = HashSet::from_iter(sorted.array_windows().filter(|[a, b]| a == b).map(|[hash, _]| hash));
    let mut earlier = HashMap::default();
    let (row, twin) = rows()
        .enumerate()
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
