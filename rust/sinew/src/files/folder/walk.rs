//! Finds a folder's models, and names their outputs.

use std::{
    collections::{HashMap, HashSet},
    ffi::OsStr,
    path::{Path, PathBuf},
};

use sinew_core::{Error, Progress, Result};
use walkdir::{DirEntry, WalkDir};

use super::{FolderJob, cache, cannot, slashed};
use crate::files::ModelFormat;

const EXTENSIONS: [&str; 7] = ["glb", "gltf", "vrm", "fbx", "obj", "stl", "zip"];
const EDITS_EXTENSION: &str = "edits.json";

pub(super) struct Model {
    pub path: PathBuf,
    /// Its path within the input folder.
    pub name: PathBuf,
    /// Within the output folder.
    pub output: PathBuf,
    /// Why the output does not have the plain name, if it does not.
    pub clash: Option<String>,
    /// The edits file beside it.
    pub edits: Option<PathBuf>,
    pub bytes: u64,
}

#[derive(Default)]
pub(super) struct Found {
    /// The input folder's own name.
    pub title: String,
    pub models: Vec<Model>,
    /// Every folder that was searched, with links resolved.
    pub folders: HashSet<PathBuf>,
    pub warnings: Vec<String>,
}

pub(super) fn find(input: &Path, output: &Path, format: ModelFormat, progress: &Progress) -> Result<Found> {
    let refuse = |path: &Path, cause: &str| Err(Error::InvalidArgument(format!("{}: {cause}", path.display())));
    let (root, destination) = (input.canonicalize().map_err(cannot("read", input))?, output.canonicalize().ok());
    if !root.is_dir() {
        return refuse(input, "this is not a folder");
    }
    if destination.as_ref() == Some(&root) {
        return refuse(output, "this is the input folder, whose files are never overwritten: choose another output");
    }
    if !output.is_dir() && (output.exists() || is_model(output)) {
        return refuse(output, "the input is a folder, so the output has to be one too");
    }
    let mut found = Found { title: root.file_name().unwrap_or_default().to_string_lossy().into(), ..Found::default() };
    let mut entries = visible(input);
    while let Some(entry) = entries.next() {
        progress.check()?;
        let name = |path: &Path| path.strip_prefix(input).unwrap_or(path).to_path_buf();
        let path = match entry {
            Ok(entry) => entry.into_path(),
            Err(error) => {
                let path = error.path().unwrap_or(input);
                if !is_model(path) {
                    let cause = error.io_error().map_or("it links to a folder above it".into(), ToString::to_string);
                    found.warnings.push(format!("{} was not searched: {cause}", slashed(&name(path))));
                    continue;
                }
                // Reading it will say what is wrong.
                path.to_path_buf()
            }
        };
        if path.is_dir() {
            let real = path.canonicalize().map_err(cannot("read", &path))?;
            if Some(&real) == destination.as_ref() {
                if !is_output(&path) && visible(&path).flatten().any(|entry| is_model(entry.path())) {
                    let cause =
                        "it is inside the input, and holds models that Sinew did not write: choose another output";
                    return refuse(output, cause);
                }
                entries.skip_current_dir();
            } else if real != root && is_output(&path) {
                found.warnings.push(format!("{} was not searched: it is another run's output", slashed(&name(&path))));
                entries.skip_current_dir();
            } else {
                found.folders.insert(real);
            }
        } else if is_model(&path) {
            let (name, bytes) = (name(&path), path.metadata().map_or(0, |metadata| metadata.len()));
            let edits = Some(path.with_extension(EDITS_EXTENSION)).filter(|edits| edits.is_file());
            let output = name.with_extension(format.extension());
            found.models.push(Model { path, name, output, clash: None, edits, bytes });
        }
    }
    if found.models.is_empty() {
        let cause = found.warnings.first().map(|warning| format!(" ({warning})")).unwrap_or_default();
        let input = input.display();
        return Err(Error::InvalidInput(format!(
            "{input}: it holds no GLB, glTF, VRM, FBX, OBJ, STL or ZIP file{cause}"
        )));
    }
    separate(&mut found.models, format);
    Ok(found)
}

/// All below a folder but what systems and version control leave there, in a fixed order.
fn visible(folder: &Path) -> walkdir::FilterEntry<walkdir::IntoIter, fn(&DirEntry) -> bool> {
    let is_visible = |entry: &DirEntry| {
        let name = entry.file_name();
        entry.depth() == 0 || !(name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
    };
    WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible)
}

fn is_model(path: &Path) -> bool {
    path.extension().is_some_and(|extension| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn is_output(folder: &Path) -> bool {
    folder.join(cache::FOLDER).is_dir() || folder.join(FolderJob::REPORT).is_file()
}

/// Paths with one key would be one file on Windows or macOS.
pub(super) fn key(path: &Path) -> String {
    slashed(path).to_lowercase()
}

/// Gives `knight.fbx` and `knight.obj` the outputs `knight_fbx.glb` and `knight_obj.glb`.
fn separate(models: &mut [Model], format: ModelFormat) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    models.iter().for_each(|model| *uses.entry(key(&model.output)).or_default() += 1);
    for model in models {
        if uses[&key(&model.output)] == 1 {
            continue;
        }
        let with_number = |number: usize| {
            let mut name = model.name.file_stem().unwrap_or_default().to_owned();
            let own = model.name.extension().map(OsStr::to_ascii_lowercase).unwrap_or_default();
            let number = if number > 1 { format!("_{number}") } else { String::new() };
            name.push(format!("_{}{number}.{}", own.display(), format.extension()));
            model.name.with_file_name(name)
        };
        let free = (1..).map(with_number).find(|path| !uses.contains_key(&key(path)));
        model.output = free.expect("the numbers do not end");
        uses.insert(key(&model.output), 1);
        model.clash = Some(format!("another model has its name, so it is written as {}", slashed(&model.output)));
    }
}
