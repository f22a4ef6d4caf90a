//! The formats that have no place for a statement or limits, which go beside the tests. DMOJ also needs an `init.yml`.

use serde_json::{Value, json};

use super::archive::Archive;
use super::draft::{Draft, Group, Written, seconds};
use super::statement;
use crate::host::Outcome;
use crate::judge::RunLimits;
use crate::judge::package::{DMOJ_SETTINGS, to_yaml};

pub fn write_limits(limits: RunLimits, archive: &mut Archive) -> Outcome {
    let limits = json!({ "time_seconds": seconds(limits.time), "memory_mib": limits.memory_mib, "output_mib": limits.output_mib });
    archive.add("limits.yml", to_yaml(&limits)?)
}

pub fn describe(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    write_limits(package.limits, archive)?;
    archive.add("statement.md", statement::markdown(package))
}

pub fn describe_for_dmoj(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    let batch = |group: Group, points: u32| {
        let files = |test: &Written| json!({ "in": test.input, "out": test.answers });
        let tests = package.tests.iter().filter(|test| test.group == group);
        json!({ "points": points, "batched": Value::from_iter(tests.map(files)) })
    };
    let mut batches = vec![batch(Group::Sample, 0)];
    if package.is_scored() {
        let subtasks = package.subtasks.iter().enumerate();
        batches.extend(subtasks.map(|(index, subtask)| batch(Group::Subtask(index), subtask.points)));
    } else {
        batches.push(batch(Group::Secret, 100));
    }
    let settings = json!({ "test_cases": batches, "output_limit_length": package.limits.output_mib << 20 });
    archive.add(DMOJ_SETTINGS, to_yaml(&settings)?)?;
    describe(package, archive)
}
