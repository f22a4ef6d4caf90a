//! The `data` folder, inside the binary.

use include_dir::{Dir, include_dir};

use super::Game;

static DATA: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/data");

/// The text of a file that the build is known to hold.
pub fn text(path: &str) -> &'static str {
    DATA.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_else(|| panic!("data/{path} is missing"))
}

/// A file of one problem.
pub fn of(game: &Game, path: &str) -> &'static str {
    text(&format!("{}/{path}", game.name))
}

/// A problem's submissions in order: each one's name, such as `accepted/fast.cpp`, and its source.
pub fn submissions(game: &Game) -> Vec<(String, &'static str)> {
    let verdicts = DATA.get_dir(format!("{}/submissions", game.name)).into_iter().flat_map(Dir::dirs);
    let mut found = Vec::from_iter(verdicts.flat_map(Dir::files).filter_map(|file| {
        let verdict = file.path().parent()?.file_name()?;
        Some((format!("{}/{}", verdict.display(), file.path().file_name()?.display()), file.contents_utf8()?))
    }));
    found.sort_unstable();
    found
}

/// The game's input format and limits, in the Checktestdata language.
pub fn script(game: &Game) -> &'static str {
    of(game, &format!("{}.ctd", game.name))
}
