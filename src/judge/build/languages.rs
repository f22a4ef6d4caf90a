//! The table of languages: `data/languages.yaml`, with the user's own file laid over it.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use glob::Pattern;
use regex_automata::hybrid::regex::Regex;
use regex_automata::util::syntax;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::template::Template;
use crate::games::game::assets;
use crate::host::{Failure, Outcome, parse_yaml, printable, read_text};

const FILE_VARIABLE: &str = "STONEMILL_LANGUAGES";

/// A row of the table. The keys are those of problemtools' `languages.yaml`, and a few more.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Language {
    /// Its name in the Kattis format and in the Contest API.
    #[serde(skip)]
    pub code: String,
    pub name: String,
    /// Of two languages that have as many of a program's files, the one with the higher priority wins.
    #[serde(default)]
    pub priority: i64,
    files: String,
    /// A pattern that the first line must match, in the files that `shebang_files` names or else in all.
    shebang: Option<String>,
    shebang_files: Option<String>,
    pub(super) compile: Option<Template>,
    /// Takes the place of `compile` under `--sanitize`.
    pub(super) sanitize: Option<Template>,
    /// The flag with which a C compiler reports edges and comparisons, for a fork server.
    pub trace: Option<String>,
    pub(super) run: Template,
    /// A command that succeeds if the compiler works.
    pub(super) version: Option<Template>,
    /// A pattern for the text by which a source has the compiler read another file of the user's. It is empty if there
    /// is no such text. With `None`, any source may do so.
    imports: Option<String>,
    /// DMOJ's names for it, the best first.
    #[serde(default)]
    pub dmoj: String,
    /// How slow a program is to start, as a rank. `stress` prefers a reference that starts quickly.
    #[serde(default)]
    pub startup: u8,
}

static TABLE: LazyLock<Outcome<Vec<Language>>> = LazyLock::new(read_table);

fn users_file() -> Option<PathBuf> {
    let usual =
        || dirs::config_dir().map(|folder| folder.join("stonemill/languages.yaml")).filter(|file| file.exists());
    std::env::var_os(FILE_VARIABLE).filter(|file| !file.is_empty()).map(PathBuf::from).or_else(usual)
}

fn read_table() -> Outcome<Vec<Language>> {
    type Rows = std::collections::BTreeMap<String, Option<Map<String, Value>>>;
    let mut rows: Rows = parse_yaml(assets::text("languages.yaml").as_bytes()).map_err(Failure::unable)?;
    let file = users_file();
    let title = file.as_ref().map(printable).unwrap_or_default();
    if let Some(file) = file {
        let own = parse_yaml::<Option<Rows>>(&read_text(&file, &title, 256 << 10)?);
        for (code, keys) in
            own.map_err(|error| unable!("{title}: {}", printable(error.to_string())))?.unwrap_or_default()
        {
            let row = rows.entry(code).or_default();
            // A language with no keys is taken out of the table.
            *row = keys.map(|keys| row.take().into_iter().flatten().chain(keys).collect());
        }
    }
    let rows = rows.into_iter().filter_map(|(code, keys)| Some((code, keys?)));
    let read = |(code, keys): (String, Map<String, Value>)| {
        let invalid = |cause: String| unable!("{title}: {}", printable(format!("{code}: {cause}")));
        let language: Language = serde_json::from_value(keys.into()).map_err(|error| invalid(error.to_string()))?;
        for (key, pattern) in [("shebang", &language.shebang), ("imports", &language.imports)] {
            if pattern.as_ref().is_some_and(|pattern| syntax::parse_with(pattern, &bytewise()).is_err()) {
                return Err(invalid(format!("{key} is not a regular expression")));
            }
        }
        Ok(Language { code: code.clone(), ..language })
    };
    let mut table = rows.map(read).collect::<Outcome<Vec<_>>>()?;
    table.sort_by_key(|language| language.priority);
    Ok(table)
}

fn bytewise() -> syntax::Config {
    syntax::Config::new().unicode(false).utf8(false)
}

fn is_found(pattern: &str, text: &[u8]) -> bool {
    let regex = Regex::builder().syntax(bytewise()).build(pattern);
    regex.is_ok_and(|regex| regex.is_match(&mut regex.create_cache(), text))
}

fn is_among(globs: &str, file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    globs.split_whitespace().any(|glob| Pattern::new(glob).is_ok_and(|glob| glob.matches(&name)))
}

impl Language {
    /// Fails if the user's table is malformed. No file is in any language then, so call this before asking.
    pub fn check_table() -> Outcome {
        TABLE.as_ref().map(drop).map_err(Failure::clone)
    }

    /// In rising order of priority.
    fn all() -> impl DoubleEndedIterator<Item = &'static Self> {
        TABLE.iter().flatten()
    }

    pub fn with_code(code: &str) -> Option<&'static Self> {
        Self::all().find(|language| language.code == code)
    }

    /// Going by the file's name alone.
    pub fn of(file: &Path) -> Option<&'static Self> {
        Self::all().rfind(|language| language.has(file, b""))
    }

    /// The language that has the most of `files`. Each is a name and a text.
    pub fn of_most<'a>(files: impl Iterator<Item = (&'a Path, &'a [u8])> + Clone) -> Option<&'static Self> {
        let count = |language: &Self| files.clone().filter(|(file, text)| language.has(file, text)).count();
        Self::all().filter(|language| count(language) > 0).max_by_key(|language| count(language))
    }

    /// Whether a file of this name can be a source in the language.
    pub fn may_have(&self, file: &Path) -> bool {
        is_among(&self.files, file)
    }

    fn has(&self, file: &Path, text: &[u8]) -> bool {
        let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let is_asked = self.shebang_files.as_ref().is_none_or(|globs| is_among(globs, file));
        let fits = |pattern: &String| !is_asked || !first_line.is_empty() && is_found(pattern, first_line);
        self.may_have(file) && self.shebang.as_ref().is_none_or(fits)
    }

    /// Whether what is built from this source depends on no other file of the user's, so that it can be cached.
    pub(super) fn stands_alone(&self, text: &[u8]) -> bool {
        let has_own_headers =
            ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"].iter().any(|name| std::env::var_os(name).is_some());
        self.imports.as_ref().is_some_and(|pattern| pattern.is_empty() || !has_own_headers && !is_found(pattern, text))
    }

    /// Whether its compiler or interpreter is on the `PATH`.
    pub fn is_installed(&self) -> bool {
        let tool = self.compile.as_ref().unwrap_or(&self.run).program();
        tool.starts_with('{') || find_on_path(tool.as_ref()).is_some()
    }
}

pub fn find_on_path(program: &Path) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).map(|folder| folder.join(program)).find(|file| file.is_file())
}
