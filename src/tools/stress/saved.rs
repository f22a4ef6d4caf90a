//! The files that a stress test leaves.

use std::fs;
use std::path::{Path, PathBuf};

use super::judge::Trial;
use crate::host::{Outcome, Sink, printable, writing};

/// The input, the expected output, the actual one, a generator's own test, and a test that the jury is at fault on.
pub const NAMES: [&str; 5] = ["failure.in", "failure.ans", "failure.out", "failure.unshrunk", "jury.in"];

#[derive(Debug)]
pub struct Saved {
    pub input: PathBuf,
    /// There is none if the reference was too slow.
    pub expected: Option<PathBuf>,
    pub actual: PathBuf,
    /// The generator's own test, if it was shrunk.
    pub unshrunk: Option<PathBuf>,
}

/// Makes the `wanted` folder, or else a new temporary one, which is kept.
fn folder(wanted: Option<&Path>) -> Outcome<PathBuf> {
    let folder = match wanted {
        Some(folder) => fs::create_dir_all(folder).map(|()| folder.to_owned()),
        None => tempfile::Builder::new().prefix("stonemill-failure-").tempdir().map(tempfile::TempDir::keep),
    };
    folder.map_err(writing(wanted.map_or_else(std::env::temp_dir, Path::to_owned)))
}

pub fn save(wanted: Option<&Path>, trial: &Trial, unshrunk: Option<&[u8]>) -> Outcome<Saved> {
    let folder = folder(wanted)?;
    let [input, expected, actual, original, _] = NAMES;
    let files = [
        (input, Some(&trial.input[..])),
        (expected, trial.expected.as_deref()),
        (actual, Some(&trial.output[..])),
        (original, unshrunk),
    ]
    .map(|(name, text)| (folder.join(name), text));
    let sinks = files.iter().filter_map(|(path, text)| text.map(|text| Sink::holding(Some(path), text)));
    Sink::commit_all(sinks.collect::<Outcome<Vec<_>>>()?)?;
    // A file left from an earlier failure would be taken for part of this one.
    for (path, _) in files.iter().filter(|(path, text)| text.is_none() && path.is_file()) {
        fs::remove_file(path).map_err(writing(path))?;
    }
    let [input, expected, actual, unshrunk] = files.map(|(path, text)| text.map(|_| path));
    Ok(Saved { input: input.unwrap_or_default(), expected, actual: actual.unwrap_or_default(), unshrunk })
}

/// Saves a test that the generator or the reference is at fault on. Returns its path, for a message.
pub fn save_for_jury(wanted: Option<&Path>, input: &[u8]) -> Outcome<String> {
    let [.., name] = NAMES;
    let path = folder(wanted)?.join(name);
    Sink::put(Some(&path), input).map(|()| printable(path))
}
