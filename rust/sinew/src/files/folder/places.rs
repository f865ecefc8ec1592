//! Where a folder's outputs may go: never among the inputs, and never two to one file.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use sinew_core::{Error, Result};

use super::{
    slashed,
    walk::{Found, Model, key},
};

/// Paths given to it are within the output folder.
pub(super) struct Places<'a> {
    root: &'a Path,
    input_folders: &'a HashSet<PathBuf>,
    /// With links resolved, since an input may be a link into the output folder.
    input_files: HashSet<PathBuf>,
    /// The model that each output belongs to.
    owners: Mutex<HashMap<String, PathBuf>>,
}

impl<'a> Places<'a> {
    /// `read` is every file beside the models that the job reads.
    pub fn new<'p>(root: &'a Path, found: &'a Found, read: impl Iterator<Item = &'p PathBuf>) -> Self {
        let mut input_files: HashSet<PathBuf> = read.flat_map(|path| path.canonicalize()).collect();
        input_files.extend(found.models.iter().flat_map(|model| model.path.canonicalize()));
        let owners = found.models.iter().map(|model| (key(&model.output), model.name.clone())).collect();
        Self { root, input_folders: &found.folders, input_files, owners: Mutex::new(owners) }
    }

    pub fn check(&self, output: &Path) -> Result<()> {
        let path = self.root.join(output);
        let folder = path.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok());
        let cause = if path.canonicalize().is_ok_and(|real| self.input_files.contains(&real)) {
            "is an input, and is never overwritten"
        } else if folder.is_some_and(|folder| self.input_folders.contains(&folder)) {
            "is in the input folder, where nothing is written"
        } else {
            return Ok(());
        };
        Err(Error::InvalidArgument(format!("{} {cause}: choose another output", path.display())))
    }

    /// Gives a model all of these places, or none.
    pub fn claim(&self, model: &Model, outputs: &[&Path]) -> Result<()> {
        let mut owners = self.owners();
        for output in outputs {
            self.check(output)?;
            if let Some(other) = owners.get(&key(output)).filter(|&owner| *owner != model.name) {
                let (output, other) = (slashed(output), slashed(other));
                return Err(Error::InvalidInput(format!("both it and {other} would write {output}: rename one")));
            }
        }
        owners.extend(outputs.iter().map(|output| (key(output), model.name.clone())));
        Ok(())
    }

    pub fn is_free(&self, output: &Path) -> bool {
        !self.owners().contains_key(&key(output)) && self.check(output).is_ok()
    }

    fn owners(&self) -> MutexGuard<'_, HashMap<String, PathBuf>> {
        self.owners.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
