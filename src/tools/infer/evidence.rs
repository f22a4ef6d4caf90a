//! Weighing how well chance explains a rule that holds.
//!
//! A rule's *surprise* is minus the logarithm of the chance that values with no such rule would keep it. Where that is
//! hard to work out, it is the number of violations that were to be expected, which is about the same.

use super::field::{Field, Kind, members};
use super::number::UNIT;
use super::rules::Relation::{self, AtLeast, AtMost, Equal, Unequal};
use super::rules::{Property, Rule, RuleKind};
use super::table::{Run, Table};
use super::term::Term;

/// A chance of 1 in 100.
const CONVINCING: f64 = 4.6;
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
    /// For some stretches of rows: the value that is nearest to the bound, the bound, and how many values there are.
    pub fn pairs(&self, field: usize, relation: Relation, term: Term) -> Vec<(i128, i128, usize)> {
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
