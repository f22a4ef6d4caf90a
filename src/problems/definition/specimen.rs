//! Programs whose verdicts are known, to try a judge with.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::RunLimits;

/// The verdicts that can be expected of a judge.
pub const VERDICTS: [&str; 7] = ["AC", "WA", "TLE", "MLE", "RE", "OLE", "CE"];
/// The file, at the top of a package, that holds a [`Manifest`].
pub const MANIFEST: &str = "expected.json";
/// The start of the line of a probe's source that says how much it uses.
const AMOUNT: &str = "constexpr double AMOUNT = ";
/// Touching more memory than this in a second is beyond some machines.
const SURE_MIB_A_SECOND: f64 = 350.0;

#[derive(Debug, Clone)]
pub struct Specimen {
    /// Within a package, such as `submissions/accepted/fast.cpp`.
    pub path: String,
    /// Each one's name within the program, and its bytes.
    pub files: Vec<(String, Vec<u8>)>,
    /// Out of [`VERDICTS`]: the expected one, and then those that some judges give in its place.
    pub allowed: Vec<&'static str>,
    pub probe: Option<Probe>,
}

impl Specimen {
    /// What reports call it.
    pub fn name(&self) -> &str {
        self.path.strip_prefix("submissions/").unwrap_or(&self.path)
    }
}

/// All the programs of a problem.
#[derive(Debug)]
pub struct Specimens {
    pub programs: Vec<Specimen>,
    /// Why others were left out.
    pub omissions: Vec<String>,
}

/// The limits that a user has set in place of a problem's.
#[derive(Debug, Clone, Copy, Default)]
pub struct GivenLimits {
    pub time: Option<Duration>,
    pub memory_mib: Option<u64>,
    pub output_mib: Option<u64>,
}

impl GivenLimits {
    pub fn over(self, own: RunLimits) -> RunLimits {
        RunLimits {
            time: self.time.unwrap_or(own.time),
            memory_mib: self.memory_mib.unwrap_or(own.memory_mib),
            output_mib: self.output_mib.unwrap_or(own.output_mib),
        }
    }
}

/// The one thing that an otherwise plain, right program does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Probe {
    FixedWork,
    TimeUnder,
    TimeOver,
    Sleep,
    MemoryUnder,
    MemoryOver,
    Recursion,
    OutputUnder,
    OutputOver,
    Stderr,
    ExitCode,
    CompileError,
}

impl Probe {
    /// In the unit that the first line of its source names.
    pub fn amount(self, limits: RunLimits) -> f64 {
        let (seconds, memory, output) = (limits.time.as_secs_f64(), limits.memory_mib as f64, limits.output_mib as f64);
        let amount = match self {
            Self::FixedWork => (20.0 * seconds).min(50.0),
            Self::TimeUnder => 0.75 * seconds,
            Self::TimeOver => 1.5 * seconds,
            // Judges cap the wall clock at two or three times the limit, and a little more.
            Self::Sleep => 5.0 * seconds + 3.0,
            // The runtime itself takes a few MiB.
            Self::MemoryUnder => (0.75 * memory).min(memory - 8.0).floor(),
            Self::MemoryOver => (1.25 * memory).ceil(),
            Self::Recursion => (memory / 4.0).min(64.0),
            Self::OutputUnder => 0.75 * output,
            Self::OutputOver => 1.25 * output,
            // DMOJ takes 1 MiB, and some judges count it as output.
            Self::Stderr => (output / 4.0).min(0.5),
            Self::ExitCode => 3.0,
            Self::CompileError => 0.0,
        };
        (amount * 1e3).round() / 1e3
    }

    /// As in [`Specimen::allowed`].
    pub fn allowed(self, limits: RunLimits) -> Vec<&'static str> {
        let verdicts: &[&str] = match self {
            Self::TimeOver => &["TLE"],
            // Some sandboxes forbid sleeping.
            Self::Sleep => &["TLE", "RE"],
            Self::MemoryOver => &["MLE", "RE"],
            Self::OutputOver => &["OLE", "WA", "RE"],
            Self::ExitCode => &["RE"],
            Self::CompileError => &["CE"],
            _ => &["AC"],
        };
        let may_be_slow = matches!(self, Self::MemoryUnder | Self::MemoryOver)
            && self.amount(limits) > SURE_MIB_A_SECOND * limits.time.as_secs_f64();
        verdicts.iter().copied().chain(may_be_slow.then_some("TLE")).collect()
    }

    /// The line of its source that suits `limits`.
    pub fn amount_line(self, limits: RunLimits) -> String {
        format!("{AMOUNT}{};", self.amount(limits))
    }

    /// `source`, which was written for some limits, for these.
    pub fn refit(self, source: &str, limits: RunLimits) -> String {
        let fitted = self.amount_line(limits);
        source.lines().map(|line| format!("{}\n", if line.starts_with(AMOUNT) { &fitted } else { line })).collect()
    }
}

/// What a package expects of a judge.
#[derive(Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub version: u32,
    pub time_seconds: f64,
    pub memory_mib: u64,
    pub output_mib: u64,
    pub programs: Vec<ManifestEntry>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ManifestEntry {
    pub path: String,
    pub expected: String,
    /// Each verdict that is no mismatch.
    #[serde(default)]
    pub allowed: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub probe: Option<Probe>,
}

impl Manifest {
    pub const VERSION: u32 = 1;

    pub fn new(RunLimits { time, memory_mib, output_mib }: RunLimits, programs: &[Specimen]) -> Self {
        let entry = |program: &Specimen| ManifestEntry {
            path: program.path.clone(),
            expected: program.allowed[0].to_owned(),
            allowed: program.allowed.iter().map(|&verdict| verdict.to_owned()).collect(),
            probe: program.probe,
        };
        let programs = programs.iter().map(entry).collect();
        Self { version: Self::VERSION, time_seconds: time.as_secs_f64(), memory_mib, output_mib, programs }
    }
}

/// The one of [`VERDICTS`] that a judge's own name stands for, in any letter case.
pub fn verdict_named(name: &str) -> Option<&'static str> {
    const NAMES: [&str; 7] = [
        "AC OK APE YES ACCEPTED CORRECT",
        "WA PE EO IO NO PAC WRONGANSWER PRESENTATIONERROR NOOUTPUT PARTIALLYACCEPTED",
        "TLE TL WTL ILE TCO TWA TPE TEO TIO TNO TIMELIMIT TIMELIMITEXCEEDED IDLENESSLIMITEXCEEDED \
         CPUTIMELIMITEXCEEDED REALTIMELIMITEXCEEDED",
        "MLE ML MEMORYLIMIT MEMORYLIMITEXCEEDED",
        "RE RTE IR NZEC SV IF RCO RWA RPE REO RIO RNO RUNERROR RUNTIMEERROR INVALIDRETURN",
        "OLE OL OUTPUTLIMIT OUTPUTLIMITEXCEEDED",
        "CE CTL COMPILEERROR COMPILERERROR COMPILATIONERROR",
    ];
    let bare = name.replace([' ', '-', '_'], "");
    let is_among = |names: &&str| names.split(' ').any(|known| known.eq_ignore_ascii_case(&bare));
    NAMES.iter().position(is_among).map(|index| VERDICTS[index])
}
