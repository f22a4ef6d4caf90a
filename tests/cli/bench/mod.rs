//! `bench`: what it reports, and not how fast anything is.

#![cfg(target_os = "linux")]

mod io;
mod ladder;

use serde_json::Value;

/// The field `name` of each row.
fn column(report: &Value, name: &str) -> Value {
    report["rows"].as_array().unwrap().iter().map(|row| row[name].clone()).collect()
}
