//! Hashes all that decides a rig. Times and the folder's place are left out, so a fresh checkout is still up to date.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};
use sinew_core::{Progress, Result};

use super::cannot;
use crate::{
    files::RigJob,
    models::{self, Model},
    neural::Networks,
};

/// What is hashed between two looks at whether the job is cancelled.
const STRIDE: u64 = 8 << 20;

/// What every model of a folder shares.
pub(super) struct Settings {
    hash: Sha256,
    /// The files that the options name.
    pub files: Vec<PathBuf>,
}

impl Settings {
    /// Fails at once for a mistake that would otherwise fail every model.
    pub fn of(template: &RigJob, progress: &Progress) -> Result<Self> {
        let mut job = template.clone();
        (job.input, job.output) = (PathBuf::new(), PathBuf::new());
        job.options = template.read_options()?;
        let mut files: Vec<PathBuf> =
            [job.edits.take(), job.skeleton.take(), job.prefix.take()].into_iter().flatten().collect();
        let options = &mut job.options;
        options.validate()?;
        Networks::open(options.method, options.skin_method, &options.networks, &mut Vec::new())?;

        let mut weights: Vec<PathBuf> = options.networks.weights.take().into_iter().collect();
        let folder = options.networks.models.take();
        for model in Model::ALL.iter().filter(|model| [options.method, options.skin_method].contains(&model.method())) {
            if let Some(path) = model.find_in(&models::folder(folder.as_deref())?) {
                weights.extend([path.with_extension("sizes.json"), path].into_iter().filter(|path| path.is_file()));
            }
        }
        let avatar = [job.export.meta_file.take(), job.export.thumbnail.take()];
        // `Debug` shows every option, including those that are added later. Should its form change, all is rigged again.
        let mut hash = Sha256::new_with_prefix(format!("{} {job:?}", env!("CARGO_PKG_VERSION")));
        for path in weights.iter().chain(avatar.iter().flatten()) {
            hash.update(of_file(path, progress)?.0);
        }
        files.extend(weights.into_iter().chain(avatar.into_iter().flatten()));
        Ok(Self { hash, files })
    }

    /// The fingerprint of one model, and the bytes in its files.
    pub fn fingerprint(&self, model: &Path, sources: &[PathBuf], progress: &Progress) -> Result<(String, u64)> {
        let (mut hash, mut total) = (self.hash.clone(), 0);
        for path in sources.iter().map(PathBuf::as_path).chain([model]) {
            let (own, bytes) = of_file(path, progress)?;
            hash.update(format!("{:?}{own}", path.file_name()));
            total += bytes;
        }
        Ok((format!("{:x}", hash.finalize()), total))
    }
}

/// A file's SHA-256 in hexadecimal, and its length.
pub(super) fn of_file(path: &Path, progress: &Progress) -> Result<(String, u64)> {
    let (file, mut hash, mut total) = (File::open(path).map_err(cannot("read", path))?, Sha256::new(), 0);
    loop {
        progress.check()?;
        match io::copy(&mut (&file).take(STRIDE), &mut hash).map_err(cannot("read", path))? {
            0 => return Ok((format!("{:x}", hash.finalize()), total)),
            bytes => total += bytes,
        }
    }
}
