//! Turning source files into a command, with the options that judges use.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::cleanup::Guard;
use super::failure::{Failure, Outcome};
use super::files::scratch_folder;
use super::process::{End, Finished, Run};
use super::text::{last_line, printable, shell_words, split_words};

const PUBLIC_CLASS: [&str; 2] = ["public class ", "public final class "];
const BUILD_TIME: Duration = Duration::from_secs(120);

/// Judges take a program that mixes languages to be in the first of them, in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    Cpp,
    C,
    Python,
    Java,
    Rust,
}

impl Language {
    pub fn of(file: &Path) -> Option<Self> {
        Some(match file.extension()?.to_str()? {
            "c" => Self::C,
            "cc" | "cpp" | "cxx" | "c++" | "C" => Self::Cpp,
            "java" => Self::Java,
            "py" | "py3" => Self::Python,
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    /// As the Kattis format has it.
    pub fn code(self) -> &'static str {
        match self {
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::Java => "java",
            Self::Python => "python3",
            Self::Rust => "rust",
        }
    }
}

/// A program that is ready to run. What was built for it goes when this is dropped.
#[derive(Debug)]
pub struct Executable {
    pub command: Vec<OsString>,
    /// The command as it was given, if that names a source file.
    pub source: Option<Vec<OsString>>,
    _built: Option<Guard>,
}

/// The source is at fault if the code is 1. Whoever needs the program for a verdict is unable to go on.
pub fn as_obstacle(failure: Failure) -> Failure {
    Failure::unable(failure.message)
}

fn words<const N: usize>(words: [&dyn AsRef<OsStr>; N]) -> Vec<OsString> {
    words.iter().map(|word| word.as_ref().to_owned()).collect()
}

fn source(file: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(file).unwrap_or_default()).into_owned()
}

/// The word after `before`, at the start of a line.
fn declared<'a>(text: &'a str, before: &[&str]) -> Option<&'a str> {
    let rest = text.lines().find_map(|line| before.iter().find_map(|before| line.strip_prefix(before)))?;
    rest.trim_start().split(|letter: char| !letter.is_alphanumeric() && !"_$.".contains(letter)).next()
}

/// Of a program's sources, each with its text, the one that it starts in.
fn main_file<'a>(files: &'a [(&'a Path, String)]) -> (&'a Path, &'a str) {
    let named =
        |stem: &str| files.iter().find(|(file, _)| file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem)));
    let has_main = |text: &str| ["void main", "fn main", "fun main", "__main__"].iter().any(|sign| text.contains(sign));
    let main =
        ["__main__", "main"].into_iter().find_map(named).or_else(|| files.iter().find(|(_, text)| has_main(text)));
    let (file, text) = main.unwrap_or(&files[0]);
    (file, text)
}

/// The full name of the Java class that has `main`.
fn main_class(file: &Path, text: &str) -> String {
    let before_main = text.split("void main").next().unwrap_or_default();
    let last_class = before_main
        .lines()
        .rev()
        .find_map(|line| declared(line, &["class ", "final class "]).or(declared(line, &PUBLIC_CLASS)));
    let class =
        last_class.or(declared(text, &PUBLIC_CLASS)).or(file.file_stem().and_then(OsStr::to_str)).unwrap_or("Main");
    qualified(class, text)
}

/// With the package that its source names, if any.
fn qualified(class: &str, text: &str) -> String {
    declared(text, &["package "]).map_or(class.to_owned(), |package| format!("{package}.{class}"))
}

/// What a judge is to start: a class for Java and Kotlin, and otherwise a file. Each of `files` is a name and a text.
pub fn entry_point(files: &[(String, Vec<u8>)]) -> String {
    let texts = Vec::from_iter(files.iter().map(|(name, text)| (name.as_ref(), String::from_utf8_lossy(text).into())));
    let (file, text) = main_file(&texts);
    match file.extension().and_then(OsStr::to_str) {
        Some("java") => main_class(file, text),
        Some("kt") => {
            let mut class = file
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .replace(|letter: char| !letter.is_alphanumeric(), "_");
            class.get_mut(..1).map(str::make_ascii_uppercase);
            qualified(&(class + "Kt"), text)
        }
        _ => file.to_string_lossy().into_owned(),
    }
}

impl Executable {
    /// `command` itself, unless it starts with a source file that the system cannot run.
    pub fn of_command(command: Vec<OsString>) -> Outcome<Self> {
        let file = Path::new(&command[0]);
        // With no folder in its name, it would be looked for on the PATH.
        let runs_itself = || file.components().count() > 1 && is_executable(file) && source(file).starts_with("#!");
        let Some(language) = Language::of(file).filter(|_| file.is_file() && !runs_itself()) else {
            return Ok(Self { command, source: None, _built: None });
        };
        let absolute = std::path::absolute(file).map_err(|error| Failure::reading(printable(file), error))?;
        let mut built = Self::build(language, &[absolute], &printable(file), "python3")?;
        built.command.extend_from_slice(&command[1..]);
        Ok(Self { source: Some(command), ..built })
    }

    /// The same of an option's value, which is split as a shell would.
    pub fn of_line(command: &str) -> Result<Self, String> {
        Self::of_command(split_words(command)?).map_err(|failure| failure.message)
    }

    /// The command as the user gave it.
    pub fn given(&self) -> &[OsString] {
        self.source.as_ref().unwrap_or(&self.command)
    }

    pub fn line(&self) -> String {
        shell_words(self.given())
    }

    /// `files` are the absolute paths of one program's sources. `title` is what messages call it.
    pub fn build(language: Language, files: &[PathBuf], title: &str, python: &str) -> Outcome<Self> {
        let temporary = std::env::temp_dir();
        let made = scratch_folder(&temporary).and_then(|(folder, guard)| Ok((std::path::absolute(folder)?, guard)));
        let (folder, guard) = made.map_err(|error| Failure::writing(printable(&temporary), error))?;
        let texts = Vec::from_iter(files.iter().map(|file| (file.as_path(), source(file))));
        let ((main, text), binary) = (main_file(&texts), folder.join("program"));
        let sources = files.iter().map(OsString::from);

        let (compile, command) = match language {
            Language::C | Language::Cpp => {
                let [compiler, standard] =
                    if language == Language::C { ["gcc", "-std=gnu17"] } else { ["g++", "-std=gnu++20"] };
                let start = words([&compiler, &"-O2", &standard, &"-w", &"-fmax-errors=1", &"-o", &binary]);
                (start.into_iter().chain(sources).chain(words([&"-lm", &"-pthread"])).collect(), words([&binary]))
            }
            Language::Rust => {
                let options = "rustc -C opt-level=3 --edition 2021 --crate-name program --cap-lints allow --error-format short -o";
                (options.split(' ').map(OsString::from).chain(words([&binary, &main])).collect(), words([&binary]))
            }
            Language::Java => {
                let (public, class) = (declared(text, &PUBLIC_CLASS), main_class(main, text));
                // A public class must be in a file of its name, which judges do not ask of a submission.
                let renamed = public.map_or(main.into(), |public| folder.join(format!("{public}.java")));
                public
                    .map(|_| std::fs::copy(main, &renamed))
                    .transpose()
                    .map_err(|error| Failure::reading(title, error))?;
                let start =
                    words([&"javac", &"-encoding", &"UTF-8", &"-nowarn", &"-Xmaxerrs", &"1", &"-d", &folder, &renamed]);
                let run = words([
                    &"java",
                    &"-Dfile.encoding=UTF-8",
                    &"-XX:+UseSerialGC",
                    &"-Xss64m",
                    &"-cp",
                    &folder,
                    &class,
                ]);
                (start.into_iter().chain(sources.filter(|file| file != main)).collect(), run)
            }
            Language::Python => {
                let is_old = text.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("python2"));
                (Vec::new(), words([&find_python(if is_old { "python2" } else { python }, title)?, &"-B", &main]))
            }
        };
        if let Some(compiler) = compile.first().cloned() {
            let version = words([&compiler, &if compiler == "javac" { "-version" } else { "--version" }]);
            run_builder(compile, &folder, title).or_else(|failure| ask_tool(version, title).and(Err(failure)))?;
        }
        Ok(Self { command, source: None, _built: Some(guard) })
    }

    /// A folder with the Kattis format's scripts: `build`, if there is one, makes `run`.
    pub fn of_scripts(folder: &Path, title: &str) -> Outcome<Self> {
        // A zip may have lost the permission to execute.
        let start = |script: PathBuf| if is_executable(&script) { words([&script]) } else { words([&"sh", &script]) };
        if folder.join("build").is_file() {
            run_builder(start(folder.join("build")), folder, title)?;
        }
        Ok(Self { command: start(folder.join("run")), source: None, _built: None })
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

fn run_tool(command: Vec<OsString>, folder: Option<&Path>, title: &str) -> Outcome<Finished> {
    let run = Run { folder: folder.map(Into::into), kill_after: BUILD_TIME, ..Run::new(command, "/dev/null".as_ref()) };
    run.run().map_err(|failure| Failure::unable(format!("{title}: {}", failure.message)))
}

/// A version manager's stand-in is found even where its language is missing, and that is not the source's fault.
/// Gives the tool's standard error.
fn ask_tool(command: Vec<OsString>, title: &str) -> Outcome<String> {
    let tool = printable(&command[0]);
    match run_tool(command, None, title)? {
        Finished { end: End::Exit(0), stderr, .. } => Ok(stderr),
        Finished { end, .. } => Err(Failure::unable(format!("{title} needs {tool}, which does not work here ({end})"))),
    }
}

/// The interpreter itself. A stand-in would add a tenth of a second to each run.
fn find_python(name: &str, title: &str) -> Outcome<String> {
    let said = ask_tool(words([&name, &"-c", &"import sys; sys.stderr.write('\\n' + sys.executable)"]), title)?;
    Ok(said.lines().last().filter(|path| Path::new(path).is_file()).unwrap_or(name).to_owned())
}

fn run_builder(command: Vec<OsString>, folder: &Path, title: &str) -> Outcome {
    let finished = run_tool(command, Some(folder), title)?;
    let error = finished.stderr.lines().find(|line| line.contains("error") || line.contains("undefined reference"));
    // The folders in a compiler's message are mostly temporary ones.
    let error =
        error.map(|line| &line[line.split(':').next().and_then(|file| file.rfind('/')).map_or(0, |last| last + 1)..]);
    match finished.end {
        End::Exit(0) => Ok(()),
        End::Exit(_) => {
            Err(Failure::at_fault(format!("{title} does not compile{}", last_line(error.unwrap_or(&finished.stderr)))))
        }
        end => Err(Failure::at_fault(format!("{title} does not compile ({end})"))),
    }
}
