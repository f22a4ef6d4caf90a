//! `stonemill validate`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::arguments::{LimitsChoice, ProblemArgument, Reading};
use super::judging::RightsArguments;
use super::progress::Progress;
use super::protocol::{JudgeArguments, Protocol};
use super::sets::{ReportArguments, Reports, SetArguments};
use crate::engine::Strictness;
use crate::games::game::validate::max_pile_flag;
use crate::host::{AT_FAULT, Outcome, note, printable};
use crate::judge::package::Activity;
use crate::judge::sets::report::{SetExtra, SetReport, TestResult};
use crate::judge::{Problem, Remarks, Verdict, files_of};
use crate::tools::validate::{PackageChecks, ReportTarget, TestlibReport, Validation};

/// testlib refuses a `--testCase` from here on.
const TESTLIB_CASES: u64 = (1 << 30) - 1;

/// Check that inputs have the exact layout and keep the limits
#[derive(Debug, clap::Args)]
#[command(
    args_override_self = true,
    after_help = "\
Examples:
  stonemill validate input.ctd tests/
  stonemill validate my-package/ --group sample
  stonemill validate my-contest/
  stonemill validate ankgame tests/
  stonemill validate ankgame tests.zip --junit report.xml
  stonemill validate ankgame big.in --limits none
  stonemill validate puppygm tests/subtask1 --group 1
  stonemill validate puppygm --protocol kattis < 1.in"
)]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// Files, plain or compressed, or folders or zips of tests [default: a package's own, or standard input]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The limits to enforce, beside the layout
    #[arg(long, value_enum, default_value_t = LimitsChoice::Contest)]
    limits: LimitsChoice,
    /// Also enforce the limits of this subtask, counted from 1, or of a package's group
    #[arg(long, value_name = "SUBTASK")]
    group: Option<OsString>,
    /// Take a judge's arguments, and give its exit codes
    #[arg(long, value_enum)]
    protocol: Option<Protocol>,
    /// Say on standard error which loops of a script ran a value at a time, and why
    #[arg(long)]
    stats: bool,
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
    #[command(flatten)]
    set: SetArguments,
    #[command(flatten)]
    reports: ReportArguments,
    #[command(flatten)]
    rights: RightsArguments,
}

impl Arguments {
    pub fn run(mut self) -> Outcome<u8> {
        let flags = self.take_judges_flags();
        if self.protocol.is_none() && self.inputs.is_empty() {
            let report_on = |package: &Path| self.report_on(package, Vec::new());
            if let Some(code) = self.reports.for_contest("validate", &self.problem.word, self.set.policy, report_on)? {
                return Ok(code);
            }
        }
        let (report, reports) = self.report_on(&self.problem.word, flags)?;
        let is_invalid = report.details.tests.iter().any(|test| test.verdict == Verdict::Invalid);
        let summary = (report.details.tests.len() > 1 && reports.prints_text).then(|| report.summary());
        let code = reports.finish(&report)?;
        summary.into_iter().for_each(note);
        Ok(match (self.protocol, code) {
            (None, _) => code,
            (Some(protocol), 0) => protocol.codes().accepted,
            (Some(protocol), AT_FAULT) if is_invalid => protocol.codes().invalid_input,
            (Some(protocol), _) => protocol.codes().jury_error,
        })
    }

    /// Validates one problem's tests. `flags` are a judge's.
    fn report_on(&self, problem: &Path, mut flags: Vec<String>) -> Outcome<(SetReport, Reports)> {
        let testlib = self.testlib_reports();
        let problem = &Problem::open(problem, &self.rights.rights()?)?;
        let (within, subtask_flags) = self.subtask(problem)?;
        flags.extend(subtask_flags);
        let strictness = Strictness {
            limits: self.limits == LimitsChoice::Contest,
            // A judge gives a test to contestants as it is, so there it must not be compressed.
            decompress: self.protocol.is_none(),
            measure: self.reports.json,
            describes_loops: self.stats,
            max_pile: problem.game.as_ref().map_or(Ok(None), |_| max_pile_flag(&flags))?,
        };
        // A program cannot be told to leave its limits out.
        let validators = &problem.validators()?;
        let package = problem.package().filter(|_| strictness.limits);
        if validators.is_empty() && package.is_none() {
            return Err(unable!("--limits none needs a .ctd script, and {} has none", problem.name));
        }
        let group = self.group.as_ref().map(|group| group.to_string_lossy()).filter(|group| !group.is_empty());
        let group = group.as_deref();
        let stdin = [PathBuf::from("-")];
        let validation = Validation { validators, package, group, strictness, io: self.reading.io, reports: &testlib };
        let inputs = if self.protocol.is_some() && self.inputs.is_empty() { &stdin[..] } else { &self.inputs };
        let mut set = self.set.find(problem, inputs, group)?;
        let mut engine = self.reading.engine()?;
        set.warn_of_unpaired();
        let gaps = package.map(|package| package.gaps(Activity::Validating)).transpose()?;
        set.omissions.remarks.unchecked.extend(gaps.unwrap_or_default());
        let mut reports = self.reports.open(set.files().chain(&files_of(problem, [])), validation.outputs())?;
        reports.prints_text &= testlib.iter().all(|(_, target)| *target != ReportTarget::Stdout);

        let progress = Progress::bytes(set.total_size(), false);
        let mut tests = Vec::new();
        let mut printed = Ok(());
        let mut show = |test: &TestResult| {
            progress.aside(|| match test.code {
                0 if printed.is_ok() => {
                    printed = reports.print(format_args!("{}: {}: {}{within}", test.name, test.verdict, test.detail))
                }
                0 => {}
                _ => note(&test.detail),
            })
        };
        let coverage = validation.run(&mut engine, &set, &progress, |test| {
            show(&test);
            tests.push(test);
        })?;
        let mut remarks = Remarks::default();
        let checks = package.filter(|_| set.is_whole_package()).map(|package| PackageChecks {
            problem,
            package,
            validation: &validation,
        });
        let checks =
            checks.map(|checks| checks.run(&engine, &set, &mut remarks, &progress)).transpose()?.unwrap_or_default();
        checks.iter().for_each(show);
        drop(progress);
        printed?;
        set.omissions.remarks.append(remarks);

        let not_reached = coverage.not_reached();
        // One test, or a part of a set, need not reach every bound.
        if tests.len() > 1 && set.is_unfiltered() && group.is_none() && !not_reached.is_empty() {
            set.omissions.remarks.warnings.push(format!("no valid test reaches {}", not_reached.join(", ")));
        }
        let count = tests.len();
        tests.extend(checks);
        let mut report =
            SetReport::of_set("validate", &problem.name, Verdict::Valid, tests, set.omissions, self.set.policy);
        report.details.checks = report.details.tests.split_off(count);
        report.details.extra = Some(SetExtra::Validation { limits_not_reached: not_reached });
        Ok((report, reports))
    }

    /// A judge's own arguments start at the first that is not a file.
    fn take_judges_flags(&mut self) -> Vec<String> {
        let inputs = match (self.protocol, self.inputs.first()) {
            (Some(Protocol::Kattis), _) => self.inputs.iter().take_while(|path| path.is_file()).count(),
            // After one input, a name that doesn't exist is more likely a mistyped input than a judge's argument.
            (Some(Protocol::Testlib), Some(first)) if !first.exists() && first != Path::new("-") => 0,
            _ => self.inputs.len(),
        };
        let flags = self.inputs.drain(inputs..).map(OsString::from).chain(self.judge.flags.drain(..));
        flags.map(|flag| flag.to_string_lossy().into_owned()).collect()
    }

    fn testlib_reports(&self) -> Vec<(TestlibReport, ReportTarget)> {
        let target = |name: &Option<OsString>| ReportTarget::named(name.as_ref()?.as_ref());
        let reports = [
            Some(TestlibReport::Overview).zip(target(&self.overview)),
            Some(TestlibReport::Markup).zip(target(&self.markup)),
            self.case.map(TestlibReport::Case).zip(target(&self.case_file).or(Some(ReportTarget::Stdout))),
        ];
        reports.into_iter().flatten().collect()
    }

    /// The words that `--group` adds to a verdict, and the flags that it adds to the validator's.
    fn subtask(&self, problem: &Problem) -> Outcome<(String, Vec<String>)> {
        let Some(group) = self.group.as_ref().filter(|group| !group.is_empty()) else { return Ok(Default::default()) };
        let lower = group.to_string_lossy().to_lowercase();
        if let Some(package) = problem.package() {
            return package.tests(group.to_str()).map(|_| Default::default());
        }
        let digits = ["subtask", "group"].iter().find_map(|prefix| lower.strip_prefix(prefix));
        let wanted = digits.map_or(&*lower, |rest| rest.trim_start_matches(['-', '_', ' '])).parse::<usize>();
        let subtasks = problem.subtasks();
        let count = subtasks.len();
        let unknown = format!("{} has no subtask \"{}\"", &problem.name, printable(group));
        match (1..).zip(subtasks).find(|(number, _)| wanted == Ok(*number)) {
            Some((number, subtask)) => Ok((format!("; within subtask {number}"), subtask.validator_flags)),
            // Judges have other groups too, such as 0 for the samples.
            None if self.protocol.is_some() => Ok((format!("; {unknown}"), Vec::new())),
            None if count == 0 => Err(unable!("{} has no subtasks", problem.name)),
            None => Err(unable!("{unknown}: choose from 1 to {count}")),
        }
    }
}
