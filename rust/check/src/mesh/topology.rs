//! Faults in how triangles join.

use glam::Vec3;
use rayon::slice::ParallelSliceMut;
use sinew_core::{Progress, Result};
use sinew_geometry::{DisjointSets, Surface};

use super::Welded;
use crate::{
    Fault, Finding, Place,
    finding::{SHELLS, TRIANGLES, VERTICES},
};

/// A triangle has no area if its height is below this share of its longest edge.
const SLIVER_RATIO: f32 = 1e-6;

/// One triangle's use of an edge.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HalfEdge {
    /// The lesser point first.
    ends: [u32; 2],
    triangle: u32,
    reversed: bool,
}

pub(super) fn examine(welded: &Welded<'_>, progress: &Progress) -> Result<Vec<Finding>> {
    let (distinct, copies) = split_copies(&welded.surface);
    progress.check()?;
    let half_edges = half_edges(&welded.surface, &distinct);
    progress.check()?;
    let edges = || half_edges.chunk_by(|a, b| a.ends == b.ends);
    let crowded: Vec<u32> = edges().filter(|uses| uses.len() > 2).map(|uses| uses[0].ends[0]).collect();
    let holes = holes(&welded.surface, edges().filter(|uses| uses.len() == 1).map(|uses| uses[0].ends).collect());
    let (flipped, inside_out) = winding(&welded.surface, &distinct, &copies, edges());
    progress.check()?;
    let (point, triangle) = (|point| welded.place_of_point(point), |triangle| welded.place_of_triangle(triangle));
    let findings = [
        Finding::counted(Fault::Holes, &holes, ["hole or open border", "holes or open borders"], "", point),
        Finding::counted(Fault::NonManifoldEdges, &crowded, ["edge", "edges"], "with three or more faces", point),
        Finding::counted(Fault::DuplicateFaces, &copies, TRIANGLES, "lying exactly on another", triangle),
        Finding::counted(Fault::FlippedFaces, &flipped, TRIANGLES, "facing against the faces around", triangle),
        Finding::counted(Fault::InsideOut, &inside_out, SHELLS, "inside out", triangle),
    ];
    Ok(findings.into_iter().chain(stored_faults(welded)).flatten().collect())
}

/// The faults that welding hides.
fn stored_faults(welded: &Welded<'_>) -> [Option<Finding>; 3] {
    let mesh = welded.mesh;
    let mut used = vec![false; mesh.positions.len()];
    mesh.triangles.iter().flatten().for_each(|&vertex| used[vertex as usize] = true);
    let vertices = || 0..mesh.positions.len() as u32;
    let unused: Vec<u32> = vertices().filter(|&vertex| !used[vertex as usize]).collect();
    let first_at = |vertex: u32| welded.vertex_of_point[welded.surface.point_of_vertex[vertex as usize] as usize];
    let doubled: Vec<u32> = vertices().filter(|&vertex| first_at(vertex) != vertex).collect();
    let has_no_area = |triangle: &&[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| mesh.positions[vertex as usize].as_dvec3());
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        (b - a).cross(c - a).length() <= f64::from(SLIVER_RATIO) * longest
    };
    let slivers: Vec<u32> = mesh.triangles.iter().filter(has_no_area).map(|triangle| triangle[0]).collect();
    let place = |vertex| Place::vertex(mesh, vertex);
    [
        Finding::counted(Fault::ZeroAreaTriangles, &slivers, TRIANGLES, "with no area", place),
        Finding::counted(Fault::DoubledVertices, &doubled, VERTICES, "at the same place as another", place),
        Finding::counted(Fault::UnusedVertices, &unused, VERTICES, "in no triangle", place),
    ]
}

/// The triangles that come first on their three points, and those that repeat one.
fn split_copies(surface: &Surface) -> (Vec<u32>, Vec<u32>) {
    let sorted = |mut points: [u32; 3]| {
        points.sort_unstable();
        points
    };
    let mut keyed: Vec<([u32; 3], u32)> = surface.triangles.iter().copied().map(sorted).zip(0..).collect();
    keyed.par_sort_unstable();
    let groups = || keyed.chunk_by(|a, b| a.0 == b.0);
    (groups().map(|group| group[0].1).collect(), groups().flat_map(|group| &group[1..]).map(|copy| copy.1).collect())
}

fn half_edges(surface: &Surface, triangles: &[u32]) -> Vec<HalfEdge> {
    let of_triangle = |&triangle: &u32| {
        let [a, b, c] = surface.triangles[triangle as usize];
        [(a, b), (b, c), (c, a)].map(|(a, b)| HalfEdge { ends: [a.min(b), a.max(b)], triangle, reversed: a > b })
    };
    let mut half_edges: Vec<HalfEdge> = triangles.iter().flat_map(of_triangle).collect();
    half_edges.par_sort_unstable();
    half_edges
}

/// One point of each connected run of border edges.
fn holes(surface: &Surface, borders: Vec<[u32; 2]>) -> Vec<u32> {
    let mut loops = DisjointSets::new(surface.points.len());
    for &[a, b] in &borders {
        loops.join(a, b);
    }
    let mut holes: Vec<u32> = borders.iter().map(|edge| loops.find(edge[0])).collect();
    holes.sort_unstable();
    holes.dedup();
    holes
}

/// The triangles of one connected sheet that face the same way.
#[derive(Clone, Copy, Default)]
struct Facing {
    area: f64,
    volume: f64,
    /// It has a border or a back face, so it has no inside.
    open: bool,
}

/// The triangles that face against most of their sheet, and one triangle of each sheet that is inside out.
fn winding<'a>(
    surface: &Surface,
    triangles: &[u32],
    copies: &[u32],
    edges: impl Iterator<Item = &'a [HalfEdge]>,
) -> (Vec<u32>, Vec<u32>) {
    // Items 2t and 2t + 1 are triangle t's front and back, so each set is one face of a sheet.
    let mut faces = DisjointSets::new(2 * surface.triangles.len());
    let mut open = Vec::new();
    for uses in edges {
        if let [a, b] = uses {
            let across = u32::from(a.reversed == b.reversed);
            faces.join(2 * a.triangle, 2 * b.triangle + across);
            faces.join(2 * a.triangle + 1, 2 * b.triangle + 1 - across);
        } else {
            open.extend(uses.iter().map(|edge| edge.triangle));
        }
    }
    let mut facings = vec![Facing::default(); 2 * surface.triangles.len()];
    for &triangle in triangles {
        let face = faces.find(2 * triangle) as usize;
        let apex: Vec3 = surface.corners(face / 2)[0];
        let [a, b, c] = surface.corners(triangle as usize).map(|corner| (corner - apex).as_dvec3());
        facings[face].area += f64::from(surface.area(triangle as usize));
        facings[face].volume += a.dot(b.cross(c));
    }
    open.iter().for_each(|&triangle| facings[faces.find(2 * triangle) as usize].open = true);
    let mut two_sided = vec![false; surface.points.len()];
    copies.iter().flat_map(|&copy| surface.triangles[copy as usize]).for_each(|point| two_sided[point as usize] = true);

    let (mut flipped, mut inside_out) = (Vec::new(), Vec::new());
    for &triangle in triangles {
        if surface.triangles[triangle as usize].iter().all(|&point| two_sided[point as usize]) {
            continue;
        }
        let (front, back) = (faces.find(2 * triangle), faces.find(2 * triangle + 1));
        let (with, against) = (facings[front as usize], facings[back as usize]);
        if (with.area, back) < (against.area, front) {
            flipped.push(triangle);
        }
        let volume = (with.volume - against.volume) * if with.area < against.area { -1.0 } else { 1.0 };
        if front / 2 == triangle && !with.open && !against.open && volume < 0.0 {
            inside_out.push(triangle);
        }
    }
    (flipped, inside_out)
}
