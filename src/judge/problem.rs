//! What a command's PROBLEM argument stands for.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::build::Toolchain;
use super::input_format::InputFormat;
use super::limits::{GivenLimits, RunLimits};
use super::package::{Activity, ExpectedSubmissions, GameContents, Package, Subtask, TestSetup, subtasks};
use crate::engine::Cutter;
use crate::games::game::Game;
use crate::games::games;
use crate::host::process::Rights;
use crate::host::{Failure, Outcome, printable};
use crate::script::{Outline, SCRIPT_EXTENSION, Script};

/// The problem of no known format. Its tests can only be run and compared.
const ANY: &str = "any";
const NEEDS_FORMAT: &str = "a built-in game, a .ctd script or a package as PROBLEM";

/// All that the tools know of a problem. A tool asks for the parts that it needs, and a missing part ends the
/// command with exit code 2.
#[derive(Debug)]
pub struct Problem {
    /// What messages and reports call the problem.
    pub name: String,
    pub limits: RunLimits,
    /// A built-in game, which has a solver.
    pub game: Option<Game>,
    /// The script that was named. A package has its own, among its input validators.
    script: Option<Script>,
    script_file: Option<PathBuf>,
    package: Option<Package>,
    /// For a package that has no script.
    guess: OnceLock<Guess>,
}

/// Scripts that were inferred from a package's tests. They make and cut tests, but never call one legal.
#[derive(Debug)]
struct Guess {
    script: Script,
    /// The same layout, with words of any letters.
    outline: Script,
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|end| own.eq_ignore_ascii_case(end)))
}

impl Problem {
    /// Each name that PROBLEM can be, and what it stands for.
    pub fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
        games().map(|game| (game.name, game.source)).chain([(ANY, "No known format: only run and check")])
    }

    pub fn is_built_in(word: &Path) -> bool {
        Self::built_in().any(|(name, _)| word.as_os_str().eq_ignore_ascii_case(name))
    }

    /// False for a word that is neither a name nor a path, and so is most likely a misspelt name.
    pub fn may_be_named(word: &Path) -> bool {
        Self::is_built_in(word)
            || word.exists()
            || word.components().count() > 1
            || has_extension(word, &["zip", "kpp", SCRIPT_EXTENSION])
    }

    /// A problem of no known format.
    pub fn any() -> Self {
        let name = ANY.to_owned();
        let (game, script, script_file, package, guess) = Default::default();
        Self { name, limits: RunLimits::DEFAULT, game, script, script_file, package, guess }
    }

    pub fn of_script(script: Script) -> Self {
        Self { name: script.syntax.title.clone(), script: Some(script), ..Self::any() }
    }

    /// A built-in name wins over a path. A package's programs get `rights`.
    pub fn open(path: &Path, rights: &Rights) -> Outcome<Self> {
        if let Some(game) = games().find(|game| path.as_os_str().eq_ignore_ascii_case(game.name)) {
            Ok(Self { name: game.name.to_owned(), limits: RunLimits::of_game(&game), game: Some(game), ..Self::any() })
        } else if path.as_os_str().eq_ignore_ascii_case(ANY) {
            Ok(Self::any())
        } else if let [first, ..] = &Package::all_in(path)[..] {
            let remedy = format!(
                "only `validate`, `run` and `loadtest` take a contest: name one package, such as {}",
                printable(first)
            );
            Err(unable!("{} is a folder of packages, and {remedy}", printable(path)))
        } else if path.is_dir() || has_extension(path, &["zip", "kpp"]) {
            let package = Package::open(path, rights)?;
            let name = package.tree.name.clone();
            Ok(Self { name, limits: package.run_limits()?, package: Some(package), ..Self::any() })
        } else if has_extension(path, &[SCRIPT_EXTENSION]) {
            Ok(Self { script_file: Some(path.to_owned()), ..Self::of_script(Script::open(path)?) })
        } else {
            let cause = if path.exists() { "it is not a PROBLEM" } else { "there is no such folder" };
            let choices = "a game, a .ctd script, a package's folder or zip, or `any`";
            Err(unable!("{}: {cause}: expected {choices}", printable(path)))
        }
    }

    /// What a judge calls the problem, unless told otherwise.
    pub fn short_name(&self) -> String {
        self.package.as_ref().map_or_else(|| self.name.clone(), |package| package.tree.short_name())
    }

    /// The files that describe the problem, apart from its tests. No command may write over these.
    pub fn files(&self) -> Vec<PathBuf> {
        self.package.iter().flat_map(|package| package.tree.files()).chain(self.script_file.clone()).collect()
    }

    /// The package, unless it is one for DMOJ or oj. Of those, only the programs and limits are read.
    pub fn package(&self) -> Option<&Package> {
        self.package.as_ref().filter(|package| package.has_tests)
    }

    /// Has a package's submissions built with sanitizers.
    pub fn sanitize(&mut self) {
        self.package.iter_mut().for_each(|package| package.sanitizes = true);
    }

    pub fn script_file(&self) -> Option<&Path> {
        self.script_file.as_deref()
    }

    /// The error for a command that needs a `part` which the problem does not have.
    pub fn lacks(&self, part: &str, remedy: &str) -> Failure {
        unable!("{} has no {part}: that needs {remedy}", self.name)
    }

    pub fn solver(&self) -> Outcome<&Game> {
        let remedy = "a built-in game as PROBLEM (`run -o DIR -- COMMAND` makes answers with a solution)";
        self.game.as_ref().ok_or_else(|| self.lacks("solver", remedy))
    }

    /// The game, or else each script.
    pub fn formats(&self) -> impl Iterator<Item = InputFormat<'_>> {
        let of_package = self.package.iter().flat_map(|package| &package.jury.inputs.scripts).map(|(_, script)| script);
        self.game.iter().map(InputFormat::Game).chain(self.script.iter().chain(of_package).map(InputFormat::Script))
    }

    fn lacks_format(&self, part: &str) -> Failure {
        match self.package() {
            Some(_) => unable!("{} has no .ctd script among its input validators", self.name),
            None => self.lacks(part, NEEDS_FORMAT),
        }
    }

    /// A test must pass all of these, and the package's validators that are programs.
    pub fn validators(&self) -> Outcome<Vec<InputFormat<'_>>> {
        match (Vec::from_iter(self.formats()), self.package()) {
            (formats, _) if !formats.is_empty() => Ok(formats),
            (formats, Some(package)) if !package.jury.inputs.programs.is_empty() => Ok(formats),
            (_, Some(_)) => Err(unable!("{} has no input validator in a known language", self.name)),
            (_, None) => Err(self.lacks("validator", NEEDS_FORMAT)),
        }
    }

    pub fn guess(&self, script: Script, outline: Script) {
        self.guess.get_or_init(|| Guess { script, outline });
    }

    /// The script that was inferred, if one was.
    pub fn guessed(&self) -> Option<InputFormat<'_>> {
        self.guess.get().map(|guess| InputFormat::Script(&guess.script))
    }

    pub fn generator(&self) -> Outcome<InputFormat<'_>> {
        self.formats().next().or(self.guessed()).ok_or_else(|| self.lacks_format("generator"))
    }

    /// Marks the counts, lists and values of a test. `None` if its format is not known, or if it does not follow that.
    pub fn outline(&self, text: &[u8]) -> Option<Outline> {
        self.guess.get().map_or_else(|| self.formats().next()?.outline(text), |guess| guess.outline.outline(text))
    }

    pub fn cutter(&self) -> Outcome<&dyn Cutter> {
        let cutter = self.formats().chain(self.guessed()).map(InputFormat::cutter).reduce(Outcome::or);
        cutter.unwrap_or_else(|| Err(self.lacks_format("known cases")))
    }

    /// In rising order. A problem that is only passed or failed has none.
    pub fn subtasks(&self) -> Vec<Subtask> {
        self.game.as_ref().map(|game| subtasks(&game.limits)).unwrap_or_default()
    }

    /// What the package holds that bears on `activity`, and is not understood or not read. There is a line for each.
    pub fn gaps(&self, activity: Activity) -> Outcome<Vec<String>> {
        self.package().map_or(Ok(Vec::new()), |package| package.gaps(activity))
    }

    /// How a checker, a generator or a reference that the user gives is built.
    pub fn toolchain(&self, rights: &Rights) -> Toolchain {
        self.package().map_or_else(|| Toolchain::new(rights.clone()), Package::toolchain)
    }

    /// What a solution gets on `test`, beside its input.
    pub fn setup(&self, test: &Path) -> Outcome<TestSetup> {
        self.package().map_or_else(|| Ok(TestSetup::default()), |package| package.setup_at(&package.test_name(test)))
    }

    /// The programs to try a judge with, when it has the `given` limits in place of the problem's.
    pub fn expected_submissions(&self, given: GivenLimits) -> Outcome<ExpectedSubmissions> {
        match (&self.game, &self.package) {
            (Some(game), _) => GameContents::expected_by_default(game, given),
            (_, Some(package)) => package.expected_submissions(given.over(self.limits)),
            _ => Err(self.lacks("submissions", "a built-in game or a package as PROBLEM")),
        }
    }
}
