//! Only Linux lets a supervisor adopt, measure and end all of a program's descendants.

use std::io;

use super::{Finished, Run};

pub fn supervise(run: &Run) -> io::Result<Finished> {
    Err(io::Error::other(format!("running {:?} needs Linux", run.command)))
}
