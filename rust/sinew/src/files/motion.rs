//! Adding clips to a rigged file: retargeted, made from its proportions, or following a video.

use std::path::{Path, PathBuf};

use sinew_core::{Clip, Progress, Result, Skeleton};
use sinew_formats::{Document, Reader, Sampling};
use sinew_motion::{GaitOptions, RetargetOptions, follow::FollowOptions};

use super::{VideoSource, about, bake::rig_of, finished, names, outputs::Outputs, read_camera, read_for, reel};
use crate::{Actor, Animated, MotionReport, PreviewOptions, Rig, UntangleOptions};

/// The files of a job that adds clips.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct MotionFiles {
    /// A rigged character.
    pub input: PathBuf,
    /// The GLB, VRM or FBX to write. It keeps the input's own clips.
    pub output: PathBuf,
    /// A PNG of the new clips.
    pub preview: Option<PathBuf>,
    /// The PNG is animated.
    pub animate: bool,
}

impl MotionFiles {
    /// With no preview.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), output: output.into(), ..Self::default() }
    }

    fn outputs(&self) -> Outputs<'_> {
        Outputs::new(Some(&self.output), self.preview.as_deref())
    }

    fn deliver(&self, document: Document, animated: Animated, png: &[u8], progress: &Progress) -> Result<MotionReport> {
        progress.report(0.98, "writing")?;
        let glb = document.with_added_clips(&animated.clips()).map_err(about(&self.input))?;
        let mut report = animated.report;
        report.warnings.extend(self.outputs().write_model(&glb, png, &progress.span(0.98, 1.0))?);
        finished(progress)?;
        report.warnings.splice(0..0, document.warnings);
        Ok(report)
    }
}

/// Retargeting, from file to file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RetargetJob {
    /// The character, and what is written.
    pub files: MotionFiles,
    /// GLB, glTF, VRM, FBX or BVH files with clips.
    pub sources: Vec<PathBuf>,
    /// The clips to take from those. With none, it is all of them.
    pub only: Vec<String>,
    /// Root motion and planted feet.
    pub options: RetargetOptions,
    /// How self-collision is taken out, if it is.
    pub untangle: Option<UntangleOptions>,
}

/// A file's skeleton, and its clips that move it.
#[non_exhaustive]
pub struct ClipFile {
    /// The skeleton at rest.
    pub skeleton: Skeleton,
    /// The only clip of a BVH or an FBX is named after the file, since its own name says nothing.
    pub clips: Vec<Clip>,
    /// The other files that were read.
    pub sources: Vec<PathBuf>,
}

/// Reads files of clips, and keeps the clips that `only` names, or all of them.
pub fn read_clip_files(paths: &[PathBuf], only: &[String], progress: &Progress) -> Result<Vec<ClipFile>> {
    let read = |path: &PathBuf| {
        progress.check()?;
        let (skeleton, mut clips, sources) = Reader::new(progress).clips(path, Sampling::Dense)?;
        names::clips(&clips, &[]).map_err(about(path))?;
        clips.retain(|clip| !clip.times.is_empty());
        let is_fbx = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fbx"));
        let is_alone = clips.len() == 1;
        clips
            .iter_mut()
            .filter(|clip| clip.name.is_empty() || is_fbx && is_alone)
            .for_each(|clip| clip.name = stem(path));
        Ok(ClipFile { skeleton, clips, sources })
    };
    let mut files: Vec<ClipFile> = paths.iter().map(read).collect::<Result<_>>()?;
    names::require_clips(files.iter().flat_map(|file| &file.clips), only)?;
    files.iter_mut().for_each(|file| file.clips.retain(|clip| only.is_empty() || only.contains(&clip.name)));
    Ok(files)
}

fn stem(path: &Path) -> String {
    (if path.is_dir() { path.file_name() } else { path.file_stem() })
        .map_or("clip".into(), |stem| stem.to_string_lossy().into())
}

/// Adds other files' clips to a rigged file.
pub fn retarget(job: &RetargetJob, progress: &Progress) -> Result<MotionReport> {
    let (files, outputs) = (&job.files, job.files.outputs());
    outputs.check(&job.sources)?;
    let document = read_for(&outputs, &files.input, progress)?;
    let rig = rig_of(&document, &files.input)?;
    let sources = read_clip_files(&job.sources, &job.only, progress)?;
    outputs.check(sources.iter().flat_map(|file| &file.sources))?;
    let clips: Vec<_> = sources.iter().flat_map(|file| file.clips.iter().map(|clip| (&file.skeleton, clip))).collect();
    let actor = Actor::new(&document.mesh, &rig.skeleton, &rig.skin);
    let animated = crate::retarget(&actor, &clips, &job.options, job.untangle.as_ref(), &progress.span(0.1, 0.8));
    let mut animated = animated.map_err(about(&files.input))?;
    let mut png = Vec::new();
    if files.preview.is_some() {
        let (clips, warnings) = (animated.clips(), &mut animated.report.warnings);
        png = reel::draw(
            &actor,
            &clips.iter().collect::<Vec<_>>(),
            files.animate,
            &PreviewOptions::default(),
            warnings,
            &progress.span(0.8, 0.98),
        )?;
    }
    files.deliver(document, animated, &png, progress)
}

/// Following a video, from file to file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FollowJob {
    /// The character, and what is written. The preview shows the video beside the fit.
    pub files: MotionFiles,
    /// The video.
    pub video: VideoSource,
    /// A camera file, in place of [`FollowOptions::camera`].
    pub camera: Option<PathBuf>,
    /// The clip's name. Without one, it is the video's.
    pub name: Option<String>,
    /// The rest.
    pub options: FollowOptions,
}

/// Adds a clip that follows a video to a rigged file.
pub fn follow(job: &FollowJob, progress: &Progress) -> Result<MotionReport> {
    let (files, outputs, mut options) = (&job.files, job.files.outputs(), job.options.clone());
    outputs.check(job.video.files()?.iter().chain(&job.camera))?;
    options.camera = job.camera.as_deref().map(read_camera).transpose()?.or(options.camera);
    options.validate()?;
    let document = read_for(&outputs, &files.input, progress)?;
    let rig = rig_of(&document, &files.input)?;
    let video = job.video.read(&progress.span(0.01, 0.1))?;
    let (actor, name) = (
        Actor::new(&document.mesh, &rig.skeleton, &rig.skin),
        job.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| stem(&job.video.path)),
    );
    let animated =
        crate::follow(&actor, &video, &name, &options, &progress.span(0.1, 0.9)).map_err(about(&job.video.path))?;
    let mut png = Vec::new();
    if let Some(fit) = animated.report.fit.as_ref().filter(|_| files.preview.is_some()) {
        png = reel::beside_video(
            &actor,
            &animated.motions[0].clip,
            (&video, &fit.camera),
            files.animate,
            &progress.span(0.9, 0.98),
        )?;
    }
    files.deliver(document, animated, &png, progress)
}

/// Adds gaits to a GLB that has just been rigged.
pub(super) fn add_gaits(rig: &mut Rig, glb: Vec<u8>, options: &GaitOptions, progress: &Progress) -> Result<Vec<u8>> {
    let document = sinew_formats::read_bytes("rigged.glb", glb)?;
    let own = rig_of(&document, Path::new("rigged.glb"))?;
    let (actor, mut options) = (Actor::new(&document.mesh, &own.skeleton, &own.skin), options.clone());
    options.plan = options.plan.or(Some(rig.report.plan));
    let animated = crate::animate(&Actor { frame: Some(rig.report.frame), ..actor }, &options, progress)?;
    let glb = document.with_added_clips(&animated.clips())?;
    rig.report.clips = animated.report.clips;
    Ok(glb)
}
