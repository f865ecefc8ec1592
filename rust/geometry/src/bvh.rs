//! Ray and closest-point queries on a four-wide bounding volume hierarchy.

use glam::{Vec3, Vec4};
use sinew_core::{Progress, Result};

use crate::bvh_build::{LEAF, Lanes, NONE, Node, Packet, build};

/// Triangles are widened by this share, so that no ray slips between two that share an edge.
const EDGE_SLACK: f32 = 1e-5;
/// Three siblings wait at each level of a tree whose depth the builder bounds.
const STACK_SIZE: usize = 128;

/// Where a ray meets a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The triangle's index in the list that the tree was built from.
    pub triangle: usize,
    /// How far along the ray, in lengths of its direction.
    pub distance: f32,
}

/// The point of a surface nearest to a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Closest {
    /// The triangle's index in the list that the tree was built from.
    pub triangle: usize,
    /// The point itself.
    pub position: Vec3,
    /// The shares of the triangle's three corners.
    pub barycentric: Vec3,
    /// How far it is from the query.
    pub distance: f32,
}

/// A spatial index of triangles. Both faces of a triangle count, and it keeps its own copy of them.
#[derive(Clone, Debug)]
pub struct Bvh {
    nodes: Vec<Node>,
    packets: Vec<Packet>,
}

impl Bvh {
    /// Indexes some triangles. The list may be empty, and triangles may have no area.
    pub fn new(points: &[Vec3], triangles: &[[u32; 3]]) -> Self {
        Progress::unstoppable(|progress| Self::try_new(points, triangles, progress))
    }

    /// As [`Self::new`], unless it is cancelled.
    pub fn try_new(points: &[Vec3], triangles: &[[u32; 3]], progress: &Progress) -> Result<Self> {
        let (nodes, packets) = build(points, triangles, progress)?;
        Ok(Self { nodes, packets })
    }

    /// The first hit within `reach` lengths of `direction`, which need not be a unit vector.
    pub fn ray(&self, origin: Vec3, direction: Vec3, reach: f32) -> Option<Hit> {
        self.ray_where(origin, direction, reach, |_| true)
    }

    /// The first hit that passes a test.
    pub fn ray_where(&self, origin: Vec3, direction: Vec3, reach: f32, test: impl Fn(Hit) -> bool) -> Option<Hit> {
        let mut first = None;
        self.trace(origin, direction, reach, |hit, reach| {
            if test(hit) {
                (first, *reach) = (Some(hit), hit.distance);
            }
        });
        first
    }

    /// Whether the ray hits anything within `reach`.
    pub fn any_hit(&self, origin: Vec3, direction: Vec3, reach: f32) -> bool {
        self.any_hit_where(origin, direction, reach, |_| true)
    }

    /// Whether any hit within `reach` passes a test.
    pub fn any_hit_where(&self, origin: Vec3, direction: Vec3, reach: f32, test: impl Fn(Hit) -> bool) -> bool {
        let mut found = false;
        self.trace(origin, direction, reach, |hit, reach| {
            if test(hit) {
                (found, *reach) = (true, -1.0);
            }
        });
        found
    }

    /// Visits every hit within `reach`, in no order. A ray through an edge hits both its triangles.
    pub fn for_each_hit(&self, origin: Vec3, direction: Vec3, reach: f32, mut visit: impl FnMut(Hit)) {
        self.trace(origin, direction, reach, |hit, _| visit(hit));
    }

    /// The nearest point of the surface within `reach`, which may be infinite.
    pub fn closest(&self, point: Vec3, reach: f32) -> Option<Closest> {
        self.closest_where(point, reach, |_| true)
    }

    /// The nearest point within `reach` on the triangles that pass a test.
    pub fn closest_where(&self, point: Vec3, reach: f32, test: impl Fn(usize) -> bool) -> Option<Closest> {
        let query = Lanes::splat(point);
        let gaps = |node: &Node| {
            let gap = node.min.minus(query).max(query.minus(node.max)).max(Lanes::splat(Vec3::ZERO));
            gap.dot(gap)
        };
        let mut nearest = None;
        self.walk(reach * reach, gaps, |packet, limit| {
            for (lane, &triangle) in packet.triangles.iter().enumerate() {
                if triangle == NONE || !test(triangle as usize) {
                    continue;
                }
                let (corner, ab, ac) = (packet.corner.lane(lane), packet.ab.lane(lane), packet.ac.lane(lane));
                let (u, v) = closest_shares(point - corner, ab, ac);
                let position = corner + ab * u + ac * v;
                let distance = position.distance_squared(point);
                if distance <= *limit {
                    *limit = distance;
                    let barycentric = Vec3::new((1.0 - u - v).max(0.0), u, v);
                    nearest = Some(Closest { triangle: triangle as usize, position, barycentric, distance });
                }
            }
        });
        nearest.map(|closest| Closest { distance: closest.distance.sqrt(), ..closest })
    }

    /// Offers each hit to `visit`, which may shorten the reach.
    fn trace(&self, origin: Vec3, direction: Vec3, reach: f32, mut visit: impl FnMut(Hit, &mut f32)) {
        // A finite inverse keeps 0 * infinity out of the slab test.
        let inverse = Lanes::splat(direction.recip().clamp(Vec3::splat(-1e30), Vec3::splat(1e30)));
        let (origin, direction) = (Lanes::splat(origin), Lanes::splat(direction));
        let entries = |node: &Node| {
            let (a, b) = (node.min.minus(origin).times(inverse), node.max.minus(origin).times(inverse));
            let (near, far) = (a.min(b), a.max(b));
            let entry = near.x.max(near.y).max(near.z).max(Vec4::ZERO);
            Vec4::select(entry.cmple(far.x.min(far.y).min(far.z) * (1.0 + EDGE_SLACK)), entry, Vec4::NAN)
        };
        self.walk(reach, entries, |packet, reach| {
            let (across, offset) = (direction.cross(packet.ac), origin.minus(packet.corner));
            let (scale, along) = (packet.ab.dot(across).recip(), offset.cross(packet.ab));
            let (u, v) = (offset.dot(across) * scale, direction.dot(along) * scale);
            let distance = packet.ac.dot(along) * scale;
            let slack = Vec4::splat(-EDGE_SLACK);
            let inside = u.cmpge(slack) & v.cmpge(slack) & (1.0 - u - v).cmpge(slack) & distance.cmpge(Vec4::ZERO);
            let mut lanes = inside.bitmask();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                if distance[lane] <= *reach {
                    visit(Hit { triangle: packet.triangles[lane] as usize, distance: distance[lane] }, reach);
                }
            }
        });
    }

    /// Visits the leaves whose boxes' keys are within a limit, nearest first. A key of NaN is a miss.
    #[inline]
    fn walk(&self, mut limit: f32, keys: impl Fn(&Node) -> Vec4, mut visit: impl FnMut(&Packet, &mut f32)) {
        let mut stack = [(0u32, 0f32); STACK_SIZE];
        let mut height = 1;
        while height > 0 {
            height -= 1;
            let (item, key) = stack[height];
            if key > limit {
                continue;
            }
            if item & LEAF != 0 {
                visit(&self.packets[(item & !LEAF) as usize], &mut limit);
                continue;
            }
            let node = &self.nodes[item as usize];
            let keys = keys(node);
            let (base, mut lanes) = (height, keys.cmple(Vec4::splat(limit)).bitmask() & node.used);
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let mut slot = height;
                while slot > base && stack[slot - 1].1 < keys[lane] {
                    stack[slot] = stack[slot - 1];
                    slot -= 1;
                }
                stack[slot] = (node.children[lane], keys[lane]);
                height += 1;
            }
        }
    }
}

/// The barycentric coordinates of the point of a triangle nearest to `point`. The triangle may have no area.
pub fn closest_on_triangle(point: Vec3, [a, b, c]: [Vec3; 3]) -> Vec3 {
    let (u, v) = closest_shares(point - a, b - a, c - a);
    Vec3::new((1.0 - u - v).max(0.0), u, v)
}

/// The shares of `ab` and `ac` that reach the triangle's point nearest to `offset`.
fn closest_shares(offset: Vec3, ab: Vec3, ac: Vec3) -> (f32, f32) {
    let normal = ab.cross(ac);
    let area = normal.length_squared();
    // A sliver's normal is rounding noise, and its edges cover it anyway.
    if area > 1e-10 * ab.length_squared() * ac.length_squared() {
        let (u, v) = (offset.cross(ac).dot(normal) / area, ab.cross(offset).dot(normal) / area);
        if u >= 0.0 && v >= 0.0 && u + v <= 1.0 {
            return (u, v);
        }
    }
    let on_edge = |offset: Vec3, edge: Vec3| {
        let share = (offset.dot(edge) / edge.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
        (share, offset.distance_squared(edge * share))
    };
    let ((u, to_ab), (v, to_ac), (w, to_bc)) =
        (on_edge(offset, ab), on_edge(offset, ac), on_edge(offset - ab, ac - ab));
    if to_ab <= to_ac && to_ab <= to_bc {
        (u, 0.0)
    } else if to_ac <= to_bc {
        (0.0, v)
    } else {
        (1.0 - w, w)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random_point(random: &mut fastrand::Rng) -> Vec3 {
        Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
    }

    #[test]
    fn the_tree_agrees_with_testing_every_triangle() {
        let random = &mut fastrand::Rng::with_seed(1);
        let mut points = Vec::new();
        for _ in 0..300 {
            let centre = random_point(random);
            points.extend([(); 3].map(|()| centre + random_point(random) * 0.2));
        }
        let triangles: Vec<[u32; 3]> = (0..300).map(|row| [row * 3, row * 3 + 1, row * 3 + 2]).collect();
        let singles: Vec<Bvh> = triangles.iter().map(|&triangle| Bvh::new(&points, &[triangle])).collect();
        let tree = Bvh::new(&points, &triangles);
        for _ in 0..200 {
            let (origin, direction) = (random_point(random), random_point(random));
            let hits: Vec<f32> =
                singles.iter().filter_map(|one| Some(one.ray(origin, direction, 2.0)?.distance)).collect();
            assert_eq!(tree.ray(origin, direction, 2.0).map(|hit| hit.distance), hits.iter().copied().reduce(f32::min));
            assert_eq!(tree.any_hit(origin, direction, 2.0), !hits.is_empty());
            let mut count = 0;
            tree.for_each_hit(origin, direction, 2.0, |_| count += 1);
            assert_eq!(count, hits.len());

            let gaps = singles.iter().map(|one| one.closest(origin, f32::INFINITY).unwrap().distance);
            let closest = tree.closest(origin, f32::INFINITY).unwrap();
            assert_eq!(Some(closest.distance), gaps.reduce(f32::min));
            let [a, b, c] = triangles[closest.triangle].map(|point| points[point as usize]);
            let shares = closest.barycentric;
            assert!(closest.position.distance(a * shares.x + b * shares.y + c * shares.z) < 1e-5);
        }
    }

    #[test]
    fn known_answers_on_one_triangle() {
        let tree = Bvh::new(&[Vec3::ZERO, Vec3::X, Vec3::Y], &[[0, 1, 2]]);
        let above = Vec3::new(0.25, 0.25, 2.0);
        assert_eq!(tree.ray(above, -Vec3::Z, 3.0), Some(Hit { triangle: 0, distance: 2.0 }));
        assert_eq!(tree.ray(Vec3::Z, -Vec3::Z, 3.0), Some(Hit { triangle: 0, distance: 1.0 }));
        assert_eq!(tree.ray(above, -Vec3::Z, 1.0), None);
        assert_eq!(tree.ray(above, Vec3::Z, f32::INFINITY), None);
        assert_eq!(tree.closest(above, 3.0).unwrap().barycentric, Vec3::new(0.5, 0.25, 0.25));
        assert_eq!(tree.closest(Vec3::ONE, 3.0).unwrap().position, Vec3::new(0.5, 0.5, 0.0));
        assert_eq!(tree.closest(above, 1.0), None);
    }

    #[test]
    fn empty_repeated_and_collapsed_triangles_are_harmless() {
        assert_eq!(Bvh::new(&[], &[]).closest(Vec3::ZERO, f32::INFINITY), None);
        let tree = Bvh::new(&[Vec3::X], &[[0, 0, 0]; 1000]);
        assert_eq!(tree.closest(Vec3::ZERO, f32::INFINITY).unwrap().distance, 1.0);
        assert!(!tree.any_hit(Vec3::ZERO, Vec3::X, f32::INFINITY));
    }
}
