//! Writing a package for DMOJ, for oj, or as a flat zip. The first two call its output validator through an adapter.

use serde_json::{Value, json};

use super::batches::Batch;
use super::conversion::{Conversion, Scoring, plain_name};
use crate::games::game::assets;
use crate::host::{Failure, Outcome};
use crate::judge::RunLimits;
use crate::judge::check::Dialect;
use crate::judge::package::scoring::Aggregation;
use crate::judge::package::{DMOJ_SETTINGS, MANIFEST, Manifest, SAMPLE, SECRET, to_yaml};
use crate::tools::export::draft::Format;
use crate::tools::export::oj::write_limits;

/// The line of `adapters/oj.sh` that the output validator's flags replace.
const PLACE_FOR_FLAGS: &str = "set --\n";
const DMOJ_ADAPTER: &str = "kattis.py";

impl Conversion<'_> {
    pub fn write_other(&mut self) -> Outcome {
        let format = self.request.format;
        let names = &self.tests.names;
        let flags = names.iter().map(|name| self.output_flags(name)).collect::<Outcome<Vec<_>>>()?;
        let batches = self.batches(|batches| match batches.iter().find(|batch| batch.points.is_none()) {
            Some(_) => Err("tests that have no highest score".to_owned()),
            None => Ok(()),
        })?;

        let digits = names.len().to_string().len().max(3);
        let mut stems = Vec::<String>::new();
        let mut largest_answer = 0;
        let mut has_letters = vec![false; names.len()];
        for (place, name) in names.iter().enumerate() {
            let own = format!("{place:0digits$}-{}", plain_name(name.rsplit('/').next().unwrap_or_default()));
            let twin = self.tests.twins[place];
            let stem = match format {
                Format::Dmoj if twin < place => {
                    stems.push(stems[twin].clone());
                    continue;
                }
                Format::Dmoj => format!("tests/{own}"),
                Format::Oj => format!("test/{own}"),
                _ => (place + 1).to_string(),
            };
            let mut bytes = 0;
            self.copy_test(place, [&format!("{stem}.in"), &format!("{stem}.out")], |text| {
                bytes += text.len() as u64;
                has_letters[place] |= text.iter().any(u8::is_ascii_alphabetic);
            })?;
            largest_answer = largest_answer.max(bytes);
            stems.push(stem);
        }
        match format {
            Format::Flat => self.refuse_lenient_comparison(&flags, &has_letters)?,
            Format::Oj if flags.iter().any(|own| *own != flags[0]) => {
                return Err(self.cannot_express("flags of the output validator that differ between tests"));
            }
            Format::Oj => {
                let quoted = shlex::try_join(flags[0].iter().map(String::as_str)).map_err(Failure::unable)?;
                self.archive.add(
                    "judge",
                    assets::text("adapters/oj.sh").replace(PLACE_FOR_FLAGS, &format!("set -- {quoted}\n")),
                )?;
            }
            _ => {}
        }
        let limits = self.limits(largest_answer)?;
        if format == Format::Dmoj {
            self.describe_for_dmoj(batches, &stems, &flags, limits)?;
        }
        self.write_output_validators()?;
        self.write_validators("input_validators", &self.package.jury.inputs)?;
        self.write_statements()?;
        write_limits(limits, self.archive)?;
        let programs = self.file_submissions(Scoring::None)?;
        let manifest = serde_json::to_string_pretty(&Manifest::new(limits, &programs)).map_err(Failure::unable)?;
        self.archive.add(MANIFEST, manifest + "\n")
    }

    /// A flat zip's judge compares the text as it is.
    fn refuse_lenient_comparison(&mut self, flags: &[Vec<String>], has_letters: &[bool]) -> Outcome {
        let dialects = flags.iter().map(|flags| Dialect::kattis(flags)).collect::<Outcome<Vec<_>>>()?;
        if dialects.iter().any(|dialect| dialect.tolerance.is_some()) {
            return Err(self.cannot_express("a tolerance for numbers"));
        }
        let ignores_case =
            dialects.iter().zip(has_letters).any(|(dialect, has_letters)| dialect.ignore_case && *has_letters);
        if ignores_case { self.lose("that letter case does not matter") } else { Ok(()) }
    }

    fn describe_for_dmoj(
        &mut self,
        batches: Option<Vec<Batch>>,
        stems: &[String],
        flags: &[Vec<String>],
        limits: RunLimits,
    ) -> Outcome {
        let is_scored = batches.is_some();
        let batches = batches.unwrap_or_else(|| {
            let (samples, secret) =
                (0..stems.len()).partition(|&place| self.package.is_sample(&self.tests.names[place]));
            let batch = |name: &str, tests: Vec<usize>, points, required: &[&str]| Batch {
                name: name.to_owned(),
                tests,
                aggregation: Aggregation::PassFail,
                points: Some(points),
                required: required.iter().map(|name| (*name).to_owned()).collect(),
            };
            let mut all = vec![batch(SAMPLE, samples, 0.0, &[]), batch(SECRET, secret, 100.0, &[SAMPLE])];
            all.retain(|batch| !batch.tests.is_empty());
            all
        });
        let mut cases = Vec::new();
        // DMOJ numbers its batches from 1. Each is listed with the name of ours that it is a part of.
        let mut numbered = Vec::<&String>::new();
        for batch in &batches {
            let points = batch.points.unwrap_or(0.0);
            let is_whole = batch.aggregation == Aggregation::PassFail;
            let worth = if is_scored { self.worth(batch.points, batch.aggregation) } else { Vec::new() };
            let case = |&place: &usize| {
                let arguments = json!({ "flags": ([&flags[place][..], &worth].concat()), "has_scores": !is_whole });
                let stem = &stems[place];
                json!({ "in": format!("{stem}.in"), "out": format!("{stem}.out"), "checker": { "name": DMOJ_ADAPTER, "args": arguments } })
            };
            let required = Vec::from_iter(
                (1..).zip(&numbered).filter(|(_, name)| batch.required.contains(name)).map(|(number, _)| number),
            );
            for tests in batch.tests.chunks(if batch.aggregation == Aggregation::Sum { 1 } else { batch.tests.len() }) {
                cases.push(json!({ "points": points, "dependencies": required, "batched": Value::from_iter(tests.iter().map(case)) }));
                numbered.push(&batch.name);
            }
        }
        let grader = self.package.metadata.is_interactive.then_some(DMOJ_ADAPTER);
        let settings = json!({ "test_cases": cases, "output_limit_length": limits.output_mib << 20, "custom_judge": grader, "binary_data": true });
        self.archive.add(DMOJ_ADAPTER, assets::text("adapters/kattis.py"))?;
        self.archive.add(DMOJ_SETTINGS, to_yaml(&settings)?)
    }
}
