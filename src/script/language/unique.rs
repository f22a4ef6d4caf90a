//! `UNIQUE`: finding a repeat among the rows of some arrays.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::fast::RandomState;

use super::array::Array;
use super::value::{Datum, SHORT_TEXT, padded};

/// Evaluates `UNIQUE`, and says why it does not hold. Each column is a variable's elements, and its value without a
/// subscript.
pub fn first_repeat(columns: &[(&Array, Option<Datum>)]) -> Option<String> {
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

    let mut hashes = vec![0; first.len() + usize::from(bare)];
    let state = RandomState::default();
    for (column, (array, _)) in columns.iter().enumerate() {
        if let Some(values) = array.elements().all_small().filter(|_| !bare && places[column].is_none()) {
            hashes.iter_mut().zip(values).for_each(|(hash, &value)| *hash = state.hash_one((*hash, value)));
            continue;
        }
        for (row, hash) in hashes.iter_mut().enumerate() {
            let mut hasher = state.build_hasher();
            hasher.write_u64(*hash);
            if let Some((text, len)) =
                (row < first.len()).then(|| array.elements().packed(place(column, row))).flatten()
            {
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
    let mut earlier = HashMap::default();
    let (row, twin) =
        suspects(&hashes).into_iter().find_map(|row| Some((row, earlier.insert(Vec::from_iter(tuple(row)), row)?)))?;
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

/// The places, in order, of all `hashes` that occur twice, and of a few others.
///
/// Each pass marks a bit for every hash, and keeps the hashes whose bit was marked twice: about one in eight.
fn suspects(hashes: &[u64]) -> Vec<usize> {
    fn sift(places: impl ExactSizeIterator<Item = usize> + Clone, hashes: &[u64], turn: u32) -> Vec<usize> {
        let mut marks = vec![[0u32; 2]; places.len().div_ceil(4).max(2)];
        let count = marks.len() as u128;
        let mark = |place: usize| {
            let hash = hashes[place].rotate_left(turn).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (((u128::from(hash) * count) >> 64) as usize, 1 << (hash >> 20 & 31))
        };
        for (word, bit) in places.clone().map(mark) {
            let [once, twice] = &mut marks[word];
            (*once, *twice) = (*once | bit, *twice | *once & bit);
        }
        let mut kept = Vec::new();
        let mut len = 0;
        for place in places {
            if kept.len() == len {
                kept.resize(2 * len + 8, 0);
            }
            let (word, bit) = mark(place);
            kept[len] = place;
            len += usize::from(marks[word][1] & bit != 0);
        }
        kept.truncate(len);
        kept
    }
    let mut kept = sift(0..hashes.len(), hashes, 0);
    for turn in [21, 42, 11] {
        if !kept.is_empty() {
            kept = sift(kept.iter().copied(), hashes, turn);
        }
    }
    kept
}
