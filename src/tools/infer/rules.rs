//! The rules that a test can keep beyond its layout and its bounds, and whether some tests keep them.

use std::ops::Range;

use foldhash::HashSet;

use super::number::UNIT;
use super::table::Table;
use super::term::Term;
use crate::script::shapes::UnionFind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    AtMost,
    AtLeast,
    Equal,
    Unequal,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Property {
    /// No two edges join the same vertices.
    Simple,
    Tree,
    Connected,
}

/// A rule about a field, which is the last one that it involves. Of a word, rules compare the length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rule {
    pub field: usize,
    pub kind: RuleKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RuleKind {
    Compare(Relation, Term),
    /// The sum over the rounds of its loop.
    Sum(Relation, Term),
    /// How it compares with the round before, and whether they must differ.
    Order(Relation, bool),
    /// No two rounds have the same values in it and in so many fields before it.
    Distinct(usize),
    /// The remainder of its division by 2.
    Parity(i128),
    /// It and the field before it are the ends of an edge. The number of vertices is in the given field.
    Graph(Property, usize),
}

impl Relation {
    #[inline]
    pub fn holds(self, a: i128, b: i128) -> bool {
        match self {
            Self::AtMost => a <= b,
            Self::AtLeast => a >= b,
            Self::Equal => a == b,
            Self::Unequal => a != b,
        }
    }

    pub fn symbol(self) -> &'static str {
        ["<=", ">=", "==", "!="][self as usize]
    }
}

impl Table<'_> {
    /// The stretches of rows of a field within which `term` has one value.
    pub fn stretches(&self, field: usize, term: Term) -> Box<dyn Iterator<Item = Range<usize>> + '_> {
        let scope = self.layout.scope_of(field);
        match term.has_index() || term.variables().iter().any(|&own| self.layout.scope_of(own) == scope) {
            true => Box::new((0..self.rows[scope].len()).map(|row| row..row + 1)),
            false => Box::new(self.runs[scope].iter().map(|run| run.rows.clone()).filter(|rows| !rows.is_empty())),
        }
    }

    /// The edges in some rows, whose second ends are in `field`.
    fn edges(&self, field: usize, rows: Range<usize>) -> impl Iterator<Item = [i64; 2]> {
        rows.filter_map(move |row| {
            Some([self.measure(field - 1, row)?, self.measure(field, row)?].map(|end| (end / UNIT) as i64))
        })
    }
}

impl Rule {
    /// Whether the table has nothing against it. Of a list that was cut short, only what is there counts.
    pub fn holds(self, table: &Table<'_>) -> bool {
        let field = self.field;
        let scope = table.layout.scope_of(field);
        let mut runs = table.runs[scope].iter();
        let outer = |term: Term, parent: usize| table.value(term, table.layout.scopes[scope].parent, parent);
        match self.kind {
            RuleKind::Compare(relation, term) => table.stretches(field, term).all(|rows| {
                let bound = table.value(term, scope, rows.start);
                table.measures(field, rows).all(|own| bound.is_some_and(|bound| relation.holds(own, bound)))
            }),
            RuleKind::Sum(relation, term) => runs.all(|run| {
                let sum = table.measures(field, run.rows.clone()).fold(0, i128::saturating_add);
                let relation = if run.is_whole() { relation } else { Relation::AtMost };
                outer(term, run.parent).is_some_and(|bound| relation.holds(sum, bound))
            }),
            RuleKind::Order(relation, is_strict) => runs.all(|run| {
                table
                    .measures(field, run.rows.clone())
                    .is_sorted_by(|&before, &own| relation.holds(own, before) && !(is_strict && own == before))
            }),
            RuleKind::Distinct(before) => runs.filter(|run| run.rows.len() > 1).all(|run| {
                let mut seen = HashSet::default();
                // Floats that are written differently may be equal, which only the script finds out.
                let key = |row: usize| {
                    std::array::from_fn::<_, 3, _>(|back| {
                        (back <= before).then(|| table.text(field - back, row)).flatten()
                    })
                };
                run.rows.clone().all(|row| seen.insert(key(row)))
            }),
            RuleKind::Parity(rest) => table.column(field).all(|own| own % (2 * UNIT) == rest * UNIT),
            RuleKind::Graph(property, vertices) => runs.all(|run| {
                let count = outer(Term::Shifted(vertices, 0), run.parent).unwrap_or(0) / UNIT;
                let mut edges = table.edges(field, run.rows.clone());
                let mut components = UnionFind::default();
                match property {
                    Property::Simple => {
                        let mut seen = HashSet::default();
                        edges.all(|[a, b]| seen.insert([a.min(b), a.max(b)]))
                    }
                    Property::Tree => edges.all(|[a, b]| components.join(a, b)),
                    Property::Connected if !run.is_whole() => {
                        run.rounds.is_none_or(|edges| i128::from(edges) + 1 >= count)
                    }
                    Property::Connected => edges.filter(|&[a, b]| components.join(a, b)).count() as i128 + 1 == count,
                }
            }),
        }
    }

    pub fn involves(self, field: usize) -> bool {
        self.field == field
            || match self.kind {
                RuleKind::Compare(_, term) | RuleKind::Sum(_, term) => term.variables().contains(&field),
                RuleKind::Distinct(before) => (self.field - before..self.field).contains(&field),
                RuleKind::Graph(_, vertices) => [vertices, self.field - 1].contains(&field),
                RuleKind::Order(..) | RuleKind::Parity(_) => false,
            }
    }

    /// Whether `other` says nothing more than this does.
    pub fn implies(self, other: Self, all: &[Self]) -> bool {
        use Relation::{AtLeast, AtMost, Equal, Unequal};
        use RuleKind::{Compare, Distinct, Graph, Order, Sum};
        if self.field != other.field {
            return matches!((self.kind, other.kind), (Distinct(a), Distinct(b)) if self.field < other.field && self.field - a >= other.field - b);
        }
        let is_about_other_end = matches!(other.kind, Compare(Unequal, Term::Shifted(own, 0)) if own + 1 == self.field);
        match (self.kind, other.kind) {
            _ if self == other => false,
            (Compare(Equal, a), Compare(Equal, b)) => a.variables() < b.variables(),
            (Compare(Equal, term), Order(..) | Distinct(_)) => term.has_index(),
            (Compare(Equal, _), Compare(..) | RuleKind::Parity(_)) | (Sum(Equal, _), Sum(AtMost, _)) => true,
            (Compare(relation @ (AtMost | AtLeast), a), Compare(wanted, b)) => {
                let is_tighter = |a: i8, b: i8| {
                    relation.holds(a.into(), b.into()) && (wanted == relation || wanted == Unequal && a != b)
                };
                match (a, b) {
                    (Term::Index(a), Term::Index(b)) => is_tighter(a, b),
                    (Term::Shifted(own, a), Term::Shifted(other, b)) if own == other => is_tighter(a, b),
                    // From `x <= k` and `k <= n` follows `x <= n`.
                    (Term::Shifted(middle, a), Term::Shifted(far, b)) => all.iter().any(|rule| {
                        matches!(rule.kind, Compare(own, Term::Shifted(end, more))
                            if rule.field == middle && end == far && (own == relation || own == Equal) && is_tighter(a + more, b))
                    }),
                    (Term::Shifted(own, _), Term::Product(..) | Term::Multiple(..) | Term::Pairs(_)) => relation == wanted && b.variables().contains(&own),
                    _ => false,
                }
            }
            (Order(a, true), Order(b, false)) => a == b,
            (Order(_, true), Distinct(_)) | (Graph(Property::Simple | Property::Tree, _), Distinct(1..)) => true,
            (Distinct(a), Distinct(b)) => a < b,
            (Graph(a, earlier), Graph(b, later)) if a == b => earlier < later,
            (Graph(Property::Tree, _), Graph(..)) => true,
            (Graph(Property::Tree, _), _) => is_about_other_end,
            _ => false,
        }
    }

    /// Whether the rules that it builds on are among `all`: both ends of an edge must be vertices.
    pub fn is_founded(self, all: &[Self]) -> bool {
        let RuleKind::Graph(_, vertices) = self.kind else { return true };
        let is_vertex = |field: usize| {
            all.iter().any(|rule| rule.field == field && matches!(rule.kind, RuleKind::Compare(Relation::AtMost, Term::Shifted(own, _)) if own == vertices))
        };
        is_vertex(self.field - 1) && is_vertex(self.field)
    }
}
