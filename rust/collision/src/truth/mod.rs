//! The exact test of a pose: which triangles cross, apart from creases and overlaps that exist at rest.
//!
//! The surface is cut into small zones, each of one joint. A table says which pairs of zones count. A test bounds
//! the zones without skinning them, and skins only those whose bounds meet.

mod creases;
mod paths;
mod tester;
mod triangles;
mod zones;

use std::ops::Range;

use glam::{Affine3A, Vec3, Vec3A};
use sinew_core::{Error, Mesh, Progress, Result, Skeleton, Skin};
use sinew_geometry::Surface;

use self::creases::Doubts;
pub use self::tester::{Crossing, Tester};
pub(crate) use self::{creases::Doubt, triangles::nearest_point};

/// A long, low creature is treated as at least this tall, as a share of its longest side.
const LEAST_HEIGHT: f32 = 0.5;
/// The longest sides for which products of lengths are safe in single precision.
const SIZES: std::ops::RangeInclusive<f32> = 1e-4..=1e6;

/// What counts as a crossing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TruthOptions {
    /// Surface that is closer than this along the skin may fold into itself. A share of the height.
    pub crease: f32,
    /// The direction in which the height is measured, of unit length.
    pub up: Vec3,
    /// Joints whose surface is left out, with that of their descendants.
    pub left_out_joints: Vec<usize>,
    /// Indices into [`Mesh::parts`] that are left out.
    pub left_out_parts: Vec<usize>,
}

impl Default for TruthOptions {
    fn default() -> Self {
        Self { crease: 0.25, up: Vec3::Y, left_out_joints: Vec::new(), left_out_parts: Vec::new() }
    }
}

/// A small patch of surface that one joint moves most.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Zone {
    /// That joint.
    pub joint: usize,
    /// The middle of its box, at rest.
    pub centre: Vec3,
    /// From the centre to its farthest corner.
    pub radius: f32,
    /// Its area.
    pub area: f32,
    pub(crate) points: Range<usize>,
    pub(crate) triangles: Range<usize>,
    blend: Vec<Influence>,
}

impl Zone {
    /// Every joint that moves any of it.
    pub(crate) fn joints(&self) -> impl Iterator<Item = usize> + '_ {
        self.blend.iter().map(|own| own.joint)
    }
}

/// One joint's weights over a zone lie within `spread` of `weight`. A zone's `weight`s sum to one.
#[derive(Clone, Copy, Debug)]
struct Influence {
    joint: usize,
    weight: f32,
    spread: f32,
}

/// Two joints, which may be the same one, and the zones of each that may cross the other's.
#[derive(Clone, Debug)]
pub(crate) struct JointPair {
    pub joints: [usize; 2],
    zones: [Vec<u32>; 2],
}

/// A character, prepared for testing poses.
#[derive(Clone, Debug, Default)]
pub struct Truth {
    height: f32,
    /// In order of joint.
    zones: Vec<Zone>,
    zones_of_joint: Vec<Range<usize>>,
    /// Each zone has its own copies of its corners.
    pub(crate) points: Vec<Vec3A>,
    /// For each point, where its weights start, and then their end.
    weight_starts: Vec<u32>,
    weights: Vec<(u32, f32)>,
    pub(crate) triangles: Vec<[u32; 3]>,
    /// For each triangle, its index in the mesh.
    sources: Vec<u32>,
    doubts: Doubts,
    pub(crate) pairs: Vec<JointPair>,
}

impl Truth {
    /// Prepares a skinned mesh. Triangles with a corner that no joint moves are left out.
    pub fn new(
        mesh: &Mesh,
        skeleton: &Skeleton,
        skin: &Skin,
        options: &TruthOptions,
        progress: &Progress,
    ) -> Result<Self> {
        validate(mesh, skeleton, skin, options)?;
        progress.report(0.0, "dividing the surface")?;
        let surface = Surface::try_new(mesh, progress)?;
        let extent = surface.bounds.extent();
        if !SIZES.contains(&extent.max_element()) {
            let (size, least, most) = (extent.max_element(), SIZES.start(), SIZES.end());
            return Err(Error::LimitExceeded(format!(
                "the mesh's size is {size:e}; collision takes {least:e} to {most:e}"
            )));
        }
        let mut truth =
            Self { height: extent.dot(options.up.abs()).max(LEAST_HEIGHT * extent.max_element()), ..Self::default() };
        let welded = zones::divide(&mut truth, mesh, &surface, skeleton, skin, options, progress)?;
        progress.report(0.4, "measuring along the skin")?;
        let mut paths = paths::measure(&truth, &surface, &welded, progress)?;
        creases::link_shells(&mut paths, &truth, &surface, &welded, skeleton, progress)?;
        truth.doubts = Doubts::new(&truth, &paths, options.crease * truth.height, progress)?;
        truth.pairs = truth.joint_pairs();

        progress.report(0.8, "finding overlaps at rest")?;
        let mut tester = truth.tester();
        tester.doubt = Doubt::MOST;
        for Crossing { zones: [a, b], .. } in tester.crossings(&vec![Affine3A::IDENTITY; skeleton.joints.len()]) {
            truth.doubts.ignore(a, b);
        }
        truth.pairs = truth.joint_pairs();
        progress.report(1.0, "finding overlaps at rest")?;
        Ok(truth)
    }

    /// The length that shares such as [`TruthOptions::crease`] are of: the height, or half the longest side if that
    /// is more.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// The zones, in order of joint.
    pub fn zones(&self) -> &[Zone] {
        &self.zones
    }

    /// The indices of a joint's zones.
    pub fn zones_of(&self, joint: usize) -> Range<usize> {
        self.zones_of_joint[joint].clone()
    }

    /// A zone's triangles, as indices into the mesh's.
    pub fn triangles_of(&self, zone: usize) -> &[u32] {
        &self.sources[self.zones[zone].triangles.clone()]
    }

    /// Whether a crossing between two zones counts.
    pub fn counts(&self, a: usize, b: usize) -> bool {
        self.doubt(a, b) == Doubt::NONE
    }

    /// Whether shapes should keep two joints' zones apart: they count, or are near the edge of a crease.
    pub fn may_cross(&self, a: usize, b: usize) -> bool {
        self.doubt(a, b) <= Doubt::LIKELY && self.zones[a].joint != self.zones[b].joint
    }

    /// Scratch space for testing poses on one thread.
    pub fn tester(&self) -> Tester<'_> {
        Tester::new(self)
    }

    pub(crate) fn doubt(&self, a: usize, b: usize) -> Doubt {
        self.doubts.get(a, b)
    }

    pub(crate) fn joint_count(&self) -> usize {
        self.zones_of_joint.len()
    }

    /// The joints that move a point, with their weights.
    pub(crate) fn weights_of(&self, point: usize) -> &[(u32, f32)] {
        &self.weights[self.weight_starts[point] as usize..self.weight_starts[point + 1] as usize]
    }

    fn joint_pairs(&self) -> Vec<JointPair> {
        let facing = |own: usize, other: usize| -> Vec<u32> {
            let meets = |&zone: &usize| self.zones_of(other).any(|partner| self.doubt(zone, partner) <= Doubt::MOST);
            self.zones_of(own).filter(meets).map(|zone| zone as u32).collect()
        };
        let joints = self.zones_of_joint.len();
        let pairs = (0..joints).flat_map(|a| (a..joints).map(move |b| [a, b]));
        let pairs = pairs.map(|[a, b]| JointPair { joints: [a, b], zones: [facing(a, b), facing(b, a)] });
        pairs.filter(|pair| !pair.zones[0].is_empty()).collect()
    }
}

fn validate(mesh: &Mesh, skeleton: &Skeleton, skin: &Skin, options: &TruthOptions) -> Result<()> {
    mesh.validate()?;
    skeleton.validate()?;
    let (vertices, joints) = (mesh.positions.len(), skeleton.joints.len());
    let fail = |cause: String| Err(Error::InvalidArgument(cause));
    if skin.vertex_count() != vertices || skin.joints.len() != skin.weights.len() {
        return fail(format!("the skin does not have weights for exactly {vertices} vertices"));
    }
    if skin.joints.iter().any(|&joint| usize::from(joint) >= joints) || !skin.weights.iter().all(|w| w.is_finite()) {
        return fail(format!("the skin has a weight that is not finite, or is for none of the {joints} joints"));
    }
    if !(0.0..=10.0).contains(&options.crease) {
        return fail(format!("the crease distance is {}, but must be from 0 to 10 heights", options.crease));
    }
    if !options.up.is_normalized() {
        return fail("the up direction does not have unit length".into());
    }
    if options.left_out_joints.iter().any(|&joint| joint >= joints)
        || options.left_out_parts.iter().any(|&part| part >= mesh.parts.len())
    {
        return fail("a joint or a part to leave out does not exist".into());
    }
    Ok(())
}
