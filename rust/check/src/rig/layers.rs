//! Finds skin that comes out through the clothes over it.

use glam::{Affine3A, Vec3};
use sinew_geometry::{Bvh, Hit, segment_share};

use super::Rig;

const SAMPLES: usize = 4000;
/// With fewer covered samples, the character wears nothing to speak of.
const LEAST_COVERED: usize = 40;
// Shares of the longest side.
const CLOTHES_GAP: f32 = 0.06;
const VISIBLE_DEPTH: f32 = 0.002;

/// A spot of one shell that lies under another at rest.
pub(super) struct Covered {
    triangle: usize,
    joint: usize,
    /// A unit vector, from the joint's bone through the spot.
    outwards: Vec3,
    cover: u32,
}

impl Rig<'_> {
    fn shell_of(&self, triangle: usize) -> u32 {
        self.welded.surface.shell_of_point[self.welded.surface.triangles[triangle][0] as usize]
    }

    fn middle(&self, triangle: usize, points: &[Vec3]) -> Vec3 {
        self.welded.surface.triangles[triangle].iter().map(|&point| points[point as usize]).sum::<Vec3>() / 3.0
    }

    /// Spots spread evenly over the covered surface, or none if little is covered.
    pub(super) fn covered(&self) -> Vec<Covered> {
        let surface = &self.welded.surface;
        let examine = |triangle: usize| {
            let vertex = self.welded.vertex_of_point[surface.triangles[triangle][0] as usize];
            let (joint, _) = self.skin.of(vertex as usize).max_by(|a, b| a.1.total_cmp(&b.1))?;
            let spot = self.middle(triangle, &surface.points);
            let outwards = (spot - self.nearest_on_bone(joint, spot)).try_normalize()?;
            let other = |hit: Hit| self.shell_of(hit.triangle) != self.shell_of(triangle);
            let cover = self.bvh.ray_where(spot, outwards, CLOTHES_GAP * self.size(), other)?;
            Some(Covered { triangle, joint, outwards, cover: self.shell_of(cover.triangle) })
        };
        let covered: Vec<Covered> = self.welded.spread_triangles(SAMPLES).into_iter().filter_map(examine).collect();
        if covered.len() < LEAST_COVERED { Vec::new() } else { covered }
    }

    fn nearest_on_bone(&self, joint: usize, point: Vec3) -> Vec3 {
        let joints = &self.skeleton.joints;
        let head = joints[joint].position;
        let tail = joints[joint].tail.or_else(|| Some(joints[self.skeleton.children(joint).next()?].position));
        let tail = tail.unwrap_or(head);
        head + (tail - head) * segment_share(head, tail, point)
    }

    /// The share of the whole surface that a pose brings out over its cover, and one such place at rest.
    pub(super) fn pierced(
        &self,
        covered: &[Covered],
        (posed, bvh): (&[Vec3], &Bvh),
        matrices: &[Affine3A],
    ) -> (f32, Option<Vec3>) {
        let is_out = |spot: &&Covered| {
            let outwards = matrices[spot.joint].transform_vector3(spot.outwards);
            let start = self.middle(spot.triangle, posed);
            let (depth, reach) = (VISIBLE_DEPTH * self.size(), CLOTHES_GAP * self.size());
            let cover = |hit: Hit| self.shell_of(hit.triangle) == spot.cover && hit.distance > depth;
            !bvh.any_hit(start + outwards * depth, outwards, 2.0 * reach)
                && bvh.any_hit_where(start, -outwards, reach, cover)
        };
        let out: Vec<&Covered> = covered.iter().filter(is_out).collect();
        let example = out.get(out.len() / 2).map(|spot| self.middle(spot.triangle, &self.welded.surface.points));
        (out.len() as f32 / SAMPLES as f32, example)
    }
}
