//! All that has been learnt of a problem's tests: the layout, each field's bounds, and the rules.

use super::evidence::Evidence;
use super::field::{EMPTY, Field, Kind, widen};
use super::layout::Layout;
use super::number::UNIT;
use super::rules::{Relation, Rule, RuleKind};
use super::table::{Quirks, Run, Table};
use super::term::Term;

#[derive(Debug, Clone, Copy)]
pub struct Claim {
    pub rule: Rule,
    /// Whether chance does not explain it.
    pub is_convincing: bool,
    /// Whether the validators refused tests that broke only this rule.
    pub is_confirmed: bool,
    /// Whether its field goes as far as its term does, with no constant bound before that.
    pub is_only_bound: bool,
}

#[derive(Debug, Clone)]
pub struct Format<'a> {
    pub layout: &'a Layout,
    pub fields: Vec<Field>,
    pub claims: Vec<Claim>,
    /// For each scope, the fewest and the most rounds that it has had.
    pub rounds: Vec<[u64; 2]>,
    /// For each step.
    pub quirks: Vec<Quirks>,
    pub has_blank_end: bool,
    /// Whether the validators refuse some tests that it allows.
    pub lacks_a_rule: bool,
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
        let claim = |rule| Claim {
            rule,
            is_convincing: evidence.is_convincing(rule, &rules),
            is_confirmed: false,
            is_only_bound: matches!(rule.kind, RuleKind::Compare(Relation::Equal, _)),
        };
        let claims = rules.iter().copied().map(claim).collect();
        let rounds_of = |runs: &Vec<Run>| {
            let all = runs.iter().map(|run| run.rounds.unwrap_or(u64::MAX));
            [all.clone().min().unwrap_or(0), all.max().unwrap_or(0)]
        };
        let rounds = table.runs.iter().map(rounds_of).collect();
        Self {
            layout,
            fields,
            claims,
            rounds,
            quirks: table.quirks.clone(),
            has_blank_end: table.has_blank_end,
            lacks_a_rule: false,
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
        let corners = [at(0, 0)?, at(0, last)?, at(1, 0)?, at(1, last)?];
        Some([*corners.iter().min()?, *corners.iter().max()?])
    }

    /// Lets each field go as far as the term that is its only bound.
    pub fn follow_bounds(&mut self) {
        for claim in self.essential().into_iter().filter(|claim| claim.is_only_bound) {
            let Rule { field, kind: RuleKind::Compare(relation, term) } = claim.rule else { continue };
            let Some([low, high]) = self.term_range(term, self.layout.scope_of(field)) else { continue };
            let own = &mut self.fields[field];
            let least = if own.kind == Kind::Word { UNIT } else { low };
            let ends = [relation != Relation::AtMost, relation != Relation::AtLeast];
            widen(
                &mut own.range,
                [if ends[0] { low.max(least) } else { i128::MAX }, if ends[1] { high } else { i128::MIN }],
            );
            own.is_confirmed = [0, 1].map(|end| own.is_confirmed[end] || ends[end] && claim.is_confirmed);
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
        for claim in &mut self.claims {
            let RuleKind::Compare(relation @ (Relation::AtMost | Relation::AtLeast), term) = claim.rule.kind else {
                continue;
            };
            let field = &self.fields[claim.rule.field];
            let end = usize::from(relation == Relation::AtMost);
            let reach = term.value(|own| Some(self.fields[own].seen[1]), 0, UNIT).unwrap_or(0);
            let is_plain = if end == 1 {
                matches!(term, Term::Shifted(..) | Term::Index(_))
            } else {
                matches!(term, Term::Multiple(..))
            };
            claim.is_only_bound |= is_plain && !field.is_confirmed[end] && 3 * field.seen[end].abs() >= reach.abs();
        }
        self.follow_bounds();
        // The two ends of an edge are alike, though in a few tests one of them may never be the first vertex.
        for rule in self.rules() {
            if matches!(rule.kind, RuleKind::Graph(..)) && !self.fields[rule.field].is_confirmed[0] {
                let least = self.fields[rule.field - 1].range[0].min(self.fields[rule.field].range[0]);
                self.fields[rule.field - 1..=rule.field].iter_mut().for_each(|end| end.range[0] = least);
            }
        }
    }

    /// A copy for editing tests. Where the validators have the last word, an edit may as well go beyond a guess.
    pub fn roomier(&self) -> Self {
        let mut format = self.clone();
        for field in format.fields.iter_mut().filter(|field| field.kind != Kind::Word) {
            let [low, high] = field.range;
            let wider = [(4 * low).min(0), (4 * high).max(10 * UNIT)];
            field.range = [0, 1].map(|end| if field.is_confirmed[end] { field.range[end] } else { wider[end] });
        }
        format.follow_bounds();
        format
    }

    /// Makes room for a word that no sample had. Returns whether that changed anything.
    pub fn admit(&mut self, field: usize, word: &[u8]) -> bool {
        let before = self.fields[field].kind;
        let has_changed = self.fields[field].admit(word);
        if self.fields[field].kind != before || self.fields[field].range[0] < 0 || self.fields[field].has_signed_zero {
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
        let before = self.essential();
        self.retain(|claim| claim.rule.holds(table));
        // A false rule may have been why the validators refused a value.
        let kept = self.rules();
        for Claim { rule, .. } in before.into_iter().filter(|claim| !kept.contains(&claim.rule)) {
            (0..self.fields.len())
                .filter(|&field| rule.involves(field))
                .for_each(|field| self.fields[field].is_confirmed = [false; 2]);
        }
    }
}
