//! The face jobs, from file to file.

use std::path::{Path, PathBuf};

use sinew_core::{Error, Progress, Result};
use sinew_face::FaceEdits;
use sinew_formats::{Capture, Document};
use sinew_morphs::Shape;

use super::{Outputs, about, finished, model::Loaded, read_bytes, read_edits, read_for, titled};
use crate::{
    Edits, FaceCheck, FaceOptions, FaceReport, FaceView, Head, Model, PreviewOptions, Rig, face::face_and_sheet,
};

/// What the picture of a face that has been opened shows.
const OPENED_MIXES: [&str; 5] = ["eyeBlink=0", "eyeBlink", "lookLeft+mouthSmile", "jawOpen", "tongueOut+eyeWide"];

/// Making one file's shapes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FaceJob {
    /// A head or a whole character.
    pub input: PathBuf,
    /// The GLB, VRM or FBX to write.
    pub output: PathBuf,
    /// A PNG of the 52 shapes to write.
    pub preview: Option<PathBuf>,
    /// An edits file, in place of [`FaceOptions::edits`].
    pub edits: Option<PathBuf>,
    /// Whether painted eyes and sealed lips are opened first, which changes the mesh.
    pub open: bool,
    /// Everything else.
    pub options: FaceOptions,
}

impl FaceJob {
    /// A job with the default options.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self {
            input: input.into(),
            output: output.into(),
            preview: None,
            edits: None,
            open: false,
            options: FaceOptions::default(),
        }
    }
}

/// Drawing one file's face.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FacePreviewJob {
    /// The input, the PNG to write as `output`, and how the face is found.
    pub face: FaceJob,
    /// What is drawn.
    pub view: FaceView,
    /// Whether the face has its own colours. It then shows the view's mixes, or else where opening it would cut.
    pub painted: bool,
    /// A Live Link Face take to play instead, and the second at which to start it.
    pub capture: Option<(PathBuf, f32)>,
    /// The title and the size.
    pub picture: PreviewOptions,
}

impl FacePreviewJob {
    /// A job that draws the sheet of all 52.
    pub fn new(face: FaceJob) -> Self {
        Self { face, view: FaceView::Sheet, painted: false, capture: None, picture: PreviewOptions::default() }
    }
}

/// The options, with the face's share of the edits if there is one.
pub(super) fn with_edits(options: &FaceOptions, edits: &Edits) -> Result<FaceOptions> {
    let edits = edits.face.as_ref().map_or_else(|| Ok(options.edits.clone()), FaceEdits::from_value)?;
    Ok(FaceOptions { edits, ..options.clone() })
}

fn open(job: &FaceJob, outputs: &Outputs, progress: &Progress) -> Result<(Document, FaceOptions)> {
    job.options.validate()?;
    outputs.check(&job.edits)?;
    let options = with_edits(&job.options, &read_edits(job.edits.as_ref(), &Edits::default())?);
    let options = options.map_err(about(job.edits.as_ref().unwrap_or(&job.input)))?;
    Ok((read_for(outputs, &job.input, progress)?, options))
}

/// Adds the 52 shapes to a file. Unless the face is opened, nothing else in it changes.
pub fn face(job: &FaceJob, progress: &Progress) -> Result<FaceReport> {
    let outputs = Outputs::new(Some(&job.output), job.preview.as_deref());
    let (document, options) = open(job, &outputs, progress)?;
    let picture = job.preview.as_ref().map(|_| titled(PreviewOptions::default(), &job.input));
    let work = || {
        if job.open {
            let (glb, report) = open_document(&document, None, &options, &progress.span(0.1, 0.8))?;
            let draw = |picture| {
                let (document, options) =
                    (sinew_formats::read_bytes("opened.glb", glb.clone())?, FaceOptions::default());
                Loaded::new(&document)?.painted(&mut Vec::new(), |model| {
                    crate::preview_painted(
                        &model,
                        &OPENED_MIXES.map(String::from),
                        &options,
                        picture,
                        &progress.span(0.8, 0.95),
                    )
                })
            };
            let sheet = picture.as_ref().map(draw).transpose()?;
            return Ok((glb, sheet, report));
        }
        let loaded = Loaded::new(&document)?;
        let (shapes, sheet) =
            face_and_sheet(&loaded.model().head(), &options, picture.as_ref(), &progress.span(0.1, 0.9))?;
        progress.report(0.9, "writing")?;
        Ok((document.with_morphs(&shapes.new_morphs())?, sheet, shapes.report))
    };
    let (glb, sheet, mut report) = work().map_err(about(&job.input))?;
    let png = sheet.map(|sheet| sheet.to_png()).unwrap_or_default();
    report.warnings.extend(outputs.write_model(&glb, &png, &progress.span(0.9, 1.0))?);
    report.warnings.splice(0..0, document.warnings);
    finished(progress).map(|()| report)
}

/// A GLB of a document with its face opened and shaped.
pub(super) fn open_document(
    document: &Document,
    frame: Option<sinew_core::Frame>,
    options: &FaceOptions,
    progress: &Progress,
) -> Result<(Vec<u8>, FaceReport)> {
    let mut warnings = Vec::new();
    let open = |model: Model| {
        crate::open_face(&Model { frame: frame.or(model.frame), ..model }, options, &progress.span(0.1, 0.9))
    };
    let crate::OpenFace { model, mut shapes } = Loaded::new(document)?.painted(&mut warnings, open)?;
    progress.report(0.9, "writing")?;
    shapes.report.warnings.splice(0..0, warnings);
    Ok((document.with_copy(&model.copy, model.skin.as_ref(), &shapes.new_morphs())?, shapes.report))
}

/// Adds the shapes to a character that has just been rigged. One with no face keeps its rig, and gets a warning.
pub(super) fn add_to_rig(
    source: &Document,
    rig: &mut Rig,
    glb: Vec<u8>,
    options: &FaceOptions,
    progress: &Progress,
) -> Result<Vec<u8>> {
    let loaded = Loaded::new(source)?;
    let head = Head { skeleton: Some(&rig.skeleton), frame: Some(rig.report.frame), ..loaded.model().head() };
    match crate::face(&head, options, progress) {
        Ok(mut shapes) => {
            let glb = sinew_formats::read_bytes("rigged.glb", glb)?.with_morphs(&shapes.new_morphs())?;
            rig.report.warnings.append(&mut shapes.report.warnings);
            rig.report.face = Some(shapes.report);
            Ok(glb)
        }
        Err(Error::InvalidInput(cause)) => {
            rig.report.warnings.push(format!("no face shapes are made: {cause}"));
            Ok(glb)
        }
        Err(error) => Err(error),
    }
}

/// Draws a file's face as a PNG, and gives any warnings.
pub fn preview_face(job: &FacePreviewJob, progress: &Progress) -> Result<Vec<String>> {
    let (outputs, input) = (Outputs::new(None, Some(&job.face.output)), &job.face.input);
    outputs.check(job.capture.iter().map(|(path, _)| path))?;
    let capture =
        job.capture.as_ref().map(|(path, start)| Ok::<_, Error>((read_capture(path)?, *start))).transpose()?;
    let (document, options) = open(&job.face, &outputs, progress)?;
    let (picture, drawing) = (titled(job.picture.clone(), input), progress.span(0.1, 0.95));
    let png = Loaded::new(&document).and_then(|loaded| match &capture {
        Some((capture, start)) => {
            crate::play_capture(&loaded.model().head(), (capture, *start), &options, &picture, &drawing)
        }
        None if job.painted => loaded.painted(&mut Vec::new(), |model| {
            let mixes = if let FaceView::Mixes(mixes) = &job.view { &mixes[..] } else { &[] };
            Ok(crate::preview_painted(&model, mixes, &options, &picture, &drawing)?.to_png())
        }),
        None => Ok(crate::preview_face(&loaded.model().head(), &job.view, &options, &picture, &drawing)?.to_png()),
    });
    outputs.write(&[], &png.map_err(about(input))?, progress)?;
    finished(progress)?;
    Ok(capture.map(|(capture, _)| capture.warnings).unwrap_or_default())
}

/// Reads a Live Link Face take.
pub fn read_capture(path: &Path) -> Result<Capture> {
    read_bytes(path, "a take", Capture::MAX_BYTES as u64)
        .and_then(|bytes| Capture::from_csv(&bytes))
        .map_err(about(path))
}

/// Runs a job on a file's face if it has any of ARKit's shapes. Where no face is found, that is a warning.
fn on_shapes<T>(
    document: &Document,
    warnings: &mut Vec<String>,
    job: impl FnOnce(&Head) -> Result<T>,
) -> Result<Option<T>> {
    let run = || {
        let loaded = Loaded::new(document)?;
        loaded
            .morphs
            .iter()
            .any(|morph| Shape::spelled(&morph.name).is_some())
            .then(|| job(&loaded.model().head()))
            .transpose()
    };
    run().or_else(|error| match error {
        Error::InvalidInput(cause) => {
            warnings.push(format!("its face shapes are left out: {cause}"));
            Ok(None)
        }
        other => Err(other),
    })
}

pub(super) fn check(
    document: &Document,
    edits: &Edits,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<Option<FaceCheck>> {
    let options = with_edits(&FaceOptions::default(), edits)?;
    on_shapes(document, warnings, |head| crate::check_face(head, &options, progress))
}

/// The finding for a head whose eyes are painted or whose lips are sealed.
pub(super) fn check_sealed(
    document: &Document,
    edits: &Edits,
    progress: &Progress,
) -> Result<Option<sinew_check::Finding>> {
    let options = with_edits(&FaceOptions::default(), edits)?;
    let find = |model: Model| crate::find_sealed(&model, &options, progress);
    match Loaded::new(document).and_then(|loaded| loaded.painted(&mut Vec::new(), find)) {
        Ok(sealed) => Ok(sinew_check::sealed_face(sealed.eyes, sealed.mouth)),
        Err(Error::InvalidInput(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The sheet of a file that has shapes and nothing else to show.
pub(super) fn sheet(
    document: &Document,
    picture: &PreviewOptions,
    progress: &Progress,
) -> Result<Option<crate::Image>> {
    let draw = |head: &Head| crate::preview_face(head, &FaceView::Sheet, &FaceOptions::default(), picture, progress);
    if document.rig.is_some() { Ok(None) } else { on_shapes(document, &mut Vec::new(), draw) }
}
