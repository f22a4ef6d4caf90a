//! Judging a solution that talks with an interactor. As in problemtools and DOMjudge, the first of these decides:
//!
//! 1. The interactor fails: the jury is at fault.
//! 2. It ends first, and rejects: WA, whatever the solution does afterwards.
//! 3. The solution passes a limit or crashes, even if the interactor then rejects or had accepted.
//! 4. The interactor's verdict. After testlib's, a checker may judge what the interactor wrote.

use std::fs::{self, File};
use std::path::Path;

use super::limits::Limits;
use super::once::{Judgement, TestCase, run_once};
use super::solution::Solution;
use crate::engine::Engine;
use crate::host::files::is_regular;
use crate::host::process::{Clock, Dialogue, End, Finished, Run, converse};
use crate::host::{Outcome, writing};
use crate::judge::check::{Check, CheckResult, CheckerCall, Ruling, TestFiles, is_acceptance};
use crate::judge::helpers::{CheckerProtocol, Invocation, Reply};
use crate::judge::inputs::InputFile;
use crate::judge::scratch::ScratchFolder;
use crate::judge::verdict::Verdict;

/// `feedback` is the interactor's folder, if that must last from one pass to the next. With no answer, a testlib
/// interactor's file is only kept, as the answer that the solution gives.
pub(super) fn judge(
    program: &Solution,
    test: &TestCase<'_>,
    limits: &Limits,
    (check, interactor): (&Check<'_>, &Invocation),
    feedback: Option<&Path>,
    engine: &mut Engine,
) -> Outcome<Judgement> {
    let scratch = ScratchFolder::new()?;
    let folder = feedback.unwrap_or(scratch.root());
    let written = folder.join("interactor.out");
    let answer = test.answer.cloned().unwrap_or_else(|| InputFile::new("/dev/null".as_ref()));
    let call = CheckerCall::new(&TestFiles { answer: Some(answer), ..test.files(&written) }, folder)?;

    let mut other_side = None;
    let mut judgement = run_once(program, test, limits, |solution| {
        let mut run: Run = call.run_of(interactor);
        // Its own time is only what it computes: it may have to wait for as long as the solution may run.
        run.bounds.clock = Clock::Cpu;
        run.bounds.patience = solution.bounds.longest_wait();
        let Dialogue { solution, interactor: finished, has_interactor_ended_first } =
            converse(solution, &run, |end| is_acceptance(interactor.protocol, end))?;
        other_side = Some((finished, has_interactor_ended_first));
        Ok(solution)
    })?;
    let (finished, has_ended_first) = other_side.expect("it was run");
    if let Some(output) = test.output {
        if is_regular(&written) { fs::copy(&written, output).map(drop) } else { File::create(output).map(drop) }
            .map_err(writing(output))?;
    }
    if finished.end == End::Dismissed {
        blame_a_stall(&mut judgement, &finished, test, limits);
        return Ok(judgement);
    }

    let ruling = call.ruling(interactor, Reply { finished, printed: String::new() }, || None);
    let is_accepted = matches!(ruling, Ok(Ruling { result: CheckResult::Right(_), .. }));
    let has_points = ruling.as_ref().is_ok_and(|ruling| ruling.feedback.score.is_some());
    judgement.is_cut_short = has_ended_first && !is_accepted && !has_points;
    if ruling.is_err() || judgement.is_cut_short || judgement.has_ended_well {
        judgement.rule(ruling);
    }
    let is_followed =
        judgement.verdict == Verdict::Accepted && interactor.protocol == CheckerProtocol::Testlib && !has_points;
    match test.output.filter(|_| is_followed).map(|output| test.files(output)) {
        Some(TestFiles { answer: None, .. }) => (judgement.verdict, judgement.detail) = (Verdict::Ran, String::new()),
        Some(files) if check.judges_after_interactor(&files) => {
            judgement.rule(check.rule(engine, &files, None));
            if judgement.verdict == Verdict::WrongAnswer {
                judgement.detail += " (the output is the file that the interactor wrote)";
            }
        }
        _ => {}
    }
    Ok(judgement)
}

/// Explains a solution that was ended for its time while it hardly computed.
fn blame_a_stall(judgement: &mut Judgement, interactor: &Finished, test: &TestCase<'_>, limits: &Limits) {
    let solution = &judgement.finished;
    if solution.end != End::KilledForTime || solution.cpu.total() > limits.time {
        return;
    }
    if interactor.cpu.total() > solution.time(Clock::Wall) / 2 {
        let busy = interactor.cpu.total().as_secs_f64();
        judgement.rule(Err(unable!(
            "{}: the interactor kept the solution waiting, for {busy:.2} s of its own CPU",
            test.input.name()
        )));
    } else {
        judgement.detail += "; each side may have been waiting for the other: does it flush its output?";
    }
}
