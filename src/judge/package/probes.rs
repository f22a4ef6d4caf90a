//! Writing the probes' sources: a frame from `data/probes` around a right solution.

use std::collections::BTreeSet;

use super::expected::{ExpectedSubmission, Probe};
use super::judged_tests::JudgedTest;
use crate::games::game::assets;
use crate::judge::limits::RunLimits;
use crate::judge::verdict::Verdict;

/// Each one's name, and its action in the frames.
const PROBES: [(Probe, &str, &str); 13] = [
    (Probe::FixedWork, "fixed-work", "work"),
    (Probe::TimeUnder, "time-under", "time"),
    (Probe::TimeOver, "time-over", "time"),
    (Probe::Sleep, "sleep", "sleep"),
    (Probe::MemoryUnder, "memory-under", "memory"),
    (Probe::MemoryOver, "memory-over", "memory"),
    (Probe::Recursion, "recursion", "recursion"),
    (Probe::OutputUnder, "output-under", "output"),
    (Probe::OutputOver, "output-over", "output"),
    (Probe::Stderr, "stderr", "noise"),
    (Probe::ExitCode, "exit-code", "exit"),
    (Probe::CompileError, "compile-error", "never_declared"),
    (Probe::WrongAnswer, "wrong-answer", "nonsense"),
];
/// The languages that have a frame, the best first.
const FRAMED: [&str; 3] = ["cpp", "c", "python3"];
/// A solution that ends by one of these calls would skip an action that comes at its exit.
const ABRUPT_EXITS: [&str; 2] = ["_exit", "_Exit"];

/// A game's probe recognises a test by this checksum. `probes/game.cpp` computes the same.
pub fn checksum(input: &[u8]) -> u32 {
    let digits = input.iter().filter(|&&byte| byte >= b'0');
    digits.fold(0, |sum: u32, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
}

/// The numbers with commas between them. No test has the first, which keeps the list from being empty.
fn listed(spared: impl IntoIterator<Item = u64>) -> String {
    spared.into_iter().fold("-2".to_owned(), |list, number| format!("{list}, {number}"))
}

/// `frame.c` with its `settings`, and then the `solution`.
fn framed_in_c(settings: &[(&str, &dyn ToString)], solution: &[u8]) -> Vec<u8> {
    let defines = settings.iter().map(|(name, value)| format!("#define PROBE_{name} {}\n", value.to_string()));
    let frame = assets::text("probes/frame.c");
    [String::from_iter(defines).as_bytes(), b"\n", frame.as_bytes(), b"\n#line 1\n", solution].concat()
}

/// A game's probes. Each acts on every test whose checksum is not in `spared`, including tests that it does not know.
pub fn of_game(solution: &str, limits: RunLimits, spared: &BTreeSet<u32>) -> Vec<ExpectedSubmission> {
    let spared = listed(spared.iter().copied().map(u64::from));
    let source = |(probe, name, action): (Probe, &str, &str)| {
        let settings: [(&str, &dyn ToString); _] = [
            ("ACTION", &format!("probe_{action}")),
            ("AMOUNT", &"AMOUNT"),
            ("MUST_PASS", &0),
            ("IS_EARLY", &0),
            ("PRINTED", &"printed"),
            ("TEST", &"checksum"),
            ("SPARED", &spared),
        ];
        let start = format!("{}\n{}\n", assets::text("probes/game.cpp"), probe.amount_line(limits));
        let source = [start.into_bytes(), framed_in_c(&settings, solution.as_bytes())].concat();
        let program = ExpectedSubmission::of_file(format!("probes/{name}.cpp"), source, probe.allowed(limits));
        ExpectedSubmission { probe: Some(probe), ..program }
    };
    // A game has wrong submissions of its own.
    PROBES.into_iter().filter(|&(probe, ..)| probe != Probe::WrongAnswer).map(source).collect()
}

/// What is needed to wrap a package's submissions.
pub struct Wrapper {
    limits: RunLimits,
    /// False if the solution talks to an interactor, or writes its answer to a named file.
    prints_answer: bool,
    spared: String,
    longest_answer: u64,
}

/// The sizes of the inputs that a probe spares: all but those of the first sample and of the first secret test.
fn spared_sizes(tests: &[JudgedTest]) -> BTreeSet<u64> {
    let first = |is_sample: bool| tests.iter().find(|test| test.is_sample == is_sample).map(|test| test.input_bytes);
    let probed = [first(true), first(false)];
    // If the size of a first test is not known, any other test may have the same.
    if probed.contains(&Some(None)) {
        return BTreeSet::new();
    }
    tests.iter().filter(|test| !probed.contains(&Some(test.input_bytes))).filter_map(|test| test.input_bytes).collect()
}

impl Wrapper {
    pub fn new(limits: RunLimits, tests: &[JudgedTest], prints_answer: bool) -> Self {
        let longest_answer = tests.iter().filter_map(|test| test.answer_bytes).max().unwrap_or(0);
        Self { limits, prints_answer, spared: listed(spared_sizes(tests)), longest_answer }
    }

    /// A set of probes for each language that has a frame and a fit submission among `programs`, the best first.
    pub fn probes(&self, programs: &[ExpectedSubmission]) -> Vec<ExpectedSubmission> {
        let is_fit = |program: &&ExpectedSubmission| {
            let text = program.sources.text(program.sources.main_file());
            program.allowed == [Verdict::Accepted]
                && program.sources.files.len() == 1
                && !ABRUPT_EXITS.iter().any(|call| text.contains(call))
        };
        let best = |code: &str| {
            let own = programs.iter().filter(|program| program.sources.language.is_some_and(|own| own.code == code));
            // A probe adds to the solution's time, so a solution that says it is slow comes last.
            own.filter(is_fit).min_by_key(|program| ["slow", "brute"].iter().any(|word| program.path.contains(word)))
        };
        let set = |right| PROBES.into_iter().filter_map(move |probe| self.wrap(right, probe));
        FRAMED.into_iter().filter_map(best).flat_map(set).collect()
    }

    fn wrap(
        &self,
        right: &ExpectedSubmission,
        (probe, name, action): (Probe, &str, &str),
    ) -> Option<ExpectedSubmission> {
        let language = right.sources.language?;
        let is_python = language.code == "python3";
        let is_output = matches!(probe, Probe::OutputUnder | Probe::OutputOver);
        // Python keeps its own frames on the heap.
        if is_output && !self.prints_answer || is_python && probe == Probe::Recursion {
            return None;
        }
        let (file, solution) = right.sources.files.first()?;
        let solution = solution.strip_prefix("\u{feff}".as_bytes()).unwrap_or(solution);
        let mut allowed = probe.allowed(self.limits);
        let must_pass = u8::from(allowed[0] == Verdict::Accepted);
        // Memory is taken and given back before the solution starts, so that the two amounts do not add up.
        let is_early = u8::from(matches!(probe, Probe::MemoryUnder | Probe::MemoryOver | Probe::WrongAnswer));
        let printed = self.longest_answer * u64::from(must_pass);
        let amount = probe.amount(self.limits);
        let spared = &self.spared;
        let source = if is_python {
            let action = if probe == Probe::CompileError { "does not compile".into() } else { format!("'{action}'") };
            let call = format!("run({action}, {is_early}, {{{spared}}}, b'{}')", solution.escape_ascii());
            format!("{}\n\nProbe({amount}, {must_pass}, {printed}).{call}\n", assets::text("probes/frame.py")).into()
        } else {
            let has_cout = language.code == "cpp" && memchr::memmem::find(solution, b"cout").is_some();
            let start = if has_cout { "#include <iostream>\n#define PROBE_HAS_COUT\n" } else { "" };
            let settings: [(&str, &dyn ToString); _] = [
                ("ACTION", &format!("probe_{action}")),
                ("AMOUNT", &amount),
                ("MUST_PASS", &must_pass),
                ("IS_EARLY", &is_early),
                ("PRINTED", &printed),
                ("TEST", &"probe_size"),
                ("SPARED", spared),
            ];
            [start.into(), framed_in_c(&settings, solution)].concat()
        };
        // A package's checker may mind blank lines, and not every judge compiles Python before it runs it.
        allowed.extend((probe == Probe::OutputUnder).then_some(Verdict::WrongAnswer));
        allowed.extend((probe == Probe::CompileError && is_python).then_some(Verdict::RuntimeError));
        let extension = file.rsplit('.').next().unwrap_or_default();
        let mut program = ExpectedSubmission::of_file(format!("probes/{name}.{extension}"), source, allowed);
        program.sources.language = Some(language);
        Some(ExpectedSubmission { probe: Some(probe), wraps: Some(right.path.clone()), ..program })
    }
}
