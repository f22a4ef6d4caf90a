//! The file that is measured, and a scratch folder that goes when the benchmark ends.

use std::path::{Path, PathBuf};

use crate::host::failure::{Failure, Outcome};
use crate::host::text::printable;
use crate::host::threads::Pool;
use crate::problems::definition::Recipe;
use crate::tools::scratch::ScratchFolder;

#[derive(Debug)]
pub struct Workload {
    pub(super) input: PathBuf,
    /// What to call the input.
    pub(super) title: String,
    /// Where answers are written, to time that.
    pub(super) answers: PathBuf,
    _folder: ScratchFolder,
}

impl Workload {
    fn new(input: PathBuf, title: String, folder: ScratchFolder) -> Self {
        Self { input, title, answers: folder.path("answers"), _folder: folder }
    }

    /// A file of the user's. Its answers go under `parent`.
    pub fn given(input: &Path, parent: &Path) -> Outcome<Self> {
        Ok(Self::new(input.to_owned(), input.to_string_lossy().into_owned(), ScratchFolder::within(parent)?))
    }

    /// A new file under `parent`.
    pub fn generated(recipe: &dyn Recipe, pool: &Pool, parent: &Path) -> Outcome<Self> {
        let folder = ScratchFolder::within(parent)?;
        let input = folder.path("input");
        let name = printable(&input);
        let mut file = std::fs::File::create(&input).map_err(|error| Failure::writing(&name, error))?;
        recipe.write(pool, &mut file).map_err(|error| error.into_failure(&name, &name))?;
        // Otherwise it would be written back during the measuring.
        file.sync_data().map_err(|error| Failure::writing(&name, error))?;
        Ok(Self::new(input, format!("the profile {}", recipe.profile()), folder))
    }
}
