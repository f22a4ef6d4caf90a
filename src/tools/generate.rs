//! Writing a generated test, and its answers beside it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::engine::{Engine, GeneratorOptions, Input, SplitMix64};
use crate::games::game::Game;
use crate::host::{AT_FAULT, Failure, Monitor, Outcome, Pool, Sink, WriteWith, printable, shell_words, writing};
use crate::judge::package::TestSetup;
use crate::judge::{
    Executable, InputFile, Io, Limits, Problem, Recipe, ScratchFolder, Solution, TestCase, Verdict, files_of, judge,
    refuse_clashes,
};
use crate::tools::validate::Validation;

/// The memory that a reference gets at least, for each byte of the test.
const MEMORY_A_BYTE: u64 = 16;

/// How many tests of an inferred script are put to the validators, before the script is given up.
const ATTEMPTS: u64 = 20;

/// Decides on a test. An inferred script may lack a rule, so its test must also pass the package's validators.
pub fn plan(problem: &Problem, profile: Option<&str>, options: GeneratorOptions<'_>, pool: &Pool) -> Outcome<Recipe> {
    let generator = problem.generator()?;
    let Some(validators) = problem.guessed().and(problem.validators().ok()) else {
        return generator.plan(profile, options);
    };
    let validation = Validation::of_contest(problem, &validators, Io::Read);
    let test = InputFile::new("the test".as_ref());
    let mut refusal = String::new();
    for attempt in 0..ATTEMPTS {
        let seed = if attempt == 0 { options.seed } else { SplitMix64(options.seed).at(attempt) };
        let recipe = generator.plan(profile, GeneratorOptions { seed, ..options })?;
        let scratch = ScratchFolder::new()?;
        let path = scratch.create("test", &test, |file| recipe.write(pool, file))?;
        match validation.ask_all(&mut Engine::new(), &test.copied_to(path), None) {
            Err(failure) if failure.code == AT_FAULT => refusal = failure.message,
            verdict => return verdict.map(|_| recipe),
        }
    }
    let remedy = "write the script with `stonemill infer`, and add the rule that it lacks";
    Err(unable!("the validators refuse {ATTEMPTS} tests of the inferred script ({refusal}): {remedy}"))
}

/// What makes the answers.
pub enum Answerer<'a> {
    Game(&'a Game),
    Program(Box<Reference>),
}

/// A solution that is known to be right.
pub struct Reference {
    name: String,
    solution: Solution,
    setup: TestSetup,
    limits: Limits,
}

impl<'a> Answerer<'a> {
    /// The `given` program, or else the game's solver, or else the package's first accepted submission that builds.
    pub fn of(problem: &'a Problem, given: Option<Executable>, time_limit: Duration) -> Outcome<Self> {
        if problem.package().is_some_and(|package| package.metadata.is_dialogue()) {
            return Err(unable!("{} is interactive or multi-pass, so a solution's output is no answer", problem.name));
        }
        let (name, solution) = match (given, &problem.game, problem.package()) {
            (Some(program), ..) => (shell_words(program.given()), Solution::plain(program.into())),
            (None, Some(game), _) => return Ok(Self::Game(game)),
            (None, None, package) => {
                let part = if package.is_some() { "accepted submission that works here" } else { "solver" };
                let accepted = package.map(Solution::accepted_by).transpose()?.flatten();
                let (name, solution) = accepted
                    .ok_or_else(|| problem.lacks(part, "--reference COMMAND, a solution that is known to be right"))?;
                (printable(name), solution)
            }
        };
        let limits = Limits::of(problem).for_reference(time_limit);
        let setup = problem.setup(Path::new("-"))?;
        Ok(Self::Program(Reference { name: format!("the reference {name}"), solution, setup, limits }.into()))
    }
}

/// The open outputs of one test. Both files appear, or neither.
pub struct Generation<'a> {
    pub test: Sink,
    answers: Option<(Answerer<'a>, Sink)>,
    pool: &'a Pool,
}

impl<'a> Generation<'a> {
    pub fn open(
        problem: &Problem,
        test: Option<&Path>,
        answers: Option<(Answerer<'a>, &Path)>,
        pool: &'a Pool,
    ) -> Outcome<Self> {
        let stdout = Path::new("-");
        let (answerer, answers) = answers.unzip();
        if answers == Some(stdout) && test.unwrap_or(stdout) == stdout {
            return Err(Failure::unable("the test and its answers cannot both go to standard output"));
        }
        let mut outputs = vec![("the test".to_owned(), test.map(Path::to_owned))];
        outputs.extend(answers.map(|path| ("its answers".to_owned(), Some(path.to_owned()))));
        let program = if let Some(Answerer::Program(own)) = &answerer { Some(&*own.solution.executable) } else { None };
        refuse_clashes(&files_of(problem, program), &outputs)?;
        let test = Sink::open(test, pool)?;
        Ok(Self { test, answers: answerer.zip(answers.map(|path| Sink::open(Some(path), pool)).transpose()?), pool })
    }

    pub fn write(mut self, recipe: &Recipe, monitor: &dyn Monitor) -> Outcome {
        let name = self.test.name.clone();
        let pool = self.pool;
        let written = Arc::default();
        monitor.follow(Arc::clone(&written));
        let mut test = WriteWith(|bytes: &[u8]| {
            written.fetch_add(bytes.len() as u64, Ordering::Relaxed);
            self.test.write_all(bytes)
        });
        match &mut self.answers {
            None => recipe.write(pool, &mut test).map_err(|error| error.into_failure(&name, &name))?,
            Some((Answerer::Game(solver), answers)) => {
                write_and_solve(recipe, pool, (&name, &mut test), solver, answers)?
            }
            Some((Answerer::Program(reference), answers)) => {
                reference.answer(recipe, pool, (&name, &mut test), answers)?
            }
        }
        Sink::commit_all(std::iter::once(self.test).chain(self.answers.map(|(_, sink)| sink)))
    }
}

impl Reference {
    /// Writes the answer to the plain file `input` as the file `output`.
    pub fn solve(&self, input: &Path, output: &Path) -> Outcome {
        let case = TestCase {
            input: &InputFile::new(input),
            answer: None,
            setup: &self.setup,
            output: Some(output),
            check: None,
        };
        // A generated test may be far beyond the problem's limits, and so may the memory that answering it takes.
        let memory = self.limits.memory.max(Some(MEMORY_A_BYTE * case.input.size().unwrap_or(0)));
        let judgement = judge(&self.solution, &case, &Limits { memory, ..self.limits }, &mut Engine::new())?;
        match (judgement.verdict, judgement.detail) {
            (Verdict::Ran, _) if output.metadata().is_ok_and(|output| output.len() > 0) => Ok(()),
            (Verdict::Ran, detail) => Err(unable!("{} printed nothing{detail}", self.name)),
            (Verdict::TimeLimit, detail) => {
                Err(unable!("{} gave no answer: {detail} (--time-limit raises it)", self.name))
            }
            (_, detail) => Err(unable!("{} gave no answer: {detail}", self.name)),
        }
    }

    /// A program may seek in its input or map it, so it gets a plain copy of the test. Nothing is written unless the
    /// program ends well.
    fn answer(
        &self,
        recipe: &Recipe,
        pool: &Pool,
        (name, test): (&str, &mut (dyn Write + Send)),
        answers: &mut Sink,
    ) -> Outcome {
        let scratch = ScratchFolder::new()?;
        let [input, output] = ["input", "output"].map(|file| scratch.path(file));
        let copy = printable(&input);
        let mut file = File::create_new(&input).map_err(writing(&copy))?;
        recipe.write(pool, &mut file).map_err(|error| error.into_failure(&copy, &copy))?;
        drop(file);

        self.solve(&input, &output)?;
        File::open(&input).and_then(|mut text| io::copy(&mut text, test)).map_err(writing(name))?;
        let title = answers.name.clone();
        File::open(&output).and_then(|mut text| io::copy(&mut text, answers)).map(drop).map_err(writing(&title))
    }
}

/// Writes the test, and feeds it to the solver as it goes.
fn write_and_solve(
    recipe: &Recipe,
    pool: &Pool,
    (name, test): (&str, &mut (dyn Write + Send)),
    solver: &Game,
    answers: &mut Sink,
) -> Outcome {
    let (reader, mut feed) = io::pipe().map_err(writing(&answers.name))?;
    let mut has_solver_stopped = false;
    let (written, solved) = std::thread::scope(|scope| {
        let solving = scope
            .spawn(|| solver.solve(&mut Engine::new().with_threads(pool.threads()), Input::reader(reader), answers));
        let both = |bytes: &[u8]| {
            test.write_all(bytes)?;
            feed.write_all(bytes).inspect_err(|_| has_solver_stopped = true)
        };
        let written = recipe.write(pool, &mut WriteWith(both));
        drop(feed);
        (written, solving.join())
    });
    // If the solver has stopped, its own error says why.
    if !has_solver_stopped {
        written.map_err(|error| error.into_failure(name, name))?;
    }
    let solved = solved.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    solved.map(drop).map_err(|error| error.into_failure(name, &answers.name))
}
