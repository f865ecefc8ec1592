//! Files that appear whole or not at all.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

use sinew_core::{Error, Result};
use tempfile::NamedTempFile;

use crate::error::in_file;

/// Writes a whole file or, on any failure, leaves what was there before.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    write_together(&[(path.as_ref(), bytes)])
}

/// Like [`write_atomically`] for several files. All are on the disk before any takes its place, so a full disk changes
/// none.
pub fn write_together(files: &[(&Path, &[u8])]) -> Result<()> {
    let failed = |path: &Path, cause: io::Error| {
        in_file(&path.display().to_string(), Error::Io(format!("cannot be written: {cause}")))
    };
    let drafts = files.iter().map(|&(path, bytes)| Draft::new(path, bytes).map_err(|cause| failed(path, cause)));
    let mut added = Vec::new();
    for (draft, &(path, _)) in drafts.collect::<Result<Vec<_>>>()?.into_iter().zip(files) {
        let is_new = !path.exists();
        if let Err(cause) = draft.place(path) {
            // The first error is the one to report.
            added.into_iter().for_each(|path| drop(std::fs::remove_file(path)));
            return Err(failed(path, cause));
        }
        added.extend(is_new.then_some(path));
    }
    Ok(())
}

/// A finished file that is not yet in its place.
enum Draft {
    /// It is in no folder, so it goes with the process however that ends.
    #[cfg(target_os = "linux")]
    Nameless(File),
    Hidden(NamedTempFile),
}

impl Draft {
    fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        // Renaming over a device or a pipe would replace it.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        // Some file systems tell of a full disk only when they are made to write.
        let fill = |mut file: &File| file.write_all(bytes).and_then(|()| file.sync_data());
        #[cfg(target_os = "linux")]
        if let Some(file) = nameless::create(folder_of(path)) {
            return fill(&file).map(|()| Self::Nameless(file));
        }
        // Opened by hand, as a temporary file would otherwise be readable by its owner alone.
        let file = hidden_beside(path, |path| File::create_new(path))?;
        fill(file.as_file()).map(|()| Self::Hidden(file))
    }

    fn place(self, path: &Path) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Nameless(file) => match nameless::name(&file, path) {
                // A link replaces nothing.
                Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                    Ok(hidden_beside(path, |hidden| nameless::name(&file, hidden))?.persist(path)?)
                }
                named => named,
            },
            Self::Hidden(file) => Ok(file.persist(path).map(drop)?),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn hidden_beside<F>(path: &Path, make: impl FnMut(&Path) -> io::Result<F>) -> io::Result<NamedTempFile<F>> {
    tempfile::Builder::new().prefix(".sinew-").make_in(folder_of(path), make)
}

#[cfg(target_os = "linux")]
mod nameless {
    use std::{fs::File, io, os::fd::AsRawFd, path::Path};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    const DESCRIPTORS: &str = "/proc/self/fd";

    /// `None` where the file system has no such files, or there is no `/proc` to name one through.
    pub fn create(folder: &Path) -> Option<File> {
        let file = rustix::fs::open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, Mode::from(0o666));
        file.ok().filter(|_| Path::new(DESCRIPTORS).is_dir()).map(File::from)
    }

    pub fn name(file: &File, path: &Path) -> io::Result<()> {
        let source = format!("{DESCRIPTORS}/{}", file.as_raw_fd());
        Ok(rustix::fs::linkat(CWD, source, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }
}
