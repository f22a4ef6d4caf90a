//! For judges whose format has no place for a statement or limits: both, beside the tests.

use serde_json::json;

use super::{Archive, Package, statement, yaml};
use crate::host::failure::Outcome;

pub fn describe(package: &Package<'_>, archive: &mut Archive) -> Outcome {
    let limits = json!({ "time_seconds": package.seconds(), "memory_mib": package.limits.memory_mib, "output_mib": package.limits.output_mib });
    archive.add("limits.yml", yaml(&limits)?)?;
    archive.add("statement.md", statement::markdown(package))
}
