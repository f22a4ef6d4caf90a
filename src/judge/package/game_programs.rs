//! A game's submissions, and the probes, which are made from its fastest solution.

use std::collections::BTreeSet;

use super::expected::{ExpectedSubmission, Probe};
use super::rules::filed_under;
use crate::games::game::{Game, assets};
use crate::judge::limits::{GivenLimits, RunLimits};
use crate::judge::verdict::Verdict;

const QUICKEST: &str = "accepted/fast.cpp";
const MEMORY_HOG: &str = "run_time_error/memory-hog.cpp";
const HOGGED_MIB: u64 = 1024;
/// The line of `probes/frame.cpp` that a probe's constants replace.
const PLACE_FOR_NUMBERS: &str = "// The package's numbers go here.";

/// Each one's name, and its file in `data/probes`.
const PROBES: [(Probe, &str, &str); 12] = [
    (Probe::FixedWork, "fixed-work", "fixed"),
    (Probe::TimeUnder, "time-under", "time"),
    (Probe::TimeOver, "time-over", "time"),
    (Probe::Sleep, "sleep", "sleep"),
    (Probe::MemoryUnder, "memory-under", "memory"),
    (Probe::MemoryOver, "memory-over", "memory"),
    (Probe::Recursion, "recursion", "recursion"),
    (Probe::OutputUnder, "output-under", "output"),
    (Probe::OutputOver, "output-over", "output"),
    (Probe::Stderr, "stderr", "stderr"),
    (Probe::ExitCode, "exit-code", "exit"),
    (Probe::CompileError, "compile-error", "compile"),
];

/// A probe recognises a test by this checksum. `probes/frame.cpp` computes the same.
pub fn checksum(input: &[u8]) -> u32 {
    let digits = input.iter().filter(|&&byte| byte >= b'0');
    digits.fold(0, |sum: u32, &byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
}

fn one_file(path: String, source: String, allowed: Vec<Verdict>, probe: Option<Probe>) -> ExpectedSubmission {
    let file = path.rsplit('/').next().unwrap_or_default().to_owned();
    ExpectedSubmission { path, files: vec![(file, source.into())], allowed, probe }
}

/// The submissions whose verdicts still hold with the `given` limits, and with load tests if there are any.
pub fn submissions(game: &Game, given: GivenLimits, has_load: bool) -> impl Iterator<Item = ExpectedSubmission> {
    let own = RunLimits::of_game(game);
    let limits = given.over(own);
    let is_tight = has_load || limits.time < own.time || limits.memory_mib < own.memory_mib;
    assets::submissions(game).into_iter().filter_map(move |(name, source)| {
        let verdict = filed_under(name.split('/').next()?, true, false)?.verdicts()[0];
        let holds = match verdict {
            Verdict::Accepted => name == QUICKEST || !is_tight,
            Verdict::TimeLimit => limits.time <= own.time,
            _ => name != MEMORY_HOG || limits.memory_mib < HOGGED_MIB,
        };
        let allowed = [verdict].into_iter().chain((name == MEMORY_HOG).then_some(Verdict::MemoryLimit)).collect();
        holds.then(|| one_file(format!("submissions/{name}"), source.to_owned(), allowed, None))
    })
}

/// The probes. Each misbehaves on every test whose checksum is not in `spared`, including tests that it does not know.
pub fn probes(game: &Game, limits: RunLimits, spared: &BTreeSet<u32>) -> [ExpectedSubmission; 12] {
    let spared = Vec::from_iter(spared.iter().map(u32::to_string));
    let spared: String = spared.chunks(8).map(|row| format!("    {},\n", row.join(", "))).collect();
    let solution = assets::of(game, &format!("submissions/{QUICKEST}"));
    PROBES.map(|(probe, name, file)| {
        let (purpose, action) = assets::text(&format!("probes/{file}.cpp")).split_once('\n').unwrap_or_default();
        let numbers = format!("{}\nconstexpr unsigned SPARED[] = {{\n{spared}}};", probe.amount_line(limits));
        let frame = assets::text("probes/frame.cpp").replace(PLACE_FOR_NUMBERS, &numbers);
        let source = format!("{purpose}\n{frame}\n{action}\n{solution}");
        one_file(format!("probes/{name}.cpp"), source, probe.allowed(limits), Some(probe))
    })
}
