//! Looking up a test's answer among the files of its folders, in any letter case.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::conventions::{TestName, letter_cases};
use crate::host::files::without_dots;
use crate::judge::inputs::InputFile;
use crate::judge::listing::{Listed, list_folder};

/// An index of files by name. Each folder is read once, when a name in it is first looked up.
#[derive(Debug, Default)]
pub struct Catalog {
    files: HashMap<Vec<u8>, Vec<InputFile>>,
    folders: HashSet<PathBuf>,
}

fn key(path: &Path) -> Vec<u8> {
    without_dots(TestName::new(path).path()).as_os_str().as_encoded_bytes().to_ascii_lowercase()
}

impl Catalog {
    /// Starts with all the files of some folders.
    pub fn of(listed: &[Listed]) -> Self {
        let mut catalog = Self::default();
        for Listed { file, .. } in listed {
            catalog.folders.extend(file.path().parent().map(without_dots));
            catalog.files.entry(key(file.path())).or_default().push(file.clone());
        }
        catalog
    }

    /// The files that go by any of `names`, each once.
    pub fn find(&mut self, names: &[PathBuf]) -> Vec<InputFile> {
        let mut found = Vec::new();
        let mut asked = Vec::new();
        for name in names {
            name.parent().into_iter().for_each(|folder| self.read(folder));
            let key = key(name);
            let Some(files) = self.files.get(&key).filter(|_| !asked.contains(&key)) else { continue };
            // `A.in` and `a.in` may each have an answer.
            let is_exact = |file: &&InputFile| without_dots(TestName::new(file.path()).path()) == without_dots(name);
            let any_is_exact = files.iter().any(|file| is_exact(&file));
            found.extend(files.iter().filter(|file| !any_is_exact || is_exact(file)).cloned());
            asked.push(key);
        }
        found
    }

    fn read(&mut self, folder: &Path) {
        if !self.folders.insert(without_dots(folder)) {
            return;
        }
        let folder = if folder == Path::new("") { Path::new(".") } else { folder };
        let name = folder.file_name().and_then(|name| name.to_str());
        let respelt = name.into_iter().flat_map(letter_cases).map(|name| folder.with_file_name(name));
        let Some(real) = std::iter::once(folder.to_owned()).chain(respelt).find(|folder| folder.is_dir()) else {
            return;
        };
        let is_new = real == folder || self.folders.insert(without_dots(&real));
        for Listed { file, .. } in is_new.then(|| list_folder(&real, 1)).into_iter().flatten() {
            // Where letter case plays no part, one folder has many names.
            let files = self.files.entry(key(file.path())).or_default();
            if !files.iter().any(|known| known.place() == file.place()) {
                files.push(file);
            }
        }
    }
}
