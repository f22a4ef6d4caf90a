//! What a valid test holds, and which limits a set reaches.

use bigdecimal::BigDecimal;
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use crate::engine::{Strictness, Summary, Variable};
use crate::judge::Verdict;
use crate::judge::sets::report::{TestExtra, TestResult};

/// Each limit, and whether some valid test reaches it.
#[derive(Debug, Default)]
pub struct Coverage(IndexMap<String, bool>);

impl Coverage {
    pub fn not_reached(&self) -> Vec<String> {
        self.0.iter().filter(|(_, is_reached)| !**is_reached).map(|(limit, _)| limit.clone()).collect()
    }

    /// The result of a valid test. The limits that it reaches are recorded.
    pub(super) fn record(&mut self, name: String, summary: &Summary, strictness: Strictness) -> TestResult {
        let limits = Vec::from_iter(summary.variables.iter().flat_map(Variable::limits_reached));
        let reached =
            Vec::from_iter(limits.iter().filter(|(_, is_reached)| *is_reached).map(|(limit, _)| limit.clone()));
        let reach = match reached.is_empty() {
            _ if !strictness.limits => "; the contest's limits were not checked".to_owned(),
            _ if limits.is_empty() => String::new(),
            true => "; reaches no limit".to_owned(),
            false => format!("; reaches {}", reached.join(", ")),
        };
        let mut result = TestResult::new(name, Verdict::Valid, 0, format!("{}{reach}", summary.contents));
        if strictness.measure {
            let span = |Variable { name, seen, .. }: &Variable| {
                let seen = seen.as_ref()?;
                Some((name.clone(), json!({ "min": json_number(seen.start()), "max": json_number(seen.end()) })))
            };
            let variables: Map<String, Value> = summary.variables.iter().filter_map(span).collect();
            let Summary { bytes, cases, .. } = *summary;
            result.extra = Some(TestExtra::Input { bytes, cases, variables, limits_reached: reached });
        }
        for (limit, is_reached) in limits {
            *self.0.entry(limit).or_default() |= is_reached;
        }
        result
    }
}

/// `text` as a JSON number, or as a string if a number would lose digits.
fn json_number(text: &str) -> Value {
    let is_exact = |number: &Value| number.to_string().parse::<BigDecimal>().ok() == text.parse().ok();
    let is_whole = !text.contains(['.', 'e', 'E']);
    let number = text.parse().ok().filter(|number: &Value| !(is_whole && number.is_f64()) && is_exact(number));
    number.unwrap_or_else(|| text.into())
}
