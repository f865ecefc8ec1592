//! A file's clips without self-collision, and pictures of the change.

use std::path::PathBuf;

use rayon::prelude::*;
use sinew_core::{Bone, Clip, Error, Progress, Result, Role};
use sinew_formats::{Document, Sampling};
use sinew_preview::{Comparison, Posed};

use super::{
    JointWishes, about,
    bake::{read_baked, rig_of},
    finished, names,
    outputs::Outputs,
    read_for,
};
use crate::{
    PreviewOptions, UntangleOptions, UntangleReport, baking::Prepared, skinning::with_roles,
    untangling::untangle_prepared,
};

/// Untangling, from file to file. It writes a model, a picture or both.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct UntangleJob {
    /// A rigged character with clips.
    pub input: PathBuf,
    /// The GLB, VRM or FBX to write.
    pub output: Option<PathBuf>,
    /// A PNG of the clip that crossed most, before and after.
    pub preview: Option<PathBuf>,
    /// The PNG is animated.
    pub animate: bool,
    /// The size of its views.
    pub picture: PreviewOptions,
    /// The character's blob.
    pub baked: Option<PathBuf>,
    /// The clips to untangle. With none, it is all of them.
    pub clips: Vec<String>,
    /// Meshes, materials or joints that collide with nothing.
    pub left_out: Vec<String>,
    /// Pins and fades.
    pub joints: JointWishes,
    /// The rest.
    pub options: UntangleOptions,
}

impl UntangleJob {
    /// A job with the default options, and no output yet.
    pub fn new(input: impl Into<PathBuf>) -> Self {
        Self { input: input.into(), ..Self::default() }
    }
}

/// Untangles a file's clips. Everything else in the file is kept.
pub fn untangle(job: &UntangleJob, progress: &Progress) -> Result<UntangleReport> {
    let outputs = Outputs::new(job.output.as_deref(), job.preview.as_deref());
    outputs.check(&job.baked)?;
    let document = read_for(&outputs, &job.input, progress)?;
    rig_of(&document, &job.input)?;
    let baked = job.baked.as_deref().map(read_baked).transpose()?;
    let (mut report, glb, png) = work(job, &document, baked.as_ref(), progress).map_err(about(&job.input))?;
    progress.report(0.99, "writing")?;
    report.warnings.extend(outputs.write_model(&glb, &png, &progress.span(0.99, 1.0))?);
    finished(progress)?;
    report.warnings.splice(0..0, document.warnings);
    Ok(report)
}

fn work(
    job: &UntangleJob,
    document: &Document,
    baked: Option<&sinew_runtime::Baked>,
    progress: &Progress,
) -> Result<(UntangleReport, Vec<u8>, Vec<u8>)> {
    let (rig, mut options) = (rig_of(document, &job.input)?, job.options.clone());
    let skeleton = with_roles(&rig.skeleton);
    names::leave_out(&job.left_out, &document.mesh, &skeleton, &mut options.bake)?;
    job.joints.apply(&skeleton, &mut options.repair)?;
    // Baked shapes and fields know nothing of what is left out now, unless their joints are switched off.
    if baked.is_some() && options.solver != crate::Solver::Exact {
        if !options.bake.truth.left_out_parts.is_empty() {
            return Err(Error::InvalidArgument(
                "a mesh cannot be left out of baked data: leave it out when you bake".into(),
            ));
        }
        for (joint, control) in options.repair.joints.iter_mut().enumerate() {
            control.left_out |= options.bake.truth.left_out_joints.contains(&joint);
        }
    }
    let mut clips = document.clips(if options.repair.independent_frames { Sampling::Keys } else { Sampling::Dense })?;
    let chosen = names::clips(&clips, &job.clips)?;
    let before: Vec<Clip> = chosen.iter().map(|&clip| clips[clip].clone()).collect();
    let character = Prepared::new(&document.mesh, &skeleton, &rig.skin, &options.bake, &progress.span(0.01, 0.03))?;
    let solved = if job.preview.is_some() { 0.8 } else { 0.98 };
    let untangled = untangle_prepared(&character, &before, baked, &options, &progress.span(0.03, solved))?;

    let mut png = Vec::new();
    let worst = (0..before.len()).rev().max_by_key(|&clip| untangled.report.clips[clip].crossings_before);
    if let Some(worst) = worst.filter(|_| job.preview.is_some()) {
        png = draw(job, &character, [&before[worst], &untangled.clips[worst]], &progress.span(solved, 0.98))?;
    }
    chosen.into_iter().zip(untangled.clips).for_each(|(number, clip)| clips[number] = clip);
    let glb = if job.output.is_some() { document.with_clips(&clips)? } else { Vec::new() };
    Ok((untangled.report, glb, png))
}

fn draw(job: &UntangleJob, character: &Prepared, clips: [&Clip; 2], progress: &Progress) -> Result<Vec<u8>> {
    progress.report(0.0, "drawing the preview")?;
    let Prepared { mesh, skeleton, skin, frame, truth } = character;
    let trunk = skeleton.find(Role::centre(Bone::Hips)).unwrap_or(0);
    let both = |number: usize| {
        let mut tester = truth.tester();
        clips.map(|clip| {
            let skinning = skeleton.skinning(&clip.poses[number]);
            Posed {
                positions: skin.deform(&mesh.positions, &skinning),
                crossings: tester.crossings(&skinning).iter().map(|crossing| crossing.segment[0]).collect(),
                forward: skinning[trunk].transform_vector3(frame.forward),
            }
        })
    };
    let comparison = Comparison { triangles: &mesh.triangles, up: frame.up, times: &clips[0].times, frame: &both };
    if job.animate {
        return comparison.animation(&job.picture, progress);
    }
    let poses = clips[0].poses.par_iter();
    let crossings: Vec<usize> =
        poses.map_init(|| truth.tester(), |tester, pose| tester.count(&skeleton.skinning(pose))).collect();
    Ok(comparison.sheet(&crossings, &job.picture).to_png())
}
