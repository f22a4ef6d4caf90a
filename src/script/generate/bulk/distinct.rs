//! Meeting `UNIQUE` without looking at earlier rounds, so that its arrays need not be stored.

use super::designer::Designer;
use super::drawing::DrawOp;
use crate::script::columns::{Kind, Op, Plan, Reason, Word};
use crate::script::generate::aim::Aim;
use crate::script::generate::conditions::Pace;
use crate::script::language::{Name, Operator};
use crate::script::shapes::Permutation;

impl Designer<'_> {
    /// Draws the arrays of one `UNIQUE` as the digits of a permutation, so that no two rounds can have the same tuple.
    fn make_distinct(&mut self, names: &[Name]) -> Option<()> {
        let spec = self.request.spec;
        let rounds = self.request.rounds;
        let stores = names.iter().map(|&name| self.plan.stores.iter().find(|store| store.name == name));
        let stores = Vec::from_iter(stores.collect::<Option<Vec<_>>>()?.into_iter().cloned());
        let mut digits = Vec::new();
        for store in &stores {
            let word = self.plan.words.iter().find(|word| word.node == store.value && word.kind == Kind::Integer)?;
            let is_own = spec.usage.uniques(store.name) == 1 && spec.usage.setters(store.name) == 1;
            let is_free = spec.analysis.reads[word.read.id].pace == Pace::Free && spec.preset_of(&word.read).is_none();
            let is_alike = store.subscript == stores[0].subscript && word.within == self.plan.frame;
            let is_new = matches!(self.plan.graph[word.node].op, Op::Refused(_))
                && digits.iter().all(|(own, _): &(Word, _)| own.node != word.node);
            (is_own && is_free && is_alike && is_new && (self.request.is_empty)(store.name)).then_some(())?;
            let [low, high] = word.bounds.map(|bound| self.plan.graph.as_constant(bound.value));
            let aim = spec.site_aims[word.read.id].amount.unwrap_or(spec.aim);
            (low? <= high? && (names.len() == 1 || aim == Aim::Uniform)).then_some(())?;
            digits.push((word.clone(), aim.window([low?, high?], rounds)));
        }
        // A tuple differs from the others as soon as its first few digits do, so the rest can be drawn freely.
        let mut len = 1u64;
        digits.retain(|&(_, [low, high])| {
            let more = len.checked_mul(high.abs_diff(low) + 1).filter(|&more| more <= i64::MAX as u64);
            len = more.unwrap_or(len);
            more.is_some()
        });
        let (first, _) = digits.first().filter(|_| len >= rounds)?;
        let [round, _] = self.place_in_loop(&first.clone());
        let op = DrawOp::Distinct { order: Permutation::new(len, &mut self.request.random), rounds };
        let mut rest = self.draw(self.plan.graph[digits[0].0.node].frame, op, &[round]);
        for (place, (word, [low, high])) in digits.iter().enumerate() {
            let graph = &mut self.plan.graph;
            let mut digit = rest;
            if place + 1 < digits.len() {
                digit = graph.with_constant(rest, Operator::Remainder, high - low + 1);
                rest = graph.with_constant(rest, Operator::Divide, high - low + 1);
            }
            let low = graph.constant(*low);
            graph.nodes[word.node].op = Op::Arithmetic(Operator::Add, digit, graph.lift(low, graph[digit].frame));
        }
        Some(())
    }

    /// Keeps the stores that something looks at later. Returns the arrays that a `UNIQUE` need not look at.
    pub fn settle_arrays(&mut self) -> Result<Vec<Name>, Reason> {
        let spec = self.request.spec;
        let is_later_read = |name: Name| spec.usage.array_outlives(name, self.request.loop_id);
        let loop_id = self.request.loop_id;
        let mut left_out = Vec::new();
        let is_stored = |plan: &Plan, name: &Name| plan.stores.iter().any(|store| store.name == *name);
        let groups = Vec::from_iter(
            spec.analysis.groups.iter().filter(|names| names.iter().any(|name| is_stored(&self.plan, name))),
        );
        let needed = Vec::from_iter(groups.iter().map(|names| names.iter().any(|&name| is_later_read(name))));
        for (names, is_needed) in
            groups.into_iter().zip(needed).filter(|_| self.request.pattern.is_none()).collect::<Vec<_>>()
        {
            self.make_distinct(names).ok_or("has a UNIQUE of more than integers that are read within fixed bounds")?;
            left_out.extend(names.iter().filter(|_| !is_needed));
        }
        let is_looked_at = |name: Name| spec.usage.array_outlives(name, loop_id) || spec.usage.uniques(name) > 0;
        self.plan.stores.retain(|store| is_looked_at(store.name) && !left_out.contains(&store.name));
        Ok(left_out)
    }
}
