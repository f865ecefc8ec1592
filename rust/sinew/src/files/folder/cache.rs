//! What an output folder remembers between runs, and where outputs wait until they are whole.

use std::{
    fs::{self, File, TryLockError},
    path::{Component, Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sinew_core::{Error, Progress, Result};
use sinew_formats::write_atomically;
use walkdir::WalkDir;

use super::{FolderEntry, FolderRig, FolderStatus, cannot, fingerprint, slashed, to_json, walk::Model};
use crate::files::read_bytes;

/// Unity imports nothing from a folder whose name starts with a dot.
pub(super) const FOLDER: &str = ".sinew-cache";
const VERSION: u32 = 1;
const MOST_RECORD_BYTES: u64 = 16 << 20;

/// One model's last rig. It is kept as soon as that is made, so a run that is killed loses only the models in hand.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    version: u32,
    pub fingerprint: String,
    pub outputs: Vec<Written>,
    rig: FolderRig,
    warnings: Vec<String>,
    /// A JPEG, in Base64.
    picture: String,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Written {
    /// Within the output folder.
    pub path: String,
    sha256: String,
}

impl Record {
    pub fn new(
        fingerprint: String,
        outputs: Vec<Written>,
        rig: FolderRig,
        warnings: Vec<String>,
        picture: String,
    ) -> Self {
        Self { version: VERSION, fingerprint, outputs, rig, warnings, picture }
    }

    pub fn paths(&self) -> Vec<&Path> {
        self.outputs.iter().map(|output| Path::new(&output.path)).collect()
    }

    /// Its entry in the report, and its picture.
    pub fn into_result(self, model: &Model, status: FolderStatus) -> (FolderEntry, Option<String>) {
        let (input, outputs) = (slashed(&model.name), self.outputs.into_iter().map(|output| output.path).collect());
        let entry = FolderEntry { input, status, error: None, outputs, rig: Some(self.rig), warnings: self.warnings };
        (entry, Some(self.picture))
    }
}

pub(super) struct Cache {
    root: PathBuf,
    records: PathBuf,
    stages: PathBuf,
    /// The system frees it when the process ends, however that happens.
    _lock: File,
}

impl Cache {
    /// Makes the output folder, and has it to itself until it is dropped.
    pub fn open(root: &Path) -> Result<Self> {
        let records = root.join(FOLDER);
        fs::create_dir_all(&records).map_err(cannot("written", root))?;
        let lock = File::options().create(true).append(true).read(true).open(records.join("lock"));
        let lock = lock.map_err(cannot("written", root))?;
        // Some network shares have no locks at all.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::Io(format!("{}: another run is writing to this folder", root.display())));
        }
        let stages = records.join("unfinished");
        // A run that was killed has left some.
        let _ = fs::remove_dir_all(&stages);
        Ok(Self { root: root.into(), records, stages, _lock: lock })
    }

    /// A record that is damaged, or from a later release, only costs a rig.
    pub fn record(&self, model: &Model) -> Option<Record> {
        let bytes = read_bytes(&self.record_path(model), "a record", MOST_RECORD_BYTES).ok()?;
        let record: Record = serde_json::from_slice(&bytes).ok()?;
        let is_within = |path: &&Path| path.components().all(|step| matches!(step, Component::Normal(_)));
        (record.version == VERSION && !record.outputs.is_empty() && record.paths().iter().all(is_within))
            .then_some(record)
    }

    pub fn keep(&self, model: &Model, record: &Record) -> Result<()> {
        write_atomically(self.record_path(model), &to_json(record)?)
    }

    pub fn is_intact(&self, record: &Record, progress: &Progress) -> bool {
        record.outputs.iter().all(|output| self.is_unchanged(output, progress))
    }

    /// Left there, a level of detail from an earlier run would be imported with the new ones.
    pub fn remove_if_unchanged(&self, output: &Written, progress: &Progress) {
        if self.is_unchanged(output, progress) {
            let _ = fs::remove_file(self.root.join(&output.path));
        }
    }

    fn is_unchanged(&self, output: &Written, progress: &Progress) -> bool {
        let path = self.root.join(&output.path);
        path.is_file() && fingerprint::of_file(&path, progress).is_ok_and(|(hash, _)| hash == output.sha256)
    }

    pub fn stage<'a>(&'a self, model: &'a Model) -> Result<Stage<'a>> {
        let folder = self.stages.join(identity(model));
        fs::create_dir_all(&folder).map_err(cannot("written", &folder))?;
        Ok(Stage { folder, root: &self.root, main: &model.output })
    }

    fn record_path(&self, model: &Model) -> PathBuf {
        self.records.join(identity(model) + ".json")
    }
}

/// By its output, so that one folder can hold a model's rigs in several formats.
fn identity(model: &Model) -> String {
    format!("{:.32x}", Sha256::digest(slashed(&model.output)))
}

/// A private folder that stands in for the one where a model's output belongs.
pub(super) struct Stage<'a> {
    folder: PathBuf,
    root: &'a Path,
    main: &'a Path,
}

impl Stage<'_> {
    pub fn path_of(&self, output: &Path) -> PathBuf {
        self.folder.join(output.file_name().unwrap_or_default())
    }

    /// Each file here and where it belongs, the main output first.
    fn files(&self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let mut files = Vec::new();
        for entry in WalkDir::new(&self.folder).sort_by_file_name() {
            let entry = entry.map_err(|cause| cannot("read", &self.folder)(cause.into()))?;
            if let (true, Ok(name)) = (entry.file_type().is_file(), entry.path().strip_prefix(&self.folder)) {
                files.push((entry.path().to_path_buf(), self.main.with_file_name(name)));
            }
        }
        files.sort_by_key(|(_, place)| place != self.main);
        Ok(files)
    }

    pub fn written(&self, progress: &Progress) -> Result<Vec<Written>> {
        let describe = |(path, place): (PathBuf, PathBuf)| {
            Ok(Written { path: slashed(&place), sha256: fingerprint::of_file(&path, progress)?.0 })
        };
        self.files()?.into_iter().map(describe).collect()
    }

    /// The main output goes last, so that an engine which sees it finds the rest.
    pub fn deliver(self) -> Result<()> {
        self.files()?.into_iter().rev().try_for_each(|(path, place)| {
            let place = self.root.join(place);
            let made = place.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| fs::rename(path, &place)).map_err(cannot("written", &place))
        })
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        // The next run removes what this one cannot.
        let _ = fs::remove_dir_all(&self.folder);
    }
}
