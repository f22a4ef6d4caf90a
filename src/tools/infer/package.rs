//! Inferring a package's script, with the help of its validators.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Inference, Inferred};
use crate::engine::Engine;
use crate::host::{Monitor, Outcome, note};
use crate::judge::sets::{Selection, TestSet};
use crate::judge::{InputFile, Io, Problem, ScratchFolder};
use crate::script::Script;
use crate::tools::literals::literals;
use crate::tools::validate::Admission;

/// A package's input validators.
pub struct Validators<'a>(Admission<'a>);

impl<'a> Validators<'a> {
    /// `None` if the problem has none that works here.
    pub fn of(problem: &'a Problem, tests: &[InputFile]) -> Outcome<Option<Self>> {
        // A validator that cannot be built must not pass for one that rejects every test.
        problem.package().map(|package| package.input_programs("".as_ref(), None)).transpose()?;
        let admission = problem.validators().ok().map(|scripts| Admission::new(problem, scripts));
        Ok(admission.inspect(|admission| admission.choose_group(tests)).map(Self))
    }

    /// A function that says whether they accept a text.
    pub(super) fn asker(&self, monitor: &dyn Monitor) -> Outcome<impl FnMut(&[u8]) -> Outcome<bool>> {
        let scratch = ScratchFolder::new()?;
        let mut engine = Engine::new().with_threads(1);
        let mut count = 0;
        Ok(move |text: &[u8]| {
            count += 1;
            monitor.status(format!("putting trial test {count} to the validators"));
            Ok(self.0.ask(&mut engine, text, &scratch)?.is_some())
        })
    }

    /// The letters that their sources spell out, those of short literals and of classes such as `[.#]` first.
    pub(super) fn letters(&self) -> Vec<u8> {
        let programs = self.0.problem.package().into_iter().flat_map(|package| &package.jury.inputs.programs);
        let sources = programs
            .flat_map(|program| program.sources.compiled.iter().filter_map(|name| program.sources.files.get(name)));
        let scripts = self.0.scripts.iter().filter_map(|format| format.source());
        let texts = Vec::from_iter(sources.map(Vec::as_slice).chain(scripts).flat_map(literals));
        let classes = texts
            .iter()
            .flat_map(|text| text.split(|&byte| byte == b'[').skip(1))
            .filter_map(|rest| rest.split(|&byte| byte == b']').next());
        let short =
            texts.iter().map(Vec::as_slice).filter(|text| text.len() <= 4 && !text.iter().all(u8::is_ascii_digit));
        let mut seen = BTreeSet::new();
        classes
            .chain(short)
            .flatten()
            .copied()
            .filter(|&letter| letter.is_ascii_graphic() && seen.insert(letter))
            .collect()
    }
}

/// Gives a package that has no script an inferred one, and says so. Its validators are asked for at most the
/// time of `trials`, if there is one.
pub fn infer_for(problem: &Problem, trials: Option<Duration>, monitor: &dyn Monitor) -> Outcome {
    if problem.package().is_none() || problem.formats().next().is_some() {
        return Ok(());
    }
    let set = TestSet::of_package(problem, None, Selection::default(), monitor)?;
    let tests = Vec::from_iter(set.inputs().filter(|test| test.refusal().is_none()).cloned());
    let validators = if trials != Some(Duration::ZERO) { Validators::of(problem, &tests)? } else { None };
    let inference = Inference { tests, validators, trial_time: trials, is_lenient: true, io: Io::Read, monitor };
    let Inferred { script, outline, basis, .. } = inference.run(&mut Engine::new())?;
    let title = format!("the script inferred for {}", problem.name);
    problem.guess(Script::new(&title, script.as_bytes())?, Script::new(&title, outline.as_bytes())?);
    let name = &problem.name;
    monitor.suspend(&mut || {
        note(format_args!("{name} has no .ctd script, so one was inferred from {basis} (`stonemill infer` shows it)"))
    });
    Ok(())
}
