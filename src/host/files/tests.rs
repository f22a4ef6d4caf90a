//! Publishing, with each kind of draft. Only here does Linux get a named one.

use std::fs;
use std::io::Write;
use std::path::Path;

use super::publish::{publish_files, publish_folder};
use super::staging::{Draft, StagedFile, StagedFolder};

const WAYS: [&str; 2] = ["the system's", "named"];

fn stage(target: &Path, way: &str, text: &str) -> StagedFile {
    let (mut staged, _) = StagedFile::new(target).unwrap();
    if way == "named" {
        staged.draft = Draft::named(target.parent().unwrap()).unwrap();
    }
    staged.draft.file.write_all(text.as_bytes()).unwrap();
    staged
}

/// `name=text` of each file, and `name` of each folder.
fn contents(folder: &Path) -> Vec<String> {
    let describe = |entry: fs::DirEntry| {
        let text = fs::read_to_string(entry.path()).map(|text| format!("={text}"));
        entry.file_name().into_string().unwrap() + &text.unwrap_or_default()
    };
    let mut all: Vec<String> = folder.read_dir().unwrap().map(|entry| describe(entry.unwrap())).collect();
    all.sort();
    all
}

#[test]
fn all_files_appear_or_none() {
    for (way, last_fails) in WAYS.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        fs::write(path("grows"), "old").unwrap();
        fs::write(path("shrinks"), "old and long").unwrap();
        let staged = ["grows", "new", "shrinks", "z"].map(|name| stage(&path(name), way, "newer"));
        if last_fails {
            fs::create_dir(path("z")).unwrap();
        }
        let failed = publish_files(&staged).err().map(|(place, _)| place);
        drop(staged);
        let expected = match last_fails {
            true => vec!["grows=old", "shrinks=old and long", "z"],
            false => vec!["grows=newer", "new=newer", "shrinks=newer", "z=newer"],
        };
        assert_eq!(contents(folder.path()), expected, "{way}");
        assert_eq!(failed, last_fails.then_some(3));
    }
}

#[test]
fn a_folder_that_was_filled_meanwhile_keeps_what_it_has() {
    let folder = tempfile::tempdir().unwrap();
    let staged = StagedFolder::new(folder.path()).unwrap();
    ('a'..='z').for_each(|name| fs::write(staged.path.join(name.to_string()), "ours").unwrap());
    fs::write(folder.path().join("m"), "theirs").unwrap();
    assert!(publish_folder(&staged).is_err());
    drop(staged);
    assert_eq!(contents(folder.path()), ["m=theirs"]);
}
