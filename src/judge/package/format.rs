//! The Kattis package format: its files and their keys, for reading a package and for writing one.
//!
//! A key that is read or written is a field. The other keys that the format, DOMjudge or BAPCtools know are listed
//! beside it, so that any further key can be reported as not checked.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::host::{Failure, Outcome};

pub const METADATA: &str = "problem.yaml";
/// Two more places for the time limit. The legacy format itself derives it from the submissions.
pub const TIME_LIMIT_FILE: &str = ".timelimit";
pub const DOMJUDGE_SETTINGS: &str = "domjudge-problem.ini";
pub const SUBMISSION_SETTINGS: &str = "submissions/submissions.yaml";
pub const GENERATOR_SETTINGS: &str = "generators/generators.yaml";
pub const POLYGON_SETTINGS: &str = "problem.xml";
pub const SAMPLE: &str = "sample";
pub const SECRET: &str = "secret";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Version {
    Legacy,
    September2025,
}

impl Version {
    pub const CURRENT_NAME: &str = "2025-09";

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "" | "legacy" | "legacy-icpc" => Some(Self::Legacy),
            Self::CURRENT_NAME | "2025-09-draft" | "2023-07" | "2023-07-draft" => Some(Self::September2025),
            _ => None,
        }
    }

    /// The name of the file that holds a [`GroupSettings`].
    pub const fn group_file(self) -> &'static str {
        match self {
            Self::Legacy => "testdata.yaml",
            Self::September2025 => "test_group.yaml",
        }
    }
}

/// Packages mix the two names, so both are read.
pub const GROUP_FILES: [&str; 2] = [Version::September2025.group_file(), Version::Legacy.group_file()];

/// `problem.yaml`. Packages write most values in several ways, so each is kept as it is written. A missing one is null.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ProblemSettings {
    pub problem_format_version: Value,
    #[serde(rename = "type")]
    pub kind: Value,
    pub name: Value,
    pub uuid: Value,
    pub author: Value,
    pub credits: Value,
    pub source: Value,
    pub limits: Value,
    pub languages: Value,
    pub constants: Value,
    pub validation: Value,
    pub validator_flags: Value,
    pub grading: Value,
    /// BAPCtools' way to say that the answers are no outputs, but only data for the output validator.
    pub ans_is_output: Value,
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

impl ProblemSettings {
    pub const OTHER_KEYS: &str =
        "version source_url license rights_owner embargo_until keywords allow_file_writing scoring verified comment";
    pub const LIMIT_KEYS: &str = "time_limit time_resolution memory output code compilation_time compilation_memory \
        validation_time validation_memory validation_output validation_passes generator_time visualizer_time";
}

/// The settings of a group of tests, or of one test. Keys that end in `_flags` are the legacy names.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GroupSettings {
    pub args: Value,
    pub input_validator_args: Value,
    pub input_validator_flags: Value,
    pub answer_validator_args: Value,
    pub output_validator_args: Value,
    pub output_validator_flags: Value,

    // How the legacy format grades a group.
    pub on_reject: Value,
    pub grading: Value,
    pub grader_flags: Value,
    pub range: Value,
    pub accept_score: Value,
    pub reject_score: Value,

    // How 2025-09 scores a group. Its drafts had the first two of these within `scoring`.
    pub max_score: Value,
    pub score_aggregation: Value,
    pub require_pass: Value,
    pub scoring: Value,
    pub static_validation_score: Value,
    pub static_validator_args: Value,

    #[serde(flatten)]
    pub others: Map<String, Value>,
}

impl GroupSettings {
    pub const OTHER_KEYS: &str = "input_visualizer_args output_visualizer_args full_feedback hint description";

    pub fn for_input_validators(&self) -> &Value {
        either(&self.input_validator_args, &self.input_validator_flags)
    }

    pub fn for_output_validators(&self) -> &Value {
        either(&self.output_validator_args, &self.output_validator_flags)
    }
}

/// The first of the two that is given.
pub fn either<'a>(first: &'a Value, second: &'a Value) -> &'a Value {
    if first.is_null() { second } else { first }
}

/// Reads settings from a YAML map, or from null for a file that is missing or empty.
pub fn from_map<T: DeserializeOwned + Default>(map: Value) -> T {
    if map.is_null() { T::default() } else { serde_json::from_value(map).expect("every field takes any value") }
}

/// The YAML of `settings`, with the keys in order and without those that are null.
pub fn to_yaml(settings: &impl Serialize) -> Outcome<String> {
    let mut value = serde_json::to_value(settings).map_err(Failure::unable)?;
    value.as_object_mut().into_iter().for_each(|map| map.retain(|_, value| !value.is_null()));
    serde_saphyr::to_string(&value).map_err(Failure::unable)
}

/// A map's entries. Any other value has none.
pub fn entries(map: &Value) -> impl Iterator<Item = (&String, &Value)> {
    map.as_object().into_iter().flatten()
}

pub fn scalar(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Like [`scalar`], but `100_000` is a number, as it is to the YAML readers of the judges' tools.
pub fn numeral(value: &Value) -> String {
    let text = scalar(value);
    let digits = text.strip_prefix(['-', '+']).unwrap_or(&text);
    let is_number = digits.starts_with(|first: char| first.is_ascii_digit())
        && digits.bytes().all(|byte| byte.is_ascii_digit() || b"_.".contains(&byte));
    if is_number { text.replace('_', "") } else { text }
}

/// A list's items, or a string's words.
pub fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().map(scalar).collect(),
        other => scalar(other).split_whitespace().map(str::to_owned).collect(),
    }
}
