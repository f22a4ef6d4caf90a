//! Reading BAPCtools' `generators.yaml`. The tests get the names and the seeds that BAPCtools gives them.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;
use sha2::{Digest, Sha512};

use super::format::{GENERATOR_SETTINGS, GROUP_FILES, SAMPLE, SECRET, entries, scalar};
use super::metadata::PackageMetadata;
use super::plan::{Answerer, GeneratorCall, TestPlan, TestRecipe};
use super::program::ProgramPath;
use super::tree::{PackageTree, is_within};
use crate::host::{Failure, Outcome};

/// The folders of `data`, in the order in which their tests are numbered.
const ROOTS: &str = "sample secret invalid_output invalid_outputs invalid_answer invalid_answers invalid_input \
    invalid_inputs bad valid_output valid_outputs testing_tool_test fuzz";
/// A map that has one of these keys, or the extension of a test's file, is a test and not a folder.
const TEST_KEYS: [&str; 6] = ["generate", "copy", "count", "match", "hint", "desc"];
const FOLDER_KEYS: [&str; 3] = ["data", "include", "type"];
const INHERITED_KEYS: [&str; 4] = ["solution", "random_salt", "retries", "visualizer"];
const ROOT_KEYS: [&str; 4] = ["generators", "version", "gitignore_generated", "parallel"];
const MOST_COUNT: usize = 100;
const MOST_RETRIES: u64 = 1000;
const MOST_TESTS: usize = 100_000;

/// The settings that a test takes from the folders above it.
#[derive(Clone)]
struct Inherited {
    answerer: Answerer,
    salt: String,
    retries: u64,
}

struct Reader<'a> {
    tree: &'a PackageTree,
    metadata: &'a PackageMetadata,
    /// The generators that are lists of files.
    generators: &'a Value,
    plan: TestPlan,
    /// The recipes that each key of a test or a folder stands for, as often as that key is used.
    keys: HashMap<String, Vec<Range<usize>>>,
    /// The tests in lists are numbered across all folders.
    numbered: usize,
    digits: usize,
}

fn is_test(entry: &Value) -> bool {
    !entry.is_object() || TEST_KEYS.iter().chain(&TestRecipe::EXTENSIONS).any(|key| entry.get(key).is_some())
}

/// The entries of a folder, each with its key.
fn children(folder: &Value) -> Vec<(&str, &Value)> {
    let maps = folder["data"].as_array().map_or(std::slice::from_ref(&folder["data"]), Vec::as_slice);
    maps.iter().flat_map(entries).map(|(key, entry)| (key.as_str(), entry)).collect()
}

/// The values that `{count}` takes. `None` if they are malformed.
fn counts(test: &Value) -> Option<Vec<i64>> {
    let range = |first: i64, last: i64| Some((first..=last).take(MOST_COUNT + 1).collect());
    let counts: Vec<i64> = match &test["count"] {
        Value::Null => range(1, 1),
        Value::Array(items) => items.iter().map(Value::as_i64).collect(),
        Value::String(text) => {
            text.split_once("..=").and_then(|(first, last)| range(first.parse().ok()?, last.parse().ok()?))
        }
        number => range(1, number.as_i64()?),
    }?;
    (1..=MOST_COUNT).contains(&counts.len()).then_some(counts)
}

fn count_numbered(folder: &Value) -> usize {
    let count = |(_, entry): (&str, &Value)| match is_test(entry) {
        true => usize::from(folder["data"].is_array()) * counts(entry).map_or(0, |counts| counts.len()),
        false => count_numbered(entry),
    };
    children(folder).into_iter().map(count).sum()
}

fn numbered(number: usize, digits: usize, key: &str) -> String {
    if key.is_empty() { format!("{number:0digits$}") } else { format!("{number:0digits$}-{key}") }
}

fn seed(salt: &str, count: i64, command: &str) -> u32 {
    let index = if count == 1 { String::new() } else { format!(":{}", i128::from(count) - 1) };
    let hash = Sha512::digest(format!("{salt}{index}{}", command.trim()));
    u32::from_be_bytes(*hash.last_chunk().expect("it has 64 bytes")) % (1 << 31)
}

/// Replaces `{name}`, and `{seed}` or `{seed:N}`.
fn expanded(argument: &str, seed: u64) -> String {
    let argument = argument.replace("{name}", "testcase");
    let Some((before, rest)) = argument.split_once("{seed") else { return argument };
    let rest =
        rest.strip_prefix(':').map_or(rest, |rest| rest.trim_start_matches(|digit: char| digit.is_ascii_digit()));
    rest.strip_prefix('}').map_or(argument.clone(), |after| format!("{before}{seed}{after}"))
}

pub fn read(tree: &PackageTree, metadata: &PackageMetadata) -> Outcome<TestPlan> {
    let root = tree.yaml(GENERATOR_SETTINGS)?;
    let plan = TestPlan { file: GENERATOR_SETTINGS, ..TestPlan::default() };
    let digits = count_numbered(&root).to_string().len();
    let mut reader =
        Reader { tree, metadata, generators: &root["generators"], plan, keys: HashMap::new(), numbered: 0, digits };
    reader.folder("data", &root, &Inherited { answerer: Answerer::Accepted, salt: String::new(), retries: 1 })?;
    let mut plan = reader.plan;
    // These tests are BAPCtools' own, and no judge runs them.
    plan.recipes
        .retain(|test| !["data/testing_tool_test/", "data/fuzz/"].iter().any(|own| test.input.starts_with(own)));
    Ok(plan)
}

impl Reader<'_> {
    fn malformed(&self, place: &str, cause: impl std::fmt::Display) -> Failure {
        self.tree.malformed(GENERATOR_SETTINGS, format!("{place}: {cause}"))
    }

    fn text<'v>(&self, place: &str, map: &'v Value, key: &str) -> Outcome<Option<&'v str>> {
        match &map[key] {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text)),
            other => Err(self.malformed(place, format!("{key} must be text, found {other}: put it in quotes"))),
        }
    }

    /// A path from the folder `generators`, or from the package's root if it starts with a slash.
    fn path(&self, place: &str, given: &str) -> Outcome<String> {
        let path = given.strip_prefix('/').map_or_else(|| format!("generators/{given}"), str::to_owned);
        if is_within(&path) {
            Ok(path)
        } else {
            Err(self.malformed(place, format!("{given} leads outside the package")))
        }
    }

    fn note_unknown_keys(&mut self, place: &str, map: &Value, known: &[&[&str]]) {
        let is_known = |key: &str| known.iter().copied().flatten().chain(&INHERITED_KEYS).any(|own| *own == key);
        let unknown = entries(map).filter(|(key, _)| !is_known(key));
        self.plan.gaps.extend(unknown.map(|(key, _)| format!("the key {key} of {place} is not known")));
    }

    fn inherit(&self, place: &str, map: &Value, outer: &Inherited) -> Outcome<Inherited> {
        let answerer = match self.text(place, map, "solution")?.filter(|path| !path.is_empty()) {
            Some(path) => Answerer::Program(ProgramPath::new(&self.path(place, path.trim())?)),
            None if map.get("solution").is_some() => Answerer::Nobody,
            None => outer.answerer.clone(),
        };
        let retries = map.get("retries").map_or(Some(outer.retries), Value::as_u64);
        let retries = retries.filter(|retries| (1..=MOST_RETRIES).contains(retries));
        let retries =
            retries.ok_or_else(|| self.malformed(place, format!("retries must be from 1 to {MOST_RETRIES}")))?;
        Ok(Inherited {
            answerer,
            salt: self.text(place, map, "random_salt")?.unwrap_or(&outer.salt).to_owned(),
            retries,
        })
    }

    fn folder(&mut self, place: &str, folder: &Value, outer: &Inherited) -> Outcome {
        let is_root = place == "data";
        self.note_unknown_keys(place, folder, &[&FOLDER_KEYS, &GROUP_FILES, if is_root { &ROOT_KEYS } else { &[] }]);
        let inherited = self.inherit(place, folder, outer)?;
        for file in GROUP_FILES.into_iter().filter(|file| folder.get(file).is_some()) {
            self.add_settings(place, format!("{place}/{file}"), &folder[file])?;
        }
        let included = self.included(place, folder)?;
        let first = self.plan.recipes.len();

        let is_list = folder["data"].is_array();
        let is_well_formed = match &folder["data"] {
            Value::Array(items) => items.iter().all(|item| item.as_object().is_some_and(|item| item.len() == 1)),
            other => other.is_object() || other.is_null(),
        };
        if !is_well_formed {
            return Err(self.malformed(place, "data must be lines of `name: test`, or a list of one such line each"));
        }
        let mut children = children(folder);
        if is_root {
            children.sort_by_key(|(key, _)| ROOTS.split(' ').position(|root| root == *key).unwrap_or(usize::MAX));
        }
        let digits = children.iter().filter(|(_, entry)| !is_test(entry)).count().to_string().len();
        let mut folders = 0;
        for (key, entry) in children {
            if key.contains(['/', '\\']) || key.starts_with('.') || key.is_empty() && !is_list {
                return Err(self.malformed(place, format!("\"{key}\" cannot be the name of a test or a group")));
            }
            let start = self.plan.recipes.len();
            if is_root && entry.is_null() {
                continue;
            } else if is_test(entry) {
                self.tests(place, key, is_list, entry, &inherited)?;
            } else {
                folders += 1;
                let name = if is_list { numbered(folders, digits, key) } else { key.to_owned() };
                self.folder(&format!("{place}/{name}"), entry, &inherited)?;
            }
            self.keys.entry(key.to_owned()).or_default().push(start..self.plan.recipes.len());
        }

        let mut targets =
            HashMap::<_, _>::from_iter(self.plan.recipes[first..].iter().map(|test| (test.input.clone(), None)));
        for original in included {
            let name = original.rsplit('/').next().unwrap_or_default().trim_end_matches(".in");
            let link = TestRecipe { same_as: Some(original.clone()), ..recipe(&format!("{place}/{name}")) };
            match targets.insert(link.input.clone(), link.same_as.clone()) {
                None => self.add(place, link)?,
                Some(earlier) if earlier == link.same_as => {}
                Some(_) => return Err(self.malformed(place, format!("include gives it a second test named {name}"))),
            }
        }
        Ok(())
    }

    /// The inputs of the tests that a folder's `include` names.
    fn included(&self, place: &str, folder: &Value) -> Outcome<Vec<String>> {
        let include = &folder["include"];
        let keys = include.as_array().map_or(std::slice::from_ref(include), Vec::as_slice);
        let mut inputs = Vec::new();
        for key in keys.iter().filter(|key| !key.is_null()).map(scalar) {
            let Some([tests]) = self.keys.get(&key).map(Vec::as_slice) else {
                return Err(self.malformed(
                    place,
                    format!("include names {key}, which must be the key of one earlier test or group"),
                ));
            };
            inputs.extend(
                self.plan.recipes[tests.clone()]
                    .iter()
                    .map(|test| test.same_as.as_ref().unwrap_or(&test.input).clone()),
            );
        }
        Ok(inputs)
    }

    fn add(&mut self, place: &str, test: TestRecipe) -> Outcome {
        self.plan.recipes.push(test);
        let fits = self.plan.recipes.len() <= MOST_TESTS;
        if fits { Ok(()) } else { Err(self.malformed(place, format!("a package may have {MOST_TESTS} tests at most"))) }
    }

    fn add_settings(&mut self, place: &str, file: String, settings: &Value) -> Outcome {
        if !settings.is_object() && !settings.is_null() {
            return Err(self.malformed(place, format!("{file} must be lines of `key: value`")));
        }
        self.plan.settings.insert(file, settings.clone());
        Ok(())
    }

    /// Adds a test, or several if it has a `count`.
    fn tests(&mut self, folder: &str, key: &str, is_numbered: bool, entry: &Value, outer: &Inherited) -> Outcome {
        let place = &format!("{folder}/{key}");
        let test = &match entry {
            Value::String(file) if file.ends_with(".in") => serde_json::json!({ "copy": file.trim_end_matches(".in") }),
            Value::String(command) => serde_json::json!({ "generate": command }),
            Value::Object(_) => entry.clone(),
            // In older packages this stands for a test that is in `data` already.
            Value::Null => serde_json::json!({}),
            other => return Err(self.malformed(place, format!("a test must be a command or a map, found {other}"))),
        };
        self.note_unknown_keys(place, test, &[&TEST_KEYS, &TestRecipe::EXTENSIONS]);
        let Inherited { answerer, salt, retries } = self.inherit(place, test, outer)?;
        let is_judged = [SAMPLE, SECRET].contains(&folder.split('/').nth(1).unwrap_or_default());
        let answerer = match answerer {
            _ if !is_judged => Answerer::Nobody,
            _ if self.metadata.is_dialogue() => Answerer::Empty,
            other => other,
        };
        let counts = counts(test).ok_or_else(|| {
            self.malformed(
                place,
                format!("count must be a number, a list or a range such as 2..=5, of 1 to {MOST_COUNT} values"),
            )
        })?;
        let span = counts.iter().max().zip(counts.iter().min()).map_or(0, |(most, least)| most.abs_diff(*least));
        let widths = counts.iter().map(|count| count.to_string().len());
        let digits = if span == counts.len() as u64 - 1 { widths.max().unwrap_or(0) } else { 0 };
        let texts = self.texts(place, test)?;
        let copy = self.text(place, test, "copy")?.map(|path| self.path(place, path)).transpose()?;
        for count in counts {
            self.numbered += usize::from(is_numbered);
            let name = if is_numbered { numbered(self.numbered, self.digits, key) } else { key.to_owned() };
            let suffix = if test["count"].is_null() { String::new() } else { format!("-{count:0digits$}") };
            let stem = format!("{folder}/{name}{suffix}");
            let call = |command: &str| {
                let command = String::from_utf8_lossy(&self.metadata.substitute(command.as_bytes())).into_owned();
                let command = if suffix.is_empty() { command } else { command.replace("{count}", &count.to_string()) };
                self.call(place, &command, seed(&salt, count, &command), retries)
            };
            let generator = self.text(place, test, "generate")?.map(call).transpose()?;
            if test["yaml"].is_object() {
                self.add_settings(place, format!("{stem}.yaml"), &test["yaml"])?;
            }
            let (copy, texts, answerer) = (copy.clone(), texts.clone(), answerer.clone());
            self.add(place, TestRecipe { generator, copy, texts, answerer, ..recipe(&stem) })?;
        }
        Ok(())
    }

    /// The files that a test gives whole. A link to another such file is a copy of it.
    fn texts(&self, place: &str, test: &Value) -> Outcome<Vec<(&'static str, String)>> {
        let mut texts = Vec::new();
        for extension in TestRecipe::EXTENSIONS {
            let key = test[extension]["link"].as_str().unwrap_or(extension);
            let is_map = test[key].is_object() && extension == "yaml";
            if let Some(text) = if is_map { None } else { self.text(place, test, key)? } {
                let end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                texts.push((extension, format!("{text}{end}")));
            }
        }
        Ok(texts)
    }

    fn call(&self, place: &str, command: &str, seed: u32, retries: u64) -> Outcome<GeneratorCall> {
        // A `#` starts a comment for shlex, but not for BAPCtools.
        let words = shlex::split(&command.replace('#', "\u{e000}")).unwrap_or_default();
        let words = Vec::from_iter(words.iter().map(|word| word.replace('\u{e000}', "#")));
        let Some((name, arguments)) = words.split_first() else {
            return Err(self.malformed(place, "generate must be a command, with its quotes closed"));
        };
        let program = match self.generators[name].as_array().map(Vec::as_slice) {
            Some([first, others @ ..]) => {
                let first = ProgramPath::new(&self.path(place, &scalar(first))?);
                let parts = others.iter().map(|part| self.path(place, &scalar(part))).collect::<Outcome<_>>()?;
                ProgramPath { parts, entrypoint: Some(first.name().to_owned()), ..first }
            }
            _ => ProgramPath::with_headers(self.tree, &self.path(place, name)?)?,
        };
        let arguments =
            |retry| Vec::from_iter(arguments.iter().map(|word| expanded(word, (u64::from(seed) + retry) % (1 << 31))));
        Ok(GeneratorCall { program, tries: (0..retries).map(arguments).collect(), file: "testcase.in".to_owned() })
    }
}

fn recipe(stem: &str) -> TestRecipe {
    TestRecipe { input: format!("{stem}.in"), answer: format!("{stem}.ans"), ..TestRecipe::default() }
}
