//! The files of one program, held in memory, and what kind of program they make.

use std::fs;
use std::io;
use std::path::Path;

use indexmap::IndexMap;

use super::java;
use super::languages::Language;
use super::template::Template;
use crate::host::cache::Key;
use crate::host::files::make_executable;

#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// Each file's text, by its path within the program.
    pub files: IndexMap<String, Vec<u8>>,
    /// With `None`, the program is built by its scripts, or is in no known language.
    pub language: Option<&'static Language>,
    /// The files that the compiler is given. The others are headers or data.
    pub compiled: Vec<String>,
    /// The file or the class that the program starts in, if that is stated.
    pub entry: Option<String>,
    /// The compiler's flag for the version of the language, if that is stated.
    pub standard: Option<String>,
}

/// Whether a file is meant to be executed. A zip may have lost the permission that says so.
pub fn is_runnable(text: &[u8]) -> bool {
    text.starts_with(b"#!") || text.starts_with(b"\x7fELF")
}

pub(super) fn stem(file: &str) -> &str {
    Path::new(file).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// Whether a file has the name that a program starts in by default.
pub fn is_named_main(file: &str) -> bool {
    ["__main__", "main"].iter().any(|name| stem(file).eq_ignore_ascii_case(name))
}

impl Sources {
    /// Without a `language`, it is the one that has the most files.
    pub fn new(files: IndexMap<String, Vec<u8>>, language: Option<&'static Language>) -> Self {
        let texts = files.iter().map(|(name, text)| (Path::new(name), &text[..]));
        let language = language.or_else(|| Language::of_most(texts));
        let is_source = |name: &&String| language.is_some_and(|language| language.may_have(name.as_ref()));
        let mut compiled = Vec::from_iter(files.keys().filter(is_source).cloned());
        // A language that is stated holds whatever the files are called.
        if compiled.is_empty() && language.is_some() {
            compiled.extend(files.keys().cloned());
        }
        Self { files, language, compiled, entry: None, standard: None }
    }

    /// Whether it is a folder with the Kattis format's scripts: `build`, if there is one, makes `run`.
    pub fn has_scripts(&self) -> bool {
        self.language.is_none() && ["build", "run"].iter().any(|script| self.files.contains_key(*script))
    }

    pub fn bytes(&self) -> u64 {
        self.files.values().map(|text| text.len() as u64).sum()
    }

    pub fn text(&self, file: &str) -> String {
        String::from_utf8_lossy(self.files.get(file).map_or(&[][..], |text| text)).into_owned()
    }

    /// The source that the program starts in.
    pub fn main_file(&self) -> &str {
        let find = |fits: &dyn Fn(&str) -> bool| self.compiled.iter().map(String::as_str).find(|file| fits(file));
        let signs = ["void main", "fn main", "fun main", "func main", "__main__"];
        let stated = self.entry.as_deref().filter(|entry| self.files.contains_key(*entry));
        stated
            .or_else(|| find(&|file| stem(file) == "__main__"))
            .or_else(|| find(&is_named_main))
            .or_else(|| find(&|file| signs.iter().any(|sign| self.text(file).contains(sign))))
            .or_else(|| find(&|_| true))
            .or(self.files.keys().next().map(String::as_str))
            .unwrap_or_default()
    }

    /// The class that `entry` names, if it names no file.
    pub(super) fn stated_class(&self) -> Option<&str> {
        self.entry.as_deref().filter(|entry| !self.files.contains_key(*entry))
    }

    /// What a judge is to start: a class for Java and Kotlin, and otherwise a file.
    pub fn entry_point(&self) -> String {
        let file = self.main_file();
        match (self.stated_class(), Path::new(file).extension().and_then(|end| end.to_str())) {
            (Some(class), _) => class.to_owned(),
            (_, Some("java")) => java::declared_main_class(&self.text(file), stem(file)),
            (_, Some("kt")) => java::qualified(&(capitalised(stem(file)) + "Kt"), &self.text(file)),
            _ => file.to_owned(),
        }
    }

    /// `template`, with the stated version of the language in place of its own.
    pub(super) fn with_standard(&self, template: &Template) -> Template {
        let mut template = template.clone();
        let flag = template.words.iter_mut().find(|word| word.starts_with("-std="));
        flag.zip(self.standard.as_ref()).into_iter().for_each(|(flag, standard)| flag.clone_from(standard));
        template
    }

    /// A hash of all that decides what the program does.
    pub fn key(&self) -> Key {
        let settings = [self.language.map(|language| &language.code), self.entry.as_ref(), self.standard.as_ref()];
        let key = Key::new("sources").with_all(self.files.keys()).with_all(self.files.values());
        key.with_all(&self.compiled).with_all(settings.map(|setting| setting.map_or("", String::as_str)))
    }

    /// Writes the files into an empty folder.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        for (name, text) in &self.files {
            let path = folder.join(name);
            if name.contains('/') {
                fs::create_dir_all(path.with_file_name(""))?;
            }
            fs::write(&path, text)?;
            if is_runnable(text) {
                make_executable(&path)?;
            }
        }
        Ok(())
    }
}

/// The name that Kotlin gives the class of a file, without its `Kt`.
pub(super) fn capitalised(stem: &str) -> String {
    let mut class = stem.replace(|letter: char| !letter.is_alphanumeric(), "_");
    class.get_mut(..1).map(str::make_ascii_uppercase);
    if class.starts_with(|letter: char| letter.is_ascii_digit()) { format!("_{class}") } else { class }
}
