//! A game's submissions, and the probes, which are made from its fastest solution.

use std::collections::BTreeSet;

use super::expected::ExpectedSubmission;
use super::probes;
use super::rules::filed_under;
use crate::games::game::{Game, assets};
use crate::judge::limits::{GivenLimits, RunLimits};
use crate::judge::verdict::Verdict;

const QUICKEST: &str = "accepted/fast.cpp";
const MEMORY_HOG: &str = "run_time_error/memory-hog.cpp";
const HOGGED_MIB: u64 = 1024;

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
        holds.then(|| ExpectedSubmission::of_file(format!("submissions/{name}"), source.into(), allowed))
    })
}

pub fn probes(game: &Game, limits: RunLimits, spared: &BTreeSet<u32>) -> Vec<ExpectedSubmission> {
    probes::of_game(assets::of(game, &format!("submissions/{QUICKEST}")), limits, spared)
}
