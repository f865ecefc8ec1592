//! Where a job writes: never over an input, and all of it or none.

use std::path::{Path, PathBuf};

use sinew_core::{Error, Result};
use sinew_formats::write_together;

/// Extensions that promise something other than what is written.
const OTHER_FORMATS: [&str; 18] = [
    "gltf", "fbx", "obj", "stl", "zip", "dae", "blend", "usd", "usdz", "json", "jpg", "jpeg", "bmp", "gif", "tga",
    "webp", "png", "glb",
];

/// A job's GLB, blob or camera, and its PNG.
pub(super) struct Outputs<'a> {
    model: Option<&'a Path>,
    /// The model's extension.
    format: &'static str,
    pub picture: Option<&'a Path>,
    /// Finished files that are written with those.
    pub others: Vec<(&'a Path, &'a [u8])>,
}

impl<'a> Outputs<'a> {
    pub fn new(model: Option<&'a Path>, picture: Option<&'a Path>) -> Self {
        Self { model, format: "glb", picture, others: Vec::new() }
    }

    pub fn blob(path: &'a Path) -> Self {
        Self { format: "sinew", ..Self::new(Some(path), None) }
    }

    pub fn camera(path: Option<&'a Path>, picture: &'a Path) -> Self {
        Self { format: "json", ..Self::new(path, Some(picture)) }
    }

    /// Fails, before any work is done, if an output could not be written or would destroy something.
    pub fn check<'p>(&self, inputs: impl IntoIterator<Item = &'p PathBuf>) -> Result<()> {
        let inputs: Vec<&PathBuf> = inputs.into_iter().collect();
        for (output, format) in [(self.model, self.format), (self.picture, "png")] {
            let Some(output) = output else { continue };
            let refuse = |cause: &str| Err(Error::InvalidArgument(format!("{}: {cause}", output.display())));
            let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if inputs.iter().any(|input| is_same(input, output)) {
                return refuse("this is an input, and is never overwritten: choose another output");
            }
            if output.is_dir() {
                return refuse("this is a folder: give the output a file name");
            }
            if extension != format && OTHER_FORMATS.contains(&extension.as_str()) {
                return refuse(&format!("this output is always a {} file: name it .{format}", format.to_uppercase()));
            }
            if !folder_of(output).is_dir() {
                return Err(Error::Io(format!("{}: cannot write: its folder does not exist", output.display())));
            }
        }
        match self.model.zip(self.picture).filter(|(model, picture)| is_same(model, picture)) {
            Some((model, _)) => {
                Err(Error::InvalidArgument(format!("{}: the preview needs a file of its own", model.display())))
            }
            None => Ok(()),
        }
    }

    pub fn write(&self, model: &[u8], picture: &[u8]) -> Result<()> {
        let files = [(self.picture, picture), (self.model, model)];
        let files = files.into_iter().filter_map(|(path, bytes)| Some((path?, bytes)));
        write_together(&Vec::from_iter(self.others.iter().copied().chain(files)))
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Through links of either kind, and for files that do not exist yet.
fn is_same(a: &Path, b: &Path) -> bool {
    // Comparing opens the files, which would wait for ever on a pipe.
    let same = |a: &Path, b: &Path| {
        [a, b].iter().all(|path| path.is_file() || path.is_dir()) && same_file::is_same_file(a, b).unwrap_or(false)
    };
    same(a, b) || (a.file_name() == b.file_name() && same(folder_of(a), folder_of(b)))
}
