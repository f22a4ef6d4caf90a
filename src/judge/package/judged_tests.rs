//! The tests that a judge holds once it has loaded a package. They are only listed here, and none is generated.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::Package;
use super::format::{SAMPLE, SECRET};
use super::polygon::PolygonTest;

pub const DMOJ_SETTINGS: &str = "init.yml";

#[derive(Debug)]
pub struct JudgedTest {
    pub name: String,
    pub is_sample: bool,
    /// A test that has yet to be generated has no sizes.
    pub input_bytes: Option<u64>,
    pub answer_bytes: Option<u64>,
}

impl Package {
    /// Null if it is no package for DMOJ. The file is the judge's to check, so one that is too large or malformed is
    /// null too.
    pub(super) fn dmoj_settings(&self) -> Value {
        if self.has_tests { Value::Null } else { self.tree.yaml(DMOJ_SETTINGS).unwrap_or_default() }
    }

    /// The paths of each test's input and answer, and whether it is a sample.
    fn test_paths(&self, dmoj: &Value, files: impl Iterator<Item = String>) -> Vec<(String, String, bool)> {
        if let Some(polygon) = &self.polygon {
            let paths = |test: &PolygonTest| (test.input.clone(), test.answer.clone(), test.is_sample);
            return polygon.tests.iter().map(paths).collect();
        }
        if let Some(batches) = dmoj["test_cases"].as_array() {
            let tests = batches.iter().flat_map(|batch| {
                let cases = batch["batched"].as_array().map_or(std::slice::from_ref(batch), Vec::as_slice);
                let path = |case: &Value, key: &str| case[key].as_str().unwrap_or_default().to_owned();
                cases.iter().map(move |case| (path(case, "in"), path(case, "out"), batch["points"] == 0.0))
            });
            return tests.collect();
        }
        let is_in = |path: &str, group: &str| Path::new(path).starts_with(Path::new("data").join(group));
        let is_test = |stem: &&str| match self.has_tests {
            true => (is_in(stem, SAMPLE) || is_in(stem, SECRET)) && !stem.contains(".files/"),
            false => stem.starts_with("test/") || stem.starts_with("tests/") || !stem.contains('/'),
        };
        let inputs = Vec::from_iter(files.chain(self.plan.recipes.iter().map(|test| test.input.clone())));
        let answer = if self.has_tests { "ans" } else { "out" };
        let stems = inputs.iter().filter_map(|input| input.strip_suffix(".in")).filter(is_test);
        let paths = |stem| (stem, (format!("{stem}.in"), format!("{stem}.{answer}"), is_in(stem, SAMPLE)));
        let mut tests = Vec::from_iter(BTreeMap::from_iter(stems.map(paths)).into_values());
        // A flat zip numbers its tests with no leading zeros.
        if !self.has_tests {
            tests.sort_by(|a, b| alphanumeric_sort::compare_str(&a.0, &b.0));
        }
        tests
    }

    /// In the order in which judges run them. `dmoj` is from [`Self::dmoj_settings`].
    pub(super) fn judged_tests(&self, dmoj: &Value) -> Vec<JudgedTest> {
        let files = self.tree.files_by_name();
        let size = |path: &str| files.get(path)?.size();
        let test = |(input, answer, is_sample): (String, String, bool)| JudgedTest {
            name: input.trim_start_matches("data/").trim_end_matches(".in").to_owned(),
            is_sample,
            input_bytes: size(&input),
            answer_bytes: size(&answer),
        };
        self.test_paths(dmoj, files.keys().cloned()).into_iter().map(test).collect()
    }
}
