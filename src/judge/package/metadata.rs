//! `problem.yaml`, and the other files that may hold the time limit.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::format::{
    DOMJUDGE_SETTINGS, METADATA, ProblemSettings, TIME_LIMIT_FILE, Version, entries, from_map, scalar, words,
};
use super::rules::Timing;
use super::tree::PackageTree;
use crate::host::process::Bounds;
use crate::host::{Outcome, printable};
use crate::judge::limits::RunLimits;

/// The memory limit that the format gives as typical, for a package that states none.
const MEMORY_MIB: f64 = 2048.0;
pub const LIMIT_RANGE: RangeInclusive<f64> = 1e-3..=1e7;

#[derive(Debug)]
pub struct PackageMetadata {
    pub is_legacy: bool,
    /// Whether a legacy package asks for its own output validators.
    pub is_custom: bool,
    pub validator_flags: Vec<String>,
    pub limits: RunLimits,
    pub timing: Timing,
    /// Whether the package states an output limit, which then holds however long the answer is.
    pub states_output_limit: bool,
    /// The most bytes of a submission's files, if that is stated.
    pub code_limit: Option<u64>,
    /// What the package's compilers and output validators may use.
    pub compilation: Bounds,
    pub validation: Bounds,
    /// `problem.yaml` itself, and the other files that state a different time limit.
    pub yaml: ProblemSettings,
    pub overruled: Vec<&'static str>,
    /// The constants, by `name` and by `name.variant`.
    constants: HashMap<String, String>,
}

impl PackageMetadata {
    pub fn read(tree: &PackageTree) -> Outcome<Self> {
        let yaml: ProblemSettings = from_map(tree.yaml(METADATA, <[u8]>::to_vec)?);
        let kinds = [words(&yaml.kind), words(&yaml.validation)].concat();
        if let Some(kind) =
            kinds.iter().find(|kind| ["interactive", "multi-pass", "submit-answer"].contains(&kind.as_str()))
        {
            let scope = "only those whose solution reads one input and prints one output";
            return Err(unable!("{}: {kind} problems are not supported: {scope}", tree.name));
        }
        let refuse = |cause: String| Err(unable!("{}: {}", tree.title(METADATA), printable(cause)));
        let choices = [
            ("type", &yaml.kind, &["pass-fail", "scoring"][..]),
            ("validation", &yaml.validation, &["default", "custom", "score"]),
        ];
        for (key, value, known) in choices {
            if let Some(other) = words(value).iter().find(|word| !known.contains(&word.as_str())) {
                return refuse(format!("{key} has \"{other}\", which is none of {}", known.join(", ")));
            }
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
            value.map(|value| positive(METADATA, key, scalar(value))).transpose()
        };
        let mut seconds = limit("time_limit")?;
        let mut overruled = Vec::new();
        for file in [TIME_LIMIT_FILE, DOMJUDGE_SETTINGS].into_iter().filter(|file| tree.path(file).exists()) {
            let text = String::from_utf8_lossy(&tree.read(file)?).into_owned();
            let setting =
                text.lines().find_map(|line| line.split_once('=').filter(|(key, _)| key.trim() == "timelimit"));
            let stated = setting.map(|(_, value)| value).or(Some(&text[..]).filter(|_| file == TIME_LIMIT_FILE));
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
            resolution: limit("time_resolution")?.unwrap_or(1.0),
        };
        let limits = RunLimits {
            time: timing.stated.unwrap_or(RunLimits::DEFAULT.time),
            memory_mib: limit("memory")?.unwrap_or(MEMORY_MIB).ceil() as u64,
            output_mib: limit("output")?.map_or(RunLimits::DEFAULT.output_mib, |mib| mib.ceil() as u64),
        };

        // The format lets a judge give these programs more than the package asks for, but not less.
        let at_least = |usual: Bounds, role: &str| -> Outcome<Bounds> {
            let [time, memory, output] = ["time", "memory", "output"].map(|key| limit(&format!("{role}_{key}")));
            let bytes = |mib: Option<f64>| (mib.unwrap_or(0.0).ceil() as u64) << 20;
            Ok(Bounds {
                kill_after: usual.kill_after.max(Duration::from_secs_f64(time?.unwrap_or(0.0))),
                memory: usual.memory.max(Some(bytes(memory?))),
                output: usual.output.max(bytes(output?)),
                ..usual
            })
        };

        let mut constants = HashMap::new();
        for (name, constant) in entries(&yaml.constants) {
            let value = scalar(constant.get("value").unwrap_or(constant));
            let variants = entries(constant).map(|(variant, value)| (format!("{name}.{variant}"), scalar(value)));
            constants.extend(variants.chain([(name.clone(), value.clone()), (format!("{name}.value"), value)]));
        }
        Ok(Self {
            is_legacy,
            is_custom: kinds.iter().any(|kind| kind == "custom"),
            validator_flags: words(&yaml.validator_flags),
            limits,
            timing,
            states_output_limit: limit("output")?.is_some(),
            code_limit: limit("code")?.map(|kib| (kib * 1024.0) as u64),
            compilation: at_least(Bounds::COMPILER, "compilation")?,
            validation: at_least(Bounds::HELPER, "validation")?,
            yaml,
            overruled,
            constants,
        })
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
