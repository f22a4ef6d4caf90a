//! Running compilers and build scripts, and reading their complaints.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::template::Command;
use crate::host::process::{Bounds, End, Finished, Rights, Run};
use crate::host::{Outcome, last_line, lock, printable};

/// How sources are built, and with which rights they are built and run.
#[derive(Debug, Clone)]
pub struct Toolchain {
    pub rights: Rights,
    pub python: &'static str,
    /// What a compiler may use.
    pub bounds: Bounds,
    /// Whether the languages that have sanitizers are built with them.
    pub sanitizes: bool,
    /// Whether they are built as fork servers, which report their coverage.
    pub traces: bool,
    /// The value of `{memlim}`.
    pub memory_mib: u64,
    /// A folder in which C and C++ sources find a package's headers.
    pub headers: Option<PathBuf>,
}

fn run_tool(run: &Run, title: &str) -> Outcome<Finished> {
    run.run().map_err(|failure| unable!("{title}: {}", failure.message))
}

impl Toolchain {
    pub fn new(rights: Rights) -> Self {
        let (sanitizes, traces, headers) = Default::default();
        Self { rights, python: "python3", bounds: Bounds::COMPILER, sanitizes, traces, memory_mib: 2048, headers }
    }

    /// Runs a compiler or interpreter to see that it works, and returns its standard error. A version manager's shim
    /// exists even where its language is missing, and that must not count as a compile error.
    pub(super) fn ask_tool(&self, command: Vec<OsString>, title: &str) -> Outcome<String> {
        let tool = printable(&command[0]);
        let finished = run_tool(&Run::new(command, &self.rights), title)?;
        if finished.end != End::Exit(0) {
            let hint = finished.refusal_hint();
            return Err(unable!("{title} needs {tool}, which does not work here ({}){hint}", finished.end));
        }
        Ok(finished.stderr)
    }

    /// Finds the real interpreter. A version manager's shim would add a tenth of a second to each run.
    pub(super) fn find_python(&self, name: &'static str, title: &str) -> Outcome<String> {
        static FOUND: Mutex<BTreeMap<&str, String>> = Mutex::new(BTreeMap::new());
        let mut found = lock(&FOUND);
        if !found.contains_key(name) {
            let command = [name, "-c", "import sys; sys.stderr.write('\\n' + sys.executable)"];
            let said = self.ask_tool(command.map(OsString::from).into(), title)?;
            found.insert(name, said.lines().last().filter(|path| Path::new(path).is_file()).unwrap_or(name).to_owned());
        }
        Ok(found[name].clone())
    }

    /// Runs a compiler or a build script in the first of `folders`. It may write to all of them.
    pub(super) fn run_builder(&self, command: Command, folders: &[&Path], title: &str) -> Outcome {
        let Command { mut environment, words } = command;
        if let Some(headers) = &self.headers {
            let users = std::env::var_os("CPATH").map(|paths| Vec::from_iter(std::env::split_paths(&paths)));
            let paths = std::env::join_paths(users.iter().flatten().chain([headers]));
            environment.extend(paths.map(|paths| ("CPATH".into(), paths)));
        }
        let mut run = Run { bounds: self.bounds, environment, ..Run::new(words, &self.rights).within(folders[0]) };
        run.own_folders.extend(folders[1..].iter().map(Into::into));
        let finished = run_tool(&run, title)?;
        let names_error = |line: &&str| line.contains("error") || line.contains("undefined reference");
        let error = finished.stderr.lines().find(names_error).or(finished.exception.as_deref());
        // The folders in a compiler's message are mostly temporary ones.
        let error = error
            .map(|line| &line[line.split(':').next().and_then(|file| file.rfind('/')).map_or(0, |last| last + 1)..]);
        let cause = match &finished.end {
            End::Exit(0) => return Ok(()),
            End::Exit(_) => last_line(error.unwrap_or(&finished.stderr)) + &python_line(&finished.stderr),
            end => format!(" ({end})"),
        };
        Err(at_fault!("{title} does not compile{cause}{}", finished.refusal_hint()))
    }
}

/// Python gives the place of a syntax error apart from its message.
fn python_line(said: &str) -> String {
    let place = said.lines().rfind(|line| line.starts_with("  File \"")).and_then(|line| line.rsplit_once(", line "));
    place.and_then(|(_, line)| line.parse::<u64>().ok()).map(|line| format!(" (line {line})")).unwrap_or_default()
}
