//! Naming the mistake behind a failure, from how the program does on telling inputs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::judge::{Judge, Trial};
use crate::host::failure::Outcome;
use crate::problems::definition::{Mistake, Symptom, Test};
use crate::tools::runner::Verdict;

/// One wrong probe could be chance.
const TELLING: usize = 2;

#[derive(Debug, Clone, Copy)]
pub struct Diagnosis {
    pub id: &'static str,
    pub advice: &'static str,
}

const LEFTOVER_STATE: Diagnosis = Diagnosis {
    id: "leftover-state",
    advice: "right alone, wrong after another case: something is left over from one case to the next",
};

/// The mistake that explains `failure` and all of its own probes, if one does.
pub fn diagnose(judge: &mut dyn Judge, mistakes: &[Mistake], failure: &Trial) -> Outcome<Option<Diagnosis>> {
    let mut known = HashMap::from([(failure.test.clone(), failure.clone())]);
    for mistake in mistakes {
        if shows(mistake.symptom, failure) == Some(true) && probes_agree(judge, mistake, &mut known)? {
            return Ok(Some(Diagnosis { id: mistake.id, advice: mistake.advice }));
        }
    }
    // This comes last, because a known mistake can also spoil later cases, as a failed read does.
    let answered_all = String::from_utf8_lossy(&failure.output).split_ascii_whitespace().count() == failure.test.len();
    let Some(case @ 1..) = failure.wrong_case.filter(|_| answered_all) else { return Ok(None) };
    Ok((judge.run(vec![failure.test[case].clone()])?.verdict == Verdict::Accepted).then_some(LEFTOVER_STATE))
}

fn probes_agree(judge: &mut dyn Judge, mistake: &Mistake, known: &mut HashMap<Test, Trial>) -> Outcome<bool> {
    let mut telling = 0;
    for probe in (mistake.probes)() {
        let trial = match known.entry(probe) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let trial = judge.run(entry.key().clone())?;
                entry.insert(trial)
            }
        };
        match shows(mistake.symptom, trial) {
            Some(shown) => telling += usize::from(shown),
            None => return Ok(false),
        }
    }
    Ok(telling >= TELLING)
}

/// Whether the trial went wrong in the way of `symptom`. `None` if it contradicts the symptom.
fn shows(symptom: Symptom, trial: &Trial) -> Option<bool> {
    let failed = trial.verdict != Verdict::Accepted;
    let as_predicted = |predicted: bool, happened: bool| (predicted == happened).then_some(happened);
    match symptom {
        Symptom::Prints(could_print) => {
            let (expected, output) = (String::from_utf8_lossy(&trial.expected), String::from_utf8_lossy(&trial.output));
            let found: Vec<&str> = output.split_ascii_whitespace().collect();
            let answered =
                matches!(trial.verdict, Verdict::Accepted | Verdict::WrongAnswer) && found.len() == trial.test.len();
            let mut cases = trial.test.iter().zip(expected.lines()).zip(found);
            (answered && cases.all(|((piles, right), found)| could_print(piles, right, found))).then_some(failed)
        }
        Symptom::FailsOn(_) if failed && !matches!(trial.verdict, Verdict::WrongAnswer | Verdict::RuntimeError) => None,
        Symptom::FailsOn(predicts) => as_predicted(predicts(&trial.test), failed),
        Symptom::SlowOn(predicts) => as_predicted(predicts(&trial.test), trial.verdict == Verdict::TimeLimit),
    }
}
