//! `stonemill bench`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::arguments::{ProblemArgument, Threads, duration, size};
use super::progress::Progress;
use crate::host::failure::{AT_FAULT, Outcome};
use crate::host::files::{Sink, print};
use crate::problems::definition::GeneratorOptions;
use crate::tools::bench::{self, Benchmark, Rival, Workload};
use crate::tools::clashes::check_report_and_chart;
use crate::tools::generate::plan;
use crate::tools::inputs::InputFile;
use crate::tools::monitor::Monitor;

/// Measure how fast this machine takes in a file, and where the time goes
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill bench ankgame big.in --cold
  stonemill bench puppygm --size 4G --dir /mnt/disk --cold --svg disk.svg
  stonemill bench ankgame --size 200M --profile dups --vs ./mine --vs 'python3 a.py'")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// The file to measure [default: one that is generated, and then removed]
    #[arg(conflicts_with_all = ["size", "profile"])]
    input: Option<PathBuf>,
    /// The size of the generated file
    #[arg(long, value_parser = size, default_value = "500M")]
    size: u64,
    /// Its kind: see `gen --list`
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Where it and the answers are written [default: the temporary folder]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Also time this program, with the file as its standard input, and check its answers
    #[arg(long = "vs", value_name = "COMMAND", value_parser = Rival::parse)]
    rivals: Vec<Rival>,
    /// How long one run of such a program may take
    #[arg(long, value_name = "T", value_parser = duration, default_value = "10min")]
    time_limit: Duration,
    /// Timed runs of each row
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZeroUsize,
    #[command(flatten)]
    threads: Threads,
    /// Drop the file from the page cache before each run
    #[arg(long)]
    cold: bool,
    /// Print the report as one JSON object
    #[arg(long, conflicts_with = "markdown")]
    json: bool,
    /// Print the report as Markdown
    #[arg(long)]
    markdown: bool,
    /// Also draw a chart
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        check_report_and_chart(&self.input.as_deref().map(InputFile::new), self.svg.as_deref())?;

        let (problem, pool, progress) = (self.problem.definition()?, self.threads.pool(), Progress::spinner(false));
        problem.solver()?;
        let parent = self.dir.unwrap_or_else(std::env::temp_dir);
        let workload = match &self.input {
            Some(input) => Workload::given(input, &parent)?,
            None => {
                progress.status("generating the input".to_owned());
                let options = GeneratorOptions { size: Some(self.size), ..Default::default() };
                Workload::generated(&*plan(problem, self.profile.as_deref(), options)?, &pool, &parent)?
            }
        };
        let threads = pool.threads();
        // Its threads should not be there during the measuring.
        drop(pool);
        let Self { runs, cold, rivals, time_limit: rival_time_limit, .. } = self;
        let report = Benchmark { problem, workload, runs, threads, cold, rivals, rival_time_limit }.run(&progress)?;
        drop(progress);

        print(match (self.json, self.markdown) {
            (true, _) => report.json().to_string(),
            (_, true) => bench::markdown(&report),
            _ => bench::terminal(&report),
        })?;
        if let Some(path) = &self.svg {
            Sink::put(Some(path), bench::svg(&report)?.as_bytes())?;
        }
        Ok(if report.all_right() { 0 } else { AT_FAULT })
    }
}
