//! Proposing rules, and weighing how well chance explains each one that holds.
//!
//! A rule's *surprise* is minus the logarithm of the chance that values with no such rule would keep it. Where that is
//! hard to work out, it is the number of violations that were to be expected, which is about the same.

use super::field::{Field, Kind, members};
use super::layout::ScopeKind;
use super::number::{UNIT, round_up};
use super::rules::Relation::{self, AtLeast, AtMost, Equal, Unequal};
use super::rules::{Property, Rule, RuleKind};
use super::table::{Run, Table};
use super::term::Term;

/// A chance of 1 in 100.
const CONVINCING: f64 = 4.6;
/// A script holds a list in memory to check these rules, so they are proposed only up to this length.
const LONGEST_HELD: u64 = 1 << 22;
const NEAREST_FIELDS: usize = 8;
/// The most values that are each compared with the bounds of all the others.
const MOST_COMPARED: usize = 100;

pub struct Evidence<'a> {
    pub table: &'a Table<'a>,
    pub fields: &'a [Field],
}

fn whole(value: i128) -> f64 {
    (value / UNIT) as f64
}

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

    /// For some stretches of rows: the value that is nearest to the bound, the bound, and how many values there are.
    fn pairs(&self, field: usize, relation: Relation, term: Term) -> Vec<(i128, i128, usize)> {
        let step = self.table.stretches(field, term).count().div_ceil(MOST_COMPARED).max(1);
        let pair = |rows: std::ops::Range<usize>| {
            let values = self.table.measures(field, rows.clone());
            let value = if relation == AtLeast { values.min() } else { values.max() }?;
            Some((value, self.table.value(term, self.table.layout.scope_of(field), rows.start)?, rows.len()))
        };
        self.table.stretches(field, term).step_by(step).filter_map(pair).collect()
    }

    /// Whether the tests come near a bound often enough. Setters try their bounds, while a value that is merely small
    /// stays far below whatever is large.
    fn is_tried(&self, field: usize, relation: Relation, term: Term) -> bool {
        let layout = self.table.layout;
        let scope = layout.scope_of(field);
        let is_beside = matches!(term, Term::Shifted(other, _) if layout.scope_of(other) == scope);
        let is_size = |field: usize| layout.is_count(field) || self.fields[field].kind == Kind::Word;
        let is_in_header = term.variables().iter().any(|&other| layout.scope_of(other) == scope)
            && (!is_beside || is_size(field) || term.variables().into_iter().any(is_size));
        let mut pairs = self.pairs(field, relation, term);
        pairs.sort_by_key(|&(_, bound, _)| bound);
        let larger = &pairs[pairs.len() / 2..];
        let is_near = |&&(value, bound, len): &&(i128, i128, usize)| {
            (bound - value).abs() <= bound.abs() / (1 + len.min(4) as i128)
        };
        match () {
            () if is_in_header => {
                pairs.iter().any(|&(value, bound, _)| (value - bound).abs() * 20 <= bound && bound >= 3 * UNIT)
            }
            () => is_beside || 6 * larger.iter().filter(is_near).count() >= larger.len(),
        }
    }

    /// Whether chance does not explain a rule. A bound must also be tighter somewhere than each of the `others`.
    pub fn is_convincing(&self, rule: Rule, others: &[Rule]) -> bool {
        let RuleKind::Compare(relation @ (AtMost | AtLeast), term) = rule.kind else {
            return self.surprise(rule) >= CONVINCING;
        };
        let is_likely = |term: Term| {
            self.of_comparison(rule.field, relation, term) >= CONVINCING && self.is_tried(rule.field, relation, term)
        };
        let scope = self.table.layout.scope_of(rule.field);
        let is_always_tighter = |other: Term| {
            let rows = self.table.stretches(rule.field, if other.has_index() { other } else { term });
            let bounds = rows.take(100 * MOST_COMPARED).filter_map(|rows| {
                self.table.value(other, scope, rows.start).zip(self.table.value(term, scope, rows.start))
            });
            let bounds = Vec::from_iter(bounds);
            bounds.iter().all(|&(a, b)| relation.holds(a, b))
                && (bounds.iter().any(|(a, b)| a != b) || other.variables() < term.variables())
        };
        let mut rivals = others.iter().filter_map(|other| match other.kind {
            RuleKind::Compare(own, other_term) if other.field == rule.field && own == relation => Some(other_term),
            _ => None,
        });
        // A field beside it is no rival: in `l <= r <= n`, the script needs both bounds for `r` to be a vertex.
        let is_rival = |other: Term| {
            other.variables() != term.variables()
                && other
                    .variables()
                    .iter()
                    .all(|&own| self.table.layout.scope_of(own) != scope || !self.table.layout.repeats(scope))
        };
        // A list has one such bound, which is the one that its values come nearest to.
        let nearness = |term: Term| {
            let pairs = self.pairs(rule.field, relation, term);
            let shares = pairs.iter().map(|&(value, bound, _)| {
                1.0 / (1.0 + 4.0 * (bound - value).abs() as f64 / bound.abs().max(UNIT) as f64)
            });
            (shares.sum::<f64>() / pairs.len() as f64, std::cmp::Reverse(term.variables()))
        };
        let is_in_list = |term: Term| {
            self.table.layout.repeats(scope)
                && term.variables().iter().all(|&own| self.table.layout.scope_of(own) != scope)
        };
        let is_nearer = |other: Term| {
            is_in_list(term) && !term.has_index() && !other.has_index() && nearness(other) > nearness(term)
        };
        is_likely(term)
            && !rivals
                .any(|other| is_rival(other) && (is_always_tighter(other) || is_nearer(other)) && is_likely(other))
    }

    /// How many values a field spans in a run.
    fn spread(&self, field: usize, run: &Run) -> f64 {
        let own = &self.fields[field];
        let values = self.table.measures(field, run.rows.clone());
        let (low, high) = (values.clone().min().unwrap_or(0), values.max().unwrap_or(0));
        match own.kind {
            Kind::Word if !own.keywords.is_empty() => own.keywords.len() as f64,
            Kind::Word => (members(&own.letters()).count() as f64).powf(whole(high).min(40.0)),
            kind => {
                1.0 + (high - low) as f64 / UNIT as f64
                    * 10f64.powi(if kind == Kind::Float { own.decimals[1] as i32 } else { 0 })
            }
        }
    }

    fn over_runs(&self, field: usize, weigh: impl Fn(&Run, f64) -> f64) -> f64 {
        let runs = self.table.runs[self.table.layout.scope_of(field)].iter();
        runs.filter(|run| run.rows.len() > 1).map(|run| weigh(run, run.rows.len() as f64)).sum()
    }

    /// How often a field would be expected to hit a given value, if it were free to.
    fn expected_hits(&self, field: usize) -> f64 {
        // All rounds count, with those that the sample lacks, since the rule is then confirmed on all.
        self.over_runs(field, |run, len| run.rounds.map_or(len, |rounds| rounds as f64) / self.spread(field, run))
    }

    fn of_comparison(&self, field: usize, relation: Relation, term: Term) -> f64 {
        let pairs = self.pairs(field, relation, term);
        // Each bound is tried on the values of the other stretches.
        let kept = |bound: i128| pairs.iter().filter(|&&(value, ..)| relation.holds(value, bound)).count() as f64;
        let shuffled = pairs.iter().map(|&(_, bound, _)| (pairs.len() as f64 / kept(bound)).ln()).sum::<f64>();
        let closeness = pairs.iter().map(|&(value, bound, len)| match relation {
            Equal => {
                whole(bound).max(1.0).ln() * (len as f64).min(3.0) * f64::from(pairs.len() < 5 && !term.has_index())
            }
            _ if len >= 20
                && bound.abs() >= 10 * UNIT
                && (bound - value).abs().saturating_mul(len as i128) <= 6 * bound.abs() =>
            {
                CONVINCING
            }
            AtMost if len > 1 && bound >= 3 * UNIT && value == bound => {
                if len as i128 * UNIT >= bound {
                    2.5
                } else {
                    1.5
                }
            }
            _ => 0.0,
        });
        let surprise = shuffled + closeness.sum::<f64>();
        // That a value never equals its bound needs evidence of its own, unless values count from 0.
        let is_strict = matches!((relation, term), (AtMost, Term::Shifted(_, -1)) | (AtLeast, Term::Shifted(_, 1)));
        let is_from_zero = relation == AtMost
            && self.fields[field].seen[0] == 0
            && self.table.layout.repeats(self.table.layout.scope_of(field));
        let reached = pairs.iter().filter(|&&(value, bound, _)| value == bound).count();
        if is_strict && !is_from_zero {
            surprise.min(self.expected_hits(field).max(1.2 * reached as f64))
        } else {
            surprise
        }
    }

    fn surprise(&self, Rule { field, kind }: Rule) -> f64 {
        let table = self.table;
        let vertices = |count: usize, run: &Run| {
            let parent = table.layout.scopes[table.layout.scope_of(field)].parent;
            table.value(Term::Shifted(count, 0), parent, run.parent).map_or(1.0, whole).max(1.0)
        };
        match kind {
            RuleKind::Compare(Unequal, _) => self.expected_hits(field),
            RuleKind::Compare(relation, term) => self.of_comparison(field, relation, term),
            RuleKind::Sum(Equal, _) => {
                self.over_runs(field, |run, _| if run.is_whole() { 1.0 + self.spread(field, run).ln() } else { 0.0 })
            }
            RuleKind::Sum(..) => CONVINCING,
            RuleKind::Order(_, is_strict) => {
                let order = self.over_runs(field, |run, len| {
                    (2..=len.min(self.spread(field, run)).min(20.0) as u32).map(|own| f64::from(own).ln()).sum()
                });
                // A few sorted values with no tie among them are taken to be distinct.
                let has_room = self.over_runs(field, |run, len| len * len / self.spread(field, run) / 2.0);
                if is_strict { order.min(3.0 * has_room) } else { order }
            }
            RuleKind::Distinct(before) => self.over_runs(field, |run, len| {
                len * (len - 1.0) / 2.0 / (field - before..=field).map(|own| self.spread(own, run)).product::<f64>()
            }),
            // Setters like round numbers, which are even.
            RuleKind::Parity(_) => {
                let values = table.column(field).take(1000).filter(|value| value % (10 * UNIT) != 0);
                foldhash::HashSet::from_iter(values).len() as f64 * 0.6
            }
            RuleKind::Graph(property, count) => {
                self.over_runs(field, |run, len| match (property, vertices(count, run)) {
                    (Property::Simple, count) => len * len / count / count,
                    (Property::Tree, count) => 0.3 * count,
                    (Property::Connected, count) => count * (-2.0 * run.rounds.unwrap_or(0) as f64 / count).exp(),
                })
            }
        }
    }
}
