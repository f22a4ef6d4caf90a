//! What `bench` and `bench io` share: how rows are timed, and how the report is given.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::cli::arguments::duration;
use crate::cli::progress::Progress;
use crate::host::files::{Sink, print};
use crate::host::{Monitor, Outcome};
use crate::judge::{InputFile, Problem, Snapshot, check_report_and_chart};
use crate::tools::bench::{Baseline, BenchSettings, Measurements, Rival};

#[derive(Debug, clap::Args)]
pub struct BenchOptions {
    /// Where files are made, and so which disk is measured [default: the temporary folder]
    #[arg(long)]
    dir: Option<PathBuf>,
    /// Drop the file from the page cache before each run
    #[arg(long)]
    cold: bool,
    /// Timed runs of each row
    #[arg(long, value_name = "N", default_value = "5")]
    pub runs: NonZeroUsize,
    /// Also time this program, with the file as its standard input
    #[arg(long = "vs", value_name = "COMMAND")]
    rivals: Vec<String>,
    /// How long one run of such a program may take
    #[arg(long, value_name = "T", value_parser = duration, default_value = "10min", hide_short_help = true)]
    time_limit: Duration,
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
    pub fn folder(&self) -> PathBuf {
        self.dir.clone().unwrap_or_else(std::env::temp_dir)
    }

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

        let Self { runs, cold, time_limit: rival_time_limit, .. } = self;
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
        Ok(measured.report().code)
    }
}
