//! Follows points of the surface into a pose.

use glam::{Vec2, Vec3};

use super::Rig;
use crate::TestPose;

const RING_RAYS: usize = 16;
/// A ring with fewer hits is not around a limb.
const LEAST_RING_HITS: usize = 13;

/// A point that stays on its triangle.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    points: [u32; 3],
    shares: Vec3,
}

impl Mark {
    /// Where it is, given where the surface's points are.
    pub fn on(self, points: &[Vec3]) -> Vec3 {
        (0..3).map(|corner| points[self.points[corner] as usize] * self.shares[corner]).sum()
    }
}

impl Rig<'_> {
    /// The welded surface's points in a pose.
    pub(super) fn posed(&self, pose: &TestPose) -> Vec<Vec3> {
        let vertices = self.skin.deform(&self.welded.mesh.positions, &self.skeleton.pose(&pose.turns));
        self.welded.vertex_of_point.iter().map(|&vertex| vertices[vertex as usize]).collect()
    }

    /// Where a ray first meets the surface at rest.
    pub(super) fn mark(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Mark> {
        let hit = self.bvh.ray(origin, direction, reach)?;
        let [a, b, c] = self.welded.surface.corners(hit.triangle).map(|p| p - (origin + direction * hit.distance));
        let areas = Vec3::new(b.cross(c).length(), c.cross(a).length(), a.cross(b).length());
        let shares = areas / areas.element_sum();
        shares.is_finite().then(|| Mark { points: self.welded.surface.triangles[hit.triangle], shares })
    }

    /// The share of its area that the limb's outline around `centre`, across `axis`, keeps in a pose.
    pub(super) fn section_kept(&self, posed: &[Vec3], centre: Vec3, axis: Vec3, reach: f32) -> Option<f32> {
        let (u, v) = axis.try_normalize()?.any_orthonormal_pair();
        let spoke = |ray: usize| {
            let direction = Vec2::from_angle(std::f32::consts::TAU * ray as f32 / RING_RAYS as f32);
            self.mark(centre, u * direction.x + v * direction.y, reach)
        };
        let ring: Vec<Mark> = (0..RING_RAYS).filter_map(spoke).collect();
        let area = |points: &[Vec3]| {
            let spoke = |mark: Mark| mark.on(points) - ring[0].on(points);
            ring.windows(2).map(|pair| spoke(pair[0]).cross(spoke(pair[1]))).sum::<Vec3>().length()
        };
        (ring.len() >= LEAST_RING_HITS)
            .then(|| area(posed) / area(&self.welded.surface.points))
            .filter(|k| k.is_finite())
    }
}
