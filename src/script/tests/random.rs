//! Random scripts, in the shapes that setters write, and random damage to their data.

use num_bigint::BigInt;

use super::model::{Claim, Formula, Identifier, ModelCommand, ModelRounds, Wording};
use crate::engine::SplitMix64;

pub fn number(value: impl Into<BigInt>) -> Formula {
    Formula::Integer(value.into())
}

pub fn variable(name: Identifier) -> Formula {
    Formula::Variable(name, Vec::new())
}

pub fn binary(a: Formula, operator: char, b: Formula) -> Formula {
    Formula::Binary(Box::new(a), operator, Box::new(b))
}

pub struct ScriptWriter<'a> {
    random: &'a mut SplitMix64,
    /// Integers that have been assigned.
    known: Vec<Formula>,
    /// Those of the loops around.
    indices: Vec<Identifier>,
    depth: usize,
    /// Only such scripts are converted by the scanner of integers to their end.
    only_integers: bool,
    /// The chance, in 100, of what keeps a loop from being taken many rounds at once.
    oddness: u64,
    /// The most rounds of an outermost loop.
    longest: u64,
}

impl<'a> ScriptWriter<'a> {
    fn new(random: &'a mut SplitMix64) -> Self {
        let only_integers = random.up_to(3) > 1;
        let oddness = random.pick(&[0, 10, 40]);
        Self { random, known: Vec::new(), indices: Vec::new(), depth: 0, only_integers, oddness, longest: 300 }
    }

    pub fn any(random: &'a mut SplitMix64, longest: u64) -> Vec<ModelCommand> {
        let mut writer = Self { longest, ..Self::new(random) };
        let mut script = writer.block();
        if writer.chance(15) {
            let rounds = ModelRounds::While(Claim::Not(Box::new(Claim::IsEof)));
            script.push(writer.repeat(rounds, None, Self::row));
        }
        script.extend(writer.known.last().map(|last| ModelCommand::Integer([last.clone(), last.clone()], None)));
        script.push(ModelCommand::Newline);
        script
    }

    /// A count, and then that many cases that do not depend on each other.
    pub fn with_cases(random: &'a mut SplitMix64) -> Vec<ModelCommand> {
        let mut writer = Self { depth: 1, ..Self::new(random) };
        let cases = ModelCommand::Loop {
            index: None,
            rounds: ModelRounds::Count(variable("t")),
            separator: None,
            body: writer.block(),
        };
        vec![ModelCommand::Integer([number(1), number(40)], Some(variable("t"))), ModelCommand::Newline, cases]
    }

    /// Cases of a few integers, whose counts and bounds depend on the first ones. There are enough of them for
    /// rounds to be shared among threads.
    pub fn with_small_cases(random: &mut SplitMix64) -> Vec<ModelCommand> {
        use ModelCommand::{Integer, Loop, Newline, Set, Space};
        let read = |low: Formula, high: Formula, name: Identifier| Integer([low, high], Some(variable(name)));
        let mut body = vec![read(number(random.pick(&[1, 2])), number(random.pick(&[3, 3, 3, 7, 15, 70])), "n")];
        let mut highs = vec![number(3), number(i64::MAX), variable("n"), binary(variable("n"), '+', number(2))];
        highs.extend([variable("t"), variable("y")]);
        if random.up_to(2) == 1 {
            body.extend([Space, read(number(1), random.pick(&[&number(2), &variable("n")]).clone(), "m")]);
            highs.push(variable("m"));
        }
        body.extend([Newline, Set(variable("w"), binary(variable("w"), '+', variable("n")))]);
        let (subject, limit) = random.pick(&[("w", 900), ("w", 90_000), ("n", 99), ("y", 99)]);
        let limit = binary(variable(random.pick(&["n", "w"])), '+', number(limit));
        let limit = random.pick(&[&limit, &number(900), &number(90_000)]).clone();
        body.extend((random.up_to(2) == 1).then_some(ModelCommand::Assert(Claim::Compare(
            variable(subject),
            "<=",
            limit,
        ))));
        for name in ["x", random.pick(&["z", "z", "z", "y", "n"])].into_iter().take(random.up_to(2) as usize) {
            let mut field =
                |name| read(number(random.pick(&[1, 1, -2])), random.pick(&Vec::from_iter(&highs)).clone(), name);
            let first = field(name);
            let second = field("p");
            let rounds = ModelRounds::Count(binary(variable("n"), '-', number(random.pick(&[0, 0, 0, 1]))));
            let index = random.pick(&[None, Some("i")]);
            body.extend(match random.up_to(2) {
                1 => vec![Loop { index, rounds, separator: Some(Box::new(Space)), body: vec![first] }, Newline],
                _ => vec![Loop { index, rounds, separator: None, body: vec![first, Space, second, Newline] }],
            });
        }
        let start = [
            read(number(150), number(400), "t"),
            Newline,
            Set(variable("w"), number(0)),
            Set(variable("y"), number(5)),
        ];
        let cases = Loop { index: None, rounds: ModelRounds::Count(variable("t")), separator: None, body };
        [&start[..], &[cases, Integer([variable("w"), variable("w")], None), Newline]].concat()
    }

    /// Lists of words that are stored, perhaps changed, and then looked at.
    pub fn with_stored_words(random: &mut SplitMix64) -> Vec<ModelCommand> {
        use ModelCommand::{Assert, Integer, Literal, Loop, Newline, Set, Space, Unset, Word};
        let mut script = Vec::new();
        let shift = random.pick(&[0, 0, 1, -3]);
        let element = |name, index: Formula| Formula::Variable(name, vec![binary(index, '+', number(shift))]);
        let each = |separator: Option<ModelCommand>, body| Loop {
            index: Some("i"),
            rounds: ModelRounds::Count(variable("n")),
            separator: separator.map(Box::new),
            body,
        };
        for _ in 0..random.up_to(2) {
            script.extend([Integer([number(2), number(random.pick(&[9, 90]))], Some(variable("n"))), Newline]);
            let names = random.pick(&[&["c"][..], &["c"], &["c", "d"]]);
            for &name in names {
                let (least, most) = random.pick(&[(1, 4), (9, 14), (20, 25), (1, 70), (250, 258)]);
                let letters = Wording::Letters("ab#.", least, most);
                let keywords = Wording::OneOf(&["a", "ab", "10"]);
                let word = Word(if random.up_to(8) > 1 { letters } else { keywords }, element(name, variable("i")));
                script.extend(match random.up_to(2) {
                    1 => vec![each(None, vec![word, Newline])],
                    _ => vec![each(Some(Space), vec![word]), Newline],
                });
            }
            let first = element("c", number(0));
            let to = [variable("c"), element("c", number(1)), element("c", variable("n"))];
            let value = random.pick(&[&first, &number(7), &Formula::Text("ab")]).clone();
            script.extend((random.up_to(3) == 1).then(|| Set(random.pick(&to.each_ref()).clone(), value)));
            let absent = Claim::Not(Box::new(Claim::InArray(Formula::Text("ab"), "c")));
            script.extend(random.pick(&[None, Some(&absent)]).cloned().map(Assert));
            // The text must repeat the words, so that one which was stored wrongly shows.
            script.push(each(None, vec![Literal(element("c", variable("i"))), Newline]));
            script.push(Assert(Claim::Unique(names.to_vec())));
            script.extend([Unset("c"), Unset("d")].into_iter().take(random.pick(&[0, 2])));
        }
        script
    }

    fn chance(&mut self, in_100: u64) -> bool {
        self.random.up_to(100) <= in_100
    }

    fn is_odd(&mut self) -> bool {
        self.chance(self.oddness)
    }

    fn term(&mut self) -> Formula {
        let index = self.random.up_to(self.known.len() as u64 + 1) as usize - 1;
        self.known.get(index).cloned().unwrap_or_else(|| number(self.random.pick(&[-7, 0, 1, 2, 1000, i64::MAX])))
    }

    fn formula(&mut self) -> Formula {
        match self.random.up_to(10) {
            1..=3 => binary(self.formula(), self.random.pick(&['+', '-', '+', '*']), self.term()),
            4 if self.is_odd() => binary(self.term(), self.random.pick(&['/', '%']), self.term()),
            4 => binary(self.term(), self.random.pick(&['/', '%']), number(self.random.pick(&[-1, -3, 2, 7]))),
            5 => binary(self.term(), '^', number(self.random.pick(&[0, 2, 3]))),
            _ => self.term(),
        }
    }

    fn claim(&mut self) -> Claim {
        match self.random.up_to(10) {
            1 => Claim::Not(Box::new(self.claim())),
            2 => Claim::Both(Box::new(self.claim()), Box::new(self.claim())),
            3 => Claim::Either(Box::new(self.claim()), Box::new(self.claim())),
            4 => Claim::Match(self.random.pick(&["-", "123", "0456789"])),
            _ => Claim::Compare(self.formula(), self.random.pick(&["<", "<=", "==", "!=", ">=", ">"]), self.formula()),
        }
    }

    /// One that seldom fails, so that most texts are read to their end.
    fn assertion(&mut self) -> ModelCommand {
        let seldom = Claim::Compare(binary(self.formula(), '%', number(997)), "!=", number(500));
        ModelCommand::Assert(Claim::Either(Box::new(self.claim()), Box::new(seldom)))
    }

    fn bounds(&mut self) -> [Formula; 2] {
        let power = |base: i32, exponent: i32| binary(number(base), '^', number(exponent));
        match self.random.up_to(14) {
            1 => [number(0), number(1)],
            2 => [number(-5), number(5)],
            3 => [number(-1_000_000_000), power(10, 9)],
            4 => [number(0), power(10, 18)],
            5 if self.is_odd() => [number(i64::MIN), number(u64::MAX)],
            5 => [number(-i64::MAX), number(i64::MAX)],
            6 if self.is_odd() => [number(i64::MAX - 2), binary(power(2, 63), '+', number(2))],
            7 if self.is_odd() => [number(i128::from(i64::MIN) - 2), number(i64::MIN + 2)],
            8 if self.is_odd() => [number(-9), power(10, 60)],
            9 => {
                let low = self.term();
                [low.clone(), binary(low, '+', number(self.random.pick(&[0, 3, 100_000])))]
            }
            10 => [number(0), binary(self.term(), '^', number(2))],
            _ => [number(1), number(self.random.pick(&[9, 1000, 1_000_000_000]))],
        }
    }

    fn target(&mut self, names: &[Identifier], arrays: &[Identifier]) -> Formula {
        match !self.indices.is_empty() && self.is_odd() {
            true => {
                let from = self.random.up_to(self.indices.len() as u64) as usize - 1;
                let (stride, shift) = self.random.pick(&[(1, 0), (1, 0), (1, 1), (-1, 0), (1000, 0)]);
                let subscript = |&index| binary(binary(variable(index), '*', number(stride)), '+', number(shift));
                Formula::Variable(self.random.pick(arrays), self.indices[from..].iter().map(subscript).collect())
            }
            false => variable(self.random.pick(names)),
        }
    }

    fn field(&mut self) -> Vec<ModelCommand> {
        match self.random.up_to(if self.only_integers { 1 } else { 5 }) {
            1 | 2 => {
                let bounds = self.bounds();
                let to = self.target(&["x", "y", "z"], &["a", "b"]);
                let to = Some(to).filter(|_| self.chance(75));
                self.known.extend(to.clone());
                vec![ModelCommand::Integer(bounds, to)]
            }
            3 => {
                let to = self.target(&["f"], &["g"]);
                let read = ModelCommand::Float {
                    bounds: [self.random.pick(&["0.0", "-1.5e3"]), self.random.pick(&["99.995", "1e50"])]
                        .map(Formula::Float),
                    decimals: self.random.pick(&[None, Some([0, 2]), Some([6, 6]), Some([0, 50])]),
                    to: to.clone(),
                    option: self.random.pick(&["", "", "FIXED", "SCIENTIFIC"]),
                };
                let sum = binary(binary(to, self.random.pick(&['*', '/', '-']), number(3)), '+', Formula::Float("0.1"));
                let check = ModelCommand::Assert(Claim::Compare(sum, "!=", Formula::Float("3.1")));
                [read].into_iter().chain(self.is_odd().then_some(check)).collect()
            }
            4 => {
                let spelling = match self.random.up_to(3) {
                    1 => Wording::OneOf(&["a", "ab", "abc", "10"]),
                    2 => Wording::Letters("01", 3, 3),
                    _ => Wording::Letters("ab#.", 1, self.random.pick(&[2, 9, 200])),
                };
                if self.chance(30) {
                    // Nothing looks at it.
                    return vec![ModelCommand::Word(spelling, variable("u"))];
                }
                self.known.push(Formula::Length("s"));
                let echo = [ModelCommand::Literal(Formula::Text(", ")), ModelCommand::Literal(variable("s"))];
                let echo = self.is_odd().then_some(echo).into_iter().flatten();
                [ModelCommand::Word(spelling, variable("s"))].into_iter().chain(echo).collect()
            }
            _ => vec![ModelCommand::Literal(Formula::Text(self.random.pick(&["7", "add", "1 2"])))],
        }
    }

    fn row(&mut self) -> Vec<ModelCommand> {
        let mut row = Vec::new();
        for left in (0..self.random.up_to(3)).rev() {
            row.extend(self.field());
            row.push(if left == 0 { ModelCommand::Newline } else { ModelCommand::Space });
        }
        row.extend(self.is_odd().then(|| self.assertion()));
        row
    }

    /// What `part` assigns is forgotten after it, since it may not have run.
    fn scoped(&mut self, part: impl FnOnce(&mut Self) -> Vec<ModelCommand>) -> Vec<ModelCommand> {
        let known = self.known.len();
        self.depth += 1;
        let body = part(self);
        self.depth -= 1;
        self.known.truncate(known);
        body
    }

    fn repeat(
        &mut self,
        rounds: ModelRounds,
        separator: Option<ModelCommand>,
        body: impl FnOnce(&mut Self) -> Vec<ModelCommand>,
    ) -> ModelCommand {
        let index = Some(["i", "j", "k", "l"][self.depth]).filter(|_| self.chance(60));
        self.indices.extend(index);
        self.known.extend(index.map(variable));
        let body = self.scoped(body);
        self.indices.retain(|&open| Some(open) != index);
        ModelCommand::Loop { index, rounds, separator: separator.map(Box::new), body }
    }

    fn block(&mut self) -> Vec<ModelCommand> {
        (0..self.random.up_to(2)).flat_map(|_| self.part()).collect()
    }

    /// A count, and the loop that it counts.
    fn counted(&mut self) -> Vec<ModelCommand> {
        let name = ["n", "m", "p", "q"][self.depth];
        let most = [[9, 60, self.longest], [4, 9, 40], [2, 3, 9], [2; 3]][self.depth];
        let bounds = [number(self.random.pick(&[0, 1, 1])), number(self.random.pick(&most))];
        let mut part = vec![ModelCommand::Integer(bounds, Some(variable(name))), ModelCommand::Newline];
        self.known.push(variable(name));
        let rounds = ModelRounds::Count(match self.random.up_to(12) {
            1 => binary(variable(name), '-', number(1)),
            2 => binary(variable(name), '*', number(2)),
            3 => number(5),
            _ => variable(name),
        });
        match self.random.up_to(if self.depth < 2 { 5 } else { 3 }) {
            1 => part.extend([self.repeat(rounds, Some(ModelCommand::Space), Self::field), ModelCommand::Newline]),
            2 => part.push(self.repeat(rounds, None, Self::row)),
            3 if self.is_odd() => {
                let rounds = ModelRounds::While(Claim::Not(Box::new(Claim::Match("\n"))));
                let body = |writer: &mut Self| [writer.field(), vec![ModelCommand::Space]].concat();
                part.extend([self.repeat(rounds, None, body), ModelCommand::Newline]);
            }
            3 => part.extend([self.repeat(rounds, Some(ModelCommand::Newline), Self::field), ModelCommand::Newline]),
            _ => part.push(self.repeat(rounds, None, Self::block)),
        }
        part
    }

    fn part(&mut self) -> Vec<ModelCommand> {
        match self.random.up_to(8) {
            1 => self.row(),
            2 if self.depth < 3 && self.is_odd() => {
                vec![ModelCommand::If(self.claim(), self.scoped(Self::block), self.scoped(Self::row))]
            }
            3 if self.is_odd() => {
                let name = self.random.pick(&["x", "w"]);
                let value = binary(self.formula(), '%', number(u128::MAX));
                self.known.push(variable(name));
                [vec![ModelCommand::Set(variable(name), value)], self.row()].concat()
            }
            4 if self.oddness > 0 => {
                let names = self.random.pick(&[&["c"][..], &["c", "d"]]);
                let most = self.random.pick(&[3, 400, i64::MAX]);
                let row = names.iter().flat_map(|&name| {
                    let to = Formula::Variable(name, vec![variable("r")]);
                    [ModelCommand::Integer([number(1), number(most)], Some(to)), ModelCommand::Newline]
                });
                let rounds = ModelRounds::Count(number(self.random.up_to(12)));
                let absent = Claim::Not(Box::new(Claim::InArray(number(2), "c")));
                let claim = if self.chance(70) { Claim::Unique(names.to_vec()) } else { absent };
                let rows = ModelCommand::Loop { index: Some("r"), rounds, separator: None, body: row.collect() };
                vec![rows, ModelCommand::Assert(claim), ModelCommand::Unset("c"), ModelCommand::Unset("d")]
            }
            _ => self.counted(),
        }
    }
}

pub fn damage(random: &mut SplitMix64, text: &mut Vec<u8>) {
    let at = random.up_to(text.len() as u64 + 1) as usize - 1;
    let end = text.len().min(at + random.pick(&[0, 0, 1, 1, 3, 1 << 30]));
    let new = ["", "", " ", "\n", "0", "1", "9", "-", "+", ".", "e", "x", "\t", "\0", "-0", "99999999999999999999"];
    text.splice(at..end, random.pick(&new).bytes());
}
