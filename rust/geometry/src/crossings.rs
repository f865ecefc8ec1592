//! Marks where triangles pass through a grid: the cells that they touch, and the lattice edges that they cut.

use glam::{IVec3, Vec2, Vec3};
use sinew_core::{Progress, Result};

use crate::Grid;

/// The surface passes through this cell.
pub(crate) const TOUCHED: u8 = 1 << 3;
/// The surface cuts one of this cell's six lattice edges. Such cells make a wall with no diagonal gaps.
pub(crate) const WALL: u8 = 1 << 4;
/// Triangles grow by this much, in barycentric terms, so that a line through a shared edge hits one of them.
const OVERLAP: f32 = 1e-4;

/// The surface cuts the edge from this cell's centre to the next along `axis`.
pub(crate) const fn cut(axis: usize) -> u8 {
    1 << axis
}

pub(crate) fn mark(grid: &Grid, points: &[Vec3], triangles: &[[u32; 3]], progress: &Progress) -> Result<Vec<u8>> {
    let mut flags = vec![0; grid.cell_count()];
    for (index, triangle) in triangles.iter().enumerate() {
        // One triangle can span the grid.
        progress.tick(index * 64)?;
        let corners = triangle.map(|point| grid.local(points[point as usize]));
        for axis in 0..3 {
            mark_cuts(grid, corners, axis, &mut flags);
            mark_edge(grid, corners[axis], corners[(axis + 1) % 3], &mut flags);
        }
    }
    Ok(flags)
}

/// Edges are walked too, since a thin spike can slip between the lattice's lines.
fn mark_edge(grid: &Grid, from: Vec3, to: Vec3, flags: &mut [u8]) {
    let steps = (to - from).abs().max_element() as u32 + 1;
    for step in 0..steps {
        let point = from.lerp(to, step as f32 / steps as f32);
        flags[grid.stride((point + 0.5).as_ivec3()) as usize] |= TOUCHED;
    }
}

fn mark_cuts(grid: &Grid, corners: [Vec3; 3], axis: usize, flags: &mut [u8]) {
    let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
    let [a, b, c] = corners.map(|corner| Vec2::new(corner[u], corner[v]));
    let (low, high) = ((a.min(b).min(c) + (1.0 - OVERLAP)).as_ivec2(), (a.max(b).max(c) + OVERLAP).as_ivec2());
    let area = (b - a).perp_dot(c - a);
    if low.cmpgt(high).any() || area.abs() < 1e-9 {
        return;
    }
    let heights = Vec3::from_array(corners.map(|corner| corner[axis]));
    let next = grid.stride(IVec3::AXES[axis]) as usize;
    for j in low.y..=high.y {
        for i in low.x..=high.x {
            let offset = Vec2::new(i as f32, j as f32) - a;
            let (s, t) = (offset.perp_dot(c - a) / area, (b - a).perp_dot(offset) / area);
            let shares = Vec3::new(1.0 - s - t, s, t);
            if shares.min_element() < -OVERLAP {
                continue;
            }
            let height = shares.dot(heights).clamp(heights.min_element(), heights.max_element());
            let below = grid.stride(IVec3::AXES[u] * i + IVec3::AXES[v] * j + IVec3::AXES[axis] * height as i32);
            let below = below as usize;
            flags[below] |= cut(axis) | WALL;
            flags[below + next] |= WALL;
            flags[if height.fract() < 0.5 { below } else { below + next }] |= TOUCHED;
        }
    }
}
