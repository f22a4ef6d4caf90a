//! Which reads a failed command depends on. With the profiles `min` and `max`, only those give way, and step by step.

use std::sync::Arc;

use super::aim::Aim;
use super::conditions::trace_back;
use super::spec::{AttemptFailure, DraftSpec};
use crate::script::language::{Action, Expr, Instruction, SourceSpan, Syntax, visit};

/// After this many tries the reads that are to blame are drawn at random, and after twice as many all reads are.
const EXACT_TRIES: u32 = 24;
const FAR: i128 = 8;

/// For each variable, whether the command at `at` depends on it.
pub fn blamed_names(syntax: &Syntax, at: SourceSpan) -> Vec<bool> {
    let mut blamed = vec![false; syntax.names.len()];
    let commands = visit(&syntax.commands).filter(|command| command.at.start == at.start);
    commands.flat_map(Instruction::inputs).flat_map(Expr::names).for_each(|name| blamed[name] = true);
    trace_back(syntax, &mut blamed, true);
    blamed
}

/// How the next try differs from the least or the greatest values.
#[derive(Debug, Clone)]
pub struct Nudge {
    /// The failed command, and the reads that it depends on.
    at: u32,
    blamed: Arc<[usize]>,
    tries: u32,
    /// The one read that moves, and by how much. The last read moves first, so that the earlier ones stay extreme.
    pub moved: Option<(usize, i128)>,
}

impl Nudge {
    /// The nudge for a block that has failed `tries` times. `known` has the nudges that worked in its earlier rounds.
    /// `None` if no read aims at an extreme.
    pub fn after(
        spec: &DraftSpec,
        failure: &AttemptFailure,
        block: &[Instruction],
        tries: u32,
        known: &[Self],
    ) -> Option<Self> {
        let is_extreme = |aim: Aim| matches!(aim, Aim::Least | Aim::Most);
        (is_extreme(spec.aim) || spec.site_aims.iter().filter_map(|aims| aims.amount).any(is_extreme)).then_some(())?;
        let at = failure.at.unwrap_or_default();
        let blamed = known.iter().find(|nudge| nudge.at == at.start).map(|nudge| Arc::clone(&nudge.blamed));
        let blamed = blamed.unwrap_or_else(|| {
            let names = blamed_names(&spec.syntax, at);
            let reads = visit(block).filter_map(|command| match &command.action {
                Action::Read(read) if read.target.as_ref().and_then(Expr::name).is_some_and(|name| names[name]) => {
                    Some(read.id)
                }
                _ => None,
            });
            reads.collect()
        });
        // A read that has had to move far is likely to need as much again, or one more.
        let far =
            known.iter().find_map(|nudge| nudge.moved).filter(|&(site, offset)| offset > FAR && blamed.contains(&site));
        let moved = (tries <= EXACT_TRIES && !blamed.is_empty()).then(|| {
            if let Some((site, offset)) = far.filter(|_| tries <= 2) {
                return (site, offset + i128::from(tries) - 1);
            }
            let turn = tries as usize - if far.is_some() { 3 } else { 1 };
            let site = blamed[blamed.len() - 1 - turn % blamed.len()];
            let step = (turn / blamed.len() + 1) as i128;
            // Where each round needs a new value, as in a tree, the search goes on from the latest one.
            let latest = known.iter().filter_map(|nudge| nudge.moved).find(|&(own, _)| own == site);
            (site, if step <= 2 { step } else { step - 2 + latest.map_or(2, |(_, offset)| offset.max(2)) })
        });
        Some(Self { at: at.start, blamed, tries, moved })
    }

    /// Keeps a nudge in `known`, for later tries. Only one that `has_worked` says how far a read had to move.
    pub fn remember(&self, known: &mut Vec<Self>, has_worked: bool) {
        let site = |nudge: &Self| nudge.moved.map(|(site, _)| site);
        let own = Self { moved: self.moved.filter(|_| has_worked), ..self.clone() };
        known.retain(|other| (other.at, site(other)) != (own.at, site(&own)));
        known.insert(0, own);
    }

    pub fn blames(&self, site: usize) -> bool {
        self.blamed.is_empty() || self.tries > 2 * EXACT_TRIES || self.blamed.contains(&site)
    }

    /// How far a read moves from its extreme. `None` if it is drawn at random.
    pub fn offset(&self, site: usize) -> Option<i128> {
        match self.moved {
            _ if !self.blames(site) => Some(0),
            moved => moved.map(|(own, offset)| if own == site { offset } else { 0 }),
        }
    }
}
