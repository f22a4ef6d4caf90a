//! `stonemill bench` and `stonemill bench io`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::arguments::{ProblemArgument, duration, size, thread_count};
use super::progress::Progress;
use crate::engine::GeneratorOptions;
use crate::host::disk::Pattern;
use crate::host::{Monitor, Outcome, Pool, Sink, print};
use crate::judge::{InputFile, Problem, ScratchFolder, Snapshot, check_report_and_chart};
use crate::tools::bench::{
    Baseline, BenchSettings, DiskBench, Measurements, Method, Rival, RowChoice, RowOptions, SolveBench, Workload,
};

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
    /// Where files are made, and so which disk is measured [default: the temporary folder]
    #[arg(long)]
    dir: Option<PathBuf>,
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
    Io(DiskArguments),
}

impl Arguments {
    pub fn run(self) -> Outcome<u8> {
        let problem = match (self.disk, &self.problem) {
            (Some(DiskCommand::Io(arguments)), _) => return arguments.run(),
            (None, problem) => problem.as_ref().expect("only a subcommand spares it").open()?,
        };
        let problem = &problem;
        problem.solver()?;
        self.options.run(Some(problem), self.input.as_deref(), |settings, monitor| {
            let scratch = ScratchFolder::within(&self.dir.unwrap_or_else(std::env::temp_dir))?;
            let workload = match &self.input {
                Some(input) => Workload::given(input)?,
                None => {
                    monitor.status("generating the input".to_owned());
                    let options = GeneratorOptions { size: Some(self.size), ..Default::default() };
                    let generator = problem.generator()?;
                    let recipe = generator.plan(self.profile.as_deref(), options)?;
                    let profile = self.profile.as_deref().unwrap_or(generator.profiles()[0].0).to_lowercase();
                    let pool = Pool::new(self.threads.iter().copied().max());
                    Workload::made(format!("the profile {profile}"), &scratch, |file| recipe.write(&pool, file))?
                }
            };
            let choices = self.rows;
            let threads = self.threads;
            let checks_rivals = !self.no_check;
            SolveBench { problem, workload, scratch, choices, threads, checks_rivals }.run(settings, monitor)
        })
    }
}

const LARGEST_BLOCK: u64 = 1 << 30;
const USUAL_TIME_LIMIT: Duration = Duration::from_secs(600);

/// Measure a disk: large reads and writes, random access and fsync
#[derive(Debug, clap::Args)]
#[command(after_help = "\
With none of --method, --pattern and --block, 13 rows survey the disk. Otherwise there is a row for each mixture.

Examples:
  stonemill bench io --dir /mnt/disk --svg disk.svg
  stonemill bench io --dir /mnt/old --dir /mnt/new --method files,fsync
  stonemill bench io --dir . --pattern random --method uring-direct --depth 1,32
  stonemill bench io --dir . --method sustained --size 50G
  stonemill bench io big.bin --method read,mmap --vs cat --vs 'dd bs=1M'")]
pub struct DiskArguments {
    /// Any file to read. It is never written [default: one that is made in --dir, and then removed]
    #[arg(conflicts_with = "size")]
    file: Option<PathBuf>,
    /// The size of that file, and of what each run writes [default: up to 1GiB]
    #[arg(long, value_parser = size)]
    size: Option<u64>,
    /// Where files are made, and so which disk is measured. Repeat it to compare disks [default: the temporary folder]
    #[arg(long = "dir", value_name = "DIR")]
    dirs: Vec<PathBuf>,
    /// The ways to read and write
    #[arg(long = "method", value_name = "M,...", value_delimiter = ',')]
    methods: Vec<Method>,
    /// The order of the blocks
    #[arg(long = "pattern", value_name = "P,...", value_delimiter = ',')]
    patterns: Vec<Pattern>,
    /// The bytes of one request or small file. As in fio and dd, 4k is 4,096
    #[arg(long = "block", value_name = "SIZE,...", value_delimiter = ',', value_parser = block)]
    blocks: Vec<usize>,
    /// Threads, each with its own blocks [default: 1, and outside the survey also one for each core]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = thread_count())]
    threads: Vec<NonZeroUsize>,
    /// The requests that each thread of io_uring has under way [default: 16]
    #[arg(long = "depth", value_name = "N,...", value_delimiter = ',', value_parser = thread_count())]
    depths: Vec<NonZeroUsize>,
    /// About how long to take: slow rows move only part of the file [default: 30s for each --dir]
    #[arg(long, value_name = "T", value_parser = duration)]
    budget: Option<Duration>,
    #[command(flatten)]
    options: BenchOptions,
}

fn block(text: &str) -> Result<usize, String> {
    match parse_size::Config::new().with_binary().parse_size(text) {
        Ok(block @ 1..=LARGEST_BLOCK) => Ok(block as usize),
        _ => Err("expected a size such as 4k or 1M, above 0 and 1GiB at most".to_owned()),
    }
}

impl DiskArguments {
    pub fn run(self) -> Outcome<u8> {
        let Self { file, size, dirs, methods, patterns, blocks, threads, depths, budget, options } = self;
        if options.time_limit.is_some() && options.rivals.is_empty() {
            return Err(unable!("--time-limit has no effect without --vs (--budget limits the benchmark's time)"));
        }
        let counts = |counts: Vec<NonZeroUsize>| Vec::from_iter(counts.into_iter().map(usize::from));
        let rows = RowOptions { methods, patterns, blocks, threads: counts(threads), depths: counts(depths) };
        let bench = DiskBench { file, size, dirs, rows, budget };
        options.run(None, bench.file.as_deref(), |settings, monitor| bench.run(settings, monitor))
    }
}

// What both commands share: how rows are timed, and how the report is given.
#[derive(Debug, clap::Args)]
struct BenchOptions {
    /// Drop the file from the page cache before each run
    #[arg(long)]
    cold: bool,
    /// Timed runs of each row [default: 5, and for a disk more where the noise calls for them]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// Also time this program, with the file as its standard input
    #[arg(long = "vs", value_name = "COMMAND")]
    rivals: Vec<String>,
    /// How long one run of such a program may take [default: 10min]
    #[arg(long, value_name = "T", value_parser = duration, hide_short_help = true)]
    time_limit: Option<Duration>,
    /// Say what has changed since this earlier --json report
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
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

/// A file or a pipe has no width, unless `COLUMNS` gives one.
fn terminal_width() -> usize {
    let given = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok()).map(NonZeroUsize::get);
    let own = || terminal_size::terminal_size_of(std::io::stdout()).map(|(width, _)| width.0.into());
    given.or_else(own).unwrap_or(usize::MAX)
}

impl BenchOptions {
    /// Calls `measure` and prints its report. Anything that would prevent the report is checked first.
    pub fn run(
        self,
        problem: Option<&Problem>,
        input: Option<&Path>,
        measure: impl FnOnce(&BenchSettings, &dyn Monitor) -> Outcome<Measurements>,
    ) -> Outcome<u8> {
        let rivals = self.rivals.iter().map(|command| Rival::new(command)).collect::<Outcome<Vec<_>>>()?;
        let programs = rivals.iter().flat_map(|rival| rival.program.executable.files());
        let inputs =
            Vec::from_iter(input.into_iter().chain(self.baseline.as_deref()).chain(programs).map(InputFile::new));
        check_report_and_chart(&inputs, self.svg.as_deref())?;
        let baseline = self.baseline.map(|path| Baseline::read(&path, problem)).transpose()?;

        let Self { runs, cold, .. } = self;
        let rival_time_limit = self.time_limit.unwrap_or(USUAL_TIME_LIMIT);
        let before = Snapshot::of(&input.map(InputFile::new));
        let settings = BenchSettings { runs, cold, rivals, rival_time_limit };
        let mut measured = before.unless_changed(measure(&settings, &Progress::spinner(false)))?;
        measured.baseline = baseline;

        print(match (self.json, self.markdown) {
            (true, _) => measured.report().json(),
            (_, true) => measured.markdown(),
            _ => measured.terminal(terminal_width()),
        })?;
        if let Some(path) = &self.svg {
            Sink::put(Some(path), measured.svg()?.as_bytes())?;
        }
        if measured.is_all_refused() {
            return Err(unable!("nothing was measured, since every row was refused: the report gives the cause"));
        }
        Ok(measured.report().code)
    }
}
