//! Finding a format's true bounds, and dropping its false rules, by [trials](super::trials).

use super::evidence::Evidence;
use super::field::{CLASSES, Kind, members};
use super::format::{Claim, Format};
use super::layout::{ScopeKind, TOP};
use super::number::{UNIT, in_full, ladders};
use super::rules::{Relation, Rule, RuleKind};
use super::table::Table;
use super::term::Term;
use super::trials::{Edit, Trials};
use crate::engine::SplitMix64;
use crate::host::Outcome;

/// Validators that accept such a value, or such a size, have no bound on it. The guess from the tests then stands.
const BOUNDLESS_VALUE: i128 = 10i128.pow(24) * UNIT;
const BOUNDLESS_SIZE: i128 = 5_000_000 * UNIT;
const BOUNDLESS_LISTED: i128 = 10_000 * UNIT;
const BOUNDLESS_DECIMALS: usize = 20;
const PASSES: usize = 5;
/// How many tests of the finished format show whether it lacks a rule.
const CONTROLS: usize = 8;
/// How many random edits start each of the first passes.
const WILD_EDITS: usize = 24;
/// The most letters of the validators' own text that are tried in a word.
const MOST_LETTERS: usize = 12;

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
    fn is_size(&self, field: usize) -> bool {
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
    fn pinned(&self, field: usize, value: i128) -> Option<Self> {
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

    /// From `l <= r` and `r <= n` follows `l <= n`, which no test can break alone.
    fn confirm_consequences(&mut self) {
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
    fn settle_bounds(&mut self, field: usize) {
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

    /// The word of `field` that has this value or this length, in place of `old`.
    fn word_for(&self, field: usize, value: i128, old: &[u8]) -> Vec<u8> {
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
        self.format.retain(|claim| !matches!(claim.rule.kind, RuleKind::Sum(Relation::AtMost, _)));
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
            if (Evidence { table, fields: &self.format.fields }).is_size(field) {
                self.probe_sum(table, field)?;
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

    /// Changes some number a little. Most such tests are legal, and together they disprove most rules of chance.
    fn wander(&mut self, fields: &[usize]) -> Outcome {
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

    fn probe_rules(&mut self, field: usize) -> Outcome {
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
    fn probe_bound(&mut self, field: usize, end: usize) -> Outcome<bool> {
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

    /// Puts an edit of one word to the validators.
    fn allows_word(&mut self, field: usize, new: &dyn Fn(&[u8]) -> Vec<u8>) -> Outcome<bool> {
        let rules =
            Vec::from_iter(self.format.claims.iter().filter(|claim| claim.is_confirmed).map(|claim| claim.rule));
        let edit: Edit<'_> = &|table, row, _| Some(vec![(field, row, new(table.text(field, row)?))]);
        let test = self.edited(field, edit, &|table| rules.iter().all(|rule| rule.holds(table)));
        Ok(self.put(test)? == Some(true))
    }

    /// Finds a float's decimals, or a word's alphabet.
    fn probe_spelling(&mut self, field: usize, letters: &[u8]) -> Outcome {
        let own = self.format.fields[field].clone();
        if own.kind == Kind::Float && !own.has_exponent {
            let with_decimals = |count: usize| {
                move |word: &[u8]| {
                    let mut parts = word.split(|&byte| byte == b'.');
                    let whole = parts.next().unwrap_or_default().iter().chain(&b"."[..count.min(1)]);
                    whole.chain(parts.flatten().chain(std::iter::repeat(&b'0')).take(count)).copied().collect()
                }
            };
            if own.decimals[0] > 0 {
                self.allows_word(field, &with_decimals(0))?;
            }
            let is_boundless = self.allows_word(field, &with_decimals(BOUNDLESS_DECIMALS))?;
            self.format.fields[field].decimals[1] = own.decimals[1];
            for count in (own.decimals[1] + 1..BOUNDLESS_DECIMALS).filter(|_| !is_boundless) {
                if !self.allows_word(field, &with_decimals(count))? {
                    break;
                }
            }
        }
        // Validators that accept even a tilde don't check the letters, so the tests' own stand.
        let junk = (own.kind == Kind::Word).then(|| {
            self.edited(
                field,
                &|table, row, _| {
                    let word = table.text(field, row)?;
                    Some(vec![(field, row, [&word[..word.len() - 1], b"~"].concat())])
                },
                &|_| true,
            )
        });
        let is_checked = junk.flatten().map_or(Ok(false), |test| self.is_legal(&test).map(|is_legal| !is_legal))?;
        self.format.fields[field].has_known_letters = is_checked;
        for is_first in [false, true].into_iter().filter(|&is_first| is_checked && (own.is_split || !is_first)) {
            let known = |trials: &Self| match (&trials.format.fields[field], is_first) {
                (own, true) => own.firsts,
                (own, false) => {
                    if own.is_split {
                        own.rest
                    } else {
                        own.letters()
                    }
                }
            };
            let allows = |trials: &mut Self, letter: u8| {
                trials.allows_word(field, &|word| {
                    let mut word = word.to_vec();
                    let place = if is_first { 0 } else { word.len() - 1 };
                    word[place] = letter;
                    word
                })
            };
            for class in CLASSES {
                let unseen = Vec::from_iter(class.clone().filter(|&letter| !known(self)[usize::from(letter)]));
                // An alphabet is most often a whole class, or its start.
                let mut len = unseen.len();
                let is_used = len < class.len();
                let mut allowed = 0;
                while allowed < len {
                    let place = if len == unseen.len() && (allowed > 0 || !is_used) {
                        len - 1
                    } else if allowed == 0 {
                        0
                    } else {
                        (allowed + len) / 2
                    };
                    match allows(self, unseen[place])? {
                        true => allowed = place + 1,
                        false => len = if is_used { place } else { 0 },
                    }
                }
                let own = &mut self.format.fields[field];
                let set = if is_first { &mut own.firsts } else { &mut own.rest };
                unseen[..allowed].iter().for_each(|&letter| set[usize::from(letter)] = true);
            }
            let seen = known(self);
            let is_narrow = members(&seen).count() < 10;
            let unseen = letters
                .iter()
                .filter(|&&letter| !seen[usize::from(letter)] && (is_narrow || !letter.is_ascii_alphanumeric()));
            unseen.take(MOST_LETTERS).try_for_each(|&letter| allows(self, letter).map(drop))?;
        }
        Ok(())
    }

    /// Finds the limit on the sum of a size, by tests with ever more rounds of the greatest size.
    fn probe_sum(&mut self, given: &Table<'_>, field: usize) -> Outcome {
        let scope = self.format.layout.scopes[self.format.layout.scope_of(field)];
        let (Some(Term::Shifted(count, 0)), TOP) = (scope.count, scope.parent) else { return Ok(()) };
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
                    break;
                }
                None => break,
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
