//! Solutions that read and write files with fixed names, as on USACO, in place of the standard streams.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use crate::host::files::is_regular;
use crate::host::process::{End, Finished, Run};
use crate::host::{Outcome, printable, reading, writing};
use crate::judge::package::Package;

#[derive(Debug, Clone, Default)]
pub struct NamedFiles {
    pub input: Option<OsString>,
    pub output: Option<OsString>,
    /// Whether the standard streams will do as well. A reference may be written either way.
    pub are_optional: bool,
}

/// Rewrites the words of a command that name existing files, so that it works in another folder.
pub(super) fn make_paths_absolute(command: &mut [OsString], named: &NamedFiles) -> Outcome {
    let is_named = |word: &OsString| [&named.input, &named.output].iter().any(|name| name.as_ref() == Some(word));
    for (place, word) in command.iter_mut().enumerate() {
        let path = Path::new(word);
        let is_on_the_path = place == 0 && path.components().count() == 1;
        if !is_on_the_path && !is_named(word) && path.exists() {
            *word = std::path::absolute(path).map_err(reading(path))?.into();
        }
    }
    Ok(())
}

impl NamedFiles {
    pub fn of(package: &Package) -> Self {
        Self {
            input: package.metadata.input_file.clone(),
            output: package.metadata.output_file.clone(),
            are_optional: false,
        }
    }

    pub fn any(&self) -> bool {
        self.input.is_some() || self.output.is_some()
    }

    pub fn optional(&self) -> Self {
        Self { are_optional: true, ..self.clone() }
    }

    /// Sets up `run` to use the named files in its own `folder`.
    pub(super) fn prepare(&self, run: &mut Run, folder: &Path) -> Outcome {
        if let Some(copy) = self.input.as_ref().map(|name| folder.join(name)) {
            // A link would not do, since C++'s `fstream` opens a file for writing too.
            let copied = File::open(&run.input).and_then(|mut test| io::copy(&mut test, &mut File::create_new(&copy)?));
            let len = copied.map_err(writing(&copy))?;
            run.bounds.files = run.bounds.files.saturating_add(len);
            if !self.are_optional {
                run.input = "/dev/null".into();
            }
        }
        Ok(())
    }

    /// Takes the file that the program wrote as its output. If the file is missing, returns its name.
    pub(super) fn collect(&self, run: &Run, folder: &Path, finished: &mut Finished) -> Outcome<Option<String>> {
        let (Some(name), Some(output)) = (&self.output, &run.output) else { return Ok(None) };
        let written = folder.join(name);
        let failed = writing(output);
        // A link could lead to the answer.
        if !is_regular(&written) {
            let emptied = (!self.are_optional).then(|| fs::write(output, b"").map(|()| printable(name)));
            return emptied.transpose().map_err(failed);
        }
        let mut written = File::open(&written).map_err(reading(name))?;
        let copied =
            File::create(output).and_then(|mut copy| io::copy(&mut (&mut written).take(run.bounds.output), &mut copy));
        if copied.and_then(|_| written.read(&mut [0])).map_err(failed)? > 0 && finished.end != End::KilledForMemory {
            finished.end = End::KilledForOutput;
        }
        Ok(None)
    }
}
