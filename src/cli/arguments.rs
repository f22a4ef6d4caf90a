//! Arguments that several commands share.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use crate::host::failure::{Failure, Outcome};
use crate::host::threads::Pool;
use crate::problems::definition::Definition;
use crate::tools::inputs::Io;
use crate::{Engine, Kernel, problems};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

/// More would only exhaust the system.
const MOST_THREADS: u64 = 4096;

#[derive(Debug, clap::Args)]
pub struct ProblemArgument {
    /// The problem, in any letter case
    #[arg(id = "problem", value_name = "PROBLEM", value_parser = problem(), ignore_case = true)]
    pub definition: Arc<dyn Definition>,
}

fn problem() -> impl TypedValueParser<Value = Arc<dyn Definition>> {
    let names =
        PossibleValuesParser::new(problems::built_in().map(|(name, source)| PossibleValue::new(name).help(source)));
    names.try_map(|name| problems::open(&name).ok_or("no such problem"))
}

#[derive(Debug, clap::Args)]
pub struct Threads {
    /// Worker threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count())]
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
    /// How files are brought in
    #[arg(long, value_enum, default_value_t)]
    pub io: Io,
    /// The scanner's kernel
    #[arg(long, default_value = "auto", value_parser = ["auto", "avx2", "neon", "portable"])]
    kernel: String,
}

impl Reading {
    pub fn engine(&self) -> Outcome<Engine> {
        let kernel = if self.kernel == "auto" { Some(Kernel::best()) } else { Kernel::named(&self.kernel) };
        let kernel = kernel.ok_or_else(|| {
            let names: Vec<&str> = Kernel::available().into_iter().map(Kernel::name).collect();
            Failure::unable(format!("this processor cannot run the {} kernel: use {}", self.kernel, names.join(" or ")))
        })?;
        let engine = Engine::new().with_kernel(kernel);
        Ok(match self.threads.threads {
            Some(threads) => engine.with_threads(threads.get()),
            None => engine,
        })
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
