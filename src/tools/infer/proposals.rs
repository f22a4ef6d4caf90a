//! The rules that are worth trying for a field, given its kind and its place in the layout.

use super::evidence::Evidence;
use super::field::Kind;
use super::layout::ScopeKind;
use super::number::{UNIT, round_up};
use super::rules::Relation::{self, AtLeast, AtMost, Equal, Unequal};
use super::rules::{Property, Rule, RuleKind};
use super::term::Term;

/// A script holds a list in memory to check these rules, so they are proposed only up to this length.
const LONGEST_HELD: u64 = 1 << 22;
const NEAREST_FIELDS: usize = 8;

impl Evidence<'_> {
    /// The rules about a field that hold in the table. `known` are those about earlier fields.
    pub fn rules_of(&self, field: usize, known: &[Rule]) -> Vec<Rule> {
        if self.table.layout.is_key(field) {
            return Vec::new();
        }
        let holding = |kinds: Vec<RuleKind>| {
            kinds.into_iter().map(move |kind| Rule { field, kind }).filter(|rule| rule.holds(self.table))
        };
        let is_readable = |rule: &Rule| (0..=field).all(|own| !self.fields[own].has_signed_zero || !rule.involves(own));
        let holding = |kinds| holding(kinds).filter(is_readable);
        let mut rules = Vec::from_iter(holding(self.comparisons(field)).filter(|&rule| self.is_plausible(rule)));
        let all = [known, &rules].concat();
        rules.extend(holding(
            self.over_rounds(field).into_iter().filter(|&kind| Rule { field, kind }.is_founded(&all)).collect(),
        ));
        rules
    }

    fn is_whole_number(&self, field: usize) -> bool {
        self.fields[field].kind != Kind::Float
    }

    fn comparisons(&self, field: usize) -> Vec<RuleKind> {
        let layout = self.table.layout;
        let own = &self.fields[field];
        let is_measured = |&other: &usize| {
            !layout.is_key(other) && (self.fields[other].kind != Kind::Word || self.fields[other].seen[1] > UNIT)
        };
        if !is_measured(&field) || !own.keywords.is_empty() {
            return Vec::new();
        }
        let others = Vec::from_iter(layout.visible(field).filter(is_measured).take(NEAREST_FIELDS));
        let mut found = Vec::new();
        for &other in others.iter().rev() {
            let shifted = |relation: Relation, plus: i8| (relation, Term::Shifted(other, plus));
            let are_whole = self.is_whole_number(field) && self.is_whole_number(other);
            found.push(shifted(AtMost, 0));
            found.extend(are_whole.then(|| shifted(Equal, 0)));
            if own.kind == Kind::Word {
                found.extend(
                    [shifted(Equal, -1), (Equal, Term::Multiple(other, 2, 0))].into_iter().filter(|_| are_whole),
                );
                continue;
            }
            let is_number = self.fields[other].kind != Kind::Word;
            found.extend(is_number.then(|| shifted(AtLeast, 0)));
            found.extend(
                (is_number && own.seen[0] < 0 && self.fields[other].seen[0] >= 0)
                    .then_some((AtLeast, Term::Multiple(other, -1, 0))),
            );
            found.extend(
                (is_number
                    && other + 1 == field
                    && layout.scope_of(other) == layout.scope_of(field)
                    && !layout.is_count(other)
                    && !layout.is_count(field))
                .then(|| shifted(Unequal, 0)),
            );
            found.extend(are_whole.then(|| shifted(AtMost, -1)));
            if are_whole && is_number {
                found.push(shifted(AtLeast, 1));
                found.extend(
                    [shifted(AtLeast, -1), (AtMost, Term::Pairs(other))].into_iter().filter(|_| layout.is_count(field)),
                );
                let sizes = others.iter().filter(|&&own| own < other && layout.is_count(own) && layout.is_count(other));
                found.extend(sizes.map(|&own| (AtMost, Term::Product(own, other))));
            }
        }
        let is_indexed =
            layout.indexed(layout.scope_of(field)).is_some_and(|scope| layout.scopes[scope].count.is_some());
        if own.kind == Kind::Integer && is_indexed {
            let all =
                [(AtMost, -1), (AtMost, 0), (AtMost, 1), (Equal, 0), (Equal, 1), (Unequal, i8::from(own.seen[0] > 0))];
            found.extend(all.map(|(relation, plus)| (relation, Term::Index(plus))));
        }
        found.extend(
            (own.kind == Kind::Integer && own.seen[0] < 0 && own.seen[1] > 0).then_some((Unequal, Term::Constant(0))),
        );
        let parities =
            [0, 1].map(RuleKind::Parity).into_iter().filter(|_| own.kind == Kind::Integer && own.seen[0] >= 0);
        found.into_iter().map(|(relation, term)| RuleKind::Compare(relation, term)).chain(parities).collect()
    }

    /// A value that is always far from its bound is not bounded by it, in any sense that a setter has.
    fn is_plausible(&self, rule: Rule) -> bool {
        let RuleKind::Compare(relation, term) = rule.kind else { return true };
        let mut pairs = self.pairs(rule.field, relation, term).into_iter();
        match (relation, term) {
            (AtLeast, _) => pairs.any(|(value, bound, _)| value - bound <= 8 * bound.abs() + 4 * UNIT),
            (Unequal, Term::Index(_)) => self.table.runs[self.table.layout.scope_of(rule.field)].iter().all(|run| {
                self.table
                    .measures(rule.field, run.rows.clone())
                    .all(|own| own <= (i128::from(run.rounds.unwrap_or(0)) + 1) * UNIT)
            }),
            _ => true,
        }
    }

    fn over_rounds(&self, field: usize) -> Vec<RuleKind> {
        let layout = self.table.layout;
        let scope = layout.scope_of(field);
        let own = &self.fields[field];
        let mut found = Vec::new();
        if !layout.repeats(scope) {
            return found;
        }
        let is_cases = layout.scopes[scope].kind == ScopeKind::Lines && !layout.is_rows(scope);
        let outer = layout
            .visible(field)
            .filter(|&other| layout.scope_of(other) != scope && self.fields[other].kind == Kind::Integer);
        let outer = Vec::from_iter(outer.take(NEAREST_FIELDS));
        if own.kind != Kind::Word && !is_cases && !layout.is_count(field) {
            found.extend(
                [AtLeast, AtMost]
                    .into_iter()
                    .flat_map(|relation| [true, false].map(|is_strict| RuleKind::Order(relation, is_strict))),
            );
        }
        if own.kind == Kind::Integer && own.seen[0] >= 0 {
            let totals = outer.iter().map(|&other| Term::Shifted(other, 0)).chain([Term::Constant(100 * UNIT)]);
            found.extend(totals.map(|total| RuleKind::Sum(Equal, total)));
        }
        found.extend(self.limit_on_sum(field).map(|most| RuleKind::Sum(AtMost, Term::Constant(most))));

        let is_short = self.table.runs[scope].iter().all(|run| run.rounds.is_some_and(|rounds| rounds <= LONGEST_HELD));
        let has_index = layout.scopes[scope].count.is_some() || layout.scopes[scope].kind == ScopeKind::Lines;
        if is_cases || !is_short || !has_index || layout.is_count(field) {
            return found;
        }
        let is_beside =
            |back: usize| field >= back && layout.scope_of(field - back) == scope && !layout.is_key(field - back);
        let is_first = |before: usize| before == 0 || !is_beside(before + 1);
        found.extend(
            (0..3).take_while(|&before| is_beside(before)).filter(|&before| is_first(before)).map(RuleKind::Distinct),
        );
        let are_vertices = is_beside(1)
            && [field - 1, field]
                .iter()
                .all(|&end| self.fields[end].kind == Kind::Integer && self.fields[end].seen[0] >= 0);
        for &vertices in
            outer.iter().filter(|&&own| are_vertices && self.fields[own].seen[1] <= i128::from(LONGEST_HELD) * UNIT)
        {
            let is_tree = layout.scopes[scope].count == Some(Term::Shifted(vertices, -1));
            let joined = if is_tree { Property::Tree } else { Property::Connected };
            found.extend([Property::Simple, joined].map(|property| RuleKind::Graph(property, vertices)));
        }
        found
    }

    /// Whether a field decides the size of a case or of a ragged row, so that its sum is likely to be bounded.
    pub fn is_size(&self, field: usize) -> bool {
        let layout = self.table.layout;
        let is_long = self.fields[field].kind == Kind::Word && self.fields[field].range[1] >= 1000 * UNIT;
        layout.repeats(layout.scope_of(field)) && (layout.is_count(field) || is_long)
    }

    /// The sum of a size has a limit if there are tests of many rounds and tests of a large size, but none of both.
    fn limit_on_sum(&self, field: usize) -> Option<i128> {
        let runs = self.table.runs[self.table.layout.scope_of(field)].iter().filter(|_| self.is_size(field));
        let sum = runs.clone().map(|run| self.table.measures(field, run.rows.clone()).sum::<i128>()).max()?;
        let rounds = runs.map(|run| run.rounds.unwrap_or(run.rows.len() as u64)).max()?;
        let largest = self.fields[field].seen[1];
        let most = round_up(sum, 0.3);
        (largest >= 50 * UNIT && most <= 10 * largest && i128::from(rounds) * largest >= 5 * most).then_some(most)
    }
}
