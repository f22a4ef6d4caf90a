//! `stonemill solve`

use std::path::PathBuf;

use super::arguments::{ProblemArgument, Reading};
use super::progress::Progress;
use super::sets::{SetArguments, show_remarks};
use crate::engine::{Engine, Stats, counted};
use crate::host::{Outcome, note};
use crate::judge::Verdict;
use crate::tools::solve::{SolveJob, Solved};

/// Answer every case of one or more inputs
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stonemill solve ankgame big.in -o big.ans --stats
  stonemill solve puppygm tests/ -o answers/
  stonemill solve puppygm tests.zip -o answers/ --suffix .out
  stonemill gen ankgame --size 4G | stonemill solve ankgame")]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Files, plain or compressed, or folders or zips of tests [default: standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The file for the answers, or with several inputs a folder for those of each
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Report bytes, cases, table size, kernel, time and speed on standard error
    #[arg(long)]
    stats: bool,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    set: SetArguments,
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let problem = &self.problem.open()?;
        let output = self.output.as_deref();
        let job = SolveJob::new(problem, &self.inputs, self.set.selection(), output, self.reading.io)?;
        let mut engine = self.reading.engine()?;
        let progress = Progress::bytes(job.set.total_size(), self.quiet);
        let solved = job.run(&mut engine, &progress)?;
        drop(progress);
        let remarks = job.set.omissions.all_remarks();
        show_remarks(&remarks, self.set.policy);
        if self.stats && !solved.cut_short && (solved.code == 0 || solved.total.bytes > 0) {
            note(describe(&solved, &engine));
        }
        Ok(remarks.conclude((Verdict::Ran, solved.code), self.set.policy).1)
    }
}

fn describe(solved: &Solved, engine: &Engine) -> String {
    let Stats { bytes, cases, elapsed, .. } = solved.total;
    let ways = [("mmap", solved.any_mapped), ("read", solved.any_read)];
    let ways: Vec<&str> = ways.into_iter().filter_map(|(way, used)| used.then_some(way)).collect();
    format!(
        "{bytes} bytes, {}, factorial table up to {}, {} kernel, {}, {}, {:.3} s, {:.2} GB/s",
        counted(cases, "case"),
        engine.largest_factorial(),
        engine.kernel().name(),
        counted(engine.threads(), "thread"),
        ways.join(" and "),
        elapsed.as_secs_f64(),
        bytes as f64 / elapsed.as_secs_f64() / 1e9
    )
}
