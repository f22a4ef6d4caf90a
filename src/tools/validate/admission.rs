//! Asking a problem's validators about many made-up tests, quickly.
//!
//! A validator in Python takes far longer to start than to read a small test, so it becomes a [`ForkServer`]. What is
//! learnt here only guides a search. A test that is reported or written goes to [`Validation::ask_all`].

use std::sync::OnceLock;

use super::Validation;
use super::validators::ask_program;
use crate::engine::{Engine, Input, Strictness};
use crate::host::Outcome;
use crate::judge::{ForkServer, InputFile, InputFormat, Invocation, Io, LONGEST_SERVED, Problem, ScratchFolder};

pub struct Admission<'a> {
    pub problem: &'a Problem,
    pub scripts: Vec<InputFormat<'a>>,
    /// They are set up on the first small test that is legal.
    programs: OnceLock<Vec<(Invocation, Option<ForkServer>)>>,
}

/// A legal test.
#[derive(Debug, Clone, Copy)]
pub struct Admitted {
    pub cases: Option<u64>,
}

impl<'a> Admission<'a> {
    pub fn new(problem: &'a Problem, scripts: Vec<InputFormat<'a>>) -> Self {
        Self { problem, scripts, programs: OnceLock::new() }
    }

    fn serve(&self, model: &[u8]) -> Outcome<Vec<(Invocation, Option<ForkServer>)>> {
        let Some(package) = self.problem.package() else { return Ok(Vec::new()) };
        let programs = package.jury.inputs.programs.iter().zip(package.input_programs("".as_ref(), None)?);
        let served = programs.map(|(program, invocation)| {
            let mut driven = invocation.clone();
            let server = package.build_helper(program)?.driven().and_then(|command| {
                driven.run.command = command;
                ForkServer::new(driven.run_with(&[], 0), None, model, &driven.validator_ends().0)
            });
            Ok((invocation, server))
        });
        served.collect()
    }

    /// `None` if some validator refuses `text`.
    pub fn ask(&self, engine: &mut Engine, text: &[u8], scratch: &ScratchFolder) -> Outcome<Option<Admitted>> {
        let file = || Outcome::Ok(InputFile::new("the test".as_ref()).copied_to(scratch.put("candidate", text)?));
        let Some(programs) = self.programs.get() else {
            let summary =
                Validation::of_contest(self.problem, &self.scripts, Io::Read).ask_all(engine, &file()?, None).ok();
            if summary.is_some() && text.len() <= LONGEST_SERVED {
                let _ = self.programs.set(self.serve(text)?);
            }
            return Ok(summary.map(|summary| Admitted { cases: summary.cases }));
        };
        let mut cases = None;
        for script in &self.scripts {
            let Ok(summary) = script.validate(engine, Input::bytes(text), Strictness::CONTEST) else { return Ok(None) };
            cases = cases.or(summary.cases);
        }
        for (program, server) in programs {
            let accepts = match server.as_ref().and_then(|server| server.submit(text)()) {
                Some(served) => served.end == program.validator_ends().0,
                None => ask_program(program, &[], &file()?, scratch).is_ok(),
            };
            if !accepts {
                return Ok(None);
            }
        }
        Ok(Some(Admitted { cases }))
    }
}
