//! Building one program in a folder of its own, or taking it from the cache.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::java;
use super::languages::{Language, find_on_path};
use super::sources::{Sources, capitalised, is_runnable, stem};
use super::template::{Command, Template};
use super::toolchain::Toolchain;
use crate::games::game::assets;
use crate::host::cache::{Cache, Key, copy_entry};
use crate::host::cleanup::uninterrupted;
use crate::host::files::make_executable;
use crate::host::{Outcome, reading, writing};
use crate::judge::scratch::ScratchFolder;

const DRIVER: &str = "fork_server/driver.c";

pub struct Builder<'a> {
    pub sources: &'a Sources,
    /// The user's own source is compiled where it is, so that it finds the files beside it. Other sources are written
    /// to `folder`.
    pub in_place: Option<&'a Path>,
    pub folder: &'a Path,
    /// What messages call the program.
    pub title: &'a str,
    pub toolchain: &'a Toolchain,
}

/// What tells one installation of a compiler from another.
fn identity(tool: &Path) -> String {
    let file = find_on_path(tool).and_then(|file| file.canonicalize().ok());
    let state = file.as_ref().and_then(|file| file.metadata().ok()).map(|file| (file.len(), file.modified().ok()));
    format!("{file:?} {state:?}")
}

impl Builder<'_> {
    /// Builds the program, and returns the command that runs it.
    pub fn build(&self) -> Outcome<Command> {
        if self.in_place.is_none() {
            self.fill_folder(|| self.sources.write_to(self.folder)).map_err(writing(self.folder))?;
        }
        self.sources.language.map_or_else(|| self.by_scripts(), |language| self.by_language(language))
    }

    /// A process that is started meanwhile would inherit a file that is open for writing, and that file could then not
    /// be executed. Supervisors are started under the same lock as this takes.
    fn fill_folder(&self, fill: impl FnOnce() -> std::io::Result<()>) -> std::io::Result<()> {
        uninterrupted(fill)
    }

    /// Has `build` fill the folder, unless the cache has what it made from the same `key`.
    fn cached(&self, key: Option<Key>, build: impl FnOnce() -> Outcome) -> Outcome {
        let Some(key) = key else { return build() };
        let cache = Cache::shared()?;
        if cache.find(&key).is_some_and(|entry| self.fill_folder(|| copy_entry(&entry, self.folder)).is_ok()) {
            return Ok(());
        }
        build()?;
        if self.can_be_moved() {
            // A program that cannot be kept is built again the next time.
            let _ = cache.find_or_make(&key, |entry| copy_entry(self.folder, entry).map_err(writing(entry)));
        }
        Ok(())
    }

    /// A build script may write the folder's own path into the scripts that it makes.
    fn can_be_moved(&self) -> bool {
        let files = WalkDir::new(self.folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let mut texts = files.flat_map(|file| std::fs::read_to_string(file.path()));
        !texts.any(|text| text.contains(&*self.folder.to_string_lossy()))
    }

    fn by_scripts(&self) -> Outcome<Command> {
        let start = |name: &str| {
            let script = self.folder.join(name);
            let text =
                std::fs::read(&script).map_err(|_| at_fault!("{}: its build script makes no `run`", self.title))?;
            make_executable(&script).map_err(writing(&script))?;
            let shell = (!is_runnable(&text)).then(|| "sh".into());
            Outcome::Ok(Command { environment: Vec::new(), words: shell.into_iter().chain([script.into()]).collect() })
        };
        if self.sources.files.contains_key("build") {
            let key = self.sources.key().with_all(["cc", "c++"].map(|tool| identity(tool.as_ref())));
            self.cached(Some(key), || self.toolchain.run_builder(start("build")?, &[self.folder], self.title))?;
        }
        start("run")
    }

    fn by_language(&self, language: &Language) -> Outcome<Command> {
        let Self { sources, toolchain, title, .. } = *self;
        let temporary = ScratchFolder::new()?;
        let expand = |template: &Template| template.expand(&|name| self.value_of(name, temporary.root()));
        let sanitized = language.sanitize.as_ref().filter(|_| toolchain.sanitizes);
        if let Some(template) = sanitized.or(language.compile.as_ref()) {
            let mut command = expand(&sources.with_standard(template))?;
            let trace = language.trace.as_ref().filter(|_| toolchain.traces);
            let is_closed =
                self.in_place.is_none() || language.stands_alone(&sources.files[0]) && toolchain.headers.is_none();
            let key = sources
                .key()
                .with(format!("{template:?} {}", self.in_place.is_some()))
                .with(identity(command.words[0].as_ref()));
            let key = trace.iter().fold(key, |key, flag| key.with(flag).with(assets::text(DRIVER)));
            self.cached(is_closed.then_some(key), || {
                if let Some(flag) = trace {
                    command.words.extend([flag.into(), self.driver(&command.words[0], &temporary)?.into()]);
                }
                toolchain.run_builder(command, &[self.folder, temporary.root()], title).or_else(|failure| {
                    let version = language.version.as_ref().map(expand).transpose()?;
                    version.map(|version| toolchain.ask_tool(version.words, title)).transpose().and(Err(failure))
                })
            })?;
        }
        let mut command = expand(&language.run)?;
        // Memory that is never freed is no mistake in a contest.
        command.environment.extend(sanitized.map(|_| ("ASAN_OPTIONS".into(), "detect_leaks=0".into())));
        Ok(command)
    }

    /// Compiles the driver of a fork server. That takes a step of its own, since the driver must not be traced itself.
    fn driver(&self, compiler: &OsString, temporary: &ScratchFolder) -> Outcome<PathBuf> {
        let source = temporary.put("driver.c", assets::text(DRIVER).as_bytes())?;
        let options = ["-x", "c", "-O2", "-c", "-o", "driver.o"].map(OsString::from);
        let words = [compiler.clone()].into_iter().chain(options).chain([source.into()]).collect();
        self.toolchain.run_builder(Command { words, ..Command::default() }, &[temporary.root()], self.title)?;
        Ok(temporary.path("driver.o"))
    }

    fn path_of(&self, file: &str) -> PathBuf {
        self.in_place.map_or_else(|| self.folder.join(file), Path::to_owned)
    }

    fn value_of(&self, placeholder: &str, temporary: &Path) -> Outcome<Vec<OsString>> {
        let Self { sources, folder, toolchain, title, .. } = *self;
        let main = sources.main_file();
        let value: OsString = match placeholder {
            "files" => {
                return sources.compiled.iter().map(|file| Ok(self.for_compiler(file, temporary)?.into())).collect();
            }
            "mainfile" => self.path_of(main).into(),
            "path" => folder.into(),
            "temporary" => temporary.into(),
            "binary" => folder.join("program").into(),
            "mainclass" if main.ends_with(".java") && sources.stated_class().is_none() => {
                let class = java::compiled_main_class(folder, stem(main));
                class.ok_or_else(|| at_fault!("{title} has no class with a main method"))?.into()
            }
            "mainclass" if main.ends_with(".kt") || sources.stated_class().is_some() => sources.entry_point().into(),
            "mainclass" => stem(main).into(),
            "Mainclass" => capitalised(stem(main)).into(),
            "memlim" => toolchain.memory_mib.to_string().into(),
            "python2" => toolchain.find_python("python2", title)?.into(),
            _ => toolchain.find_python(toolchain.python, title)?.into(),
        };
        Ok(vec![value])
    }

    /// A public class of Java must be in a file of its own name, which judges do not ask of a submission.
    fn for_compiler(&self, file: &str, temporary: &Path) -> Outcome<PathBuf> {
        let text = if file.ends_with(".java") { self.sources.text(file) } else { String::new() };
        let Some(class) = java::public_class(&text).filter(|class| *class != stem(file)) else {
            return Ok(self.path_of(file));
        };
        let renamed = temporary.join(format!("{class}.java"));
        std::fs::copy(self.path_of(file), &renamed).map(|_| renamed).map_err(reading(self.title))
    }
}
