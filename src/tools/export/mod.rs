//! Exporting a problem as a package that a judge can load.

mod archive;
mod contents;
mod draft;
mod kattis;
mod oj;
mod statement;

use std::ffi::OsStr;
use std::path::Path;

use self::archive::{Archive, Wrapper};
use self::draft::Draft;
pub use self::draft::{Format, Request};
use crate::host::{Monitor, Outcome, printable};
use crate::judge::package::{GameContents, short_name};

/// A package that has been written.
#[derive(Debug)]
pub struct Exported {
    pub tests: usize,
    /// A warning, if the judge may be unable to load the package.
    pub warning: Option<String>,
}

impl Request<'_> {
    /// Writes the package, whole or not at all.
    pub fn write(self, path: &Path, monitor: &dyn Monitor) -> Outcome<Exported> {
        let lacks = || self.problem.lacks("statement and tests to make a package of", "a built-in game as PROBLEM");
        let contents = GameContents::new(self.problem.game.as_ref().ok_or_else(lacks)?);
        let scored = matches!(self.format, Format::Kattis | Format::Dmoj);
        let subtasks = if scored { self.problem.subtasks() } else { Vec::new() };
        let mut limits = self.problem.limits;
        if self.format == Format::Bapc {
            // The 2025-09 format wants every accepted submission, Python's too, within half the limit.
            limits.time *= 2;
        }
        let mut package = Draft { request: self, contents, subtasks, limits, tests: Vec::new() };

        let is_zip = |extension: &OsStr| ["zip", "kpp"].iter().any(|zip| extension.eq_ignore_ascii_case(zip));
        let zipped = matches!(self.format, Format::Domjudge | Format::Flat) || path.extension().is_some_and(is_zip);
        let short_name = matches!(self.format, Format::Kattis | Format::Bapc).then(|| short_name(path, zipped));
        // The folder within a zip has the zip's name, unless that name could be unpacked to the wrong place.
        let root = short_name
            .as_deref()
            .map(|name| if name.starts_with('.') || name.contains(['\\', ':']) { &self.problem.name } else { name });
        let mut archive = Archive::create(path, if zipped { Wrapper::Zip { root } } else { Wrapper::Folder })?;
        contents::write_tests(&mut package, &mut archive, monitor)?;
        package.limits = self.given.over(package.limits);
        match self.format {
            Format::Kattis | Format::Bapc | Format::Domjudge => kattis::describe(&package, &mut archive)?,
            Format::Dmoj => oj::describe_for_dmoj(&package, &mut archive)?,
            Format::Oj | Format::Flat => oj::describe(&package, &mut archive)?,
        }
        contents::write_programs(&package, &mut archive)?;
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
        Ok(Exported { tests: package.tests.len(), warning })
    }
}
