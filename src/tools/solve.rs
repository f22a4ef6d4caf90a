//! Solving many inputs, into one stream or a file for each.

use std::path::{Path, PathBuf};

use super::clashes::refuse_clashes;
use super::inputs::{Found, InputFile, Io, find_inputs, total_size};
use super::monitor::{Monitor, Monitored};
use crate::host::failure::{Failure, Outcome};
use crate::host::files::Sink;
use crate::host::text::printable;
use crate::problems::definition::{Definition, Solver};
use crate::{Engine, Stats};

/// Inputs that have been found, and outputs that will harm none of them.
pub struct SolveJob<'a> {
    solver: &'a dyn Solver,
    inputs: Vec<Outcome<Found>>,
    output: Option<&'a Path>,
    /// The same, if it is a folder that gets a file for each input.
    folder: Option<&'a Path>,
    io: Io,
    solved: Solved,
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
    pub fn new(problem: &'a dyn Definition, paths: &[PathBuf], output: Option<&'a Path>, io: Io) -> Outcome<Self> {
        let (solver, inputs, folder) = (problem.solver()?, find_inputs(paths), output_folder(paths, output)?);
        let found = inputs.iter().flatten();
        let outputs = match folder {
            Some(folder) => {
                found.clone().map(|found| (found.source.name(), Some(folder.join(&found.answers)))).collect()
            }
            None => vec![("the answers".to_owned(), output.map(Path::to_owned))],
        };
        refuse_clashes(found.map(|found| &found.source), &outputs)?;
        Ok(Self { solver, inputs, output, folder, io, solved: Solved::default() })
    }

    pub fn total_size(&self) -> Option<u64> {
        total_size(&self.inputs)
    }

    /// A bad input is reported, and the rest go on.
    pub fn run(mut self, engine: &mut Engine, monitor: &dyn Monitor) -> Outcome<Solved> {
        let mut shared = self.folder.is_none().then(|| Sink::open(self.output)).transpose()?;
        for found in std::mem::take(&mut self.inputs) {
            let outcome = found.and_then(|found| match &mut shared {
                Some(sink) => self.solve(engine, &found.source, sink, monitor),
                None => {
                    let mut sink = open_with_folders(&self.folder.unwrap_or(Path::new("")).join(found.answers))?;
                    self.solve(engine, &found.source, &mut sink, monitor)?;
                    sink.commit()
                }
            });
            if let Err(failure) = outcome {
                monitor.suspend(&mut || self.solved.code = self.solved.code.max(failure.report()));
                if failure.write.is_some() && shared.is_some() {
                    return Ok(Solved { cut_short: true, ..self.solved });
                }
            }
        }
        shared.filter(|sink| self.solved.code == 0 || !sink.is_staged()).map_or(Ok(()), Sink::commit)?;
        Ok(self.solved)
    }

    fn solve(&mut self, engine: &mut Engine, source: &InputFile, sink: &mut Sink, monitor: &dyn Monitor) -> Outcome {
        let (input, _mapped) = source.open(self.io)?;
        self.solved.any_mapped |= input.is_mapped();
        self.solved.any_read |= !input.is_mapped();
        monitor.follow(input.progress());
        let in_the_way = sink.is_terminal.then_some(monitor);
        let stats = self.solver.solve(engine, input, &mut Monitored::new(&mut *sink, in_the_way));
        let stats = stats.map_err(|error| error.into_failure(&source.name(), &sink.name))?;
        self.solved.total.bytes += stats.bytes;
        self.solved.total.cases += stats.cases;
        self.solved.total.elapsed += stats.elapsed;
        Ok(())
    }
}

/// The folder that gets a file for each input, if `output` means one.
fn output_folder<'a>(inputs: &[PathBuf], output: Option<&'a Path>) -> Outcome<Option<&'a Path>> {
    let Some(output) = output.filter(|output| *output != Path::new("-")) else { return Ok(None) };
    let several = inputs.len() > 1 || inputs.iter().any(|input| input.is_dir());
    if several && output.is_file() {
        let name = printable(output);
        return Err(Failure::unable(format!("{name}: with several inputs, -o must name a folder, and this is a file")));
    }
    let named_as_folder = output.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    Ok((output.is_dir() || named_as_folder || several && !output.exists()).then_some(output))
}

fn open_with_folders(path: &Path) -> Outcome<Sink> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(|error| Failure::writing(printable(path), error))?;
    Sink::open(Some(path))
}
