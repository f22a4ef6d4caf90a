//! The variables of a script that is run directly on its syntax tree. Every change can be undone.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashSet;
use foldhash::quality::FixedState;

use super::language::{Array, Computed, Datum, Expr, Form, Meter, Name, Subscript, first_repeat};

enum UndoStep {
    Scalar(Name, Option<Datum>),
    Element(Name, Subscript, Option<Datum>),
    Array(Name, Box<Array>),
    /// A tuple's hash was added to a `UNIQUE` group, or removed from it if the flag is false.
    Tuple(usize, u64, bool),
    Group(usize, HashSet<u64>),
}

#[derive(Default)]
pub struct Bindings<'a> {
    pub scalars: Vec<Option<Datum>>,
    pub arrays: Vec<Array>,
    /// The arrays of each `UNIQUE` that is asserted, and the hashes of the tuples that they make so far.
    groups: &'a [Vec<Name>],
    tuples: Vec<HashSet<u64>>,
    undo_log: Vec<UndoStep>,
    /// How often the log has been cleared. A mark from before that is void.
    commits: u64,
    pub meter: Meter,
    /// A number that changes whenever text is read or written. The meter uses it to see progress.
    pub place: u64,
    /// Set by `MATCH` and `ISEOF`.
    pub has_looked_ahead: bool,
}

impl<'a> Bindings<'a> {
    pub fn new(names: usize, groups: &'a [Vec<Name>]) -> Self {
        let tuples = vec![HashSet::default(); groups.len()];
        Self { scalars: vec![None; names], arrays: vec![Array::default(); names], groups, tuples, ..Self::default() }
    }

    fn subscript(&mut self, variable: &Expr) -> Computed<Subscript> {
        match &variable.operands[..] {
            [index] => Subscript::new(&[self.value(index)?]),
            all => Subscript::new(&all.iter().map(|index| self.value(index)).collect::<Computed<Vec<_>>>()?),
        }
    }

    pub fn value(&mut self, expr: &Expr) -> Computed<Datum> {
        let found = match (&expr.form, &expr.operands[..]) {
            (Form::Constant(value), _) => Some(value.clone()),
            (&Form::Variable(name), []) => self.scalars[name].clone(),
            (&Form::Variable(name), _) => {
                let subscript = self.subscript(expr)?;
                self.arrays[name].find(&subscript).and_then(|place| self.arrays[name].elements().get(place))
            }
            (&Form::Arithmetic(operator), [a, b]) => {
                let a = self.value(a)?;
                let b = self.value(b)?;
                Some(self.meter.apply(&a, operator, &b, self.place)?)
            }
            (_, operands) => Some(Datum::Integer(self.value(&operands[0])?.string()?.len() as i128)),
        };
        found.ok_or("a variable has no value here".into())
    }

    /// Evaluates a test. `next` is the next byte of the text, or `None` at its end.
    pub fn holds(&mut self, test: &Expr, next: Option<u8>) -> Computed<bool> {
        Ok(match (&test.form, &test.operands[..]) {
            (Form::Compare(relation), [a, b]) => relation.holds(self.value(a)?.compare(&self.value(b)?)?),
            (Form::Not, [inner]) => !self.holds(inner, next)?,
            (Form::And, [a, b]) => self.holds(a, next)? && self.holds(b, next)?,
            (Form::Or, [a, b]) => self.holds(a, next)? || self.holds(b, next)?,
            (Form::Match, [set]) => {
                self.has_looked_ahead = true;
                self.value(set)?.string()?.iter().any(|&byte| Some(byte) == next)
            }
            (Form::Unique(names), _) => {
                self.meter.spend(names.iter().map(|&name| 20 + 2 * self.arrays[name].weight()).sum(), self.place)?;
                let columns = names.iter().map(|&name| (&self.arrays[name], self.scalars[name].clone()));
                first_repeat(&Vec::from_iter(columns), None).is_none()
            }
            (&Form::InArray(name), [value]) => {
                let value = self.value(value)?.canonical();
                self.scalars[name].clone().is_some_and(|bare| bare.canonical() == value)
                    || self.arrays[name].contains(value)
            }
            _ => {
                self.has_looked_ahead = true;
                next.is_none()
            }
        })
    }

    fn tuple(&self, group: usize, subscript: &Subscript) -> Option<u64> {
        let mut hasher = FixedState::default().build_hasher();
        for array in self.groups[group].iter().map(|&name| &self.arrays[name]) {
            array.elements().get(array.find(subscript)?)?.canonical().hash(&mut hasher);
        }
        Some(hasher.finish())
    }

    fn change<T>(&mut self, name: Name, change: impl FnOnce(&mut Array) -> T) -> T {
        self.meter.stored -= self.arrays[name].weight();
        let result = change(&mut self.arrays[name]);
        self.meter.stored += self.arrays[name].weight();
        result
    }

    /// Sets a variable or one of its elements. If that repeats a tuple of a `UNIQUE`, returns its group and how many
    /// tuples the group has.
    pub fn set(&mut self, name: Name, subscript: Option<Subscript>, value: Datum) -> Option<(usize, usize)> {
        let Some(subscript) = subscript else {
            self.undo_log.push(UndoStep::Scalar(name, self.scalars[name].replace(value)));
            return None;
        };
        let all = self.groups;
        let groups = (0..all.len()).filter(|&group| all[group].contains(&name));
        for group in groups.clone() {
            let old = self.tuple(group, &subscript).filter(|old| self.tuples[group].remove(old));
            self.undo_log.extend(old.map(|old| UndoStep::Tuple(group, old, false)));
        }
        let old = self.change(name, |array| array.set(&subscript, &value));
        self.undo_log.push(UndoStep::Element(name, subscript.clone(), old));
        for group in groups {
            match self.tuple(group, &subscript) {
                Some(new) if self.tuples[group].insert(new) => self.undo_log.push(UndoStep::Tuple(group, new, true)),
                Some(_) => return Some((group, self.tuples[group].len())),
                None => {}
            }
        }
        None
    }

    /// The subscript of a variable that is about to be set, if it has one.
    pub fn target(&mut self, target: &Expr) -> Computed<Option<Subscript>> {
        (!target.operands.is_empty()).then(|| self.subscript(target)).transpose()
    }

    pub fn unset(&mut self, name: Name) {
        let array = Box::new(self.change(name, std::mem::take));
        self.undo_log.extend([UndoStep::Scalar(name, self.scalars[name].take()), UndoStep::Array(name, array)]);
        for (group, _) in self.groups.iter().enumerate().filter(|(_, names)| names.contains(&name)) {
            self.undo_log.push(UndoStep::Group(group, std::mem::take(&mut self.tuples[group])));
        }
    }

    /// Returns a mark that later changes can be undone to.
    pub fn mark(&self) -> (u64, usize) {
        (self.commits, self.undo_log.len())
    }

    /// Makes all changes final.
    pub fn commit(&mut self) {
        self.undo_log.clear();
        self.commits += 1;
    }

    pub fn undo_bytes(&self) -> usize {
        size_of_val(&self.undo_log[..])
    }

    /// Returns false, and does nothing, if changes since the mark have been made final.
    pub fn undo(&mut self, (commits, mark): (u64, usize)) -> bool {
        if commits != self.commits {
            return false;
        }
        while let Some(step) = (self.undo_log.len() > mark).then(|| self.undo_log.pop()).flatten() {
            match step {
                UndoStep::Scalar(name, old) => self.scalars[name] = old,
                UndoStep::Element(name, subscript, Some(old)) => {
                    drop(self.change(name, |array| array.set(&subscript, &old)))
                }
                UndoStep::Element(name, _, None) => self.change(name, Array::pop),
                UndoStep::Array(name, old) => self.change(name, |array| *array = *old),
                UndoStep::Tuple(group, tuple, true) => drop(self.tuples[group].remove(&tuple)),
                UndoStep::Tuple(group, tuple, false) => drop(self.tuples[group].insert(tuple)),
                UndoStep::Group(group, old) => self.tuples[group] = old,
            }
        }
        true
    }
}
