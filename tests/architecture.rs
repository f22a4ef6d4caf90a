//! The shape that `docs/architecture.md` describes, read off the source.

use std::path::{Path, PathBuf};

use regex::Regex;

/// From the top.
const LAYERS: [&str; 5] = ["cli", "tools", "problems", "engine", "host"];

/// Each file under `folder`, and its text without comments.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        (path, text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"))
    };
    paths.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![read(path)] }).collect()
}

#[test]
fn a_layer_uses_only_those_below_it() {
    let mut entries: Vec<_> = Path::new("src").read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    entries.retain(|name| !LAYERS.iter().chain(&["lib.rs", "main.rs"]).any(|known| name == known));
    assert!(entries.is_empty(), "in no layer: {entries:?}");

    let paths = Regex::new(r"crate::(\{[^}]*\}|[A-Za-z_]+)").unwrap();
    // The names at the crate's root are the engine's, but for one.
    let layer_of =
        |name: &str| LAYERS.iter().position(|&layer| layer == name).unwrap_or(if name == "Player" { 2 } else { 3 });
    for (own, layer) in LAYERS.into_iter().enumerate() {
        for (path, text) in sources(&Path::new("src").join(layer)) {
            for used in paths.captures_iter(&text) {
                let names = used[1].split(['{', '}', ',']).map(str::trim).filter(|name| !name.is_empty());
                let highest = names.map(|name| layer_of(name.split("::").next().unwrap())).min().unwrap();
                assert!(highest >= own, "{} uses {}", path.display(), &used[0]);
            }
        }
    }
}

#[test]
fn no_tool_asks_which_problem_it_has() {
    let a_game = Regex::new("problems::(ankgame|puppygm|seqnim|game)|Layout").unwrap();
    for (path, text) in ["src/cli", "src/tools"].into_iter().flat_map(|folder| sources(folder.as_ref())) {
        assert!(!a_game.is_match(&text), "{}", path.display());
    }
}
