//! Screening small tests, so that only the suspect ones need the judge.
//!
//! Starting a program takes far longer than a small test does. So Python programs, and C and C++ ones that are built
//! here, become [fork servers](ForkServer). Any other program is still started for each test.

use std::sync::OnceLock;
use std::time::Instant;

use crate::host::process::{End, Run};
use crate::judge::{Executable, ForkServer, LONGEST_SERVED, Limits, Problem, Served, Solution};
use crate::tools::validate::Admission;

/// Added to the solution's features, to tell them from the reference's.
const OF_SOLUTION: u32 = 1 << 18;

/// What the reference and the solution printed on a test, if they ended well, and the features that they reached.
#[derive(Debug, Default)]
pub struct Screened {
    pub expected: Option<Vec<u8>>,
    pub output: Option<Vec<u8>>,
    pub features: Vec<u32>,
    /// Whether the solution was run at all, and whether in a traced build, which may hide undefined behaviour.
    pub is_served: bool,
    pub is_traced: bool,
}

/// For the reference and the solution.
type Servers = [Option<ForkServer>; 2];

pub struct Screen<'a> {
    problem: &'a Problem,
    programs: [Option<Solution>; 2],
    limits: Limits,
    /// A small test that the solution has passed. Nothing is screened before there is one.
    model: OnceLock<Vec<u8>>,
    driven: OnceLock<Servers>,
    traced: OnceLock<Servers>,
}

impl<'a> Screen<'a> {
    pub fn new(problem: &'a Problem, reference: Option<&Solution>, solution: &Solution, limits: Limits) -> Self {
        let (model, driven, traced) = Default::default();
        Self { problem, programs: [reference.cloned(), Some(solution.clone())], limits, model, driven, traced }
    }

    /// `text` is a test that the solution has passed.
    pub fn offer_model(&self, text: &[u8]) {
        if text.len() <= LONGEST_SERVED {
            self.model.get_or_init(|| text.to_vec());
        }
    }

    /// Builds the programs that can be traced, and the validators, unless that has been done. `timed` is given that work.
    pub fn trace(&self, admission: Option<&Admission<'_>>, timed: impl FnOnce(&dyn Fn() -> Servers) -> Servers) {
        let Some(model) = self.model.get() else { return };
        self.traced.get_or_init(|| {
            timed(&|| {
                admission.inspect(|admission| admission.serve(true));
                self.servers(model, true)
            })
        });
    }

    fn server(&self, program: &Option<Solution>, model: &[u8], traces: bool) -> Option<ForkServer> {
        let Solution { executable, runs_apart, files } = program.as_ref()?;
        let setup =
            self.problem.setup("".as_ref()).ok().filter(|setup| setup.files.files.is_empty() && !files.any())?;
        let traced = if traces { Some(executable.traced(&self.problem.toolchain(&executable.rights))?) } else { None };
        let own: &Executable = traced.as_ref().unwrap_or(executable);
        let mut run =
            Run { folder: own.folder().filter(|_| *runs_apart).map(Into::into), ..own.with_arguments::<&str>([]) };
        run.command = if traces { run.command } else { own.driven()? };
        run.command.extend(setup.arguments.iter().map(Into::into));
        run.bounds.stack = self.limits.memory.unwrap_or(run.bounds.stack);
        // A program that needs more is ended, and then left to the judge.
        run.bounds.memory = self.limits.memory;
        ForkServer::new(run, traced, model, &End::Exit(0))
    }

    fn servers(&self, model: &[u8], traces: bool) -> Servers {
        let [reference, solution] = &self.programs;
        std::thread::scope(|scope| {
            let first = std::thread::Builder::new().spawn_scoped(scope, || self.server(reference, model, traces));
            let second = self.server(solution, model, traces);
            [first.ok().and_then(|thread| thread.join().ok()?), second]
        })
    }

    /// `text` must be legal. The two programs run side by side.
    pub fn run(&self, text: &[u8]) -> Screened {
        let Some(model) = self.model.get() else { return Screened::default() };
        let driven = self.driven.get_or_init(|| self.servers(model, false));
        let servers = [0, 1].map(|place| driven[place].as_ref().or_else(|| self.traced.get()?[place].as_ref()));
        let start = Instant::now();
        let waits = servers.map(|server| server.map(|server| server.submit(text)));
        let mut features = Vec::new();
        let mut tags = [0, OF_SOLUTION].into_iter();
        let [expected, output] = waits.map(|wait| {
            let tag = tags.next()?;
            let Served { output, features: own, .. } = wait?().filter(|served| served.end == End::Exit(0))?;
            features.extend(own.into_iter().map(|feature| feature | tag));
            Some(output)
        });
        let output = output.filter(|_| start.elapsed() <= self.limits.time);
        Screened {
            expected,
            output,
            features,
            is_served: servers[1].is_some(),
            is_traced: servers[1].is_some_and(|own| own.traced.is_some()),
        }
    }
}
