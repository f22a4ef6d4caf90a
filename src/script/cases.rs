//! Scripts that are a count and then that many cases, and taking cases out of their tests.

use super::language::{
    Action, Datum, Expr, Form, Instruction, Loop, Name, Operator, ReadKind, ReadSite, Relation, Syntax, visit,
    without_limits,
};
use super::machine::{Feed, Interpreter, Program, compile};
use crate::engine::input::{ChunkBuffer, Chunks, Decoding};
use crate::engine::{CaseRange, CaseWriter, Cutter, Engine, Error, Input, TestLimits};

const CHUNK: usize = 256 << 10;

/// `INT(1, 100, t) NEWLINE REP(t) ... END`, with nothing else that reads.
pub struct CaseLoop<'a> {
    pub count: &'a ReadSite,
    pub repeat: &'a Loop,
}

impl<'a> CaseLoop<'a> {
    /// Recognises the shape in a script. The error says why the script does not have it.
    pub fn of(syntax: &'a Syntax) -> Result<Self, &'static str> {
        const SHAPE: &str = "it is not INT(..., t) NEWLINE REP(t) ... END";
        let reads = |command: &&Instruction| visit(std::slice::from_ref(*command)).any(Instruction::reads);
        let actions = Vec::from_iter(syntax.commands.iter().filter(reads).map(|command| &command.action));
        let [Action::Read(count), Action::Blank(b'\n'), Action::Loop(repeat)] = actions[..] else { return Err(SHAPE) };
        let name = count.target.as_ref().and_then(Expr::scalar).filter(|_| matches!(count.kind, ReadKind::Integer));
        if name.is_none() || repeat.limit.scalar() != name || !repeat.separator.is_empty() {
            return Err(SHAPE);
        }
        Ok(Self { count, repeat })
    }

    /// Whether a case would mean something else at another place, or among another number of cases.
    fn depends_on_its_place(&self, layout: &Syntax) -> bool {
        let own =
            [self.count.target.as_ref(), self.repeat.index.as_ref()].map(|variable| variable.and_then(Expr::name));
        let body = CaseLoop::of(layout).map_or(&[][..], |cases| &cases.repeat.body);
        let decides = |command: &&Instruction| !matches!(command.action, Action::Read(_) | Action::Set(..));
        let changes = Vec::from_iter(body.iter().flat_map(Instruction::changes));
        let mut used = visit(body).filter(decides).flat_map(Instruction::inputs).flat_map(Expr::names);
        used.any(|name| own.contains(&Some(name)) && !changes.contains(&name))
    }

    /// The variables that add up something of each case, each with the most that an `ASSERT` lets it be.
    fn sums(&self, syntax: &Syntax) -> Vec<(Name, u64)> {
        let adds_up = |name: Name| {
            visit(&self.repeat.body).any(|command| {
                matches!(&command.action, Action::Set(target, value) if target.scalar() == Some(name)
                    && value.form == Form::Arithmetic(Operator::Add)
                    && value.joined_by(&value.form).iter().any(|term| term.scalar() == Some(name)))
            }) && !self.repeat.body.iter().any(|command| {
                matches!(&command.action, Action::Set(target, value) if target.scalar() == Some(name) && value.constant().is_some())
            })
        };
        let tests = visit(&syntax.commands).flat_map(|command| match &command.action {
            Action::Assert(test) => test.joined_by(&Form::And),
            _ => Vec::new(),
        });
        let sums = tests.into_iter().filter_map(|test| {
            let (sum, most, slack) = match (&test.form, &test.operands[..]) {
                (Form::Compare(Relation::AT_MOST), [sum, most]) | (Form::Compare(Relation::AT_LEAST), [most, sum]) => {
                    (sum, most, 0)
                }
                (Form::Compare(Relation::LESS), [sum, most]) | (Form::Compare(Relation::GREATER), [most, sum]) => {
                    (sum, most, 1)
                }
                _ => return None,
            };
            Some((sum.scalar().filter(|&name| adds_up(name))?, natural(most.constant())?.checked_sub(slack)?))
        });
        sums.collect()
    }
}

fn natural(value: Option<&Datum>) -> Option<u64> {
    if let Datum::Integer(value) = value? { u64::try_from(*value).ok() } else { None }
}

/// Cuts tests by a script. As for the games, limits are not checked, since an input is often split because it exceeds
/// them.
#[derive(Debug)]
pub struct ScriptCutter {
    program: Program,
    count: Name,
    sums: Vec<Name>,
    limits: TestLimits,
}

impl ScriptCutter {
    pub fn new(syntax: &Syntax) -> Result<Self, &'static str> {
        let cases = CaseLoop::of(syntax)?;
        let layout = without_limits(syntax);
        if cases.depends_on_its_place(&layout) {
            return Err("a case's layout depends on its number, or on the number of cases");
        }
        let sums = cases.sums(syntax);
        Ok(Self {
            program: compile(&layout, Some(cases.repeat.id), &[]),
            count: cases.repeat.limit.scalar().expect("it is a variable"),
            sums: sums.iter().map(|&(name, _)| name).collect(),
            limits: TestLimits {
                lines_per_case: None,
                cases: natural(cases.count.arguments[1].constant()).unwrap_or(u64::MAX).max(1),
                sums: sums.iter().map(|&(name, most)| (syntax.names[name].clone(), most)).collect(),
            },
        })
    }
}

impl Cutter for ScriptCutter {
    fn test_limits(&self) -> TestLimits {
        self.limits.clone()
    }

    fn cut(
        &self,
        engine: &mut Engine,
        input: Input<'_>,
        wanted: CaseRange,
        writer: &mut dyn CaseWriter,
    ) -> Result<u64, Error> {
        let chunks = Chunks::new(input, Decoding::UNPACKED, CHUNK, engine.pool())?;
        let mut feed = Feed::new(&self.program);
        let mut buffer = ChunkBuffer::default();
        // The first line is case 0.
        let mut case = 0;
        let mut total = 0;
        let mut sums = vec![0; self.sums.len()];
        let mut added = vec![0; self.sums.len()];
        let mut each = |machine: &Interpreter<'_>, text: &[u8], is_boundary: bool| {
            let is_wanted = case >= wanted.first;
            if is_wanted {
                writer.write_all(text)?;
            }
            if !is_boundary {
                return Ok(true);
            }
            for ((&name, sum), added) in self.sums.iter().zip(&mut sums).zip(&mut added) {
                let now = natural(machine.variable(name).as_ref()).unwrap_or(0);
                *added = now.saturating_sub(std::mem::replace(sum, now));
            }
            if case == 0 {
                total = natural(machine.variable(self.count).as_ref()).unwrap_or(0);
                let Some(count) = wanted.len_within(total) else { return Ok(false) };
                writeln!(writer, "{count}")?;
            } else if is_wanted && case <= total {
                writer.end_case(&added)?;
            }
            case += 1;
            Ok(wanted.last.is_none_or(|last| case <= last))
        };
        let mut goes_on = Ok(true);
        while matches!(goes_on, Ok(true))
            && let Some(mut chunk) = chunks.next(&mut buffer)
        {
            goes_on = feed.take(
                &mut chunk,
                |_, _, at| at,
                |machine, text, is_boundary| each(machine, text, is_boundary).map_err(Error::Write),
            );
            chunk.release();
        }
        chunks.verify(goes_on).map(|_| total)
    }
}
