//! The file that is measured, and a scratch folder that goes when the benchmark ends.

use std::path::{Path, PathBuf};

use crate::host::cleanup::Guard;
use crate::host::failure::{Failure, Outcome};
use crate::host::files::scratch_folder;
use crate::host::text::printable;
use crate::host::threads::Pool;
use crate::problems::definition::Recipe;

#[derive(Debug)]
pub struct Workload {
    pub(super) input: PathBuf,
    /// What to call the input.
    pub(super) title: String,
    /// Where answers are written, to time that.
    pub(super) answers: PathBuf,
    _folder: Guard,
}

impl Workload {
    /// A file of the user's. Its answers go under `parent`.
    pub fn given(input: &Path, parent: &Path) -> Outcome<Self> {
        let (folder, _folder) = scratch_folder(parent).map_err(|error| Failure::writing(printable(parent), error))?;
        let title = input.to_string_lossy().into_owned();
        Ok(Self { input: input.to_owned(), title, answers: folder.join("answers"), _folder })
    }

    /// A new file under `parent`.
    pub fn generated(recipe: &dyn Recipe, pool: &Pool, parent: &Path) -> Outcome<Self> {
        let empty = Self::given(Path::new(""), parent)?;
        let input = empty.answers.with_file_name("input");
        let name = printable(&input);
        let mut file = std::fs::File::create(&input).map_err(|error| Failure::writing(&name, error))?;
        recipe.write(pool, &mut file).map_err(|error| error.into_failure(&name, &name))?;
        // Otherwise it would be written back during the measuring.
        file.sync_data().map_err(|error| Failure::writing(&name, error))?;
        Ok(Self { input, title: format!("the profile {}", recipe.profile()), ..empty })
    }
}
