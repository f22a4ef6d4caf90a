//! A problem that is a script in the Checktestdata language, which describes its input.

mod bindings;
mod cases;
mod columns;
mod generate;
mod language;
mod machine;
mod outline;
mod outliner;
pub mod shapes;
#[cfg(any(test, fuzzing))]
pub mod tests;
mod validate;

use std::io::Write;
use std::path::Path;
use std::sync::OnceLock;

use self::cases::ScriptCutter;
pub use self::generate::TestDraft;
use self::language::Syntax;
pub use self::outline::{Dimension, Item, ItemKind, List, ListExtent, Outline, Rounds, TextSpan};
use crate::engine::output::with_one_input;
use crate::engine::{Cutter, Engine, Error, GeneratorOptions, Input, Strictness, Summary};
use crate::host::{Failure, Outcome, printable, read_text};

pub const SCRIPT_EXTENSION: &str = "ctd";
const LONGEST_SCRIPT: usize = 256 << 10;

/// A script in the Checktestdata language, which describes a problem's input.
///
/// ```
/// use stonemill::{Engine, Error, GeneratorOptions, Input, Script};
///
/// let script = Script::new("list.ctd", b"INT(1, 1000, n) NEWLINE REP(n, SPACE) INT(0, 99) END NEWLINE")?;
/// let mut engine = Engine::new();
///
/// let mut test = Vec::new();
/// script.generate(&engine, "max", GeneratorOptions::seeded(7), &mut test)?;
/// assert!(test.starts_with(b"1000\n99 99 "));
/// assert_eq!(script.validate(&mut engine, Input::bytes(&test))?.bytes, test.len() as u64);
///
/// let Err(Error::Malformed(fault)) = script.validate(&mut engine, Input::bytes(b"2\n5 100\n")) else {
///     panic!("100 is out of bounds")
/// };
/// assert_eq!((fault.position.line, fault.position.column), (2, 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Script {
    pub(crate) syntax: Syntax,

    cutter: OnceLock<Result<ScriptCutter, &'static str>>,
}

impl Script {
    /// Reads a script from a file.
    pub fn open(path: &Path) -> Outcome<Self> {
        let title = printable(path);
        Self::new(&title, &read_text(path, &title, LONGEST_SCRIPT)?)
    }

    /// Parses a script. `title` is what messages call it.
    pub fn new(title: &str, source: &[u8]) -> Outcome<Self> {
        if source.len() > LONGEST_SCRIPT {
            return Err(unable!("{title}: a script may have at most {} KiB", LONGEST_SCRIPT >> 10));
        }
        Ok(Self { syntax: language::parse(title, source).map_err(Failure::unable)?, cutter: OnceLock::new() })
    }

    /// Checks that `input` has the script's exact layout and keeps its limits. An illegal test ends in
    /// [`Error::Malformed`], with the first fault in it.
    pub fn validate(&self, engine: &mut Engine, input: Input<'_>) -> Result<Summary, Error> {
        with_one_input(input, &mut std::io::sink(), |inputs, destination| {
            self.syntax.validate_all(engine, inputs, Strictness::CONTEST, destination)
        })
    }

    /// Writes a legal test, the same that `stonemill gen` writes. `profile` is `uniform`, `small`, `min`, `max` or `edges`.
    pub fn generate(
        &self,
        engine: &Engine,
        profile: &str,
        options: GeneratorOptions<'_>,
        mut writer: impl Write + Send,
    ) -> Result<(), Failure> {
        self.syntax.plan(Some(profile), options)?.write(engine.pool(), &mut writer).map_err(Failure::unable)
    }

    pub(crate) fn cutter(&self) -> Outcome<&dyn Cutter> {
        let cutter = self.cutter.get_or_init(|| ScriptCutter::new(&self.syntax)).as_ref().map(|cutter| cutter as _);
        cutter.map_err(|cause| unable!("{} is not a count and then that many cases: {cause}", self.syntax.title))
    }

    /// Marks the counts, lists and values of a test. `None` if `text` does not follow the script.
    pub(crate) fn outline(&self, text: &[u8]) -> Option<Outline> {
        outliner::outline(&self.syntax, text)
    }
}
