use std::path::{Path, PathBuf};

use sinew_core::{Clip, Error, Progress, Result, Skeleton};

use crate::{
    Document, Format, Sampling, animation,
    archive::{Archive, is_archive},
    bvh,
    error::{check_size, in_file, invalid},
    files::{Folder, Neighbours, NoFiles, Store, read_file},
    gltf::{self, Gltf, Layout},
    scene, stl,
};

/// Reads a GLB, glTF, VRM, FBX, OBJ or STL file, or a ZIP that holds one.
///
/// Other files are read only from the same folder and those below it. An error's message starts with the path.
pub fn read(path: impl AsRef<Path>) -> Result<Document> {
    Reader::default().document(path.as_ref())
}

/// Like [`read`], for a file in memory. `name` gives the extension. No other file is opened.
pub fn read_bytes(name: &str, bytes: Vec<u8>) -> Result<Document> {
    let read = || {
        check_size("the file", bytes.len() as u64)?;
        let mut warnings = Vec::new();
        let (gltf, format) = Reader::default().parse(name, bytes, &mut NoFiles, &mut warnings)?;
        Document::new(gltf, format, warnings)
    };
    read().map_err(|error| in_file(name, error))
}

/// Reads the skeleton of a file that need not hold a mesh. If it has no skin, its tree of plain nodes is taken.
pub fn read_skeleton(path: impl AsRef<Path>) -> Result<Skeleton> {
    Reader::default().without_takes().read_then(path.as_ref(), |gltf, _, _, _| Ok(gltf::skeleton(&gltf)?.0))
}

/// Like [`read_skeleton`], with the file's clips and the other files that were read. It also reads BVH.
pub fn read_clips(path: impl AsRef<Path>, sampling: Sampling) -> Result<(Skeleton, Vec<Clip>, Vec<PathBuf>)> {
    Reader::default().clips(path.as_ref(), sampling)
}

/// Reads files for a job that can be cancelled.
#[derive(Clone, Debug, Default)]
pub struct Reader {
    pub(crate) progress: Progress,
    pub(crate) skips_takes: bool,
}

impl Reader {
    /// One that stops when `progress` is cancelled.
    pub fn new(progress: &Progress) -> Self {
        Self { progress: progress.clone(), skips_takes: false }
    }

    /// For a job that neither uses clips nor writes them out: an FBX's takes, which are slow to sample and may be past
    /// the limit, are cut to their first frames.
    #[must_use]
    pub fn without_takes(self) -> Self {
        Self { skips_takes: true, ..self }
    }

    /// As [`read`].
    pub fn document(&self, path: &Path) -> Result<Document> {
        self.read_then(path, |gltf, format, warnings, sources| {
            let mut document = Document::new(gltf, format, warnings)?;
            document.sources = sources;
            self.progress.check().map(|()| document)
        })
    }

    /// As [`read_clips`].
    pub fn clips(&self, path: &Path, sampling: Sampling) -> Result<(Skeleton, Vec<Clip>, Vec<PathBuf>)> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bvh")) {
            let load = |bytes: Vec<u8>| check_has_content(&bytes).and_then(|()| bvh::load(&bytes, &self.progress));
            let loaded = read_file(path, &self.progress).and_then(load);
            let (skeleton, clip) = loaded.map_err(|error| in_file(&path.display().to_string(), error))?;
            return Ok((skeleton, vec![clip], Vec::new()));
        }
        self.read_then(path, |gltf, _, _, sources| {
            // A skin knows the bind pose, where the joints themselves may have been left on any frame.
            let bound =
                Layout::extract(&gltf, &mut Vec::new()).ok().and_then(|(layout, _, rig)| Some((rig?.skeleton, layout)));
            let (skeleton, layout) = bound.map_or_else(|| gltf::skeleton(&gltf), Ok)?;
            let clips = animation::try_read(&gltf, &layout, &skeleton, sampling, &self.progress)?;
            Ok((skeleton, clips, sources))
        })
    }

    fn read_then<T>(
        &self,
        path: &Path,
        finish: impl FnOnce(Gltf, Format, Vec<String>, Vec<PathBuf>) -> Result<T>,
    ) -> Result<T> {
        let read = || {
            let (name, mut warnings) = (path.file_name().unwrap_or_default().to_string_lossy(), Vec::new());
            let (bytes, mut folder) = (read_file(path, &self.progress)?, Folder::around(path, &self.progress)?);
            let (gltf, format) = self.parse(&name, bytes, &mut folder, &mut warnings)?;
            self.progress.check()?;
            finish(gltf, format, warnings, folder.opened)
        };
        read().map_err(|error| in_file(&path.display().to_string(), error))
    }

    fn parse(
        &self,
        name: &str,
        bytes: Vec<u8>,
        store: &mut dyn Store,
        warnings: &mut Vec<String>,
    ) -> Result<(Gltf, Format)> {
        /// A ZIP may hold a ZIP, but no more.
        const MOST_NESTED: usize = 2;
        let (mut name, mut bytes, mut archive) = (name.to_owned(), bytes, None);
        for _ in 0..MOST_NESTED {
            if is_archive(&name) {
                check_has_content(&bytes)?;
                let archive = archive.insert(Archive::new(bytes, &self.progress)?);
                name = archive.model(warnings)?;
                bytes = archive.open(&name)?.unwrap_or_default();
            }
        }
        if is_archive(&name) {
            return Err(Error::LimitExceeded(format!("its ZIPs are over {MOST_NESTED} deep: unpack it first")));
        }
        match archive {
            Some(mut archive) => {
                self.parse_model(&name, bytes, &mut archive, warnings).map_err(|error| in_file(&name, error))
            }
            None => self.parse_model(&name, bytes, store, warnings),
        }
    }

    fn parse_model(
        &self,
        name: &str,
        bytes: Vec<u8>,
        store: &mut dyn Store,
        warnings: &mut Vec<String>,
    ) -> Result<(Gltf, Format)> {
        check_has_content(&bytes)?;
        let format = Format::of(name).ok_or_else(|| {
            Error::Unsupported(
                "not a mesh file that Sinew reads: use GLB, glTF, VRM, FBX, OBJ or STL, or a ZIP of one".into(),
            )
        })?;
        let mut neighbours = Neighbours::new(store, name);
        let gltf = match format {
            Format::Gltf | Format::Vrm => gltf::load(bytes, &mut neighbours, warnings, &self.progress)?,
            Format::Fbx => scene::load_fbx(&bytes, &mut neighbours, warnings, self)?,
            Format::Obj => scene::load_obj(&bytes, &mut neighbours, warnings, self)?,
            Format::Stl => stl::load(&bytes, &self.progress)?,
        };
        Ok((gltf, format))
    }
}

fn check_has_content(bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        return Err(invalid("the file is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(invalid("the file is a Git LFS pointer, not the model: run `git lfs pull`"));
    }
    Ok(())
}
