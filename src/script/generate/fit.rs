//! Where a script has room for a shape, and what the shape asks of its counts.

use super::conditions::{compare, integer};
use crate::script::language::{
    Action, Datum, Expr, Form, Instruction, Loop, Name, Operator, ReadKind, ReadSite, Relation, Syntax, visit,
};
use crate::script::shapes::{Labelling, Shape, bracket_pairs};

/// The reads that a shape fills in. Their bounds are the same in every round.
#[derive(Debug, Clone)]
pub enum Room {
    /// Each round of a loop has the two ends of an edge.
    Edges {
        ends: [usize; 2],
        vertices: [Expr; 2],
    },
    /// Each round has the parent of the next vertex.
    Parents {
        site: usize,
        root: Expr,
    },
    List {
        site: usize,
        bounds: [Expr; 2],
    },
    /// Each round has one letter. With no read of it, `MATCH` tells the letters apart.
    Letters {
        site: Option<usize>,
        alphabet: Vec<u8>,
    },
    Word {
        site: usize,
        brackets: Vec<[u8; 2]>,
    },
}

#[derive(Debug, Clone)]
pub struct Fit {
    /// The loop whose rounds it fills, and their count. A word has none.
    pub repeat: Option<(usize, Expr)>,
    pub room: Room,
    /// The bytes of the script that it takes.
    pub span: std::ops::Range<u32>,
    /// The variables that it sets.
    pub changes: Vec<Name>,
    /// Whether the count is the very one that a tree or a permutation needs.
    pub is_snug: bool,
    /// Whether its rounds hold nothing else that is read.
    pub is_alone: bool,
    /// Whether each round searches the earlier ones, as a union-find does. Random draws would then be refused too often.
    pub is_searched: bool,
}

/// A shape, and where it goes.
#[derive(Debug, Clone)]
pub struct Choice {
    pub fit: Fit,
    pub shape: Shape,
    pub labelling: Labelling,
}

fn arithmetic(a: &Expr, operator: Operator, b: &Expr) -> Expr {
    Expr::new(Form::Arithmetic(operator), [a.clone(), b.clone()])
}

/// Whether `count` is `more` than the count of the integers within `bounds`, as the script shows at a glance.
fn spans(count: &Expr, [low, high]: &[Expr; 2], more: i64) -> bool {
    match (count.shifted(), low.shifted(), high.shifted()) {
        (Some((name, count)), Some((None, low)), Some((own, high))) => {
            name == own && i128::from(count) == i128::from(high) - i128::from(low) + 1 + i128::from(more)
        }
        _ => false,
    }
}

fn rooms(repeat: &Loop, changes: &[Name]) -> Vec<Room> {
    let is_steady = |expr: &Expr| expr.names().all(|name| !changes.contains(&name));
    let reads = Vec::from_iter(repeat.body.iter().filter_map(|command| match &command.action {
        Action::Read(read) => Some(read),
        _ => None,
    }));
    let integers = Vec::from_iter(reads.iter().filter(|read| matches!(read.kind, ReadKind::Integer)).take(16));
    let edge = |a: &ReadSite, b: &ReadSite| {
        let follows = |bound: &Expr| bound.names().any(|name| Some(name) == a.target.as_ref().and_then(Expr::name));
        let [low, high] = match () {
            () if a.arguments == b.arguments => [&a.arguments[0], &a.arguments[1]],
            () if follows(&b.arguments[0]) => [&a.arguments[0], &b.arguments[1]],
            () if follows(&b.arguments[1]) => [&b.arguments[0], &a.arguments[1]],
            () => return None,
        };
        let is_vertex = is_steady(low) && is_steady(high) && high.constant().is_none();
        is_vertex.then(|| Room::Edges { ends: [a.id, b.id], vertices: [low.clone(), high.clone()] })
    };
    let mut rooms = Vec::from_iter(integers.windows(2).find_map(|two| edge(two[0], two[1])));
    if let Some(&ReadSite { id: site, ref arguments, .. }) = integers.first().map(|read| **read) {
        let bounds = [arguments[0].clone(), arguments[1].clone()];
        let is_parent = is_steady(&bounds[0]) && (!is_steady(&bounds[1]) || spans(&repeat.limit, &bounds, -1));
        rooms.extend((is_parent && rooms.is_empty()).then(|| Room::Parents { site, root: bounds[0].clone() }));
        rooms.extend(bounds.iter().all(is_steady).then_some(Room::List { site, bounds }));
    }
    let letter = reads.iter().find_map(|read| match &read.kind {
        ReadKind::Regex(Some(regex)) if regex.lengths() == (1, Some(1)) => Some((read.id, regex)),
        _ => None,
    });
    let literals = visit(&repeat.body).filter_map(|command| match &command.action {
        Action::Literal(text) => {
            text.constant().and_then(Datum::bytes).filter(|text| text.len() == 1).map(|text| text[0])
        }
        _ => None,
    });
    let alphabet: Vec<u8> = match letter {
        Some((_, regex)) => (b'!'..=b'~').filter(|&byte| regex.matches(&[byte], &mut None)).collect(),
        None => literals.filter(|_| reads.is_empty()).collect(),
    };
    rooms.extend((alphabet.len() > 1).then(|| Room::Letters { site: letter.map(|(site, _)| site), alphabet }));
    rooms
}

impl Fit {
    /// Every place in a script that can take some shape, in order.
    pub fn all(syntax: &Syntax) -> Vec<Self> {
        let mut fits = Vec::new();
        for command in visit(&syntax.commands) {
            let plain = |room, changes| Self {
                repeat: None,
                room,
                span: command.at.start..visit(std::slice::from_ref(command)).map(|own| own.at.end).max().unwrap_or(0),
                changes,
                is_snug: false,
                is_alone: true,
                is_searched: false,
            };
            match &command.action {
                Action::Read(ReadSite { id, kind: ReadKind::Regex(Some(regex)), .. }) if regex.is_free_text() => {
                    let len = regex.lengths().0.div_ceil(2).max(1);
                    let brackets = bracket_pairs(|pair| regex.matches(&pair.repeat(len), &mut None));
                    fits.push(plain(Room::Word { site: *id, brackets }, command.changes()));
                }
                Action::Loop(repeat) if !repeat.limit.is_test() || repeat.runs_to_the_end() => {
                    let inner = || visit(&repeat.body);
                    let is_loop = |command: &Instruction| matches!(command.action, Action::Loop(_));
                    if repeat.has_lists() {
                        continue;
                    }
                    let changes = command.changes();
                    let searches = |node: &Expr| matches!(node.form, Form::InArray(name) if changes.contains(&name));
                    let is_searched =
                        inner().any(|own| is_loop(own) || own.inputs().flat_map(Expr::nodes).any(searches));
                    let is_alone = inner().filter(|own| matches!(own.action, Action::Read(_))).count() <= 1;
                    for room in rooms(repeat, &changes) {
                        let is_snug = match &room {
                            Room::Edges { vertices, .. } => spans(&repeat.limit, vertices, -1),
                            Room::List { bounds, .. } => spans(&repeat.limit, bounds, 0),
                            room => matches!(room, Room::Parents { .. }),
                        };
                        let repeat = Some((repeat.id, repeat.limit.clone()));
                        fits.push(Self { repeat, is_snug, is_alone, is_searched, ..plain(room, changes.clone()) });
                    }
                }
                _ => {}
            }
        }
        fits
    }

    pub fn takes(&self, shape: Shape) -> bool {
        match &self.room {
            Room::Edges { .. } => shape.is_graph(),
            Room::Parents { .. } => shape.is_tree(),
            Room::List { .. } => shape.is_order() || shape == Shape::Permutation,
            Room::Letters { alphabet, .. } if shape == Shape::Brackets => !brackets_among(alphabet).is_empty(),
            Room::Word { brackets, .. } if shape == Shape::Brackets => !brackets.is_empty(),
            Room::Letters { .. } | Room::Word { .. } => shape.is_order(),
        }
    }

    /// The first read that it fills in.
    pub fn site(&self) -> Option<usize> {
        match self.room {
            Room::Edges { ends: [site, _], .. } | Room::Parents { site, .. } => Some(site),
            Room::List { site, .. } | Room::Word { site, .. } => Some(site),
            Room::Letters { site, .. } => site,
        }
    }

    /// The ways in which a shape can be written here.
    pub fn choices(&self, shape: Shape) -> impl Iterator<Item = Choice> {
        let ways = if matches!(self.room, Room::Edges { .. }) { Labelling::ALL.len() } else { 1 };
        let labellings = Labelling::ALL.into_iter().take(if self.takes(shape) { ways } else { 0 });
        labellings.map(move |labelling| Choice { fit: self.clone(), shape, labelling })
    }
}

pub fn brackets_among(alphabet: &[u8]) -> Vec<[u8; 2]> {
    bracket_pairs(|pair| pair.iter().all(|bracket| alphabet.contains(bracket)))
}

impl Choice {
    /// The fewest and the most rounds that the shape can have, where they are limited.
    fn counts(&self) -> [Option<Expr>; 2] {
        let above = |[low, high]: &[Expr; 2]| arithmetic(high, Operator::Subtract, low);
        let len = |bounds: &[Expr; 2]| arithmetic(&above(bounds), Operator::Add, &integer(1));
        let part = |a: &Expr, b: &Expr, by: i64| {
            arithmetic(&arithmetic(a, Operator::Multiply, b), Operator::Divide, &integer(by))
        };
        match (&self.fit.room, self.shape) {
            (Room::Edges { vertices, .. }, Shape::Bipartite) => [None, Some(part(&len(vertices), &len(vertices), 4))],
            (Room::Edges { vertices, .. }, shape) if shape.is_tree() => [Some(above(vertices)), Some(above(vertices))],
            (Room::Edges { vertices, .. }, shape) => {
                [(shape == Shape::Connected).then(|| above(vertices)), Some(part(&len(vertices), &above(vertices), 2))]
            }
            (Room::List { bounds, .. }, Shape::Permutation) => [None, Some(len(bounds))],
            _ => [None, None],
        }
    }

    /// The variables that the size of the test depends on only through this shape.
    pub fn counted(&self) -> Vec<Name> {
        Vec::from_iter(self.counts()[0].iter().flat_map(Expr::names))
    }

    /// What must be asserted before the loop, so that the counts are drawn to suit the shape. `bounds_of` gives the least
    /// and the greatest value that a variable can be read with.
    fn requirements(&self, bounds_of: &impl Fn(Name) -> Option<[Expr; 2]>) -> Vec<Expr> {
        let Some((_, count)) = self.fit.repeat.as_ref().filter(|(_, count)| !count.is_test()) else {
            return Vec::new();
        };
        if self.shape == Shape::Brackets {
            return vec![compare(arithmetic(count, Operator::Remainder, &integer(2)), Relation::EQUAL, integer(0))];
        }
        let [fewest, most] = self.counts();
        let mut tests = Vec::new();
        // The vertices may be read first. They must then leave room for some count of edges.
        let [low, high] = count.scalar().and_then(bounds_of).map_or([None, None], |bounds| bounds.map(Some));
        for own in [[Some(count.clone()), Some(count.clone())], [low, high]] {
            let [low, high] = own;
            tests.extend(fewest.clone().zip(high).map(|(fewest, high)| compare(high, Relation::AT_LEAST, fewest)));
            tests.extend(most.clone().zip(low).map(|(most, low)| compare(low, Relation::AT_MOST, most)));
        }
        tests
    }
}

/// The script, with the requirements of `choices` asserted. `presets` has the values that `--set` gave.
pub fn with_requirements(syntax: &Syntax, choices: &[Choice], presets: &[Option<Datum>]) -> Syntax {
    fn insert(block: &mut Vec<Instruction>, loop_id: usize, tests: &[Expr]) {
        let is_it = |command: &Instruction| matches!(&command.action, Action::Loop(repeat) if repeat.id == loop_id);
        if let Some(place) = block.iter().position(is_it) {
            let at = block[place].at;
            block.splice(
                place..place,
                tests.iter().map(|test| Instruction { action: Action::Assert(test.clone()), at }),
            );
            return;
        }
        for command in block {
            match &mut command.action {
                Action::Loop(repeat) => insert(&mut repeat.body, loop_id, tests),
                Action::If(_, blocks) => blocks.iter_mut().for_each(|block| insert(block, loop_id, tests)),
                _ => {}
            }
        }
    }
    let bounds_of = |name: Name| {
        let mut setters = visit(&syntax.commands).filter(|command| command.target().and_then(Expr::name) == Some(name));
        let (Some(Action::Read(read)), None) = (setters.next().map(|command| &command.action), setters.next()) else {
            return None;
        };
        let bound = |end: usize| presets[name].as_ref().or(read.arguments.get(end)?.constant()).cloned();
        Some([bound(0)?, bound(1)?].map(|bound| Expr::new(Form::Constant(bound), [])))
    };
    let mut shaped = syntax.clone();
    for choice in choices {
        if let Some((loop_id, _)) = choice.fit.repeat {
            insert(&mut shaped.commands, loop_id, &choice.requirements(&bounds_of));
        }
    }
    shaped
}
