//! Putting each rule to the validators, with tests that break it and no other.

use super::bounds::BOUNDLESS_SIZE;
use crate::engine::SplitMix64;
use crate::host::Outcome;
use crate::tools::infer::field::Kind;
use crate::tools::infer::format::{Claim, Format};
use crate::tools::infer::number::UNIT;
use crate::tools::infer::rules::{Relation, Rule, RuleKind};
use crate::tools::infer::table::Table;
use crate::tools::infer::term::Term;
use crate::tools::infer::trials::{Edit, Trials};

impl Format<'_> {
    /// From `l <= r` and `r <= n` follows `l <= n`, which no test can break alone.
    pub fn confirm_consequences(&mut self) {
        let confirmed = Vec::from_iter(self.claims.iter().filter(|claim| claim.is_confirmed).map(|claim| claim.rule));
        let shift = |field: usize, relation: Relation, other: usize| {
            let is_confirmed = |&plus: &i8| {
                confirmed.contains(&Rule { field, kind: RuleKind::Compare(relation, Term::Shifted(other, plus)) })
            };
            [-1, 0, 1]
                .into_iter()
                .filter(is_confirmed)
                .min_by_key(|&plus| if relation == Relation::AtMost { plus } else { -plus })
        };
        for claim in &mut self.claims {
            let Rule { field, kind: RuleKind::Compare(Relation::AtMost, Term::Shifted(far, plus)) } = claim.rule else {
                continue;
            };
            let shifts = shift(field + 1, Relation::AtLeast, field).zip(shift(field + 1, Relation::AtMost, far));
            claim.is_confirmed |= shifts.is_some_and(|(above, below)| below - above <= plus);
        }
    }

    /// Takes a confirmed bound of a list for its only one, as that of a vertex is. That saves the largest trials.
    pub fn settle_bounds(&mut self, field: usize) {
        let layout = self.layout;
        let scope = layout.scope_of(field);
        for claim in self.claims.iter_mut().filter(|claim| claim.rule.field == field && claim.is_confirmed) {
            match claim.rule.kind {
                RuleKind::Compare(Relation::AtLeast, Term::Shifted(other, _)) => {
                    claim.is_only_bound =
                        layout.repeats(scope) && layout.scope_of(other) == scope && !layout.is_count(field)
                }
                RuleKind::Compare(Relation::AtMost, term)
                | RuleKind::Compare(Relation::AtLeast, term @ Term::Multiple(..)) => {
                    claim.is_only_bound = term.variables().iter().all(|&own| layout.scope_of(own) != scope);
                }
                _ => {}
            }
        }
        self.follow_bounds();
    }
}

impl Trials<'_, '_> {
    /// Changes some number a little. Most such tests are legal, and together they disprove most rules of chance.
    pub fn wander(&mut self, fields: &[usize]) -> Outcome {
        let format = self.format.clone();
        let free = Vec::from_iter(
            fields
                .iter()
                .copied()
                .filter(|&field| format.fields[field].kind != Kind::Word && !format.layout.is_count(field)),
        );
        let Some(&field) = free.get(self.count % free.len().max(1)) else { return Ok(()) };
        let edit: Edit<'_> = &|table, row, random| {
            let own = table.measure(field, row)?;
            let value = own + random.pick(&[-3, -2, -1, -1, 1, 1, 2, 5, 9]) * UNIT;
            let [low, high] = format.fields[field].range;
            let is_open = (value >= low || !format.fields[field].is_confirmed[0])
                && (value <= high || !format.fields[field].is_confirmed[1]);
            is_open.then(|| vec![(field, row, format.word_for(field, value, b"0"))])
        };
        let is_news = |table: &Table<'_>| format.claims.iter().any(|claim| !claim.rule.holds(table));
        let test = self.edited(field, edit, &is_news);
        self.put(test).map(drop)
    }

    pub fn probe_rules(&mut self, field: usize) -> Outcome {
        let mut tried = Vec::new();
        let is_next = |claim: &Claim, tried: &[Rule]| {
            claim.rule.field == field && !claim.is_confirmed && !tried.contains(&claim.rule)
        };
        while let Some(Claim { rule, .. }) = self.format.essential().into_iter().find(|claim| is_next(claim, &tried)) {
            tried.push(rule);
            let mut without = self.format.clone();
            without.retain(|claim| claim.rule != rule);
            let others = without.rules();
            let [low, high] = without.fields[field].range;
            let breaks_only_it = |table: &Table<'_>| {
                !rule.holds(table)
                    && table.column(field).all(|own| (low..=high).contains(&own))
                    && others.iter().all(|other| other.holds(table))
            };
            let edit: Edit<'_> = &|table, row, random| near_miss(&without, rule, table, row, random);
            let mut refusals = 0;
            // Where few tests are legal, several refusals are needed to confirm a rule.
            for attempt in 0..8 {
                let test = if attempt % 2 == 0 {
                    self.edited(field, edit, &breaks_only_it)
                } else {
                    self.generated(&without, &breaks_only_it)
                };
                match self.put(test)? {
                    Some(true) => break,
                    None if attempt == 1 && refusals == 0 => break,
                    verdict => refusals += usize::from(verdict.is_some()),
                }
            }
            // The rules that it implies hold with it.
            let all = self.format.rules();
            if refusals > 0 && all.contains(&rule) {
                self.format
                    .claims
                    .iter_mut()
                    .for_each(|claim| claim.is_confirmed |= claim.rule == rule || rule.implies(claim.rule, &all));
            }
        }
        Ok(())
    }
}

/// An edit of one row that may break `rule`.
fn near_miss(
    format: &Format<'_>,
    rule: Rule,
    table: &Table<'_>,
    row: usize,
    random: &mut SplitMix64,
) -> Option<Vec<(usize, usize, Vec<u8>)>> {
    let field = rule.field;
    let scope = format.layout.scope_of(field);
    let rows = table.run_of(scope, row).rows.clone();
    let other = rows.start + random.below(rows.len());
    let copy = |to: (usize, usize), from: (usize, usize)| Some((to.0, to.1, table.text(from.0, from.1)?.to_vec()));
    let beside = field.checked_sub(1).filter(|&own| format.layout.scope_of(own) == scope);
    let edits = match (random.up_to(6), beside) {
        (1, _) => (field.saturating_sub(2)..=field)
            .filter(|&own| rule.involves(own) && format.layout.scope_of(own) == scope)
            .map(|own| copy((own, row), (own, other)))
            .collect(),
        (2, _) => vec![copy((field, row), (field, other)), copy((field, other), (field, row))],
        (3, Some(own)) => {
            let from = random.pick(&[row, other]);
            vec![copy((field, row), (own, from)), copy((own, row), (field, from))]
        }
        _ => {
            let near = if let RuleKind::Compare(_, term) = rule.kind {
                table.value(term, scope, row)
            } else {
                table.measure(field, other)
            }?;
            let value = Some(near + random.pick(&[-1, 0, 1]) * UNIT)
                .filter(|&own| format.fields[field].kind != Kind::Word || (UNIT..BOUNDLESS_SIZE).contains(&own))?;
            let value = if format.fields[field].kind == Kind::Float { value } else { value / UNIT * UNIT };
            vec![Some((field, row, format.word_for(field, value, table.text(field, row)?)))]
        }
    };
    edits.into_iter().collect()
}
