//! Putting one test of a search before the judge: admitting it, getting its answer, and running the solution.

use std::time::{Duration, Instant};

use super::context::StressContext;
use super::edit::Outlined;
use super::reference::{ReferenceRun, TestSize};
use super::screen::Screened;
use crate::engine::{Engine, Input, Summary};
use crate::host::process::Finished;
use crate::host::{Failure, Outcome};
use crate::judge::check::{CheckResult, TestFiles};
use crate::judge::{
    InputFile, Judgement, Limits, ScratchFolder, Solution, TestCase, Verdict, judge, read_whole, words,
};
use crate::tools::validate::{Admitted, Validation};

/// What messages call a test that is in no file of the user's.
pub(super) const UNNAMED: &str = "the test";

/// A test, and what the solution made of it.
#[derive(Debug, Clone)]
pub struct Trial {
    pub input: Vec<u8>,
    pub verdict: Verdict,
    /// The reason for the verdict, in one line.
    pub detail: String,
    /// The place of the first wrong word of the output.
    pub wrong_word: Option<usize>,
    /// With none, the output was not checked.
    pub expected: Option<Vec<u8>>,
    pub output: Vec<u8>,
    pub finished: Finished,
}

impl Trial {
    pub fn repeats(&self, other: &Self) -> bool {
        self.verdict == other.verdict && (self.verdict != Verdict::WrongAnswer || self.output == other.output)
    }
}

/// Runs the solution on tests. Shrinking and diagnosis use only this, so their unit tests can supply a function.
pub trait Judge {
    fn outlined(&self, text: Vec<u8>) -> Option<Outlined>;

    /// `None` if the test is not legal.
    fn run(&mut self, input: Vec<u8>) -> Outcome<Option<Trial>>;

    /// False if a quick look shows that the test is not legal, or that the solution passes it.
    fn may_fail(&mut self, _input: &[u8]) -> Outcome<bool> {
        Ok(true)
    }

    /// The same as [`Self::run`] under another time limit, for a judge that has one.
    fn run_within(&mut self, _limit: Duration, input: Vec<u8>) -> Outcome<Option<Trial>> {
        self.run(input)
    }
}

/// What a quick look at a test has shown.
pub enum Screening {
    Refused,
    Legal(Admitted, Screened),
}

/// Runs the user's program.
pub struct ProgramJudge<'a> {
    pub context: &'a StressContext<'a>,
    /// The package's test whose settings apply, such as the arguments of its group.
    pub origin: Option<InputFile>,
    /// Whether [`Judge::run`] asks the reference. A crash needs no answer.
    pub wants_answers: bool,
    /// Whether a time-out must repeat, and [`Judge::run`] has a failure reviewed.
    pub is_careful: bool,
    /// A time limit to use in place of the real one.
    pub time_limit: Option<Duration>,
    pub engine: Engine,
    /// How many tests it has screened, and whether it screens those of [`Judge::may_fail`].
    pub screened: u64,
    pub filters: bool,
    /// Until then, the solution is spared the random tests that show nothing new in the reference.
    pub explores_until: Instant,
    scratch: ScratchFolder,
}

impl<'a> ProgramJudge<'a> {
    pub fn new(context: &'a StressContext<'a>) -> Outcome<Self> {
        let engine = Engine::new().with_threads(1);
        let scratch = ScratchFolder::new()?;
        Ok(Self {
            context,
            origin: None,
            wants_answers: true,
            is_careful: true,
            time_limit: None,
            engine,
            screened: 0,
            filters: false,
            explores_until: Instant::now(),
            scratch,
        })
    }

    fn input(&self) -> InputFile {
        self.origin.as_ref().unwrap_or(&InputFile::new(UNNAMED.as_ref())).copied_to(self.scratch.path("input"))
    }

    /// Makes `text` the test that the other methods are about.
    fn take(&mut self, text: &[u8]) -> Outcome {
        self.scratch.put("input", text).map(drop)
    }

    /// Takes `text`, and validates it. The inner error says why it is not legal.
    pub fn admit(&mut self, text: &[u8]) -> Outcome<Result<Summary, String>> {
        self.take(text)?;
        let Some(validators) = &self.context.validators else { return Ok(Ok(Summary::default())) };
        let validation = Validation::of_contest(self.context.problem, validators, self.context.stress.check.io);
        let input = self.input();
        Ok(validation.ask_all(&mut self.engine, &input, None).map_err(|failure| failure.message))
    }

    /// Has `run` judge a program on the current test. Also returns what the program printed.
    fn start<T>(
        &mut self,
        answer: Option<&[u8]>,
        run: impl FnOnce(&TestCase<'_>, &mut Engine) -> Outcome<T>,
    ) -> Outcome<(T, Vec<u8>)> {
        let StressContext { stress, problem, reference, .. } = self.context;
        let input = self.input();
        let output = self.scratch.path("output");
        let setup = problem.setup(input.path())?;
        let name = reference.as_ref().map_or("the answer".to_owned(), |own| format!("the output of {}", own.name));
        let answer = answer.map(|text| self.scratch.put("answer", text)).transpose()?;
        let answer = answer.map(|path| InputFile::new(name.as_ref()).copied_to(path));
        let check = Some(&stress.check).filter(|check| answer.is_some() || check.is_dialogue());
        let test = TestCase { input: &input, answer: answer.as_ref(), setup: &setup, output: Some(&output), check };
        let result = run(&test, &mut self.engine)?;
        Ok((result, if output.exists() { read_whole(&output)? } else { Vec::new() }))
    }

    /// `None` if the reference is too slow. The inner error says how it crashed.
    pub fn answer(&mut self, text: &[u8], effort: Option<TestSize>) -> Outcome<Result<Option<Vec<u8>>, String>> {
        let Some(reference) = &self.context.reference else {
            let (Ok(solver), mut answer) = (self.context.problem.solver(), Vec::new()) else {
                // The jury's program judges a dialogue by itself.
                return Ok(Ok(self.context.stress.check.is_dialogue().then(Vec::new)));
            };
            solver.solve(&mut self.engine, Input::bytes(text), &mut answer).map_err(Failure::unable)?;
            return Ok(Ok(Some(answer)));
        };
        Ok(match self.start(None, |test, engine| reference.run(test, effort, engine))? {
            (ReferenceRun::Answered, printed) => Ok(Some(printed)),
            (ReferenceRun::TooSlow, _) => Ok(None),
            (ReferenceRun::Crashed(detail), _) => Err(detail),
        })
    }

    /// Takes `text`, and validates it. If it `is_quick`, the fork servers run on it.
    /// `None` if this problem's tests are not screened.
    pub fn screen(&mut self, text: &[u8], is_quick: bool) -> Outcome<Option<Screening>> {
        let context = self.context;
        let Some(screen) = &context.screen else { return Ok(None) };
        let admitted =
            context.admission.as_ref().map(|own| own.ask(&mut self.engine, text, &self.scratch)).transpose()?;
        let Some(admitted) = admitted.unwrap_or(Some(Admitted { cases: None })) else {
            return Ok(Some(Screening::Refused));
        };
        self.take(text)?;
        // Past the size that a brute force can handle, a quick answer is likely to be wrong.
        let screened =
            if !is_quick || context.is_beyond_reference(text) { Screened::default() } else { screen.run(text) };
        Ok(Some(Screening::Legal(admitted, screened)))
    }

    /// Whether an output that the solution gave when it was screened is right. `None` if the checker fails on it.
    pub fn is_right(&mut self, output: &[u8], expected: &[u8]) -> Outcome<Option<bool>> {
        if output == expected {
            return Ok(Some(true));
        }
        let output = InputFile::new(&self.scratch.put("screened", output)?);
        let answer = Some(InputFile::new(&self.scratch.put("answer", expected)?));
        let files = TestFiles { input: self.input(), output, answer };
        let ruling = self.context.stress.check.rule(&mut self.engine, &files, None);
        Ok(ruling.ok().map(|ruling| matches!(ruling.result, CheckResult::Right(_))))
    }

    /// Runs the solution.
    pub fn solve(&mut self, input: Vec<u8>, expected: Option<Vec<u8>>) -> Outcome<Trial> {
        self.try_program(&self.context.stress.solution, input, expected)
    }

    /// With no `expected` output, a run that ends well counts as accepted.
    pub fn try_program(&mut self, program: &Solution, input: Vec<u8>, expected: Option<Vec<u8>>) -> Outcome<Trial> {
        let usual = self.context.stress.limits;
        let limits = Limits { time: self.time_limit.unwrap_or(usual.time), repeats_time_out: self.is_careful, ..usual };
        let (Judgement { verdict, detail, wrong_word, finished, .. }, output) =
            self.start(expected.as_deref(), |test, engine| judge(program, test, &limits, engine))?;
        let verdict = if verdict == Verdict::Ran { Verdict::Accepted } else { verdict };
        Ok(Trial { input, verdict, detail, wrong_word, expected, output, finished })
    }

    /// Before a solution is blamed, the answer and a package's accepted submissions must show that the test is fair.
    /// `trial` must be of the test that was admitted last. The inner error says why it does not count.
    pub fn review(&mut self, trial: Trial, is_own: bool) -> Outcome<Result<Trial, String>> {
        let verdict = trial.verdict;
        if verdict == Verdict::WrongAnswer && !is_own && trial.expected.as_deref().is_some_and(holds_nan) {
            return Ok(Err("the reference prints NaN on it".to_owned()));
        }
        let Some(peers) = self.context.peers.as_ref().filter(|_| verdict != Verdict::Accepted) else {
            return Ok(Ok(trial));
        };
        // A user who gives `--reference` may distrust the package's answers, so its submissions are asked only about
        // limits.
        if self.context.stress.reference.is_some() && !verdict.is_over_limit() && !is_own {
            return Ok(Ok(trial));
        }
        if let Some(name) = &peers.same_as {
            let detail = trial.detail;
            return Ok(Err(format!(
                "the solution is {name}, which the package accepts, and it gets {verdict}: {detail}"
            )));
        } else if is_own {
            return Ok(Ok(trial));
        }
        // A validator may accept a test that the statement forbids, and right programs may disagree on it. So all
        // accepted submissions are run.
        let mut has_room = false;
        let mut cramped = None;
        let mut slowest = Duration::ZERO;
        for (place, (name, peer)) in self.context.building(|| Vec::from_iter(peers.all())).into_iter().enumerate() {
            if verdict == Verdict::WrongAnswer && place == 0 && !self.passes_a_known_test(&peer)? {
                return Ok(Err(format!("{name}, the reference, fails a test of the package")));
            }
            let own = self.try_program(&peer, trial.input.clone(), trial.expected.clone())?;
            slowest = slowest.max(own.finished.time(self.context.stress.limits.clock));
            match own.verdict {
                Verdict::Accepted => has_room = true,
                own if own.is_over_limit() && verdict.is_over_limit() => {
                    return Ok(Err(format!("{name} gets {own} too")));
                }
                own if own.is_over_limit() => cramped = cramped.or(Some(format!("{name} gets {own} on it"))),
                _ if !self.passes_a_known_test(&peer)? => {}
                Verdict::RuntimeError => return Ok(Err(format!("{name} crashes on it"))),
                _ => return Ok(Err(format!("{name} and the reference disagree"))),
            }
        }
        if let Some(reason) = cramped.filter(|_| verdict == Verdict::RuntimeError && !has_room) {
            return Ok(Err(reason));
        }
        // A limit that follows from the accepted submissions' times would be higher if this test were the package's.
        let is_inferred = verdict == Verdict::TimeLimit && self.context.stress.limit_note.is_some();
        let limit = self.context.problem.package().map(|package| package.metadata.timing.limit_after(slowest));
        if let Some(limit) = limit.filter(|&limit| is_inferred && limit > self.context.stress.limits.time) {
            let usual = self.time_limit.replace(limit);
            let again = self.solve(trial.input.clone(), trial.expected.clone());
            self.time_limit = usual;
            if again?.verdict != Verdict::TimeLimit {
                return Ok(Err(format!(
                    "the accepted submissions' times on it give a limit of {} s",
                    limit.as_secs_f64()
                )));
            }
        }
        for name in peers.unbuilt() {
            self.context.note_gap(format!("{name} cannot be built here, so it gave no second opinion on the test"));
        }
        Ok(Ok(trial))
    }

    /// Whether an accepted submission passes the package's shortest test. If not, it does not work here, as when it is
    /// for another version of its language.
    fn passes_a_known_test(&self, peer: &Solution) -> Outcome<bool> {
        let Some(test) = self.context.own_tests.first() else { return Ok(true) };
        let mut judge = ProgramJudge::new(self.context)?;
        let text = test.load(&test.input)?;
        judge.origin = Some(test.input.clone());
        if judge.admit(&text)?.is_err() {
            return Ok(true);
        }
        let trial = judge.try_program(peer, text, test.answer.as_ref().map(|answer| test.load(answer)).transpose()?)?;
        Ok(!matches!(trial.verdict, Verdict::WrongAnswer | Verdict::RuntimeError))
    }
}

impl Judge for ProgramJudge<'_> {
    fn outlined(&self, text: Vec<u8>) -> Option<Outlined> {
        self.context.outlined(text)
    }

    fn run(&mut self, input: Vec<u8>) -> Outcome<Option<Trial>> {
        if self.admit(&input)?.is_err() {
            return Ok(None);
        }
        // A test that crashes the reference or the checker shows nothing about the solution.
        let expected = if self.wants_answers { self.answer(&input, None)? } else { Ok(None) };
        let trial = expected.ok().map(|expected| self.solve(input, expected)).transpose()?;
        let trial = trial.filter(|trial| trial.verdict != Verdict::JuryFault);
        Ok(if self.is_careful { trial.and_then(|trial| self.review(trial, false).ok()?.ok()) } else { trial })
    }

    fn may_fail(&mut self, input: &[u8]) -> Outcome<bool> {
        Ok(match if self.filters { self.screen(input, true)? } else { None } {
            Some(Screening::Refused) => false,
            Some(Screening::Legal(_, Screened { expected: Some(expected), output: Some(output), .. })) => {
                self.is_right(&output, &expected)? == Some(false)
            }
            _ => true,
        })
    }

    fn run_within(&mut self, limit: Duration, input: Vec<u8>) -> Outcome<Option<Trial>> {
        let usual = self.time_limit.replace(limit);
        let trial = self.run(input);
        self.time_limit = usual;
        trial
    }
}

/// A reference that divides 0 by 0 has met a test that the statement does not allow. `inf` is often a true answer.
fn holds_nan(answer: &[u8]) -> bool {
    words(answer).any(|word| fast_float2::parse(word).is_ok_and(f64::is_nan))
}
