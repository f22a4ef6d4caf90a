//! Files and folders that are made under a temporary name, and then renamed or removed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::system::make_private;
use crate::host::cleanup::Guard;

/// A file or folder beside its target, which it replaces in one step. Dropped, it is removed.
#[derive(Debug)]
pub struct Staged {
    pub path: PathBuf,
    target: PathBuf,
    guard: Guard,
}

impl Staged {
    pub fn file(target: &Path) -> io::Result<(Self, File)> {
        let (staged, file) = Self::new(target, |path| File::create_new(path))?;
        if let Ok(old) = target.metadata() {
            // A rename would get past the old file's write protection.
            File::options().write(true).open(target)?;
            file.set_permissions(old.permissions())?;
        }
        Ok((staged, file))
    }

    pub fn folder(target: &Path) -> io::Result<Self> {
        Ok(Self::new(target, |path| fs::create_dir(path))?.0)
    }

    fn new<T>(target: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        let parent = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let ((made, path), guard) = Guard::begin(|| {
            let made = tempfile::Builder::new().prefix(".stonemill-").disable_cleanup(true).make_in(parent, create)?;
            let path = made.path().to_owned();
            Ok(((made.into_parts().0, path.clone()), move || remove(&path)))
        })?;
        Ok((Self { path, target: target.to_owned(), guard }, made))
    }

    /// Gives each its target's name. No signal can come between them.
    pub fn publish(all: Vec<Self>) -> io::Result<()> {
        let (moves, guards): (Vec<_>, Vec<_>) =
            all.into_iter().map(|staged| ((staged.path, staged.target), staged.guard)).unzip();
        Guard::complete(guards, || moves.iter().try_for_each(|(path, target)| fs::rename(path, target)))
    }
}

/// A private folder in `parent`, which is removed with the guard.
pub fn scratch_folder(parent: &Path) -> io::Result<(PathBuf, Guard)> {
    Guard::begin(|| {
        let mut builder = tempfile::Builder::new();
        make_private(&mut builder);
        let path = builder.prefix("stonemill-").tempdir_in(parent)?.keep();
        Ok((path.clone(), move || remove(&path)))
    })
}

fn remove(path: &Path) {
    // After a signal, another thread may still be adding to a folder.
    for _ in 0..100 {
        match fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)) {
            Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => {}
            _ => return,
        }
    }
}

/// What `path` finally points to, which need not exist. `None` if it names an open descriptor,
/// as `/dev/stdout` does: the file behind that must not be replaced.
pub(super) fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(Path::new(""));
        if folder.canonicalize().is_ok_and(|real| real.starts_with("/proc") || real == Path::new("/dev/fd")) {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(link) => path = folder.join(link),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
