//! Scripts as the tests make them. The product sees only their text, so not even the parser is shared.

use std::fmt::{self, Display};

use num_bigint::BigInt;

pub type Identifier = &'static str;

#[derive(Debug, Clone)]
pub enum Formula {
    Integer(BigInt),
    Float(&'static str),
    Text(&'static str),
    Variable(Identifier, Vec<Formula>),
    Binary(Box<Formula>, char, Box<Formula>),
    Length(Identifier),
}

#[derive(Debug, Clone)]
pub enum Claim {
    Compare(Formula, &'static str, Formula),
    Not(Box<Claim>),
    Both(Box<Claim>, Box<Claim>),
    Either(Box<Claim>, Box<Claim>),
    IsEof,
    Match(&'static str),
    Unique(Vec<Identifier>),
    InArray(Formula, Identifier),
}

/// The regular expressions that the plain interpreter knows.
#[derive(Debug, Clone)]
pub enum Wording {
    Letters(&'static str, usize, usize),
    OneOf(&'static [&'static str]),
}

#[derive(Debug, Clone)]
pub enum ModelRounds {
    Count(Formula),
    While(Claim),
}

#[derive(Debug, Clone)]
pub enum ModelCommand {
    Space,
    Newline,
    Integer([Formula; 2], Option<Formula>),
    Float {
        bounds: [Formula; 2],
        decimals: Option<[usize; 2]>,
        to: Formula,
        option: &'static str,
    },
    Literal(Formula),
    Word(Wording, Formula),
    Assert(Claim),
    Set(Formula, Formula),
    Unset(Identifier),
    Loop {
        index: Option<Identifier>,
        rounds: ModelRounds,
        separator: Option<Box<ModelCommand>>,
        body: Vec<ModelCommand>,
    },
    If(Claim, Vec<ModelCommand>, Vec<ModelCommand>),
}

pub fn joined(items: &[impl Display], separator: &str) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
}

fn after_comma(item: Option<impl Display>) -> String {
    item.map(|item| format!(", {item}")).unwrap_or_default()
}

impl Display for Formula {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) if *value < BigInt::ZERO => write!(out, "({value})"),
            Self::Integer(value) => write!(out, "{value}"),
            Self::Float(text) => write!(out, "{text}"),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::Variable(name, indices) if indices.is_empty() => write!(out, "{name}"),
            Self::Variable(name, indices) => write!(out, "{name}[{}]", joined(indices, ",")),
            Self::Binary(a, operator, b) => write!(out, "({a} {operator} {b})"),
            Self::Length(name) => write!(out, "STRLEN({name})"),
        }
    }
}

impl Display for Claim {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Compare(a, relation, b) => write!(out, "{a} {relation} {b}"),
            Self::Not(claim) => write!(out, "!({claim})"),
            Self::Both(a, b) => write!(out, "({a} && {b})"),
            Self::Either(a, b) => write!(out, "({a} || {b})"),
            Self::IsEof => write!(out, "ISEOF"),
            Self::Match(letters) => write!(out, "MATCH({letters:?})"),
            Self::Unique(names) => write!(out, "UNIQUE({})", names.join(", ")),
            Self::InArray(value, name) => write!(out, "INARRAY({value}, {name})"),
        }
    }
}

impl Display for ModelCommand {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Space => write!(out, "SPACE"),
            Self::Newline => write!(out, "NEWLINE"),
            Self::Integer([low, high], to) => write!(out, "INT({low}, {high}{})", after_comma(to.as_ref())),
            Self::Float { bounds: [low, high], decimals, to, option } => {
                let option = after_comma(Some(option).filter(|option| !option.is_empty()));
                match decimals {
                    Some([least, most]) => write!(out, "FLOATP({low}, {high}, {least}, {most}, {to}{option})"),
                    None => write!(out, "FLOAT({low}, {high}, {to}{option})"),
                }
            }
            Self::Literal(text) => write!(out, "STRING({text})"),
            Self::Word(Wording::Letters(letters, least, most), to) => {
                write!(out, "REGEX(\"[{letters}]{{{least},{most}}}\", {to})")
            }
            Self::Word(Wording::OneOf(words), to) => write!(out, "REGEX(\"{}\", {to})", words.join("|")),
            Self::Assert(claim) => write!(out, "ASSERT({claim})"),
            Self::Set(to, value) => write!(out, "SET({to} = {value})"),
            Self::Unset(name) => write!(out, "UNSET({name})"),
            Self::Loop { index, rounds, separator, body } => {
                let (word, argument) = match rounds {
                    ModelRounds::Count(count) => ("REP", count.to_string()),
                    ModelRounds::While(claim) => ("WHILE", claim.to_string()),
                };
                let open = index.map_or("(".to_owned(), |index| format!("I({index}, "));
                write!(out, "{word}{open}{argument}{})\n{}\nEND", after_comma(separator.as_ref()), joined(body, " "))
            }
            Self::If(claim, then, otherwise) => {
                write!(out, "IF({claim}) {} ELSE {} END", joined(then, " "), joined(otherwise, " "))
            }
        }
    }
}
