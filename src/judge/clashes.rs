//! Refusing, before anything is written, a run that would destroy an input or a result.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::build::Executable;
use super::inputs::InputFile;
use super::problem::Problem;
use crate::host::{Outcome, Pool, Sink, printable};

/// The files that a command reads beside its tests: those of the problem, and those of the programs that it starts.
pub fn files_of<'a>(problem: &Problem, programs: impl IntoIterator<Item = &'a Executable>) -> Vec<InputFile> {
    let named = programs.into_iter().flat_map(Executable::files).map(InputFile::new);
    problem.files().iter().map(|path| InputFile::new(path)).chain(named).collect()
}

/// What an output holds, for a message, and its path or `None` for standard output.
pub type Target = (String, Option<PathBuf>);

/// Fails if an output is one of the `inputs`, or if two outputs are the same file.
pub fn refuse_clashes<'a>(inputs: impl IntoIterator<Item = &'a InputFile>, outputs: &[Target]) -> Outcome {
    // The inputs are looked at lazily: each costs a system call, and an output that is a pipe or a terminal cannot
    // clash with any.
    let inputs = LazyCell::new(|| -> HashMap<_, _> {
        inputs.into_iter().filter_map(|source| Some((source.identity()?, source))).collect()
    });
    let mut taken = HashMap::new();
    for (holds, path) in outputs {
        let Some(identity) = Sink::identity(path.as_deref()) else { continue };
        let name = path.as_ref().map_or("standard output".to_owned(), printable);
        if let Some(input) = (*inputs).get(&identity) {
            return Err(unable!("{name}: this output is also the input {}", input.name()));
        }
        if let Some(other) = taken.insert(identity, holds) {
            return Err(unable!("{name}: {other} and {holds} would both write this file"));
        }
    }
    Ok(())
}

/// For a measurement: a chart that cannot be written should fail now, and not after the measuring.
pub fn check_report_and_chart<'a>(inputs: impl IntoIterator<Item = &'a InputFile>, chart: Option<&Path>) -> Outcome {
    let mut outputs = vec![("the report".to_owned(), None)];
    outputs.extend(chart.map(|path| ("the chart".to_owned(), Some(path.to_owned()))));
    refuse_clashes(inputs, &outputs)?;
    chart.map_or(Ok(()), |path| Sink::open(Some(path), &Pool::alone()).map(drop))
}
