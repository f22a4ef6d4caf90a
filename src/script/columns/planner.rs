//! Planning the commands of a loop.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::carries::resolve;
use super::expressions::FINEST;
use super::graph::{Graph, Id, Input, Op, RECURRENCE, ROOT, Reason};
use super::plan::{Bound, Kind, Part, Plan, Store, Word};
use super::scope::{Planner, Target, Value, Variable, Variables};
use super::usage::Usage;
use crate::script::language::{
    Action, Datum, Expr, Form, Instruction, Loop, Notation, Operator, ReadKind, ReadSite, Relation, visit,
};

/// These limits keep planning quick, and the columns of a batch in the cache.
const MOST_COMMANDS: usize = 300;
const MOST_NODES: usize = 2000;

const GLUED: Reason = "has two reads or strings with no blank between them";
const UNEVEN: Reason = "has a branch or an inner loop that may end before or after a blank";
const SCATTERED: Reason = "sets an array at several places, or only sometimes";

pub fn plan(repeat: &Loop, usage: &Usage) -> Result<Plan, Reason> {
    let commands = || visit(&repeat.body);
    if repeat.limit.is_test() && !repeat.runs_to_the_end() {
        return Err("is a WHILE with a test other than !ISEOF");
    } else if commands().nth(MOST_COMMANDS).is_some() {
        return Err("has more than 300 commands");
    }
    let mut targets = HashMap::default();
    for target in commands().filter_map(Instruction::target).filter(|target| target.scalar().is_none()) {
        let name = target.name().expect("a target is a variable");
        if usage.is_array_read(name) && targets.entry(name).or_insert((target, Target::default())).0 != target {
            return Err(SCATTERED);
        }
    }
    let first = commands().find_map(|command| match &command.action {
        Action::Blank(_) => Some(true),
        Action::Literal(text) => Some(matches!(text.constant().and_then(Datum::bytes), Some([b' ' | b'\n', ..]))),
        Action::Read(_) => Some(false),
        _ => None,
    });
    let ends_in_blank = !repeat.separator.is_empty()
        || matches!(
            commands().filter(|command| command.reads()).last().map(|last| &last.action),
            Some(Action::Blank(_))
        );
    let starts_after_word = first.ok_or("reads nothing")? && !ends_in_blank;

    let mut graph = Graph::new();
    let [count, first_round] = [Input::Rounds, Input::FirstRound].map(|input| graph.input(input));
    let frame = graph.push(ROOT, Op::Frame { count, is_branch: false });
    let mask = graph.constant(1);
    let (body, words, checks, slots, stores) = Default::default();
    let plan = Plan { graph, frame, body, separator: None, starts_after_word, words, checks, slots, stores };
    let mut planner = Planner {
        plan,
        usage,
        index: repeat.index.as_ref().and_then(Expr::scalar),
        targets,
        variables: Variables::default(),
        frame: ROOT,
        within: ROOT,
        mask,
        parts: Vec::new(),
        is_after_word: starts_after_word,
    };
    (planner.plan.body, planner.plan.separator) = planner.rounds(repeat, frame, first_round)?;
    Ok(planner.plan)
}

impl Planner<'_> {
    fn block(&mut self, block: &[Instruction]) -> Result<(), Reason> {
        for command in block {
            self.command(command)?;
            if self.plan.graph.nodes.len() > MOST_NODES {
                return Err("computes too much in each round");
            }
        }
        Ok(())
    }

    fn command(&mut self, command: &Instruction) -> Result<(), Reason> {
        match &command.action {
            Action::Blank(byte) => self.blank(*byte),
            Action::Literal(text) => {
                let text = text.constant().and_then(Datum::bytes).ok_or("has a STRING of a variable")?;
                for piece in text.chunk_by(|a, b| !b" \n".contains(a) && !b" \n".contains(b)) {
                    match *piece {
                        [byte @ (b' ' | b'\n')] => self.blank(byte),
                        _ => self.add_word(Part::Literal(piece.to_vec()))?,
                    }
                }
            }
            Action::Read(read) => self.read(read)?,
            Action::Assert(test) => {
                for part in test.joined_by(&Form::And) {
                    self.test(part).map(|part| self.require(part))?;
                }
            }
            Action::Set(target, value) => self.value(value).and_then(|value| self.assign(target, value))?,
            Action::If(test, blocks) => {
                let reads = visit(std::slice::from_ref(command)).any(Instruction::reads);
                self.test(test).and_then(|test| self.branches(test, blocks, reads))?;
            }
            Action::Loop(repeat) => self.inner_loop(repeat)?,
            Action::Unset(_) => return Err("has an UNSET in each round"),
            Action::Eof => return Err("has an EOF in it"),
        }
        Ok(())
    }

    fn blank(&mut self, byte: u8) {
        if !std::mem::take(&mut self.is_after_word) {
            self.parts.push(Part::Literal(Vec::new()));
        }
        self.parts.push(Part::Blank(byte));
    }

    fn add_word(&mut self, word: Part) -> Result<(), Reason> {
        self.parts.push(word);
        if std::mem::replace(&mut self.is_after_word, true) { Err(GLUED) } else { Ok(()) }
    }

    fn read(&mut self, read: &ReadSite) -> Result<(), Reason> {
        let (kind, decimals, bounds) = match &read.kind {
            ReadKind::Integer => (Kind::Integer, [0; 2], self.bounds(read, None)?),
            ReadKind::Float(Notation::Scientific) => return Err("reads floats with exponents"),
            ReadKind::Float(_) => {
                let (allowed, unit) = self.decimals(read)?;
                (Kind::Decimal(unit), allowed, self.bounds(read, Some(unit))?)
            }
            ReadKind::Regex(regex) => {
                let regex = regex.as_ref().ok_or("has a REGEX of a variable")?;
                regex.stays_within_a_word().then_some(()).ok_or("has a REGEX that can match a blank, or has ^ or $")?;
                let (least, most) = regex.lengths();
                let bound = |len: Option<usize>| Bound {
                    value: self.plan.graph.constant(len.map_or(i64::MAX, |len| len as i64)),
                    is_clamped: len.is_none(),
                };
                (Kind::Text, [0; 2], [Some(least), most].map(bound))
            }
        };
        let node = self.plan.graph.push(self.frame, Op::Refused("has a word with no source"));
        self.add_word(Part::Word(self.plan.words.len()))?;
        self.plan.words.push(Word { read: read.clone(), node, kind, bounds, decimals, within: self.within });
        read.target.as_ref().map_or(Ok(()), |target| self.assign(target, Value::new(node, kind)))
    }

    /// The decimals that a float may be written with, and those of its column's unit. The unit is as fine as the bounds
    /// leave room for, since a float with more decimals than that is left to the interpreter.
    fn decimals(&mut self, read: &ReadSite) -> Result<([u8; 2], u8), Reason> {
        const USUAL: u8 = 9;
        let count = |count: &Expr| count.constant().and_then(|count| count.count().ok());
        let allowed = match &read.arguments[2..] {
            [least, most] => count(least).zip(count(most)).ok_or("has a FLOATP whose decimals vary")?.into(),
            _ => [0, u32::MAX],
        };
        let [least, most] = allowed.map(|count| count.min(u8::MAX.into()) as u8);
        let digits = |bound: &Expr| (0..FINEST).find(|&digits| scaled(bound.constant(), FINEST - digits).is_some());
        let room = digits(&read.arguments[0]).zip(digits(&read.arguments[1])).map(|(a, b)| FINEST - a.max(b));
        let own = |bound: &Expr| match self.number(bound) {
            Ok((_, decimals)) => decimals.unwrap_or(0),
            Err(_) => 0,
        };
        let finest_bound = read.arguments[..2].iter().map(own).max().unwrap_or(0);
        let unit = most.min(room.unwrap_or(USUAL)).max(finest_bound);
        let fits = least <= unit && unit <= most;
        fits.then_some(([least, most], unit))
            .ok_or("reads floats of over 18 digits, or with fewer decimals than a bound")
    }

    /// `unit` is `None` for an integer, whose bounds must be integers too.
    fn bounds(&mut self, read: &ReadSite, unit: Option<u8>) -> Result<[Bound; 2], Reason> {
        let mut bound = |expr: &Expr, outward: i64| -> Result<Bound, Reason> {
            let constant = expr.constant().filter(|value| value.expect_number(unit.is_none()).is_ok());
            let far = Datum::Decimal(outward.into(), unit.unwrap_or(0));
            if constant.is_some_and(|value| value.compare(&far) == Ok(outward.cmp(&0))) {
                return Ok(Bound { value: self.plan.graph.constant(outward), is_clamped: true });
            }
            let value = match unit {
                Some(unit) => self.number(expr).map(|number| self.in_units(number, unit))?,
                None => self.integer(expr)?,
            };
            Ok(Bound { value, is_clamped: false })
        };
        Ok([bound(&read.arguments[0], -i64::MAX)?, bound(&read.arguments[1], i64::MAX)?])
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Result<(), Reason> {
        let name = target.name().expect("a target is a variable");
        if target.operands.is_empty() {
            self.variables.insert(Variable::Scalar(name), value);
        } else if self.targets.contains_key(&name) {
            let place = (self.frame, self.subscript(target)?);
            let known = &mut self.targets.get_mut(&name).expect("it is a target").1.place;
            (*known.get_or_insert_with(|| place.clone()) == place).then_some(()).ok_or(SCATTERED)?;
            self.variables.insert(Variable::Element(name), value);
        } else {
            // Nothing looks at the array, so its subscript need only be an integer. Adding a constant cannot change that.
            for index in &target.operands {
                match index.shifted() {
                    Some((Some(name), _)) => self.integer(&Expr::new(Form::Variable(name), []))?,
                    _ => self.integer(index)?,
                };
            }
        }
        Ok(())
    }

    /// Plans a block in a frame of its own, and returns its parts. The elements that it sets are stored at its end.
    fn in_frame(&mut self, frame: Id, block: &[Instruction]) -> Result<Vec<Part>, Reason> {
        self.checked(frame);
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        let outer_parts = std::mem::take(&mut self.parts);
        self.block(block)?;
        for (variable, value) in self.variables.clone() {
            let Variable::Element(name) = variable else { continue };
            let Target { place: Some((own, subscript)), previous } = &self.targets[&name].1 else { continue };
            if *own != frame {
                continue;
            }
            let previous = previous.filter(|_| frame == self.plan.frame && value.kind == Kind::Integer);
            let graph = &mut self.plan.graph;
            let subscript = subscript.iter().map(|&index| graph.lift(index, frame)).collect();
            self.plan.stores.push(Store { name, subscript, value: graph.lift(value.node, frame), kind: value.kind });
            if let Some((node, slot)) = previous {
                let first = graph.input(Input::Slot(slot));
                resolve(graph, node, value.node, first);
                self.plan.slots[slot].after = Some(graph.last(frame, value.node, first));
            }
            self.variables.shift_remove(&variable);
        }
        self.frame = outer_frame;
        Ok(std::mem::replace(&mut self.parts, outer_parts))
    }

    /// Branches that read get a frame each. Others run in all lanes, and the test chooses between their results.
    fn branches(&mut self, test: Id, blocks: &[Vec<Instruction>; 2], reads: bool) -> Result<(), Reason> {
        let before = (self.variables.clone(), self.is_after_word);
        let mut ends = Vec::new();
        let mut branches = [(ROOT, Vec::new()), (ROOT, Vec::new())];
        for ((block, test), branch) in blocks.iter().zip([test, self.plan.graph.not(test)]).zip(&mut branches) {
            if reads {
                let count = self.plan.graph.lift(test, self.frame);
                let frame = self.plan.graph.push(self.frame, Op::Frame { count, is_branch: true });
                *branch = (frame, self.in_frame(frame, block)?);
            } else {
                self.masked(test, |planner| planner.block(block))?;
            }
            ends.push((std::mem::replace(&mut self.variables, before.0.clone()), self.is_after_word));
            self.is_after_word = before.1;
        }
        self.is_after_word = (ends[0].1 == ends[1].1).then_some(ends[0].1).ok_or(UNEVEN)?;
        let variables = IndexSet::<Variable>::from_iter(ends.iter().flat_map(|(end, _)| end.keys().copied()));
        let mut merged = Variables::default();
        for variable in variables {
            let mut side = |side: usize| match (ends[side].0.get(&variable), variable) {
                (Some(&value), _) => Ok(value),
                (None, Variable::Scalar(name)) => Ok(self.scalar(name)),
                (None, Variable::Element(_)) => Err(SCATTERED),
            };
            let sides = [side(0)?, side(1)?];
            let is_alike = sides[0].kind == sides[1].kind;
            let [a, b] = sides.map(|value| if is_alike { value.node } else { self.integer_or_refused(value) });
            let graph = &mut self.plan.graph;
            let node = if reads && a != b {
                let zero = graph.constant(0);
                let is_outer = graph[b].frame != branches[1].0;
                let otherwise = if is_outer { b } else { graph.last(branches[1].0, b, zero) };
                graph.last(branches[0].0, a, otherwise)
            } else {
                graph.select(test, a, b)
            };
            let kind = if is_alike { sides[0].kind } else { Kind::Integer };
            merged.insert(variable, Value { node, kind, is_set: sides[0].is_set && sides[1].is_set });
        }
        self.variables = merged;
        self.parts.extend(reads.then_some(Part::Either(branches)));
        Ok(())
    }

    fn inner_loop(&mut self, repeat: &Loop) -> Result<(), Reason> {
        if repeat.limit.is_test() {
            return Err("has a WHILE in it");
        } else if !visit(&repeat.body).any(Instruction::reads) {
            return Err("has a loop in it that reads nothing");
        }
        let count = self.integer(&repeat.limit)?;
        if let Some(word) = self.as_one_word(repeat) {
            self.read(&word)?;
            let word = self.plan.words.last().expect("it was just read").node;
            let length = self.plan.graph.apply([word], |[word]| Op::Length(word));
            let fits = self.plan.graph.compare(length, Relation::EQUAL, count);
            self.require(fits);
            return repeat.index.as_ref().map_or(Ok(()), |index| self.assign(index, Value::new(count, Kind::Integer)));
        }
        let graph = &mut self.plan.graph;
        let [zero, most] = [0, u32::MAX.into()].map(|value| graph.constant(value));
        let tests = [graph.compare(count, Relation::AT_LEAST, zero), graph.compare(count, Relation::AT_MOST, most)];
        // A count that was just read within those bounds needs no test.
        let is_safe = |word: &Word| {
            let is_count = |bound: &Bound| graph.as_constant(bound.value).is_some_and(|own| u32::try_from(own).is_ok());
            word.node == count && word.bounds.iter().all(is_count)
        };
        if !self.plan.words.iter().any(is_safe) {
            tests.into_iter().for_each(|test| self.require(test));
        }
        let op = Op::Frame { count: self.plan.graph.lift(count, self.frame), is_branch: false };
        let frame = self.plan.graph.push(self.frame, op);
        let (body, separator) = self.rounds(repeat, frame, zero)?;
        self.is_after_word |= separator.is_some();
        self.parts.push(Part::Loop { frame, body, separator });
        repeat.index.as_ref().map_or(Ok(()), |index| self.assign(index, Value::new(count, Kind::Integer)))
    }

    /// A row of a grid is often read letter by letter, as in `REP(w) REGEX("[.#]") END`. If nothing looks at the
    /// letters, this gives a read of the whole row.
    fn as_one_word(&self, repeat: &Loop) -> Option<ReadSite> {
        let [Instruction { action: Action::Read(read), .. }] = &repeat.body[..] else { return None };
        let ReadKind::Regex(Some(letter)) = &read.kind else { return None };
        let is_unused =
            read.target.as_ref().is_none_or(|target| target.scalar().is_some_and(|name| !self.usage.is_read(name)));
        let word = letter.repeated().filter(|_| is_unused && repeat.separator.is_empty())?;
        Some(ReadSite { kind: ReadKind::Regex(Some(word.into())), target: None, ..read.clone() })
    }

    /// Plans the rounds of a loop, whose index starts at `first_round`. Returns its body and its separator.
    fn rounds(&mut self, repeat: &Loop, frame: Id, first_round: Id) -> Result<(Vec<Part>, Option<u8>), Reason> {
        let separator = match repeat.separator[..] {
            [] => None,
            [Instruction { action: Action::Blank(byte), .. }] => Some(byte),
            _ => return Err("has a separator other than SPACE or NEWLINE"),
        };
        let changed = visit(&repeat.body).filter_map(Instruction::target).filter_map(Expr::scalar);
        let changed = IndexSet::<usize>::from_iter(changed);
        let mut carries = Vec::new();
        for &name in &changed {
            let first = self.scalar(name);
            let start = self.plan.graph.push(frame, Op::Refused(RECURRENCE));
            self.variables.insert(Variable::Scalar(name), Value { node: start, kind: Kind::Integer, ..first });
            carries.push((name, start, first));
        }
        if let Some(index) = &repeat.index {
            let name = index.scalar().filter(|name| !changed.contains(name));
            let name = name.ok_or("has an index that it sets itself, or that is an element of an array")?;
            let node = self.plan.graph.ramp(first_round, 1, frame);
            self.variables.insert(Variable::Scalar(name), Value::new(node, Kind::Integer));
        }

        let was_after_word = self.is_after_word;
        let outer = std::mem::replace(&mut self.within, frame);
        let body = self.in_frame(frame, &repeat.body)?;
        self.within = outer;
        let is_even = match separator {
            Some(_) => std::mem::take(&mut self.is_after_word) && !was_after_word,
            None => self.is_after_word == was_after_word,
        };
        if !is_even {
            return Err(if self.is_after_word { GLUED } else { UNEVEN });
        }

        for (name, start, first) in carries {
            let end = self.scalar(name);
            let [end_node, first_node] = [end, first].map(|value| self.integer_or_refused(value));
            resolve(&mut self.plan.graph, start, end_node, first_node);
            let node = self.plan.graph.last(frame, end_node, first_node);
            self.variables.insert(Variable::Scalar(name), Value { node, kind: Kind::Integer, ..first });
            if frame == self.plan.frame {
                let slot = self.slot(name, None);
                self.plan.slots[slot].after = Some(node);
                self.plan.slots[slot].is_always_set = end.is_set;
            }
        }
        Ok((body, separator))
    }
}

/// A constant in units of `decimals`, if that is less than 2^63 from zero.
fn scaled(constant: Option<&Datum>, decimals: u8) -> Option<Datum> {
    let scaled = constant?.apply(Operator::Multiply, &Datum::Integer(10i128.pow(decimals.into()))).ok()?;
    let is_within = |limit: i64| scaled.compare(&Datum::Integer(limit.into())) != Ok(limit.cmp(&0));
    (is_within(i64::MAX) && is_within(-i64::MAX)).then_some(scaled)
}
