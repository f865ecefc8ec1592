//! A model inside a ZIP.

use std::io::{Cursor, Read};

use sinew_core::{Error, Progress, Result};
use zip::{ZipArchive, result::ZipError};

use crate::{
    Format,
    error::{check_size, invalid},
    files::{Store, read_all},
    limits::{MAX_ARCHIVE_ENTRIES, MAX_COMPRESSION_RATIO},
};

/// Below this size an entry may compress by any ratio, as a texture of one colour does.
const SMALL_ENTRY: u64 = 80 << 20;

pub(crate) struct Archive {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    /// Each file's path and place, sorted.
    files: Vec<(String, usize)>,
    unpacked: u64,
    progress: Progress,
}

pub(crate) fn is_archive(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("zip"))
}

impl Archive {
    pub fn new(bytes: Vec<u8>, progress: &Progress) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        if zip.len() > MAX_ARCHIVE_ENTRIES {
            let count = zip.len();
            return Err(Error::LimitExceeded(format!(
                "the ZIP has {count} entries; the limit is {MAX_ARCHIVE_ENTRIES}"
            )));
        }
        let mut files = Vec::new();
        for place in 0..zip.len() {
            let entry = zip.by_index_raw(place).map_err(damaged)?;
            let path = entry.name().map_err(damaged)?.replace('\\', "/");
            let path = path.trim_start_matches("./");
            // macOS adds a twin of each file, with the same extension.
            if !path.ends_with('/') && !path.split('/').any(|step| step == "__MACOSX" || step.starts_with("._")) {
                files.push((path.to_owned(), place));
            }
        }
        files.sort();
        Ok(Self { zip, files, unpacked: 0, progress: progress.clone() })
    }

    /// The path of the one model, or else of the one ZIP, which is how some stores pack a source file.
    /// Of one model in several formats, the richest is taken.
    pub fn model(&self, warnings: &mut Vec<String>) -> Result<String> {
        let paths = || self.files.iter().map(|(path, _)| path.as_str());
        let mut models: Vec<&str> = paths().filter(|path| Format::of(path).is_some()).collect();
        if models.is_empty() {
            models = paths().filter(|path| is_archive(path)).collect();
        }
        models.sort_by_key(|path| Format::of(path).map(|format| format as u8));
        let stem = |path: &str| std::path::Path::new(path).file_stem().map(std::ffi::OsStr::to_ascii_lowercase);
        let extension = |path: &str| std::path::Path::new(path).extension().map(std::ffi::OsStr::to_ascii_lowercase);
        let Some((&best, others)) = models.split_first() else {
            return Err(invalid("the ZIP holds no GLB, glTF, VRM, FBX, OBJ or STL file"));
        };
        if let Some(other) =
            others.iter().find(|other| stem(other) != stem(best) || extension(other) == extension(best))
        {
            let count = models.len();
            return Err(invalid(format!(
                "the ZIP holds {count} models, such as {best:?} and {other:?}: unpack it and choose one"
            )));
        }
        if !others.is_empty() {
            warnings.push(format!("the ZIP holds the model in several formats; {best:?} is used"));
        }
        Ok(best.into())
    }
}

impl Store for Archive {
    fn open(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let Ok(found) = self.files.binary_search_by_key(&path, |(path, _)| path) else { return Ok(None) };
        let entry = self.zip.by_index(self.files[found].1).map_err(damaged)?;
        let size = entry.size();
        self.unpacked = self.unpacked.saturating_add(size);
        check_size("what is unpacked", self.unpacked)?;
        if size > SMALL_ENTRY && size / MAX_COMPRESSION_RATIO > entry.compressed_size() {
            return Err(Error::LimitExceeded(format!(
                "{path:?} unpacks to over {MAX_COMPRESSION_RATIO} times its size"
            )));
        }
        // Reading one byte more reaches the checksum, and catches an entry that lies about its size.
        let bytes = read_all(entry.take(size + 1), size, &self.progress, |cause| damaged(cause.into()))?;
        if bytes.len() as u64 != size {
            return Err(invalid(format!("the ZIP is damaged: {path:?} is not the size that it states")));
        }
        Ok(Some(bytes))
    }

    fn list(&mut self) -> Vec<String> {
        self.files.iter().map(|(path, _)| path.clone()).collect()
    }
}

fn damaged(cause: ZipError) -> Error {
    match cause {
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) | ZipError::InvalidPassword => {
            Error::Unsupported(format!("the ZIP is encrypted or does not use Deflate; unpack it first ({cause})"))
        }
        _ => invalid(format!("the ZIP is truncated or damaged ({cause})")),
    }
}
