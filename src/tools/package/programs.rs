//! The programs in a package: validators, and submissions filed by their verdict.

use super::{Archive, Format, Package};
use crate::host::failure::Outcome;
use crate::problems::definition::Submission;

pub fn write(package: &Package<'_>, archive: &mut Archive) -> Outcome {
    archive.add("input_validators/validate.cpp", package.contents.input_validator())?;
    // Judges run every input validator. A script takes no subtask's flags, and load tests are past its limits.
    let folder = if package.is_scored() || package.request.load.is_some() { "" } else { "input_validators/" };
    archive.add(&format!("{folder}{}.ctd", package.request.problem.name()), package.contents.input_script())?;
    if package.request.format == Format::Bapc {
        archive.add("answer_validators/validate.cpp", package.contents.answer_validator())?;
    }
    for Submission { path, source } in package.contents.submissions() {
        // Only solutions that are built for reading quickly are sure to pass under load.
        if package.request.load.is_some() && path.starts_with("accepted/") && !path.starts_with("accepted/fast") {
            continue;
        }
        let path = if package.is_scored() { path } else { path.replace("partially_accepted/", "wrong_answer/") };
        archive.add(&format!("submissions/{path}"), source)?;
    }
    Ok(())
}
