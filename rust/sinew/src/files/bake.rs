//! From a rigged file to its run-time blob.

use std::path::{Path, PathBuf};

use serde::Serialize;
use sinew_core::{Clip, Error, Progress, Result, Skeleton};
use sinew_formats::{Document, Reader, Sampling, SourceRig};
use sinew_runtime::Baked;

use super::{about, finished, names, outputs::Outputs, read_still};
use crate::{BakeOptions, report::VERSION, skinning::with_roles};

/// A bake, from file to file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BakeJob {
    /// A rigged character.
    pub input: PathBuf,
    /// The blob to write.
    pub output: PathBuf,
    /// Files whose clips the field also learns from. Their joints are matched by name.
    pub seed_clips: Vec<PathBuf>,
    /// Meshes, materials or joints that collide with nothing.
    pub left_out: Vec<String>,
    /// The rest.
    pub options: BakeOptions,
}

impl BakeJob {
    /// A job with the default options.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        let (input, output) = (input.into(), output.into());
        Self { input, output, seed_clips: Vec::new(), left_out: Vec::new(), options: BakeOptions::default() }
    }
}

/// What a bake wrote.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BakeReport {
    /// The version of the serialised form.
    pub version: u32,
    /// The blob's size.
    pub bytes: usize,
    /// Its joints.
    pub joints: usize,
    /// Its collision shapes.
    pub shapes: usize,
    /// The pairs of limbs that its field covers, or `None` if it has no field.
    pub field_heads: Option<usize>,
    /// The frames of clips that the field was seeded with.
    pub seed_frames: usize,
    /// What the user should know, one line each.
    pub warnings: Vec<String>,
}

/// Bakes a rigged file. The file's own clips are seeds only if it is among [`BakeJob::seed_clips`].
pub fn bake(job: &BakeJob, progress: &Progress) -> Result<BakeReport> {
    let outputs = Outputs::blob(&job.output);
    outputs.check(&job.seed_clips)?;
    outputs.check(&job.options.weights)?;
    let document = read_still(&outputs, &job.input, progress)?;
    let rig = rig_of(&document, &job.input)?;
    let mut options = job.options.clone();
    names::leave_out(&job.left_out, &document.mesh, &with_roles(&rig.skeleton), &mut options)
        .map_err(about(&job.input))?;
    let seeds = job.seed_clips.iter().map(|path| seeds(&outputs, path, &rig.skeleton, progress));
    let seeds = seeds.collect::<Result<Vec<_>>>()?.concat();
    let baked = crate::bake(&document.mesh, &rig.skeleton, &rig.skin, &seeds, &options, &progress.span(0.01, 0.99));
    let baked = baked.map_err(about(&job.input))?;
    let bytes = baked.to_bytes();
    outputs.write(&bytes, &[], progress)?;
    finished(progress)?;
    Ok(BakeReport {
        version: VERSION,
        bytes: bytes.len(),
        joints: baked.rig.joints.len(),
        shapes: baked.shapes.hulls.len(),
        field_heads: baked.field.map(|field| field.heads.len()),
        seed_frames: seeds.iter().map(|clip| clip.times.len()).sum(),
        warnings: document.warnings,
    })
}

fn seeds(outputs: &Outputs, path: &Path, skeleton: &Skeleton, progress: &Progress) -> Result<Vec<Clip>> {
    progress.check()?;
    let (source, clips, sources) = Reader::new(progress).clips(path, Sampling::Dense)?;
    outputs.check(&sources)?;
    names::clips(&clips, &[]).map_err(about(path))?;
    clips.into_iter().map(|clip| names::adopt(clip, &source, skeleton).map_err(about(path))).collect()
}

pub(super) fn rig_of<'a>(document: &'a Document, path: &Path) -> Result<&'a SourceRig> {
    document
        .rig
        .as_ref()
        .ok_or_else(|| about(path)(Error::InvalidInput("it has no skeleton: run sinew rig first".into())))
}

pub(super) fn read_baked(path: &Path) -> Result<Baked> {
    let bytes = super::read_bytes(path, "baked data", Baked::MAX_BYTES as u64);
    bytes.and_then(|bytes| Baked::from_bytes(&bytes)).map_err(about(path))
}
