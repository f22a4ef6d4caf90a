//! The limits of ANKGAME's contest.

use super::solver::Ankgame;
use crate::engine::Problem;
use crate::games::game::Limits;

pub(super) const LIMITS: Limits = Limits {
    layout: Ankgame::LAYOUT,
    max_cases: 1000,
    max_n: 100_000,
    max_sum_n: 1_000_000,
    max_value: 10_000_000_000,
    seconds: 1,
    subtasks: &[],
};
