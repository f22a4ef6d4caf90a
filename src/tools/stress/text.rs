//! What a stress test came to, as text.

use std::ffi::OsString;
use std::path::Path;

use super::context::Stress;
use super::finding::{Finding, ShrinkOutcome};
use super::report::StressResult;
use super::search::Search;
use crate::engine::counted;
use crate::host::process::Rights;
use crate::host::{as_argument, printable, shell_words, shortened, size};
use crate::judge::CheckerProtocol;
use crate::judge::check::GivenProgram;
use crate::judge::{Limits, Report, Solution, words};

const SHORT_BYTES: usize = 600;
const SHORT_LINES: usize = 20;
const STDERR_LINES: usize = 10;

/// As it is typed on the command line.
fn value_name(value: impl clap::ValueEnum) -> OsString {
    value.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
}

fn indented<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    lines.map(|line| format!("\n    {}", shortened(&printable(line), 200))).collect()
}

/// A file's name, and its text if that is short.
fn section(title: &str, path: &Path, text: &[u8]) -> String {
    let shown = String::from_utf8_lossy(text);
    let body = match text.len() {
        0 => " is empty".to_owned(),
        len if len <= SHORT_BYTES && shown.lines().count() <= SHORT_LINES => format!(":{}", indented(shown.lines())),
        len => format!(" is too long to show: {}", size(len as u64)),
    };
    format!("{title} ({}){body}", printable(path))
}

impl StressResult<'_> {
    /// The shell command that repeats the failure. It uses `stonemill run` if a source must be built, named files laid
    /// out, or an interactor started.
    pub(super) fn repeat_command(&self, Finding { saved, .. }: &Finding) -> String {
        let Stress { solution: Solution { executable, files, .. }, limits, check, problem_argument, .. } = self.stress;
        let input = as_argument(&saved.input);
        if executable.source.is_none() && !files.any() && !check.is_dialogue() {
            return format!("{} < {}", shell_words(&executable.command), shell_words(&[input]));
        }
        let usual = Limits::of(check.problem);
        let limits = limits.as_stated(executable);
        let mut options: Vec<(&str, OsString)> = Vec::new();
        if limits.time != usual.time || self.stress.limit_note.is_some() {
            options.push(("--time-limit", limits.time.as_secs_f64().to_string().into()));
        }
        options.extend((limits.clock != usual.clock).then(|| ("--clock", value_name(limits.clock))));
        let memory = limits.memory.filter(|_| limits.memory != usual.memory);
        options.extend(memory.map(|own| ("--memory-limit", own.to_string().into())));
        options.extend(check.dialect.tolerance.map(|own| ("--tolerance", format!("{:e}", own.absolute).into())));
        let given = [
            (&check.checker, "--checker", "--checker-protocol"),
            (&check.interactor, "--interactor", "--interactor-protocol"),
        ];
        for (GivenProgram { executable, protocol }, option, protocol_option) in
            given.into_iter().filter_map(|(own, a, b)| Some((own.as_ref()?, a, b)))
        {
            let words = executable.given().iter().map(|word| word.to_string_lossy());
            let line =
                Vec::from_iter(words.map(|word| shlex::try_quote(&word).unwrap_or_default().into_owned())).join(" ");
            options.push((option, line.into()));
            options.extend((*protocol != CheckerProtocol::default()).then(|| (protocol_option, value_name(*protocol))));
        }
        options.extend(files.input.clone().map(|name| ("--input-file", name)));
        options.extend(files.output.clone().map(|name| ("--output-file", name)));
        if let Rights::Confined { writable } = &executable.rights {
            options.extend(writable.iter().map(|folder| ("--writable", folder.clone())));
        }
        options.push(match saved.expected {
            // The saved output would pass for an answer too.
            Some(_) => ("--suffix", ".ans".into()),
            None => ("-o", input.with_file_name("again").into()),
        });

        let mut words: Vec<OsString> =
            vec!["stonemill".into(), "run".into(), as_argument(problem_argument).into(), input.into()];
        words.extend(executable.is_sanitized.then(|| "--sanitize".into()));
        for (option, value) in options {
            match value.as_encoded_bytes() {
                [b'-', ..] => words.push([option.as_ref(), value.as_os_str()].join("=".as_ref())),
                _ => words.extend([option.into(), value]),
            }
        }
        words.extend((executable.rights == Rights::Unconfined).then(|| "--unconfined".into()));
        words.push("--".into());
        shell_words(&[&words[..], executable.given()].concat())
    }

    pub fn text(&self) -> String {
        let Report { verdict, remarks, .. } = self.report();
        let findings = match &self.finding {
            Some(finding) => self.failure(finding),
            None if self.search.planned_until.is_some() => format!("{verdict}: {}", self.totals()),
            None => {
                let (cause, remedy) = match self.stress.budget {
                    Some(_) => ("--budget", ""),
                    None => ("the usual time", " (--budget gives more)"),
                };
                format!(
                    "{verdict}: so far, but {cause} ended before all planned tests had run{remedy}; {}",
                    self.totals()
                )
            }
        };
        findings + &String::from_iter(remarks.lines().map(|line| format!("\n{line}")))
    }

    fn totals(&self) -> String {
        let Search { tests, cases, unchecked, refused, slowest, peak_memory, .. } = self.search;
        let [_, cpu, wall] = slowest.map(|time| time.as_secs_f64());
        let seed = self.stress.seed;
        // In a script, rows cannot be told from cases.
        let cases = cases.filter(|_| self.stress.check.problem.game.is_some());
        let tests = counted(tests, "test");
        let cases = cases.map(|cases| format!(", {}", counted(cases, "case"))).unwrap_or_default();
        let memory = size(peak_memory);
        let mut text =
            format!("{tests}{cases}, seed {seed}; slowest {wall:.3} s ({cpu:.3} s of CPU), peak memory {memory}");
        if unchecked > 0 {
            let tests = counted(unchecked, "test");
            text +=
                &format!("\nThe reference was too slow for {tests}: there only time, memory and crashes were checked.");
        }
        if refused > 0 && self.stress.check.problem.package().is_some() {
            text += &format!("\nThe package's validators refused {}.", counted(refused, "other test"));
        }
        text.extend(self.stress.limit_note.iter().map(|note| format!("\n{note}.")));
        text
    }

    /// `2 cases with 5 piles`, or `3 lines with 7 words`.
    fn measure(&self, input: &[u8]) -> String {
        let (parts, items) = match self.stress.check.problem.game.as_ref().map(|own| (own.cases(input), own.noun)) {
            Some((cases, noun)) => ((cases.len(), "case"), (cases.iter().map(Vec::len).sum(), noun)),
            None => ((input.split_inclusive(|&byte| byte == b'\n').count(), "line"), (words(input).count(), "word")),
        };
        [parts, items].map(|(count, noun)| counted(count, noun)).join(" with ")
    }

    fn failure(&self, finding: &Finding) -> String {
        let Finding { trial, saved, origin, .. } = finding;
        let found = self.measure(&finding.found_input);
        let left = self.measure(&trial.input);
        let shrinking = match finding.shrink_outcome {
            ShrinkOutcome::AsFound if self.stress.generator.is_some() => {
                ", the smallest failure that it gave".to_owned()
            }
            ShrinkOutcome::Minimal => format!(", and shrunk to {left}"),
            ShrinkOutcome::OutOfTime if trial.input != finding.found_input => {
                format!(", and shrunk to {left} when --shrink-budget ran out")
            }
            _ => ", and not shrunk".to_owned(),
        };
        let mut lines =
            vec![format!("{}: {}", trial.verdict, trial.detail), format!("Found in {origin} ({found}){shrinking}.")];
        lines.extend(saved.unshrunk.iter().map(|path| {
            format!("If that breaks a rule which only the generator knows, take its own test: {}", printable(path))
        }));
        if finding.is_legality_guessed {
            lines.push("That this test is legal is a guess: the package has no validator, so its rules were inferred from its tests.".to_owned());
        }
        if !finding.deterministic {
            lines.push("The program is not deterministic: run again on this input, it did something else.".to_owned());
        }
        lines.extend(finding.hint.iter().map(|hint| format!("Likely mistake: {}.", hint.advice)));
        lines.extend([String::new(), section("Input", &saved.input, &trial.input)]);
        lines.extend(saved.expected.iter().zip(&trial.expected).map(|(path, text)| section("Expected", path, text)));
        lines.push(section("Actual", &saved.actual, &trial.output));
        let stderr: Vec<&str> = trial.finished.stderr.lines().collect();
        if !stderr.is_empty() {
            let end = &stderr[stderr.len().saturating_sub(STDERR_LINES)..];
            lines.push(format!("End of its stderr:{}", indented(end.iter().copied())));
        }
        lines.extend(self.explanation(finding));
        lines.push(format!("\nRepeat it: {}\n{}", self.repeat_command(finding), self.totals()));
        lines.join("\n")
    }

    /// The explanation of the wrong case, or of the only case if that is small.
    fn explanation(&self, Finding { trial, .. }: &Finding) -> Option<String> {
        let game = self.stress.check.problem.game.as_ref()?;
        let cases = game.cases(&trial.input);
        let case = trial.wrong_word.or((cases.len() == 1 && cases[0].len() <= 12).then_some(0))?;
        let explanation = game.explain(cases.get(case)?).ok()?;
        Some(format!("Case {}:{}", case + 1, indented(explanation.lines())))
    }
}
