//! The jobs, from file to file. An error names the file at fault, an input is never overwritten,
//! and a job that fails leaves no output.

mod bake;
mod export;
mod face;
mod folder;
mod lods;
mod model;
mod motion;
mod names;
mod outputs;
mod reel;
mod rig;
mod skin;
mod untangle;
mod video;

use std::path::{Path, PathBuf};

pub use bake::{BakeJob, BakeReport, bake};
pub use export::{ExportJob, ExportOptions, ExportReport, ModelFormat, VrmReport, export};
pub use face::{FaceJob, FacePreviewJob, face, preview_face, read_capture};
pub use folder::{
    FolderCounts, FolderEntry, FolderFinding, FolderJob, FolderReport, FolderRig, FolderStatus, rig_folder,
};
pub use lods::{LodJob, level_path, lods};
pub use motion::{ClipFile, FollowJob, MotionFiles, RetargetJob, follow, read_clip_files, retarget};
pub use names::JointWishes;
pub use reel::{FirstFrameJob, PlayJob, first_frame, play};
pub use rig::{ExistingRig, RigJob, rig};
use sinew_core::{Error, Frame, Mesh, Progress, Result, Skeleton, Skin};
use sinew_formats::{Document, Reader};
pub use skin::{SkinJob, WeightSource, skin};
pub use untangle::{UntangleJob, untangle};
pub use video::{VideoSource, read_camera};

use self::outputs::Outputs;
use crate::{CheckReport, Edits, PreviewOptions};

/// The largest edits file that is read.
const MOST_EDITS_BYTES: u64 = 16 << 20;

/// Reports on a file's mesh, and on its rig and its face shapes if it has them.
pub fn check(input: &Path, progress: &Progress) -> Result<CheckReport> {
    check_with_edits(input, None, progress)
}

/// As [`check`], with the face found around the corrections in an edits file.
pub fn check_with_edits(input: &Path, edits: Option<&PathBuf>, progress: &Progress) -> Result<CheckReport> {
    let edits = read_edits(edits, &Edits::default())?;
    let document = read_still(&Outputs::new(None, None), input, progress)?;
    let rig = document.rig.as_ref().map(|rig| (&rig.skeleton, &rig.skin));
    let mut report = crate::check(&document.mesh, rig, &progress.span(0.2, 0.7)).map_err(about(input))?;
    report.warnings.clone_from(&document.warnings);
    report.face =
        face::check(&document, &edits, &mut report.warnings, &progress.span(0.7, 0.85)).map_err(about(input))?;
    report
        .mesh
        .findings
        .extend(face::check_sealed(&document, &edits, &progress.span(0.85, 1.0)).map_err(about(input))?);
    finished(progress)?;
    Ok(report)
}

/// Draws a file's mesh and rig as a PNG, or its face shapes if it has those and no rig.
///
/// The title is the file's name unless `options` has one.
pub fn preview(input: &Path, output: &Path, options: &PreviewOptions, progress: &Progress) -> Result<()> {
    let outputs = Outputs::new(None, Some(output));
    let document = read_still(&outputs, input, progress)?;
    let rig = document.rig.as_ref().map(|rig| (&rig.skeleton, Some(&rig.skin)));
    let options = titled(options.clone(), input);
    let drawing = progress.span(0.2, 0.9);
    let image = face::sheet(&document, &options, &drawing).transpose();
    let image =
        image.unwrap_or_else(|| crate::preview(&document.mesh, rig, None, &options, &drawing)).map_err(about(input))?;
    outputs.write(&[], &image.to_png(), progress)?;
    finished(progress)
}

/// Reads a model, and makes sure that no output would replace it or a file that it refers to.
fn read_for(outputs: &Outputs, input: &Path, progress: &Progress) -> Result<Document> {
    read_with(Reader::new(progress), outputs, input, progress)
}

/// As [`read_for`], for a job that neither uses the model's clips nor writes them out.
fn read_still(outputs: &Outputs, input: &Path, progress: &Progress) -> Result<Document> {
    read_with(Reader::new(progress).without_takes(), outputs, input, progress)
}

fn read_with(reader: Reader, outputs: &Outputs, input: &Path, progress: &Progress) -> Result<Document> {
    outputs.check([&input.to_path_buf()])?;
    progress.report(0.0, "reading")?;
    let document = reader.document(input)?;
    outputs.check(&document.sources)?;
    Ok(document)
}

/// The edits in a file, or else those already given.
fn read_edits(path: Option<&PathBuf>, given: &Edits) -> Result<Edits> {
    let Some(path) = path else { return Ok(given.clone()) };
    read_text(path, "edits", MOST_EDITS_BYTES).and_then(|text| Edits::from_json(&text)).map_err(about(path))
}

/// A small text file that holds `what`.
pub(crate) fn read_text(path: &Path, what: &str, most_bytes: u64) -> Result<String> {
    String::from_utf8(read_bytes(path, what, most_bytes)?).map_err(|error| Error::Io(format!("cannot read: {error}")))
}

fn read_bytes(path: &Path, what: &str, most_bytes: u64) -> Result<Vec<u8>> {
    let cannot = |error: std::io::Error| Error::Io(format!("cannot read: {error}"));
    let metadata = std::fs::metadata(path).map_err(cannot)?;
    if !metadata.is_file() || metadata.len() > most_bytes {
        return Err(Error::LimitExceeded(format!("{what} must be a file of at most {} MiB", most_bytes >> 20)));
    }
    std::fs::read(path).map_err(cannot)
}

fn titled(mut options: PreviewOptions, input: &Path) -> PreviewOptions {
    if options.title.is_empty() {
        options.title = input.file_name().unwrap_or_default().to_string_lossy().into_owned();
    }
    options
}

/// Draws the preview if one is wanted, writes everything, and says what the output's format leaves out.
fn deliver(
    outputs: &Outputs,
    (input, glb): (&Path, &[u8]),
    (mesh, skeleton, skin): (&Mesh, &Skeleton, &Skin),
    frame: Option<Frame>,
    progress: &Progress,
) -> Result<Vec<String>> {
    let mut png = Vec::new();
    if outputs.picture.is_some() {
        let (rig, options) = (Some((skeleton, Some(skin))), titled(PreviewOptions::default(), input));
        png = crate::preview(mesh, rig, frame, &options, &progress.span(0.0, 0.7)).map_err(about(input))?.to_png();
    }
    progress.report(0.8, "writing")?;
    let warnings = outputs.write_model(glb, &png, &progress.span(0.8, 1.0))?;
    finished(progress).map(|()| warnings)
}

/// Once the files are written the job has succeeded, even if it has just been cancelled.
fn finished(progress: &Progress) -> Result<()> {
    progress.report(1.0, "done").or(Ok(()))
}

/// Puts a file's name before an error's cause.
pub(crate) fn about(path: &Path) -> impl Fn(Error) -> Error {
    move |error| reworded(format!("{}: {error}", path.display()), error)
}

fn reworded(message: String, error: Error) -> Error {
    match error {
        Error::InvalidArgument(_) => Error::InvalidArgument(message),
        Error::InvalidInput(_) => Error::InvalidInput(message),
        Error::AlreadyRigged(_) => Error::AlreadyRigged(message),
        Error::Unsupported(_) => Error::Unsupported(message),
        Error::LimitExceeded(_) => Error::LimitExceeded(message),
        Error::Io(_) => Error::Io(message),
        other => other,
    }
}
