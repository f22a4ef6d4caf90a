//! Writing a package's tests and their settings in the Kattis format.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde_json::{Value, json};

use super::batches::Batch;
use super::conversion::{Conversion, Scoring, plain_name};
use crate::engine::input::Decoding;
use crate::host::Outcome;
use crate::judge::Sources;
use crate::judge::package::scoring::{Aggregation, GroupRule};
use crate::judge::package::{GroupSettings, OwnTests, SAMPLE, SECRET, TestRecipe, Version, read_files, to_yaml, words};
use crate::judge::sets::make_tests;
use crate::tools::export::draft::Format;
use crate::tools::export::kattis::{graded, summing_groups};

/// A test in the new package.
struct Placed {
    place: usize,
    /// Its path without an extension, such as `data/secret/01`.
    stem: String,
    /// The flags that tell the adapter of a testlib checker what the test is worth.
    worth: Vec<String>,
}

/// The settings of each folder, by its path.
type Folders = BTreeMap<String, GroupSettings>;

fn folder_of(stem: &str) -> &str {
    stem.rsplit_once('/').map_or("", |(folder, _)| folder)
}

impl Conversion<'_> {
    pub fn write_kattis(&mut self) -> Outcome {
        let package = self.package;
        let format = self.request.format;
        let mut folders = Folders::new();
        let is_same = format == Format::Kattis && package.polygon.is_none() && package.has_graders()?;
        let (scoring, placed) = match if is_same { None } else { self.legacy_batches()? } {
            Some(batches) => (Scoring::Batches, self.place_batches(&batches, &mut folders)),
            None if is_same => {
                self.keep_graders(&mut folders)?;
                (if package.metadata.is_scored { Scoring::Same } else { Scoring::None }, self.place_as_they_are())
            }
            None => (Scoring::None, self.place_as_they_are()),
        };
        let largest_answer = self.write_tests(&placed)?;
        let mut common_flags = Vec::new();
        if format == Format::Bapc {
            self.write_own_settings(&placed)?;
            self.write_self_tests()?;
        } else {
            common_flags = self.add_folders_flags(&placed, &mut folders)?;
        }
        for (folder, settings) in &folders {
            let text = to_yaml(settings)?;
            if text.trim() != "{}" {
                self.archive.add(&format!("{folder}/{}", Version::Legacy.group_file()), text)?;
            }
        }

        self.write_validators("input_validators", &package.jury.inputs)?;
        let has_validator = self.write_output_validators()?;
        if format == Format::Bapc {
            self.write_validators("answer_validators", &package.jury.answers)?;
            // BAPCtools wants one wherever the answers are outputs.
            if package.jury.answers.paths().next().is_none() && package.metadata.are_answers_outputs() {
                self.write_known_answers()?;
            }
            self.copy_folder("solution", "solution")?;
        }
        if package.tree.path("include").is_dir() {
            let files = read_files(&package.tree, &package.metadata, "include")?;
            self.archive.add_all("include", &Sources { files, ..Sources::default() })?;
        }
        self.copy_folder("attachments", "attachments")?;
        self.file_submissions(scoring)?;
        self.write_metadata(scoring, has_validator, &common_flags, largest_answer)
    }

    /// The legacy format has no dependencies, so a batch gets the tests of those that it requires.
    fn legacy_batches(&mut self) -> Outcome<Option<Vec<Batch>>> {
        let has_bounded_scores = self.has_checker_scores() && self.package.polygon.is_none();
        let batches = self.batches(|batches| {
            if let Some(batch) =
                batches.iter().find(|batch| !batch.required.is_empty() && batch.aggregation != Aggregation::PassFail)
            {
                return Err(format!("{}, which requires another group and is not pass-fail", batch.name));
            }
            let is_bounded = |batch: &Batch| batch.name != SAMPLE && batch.points.is_some();
            if has_bounded_scores && batches.iter().any(is_bounded) {
                Err("a checker that may give a part of a test's points".to_owned())
            } else {
                Ok(())
            }
        })?;
        Ok(batches.map(|mut batches| {
            for later in 0..batches.len() {
                let (earlier, rest) = batches.split_at_mut(later);
                let required = earlier.iter().filter(|batch| rest[0].required.contains(&batch.name));
                let tests = indexmap::IndexSet::<_>::from_iter(
                    required.flat_map(|batch| &batch.tests).chain(&rest[0].tests).copied(),
                );
                rest[0].tests = tests.into_iter().collect();
            }
            batches
        }))
    }

    /// The name that a test has within its folder. Polygon's get a number, in case their patterns do not sort.
    fn own_name(&self, place: usize) -> String {
        let digits = self.tests.names.len().to_string().len().max(2);
        let name = self.tests.names[place].rsplit('/').next().unwrap_or_default();
        if self.package.polygon.is_some() { format!("{:0digits$}", place + 1) } else { plain_name(name) }
    }

    fn place_as_they_are(&self) -> Vec<Placed> {
        let stem =
            |place: usize, name: &String| match self.package.polygon.as_ref().and_then(|polygon| polygon.test(name)) {
                Some(test) if test.is_sample => format!("data/{SAMPLE}/{}", self.own_name(place)),
                // The validator gets a group's name as a flag, and in the legacy format a folder's tests share their flags.
                Some(test) if !test.group.is_empty() => {
                    format!("data/{SECRET}/group{}/{}", plain_name(&test.group), self.own_name(place))
                }
                Some(_) => format!("data/{SECRET}/{}", self.own_name(place)),
                None => format!("data/{}", Vec::from_iter(name.split('/').map(plain_name)).join("/")),
            };
        self.tests
            .names
            .iter()
            .enumerate()
            .map(|(place, name)| Placed { place, stem: stem(place, name), worth: Vec::new() })
            .collect()
    }

    fn place_batches(&self, batches: &[Batch], folders: &mut Folders) -> Vec<Placed> {
        let is_sample = |place: &usize| self.package.is_sample(&self.tests.names[*place]);
        let sample = |place| Placed {
            place,
            stem: format!("data/{SAMPLE}/{}", self.own_name(place)),
            worth: self.worth(None, Aggregation::PassFail),
        };
        let mut placed = Vec::from_iter((0..self.tests.names.len()).filter(is_sample).map(sample));
        let has_samples = !placed.is_empty();
        let scored = batches.iter().filter(|batch| batch.most() != Some(0.0) || !batch.tests.iter().all(is_sample));
        let mut total = 0.0;
        for (batch, number) in scored.zip(1..) {
            let digits = batches.len().to_string().len();
            let own =
                batch.name.strip_prefix("secret/").map_or_else(|| format!("subtask{number:0digits$}"), plain_name);
            let folder = format!("data/{SECRET}/{own}");
            let most = batch.most().unwrap_or(f64::INFINITY);
            total += most;
            let settings = match batch.aggregation {
                Aggregation::Sum => graded("continue", most, "first_error accept_if_any_accepted"),
                _ => graded("break", most, "min"),
            };
            folders.insert(folder.clone(), GroupSettings { accept_score: json!(batch.points), ..settings });
            // Tests of several folders may have one name, and must keep their order.
            let digits = batch.tests.len().to_string().len();
            placed.extend(batch.tests.iter().zip(1..).map(|(&place, number)| Placed {
                place,
                stem: format!("{folder}/{number:0digits$}-{}", self.own_name(place)),
                worth: self.worth(batch.points, batch.aggregation),
            }));
        }
        let groups = summing_groups(total).into_iter().filter(|(folder, _)| has_samples || !folder.ends_with(SAMPLE));
        folders.extend(groups.map(|(folder, settings)| (folder.to_owned(), settings)));
        placed
    }

    /// Writes out the rule of each group, with nothing left to be inherited.
    fn keep_graders(&mut self, folders: &mut Folders) -> Outcome {
        for group in self.tests.root.all() {
            let GroupRule::Grader(grader) = &group.rule else { continue };
            let mut settings = GroupSettings {
                on_reject: json!(if grader.stops_at_failure { "break" } else { "continue" }),
                ..Default::default()
            };
            if self.package.metadata.is_scored {
                settings.grading = json!(if grader.is_custom { "custom" } else { "default" });
                settings.grader_flags = json!(
                    grader
                        .flags
                        .iter()
                        .filter(|flag| group.name.is_empty() || *flag != "ignore_sample")
                        .cloned()
                        .collect::<Vec<_>>()
                        .join(" ")
                );
                settings.range = json!(format!("{} {}", grader.range.start(), grader.range.end()));
                (settings.accept_score, settings.reject_score) =
                    (json!(grader.accept_score), json!(grader.reject_score));
            } else if grader.stops_at_failure && folders.is_empty() {
                continue;
            }
            let folder =
                Vec::from_iter(["data"].into_iter().chain(group.name.split_terminator('/')).map(plain_name)).join("/");
            folders.insert(folder, settings);
        }
        self.package.jury.grader.iter().try_for_each(|grader| self.archive.add_all("graders/grader", &grader.sources))
    }

    /// A test that is in several groups is written once, and then linked. Returns the size of the largest answer.
    fn write_tests(&mut self, placed: &[Placed]) -> Outcome<u64> {
        let mut first = HashMap::<usize, &str>::new();
        let mut largest = 0;
        for Placed { place, stem, .. } in placed {
            let [input, answer] = ["in", "ans"].map(|extension| format!("{stem}.{extension}"));
            let original = *first.entry(self.tests.twins[*place]).or_insert(stem);
            let is_linked = original != stem
                && self.archive.link(&input, &format!("{original}.in"))?
                && self.archive.link(&answer, &format!("{original}.ans"))?;
            if !is_linked {
                let mut bytes = 0;
                self.copy_test(*place, [&input, &answer], |text| bytes += text.len() as u64)?;
                largest = largest.max(bytes);
            }
            let own = format!("data/{}", self.tests.names[*place]);
            let is_kept = |extension: &&str| {
                if self.request.format == Format::Bapc { *extension != "yaml" } else { *extension == "interaction" }
            };
            for extension in Vec::from_iter(TestRecipe::EXTENSIONS[2..].iter().copied().filter(is_kept)) {
                if let Some(file) =
                    self.files.get(&format!("{own}.{extension}")).filter(|_| Path::new(stem).starts_with("data/sample"))
                {
                    self.archive.copy(&format!("{stem}.{extension}"), file, Decoding::NONE, |_| ())?;
                }
            }
            if self.request.format == Format::Bapc && Path::new(stem).starts_with("data/sample") {
                self.write_dialogues_sample(*place, &own, stem)?;
            }
            self.copy_folder(&format!("{own}.files"), &format!("{stem}.files"))?;
        }
        Ok(largest)
    }

    /// A dialogue's test is for the jury's program, so BAPCtools wants to be told what a sample shows to contestants.
    fn write_dialogues_sample(&mut self, place: usize, own: &str, stem: &str) -> Outcome {
        let has = |extension: &str| self.files.contains_key(&format!("{own}.{extension}"));
        let is_told = ["in.download", "ans.download", "in.statement", "ans.statement", "out"].into_iter().any(has);
        if is_told || !self.package.metadata.is_dialogue() {
            return Ok(());
        }
        let uses = if has("interaction") { &["download"][..] } else { &["download", "statement"] };
        uses.iter().try_for_each(|kind| {
            self.copy_test(place, [&format!("{stem}.in.{kind}"), &format!("{stem}.ans.{kind}")], |_| ())
        })
    }

    /// The flags of the input validators that are programs: a list if all get the same, and otherwise a list for each.
    fn input_flags(&self, name: &str) -> Outcome<Value> {
        let programs = self.package.jury.inputs.programs.iter().map(|program| program.place.name());
        let own = |program: &str| {
            Ok((
                Path::new(program).with_extension("").display().to_string(),
                json!(self.package.input_flags(name, program)?),
            ))
        };
        let each = programs.map(own).collect::<Outcome<Vec<_>>>()?;
        // BAPCtools' scripts take no flags.
        let is_common = each.iter().all(|(_, flags)| *flags == each[0].1)
            && (self.request.format != Format::Bapc || self.package.jury.inputs.scripts.is_empty());
        let each = each.into_iter().filter(|(_, flags)| *flags != json!([]));
        Ok(if is_common {
            each.map(|(_, flags)| flags).next()
        } else {
            Some(Value::from_iter(each)).filter(|all| *all != json!({}))
        }
        .unwrap_or_default())
    }

    fn own_settings(&self, name: &str) -> Outcome<String> {
        let list = |words: Vec<String>| json!(Some(words).filter(|words| !words.is_empty()));
        let settings = GroupSettings {
            args: list(self.package.setup_at(name)?.arguments),
            input_validator_args: self.input_flags(name)?,
            answer_validator_args: list(self.package.answer_flags(name, "")?),
            output_validator_args: list(self.output_flags(name)?),
            ..GroupSettings::default()
        };
        to_yaml(&settings).map(|text| if text.trim() == "{}" { String::new() } else { text })
    }

    /// In 2025-09, settings that all tests share stand once for `sample` and `secret`, and others beside each test.
    fn write_own_settings(&mut self, placed: &[Placed]) -> Outcome {
        let texts =
            placed.iter().map(|test| self.own_settings(&self.tests.names[test.place])).collect::<Outcome<Vec<_>>>()?;
        let is_shared = texts.iter().all(|text| *text == texts[0]);
        let file = |test: &Placed| match test.stem.split('/').nth(1).filter(|_| is_shared) {
            Some(group) => format!("data/{group}/{}", Version::September2025.group_file()),
            None => format!("{}.yaml", test.stem),
        };
        let files = BTreeMap::from_iter(placed.iter().map(file).zip(texts).filter(|(_, text)| !text.is_empty()));
        files.iter().try_for_each(|(file, text)| self.archive.add(file, text))
    }

    /// The tests of the validators, such as those in `data/invalid_input`.
    fn write_self_tests(&mut self) -> Outcome {
        let is_own =
            |path: &str| path.split('/').nth(1).is_some_and(OwnTests::is_for_validators) && path.starts_with("data/");
        make_tests(self.request.problem, &|test| is_own(&test.input), self.monitor)?;
        let files = self.package.tree.files_by_name();
        for stem in files.keys().filter(|path| is_own(path)).filter_map(|path| path.strip_suffix(".in")) {
            let file = |extension: &str| files.get(&format!("{stem}.{extension}"));
            let (folder, rest) = stem["data/".len()..].split_once('/').unwrap_or_default();
            let new = format!("data/{}/{rest}", OwnTests::kind_of(folder, file("ans").is_some()));
            for (extension, own) in
                ["in", "ans", "out"].into_iter().filter_map(|extension| Some((extension, file(extension)?)))
            {
                self.archive.copy(&format!("{new}.{extension}"), own, Decoding::NONE, |_| ())?;
            }
            let settings = Some(self.own_settings(&stem["data/".len()..])?).filter(|text| !text.is_empty());
            settings.map_or(Ok(()), |text| self.archive.add(&format!("{new}.yaml"), text))?;
        }
        Ok(())
    }

    /// In the legacy format a folder's tests share their flags. Returns those of the output validator that all tests have.
    fn add_folders_flags(&mut self, placed: &[Placed], folders: &mut Folders) -> Outcome<Vec<String>> {
        let mut inputs = BTreeMap::<&str, Vec<Value>>::new();
        let mut outputs = BTreeMap::<&str, Vec<String>>::new();
        for Placed { place, stem, worth } in placed {
            let name = &self.tests.names[*place];
            inputs.entry(folder_of(stem)).or_default().push(self.input_flags(name)?);
            let flags = [self.output_flags(name)?, worth.clone()].concat();
            if flags.iter().any(|flag| flag.is_empty() || flag.contains(char::is_whitespace)) {
                return Err(self.cannot_express("a flag of the output validator that is empty or has a space"));
            } else if *outputs.entry(folder_of(stem)).or_insert(flags.clone()) != flags {
                return Err(self
                    .cannot_express(&format!("flags of the output validator that differ within {}", folder_of(stem))));
            }
        }
        let has_input_flags = inputs.values().flatten().any(|flags| !flags.is_null());
        for (folder, all) in inputs.into_iter().filter(|_| has_input_flags) {
            // A test that a subtask takes from an easier one keeps the subtask's own limits too.
            let own = all.last().expect("it has a test");
            let is_borrowed = folders.get(folder).is_some_and(|settings| settings.on_reject == "break")
                || folder.ends_with(SAMPLE) && self.package.polygon.is_some();
            let words = words(own);
            let is_plain =
                !own.is_object() && words.iter().all(|word| !word.is_empty() && !word.contains(char::is_whitespace));
            if is_plain && (is_borrowed || all.iter().all(|flags| flags == own)) {
                folders.entry(folder.to_owned()).or_default().input_validator_flags = json!(words.join(" "));
            } else {
                self.lose(&format!("the flags of the input validators in {folder}"))?;
            }
        }
        let first = outputs.values().next().cloned().unwrap_or_default();
        if outputs.values().all(|flags| *flags == first) {
            return Ok(first);
        } else if self.request.format == Format::Domjudge {
            return Err(self.cannot_express("flags of the output validator that differ between groups"));
        }
        for (folder, flags) in outputs {
            folders.entry(folder.to_owned()).or_default().output_validator_flags = json!(flags.join(" "));
        }
        Ok(Vec::new())
    }
}
