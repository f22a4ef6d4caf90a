//! The operations on variables, in full: for values of any kind, and for arrays.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::interpreter::Interpreter;
use super::ops::{Indices, Query, Register};
use crate::script::language::{Array, BOXED, Computed, Datum, Operator, Subscript, first_repeat};

impl Interpreter<'_> {
    #[inline(always)]
    pub(super) fn small(&self, register: Register) -> i64 {
        self.registers.small[register as usize]
    }

    #[inline(always)]
    pub(super) fn value(&self, register: Register) -> Computed<Cow<'_, Datum>> {
        match self.small(register) {
            BOXED => {
                self.registers.boxed(register as usize).map(Cow::Borrowed).ok_or_else(|| self.unassigned(register, ""))
            }
            small => Ok(Cow::Owned(Datum::Integer(small.into()))),
        }
    }

    #[cold]
    fn unassigned(&self, name: u32, subscript: impl std::fmt::Display) -> Cow<'static, str> {
        format!("{}{subscript} has no value here", self.program.syntax.names[name as usize]).into()
    }

    #[inline(always)]
    pub(super) fn spend(&mut self, steps: u64, at: usize) -> Computed<()> {
        self.meter.spend(steps, self.progress + at as u64)
    }

    #[inline]
    pub(super) fn put(&mut self, to: Register, value: Datum) {
        self.registers.set(to as usize, Some(value));
    }

    #[inline(never)]
    pub(super) fn copy(&mut self, to: Register, from: Register) -> Computed<()> {
        let value = self.value(from)?.into_owned();
        self.put(to, value);
        Ok(())
    }

    #[inline(never)]
    pub fn compute(&mut self, to: Register, a: Register, operator: Operator, b: Register, at: usize) -> Computed<()> {
        let a = self.value(a)?.into_owned();
        let b = self.value(b)?.into_owned();
        let value = self.meter.apply(&a, operator, &b, self.progress + at as u64)?;
        self.put(to, value);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn compare(&mut self, a: Register, b: Register, at: usize) -> Computed<Ordering> {
        let a = self.value(a)?;
        let b = self.value(b)?;
        let ordering = a.compare(&b)?;
        let words = a.words() + b.words();
        if words > 0 {
            let is_linear = a.bytes().is_some() || a.is_integer() && b.is_integer();
            self.spend(if is_linear { words / 8 } else { words * words.isqrt() }, at)?;
        }
        Ok(ordering)
    }

    #[inline(always)]
    pub(super) fn string(&self, register: Register) -> Computed<&[u8]> {
        self.registers.boxed(register as usize).and_then(Datum::bytes).ok_or_else(|| self.no_string(register))
    }

    #[cold]
    fn no_string(&self, register: Register) -> Cow<'static, str> {
        self.value(register).and_then(|value| value.string().map(drop)).expect_err("it is no string")
    }

    #[inline(always)]
    fn subscript(&self, indices: Indices) -> Computed<Subscript> {
        match indices {
            Indices::One(a) if self.small(a) != BOXED => Ok(Subscript::One(self.small(a))),
            Indices::Two(a, b) if self.small(a) != BOXED && self.small(b) != BOXED => {
                Ok(Subscript::Two(self.small(a), self.small(b)))
            }
            Indices::One(a) => self.any_subscript(&[a]),
            Indices::Two(a, b) => self.any_subscript(&[a, b]),
            Indices::Listed(list) => self.any_subscript(&self.program.lists[list as usize]),
        }
    }

    fn any_subscript(&self, indices: &[Register]) -> Computed<Subscript> {
        Subscript::new(
            &indices.iter().map(|&index| self.value(index).map(Cow::into_owned)).collect::<Computed<Vec<_>>>()?,
        )
    }

    #[inline(always)]
    pub(super) fn load(&mut self, to: Register, name: u32, indices: Indices) -> Computed<()> {
        let subscript = self.subscript(indices)?;
        let array = &self.arrays[name as usize];
        let place = array.find(&subscript).ok_or_else(|| self.unassigned(name, &subscript))?;
        match array.elements().small(place) {
            BOXED => self.load_boxed(to, name, place),
            small => self.registers.small[to as usize] = small,
        }
        Ok(())
    }

    #[inline(never)]
    fn load_boxed(&mut self, to: Register, name: u32, place: usize) {
        let elements = self.arrays[name as usize].elements();
        match elements.packed(place) {
            Some((text, len)) => self.registers.set_string(to as usize, text, len),
            None => self.registers.set(to as usize, elements.get(place)),
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, from: Register, name: u32, indices: Indices, at: usize) -> Computed<()> {
        let subscript = self.subscript(indices)?;
        let small = self.small(from);
        if self.arrays[name as usize].append(&subscript, small) {
            self.meter.stored += 1;
            return Ok(());
        }
        self.store_any(from, name, &subscript, at)
    }

    #[inline(never)]
    fn store_any(&mut self, from: Register, name: u32, subscript: &Subscript, at: usize) -> Computed<()> {
        self.spend(4, at)?;
        let small;
        let value = match self.registers.boxed(from as usize) {
            Some(value) => value,
            None => {
                small = self.value(from)?.into_owned();
                &small
            }
        };
        let array = &mut self.arrays[name as usize];
        self.meter.stored -= array.weight();
        array.set(subscript, value);
        self.meter.stored += array.weight();
        Ok(())
    }

    #[inline(never)]
    pub(super) fn unset(&mut self, name: usize) {
        self.registers.set(name, None);
        self.change_array(name, Array::clear);
    }

    /// `next` is the byte that comes next, if one does.
    #[inline(always)]
    pub(super) fn ask(&mut self, query: Query, next: Option<u8>, at: usize) -> Computed<bool> {
        match query {
            Query::IsEof => Ok(next.is_none()),
            Query::Match(set) => self.string(set).map(|set| next.is_some_and(|next| set.contains(&next))),
            Query::MatchFixed(set) => {
                Ok(next.is_some_and(|next| self.program.byte_sets[set as usize][usize::from(next)]))
            }
            Query::Unique(list) => self.is_unique(list, at),
            Query::InArray { value, array } => self.is_in_array(value, array as usize, at),
        }
    }

    #[inline(never)]
    fn is_unique(&mut self, list: u32, at: usize) -> Computed<bool> {
        let names = self.program.lists[list as usize].iter().map(|&name| name as usize);
        self.spend(names.clone().map(|name| 20 + 2 * self.arrays[name].weight()).sum(), at)?;
        self.repeat =
            first_repeat(&Vec::from_iter(names.map(|name| (&self.arrays[name], self.registers.get(name)))), self.pool);
        Ok(self.repeat.is_none())
    }

    #[inline(never)]
    fn is_in_array(&mut self, value: Register, name: usize, at: usize) -> Computed<bool> {
        let value = self.value(value)?.into_owned();
        self.spend(4 + value.words(), at)?;
        Ok(self.contains(name, value))
    }

    /// Evaluates `INARRAY`.
    pub fn contains(&mut self, name: usize, value: Datum) -> bool {
        let is_bare = self.registers.get(name).is_some_and(|bare| bare.compare(&value).is_ok_and(Ordering::is_eq));
        is_bare || self.arrays[name].contains(value)
    }

    /// What is wrong, when the operation at `address` is a failed `ASSERT`.
    #[cold]
    pub(super) fn failed_assertion(&self, address: usize) -> String {
        let test = self.program.syntax.quote(self.program.origins[address].1);
        let repeat = self.repeat.as_ref().filter(|_| test.starts_with("UNIQUE"));
        format!("{test} does not hold{}", repeat.map(|repeat| format!(": {repeat}")).unwrap_or_default())
    }
}
