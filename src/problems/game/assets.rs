//! The `data` folder, inside the binary.

use include_dir::{Dir, include_dir};

use super::Game;
use crate::problems::definition::Submission;

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

/// The text of a file that the build is known to hold.
pub fn text(path: &str) -> &'static str {
    DATA.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_else(|| panic!("data/{path} is missing"))
}

/// A file of one problem.
pub fn of(game: &Game, path: &str) -> &'static str {
    text(&format!("{}/{path}", game.name))
}

/// A problem's submissions, in the order of their paths.
pub fn submissions(game: &Game) -> Vec<Submission> {
    let verdicts = DATA.get_dir(format!("{}/submissions", game.name)).into_iter().flat_map(Dir::dirs);
    let mut found: Vec<_> = verdicts
        .flat_map(Dir::files)
        .filter_map(|file| {
            let (verdict, name) = (file.path().parent()?.file_name()?, file.path().file_name()?);
            let path = format!("{}/{}", verdict.display(), name.display());
            Some(Submission { path, source: file.contents_utf8()?.to_owned() })
        })
        .collect();
    found.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    found
}
