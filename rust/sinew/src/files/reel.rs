//! Pictures of clips, and the first frame of a video that is yet to be made.

use std::path::{Path, PathBuf};

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Clip, Error, Frame, Progress, Result};
use sinew_formats::Sampling;
use sinew_motion::follow::{Camera, Video, still};
use sinew_preview::{Image, Reel};

use super::{about, bake::rig_of, finished, names, outputs::Outputs, read_for};
use crate::{Actor, PreviewOptions, space::validate_mesh};

/// Drawing a file's clips.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PlayJob {
    /// A rigged character with clips.
    pub input: PathBuf,
    /// The PNG to write.
    pub output: PathBuf,
    /// The clips to draw. With none, it is the first twelve.
    pub clips: Vec<String>,
    /// The PNG plays them. Otherwise it has a strip of frames for each.
    pub animate: bool,
    /// The size of its views.
    pub picture: PreviewOptions,
}

/// Draws a file's clips, and gives any warnings.
pub fn play(job: &PlayJob, progress: &Progress) -> Result<Vec<String>> {
    let outputs = Outputs::new(None, Some(&job.output));
    let document = read_for(&outputs, &job.input, progress)?;
    let (rig, mut warnings) = (rig_of(&document, &job.input)?, document.warnings.clone());
    let png = document.clips(Sampling::Dense).and_then(|clips| {
        let chosen: Vec<&Clip> = names::clips(&clips, &job.clips)?.into_iter().map(|clip| &clips[clip]).collect();
        let actor = Actor::new(&document.mesh, &rig.skeleton, &rig.skin);
        draw(&actor, &chosen, job.animate, &job.picture, &mut warnings, &progress.span(0.1, 0.98))
    });
    outputs.write(&[], &png.map_err(about(&job.input))?, progress)?;
    finished(progress).map(|()| warnings)
}

pub(super) fn draw(
    actor: &Actor,
    clips: &[&Clip],
    animate: bool,
    options: &PreviewOptions,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<Vec<u8>> {
    let (skeleton, frame) = actor.checked()?;
    clips.iter().try_for_each(|clip| clip.validate(skeleton.joints.len()))?;
    if clips.len() > Reel::MOST_CLIPS {
        warnings.push(format!("the picture shows the first {} of {} clips", Reel::MOST_CLIPS, clips.len()));
    }
    progress.report(0.0, "drawing the preview")?;
    let reel = Reel { mesh: actor.mesh, rig: (&skeleton, actor.skin), frame, clips };
    if animate { reel.animation(options, progress) } else { Ok(reel.strips(options, progress)?.to_png()) }
}

/// A video's frames with the fitted character, seen by the same camera, beside or under each.
pub(super) fn beside_video(
    actor: &Actor,
    clip: &Clip,
    (video, camera): (&Video, &Camera),
    animate: bool,
    progress: &Progress,
) -> Result<Vec<u8>> {
    const COLUMNS: usize = 6;
    let both = |frame: usize| {
        let points = actor.skin.deform(&actor.mesh.positions, &actor.skeleton.skinning(&clip.poses[frame]));
        let fitted =
            still((&points, &[], &actor.mesh.triangles), |_, _| Vec3::new(0.8, 0.7, 0.6), camera, video.size());
        [video.frame(frame).to_vec(), fitted].map(|pixels| Image::from_pixels(video.size()[0], pixels))
    };
    if animate {
        return sinew_preview::animate(&clip.times, |frame| Image::grid(&both(frame), 2), progress);
    }
    let columns = (1..=COLUMNS).into_par_iter().map(|column| both(column * (video.len() - 1) / COLUMNS).into());
    let (filmed, fitted): (Vec<Image>, Vec<Image>) = columns.unzip();
    Ok(Image::grid(&[filmed, fitted].concat(), COLUMNS).to_png())
}

/// Drawing a character at rest and in colour, for a video generator to start from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FirstFrameJob {
    /// The character, with or without a rig.
    pub input: PathBuf,
    /// The PNG to write.
    pub output: PathBuf,
    /// The camera file to write, for following the video later.
    pub camera: Option<PathBuf>,
    /// Degrees from the character's front towards its left, and then up.
    pub view: [f32; 2],
    /// The picture's side in pixels.
    pub size: usize,
}

impl FirstFrameJob {
    /// A three-quarter view, from which both a stride and a sideways reach show.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), output: output.into(), camera: None, view: [45.0, 15.0], size: 960 }
    }
}

/// Draws the picture, writes its camera, and gives any warnings.
pub fn first_frame(job: &FirstFrameJob, progress: &Progress) -> Result<Vec<String>> {
    /// The share of the picture that the character takes. The rest is room to move in.
    const FILL: f32 = 0.7;
    if !(PreviewOptions::TILE_SIZES.contains(&job.size) && job.view.iter().all(|angle| angle.is_finite())) {
        return Err(Error::InvalidArgument(
            "the picture's side must be from 128 to 2048, and its angles finite".into(),
        ));
    }
    let outputs = Outputs::camera(job.camera.as_deref(), &job.output);
    let document = read_for(&outputs, &job.input, progress)?;
    let (mesh, mut warnings) = (&document.mesh, document.warnings.clone());
    let mut draw = || -> Result<(Camera, Image)> {
        validate_mesh(mesh)?;
        let rigged = document.rig.as_ref().map(|rig| Actor::new(mesh, &rig.skeleton, &rig.skin).checked());
        let frame = rigged.transpose()?.map_or(Frame::CANONICAL, |own| own.1);
        let (camera, paint) =
            (Camera::orbit(&mesh.positions, frame, job.view, Camera::USUAL_FIELD_OF_VIEW, FILL), document.paint()?);
        warnings.extend(paint.lacks_a_texture().then(|| "only PNG and JPEG textures are drawn".into()));
        progress.report(0.5, "drawing the preview")?;
        let surface = (&mesh.positions[..], &document.normals()?[..], &mesh.triangles[..]);
        let pixels = still(surface, |triangle, shares| paint.colour(triangle, shares), &camera, [job.size; 2]);
        Ok((camera, Image::from_pixels(job.size, pixels)))
    };
    let (camera, image) = draw().map_err(about(Path::new(&job.input)))?;
    let json = serde_json::to_vec_pretty(&camera).map_err(|error| Error::Io(error.to_string()))?;
    outputs.write(&json, &image.to_png(), progress)?;
    finished(progress).map(|()| warnings)
}
