//! Solving many inputs, into one stream or a file for each.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::engine::input::Inputs;
use crate::engine::output::Destination;
use crate::engine::{Engine, Error, Stats};
use crate::games::game::Game;
use crate::host::{Failure, Monitor, Monitored, Outcome, Pool, Region, Sink, allow_closed_pipe, printable};
use crate::judge::sets::{Selection, TestEntry, TestSet, is_tree};
use crate::judge::{Io, Problem, refuse_clashes};

/// Inputs that have been found, and outputs that will harm none of them.
pub struct SolveJob<'a> {
    solver: &'a Game,
    pub set: TestSet,
    output: Option<&'a Path>,
    /// `output`, if it is a folder that gets a file for each input.
    folder: Option<&'a Path>,
    io: Io,
}

#[derive(Debug, Default)]
pub struct Solved {
    /// The highest exit code of any input.
    pub code: u8,
    /// Of the inputs that were solved.
    pub total: Stats,
    pub any_mapped: bool,
    pub any_read: bool,
    /// Whether writing failed, and so the job ended early.
    pub cut_short: bool,
}

impl<'a> SolveJob<'a> {
    pub fn new(
        problem: &'a Problem,
        paths: &[PathBuf],
        selection: Selection,
        output: Option<&'a Path>,
        io: Io,
    ) -> Outcome<Self> {
        let solver = problem.solver()?;
        let folder = output_folder(paths, output, selection.suffix.is_some())?;
        let mut set = TestSet::find(paths, selection)?;
        let one_file = || vec![("the answers".to_owned(), output.map(Path::to_owned))];
        refuse_clashes(set.inputs(), &folder.map_or_else(one_file, |folder| set.results_under(folder)))?;
        folder.inspect(|folder| set.warn_of_stale_answers(folder));
        Ok(Self { solver, set, output, folder, io })
    }

    /// A bad input is reported, and the rest go on.
    pub fn run(&self, engine: &mut Engine, monitor: &dyn Monitor) -> Outcome<Solved> {
        let start = Instant::now();
        let pool = engine.pool().clone();
        let shared = self.folder.is_none().then(|| Sink::open(self.output, &pool)).transpose()?;
        let mut results = SolveResults {
            waiting: &[],
            folder: self.folder,
            sink: shared.map(|sink| Ok(Monitored { sink, monitor })),
            pool,
            monitor,
            solved: Solved::default(),
        };
        let any_mapped = AtomicBool::new(false);
        let any_read = AtomicBool::new(false);
        for batch in self.set.batches() {
            if let Some(refusal) = batch[0].input.refusal() {
                results.report(refusal);
                continue;
            }
            let open = &|index: usize| {
                let input = batch[index].input.try_open(self.io)?;
                if input.is_mapped() { &any_mapped } else { &any_read }.store(true, Ordering::Relaxed);
                monitor.follow(input.progress());
                Ok(input)
            };
            results.waiting = batch;
            (self.solver.solve_all)(engine, Inputs { count: batch.len(), open }, &mut results);
            if results.solved.cut_short {
                return Ok(results.solved);
            }
        }
        let SolveResults { sink, mut solved, .. } = results;
        let shared = sink.transpose()?.map(|own| own.sink);
        allow_closed_pipe(shared.filter(|sink| solved.code == 0 || !sink.is_staged()).map_or(Ok(()), Sink::commit))?;
        solved.total.elapsed = start.elapsed();
        Ok(Solved { any_mapped: any_mapped.into_inner(), any_read: any_read.into_inner(), ..solved })
    }
}

/// Writes the answers, and reports the inputs that have none.
struct SolveResults<'a> {
    /// The current input, and those after it in its batch.
    waiting: &'a [TestEntry],
    folder: Option<&'a Path>,
    /// The one sink for all inputs. With a folder, it is the current input's, and is opened on first use.
    sink: Option<Outcome<Monitored<'a>>>,
    pool: Pool,
    monitor: &'a dyn Monitor,
    solved: Solved,
}

impl SolveResults<'_> {
    fn report(&mut self, failure: &Failure) {
        self.monitor.suspend(&mut || self.solved.code = self.solved.code.max(failure.report()));
    }
}

impl Destination<Stats> for SolveResults<'_> {
    fn writer(&mut self) -> io::Result<&mut dyn Write> {
        let sink = self.sink.get_or_insert_with(|| {
            let path = self.folder.unwrap_or(Path::new("")).join(&self.waiting[0].result);
            Sink::open_with_folders(&path, &self.pool).map(|sink| Monitored { sink, monitor: self.monitor })
        });
        // The failure itself is kept for `end`.
        Ok(sink.as_mut().map_err(|_| io::ErrorKind::Other)?)
    }

    fn reserve(&mut self, len: usize) -> io::Result<Option<Region>> {
        self.sink.iter_mut().flatten().next().map_or(Ok(None), |own| own.sink.reserve(len))
    }

    fn end(&mut self, outcome: Result<Stats, Error>) -> ControlFlow<()> {
        let source = &self.waiting.split_off_first().expect("each input ends once").input;
        let target = self.sink.iter().flatten().next().map_or("", |own| &own.sink.name);
        let mut outcome = outcome.map_err(|error| source.failure(error, target));
        if let Some(own) = self.sink.take_if(|_| self.folder.is_some()) {
            outcome = own.and_then(|own| outcome.and_then(|stats| own.sink.commit().map(|()| stats)));
        }
        match outcome {
            Ok(stats) => self.solved.total.add(stats),
            Err(failure) => {
                self.solved.cut_short = failure.write.is_some() && self.folder.is_none();
                if !(self.solved.cut_short && failure.is_closed_pipe()) {
                    self.report(&failure);
                }
            }
        }
        if self.solved.cut_short { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// The folder that gets a file for each input, if `output` means one.
fn output_folder<'a>(inputs: &[PathBuf], output: Option<&'a Path>, has_suffix: bool) -> Outcome<Option<&'a Path>> {
    let Some(output) = output.filter(|output| *output != Path::new("-")) else {
        let refusal = Failure::unable("--suffix names the files of -o DIR: give that too");
        return if has_suffix { Err(refusal) } else { Ok(None) };
    };
    let several = inputs.len() > 1 || inputs.iter().any(|input| is_tree(input));
    if (several || has_suffix) && output.is_file() {
        let name = printable(output);
        let reason = if several { "several inputs" } else { "--suffix" };
        return Err(unable!("{name}: with {reason}, -o must name a folder, and this is a file"));
    }
    let named_as_folder = output.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    Ok((output.is_dir() || named_as_folder || (several || has_suffix) && !output.exists()).then_some(output))
}
