//! Random scripts of one long loop, with all that columns can do: branches, inner loops, sums, orders and arrays.

use super::model::ModelCommand::{Assert, Float, If, Integer, Literal, Loop, Newline, Set, Space, Word};
use super::model::{Claim, Formula, Identifier, ModelCommand, ModelRounds, Wording};
use super::random::{binary, number, variable};
use crate::engine::SplitMix64;

const FIELDS: [Identifier; 6] = ["a", "b", "c", "d", "e", "f"];

struct OrdinaryWriter<'a> {
    random: &'a mut SplitMix64,
    /// The integers that the current round has read.
    known: Vec<Identifier>,
    depth: usize,
    /// Within an inner loop: what is set just before it.
    resets: Option<Vec<ModelCommand>>,
    /// What is set before the loop, and what is asserted or read after it.
    before: Vec<ModelCommand>,
    after: Vec<ModelCommand>,
    /// The names of the variables and arrays that outlast a round. Each is used once.
    spare: Vec<Identifier>,
}

fn claim(a: Formula, relation: &'static str, b: Formula) -> Claim {
    Claim::Compare(a, relation, b)
}

fn read(low: Formula, high: Formula, name: Identifier) -> ModelCommand {
    Integer([low, high], Some(variable(name)))
}

fn element(name: Identifier, shift: i64) -> Formula {
    Formula::Variable(name, vec![binary(variable("i"), '+', number(shift))])
}

/// The size of its tests depends on `m`.
pub fn ordinary(random: &mut SplitMix64) -> Vec<ModelCommand> {
    let spare = vec!["g", "h", "o", "p", "r", "x", "y", "z"];
    let mut writer = OrdinaryWriter {
        random,
        known: Vec::new(),
        depth: 0,
        resets: None,
        before: Vec::new(),
        after: Vec::new(),
        spare,
    };
    let counted = ModelRounds::Count(variable("m"));
    let repeat = |rounds, separator: Option<ModelCommand>, body| Loop {
        index: Some("i"),
        rounds,
        separator: separator.map(Box::new),
        body,
    };
    let main = match writer.random.up_to(8) {
        1 => vec![repeat(counted, Some(Space), writer.fields()), Newline],
        2 => vec![repeat(counted, Some(Newline), writer.fields()), Newline],
        3 => vec![
            Literal(Formula::Text("list")),
            repeat(counted, None, [vec![Space], writer.fields()].concat()),
            Newline,
        ],
        4 => {
            let rounds = ModelRounds::While(Claim::Not(Box::new(Claim::IsEof)));
            let body = writer.lines();
            writer.after.retain(|command| matches!(command, Assert(_)));
            vec![repeat(rounds, None, body)]
        }
        _ => vec![repeat(counted, None, writer.lines())],
    };
    let head = vec![read(number(50), number(5000), "n"), Space, read(number(1), number(10_000_000), "m"), Newline];
    [head, writer.before, main, writer.after].concat()
}

impl OrdinaryWriter<'_> {
    fn known(&mut self) -> Formula {
        if self.known.is_empty() { variable("n") } else { variable(self.random.pick(&self.known)) }
    }

    /// A variable that starts at 0. The text ends with its last value, so that a wrong one shows.
    fn carried(&mut self) -> Identifier {
        let name = self.spare.remove(0);
        self.before.push(Set(variable(name), number(0)));
        if self.random.up_to(2) == 1 {
            self.after.extend([Integer([variable(name), variable(name)], None), Newline]);
        }
        name
    }

    fn field(&mut self) -> Vec<ModelCommand> {
        let name = FIELDS[self.known.len() % FIELDS.len()];
        let own = || variable(name);
        let other = self.known();
        let far = || binary(number(10), '^', number(18));
        let commands = match self.random.up_to(16) {
            1 => vec![read(number(-1_000_000_000_000_000_000i64), far(), name)],
            2 => vec![read(other.clone(), binary(other, '+', number(self.random.pick(&[0, 9, 1_000_000]))), name)],
            3 => vec![read(number(1), variable("n"), name), Assert(claim(own(), "!=", other))],
            4 => {
                let square = binary(binary(own(), '*', own()), '%', number(10));
                let guarded = claim(binary(number(100), '/', own()), "!=", number(3));
                let either = Claim::Either(Box::new(claim(own(), "==", number(0))), Box::new(guarded));
                vec![read(number(-40), number(40), name), Assert(claim(square, "<", number(9))), Assert(either)]
            }
            5 | 6 if !self.spare.is_empty() => {
                let last = self.carried();
                let relation = self.random.pick(&[">=", ">"]);
                // `gen` cannot keep an order from one run of an inner loop to the next.
                self.resets.iter_mut().for_each(|resets| resets.push(Set(variable(last), number(0))));
                let rises = Assert(claim(own(), relation, variable(last)));
                vec![read(number(0), number(1_000_000_000_000i64), name), rises, Set(variable(last), own())]
            }
            7 | 8 if !self.spare.is_empty() => {
                let sum = self.carried();
                let add = Set(variable(sum), binary(variable(sum), self.random.pick(&['+', '-']), own()));
                let sometimes = If(claim(own(), "<", number(50)), vec![add.clone()], Vec::new());
                let add = self.random.pick(&[&add, &sometimes]).clone();
                vec![read(number(0), number(99), name), add, Assert(claim(variable(sum), "<=", number(1_000_000_000)))]
            }
            9 if self.depth == 0 && !self.spare.is_empty() => {
                let array = self.spare.remove(0);
                let rises = Assert(claim(element(array, 0), "<=", element(array, 1)));
                let ordered = If(claim(variable("i"), ">", number(0)), vec![rises], Vec::new());
                return vec![Integer([number(-5), far()], Some(element(array, 1))), ordered];
            }
            10 if self.resets.is_none() && !self.spare.is_empty() => {
                let array = self.spare.remove(0);
                self.after.push(Assert(Claim::Unique(vec![array])));
                return vec![Integer(
                    [number(1), number(self.random.pick(&[20_000_000, i64::MAX]))],
                    Some(element(array, 0)),
                )];
            }
            11 => {
                let decimals = self.random.pick(&[None, Some([0, 2]), Some([6, 6]), Some([1, 11])]);
                let bounds =
                    [self.random.pick(&["0.0", "-1000"]), self.random.pick(&["0.75", "1000"])].map(Formula::Float);
                let read = Float { bounds, decimals, to: variable("v"), option: self.random.pick(&["", "FIXED"]) };
                return vec![read, Assert(claim(binary(variable("v"), '+', number(1)), "!=", Formula::Float("1.5")))];
            }
            12 => {
                let word = Word(Wording::Letters("ab#.", 1, self.random.pick(&[3, 9, 70])), variable("s"));
                let is_short = claim(Formula::Length("s"), "<", number(60));
                return vec![word, Assert(claim(variable("s"), "!=", Formula::Text("ab"))), Assert(is_short)];
            }
            13 => return vec![Word(Wording::OneOf(&["a", "ab", "10", "abcdefg"]), variable("u"))],
            14 => return vec![Literal(Formula::Text(self.random.pick(&["7", "add", "to be", "a-rather-long-word"])))],
            _ => vec![read(
                number(self.random.pick(&[-9, 0, 1])),
                number(self.random.pick(&[1, 9, 1_000_000_000])),
                name,
            )],
        };
        self.known.push(name);
        commands
    }

    fn scoped(&mut self, part: impl FnOnce(&mut Self) -> Vec<ModelCommand>) -> Vec<ModelCommand> {
        let known = self.known.len();
        self.depth += 1;
        let commands = part(self);
        self.depth -= 1;
        self.known.truncate(known);
        commands
    }

    /// A word that says which of two parts follows, and that part.
    fn branch(&mut self, part: fn(&mut Self) -> Vec<ModelCommand>) -> Vec<ModelCommand> {
        let [then, otherwise] = [(); 2].map(|()| self.scoped(part));
        let (chooser, test) = match self.random.up_to(5) {
            1 => {
                (Word(Wording::OneOf(&["set", "ask"]), variable("w")), claim(variable("w"), "==", Formula::Text("set")))
            }
            2 => {
                let marked = |mark, rest| [vec![Literal(Formula::Text(mark))], rest].concat();
                return vec![If(Claim::Match("+"), marked("+ ", then), marked("? ", otherwise))];
            }
            _ => (read(number(1), number(3), "q"), claim(variable("q"), "==", number(1))),
        };
        vec![chooser, Space, If(test, then, otherwise)]
    }

    /// A count, a blank, and then a loop of so many rounds.
    fn counted(
        &mut self,
        blank: ModelCommand,
        separator: Option<ModelCommand>,
        body: fn(&mut Self) -> Vec<ModelCommand>,
    ) -> Vec<ModelCommand> {
        let count = ["k", "l", "t"][self.depth];
        let rounds = ModelRounds::Count(variable(count));
        let index = self.random.pick(&[None, Some(["j", "j1", "j2"][self.depth])]);
        let read = read(number(self.random.pick(&[0, 1])), number(self.random.pick(&[2, 5, 30])), count);
        let outer = self.resets.replace(Vec::new());
        let repeat = Loop { index, rounds, separator: separator.map(Box::new), body: self.scoped(body) };
        [vec![read, blank], std::mem::replace(&mut self.resets, outer).unwrap(), vec![repeat]].concat()
    }

    /// Words with a space between them.
    fn fields(&mut self) -> Vec<ModelCommand> {
        let fields = (0..self.random.up_to(3)).map(|_| match self.random.up_to(12) {
            1 if self.depth < 2 => self.branch(Self::fields),
            2 if self.depth < 2 => self.counted(Space, Some(Space), Self::field),
            _ => self.field(),
        });
        fields.collect::<Vec<_>>().join(&Space)
    }

    fn lines(&mut self) -> Vec<ModelCommand> {
        let lines = (0..self.random.up_to(2)).flat_map(|_| match self.random.up_to(8) {
            1 if self.depth < 2 => self.branch(Self::lines),
            2 | 3 if self.depth < 2 => self.counted(Newline, None, Self::lines),
            4 if self.depth < 2 => {
                let separator = self.random.pick(&[&Space, &Newline]).clone();
                [self.counted(Newline, Some(separator), Self::fields), vec![Newline]].concat()
            }
            _ => [self.fields(), vec![Newline]].concat(),
        });
        lines.collect()
    }
}
