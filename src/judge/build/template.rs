//! A command of the table of languages, with placeholders such as `{binary}`. No shell is involved in running it.

use std::ffi::OsString;

use serde::Deserialize;

use crate::host::Outcome;

const PLACEHOLDERS: [&str; 10] =
    ["path", "files", "binary", "mainfile", "mainclass", "Mainclass", "memlim", "temporary", "python", "python2"];

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct Template {
    /// The `NAME=value` words that stand before the program.
    variables: Vec<(String, String)>,
    pub words: Vec<String>,
}

/// A template with its placeholders replaced.
#[derive(Debug, Default)]
pub struct Command {
    pub environment: Vec<(OsString, OsString)>,
    pub words: Vec<OsString>,
}

/// Splits a word at its first placeholder, into the text before it, its name and the text after it.
fn split(word: &str) -> Option<(&str, &str, &str)> {
    word.match_indices('{').find_map(|(start, _)| {
        let (name, after) = word[start + 1..].split_once('}')?;
        (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric()))
            .then(|| (&word[..start], name, after))
    })
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let mut words = shlex::split(&text).ok_or("a command has a quote that is not closed")?;
        for word in &words {
            let mut parts = std::iter::successors(split(word), |(_, _, after)| split(after));
            if let Some((_, name, _)) = parts.find(|(_, name, _)| !PLACEHOLDERS.contains(name)) {
                return Err(format!("{{{name}}} is none of the placeholders {}", PLACEHOLDERS.join(", ")));
            }
        }
        let program = words.iter().position(|word| !word.contains('=')).ok_or("a command names no program")?;
        let pair = |word: String| word.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned()));
        Ok(Self { variables: words.drain(..program).filter_map(pair).collect(), words })
    }
}

/// Gives the words that a placeholder stands for. Only `{files}` may stand for several.
pub type Values<'a> = &'a dyn Fn(&str) -> Outcome<Vec<OsString>>;

fn expand(word: &str, value_of: Values<'_>) -> Outcome<Vec<OsString>> {
    let Some((before, name, after)) = split(word) else { return Ok(vec![word.into()]) };
    let ends = expand(after, value_of)?;
    let join = |value: &OsString, end: &OsString| OsString::from_iter([before.as_ref(), &**value, &**end]);
    Ok(value_of(name)?.iter().flat_map(|value| ends.iter().map(move |end| join(value, end))).collect())
}

impl Template {
    pub fn program(&self) -> &str {
        &self.words[0]
    }

    pub fn expand(&self, value_of: Values<'_>) -> Outcome<Command> {
        let mut command = Command::default();
        for (name, value) in &self.variables {
            command.environment.push((name.into(), expand(value, value_of)?.join(" ".as_ref())));
        }
        for word in &self.words {
            command.words.extend(expand(word, value_of)?);
        }
        Ok(command)
    }
}
