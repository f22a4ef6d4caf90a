//! Legal tests that are kept, to make new ones by changing them.
//!
//! A *feature* is a behaviour that a test reaches: an edge or a comparison of a traced program, or a kind of answer. One
//! test is kept for each. Mistakes hide near rare behaviour, so the tests of rare features are changed most.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use crate::engine::SplitMix64;
use crate::judge::{LONGEST_SERVED, words};

/// The most tests that are kept just for being recent, and the most features.
const MOST_RECENT: usize = 256;
const MOST_FEATURES: usize = 1 << 16;
/// A feature that has come no more often than this keeps its latest test, so that changes build on each other. A more
/// common one keeps its shortest.
const RARE: u32 = 24;

#[derive(Debug)]
struct Feature {
    /// How often it has come, and how often its test was picked.
    uses: u32,
    test: Arc<[u8]>,
}

impl Feature {
    /// A long test is slow to run, and a change seldom hits the part of it that matters.
    fn cost(&self) -> u64 {
        (u64::from(self.uses) + 4) * (self.test.len() as u64 + 200).pow(2)
    }
}

#[derive(Debug, Default)]
pub struct Corpus {
    recent: Vec<Arc<[u8]>>,
    /// The first `own` of them are a package's. They are never replaced, since they show what real tests look like.
    own: usize,
    latest: usize,
    features: IndexMap<u32, Feature, FixedState>,
}

fn magnitude(size: usize) -> u32 {
    if size <= 4 { size as u32 } else { 2 + size.ilog2() + u32::from(size.ilog2() == 2) }
}

/// The kind of an answer: how long it is, and what its first and last words are like, also for the size of its test.
fn kinds_of(answer: &[u8], test: &[u8]) -> [u32; 4] {
    let kind = |word: &[u8]| match fast_float2::parse::<f64, _>(word) {
        Ok(value) => {
            (magnitude(value.abs() as usize), Vec::from([(value < 0.0).into(), (value.fract() == 0.0).into()]))
        }
        Err(_) if word.len() <= 12 && word.iter().all(u8::is_ascii_alphabetic) && word.len() > 1 => {
            (0, word[..2].to_vec())
        }
        Err(_) => (magnitude(word.len()), Vec::new()),
    };
    let [first, last] = [words(answer).next(), words(answer).last()].map(|word| word.map(kind));
    let [count, size] = [answer, test].map(|text| magnitude(words(text).count()));
    let kinds = [(0, &first, 0), (1, &last, 0), (2, &None, count), (3, &first, size)];
    kinds.map(|kind| FixedState::default().hash_one(kind) as u32 | 1 << 31)
}

impl Corpus {
    pub fn new(own_tests: usize) -> Self {
        Self { own: own_tests.min(MOST_RECENT / 2), ..Self::default() }
    }

    /// Returns whether the test has a new feature.
    pub fn add(&mut self, text: &[u8], answer: Option<&[u8]>, coverage: &[u32]) -> bool {
        let known = self.features.len();
        if text.len() > LONGEST_SERVED {
            return false;
        }
        let test = Arc::<[u8]>::from(text);
        self.latest = if self.latest + 1 < MOST_RECENT { self.recent.len().min(self.latest + 1) } else { self.own };
        self.recent.splice(self.latest..self.recent.len().min(self.latest + 1), [Arc::clone(&test)]);
        for id in answer.into_iter().flat_map(|answer| kinds_of(answer, text)).chain(coverage.iter().copied()) {
            if self.features.len() < MOST_FEATURES || self.features.contains_key(&id) {
                let feature = self.features.entry(id).or_insert_with(|| Feature { uses: 0, test: Arc::clone(&test) });
                feature.uses += 1;
                let is_common = feature.uses > RARE && !feature.uses.is_multiple_of(8);
                if text.len() < if is_common { feature.test.len() } else { feature.test.len() * 5 / 4 + 8 } {
                    feature.test = Arc::clone(&test);
                }
            }
        }
        self.features.len() > known
    }

    /// Picks a test to change.
    pub fn model(&mut self, random: &mut SplitMix64) -> Option<Arc<[u8]>> {
        let count = self.features.len();
        if count > 0 && random.up_to(4) > 1 {
            let rivals = (0..(count / 3).clamp(2, 24)).map(|_| random.below(count));
            let place = rivals.min_by_key(|&place| self.features[place].cost())?;
            let rarest = &mut self.features[place];
            rarest.uses += 1;
            return Some(Arc::clone(&rarest.test));
        }
        // The first tests are the samples. Picking the latest lets changes build on each other, and picking the shorter
        // of two keeps tests from only growing.
        let all = self.recent.len();
        let few = all.min(4);
        let places = match random.below(8) {
            0 | 1 => [random.below(few.max(self.own)); 2],
            2..=4 => [self.latest.saturating_sub(random.below(few)); 2],
            _ => [random.below(all), random.below(all)],
        };
        places.into_iter().filter_map(|place| self.recent.get(place)).min_by_key(|text| text.len()).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::{Corpus, SplitMix64};

    fn share_of_77(answer_of: fn(u32) -> String, coverage_of: fn(u32) -> [u32; 1]) -> usize {
        let mut corpus = Corpus::new(0);
        let mut random = SplitMix64(1);
        (0..2000u32)
            .for_each(|test| _ = corpus.add(&test.to_le_bytes(), Some(answer_of(test).as_bytes()), &coverage_of(test)));
        (0..100).filter(|_| *corpus.model(&mut random).unwrap() == 77u32.to_le_bytes()).count()
    }

    #[test]
    fn a_test_with_a_rare_answer_or_rare_coverage_is_changed_more_often() {
        assert!(share_of_77(|test| if test == 77 { "YES" } else { "NO" }.to_owned(), |_| [0]) > 35);
        assert!(share_of_77(|_| "NO".to_owned(), |test| [(test == 77).into()]) > 15);
        assert!(share_of_77(|test| test.to_string(), |_| [0]) < 5);
    }
}
