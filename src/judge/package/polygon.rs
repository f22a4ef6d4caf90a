//! Reading a Polygon package's `problem.xml` into the parts that a package of any format has.

use std::path::Path;

use roxmltree::{Document, Node};
use serde_json::json;

use super::format::{POLYGON_SETTINGS, ProblemSettings, Version};
use super::jury::Jury;
use super::metadata::PackageMetadata;
use super::plan::{Answerer, GeneratorCall, TestPlan, TestRecipe};
use super::program::ProgramPath;
use super::rules::{Expectation, Submission};
use super::scoring::{Aggregation, Group, GroupRule, Member, Points};
use super::tree::{PackageTree, is_within};
use crate::host::{Failure, Outcome};
use crate::judge::helpers::CheckerProtocol;
use crate::judge::verdict::Verdict::{self, Accepted, RuntimeError, TimeLimit, WrongAnswer};

/// The test set that Polygon judges by. Any other, such as `pretests`, repeats some of its tests.
const MAIN_SET: &str = "tests";
const FAILURES: &[Verdict] = &[WrongAnswer, TimeLimit, RuntimeError];
/// Each tag of a solution, with the failures that it permits. Unless the flag is set, one of them is required.
const TAGS: [(&str, &[Verdict], bool); 10] = [
    ("main", &[], true),
    ("accepted", &[], true),
    ("wrong-answer", &[WrongAnswer], false),
    ("presentation-error", &[WrongAnswer], false),
    ("time-limit-exceeded", &[TimeLimit], false),
    ("memory-limit-exceeded", &[RuntimeError], false),
    ("time-limit-exceeded-or-accepted", &[TimeLimit], true),
    ("time-limit-exceeded-or-memory-limit-exceeded", &[TimeLimit, RuntimeError], false),
    ("rejected", FAILURES, false),
    ("failed", FAILURES, false),
];

/// What a Polygon package states in its XML, and the Kattis format by the places of its files.
#[derive(Debug)]
pub struct Polygon {
    pub tests: Vec<PolygonTest>,
    groups: Vec<(String, Points)>,
    pub submissions: Vec<Submission>,
    /// Whether the checker's points are a percentage of the test's.
    pub are_points_percent: bool,
    /// The tests of the validators and of the checker.
    pub self_tests: Vec<SelfTest>,
}

#[derive(Debug)]
pub struct PolygonTest {
    pub input: String,
    pub answer: String,
    /// Empty if it is in none.
    pub group: String,
    pub points: f64,
    pub is_sample: bool,
}

#[derive(Debug)]
pub struct SelfTest {
    pub input: String,
    /// For the checker: an output and an answer.
    pub compared: Option<[String; 2]>,
    pub must_pass: bool,
}

struct Reader<'a, 'x> {
    tree: &'a PackageTree,
    root: Node<'a, 'x>,
    resources: Vec<String>,
}

/// The elements that a path such as `assets/solutions/solution` leads to.
fn all<'a, 'x>(node: Node<'a, 'x>, path: &str) -> Vec<Node<'a, 'x>> {
    let step = |nodes: Vec<Node<'a, 'x>>, name: &str| {
        nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
    };
    path.split('/').fold(vec![node], step)
}

fn validator_flags(set: &str, group: &str) -> Vec<String> {
    let pairs = [["--testset", set], ["--group", group]];
    pairs.iter().filter(|[_, value]| !value.is_empty()).flatten().map(|word| (*word).to_owned()).collect()
}

pub fn read(tree: &PackageTree) -> Outcome<(Polygon, PackageMetadata, Jury, TestPlan)> {
    let text = tree.read(POLYGON_SETTINGS)?;
    let text = String::from_utf8_lossy(&text);
    let document = Document::parse(&text).map_err(|error| tree.malformed(POLYGON_SETTINGS, error))?;
    let mut reader = Reader { tree, root: document.root_element(), resources: Vec::new() };
    let mut plan = TestPlan { file: POLYGON_SETTINGS, ..TestPlan::default() };
    for file in all(reader.root, "files/resources/file") {
        let path = reader.path(file)?;
        if !all(file, "assets/asset").is_empty() {
            plan.gaps.push(format!("{path} is a grader's file, and solutions are not linked with those"));
        }
        reader.resources.extend(tree.path(&path).is_file().then_some(path));
    }
    let sets = all(reader.root, "judging/testset");
    let set = *sets
        .iter()
        .find(|set| set.attribute("name") == Some(MAIN_SET))
        .or(sets.first())
        .ok_or_else(|| reader.lacks(reader.root, "<judging> with a <testset>"))?;
    for other in sets.iter().filter(|other| **other != set && !all(**other, "tests/test").is_empty()) {
        plan.gaps.push(format!("the test set {} is not run", other.attribute("name").unwrap_or_default()));
    }
    let submissions = reader.submissions()?;
    let main = submissions.iter().find(|submission| submission.is_model);
    let answerer = main.map_or(Answerer::Accepted, |main| Answerer::Program(main.program.clone()));
    let tests = reader.tests(set, &answerer, &mut plan)?;
    let groups = reader.groups(set, &tests)?;
    let is_scored =
        all(set, "tests/test").into_iter().chain(all(set, "groups/group")).any(|node| node.has_attribute("points"));
    let metadata = reader.metadata(set, is_scored)?;
    let are_points_percent = set.attribute("treat-points-from-checker-as-percent") == Some("true");
    let polygon = Polygon { tests, groups, submissions, are_points_percent, self_tests: reader.self_tests(&mut plan)? };
    let jury = reader.jury(&metadata)?;
    Ok((polygon, metadata, jury, plan))
}

impl Reader<'_, '_> {
    fn malformed(&self, node: Node<'_, '_>, cause: impl std::fmt::Display) -> Failure {
        let line = node.document().text_pos_at(node.range().start).row;
        self.tree.malformed(POLYGON_SETTINGS, format!("line {line}: <{}> {cause}", node.tag_name().name()))
    }

    fn lacks(&self, node: Node<'_, '_>, what: &str) -> Failure {
        self.malformed(node, format!("has no {what}"))
    }

    fn within(&self, node: Node<'_, '_>, path: String) -> Outcome<String> {
        if is_within(&path) {
            Ok(path)
        } else {
            Err(self.malformed(node, format!("names {path}, which is outside the package")))
        }
    }

    fn path(&self, node: Node<'_, '_>) -> Outcome<String> {
        self.within(node, node.attribute("path").ok_or_else(|| self.lacks(node, "path"))?.replace('\\', "/"))
    }

    fn number(&self, node: Node<'_, '_>, key: &str, text: &str) -> Outcome<f64> {
        let number = text.trim().parse().ok().filter(|number: &f64| (0.0..1e15).contains(number));
        number.ok_or_else(|| self.malformed(node, format!("must have a number from 0 on as {key}, found \"{text}\"")))
    }

    fn points(&self, node: Node<'_, '_>) -> Outcome<f64> {
        self.number(node, "points", node.attribute("points").unwrap_or("0"))
    }

    fn text(&self, node: Node<'_, '_>, name: &str) -> Outcome<String> {
        let text = all(node, name).first().and_then(Node::text).map(|text| text.trim().to_owned());
        text.ok_or_else(|| self.lacks(node, &format!("<{name}>")))
    }

    /// The path that a pattern such as `tests/%02d.a` gives to the test of this `number`.
    fn numbered(&self, set: Node<'_, '_>, kind: &str, number: usize) -> Outcome<String> {
        let name = format!("{kind}-path-pattern");
        let pattern = self.text(set, &name)?;
        let parts = pattern.split_once('%').and_then(|(before, rest)| {
            let (digits, after) = rest.split_once('d')?;
            Some((before, if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() }, after))
        });
        let (before, digits, after) = parts
            .ok_or_else(|| self.malformed(set, format!("must have a <{name}> such as tests/%02d, found {pattern}")))?;
        self.within(set, format!("{before}{number:0digits$}{after}"))
    }

    /// The program of an element that has a `<source>`.
    fn program(&self, node: Node<'_, '_>) -> Outcome<ProgramPath> {
        let source = *all(node, "source").first().ok_or_else(|| self.lacks(node, "<source>"))?;
        let kind = source.attribute("type").unwrap_or_default();
        let is_python2 = ["python.2", "python.pypy2"].iter().any(|start| kind.starts_with(start));
        // A type such as `cpp.g++17` or `cpp.gcc13-64-winlibs-g++20` ends in the version of the language.
        let version =
            ["11", "14", "17", "20", "23"].into_iter().find(|version| kind.ends_with(&format!("g++{version}")));
        Ok(ProgramPath {
            resources: self.resources.clone(),
            language: is_python2.then(|| "python2".to_owned()),
            standard: version.map(|version| format!("-std=gnu++{version}")),
            ..ProgramPath::new(&self.path(source)?)
        })
    }

    fn metadata(&self, set: Node<'_, '_>, is_scored: bool) -> Outcome<PackageMetadata> {
        let limit = |name: &str| {
            let number = self.number(set, &format!("<{name}>"), &self.text(set, name)?)?;
            if number >= 1.0 { Ok(number) } else { Err(self.malformed(set, format!("must have a <{name}> above 0"))) }
        };
        let is_interactive = !all(self.root, "assets/interactor").is_empty();
        let names = all(self.root, "names/name");
        let name = names.iter().find(|name| name.attribute("language") == Some("english")).or(names.first());
        let kinds = [if is_scored { "scoring" } else { "pass-fail" }]
            .into_iter()
            .chain(is_interactive.then_some("interactive"));
        let settings = ProblemSettings {
            problem_format_version: json!(Version::CURRENT_NAME),
            kind: json!(Vec::from_iter(kinds)),
            name: json!(name.and_then(|name| name.attribute("value"))),
            // Polygon asks for no margin on either side of the time limit.
            limits: json!({
                "time_limit": (limit("time-limit")? / 1e3).min(1e7),
                "time_resolution": 0.001,
                "time_multipliers": { "ac_to_time_limit": 1, "time_limit_to_tle": 1 },
                "memory": (limit("memory-limit")? / f64::from(1 << 20)).clamp(1.0, 1e7).ceil() as u64,
            }),
            ..ProblemSettings::default()
        };
        let mut metadata = PackageMetadata::of(settings, self.tree)?;
        metadata.counts_stderr = false;
        let judging = set.parent().expect("it is within <judging>");
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            return Err(
                self.malformed(judging, "has a run-count above 1, and Polygon's run-twice problems are not supported")
            );
        }
        let file = |key: &str| match judging
            .attribute(key)
            .filter(|name| !is_interactive && !["", "stdin", "stdout"].contains(name))
        {
            Some(name) if Path::new(name).file_name().is_none_or(|own| own != name) => {
                Err(self.malformed(judging, format!("must have a name with no folder as {key}, found {name}")))
            }
            name => Ok(name.map(Into::into)),
        };
        metadata.input_file = file("input-file")?;
        metadata.output_file = file("output-file")?;
        Ok(metadata)
    }

    fn jury(&self, metadata: &PackageMetadata) -> Outcome<Jury> {
        let read = |path: &str| {
            let programs = all(self.root, path).into_iter().map(|node| self.program(node)?.read(self.tree, metadata));
            programs.collect::<Outcome<Vec<_>>>()
        };
        let mut jury = Jury {
            protocol: CheckerProtocol::Testlib,
            checkers: read("assets/checker")?,
            interactor: read("assets/interactor")?.pop(),
            ..Jury::default()
        };
        for program in read("assets/validators/validator")?.into_iter().chain(read("assets/validator")?) {
            jury.inputs.add(program);
        }
        Ok(jury)
    }

    fn submissions(&self) -> Outcome<Vec<Submission>> {
        let mut submissions = Vec::new();
        for solution in all(self.root, "assets/solutions/solution") {
            let tag = solution.attribute("tag").unwrap_or_default();
            let Some(&(_, failures, may_pass)) = TAGS.iter().find(|(known, ..)| *known == tag) else {
                if tag == "do-not-run" {
                    continue;
                }
                let known = TAGS.map(|(known, ..)| known).join(", ");
                return Err(
                    self.malformed(solution, format!("has the tag \"{tag}\", which is none of {known}, do-not-run"))
                );
            };
            let permitted = [&[Accepted], failures].concat();
            let required = if may_pass { &Verdict::OF_PACKAGES[..] } else { failures };
            let program = self.program(solution)?;
            let expectations = vec![Expectation::new(&permitted, required)];
            submissions.push(Submission { name: program.path.clone(), program, expectations, is_model: tag == "main" });
        }
        Ok(submissions)
    }

    fn tests(&self, set: Node<'_, '_>, answerer: &Answerer, plan: &mut TestPlan) -> Outcome<Vec<PolygonTest>> {
        let executables = all(self.root, "files/executables/executable").into_iter().map(|node| self.program(node));
        let executables = executables.collect::<Outcome<Vec<_>>>()?;
        let nodes = all(set, "tests/test");
        if self.text(set, "test-count").is_ok_and(|count| count.parse() != Ok(nodes.len())) {
            return Err(
                self.malformed(set, format!("lists {} tests, and its <test-count> says otherwise", nodes.len()))
            );
        }
        let mut tests = Vec::new();
        for (node, number) in nodes.into_iter().zip(1..) {
            let input = self.numbered(set, "input", number)?;
            let answer = self.numbered(set, "answer", number).or_else(|failure| {
                if all(set, "answer-path-pattern").is_empty() { Ok(format!("{input}.a")) } else { Err(failure) }
            })?;
            let call = |command: &str| {
                let words = shlex::split(command).unwrap_or_default();
                let is_named =
                    |program: &&ProgramPath| Path::new(&program.path).file_stem() == words.first().map(AsRef::as_ref);
                let unknown = || {
                    self.malformed(node, format!("has the cmd \"{command}\", which names none of the <executables>"))
                };
                let program = executables.iter().find(is_named).ok_or_else(unknown)?.clone();
                let file = self.within(node, node.attribute("from-file").unwrap_or("testcase.in").to_owned())?;
                Outcome::Ok(GeneratorCall { program, tries: vec![words[1..].to_vec()], file })
            };
            let generator = node.attribute("cmd").map(call).transpose()?;
            let group = node.attribute("group").unwrap_or_default().to_owned();
            let flags = validator_flags(set.attribute("name").unwrap_or_default(), &group);
            plan.settings.insert(format!("data/{input}.yaml"), json!({ "input_validator_args": flags }));
            let recipe = TestRecipe { generator, answerer: answerer.clone(), ..TestRecipe::default() };
            plan.recipes.push(TestRecipe { input: input.clone(), answer: answer.clone(), ..recipe });
            let is_sample = node.attribute("sample") == Some("true");
            tests.push(PolygonTest { input, answer, group, points: self.points(node)?, is_sample });
        }
        Ok(tests)
    }

    /// In an order in which each comes after those that it depends on.
    fn groups(&self, set: Node<'_, '_>, tests: &[PolygonTest]) -> Outcome<Vec<(String, Points)>> {
        let nodes = all(set, "groups/group");
        let mut waiting = Vec::new();
        for name in indexmap::IndexSet::<_>::from_iter(tests.iter().map(|test| &test.group))
            .into_iter()
            .filter(|name| !name.is_empty())
        {
            let node = nodes.iter().copied().find(|node| node.attribute("name") == Some(name));
            let sum: f64 = tests.iter().filter(|test| test.group == *name).map(|test| test.points).sum();
            let (aggregation, most) = match node.zip(node.and_then(|node| node.attribute("points-policy"))) {
                None | Some((_, "each-test")) => (Aggregation::Sum, None),
                Some((node, "complete-group")) => {
                    (Aggregation::PassFail, Some(if sum > 0.0 { sum } else { self.points(node)? }))
                }
                Some((node, other)) => {
                    return Err(self.malformed(
                        node,
                        format!("has the points-policy \"{other}\", which is neither each-test nor complete-group"),
                    ));
                }
            };
            let dependencies = node.into_iter().flat_map(|node| all(node, "dependencies/dependency"));
            let required = dependencies.map(|node| node.attribute("group").unwrap_or_default().to_owned()).collect();
            waiting.push((name.clone(), Points { aggregation, most, required }));
        }
        let mut groups: Vec<(String, Points)> = Vec::new();
        while let Some((name, _)) = waiting.first() {
            let is_ready = |(_, points): &(String, Points)| {
                points.required.iter().all(|name| groups.iter().any(|(own, _)| own == name))
            };
            let Some(next) = waiting.iter().position(is_ready) else {
                return Err(self.malformed(
                    set,
                    format!("has the group {name}, whose dependencies are no groups of tests or form a circle"),
                ));
            };
            groups.push(waiting.remove(next));
        }
        Ok(groups)
    }

    fn self_tests(&self, plan: &mut TestPlan) -> Outcome<Vec<SelfTest>> {
        let mut tests = Vec::new();
        for (path, is_checkers) in [("assets/validators/validator/testset", false), ("assets/checker/testset", true)] {
            for set in all(self.root, path) {
                for (node, number) in all(set, "tests/test").into_iter().zip(1..) {
                    let attribute = |key| node.attribute(key).unwrap_or_default();
                    let file = |kind| self.numbered(set, kind, number);
                    let compared = if is_checkers { Some([file("output")?, file("answer")?]) } else { None };
                    let must_pass = ["valid", "ok"].contains(&attribute("verdict"));
                    let flags = validator_flags(attribute("testset"), attribute("group"));
                    // A test on which the checker is meant to fail is neither passed nor rejected.
                    if attribute("verdict") != "crashed" {
                        let input = file("input")?;
                        plan.settings.insert(format!("data/{input}.yaml"), json!({ "input_validator_args": flags }));
                        plan.recipes.push(TestRecipe { input: input.clone(), ..TestRecipe::default() });
                        tests.push(SelfTest { input, compared, must_pass });
                    }
                }
            }
        }
        Ok(tests)
    }
}

impl Polygon {
    pub fn test(&self, name: &str) -> Option<&PolygonTest> {
        self.tests.iter().find(|test| test.input == name)
    }

    pub fn group_names(&self) -> impl Iterator<Item = &String> {
        self.groups.iter().map(|(name, _)| name)
    }

    /// The tree of the tests that have these `names`.
    pub fn tree(&self, names: &[String], is_scored: bool) -> Group {
        let members = |group: &str| {
            let tests = names.iter().enumerate().map(|(place, name)| (place, self.test(name)));
            let own = tests.filter(|(_, test)| test.map_or("", |test| &test.group) == group);
            Vec::from_iter(own.map(|(place, test)| Member::Test { place, points: test.map(|test| test.points) }))
        };
        let unscored = || Points::rule(Aggregation::Unscored, None);
        let mut all = members("");
        all.extend(self.groups.iter().map(|(name, points)| {
            let rule = if is_scored { GroupRule::Points(points.clone()) } else { unscored() };
            Member::Group(Group { name: name.clone(), members: members(name), rule })
        }));
        Group {
            name: String::new(),
            members: all,
            rule: if is_scored { Points::rule(Aggregation::Sum, None) } else { unscored() },
        }
    }
}
