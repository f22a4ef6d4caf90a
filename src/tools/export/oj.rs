//! For judges whose format has no place for a statement or limits: both, beside the tests.

use serde_json::json;

use super::archive::Archive;
use super::draft::Draft;
use super::statement;
use crate::host::Outcome;
use crate::judge::package::to_yaml;

pub fn describe(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    let limits = json!({ "time_seconds": package.seconds(), "memory_mib": package.limits.memory_mib, "output_mib": package.limits.output_mib });
    archive.add("limits.yml", to_yaml(&limits)?)?;
    archive.add("statement.md", statement::markdown(package))
}
