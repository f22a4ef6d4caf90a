//! What `validate` checks in a whole package beside its inputs: the answers, and the tests of the jury's own programs.

use std::collections::BTreeMap;
use std::path::Path;

use super::Validation;
use super::validators::ask_program;
use crate::engine::{Engine, counted};
use crate::host::{AT_FAULT, Failure, Monitor, Outcome, UNABLE, reading};
use crate::judge::check::{Check, Dialect, TestFiles};
use crate::judge::package::{OwnTests, Package, SelfTest, TestRecipe};
use crate::judge::sets::report::TestResult;
use crate::judge::sets::{TestEntry, TestSet, make_tests};
use crate::judge::{InputFile, InputFormat, Problem, Remarks, ScratchFolder, Verdict};

/// What the jury's programs say of a file. The error is their reason for rejecting it.
pub(super) type Opinion = Result<(), String>;

pub struct PackageChecks<'a> {
    pub problem: &'a Problem,
    pub package: &'a Package,
    pub validation: &'a Validation<'a>,
}

/// A failure with exit code 1 is a rejection, and any other is the jury's fault.
fn opinion<T>(outcome: Outcome<T>) -> Outcome<Opinion> {
    match outcome {
        Err(failure) if failure.code == AT_FAULT => Ok(Err(failure.message)),
        other => other.map(|_| Ok(())),
    }
}

fn could_not(name: String, failure: Failure) -> TestResult {
    TestResult::new(name, Verdict::Unreadable, UNABLE, failure.message)
}

impl PackageChecks<'_> {
    pub(super) fn on_input(&self, engine: &mut Engine, input: &InputFile) -> Outcome<Opinion> {
        opinion(self.validation.ask_all(engine, input, None))
    }

    /// Asks the answer validators.
    fn on_answer(&self, engine: &mut Engine, input: &InputFile, answer: &InputFile) -> Outcome<Opinion> {
        let scripts =
            Vec::from_iter(self.package.jury.answers.scripts.iter().map(|(_, script)| InputFormat::Script(script)));
        let scratch = ScratchFolder::new()?;
        let programs = self.package.answer_programs(input.path())?;
        let mut ask = || {
            let answer = scratch.plain(answer, "answer", engine.pool())?;
            Validation { validators: &scripts, package: None, ..*self.validation }.ask_all(engine, &answer, None)?;
            for program in &programs {
                let own = ScratchFolder::new()?;
                let input = own.plain(input, "input", engine.pool())?;
                let path = std::path::absolute(input.on_disk().expect("it is plain")).map_err(reading(input.name()))?;
                ask_program(program, &[path.as_ref()], &answer, &scratch)?;
            }
            Ok(())
        };
        opinion(ask())
    }

    /// Asks the checker, or compares the words.
    pub(super) fn on_output(
        &self,
        engine: &mut Engine,
        input: &InputFile,
        output: &InputFile,
        answer: &InputFile,
    ) -> Outcome<Opinion> {
        let files = TestFiles { input: input.clone(), output: output.clone(), answer: Some(answer.clone()) };
        let (verdict, reason) = Check::new(self.problem, Dialect::SAVED).run(engine, &files)?.verdict()?;
        Ok(if verdict == Verdict::Accepted { Ok(()) } else { Err(format!("{}: {reason}", output.name())) })
    }

    /// Returns a result for each check, and adds what is only advice to `remarks`.
    pub fn run(
        &self,
        engine: &Engine,
        set: &TestSet,
        remarks: &mut Remarks,
        monitor: &dyn Monitor,
    ) -> Outcome<Vec<TestResult>> {
        let is_own = |test: &TestRecipe| match &self.package.polygon {
            Some(polygon) => polygon.test(&test.input).is_none(),
            None => test.input.split('/').nth(1).is_some_and(OwnTests::is_for_validators),
        };
        remarks.unchecked.extend(make_tests(self.problem, &is_own, monitor)?);
        let files = self.package.tree.files_by_name();
        let mut results = self.check_answers(engine, set, &files, &mut remarks.warnings)?;

        let is_self_test = |name: &&String| {
            let folder = name.strip_prefix("data/").and_then(|name| name.split('/').next()).unwrap_or_default();
            OwnTests::is_for_validators(folder) && folder != "testing_tool_test" && name.ends_with(".in")
        };
        let names = Vec::from_iter(files.keys().filter(is_self_test));
        let of_polygon = Vec::from_iter(
            self.package
                .polygon
                .iter()
                .flat_map(|polygon| &polygon.self_tests)
                .filter(|test| files.contains_key(&test.input)),
        );
        let mut keep = |result: TestResult| {
            results.push(result);
            Ok(())
        };
        let or_error = |name: &String, result: Outcome<TestResult>| {
            Ok(result.unwrap_or_else(|failure| could_not(files[name].name(), failure)))
        };
        engine.in_order(
            engine.threads(),
            names.into_iter(),
            |engine, name| or_error(name, self.try_kattis(engine, name, &files)),
            &mut keep,
        )?;
        engine.in_order(
            engine.threads(),
            of_polygon.into_iter(),
            |engine, test| or_error(&test.input, self.try_polygon(engine, test, &files)),
            &mut keep,
        )?;
        remarks.warnings.extend(self.suspicions(&mut Engine::new(), set)?);
        Ok(results)
    }

    /// Each answer must pass the answer validators. It should pass the checker too, and a sample's must.
    fn check_answers(
        &self,
        engine: &Engine,
        set: &TestSet,
        files: &BTreeMap<String, InputFile>,
        warnings: &mut Vec<String>,
    ) -> Outcome<Vec<TestResult>> {
        let Package { jury, metadata, .. } = self.package;
        let has_validators = !jury.answers.scripts.is_empty() || !jury.answers.programs.is_empty();
        let has_checker = !jury.checkers.is_empty() && metadata.are_answers_outputs();
        // For each test: a fault, and a warning.
        let work = |engine: &mut Engine, test: &TestEntry| {
            let Ok(Some(answer)) = set.answer(test) else { return Ok(None) };
            let name = self.package.test_name(test.input.path());
            let beside =
                |extension: &str| files.get(&format!("data/{name}.{extension}")).filter(|_| !metadata.is_dialogue());
            let is_shown = self.package.is_sample(&name) && beside("out").or(beside("ans.statement")).is_none();
            let mut ask = || {
                let mut fault = if has_validators { self.on_answer(engine, &test.input, answer)? } else { Ok(()) };
                let as_output = if has_checker { self.on_output(engine, &test.input, answer, answer)? } else { Ok(()) };
                if let Some(output) = beside("out").filter(|_| self.package.is_sample(&name)) {
                    fault = fault.and(self.on_output(engine, &test.input, output, answer)?);
                }
                Ok(if is_shown { (fault.and(as_output), Ok(())) } else { (fault, as_output) })
            };
            Ok(Some(match ask() {
                Ok((fault, doubt)) => (
                    fault.err().map(|reason| TestResult::new(answer.name(), Verdict::Invalid, AT_FAULT, reason)),
                    doubt.err(),
                ),
                Err(failure) => (Some(could_not(answer.name(), failure)), None),
            }))
        };
        let mut results = Vec::new();
        let mut doubts = Vec::new();
        let mut passed = 0;
        engine.in_order(
            engine.threads(),
            set.tests.iter(),
            work,
            |checked: Option<(Option<TestResult>, Option<String>)>| {
                let Some((fault, doubt)) = checked else { return Ok(()) };
                passed += usize::from(fault.is_none() && doubt.is_none());
                // A program that cannot be built fails in the same way on every test.
                results.extend(
                    fault.filter(|fault| results.last().is_none_or(|last: &TestResult| last.detail != fault.detail)),
                );
                doubts.extend(doubt);
                Ok(())
            },
        )?;
        warnings.extend(doubts.first().map(|first| {
            format!(
                "as an output, {} rejected, such as {first}",
                if doubts.len() == 1 { "1 answer is".to_owned() } else { format!("{} answers are", doubts.len()) }
            )
        }));
        let judges = [(has_validators, "the answer validators"), (has_checker, "the checker")];
        let judges =
            Vec::from_iter(judges.into_iter().filter_map(|(is_asked, name)| is_asked.then_some(name))).join(" and ");
        if !judges.is_empty() && passed > 0 {
            let name = self.package.tree.name.clone();
            results.push(TestResult::new(
                name,
                Verdict::AsExpected,
                0,
                format!("{} passed {judges}", counted(passed, "answer")),
            ));
        }
        Ok(results)
    }

    /// The result of a file that `judge` must accept, or must reject.
    fn expect(
        &self,
        file: &InputFile,
        must_pass: bool,
        opinion: Opinion,
        (judge, is_whole): (&str, bool),
    ) -> TestResult {
        let name = file.name();
        match (must_pass, opinion) {
            (true, Ok(())) => {
                TestResult::new(name, Verdict::AsExpected, 0, format!("accepted by {judge}, as it must be"))
            }
            (false, Err(_)) => {
                TestResult::new(name, Verdict::AsExpected, 0, format!("rejected by {judge}, as it must be"))
            }
            (true, Err(reason)) => {
                TestResult::new(name, Verdict::Mismatch, AT_FAULT, format!("{reason}; it must be accepted"))
            }
            (false, Ok(())) if is_whole => {
                let detail = format!("{name}: it must be rejected, and is accepted by {judge}");
                TestResult::new(name, Verdict::Mismatch, AT_FAULT, detail)
            }
            (false, Ok(())) => {
                TestResult::skipped(name, format!("it must be rejected, and one of {judge} could not be asked"))
            }
        }
    }

    fn companion<'f>(&self, files: &'f BTreeMap<String, InputFile>, name: &str) -> Outcome<&'f InputFile> {
        files.get(name).ok_or_else(|| self.package.tree.malformed(name, "this file of a test is missing"))
    }

    /// Tries a test in a folder such as `data/invalid_input`.
    fn try_kattis(&self, engine: &mut Engine, name: &str, files: &BTreeMap<String, InputFile>) -> Outcome<TestResult> {
        let Package { jury, metadata, .. } = self.package;
        let input = &files[name];
        let beside = |extension: &str| Path::new(name).with_extension(extension).to_string_lossy().into_owned();
        let kind = OwnTests::kind_of(name.split('/').nth(1).unwrap_or_default(), files.contains_key(&beside("ans")));
        let on_input = self.on_input(engine, input)?;
        if kind == "invalid_input" || on_input.is_err() {
            return Ok(self.expect(
                input,
                kind != "invalid_input",
                on_input,
                ("the input validators", jury.inputs.unusable.is_empty()),
            ));
        }
        let answer = || self.companion(files, &beside("ans"));
        match kind {
            "invalid_answer" => {
                let mut opinion = self.on_answer(engine, input, answer()?)?;
                if opinion.is_ok() && metadata.are_answers_outputs() {
                    opinion = self.on_output(engine, input, answer()?, answer()?)?;
                }
                Ok(self.expect(
                    answer()?,
                    false,
                    opinion,
                    ("the validators of answers", jury.answers.unusable.is_empty()),
                ))
            }
            "invalid_output" | "valid_output" if metadata.is_dialogue() => Ok(TestResult::skipped(
                input.name(),
                "an output of an interactive or multi-pass problem cannot be judged alone".to_owned(),
            )),
            "invalid_output" | "valid_output" => {
                let output = self.companion(files, &beside("out"))?;
                let opinion = self.on_output(engine, input, output, answer()?)?;
                Ok(self.expect(output, kind == "valid_output", opinion, ("the output validator", true)))
            }
            _ => Ok(TestResult::skipped(input.name(), "the format has no such folder of tests".to_owned())),
        }
    }

    fn try_polygon(
        &self,
        engine: &mut Engine,
        test: &SelfTest,
        files: &BTreeMap<String, InputFile>,
    ) -> Outcome<TestResult> {
        let input = &files[&test.input];
        let Some([output, answer]) = &test.compared else {
            let judge = ("the validators", self.package.jury.inputs.unusable.is_empty());
            return Ok(self.expect(input, test.must_pass, self.on_input(engine, input)?, judge));
        };
        let output = self.companion(files, output)?;
        let opinion = self.on_output(engine, input, output, self.companion(files, answer)?)?;
        Ok(self.expect(output, test.must_pass, opinion, ("the checker", true)))
    }
}
