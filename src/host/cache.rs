//! Built programs and generated tests, kept between runs under a hash of all that they were made from.
//!
//! An entry is a folder. It is made under another name and then renamed, so it is whole or absent. Each process that
//! uses the cache holds a shared lock, and the last to leave removes the entries that were used least recently.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::cleanup::Guard;
use super::failure::{Outcome, writing};
use super::files::{create_private_folders, remove, scratch_folder};
use super::lock;
use super::text::printable;

const SIZE_VARIABLE: &str = "STONEMILL_CACHE_SIZE";
const USUAL_SIZE: u64 = 4 << 30;
/// The file in an entry that holds the size of the others. An entry that a crash or a cleaner has damaged differs from it.
const SIZE_FILE: &str = ".stonemill-size";
/// This file exists if an entry was added since the cache was last trimmed.
const GROWN: &str = "grown";

/// A hash of all that an entry is made from.
#[derive(Debug, Clone)]
pub struct Key(Sha256);

impl Key {
    /// What is written to this gets its plain SHA-256.
    pub fn bare() -> Self {
        Self(Sha256::new())
    }

    pub fn new(kind: &str) -> Self {
        Self::bare().with(kind)
    }

    /// The length goes in too, so that `ab`, `c` differs from `a`, `bc`.
    #[must_use]
    pub fn with(self, part: impl AsRef<[u8]>) -> Self {
        Self(self.0.chain_update((part.as_ref().len() as u64).to_le_bytes()).chain_update(part))
    }

    #[must_use]
    pub fn with_all(self, parts: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        parts.into_iter().fold(Self::new("list"), Self::with).with(self.name())
    }

    pub fn name(&self) -> String {
        self.0.clone().finalize().iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

/// Hashes a text that is too long to hold.
impl Write for Key {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    most_bytes: u64,
    lock: File,
    /// A thread holds an entry's mutex while it makes that entry, so that the others wait for it.
    making: Mutex<HashMap<String, Arc<Mutex<()>>>>,
    /// Set if the user has no cache folder that can be written, and a temporary one stands in for it.
    _temporary: Option<Guard>,
}

fn size_of_entry(entry: &Path) -> u64 {
    let files = WalkDir::new(entry).into_iter().flatten().filter(|file| file.file_name() != SIZE_FILE);
    files.flat_map(|file| file.metadata()).filter(|file| file.is_file()).map(|file| file.len()).sum()
}

fn locked(folder: &Path) -> io::Result<File> {
    ["entries", "drafts"].iter().try_for_each(|name| create_private_folders(&folder.join(name)))?;
    let file = File::options().append(true).read(true).create(true).open(folder.join("lock"))?;
    file.lock_shared().map(|()| file)
}

impl Cache {
    /// The paths of its entries stay valid for as long as this is held.
    pub fn shared() -> Outcome<Arc<Self>> {
        static OPEN: Mutex<Weak<Cache>> = Mutex::new(Weak::new());
        let mut open = lock(&OPEN);
        let cache = open.upgrade().map_or_else(|| Self::open().map(Arc::new), Ok)?;
        *open = Arc::downgrade(&cache);
        Ok(cache)
    }

    fn open() -> Outcome<Self> {
        let parse = |text: std::ffi::OsString| {
            parse_size::parse_size(text.as_encoded_bytes())
                .map_err(|_| unable!("{SIZE_VARIABLE} must be a size such as 500M, found \"{}\"", printable(&text)))
        };
        let most_bytes = std::env::var_os(SIZE_VARIABLE).map_or(Ok(USUAL_SIZE), parse)?;
        let own = dirs::cache_dir().filter(|_| most_bytes > 0).map(|folder| folder.join("stonemill"));
        let making = Mutex::default();
        if let Some((lock, folder)) = own.and_then(|folder| Some((locked(&folder).ok()?, folder))) {
            return Ok(Self { folder, most_bytes, lock, making, _temporary: None });
        }
        let parent = std::env::temp_dir();
        let (folder, guard) = scratch_folder(&parent).map_err(writing(&parent))?;
        let lock = locked(&folder).map_err(writing(&folder))?;
        Ok(Self { folder, most_bytes, lock, making, _temporary: Some(guard) })
    }

    fn entry(&self, key: &Key) -> PathBuf {
        self.folder.join("entries").join(key.name())
    }

    /// The folder of an entry that exists and is whole.
    pub fn find(&self, key: &Key) -> Option<PathBuf> {
        let entry = self.entry(key);
        let stated = fs::read_to_string(entry.join(SIZE_FILE)).ok()?.parse::<u64>().ok()?;
        // Only the folder is touched, since another process may be watching the files for a change.
        let _ = File::open(&entry).and_then(|folder| folder.set_modified(SystemTime::now()));
        (stated == size_of_entry(&entry)).then_some(entry)
    }

    /// The folder of an entry. If there is none yet, `fill` is given an empty folder to make it in.
    pub fn find_or_make(&self, key: &Key, fill: impl FnOnce(&Path) -> Outcome) -> Outcome<PathBuf> {
        let turn = Arc::clone(lock(&self.making).entry(key.name()).or_default());
        let _turn = lock(&turn);
        if let Some(entry) = self.find(key) {
            return Ok(entry);
        }
        let failed = &writing(&self.folder);
        let (draft, _guard) = scratch_folder(&self.folder.join("drafts")).map_err(failed)?;
        fill(&draft)?;
        // A program that wrote in the draft may have left a link of this name.
        remove(&draft.join(SIZE_FILE));
        fs::write(draft.join(SIZE_FILE), size_of_entry(&draft).to_string()).map_err(failed)?;
        let entry = self.entry(key);
        // Another process may have made the same entry meanwhile, and that one may be in use.
        if fs::rename(&draft, &entry).is_err() && self.find(key).is_none() {
            remove(&entry);
            fs::rename(&draft, &entry).map_err(failed)?;
        }
        File::create(self.folder.join(GROWN)).map(|_| entry).map_err(failed)
    }

    fn trim(&self) -> io::Result<()> {
        self.lock.unlock()?;
        self.lock.try_lock()?;
        fs::remove_file(self.folder.join(GROWN))?;
        // No other process is at work, so any draft was left by one that was killed.
        fs::read_dir(self.folder.join("drafts"))?.flatten().for_each(|draft| remove(&draft.path()));
        let mut entries = Vec::from_iter(fs::read_dir(self.folder.join("entries"))?.flatten());
        entries.sort_by_cached_key(|entry| entry.metadata().and_then(|entry| entry.modified()).ok());
        let mut room = self.most_bytes;
        for entry in entries.iter().rev().map(fs::DirEntry::path) {
            // A small entry takes a few blocks of the disk too.
            match room.checked_sub(size_of_entry(&entry) + (8 << 10)) {
                Some(left) => room = left,
                None => remove(&entry),
            }
        }
        Ok(())
    }
}

impl Drop for Cache {
    /// If the cache is in use elsewhere, trimming is left to the last process that leaves it.
    fn drop(&mut self) {
        let _ = self.trim();
    }
}

/// Copies the files of an entry, or of a folder that is to become one. Anything else, such as a link, is an error.
pub fn copy_entry(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).min_depth(1) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).expect("it is within"));
        match entry.file_type() {
            _ if entry.file_name() == SIZE_FILE => {}
            kind if kind.is_dir() => fs::create_dir_all(target)?,
            kind if kind.is_file() => drop(fs::copy(entry.path(), target)?),
            _ => return Err(io::ErrorKind::Unsupported.into()),
        }
    }
    Ok(())
}
