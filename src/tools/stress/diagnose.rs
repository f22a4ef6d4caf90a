//! Naming the mistake behind a failure, and only on evidence.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::edit::Renumbering;
use super::judge::{Judge, Trial};
use super::timing::Slowness;
use crate::engine::NamedTest;
use crate::games::game::{Game, Mistake, Symptom, Test};
use crate::host::process::Refusal;
use crate::host::{Outcome, printable, size};
use crate::judge::{Hint, Verdict, compare_words, words};

/// This many probes must fail, since one failure could be chance.
const ENOUGH_EVIDENCE: usize = 2;
/// The most cases that are tried alone.
const MOST_CASES: usize = 8;

pub struct Evidence<'a> {
    pub game: Option<&'a Game>,
    pub has_cases: bool,
    pub slowness: Option<&'a Slowness>,
    /// The test that failed first, and what happened on it.
    pub origin: &'a NamedTest,
    pub found: &'a Trial,
    pub smallest: &'a Trial,
}

fn hint(id: &'static str, advice: impl Into<String>) -> Option<Hint> {
    Some(Hint { id, advice: advice.into() })
}

impl Evidence<'_> {
    /// Tries each diagnosis in turn, starting with the game's own known mistakes.
    pub fn diagnose(&self, judge: &mut dyn Judge) -> Outcome<Option<Hint>> {
        let steps = [
            Self::known_mistake,
            Self::missing_output,
            Self::same_difference,
            Self::integer_limit,
            Self::leftover_state,
            Self::slowness,
        ];
        steps.into_iter().find_map(|step| step(self, judge).transpose()).transpose()
    }

    /// The mistake that explains the failure and all of its own probes.
    fn known_mistake(&self, judge: &mut dyn Judge) -> Outcome<Option<Hint>> {
        let Some(game) = self.game else { return Ok(None) };
        let test = game.cases(&self.smallest.input);
        let mut known = HashMap::from([(test.clone(), Some(self.smallest.clone()))]);
        for mistake in game.mistakes {
            if shows(mistake.symptom, &test, self.smallest) == Some(true)
                && probes_agree(judge, game, mistake, &mut known)?
            {
                return Ok(hint(mistake.id, mistake.advice));
            }
        }
        Ok(None)
    }

    fn missing_output(&self, _: &mut dyn Judge) -> Outcome<Option<Hint>> {
        let Some(Refusal::Write(name)) = &self.smallest.finished.refusal else { return Ok(None) };
        let remedy = "use standard input and output, or give --output-file";
        let advice = format!("it prints nothing, and tries to write the file {}: {remedy}", printable(name));
        Ok(hint("writes-a-file", advice).filter(|_| words(&self.smallest.output).next().is_none()))
    }

    /// A hint that fits both the first failure and the shrunk one. A hint that fits only the shrunk test could be
    /// chance.
    fn same_difference(&self, _: &mut dyn Judge) -> Outcome<Option<Hint>> {
        let [found, smallest] = [self.found, self.smallest].map(|trial| {
            compare_words(trial.expected.as_ref().filter(|_| trial.verdict == Verdict::WrongAnswer)?, &trial.output)
        });
        Ok(smallest.filter(|smallest| found.is_some_and(|found| found.id == smallest.id)))
    }

    /// Detects that shrinking stopped at the first answer that a 32-bit or 64-bit integer cannot hold.
    fn integer_limit(&self, _: &mut dyn Judge) -> Outcome<Option<Hint>> {
        let Trial { expected, wrong_word, .. } = self.smallest;
        let right = expected.as_ref().zip(*wrong_word).and_then(|(expected, place)| words(expected).nth(place));
        let right = right.and_then(|right| str::from_utf8(right).ok()?.parse::<i128>().ok());
        let mut widths = [(32, "overflow-32"), (64, "overflow-64")].into_iter();
        let width = widths.find(|(bits, _)| [1 << (bits - 1), -(1 << (bits - 1)) - 1].map(Some).contains(&right));
        Ok(width.filter(|_| self.smallest.input != self.found.input).and_then(|(bits, id)| {
            let cause = format!("a {bits}-bit integer overflows");
            hint(id, format!("it fails from the first answer on that {bits} bits cannot hold: {cause}"))
        }))
    }

    fn leftover_state(&self, judge: &mut dyn Judge) -> Outcome<Option<Hint>> {
        let Trial { input, verdict: Verdict::WrongAnswer, expected: Some(expected), output, .. } = self.smallest else {
            return Ok(None);
        };
        let Some(test) = judge.outlined(input.clone()).filter(|_| self.has_cases) else { return Ok(None) };
        let cases = test.outline.dimensions.first().map_or(0, |cases| cases.len);
        if !(2..=MOST_CASES).contains(&cases) || words(output).count() < cases {
            return Ok(None);
        }
        let mut answers = Vec::new();
        for case in 0..cases {
            let later = test.removal(0, case + 1..cases, Renumbering::Clamp).map(|later| test.spliced(later));
            let start = later.and_then(|text| judge.outlined(text));
            let alone = start.and_then(|start| Some(start.spliced(start.removal(0, 0..case, Renumbering::Clamp)?)));
            match alone.map(|text| judge.run(text)).transpose()?.flatten() {
                Some(Trial { verdict: Verdict::Accepted, expected: Some(answer), .. }) => answers.push(answer),
                _ => return Ok(None),
            }
        }
        // Rows are cases only if each has its own answer. That may be numbered, as in `Case #2:`.
        let plain = |word: &&[u8]| !word.ends_with(b":");
        let are_cases = answers.iter().flat_map(|answer| words(answer)).filter(plain).eq(words(expected).filter(plain));
        let advice = "right alone, wrong after another case: something is left over from one case to the next";
        Ok(hint("leftover-state", advice).filter(|_| are_cases))
    }

    fn slowness(&self, _: &mut dyn Judge) -> Outcome<Option<Hint>> {
        let (points, power) = match self.slowness {
            Some(Slowness::Size { points, power: Some(power @ 2..) }) => (points, *power),
            Some(Slowness::Values(time)) => {
                let purpose = self.origin.kills.map(|kills| format!(" ({kills})")).unwrap_or_default();
                let fault = format!("it is slow only on a killer input, {}{purpose}", self.origin.name);
                let seconds = time.as_secs_f64();
                return Ok(hint("killer-input", format!("{fault}: as many random values take {seconds:.2} s")));
            }
            _ => return Ok(None),
        };
        let times = points.iter().map(|&(len, time)| format!("{:.3} s on {}", time.as_secs_f64(), size(len as u64)));
        let times = Vec::from_iter(times);
        let growth = ["square", "cube", "fourth power"][power as usize - 2];
        let measured = format!("the time grows with the {growth} of the size ({})", times.join(", "));
        let mut mistakes = self.game.into_iter().flat_map(|game| game.mistakes);
        Ok(match mistakes.find(|mistake| power == 2 && matches!(mistake.symptom, Symptom::Quadratic)) {
            Some(mistake) => hint(mistake.id, format!("{measured}: {}", mistake.advice)),
            None => hint("steep-growth", measured),
        })
    }
}

fn probes_agree(
    judge: &mut dyn Judge,
    game: &Game,
    mistake: &Mistake,
    known: &mut HashMap<Test, Option<Trial>>,
) -> Outcome<bool> {
    let mut telling = 0;
    for probe in (mistake.probes)() {
        let trial = match known.entry(probe.clone()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(judge.run(game.text(&probe))?),
        };
        match trial.as_ref().and_then(|trial| shows(mistake.symptom, &probe, trial)) {
            Some(shown) => telling += usize::from(shown),
            None => return Ok(false),
        }
    }
    Ok(telling >= ENOUGH_EVIDENCE)
}

/// Whether the trial of `test` failed as `symptom` predicts. `None` if the trial contradicts the symptom.
fn shows(symptom: Symptom, test: &[Vec<u64>], trial: &Trial) -> Option<bool> {
    let failed = trial.verdict != Verdict::Accepted;
    let as_predicted = |predicted: bool, happened: bool| (predicted == happened).then_some(happened);
    match symptom {
        Symptom::Prints(could_print) => {
            let [expected, output] =
                [trial.expected.as_ref()?, &trial.output].map(|text| String::from_utf8_lossy(text));
            let found: Vec<&str> = output.split_ascii_whitespace().collect();
            let answered =
                matches!(trial.verdict, Verdict::Accepted | Verdict::WrongAnswer) && found.len() == test.len();
            let mut cases = test.iter().zip(expected.split_ascii_whitespace()).zip(found);
            (answered && cases.all(|((piles, right), found)| could_print(piles, right, found))).then_some(failed)
        }
        Symptom::FailsOn(_) if failed && !matches!(trial.verdict, Verdict::WrongAnswer | Verdict::RuntimeError) => None,
        Symptom::FailsOn(predicts) => as_predicted(predicts(test), failed),
        Symptom::SlowOn(predicts) => as_predicted(predicts(test), trial.verdict == Verdict::TimeLimit),
        Symptom::Quadratic => None,
    }
}
