//! Drawing one value that meets its conditions.
//!
//! Conditions are black boxes. One that compares is taken to be monotonic, and narrows the range by
//! bisection. The others are met by trying neighbours, and by drawing again.

use bigdecimal::num_bigint::{BigInt, Sign};
use num_integer::Integer;

use super::aim::{Aim, OPEN, OPEN_SPAN, between};
use super::conditions::{Pace, ReadConstraints, mentions};
use super::walker::Walker;
use crate::script::language::{Computed, Datum, Expr, Form, Name, Operator, Relation};

const TRIES: u32 = 12;
const NEIGHBOURS: i128 = 24;
/// In a wider range, only a window of this radius is searched.
const WINDOW: i128 = 1 << 90;
/// How many values next to an extreme are tried in order, and how often alternatives are drawn to find the nearest.
const IN_ORDER: i128 = 32;
const ALTERNATIVES: u32 = 12;

/// Whole numbers `k` that stand for the values `(origin + k) / 10^decimals` of `unknown`.
#[derive(Clone)]
pub struct Scale {
    pub unknown: Name,
    pub origin: Datum,
    pub decimals: Option<u8>,
    pub is_open: bool,
}

impl Scale {
    pub fn whole(unknown: Name, is_open: bool) -> Self {
        Self { unknown, origin: Datum::Integer(0), decimals: None, is_open }
    }

    pub fn digits(&self, k: i128) -> Computed<Datum> {
        self.origin.apply(Operator::Add, &Datum::Integer(k))
    }

    fn value(&self, k: i128) -> Computed<Datum> {
        let digits = self.digits(k)?;
        self.decimals
            .map_or(Ok(digits.clone()), |decimals| digits.apply(Operator::Multiply, &Datum::Decimal(1, decimals)))
    }
}

/// `bound` in units of its last decimal, rounded inwards.
pub fn in_units(bound: &Datum, decimals: u8, is_lower: bool) -> Computed<Datum> {
    let unit = Datum::Integer(10i128.pow(decimals.into()));
    if bound.is_integer() {
        return bound.apply(Operator::Multiply, &unit);
    }
    let [numerator, denominator] = bound.apply(Operator::Multiply, &unit)?.parts()?;
    Ok(if is_lower { numerator.div_ceil(&denominator) } else { numerator.div_floor(&denominator) }.into())
}

impl<'a> Walker<'a> {
    fn aim(&self, constraints: &ReadConstraints) -> Aim {
        let count_target = self.count_target().filter(|_| constraints.is_count).map(Aim::At);
        let ending_aim = self.ending_aim.filter(|_| constraints.ends_while);
        ending_aim.or(self.site_aims.amount).or(count_target).unwrap_or(self.spec.aim)
    }

    /// Returns the aim for this draw, and how far the value may be from it. That distance grows with each failed try.
    fn relax_target(&mut self, constraints: &ReadConstraints, tries: u32) -> (Aim, i128) {
        let retry_level = self.retry_level + tries;
        let aim = self.aim(constraints);
        match if retry_level == 0 { 1 } else { self.random.up_to(8) } {
            1..=3 if retry_level < 8 || !constraints.is_count && retry_level < 64 => (aim, 0),
            4 if (3..64).contains(&retry_level) => {
                (self.random.pick(&[Aim::Small, Aim::Edges, Aim::Least, Aim::Most]), 0)
            }
            _ => (aim, 1 << retry_level.min(90)),
        }
    }

    /// A scale and a range for the whole numbers between `bounds`, which may be of any size.
    pub(super) fn window(
        &mut self,
        constraints: &ReadConstraints,
        bounds: &[Datum; 2],
        decimals: Option<u8>,
    ) -> Computed<(Scale, [i128; 2])> {
        let mut scale = Scale { decimals, ..Scale::whole(self.spec.analysis.unknown, false) };
        if let [Datum::Integer(low @ ..WINDOW), Datum::Integer(high @ ..WINDOW)] = *bounds
            && low > -WINDOW
        {
            return Ok((scale, [low, high]));
        }
        let [[low, _], [high, _]] = [bounds[0].parts()?, bounds[1].parts()?];
        let origin = match self.relax_target(constraints, 0).0 {
            Aim::Edges if self.random.up_to(2) == 1 => low.clone(),
            Aim::Most | Aim::Edges if !constraints.is_count => high.clone(),
            Aim::Least => low.clone(),
            Aim::Uniform if !constraints.is_count && self.retry_level.is_multiple_of(2) => {
                let span: BigInt = &high - &low + 1;
                let words = Vec::from_iter((0..span.bits() / 32 + 3).map(|_| self.random.draw() as u32));
                &low + BigInt::from_slice(Sign::Plus, &words) % span
            }
            _ => BigInt::ZERO.clamp(low.clone(), high.clone()),
        };
        let clip = |bound: BigInt| {
            i128::try_from((bound - &origin).clamp((-WINDOW).into(), WINDOW.into())).expect("it was clipped")
        };
        let range = [clip(low), clip(high)];
        scale.origin = origin.into();
        Ok((scale, range))
    }

    /// Whether `test` holds. A test that cannot be evaluated yet counts as holding.
    fn meets(&mut self, test: &Expr) -> bool {
        self.bindings.holds(test, None).unwrap_or(true)
    }

    fn suppose(&mut self, scale: &Scale, k: i128) {
        self.bindings.scalars[scale.unknown] = scale.value(k).ok();
    }

    /// Whether the candidate value meets all its conditions.
    pub(super) fn meets_all(&mut self, constraints: &ReadConstraints) -> bool {
        let is_last = self.rounds_left <= 1;
        constraints.conditions.iter().all(|condition| condition.is_final && !is_last || self.meets(&condition.test))
    }

    /// Adds tests on `unknown` that together make `test` hold. Of alternatives, it takes one at random.
    fn commit_to<'e>(&mut self, test: &'e Expr, unknown: Name, tests: &mut Vec<&'e Expr>) {
        match test.form {
            _ if !mentions(test, unknown) => {}
            Form::And => test.operands.iter().for_each(|part| self.commit_to(part, unknown, tests)),
            Form::Or => {
                let (open, settled): (Vec<_>, Vec<_>) =
                    test.joined_by(&Form::Or).into_iter().partition(|part| mentions(part, unknown));
                if !settled.into_iter().any(|part| self.meets(part)) {
                    let chosen = self.random.pick(&open);
                    self.commit_to(chosen, unknown, tests);
                }
            }
            _ => tests.push(test),
        }
    }

    /// A value that a condition names outright, as `x == y` and `INARRAY(x, a)` do.
    pub(super) fn suggestion(&mut self, constraints: &'a ReadConstraints) -> Option<Datum> {
        let unknown = self.spec.analysis.unknown;
        let is_last = self.rounds_left <= 1;
        let mut tests = Vec::new();
        for condition in constraints.conditions.iter().filter(|condition| is_last || !condition.is_final) {
            self.commit_to(&condition.test, unknown, &mut tests);
        }
        self.bindings.scalars[unknown] = None;
        tests.into_iter().find_map(|test| match (&test.form, &test.operands[..]) {
            (Form::Compare(Relation::EQUAL), [own, other] | [other, own]) if own.scalar() == Some(unknown) => {
                self.bindings.value(other).ok()
            }
            (&Form::InArray(name), [own]) if own.scalar() == Some(unknown) => {
                let array = &self.bindings.arrays[name];
                (array.len() > 0).then(|| array.elements().get(self.random.up_to(array.len() as u64) as usize - 1))?
            }
            _ => None,
        })
    }

    /// The part of `range` in which `a` and `b` are so related, or all of it if none is found.
    fn narrow(&mut self, [a, b]: [&Expr; 2], relation: Relation, scale: &Scale, range: [i128; 2]) -> [i128; 2] {
        if relation == Relation::EQUAL {
            let range = self.narrow([a, b], Relation::AT_LEAST, scale, range);
            return self.narrow([a, b], Relation::AT_MOST, scale, range);
        }
        // Returns whether the relation holds at `k`, and the difference of the two sides if both are integers.
        let mut probe = |k: i128| {
            self.suppose(scale, k);
            let (Ok(a), Ok(b)) = (self.bindings.value(a), self.bindings.value(b)) else { return (false, None) };
            let difference =
                if let (Datum::Integer(a), Datum::Integer(b)) = (&a, &b) { a.checked_sub(*b) } else { None };
            (a.compare(&b).is_ok_and(|ordering| relation.holds(ordering)), difference)
        };
        let ends = range.map(|k| (k, probe(k)));
        let middle = std::iter::once(0.clamp(range[0], range[1])).map(|k| (k, probe(k)));
        let Some((inside, (_, near))) = ends.into_iter().chain(middle).find(|(_, (holds, _))| *holds) else {
            return range;
        };
        ends.map(|(end, (holds, far))| {
            let mut good = if holds { end } else { inside };
            let mut bad = end;
            // Most conditions are linear, so the first guesses are around where a straight line would cross.
            let crossing =
                || inside.checked_sub(near?.checked_div(far?.checked_sub(near?)?.checked_div(end - inside)?)?);
            let mut guesses = crossing().into_iter().flat_map(|k| [k, k.saturating_add(1), k.saturating_sub(1)]);
            while good.abs_diff(bad) > 1 {
                let k = guesses.find(|&k| good.min(bad) < k && k < good.max(bad)).unwrap_or(good.midpoint(bad));
                *if probe(k).0 { &mut good } else { &mut bad } = k;
            }
            good
        })
    }

    /// The most that this round may take of `total`, if each later round takes at least `low`.
    fn ration(&self, low: i128, total: i128) -> i128 {
        let rounds = i128::from(self.rounds_left.max(1));
        let spare = (total - low - low.max(0) * (rounds - 1)).max(0);
        low + spare.min(2 * spare / rounds)
    }

    fn narrowed(
        &mut self,
        constraints: &'a ReadConstraints,
        scale: &Scale,
        mut range: [i128; 2],
        tests: &mut Vec<&'a Expr>,
    ) -> [i128; 2] {
        let rounds = i128::from(self.rounds_left.max(1));
        if constraints.pace == Pace::Rationed {
            range[1] = self.ration(range[0], range[1]);
        }
        for condition in &constraints.conditions {
            let is_early = condition.is_final && rounds > 1;
            let first = tests.len();
            if !is_early || condition.is_total || constraints.pace != Pace::Free {
                self.commit_to(&condition.test, scale.unknown, tests);
            }
            for test in &tests[first..] {
                let (&Form::Compare(relation), [a, b]) = (&test.form, &test.operands[..]) else { continue };
                let has_remainder = test.operands.iter().any(|side| side.form == Form::Arithmetic(Operator::Remainder));
                if relation == Relation::UNEQUAL || has_remainder {
                    continue;
                }
                let widest =
                    if condition.is_total && range[1] > 0 { (range[1] * rounds).min(WINDOW) } else { range[1] };
                let [low, mut high] = self.narrow([a, b], relation, scale, [range[0], widest]);
                if condition.is_total && high < widest {
                    high = self.ration(range[0], high).max(if is_early { range[0] } else { low });
                }
                // Before the last round, only the bound that the values move towards applies.
                let is_falling = constraints.pace == Pace::Falling;
                range[1] = if is_early && is_falling { range[1] } else { high.min(range[1]) };
                range[0] = if is_early && !is_falling { range[0] } else { low.min(range[1]) };
            }
            tests.truncate(if is_early { first } else { tests.len() });
        }
        let span = range[1] - range[0];
        let step = (2 * span / (rounds + 1)).min(span - (rounds - 1)).max(0);
        match constraints.pace {
            Pace::Rising => [range[0], range[0] + step],
            Pace::Falling => [range[1] - step, range[1]],
            _ => range,
        }
    }

    fn draw(
        &mut self,
        constraints: &ReadConstraints,
        scale: &Scale,
        [low, mut high]: [i128; 2],
        (aim, slack): (Aim, i128),
    ) -> i128 {
        if scale.is_open && high == OPEN && !matches!(aim, Aim::At(_) | Aim::Near(_)) {
            high = high.min(low + OPEN_SPAN);
        }
        if constraints.is_count {
            // Repeated failures most often come from a count that is too large.
            let halvings = if slack > 0 { between(&mut self.random, 0, self.retry_level.min(32).into()) } else { 0 };
            let top = if let Aim::At(count) = aim { i128::from(count).clamp(low, high) } else { high };
            high = low + ((top - low) >> halvings).min(self.attempt.widest_count);
            if self.site_aims.amount.is_none() {
                self.note_count(high);
            }
        }
        aim.draw(&mut self.random, [low, high], slack, 10i128.pow(scale.decimals.unwrap_or(0).min(20).into()))
    }

    /// Chooses a `k` in `range` that meets the conditions. If none is found, it returns any, and the failing command
    /// causes a retry.
    pub(super) fn choose(&mut self, constraints: &'a ReadConstraints, scale: &Scale, range: [i128; 2]) -> i128 {
        let is_free = constraints.pace == Pace::Free
            && !scale.is_open
            && !constraints.conditions.iter().any(|condition| condition.is_total);
        if let Some(k) = self.nearest_extreme(constraints, scale, range, is_free) {
            return k;
        }
        let mut k = range[0];
        for tries in u32::from(!is_free)..TRIES {
            let mut tests = Vec::new();
            let range = if tries == 0 { range } else { self.narrowed(constraints, scale, range, &mut tests) };
            let target = self.relax_target(constraints, tries.saturating_sub(1));
            k = self.draw(constraints, scale, range, target);
            if constraints.conditions.is_empty() && self.next_bytes.is_open() {
                return k;
            }
            let mut near = vec![k];
            let is_exact = |test: &&Expr| matches!(test.form, Form::Compare(Relation::EQUAL | Relation::UNEQUAL));
            for test in tests.into_iter().filter(is_exact) {
                // `k % m == r` is met by moving as far as it is off.
                self.suppose(scale, k);
                let [a, b] = [0, 1].map(|side| self.bindings.value(&test.operands[side]));
                if let (Ok(Datum::Integer(a @ 0..WINDOW)), Ok(Datum::Integer(b @ 0..WINDOW))) = (a, b) {
                    let is_equation = test.form == Form::Compare(Relation::EQUAL);
                    near.extend([k - (a - b), k + (a - b)].into_iter().filter(|_| is_equation));
                }
                near.extend((1..=NEIGHBOURS).flat_map(|step| [k + step, k - step]));
            }
            if let Some(k) = near.into_iter().find(|&k| self.accepts(constraints, scale, range, k)) {
                return k;
            }
        }
        k
    }

    fn accepts(&mut self, constraints: &ReadConstraints, scale: &Scale, range: [i128; 2], k: i128) -> bool {
        if !(range[0]..=range[1]).contains(&k) {
            return false;
        }
        self.suppose(scale, k);
        let is_length = scale.unknown == self.spec.analysis.length;
        let first = || scale.value(k).ok().and_then(|value| value.in_full().bytes().next());
        (is_length || self.next_bytes.is_open() || self.next_bytes.allows(first())) && self.meets_all(constraints)
    }

    /// For an aim at the least or the greatest value: the nearest that meets the conditions, if it is found in order.
    fn nearest_extreme(
        &mut self,
        constraints: &'a ReadConstraints,
        scale: &Scale,
        range: [i128; 2],
        is_free: bool,
    ) -> Option<i128> {
        let aim = self.aim(constraints);
        let step = match aim {
            Aim::Least => 1,
            Aim::Most => -1,
            _ => return None,
        };
        // A count that is too large must shrink faster than step by step, and a word can change its letters instead.
        let is_coarse = constraints.is_count && aim == Aim::Most || scale.unknown == self.spec.analysis.length;
        let skipped = match &self.nudge {
            Some(nudge) if is_coarse && nudge.blames(self.site) => return None,
            Some(nudge) => nudge.offset(self.site)?,
            None if self.retry_level > 0 => return None,
            None => 0,
        };
        let search = |walker: &mut Self, range: [i128; 2]| {
            let start = walker.draw(constraints, scale, range, (aim, 0));
            // Where each round needs a new value, the search goes on from the latest one.
            let latest = walker.offsets[walker.site].max(skipped + IN_ORDER - 1);
            let mut offsets = (skipped..skipped + IN_ORDER).chain(latest + 1..=latest + IN_ORDER);
            let offset = offsets.find(|offset| walker.accepts(constraints, scale, range, start + step * offset))?;
            walker.offsets[walker.site] = offset;
            Some(start + step * offset)
        };
        if is_free && let Some(k) = search(self, range) {
            return Some(k);
        }
        let has_choice = constraints.conditions.iter().any(|own| own.test.nodes().any(|node| node.form == Form::Or));
        let found = (0..if has_choice { ALTERNATIVES } else { 1 }).filter_map(|_| {
            let range = self.narrowed(constraints, scale, range, &mut Vec::new());
            search(self, range)
        });
        found.min_by_key(|k| step * k)
    }
}
