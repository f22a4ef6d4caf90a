//! The shape that `docs/architecture.md` describes, read off the source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;

/// From the bottom. Floors of one height do not use each other.
const FLOORS: [(&str, u8); 7] =
    [("host", 0), ("engine", 1), ("games", 2), ("script", 2), ("judge", 3), ("tools", 4), ("cli", 5)];

type Module = Vec<String>;

/// The code of each file under `folder`, by its module. Comments and tests are left out.
fn sources(folder: &Path, module: &Module) -> BTreeMap<Module, String> {
    let mut all = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if name == "mod" { module.clone() } else { [module, std::slice::from_ref(&name)].concat() };
        if name == "tests" || module.is_empty() && path.is_file() {
            continue;
        } else if path.is_dir() {
            all.extend(sources(&path, &own));
        } else {
            let text = std::fs::read_to_string(&path).unwrap();
            let code =
                text.split("\nmod tests {").next().unwrap().lines().filter(|line| !line.trim_start().starts_with("//"));
            all.insert(own, Vec::from_iter(code).join("\n"));
        }
    }
    all
}

/// Each path in `code` that starts with `crate`, `super` or `self`, spelt out from the crate's root.
fn paths(module: &Module, code: &str) -> Vec<Module> {
    let start = Regex::new(r"(?-u:\b)(crate|super|self)::").unwrap();
    let token = Regex::new(r"[A-Za-z_0-9]+|::|[^ \n]").unwrap();
    let mut all = Vec::new();
    for found in start.find_iter(code).filter(|found| !code[..found.start()].ends_with(':')) {
        let mut path = module.clone();
        let mut groups = Vec::new();
        let mut is_name_next = true;
        for word in token.find_iter(&code[found.start()..]).map(|word| word.as_str()) {
            match word {
                "::" => {}
                "{" if is_name_next => groups.push(path.len()),
                "," | "}" if !groups.is_empty() => {
                    all.extend((!is_name_next).then(|| path.clone()));
                    path.truncate(groups[groups.len() - 1]);
                    groups.truncate(groups.len() - usize::from(word == "}"));
                }
                _ if !is_name_next && groups.is_empty() => break,
                _ if !is_name_next => {}
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                name => path.push(name.to_owned()),
            }
            is_name_next = matches!(word, "::" | "{" | ",");
            if word == "}" {
                is_name_next = true;
                if groups.is_empty() {
                    break;
                }
            }
        }
        all.extend((!is_name_next).then_some(path));
    }
    all
}

/// The file that defines `path`, with each re-export followed to its source.
fn defining_file(files: &BTreeMap<Module, Vec<Module>>, path: &[String]) -> Option<Module> {
    let len = (1..=path.len()).rev().find(|&len| files.contains_key(&path[..len]))?;
    let file = &path[..len];
    let source =
        files[file].iter().find(|used| used.last() == path.get(len) && used[..] != path[..used.len().min(path.len())]);
    source.and_then(|source| defining_file(files, source)).or(Some(file.to_vec()))
}

fn imports() -> BTreeMap<Module, Vec<Module>> {
    let files = sources("src".as_ref(), &Module::new());
    files.iter().map(|(module, code)| (module.clone(), paths(module, code))).collect()
}

#[test]
fn a_floor_uses_only_those_below_it_and_nothing_through_the_root() {
    let height = |path: &Module| FLOORS.iter().find(|floor| floor.0 == path[0]).map(|floor| floor.1);
    let imports = imports();
    assert!(imports.values().flatten().count() > 1000, "the imports were not read");
    for (file, used) in imports {
        for path in used.iter().filter(|path| path[0] != file[0]) {
            assert!(height(path).is_some() && height(path) < height(&file), "{file:?} uses {path:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let imports = imports();
    let sources = sources("src".as_ref(), &Module::new());
    let re_export = Regex::new(r"pub(\([a-z: ]+\))? use [^;]*;").unwrap();
    let mut uses = BTreeMap::from_iter(sources.iter().map(|(file, code)| {
        let paths = paths(file, &re_export.replace_all(code, ""));
        let used = paths.into_iter().filter_map(|path| defining_file(&imports, &path));
        (file, BTreeSet::from_iter(used.filter(|used| used != file)))
    }));
    // A file that uses none of those that are left, or that none of them uses, is in no circle.
    while let Some(&file) = uses.keys().find(|&file| {
        !uses[file].iter().any(|used| uses.contains_key(used)) || !uses.values().any(|used| used.contains(*file))
    }) {
        uses.remove(file);
    }
    assert!(uses.is_empty(), "these are in a circle: {:?}", uses.keys());
}

#[test]
fn no_tool_asks_which_game_it_has() {
    for (file, used) in imports().iter().filter(|(file, _)| ["judge", "tools", "cli"].contains(&&file[0][..])) {
        let names = ["ankgame", "puppygm", "seqnim", "Layout"];
        // `infer` has a `Layout` of its own.
        let below = used.iter().filter(|path| path[0] != "tools");
        assert!(!below.flatten().any(|name| names.contains(&&name[..])), "{file:?}");
    }
}

#[test]
fn tests_run_with_the_thresholds_that_are_shipped() {
    for (file, code) in sources("src".as_ref(), &Module::new()) {
        assert!(!code.contains("cfg!(test)"), "{file:?}");
    }
}
