//! From tokens to a tree, by recursive descent.

use indexmap::IndexSet;

use super::lexer::{Lexeme, Lexer};
use super::numeral::Notation;
use super::simplify::simplify;
use super::syntax::{
    Action, Expr, Form, Instruction, Loop, Name, ReadKind, ReadSite, Relation, ScriptError, SourceSpan, Syntax,
};
use super::value::{Datum, Operator};
use crate::engine::scan::token::quote;

/// The deepest nesting of blocks and brackets together.
const DEEPEST: usize = 100;
/// The most operators on the way from an expression to any of its operands.
const TALLEST: usize = 500;
const BINDS_NOT: u8 = 3;
const BINDS_MINUS: u8 = 7;

type Parsed<T> = Result<T, ScriptError>;

/// The error is a message with the mistake's place.
pub fn parse(title: &str, source: &[u8]) -> Result<Syntax, String> {
    let mut syntax = Syntax { title: title.to_owned(), source: source.into(), ..Syntax::default() };
    let lexer = Lexer::new(source);
    let next = (Lexeme::End, SourceSpan::default());
    let names = IndexSet::new();
    let parsed = ScriptParser { lexer, next, end: 0, depth: 0, names, syntax: &mut syntax }.script();
    match parsed.and_then(|()| simplify(&mut syntax)) {
        Ok(()) => Ok(syntax),
        Err(error) => Err(syntax.describe(&error)),
    }
}

struct ScriptParser<'a> {
    lexer: Lexer<'a>,
    next: (Lexeme<'a>, SourceSpan),
    /// Where the token before `next` ends.
    end: u32,
    depth: usize,
    names: IndexSet<&'a str>,
    syntax: &'a mut Syntax,
}

/// An operator, and how tightly it binds.
fn binary(symbol: &str) -> Option<(Form, u8)> {
    Some(match symbol {
        "||" => (Form::Or, 1),
        "&&" => (Form::And, 2),
        "<" => (Form::Compare(Relation::LESS), 4),
        ">" => (Form::Compare(Relation::GREATER), 4),
        "<=" => (Form::Compare(Relation::AT_MOST), 4),
        ">=" => (Form::Compare(Relation::AT_LEAST), 4),
        "==" => (Form::Compare(Relation::EQUAL), 4),
        "!=" => (Form::Compare(Relation::UNEQUAL), 4),
        "+" => (Form::Arithmetic(Operator::Add), 5),
        "-" => (Form::Arithmetic(Operator::Subtract), 5),
        "*" => (Form::Arithmetic(Operator::Multiply), 6),
        "/" => (Form::Arithmetic(Operator::Divide), 6),
        "%" => (Form::Arithmetic(Operator::Remainder), 6),
        "^" => (Form::Arithmetic(Operator::Power), 8),
        _ => return None,
    })
}

fn of_kind(expr: Expr, is_test: bool) -> Parsed<Expr> {
    match (expr.is_test(), is_test) {
        (true, false) => Err(expr.at.error("expected a value, found a test")),
        (false, true) => Err(expr.at.error("expected a test such as n > 0, found a value")),
        _ => Ok(expr),
    }
}

impl<'a> ScriptParser<'a> {
    fn script(mut self) -> Parsed<()> {
        self.advance()?;
        let mut commands = self.block()?;
        if let (Lexeme::Symbol(word), at) = self.next {
            let opening = if word == "END" { "REP, WHILE or IF" } else { "IF" };
            return Err(at.error(format!("this {word} has no {opening} before it")));
        }
        let end = self.end;
        commands.push(Instruction { action: Action::Eof, at: SourceSpan { start: end, end } });
        self.syntax.commands = commands;
        self.syntax.names = self.names.into_iter().map(str::to_owned).collect();
        Ok(())
    }

    fn advance(&mut self) -> Parsed<(Lexeme<'a>, SourceSpan)> {
        self.end = self.next.1.end;
        Ok(std::mem::replace(&mut self.next, self.lexer.next()?))
    }

    fn since(&self, start: SourceSpan) -> SourceSpan {
        SourceSpan { end: self.end, ..start }
    }

    fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let (lexeme, at) = &self.next;
        let found = quote(&self.syntax.source[at.start as usize..at.end as usize]);
        let hint = match lexeme {
            Lexeme::End => return Err(at.error(format!("expected {wanted}, found the end of the script"))),
            Lexeme::Name(_) if wanted == "a command" => " (commands are in capitals)",
            Lexeme::Symbol(word) if word.starts_with(char::is_alphabetic) && wanted.starts_with("a va") => {
                " (variables are in small letters)"
            }
            _ => "",
        };
        Err(at.error(format!("expected {wanted}, found {found}{hint}")))
    }

    fn accept(&mut self, symbol: &'static str) -> Parsed<bool> {
        if self.next.0 == Lexeme::Symbol(symbol) { self.advance().map(|_| true) } else { Ok(false) }
    }

    fn expect(&mut self, symbol: &'static str) -> Parsed<()> {
        if self.accept(symbol)? { Ok(()) } else { self.unexpected(&format!("\"{symbol}\"")) }
    }

    fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(self.next.1.error(format!("blocks and brackets are nested over {DEEPEST} deep")));
        }
        parse(self).inspect(|_| self.depth -= 1)
    }

    fn in_brackets<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect("(")?;
        let parsed = self.deeper(parse)?;
        self.expect(")").map(|()| parsed)
    }

    fn after_comma<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.accept(",")?.then(|| parse(self)).transpose()
    }

    fn list<T>(&mut self, parse: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![parse(self)?];
        while let Some(item) = self.after_comma(&parse)? {
            items.push(item);
        }
        Ok(items)
    }

    fn block(&mut self) -> Parsed<Vec<Instruction>> {
        let mut commands = Vec::new();
        loop {
            match self.next.0 {
                Lexeme::End | Lexeme::Symbol("END" | "ELSE") => return Ok(commands),
                Lexeme::Symbol(word @ ("REP" | "REPI" | "WHILE" | "WHILEI" | "IF")) => {
                    commands.push(self.compound(word)?);
                }
                _ => commands.extend(self.simple()?),
            }
        }
    }

    fn compound(&mut self, word: &str) -> Parsed<Instruction> {
        let start = self.advance()?.1;
        let (index, limit, separator) = self.in_brackets(|parser| {
            let index = word.ends_with('I').then(|| parser.variable()).transpose()?;
            index.as_ref().map_or(Ok(()), |_| parser.expect(","))?;
            let limit = parser.expression(!word.starts_with("REP"))?;
            Ok((index, limit, if word == "IF" { None } else { parser.after_comma(Self::simple)? }))
        })?;
        let at = self.since(start);
        let body = self.deeper(Self::block)?;
        let action = if word == "IF" {
            Action::If(limit, [body, if self.accept("ELSE")? { self.deeper(Self::block)? } else { Vec::new() }])
        } else {
            self.syntax.loop_count += 1;
            let id = self.syntax.loop_count - 1;
            let separator = separator.unwrap_or_default();
            Action::Loop(Box::new(Loop { id, index, limit, separator, body }))
        };
        if self.next.0 == Lexeme::End {
            return Err(at.error(format!("this {word} has no END")));
        }
        self.expect("END").map(|()| Instruction { action, at })
    }

    /// A command with no block. A `SET` of several variables gives one for each.
    fn simple(&mut self) -> Parsed<Vec<Instruction>> {
        const WORDS: [&str; 11] =
            ["SPACE", "NEWLINE", "EOF", "INT", "FLOAT", "FLOATP", "REGEX", "STRING", "ASSERT", "SET", "UNSET"];
        let Some(word) = WORDS.into_iter().find(|&word| self.next.0 == Lexeme::Symbol(word)) else {
            return self.unexpected("a command");
        };
        let start = self.advance()?.1;
        let actions = match word {
            "SPACE" => vec![Action::Blank(b' ')],
            "NEWLINE" => vec![Action::Blank(b'\n')],
            "EOF" => vec![Action::Eof],
            _ => self.in_brackets(|parser| match word {
                "STRING" => Ok(vec![Action::Literal(parser.expression(false)?)]),
                "ASSERT" => Ok(vec![Action::Assert(parser.expression(true)?)]),
                "UNSET" => Ok(vec![Action::Unset(parser.list(Self::name)?)]),
                "SET" => parser.list(|parser| {
                    let target = parser.variable()?;
                    parser.expect("=")?;
                    Ok(Action::Set(target, parser.expression(false)?))
                }),
                _ => Ok(vec![Action::Read(parser.read(word)?)]),
            })?,
        };
        Ok(actions.into_iter().map(|action| Instruction { action, at: self.since(start) }).collect())
    }

    fn read(&mut self, word: &str) -> Parsed<ReadSite> {
        let (count, mut kind) = match word {
            "INT" => (2, ReadKind::Integer),
            "REGEX" => (1, ReadKind::Regex(None)),
            _ => (if word == "FLOAT" { 2 } else { 4 }, ReadKind::Float(Notation::Any)),
        };
        let mut arguments = vec![self.expression(false)?];
        while arguments.len() < count {
            self.expect(",")?;
            arguments.push(self.expression(false)?);
        }
        let target = self.after_comma(Self::variable)?;
        if let ReadKind::Float(notation) = &mut kind
            && self.accept(",")?
        {
            *notation = match () {
                () if self.accept("FIXED")? => Notation::Fixed,
                () if self.accept("SCIENTIFIC")? => Notation::Scientific,
                () => return self.unexpected("FIXED or SCIENTIFIC"),
            };
        }
        self.syntax.read_count += 1;
        Ok(ReadSite { id: self.syntax.read_count - 1, kind, arguments, target })
    }

    fn name(&mut self) -> Parsed<Name> {
        let Lexeme::Name(name) = self.next.0 else { return self.unexpected("a variable") };
        self.advance().map(|_| self.names.insert_full(name).0)
    }

    fn variable(&mut self) -> Parsed<Expr> {
        if matches!(self.next.0, Lexeme::Name(_)) { Ok(self.operand()?.0) } else { self.unexpected("a variable") }
    }

    fn expression(&mut self, is_test: bool) -> Parsed<Expr> {
        of_kind(self.binding(0)?.0, is_test)
    }

    /// An expression whose operators bind at least so tightly, and its height.
    fn binding(&mut self, least: u8) -> Parsed<(Expr, usize)> {
        let start = self.next.1;
        let mut left = self.operand()?;
        while let Lexeme::Symbol(symbol) = self.next.0
            && let Some((form, binds)) = binary(symbol).filter(|&(_, binds)| binds >= least)
        {
            self.advance()?;
            let right = self.binding(binds + 1)?;
            left = self.node(form, vec![left, right], start)?;
        }
        Ok(left)
    }

    fn node(&self, form: Form, operands: Vec<(Expr, usize)>, start: SourceSpan) -> Parsed<(Expr, usize)> {
        let height = operands.iter().map(|(_, height)| height + 1).max().unwrap_or(0);
        if height > TALLEST {
            return Err(start.error(format!("this expression is over {TALLEST} operators deep")));
        }
        let joins_tests = matches!(form, Form::Not | Form::And | Form::Or);
        let operands = operands.into_iter().map(|(operand, _)| of_kind(operand, joins_tests)).collect::<Parsed<_>>()?;
        Ok((Expr { form, operands, at: self.since(start) }, height))
    }

    fn operand(&mut self) -> Parsed<(Expr, usize)> {
        let start = self.next.1;
        let (form, operands) = match self.next.0.clone() {
            Lexeme::Symbol("(") => return self.in_brackets(|parser| parser.binding(0)),
            Lexeme::Constant(value) => self.advance().map(|_| (Form::Constant(value), Vec::new()))?,
            Lexeme::Name(_) => {
                let name = self.name()?;
                let mut subscript = Vec::new();
                if self.accept("[")? {
                    subscript = self.deeper(|parser| parser.list(|parser| parser.binding(0)))?;
                    self.expect("]")?;
                }
                (Form::Variable(name), subscript)
            }
            Lexeme::Symbol(word @ ("-" | "!" | "ISEOF" | "STRLEN" | "MATCH" | "UNIQUE" | "INARRAY")) => {
                self.advance()?;
                self.after_word(word)?
            }
            _ => return self.unexpected("a value or a test"),
        };
        self.node(form, operands, start)
    }

    fn after_word(&mut self, word: &str) -> Parsed<(Form, Vec<(Expr, usize)>)> {
        Ok(match word {
            "-" => {
                let zero = Expr::new(Form::Constant(Datum::Integer(0)), []);
                let operand = self.deeper(|parser| parser.binding(BINDS_MINUS))?;
                (Form::Arithmetic(Operator::Subtract), vec![(zero, 0), operand])
            }
            "!" => (Form::Not, vec![self.deeper(|parser| parser.binding(BINDS_NOT))?]),
            "ISEOF" => (Form::IsEof, Vec::new()),
            "STRLEN" => (Form::Length, vec![self.in_brackets(|parser| parser.binding(0))?]),
            "MATCH" => (Form::Match, vec![self.in_brackets(|parser| parser.binding(0))?]),
            "UNIQUE" => (Form::Unique(self.in_brackets(|parser| parser.list(Self::name))?), Vec::new()),
            _ => self.in_brackets(|parser| {
                let value = parser.binding(0)?;
                parser.expect(",")?;
                Ok((Form::InArray(parser.name()?), vec![value]))
            })?,
        })
    }
}
