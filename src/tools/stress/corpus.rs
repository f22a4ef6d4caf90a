//! Legal tests that are kept, to make new ones by changing them.

use indexmap::IndexMap;

use super::edit::below;
use crate::engine::SplitMix64;

/// The most tests that are kept in all, the most with the same answer, and the most bytes of one.
const MOST: usize = 256;
const MOST_ALIKE: usize = 16;
const LONGEST: usize = 16 << 10;
/// With fewer tests than this, a dominant answer could be chance.
const ENOUGH_EVIDENCE: usize = 24;

#[derive(Debug, Default)]
pub struct Corpus {
    tests: Vec<Vec<u8>>,
    /// The first `own` tests are a package's. They are never replaced, since they show what real tests look like.
    own: usize,
    latest: usize,
    /// How often each answer has come, and its latest tests.
    by_answer: IndexMap<Vec<u8>, (usize, Vec<Vec<u8>>)>,
    answered: usize,
}

fn put(tests: &mut Vec<Vec<u8>>, place: usize, text: &[u8]) {
    tests.splice(place..tests.len().min(place + 1), [text.to_vec()]);
}

impl Corpus {
    pub fn new(own_tests: usize) -> Self {
        Self { own: own_tests.min(MOST / 2), ..Self::default() }
    }

    pub fn add(&mut self, text: &[u8], answer: Option<&[u8]>) {
        if text.len() > LONGEST {
            return;
        }
        self.latest = if self.latest + 1 < MOST { self.tests.len().min(self.latest + 1) } else { self.own };
        put(&mut self.tests, self.latest, text);
        let Some(answer) = answer.filter(|answer| answer.len() <= LONGEST) else { return };
        self.answered += 1;
        if self.by_answer.len() < MOST || self.by_answer.contains_key(answer) {
            let (count, tests) = self.by_answer.entry(answer.to_vec()).or_default();
            put(tests, *count % MOST_ALIKE, text);
            *count += 1;
        }
    }

    /// Whether most tests have one answer, such as `NO`. Mistakes then hide near the tests that have another.
    pub fn has_dominant_answer(&self) -> bool {
        let has_majority = self.by_answer.values().any(|&(count, _)| 2 * count > self.answered);
        has_majority && self.by_answer.len() > 1 && self.answered >= ENOUGH_EVIDENCE
    }

    /// Picks a test to mutate.
    pub fn model(&self, random: &mut SplitMix64) -> Option<Vec<u8>> {
        self.tests.first()?;
        let mut any = |among: usize| below(random, among);
        if self.has_dominant_answer() && any(4) > 0 {
            let rare = self.by_answer.values().filter(|&&(count, _)| 2 * count <= self.answered);
            let rare = Vec::from_iter(rare.flat_map(|(_, tests)| tests));
            return Some(rare[any(rare.len())].clone());
        }
        // The first tests are the samples. Picking the latest lets mutations build on each other, and picking the
        // shorter of two keeps tests from only growing.
        let all = self.tests.len();
        let few = self.tests.len().min(4);
        let places = match any(8) {
            0 => [any(few); 2],
            1..=3 => [self.latest.saturating_sub(any(few)); 2],
            _ => [any(all), any(all)],
        };
        places.into_iter().map(|place| &self.tests[place]).min_by_key(|text| text.len()).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::{Corpus, SplitMix64};

    #[test]
    fn a_test_with_a_rare_answer_is_changed_more_often() {
        let share = |answer_of: fn(u32) -> u32| {
            let mut corpus = Corpus::new(0);
            let mut random = SplitMix64(1);
            (0..200u32).for_each(|test| corpus.add(&test.to_le_bytes(), Some(&answer_of(test).to_le_bytes())));
            (0..100).filter(|_| corpus.model(&mut random).unwrap() == 77u32.to_le_bytes()).count()
        };
        assert!(share(|test| (test == 77).into()) > 50 && share(|test| test) < 5);
    }
}
