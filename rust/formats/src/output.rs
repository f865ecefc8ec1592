use std::{io::Write, path::Path};

use sinew_core::{Error, Result};

use crate::error::in_file;

/// Writes a whole file or, on any failure, leaves what was there before.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
    let path = path.as_ref();
    let write = || -> std::io::Result<()> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Renaming over a device or a pipe would replace it.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(std::io::Error::other("it is not a regular file"));
        }
        // Opened by hand, as a temporary file would otherwise be readable by its owner alone.
        let mut file =
            tempfile::Builder::new().prefix(".sinew-").make_in(folder, |path| std::fs::File::create_new(path))?;
        file.as_file_mut().write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| in_file(&path.display().to_string(), Error::Io(format!("cannot be written: {cause}"))))
}
