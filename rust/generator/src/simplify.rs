//! Edge collapse by quadric error (Garland and Heckbert 1997), for closed meshes.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{DMat4, DVec3, Vec3};

use crate::patch::Patch;

/// How much a vertex resists sliding along the surface, which keeps triangles even enough to bend.
const EVENNESS: f64 = 0.0015;
/// A collapse may turn no triangle further than the angle with this cosine.
const LEAST_AGREEMENT: f32 = 0.5;

struct Simplifier {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    /// The live triangles around each vertex.
    fans: Vec<Vec<u32>>,
    quadrics: Vec<DMat4>,
    versions: Vec<u32>,
    queue: BinaryHeap<Reverse<(u64, [u32; 2], u32)>>,
}

/// Collapses edges until each would move the surface by more than about `tolerance`.
pub(crate) fn simplify(patch: &Patch, tolerance: f32) -> Patch {
    let mut mesh = Simplifier::new(patch);
    for vertex in 0..patch.positions.len() as u32 {
        mesh.offer_edges(vertex, |other| other > vertex);
    }
    while let Some(Reverse((cost, [a, b], version))) = mesh.queue.pop() {
        if f64::from_bits(cost) > f64::from(tolerance).powi(4) {
            break;
        }
        if version == mesh.version(a, b) {
            mesh.collapse(a, b);
        }
    }
    let live = mesh.triangles.iter().copied().filter(|&[a, b, c]| a != b && b != c && c != a);
    Patch { positions: mesh.positions.clone(), triangles: Vec::new() }.with_triangles(live)
}

fn plane_quadric(normal: DVec3, point: DVec3) -> DMat4 {
    let plane = normal.extend(-normal.dot(point));
    DMat4::from_cols(plane * plane.x, plane * plane.y, plane * plane.z, plane * plane.w)
}

impl Simplifier {
    fn new(patch: &Patch) -> Self {
        let count = patch.positions.len();
        let (mut fans, mut quadrics) = (vec![Vec::new(); count], vec![DMat4::ZERO; count]);
        for (triangle, index) in patch.triangles.iter().zip(0..) {
            let [a, b, c] = triangle.map(|vertex| patch.positions[vertex as usize].as_dvec3());
            let normal = (b - a).cross(c - a);
            let anchor: DMat4 = DVec3::AXES.map(|axis| plane_quadric(axis, (a + b + c) / 3.0)).iter().sum();
            let quadric = (plane_quadric(normal.normalize_or_zero(), a) + anchor * EVENNESS) * (normal.length() / 6.0);
            for &vertex in triangle {
                fans[vertex as usize].push(index);
                quadrics[vertex as usize] += quadric;
            }
        }
        let (positions, triangles) = (patch.positions.clone(), patch.triangles.clone());
        Self { positions, triangles, fans, quadrics, versions: vec![0; count], queue: BinaryHeap::new() }
    }

    fn version(&self, a: u32, b: u32) -> u32 {
        self.versions[a as usize] + self.versions[b as usize]
    }

    fn neighbours(&self, vertex: u32) -> Vec<u32> {
        let around = self.fans[vertex as usize].iter().flat_map(|&triangle| self.triangles[triangle as usize]);
        let mut others: Vec<u32> = around.filter(|&other| other != vertex).collect();
        others.sort_unstable();
        others.dedup();
        others
    }

    /// Where an edge's ends would best meet, and the error there.
    fn meeting(&self, a: u32, b: u32) -> (Vec3, f64) {
        let quadric = self.quadrics[a as usize] + self.quadrics[b as usize];
        let best = glam::DMat3::from_mat4(quadric).inverse() * -quadric.w_axis.truncate();
        let best = if best.is_finite() { best } else { self.positions[a as usize].as_dvec3() };
        (best.as_vec3(), best.extend(1.0).dot(quadric * best.extend(1.0)).abs())
    }

    fn offer_edges(&mut self, vertex: u32, wanted: impl Fn(u32) -> bool) {
        for other in self.neighbours(vertex).into_iter().filter(|&other| wanted(other)) {
            let entry = (self.meeting(vertex, other).1.to_bits(), [vertex, other], self.version(vertex, other));
            self.queue.push(Reverse(entry));
        }
    }

    fn can_collapse(&self, a: u32, b: u32, to: Vec3) -> bool {
        let (around_a, around_b) = (self.neighbours(a), self.neighbours(b));
        let stays_upright = |&triangle: &u32| {
            let corners = self.triangles[triangle as usize];
            let normal = |[p, q, r]: [Vec3; 3]| (q - p).cross(r - p).normalize_or_zero();
            let before = corners.map(|vertex| self.positions[vertex as usize]);
            let after =
                corners.map(|vertex| if vertex == a || vertex == b { to } else { self.positions[vertex as usize] });
            (corners.contains(&a) && corners.contains(&b)) || normal(before).dot(normal(after)) > LEAST_AGREEMENT
        };
        around_a.iter().filter(|vertex| around_b.contains(vertex)).count() == 2
            && around_a.len() + around_b.len() > 6
            && self.fans[a as usize].iter().chain(&self.fans[b as usize]).all(stays_upright)
    }

    fn collapse(&mut self, kept: u32, lost: u32) {
        let to = self.meeting(kept, lost).0;
        if !self.can_collapse(kept, lost, to) {
            return;
        }
        for triangle in std::mem::take(&mut self.fans[lost as usize]) {
            let corners = self.triangles[triangle as usize];
            self.triangles[triangle as usize] = corners.map(|vertex| if vertex == lost { kept } else { vertex });
            if corners.contains(&kept) {
                corners.iter().for_each(|&vertex| self.fans[vertex as usize].retain(|&other| other != triangle));
            } else {
                self.fans[kept as usize].push(triangle);
            }
        }
        self.positions[kept as usize] = to;
        self.quadrics[kept as usize] = self.quadrics[kept as usize] + self.quadrics[lost as usize];
        self.versions[kept as usize] += 1;
        self.versions[lost as usize] += 1;
        self.offer_edges(kept, |_| true);
    }
}
