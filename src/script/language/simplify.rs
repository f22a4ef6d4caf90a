//! What can be done to a script before any test is read: working out constants, and finding mistakes.

use std::sync::Arc;

use super::meter::Meter;
use super::pattern::Regex;
use super::syntax::{Action, Expr, Form, Instruction, ReadKind, ScriptError, Syntax};
use super::value::{DIVISION_BY_ZERO, Datum, Operator};

struct Simplifier {
    /// The variables that are set once, outside any block, to a constant. Each counts from its `SET` on.
    constants: Vec<Option<Datum>>,
    meter: Meter,
}

pub fn simplify(syntax: &mut Syntax) -> Result<(), ScriptError> {
    let mut changes = vec![0; syntax.names.len()];
    syntax.commands.iter().flat_map(Instruction::changes).for_each(|name| changes[name] += 1);
    let mut simplifier = Simplifier { constants: vec![None; changes.len()], meter: Meter::default() };
    for command in &mut syntax.commands {
        simplifier.command(command)?;
        if let Action::Set(target, value) = &command.action
            && let Some(name) = target.scalar().filter(|&name| changes[name] == 1)
        {
            simplifier.constants[name] = value.constant().cloned();
        }
    }
    Ok(())
}

impl Simplifier {
    fn command(&mut self, command: &mut Instruction) -> Result<(), ScriptError> {
        let (inputs, target, blocks): (&mut [Expr], _, _) = match &mut command.action {
            Action::Blank(_) | Action::Eof | Action::Unset(_) => return Ok(()),
            Action::Read(read) => (&mut read.arguments, read.target.as_mut(), None),
            Action::Literal(expr) | Action::Assert(expr) => (std::slice::from_mut(expr), None, None),
            Action::Set(target, value) => (std::slice::from_mut(value), Some(target), None),
            Action::Loop(repeat) => (
                std::slice::from_mut(&mut repeat.limit),
                repeat.index.as_mut(),
                Some([&mut repeat.separator, &mut repeat.body]),
            ),
            Action::If(test, blocks) => (std::slice::from_mut(test), None, Some(blocks.each_mut())),
        };
        let subscript = target.into_iter().flat_map(|target| &mut target.operands);
        inputs.iter_mut().chain(subscript).try_for_each(|expr| self.fold(expr))?;
        blocks.into_iter().flatten().flatten().try_for_each(|inner| self.command(inner))?;

        if let Action::Read(read) = &mut command.action
            && let (ReadKind::Regex(compiled), Some(pattern)) = (&mut read.kind, read.arguments[0].constant())
        {
            let regex = pattern.string().and_then(Regex::new);
            let regex = regex.and_then(|regex| self.meter.spend(regex.cost(), 0).map(|()| regex));
            *compiled = Some(Arc::new(regex.map_err(|cause| read.arguments[0].at.error(cause))?));
        }
        Ok(())
    }

    fn fold(&mut self, expr: &mut Expr) -> Result<(), ScriptError> {
        for operand in &mut expr.operands {
            self.fold(operand)?;
        }
        let value = match (&expr.form, &expr.operands[..]) {
            (&Form::Variable(name), []) => self.constants[name].clone(),
            (&Form::Arithmetic(operator), [a, b]) => {
                match a.constant().zip(b.constant()).map(|(a, b)| self.meter.apply(a, operator, b, 0)) {
                    // A division by zero is left for run time, since an `IF` may guard against it.
                    Some(Err(cause)) if cause == DIVISION_BY_ZERO => None,
                    value => value.transpose().map_err(|cause| expr.at.error(cause))?,
                }
            }
            _ => None,
        };
        if let Some(value) = value {
            (expr.form, expr.operands) = (Form::Constant(value), Vec::new());
        }
        Ok(())
    }
}

/// The script with no bounds and no `ASSERT`. What is left describes only the layout.
pub fn without_limits(syntax: &Syntax) -> Syntax {
    fn lift(block: &mut Vec<Instruction>, widest: &[Datum; 2]) {
        block.retain(|command| !matches!(command.action, Action::Assert(_)));
        for command in block {
            match &mut command.action {
                Action::Read(read) if !matches!(read.kind, ReadKind::Regex(_)) => {
                    for (bound, widest) in read.arguments.iter_mut().zip(widest) {
                        (bound.form, bound.operands) = (Form::Constant(widest.clone()), Vec::new());
                    }
                }
                Action::Loop(repeat) => {
                    [&mut repeat.separator, &mut repeat.body].into_iter().for_each(|block| lift(block, widest))
                }
                Action::If(_, blocks) => blocks.iter_mut().for_each(|block| lift(block, widest)),
                _ => {}
            }
        }
    }
    let mut lifted = syntax.clone();
    let most = Datum::largest();
    let least = Datum::Integer(0).apply(Operator::Subtract, &most).expect("it is within the limit");
    lift(&mut lifted.commands, &[least, most]);
    lifted
}
