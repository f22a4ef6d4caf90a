//! `problem.yaml`, and the other files that may hold the time limit.

use std::collections::HashMap;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::format::{
    DOMJUDGE_SETTINGS, METADATA, ProblemSettings, TIME_LIMIT_FILE, Version, entries, from_map, numeral, words,
};
use super::timing::Timing;
use super::tree::PackageTree;
use crate::host::process::Bounds;
use crate::host::{Outcome, printable};
use crate::judge::helpers::HelperLimits;
use crate::judge::limits::RunLimits;

/// The memory limit that the format gives as typical, for a package that states none.
const MEMORY_MIB: f64 = 2048.0;
pub const LIMIT_RANGE: RangeInclusive<f64> = 1e-3..=1e7;

#[derive(Debug)]
pub struct PackageMetadata {
    pub is_legacy: bool,
    /// Whether a legacy package asks for its own output validators.
    pub is_custom: bool,
    pub is_interactive: bool,
    /// Whether a submission is the answers themselves.
    pub is_submit_answer: bool,
    /// How often a submission may be run on one test. It is 1 unless the problem is multi-pass.
    pub most_passes: u32,
    pub is_scored: bool,
    /// Whether a legacy package's output validator gives each accepted output its score.
    pub has_custom_scores: bool,
    /// Whether a lower score is the better one.
    pub minimises: bool,
    pub counts_stderr: bool,
    /// The files that a solution reads and writes, in place of the standard streams.
    pub input_file: Option<OsString>,
    pub output_file: Option<OsString>,
    /// The name of a checker that DOMjudge keeps apart from the package, with the key that names it.
    pub foreign_checker: Option<String>,
    pub validator_flags: Vec<String>,
    pub limits: RunLimits,
    pub timing: Timing,
    /// Whether the package states an output limit, which then holds however long the answer is.
    pub states_output_limit: bool,
    /// The most bytes of a submission's files, if that is stated.
    pub code_limit: Option<u64>,
    /// What the package's compilers, generators and output validators may use.
    pub compilation: Bounds,
    pub generation: Bounds,
    pub validation: HelperLimits,
    /// `problem.yaml` itself, and the other files that state a different time limit.
    pub yaml: ProblemSettings,
    pub overruled: Vec<&'static str>,
    /// The constants, by `name` and by `name.variant`.
    constants: HashMap<String, String>,
}

impl PackageMetadata {
    pub fn read(tree: &PackageTree) -> Outcome<Self> {
        Self::of(from_map(tree.yaml(METADATA)?), tree)
    }

    pub fn of(yaml: ProblemSettings, tree: &PackageTree) -> Outcome<Self> {
        let kinds = [words(&yaml.kind), words(&yaml.validation)].concat();
        let has = |kind: &str| kinds.iter().any(|own| own == kind);
        let refuse = |cause: String| Err(unable!("{}: {}", tree.title(METADATA), printable(cause)));
        let choices = [
            ("type", &yaml.kind, &["pass-fail", "scoring", "interactive", "multi-pass", "submit-answer"][..]),
            ("validation", &yaml.validation, &["default", "custom", "score", "interactive", "multi-pass"]),
            ("grading.objective", &yaml.grading["objective"], &["max", "min"]),
        ];
        for (key, value, known) in choices {
            if let Some(other) = words(value).iter().find(|word| !known.contains(&word.as_str())) {
                return refuse(format!("{key} has \"{other}\", which is none of {}", known.join(", ")));
            }
        }
        let clashes = [("pass-fail", "scoring"), ("submit-answer", "interactive"), ("submit-answer", "multi-pass")];
        if let Some((one, other)) = clashes.into_iter().find(|(one, other)| has(one) && has(other)) {
            return refuse(format!("type cannot be both {one} and {other}"));
        }
        let multipliers = ("limits/time_multipliers", &yaml.limits["time_multipliers"]);
        let maps = [("limits", &yaml.limits), multipliers, ("constants", &yaml.constants)];
        if let Some((key, other)) = maps.into_iter().find(|(_, map)| !map.is_object() && !map.is_null()) {
            return refuse(format!(
                "{key} must be lines of `key: value`, with a space after each colon, found {other}"
            ));
        }
        let version = words(&yaml.problem_format_version).concat();
        let Some(is_legacy) = Version::named(&version).map(|version| version == Version::Legacy) else {
            return refuse(format!("the format \"{version}\" is not known: legacy and {} are", Version::CURRENT_NAME));
        };
        let positive = |file: &str, key: &str, text: String| {
            let number =
                text.trim().trim_matches(['"', '\'']).parse().ok().filter(|number| LIMIT_RANGE.contains(number));
            let (least, most) = LIMIT_RANGE.into_inner();
            let expected = format!("{}: {key} must be a number from {least} to {most}", tree.title(file));
            number.ok_or_else(|| unable!("{expected}, found \"{}\"", printable(text.trim())))
        };
        let limit = |key: &str| {
            let value = yaml.limits.pointer(&format!("/{key}")).filter(|value| !value.is_null());
            value.map(|value| positive(METADATA, key, numeral(value))).transpose()
        };
        let mut seconds = limit("time_limit")?;
        let mut overruled = Vec::new();
        let mut foreign_checker = None;
        for file in [TIME_LIMIT_FILE, DOMJUDGE_SETTINGS].into_iter().filter(|file| tree.path(file).exists()) {
            let text = String::from_utf8_lossy(&tree.read(file)?).into_owned();
            let setting = |wanted: &str| {
                let mut pairs = text.lines().filter_map(|line| line.split_once('='));
                pairs.find(|(key, _)| key.trim() == wanted).map(|(_, value)| value.trim().trim_matches(['"', '\'']))
            };
            for (key, default) in [("special_compare", "compare"), ("special_run", "run")] {
                let name = setting(key).filter(|name| !name.is_empty() && *name != default);
                foreign_checker = foreign_checker.or(name.map(|name| format!("{key} names {}", printable(name))));
            }
            let stated = setting("timelimit").or(Some(&text[..]).filter(|_| file == TIME_LIMIT_FILE));
            let stated = stated.map(|text| positive(file, "the time limit", text.to_owned())).transpose()?;
            seconds = seconds.or(stated);
            overruled.extend((stated.is_some() && stated != seconds).then_some(file));
        }
        let timing = Timing {
            stated: seconds.map(Duration::from_secs_f64),
            multiplier: match is_legacy {
                true => limit("time_multiplier")?.unwrap_or(5.0),
                false => limit("time_multipliers/ac_to_time_limit")?.unwrap_or(2.0),
            },
            margin: match is_legacy {
                true => limit("time_safety_margin")?.unwrap_or(2.0),
                false => limit("time_multipliers/time_limit_to_tle")?.unwrap_or(1.5),
            },
            resolution: limit("time_resolution")?.unwrap_or(1.0),
        };
        let limits = RunLimits {
            time: timing.stated.unwrap_or(RunLimits::DEFAULT.time),
            memory_mib: limit("memory")?.unwrap_or(MEMORY_MIB).ceil() as u64,
            output_mib: limit("output")?.map_or(RunLimits::DEFAULT.output_mib, |mib| mib.ceil() as u64),
        };

        let duration = |key: &str| Outcome::Ok(limit(key)?.map(Duration::from_secs_f64));
        let bytes = |key: &str| Outcome::Ok(limit(key)?.map(|mib| (mib.ceil() as u64) << 20));
        // The format lets a judge give a compiler more than the package asks for, and machines differ in speed.
        let at_least = |usual: Bounds, time: Option<Duration>| Bounds {
            kill_after: usual.kill_after.max(time.unwrap_or_default()),
            ..usual
        };
        let compilation = Bounds {
            memory: Bounds::COMPILER.memory.max(bytes("compilation_memory")?),
            ..at_least(Bounds::COMPILER, duration("compilation_time")?)
        };
        let generation =
            Bounds { output: Bounds::HELPER.files, ..at_least(Bounds::HELPER, duration("generator_time")?) };
        let validation = HelperLimits {
            cpu_time: duration("validation_time")?,
            memory: bytes("validation_memory")?,
            output: bytes("validation_output")?,
        };
        let passes = limit("validation_passes")?.unwrap_or(2.0);
        if has("multi-pass") && (passes < 2.0 || passes.fract() != 0.0) {
            return refuse(format!("validation_passes must be a whole number from 2 on, found {passes}"));
        }

        let mut constants = HashMap::new();
        for (name, constant) in entries(&yaml.constants) {
            let value = numeral(constant.get("value").unwrap_or(constant));
            let variants = entries(constant).map(|(variant, value)| (format!("{name}.{variant}"), numeral(value)));
            constants.extend(variants.chain([(name.clone(), value.clone()), (format!("{name}.value"), value)]));
        }
        Ok(Self {
            is_legacy,
            is_custom: has("custom") || has("interactive") || has("multi-pass"),
            is_interactive: has("interactive"),
            is_submit_answer: has("submit-answer"),
            most_passes: if has("multi-pass") { passes as u32 } else { 1 },
            is_scored: has("scoring"),
            has_custom_scores: has("score"),
            minimises: yaml.grading["objective"] == "min",
            counts_stderr: !is_legacy,
            input_file: None,
            output_file: None,
            foreign_checker,
            validator_flags: words(&yaml.validator_flags),
            limits,
            timing,
            states_output_limit: limit("output")?.is_some(),
            code_limit: limit("code")?.map(|kib| (kib * 1024.0) as u64),
            compilation,
            generation,
            validation,
            yaml,
            overruled,
            constants,
        })
    }

    /// Whether the output validator takes part in the run, so that no output can be judged without the solution.
    pub fn is_dialogue(&self) -> bool {
        self.is_interactive || self.most_passes > 1
    }

    /// Whether each answer is itself a right output.
    pub fn are_answers_outputs(&self) -> bool {
        !self.is_dialogue() && self.yaml.ans_is_output != false
    }

    /// The codes of the languages that a submission may be in. With `None`, all are allowed.
    pub fn languages(&self) -> Option<Vec<String>> {
        Some(words(&self.yaml.languages)).filter(|codes| codes.iter().any(|code| code != "all"))
    }

    /// Each constant's name, and its value.
    pub fn constants(&self) -> impl Iterator<Item = (&String, &String)> {
        self.constants.iter()
    }

    /// `text` with the value of each constant in place of its `{{name}}`.
    pub fn substitute(&self, text: &[u8]) -> Vec<u8> {
        let mut result = Vec::with_capacity(text.len());
        let mut done = 0;
        for start in (0..text.len()).filter(|&at| text[at..].starts_with(b"{{")) {
            let rest = &text[start + 2..];
            let len = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(byte)).count();
            let value = self.constants.get(&*String::from_utf8_lossy(&rest[..len]));
            if let Some(value) = value.filter(|_| rest[len..].starts_with(b"}}")) {
                result.extend([&text[done..start], value.as_bytes()].concat());
                done = start + len + 4;
            }
        }
        result.extend(&text[done..]);
        result
    }
}
