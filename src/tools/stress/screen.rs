//! Screening many small tests at once, so that only the suspect ones need the judge.
//!
//! Starting a program takes far longer than a small test does. So Python programs, and C and C++ ones that are built
//! here, run [batches](Batcher). Any other program still runs a test at a time.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::context::StressContext;
use super::sources::Candidate;
use crate::engine::{Engine, Input, Strictness};
use crate::host::Outcome;
use crate::host::process::{End, Run};
use crate::judge::{Batched, Batcher, Executable, Solution};

/// Tracing can hide undefined behaviour, so one test in so many is left to the solution's own build.
const UNTRACED: usize = 16;
/// Added to the solution's features, to tell them from the reference's.
const OF_SOLUTION: u32 = 1 << 18;

/// What is known of a test before it is judged.
#[derive(Debug, Default)]
pub struct Screened {
    /// Whether the validators accept it, and then how many cases it has.
    pub admitted: Option<Result<Option<u64>, ()>>,
    /// What the reference and the solution printed, if they ended well.
    pub expected: Option<Vec<u8>>,
    pub output: Option<Vec<u8>>,
    pub features: Vec<u32>,
}

/// For the reference and the solution.
type Batchers = [Option<Batcher>; 2];

#[derive(Default)]
pub struct Screen {
    /// A legal test that the solution has passed. A batcher is used only if it ends well on this.
    pub model: OnceLock<Vec<u8>>,
    /// Each with the end by which it accepts a test. `None` if some validator cannot run batches.
    validators: OnceLock<Option<Vec<(Batcher, End)>>>,
    driven: OnceLock<Batchers>,
    traced: OnceLock<(Batchers, Duration)>,
}

/// Works on the reference and on the solution side by side.
fn both<T: Send>(work: impl Fn(usize) -> T + Sync) -> [T; 2] {
    std::thread::scope(|scope| {
        let first = scope.spawn(|| work(0));
        let second = work(1);
        [first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), second]
    })
}

impl Screen {
    /// How long the traced builds took.
    pub fn building_time(&self) -> Duration {
        self.traced.get().map_or(Duration::ZERO, |&(_, time)| time)
    }

    fn works(&self, batcher: &Batcher, end: &End) -> bool {
        let results = self.model.get().and_then(|model| batcher.run(&[model]).ok());
        results.is_some_and(|results| results.first().and_then(|own| own.exit).map(End::Exit).as_ref() == Some(end))
    }

    fn batch_validators(&self, context: &StressContext<'_>) -> Option<Vec<(Batcher, End)>> {
        let Some(package) = context.problem.package() else { return Some(Vec::new()) };
        let programs = package.jury.inputs.programs.iter().zip(package.input_programs("".as_ref(), None).ok()?);
        let batchers = programs.map(|(program, mut invocation)| {
            invocation.run.command =
                package.build_helper(program).ok().filter(|_| invocation.folder.is_none())?.driven()?;
            let own = (Batcher::new(invocation.run_with(&[], 0), None), invocation.validator_ends().0);
            Some(own).filter(|(batcher, end)| self.works(batcher, end))
        });
        batchers.collect()
    }

    fn batcher(&self, context: &StressContext<'_>, program: Option<&Solution>, traces: bool) -> Option<Batcher> {
        let Solution { executable, runs_apart, files } = program?;
        let setup =
            context.problem.setup("".as_ref()).ok().filter(|setup| setup.files.files.is_empty() && !files.any())?;
        let traced =
            if traces { Some(executable.traced(&context.problem.toolchain(&executable.rights))?) } else { None };
        let own: &Executable = traced.as_ref().unwrap_or(executable);
        let mut run =
            Run { folder: own.folder().filter(|_| *runs_apart).map(Into::into), ..own.with_arguments::<&str>([]) };
        run.command = if traces { run.command } else { own.driven()? };
        run.command.extend(setup.arguments.iter().map(Into::into));
        run.bounds.stack = context.stress.limits.memory.unwrap_or(run.bounds.stack);
        run.bounds.output = 64 << 20;
        Some(Batcher::new(run, traced)).filter(|batcher| self.works(batcher, &End::Exit(0)))
    }

    fn batchers(&self, context: &StressContext<'_>, traces: bool) -> Batchers {
        let programs = [context.reference.as_ref().map(|own| &own.solution), Some(&context.stress.solution)];
        both(|place| self.batcher(context, programs[place], traces))
    }

    fn validate(
        &self,
        context: &StressContext<'_>,
        engine: &mut Engine,
        tests: &mut [(&[u8], &mut Screened)],
    ) -> Outcome {
        let programs = self.validators.get_or_init(|| self.batch_validators(context));
        for (text, screened) in tests.iter_mut() {
            let mut summaries = context
                .validators
                .iter()
                .flatten()
                .map(|own| own.validate(engine, Input::bytes(text), Strictness::CONTEST));
            let cases = summaries.try_fold(None, |cases, summary| summary.map(|own| cases.or(own.cases)).map_err(drop));
            screened.admitted = Some(cases).filter(|cases| cases.is_err() || programs.is_some());
        }
        for (batcher, accepted) in programs.iter().flatten() {
            let open = Vec::from_iter(tests.iter_mut().filter(|(_, own)| matches!(own.admitted, Some(Ok(_)))));
            let mut results = batcher.run(&Vec::from_iter(open.iter().map(|(text, _)| *text)))?.into_iter();
            for (_, screened) in open {
                let exit = results.next().and_then(|own| own.exit);
                screened.admitted =
                    exit.and_then(|exit| if End::Exit(exit) == *accepted { screened.admitted } else { Some(Err(())) });
            }
        }
        Ok(())
    }

    /// `admit` asks the validators about one test. With `traces`, C and C++ programs are built to run batches too.
    pub fn run(
        &self,
        context: &StressContext<'_>,
        candidates: &[Candidate],
        traces: bool,
        admit: &mut dyn FnMut(&[u8]) -> Outcome<Result<Option<u64>, ()>>,
    ) -> Outcome<Vec<Screened>> {
        let mut all = Vec::from_iter(candidates.iter().map(|_| Screened::default()));
        let tests = candidates.iter().zip(&mut all).filter(|(candidate, _)| candidate.can_be_screened());
        let mut tests = Vec::from_iter(tests.map(|(candidate, screened)| (&candidate.test.text[..], screened)));
        if tests.len() < 2 || self.model.get().is_none() {
            return Ok(all);
        }
        self.validate(context, &mut Engine::new().with_threads(1), &mut tests)?;
        let driven = self.driven.get_or_init(|| self.batchers(context, false));
        let build = || {
            let start = Instant::now();
            (self.batchers(context, true), start.elapsed())
        };
        let traced = traces.then(|| &self.traced.get_or_init(build).0);
        let batchers = [0, 1].map(|place| driven[place].as_ref().or(traced.and_then(|own| own[place].as_ref())));
        if batchers.iter().all(Option::is_none) {
            return Ok(all);
        }

        // No program is run on a test that is not known to be legal.
        for (text, screened) in tests.iter_mut().filter(|(_, own)| own.admitted.is_none()) {
            screened.admitted = Some(admit(text)?);
        }
        tests.retain(|(text, own)| matches!(own.admitted, Some(Ok(_))) && !context.is_costly(text));
        let texts = Vec::from_iter(tests.iter().map(|&(text, _)| text));
        let results = both(|place| batchers[place].map_or(Ok(Vec::new()), |batcher| batcher.run(&texts)));
        let [answers, outputs] =
            results.map(|own| own.map(|own| own.into_iter().map(|own| Some(own).filter(|own| own.exit == Some(0)))));
        let is_traced = batchers[1].is_some_and(|own| own.traced.is_some());
        for (answer, (_, screened)) in answers?.zip(&mut tests) {
            (screened.expected, screened.features) =
                answer.map_or((None, Vec::new()), |own| (Some(own.output), own.features));
        }
        for (place, (result, (_, screened))) in outputs?.zip(&mut tests).enumerate() {
            let Some(Batched { output, features, .. }) = result else { continue };
            screened.output = (!is_traced || place % UNTRACED > 0).then_some(output);
            screened.features.extend(features.into_iter().map(|feature| feature | OF_SOLUTION));
        }
        Ok(all)
    }
}
