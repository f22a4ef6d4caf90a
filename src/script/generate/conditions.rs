//! What a script will ask of each value, worked out before any is drawn.
//!
//! The commands after a read are followed with the value as an unknown. After `INT(1,100,n)`,
//! `SET(sum = sum + n) ASSERT(sum <= 500)` becomes the condition `sum + unknown <= 500`.

use crate::script::language::{
    Action, Datum, Expr, Form, Instruction, Loop, Name, Operator, ReadKind, ReadSite, Relation, SourceSpan, Syntax,
    visit,
};

/// How many commands are followed, and how large an expression may grow on the way.
const HORIZON: usize = 100;
const LARGEST: usize = 300;

/// How a value must be held back, to leave room for the rounds that follow.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pace {
    #[default]
    Free,
    /// The value is the next round's lower bound.
    Rising,
    Falling,
    /// The value uses up part of a total.
    Rationed,
}

#[derive(Debug)]
pub struct Condition {
    pub test: Expr,
    /// Whether the condition is checked only after the loop, and so applies only to the last round.
    pub is_final: bool,
    /// Whether it is about a total over the rounds.
    pub is_total: bool,
}

#[derive(Debug, Default)]
pub struct ReadConstraints {
    pub conditions: Vec<Condition>,
    pub pace: Pace,
    /// Whether the size of the test depends on the value.
    pub is_count: bool,
    /// Whether the value decides when a `WHILE` ends.
    pub ends_while: bool,
}

#[derive(Debug)]
pub struct ScriptAnalysis {
    /// For each read.
    pub reads: Vec<ReadConstraints>,
    /// Two more variables: the value that is being drawn, and its length if it is a string.
    pub unknown: Name,
    pub length: Name,
    /// The arrays of each `UNIQUE` that is asserted, and where that is.
    pub groups: Vec<Vec<Name>>,
    pub group_places: Vec<SourceSpan>,
    pub is_read: Vec<bool>,
}

pub fn mentions(expr: &Expr, name: Name) -> bool {
    matches!(expr.form, Form::Variable(own) if own == name)
        || expr.operands.iter().any(|operand| mentions(operand, name))
}

fn variable(name: Name) -> Expr {
    Expr::new(Form::Variable(name), [])
}

pub fn compare(a: Expr, relation: Relation, b: Expr) -> Expr {
    Expr::new(Form::Compare(relation), [a, b])
}

pub fn integer(value: i64) -> Expr {
    Expr::new(Form::Constant(Datum::Integer(value.into())), [])
}

/// `test`, or with `is_negated` its opposite, with `!` only before what cannot be turned round.
fn normal(test: &Expr, is_negated: bool) -> Expr {
    let both =
        |form: Form| Expr::new(form, Vec::from_iter(test.operands.iter().map(|operand| normal(operand, is_negated))));
    match test.form {
        Form::Not => normal(&test.operands[0], !is_negated),
        Form::And | Form::Or => both(if (test.form == Form::And) != is_negated { Form::And } else { Form::Or }),
        _ if !is_negated => test.clone(),
        Form::Compare(relation) => Expr { form: Form::Compare(relation.negated()), ..test.clone() },
        _ => Expr::new(Form::Not, [test.clone()]),
    }
}

/// `expr`, with what `swap` gives in place of any part.
fn rewrite(expr: &Expr, swap: &impl Fn(&Expr) -> Option<Expr>) -> Expr {
    let operands = || expr.operands.iter().map(|operand| rewrite(operand, swap)).collect();
    swap(expr).unwrap_or_else(|| Expr { form: expr.form.clone(), operands: operands(), at: expr.at })
}

/// Also marks the variables that the `marked` ones are computed from or bounded by. With `through_tests`, the
/// conditions of enclosing `IF`s and the counts of enclosing loops count too.
pub fn trace_back(syntax: &Syntax, marked: &mut [bool], through_tests: bool) {
    const DEEPEST: usize = 8;
    for _ in 0..DEEPEST {
        let mut has_grown = false;
        for command in visit(&syntax.commands) {
            let feeds = match command.action {
                Action::If(..) | Action::Loop(_) => through_tests && command.changes().iter().any(|&name| marked[name]),
                _ => command.target().and_then(Expr::name).is_some_and(|name| marked[name]),
            };
            for name in command.inputs().filter(|_| feeds).flat_map(Expr::names) {
                has_grown |= !std::mem::replace(&mut marked[name], true);
            }
        }
        if !has_grown {
            break;
        }
    }
}

/// The commands that are left of a block, and the loop that it is the body of.
type Frame<'a> = (&'a [Instruction], Option<&'a Loop>);

impl ScriptAnalysis {
    /// The size of a test also depends on the `counted` variables, though the script does not show it.
    pub fn of(syntax: &Syntax, counted: &[Name]) -> Self {
        let names = syntax.names.len();
        let reads = (0..syntax.read_count).map(|_| ReadConstraints::default()).collect();
        let (groups, group_places) = Default::default();
        let is_read = syntax.read_names();
        let mut analysis = Self { reads, unknown: names, length: names + 1, groups, group_places, is_read };
        let mut counts = vec![false; names];
        counted.iter().for_each(|&name| counts[name] = true);
        let mut ends_while = vec![false; names];
        for command in visit(&syntax.commands) {
            match &command.action {
                Action::Loop(repeat) => {
                    let marked = if repeat.limit.is_test() { &mut ends_while } else { &mut counts };
                    repeat.limit.names().for_each(|name| marked[name] = true);
                }
                Action::Assert(test) => {
                    for part in test.joined_by(&Form::And) {
                        if let Form::Unique(names) = &part.form {
                            analysis.groups.push(names.clone());
                            analysis.group_places.push(command.at);
                        }
                        let has_length = part.nodes().any(|node| node.form == Form::Length);
                        part.names().filter(|_| has_length).for_each(|name| counts[name] = true);
                    }
                }
                _ => {}
            }
        }
        trace_back(syntax, &mut counts, false);
        trace_back(syntax, &mut ends_while, true);
        analysis.survey(&syntax.commands, None, &mut Vec::new(), &mut Vec::new());
        for command in visit(&syntax.commands) {
            let Action::Read(read) = &command.action else { continue };
            let name = read.target.as_ref().and_then(Expr::name);
            let constraints = &mut analysis.reads[read.id];
            constraints.ends_while = name.is_some_and(|name| ends_while[name]);
            constraints.is_count = match &read.kind {
                ReadKind::Regex(regex) => {
                    regex.as_ref().is_some_and(|regex| regex.lengths().1.is_none_or(|most| most > 100))
                }
                kind => matches!(kind, ReadKind::Integer) && name.is_some_and(|name| counts[name]),
            };
        }
        analysis
    }

    /// `paced` has the variables that this round has read so far, each with its pace.
    fn survey<'a>(
        &mut self,
        block: &'a [Instruction],
        body_of: Option<&'a Loop>,
        frames: &mut Vec<Frame<'a>>,
        paced: &mut Vec<(Name, Pace)>,
    ) {
        for (place, command) in block.iter().enumerate() {
            frames.push((&block[place + 1..], body_of));
            match &command.action {
                Action::Read(read) => {
                    self.reads[read.id] = self.constraints(read, frames, paced);
                    paced
                        .extend(read.target.as_ref().and_then(Expr::name).map(|name| (name, self.reads[read.id].pace)));
                }
                Action::Set(target, _) => paced.extend(target.name().map(|name| (name, Pace::Free))),
                Action::Loop(repeat) => self.survey(&repeat.body, Some(repeat), frames, &mut Vec::new()),
                Action::If(_, blocks) => blocks.iter().for_each(|block| self.survey(block, None, frames, paced)),
                _ => {}
            }
            frames.pop();
        }
    }

    fn constraints(&self, read: &ReadSite, frames: &[Frame<'_>], paced: &[(Name, Pace)]) -> ReadConstraints {
        let Some(target) = &read.target else { return ReadConstraints::default() };
        let around = frames.iter().rev().find_map(|(_, body_of)| *body_of);
        let known = vec![(target.clone(), Some(variable(self.unknown)))];
        let (lost, found, early) = Default::default();
        let mut search = ConditionSearch { known, lost, unknown: self.unknown, target, around, found, early, steps: 0 };
        let mut is_final = false;
        let mut finals_from = usize::MAX;
        for (rest, body_of) in frames.iter().rev() {
            search.follow(rest, None);
            if let Some(repeat) = body_of {
                if std::mem::replace(&mut is_final, true) {
                    break;
                }
                finals_from = search.found.len();
                search.lost.extend(repeat.index.as_ref().and_then(Expr::name));
            }
        }

        // A variable is carried over if the loop changes it, but this round has not yet done so.
        let changes = || visit(around.map_or(&[][..], |repeat| &repeat.body)).take(10 * HORIZON);
        let is_carried = |name: Name| {
            paced.iter().rev().take(HORIZON).all(|&(known, _)| known != name)
                && changes().any(|command| {
                    !matches!(command.action, Action::Loop(_)) && command.target().and_then(Expr::name) == Some(name)
                })
        };
        let is_total = |name: Name| {
            changes().any(|command| matches!(&command.action, Action::Set(total, value) if total.scalar() == Some(name) && mentions(value, name)))
        };
        let is_chained = |expr: &Expr, pace: Pace| {
            expr.names().any(|name| {
                is_carried(name) && !is_total(name)
                    || paced.iter().rev().take(HORIZON).any(|&known| known == (name, pace))
            })
        };
        let mut constraints = ReadConstraints::default();
        if let [low, high, ..] = &read.arguments[..] {
            constraints.pace = match () {
                () if is_chained(low, Pace::Rising) => Pace::Rising,
                () if is_chained(high, Pace::Falling) => Pace::Falling,
                () if high.names().any(|name| is_carried(name) && is_total(name)) => Pace::Rationed,
                () => Pace::Free,
            };
        }
        let length = |node: &Expr| {
            (node.form == Form::Length && node.operands[0].scalar() == Some(self.unknown))
                .then(|| variable(self.length))
        };
        let found = search.found.into_iter().enumerate().map(|(place, test)| (test, place >= finals_from));
        for (test, is_final) in found.chain(search.early.into_iter().map(|test| (test, false))) {
            for node in test.nodes().filter(|_| !is_final) {
                let (&Form::Compare(relation), [a, b]) = (&node.form, &node.operands[..]) else { continue };
                let rises = [Relation::GREATER, Relation::AT_LEAST].contains(&relation);
                let is_left = mentions(a, self.unknown);
                let is_right = mentions(b, self.unknown);
                let pace = if rises == is_left { Pace::Rising } else { Pace::Falling };
                if is_left != is_right
                    && ![Relation::EQUAL, Relation::UNEQUAL].contains(&relation)
                    && is_chained(if is_left { b } else { a }, pace)
                {
                    constraints.pace = pace;
                }
            }
            let is_total = test.nodes().any(|node| {
                matches!(node.form, Form::Arithmetic(_))
                    && mentions(node, self.unknown)
                    && node.names().any(|name| name < self.unknown && is_total(name))
            });
            constraints.conditions.push(Condition { test: rewrite(&test, &length), is_final, is_total });
        }
        constraints
    }
}

/// Follows the commands after one read.
struct ConditionSearch<'a> {
    /// The value of each variable that was set after the read, as an expression, where that is known.
    known: Vec<(Expr, Option<Expr>)>,
    /// The variables whose value is no longer known.
    lost: Vec<Name>,
    unknown: Name,
    target: &'a Expr,
    around: Option<&'a Loop>,
    found: Vec<Expr>,
    /// Conditions on every round, though they were found after the loop.
    early: Vec<Expr>,
    steps: usize,
}

impl ConditionSearch<'_> {
    /// `expr` in terms of the unknown, and of the variables as they are at the read.
    fn resolve(&self, expr: &Expr) -> Option<Expr> {
        let is_changed =
            |name: Name| self.lost.contains(&name) || self.known.iter().any(|(target, _)| target.name() == Some(name));
        let known = self.known.iter().rfind(|(target, _)| target == expr);
        match expr.form {
            Form::Variable(name) if self.lost.contains(&name) => return None,
            Form::Variable(_) if known.is_some() => return known?.1.clone(),
            Form::InArray(name) if is_changed(name) => return None,
            Form::IsEof | Form::Match | Form::Unique(_) => return None,
            _ => {}
        }
        let operands = expr.operands.iter().map(|operand| self.resolve(operand)).collect::<Option<_>>()?;
        Some(Expr { form: expr.form.clone(), operands, at: expr.at }).filter(|expr| expr.nodes().count() <= LARGEST)
    }

    /// Records that `test` must hold, except where the condition `unless` does.
    fn require(&mut self, test: &Expr, unless: Option<&Expr>) {
        for part in normal(test, false).joined_by(&Form::And) {
            let or_else =
                |part: Expr| unless.map_or(part.clone(), |unless| Expr::new(Form::Or, [unless.clone(), part]));
            let part = self.resolve(part).map(or_else);
            self.found.extend(part.filter(|part| mentions(part, self.unknown)));
        }
    }

    fn follow(&mut self, block: &[Instruction], unless: Option<&Expr>) {
        for command in block {
            self.steps += 1;
            if self.steps > HORIZON {
                return;
            }
            match &command.action {
                Action::Assert(test) => self.require(test, unless),
                Action::Set(target, value) => self.known.push((target.clone(), self.resolve(value))),
                Action::Read(read) => {
                    if let [low, high, ..] = &read.arguments[..] {
                        self.require(&compare(low.clone(), Relation::AT_MOST, high.clone()), unless);
                    }
                    self.known.extend(read.target.clone().map(|target| (target, None)));
                }
                Action::If(test, blocks) => {
                    for (block, is_then) in blocks.iter().zip([true, false]) {
                        let Some(skipped) = self.resolve(&normal(test, is_then)) else { break };
                        let skipped =
                            unless.map_or(skipped.clone(), |outer| Expr::new(Form::Or, [outer.clone(), skipped]));
                        let [known, lost] = [self.known.len(), self.lost.len()];
                        self.follow(block, Some(&skipped));
                        self.known.truncate(known);
                        self.lost.truncate(lost);
                    }
                    self.lost.extend(command.changes());
                }
                Action::Loop(repeat) => {
                    if !repeat.limit.is_test() {
                        self.require(&compare(repeat.limit.clone(), Relation::AT_LEAST, integer(0)), unless);
                    }
                    self.look_into(repeat);
                    self.lost.extend(command.changes());
                }
                _ => self.lost.extend(command.changes()),
            }
        }
    }

    /// Handles a read into `a[i]` where a later loop over `j` asserts something of `a[j]` and its neighbours. The
    /// assertion of the round in which `a[i]` is the last element involved becomes a condition on the read.
    fn look_into(&mut self, later: &Loop) -> Option<()> {
        let ([own], index) = (&self.target.operands[..], later.index.as_ref()?.scalar()?) else { return None };
        self.around.filter(|_| !later.limit.is_test())?;
        for command in &later.body {
            let Action::Assert(test) = &command.action else { continue };
            let shift = |node: &Expr| match &node.operands[..] {
                [at] if node.name() == self.target.name() => {
                    at.shifted().filter(|(name, _)| *name == Some(index)).map(|(_, shift)| shift)
                }
                _ => None,
            };
            let Some(last) = test.nodes().filter_map(shift).max() else { continue };
            let round = Expr::new(Form::Arithmetic(Operator::Subtract), [own.clone(), integer(last)]);
            let swap = |node: &Expr| match () {
                () if shift(node) == Some(last) => Some(variable(self.unknown)),
                () => (node.scalar() == Some(index)).then(|| round.clone()),
            };
            let outside = [
                compare(round.clone(), Relation::LESS, integer(0)),
                compare(round.clone(), Relation::AT_LEAST, later.limit.clone()),
            ];
            self.early.push(Expr::new(Form::Or, [Expr::new(Form::Or, outside), rewrite(&normal(test, false), &swap)]));
        }
        Some(())
    }
}
