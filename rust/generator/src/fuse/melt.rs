//! The outside of a mesh, through a volume.

use fast_surface_nets::{SurfaceNetsBuffer, ndshape::RuntimeShape, surface_nets};
use glam::{IVec3, Vec3, vec3};
use rayon::prelude::*;
use sinew_core::Mesh;
use sinew_geometry::{Bvh, Fill, Grid, Volume};

/// The skin lies this many cells outside the mesh, which closes cracks and gives sheets a thickness.
const COAT: f32 = 0.55;
/// The height of lumps that are several cells wide, and of the grain, in cells.
const LUMPS: f32 = 0.2;
const GRAIN: f32 = 0.06;
const TRIAL_CELLS: f32 = 96.0;

pub struct Skin {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub normals: Vec<Vec3>,
    /// The normals without the grain.
    pub smooth: Vec<Vec3>,
    pub cell: f32,
}

pub fn melt(mesh: &Mesh, bvh: &Bvh, triangles: usize) -> Skin {
    let trial = mesh.bounds().size() / TRIAL_CELLS;
    let cell = trial * (outside(mesh, bvh, trial).1.len() as f32 / triangles as f32).sqrt();
    let (mut points, triangles) = outside(mesh, bvh, cell);
    let mut smooth = normals(&points, &triangles);
    for _ in 0..2 {
        let mut sums = vec![Vec3::ZERO; points.len()];
        for triangle in &triangles {
            let sum: Vec3 = triangle.iter().map(|&point| smooth[point as usize]).sum();
            triangle.iter().for_each(|&point| sums[point as usize] += sum);
        }
        smooth = sums.into_iter().map(|sum| sum.normalize_or(Vec3::Y)).collect();
    }
    let waves = [vec3(0.41, 0.13, -0.27), vec3(-0.17, 0.53, 0.11), vec3(0.23, -0.19, 0.47), vec3(0.07, 0.09, 0.13)];
    let mut random = fastrand::Rng::with_seed(1);
    for (point, normal) in points.iter_mut().zip(&smooth) {
        let lump: f32 = waves.iter().map(|wave| wave.dot(*point / cell).sin()).sum::<f32>() / 2.0;
        *point += *normal * cell * (LUMPS * lump + GRAIN * (2.0 * random.f32() - 1.0));
    }
    Skin { normals: normals(&points, &triangles), points, triangles, smooth, cell }
}

fn normals(points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<Vec3> {
    let mut sums = vec![glam::DVec3::ZERO; points.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|point| points[point as usize].as_dvec3());
        triangle.iter().for_each(|&point| sums[point as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(|sum| sum.normalize_or(glam::DVec3::Y).as_vec3()).collect()
}

fn outside(mesh: &Mesh, bvh: &Bvh, cell: f32) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let volume = Volume::new(Grid::around(mesh.bounds(), cell), &mesh.positions, &mesh.triangles);
    let (grid, count) = (volume.grid, volume.fill.len());
    let strides = IVec3::AXES.map(|axis| grid.stride(axis) as usize);
    let around =
        |at: usize| strides.into_iter().flat_map(move |by| [at + by, at.wrapping_sub(by)]).filter(|&at| at < count);
    let distance = |at: usize| {
        let is_near = volume.is_wall(at) || around(at).any(|other| volume.is_touched(other));
        let near = is_near.then(|| bvh.closest(grid.centre(at), 2.0 * cell)).flatten();
        let distance = near.map_or(2.0, |near| near.distance / cell);
        if volume.fill[at] == Fill::Inside { -distance - COAT } else { distance - COAT }
    };
    let mut field: Vec<f32> = (0..count).into_par_iter().map(distance).collect();
    drop(volume);
    // Hollows that the air does not reach are filled.
    let (mut is_open, mut pending) = (vec![false; count], std::collections::VecDeque::from([0]));
    while let Some(at) = pending.pop_front() {
        pending
            .extend(around(at).filter(|&other| field[other] >= 0.0 && !std::mem::replace(&mut is_open[other], true)));
    }
    field.iter_mut().zip(is_open).filter(|own| !own.1).for_each(|(value, _)| *value = value.min(-1e-3));
    let (counts, mut nets) = (grid.counts.as_uvec3(), SurfaceNetsBuffer::default());
    surface_nets(&field, &RuntimeShape::<u32, 3>::new(counts.to_array()), [0; 3], (counts - 1).to_array(), &mut nets);
    (nets.positions.iter().map(|&at| grid.origin + Vec3::from(at) * cell).collect(), nets.indices.as_chunks().0.into())
}
