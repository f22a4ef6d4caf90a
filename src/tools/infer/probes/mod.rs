//! Finding a format's true bounds, and dropping its false rules, by [trials](super::trials).

mod bounds;
mod rules;
mod spelling;

use super::evidence::Evidence;
use super::field::Kind;
use super::format::Claim;
use super::number::UNIT;
use super::rules::{Relation, RuleKind};
use super::table::Table;
use super::term::Term;
use super::trials::Trials;
use crate::host::Outcome;

const PASSES: usize = 5;
/// How many tests of the finished format show whether it lacks a rule.
const CONTROLS: usize = 8;
/// How many random edits start each of the first passes.
const WILD_EDITS: usize = 24;

impl Trials<'_, '_> {
    /// Whether the validators accept a test whose counts differ from the samples'. If so, the layout is right.
    pub fn layout_holds(&mut self, is_telling: &dyn Fn(&Table<'_>) -> bool) -> Outcome<bool> {
        let mut free = self.format.clone();
        free.retain(|claim| {
            !matches!(claim.rule.kind, RuleKind::Compare(Relation::Equal, _))
                || self.format.fields[claim.rule.field].kind == Kind::Word
        });
        for field in (0..free.fields.len()).filter(|&field| free.layout.is_count(field)) {
            let [low, high] = free.fields[field].range;
            free.fields[field].range = [low.min((low - 2 * UNIT).max(2 * UNIT)), high + UNIT];
        }
        free.follow_bounds();
        for attempt in 0..4 {
            if attempt == 2 {
                free.retain(|claim| claim.is_convincing);
            }
            let test = self.generated(&free, is_telling);
            if self.put(test)? == Some(true) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `letters` are those that the validators' sources spell out. `table` has the given tests.
    pub fn probe(&mut self, table: &Table<'_>, letters: &[u8]) -> Outcome {
        let count = self.format.fields.len();
        let fields = Vec::from_iter((0..count).filter(|&field| !self.format.layout.is_key(field)));
        // A limit on a sum would keep the trials small, so it is set aside until the sizes are known.
        let is_limit = |claim: &mut Claim| matches!(claim.rule.kind, RuleKind::Sum(Relation::AtMost, _));
        let limits = Vec::from_iter(self.format.claims.extract_if(.., is_limit));
        let mut is_boundless = vec![[false; 2]; count];
        // What one pass cannot decide, a later one often can, since the other fields have more room by then. Large tests
        // wait until the rules that they must keep are known.
        for pass in 0..PASSES {
            for _ in (0..WILD_EDITS).filter(|_| pass < 2) {
                self.wander(&fields)?;
            }
            for &field in &fields {
                self.probe_rules(field)?;
                if pass == 0 {
                    self.probe_spelling(field, letters)?;
                }
                self.format.confirm_consequences();
                self.format.settle_bounds(field);
                for end in [0, 1] {
                    let is_size = self.format.is_size(field);
                    let is_open = !self.format.fields[field].is_confirmed[end] || is_size && (pass, end) == (2, 0);
                    if is_open
                        && !is_boundless[field][end]
                        && (end == 0 || pass >= 2 || !is_size)
                        && self.format.fields[field].keywords.is_empty()
                    {
                        is_boundless[field][end] = !self.probe_bound(field, end)?;
                    }
                }
            }
        }
        for field in fields {
            if (Evidence { table, fields: &self.format.fields }).is_size(field) && !self.probe_sum(table, field)? {
                self.format.claims.extend(limits.iter().filter(|claim| claim.rule.field == field));
            }
        }
        self.format.retain(|claim| claim.is_confirmed || claim.is_convincing);
        self.control()
    }

    /// Tries the format's own tests. If the validators refuse some, they have a rule that was not found. That rule may
    /// be why they refused other trials too, so nothing counts as confirmed.
    fn control(&mut self) -> Outcome {
        self.deadline = None;
        let format = self.format.clone();
        let mut refusals = 0;
        for _ in 0..CONTROLS {
            let test = self.generated(&format, &|_| true);
            refusals += usize::from(self.put(test)? == Some(false));
        }
        self.format.lacks_a_rule = refusals > 0;
        if refusals > CONTROLS / 4 {
            let is_usual = |Claim { rule, .. }: &Claim| match rule.kind {
                RuleKind::Compare(Relation::AtLeast, Term::Shifted(other, _)) => {
                    format.layout.scope_of(other) == format.layout.scope_of(rule.field)
                }
                RuleKind::Compare(Relation::Equal, term) => matches!(term, Term::Shifted(_, 0)),
                kind => matches!(
                    kind,
                    RuleKind::Compare(_, Term::Shifted(..) | Term::Multiple(..))
                        | RuleKind::Graph(..)
                        | RuleKind::Distinct(0)
                ),
            };
            self.format.retain(|claim| claim.is_convincing || is_usual(claim));
            self.format.claims.iter_mut().for_each(|claim| claim.is_confirmed = false);
            self.format.fields.iter_mut().for_each(|field| field.is_confirmed = [false; 2]);
        }
        Ok(())
    }
}
