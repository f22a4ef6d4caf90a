//! `stonemill bench`

mod io;
mod options;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use self::options::BenchOptions;
use super::arguments::{ProblemArgument, size, thread_count};
use crate::engine::format::GeneratorOptions;
use crate::host::{Outcome, Pool};
use crate::tools::bench::{RowChoice, SolveBench, Workload};

/// Measure how fast a file is solved, and what limits that
#[derive(Debug, clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    disable_help_subcommand = true,
    after_help = "\
Examples:
  stonemill bench io --dir /mnt/disk --cold
  stonemill bench ankgame big.in.zst --cold --json > before.json
  stonemill bench ankgame big.in.zst --cold --baseline before.json
  stonemill bench ankgame --size 200M --rows solve --vs ./mine --vs 'python3 a.py'"
)]
pub struct Arguments {
    #[command(subcommand)]
    disk: Option<DiskCommand>,
    #[command(flatten)]
    problem: Option<ProblemArgument>,
    /// The file to measure [default: one that is generated, and then removed]
    #[arg(conflicts_with_all = ["size", "profile"])]
    input: Option<PathBuf>,
    /// The size of the generated file
    #[arg(long, value_parser = size, default_value = "500M")]
    size: u64,
    /// Its kind: see `gen --list`
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The rows to time
    #[arg(long, value_name = "ROW,...", value_delimiter = ',', default_value = "mmap,read,pipe,scan,solve,write")]
    rows: Vec<RowChoice>,
    /// Time 1, 2, 4 … up to N threads, or just the counts of a list [default: one for each core]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = thread_count())]
    threads: Vec<NonZeroUsize>,
    #[command(flatten)]
    options: BenchOptions,
    /// Discard the output of --vs programs, and don't check it after each run
    #[arg(long)]
    no_check: bool,
}

#[derive(Debug, clap::Subcommand)]
enum DiskCommand {
    Io(io::Arguments),
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let problem = match (self.disk, &self.problem) {
            (Some(DiskCommand::Io(arguments)), _) => return arguments.run(),
            (None, problem) => problem.as_ref().expect("only a subcommand spares it").open()?,
        };
        let problem = &problem;
        problem.solver()?;
        let folder = self.options.folder();
        self.options.run(Some(problem), self.input.as_deref(), |settings, monitor| {
            let workload = match &self.input {
                Some(input) => Workload::given(input, &folder)?,
                None => {
                    monitor.status("generating the input".to_owned());
                    let options = GeneratorOptions { size: Some(self.size), ..Default::default() };
                    let generator = problem.generator()?;
                    let recipe = generator.plan(self.profile.as_deref(), options)?;
                    let profile = self.profile.as_deref().unwrap_or(generator.profiles()[0].0).to_lowercase();
                    let pool = Pool::new(self.threads.iter().copied().max());
                    Workload::made(format!("the profile {profile}"), &folder, |file| recipe.write(&pool, file))?
                }
            };
            let choices = self.rows;
            let threads = self.threads;
            let checks_rivals = !self.no_check;
            SolveBench { problem, workload, choices, threads, checks_rivals }.run(settings, monitor)
        })
    }
}
