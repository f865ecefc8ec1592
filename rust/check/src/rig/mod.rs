//! What is wrong with a skeleton and its weights.

mod bend;
mod layers;
mod probe;
mod structure;

use serde::Serialize;
use sinew_core::{Error, Frame, Mesh, Progress, Result, Skeleton, Skin};
use sinew_geometry::Bvh;

use crate::{Fault, Finding, REPORT_VERSION, Severity, finding::worst_first, is_humanoid, mesh::Welded};
pub use bend::{BendMeasure, BendTest};

/// A rig's figures and faults.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RigReport {
    /// [`REPORT_VERSION`].
    pub version: u32,
    /// How many joints there are.
    pub joints: usize,
    /// The most joints that move one vertex.
    pub influences: usize,
    /// Whether its roles include two arms and two legs.
    pub humanoid: bool,
    /// The bend test. Empty if the weights are not valid.
    pub bend: Vec<BendMeasure>,
    /// The faults, worst first. Each measure past its limit is one.
    pub findings: Vec<Finding>,
}

/// A rig whose arrays agree with each other.
struct Rig<'a> {
    welded: Welded<'a>,
    /// Over the welded surface.
    bvh: Bvh,
    skeleton: &'a Skeleton,
    skin: &'a Skin,
    frame: Frame,
}

impl Rig<'_> {
    fn size(&self) -> f32 {
        self.welded.surface.bounds.size()
    }
}

/// Examines a rig and runs the bend test on it. Joints are found by role, so recognise a foreign
/// skeleton's roles first. Arrays that do not belong together get a single error.
pub fn check_rig(mesh: &Mesh, skeleton: &Skeleton, skin: &Skin, frame: Frame) -> RigReport {
    Progress::unstoppable(|progress| try_check_rig(mesh, skeleton, skin, frame, progress))
}

/// As [`check_rig`], unless it is cancelled.
pub fn try_check_rig(
    mesh: &Mesh,
    skeleton: &Skeleton,
    skin: &Skin,
    frame: Frame,
    progress: &Progress,
) -> Result<RigReport> {
    let (joints, humanoid) = (skeleton.joints.len(), is_humanoid(skeleton));
    let report = RigReport { version: REPORT_VERSION, joints, humanoid, ..RigReport::default() };
    if let Err(error) = validate(mesh, skeleton, skin) {
        return Ok(RigReport { findings: vec![Finding::new(Fault::Unusable, error.to_string())], ..report });
    }
    let welded = Welded::new(mesh, progress)?;
    let bvh = Bvh::try_new(&welded.surface.points, &welded.surface.triangles, progress)?;
    let rig = Rig { welded, bvh, skeleton, skin, frame };
    let mut findings = structure::examine(&rig);
    let usable = findings.iter().all(|finding| finding.severity < Severity::Error);
    let bend = if usable { bend::measure(&rig, progress)? } else { Vec::new() };
    findings.extend(bend.iter().filter_map(BendMeasure::finding));
    let influences = (0..skin.vertex_count()).map(|vertex| skin.of(vertex).count()).max().unwrap_or(0);
    Ok(RigReport { influences, bend, findings: worst_first(findings), ..report })
}

fn validate(mesh: &Mesh, skeleton: &Skeleton, skin: &Skin) -> Result<()> {
    mesh.validate()?;
    skeleton.validate()?;
    let vertices = mesh.positions.len();
    if skin.vertex_count() != vertices || skin.joints.len() != skin.weights.len() {
        return Err(Error::InvalidInput(format!("the skin does not have one row for each of {vertices} vertices")));
    }
    let named = (0..vertices).flat_map(|vertex| skin.of(vertex)).map(|(joint, _)| joint).max().unwrap_or(0);
    if named >= skeleton.joints.len() {
        return Err(Error::InvalidInput(format!("the skin uses joint {named}, which the skeleton does not have")));
    }
    Ok(())
}
