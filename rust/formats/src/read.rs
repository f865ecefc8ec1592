use std::path::Path;

use sinew_core::{Error, Result, Skeleton};

use crate::{
    Document, Format,
    error::{check_size, in_file, invalid},
    files::{Folder, Neighbours, NoFiles, Store, read_file},
    gltf::{self, Gltf},
};

/// Reads a GLB, glTF, VRM, FBX, OBJ or STL file, or a ZIP that holds one.
///
/// Other files are read only from the same folder and those below it. An error's message starts with the path.
pub fn read(path: impl AsRef<Path>) -> Result<Document> {
    read_then(path.as_ref(), Document::new)
}

/// Like [`read`], for a file in memory. `name` gives the extension. No other file is opened.
pub fn read_bytes(name: &str, bytes: Vec<u8>) -> Result<Document> {
    let read = || {
        check_size("the file", bytes.len() as u64)?;
        let mut warnings = Vec::new();
        let (gltf, format) = parse(name, bytes, &mut NoFiles, &mut warnings)?;
        Document::new(gltf, format, warnings)
    };
    read().map_err(|error| in_file(name, error))
}

/// Reads the skeleton of a file that need not hold a mesh. If it has no skin, its tree of plain nodes is taken.
pub fn read_skeleton(path: impl AsRef<Path>) -> Result<Skeleton> {
    read_then(path.as_ref(), |gltf, _, _| gltf::skeleton(&gltf))
}

fn read_then<T>(path: &Path, finish: impl FnOnce(Gltf, Format, Vec<String>) -> Result<T>) -> Result<T> {
    let read = || {
        let (name, mut warnings) = (path.file_name().unwrap_or_default().to_string_lossy(), Vec::new());
        let (gltf, format) = parse(&name, read_file(path)?, &mut Folder::around(path)?, &mut warnings)?;
        finish(gltf, format, warnings)
    };
    read().map_err(|error| in_file(&path.display().to_string(), error))
}

fn parse(name: &str, bytes: Vec<u8>, store: &mut dyn Store, warnings: &mut Vec<String>) -> Result<(Gltf, Format)> {
    if bytes.is_empty() {
        return Err(invalid("the file is empty"));
    }
    let format = Format::of(name)
        .ok_or_else(|| Error::Unsupported("not a mesh file: use GLB, glTF, VRM, FBX, OBJ, STL or ZIP".into()))?;
    let mut neighbours = Neighbours::new(store, name);
    let gltf = match format {
        Format::Gltf | Format::Vrm => gltf::load(bytes, &mut neighbours, warnings)?,
        _ => return Err(Error::Unsupported("only GLB, glTF and VRM are read".into())),
    };
    Ok((gltf, format))
}
