//! The files that a model may refer to: those in its own folder and below, or in its archive.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use sinew_core::{Error, Progress, Result};
use unicode_normalization::UnicodeNormalization;

use crate::error::check_size;

/// How far a folder is searched for a file that is not where the model says.
const SEARCH_DEPTH: usize = 3;
const SEARCH_ENTRIES: usize = 20_000;

/// A tree of files, named by relative paths with forward slashes.
pub(crate) trait Store {
    /// The file's bytes, or `None` if there is no such file.
    fn open(&mut self, path: &str) -> Result<Option<Vec<u8>>>;
    /// Every path, sorted.
    fn list(&mut self) -> Vec<String>;
}

/// For a model that was given as bytes.
pub(crate) struct NoFiles;

impl Store for NoFiles {
    fn open(&mut self, _: &str) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    fn list(&mut self) -> Vec<String> {
        Vec::new()
    }
}

pub(crate) struct Folder {
    root: PathBuf,
    /// Every file that has been read.
    pub opened: Vec<PathBuf>,
    /// A model can name one file any number of times.
    bytes_read: u64,
    progress: Progress,
}

impl Folder {
    pub fn around(file: &Path, progress: &Progress) -> Result<Self> {
        let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        folder
            .canonicalize()
            .map(|root| Self { root, opened: Vec::new(), bytes_read: 0, progress: progress.clone() })
            .map_err(unreadable)
    }
}

impl Store for Folder {
    fn open(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        // Links are resolved first, so that one cannot lead out of the folder.
        match self.root.join(path).canonicalize() {
            Ok(real) if real.starts_with(&self.root) && real.is_file() => {
                self.bytes_read += real.metadata().map_err(unreadable)?.len();
                check_size("what it refers to", self.bytes_read)?;
                let bytes = read_file(&real, &self.progress)?;
                self.opened.push(real);
                Ok(Some(bytes))
            }
            _ => Ok(None),
        }
    }

    fn list(&mut self) -> Vec<String> {
        let (mut paths, mut folders, mut seen) = (Vec::new(), vec![String::new()], 0);
        for _ in 0..SEARCH_DEPTH {
            for folder in std::mem::take(&mut folders) {
                let entries = fs::read_dir(self.root.join(&folder)).into_iter().flatten().flatten();
                for entry in entries.take(SEARCH_ENTRIES - seen) {
                    seen += 1;
                    let path = format!("{folder}{}", entry.file_name().to_string_lossy());
                    if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                        folders.push(path + "/");
                    } else {
                        paths.push(path);
                    }
                }
            }
            folders.sort();
        }
        paths.sort();
        paths
    }
}

pub(crate) fn read_file(path: &Path, progress: &Progress) -> Result<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(unreadable)?;
    if !metadata.is_file() {
        return Err(Error::Io("is not a file".into()));
    }
    check_size("the file", metadata.len())?;
    read_all(fs::File::open(path).map_err(unreadable)?, metadata.len(), progress, unreadable)
}

/// All of a stream that should hold `size` bytes.
pub(crate) fn read_all(
    mut stream: impl Read,
    size: u64,
    progress: &Progress,
    failed: impl Fn(std::io::Error) -> Error,
) -> Result<Vec<u8>> {
    const STEP: u64 = 1 << 20;
    let mut bytes = Vec::new();
    let no_room = |_| Error::LimitExceeded(format!("there is not enough memory for its {size} bytes"));
    bytes.try_reserve_exact(size as usize).map_err(no_room)?;
    while stream.by_ref().take(STEP).read_to_end(&mut bytes).map_err(&failed)? > 0 {
        progress.check()?;
    }
    Ok(bytes)
}

fn unreadable(cause: std::io::Error) -> Error {
    Error::Io(format!("cannot be read: {cause}"))
}

/// Resolves the paths that one model holds.
pub(crate) struct Neighbours<'a> {
    store: &'a mut dyn Store,
    /// The model's folder inside the store.
    base: String,
    /// Every path in the store, as [`folded`] and as it is.
    listing: Option<Vec<(String, String)>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(store: &'a mut dyn Store, model: &str) -> Self {
        Self { store, base: model.rsplit_once('/').map_or("", |(folder, _)| folder).into(), listing: None }
    }

    /// The file at a path, in any case of letters and with either kind of slash.
    pub fn open(&mut self, reference: &str) -> Result<Option<Vec<u8>>> {
        let Some(path) = resolve(&self.base, reference) else { return Ok(None) };
        if let Some(bytes) = self.store.open(&path)? {
            return Ok(Some(bytes));
        }
        let wanted = folded(&path);
        let found = self.listing().iter().find(|own| own.0 == wanted).map(|own| own.1.clone());
        found.map_or(Ok(None), |path| self.store.open(&path))
    }

    /// Like [`Self::open`], but failing that, the file of that name whose path ends most like the reference.
    /// Exporters write texture paths as they were on the artist's machine.
    pub fn search(&mut self, reference: &str) -> Result<Option<Vec<u8>>> {
        if let Some(bytes) = self.open(reference)? {
            return Ok(Some(bytes));
        }
        let wanted = folded(reference);
        let shared_steps =
            |path: &str| path.rsplit('/').zip(wanted.rsplit(['/', '\\'])).take_while(|(a, b)| a == b).count();
        let scored = self.listing().iter().map(|own| (shared_steps(&own.0), &own.1)).filter(|&(steps, _)| steps > 0);
        let best = scored.min_by_key(|&(steps, path)| (usize::MAX - steps, path.matches('/').count()));
        best.map(|(_, path)| path.clone()).map_or(Ok(None), |path| self.store.open(&path))
    }

    fn listing(&mut self) -> &[(String, String)] {
        self.listing.get_or_insert_with(|| self.store.list().into_iter().map(|path| (folded(&path), path)).collect())
    }
}

/// A path as Windows and macOS compare it. macOS also stores an accent apart from its letter.
fn folded(path: &str) -> String {
    path.to_lowercase().nfc().collect()
}

/// A reference as a path inside the store, unless it is absolute or climbs out.
fn resolve(base: &str, reference: &str) -> Option<String> {
    if reference.starts_with(['/', '\\']) || reference.contains(':') {
        return None;
    }
    let mut steps = Vec::new();
    for step in base.split('/').chain(reference.split(['/', '\\'])) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            _ => steps.push(step),
        }
    }
    Some(steps.join("/"))
}
