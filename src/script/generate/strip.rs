//! Leaving a script's checks of a shape to the validator.
//!
//! A union-find only confirms what the shape `tree` makes sure of, and the walker would run it many times slower than the
//! validator does. Without it the loop is a plain list of edges, which columns can make. The validator then reads all of
//! the text, with the whole script.

use super::fit::Choice;
use crate::script::language::{Action, Expr, Instruction, Syntax, visit};

fn reads(command: &Instruction) -> bool {
    visit(std::slice::from_ref(command)).any(Instruction::reads)
}

/// Removes the commands that take no text and involve a `dropped` variable. Those that they change are dropped too.
/// Returns whether it removed any.
fn remove(block: &mut Vec<Instruction>, dropped: &mut [bool]) -> bool {
    let mut has_removed = false;
    block.retain_mut(|command| {
        if reads(command) {
            has_removed |= match &mut command.action {
                Action::Loop(repeat) => remove(&mut repeat.body, dropped),
                Action::If(_, [then, otherwise]) => remove(then, dropped) | remove(otherwise, dropped),
                _ => false,
            };
            return true;
        }
        let used = visit(std::slice::from_ref(command)).flat_map(Instruction::inputs).flat_map(Expr::names);
        let is_involved = used.chain(command.changes()).any(|name| dropped[name]);
        // The index of a loop is set anew by each loop that has it.
        let set =
            visit(std::slice::from_ref(command)).filter(|own| is_involved && !matches!(own.action, Action::Loop(_)));
        set.flat_map(Instruction::changes).for_each(|name| dropped[name] = true);
        has_removed |= is_involved;
        !is_involved
    });
    has_removed
}

/// The script without what it computes and stores in the loops of `choices`, nor anything that follows from that. `None`
/// if there is nothing of the kind, or if the text depends on it.
pub fn without_checks(syntax: &Syntax, choices: &[Choice]) -> Option<Syntax> {
    const MOST_PASSES: usize = 16;
    let mut dropped = vec![false; syntax.names.len()];
    let is_shaped =
        |id: usize| choices.iter().any(|choice| choice.fit.repeat.as_ref().is_some_and(|&(own, _)| own == id));
    for repeat in syntax.loops().into_iter().filter(|repeat| is_shaped(repeat.id)) {
        let is_kept =
            |command: &&Instruction| command.reads() && command.target().is_some_and(|own| own.scalar().is_some());
        let targets = visit(&repeat.body).filter(|command| !is_kept(command)).filter_map(Instruction::target);
        targets.filter_map(Expr::name).for_each(|name| dropped[name] = true);
    }
    let mut stripped = syntax.clone();
    let passes = (0..MOST_PASSES).position(|_| !remove(&mut stripped.commands, &mut dropped))?;
    let is_needed =
        visit(&stripped.commands).flat_map(Instruction::inputs).flat_map(Expr::names).any(|name| dropped[name]);
    (passes > 0 && !is_needed).then_some(stripped)
}
