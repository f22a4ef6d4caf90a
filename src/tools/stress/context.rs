//! What all jobs of a stress test share: the rules of the input, the source of the answers, and the time limit.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use super::Stress;
use super::edit::{Outlined, guess_outline};
use super::peers::Peers;
use super::reference::Reference;
use crate::host::failure::{Failure, Outcome};
use crate::host::sync::lock;
use crate::problems::definition::{Definition, Validator};
use crate::tools::inputs::InputFile;
use crate::tools::runner::Runner;
use crate::tools::sets::{Selection, TestSet};

/// One of a package's tests.
#[derive(Debug, Clone)]
pub struct OwnTest {
    pub name: String,
    pub input: InputFile,
    pub answer: Option<InputFile>,
}

pub struct StressContext<'a> {
    pub stress: &'a Stress<'a>,
    pub problem: &'a dyn Definition,
    /// `None` if nothing is known of the input.
    pub validators: Option<Vec<Box<dyn Validator + 'a>>>,
    pub reference: Option<Reference>,
    pub peers: Option<Peers<'a>>,
    /// The shortest first.
    pub own_tests: Vec<OwnTest>,
    /// It rises, where it follows from a package's accepted submissions.
    pub time_limit: Mutex<Duration>,
    pub warnings: Mutex<BTreeSet<String>>,
}

impl<'a> StressContext<'a> {
    pub fn new(stress: &'a Stress<'a>) -> Outcome<Self> {
        let (problem, Runner { time_limit, memory_limit, .. }) = (stress.check.problem, &stress.runner);
        let (validators, peers) = (problem.validators(&[]).ok(), problem.jury().map(Peers::new).transpose()?);
        let reference = match (&stress.reference, &peers) {
            (Some(program), _) => {
                let name = format!("the reference {}", program.line());
                Some(Reference::new(
                    name,
                    program.clone(),
                    None,
                    Duration::from_secs(1).max(*time_limit),
                    *memory_limit,
                ))
            }
            (None, Some(peers)) => peers.all().next().map(|(name, program)| {
                Reference::new(
                    format!("the reference {name}"),
                    program,
                    Some(&peers.folder()),
                    5 * *time_limit,
                    *memory_limit,
                )
            }),
            (None, None) => None,
        };
        let (time_limit, warnings) = (Mutex::new(*time_limit), Mutex::default());
        let mut context =
            Self { stress, problem, validators, reference, peers, own_tests: Vec::new(), time_limit, warnings };
        context.own_tests = context.find_own_tests()?;
        context.refuse_if_lacking().map(|()| context)
    }

    fn find_own_tests(&self) -> Outcome<Vec<OwnTest>> {
        let Some(jury) = self.problem.jury() else { return Ok(Vec::new()) };
        // A validator that cannot be built must not pass for one that rejects every test.
        jury.input_programs("".as_ref(), None)?;
        for name in jury.unknown_validators() {
            self.warn(format!("{name} is in no known language, so the tests were not checked by it"));
        }
        let own = jury.tests(None)?;
        let set = TestSet::find(
            std::slice::from_ref(&own.tree),
            Selection { own: Some(own.clone()), ..Selection::default() },
        );
        let Ok(set) = set.inspect_err(|failure| self.warn(failure.message.clone())) else { return Ok(Vec::new()) };
        let mut tests = Vec::new();
        for test in &set.tests {
            match self.stress.check.answer_to(&set, test) {
                Ok(answer) => {
                    tests.push(OwnTest { name: jury.test_name(test.input.path()), input: test.input.clone(), answer })
                }
                Err(failure) => self.warn(failure.message),
            }
        }
        tests.sort_by_key(|test| test.input.size());
        Ok(tests)
    }

    fn refuse_if_lacking(&self) -> Outcome {
        let (name, has_tests) = (self.problem.name(), !self.own_tests.is_empty());
        let has_source = self.stress.generator.is_some() || self.problem.stress_suite().is_some();
        let lacks = match (self.has_answers(), has_source) {
            (false, _) if has_tests => {
                self.warn(format!("{name} has no accepted submission that works here, so only its own tests were run (--reference COMMAND gives one)"));
                return Ok(());
            }
            (true, true) => return Ok(()),
            (true, false) if has_tests => return Ok(()),
            (true, false) => "tests: that needs --generator COMMAND",
            (false, true) => "solver: that needs --reference COMMAND, a solution that is known to be right",
            (false, false) => "tests and no solver: that needs --generator COMMAND and --reference COMMAND",
        };
        Err(Failure::unable(format!("{name} has no {lacks}")))
    }

    /// Whether a new test can be given its answer.
    pub fn has_answers(&self) -> bool {
        self.reference.is_some() || self.problem.solver().is_ok()
    }

    /// `None` also where nothing could say whether a changed test is legal.
    pub fn outlined(&self, text: Vec<u8>) -> Option<Outlined> {
        let outline = match self.problem.stress_suite() {
            Some(suite) => suite.outline(&text),
            None => self.validators.as_ref().and_then(|_| guess_outline(&text)),
        };
        Some(Outlined { outline: outline?, text })
    }

    /// The solution, under the limits as they stand.
    pub fn runner(&self) -> Runner {
        Runner { time_limit: *lock(&self.time_limit), ..self.stress.runner.clone() }
    }

    /// Unless a warning begins with `start` already.
    pub fn warn_once(&self, start: &str, warning: impl FnOnce() -> Outcome<String>) -> Outcome {
        let is_known = lock(&self.warnings).iter().any(|known| known.starts_with(start));
        if is_known { Ok(()) } else { warning().map(|warning| self.warn(warning)) }
    }

    pub fn warn(&self, warning: String) {
        const MOST: usize = 10;
        let mut warnings = lock(&self.warnings);
        if warnings.len() < MOST {
            warnings.insert(warning);
        }
    }
}
