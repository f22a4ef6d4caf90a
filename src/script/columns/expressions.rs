//! Planning expressions and tests.

use super::graph::{Id, Input, Op, ROOT, Reason};
use super::plan::{Kind, Part};
use super::scope::{Planner, Value, Variable};
use crate::script::language::{BOXED, Datum, Expr, Form, Name, Operator, Relation};

/// The most decimals that a column's unit can have.
pub const FINEST: u8 = 18;

const TOO_LARGE: Reason = "computes with a constant of more than 18 digits";
const MIXED: Reason = "uses a word or a float where columns need an integer";
const OWN_ARRAY: Reason = "looks up an array that it sets, other than at this round's element or the one before";

impl Planner<'_> {
    pub fn integer(&mut self, expr: &Expr) -> Result<Id, Reason> {
        let value = self.value(expr)?;
        (value.kind == Kind::Integer).then_some(value.node).ok_or(MIXED)
    }

    fn word(&mut self, expr: &Expr) -> Result<Id, Reason> {
        let value = self.value(expr)?;
        (value.kind == Kind::Text).then_some(value.node).ok_or("uses a word from outside the round")
    }

    /// A number and its count of decimals.
    pub fn number(&mut self, expr: &Expr) -> Result<(Id, Option<u8>), Reason> {
        match self.value(expr)? {
            Value { node, kind: Kind::Integer, .. } => Ok((node, None)),
            Value { node, kind: Kind::Decimal(decimals), .. } => Ok((node, Some(decimals))),
            _ => Err(MIXED),
        }
    }

    /// A number in units of `decimals`, which are no fewer than its own.
    pub fn in_units(&mut self, (node, own): (Id, Option<u8>), decimals: u8) -> Id {
        let factor = 10i64.pow((decimals - own.unwrap_or(0)).into());
        let scaled = self.plan.graph.with_constant(node, Operator::Multiply, factor);
        if scaled == node { node } else { self.checked(scaled) }
    }

    /// Two numbers in the same units, and the decimals of those if either is a float.
    fn aligned(&mut self, numbers: [(Id, Option<u8>); 2]) -> ([Id; 2], Option<u8>) {
        let decimals = numbers[0].1.max(numbers[1].1);
        (numbers.map(|number| self.in_units(number, decimals.unwrap_or(0))), decimals)
    }

    pub fn value(&mut self, expr: &Expr) -> Result<Value, Reason> {
        let (node, decimals) = match (&expr.form, &expr.operands[..]) {
            (Form::Constant(constant), _) => {
                let (digits, decimals) = match *constant {
                    Datum::Integer(digits) => (digits, None),
                    Datum::Decimal(digits, decimals @ ..=FINEST) => (digits, Some(decimals)),
                    _ => return Err(if constant.bytes().is_some() { "keeps a constant string" } else { TOO_LARGE }),
                };
                let digits = i64::try_from(digits).ok().filter(|&digits| digits != BOXED).ok_or(TOO_LARGE)?;
                (self.plan.graph.constant(digits), decimals)
            }
            (&Form::Variable(name), []) => {
                let value = self.scalar(name);
                if value.is_set {
                    return Ok(value);
                }
                let slot = self.slot(name, None);
                self.plan.slots[slot].is_carried = true;
                (self.known(value.node), None)
            }
            (&Form::Variable(name), _) => return self.element(name, expr),
            (&Form::Arithmetic(operator), [a, b]) => self.arithmetic(a, operator, b)?,
            (_, operands) => {
                let word = self.word(&operands[0])?;
                (self.plan.graph.apply([word], |[word]| Op::Length(word)), None)
            }
        };
        Ok(Value::new(node, decimals.map_or(Kind::Integer, Kind::Decimal)))
    }

    /// Fails where the current command would find no small integer in a column.
    fn known(&mut self, node: Id) -> Id {
        let graph = &mut self.plan.graph;
        let needed = if graph[node].frame == ROOT { graph.constant(1) } else { self.mask };
        let node = graph.apply([node, needed], |[node, needed]| Op::Known(node, needed));
        self.checked(node)
    }

    fn arithmetic(&mut self, a: &Expr, operator: Operator, b: &Expr) -> Result<(Id, Option<u8>), Reason> {
        let numbers = [self.number(a)?, self.number(b)?];
        let [(a, left), (b, right)] = numbers;
        let exponent = self.plan.graph.as_constant(b).filter(|_| right.is_none());
        let ([a, b], decimals) = match (operator, left.or(right)) {
            (Operator::Add | Operator::Subtract, _) => self.aligned(numbers),
            (Operator::Divide | Operator::Remainder, None) => {
                // An `IF` or an `&&` may guard against a division by zero.
                let one = self.plan.graph.constant(1);
                ([a, if exponent.is_some() { b } else { self.plan.graph.select(self.mask, b, one) }], None)
            }
            (_, None) => ([a, b], None),
            (Operator::Multiply, _) => ([a, b], Some(left.unwrap_or(0) + right.unwrap_or(0))),
            (Operator::Power, Some(own)) if exponent == Some(2) => ([a, b], Some(2 * own)),
            _ => return Err("divides floats, or raises them to a power other than 2"),
        };
        if decimals > Some(FINEST) {
            return Err("multiplies floats to more than 18 decimals");
        }
        let node = self.plan.graph.arithmetic(a, operator, b);
        Ok((self.checked(node), decimals))
    }

    pub fn subscript(&mut self, variable: &Expr) -> Result<Vec<Id>, Reason> {
        if variable.operands.len() > 2 {
            return Err("uses an array of more than two dimensions");
        }
        let indices = variable.operands.iter().map(|index| self.integer(index)).collect::<Result<Vec<_>, _>>()?;
        Ok(indices.into_iter().map(|index| self.plan.graph.source(index)).collect())
    }

    fn element(&mut self, name: Name, expr: &Expr) -> Result<Value, Reason> {
        let Some((stored, _)) = self.targets.get(&name) else {
            let subscript = self.subscript(expr)?;
            let subscript = subscript.into_iter().map(|index| self.plan.graph.lift(index, self.frame)).collect();
            let load = self.plan.graph.add(self.frame, Op::Load(name, subscript));
            return Ok(Value::new(self.known(load), Kind::Integer));
        };
        let shift = |variable: &Expr| match &variable.operands[..] {
            [index] => index.shifted().filter(|&(name, _)| name.is_some() && name == self.index).map(|(_, by)| by),
            _ => None,
        };
        if let Some(shift) = shift(stored).filter(|own| shift(expr) == Some(own - 1) && own.abs() < 1 << 32) {
            let slot = self.slot(name, Some(shift));
            self.plan.slots[slot].is_carried = true;
            let Self { plan, targets, .. } = self;
            let previous = &mut targets.get_mut(&name).expect("it is a target").1.previous;
            let (node, _) = *previous.get_or_insert_with(|| {
                plan.graph.input(Input::Slot(slot));
                (plan.graph.push(plan.frame, Op::Refused(OWN_ARRAY)), slot)
            });
            return Ok(Value::new(self.known(node), Kind::Integer));
        }
        let subscript = self.subscript(expr)?;
        let is_same = self.targets[&name].1.place.as_ref().is_some_and(|(_, stored)| *stored == subscript);
        self.variables.get(&Variable::Element(name)).copied().filter(|_| is_same).ok_or(OWN_ARRAY)
    }

    pub fn test(&mut self, test: &Expr) -> Result<Id, Reason> {
        Ok(match (&test.form, &test.operands[..]) {
            (&Form::Compare(relation), [a, b]) => self.comparison(a, relation, b)?,
            (Form::Not, [inner]) => {
                let inner = self.test(inner)?;
                self.plan.graph.not(inner)
            }
            (Form::And | Form::Or, [a, b]) => {
                let is_or = test.form == Form::Or;
                let a = self.test(a)?;
                let goes_on = if is_or { self.plan.graph.not(a) } else { a };
                let b = self.masked(goes_on, |planner| planner.test(b))?;
                let decided = self.plan.graph.constant(is_or.into());
                self.plan.graph.select(goes_on, b, decided)
            }
            (Form::Match, [set]) => {
                let set = set.constant().and_then(Datum::bytes).filter(|_| !self.is_after_word);
                let set = set.ok_or("has a MATCH of a variable, or one that comes right after a word")?;
                let word = self.plan.graph.push(self.frame, Op::Refused("lets MATCH choose what to write"));
                self.parts.push(Part::Peek(word));
                self.plan.graph.add(self.frame, Op::StartsWith(word, set.into()))
            }
            (&Form::InArray(name), [value]) if !self.targets.contains_key(&name) => {
                let value = self.integer(value)?;
                let is_bare_set = self.variables.contains_key(&Variable::Scalar(name));
                let found = self.plan.graph.apply([value], |[value]| Op::InArray(name, value));
                (!is_bare_set).then_some(found).ok_or(OWN_ARRAY)?
            }
            (Form::InArray(_), _) => return Err("has an INARRAY of an array that it sets"),
            (Form::Unique(_), _) => return Err("has a UNIQUE in each round"),
            _ => return Err("has an ISEOF in each round"),
        })
    }

    fn comparison(&mut self, a: &Expr, relation: Relation, b: &Expr) -> Result<Id, Reason> {
        for (word, relation, constant) in [(a, relation, b), (b, relation.mirrored(), a)] {
            if let Some(text) = constant.constant().and_then(Datum::bytes) {
                let word = self.word(word)?;
                return Ok(self.plan.graph.apply([word], |[word]| Op::CompareWith(relation, word, text.into())));
            }
        }
        let words = [self.value(a)?, self.value(b)?];
        if words.iter().all(|value| value.kind == Kind::Text) {
            let words = words.map(|word| word.node);
            return Ok(self.plan.graph.apply(words, |[a, b]| Op::CompareWords(relation, a, b)));
        }
        let numbers = [self.number(a)?, self.number(b)?];
        let ([a, b], _) = self.aligned(numbers);
        Ok(self.plan.graph.compare(a, relation, b))
    }
}
