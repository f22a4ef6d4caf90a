//! What one host did with the programs of one problem.

use std::sync::Arc;

use crate::judge::Verdict;
use crate::judge::package::Probe;
use crate::tools::loadtest::catalog::{JudgedProblem, Program};
use crate::tools::loadtest::judge::JudgeVerdict;
use crate::tools::loadtest::records::{Attempt, LoadRecords};
use crate::tools::statistics::grouped;

/// The submissions of one program that got one verdict, on one test.
pub struct Alike<'a> {
    pub program: &'a Program,
    /// That of the first.
    pub judgement: &'a JudgeVerdict,
    pub attempts: Vec<&'a Attempt>,
}

pub struct Evidence<'a> {
    pub problem: &'a Arc<JudgedProblem>,
    /// `None` stands for all verdicts that name no host.
    pub host: Option<&'a str>,
    pub groups: Vec<Alike<'a>>,
}

impl Alike<'_> {
    pub fn verdict(&self) -> Verdict {
        self.judgement.verdict
    }

    pub fn is_mismatch(&self) -> bool {
        !self.program.allows(self.verdict())
    }

    pub fn is_of(&self, program: &Program) -> bool {
        std::ptr::eq(self.program, program)
    }
}

impl<'a> Evidence<'a> {
    pub fn gather(records: &'a LoadRecords) -> Vec<Self> {
        let place =
            |attempt: &'a Attempt| ((Arc::as_ptr(&records.programs[attempt.program].problem), attempt.host()), attempt);
        let of_place = |((_, host), attempts): ((_, _), Vec<&'a Attempt>)| {
            let problem = &records.programs[attempts[0].program].problem;
            let kind = |attempt: &'a Attempt| {
                Some(((attempt.program, attempt.verdict(), attempt.judgement()?.failed_test), attempt))
            };
            let groups =
                grouped(attempts.into_iter().filter_map(kind)).into_iter().filter_map(|((program, ..), attempts)| {
                    Some(Alike { program: &records.programs[program], judgement: attempts[0].judgement()?, attempts })
                });
            Self { problem, host, groups: groups.collect() }
        };
        grouped(records.judged().map(place)).into_iter().map(of_place).collect()
    }

    pub fn of_program(&self, program: &Program) -> impl Iterator<Item = &Alike<'a>> {
        self.groups.iter().filter(move |group| group.is_of(program))
    }

    /// The groups of a probe, or with `None` those of the package's submissions.
    pub fn of_probe(&self, probe: Option<Probe>) -> impl Iterator<Item = &Alike<'a>> {
        self.groups.iter().filter(move |group| group.program.probe == probe)
    }

    /// Whether a probe, or with `None` each plain right program, wrongly got `verdict` each time that it was judged.
    pub fn always_got(&self, probe: Option<Probe>, verdict: Verdict) -> bool {
        let mut meant = self.of_probe(probe).filter(|group| group.program.must_pass()).peekable();
        meant.peek().is_some() && meant.all(|group| group.is_mismatch() && group.verdict() == verdict)
    }

    /// The fewest tests that the host was seen to hold.
    pub fn tests_held(&self) -> Option<usize> {
        let attempts = self.groups.iter().flat_map(|group| &group.attempts);
        attempts.filter_map(|attempt| attempt.judgement()?.tests).min()
    }

    /// `test 7 (secret/max)`. It has no name if the host holds other tests than the package.
    pub fn test_title(&self, number: usize) -> String {
        let list = match (&self.problem.test_lists[..], self.tests_held()) {
            ([only], None) => Some(only),
            (lists, held) => lists.iter().find(|list| Some(list.len()) == held),
        };
        let name = list.and_then(|list| list.get(number.checked_sub(1)?));
        name.map_or(format!("test {number}"), |name| format!("test {number} ({})", crate::host::printable(name)))
    }
}
