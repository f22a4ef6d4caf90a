//! All that has been learnt of a problem's tests: the layout, each field's bounds, and the rules.

use super::evidence::{CONVINCING, Evidence};
use super::field::{EMPTY, Field, Kind, widen};
use super::layout::Layout;
use super::number::UNIT;
use super::rules::{Relation, Rule, RuleKind};
use super::table::{Quirks, Table};
use super::term::Term;

#[derive(Debug, Clone, Copy)]
pub struct Claim {
    pub rule: Rule,
    /// Whether chance does not explain it.
    pub is_convincing: bool,
    /// Whether the validators refused tests that broke only this rule.
    pub is_confirmed: bool,
}

#[derive(Debug, Clone)]
pub struct Format<'a> {
    pub layout: &'a Layout,
    pub fields: Vec<Field>,
    pub claims: Vec<Claim>,
    /// For each scope, whether it always has a round.
    pub is_never_empty: Vec<bool>,
    /// For each step.
    pub quirks: Vec<Quirks>,
    pub has_blank_end: bool,
}

/// Whether a field of digits is a word, such as a binary string or a row of a grid: a variable gives its length.
fn is_digit_string(table: &Table<'_>, fields: &[Field], field: usize) -> bool {
    let layout = table.layout;
    let scope = layout.scope_of(field);
    let has_length = |count: usize| {
        (0..table.rows[scope].len()).all(|row| {
            table
                .text(field, row)
                .is_none_or(|word| table.value(Term::Shifted(count, 0), scope, row) == Some(word.len() as i128 * UNIT))
        })
    };
    let is_binary = || {
        table.texts(field).all(|word| word.iter().all(|digit| b"01".contains(digit)))
            && table.texts(field).any(|word| word.len() > 5 && word[1..].contains(&b'1'))
    };
    let own = &fields[field];
    own.kind == Kind::Integer
        && own.seen[0] >= 0
        && own.seen[1] >= 100 * UNIT
        && !layout.is_count(field)
        && (layout.visible(field).any(|count| fields[count].kind == Kind::Integer && has_length(count)) || is_binary())
}

impl<'a> Format<'a> {
    /// The narrowest format of the table, with every rule that holds in it.
    pub fn learn(table: &mut Table<'a>) -> Self {
        let layout = table.layout;
        let mut fields = Vec::from_iter((0..layout.places.len()).map(|field| Field::of(table.texts(field), false)));
        table.measure_with(|field| fields[field].kind == Kind::Word);
        let strings = Vec::from_iter((0..fields.len()).filter(|&field| is_digit_string(table, &fields, field)));
        strings.iter().for_each(|&field| fields[field] = Field::of(table.texts(field), true));
        if !strings.is_empty() {
            table.measure_with(|field| fields[field].kind == Kind::Word);
        }
        for (place, field) in fields.iter_mut().enumerate().filter(|(_, field)| field.kind == Kind::Word) {
            // The table knows the true length of a word that was cut short.
            field.range = EMPTY;
            table.column(place).for_each(|len| widen(&mut field.range, [len; 2]));
            field.seen = field.range;
            if layout.is_key(place) {
                field.keywords = table.texts(place).map(<[u8]>::to_vec).collect();
            }
        }
        for field in fields.iter_mut().filter(|field| field.range == EMPTY) {
            // No test has reached it, as when every list of some kind is empty.
            field.admit(b"1");
            field.seen = field.range;
        }

        let evidence = Evidence { table, fields: &fields };
        let mut rules = Vec::new();
        for field in 0..fields.len() {
            rules.extend(evidence.rules_of(field, &rules));
        }
        let claim = |rule| Claim { rule, is_convincing: evidence.surprise(rule) >= CONVINCING, is_confirmed: false };
        let claims = rules.into_iter().map(claim).collect();
        let is_never_empty = table.runs.iter().map(|runs| runs.iter().all(|run| !run.rows.is_empty())).collect();
        Self {
            layout,
            fields,
            claims,
            is_never_empty,
            quirks: table.quirks.clone(),
            has_blank_end: table.has_blank_end,
        }
    }

    pub fn rules(&self) -> Vec<Rule> {
        self.claims.iter().map(|claim| claim.rule).collect()
    }

    /// Drops the other claims, and those that build on them.
    pub fn retain(&mut self, keeps: impl Fn(&Claim) -> bool) {
        self.claims.retain(keeps);
        let rules = self.rules();
        self.claims.retain(|claim| claim.rule.is_founded(&rules));
    }

    /// The claims that no other implies.
    pub fn essential(&self) -> Vec<Claim> {
        let rules = self.rules();
        let is_implied = |rule: Rule| rules.iter().any(|other| other.implies(rule, &rules));
        self.claims.iter().copied().filter(|claim| !is_implied(claim.rule)).collect()
    }

    /// The least and the greatest value of a term that the bounds allow in a scope.
    pub fn term_range(&self, term: Term, scope: usize) -> Option<[i128; 2]> {
        let rounds = match term.has_index() {
            true => self
                .layout
                .indexed(scope)
                .and_then(|own| self.term_range(self.layout.scopes[own].count?, self.layout.scopes[own].parent))?[1],
            false => 0,
        };
        let last = (rounds / UNIT - 1).clamp(0, u32::MAX.into()) as u64;
        let at = |end: usize, index| term.value(|field| Some(self.fields[field].range[end]), index, UNIT);
        Some([at(0, 0)?.min(at(0, last)?), at(1, 0)?.max(at(1, last)?)])
    }

    /// Lets each field go as far as the variable that bounds it, if `follows` says that no constant bounds it too.
    pub fn follow_bounds(&mut self, follows: impl Fn(&Self, &Claim, Term) -> bool) {
        for claim in self.essential() {
            let Rule { field, kind: RuleKind::Compare(relation @ (Relation::AtMost | Relation::Equal), term) } =
                claim.rule
            else {
                continue;
            };
            let Some([low, high]) =
                self.term_range(term, self.layout.scope_of(field)).filter(|_| follows(self, &claim, term))
            else {
                continue;
            };
            let own = &mut self.fields[field];
            let least = if own.kind == Kind::Word { UNIT } else { low };
            widen(&mut own.range, [if relation == Relation::Equal { low.max(least) } else { i128::MAX }, high]);
            own.is_confirmed = [
                own.is_confirmed[0] || claim.is_confirmed && relation == Relation::Equal,
                own.is_confirmed[1] || claim.is_confirmed,
            ];
        }
    }

    /// Rounds the bounds that no validator has confirmed.
    pub fn guess_bounds(&mut self, table: &Table<'_>) {
        for (place, field) in self.fields.iter_mut().enumerate().filter(|&(place, _)| !self.layout.is_key(place)) {
            let [low, high] = field.guessed_range(table, place);
            let is_fixed = field.kind == Kind::Word
                && field.seen[0] == field.seen[1]
                && (field.seen[1] == UNIT || table.column(place).count() > 4);
            let ends = [(low, i128::MAX), (high, i128::MIN)];
            widen(
                &mut field.range,
                std::array::from_fn(|end| if field.is_confirmed[end] || is_fixed { ends[end].1 } else { ends[end].0 }),
            );
        }
        self.follow_bounds(|format, claim, term| {
            let field = &format.fields[claim.rule.field];
            let reach = term.value(|own| Some(format.fields[own].seen[1]), 0, UNIT).unwrap_or(0);
            matches!(claim.rule.kind, RuleKind::Compare(Relation::Equal, _))
                || !field.is_confirmed[1]
                    && matches!(term, Term::Shifted(..) | Term::Index(_))
                    && 3 * field.seen[1] >= reach
        });
        // The two ends of an edge are alike, though in a few tests one of them may never be the first vertex.
        for rule in self.rules() {
            if matches!(rule.kind, RuleKind::Graph(..)) && !self.fields[rule.field].is_confirmed[0] {
                let least = self.fields[rule.field - 1].range[0].min(self.fields[rule.field].range[0]);
                self.fields[rule.field - 1..=rule.field].iter_mut().for_each(|end| end.range[0] = least);
            }
        }
    }

    /// Makes room for a word that no sample had. Returns whether that changed anything.
    pub fn admit(&mut self, field: usize, word: &[u8]) -> bool {
        let before = self.fields[field].kind;
        let has_changed = self.fields[field].admit(word);
        if self.fields[field].kind != before || self.fields[field].range[0] < 0 {
            self.retain(|claim| !claim.rule.involves(field));
        }
        has_changed
    }

    /// Makes room for the tests of another table, which are known to be legal.
    pub fn absorb(&mut self, table: &Table<'_>) {
        for (place, field) in self.fields.iter_mut().enumerate() {
            if table.texts(place).any(|word| !field.keywords.contains(word)) {
                field.keywords.clear();
            }
            table.texts(place).for_each(|word| _ = field.admit(word));
            table.column(place).for_each(|measure| widen(&mut field.range, [measure; 2]));
        }
        self.retain(|claim| claim.rule.holds(table));
    }
}
