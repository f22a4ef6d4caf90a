//! The problems under test, and their programs.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::Engine;
use crate::host::process::Rights;
use crate::host::{Monitor, Outcome, printable};
use crate::judge::check::{Check, Dialect};
use crate::judge::package::{ExpectedSubmission, Package, Probe, matches_within};
use crate::judge::{GivenLimits, Limits, NamedFiles, Problem, RunLimits, Verdict};
use crate::tools::run::{SubmissionsRun, TimeLimit};

/// A problem as the judge should hold it.
#[derive(Debug)]
pub struct JudgedProblem {
    /// The judge's name of it.
    pub id: String,
    /// What stands before the names of its programs. It is empty if there is only one problem.
    pub prefix: String,
    pub limits: RunLimits,
    /// The names of its tests, in order. A game has a list for each kind of package.
    pub test_lists: Vec<Vec<String>>,
}

#[derive(Debug)]
pub struct Program {
    pub problem: Arc<JudgedProblem>,
    /// What reports call it.
    pub name: String,
    pub expected: ExpectedSubmission,
}

impl std::ops::Deref for Program {
    type Target = ExpectedSubmission;

    fn deref(&self) -> &ExpectedSubmission {
        &self.expected
    }
}

/// What the user has chosen of a problem.
pub struct Choice<'a> {
    pub problem_id: String,
    pub limits: GivenLimits,
    /// The time limit that the judge says it has, for a package that states none.
    pub judges_time: Option<Duration>,
    pub only: &'a [glob::Pattern],
    /// Whether the judge has the game's package with subtasks.
    pub has_subtasks: bool,
}

#[derive(Debug, Default)]
pub struct Catalog {
    pub problems: Vec<Arc<JudgedProblem>>,
    pub programs: Vec<Program>,
    /// A line for each program that cannot be sent, and for each problem that has no probes.
    pub omissions: Vec<String>,
    pub warnings: Vec<String>,
}

/// The problem at `path`, or each package in it.
pub fn open_problems(path: &Path, rights: &Rights) -> Outcome<Vec<Problem>> {
    match &Package::all_in(path)[..] {
        packages @ [_, ..] if !Problem::is_built_in(path) => {
            packages.iter().map(|one| Problem::open(one, rights)).collect()
        }
        _ => Ok(vec![Problem::open(path, rights)?]),
    }
}

impl JudgedProblem {
    /// `text`, after the problem's name if there are several.
    pub fn about(&self, text: &str) -> String {
        self.prefix.strip_suffix('/').map_or(text.to_owned(), |name| format!("{}: {text}", printable(name)))
    }

    /// The fewest tests that a judge with the whole problem can hold.
    pub fn test_count(&self) -> usize {
        self.test_lists.iter().map(Vec::len).min().unwrap_or(0)
    }
}

impl Program {
    pub fn new(problem: &Arc<JudgedProblem>, expected: ExpectedSubmission) -> Self {
        let name = format!("{}{}", problem.prefix, expected.name());
        Self { problem: Arc::clone(problem), name, expected }
    }

    pub fn is_of(&self, problem: &Arc<JudgedProblem>) -> bool {
        Arc::ptr_eq(&self.problem, problem)
    }

    pub fn must_pass(&self) -> bool {
        self.allowed[0] == Verdict::Accepted
    }

    pub fn allows(&self, verdict: Verdict) -> bool {
        self.allowed.contains(&verdict) || verdict == Verdict::Rejected && self.allowed != [Verdict::Accepted]
    }

    /// Whether its time shows how fast the host is. Other probes watch the clock, or mostly wait for the system.
    pub fn measures_speed(&self) -> bool {
        self.must_pass() && matches!(self.probe, None | Some(Probe::FixedWork))
    }

    /// Whether it is a probe whose time goes into touching memory.
    pub fn fills_memory(&self) -> bool {
        matches!(self.probe, Some(Probe::MemoryUnder | Probe::MemoryOver | Probe::Recursion))
    }

    /// The time that a probe spends on all tests together, if it cannot tell them apart.
    pub fn most_seconds_spent(&self) -> f64 {
        match self.probe.filter(|_| self.wraps.is_some()) {
            Some(probe @ (Probe::TimeUnder | Probe::TimeOver | Probe::Sleep)) => {
                probe.amount(self.problem.limits) * self.problem.test_count() as f64
            }
            _ => 0.0,
        }
    }
}

/// The time limit that the package's submissions give on this machine, as in `package`.
fn inferred_time(problem: &Problem, package: &Package, monitor: &dyn Monitor) -> Outcome<Option<Duration>> {
    let run = SubmissionsRun {
        package,
        check: &Check::new(problem, Dialect::PRINTED),
        limits: Limits::of(problem),
        time_limit: TimeLimit::Inferred,
        files: NamedFiles::default(),
        jobs: NonZeroUsize::MIN,
    };
    run.infer_time_limit(&Engine::new(), monitor)
}

impl Catalog {
    /// Each of `problems` comes with what the user has chosen of it.
    pub fn new(problems: &[(&Problem, Choice<'_>)], monitor: &dyn Monitor) -> Outcome<Self> {
        let mut catalog = Self::default();
        for (problem, choice) in problems {
            let prefix = if problems.len() > 1 { format!("{}/", problem.short_name()) } else { String::new() };
            catalog.add(problem, choice, prefix, monitor)?;
        }
        let (first, Choice { only, .. }) = &problems[0];
        let title = if problems.len() > 1 { "the contest" } else { &first.name };
        let is_matched =
            |one: &&[glob::Pattern]| catalog.programs.iter().any(|own| is_picked(one, &own.problem.prefix, &own.path));
        if let Some(unmatched) = only.chunks(1).find(|one| !is_matched(one)) {
            return Err(unable!("--only {} matches no program of {title}", printable(unmatched[0].as_str())));
        } else if catalog.programs.is_empty() {
            return Err(unable!("{title} has no submissions with a known verdict"));
        }
        Ok(catalog)
    }

    /// A time limit in place of the problem's own, if there is to be one.
    fn time_limit(&mut self, problem: &Problem, choice: &Choice<'_>, monitor: &dyn Monitor) -> Option<Duration> {
        let Some(package) = problem.package().filter(|package| package.metadata.timing.stated.is_none()) else {
            return choice.limits.time;
        };
        choice.limits.time.or(choice.judges_time).or_else(|| {
            let (time, source) = match inferred_time(problem, package, monitor) {
                Ok(Some(time)) => (time, "from its submissions' times here".to_owned()),
                Ok(None) => (problem.limits.time, "since no accepted submission passes here to give one".to_owned()),
                Err(failure) => (problem.limits.time, format!("since none can be inferred ({})", failure.message)),
            };
            let taken =
                format!("{} states no time limit, so {} s is taken, {source}", problem.name, time.as_secs_f64());
            self.warnings.push(format!("{taken}: give --time-limit if the judge has another"));
            Some(time)
        })
    }

    fn add(&mut self, problem: &Problem, choice: &Choice<'_>, prefix: String, monitor: &dyn Monitor) -> Outcome {
        let given = GivenLimits { time: self.time_limit(problem, choice, monitor), ..choice.limits };
        let mut expected = problem.expected_submissions(given)?;
        expected.test_lists.truncate(if choice.has_subtasks { 1 } else { usize::MAX });
        // What the user leaves out on purpose is no gap.
        let is_wanted = |path: &str| choice.only.is_empty() || is_picked(choice.only, &prefix, path);
        let omissions = expected.omissions.into_iter().filter(|(path, _)| is_wanted(path));
        self.omissions.extend(omissions.map(|(_, line)| printable(&prefix) + &line));
        expected.programs.retain(|program| is_wanted(&program.path));
        let limits = given.over(problem.limits);
        let judged =
            Arc::new(JudgedProblem { id: choice.problem_id.clone(), prefix, limits, test_lists: expected.test_lists });
        self.programs.extend(expected.programs.into_iter().map(|program| Program::new(&judged, program)));
        self.problems.push(judged);
        Ok(())
    }

    /// Drops the programs that have a `refusal`. Of probes that are alike but for their language, one is kept.
    pub fn keep_sendable(&mut self, refusal: impl Fn(&Program) -> Option<String>) -> Outcome {
        let is_twin = |a: &Program, b: &Program| a.wraps.is_some() && a.probe == b.probe && a.is_of(&b.problem);
        let mut programs = Vec::from_iter(self.programs.drain(..).map(|program| (refusal(&program), program)));
        programs.sort_by_key(|(refusal, _)| refusal.is_some());
        let mut refused = Vec::<Program>::new();
        for (refusal, program) in programs {
            match refusal {
                _ if self.programs.iter().chain(&refused).any(|other| is_twin(other, &program)) => {}
                None => self.programs.push(program),
                Some(why) => {
                    self.omissions.push(format!("{} is not sent: {why}", printable(&program.name)));
                    refused.push(program);
                }
            }
        }
        let why = self.omissions.last().map_or("", String::as_str);
        if self.programs.is_empty() { Err(unable!("nothing can be sent. {why}")) } else { Ok(()) }
    }
}

/// Whether a pattern matches a program's name, file or folder.
fn is_picked(only: &[glob::Pattern], prefix: &str, path: &str) -> bool {
    let name = ExpectedSubmission::name_at(path);
    let whole = format!("{prefix}{name}");
    [&whole, name].into_iter().chain(name.rsplit('/').next()).any(|name| matches_within(only, name))
}
