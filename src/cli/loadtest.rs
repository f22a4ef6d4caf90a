//! `stonemill loadtest`

use std::path::PathBuf;
use std::time::Duration;

use clap::ArgGroup;
use clap::builder::RangedU64ValueParser;

use super::arguments::{JudgeLimits, ProblemArgument, duration};
use super::judging::RightsArguments;
use super::progress::Progress;
use crate::host::process::Rights;
use crate::host::signals::Interruption;
use crate::host::{Outcome, Sink, print, printable};
use crate::judge::{Executable, InputFile, Policy, Problem, Toolchain, check_report_and_chart, files_of};
use crate::tools::loadtest::plan::{HIGHEST_RATE, Load, MOST_IN_FLIGHT, MOST_SUBMISSIONS, Pacing};
use crate::tools::loadtest::{
    self, Assessment, Baseline, Bridge, Catalog, Choice, ClicsJudge, CommandJudge, Job, JudgeKeys, JudgeSetup,
    LiveJudge, Loadtest, Recording, Reporter, netrc_file, open_problems,
};

/// A DMOJ judge tries to connect once a minute at worst.
const LONGEST_ABSENCE: Duration = Duration::from_secs(90);

/// Check each host of a live judge, and find how much load it takes
#[derive(Debug, clap::Args)]
#[command(
    group = ArgGroup::new("judge").required(true),
    after_help = "\
By default each program is sent once to each host, one at a time. PROBLEM may be a folder of packages.
Exit codes: 1 for any finding, or for something that was not checked; 2 if the judge cannot be reached.

Examples:
  stonemill loadtest ankgame --dmoj 9999 --judge-config judge.yml
  stonemill loadtest ankgame --clics https://judge.example/api/v4 --rate 30/min --duration 10min
  stonemill loadtest my-package.zip --submit ./submit.sh --capacity --max-p95 30s
  stonemill loadtest my-contest/ --submit ./submit.sh --replay event-feed.ndjson --speed 10"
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
    /// A program that gets a source's path, and prints the verdict last: a word, or JSON with verdict, seconds, memory_bytes and host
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
    /// Send for this long, in place of a number of submissions. With --capacity, the least length of a trial
    #[arg(long, value_name = "T", value_parser = duration, conflicts_with = "submissions", help_heading = "Load")]
    duration: Option<Duration>,
    /// Send at this rate however slow the judge is, such as 30/min. A bare number is per second
    #[arg(long, value_name = "RATE", value_parser = rate, group = "pace", help_heading = "Load")]
    rate: Option<f64>,
    /// Keep this many submissions waiting for a verdict
    #[arg(long, value_name = "N", value_parser = count(1, MOST_IN_FLIGHT), group = "pace", help_heading = "Load")]
    concurrency: Option<usize>,
    /// Search for the highest rate at which the queue stays bounded and the verdicts right
    #[arg(long, group = "pace", conflicts_with_all = ["submissions", "idle"], help_heading = "Load")]
    capacity: bool,
    /// Send a past contest again, and say how many hosts it needs. FEED is its event feed or its submissions.json
    #[arg(long, value_name = "FEED", group = "pace", conflicts_with_all = ["submissions", "duration", "idle"], help_heading = "Load")]
    replay: Option<PathBuf>,
    /// Replay this many times as fast [default: 1]
    #[arg(long, value_name = "X", value_parser = speed, requires = "replay", conflicts_with_all = ["rate", "concurrency", "capacity"], help_heading = "Load")]
    speed: Option<f64>,
    /// The pass mark: 95% of the verdicts must come within this time
    #[arg(long, value_name = "T", value_parser = duration, help_heading = "Load")]
    max_p95: Option<Duration>,
    /// Send this many first, one at a time, to time the idle judge [default: up to 5, of 30 or more]
    #[arg(long, value_name = "N", value_parser = count(0, 1000), requires = "pace", help_heading = "Load")]
    idle: Option<usize>,
    /// A submission is lost if it has no verdict this long after it was due [default: 5min]
    #[arg(long, value_name = "T", value_parser = duration, help_heading = "Load")]
    timeout: Option<Duration>,
    /// The whole run ends after this long
    #[arg(long, value_name = "T", value_parser = duration, default_value = "1h", help_heading = "Load")]
    max_time: Duration,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Compare with an earlier run's --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Also draw a chart of the times to a verdict, the rates, the queue and each host
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    policy: Policy,
    #[command(flatten)]
    rights: RightsArguments,
}

fn count(least: usize, most: usize) -> RangedU64ValueParser<usize> {
    (least as u64..=most as u64).into()
}

/// `2`, `30/min` or `1/5s`, as submissions a second.
fn rate(text: &str) -> Result<f64, &'static str> {
    let (count, period) = text.split_once('/').unwrap_or((text, "s"));
    let period = duration(&format!("{}{period}", if period.starts_with(char::is_alphabetic) { "1" } else { "" })).ok();
    let rate = count.parse().ok().zip(period).map(|(count, period): (f64, _)| count / period.as_secs_f64());
    rate.filter(|rate| (1e-3..=HIGHEST_RATE).contains(rate))
        .ok_or("expected such as 2 or 30/min, from 0.001 to 10000 a second")
}

fn speed(text: &str) -> Result<f64, &'static str> {
    let speed = text.trim_end_matches('x').parse().ok();
    speed.filter(|speed| (0.01..=1e6).contains(speed)).ok_or("expected a number from 0.01 to 1000000")
}

fn language(text: &str) -> Result<(String, String), &'static str> {
    let (extension, id) = text.split_once('=').filter(|(_, id)| !id.is_empty()).ok_or("expected such as cpp=CPP17")?;
    Ok((extension.trim_start_matches('.').to_owned(), id.to_owned()))
}

impl Arguments {
    fn load(&self) -> Outcome<Load> {
        let Self { submissions, duration, idle, timeout, max_time, max_p95, .. } = *self;
        let pace = self.rate.map(Pacing::Rate).or(self.concurrency.map(Pacing::Concurrency));
        let load = Load { submissions, duration, pace, idle, timeout, max_time, max_p95 };
        load.check().map(|()| load)
    }

    /// A server of the Contest API is asked for its limits first. DMOJ's judges may be long in coming, so a mistake in
    /// the programs is reported before they are waited for.
    fn connect(
        &self,
        problems: &[Problem],
        submit: Option<Executable>,
        setup: JudgeSetup,
        progress: &Progress,
    ) -> Outcome<(Catalog, Box<dyn LiveJudge>)> {
        let clics = self.clics.as_ref().map(|url| ClicsJudge::open(url, setup.clone())).transpose()?;
        let choice = |id: &String| Choice {
            problem_id: id.clone(),
            limits: self.limits.given(),
            judges_time: clics.as_ref().and_then(|clics| clics.time_limit(id)),
            only: &self.only,
            has_subtasks: self.dmoj.is_some(),
        };
        let catalog =
            Catalog::new(&Vec::from_iter(problems.iter().zip(setup.problem_ids.iter().map(choice))), progress)?;
        let judge: Box<dyn LiveJudge> = match (clics, &self.dmoj, submit) {
            (Some(clics), ..) => Box::new(clics),
            (_, Some(address), _) => {
                let judges = self.judges.unwrap_or(self.judge_config.len().max(1));
                Box::new(Bridge::open(address, JudgeKeys::read(&self.judge_config)?, judges, setup, progress)?)
            }
            (.., command) => {
                let command = command.expect("clap requires one of the three");
                Box::new(CommandJudge::new(command.into(), &catalog.programs, setup.reporter)?)
            }
        };
        Ok((catalog, judge))
    }

    pub fn run(self) -> Outcome<u8> {
        let load = self.load()?;
        let problems = open_problems(&self.problem.word, &self.rights.rights()?)?;
        let title = if let [only] = &problems[..] { only.name.clone() } else { printable(&self.problem.word) };
        if problems.len() > 1 && self.problem_id.is_some() {
            return Err(unable!("--problem-id names one problem: name each package of {title} as the judge does"));
        }
        let recording =
            self.replay.as_ref().map(|feed| Recording::read(feed, self.speed.unwrap_or(1.0), &load)).transpose()?;
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let submit = self
            .submit
            .as_ref()
            .map(|command| Executable::of_option("--submit", command, &Toolchain::new(Rights::Own)))
            .transpose()?;
        let settings =
            self.judge_config.iter().chain(&self.baseline).chain(recording.iter().flat_map(Recording::files));
        let settings = settings.cloned().chain(self.clics.as_ref().and_then(|_| netrc_file()));
        let of_problems = problems.iter().flat_map(|problem| files_of(problem, &submit));
        let inputs = Vec::from_iter(settings.map(|path| InputFile::new(&path)).chain(of_problems));
        check_report_and_chart(&inputs, self.svg.as_deref())?;

        let (reporter, events) = Reporter::new();
        let setup = JudgeSetup {
            problem_ids: problems
                .iter()
                .map(|own| self.problem_id.clone().unwrap_or_else(|| own.short_name()))
                .collect(),
            languages: self.language.clone(),
            patience: load.timeout().min(load.max_time).min(LONGEST_ABSENCE),
            reporter,
        };
        let progress = Progress::spinner(false);
        let (catalog, judge) = self.connect(&problems, submit, setup, &progress)?;
        let job = recording.map_or(if self.capacity { Job::Capacity } else { Job::Check }, Job::Replay);
        let interruption = Interruption::defer();
        let finished =
            Loadtest { title, catalog, job, load, judge, events }.run(&progress, &|| interruption.has_come())?;
        drop(progress);

        let assessment = Assessment::new(&finished, baseline.as_ref(), self.policy);
        print(if self.json { assessment.report().json() } else { loadtest::terminal(&assessment) })?;
        if let Some(path) = &self.svg {
            Sink::put(Some(path), loadtest::svg(&assessment)?.as_bytes())?;
        }
        assessment.code()
    }
}
