//! Only Linux lets a supervisor confine, measure and end all of a program's descendants.

use super::run::{Finished, Run, SupervisorError};
use crate::host::failure::{Failure, Outcome};

const LACKING: &str = "running another program needs Linux";

pub(super) fn run(_: &Run) -> Result<Finished, SupervisorError> {
    Err(SupervisorError::Starting(LACKING.to_owned()))
}

pub fn supervise() -> Outcome {
    Err(Failure::unable(LACKING))
}

pub fn dismiss_supervisors() {}

pub(super) fn has_no_writer(_: &std::io::PipeReader) -> bool {
    false
}

pub(super) fn path_of<T>(_: &T) -> std::ffi::OsString {
    Default::default()
}
