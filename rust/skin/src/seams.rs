//! Sews the borders of shells that nearly meet, as where a neck was cut from a body and rounded on export.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use sinew_core::{Error, Progress, Result};
use sinew_geometry::{DisjointSets, Surface};

use crate::topology::Topology;

/// The widest crack that is sewn, as a share of the character's size.
const WIDEST_CRACK: f32 = 1.5e-3;
/// A crack is also narrower than this share of the border edges beside it, so sewing collapses no detail.
const CRACK_PER_EDGE: f32 = 0.25;
/// A cell offers no more candidates than this, which bounds the work on a heap of borders.
const MOST_CANDIDATES: usize = 256;

/// For each of a surface's `points`, the one that it is sewn to or itself, and the triangles over those.
pub fn sewn_topology(surface: &Surface, points: &[Vec3], progress: &Progress) -> Result<(Vec<u32>, Topology)> {
    let mut topology = Topology::new(surface.triangles.clone(), progress)?;
    progress.check()?;
    let sewn_to = sew(points, &surface.shell_of_point, &topology.borders);
    if sewn_to.iter().zip(0..).any(|(&target, point)| target != point) {
        progress.check()?;
        let sewn = |triangle: &[u32; 3]| triangle.map(|point| sewn_to[point as usize]);
        topology = Topology::new(topology.triangles.iter().map(sewn).collect(), progress)?;
    }
    if topology.triangles.is_empty() {
        return Err(Error::InvalidInput("every triangle of the mesh is collapsed".into()));
    }
    Ok((sewn_to, topology))
}

fn sew(points: &[Vec3], shell_of_point: &[u32], borders: &[([u32; 2], u32)]) -> Vec<u32> {
    let mut reaches = vec![f32::INFINITY; points.len()];
    for &(ends, _) in borders {
        let reach = (points[ends[0] as usize].distance(points[ends[1] as usize]) * CRACK_PER_EDGE).min(WIDEST_CRACK);
        ends.iter().for_each(|&end| reaches[end as usize] = reaches[end as usize].min(reach));
    }
    let cell_of = |position: Vec3| (position / (2.0 * WIDEST_CRACK)).floor().as_ivec3();
    let mut cells: FxHashMap<IVec3, Vec<u32>> = FxHashMap::default();
    let mut sets = DisjointSets::new(points.len());
    for (point, (&position, &reach)) in points.iter().zip(&reaches).enumerate().filter(|(_, (_, r))| r.is_finite()) {
        let (low, high) = (cell_of(position - reach), cell_of(position + reach));
        let around = (low.x..=high.x)
            .flat_map(|x| (low.y..=high.y).flat_map(move |y| (low.z..=high.z).map(move |z| IVec3::new(x, y, z))));
        for &other in
            around.filter_map(|cell| cells.get(&cell)).flat_map(|cell| cell.iter().rev().take(MOST_CANDIDATES))
        {
            let near = position.distance(points[other as usize]) <= reach.min(reaches[other as usize]);
            if near && shell_of_point[other as usize] != shell_of_point[point] {
                sets.join(point as u32, other);
            }
        }
        cells.entry(cell_of(position)).or_default().push(point as u32);
    }
    (0..points.len() as u32).map(|point| sets.find(point)).collect()
}
