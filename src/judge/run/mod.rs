//! The one judge. `run`, `stress` and `bench --vs` get every verdict on a program from [`judge`].

mod fork_server;
mod interactive;
mod limits;
mod named_files;
mod once;
mod solution;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::RwLock;

pub use self::fork_server::{ForkServer, LONGEST_SERVED, Served};
pub use self::limits::{Limits, OutputLimit};
pub use self::named_files::NamedFiles;
use self::once::run_once;
pub use self::once::{Judgement, TestCase};
pub use self::solution::Solution;
use super::check::Check;
use super::scratch::ScratchFolder;
use super::verdict::Verdict;
use crate::engine::Engine;
use crate::host::process::{Refusal, Run};
use crate::host::{Outcome, shell_words, writing};

/// Every run holds a read lock on this. A run that must be alone holds the write lock.
static MACHINE: RwLock<()> = RwLock::new(());

/// Runs `program` on `test`, and judges what it does. An error means that it could not be run at all.
pub fn judge(program: &Solution, test: &TestCase<'_>, limits: &Limits, engine: &mut Engine) -> Outcome<Judgement> {
    let beside_others = MACHINE.read();
    let mut judgement = judge_passes(program, test, limits, engine)?;
    drop(beside_others);
    if judgement.verdict == Verdict::TimeLimit && limits.repeats_time_out {
        let _alone = MACHINE.write();
        judgement = judge_passes(program, test, limits, engine)?;
    }
    judgement.detail += &refusal_hint(program, test, &judgement);
    Ok(judgement)
}

/// In a multi-pass problem, the output validator asks for another pass by leaving its input in `nextpass.in`.
fn judge_passes(program: &Solution, test: &TestCase<'_>, limits: &Limits, engine: &mut Engine) -> Outcome<Judgement> {
    let most = test.check.map_or(1, Check::most_passes);
    if most == 1 {
        return judge_pass(program, test, limits, None, engine);
    }
    let feedback = ScratchFolder::new()?;
    let inputs = ScratchFolder::new()?;
    let next = feedback.path("nextpass.in");
    let mut judgement = judge_pass(program, test, limits, Some(feedback.root()), engine)?;
    for pass in 2.. {
        let is_file = next.symlink_metadata().map(|next| next.is_file());
        let fault = match (is_file, judgement.verdict) {
            (Ok(_), Verdict::WrongAnswer) => "rejects it, and still writes nextpass.in".to_owned(),
            (Ok(false), Verdict::Accepted) => "makes a nextpass.in that is no file".to_owned(),
            (Ok(true), Verdict::Accepted) if pass > most => {
                format!("asks for more than {most} passes (limits.validation_passes)")
            }
            (Ok(true), Verdict::Accepted) => {
                let input = inputs.path("input");
                std::fs::rename(&next, &input).map_err(writing(&input))?;
                let test = TestCase { input: &test.input.copied_to(input), ..*test };
                let earlier = judgement.finished;
                judgement = judge_pass(program, &test, limits, Some(feedback.root()), engine)?;
                judgement.detail += &format!(" (in pass {pass})");
                judgement.finished.take_the_most(&earlier);
                continue;
            }
            _ => break,
        };
        judgement.rule(Err(unable!("{}: the output validator {fault}", test.input.name())));
        break;
    }
    Ok(judgement)
}

fn judge_pass(
    program: &Solution,
    test: &TestCase<'_>,
    limits: &Limits,
    feedback: Option<&Path>,
    engine: &mut Engine,
) -> Outcome<Judgement> {
    if let Some(check) = test.check
        && let Some(interactor) = check.interactor_for(test.input)?
    {
        return interactive::judge(program, test, limits, (check, &interactor), feedback, engine);
    }
    let mut judgement = run_once(program, test, limits, Run::run)?;
    if let (Verdict::Ran, Some(check), Some(output)) = (judgement.verdict, test.check, test.output) {
        judgement.rule(check.rule(engine, &test.files(output), feedback));
    }
    Ok(judgement)
}

/// What the program was refused, if that may be why it failed.
fn refusal_hint(program: &Solution, test: &TestCase<'_>, Judgement { verdict, finished, .. }: &Judgement) -> String {
    let is_silent = || test.output.is_some_and(|output| output.metadata().is_ok_and(|output| output.len() == 0));
    let hint = finished.refusal_hint();
    match (&finished.refusal, verdict) {
        (None, _) | (_, Verdict::Accepted | Verdict::JuryFault) => String::new(),
        (Some(Refusal::Write(path)), _) if is_silent() && program.files.output.is_none() && !path.contains('/') => {
            format!("{hint}; if that file is its output, give --output-file {}", shell_words(&[path]))
        }
        (Some(Refusal::Write(_)), _) if *verdict != Verdict::Ran || is_silent() => hint,
        (Some(Refusal::Network), Verdict::RuntimeError) => hint,
        _ => String::new(),
    }
}
