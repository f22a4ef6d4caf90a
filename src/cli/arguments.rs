//! Arguments that several commands share.

use std::ffi::OsStr;
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::engine::{CaseRange, Engine, Kernel};
use crate::host::process::Rights;
use crate::host::{Outcome, Pool};
use crate::judge::{GivenLimits, Io, Problem};

/// The most threads that may be asked for. More would only exhaust the system.
const MOST_THREADS: u64 = 4096;

#[derive(Debug, clap::Args)]
pub struct ProblemArgument {
    /// A .ctd script, a package's folder or zip, or one of these names
    #[arg(id = "problem", value_name = "PROBLEM", value_parser = ProblemParser, ignore_case = true)]
    pub word: PathBuf,
}

impl ProblemArgument {
    /// For a command that starts none of a package's programs.
    pub fn open(&self) -> Outcome<Problem> {
        self.open_with(&Rights::default())
    }

    pub fn open_with(&self, rights: &Rights) -> Outcome<Problem> {
        Problem::open(&self.word, rights)
    }
}

/// Parses PROBLEM. A word that is neither a known name nor a path is a usage error. The command itself reports any
/// other failure.
#[derive(Clone)]
struct ProblemParser;

fn problem_names() -> impl Iterator<Item = PossibleValue> {
    Problem::built_in().map(|(name, source)| PossibleValue::new(name).help(source))
}

impl TypedValueParser for ProblemParser {
    type Value = PathBuf;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<PathBuf, clap::Error> {
        let unknown =
            || PossibleValuesParser::new(problem_names()).parse_ref(command, arg, value).expect_err("it is no name");
        Problem::may_be_named(value.as_ref()).then(|| value.into()).ok_or_else(unknown)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue>>> {
        Some(Box::new(problem_names()))
    }
}

#[derive(Debug, clap::Args)]
pub struct Threads {
    /// Worker threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count(), hide_short_help = true, help_heading = "Tuning")]
    threads: Option<NonZeroUsize>,
}

pub fn thread_count() -> impl TypedValueParser<Value = NonZeroUsize> {
    clap::value_parser!(u64).range(1..=MOST_THREADS).try_map(|count| NonZeroUsize::try_from(count as usize))
}

impl Threads {
    pub fn pool(&self) -> Pool {
        Pool::new(self.threads)
    }
}

#[derive(Debug, clap::Args)]
pub struct Reading {
    #[command(flatten)]
    threads: Threads,
    /// How files are read
    #[arg(long, value_enum, default_value_t, hide_short_help = true, help_heading = "Tuning")]
    pub io: Io,
    /// The instruction set. auto picks the fastest that this processor has
    #[arg(long, default_value = "auto", value_parser = ["auto", "avx512", "avx2", "neon", "portable"], hide_short_help = true, help_heading = "Tuning")]
    kernel: String,
}

impl Reading {
    pub fn engine(&self) -> Outcome<Engine> {
        let kernel = if self.kernel == "auto" { Some(Kernel::best()) } else { Kernel::named(&self.kernel) };
        let kernel = kernel.ok_or_else(|| {
            let names: Vec<&str> = Kernel::available().into_iter().map(Kernel::name).collect();
            unable!("this processor cannot run the {} kernel: use {}", self.kernel, names.join(" or "))
        })?;
        let engine = Engine::new().with_kernel(kernel);
        Ok(if let Some(threads) = self.threads.threads { engine.with_threads(threads.get()) } else { engine })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum LimitsChoice {
    /// The contest's limits: of a script, its bounds and assertions
    Contest,
    /// Only the layout, and what `solve` needs
    None,
}

/// The limits that a judge is to have. The probes follow them.
#[derive(Debug, clap::Args)]
pub struct JudgeLimits {
    /// The judge's limit for one test, from 100ms to 10min [default: the problem's]
    #[arg(long, value_name = "T", value_parser = judges_time)]
    time_limit: Option<Duration>,
    /// Its limit on memory, such as 512MiB [default: the problem's]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| mebibytes(text, 16..=65_536))]
    memory_limit: Option<u64>,
    /// Its limit on output, such as 16MiB [default: the problem's]
    #[arg(long, value_name = "SIZE", value_parser = |text: &str| mebibytes(text, 1..=4096))]
    output_limit: Option<u64>,
}

impl JudgeLimits {
    pub fn given(&self) -> GivenLimits {
        GivenLimits { time: self.time_limit, memory_mib: self.memory_limit, output_mib: self.output_limit }
    }
}

/// In whole milliseconds, as judges keep it.
fn judges_time(text: &str) -> Result<Duration, String> {
    let milliseconds = (duration(text)?.as_secs_f64() * 1e3).round() as u64;
    let is_fit = (100..=600_000).contains(&milliseconds);
    is_fit.then(|| Duration::from_millis(milliseconds)).ok_or_else(|| "expected a time from 100ms to 10min".to_owned())
}

/// Rounded up. A bare `8` is bytes, and so is refused.
fn mebibytes(text: &str, range: RangeInclusive<u64>) -> Result<u64, String> {
    let mib = Some(size(text)?).filter(|&bytes| bytes >= 1_000_000).map(|bytes| bytes.div_ceil(1 << 20));
    mib.filter(|mib| range.contains(mib))
        .ok_or_else(|| format!("expected a size from {}MiB to {}MiB", range.start(), range.end()))
}

/// `7`, `7-9` or `7-`.
pub fn case_range(text: &str) -> Result<CaseRange, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let last = (!last.is_empty()).then(|| last.parse()).transpose();
    match (first.parse(), last) {
        (Ok(first @ 1..), Ok(last)) if last.is_none_or(|last| first <= last) => Ok(CaseRange { first, last }),
        _ => Err("expected a case counted from 1, or a rising range: 7, 7-9 or 7-"),
    }
}

/// `500M` and `4G` are powers of ten, and `4GiB` of two.
pub fn size(text: &str) -> Result<u64, String> {
    match parse_size::parse_size(text) {
        Ok(0) => Err("a size must be above 0".to_owned()),
        parsed => parsed.map_err(|_| "expected a size such as 500M, 4G or 4GiB".to_owned()),
    }
}

/// `1`, `1.5s` or `200ms`.
pub fn duration(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(365 * 86_400);
    let bare = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let parsed =
        bare.or_else(|| humantime::parse_duration(text).ok()).filter(|time| !time.is_zero() && *time <= LONGEST);
    parsed.ok_or_else(|| "expected a time above 0 and up to a year, such as 1, 1.5s or 200ms".to_owned())
}
