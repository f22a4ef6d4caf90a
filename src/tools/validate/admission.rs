//! Asking a problem's validators about many made-up tests, quickly.
//!
//! A validator takes far longer to start than to read a small test, so it becomes a [`ForkServer`]. What is
//! learnt here only guides a search. A test that is reported or written goes to [`Validation::ask_all`].

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use super::Validation;
use super::validators::ask_program;
use crate::engine::{Engine, Input, Strictness};
use crate::host::{AT_FAULT, Outcome};
use crate::judge::{ForkServer, InputFile, InputFormat, Invocation, Io, LONGEST_SERVED, Problem, ScratchFolder};

/// A made-up test may send a validator into an endless loop. It counts as refused after this long, and a second for
/// each megabyte, and several times what the first legal test took. Each such loop shortens the wait.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Admission<'a> {
    pub problem: &'a Problem,
    pub scripts: Vec<InputFormat<'a>>,
    /// They are set up on the first small test that is legal.
    programs: OnceLock<Programs>,
    hangs: AtomicU32,
}

struct Programs {
    model: Vec<u8>,
    all: Vec<(Invocation, OnceLock<Option<ForkServer>>)>,
}

/// A legal test.
#[derive(Debug, Clone, Copy)]
pub struct Admitted {
    pub cases: Option<u64>,
}

impl<'a> Admission<'a> {
    pub fn new(problem: &'a Problem, scripts: Vec<InputFormat<'a>>) -> Self {
        Self { problem, scripts, programs: OnceLock::new(), hangs: AtomicU32::new(0) }
    }

    /// A new test counts as a secret one of no group. But the validators of a scored problem often refuse any test unless
    /// a group gives them its limits. New tests then join the last group that the shortest of `tests` suits, which is
    /// mostly the one with no further limits.
    pub fn choose_group(&self, tests: &[InputFile]) {
        let shortest = tests.iter().min_by_key(|test| test.size());
        let Some((package, shortest)) = self.problem.package().zip(shortest) else { return };
        let groups =
            tests.iter().filter_map(|test| Some(package.test_name(test.path()).rsplit_once('/')?.0.to_owned()));
        let mut groups = Vec::from_iter(groups.collect::<std::collections::HashSet<_>>());
        alphanumeric_sort::sort_str_slice(&mut groups);
        let has_flags = |group: Option<&str>| {
            package.input_programs("".as_ref(), group).is_ok_and(|all| all.iter().any(|own| !own.flags.is_empty()))
        };
        let accepts = |group: Option<&str>| {
            let validation = Validation { group, ..Validation::of_contest(self.problem, &[], Io::Read) };
            validation.ask_all(&mut Engine::new(), &shortest.renamed("the test".into()), None).is_ok()
        };
        package.group_of_new_tests.get_or_init(|| {
            let needs_group = !has_flags(None) && groups.iter().any(|group| has_flags(Some(group))) && !accepts(None);
            groups.into_iter().rfind(|group| needs_group && accepts(Some(group)))
        });
    }

    /// Makes fork servers of the validators in Python, or with `builds` of those that must be built again for that.
    pub fn serve(&self, builds: bool) {
        let Some((package, Programs { model, all })) = self.problem.package().zip(self.programs.get()) else { return };
        for (program, (invocation, server)) in package.jury.inputs.programs.iter().zip(all) {
            let Ok(executable) = package.build_helper(program) else { continue };
            if builds || executable.driven().is_some() {
                server.get_or_init(|| {
                    let traced = executable.traced(&package.toolchain());
                    let mut served = invocation.clone();
                    served.run.command =
                        traced.as_ref().map_or_else(|| executable.driven(), |own| Some(own.command.clone()))?;
                    ForkServer::new(served.run_with(&[], 0), traced, model, &served.validator_ends().0)
                });
            }
        }
    }

    /// `None` if some validator refuses `text`.
    pub fn ask(&self, engine: &mut Engine, text: &[u8], scratch: &ScratchFolder) -> Outcome<Option<Admitted>> {
        let file = || Outcome::Ok(InputFile::new("the test".as_ref()).copied_to(scratch.put("candidate", text)?));
        let mut cases = None;
        for script in &self.scripts {
            let Ok(summary) = script.validate(engine, Input::bytes(text), Strictness::CONTEST) else { return Ok(None) };
            cases = cases.or(summary.cases);
        }
        let known = self.programs.get();
        let package = self.problem.package().filter(|_| known.is_none());
        let new = package.map_or(Ok(Vec::new()), |package| package.input_programs("".as_ref(), None))?;
        let mut new = Vec::from_iter(new.into_iter().map(|program| (program, OnceLock::new())));
        let start = Instant::now();
        for (program, server) in known.map_or(&new, |known| &known.all) {
            let accepts = match server.get().and_then(|server| server.as_ref()?.submit(text)()) {
                Some(served) => served.end == program.validator_ends().0,
                None => {
                    let mut program = program.clone();
                    program.run.bounds.kill_after += PATIENCE / (1 + self.hangs.load(Ordering::Relaxed).min(4)).pow(2);
                    let verdict = ask_program(&program, &[], &file()?, scratch);
                    self.hangs.fetch_add(
                        verdict.as_ref().is_err_and(|failure| failure.code != AT_FAULT).into(),
                        Ordering::Relaxed,
                    );
                    verdict.is_ok()
                }
            };
            if !accepts {
                return Ok(None);
            }
        }
        if text.len() <= LONGEST_SERVED && known.is_none() {
            new.iter_mut().for_each(|(program, _)| program.run.bounds.kill_after = 4 * start.elapsed());
            self.programs.get_or_init(|| Programs { model: text.to_vec(), all: new });
            self.serve(false);
        }
        Ok(Some(Admitted { cases }))
    }
}
