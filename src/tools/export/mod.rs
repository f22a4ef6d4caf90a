//! Exporting a problem as a package that a judge can load.

mod archive;
mod contents;
mod convert;
mod draft;
mod kattis;
mod oj;
mod script;
mod statement;

use std::ffi::OsStr;
use std::path::Path;

use self::archive::{Archive, Wrapper};
use self::draft::Draft;
pub use self::draft::{Exported, Format, Request};
pub use self::script::ScriptProblem;
use crate::games::game::Game;
use crate::host::{Monitor, Outcome, printable};
use crate::judge::package::{GameContents, short_name};

impl Request<'_> {
    /// Writes the package, whole or not at all.
    pub fn write(self, path: &Path, monitor: &dyn Monitor) -> Outcome<Exported> {
        if self.problem.game.is_none() && self.problem.package().is_none() {
            return Err(self
                .problem
                .lacks("tests to make a package of", "a game, a package, or a .ctd script with --reference"));
        } else if self.problem.game.is_none() && self.load.is_some() {
            return Err(unable!("--load and --test-size are only for a built-in game"));
        }
        let is_zip = |extension: &OsStr| ["zip", "kpp"].iter().any(|zip| extension.eq_ignore_ascii_case(zip));
        let zipped = matches!(self.format, Format::Domjudge | Format::Flat) || path.extension().is_some_and(is_zip);
        let short_name = matches!(self.format, Format::Kattis | Format::Bapc).then(|| short_name(path, zipped));
        // The folder within a zip has the zip's name, unless that name could be unpacked to the wrong place.
        let usual = self.problem.game.as_ref().map_or("problem", |game| game.name);
        let root = short_name
            .as_deref()
            .map(|name| if name.starts_with('.') || name.contains(['\\', ':']) { usual } else { name });
        let mut archive = Archive::create(path, if zipped { Wrapper::Zip { root } } else { Wrapper::Folder })?;
        let mut exported = match &self.problem.game {
            Some(game) => self.write_game(game, &mut archive, monitor)?,
            None => convert::write(self, &mut archive, monitor)?,
        };
        let sizes = archive.finish()?;
        let warning = match short_name {
            Some(name) if !name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit()) => {
                Some(format!(
                    "this format's tools want a name of only lower-case letters and digits, which \"{}\" is not",
                    printable(name)
                ))
            }
            _ if self.format == Format::Domjudge => kattis::domjudge_warning(sizes),
            _ => None,
        };
        exported.warnings.extend(warning);
        Ok(exported)
    }

    fn write_game(self, game: &Game, archive: &mut Archive, monitor: &dyn Monitor) -> Outcome<Exported> {
        let subtasks = if self.format.has_scores() { self.problem.subtasks() } else { Vec::new() };
        let mut limits = self.problem.limits;
        if self.format == Format::Bapc {
            // The 2025-09 format wants every accepted submission, Python's too, within half the limit.
            limits.time *= 2;
        }
        let mut package =
            Draft { request: self, contents: GameContents::new(game), subtasks, limits, tests: Vec::new() };
        contents::write_tests(&mut package, archive, monitor)?;
        package.limits = self.given.over(package.limits);
        match self.format {
            Format::Kattis | Format::Bapc | Format::Domjudge => kattis::describe(&package, archive)?,
            Format::Dmoj => oj::describe_for_dmoj(&package, archive)?,
            Format::Oj | Format::Flat => oj::describe(&package, archive)?,
        }
        contents::write_programs(&package, archive)?;
        Ok(Exported { tests: package.tests.len(), warnings: Vec::new() })
    }
}
