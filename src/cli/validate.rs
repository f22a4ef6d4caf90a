//! `stonemill validate`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::arguments::{ProblemArgument, Reading};
use super::progress::Progress;
use super::protocol::{JudgeArguments, Protocol};
use crate::host::failure::{AT_FAULT, Failure, Outcome};
use crate::host::files::print;
use crate::host::text::printable;
use crate::problems::definition::Strictness;
use crate::tools::inputs::{find_inputs, total_size};
use crate::tools::testlib::{ReportTarget, TestlibReport};
use crate::tools::validate::Validation;

/// testlib refuses a `--testCase` from here on.
const TESTLIB_CASES: u64 = (1 << 30) - 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum LimitsChoice {
    /// The contest's limits on T, N, the sum of N and the piles
    Contest,
    /// Only what `solve` needs
    None,
}

/// Check that inputs have the exact layout and are within the contest's limits
#[derive(Debug, clap::Args)]
#[command(
    args_override_self = true,
    after_help = "\
Examples:
  stonemill validate ankgame tests/
  stonemill validate ankgame big.in --limits none
  stonemill validate puppygm tests/subtask1 --group 1
  stonemill validate puppygm --protocol kattis < 1.in"
)]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Files, plain or compressed, or folders to search for *.in [default: standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The limits to enforce, beside the layout
    #[arg(long, value_enum, default_value_t = LimitsChoice::Contest)]
    limits: LimitsChoice,
    /// Also enforce the limits of this subtask, counted from 1
    #[arg(long, value_name = "SUBTASK")]
    group: Option<OsString>,
    /// Take a judge's arguments, and give its exit codes
    #[arg(long, value_enum)]
    protocol: Option<Protocol>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    judge: JudgeArguments,
    #[arg(long = "testOverviewLogFileName", hide = true, requires = "protocol")]
    overview: Option<OsString>,
    #[arg(long = "testMarkupFileName", hide = true, requires = "protocol")]
    markup: Option<OsString>,
    #[arg(long = "testCase", hide = true, requires = "protocol", value_parser = clap::value_parser!(u64).range(1..TESTLIB_CASES))]
    case: Option<u64>,
    #[arg(long = "testCaseFileName", hide = true, requires = "protocol")]
    case_file: Option<OsString>,
}

impl Arguments {
    pub fn run(mut self) -> Outcome<u8> {
        let (mut flags, reports) = (self.take_judges_flags(), self.reports());
        let (within, subtask_flags) = self.subtask()?;
        flags.extend(subtask_flags);
        // A judge gives a test to contestants as it is, so there it must not be compressed.
        let strictness =
            Strictness { limits: self.limits == LimitsChoice::Contest, decompress: self.protocol.is_none() };
        let validator = &*self.problem.definition.validator(&flags)?;
        let validation = Validation { validator, strictness, io: self.reading.io, reports: &reports };
        let stdout_is_taken = reports.iter().any(|(_, target)| *target == ReportTarget::Stdout);
        let (inputs, mut engine) = (find_inputs(&self.inputs), self.reading.engine()?);
        let (progress, mut code) = (Progress::bytes(total_size(&inputs), false), 0);
        validation.run(&mut engine, inputs, &progress, &mut |verdict| {
            let show = || match verdict? {
                _ if stdout_is_taken => Ok(()),
                (source, summary) => {
                    print(format!("{}: valid: {}{within}", source.name(), validation.describe(&summary)))
                }
            };
            code = code.max(progress.aside(|| show().map_or_else(|failure: Failure| failure.report(), |()| 0)));
        })?;
        Ok(match (self.protocol, code) {
            (None, _) => code,
            (Some(protocol), 0) => protocol.accepted(),
            (Some(protocol), AT_FAULT) => protocol.invalid_input(),
            (Some(protocol), _) => protocol.jury_error(),
        })
    }

    /// A judge's own arguments start at the first that is not a file.
    fn take_judges_flags(&mut self) -> Vec<String> {
        let inputs = match (self.protocol, self.inputs.first()) {
            (Some(Protocol::Kattis), _) => self.inputs.iter().take_while(|path| path.is_file()).count(),
            // After one input, a name that doesn't exist is more likely another.
            (Some(Protocol::Testlib), Some(first)) if !first.exists() && first != Path::new("-") => 0,
            _ => self.inputs.len(),
        };
        let flags = self.inputs.drain(inputs..).map(OsString::from).chain(self.judge.flags.drain(..));
        flags.map(|flag| flag.to_string_lossy().into_owned()).collect()
    }

    fn reports(&self) -> Vec<(TestlibReport, ReportTarget)> {
        let target = |name: &Option<OsString>| ReportTarget::named(name.as_ref()?.as_ref());
        let reports = [
            Some(TestlibReport::Overview).zip(target(&self.overview)),
            Some(TestlibReport::Markup).zip(target(&self.markup)),
            self.case.map(TestlibReport::Case).zip(target(&self.case_file).or(Some(ReportTarget::Stdout))),
        ];
        reports.into_iter().flatten().collect()
    }

    /// The words that `--group` adds to a verdict, and the flags that it adds to the validator's.
    fn subtask(&self) -> Outcome<(String, Vec<String>)> {
        let Some(group) = self.group.as_ref().filter(|group| !group.is_empty()) else { return Ok(Default::default()) };
        let (problem, lower) = (&self.problem.definition, group.to_string_lossy().to_lowercase());
        let digits = ["subtask", "group"].iter().find_map(|prefix| lower.strip_prefix(prefix));
        let wanted = digits.map_or(&*lower, |rest| rest.trim_start_matches(['-', '_', ' '])).parse::<usize>();
        let subtasks = problem.subtasks();
        let (count, unknown) = (subtasks.len(), format!("{} has no subtask \"{}\"", problem.name(), printable(group)));
        match (1..).zip(subtasks).find(|(number, _)| wanted == Ok(*number)) {
            Some((number, subtask)) => Ok((format!("; within subtask {number}"), subtask.validator_flags)),
            // Judges have other groups too, such as 0 for the samples.
            None if self.protocol.is_some() => Ok((format!("; {unknown}"), Vec::new())),
            None if count == 0 => Err(Failure::unable(format!("{} has no subtasks", problem.name()))),
            None => Err(Failure::unable(format!("{unknown}: choose from 1 to {count}"))),
        }
    }
}
