//! Whether the straight way from the surface to a bone runs through the body or across the air.

use std::cmp::Ordering;

use glam::Vec3;
use sinew_geometry::Bvh;

use crate::proxy::Proxy;

/// A ray ignores hits within this share of its length, which are on surfaces that touch the node.
const TOUCHING: f32 = 2e-3;
/// A ray that leaves the surface more steeply than this cosine starts in the air.
const GRAZING: f32 = 0.1;
/// From a corner, a ray may start in the air even when it dips under the normal by up to this cosine.
const UNSURE: f32 = 0.7;

/// The way from a node to a bone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// It stays inside the node's own piece.
    Inside,
    /// It leaves the piece for a bone that is out in the open, or in the piece that this one is sunk into.
    Outside,
    /// It crosses air to another part of the body.
    Hidden,
}

#[derive(Clone, Copy)]
struct Crossing {
    distance: f32,
    enters: bool,
    piece: u32,
}

/// Casts rays from nodes, for one thread.
pub struct Sight<'a> {
    proxy: &'a Proxy,
    bvh: &'a Bvh,
    crossings: Vec<Crossing>,
}

impl<'a> Sight<'a> {
    pub fn new(proxy: &'a Proxy, bvh: &'a Bvh) -> Self {
        Self { proxy, bvh, crossings: Vec::new() }
    }

    /// Entering other pieces is fine while still inside the node's own, which is how a coat reaches the spine.
    pub fn path(&mut self, node: usize, target: Vec3) -> Path {
        let Self { proxy, bvh, crossings } = self;
        let step = target - proxy.positions[node];
        crossings.clear();
        bvh.for_each_hit(proxy.positions[node], step, 1.0, |hit| {
            if hit.distance > TOUCHING && !proxy.triangles[hit.triangle].contains(&(node as u32)) {
                let [a, b, c] = proxy.corners(hit.triangle);
                let (enters, piece) = ((b - a).cross(c - a).dot(step) < 0.0, proxy.piece_of_triangle(hit.triangle));
                crossings.push(Crossing { distance: hit.distance, enters, piece });
            }
        });
        crossings.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        let (own, leaving) = (proxy.piece_of_node[node], proxy.normals[node].dot(step.normalize_or_zero()));
        let mut inside = leaving <= GRAZING;
        // The normal cannot tell which side a grazing ray starts on, but a closed piece's far wall can.
        let unsure = inside && leaving > -UNSURE && crossings.iter().all(|crossing| crossing.piece != own);
        if unsure && own > 0 && !proxy.pieces[own as usize].is_open() {
            inside = bvh.any_hit_where(target, step, f32::INFINITY, |hit| proxy.piece_of_triangle(hit.triangle) == own);
        }
        let mut larger_entered = 0;
        for crossing in crossings {
            match (crossing.enters, crossing.piece.cmp(&own)) {
                (true, order) if !inside || order == Ordering::Equal => return Path::Hidden,
                (true, Ordering::Less) => larger_entered += 1,
                (false, Ordering::Less) if larger_entered > 0 => larger_entered -= 1,
                (false, Ordering::Less | Ordering::Equal) => inside = false,
                _ => {}
            }
        }
        if inside { Path::Inside } else { Path::Outside }
    }
}
