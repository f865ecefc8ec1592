use std::path::PathBuf;

use sinew_core::{Error, Mesh, Progress, Result, Skeleton, Skin};
use sinew_formats::{Document, SourceRig};
use sinew_geometry::Surface;
use sinew_rig::{overwrite, remap_skin};

use super::{Outputs, about, deliver, read_edits, read_for, read_still};
use crate::{SkinOptions, SkinReport, skinning};

/// Two meshes are one character's when their boxes are no further apart than this share of the source's size.
const SAME_PLACE: f32 = 0.25;
/// A mesh that reaches no further from the origin than this share of the source's size is in larger units.
const SHRUNK: f32 = 0.03;

/// Where a skin job's weights come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeightSource {
    /// Solved for the input's own skeleton.
    #[default]
    Solve,
    /// Copied from the input's parts of this name, which keep theirs, to its other parts.
    Part(String),
    /// Copied from another rigged file. An input with no skeleton takes that file's; one with its own is matched by name.
    File(PathBuf),
}

/// Weighting one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SkinJob {
    /// The character.
    pub input: PathBuf,
    /// The GLB, VRM or FBX to write.
    pub output: PathBuf,
    /// A PNG sheet to write.
    pub preview: Option<PathBuf>,
    /// Where the weights come from.
    pub source: WeightSource,
    /// An edits file, in place of [`SkinOptions::edits`].
    pub edits: Option<PathBuf>,
    /// Everything else.
    pub options: SkinOptions,
}

impl SkinJob {
    /// A job with the default options.
    pub fn new(input: impl Into<PathBuf>, output: impl Into<PathBuf>) -> Self {
        let (input, output, options) = (input.into(), output.into(), SkinOptions::default());
        Self { input, output, preview: None, source: WeightSource::Solve, edits: None, options }
    }
}

/// Gives a file new weights and writes it. No joint of its own is added, moved or renamed.
pub fn skin(job: &SkinJob, progress: &Progress) -> Result<SkinReport> {
    job.options.validate()?;
    let outputs = Outputs::new(Some(&job.output), job.preview.as_deref());
    outputs.check(job.edits.iter().chain(&job.options.networks.weights).chain([&job.input]))?;
    let mut options = SkinOptions { edits: read_edits(job.edits.as_ref(), &job.options.edits)?, ..job.options.clone() };
    let document = read_for(&outputs, &job.input, progress)?;
    let donor = match &job.source {
        WeightSource::File(path) => {
            let donor = read_still(&outputs, path, progress)?;
            let no_rig = || about(path)(Error::InvalidInput("it has no weights to copy: rig it first".into()));
            Some((donor.mesh, donor.rig.ok_or_else(no_rig)?))
        }
        _ => None,
    };
    options.previous = document.rig.as_ref().map(|rig| rig.skin.clone());
    let mut work = Work { document: &document, options, warnings: document.warnings.clone(), solved: None };
    let (skeleton, skin) = work.weights(&job.source, donor, &progress.span(0.1, 0.85)).map_err(about(&job.input))?;
    let glb = if document.rig.is_some() { document.with_weights(&skin) } else { document.with_rig(&skeleton, &skin) };
    let glb = glb.map_err(about(&job.input))?;
    let rig = (&document.mesh, &skeleton, &skin);
    work.warnings.extend(deliver(&outputs, (&job.input, &glb), rig, None, &progress.span(0.85, 1.0))?);
    let mut report = work.solved.unwrap_or_else(|| SkinReport::new(&skeleton, &skin, Vec::new()));
    report.warnings.splice(0..0, work.warnings);
    Ok(report)
}

struct Work<'a> {
    document: &'a Document,
    options: SkinOptions,
    warnings: Vec<String>,
    /// The report of weights that were solved, and not copied.
    solved: Option<SkinReport>,
}

impl Work<'_> {
    fn weights(
        &mut self,
        source: &WeightSource,
        donor: Option<(Mesh, SourceRig)>,
        progress: &Progress,
    ) -> Result<(Skeleton, Skin)> {
        let (mesh, edits) = (&self.document.mesh, &self.options.edits);
        if !(edits.pins.is_empty() && edits.drop.is_empty() && edits.chains.is_empty()) {
            self.warnings.push("only the regions of the edits apply, since skinning never changes a joint".into());
        }
        let (skeleton, mut skin) = match (donor, &self.document.rig, source) {
            (Some((from, rig)), _, _) => self.copy_from_file(&from, rig, progress)?,
            (None, None, _) => {
                let cause = "it has no skeleton to weight: use `sinew rig`, or copy a rigged file's with --from";
                return Err(Error::InvalidInput(cause.into()));
            }
            (None, Some(own), WeightSource::Part(name)) => {
                (own.skeleton.clone(), self.copy_from_part(name, own, progress)?)
            }
            (None, Some(own), _) => {
                let (skin, report) = crate::skin_with_report(mesh, &own.skeleton, &self.options, progress)?;
                self.solved = Some(report);
                return Ok((own.skeleton.clone(), skin));
            }
        };
        if !edits.regions.is_empty() {
            let previous = self.document.rig.as_ref().map(|rig| (&rig.skeleton, &rig.skin));
            let (input, mut named) = ((mesh, &Surface::try_new(mesh, progress)?), skinning::with_roles(&skeleton));
            overwrite(&mut skin, &edits.bind_regions(input, &mut named, previous, &mut self.warnings)?);
        }
        Ok((skeleton, skin))
    }

    fn copy_from_file(&self, from: &Mesh, donor: SourceRig, progress: &Progress) -> Result<(Skeleton, Skin)> {
        let to = &self.document.mesh;
        let (source, target) = (from.bounds(), to.bounds());
        let gap = (target.min - source.max).max(source.min - target.max).max_element();
        // A ring is as small as a mesh in the wrong units, but lies at a finger instead of at the origin.
        let is_shrunk = target.min.abs().max(target.max.abs()).max_element() < SHRUNK * source.size();
        if gap > SAME_PLACE * source.size() || target.size() > source.size() / SAME_PLACE || is_shrunk {
            let cause =
                "it is not in the same place, or not at the same scale, as the mesh that weights are copied from";
            return Err(Error::InvalidInput(cause.into()));
        }
        let skin = crate::transfer(&weighted(from, &donor.skin, |_| true)?, &donor.skin, to, &self.options, progress)?;
        let Some(own) = &self.document.rig else { return Ok((donor.skeleton, skin)) };
        let heirs =
            sinew_rig::counterparts(&skinning::with_roles(&donor.skeleton), &skinning::with_roles(&own.skeleton));
        Ok((own.skeleton.clone(), remap_skin(&skin, &heirs, skin.influences)))
    }

    fn copy_from_part(&self, name: &str, own: &SourceRig, progress: &Progress) -> Result<Skin> {
        let mesh = &self.document.mesh;
        let mut is_source = vec![false; mesh.positions.len()];
        let parts = mesh.parts.iter().filter(|part| part.name == name);
        parts.for_each(|part| is_source[part.vertices.clone()].fill(true));
        if !is_source.contains(&true) {
            let mut names: Vec<&str> = mesh.parts.iter().map(|part| part.name.as_str()).collect();
            names.dedup();
            names.truncate(20);
            return Err(Error::InvalidArgument(format!("it has no part called {name:?}; its parts are {names:?}")));
        }
        let from = weighted(mesh, &own.skin, |vertex| is_source[vertex])?;
        let mut skin = crate::transfer(&from, &own.skin, mesh, &self.options, progress)?;
        let same: Vec<usize> = (0..own.skeleton.joints.len()).collect();
        let kept = remap_skin(&own.skin, &same, skin.influences);
        for vertex in (0..is_source.len()).filter(|&vertex| is_source[vertex] && kept.of(vertex).next().is_some()) {
            let slots = vertex * skin.influences..(vertex + 1) * skin.influences;
            skin.joints[slots.clone()].copy_from_slice(&kept.joints[slots.clone()]);
            skin.weights[slots.clone()].copy_from_slice(&kept.weights[slots]);
        }
        Ok(skin)
    }
}

/// The mesh with only those triangles whose corners are all wanted and have weights.
fn weighted(mesh: &Mesh, skin: &Skin, wanted: impl Fn(usize) -> bool) -> Result<Mesh> {
    let usable = |&vertex: &u32| wanted(vertex as usize) && skin.of(vertex as usize).next().is_some();
    let triangles: Vec<[u32; 3]> =
        mesh.triangles.iter().copied().filter(|corners| corners.iter().all(usable)).collect();
    if triangles.is_empty() {
        return Err(Error::InvalidInput("the mesh to copy from has no weights".into()));
    }
    Ok(Mesh::new(mesh.positions.clone(), triangles))
}
