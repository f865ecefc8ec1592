//! A finished model in the format that its file's extension names.

mod avatar;
mod springs;

use std::path::{Path, PathBuf};

use serde::Serialize;
use sinew_core::{Error, Progress, Result};
use sinew_formats::{Avatar, Document, Exported, Toon, VrmMeta, VrmOptions, VrmVersion};

use super::{Outputs, about, finished, read_bytes, read_for, read_text};
use crate::report::VERSION;

const MOST_META_BYTES: u64 = 1 << 20;
const MOST_THUMBNAIL_BYTES: u64 = 32 << 20;

/// A format that models are written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum ModelFormat {
    #[default]
    Glb,
    Vrm,
    Fbx,
}

impl ModelFormat {
    /// Every format, in declaration order.
    pub const ALL: &[Self] = &[Self::Glb, Self::Vrm, Self::Fbx];

    /// Its extension, and its name on the command line.
    pub fn extension(self) -> &'static str {
        ["glb", "vrm", "fbx"][self as usize]
    }

    /// The one that a path's extension names, in any case of letters, or else GLB.
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default();
        Self::ALL.iter().copied().find(|format| extension.eq_ignore_ascii_case(format.extension())).unwrap_or_default()
    }
}

/// How a VRM is written. The other formats have no options.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ExportOptions {
    /// By default the version that the input is, or else 1.0. A VRM cannot be given another.
    pub vrm_version: Option<VrmVersion>,
    /// Its name, authors and terms of use. These win over [`Self::meta_file`].
    pub meta: VrmMeta,
    /// A JSON file of the same.
    pub meta_file: Option<PathBuf>,
    /// A square PNG or JPEG for applications to list it by.
    pub thumbnail: Option<PathBuf>,
    /// How materials are shaded, if not by default. A VRM keeps its own.
    pub toon: Option<Toon>,
    /// Its height in metres. By default it keeps its size, if that can be a height in metres.
    pub height: Option<f32>,
}

/// [`ExportOptions`], checked and with their files read.
#[derive(Clone, Debug, Default)]
pub(super) struct Settings {
    vrm: VrmOptions,
    height: Option<f32>,
}

impl ExportOptions {
    pub(super) fn settings(&self, format: ModelFormat) -> Result<Settings> {
        if *self != Self::default() && format != ModelFormat::Vrm {
            let cause = "the options for a VRM need an output named .vrm, or for a folder --format vrm";
            return Err(Error::InvalidArgument(cause.into()));
        }
        if self.height.is_some_and(|height| !(0.01..=100.0).contains(&height)) {
            return Err(Error::InvalidArgument("the height has to be from 0.01 to 100 metres".into()));
        }
        self.toon.as_ref().map_or(Ok(()), Toon::validate)?;
        let mut vrm = VrmOptions::default();
        (vrm.version, vrm.toon) = (self.vrm_version, self.toon);
        if let Some(path) = &self.meta_file {
            let text = read_text(path, "metadata", MOST_META_BYTES);
            vrm.meta = text.and_then(|text| VrmMeta::from_json(&text)).map_err(about(path))?;
        }
        vrm.meta.extend(&self.meta);
        if let Some(path) = &self.thumbnail {
            vrm.thumbnail = Some(read_bytes(path, "a thumbnail", MOST_THUMBNAIL_BYTES).map_err(about(path))?);
        }
        Ok(Settings { vrm, height: self.height })
    }
}

/// Converting one file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ExportJob {
    /// The character. A VRM needs a rigged humanoid.
    pub input: PathBuf,
    /// The VRM, FBX or plain GLB to write.
    pub output: PathBuf,
    /// Everything else.
    pub options: ExportOptions,
}

impl ExportJob {
    /// A job with the default options.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), output: output.into(), options: ExportOptions::default() }
    }
}

/// What an export wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExportReport {
    /// The version of the serialised form.
    pub version: u32,
    /// The output's format.
    pub format: ModelFormat,
    /// Its size.
    pub bytes: usize,
    /// The joints of the input's skeleton.
    pub joints: usize,
    /// What it holds, if it is a VRM.
    pub vrm: Option<VrmReport>,
    /// What the user should know, one line each.
    pub warnings: Vec<String>,
}

/// What a VRM holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VrmReport {
    /// `1.0` or `0.x`.
    pub specification: &'static str,
    /// The bones of its humanoid.
    pub bones: usize,
    /// Its expressions that do something.
    pub expressions: usize,
    /// What moves its eyes: `bones`, `expressions` or `nothing`.
    pub look_at: &'static str,
    /// Its chains of springs.
    pub springs: usize,
    /// Its spheres and capsules.
    pub colliders: usize,
}

/// Writes a file as a VRM, an FBX or a plain GLB.
pub fn export(job: &ExportJob, progress: &Progress) -> Result<ExportReport> {
    let outputs = Outputs::new(Some(&job.output), None).exporting(&job.options)?;
    let document = read_for(&outputs, &job.input, progress)?;
    let converting = progress.span(0.1, 0.95);
    let converter = Converter::new(&document, &job.output, outputs.settings(), &converting);
    let exported = converter.and_then(|own| own.convert(&document, &converting)).map_err(about(&job.input))?;
    outputs.write(&exported.bytes, &[], progress)?;
    finished(progress)?;
    Ok(ExportReport {
        version: VERSION,
        format: ModelFormat::of(&job.output),
        bytes: exported.bytes.len(),
        joints: document.rig.map_or(0, |rig| rig.skeleton.joints.len()),
        vrm: exported.vrm.map(|own| VrmReport {
            specification: own.version.name(),
            bones: own.bones,
            expressions: own.expressions,
            look_at: own.look_at,
            springs: own.springs,
            colliders: own.colliders,
        }),
        warnings: [document.warnings, exported.warnings].concat(),
    })
}

/// Writes a model and its levels of detail in one format. As VRMs they all get the model's skeleton and springs.
pub(super) struct Converter<'a> {
    format: ModelFormat,
    settings: &'a Settings,
    avatar: Avatar,
    warnings: Vec<String>,
}

impl<'a> Converter<'a> {
    pub fn new(model: &Document, output: &Path, settings: &'a Settings, progress: &Progress) -> Result<Self> {
        progress.report(0.0, "converting")?;
        let (format, mut avatar, mut warnings) = (ModelFormat::of(output), Avatar::default(), Vec::new());
        if format == ModelFormat::Vrm {
            avatar = avatar::of(model, settings.height, &mut warnings, &progress.span(0.0, 0.7))?;
            avatar.name = output.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        Ok(Self { format, settings, avatar, warnings })
    }

    pub fn convert(&self, document: &Document, progress: &Progress) -> Result<Exported> {
        progress.report(0.7, "converting")?;
        let mut exported = match self.format {
            ModelFormat::Glb => document.to_glb(),
            ModelFormat::Fbx => document.to_fbx(progress),
            ModelFormat::Vrm => document.to_vrm(&self.avatar, &self.settings.vrm, progress),
        }?;
        exported.warnings.splice(0..0, self.warnings.clone());
        Ok(exported)
    }
}
