//! Checks a mesh, and brings it to a size and place where single precision is safe.

use std::borrow::Cow;

use glam::Vec3;
use sinew_core::{Bounds, Error, Joint, Mesh, Progress, Result, Skeleton};
use sinew_rig::Edits;

/// The sizes that a mesh may have.
const SIZES: std::ops::RangeInclusive<f32> = 1e-30..=1e30;
/// Meshes of these sizes are left as they are.
const EASY_SIZES: std::ops::RangeInclusive<f32> = 0.25..=4.0;
/// A mesh further than this many of its sizes from the origin is brought there.
const FAR: f32 = 2.0;
/// Further than this, neighbouring floats are more than 1% of the mesh's size apart.
const TOO_FAR: f32 = 1e5;
/// Stray vertices and joints are held within this distance, so that its square is finite.
const HORIZON: f32 = 1e9;
/// A mesh thinner than this share of its size has no inside.
const FLAT: f32 = 1e-3;

/// From the caller's space to the working one. The scale is a power of two, so it loses nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Space {
    centre: Vec3,
    scale: f32,
}

impl Space {
    /// The working space for a mesh, which is checked on the way.
    pub fn around(mesh: &Mesh) -> Result<Self> {
        validate_mesh(mesh)?;
        let bounds = Bounds::of(corners(mesh));
        let (size, distance) = (bounds.size(), bounds.centre().abs().max_element());
        if size == 0.0 {
            return Err(Error::InvalidInput("the mesh has no size: all its triangles are at one point".into()));
        }
        if !SIZES.contains(&size) {
            let (least, most) = (SIZES.start(), SIZES.end());
            return Err(Error::LimitExceeded(format!(
                "the mesh's size is {size:e}; the limits are {least:e} and {most:e}"
            )));
        }
        if distance > TOO_FAR * size {
            return Err(Error::InvalidInput(format!(
                "the mesh is {:.0} times its own size from the origin, so rounding has destroyed its shape: move it there",
                distance / size
            )));
        }
        let scale = if EASY_SIZES.contains(&size) { 1.0 } else { 2.0_f32.powi(-(size.log2().floor() as i32)) };
        Ok(Self { centre: if distance > FAR * size { bounds.centre() } else { Vec3::ZERO }, scale })
    }

    pub fn point(self, point: Vec3) -> Vec3 {
        ((point - self.centre) * self.scale).clamp(Vec3::splat(-HORIZON), Vec3::splat(HORIZON))
    }

    pub fn mesh(self, mesh: &Mesh) -> Cow<'_, Mesh> {
        if mesh.positions.iter().all(|&position| self.point(position) == position) {
            return Cow::Borrowed(mesh);
        }
        let positions = mesh.positions.iter().map(|&position| self.point(position)).collect();
        Cow::Owned(Mesh { positions, triangles: mesh.triangles.clone(), parts: mesh.parts.clone() })
    }

    pub fn edits(self, edits: &Edits) -> Edits {
        edits.transformed(self.centre, self.scale)
    }

    pub fn skeleton(self, skeleton: &Skeleton) -> Skeleton {
        moved(skeleton.clone(), |point| self.point(point))
    }

    /// Back to the caller's space.
    pub fn restore(self, skeleton: Skeleton) -> Skeleton {
        moved(skeleton, |point| self.restore_point(point))
    }

    pub fn restore_point(self, point: Vec3) -> Vec3 {
        point / self.scale + self.centre
    }

    /// What a length in the caller's space is multiplied by.
    pub fn scale(self) -> f32 {
        self.scale
    }
}

pub(crate) fn moved(mut skeleton: Skeleton, place: impl Fn(Vec3) -> Vec3) -> Skeleton {
    for joint in &mut skeleton.joints {
        (joint.position, joint.tail) = (place(joint.position), joint.tail.map(&place));
    }
    skeleton
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = Vec3> + '_ {
    mesh.triangles.iter().flatten().map(|&vertex| mesh.positions[vertex as usize])
}

pub(crate) fn validate_mesh(mesh: &Mesh) -> Result<()> {
    mesh.validate()?;
    let fits = |rows: &std::ops::Range<usize>, count: usize| rows.start <= rows.end && rows.end <= count;
    let (vertices, triangles) = (mesh.positions.len(), mesh.triangles.len());
    match mesh.parts.iter().find(|part| !fits(&part.vertices, vertices) || !fits(&part.triangles, triangles)) {
        Some(part) => Err(Error::InvalidArgument(format!("the part {:?} reaches outside the mesh", part.name))),
        None => Ok(()),
    }
}

/// Refuses a mesh, in working space, that has no inside for a skeleton to lie in.
pub(crate) fn require_volume(mesh: &Mesh, progress: &Progress) -> Result<()> {
    let furthest = |offset: &dyn Fn(Vec3) -> Vec3| {
        let found = corners(mesh).map(offset).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        progress.check().map(|()| found.unwrap_or_default())
    };
    let first = corners(mesh).next().unwrap_or_default();
    let length = furthest(&|point| point - first)?;
    let width = furthest(&|point| (point - first).reject_from(length))?;
    let normal = length.cross(width).normalize_or_zero();
    let depth = furthest(&|point| (point - first).project_onto_normalized(normal))?;
    let has_area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize]);
        (b - a).cross(c - a) != Vec3::ZERO
    };
    let cause = if !mesh.triangles.iter().any(has_area) {
        "none of the mesh's triangles has any area"
    } else if width.length() < FLAT * length.length() {
        "the mesh is flat: it lies along one line, and has no inside for a skeleton"
    } else if depth.length() < FLAT * length.length() {
        "the mesh is flat: it lies in one plane, and has no inside for a skeleton"
    } else {
        return Ok(());
    };
    Err(Error::InvalidInput(cause.into()))
}

/// Refuses a prefix that was made for another mesh, or in other units or axes.
pub(crate) fn require_inside(prefix: &Skeleton, mesh: &Mesh) -> Result<()> {
    /// How far outside the mesh's box a joint may be, as a share of its size.
    const MARGIN: f32 = 0.05;
    let (bounds, body) = (Bounds::of(corners(mesh)), sinew_rig::as_prefix(prefix)?);
    let is_outside = |point: Vec3| point.clamp(bounds.min, bounds.max).distance(point) > MARGIN * bounds.size();
    match body.joints.iter().find(|joint| is_outside(joint.position)) {
        Some(Joint { name, .. }) => Err(Error::InvalidArgument(format!(
            "the prefix's joint {name:?} is outside the mesh: check that it has the mesh's place, units and axes"
        ))),
        None => Ok(()),
    }
}
