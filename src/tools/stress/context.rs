//! What all jobs of a stress test share: the settings, the rules of the input, the source of the answers, and the remarks.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::edit::Outlined;
use super::reference::{Reference, TestSize};
use super::screen::Screen;
use crate::engine::Engine;
use crate::host::{Failure, Monitor, Outcome, Pool, lock, printable, shell_words};
use crate::judge::check::{Check, blame_jury};
use crate::judge::package::{Activity, Package, Submission};
use crate::judge::sets::{Selection, TestSet};
use crate::judge::{
    Executable, InputFile, InputFormat, Limits, NamedFiles, Policy, Problem, Remarks, ScratchFolder, Snapshot,
    Solution, read_whole,
};
use crate::tools::infer::infer_for;
use crate::tools::validate::Admission;

/// How long a package's validators are asked for the bounds of an inferred script.
const TRIAL_TIME: Duration = Duration::from_secs(4);

/// When searching or shrinking ends. A count gives the same result on every machine.
#[derive(Debug, Clone, Copy)]
pub enum Budget {
    Time(Duration),
    /// Tests that are refused or dropped count too, so that the budget always runs out.
    Tests(usize),
}

#[derive(Debug)]
pub struct Stress<'a> {
    /// The problem, and how outputs are compared.
    pub check: Check<'a>,
    /// PROBLEM as the user gave it, for the command that repeats a failure.
    pub problem_argument: &'a Path,
    pub solution: Solution,
    pub limits: Limits,
    /// Where the time limit comes from, if neither the user nor the problem states it.
    pub limit_note: Option<String>,
    pub reference: Option<Arc<Executable>>,
    pub generator: Option<Arc<Executable>>,
    pub seed: u64,
    pub budget: Option<Budget>,
    pub shrink_budget: Option<Budget>,
    pub jobs: std::num::NonZeroUsize,
    pub save: Option<PathBuf>,
    pub policy: Policy,
}

impl Stress<'_> {
    /// Whether the search may go by the clock. Under a count of tests, it must do the same on every machine.
    pub fn is_timed(&self) -> bool {
        !matches!(self.budget, Some(Budget::Tests(_)))
    }
}

/// One of a package's tests.
#[derive(Debug, Clone)]
pub struct OwnTest {
    pub name: String,
    pub input: InputFile,
    pub answer: Option<InputFile>,
    before: Snapshot,
}

impl OwnTest {
    /// The text of its input or its answer, which may be compressed or in a zip.
    pub fn load(&self, file: &InputFile) -> Outcome<Vec<u8>> {
        let scratch = ScratchFolder::new()?;
        let plain = scratch.plain(file, "text", &Pool::alone()).map_err(blame_jury);
        self.before.unless_changed(plain.and_then(|plain| read_whole(plain.on_disk().expect("it is plain"))))
    }
}

pub struct StressContext<'a> {
    pub stress: &'a Stress<'a>,
    pub problem: &'a Problem,
    /// `None` if nothing is known of the input.
    pub validators: Option<Vec<InputFormat<'a>>>,
    /// Whether the only validator is a script that was inferred.
    pub is_legality_guessed: bool,
    /// When the first programs had been built, and how long it has taken to build others since.
    pub started: Instant,
    pub building: Mutex<Duration>,
    pub reference: Option<Reference>,
    /// For running and validating small tests quickly.
    pub screen: Option<Screen<'a>>,
    pub admission: Option<Admission<'a>>,
    pub peers: Option<AcceptedSubmissions<'a>>,
    /// The package's own tests, the shortest first.
    pub own_tests: Vec<OwnTest>,
    pub remarks: Mutex<Remarks>,
}

impl<'a> StressContext<'a> {
    pub fn new(stress: &'a Stress<'a>, monitor: &dyn Monitor) -> Outcome<Self> {
        let problem = stress.check.problem;
        let limits = stress.limits;
        let peers = problem.package().map(|package| AcceptedSubmissions::new(package, &stress.solution)).transpose()?;
        let reference = match (&stress.reference, &peers) {
            (Some(_), _) if !stress.check.has_use_for_reference() => {
                return Err(Failure::unable(
                    "--reference has no answers to give: the jury's program that takes part in the run decides",
                ));
            }
            (None, _) if !stress.check.has_use_for_reference() => None,
            (Some(program), _) => {
                let name = format!("the reference {}", shell_words(program.given()));
                let solution = Solution { files: stress.solution.files.optional(), ..Solution::plain(program.clone()) };
                Some(Reference::new(name, solution, Limits { time: Duration::from_secs(1).max(limits.time), ..limits }))
            }
            (None, Some(peers)) => peers.all().next().map(|(name, solution)| {
                Reference::new(format!("the reference {name}"), solution, Limits { time: 5 * limits.time, ..limits })
            }),
            (None, None) => None,
        };
        let validators = problem.validators().ok();
        let remarks = Mutex::default();
        let (is_legality_guessed, own_tests, building) = Default::default();
        let started = Instant::now();
        let mut context = Self {
            stress,
            problem,
            validators,
            is_legality_guessed,
            started,
            building,
            reference,
            screen: None,
            admission: None,
            peers,
            own_tests,
            remarks,
        };
        context.own_tests = context.find_own_tests(monitor)?;
        context.started = Instant::now();
        if !context.own_tests.is_empty() {
            let makes_tests = stress.generator.is_none() && context.has_answers();
            let trials = match stress.budget {
                _ if !makes_tests => Some(Duration::ZERO),
                Some(Budget::Tests(_)) => None,
                Some(Budget::Time(time)) => Some(TRIAL_TIME.max(time / 4)),
                None => Some(TRIAL_TIME),
            };
            if let Err(failure) = infer_for(problem, trials, monitor) {
                context.warn(format!("no script could be inferred: {}", failure.message));
            }
            context.is_legality_guessed = makes_tests && context.validators.is_none() && problem.guessed().is_some();
        }
        if context.is_legality_guessed {
            context.validators = problem.guessed().map(|script| vec![script]);
        }
        // A game's tests have many cases each, so it would gain little.
        if problem.game.is_none() && !stress.check.is_dialogue() {
            let reference = context.reference.as_ref().map(|own| &own.solution);
            context.screen = Some(Screen::new(problem, reference, &stress.solution, limits));
            context.admission = context.validators.clone().map(|scripts| Admission::new(problem, scripts));
        }
        // The validators become fork servers on the first test that they accept.
        if let Some((admission, test)) =
            context.admission.as_ref().zip(context.own_tests.first()).filter(|_| context.has_answers())
        {
            admission.choose_group(&Vec::from_iter(context.own_tests.iter().map(|test| test.input.clone())));
            admission.ask(&mut Engine::new().with_threads(1), &test.load(&test.input)?, &ScratchFolder::new()?)?;
        }
        context.refuse_if_lacking().map(|()| context)
    }

    fn find_own_tests(&self, monitor: &dyn Monitor) -> Outcome<Vec<OwnTest>> {
        let Some(package) = self.problem.package() else { return Ok(Vec::new()) };
        // A validator that cannot be built must not pass for one that rejects every test.
        package.input_programs("".as_ref(), None)?;
        let mut set = TestSet::of_package(self.problem, None, Selection::default(), monitor)?;
        set.take_snapshots();
        *lock(&self.remarks) = set.omissions.all_remarks();
        package.gaps(Activity::Stressing)?.into_iter().for_each(|gap| self.note_gap(gap));
        self.stress.solution.gaps(self.problem).into_iter().for_each(|gap| self.note_gap(gap));
        self.problem.validators().err().into_iter().for_each(|failure| self.note_gap(failure.message));
        let mut tests = Vec::new();
        for test in &set.tests {
            let name = package.test_name(test.input.path());
            let input = test.input.clone();
            let before = test.before.clone();
            match self.stress.check.answer_to(&set, test) {
                Ok(answer) => {
                    if answer.is_none() {
                        self.note_gap(test.no_answer());
                    }
                    tests.push(OwnTest { name, input, answer, before });
                }
                Err(failure) => self.note_gap(failure.message),
            }
        }
        tests.sort_by_key(|test| test.input.size());
        Ok(tests)
    }

    fn refuse_if_lacking(&self) -> Outcome {
        let name = &self.problem.name;
        let has_tests = !self.own_tests.is_empty();
        let has_source = self.stress.generator.is_some() || self.problem.generator().is_ok();
        let lacks = match (self.has_answers(), has_source) {
            (false, _) if has_tests => {
                self.note_gap(format!("{name} has no accepted submission that works here, so only its own tests were run (--reference COMMAND gives one)"));
                return Ok(());
            }
            (true, true) => return Ok(()),
            (true, false) if has_tests => return Ok(()),
            (true, false) => "tests: that needs --generator COMMAND",
            (false, true) => "solver: that needs --reference COMMAND, a solution that is known to be right",
            (false, false) => "tests and no solver: that needs --generator COMMAND and --reference COMMAND",
        };
        Err(unable!("{name} has no {lacks}"))
    }

    /// Whether a new test can be given its answer.
    pub fn has_answers(&self) -> bool {
        self.reference.is_some() || self.problem.game.is_some() || self.stress.check.is_dialogue()
    }

    /// Outlines a test, so that it can be edited.
    pub fn outlined(&self, text: Vec<u8>) -> Option<Outlined> {
        Some(Outlined { outline: self.problem.outline(&text)?, text })
    }

    /// Whether the reference is likely to be slow on a test.
    pub fn is_costly(&self, text: &[u8]) -> bool {
        self.reference.as_ref().is_some_and(|own| own.is_costly(|| TestSize::of(self.problem, text)))
    }

    /// Whether the reference is no longer asked about such a test.
    pub fn is_beyond_reference(&self, text: &[u8]) -> bool {
        self.reference.as_ref().is_some_and(|own| own.is_too_slow(|| TestSize::of(self.problem, text)))
    }

    /// Calls `build`, whose time does not count towards a budget.
    pub fn building<T>(&self, build: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let built = build();
        *lock(&self.building) += start.elapsed();
        built
    }

    /// Whether a warning begins with `start`.
    pub fn has_warned(&self, start: &str) -> bool {
        lock(&self.remarks).warnings.iter().any(|known| known.starts_with(start))
    }

    /// Adds a warning, unless one that begins with `start` is there already.
    pub fn warn_once(&self, start: &str, warning: impl FnOnce() -> Outcome<String>) -> Outcome {
        if self.has_warned(start) { Ok(()) } else { warning().map(|warning| self.warn(warning)) }
    }

    pub fn warn(&self, warning: String) {
        add_once(&mut lock(&self.remarks).warnings, warning);
    }

    /// Records something that the search should have checked, and did not.
    pub fn note_gap(&self, gap: String) {
        add_once(&mut lock(&self.remarks).unchecked, gap);
    }
}

fn add_once(remarks: &mut Vec<String>, remark: String) {
    if !remarks.contains(&remark) {
        remarks.push(remark);
    }
}

/// A package's accepted submissions. The first is the reference, and the others give a second opinion.
pub struct AcceptedSubmissions<'a> {
    package: &'a Package,
    accepted: Vec<Submission>,
    files: NamedFiles,
    /// The name of the accepted submission that has the same source as the solution, if any.
    pub same_as: Option<String>,
}

impl<'a> AcceptedSubmissions<'a> {
    pub fn new(package: &'a Package, solution: &Solution) -> Outcome<Self> {
        let accepted = package.accepted()?;
        let source = solution.executable.lone_file();
        let is_same = |submission: &&Submission| source.is_some_and(|file| package.is_source_of(submission, file));
        let same_as = accepted.iter().find(is_same).map(|submission| printable(&submission.name));
        Ok(Self { package, accepted, files: solution.files.optional(), same_as })
    }

    /// The text of each of their files.
    pub fn sources(&self) -> impl Iterator<Item = Vec<u8>> {
        let programs = self.accepted.iter().flat_map(|submission| self.package.read_program(&submission.program));
        programs.flat_map(|program| program.sources.files.into_values())
    }

    /// The names of the accepted submissions that cannot be built here.
    pub fn unbuilt(&self) -> impl Iterator<Item = String> {
        let failed = self.accepted.iter().filter(|submission| self.package.build(&submission.program).is_err());
        failed.map(|submission| printable(&submission.name))
    }

    /// The accepted submissions that can be built, with their names. Each is built when it is first needed.
    pub fn all(&self) -> impl Iterator<Item = (String, Solution)> {
        self.accepted.iter().filter_map(|submission| {
            let solution = Solution::of_package(self.package, &submission.program).ok()?;
            Some((printable(&submission.name), solution.with_files(&self.files)))
        })
    }
}
