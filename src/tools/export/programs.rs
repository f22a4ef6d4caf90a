//! The programs in a package: validators, submissions filed by their verdict, and probes.

use super::archive::Archive;
use super::draft::{Draft, Format};
use crate::games::game::assets;
use crate::host::{Failure, Outcome};
use crate::judge::package::{MANIFEST, Manifest};

pub fn write(package: &Draft<'_>, archive: &mut Archive) -> Outcome {
    archive.add("input_validators/validate.cpp", package.contents.input_validator())?;
    // Judges run every input validator. A script takes no subtask's flags, and load tests are past its limits.
    let folder = if package.is_scored() || package.request.load.is_some() { "" } else { "input_validators/" };
    archive.add(&format!("{folder}{}.ctd", package.request.problem.name), assets::script(package.contents.game))?;
    if package.request.format == Format::Bapc {
        archive.add("answer_validators/validate.cpp", package.contents.answer_validator())?;
    }
    let mut programs = package.contents.programs(package.request.given, package.limits);
    for program in &mut programs {
        if !package.is_scored() {
            program.path = program.path.replace("partially_accepted/", "wrong_answer/");
        }
        archive.add(&program.path, &program.files[0].1)?;
    }
    let manifest = serde_json::to_string_pretty(&Manifest::new(package.limits, &programs)).map_err(Failure::unable)?;
    archive.add(MANIFEST, manifest + "\n")
}
