//! Running a solution and an interactor, with the output of each as the input of the other.
//!
//! The verdict depends on which of the two ends first. So the interactor sees the end of its input only after the
//! solution's end has been recorded. The solution sees the end of its input at once, since an interactor may close its
//! output and then wait for the reply. This process holds both reading ends, so neither side ever gets `SIGPIPE`.

use std::io::{self, Read, Write};
use std::sync::mpsc;
use std::time::Duration;

use super::run::{End, Finished, Run};
use super::system::{has_no_writer, path_of};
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
    let (mut receipt, sign) = io::pipe().map_err(failed)?;
    let connected = |run: &Run, input, output| Run {
        input,
        output: Some(output),
        dismissal: Some(path_of(&dismissal)),
        ..run.clone()
    };
    let solution = connected(solution, path_of(&solution_reads), path_of(&solution_writes));
    let interactor = Run {
        receipt: Some(path_of(&sign)),
        ..connected(interactor, path_of(&interactor_reads), path_of(&interactor_writes))
    };
    let mut solution_writes = Some(solution_writes);
    std::thread::scope(|scope| {
        let (report, ends) = mpsc::channel();
        // If the interactor cannot be started, the end of its thread closes the pipe for the receipt.
        for (sign, run) in [(None, &solution), (Some(sign), &interactor)] {
            let report = report.clone();
            let side = move || drop(report.send((sign.is_some(), run.run())));
            let started = std::thread::Builder::new().spawn_scoped(scope, side);
            started.inspect_err(|_| drop(dismiss.write(b"."))).map_err(failed)?;
        }
        let _ = receipt.read_exact(&mut [0]);
        drop(interactor_writes);

        let (mut has_interactor_ended_first, mut first) = ends.recv().expect("a sender is held");
        let has_crashed = matches!(first, Ok(Finished { end: End::Exit(1..) | End::Signal(_), .. }));
        // The solution may have crashed because the interactor was ending, and have been reported sooner.
        if !has_interactor_ended_first
            && has_crashed
            && has_no_writer(&solution_reads)
            && let Ok((_, earlier)) = ends.recv_timeout(PATIENCE)
        {
            let _ = report.send((false, std::mem::replace(&mut first, earlier)));
            has_interactor_ended_first = true;
        }
        let patience = match first.as_ref().map(|first| &first.end) {
            Ok(end) if has_interactor_ended_first && accepts(end) => Duration::MAX,
            Ok(End::Exit(0)) if !has_interactor_ended_first => Duration::MAX,
            _ if has_crashed && !has_interactor_ended_first => PATIENCE,
            _ => Duration::ZERO,
        };
        solution_writes.take_if(|_| !has_interactor_ended_first && !patience.is_zero());
        let (_, second) = ends.recv_timeout(patience).unwrap_or_else(|_| {
            // If this fails, the other side still ends at its own time limit.
            let _ = dismiss.write(b".");
            ends.recv().expect("a sender is held")
        });
        let (solution, interactor) = if has_interactor_ended_first { (second?, first?) } else { (first?, second?) };
        Ok(Dialogue { solution, interactor, has_interactor_ended_first })
    })
}
