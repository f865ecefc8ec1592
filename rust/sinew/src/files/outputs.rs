//! Where a job writes: never over an input, and all of it or none.

use std::path::{Path, PathBuf};

use sinew_core::{Error, Progress, Result};
use sinew_formats::{is_unfinished_vrm, write_together};

use super::{
    about,
    export::{Converter, ExportOptions, ModelFormat, Settings},
};

/// Extensions that promise something other than what is written.
const OTHER_FORMATS: [&str; 19] = [
    "gltf", "fbx", "obj", "stl", "zip", "dae", "blend", "usd", "usdz", "json", "jpg", "jpeg", "bmp", "gif", "tga",
    "webp", "png", "glb", "vrm",
];

const MODEL_FORMATS: &[&str] = &["glb", "vrm", "fbx"];

/// A job's model, blob or camera, and its PNG.
pub(super) struct Outputs<'a> {
    model: Option<&'a Path>,
    /// The extensions that the model may have.
    formats: &'static [&'static str],
    pub picture: Option<&'a Path>,
    /// GLBs that are written with the model, and in the same way.
    pub levels: Vec<(&'a Path, &'a [u8])>,
    settings: Settings,
}

impl<'a> Outputs<'a> {
    pub fn new(model: Option<&'a Path>, picture: Option<&'a Path>) -> Self {
        Self { model, formats: MODEL_FORMATS, picture, levels: Vec::new(), settings: Settings::default() }
    }

    pub fn blob(path: &'a Path) -> Self {
        Self { formats: &["sinew"], ..Self::new(Some(path), None) }
    }

    pub fn camera(path: Option<&'a Path>, picture: &'a Path) -> Self {
        Self { formats: &["json"], ..Self::new(path, Some(picture)) }
    }

    /// Takes the options for a VRM, and reads the files that they name.
    pub fn exporting(self, options: &ExportOptions) -> Result<Self> {
        self.check(options.meta_file.iter().chain(&options.thumbnail))?;
        let settings = self.model.map(|path| options.settings(ModelFormat::of(path))).transpose()?.unwrap_or_default();
        Ok(Self { settings, ..self })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Fails, before any work is done, if an output could not be written or would destroy something.
    pub fn check<'p>(&self, inputs: impl IntoIterator<Item = &'p PathBuf>) -> Result<()> {
        let inputs: Vec<&PathBuf> = inputs.into_iter().collect();
        for (output, formats) in [(self.model, self.formats), (self.picture, &["png"])] {
            let Some(output) = output else { continue };
            let refuse = |cause: &str| Err(Error::InvalidArgument(format!("{}: {cause}", output.display())));
            let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            if inputs.iter().any(|input| is_same(input, output)) {
                return refuse("this is an input, and is never overwritten: choose another output");
            }
            if output.is_dir() {
                return refuse("this is a folder: give the output a file name");
            }
            if !formats.contains(&extension.as_str()) && OTHER_FORMATS.contains(&extension.as_str()) {
                let (kinds, names) =
                    (formats.join(" or ").to_uppercase().replace(" OR ", " or "), formats.join(" or ."));
                return refuse(&format!("this output is always a {kinds} file: name it .{names}"));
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

    /// Writes a GLB as a VRM or an FBX if the model's file is named so, and says what that format leaves out.
    pub fn write_model(&self, glb: &[u8], picture: &[u8], progress: &Progress) -> Result<Vec<String>> {
        let is_converted = |path: &&Path| ModelFormat::of(path) != ModelFormat::Glb || is_unfinished_vrm(glb);
        let Some(path) = self.model.filter(is_converted) else {
            return self.write(glb, picture, progress).map(|()| Vec::new());
        };
        let read = |glb: &[u8]| sinew_formats::read_bytes("result.glb", glb.to_vec());
        let convert = || {
            let model = read(glb)?;
            let converter = Converter::new(&model, path, &self.settings, progress)?;
            let levels = self.levels.iter().map(|level| Ok(converter.convert(&read(level.1)?, progress)?.bytes));
            Ok((levels.collect::<Result<Vec<_>>>()?, converter.convert(&model, progress)?))
        };
        let (levels, model) = convert().map_err(about(path))?;
        let levels = self.levels.iter().zip(&levels).map(|(level, bytes)| (level.0, &bytes[..])).collect();
        Outputs { levels, ..Outputs::new(self.model, self.picture) }.write(&model.bytes, picture, progress)?;
        Ok(model.warnings)
    }

    /// Writes finished bytes.
    pub fn write(&self, model: &[u8], picture: &[u8], progress: &Progress) -> Result<()> {
        progress.begin_writing()?;
        let files = [(self.picture, picture), (self.model, model)];
        let files = files.into_iter().filter_map(|(path, bytes)| Some((path?, bytes)));
        write_together(&Vec::from_iter(self.levels.iter().copied().chain(files)))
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
