//! A script as tokens.

use super::numeral::Numeral;
use super::syntax::{ScriptError, SourceSpan};
use super::value::Datum;
use crate::engine::scan::token::{quote, separator_len};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lexeme<'a> {
    /// A word in capitals, or punctuation.
    Symbol(&'a str),
    Name(&'a str),
    Constant(Datum),
    End,
}

pub struct Lexer<'a> {
    source: &'a [u8],
    at: usize,
}

const PUNCTUATION: [&str; 21] =
    ["<=", ">=", "==", "!=", "&&", "||", "<", ">", "=", "!", "+", "-", "*", "/", "%", "^", ",", "(", ")", "[", "]"];

impl<'a> Lexer<'a> {
    pub fn new(source: &'a [u8]) -> Self {
        Self { source, at: 0 }
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let rest = &self.source[self.at..];
        let len = rest.iter().take_while(|byte| wanted(byte)).count();
        self.at += len;
        &rest[..len]
    }

    pub fn next(&mut self) -> Result<(Lexeme<'a>, SourceSpan), ScriptError> {
        while let rest @ [first, ..] = &self.source[self.at..] {
            match separator_len(rest) {
                0 if *first == b'#' => drop(self.take_while(|&byte| byte != b'\n')),
                0 => break,
                len => self.at += len,
            }
        }
        let start = self.at as u32;
        let lexeme = self.lexeme();
        let at = SourceSpan { start, end: self.at as u32 };
        lexeme.map(|lexeme| (lexeme, at)).map_err(|cause| at.error(cause))
    }

    fn lexeme(&mut self) -> Result<Lexeme<'a>, String> {
        let ascii = |word: &'a [u8]| str::from_utf8(word).expect("it is ASCII");
        let rest = &self.source[self.at..];
        Ok(match rest {
            [] => Lexeme::End,
            [b'A'..=b'Z', ..] => Lexeme::Symbol(ascii(self.take_while(u8::is_ascii_uppercase))),
            [b'a'..=b'z', ..] => Lexeme::Name(ascii(self.take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9')))),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => Lexeme::Constant(self.number()?),
            [b'"', ..] => Lexeme::Constant(self.string()?[..].into()),
            [b'_', ..] => return Err("a variable's name has only small letters and digits".to_owned()),
            _ => {
                let symbol = PUNCTUATION.into_iter().find(|symbol| rest.starts_with(symbol.as_bytes()));
                let len =
                    || rest.utf8_chunks().next().and_then(|text| text.valid().chars().next()).map_or(1, char::len_utf8);
                let symbol = symbol.ok_or_else(|| format!("{} has no meaning in a script", quote(&rest[..len()])))?;
                self.at += symbol.len();
                Lexeme::Symbol(symbol)
            }
        })
    }

    /// Only a number with no point, exponent or leading zero is an integer.
    fn number(&mut self) -> Result<Datum, String> {
        let start = self.at;
        let mut numeral = Numeral { whole: self.take_while(u8::is_ascii_digit), ..Numeral::default() };
        if self.source.get(self.at) == Some(&b'.') {
            self.at += 1;
            numeral.decimals = self.take_while(u8::is_ascii_digit);
        }
        if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = self.source[self.at..] {
            let from = self.at + 1;
            self.at += 2;
            self.take_while(u8::is_ascii_digit);
            numeral.exponent = &self.source[from..self.at];
        }
        let is_float = self.at - start > numeral.whole.len() || matches!(numeral.whole, [b'0', _, ..]);
        Ok(numeral.value(is_float)?)
    }

    fn string(&mut self) -> Result<Vec<u8>, String> {
        let mut text = Vec::new();
        self.at += 1;
        loop {
            let (byte, len) = match self.source[self.at..] {
                [] => return Err("this string is never closed".to_owned()),
                [b'"', ..] => break,
                [b'\\', b'\n', ..] => (None, 2),
                [b'\\', b'n', ..] => (Some(b'\n'), 2),
                [b'\\', b't', ..] => (Some(b'\t'), 2),
                [b'\\', b'r', ..] => (Some(b'\r'), 2),
                [b'\\', b'b', ..] => (Some(8), 2),
                [b'\\', byte @ (b'"' | b'\\'), ..] => (Some(byte), 2),
                [b'\\', b'0'..=b'7', ..] => {
                    let digits =
                        self.source[self.at + 1..].iter().take(3).take_while(|byte| matches!(byte, b'0'..=b'7'));
                    let code = digits.clone().fold(0, |code, digit| 8 * code + u32::from(digit - b'0'));
                    let byte = u8::try_from(code).map_err(|_| format!("the escape \\{code:o} is above \\377"))?;
                    (Some(byte), 1 + digits.count())
                }
                [byte, ..] => (Some(byte), 1),
            };
            text.extend(byte);
            self.at += len;
        }
        self.at += 1;
        Ok(text)
    }
}
