use std::path::PathBuf;

use sinew_core::{Error, Progress, Result};
use sinew_formats::Document;

use super::{ExportOptions, Outputs, about, deliver, face, lods::LevelFiles, motion, read_edits, read_for, read_still};
use crate::{FaceOptions, GaitOptions, LodOptions, Report, Rig, RigOptions};

/// What to do with a file that already has a rig.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExistingRig {
    /// Fail, and say what the choices are.
    #[default]
    Refuse,
    /// Drop it, with its animations, and rig afresh.
    Replace,
    /// Keep it, and add only the chains that it lacks.
    Keep,
}

/// Rigging one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RigJob {
    /// The character.
    pub input: PathBuf,
    /// The GLB, VRM or FBX to write.
    pub output: PathBuf,
    /// A PNG sheet to write.
    pub preview: Option<PathBuf>,
    /// What to do if the input has a rig.
    pub existing: ExistingRig,
    /// An edits file, in place of [`RigOptions::edits`].
    pub edits: Option<PathBuf>,
    /// A file that holds the studio's skeleton, in place of [`RigOptions::skeleton`].
    pub skeleton: Option<PathBuf>,
    /// A file that holds an edited skeleton, in place of [`RigOptions::prefix`].
    pub prefix: Option<PathBuf>,
    /// How the 52 face shapes are made, if they are wanted. The edits' `face` takes the place of its own.
    pub face: Option<FaceOptions>,
    /// Whether a painted, sealed face is opened for those, which changes the mesh. It needs `face`, and a face.
    pub open: bool,
    /// The levels of detail to write beside the output, if any are wanted.
    pub lods: Option<LodOptions>,
    /// How an idle and gaits are made, if they are wanted.
    pub gaits: Option<GaitOptions>,
    /// How the output is written, if it is a VRM.
    pub export: ExportOptions,
    /// Everything else.
    pub options: RigOptions,
}

impl RigJob {
    /// A job with the default options.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        let (input, output, options) = (input.into(), output.into(), RigOptions::default());
        Self {
            input,
            output,
            preview: None,
            existing: ExistingRig::Refuse,
            edits: None,
            skeleton: None,
            prefix: None,
            face: None,
            open: false,
            lods: None,
            gaits: None,
            export: ExportOptions::default(),
            options,
        }
    }

    /// The options, with what the edits, skeleton and prefix files hold.
    pub(super) fn read_options(&self) -> Result<RigOptions> {
        let mut options =
            RigOptions { edits: read_edits(self.edits.as_ref(), &self.options.edits)?, ..self.options.clone() };
        if let Some(path) = &self.skeleton {
            options.skeleton = Some(sinew_formats::read_skeleton(path)?);
        }
        if let Some(path) = &self.prefix {
            options.prefix = Some(sinew_formats::read_skeleton(path)?);
            options.validate()?;
        }
        Ok(options)
    }

    /// Checks what can be checked without reading a file.
    pub(super) fn validate(&self) -> Result<()> {
        self.options.validate()?;
        self.face.iter().try_for_each(FaceOptions::validate)?;
        self.lods.iter().try_for_each(LodOptions::validate)?;
        if self.open && self.face.is_none() {
            return Err(Error::InvalidArgument("a face is only opened for its shapes, so ask for those too".into()));
        }
        Ok(())
    }
}

/// Rigs a file and writes it.
pub fn rig(job: &RigJob, progress: &Progress) -> Result<Report> {
    rig_with_doubts(job, progress).map(|(report, _)| report)
}

/// Also counts the warnings that are about the skeleton and the weights, and not about a file or a later step.
pub(super) fn rig_with_doubts(job: &RigJob, progress: &Progress) -> Result<(Report, usize)> {
    job.validate()?;
    let outputs = Outputs::new(Some(&job.output), job.preview.as_deref());
    outputs.check(job.edits.iter().chain(&job.skeleton).chain(&job.prefix).chain([&job.input]))?;
    outputs.check(&job.options.networks.weights)?;
    let outputs = outputs.exporting(&job.export)?;
    let options = job.read_options()?;
    let shaping = job.face.as_ref().map(|own| face::with_edits(own, &options.edits)).transpose()?;
    let read = if job.existing == ExistingRig::Keep { read_for } else { read_still };
    let document = read(&outputs, &job.input, progress)?;
    let mut levels = LevelFiles::new(&job.output, job.lods.as_ref());
    let given = job.edits.iter().chain(&job.skeleton).chain(&job.prefix).chain(&job.options.networks.weights);
    levels.check(given.chain(&document.sources).chain([&job.input]), job.preview.as_deref())?;
    let shaped_by = if job.lods.is_some() { 0.6 } else { 0.85 };
    let rigged_by = if shaping.is_some() { 0.5 * shaped_by } else { shaped_by };
    let rigged = rig_document(&document, job.existing, options, &progress.span(0.1, rigged_by));
    let (mut rig, mut glb) = rigged.map_err(about(&job.input))?;
    let doubts = rig.report.warnings.len();
    let losses = (job.existing != ExistingRig::Keep).then(|| document.replacement_warnings());
    rig.report.warnings.splice(0..0, document.warnings.iter().cloned().chain(losses.into_iter().flatten()));
    if let Some(options) = &shaping {
        let progress = progress.span(rigged_by, shaped_by);
        glb = match job.open {
            true => open_rigged(&mut rig, glb, options, &progress),
            false => face::add_to_rig(&document, &mut rig, glb, options, &progress),
        }
        .map_err(about(&job.input))?;
    }
    if let Some(options) = &job.gaits {
        glb = motion::add_gaits(&mut rig, glb, options, &progress.span(shaped_by, shaped_by))
            .map_err(about(&job.input))?;
    }
    if let Some(options) = &job.lods {
        let rigged = sinew_formats::read_bytes("rigged.glb", glb.clone())?;
        let made = levels.make(&rigged, Some(rig.report.frame), options, &progress.span(shaped_by, 0.85));
        let (split, mut report) = made.map_err(about(&job.input))?;
        rig.report.warnings.append(&mut report.warnings);
        (glb, rig.report.lods) = (split.unwrap_or(glb), Some(report));
    }
    let Rig { skeleton, skin, mut report } = rig;
    let opened = (job.open && job.preview.is_some()).then(|| sinew_formats::read_bytes("opened.glb", glb.clone()));
    let opened = opened.transpose()?.and_then(|own| Some((own.mesh, own.rig?)));
    let rig =
        opened.as_ref().map_or((&document.mesh, &skeleton, &skin), |(mesh, own)| (mesh, &own.skeleton, &own.skin));
    let writing = progress.span(0.85, 1.0);
    report.warnings.extend(deliver(&levels.beside(outputs), (&job.input, &glb), rig, Some(report.frame), &writing)?);
    Ok((report, doubts))
}

fn open_rigged(rig: &mut Rig, glb: Vec<u8>, options: &FaceOptions, progress: &Progress) -> Result<Vec<u8>> {
    let rigged = sinew_formats::read_bytes("rigged.glb", glb)?;
    let (glb, mut report) = face::open_document(&rigged, Some(rig.report.frame), options, progress)?;
    rig.report.warnings.append(&mut report.warnings);
    rig.report.face = Some(report);
    Ok(glb)
}

fn rig_document(
    document: &Document,
    existing: ExistingRig,
    mut options: RigOptions,
    progress: &Progress,
) -> Result<(Rig, Vec<u8>)> {
    // Only a format that enforces its axes says which way is forward.
    if let (None, None, Some(forward)) = (options.up, options.forward, document.axes.forward) {
        (options.up, options.forward) = (document.axes.up, Some(forward));
    }
    options.plan = options.plan.or(document.has_humanoid().then_some(crate::BodyPlan::Biped));
    Ok(match (&document.rig, existing) {
        (Some(old), ExistingRig::Refuse) => {
            return Err(Error::AlreadyRigged(format!(
                "it already has a rig of {} joints: use --replace to rig it afresh, --keep-rig to add only the chains that \
                 it lacks, or `sinew skin` for new weights",
                old.skeleton.joints.len()
            )));
        }
        (Some(old), ExistingRig::Keep) => {
            let rig = crate::extend_rig(&document.mesh, &old.skeleton, &old.skin, &options, progress)?;
            let glb = document.with_added_joints(&rig.skeleton, &rig.skin)?;
            (rig, glb)
        }
        (old, _) => {
            let is_locked = |region: &crate::RegionEdit| region.bind == crate::Bind::Locked;
            if let Some(old) = old.as_ref().filter(|_| options.edits.regions.iter().any(is_locked)) {
                options.previous = Some((old.skeleton.clone(), old.skin.clone()));
            }
            let rig = crate::rig(&document.mesh, &options, progress)?;
            let glb = document.with_rig(&rig.skeleton, &rig.skin)?;
            (rig, glb)
        }
    })
}
