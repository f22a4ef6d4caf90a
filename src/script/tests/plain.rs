//! A plain interpreter, straight from the specification. It can also make up a text as it reads it.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use num_bigint::BigInt;

use super::model::{Claim, Formula, Identifier, ModelCommand, ModelRounds, Wording};
use crate::engine::SplitMix64;

#[derive(Debug, Clone)]
enum Held {
    Integer(BigInt),
    /// A numerator, over a positive denominator.
    Float(BigInt, BigInt),
    Text(Vec<u8>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    /// The data is wrong at this offset.
    Fault(usize),
    Mistake,
}

/// For each variable of `INT`: its least and greatest value, and whether each of its bounds was reached.
pub type Sightings = BTreeMap<String, ([BigInt; 2], [bool; 2])>;

pub fn note(sightings: &mut Sightings, name: &str, [least, most]: [BigInt; 2], reached: [bool; 2]) {
    let Some(known) = sightings.get_mut(name) else {
        sightings.insert(name.to_owned(), ([least, most], reached));
        return;
    };
    if least < known.0[0] {
        known.0[0] = least;
    }
    if most > known.0[1] {
        known.0[1] = most;
    }
    known.1 = [known.1[0] || reached[0], known.1[1] || reached[1]];
}

impl Held {
    fn fraction(&self) -> Result<(BigInt, BigInt), Refusal> {
        match self {
            Self::Integer(value) => Ok((value.clone(), 1.into())),
            Self::Float(above, below) => Ok((above.clone(), below.clone())),
            Self::Text(_) => Err(Refusal::Mistake),
        }
    }

    fn integer(self) -> Result<BigInt, Refusal> {
        if let Self::Integer(value) = self { Ok(value) } else { Err(Refusal::Mistake) }
    }

    fn text(self) -> Result<Vec<u8>, Refusal> {
        if let Self::Text(text) = self { Ok(text) } else { Err(Refusal::Mistake) }
    }

    fn compare(&self, other: &Self) -> Result<Ordering, Refusal> {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => return Ok(a.cmp(b)),
            (Self::Integer(a), Self::Integer(b)) => return Ok(a.cmp(b)),
            _ => {}
        }
        let (a, b) = self.fraction()?;
        let (c, d) = other.fraction()?;
        Ok((a * d).cmp(&(c * b)))
    }

    fn is(&self, other: &Self) -> bool {
        self.compare(other) == Ok(Ordering::Equal)
    }
}

/// The sign, the whole part, the decimals and the exponent, however badly they are written.
fn float_parts(mut text: &[u8]) -> [String; 4] {
    const DIGITS: &[u8] = b"0123456789";
    let mut take = |allowed: &[u8], most: usize| {
        let len = text.iter().take(most).take_while(|byte| allowed.contains(byte)).count();
        String::from_utf8(text.split_off(..len).unwrap().to_vec()).unwrap()
    };
    let sign = take(b"-", 1);
    let whole = take(DIGITS, usize::MAX);
    let mut decimals = take(b".", 1);
    if !decimals.is_empty() {
        decimals += &take(DIGITS, usize::MAX);
    }
    let mut exponent = take(b"eE", 1);
    if !exponent.is_empty() {
        exponent += &(take(b"+-", 1) + &take(DIGITS, usize::MAX));
    }
    [sign, whole, decimals, exponent]
}

fn float_value([sign, whole, decimals, exponent]: &[String; 4]) -> Held {
    let decimals = decimals.trim_start_matches('.');
    let digits: BigInt = format!("{sign}{whole}{decimals}").parse().unwrap();
    let shift = exponent.get(1..).map_or(0, |digits| digits.parse::<i64>().unwrap()) - decimals.len() as i64;
    let unit = BigInt::from(10).pow(shift.unsigned_abs() as u32);
    if shift < 0 { Held::Float(digits, unit) } else { Held::Float(digits * unit, 1.into()) }
}

fn is_shortest(digits: &str) -> bool {
    digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'))
}

#[derive(Default)]
pub struct PlainInterpreter {
    pub text: Vec<u8>,
    at: usize,
    variables: BTreeMap<Identifier, BTreeMap<Vec<BigInt>, Held>>,
    pub sightings: Sightings,
    /// With this, each read first writes what it would like to find.
    author: Option<SplitMix64>,
    /// It has met an exponent of over four digits, and gives no verdict.
    pub is_overwhelmed: bool,
}

impl PlainInterpreter {
    pub fn read(script: &[ModelCommand], text: &[u8]) -> (Self, Result<(), Refusal>) {
        let mut plain = Self { text: text.to_vec(), ..Self::default() };
        let result = plain.run(script).and_then(|()| plain.require(plain.at == text.len()));
        (plain, result)
    }

    /// A text that is likely to be legal.
    pub fn make_up(script: &[ModelCommand], seed: u64) -> Vec<u8> {
        let mut plain = Self { author: Some(SplitMix64(seed)), ..Self::default() };
        plain.run(script).ok();
        plain.text
    }

    fn require(&self, holds: bool) -> Result<(), Refusal> {
        if holds { Ok(()) } else { Err(Refusal::Fault(self.at)) }
    }

    fn rest(&mut self, write: impl FnOnce(&mut SplitMix64) -> Vec<u8>) -> &[u8] {
        self.text.extend(self.author.as_mut().map(write).unwrap_or_default());
        &self.text[self.at..]
    }

    fn subscripts(&self, indices: &[Formula]) -> Result<Vec<BigInt>, Refusal> {
        indices.iter().map(|index| self.value(index)?.integer()).collect()
    }

    fn value(&self, formula: &Formula) -> Result<Held, Refusal> {
        Ok(match formula {
            Formula::Integer(value) => Held::Integer(value.clone()),
            Formula::Float(text) => float_value(&float_parts(text.as_bytes())),
            Formula::Text(text) => Held::Text(text.as_bytes().to_vec()),
            Formula::Variable(name, indices) => {
                let key = self.subscripts(indices)?;
                self.variables.get(name).and_then(|array| array.get(&key)).ok_or(Refusal::Mistake)?.clone()
            }
            Formula::Length(name) => Held::Integer(self.value(&Formula::Variable(name, vec![]))?.text()?.len().into()),
            Formula::Binary(a, operator, b) => {
                let a = self.value(a)?;
                let b = self.value(b)?;
                let are_integers = matches!((&a, &b), (Held::Integer(_), Held::Integer(_)));
                let ((a, b), (c, d)) = (a.fraction()?, b.fraction()?);
                let (above, below) = match operator {
                    '+' => (a * &d + c * &b, b * d),
                    '-' => (a * &d - c * &b, b * d),
                    '*' => (a * c, b * d),
                    '^' => (a.pow(u32::try_from(&c).unwrap()), b.pow(u32::try_from(&c).unwrap())),
                    '/' if c != BigInt::ZERO => (a * d * &c, b * &c * &c),
                    '%' if c != BigInt::ZERO && are_integers => (a % c, b),
                    _ => return Err(Refusal::Mistake),
                };
                if are_integers { Held::Integer(above / below) } else { Held::Float(above, below) }
            }
        })
    }

    fn holds(&mut self, claim: &Claim) -> Result<bool, Refusal> {
        let none = BTreeMap::new();
        Ok(match claim {
            Claim::Compare(a, relation, b) => {
                let sign = self.value(a)?.compare(&self.value(b)?)?;
                let symbol = ['<', '=', '>'][(sign as i8 + 1) as usize];
                if *relation == "!=" { symbol != '=' } else { relation.contains(symbol) }
            }
            Claim::Not(claim) => !self.holds(claim)?,
            Claim::Both(a, b) => self.holds(a)? && self.holds(b)?,
            Claim::Either(a, b) => self.holds(a)? || self.holds(b)?,
            Claim::IsEof => self.author.as_mut().map_or(self.at == self.text.len(), |random| random.up_to(25) == 1),
            Claim::Match(letters) => match &mut self.author {
                Some(random) => random.up_to(3) > 1,
                None => self.text.get(self.at).is_some_and(|next| letters.as_bytes().contains(next)),
            },
            Claim::Unique(names) => {
                let arrays: Vec<_> = names.iter().map(|name| self.variables.get(name).unwrap_or(&none)).collect();
                if !arrays.iter().all(|array| array.keys().eq(arrays[0].keys())) {
                    return Ok(false);
                }
                // A word cannot be compared with a number, and comes after it here.
                let is_text = |value: &Held| matches!(value, Held::Text(_));
                let order = |a: &Held, b: &Held| a.compare(b).unwrap_or(is_text(a).cmp(&is_text(b)));
                let tuples =
                    |a, b| arrays.iter().fold(Ordering::Equal, |so_far, own| so_far.then(order(&own[a], &own[b])));
                let mut keys: Vec<_> = arrays[0].keys().collect();
                keys.sort_by(|&a, &b| tuples(a, b));
                keys.windows(2).all(|two| tuples(two[0], two[1]).is_ne())
            }
            Claim::InArray(value, name) => {
                let value = self.value(value)?;
                self.variables.get(name).unwrap_or(&none).values().any(|known| known.is(&value))
            }
        })
    }

    fn assign(&mut self, to: &Formula, value: Held) -> Result<(), Refusal> {
        let Formula::Variable(name, indices) = to else { panic!("{to} is no variable") };
        let key = self.subscripts(indices)?;
        self.variables.entry(name).or_default().insert(key, value);
        Ok(())
    }

    fn literal(&mut self, wanted: &[u8]) -> Result<(), Refusal> {
        let is_there = self.rest(|_| wanted.to_vec()).starts_with(wanted);
        self.require(is_there).map(|()| self.at += wanted.len())
    }

    fn integer(&mut self, bounds: &[Formula; 2], to: Option<&Formula>) -> Result<(), Refusal> {
        let low = self.value(&bounds[0])?.integer()?;
        let high = self.value(&bounds[1])?.integer()?;
        let rest = self.rest(|random| {
            let span = (&high - &low).max(BigInt::ZERO);
            let within = (0..4).fold(BigInt::ZERO, |value, _| (value << 60) + random.up_to(1 << 60)) % (&span + 1);
            (&low + [BigInt::ZERO, span].get(random.up_to(30) as usize - 1).unwrap_or(&within)).to_string().into_bytes()
        });
        let written: String = (0..rest.len())
            .take_while(|&at| rest[at].is_ascii_digit() || at == 0 && rest[at] == b'-')
            .map(|at| char::from(rest[at]))
            .collect();
        let value = written.parse::<BigInt>().map_err(|_| Refusal::Fault(self.at))?;
        self.require(value.to_string() == written && low <= value && value <= high)?;
        self.at += written.len();
        let Some(to @ Formula::Variable(name, _)) = to else { return Ok(()) };
        note(&mut self.sightings, name, [value.clone(), value.clone()], [value == low, value == high]);
        self.assign(to, Held::Integer(value))
    }

    fn float(&mut self, bounds: &[Formula; 2], decimals: Option<[usize; 2]>, option: &str) -> Result<Held, Refusal> {
        let low = self.value(&bounds[0])?;
        let high = self.value(&bounds[1])?;
        low.fraction().and(high.fraction())?;
        let mut parts = float_parts(self.rest(|random| {
            let [least, most] = decimals.unwrap_or([0, random.pick(&[3, 3, 45])]);
            let count = least as u64 + random.up_to((most - least + 1) as u64) - 1;
            let digits: String = (0..count).map(|_| random.pick(&['0', '1', '5', '9'])).collect();
            let exponent = match option {
                "FIXED" => "",
                _ if option.is_empty() && random.up_to(4) > 1 => "",
                _ => random.pick(&["e0", "E+1", "e-2", "e-40"]),
            };
            format!("{}{}{digits}{exponent}", random.up_to(9), if count > 0 { "." } else { "" }).into_bytes()
        }));
        parts[3].truncate(if option == "FIXED" { 0 } else { usize::MAX });
        let [sign, whole, point, exponent] = &parts;
        let power = exponent.trim_start_matches(['e', 'E', '+', '-']);
        self.is_overwhelmed |= power.len() > 4;
        self.require(is_shortest(whole) && point != "." && !self.is_overwhelmed)?;
        self.require(if exponent.is_empty() { option != "SCIENTIFIC" } else { is_shortest(power) })?;
        if let Some([least, most]) = decimals {
            self.require((least..=most).contains(&point.len().saturating_sub(1)))?;
            self.require(exponent.is_empty() || whole.len() == 1 && whole != "0")?;
        }
        let value = float_value(&parts);
        self.require(sign.is_empty() || !value.is(&Held::Integer(BigInt::ZERO)))?;
        self.require(low.compare(&value)?.is_le() && value.compare(&high)?.is_le())?;
        self.at += parts.concat().len();
        Ok(value)
    }

    fn word(&mut self, spelling: &Wording) -> Result<Held, Refusal> {
        let rest = self.rest(|random| match *spelling {
            Wording::Letters(letters, least, most) => {
                (0..least.max(random.up_to(most as u64) as usize)).map(|_| random.pick(letters.as_bytes())).collect()
            }
            Wording::OneOf(words) => random.pick(words).into(),
        });
        let len = match *spelling {
            Wording::Letters(letters, least, most) => {
                Some(rest.iter().take(most).take_while(|byte| letters.as_bytes().contains(byte)).count())
                    .filter(|&len| len >= least)
            }
            Wording::OneOf(words) => {
                words.iter().filter(|word| rest.starts_with(word.as_bytes())).map(|word| word.len()).max()
            }
        };
        let word = len.map(|len| rest[..len].to_vec()).ok_or(Refusal::Fault(self.at))?;
        self.at += word.len();
        Ok(Held::Text(word))
    }

    fn run(&mut self, script: &[ModelCommand]) -> Result<(), Refusal> {
        script.iter().try_for_each(|statement| self.step(statement))
    }

    fn step(&mut self, statement: &ModelCommand) -> Result<(), Refusal> {
        match statement {
            ModelCommand::Space => self.literal(b" "),
            ModelCommand::Newline => self.literal(b"\n"),
            ModelCommand::Literal(text) => self.literal(&self.value(text)?.text()?),
            ModelCommand::Integer(bounds, to) => self.integer(bounds, to.as_ref()),
            ModelCommand::Float { bounds, decimals, to, option } => {
                self.float(bounds, *decimals, option).and_then(|value| self.assign(to, value))
            }
            ModelCommand::Word(spelling, to) => self.word(spelling).and_then(|word| self.assign(to, word)),
            ModelCommand::Assert(claim) => {
                self.holds(claim).and_then(|holds| self.require(holds || self.author.is_some()))
            }
            ModelCommand::Set(to, value) => self.assign(to, self.value(value)?),
            ModelCommand::Unset(name) => {
                self.variables.remove(name);
                Ok(())
            }
            ModelCommand::If(claim, then, otherwise) => {
                self.holds(claim).and_then(|holds| self.run(if holds { then } else { otherwise }))
            }
            ModelCommand::Loop { index, rounds, separator, body } => {
                let count = match rounds {
                    ModelRounds::Count(count) => {
                        u32::try_from(self.value(count)?.integer()?).map_err(|_| Refusal::Mistake)?
                    }
                    ModelRounds::While(_) => u32::MAX,
                };
                for done in 0..=count {
                    if let Some(index) = index {
                        self.assign(&Formula::Variable(index, vec![]), Held::Integer(done.into()))?;
                    }
                    if done == count || matches!(rounds, ModelRounds::While(claim) if !self.holds(claim)?) {
                        break;
                    }
                    separator.iter().filter(|_| done > 0).try_for_each(|separator| self.step(separator))?;
                    self.run(body)?;
                }
                Ok(())
            }
        }
    }
}
