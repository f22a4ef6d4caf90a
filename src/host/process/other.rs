//! Only Linux lets a supervisor adopt, measure and end all of a program's descendants.

use super::{Finished, Obstacle, Run};

pub fn supervise(run: &Run) -> Result<Finished, Obstacle> {
    Err(Obstacle::Starting(format!("running {:?} needs Linux", run.command)))
}
