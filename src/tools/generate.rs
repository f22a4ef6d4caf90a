//! Writing a generated test, and its answers beside it.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::engine::{Engine, Input};
use crate::games::game::Game;
use crate::host::{Failure, Monitor, Outcome, Pool, Sink, WriteWith, writing};
use crate::judge::{Problem, Recipe, files_of, refuse_clashes};

/// The open outputs of one test. Both files appear, or neither.
pub struct Generation<'a> {
    pub test: Sink,
    answers: Option<(&'a Game, Sink)>,
    pool: &'a Pool,
}

impl<'a> Generation<'a> {
    pub fn open(problem: &'a Problem, test: Option<&Path>, answers: Option<&Path>, pool: &'a Pool) -> Outcome<Self> {
        let stdout = Path::new("-");
        if answers == Some(stdout) && test.unwrap_or(stdout) == stdout {
            return Err(Failure::unable("the test and its answers cannot both go to standard output"));
        }
        let solver = answers.map(|_| problem.solver()).transpose()?;
        let mut outputs = vec![("the test".to_owned(), test.map(Path::to_owned))];
        outputs.extend(answers.map(|path| ("its answers".to_owned(), Some(path.to_owned()))));
        refuse_clashes(&files_of(problem, []), &outputs)?;
        let test = Sink::open(test, pool)?;
        Ok(Self { test, answers: solver.zip(answers.map(|path| Sink::open(Some(path), pool)).transpose()?), pool })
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
            Some((solver, answers)) => write_and_solve(recipe, pool, (&name, &mut test), solver, answers)?,
        }
        Sink::commit_all(std::iter::once(self.test).chain(self.answers.map(|(_, sink)| sink)))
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
