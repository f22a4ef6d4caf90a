//! Running another program, such as a solution or a compiler, confined and under limits.
//!
//! A supervisor starts each program. It is this binary, started afresh and kept for later runs. It is small,
//! so its memory is not charged to the program that it forks. It has one run at a time and adopts that run's
//! orphans, so it can end them all. It ends them as well when the tool dies, because its socket closes.

mod client;
mod dialogue;
// Only Linux has a supervisor, which uses the rest of this module.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
mod run;
mod session;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::ffi::OsStr;
use std::io;
use std::path::Path;

pub use self::client::{ClientEnd, allow_many_clients, start_client};
pub use self::dialogue::{Dialogue, converse};
use self::run::SupervisorError;
pub use self::run::{Bounds, Clock, CpuTime, End, Finished, Refusal, Rights, Run, SUPERVISE};
pub use self::session::Session;
use super::failure::{Failure, Outcome};
use super::text::printable;
pub use system::{dismiss_supervisors, supervise};

pub fn cannot_start(program: &OsStr, cause: impl std::fmt::Display) -> String {
    let remedy = local_file_named(program).map(|local| format!(" (did you mean {local}?)"));
    format!("cannot start {}: {cause}{}", printable(program), remedy.unwrap_or_default())
}

/// Returns `./NAME` if that is a file. It is a likely remedy, since a bare name is looked for only on the PATH.
pub fn local_file_named(name: &OsStr) -> Option<String> {
    let path = Path::new(name);
    (path.components().count() == 1 && path.is_file()).then(|| format!("./{}", printable(name)))
}

impl Run {
    /// Runs the program to its end. When this returns, none of its descendants is left.
    pub fn run(&self) -> Outcome<Finished> {
        let program = || printable(&self.command[0]);
        system::run(self).map_err(|error| match error {
            SupervisorError::Reading(cause) => Failure::reading(printable(&self.input), cause),
            SupervisorError::Writing(path, cause) => Failure::writing(path, io::Error::other(cause)),
            SupervisorError::Confining(cause) => {
                unable!("cannot confine {}: {cause} (--unconfined runs it with your own rights)", program())
            }
            SupervisorError::Starting(cause) => Failure::unable(cannot_start(&self.command[0], cause)),
            SupervisorError::Supervising(cause) => unable!("cannot supervise {}: {cause}", program()),
        })
    }
}
