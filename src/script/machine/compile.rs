//! From a tree to a [`Program`].

use super::code::{CommandInfo, LoopCode, Program, SiteCode};
use super::ops::{Address, Indices, IntegerRead, Op, Query, Register};
use crate::script::language::{
    Action, Cells, Datum, Expr, Form, Instruction, Loop, Name, ReadKind, ReadSite, SourceSpan, Syntax, visit,
};

/// Compiles a script. `boundaries` is the id of a loop whose rounds are cases: the machine stops between them.
/// `offers` may give, for each loop, the fewest rounds that are worth an [`Op::Offer`].
pub fn compile(syntax: &Syntax, boundaries: Option<usize>, offers: &[Option<u32>]) -> Program {
    let mut registers = Cells::default();
    syntax.names.iter().for_each(|_| _ = registers.push(None));
    let program = Program {
        syntax: syntax.clone(),
        ops: Vec::new(),
        origins: Vec::new(),
        commands: Vec::new(),
        registers,
        sites: vec![None; syntax.read_count],
        loops: vec![LoopCode::default(); syntax.loop_count],
        lists: Vec::new(),
        byte_sets: Vec::new(),
    };
    let mut compiler = Compiler {
        program,
        is_read: syntax.read_names(),
        indices: Vec::new(),
        boundaries,
        offers,
        command: 0,
        is_sure: true,
    };
    compiler.block(&syntax.commands);
    compiler.emit(Op::Done, SourceSpan::default());
    compiler.program
}

struct Compiler<'a> {
    program: Program,
    is_read: Vec<bool>,
    /// The index of each loop around the current command, if it has one.
    indices: Vec<Option<Name>>,
    boundaries: Option<usize>,
    offers: &'a [Option<u32>],
    command: usize,
    /// Whether the current expression has surely been evaluated when its command fails.
    is_sure: bool,
}

/// Whether each run of `block` reads something.
fn always_reads(block: &[Instruction]) -> bool {
    block.iter().any(|command| match &command.action {
        Action::Read(ReadSite { kind: ReadKind::Regex(regex), .. }) => {
            regex.as_ref().is_some_and(|regex| regex.lengths().0 > 0)
        }
        Action::Read(_) | Action::Blank(_) => true,
        _ => false,
    })
}

impl Compiler<'_> {
    fn here(&self) -> Address {
        self.program.ops.len() as Address
    }

    fn emit(&mut self, op: Op, at: SourceSpan) -> Address {
        self.program.ops.push(op);
        self.program.origins.push((self.command, at));
        self.here() - 1
    }

    fn register(&mut self, value: Option<Datum>) -> Register {
        self.program.registers.push(value) as Register
    }

    fn list(&mut self, items: Vec<u32>) -> u32 {
        self.program.lists.push(items);
        self.program.lists.len() as u32 - 1
    }

    /// Makes `jumps` go to the next operation.
    fn land(&mut self, jumps: impl IntoIterator<Item = Address>) {
        let here = self.here();
        for jump in jumps {
            match &mut self.program.ops[jump as usize] {
                Op::Jump(to) | Op::JumpIf { to, .. } | Op::Ask { to, .. } | Op::Enter { exit: to, .. } => *to = here,
                other => unreachable!("{other:?} does not jump"),
            }
        }
    }

    fn block(&mut self, block: &[Instruction]) {
        let mut after_read = false;
        for command in block {
            self.command = self.program.commands.len();
            self.program.commands.push(CommandInfo { at: command.at, shown_variables: Vec::new() });
            // A read also takes the blank after it. The blank keeps its own operation, which reports it if it is
            // missing.
            if let (
                true,
                Action::Blank(byte),
                Some(Op::Integer(_, then) | Op::Float { then, .. } | Op::Regex { then, .. }),
            ) = (after_read, &command.action, self.program.ops.last_mut())
            {
                *then = *byte;
            }
            after_read = matches!(command.action, Action::Read(_));
            self.command(command);
        }
    }

    fn command(&mut self, Instruction { action, at }: &Instruction) {
        let op = match action {
            Action::Blank(byte) => Op::Blank(*byte),
            Action::Eof => Op::Eof,
            Action::Literal(text) => Op::Literal(self.value(text)),
            Action::Read(read) => return self.read(read, *at),
            Action::Assert(test) => {
                for part in test.joined_by(&Form::And) {
                    self.command = self.program.commands.len();
                    self.program.commands.push(CommandInfo { at: *at, shown_variables: Vec::new() });
                    let passed = self.jump_if(part, true);
                    self.emit(Op::Fail, part.at);
                    self.land(passed);
                }
                return;
            }
            Action::Set(target, value) => {
                let from = self.value_in(value, target.scalar().map(|name| name as Register));
                let is_done = target.scalar() == Some(from as Name) && value.scalar().is_none();
                return if !is_done {
                    self.assign(target, from)
                };
            }
            Action::Unset(names) => return names.iter().for_each(|&name| _ = self.emit(Op::Unset(name as u32), *at)),
            Action::Loop(repeat) => return self.repeat(repeat, *at),
            Action::If(test, [then, otherwise]) => {
                let failed = self.jump_if(test, false);
                self.block(then);
                let done = (!otherwise.is_empty()).then(|| self.emit(Op::Jump(0), *at));
                self.land(failed);
                self.block(otherwise);
                return self.land(done);
            }
        };
        self.emit(op, *at);
    }

    /// Whether setting `target` cannot fail, and nothing would ever look at it.
    fn is_unused(&self, target: &Expr) -> bool {
        let is_safe =
            |index: &Expr| index.shifted().is_some_and(|(name, _)| name.is_none() || self.indices.contains(&name));
        target.name().is_some_and(|name| !self.is_read[name]) && target.operands.iter().all(is_safe)
    }

    fn assign(&mut self, target: &Expr, from: Register) {
        let name = target.name().expect("a target is a variable") as u32;
        let op = match target.operands[..] {
            [] => Op::Copy { to: name, from },
            _ => Op::Store { from, array: name, indices: self.subscript(target) },
        };
        self.emit(op, target.at);
    }

    fn subscript(&mut self, variable: &Expr) -> Indices {
        match Vec::from_iter(variable.operands.iter().map(|index| self.value(index)))[..] {
            [a] => Indices::One(a),
            [a, b] => Indices::Two(a, b),
            ref all => Indices::Listed(self.list(all.to_vec())),
        }
    }

    /// Evaluates a read's arguments. Also returns its target, if that takes another step.
    fn site<'r>(&mut self, read: &'r ReadSite) -> (SiteCode, Option<&'r Expr>) {
        let target = read.target.as_ref().filter(|target| !self.is_unused(target));
        let site = SiteCode {
            kind: read.kind.clone(),
            arguments: read.arguments.iter().map(|argument| self.value(argument)).collect(),
            is_fixed: read.arguments.iter().all(|argument| argument.constant().is_some()),
            to: target.map(|target| target.scalar().map_or_else(|| self.register(None), |name| name as Register)),
            target: read.target.as_ref().map(|target| target.at),
        };
        (site, target.filter(|target| target.scalar().is_none()))
    }

    fn integer(&mut self, id: usize, site: &SiteCode) -> IntegerRead {
        let bounds = [site.arguments[0], site.arguments[1]];
        let to = site.to.unwrap_or_else(|| self.register(None));
        IntegerRead { site: id as u32, bounds, to, is_fixed: site.is_fixed }
    }

    fn read(&mut self, read: &ReadSite, at: SourceSpan) {
        let subscript = read.target.iter().flat_map(|target| &target.operands).flat_map(Expr::nodes);
        let shown_variables = subscript.filter_map(|node| Some((node.at, node.scalar()? as Register)));
        self.program.commands[self.command].shown_variables.extend(shown_variables);
        let (site, element) = self.site(read);
        let op = match read.kind {
            ReadKind::Integer => Op::Integer(self.integer(read.id, &site), 0),
            ReadKind::Float(_) => Op::Float { site: read.id as u32, then: 0 },
            ReadKind::Regex(_) => Op::Regex { site: read.id as u32, then: 0 },
        };
        self.emit(op, at);
        element.zip(site.to).into_iter().for_each(|(element, from)| self.assign(element, from));
        self.program.sites[read.id] = Some(site);
    }

    fn repeat(&mut self, repeat: &Loop, at: SourceSpan) {
        let command = self.command;
        let start = self.here();
        let has_boundaries = self.boundaries == Some(repeat.id);
        let count = (!repeat.limit.is_test()).then(|| self.value(&repeat.limit));
        let counter = self.register(None);
        let _ = self.register(None);
        let name = repeat.index.as_ref().and_then(Expr::scalar);
        let index = name.map_or_else(|| self.register(None), |name| name as Register);
        let element = repeat.index.as_ref().filter(|_| name.is_none());
        let begin_round = |compiler: &mut Self| {
            element.into_iter().for_each(|element| compiler.assign(element, index));
            if count.is_none() { compiler.jump_if(&repeat.limit, false) } else { Vec::new() }
        };
        let boundary = |compiler: &mut Self| has_boundaries.then(|| compiler.emit(Op::Boundary, at));

        boundary(self);
        let enter = self.emit(Op::Jump(0), at);
        let mut exits = begin_round(self);
        let past_separator = (self.here() > enter + 1).then(|| self.emit(Op::Jump(0), at));
        let again = self.here();
        exits.extend(begin_round(self));
        let changes = Vec::from_iter(repeat.body.iter().chain(&repeat.separator).flat_map(Instruction::changes));
        self.indices.push(name.filter(|name| !changes.contains(name)));
        self.block(&repeat.separator);
        self.land(past_separator);
        self.command = command;
        let first = if past_separator.is_some() { enter + 1 } else { self.here() };
        if let Some(&Some(fewest)) = self.offers.get(repeat.id) {
            self.emit(Op::Offer { loop_id: repeat.id as u32, fewest }, at);
        }
        let body = self.here() as usize;
        self.block(&repeat.body);
        self.indices.pop();
        self.command = command;
        if !always_reads(&repeat.body) && !always_reads(&repeat.separator) {
            // A regular expression may match nothing, and is slow to find that out.
            let least = |command: &Instruction| if matches!(command.action, Action::Read(_)) { 32 } else { 1 };
            let own = |command: &Instruction| least(command) + command.inputs().flat_map(Expr::nodes).count();
            let size: usize = visit(&repeat.body).chain(&repeat.separator).map(own).sum();
            self.emit(Op::Spend(1 + (size + repeat.limit.nodes().count()) as u32 / 8), at);
        }
        boundary(self);
        self.emit(Op::Repeat { counter, index, again }, at);

        let exit = self.here();
        self.program.ops[enter as usize] = Op::Enter { count, counter, index, first, exit };
        element.filter(|_| count.is_some()).into_iter().for_each(|element| self.assign(element, index));
        self.land(exits);
        self.program.loops[repeat.id] = LoopCode { counter, index, body, addresses: start as usize..exit as usize };
    }

    fn value(&mut self, expr: &Expr) -> Register {
        self.value_in(expr, None)
    }

    /// Compiles an expression, and returns its register. A computed value goes to `wanted`, or else to a new register.
    fn value_in(&mut self, expr: &Expr, wanted: Option<Register>) -> Register {
        if let Some(value) = expr.constant() {
            return self.register(Some(value.clone()));
        }
        let to = expr.scalar().map(|name| name as Register).or(wanted).unwrap_or_else(|| self.register(None));
        let op = match (&expr.form, &expr.operands[..]) {
            (Form::Variable(_), []) => None,
            (&Form::Variable(array), _) => Some(Op::Load { to, array: array as u32, indices: self.subscript(expr) }),
            (&Form::Arithmetic(operator), [a, b]) => {
                Some(Op::Arithmetic { operator, to, a: self.value(a), b: self.value(b) })
            }
            (Form::Length, [text]) => Some(Op::Length { to, of: self.value(text) }),
            _ => unreachable!("the parser lets no test stand for a value"),
        };
        op.into_iter().for_each(|op| _ = self.emit(op, expr.at));
        if expr.scalar().is_some() || self.is_sure && !matches!(expr.form, Form::Arithmetic(_)) {
            self.program.commands[self.command].shown_variables.push((expr.at, to));
        }
        to
    }

    /// Emits jumps that are taken if `test` evaluates to `wanted`. Returns their addresses, so that the caller can set
    /// their targets.
    fn jump_if(&mut self, test: &Expr, wanted: bool) -> Vec<Address> {
        let ask = |query: Query| Op::Ask { query, jumps_if: wanted, to: 0 };
        let op = match (&test.form, &test.operands[..]) {
            (Form::Not, [inner]) => return self.jump_if(inner, !wanted),
            (Form::And | Form::Or, [a, b]) => {
                let deciding = test.form == Form::Or;
                let mut decided = self.jump_if(a, deciding);
                let was_sure = self.is_sure;
                self.is_sure &= deciding == wanted;
                let mut jumps = self.jump_if(b, wanted);
                self.is_sure = was_sure;
                if deciding == wanted {
                    jumps.append(&mut decided)
                } else {
                    self.land(decided)
                }
                return jumps;
            }
            (&Form::Compare(relation), [a, b]) => {
                let relation = if wanted { relation } else { relation.negated() };
                Op::JumpIf { relation, a: self.value(a), b: self.value(b), to: 0 }
            }
            (Form::IsEof, _) => ask(Query::IsEof),
            (Form::Match, [set]) => match set.constant().and_then(Datum::bytes) {
                Some(bytes) => {
                    self.program.byte_sets.push(std::array::from_fn(|byte| bytes.contains(&(byte as u8))));
                    ask(Query::MatchFixed(self.program.byte_sets.len() as u32 - 1))
                }
                None => ask(Query::Match(self.value(set))),
            },
            (Form::Unique(names), _) => ask(Query::Unique(self.list(names.iter().map(|&name| name as u32).collect()))),
            (&Form::InArray(array), [value]) => ask(Query::InArray { value: self.value(value), array: array as u32 }),
            _ => unreachable!("the parser lets no value stand for a test"),
        };
        vec![self.emit(op, test.at)]
    }
}
