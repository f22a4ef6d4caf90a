//! `stonemill loadtest`

use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use clap::builder::RangedU64ValueParser;

use super::arguments::{JudgeLimits, ProblemArgument, duration};
use super::progress::Progress;
use crate::host::process::Rights;
use crate::host::signals::Interruption;
use crate::host::{Outcome, Sink, print};
use crate::judge::package::ExpectedSubmissions;
use crate::judge::{Executable, InputFile, Policy, Toolchain, check_report_and_chart, files_of};
use crate::tools::loadtest::plan::{Load, MOST_IN_FLIGHT, MOST_SUBMISSIONS, Pacing, pick};
use crate::tools::loadtest::{
    self, Bridge, ClicsJudge, CommandJudge, JudgeKeys, JudgeSetup, LiveJudge, Loadtest, Reporter, netrc_file,
};

/// A DMOJ judge tries to connect once a minute at worst.
const LONGEST_ABSENCE: Duration = Duration::from_secs(90);

/// Check a live judge's verdicts and limits, and put it under load
#[derive(Debug, clap::Args)]
#[command(
    group = ArgGroup::new("judge").required(true),
    after_help = "\
With no --rate or --concurrency, each program is sent once, one at a time.
Exit codes: 1 for a wrong verdict, a lost submission or a program that is not sent,
2 if the judge cannot be reached.

Examples:
  stonemill loadtest ankgame --dmoj 9999 --judge-config judge.yml
  stonemill loadtest ankgame --clics https://judge.example/api/v4 --rate 2 --svg load.svg
  stonemill loadtest my-package.zip --submit ./submit.sh --concurrency 8 --submissions 200"
)]
pub struct Arguments {
    #[command(flatten)]
    problem: ProblemArgument,
    /// A contest in the ICPC Contest API. The account is STONEMILL_CLICS_USER and STONEMILL_CLICS_PASSWORD, or in ~/.netrc
    #[arg(long, value_name = "URL", group = "judge")]
    clics: Option<String>,
    /// Listen for DMOJ judges on PORT of loopback, or on HOST:PORT. Their key is STONEMILL_DMOJ_KEY, or in --judge-config
    #[arg(long, value_name = "ADDRESS", group = "judge")]
    dmoj: Option<String>,
    /// A program that gets a source's path, and prints the verdict last: a word, or JSON with verdict, seconds and memory_bytes
    #[arg(long, value_name = "COMMAND", group = "judge")]
    submit: Option<String>,
    /// A DMOJ judge's judge.yml, for its id and key. Give it once for each judge
    #[arg(long, value_name = "FILE", conflicts_with_all = ["clics", "submit"])]
    judge_config: Vec<PathBuf>,
    /// Start when this many DMOJ judges have connected [default: one for each --judge-config, or 1]
    #[arg(long, value_name = "N", value_parser = count(1, 200), conflicts_with_all = ["clics", "submit"])]
    judges: Option<usize>,
    /// The judge's name of the problem [default: the game's or the package's]
    #[arg(long, value_name = "ID", conflicts_with = "submit")]
    problem_id: Option<String>,
    /// The judge's name of a language, such as cpp=CPP17 or kt=kotlin
    #[arg(long, value_name = "EXTENSION=ID", value_parser = language, conflicts_with = "submit")]
    language: Vec<(String, String)>,
    /// Send only the programs whose name or folder matches, such as probes or 'probes/time-*'
    #[arg(long, value_name = "PATTERN")]
    only: Vec<glob::Pattern>,
    #[command(flatten)]
    limits: JudgeLimits,
    /// How many to send in all, the programs taking turns [default: each once, or 100 under load]
    #[arg(long, value_name = "N", value_parser = count(1, MOST_SUBMISSIONS), help_heading = "Load")]
    submissions: Option<usize>,
    /// Send this many each second, however slow the judge is
    #[arg(long, value_name = "PER_SECOND", value_parser = rate, group = "pace", help_heading = "Load")]
    rate: Option<f64>,
    /// Keep this many submissions waiting for a verdict
    #[arg(long, value_name = "N", value_parser = count(1, MOST_IN_FLIGHT), group = "pace", help_heading = "Load")]
    concurrency: Option<usize>,
    /// Send this many first, one at a time, to time the idle judge [default: up to 5, of 30 or more]
    #[arg(long, value_name = "N", value_parser = count(0, 1000), requires = "pace", help_heading = "Load")]
    idle: Option<usize>,
    /// A submission is lost if it has no verdict this long after it was due
    #[arg(long, value_name = "T", value_parser = duration, default_value = "5min", help_heading = "Load")]
    timeout: Duration,
    /// The whole run ends after this long
    #[arg(long, value_name = "T", value_parser = duration, default_value = "1h", help_heading = "Load")]
    max_time: Duration,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Also draw a chart of the times to a verdict and of the queue
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    policy: Policy,
}

fn count(least: u64, most: u64) -> RangedU64ValueParser<usize> {
    (least..=most).into()
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (1e-3..=1e4).contains(rate)).ok_or("expected a number from 0.001 to 10000")
}

fn language(text: &str) -> Result<(String, String), &'static str> {
    let (extension, id) = text.split_once('=').filter(|(_, id)| !id.is_empty()).ok_or("expected such as cpp=CPP17")?;
    Ok((extension.trim_start_matches('.').to_owned(), id.to_owned()))
}

impl Arguments {
    fn connect(
        &self,
        submit: Option<Executable>,
        expected: &ExpectedSubmissions,
        setup: JudgeSetup,
        progress: &Progress,
    ) -> Outcome<Box<dyn LiveJudge>> {
        Ok(match (&self.clics, &self.dmoj, submit) {
            (Some(url), ..) => Box::new(ClicsJudge::open(url, &expected.programs, setup)?),
            (_, Some(address), _) => {
                let judges = self.judges.unwrap_or(self.judge_config.len().max(1));
                Box::new(Bridge::open(address, JudgeKeys::read(&self.judge_config)?, judges, setup, progress)?)
            }
            (.., command) => {
                let command = command.expect("clap requires one of the three");
                Box::new(CommandJudge::new(command.into(), &expected.programs, setup.reporter)?)
            }
        })
    }

    pub fn run(self) -> Outcome<u8> {
        let Self { submissions, idle, timeout, max_time, .. } = self;
        let pace = self.rate.map(Pacing::Rate).or(self.concurrency.map(Pacing::Concurrency));
        let load = Load { submissions, pace, idle, timeout, max_time };
        load.check()?;
        let problem = &self.problem.open()?;
        let (reporter, events) = Reporter::new();
        let submit = self
            .submit
            .as_ref()
            .map(|command| Executable::of_option("--submit", command, &Toolchain::new(Rights::Own)))
            .transpose()?;
        let settings = self.judge_config.iter().cloned().chain(self.clics.as_ref().and_then(|_| netrc_file()));
        let inputs = Vec::from_iter(settings.map(|path| InputFile::new(&path)).chain(files_of(problem, &submit)));
        check_report_and_chart(&inputs, self.svg.as_deref())?;
        let expected = pick(problem, self.limits.given(), &self.only)?;
        let limits = self.limits.given().over(problem.limits);
        let setup = JudgeSetup {
            problem_id: self.problem_id.clone().unwrap_or_else(|| problem.short_name()),
            limits,
            languages: self.language.clone(),
            patience: timeout.min(max_time).min(LONGEST_ABSENCE),
            reporter,
        };
        let progress = Progress::spinner(false);
        let judge = self.connect(submit, &expected, setup, &progress)?;
        let interruption = Interruption::defer();
        let test = Loadtest { problem: &problem.name, limits, expected, load, policy: self.policy, judge, events };
        let records = test.run(&progress, &|| interruption.has_come())?;
        drop(progress);

        print(if self.json { records.report().json() } else { loadtest::terminal(&records) })?;
        if let Some(path) = &self.svg {
            Sink::put(Some(path), loadtest::svg(&records)?.as_bytes())?;
        }
        records.code()
    }
}
