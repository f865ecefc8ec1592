//! Copies weights from one mesh to another that lies on it: a level of detail, or clothes.
//!
//! Where the target is on the source, weights are copied exactly. Where it hangs loose they are filled in from
//! around, after Abdrashitov et al., "Robust Skin Weights Transfer via Weight Inpainting" (2023).

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Error, Mesh, Progress, Result, Skin};
use sinew_geometry::{Bvh, Closest, Surface};

use crate::{
    body::unit_space,
    check_influences, check_skin, diffusion,
    heat::Source,
    proxy::{NO_NODE, Proxy},
    row::{Row, skin_of},
    seams,
    sight::Path,
    smoothstep,
};

/// Up to this gap, as a share of the source's size, weights are copied as they are.
const SNUG: f32 = 0.004;
/// From this gap on they are wholly smoothed.
const LOOSE: f32 = 0.02;
/// A surface that faces the same way is preferred up to this many times the gap to the nearest.
const FACING_DETOUR: f32 = 3.0;
/// Normals whose cosine is less than this face each other, as the arm and the ribs do.
const OPPOSED: f32 = -0.2;
/// Meshes are in different places or units if most of the target is further away than this.
const FARTHEST_MEDIAN: f32 = 0.5;

/// Weights for every vertex of `to`, taken from the surface of `from`, which `skin` covers.
///
/// Both meshes must be in the same space and pose. Triangles of `from` with an unweighted corner are passed over.
pub fn transfer(from: &Mesh, skin: &Skin, to: &Mesh, influences: usize, progress: &Progress) -> Result<Skin> {
    check_influences(influences)?;
    from.validate()?;
    to.validate()?;
    check_skin(skin, from.positions.len(), usize::MAX, "the weights to copy")?;
    progress.report(0.0, "preparing the surfaces")?;
    let (source, target) = (Surface::try_new(from, progress)?, Surface::try_new(to, progress)?);
    let to_unit = unit_space(source.bounds);
    let donor = Donor::new(from, &source, skin, to_unit, progress)?;
    let Sheet { points, sewn_to, mut proxy } = Sheet::new(&target, to_unit, progress)?;

    progress.report(0.4, "matching the surfaces")?;
    let beneath = |&position: &Vec3| {
        donor.nearest(position).map_or(position, |on| on.position - donor.normal(on.triangle) * LOOSE)
    };
    proxy.face_outwards(&proxy.positions.par_iter().map(beneath).collect::<Vec<_>>());
    let smooth = smoothed(&donor, &proxy, progress)?;

    progress.report(0.7, "copying weights")?;
    let of_points = skin_of(points.len(), influences, progress, |point| {
        let point = sewn_to[point] as usize;
        let (position, node) = (points[point], proxy.node_of_point[point]);
        if node == NO_NODE {
            return donor.row_at(position, Vec3::ZERO).0.limited(influences);
        }
        let (copied, gap, _) = donor.row_at(position, proxy.normals[node as usize]);
        let loose = smoothstep(SNUG, LOOSE, gap);
        let filled = proxy.interpolate(&smooth, node as usize, position);
        Row::blend([(&copied, 1.0 - loose), (&filled, loose)]).limited(influences)
    })?;
    progress.report(1.0, "copying weights")?;
    skin_of(to.positions.len(), influences, progress, |vertex| {
        of_points.of(target.point_of_vertex[vertex] as usize).collect()
    })
}

/// Each node's copied weights, blurred over about the width of its gap.
fn smoothed(donor: &Donor, proxy: &Proxy, progress: &Progress) -> Result<Vec<Row>> {
    let source = |node: usize| {
        let (row, gap, agrees) = donor.row_at(proxy.positions[node], proxy.normals[node]);
        Source::new(row, proxy.areas[node], gap.max(SNUG) * 2.0, if agrees { Path::Inside } else { Path::Outside })
    };
    let nodes = (0..proxy.positions.len()).into_par_iter();
    let sources: Vec<Source> = nodes.map(|node| progress.tick(node).map(|()| source(node))).collect::<Result<_>>()?;
    if sources.iter().filter(|source| source.depth > FARTHEST_MEDIAN * 2.0).count() * 2 > sources.len() {
        let fault = "the two meshes do not lie on each other; they must have the same units, axes and origin";
        return Err(Error::InvalidInput(fault.into()));
    }
    let rows = diffusion::diffuse(&diffusion::matrix_of(&sources, diffusion::sides(proxy)), &sources, progress)?;
    Ok(rows.iter().map(Row::normalised).collect())
}

/// A surface with no skeleton, ready to be oriented.
struct Sheet {
    points: Vec<Vec3>,
    sewn_to: Vec<u32>,
    proxy: Proxy,
}

impl Sheet {
    fn new(surface: &Surface, to_unit: impl Fn(Vec3) -> Vec3, progress: &Progress) -> Result<Self> {
        let points: Vec<Vec3> = surface.points.iter().copied().map(to_unit).collect();
        let (sewn_to, topology) = seams::sewn_topology(surface, &points, progress)?;
        Ok(Self { proxy: Proxy::new(&points, &topology, &vec![None; points.len()], progress)?, points, sewn_to })
    }
}

/// The mesh that weights are read from. It keeps its own vertices, whose weights may differ across a seam.
struct Donor<'a> {
    skin: &'a Skin,
    triangles: Vec<[u32; 3]>,
    normals: Vec<Vec3>,
    bvh: Bvh,
}

impl<'a> Donor<'a> {
    fn new(
        mesh: &Mesh,
        surface: &Surface,
        skin: &'a Skin,
        to_unit: impl Fn(Vec3) -> Vec3 + Copy,
        progress: &Progress,
    ) -> Result<Self> {
        let is_weighted =
            |triangle: &[u32; 3]| triangle.iter().all(|&vertex| skin.of(vertex as usize).next().is_some());
        let triangles: Vec<[u32; 3]> = mesh.triangles.iter().copied().filter(is_weighted).collect();
        if triangles.is_empty() {
            return Err(Error::InvalidInput("the mesh to copy weights from has none".into()));
        }
        let Sheet { sewn_to, mut proxy, .. } = Sheet::new(surface, to_unit, progress)?;
        let centres: Vec<Vec3> = proxy.pieces.iter().map(|piece| proxy.centre(piece)).collect();
        proxy.face_outwards(&proxy.piece_of_node.iter().map(|&piece| centres[piece as usize]).collect::<Vec<_>>());
        let normal = |&point: &u32| match proxy.node_of_point[sewn_to[point as usize] as usize] {
            NO_NODE => Vec3::ZERO,
            node => proxy.normals[node as usize],
        };
        let bvh = Bvh::try_new(&mesh.positions.iter().copied().map(to_unit).collect::<Vec<_>>(), &triangles, progress)?;
        Ok(Self { skin, normals: surface.point_of_vertex.iter().map(normal).collect(), triangles, bvh })
    }

    fn normal(&self, triangle: usize) -> Vec3 {
        self.triangles[triangle].iter().map(|&vertex| self.normals[vertex as usize]).sum::<Vec3>().normalize_or_zero()
    }

    fn nearest(&self, position: Vec3) -> Option<Closest> {
        self.bvh.closest(position, f32::INFINITY)
    }

    /// The weights under a point, how far away they are, and whether the surface there faces the same way.
    fn row_at(&self, position: Vec3, normal: Vec3) -> (Row, f32, bool) {
        let Some(nearest) = self.nearest(position) else { return (Row::default(), f32::INFINITY, false) };
        let agrees = |triangle: usize| self.normal(triangle).dot(normal) > OPPOSED;
        let better = || self.bvh.closest_where(position, nearest.distance * FACING_DETOUR, agrees);
        let found = if agrees(nearest.triangle) { nearest } else { better().unwrap_or(nearest) };
        let rows =
            self.triangles[found.triangle].map(|vertex| self.skin.of(vertex as usize).collect::<Row>().normalised());
        (Row::blend(rows.iter().zip(found.barycentric.to_array())), found.distance, agrees(found.triangle))
    }
}
