//! Running a solution and an interactor, with the output of each as the input of the other.
//!
//! The verdict depends on which of the two ends first. So this process holds every end of both pipes, and lets one side
//! see the end of its input only after the other side's end has been recorded. Neither side ever gets `SIGPIPE`.

use std::io::{self, Write};
use std::sync::mpsc;
use std::time::Duration;

use super::run::{End, Finished, Run};
use super::system::path_of;
use crate::host::failure::Outcome;

/// After a solution has crashed, the interactor gets this long to end. Some never notice the end of their input.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Debug)]
pub struct Dialogue {
    pub solution: Finished,
    pub interactor: Finished,
    pub has_interactor_ended_first: bool,
}

/// If the interactor ends first, the solution goes on only if `accepts` holds for the way that it ended.
pub fn converse(solution: &Run, interactor: &Run, accepts: impl Fn(&End) -> bool) -> Outcome<Dialogue> {
    let failed = |error: io::Error| unable!("cannot connect the solution to the interactor: {error}");
    let (solution_reads, interactor_writes) = io::pipe().map_err(failed)?;
    let (interactor_reads, solution_writes) = io::pipe().map_err(failed)?;
    let (dismissal, mut dismiss) = io::pipe().map_err(failed)?;
    let connected = |run: &Run, input, output| Run {
        input,
        output: Some(output),
        dismissal: Some(path_of(&dismissal)),
        ..run.clone()
    };
    let sides = [
        (false, connected(solution, path_of(&solution_reads), path_of(&solution_writes))),
        (true, connected(interactor, path_of(&interactor_reads), path_of(&interactor_writes))),
    ];
    let mut writing_ends = [Some(solution_writes), Some(interactor_writes)];
    std::thread::scope(|scope| {
        let (report, ends) = mpsc::channel();
        for (is_interactor, run) in &sides {
            let report = report.clone();
            let started =
                std::thread::Builder::new().spawn_scoped(scope, move || report.send((*is_interactor, run.run())));
            started.inspect_err(|_| drop(dismiss.write(b"."))).map_err(failed)?;
        }
        let (has_interactor_ended_first, first) = ends.recv().expect("a sender is held");
        let patience = match first.as_ref().map(|first| &first.end) {
            Ok(end) if has_interactor_ended_first && accepts(end) => Duration::MAX,
            Ok(End::Exit(0)) if !has_interactor_ended_first => Duration::MAX,
            Ok(End::Exit(_) | End::Signal(_)) if !has_interactor_ended_first => PATIENCE,
            _ => Duration::ZERO,
        };
        if !patience.is_zero() {
            writing_ends[usize::from(has_interactor_ended_first)] = None;
        }
        let (_, second) = ends.recv_timeout(patience).unwrap_or_else(|_| {
            // If this fails, the other side still ends at its own time limit.
            let _ = dismiss.write(b".");
            ends.recv().expect("a sender is held")
        });
        let (solution, interactor) = if has_interactor_ended_first { (second?, first?) } else { (first?, second?) };
        Ok(Dialogue { solution, interactor, has_interactor_ended_first })
    })
}
