//! Finding how far the validators let a value, a length or a sum go.

use crate::host::Outcome;
use crate::tools::infer::field::Kind;
use crate::tools::infer::format::{Claim, Format};
use crate::tools::infer::layout::{ScopeKind, TOP};
use crate::tools::infer::number::{UNIT, in_full, ladders};
use crate::tools::infer::rules::{Relation, Rule, RuleKind};
use crate::tools::infer::table::Table;
use crate::tools::infer::term::Term;
use crate::tools::infer::trials::Trials;

/// Validators that accept such a value, or such a size, have no bound on it. The guess from the tests then stands.
const BOUNDLESS_VALUE: i128 = 10i128.pow(24) * UNIT;
pub const BOUNDLESS_SIZE: i128 = 5_000_000 * UNIT;
const BOUNDLESS_LISTED: i128 = 10_000 * UNIT;

/// The ways to make a trial test for a bound.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Method {
    Edit,
    /// With all the rules that may hold, and with only the likely ones.
    Strict,
    Loose,
}

impl Format<'_> {
    /// Whether a field is a count, a length, or the bound of another field. Its trials then take large tests.
    pub fn is_size(&self, field: usize) -> bool {
        self.layout.is_count(field)
            || self.fields[field].kind == Kind::Word
            || self.claims.iter().any(|claim| {
                claim.rule.field != field
                    && claim.rule.involves(field)
                    && claim.is_confirmed
                    && self.fields[claim.rule.field].kind == Kind::Word
            })
    }

    /// The same format with one value of `field`, and with room in the others for what the rules then ask of them.
    pub fn pinned(&self, field: usize, value: i128) -> Option<Self> {
        let mut pinned = self.clone();
        pinned.fields[field].range = [value; 2];
        pinned.fields[field].keywords.clear();
        for Rule { field: own, kind } in self.rules() {
            let scope = self.layout.scope_of(own);
            let [low, high] = pinned.fields[own].range;
            match kind {
                RuleKind::Compare(relation, Term::Shifted(other, plus))
                    if own == field && relation != Relation::Unequal =>
                {
                    let range = &mut pinned.fields[other].range;
                    let needed = value - i128::from(plus) * UNIT;
                    range[0] = if relation == Relation::AtLeast { range[0] } else { range[0].max(needed) };
                    range[1] = if relation == Relation::AtMost { range[1] } else { range[1].min(needed) };
                }
                RuleKind::Compare(relation, term) if own > field && relation != Relation::Unequal => {
                    let [least, most] = pinned.term_range(term, scope)?;
                    let floor = if self.fields[own].kind == Kind::Word { UNIT } else { low.min(0) };
                    pinned.fields[own].range = [
                        if relation == Relation::AtLeast { low } else { low.min(most).max(floor) },
                        if relation == Relation::AtMost { high } else { high.max(least) },
                    ];
                }
                RuleKind::Distinct(0) | RuleKind::Order(_, true)
                    if own > field && self.fields[own].kind == Kind::Integer =>
                {
                    let rounds = self.layout.scopes[scope].count.and_then(|count| pinned.term_range(count, scope));
                    pinned.fields[own].range[1] = high.max(low + rounds.map_or(0, |[least, _]| least) - UNIT);
                }
                _ => {}
            }
        }
        pinned.claims.iter_mut().for_each(|claim| claim.is_only_bound &= claim.rule.field > field);
        pinned.follow_bounds();
        pinned.fields.iter().all(|own| own.range[0] <= own.range[1]).then_some(pinned)
    }

    /// The word of `field` that has this value or this length, in place of `old`.
    pub fn word_for(&self, field: usize, value: i128, old: &[u8]) -> Vec<u8> {
        let own = &self.fields[field];
        match own.kind {
            Kind::Word => old[..1]
                .iter()
                .chain(old[usize::from(old.len() > 1)..].iter().cycle())
                .take((value / UNIT) as usize)
                .copied()
                .collect(),
            _ => in_full(value, own.decimals[0]).into(),
        }
    }
}

impl Trials<'_, '_> {
    /// A test in which `field` has this value.
    fn reaching(&mut self, field: usize, value: i128, method: Method) -> Option<Vec<u8>> {
        let mut format = self.format.clone();
        if method != Method::Strict {
            format.retain(|claim| claim.is_confirmed || claim.is_convincing && claim.rule.field > field);
        }
        let rules = format.rules();
        let has_value = |table: &Table<'_>| {
            table.column(field).any(|own| own == value) && rules.iter().all(|rule| rule.holds(table))
        };
        match method {
            Method::Edit if format.layout.is_count(field) => None,
            Method::Edit => self.edited(
                field,
                &|table, row, _| Some(vec![(field, row, format.word_for(field, value, table.text(field, row)?))]),
                &has_value,
            ),
            Method::Loose if rules.len() == self.format.claims.len() => None,
            _ => self.generated(&format.pinned(field, value)?, &has_value),
        }
    }

    /// Whether the validators accept a value. A method that works is the only one that is used from then on.
    fn allows(&mut self, field: usize, value: i128, methods: &mut Vec<Method>) -> Outcome<Option<bool>> {
        let mut verdict = None;
        // Until some method has worked, a refusal may be due to a rule that was not found. So small tests are tried twice.
        let rounds = if methods.len() == 3 && value.abs() <= 100 * UNIT { 2 } else { 1 };
        for method in methods.repeat(rounds) {
            let test = self.reaching(field, value, method);
            verdict = self.put(test)?.or(verdict);
            if verdict == Some(true) {
                // An edit of a small test may not reach as far as the rules let a larger test go.
                let is_hemmed = method == Method::Edit
                    && self.format.claims.iter().any(|claim| claim.is_confirmed && claim.rule.involves(field));
                methods.retain(|&own| own == method || is_hemmed && own == Method::Strict);
                break;
            }
        }
        Ok(verdict)
    }

    /// Moves a bound out as far as the validators allow, by ever finer steps. Returns false if they have no bound.
    pub fn probe_bound(&mut self, field: usize, end: usize) -> Outcome<bool> {
        let own = self.format.fields[field].clone();
        let is_size = self.format.is_size(field);
        // With this sign, either bound is moved upwards.
        let sign = if end == 0 { -1 } else { 1 };
        let bound = |trials: &Self| sign * trials.format.fields[field].range[end];
        let has_parity = self
            .format
            .claims
            .iter()
            .any(|claim| claim.rule.field == field && matches!(claim.rule.kind, RuleKind::Parity(_)));
        let step = if own.kind == Kind::Float {
            UNIT / 10i128.pow(own.decimals[1].min(9) as u32)
        } else {
            UNIT * (1 + i128::from(has_parity))
        };
        // The first value that is known, or taken, to be out of reach.
        let mut beyond = match (end, is_size) {
            (0, true) => i128::from(own.kind != Kind::Word),
            (_, true) => BOUNDLESS_SIZE + 1,
            _ => BOUNDLESS_VALUE,
        };
        let mut methods = vec![Method::Edit, Method::Strict, Method::Loose];
        let mut ladders = Vec::from(ladders());
        ladders.insert(0, vec![0, UNIT]);
        ladders.insert(2, (1..9).map(|zeros| 10i128.pow(zeros)).filter(|&rung| rung >= step).collect());
        let mut checked = None;
        for level in 0..=ladders.len() {
            if checked.replace(bound(self)) != Some(bound(self)) {
                let next = bound(self) + step;
                let verdict = if next < beyond { self.allows(field, sign * next, &mut methods)? } else { Some(false) };
                if verdict != Some(true) {
                    self.format.fields[field].is_confirmed[end] = verdict.is_some();
                    break;
                }
                checked = Some(bound(self));
                let is_first = level == 0 && !is_size;
                if let Some(test) = is_first.then(|| self.reaching(field, sign * BOUNDLESS_VALUE, methods[0])).flatten()
                    && self.is_legal(&test)?
                {
                    self.format.fields[field].range[end] = own.range[end];
                    return Ok(false);
                }
            }
            let steps = (1..=1000).map(|steps| bound(self) + steps * step);
            let rungs = ladders.get(level).map_or(steps.collect(), |ladder| {
                Vec::from_iter(ladder.iter().rev().map(|rung| -rung).chain(ladder.iter().copied()))
            });
            let mut rungs = Vec::from_iter(rungs.into_iter().filter(|&rung| rung > bound(self) && rung < beyond));
            while !rungs.is_empty() {
                // A large test costs more than all smaller ones, so sizes go up one rung at a time.
                let place = if is_size && level <= 1 { 0 } else { (rungs.len() - 1) / 2 };
                // A round number may have the wrong parity.
                let rung = rungs[place] - if has_parity { (rungs[place] - bound(self)) % step } else { 0 };
                if rung <= bound(self) || self.allows(field, sign * rung, &mut methods)? == Some(true) {
                    rungs.drain(..=place);
                } else {
                    beyond = rung + 1;
                    rungs.truncate(place);
                }
            }
            beyond = beyond.max(bound(self) + step + 1);
            let is_in_list = own.kind == Kind::Word
                && self.format.layout.scopes[self.format.layout.scope_of(field)].kind == ScopeKind::List;
            if is_size && bound(self) >= if is_in_list { BOUNDLESS_LISTED } else { BOUNDLESS_SIZE } {
                self.format.fields[field].range[end] = own.range[end];
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Finds the limit on the sum of a size, by tests with ever more rounds of the greatest size. Returns whether the
    /// validators refused one.
    pub fn probe_sum(&mut self, given: &Table<'_>, field: usize) -> Outcome<bool> {
        let scope = self.format.layout.scopes[self.format.layout.scope_of(field)];
        let (Some(Term::Shifted(count, 0)), TOP) = (scope.count, scope.parent) else { return Ok(false) };
        let size = self.format.fields[field].range[1];
        let most = self.format.fields[count].range[1];
        let mut allowed = 1;
        for rounds in [2, 3, 5, 10, 20, 100]
            .into_iter()
            .take_while(|rounds| rounds * UNIT <= most && (1000 * UNIT..=BOUNDLESS_SIZE / rounds).contains(&size))
        {
            let format = self.format.pinned(count, rounds * UNIT).and_then(|format| format.pinned(field, size));
            let test = format.and_then(|format| self.generated(&format, &|_| true));
            match self.put(test)? {
                Some(true) => allowed = rounds,
                Some(false) => {
                    let rule = Rule { field, kind: RuleKind::Sum(Relation::AtMost, Term::Constant(allowed * size)) };
                    self.format.claims.extend(rule.holds(given).then_some(Claim {
                        rule,
                        is_convincing: true,
                        is_confirmed: true,
                        is_only_bound: false,
                    }));
                    return Ok(true);
                }
                None => break,
            }
        }
        Ok(false)
    }
}
