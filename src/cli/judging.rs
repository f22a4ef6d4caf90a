//! The arguments of the commands that start other programs: their rights, the solution, and the checker.

use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser};

use super::arguments::{duration, size};
use crate::engine::Engine;
use crate::host::process::{Clock, Rights};
use crate::host::{Monitor, Outcome, printable};
use crate::judge::check::{Check, Dialect, GivenProgram, Tolerance};
use crate::judge::package::Package;
use crate::judge::{CheckerProtocol, Executable, Io, Limits, NamedFiles, Problem, Solution, Toolchain};
use crate::tools::run::{SubmissionsRun, TimeLimit};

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
    /// What the time limit counts [default: cpu for a package or with an interactor, and otherwise wall]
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
    /// A program that the solution talks with. It gets INPUT OUTPUT ANSWER, as testlib's interactors do
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["input_file", "output_file"])]
    interactor: Option<String>,
    /// How that program is called, and how it answers [default: testlib]
    #[arg(long, value_name = "PROTOCOL", value_parser = PossibleValuesParser::new(["testlib", "kattis"]), requires = "interactor", hide_short_help = true)]
    interactor_protocol: Option<String>,
    /// Build C and C++ solutions with the address and undefined-behaviour sanitizers
    #[arg(long)]
    sanitize: bool,
    /// The solution and its arguments, started with no shell. A source file is built first
    #[arg(value_name = "COMMAND", required = true, last = true)]
    pub command: Vec<OsString>,
}

fn file_name(name: OsString) -> Result<OsString, &'static str> {
    let bare = Path::new(&name).strip_prefix(".").unwrap_or(Path::new(&name));
    let is_bare = |last: &&OsStr| *last == bare.as_os_str();
    bare.file_name().filter(is_bare).map(OsStr::to_owned).ok_or("expected a name with no folder, such as output.txt")
}

fn given_program(
    option: &str,
    command: &Option<String>,
    protocol: CheckerProtocol,
    toolchain: &Toolchain,
) -> Outcome<Option<GivenProgram>> {
    let executable = command.as_ref().map(|command| Executable::of_option(option, command, toolchain)).transpose()?;
    Ok(executable.map(|executable| GivenProgram { executable: executable.into(), protocol }))
}

impl SolutionArguments {
    fn files(&self) -> NamedFiles {
        NamedFiles { input: self.input_file.clone(), output: self.output_file.clone(), are_optional: false }
    }

    pub fn open(&self, problem: &Path, rights: &Rights) -> Outcome<Problem> {
        let mut problem = Problem::open(problem, rights)?;
        if self.sanitize {
            problem.sanitize();
        }
        Ok(problem)
    }

    pub fn build(&self, problem: &Problem, command: Vec<OsString>, rights: &Rights) -> Outcome<Solution> {
        let memory_mib = self.memory_limit.map_or(problem.limits.memory_mib, |bytes| bytes.div_ceil(1 << 20));
        let toolchain = Toolchain { sanitizes: self.sanitize, memory_mib, ..problem.toolchain(rights) };
        let solution = Solution::of_command(problem, command, &toolchain)?.with_files(&self.files());
        if self.sanitize && !solution.executable.is_sanitized {
            return Err(unable!("--sanitize needs the solution as a source file in C or C++"));
        }
        Ok(solution)
    }

    /// Adds the interactor to `check`.
    pub fn with_interactor<'a>(&self, check: Check<'a>, rights: &Rights) -> Outcome<Check<'a>> {
        let is_kattis = self.interactor_protocol.as_deref() == Some("kattis");
        let protocol = if is_kattis { CheckerProtocol::Kattis } else { CheckerProtocol::Testlib };
        let interactor = given_program("--interactor", &self.interactor, protocol, &check.problem.toolchain(rights))?;
        Ok(Check { interactor, ..check })
    }

    /// The problem's limits, with those that were given in their place.
    pub fn limits(&self, problem: &Problem) -> Limits {
        let own = Limits::of(problem);
        let time = self.time_limit.unwrap_or(own.time);
        // The time that a solution waits for an interactor is not its own.
        let clock = self.clock.or(self.interactor.as_ref().map(|_| Clock::Cpu)).unwrap_or(own.clock);
        Limits { time, clock, memory: self.memory_limit.or(own.memory), ..own }
    }

    pub fn submissions<'a>(
        &self,
        package: &'a Package,
        check: &'a Check<'a>,
        limits: Limits,
        jobs: NonZeroUsize,
    ) -> SubmissionsRun<'a> {
        let time_limit = match (self.time_limit, package.metadata.timing.stated) {
            (Some(_), _) => TimeLimit::Given,
            (_, Some(_)) => TimeLimit::Stated,
            _ => TimeLimit::Inferred,
        };
        SubmissionsRun { package, check, limits, time_limit, files: self.files(), jobs }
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
        let Some(run) = run.filter(|run| run.time_limit == TimeLimit::Inferred) else { return Ok(None) };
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
        let checker = given_program(
            "--checker",
            &self.checker,
            self.checker_protocol.unwrap_or_default(),
            &problem.toolchain(rights),
        )?;
        Ok(Check { checker, io, ..Check::new(problem, Dialect { tolerance, ..dialect }) })
    }
}
