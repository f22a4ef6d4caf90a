//! Turning source files into a command, with the options that judges use.

mod java;
mod languages;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub use self::languages::Language;
use super::scratch::ScratchFolder;
use crate::host::process::{Bounds, End, Finished, Rights, Run};
use crate::host::{Failure, Outcome, last_line, printable, reading, split_words};

/// How sources are built, and with which rights they are built and run.
#[derive(Debug, Clone)]
pub struct Toolchain {
    pub rights: Rights,
    pub python: &'static str,
    /// What a compiler may use.
    pub bounds: Bounds,
}

impl Toolchain {
    pub fn new(rights: Rights) -> Self {
        Self { rights, python: "python3", bounds: Bounds::COMPILER }
    }

    /// Runs a compiler or interpreter to see that it works, and returns its standard error. A version manager's shim
    /// exists even where its language is missing, and that must not count as a compile error.
    fn ask_tool(&self, command: Vec<OsString>, title: &str) -> Outcome<String> {
        let tool = printable(&command[0]);
        let finished = run_tool(&Run::new(command, &self.rights), title)?;
        if finished.end != End::Exit(0) {
            let hint = finished.refusal_hint();
            return Err(unable!("{title} needs {tool}, which does not work here ({}){hint}", finished.end));
        }
        Ok(finished.stderr)
    }

    /// Finds the real interpreter. A version manager's shim would add a tenth of a second to each run.
    fn find_python(&self, name: &str, title: &str) -> Outcome<String> {
        let said =
            self.ask_tool(words([&name, &"-c", &"import sys; sys.stderr.write('\\n' + sys.executable)"]), title)?;
        Ok(said.lines().last().filter(|path| Path::new(path).is_file()).unwrap_or(name).to_owned())
    }

    fn compile(&self, command: Vec<OsString>, version_flag: &str, folder: &Path, title: &str) -> Outcome {
        let version = words([&command[0], &version_flag]);
        self.run_builder(command, folder, title).or_else(|failure| self.ask_tool(version, title).and(Err(failure)))
    }

    fn run_builder(&self, command: Vec<OsString>, folder: &Path, title: &str) -> Outcome {
        let finished = run_tool(&Run { bounds: self.bounds, ..Run::new(command, &self.rights).within(folder) }, title)?;
        let error = finished.stderr.lines().find(|line| line.contains("error") || line.contains("undefined reference"));
        // The folders in a compiler's message are mostly temporary ones.
        let error = error
            .map(|line| &line[line.split(':').next().and_then(|file| file.rfind('/')).map_or(0, |last| last + 1)..]);
        let cause = match &finished.end {
            End::Exit(0) => return Ok(()),
            End::Exit(_) => last_line(error.unwrap_or(&finished.stderr)),
            end => format!(" ({end})"),
        };
        Err(at_fault!("{title} does not compile{cause}{}", finished.refusal_hint()))
    }
}

/// A program that is ready to run. What was built for it goes when this is dropped.
#[derive(Debug)]
pub struct Executable {
    pub command: Vec<OsString>,
    /// The command as it was given, if that names a source file.
    pub source: Option<Vec<OsString>>,
    pub rights: Rights,
    _built: Option<ScratchFolder>,
}

/// Changes a failure to exit code 2. A compile error has code 1, but in a checker or validator it means that the job
/// cannot be done.
pub fn as_unable(failure: Failure) -> Failure {
    Failure::unable(failure.message)
}

fn words<const N: usize>(words: [&dyn AsRef<OsStr>; N]) -> Vec<OsString> {
    words.iter().map(|word| word.as_ref().to_owned()).collect()
}

fn source(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

/// Finds the source that a program starts in. Each of `files` comes with its text.
fn main_file<'a>(files: &'a [(&'a Path, String)]) -> (&'a Path, &'a str) {
    let named =
        |stem: &str| files.iter().find(|(file, _)| file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem)));
    let has_main = |text: &str| ["void main", "fn main", "fun main", "__main__"].iter().any(|sign| text.contains(sign));
    let main =
        ["__main__", "main"].into_iter().find_map(named).or_else(|| files.iter().find(|(_, text)| has_main(text)));
    let (file, text) = main.unwrap_or(&files[0]);
    (file, text)
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// What a judge is to start: a class for Java and Kotlin, and otherwise a file. Each of `files` is a name and a text.
pub fn entry_point(files: &[(String, Vec<u8>)]) -> String {
    let texts = Vec::from_iter(files.iter().map(|(name, text)| (name.as_ref(), String::from_utf8_lossy(text).into())));
    let (file, text) = main_file(&texts);
    match file.extension().and_then(OsStr::to_str) {
        Some("java") => java::declared_main_class(text, &stem(file)),
        Some("kt") => {
            let mut class = stem(file).replace(|letter: char| !letter.is_alphanumeric(), "_");
            class.get_mut(..1).map(str::make_ascii_uppercase);
            java::qualified(&(class + "Kt"), text)
        }
        _ => file.to_string_lossy().into_owned(),
    }
}

impl Executable {
    fn ready(command: Vec<OsString>, toolchain: &Toolchain) -> Self {
        Self { command, source: None, rights: toolchain.rights.clone(), _built: None }
    }

    /// Makes `command` ready to run. If it starts with a source file that the system cannot run by itself, that is
    /// built.
    pub fn of_command(command: Vec<OsString>, toolchain: &Toolchain) -> Outcome<Self> {
        let file = Path::new(&command[0]);
        // With no folder in its name, it would be looked for on the PATH.
        let runs_itself = || file.components().count() > 1 && is_executable(file) && source(file).starts_with("#!");
        let Some(language) = Language::of(file).filter(|_| file.is_file() && !runs_itself()) else {
            return Ok(Self::ready(command, toolchain));
        };
        let absolute = std::path::absolute(file).map_err(reading(file))?;
        let mut built = Self::build(language, &[absolute], &printable(file), toolchain)?;
        built.command.extend_from_slice(&command[1..]);
        Ok(Self { source: Some(command), ..built })
    }

    /// Like [`Self::of_command`], for the value of `option`, which is split as a shell would. No message quotes the
    /// whole value, since it may hold a password.
    pub fn of_option(option: &str, command: &str, rights: &Rights) -> Outcome<Self> {
        let words = split_words(command).map_err(Failure::unable);
        let built = words.and_then(|words| Self::of_command(words, &Toolchain::new(rights.clone())));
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
        Run::new(self.command.iter().cloned().chain(arguments.into_iter().map(Into::into)).collect(), &self.rights)
    }

    /// `files` are the absolute paths of one program's sources. `title` is what messages call the program.
    pub fn build(language: &Language, files: &[PathBuf], title: &str, toolchain: &Toolchain) -> Outcome<Self> {
        let scratch = ScratchFolder::new()?;
        let folder = scratch.root();
        let texts = Vec::from_iter(files.iter().map(|file| (file.as_path(), source(file))));
        let (main, text) = main_file(&texts);
        let expand = |word: &str| -> Outcome<Vec<OsString>> {
            Ok(match word {
                "{sources}" => files.iter().map(OsString::from).collect(),
                "{main}" => words([&main]),
                "{folder}" => words([&folder]),
                "{binary}" => words([&folder.join("program")]),
                "{java-sources}" => {
                    // A public class must be in a file of its own name, which judges do not ask of a submission.
                    let name = java::public_class(text).map_or_else(|| stem(main), str::to_owned);
                    let renamed = folder.join(format!("{name}.java"));
                    std::fs::copy(main, &renamed).map_err(reading(title))?;
                    let others = files.iter().filter(|file| *file != main);
                    [&renamed].into_iter().chain(others).map(OsString::from).collect()
                }
                "{java-class}" => {
                    let class = java::compiled_main_class(folder, &stem(main));
                    words([&class.ok_or_else(|| at_fault!("{title} has no class with a main method"))?])
                }
                "{python}" => {
                    let is_old =
                        text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("python2"));
                    words([&toolchain.find_python(if is_old { "python2" } else { toolchain.python }, title)?])
                }
                _ => words([&word]),
            })
        };
        let command = |template: &str| Ok(template.split(' ').map(expand).collect::<Outcome<Vec<_>>>()?.concat());
        if let Some((template, version_flag)) = language.compile {
            toolchain.compile(command(template)?, version_flag, folder, title)?;
        }
        let ready = Self::ready(command(language.run)?, toolchain);
        Ok(Self { _built: Some(scratch), ..ready })
    }

    /// A folder with the Kattis format's scripts: `build`, if there is one, makes `run`.
    pub fn of_scripts(folder: &Path, title: &str, toolchain: &Toolchain) -> Outcome<Self> {
        // A zip may have lost the permission to execute.
        let start = |script: PathBuf| if is_executable(&script) { words([&script]) } else { words([&"sh", &script]) };
        if folder.join("build").is_file() {
            toolchain.run_builder(start(folder.join("build")), folder, title)?;
        }
        Ok(Self::ready(start(folder.join("run")), toolchain))
    }
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    nix::unistd::access(file, nix::unistd::AccessFlags::X_OK).is_ok()
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    false
}

fn run_tool(run: &Run, title: &str) -> Outcome<Finished> {
    run.run().map_err(|failure| unable!("{title}: {}", failure.message))
}
