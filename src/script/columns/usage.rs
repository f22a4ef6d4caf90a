//! Where each variable is looked at. That decides what a loop must leave behind.

use crate::script::language::{Action, Expr, Form, Instruction, Name, Syntax};

/// The loops that lie around all uses of something, the outermost first. `None` if it has no use.
type Around = Option<Vec<usize>>;

#[derive(Debug, Clone, Default)]
struct Uses {
    /// The uses without a subscript, apart from those that are sure to see a value that no loop has left behind.
    scalar: Around,
    elements: Around,
    is_read: bool,
    /// How many `UNIQUE`s name it, and how many commands set it.
    uniques: usize,
    setters: usize,
    /// While the script is surveyed: whether it is sure to have been set since the last loop that changes it began.
    is_fresh: bool,
}

#[derive(Debug)]
pub struct Usage(Vec<Uses>);

fn note(around: &mut Around, loops: &[usize]) {
    let known = around.get_or_insert_with(|| loops.to_vec());
    known.truncate(known.iter().zip(loops).take_while(|(a, b)| a == b).count());
}

fn is_outside(around: &Around, loop_id: usize) -> bool {
    around.as_ref().is_some_and(|loops| !loops.contains(&loop_id))
}

impl Usage {
    pub fn of(syntax: &Syntax) -> Self {
        let mut usage = Self(vec![Uses::default(); syntax.names.len()]);
        usage.survey(&syntax.commands, &mut Vec::new());
        usage
    }

    /// Whether a command outside the loop may see the value that the loop leaves in this variable.
    pub fn outlives(&self, name: Name, loop_id: usize) -> bool {
        is_outside(&self.0[name].scalar, loop_id)
    }

    pub fn is_read(&self, name: Name) -> bool {
        self.0[name].is_read
    }

    /// Whether anything looks at the array's elements.
    pub fn is_array_read(&self, name: Name) -> bool {
        self.0[name].elements.is_some() || self.0[name].uniques > 0
    }

    /// Whether a command outside the loop looks at the array, other than `UNIQUE`.
    pub fn array_outlives(&self, name: Name, loop_id: usize) -> bool {
        is_outside(&self.0[name].elements, loop_id)
    }

    pub fn uniques(&self, name: Name) -> usize {
        self.0[name].uniques
    }

    pub fn setters(&self, name: Name) -> usize {
        self.0[name].setters
    }

    fn look_at(&mut self, expr: &Expr, loops: &[usize]) {
        expr.names().for_each(|name| self.0[name].is_read = true);
        for node in expr.nodes() {
            let bare = match &node.form {
                Form::Variable(name) if node.operands.is_empty() => std::slice::from_ref(name),
                Form::Variable(name) | Form::InArray(name) => {
                    note(&mut self.0[*name].elements, loops);
                    if node.is_test() { std::slice::from_ref(name) } else { &[] }
                }
                Form::Unique(names) => {
                    names.iter().for_each(|&name| self.0[name].uniques += 1);
                    names
                }
                _ => &[],
            };
            for &name in bare {
                if !self.0[name].is_fresh {
                    note(&mut self.0[name].scalar, loops);
                }
            }
        }
    }

    fn survey(&mut self, block: &[Instruction], loops: &mut Vec<usize>) {
        // The block may not run, so what it sets is fresh only until its end.
        let mut freshened = Vec::new();
        for command in block {
            let is_loop = matches!(command.action, Action::Loop(_));
            if is_loop {
                command.changes().into_iter().for_each(|name| self.0[name].is_fresh = false);
            }
            command.inputs().for_each(|input| self.look_at(input, loops));
            if let Some(target) = command.target() {
                let uses = &mut self.0[target.name().expect("a target is a variable")];
                uses.setters += 1;
                if target.operands.is_empty() && !std::mem::replace(&mut uses.is_fresh, true) {
                    freshened.extend(target.name());
                }
            }
            if let Action::Loop(repeat) = &command.action {
                loops.push(repeat.id);
            }
            command.blocks().into_iter().for_each(|inner| self.survey(inner, loops));
            loops.truncate(loops.len() - usize::from(is_loop));
        }
        freshened.into_iter().for_each(|name| self.0[name].is_fresh = false);
    }
}
