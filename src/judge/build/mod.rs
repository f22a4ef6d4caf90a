//! Turning source files into a command, with the options that judges use.

mod builder;
mod java;
mod languages;
mod scripts;
mod sources;
mod template;
mod toolchain;

use std::ffi::OsString;
use std::path::Path;

use self::builder::Builder;
pub use self::languages::{Language, find_on_path};
pub use self::sources::{Sources, is_named_main, is_runnable};
use self::template::Command;
pub use self::toolchain::Toolchain;
use super::scratch::{ScratchFolder, read_whole};
use crate::games::game::assets;
use crate::host::files::is_executable;
use crate::host::process::{Rights, Run};
use crate::host::{Failure, Outcome, printable, reading, split_words};

/// A program that is ready to run. What was built for it goes when this is dropped.
#[derive(Debug)]
pub struct Executable {
    pub command: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
    /// The command as it was given, if that names a source file.
    pub source: Option<Vec<OsString>>,
    /// What it was built from. A command that names no source has no files.
    pub sources: Sources,
    /// Whether `sources` are the outputs for the tests, as a submit-answer problem takes them.
    pub is_answers: bool,
    pub is_sanitized: bool,
    pub rights: Rights,
    built: Option<ScratchFolder>,
}

/// Changes a failure to exit code 2. A compile error has code 1, but in a checker or validator it means that the job
/// cannot be done.
pub fn as_unable(failure: Failure) -> Failure {
    Failure::unable(failure.message)
}

/// The source that `file` holds, unless it is in no known language or the system can run it by itself.
pub fn source_at(file: &Path) -> Outcome<Option<Sources>> {
    if !file.is_file() || file.extension().is_none() {
        return Ok(None);
    }
    Language::check_table()?;
    let text = Language::of(file).map(|_| read_whole(file)).transpose()?;
    // With no folder in its name, it would be looked for on the PATH.
    let runs_itself = |text: &Vec<u8>| file.components().count() > 1 && is_executable(file) && is_runnable(text);
    let name = file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(text.filter(|text| !runs_itself(text)).map(|text| Sources::new([(name, text)].into(), None)))
}

impl Executable {
    fn ready(Command { words, environment }: Command, sources: Sources, toolchain: &Toolchain) -> Self {
        let is_sanitized = toolchain.sanitizes && sources.language.is_some_and(|language| language.sanitize.is_some());
        let rights = toolchain.rights.clone();
        Self {
            command: words,
            environment,
            source: None,
            sources,
            is_answers: false,
            is_sanitized,
            rights,
            built: None,
        }
    }

    /// Builds `sources` in a folder of their own. `title` is what messages call the program.
    pub fn build(sources: Sources, title: &str, toolchain: &Toolchain) -> Outcome<Self> {
        Self::build_from(sources, None, title, toolchain)
    }

    fn build_from(sources: Sources, in_place: Option<&Path>, title: &str, toolchain: &Toolchain) -> Outcome<Self> {
        let scratch = ScratchFolder::new()?;
        let command = Builder { sources: &sources, in_place, folder: scratch.root(), title, toolchain }.build()?;
        Ok(Self { built: Some(scratch), ..Self::ready(command, sources, toolchain) })
    }

    /// A submission that is no program, but a file of answers for each test. It prints the file that it is given.
    pub fn of_answers(answers: Sources, toolchain: &Toolchain) -> Self {
        let command = Command { words: vec!["cat".into(), "--".into()], ..Command::default() };
        Self { is_answers: true, ..Self::ready(command, answers, toolchain) }
    }

    /// Makes `command` ready to run. If it starts with a source file that the system cannot run by itself, that is
    /// built.
    pub fn of_command(command: Vec<OsString>, toolchain: &Toolchain) -> Outcome<Self> {
        let file = Path::new(&command[0]);
        let Some(sources) = source_at(file)? else {
            return Ok(Self::ready(Command { words: command, ..Command::default() }, Sources::default(), toolchain));
        };
        let absolute = std::path::absolute(file).map_err(reading(file))?;
        Ok(Self::build_from(sources, Some(&absolute), &printable(file), toolchain)?.given_as(command))
    }

    /// The same program, built as a [fork server](super::run::ForkServer) that reports its coverage.
    pub fn traced(&self, toolchain: &Toolchain) -> Option<Self> {
        self.sources.language.filter(|language| language.trace.is_some() && !self.is_sanitized)?;
        let toolchain = &Toolchain { traces: true, sanitizes: false, ..toolchain.clone() };
        let traced = match &self.source {
            Some(command) if self.sources.entry.is_none() => return Self::of_command(command.clone(), toolchain).ok(),
            _ => Self::build(self.sources.clone(), "", toolchain).ok()?,
        };
        Some(if let Some(command) = &self.source { traced.given_as(command.clone()) } else { traced })
    }

    /// If it is a Python program, its command with the driver of a fork server.
    pub fn driven(&self) -> Option<Vec<OsString>> {
        let is_python =
            |word: &OsString| Language::of(word.as_ref()).is_some_and(|language| language.code.starts_with("python"));
        let name = Path::new(&self.command[0]).file_name()?.to_string_lossy();
        let main = self
            .command
            .iter()
            .position(is_python)
            .filter(|_| name.starts_with("python") || name.starts_with("pypy"))?;
        let driver = ["-c", assets::text("fork_server/driver.py")].map(OsString::from);
        Some([&self.command[..main], &driver, &self.command[main..]].concat())
    }

    /// Records the `command` that named the program's source, and passes on its arguments.
    pub fn given_as(mut self, command: Vec<OsString>) -> Self {
        self.command.extend_from_slice(&command[1..]);
        Self { source: Some(command), ..self }
    }

    /// Like [`Self::of_command`], for the value of `option`, which is split as a shell would. No message quotes the
    /// whole value, since it may hold a password.
    pub fn of_option(option: &str, command: &str, toolchain: &Toolchain) -> Outcome<Self> {
        let built = split_words(command).map_err(Failure::unable).and_then(|words| Self::of_command(words, toolchain));
        built.map_err(|failure| unable!("{option}: {}", failure.message))
    }

    /// The command as the user gave it.
    pub fn given(&self) -> &[OsString] {
        self.source.as_ref().unwrap_or(&self.command)
    }

    /// The files that its command names, such as a binary or a script.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.given().iter().map(Path::new).filter(|word| word.is_file())
    }

    /// The file that is the whole program, as in `a.cpp` or `python3 -O a.py`. `None` if the program has arguments,
    /// which may change what it does.
    pub fn lone_file(&self) -> Option<&Path> {
        let (last, before) = self.given().split_last()?;
        // Only an interpreter may stand before it.
        let mut others = before.iter().skip(self.source.is_none().into());
        Some(Path::new(last)).filter(|last| last.is_file() && !others.any(|word| Path::new(word).is_file()))
    }

    /// A run of the program as a checker, validator or generator, with `arguments` after its own.
    pub fn with_arguments<S: Into<OsString>>(&self, arguments: impl IntoIterator<Item = S>) -> Run {
        let command = self.command.iter().cloned().chain(arguments.into_iter().map(Into::into)).collect();
        Run { environment: self.environment.clone(), ..Run::new(command, &self.rights) }
    }

    /// The folder that it was built in.
    pub fn folder(&self) -> Option<&Path> {
        self.built.as_ref().map(ScratchFolder::root)
    }
}
