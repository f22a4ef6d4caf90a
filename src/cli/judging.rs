//! The arguments of the commands that start other programs: their rights, the solution, and the checker.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{OsStringValueParser, TypedValueParser};

use super::arguments::{duration, size};
use crate::engine::Engine;
use crate::host::process::{Clock, Rights};
use crate::host::{Monitor, Outcome, printable};
use crate::judge::check::{Check, Checker, CheckerProtocol, Dialect, Tolerance};
use crate::judge::package::Package;
use crate::judge::{Executable, Io, Limits, NamedFiles, Problem, Solution};
use crate::tools::run::SubmissionsRun;

const CONFINEMENT: &str = "Confinement";

#[derive(Debug, clap::Args)]
pub struct RightsArguments {
    /// Let programs write here too, beside their own scratch folder. It can be repeated
    #[arg(long, value_name = "DIR", help_heading = CONFINEMENT)]
    writable: Vec<PathBuf>,
    /// Run programs with your own rights: to your files, your processes and the network
    #[arg(long, help_heading = CONFINEMENT)]
    unconfined: bool,
}

impl RightsArguments {
    pub fn rights(&self) -> Outcome<Rights> {
        let resolve = |path: &PathBuf| match path.canonicalize() {
            Ok(real) => Ok(real.into()),
            Err(error) => Err(unable!("--writable {}: {error}", printable(path))),
        };
        let writable = self.writable.iter().map(resolve).collect::<Outcome<_>>()?;
        Ok(if self.unconfined { Rights::Unconfined } else { Rights::Confined { writable } })
    }
}

#[derive(Debug, clap::Args)]
pub struct SolutionArguments {
    /// For one test: 1, 1.5s, 200ms [default: the problem's, or 1s]
    #[arg(long, value_name = "T", value_parser = duration)]
    time_limit: Option<Duration>,
    /// What the time limit counts [default: cpu for a package, and otherwise wall]
    #[arg(long, value_enum)]
    clock: Option<Clock>,
    /// The most resident memory, for the program and its children together [default: the problem's, or 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    memory_limit: Option<u64>,
    /// The solution reads the test from this file, in a folder of its own
    #[arg(long, value_name = "NAME", value_parser = OsStringValueParser::new().try_map(file_name))]
    input_file: Option<OsString>,
    /// The solution writes its output to this file, in a folder of its own
    #[arg(long, value_name = "NAME", value_parser = OsStringValueParser::new().try_map(file_name))]
    output_file: Option<OsString>,
    /// The solution and its arguments, started with no shell. A C, C++, Java, Python or Rust source is built first
    #[arg(value_name = "COMMAND", required = true, last = true)]
    pub command: Vec<OsString>,
}

fn file_name(name: OsString) -> Result<OsString, &'static str> {
    let bare = Path::new(&name).strip_prefix(".").unwrap_or(Path::new(&name));
    let is_bare = |last: &&OsStr| *last == bare.as_os_str();
    bare.file_name().filter(is_bare).map(OsStr::to_owned).ok_or("expected a name with no folder, such as output.txt")
}

impl SolutionArguments {
    fn files(&self) -> NamedFiles {
        NamedFiles { input: self.input_file.clone(), output: self.output_file.clone(), are_optional: false }
    }

    pub fn build(&self, problem: &Problem, rights: &Rights) -> Outcome<Solution> {
        let executable = Executable::of_command(self.command.clone(), &problem.toolchain(rights))?;
        Ok(Solution { files: self.files(), ..Solution::plain(executable.into()) })
    }

    /// The problem's limits, with those that were given in their place.
    pub fn limits(&self, problem: &Problem) -> Limits {
        let own = Limits::of(problem);
        let time = self.time_limit.unwrap_or(own.time);
        let clock = self.clock.unwrap_or(own.clock);
        Limits { time, clock, memory: self.memory_limit.or(own.memory), ..own }
    }

    pub fn submissions<'a>(
        &self,
        package: &'a Package,
        check: &'a Check<'a>,
        limits: Limits,
        jobs: NonZeroUsize,
    ) -> SubmissionsRun<'a> {
        let is_time_stated = self.time_limit.or(package.metadata.timing.stated).is_some();
        SubmissionsRun { package, check, limits, is_time_stated, files: self.files(), jobs }
    }

    /// Where a package states no time limit and none was given, this times its submissions and sets the limit.
    /// It then gives a sentence that says so.
    pub fn settle_time_limit(
        &self,
        check: &Check<'_>,
        limits: &mut Limits,
        jobs: NonZeroUsize,
        monitor: &dyn Monitor,
    ) -> Outcome<Option<String>> {
        let run = check.problem.package().map(|package| self.submissions(package, check, *limits, jobs));
        let Some(run) = run.filter(|run| !run.is_time_stated) else { return Ok(None) };
        let inferred =
            SubmissionsRun { files: run.files.optional(), ..run }.infer_time_limit(&Engine::new(), monitor)?;
        limits.time = inferred.unwrap_or(limits.time);
        let reason =
            inferred.map_or("since no accepted submission passes here", |_| "from its slowest accepted submission");
        let name = &check.problem.name;
        let seconds = limits.time.as_secs_f64();
        Ok(Some(format!("{name} states no time limit, so it is {seconds} s, {reason} (--time-limit sets it)")))
    }
}

#[derive(Debug, clap::Args)]
pub struct Comparing {
    /// Accept a number whose absolute or relative error is at most this, such as 1e-6
    #[arg(long, value_name = "EPS", value_parser = Tolerance::parse_bound, allow_negative_numbers = true)]
    tolerance: Option<f64>,
    /// A program that decides instead
    #[arg(long, value_name = "COMMAND", conflicts_with = "tolerance")]
    pub checker: Option<String>,
    /// How that program is called, and how it answers [default: testlib]
    #[arg(long, value_name = "PROTOCOL", value_enum, requires = "checker")]
    checker_protocol: Option<CheckerProtocol>,
}

impl Comparing {
    pub fn check<'a>(&self, problem: &'a Problem, dialect: Dialect, io: Io, rights: &Rights) -> Outcome<Check<'a>> {
        let tolerance = self.tolerance.map(Tolerance::of).transpose()?.or(dialect.tolerance);
        let program =
            self.checker.as_ref().map(|command| Executable::of_option("--checker", command, rights)).transpose()?;
        let checker = program.map(|program| Checker::Given(program.into(), self.checker_protocol.unwrap_or_default()));
        Ok(Check { checker, io, ..Check::new(problem, Dialect { tolerance, ..dialect }) })
    }
}
