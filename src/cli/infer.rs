//! `stonemill infer`

use std::path::PathBuf;

use glob::Pattern;

use super::arguments::Reading;
use super::judging::RightsArguments;
use super::progress::Progress;
use super::sets::warn;
use crate::host::{Outcome, Sink, allow_closed_pipe};
use crate::judge::package::Package;
use crate::judge::sets::{Selection, TestSet};
use crate::judge::{Problem, files_of, refuse_clashes};
use crate::tools::infer::{Inference, Validators};

/// Write a script that describes the format of some tests
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill infer tests/ -o format.ctd
  stonemill infer big.in.zst
  stonemill infer my-package/ -o format.ctd")]
pub struct Arguments {
    /// Files, plain or compressed, or folders or zips of tests; or one package [default: standard input]
    #[arg(value_name = "TESTS")]
    tests: Vec<PathBuf>,
    /// The file for the script [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Take only the inputs with such a name, as '*.txt' or 'secret/*'. It can be repeated
    #[arg(long, value_name = "PATTERN")]
    glob: Vec<Pattern>,
    #[command(flatten)]
    reading: Reading,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    rights: RightsArguments,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let selection = Selection { globs: self.glob, ..Selection::default() };
        let progress = Progress::spinner(self.quiet);
        let problem = &match &self.tests[..] {
            [path] if Package::is_at(path) => {
                Problem::open(&std::path::Path::new(".").join(path), &self.rights.rights()?)?
            }
            _ => Problem::any(),
        };
        let set = match problem.package() {
            Some(_) => TestSet::of_package(problem, None, selection, &progress)?,
            None => TestSet::find(&self.tests, selection)?,
        };
        refuse_clashes(set.files().chain(&files_of(problem, [])), &[("the script".to_owned(), self.output.clone())])?;
        let tests = Vec::from_iter(set.inputs().cloned());
        let validators = Validators::of(problem, &tests)?;
        let inference = Inference {
            tests,
            validators,
            trial_time: None,
            is_lenient: false,
            io: self.reading.io,
            monitor: &progress,
        };
        let inferred = inference.run(&mut self.reading.engine()?)?;
        drop(progress);
        // The script makes no claim about a file that was not read, so those are only warned of.
        let remarks = set.omissions.all_remarks();
        remarks.unchecked.iter().chain(&remarks.warnings).chain(&inferred.warnings).for_each(warn);
        allow_closed_pipe(Sink::put(self.output.as_deref(), inferred.script.as_bytes())).map(|()| 0)
    }
}
