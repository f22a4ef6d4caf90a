//! Signs that a package is not what its authors meant: tests that are the same, and programs that accept junk.

use std::collections::HashMap;

use super::package::PackageChecks;
use crate::engine::{Engine, SplitMix64};
use crate::host::{Outcome, writing};
use crate::judge::sets::{TestEntry, TestSet};
use crate::judge::{InputFile, ScratchFolder, read_whole};

/// A longer test is not altered to try the validators with.
const LONGEST_ALTERED: u64 = 1 << 20;
/// Some outputs may be anything, so junk must be accepted on this many tests before that is reported.
const TRIED_TESTS: usize = 20;

/// Texts that are hardly ever an input or a right output, each with what a message calls it.
fn junk() -> [(&'static str, Vec<u8>); 3] {
    let random = |place| SplitMix64(7).at(place) as u8;
    let text = (0..200).map(|place| b'!' + random(place) % 94).chain([b'\n']);
    [("an empty file", Vec::new()), ("random bytes", (0..1000).map(random).collect()), ("random text", text.collect())]
}

fn listed(kinds: &[&str]) -> String {
    kinds.join("; ")
}

impl PackageChecks<'_> {
    /// A warning for each.
    pub(super) fn suspicions(&self, engine: &mut Engine, set: &TestSet) -> Outcome<Vec<String>> {
        let mut tests = Vec::from_iter(set.tests.iter().filter(|test| test.input.refusal().is_none()));
        let mut warnings = self.duplicates(&tests)?;
        tests.sort_by_key(|test| test.input.size());
        let scratch = ScratchFolder::new()?;
        let stand_in = |test: &InputFile, text: &[u8]| {
            let path = scratch.path("junk");
            std::fs::write(&path, text).map_err(writing(&path)).map(|()| test.copied_to(path))
        };
        warnings.extend(self.lenient_validators(engine, &tests, &stand_in)?);
        warnings.extend(self.lenient_checker(engine, set, &tests, &stand_in)?);
        Ok(warnings)
    }

    /// A test that is linked into another group is no duplicate.
    fn duplicates(&self, tests: &[&TestEntry]) -> Outcome<Vec<String>> {
        let mut sizes = HashMap::<_, usize>::new();
        tests.iter().for_each(|test| *sizes.entry(test.input.size()).or_default() += 1);
        let mut seen = HashMap::<_, Vec<&InputFile>>::new();
        let mut warnings = Vec::new();
        for input in tests.iter().map(|test| &test.input).filter(|input| sizes[&input.size()] > 1) {
            let setup = self.problem.setup(input.path())?;
            // One that cannot be read has been reported as a test.
            let Ok(key) = input.hashed(setup.files.key().with_all(&setup.arguments)) else { continue };
            let same = seen.entry(key.name()).or_default();
            let is_link =
                same.iter().any(|other| other.is_same_as(input) && other.path().parent() != input.path().parent());
            warnings.extend(
                same.first()
                    .filter(|_| !is_link)
                    .map(|first| format!("{} is the same test as {}", input.name(), first.name())),
            );
            same.push(input);
        }
        Ok(warnings)
    }

    fn lenient_validators(
        &self,
        engine: &mut Engine,
        tests: &[&TestEntry],
        stand_in: StandIn<'_>,
    ) -> Outcome<Option<String>> {
        let Some(test) = tests.first().map(|test| &test.input).filter(|_| self.package.jury.inputs.unusable.is_empty())
        else {
            return Ok(None);
        };
        let scratch = ScratchFolder::new()?;
        let plain =
            scratch.plain(test, "input", engine.pool()).ok().filter(|plain| plain.size() <= Some(LONGEST_ALTERED));
        let own = plain.map(|plain| read_whole(plain.on_disk().expect("it is plain"))).transpose()?;
        let mut texts = Vec::from(junk());
        if let Some(own) = own {
            texts.retain(|(_, text)| *text != own);
            texts.push(("a test with a word after its end", [&own[..], b"junk\n"].concat()));
            texts.extend(
                own.strip_suffix(b"\n").map(|start| ("a test with spaces at its end", [start, b"  \n"].concat())),
            );
        }
        let mut accepted = Vec::new();
        for (kind, text) in texts {
            accepted.extend(matches!(self.on_input(engine, &stand_in(test, &text)?), Ok(Ok(()))).then_some(kind));
        }
        Ok((!accepted.is_empty())
            .then(|| format!("{}: the input validators accept {}", self.problem.name, listed(&accepted))))
    }

    fn lenient_checker(
        &self,
        engine: &mut Engine,
        set: &TestSet,
        tests: &[&TestEntry],
        stand_in: StandIn<'_>,
    ) -> Outcome<Vec<String>> {
        if self.package.jury.checkers.is_empty() || self.package.metadata.is_dialogue() {
            return Ok(Vec::new());
        }
        let answered = tests.iter().filter_map(|test| Some((&test.input, set.answer(test).ok()??)));
        let answered = Vec::from_iter(answered.take(TRIED_TESTS));
        let mut accepted = Vec::new();
        let mut warnings = Vec::new();
        for (kind, text) in junk().into_iter().filter(|_| !answered.is_empty()) {
            let output = stand_in(&InputFile::new(kind.as_ref()), &text)?;
            let mut opinions = answered.iter().map(|(input, answer)| self.on_output(engine, input, &output, answer));
            match opinions.find(|opinion| !matches!(opinion, Ok(Ok(())))) {
                None => accepted.push(kind),
                Some(Err(failure)) if warnings.is_empty() => {
                    warnings.push(format!("{} (the output was {kind})", failure.message))
                }
                Some(_) => {}
            }
        }
        warnings.extend(
            (!accepted.is_empty())
                .then(|| format!("{}: as an output, the checker accepts {}", self.problem.name, listed(&accepted))),
        );
        Ok(warnings)
    }
}

/// Gives a file that has the name of a test, and so its settings, and another text.
type StandIn<'a> = &'a dyn Fn(&InputFile, &[u8]) -> Outcome<InputFile>;
