//! DMOJ's `init.yml`.

use serde_json::{Value, json};

use super::archive::Archive;
use super::draft::{Draft, Group, Written};
use super::oj;
use crate::host::Outcome;
use crate::judge::package::to_yaml;

pub fn describe(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    let batch = |group: Group, points: u32| {
        let files = |test: &Written| json!({ "in": test.input, "out": test.answers });
        json!({ "points": points, "batched": package.tests.iter().filter(|test| test.group == group).map(files).collect::<Vec<Value>>() })
    };
    let mut batches = vec![batch(Group::Sample, 0)];
    if package.is_scored() {
        batches.extend(
            package.subtasks.iter().enumerate().map(|(index, subtask)| batch(Group::Subtask(index), subtask.points)),
        );
    } else {
        batches.push(batch(Group::Secret, 100));
    }
    archive.add(
        "init.yml",
        to_yaml(&json!({ "test_cases": batches, "output_limit_length": package.limits.output_mib << 20 }))?,
    )?;
    oj::describe(package, archive)
}
