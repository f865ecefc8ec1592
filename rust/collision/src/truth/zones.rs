//! Cuts the surface into zones.

use glam::{Vec3, Vec3A};
use rustc_hash::FxHashMap;
use sinew_core::{Bounds, Mesh, Progress, Result, Skeleton, Skin};
use sinew_geometry::{DisjointSets, Surface};

use super::{Influence, Truth, TruthOptions, Zone};

/// The widest that a zone's triangles' centres spread, as a share of the height.
const WIDTH: f32 = 0.03;
/// The most triangles in a zone, unless that makes too many zones.
const TRIANGLES: usize = 48;
/// Bounds the table of pairs. Past this, zones are made larger.
const MOST_ZONES: usize = 2 * Skeleton::MAX_JOINTS;

#[derive(Clone, Copy)]
struct Face {
    source: u32,
    joint: usize,
    centre: Vec3,
    /// Its corners, in the surface.
    places: [u32; 3],
    /// Which connected piece of its run it is in.
    piece: u32,
}

/// Fills in the truth's zones, points and triangles. Returns each point's index in the surface.
pub(super) fn divide(
    truth: &mut Truth,
    mesh: &Mesh,
    surface: &Surface,
    skeleton: &Skeleton,
    skin: &Skin,
    options: &TruthOptions,
    progress: &Progress,
) -> Result<Vec<u32>> {
    let mut faces = faces(mesh, surface, skeleton, skin, options, progress)?;
    faces.sort_by_key(|face| face.joint);
    let (mut width, mut most, mut sizes) = (WIDTH * truth.height, TRIANGLES, Vec::new());
    loop {
        for own in faces.chunk_by_mut(|a, b| a.joint == b.joint) {
            progress.check()?;
            split(own, width, most, &mut sizes);
        }
        if sizes.len() <= MOST_ZONES {
            break;
        }
        (width, most, sizes) = (width * 1.4, most * 2, Vec::new());
    }
    let (mut pieces, mut rest) = (Vec::new(), &mut faces[..]);
    for &size in &sizes {
        let own;
        (own, rest) = rest.split_at_mut(size);
        progress.check()?;
        separate(own, &mut pieces);
    }
    // A zone in several pieces is a short cut along the skin, which only a mesh of countless shreds has to put up with.
    let sizes = if pieces.len() <= MOST_ZONES { pieces } else { sizes };
    let (mut welded, mut rest) = (Vec::new(), &faces[..]);
    truth.weight_starts.push(0);
    for size in sizes {
        let own;
        (own, rest) = rest.split_at(size);
        progress.check()?;
        add_zone(truth, own, mesh, surface, skin, &mut welded);
    }
    let start = |joint: usize| truth.zones.partition_point(|zone| zone.joint < joint);
    truth.zones_of_joint = (0..skeleton.joints.len()).map(|joint| start(joint)..start(joint + 1)).collect();
    Ok(welded)
}

/// The triangles that take part, each with the joint that moves it most.
fn faces(
    mesh: &Mesh,
    surface: &Surface,
    skeleton: &Skeleton,
    skin: &Skin,
    options: &TruthOptions,
    progress: &Progress,
) -> Result<Vec<Face>> {
    let is_left_out = |joint| skeleton.lineage(joint).any(|above| options.left_out_joints.contains(&above));
    let left_out: Vec<bool> = (0..skeleton.joints.len()).map(is_left_out).collect();
    let face = |(source, triangle): (usize, &[u32; 3])| {
        let corners = triangle.map(|vertex| vertex as usize);
        let [a, b, c] = corners.map(|vertex| surface.point_of_vertex[vertex]);
        if a == b || b == c || c == a || corners.iter().any(|&vertex| skin.of(vertex).next().is_none()) {
            return None;
        }
        let weights = || corners.iter().flat_map(|&vertex| skin.of(vertex));
        let total = |joint: usize| weights().filter(|own| own.0 == joint).map(|own| own.1).sum::<f32>();
        let totals = weights().map(|(joint, _)| (total(joint), joint));
        let (_, joint) = totals.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))?;
        let is_dropped = options.left_out_parts.iter().any(|&part| mesh.parts[part].triangles.contains(&source));
        let centre = corners.iter().map(|&vertex| mesh.positions[vertex]).sum::<Vec3>() / 3.0;
        (!left_out[joint] && !is_dropped).then_some(Face {
            source: source as u32,
            joint,
            centre,
            places: [a, b, c],
            piece: 0,
        })
    };
    Ok(progress.map(mesh.triangles.iter().enumerate(), face)?.into_iter().flatten().collect())
}

/// Reorders faces into compact runs, and appends the runs' lengths.
fn split(faces: &mut [Face], width: f32, most: usize, sizes: &mut Vec<usize>) {
    let bounds = Bounds::of(faces.iter().map(|face| face.centre));
    if faces.len() <= most && bounds.size() <= width {
        return sizes.push(faces.len());
    }
    let (axis, middle) = (bounds.extent().max_position(), faces.len() / 2);
    faces
        .select_nth_unstable_by(middle, |a, b| a.centre[axis].total_cmp(&b.centre[axis]).then(a.source.cmp(&b.source)));
    let (low, high) = faces.split_at_mut(middle);
    split(low, width, most, sizes);
    split(high, width, most, sizes);
}

/// Reorders faces into connected runs, and appends the runs' lengths.
fn separate(faces: &mut [Face], sizes: &mut Vec<usize>) {
    let (mut sets, mut first_at) = (DisjointSets::new(faces.len()), FxHashMap::default());
    for (face, number) in faces.iter().zip(0..) {
        for place in face.places {
            sets.join(number, *first_at.entry(place).or_insert(number));
        }
    }
    faces.iter_mut().zip(0..).for_each(|(face, number)| face.piece = sets.find(number));
    faces.sort_by_key(|face| face.piece);
    sizes.extend(faces.chunk_by(|a, b| a.piece == b.piece).map(<[Face]>::len));
}

fn add_zone(truth: &mut Truth, faces: &[Face], mesh: &Mesh, surface: &Surface, skin: &Skin, welded: &mut Vec<u32>) {
    let (first_point, first_triangle) = (truth.points.len(), truth.triangles.len());
    let mut known: FxHashMap<u32, (usize, u32)> = FxHashMap::default();
    let mut area = 0.0;
    for face in faces {
        let corners = mesh.triangles[face.source as usize].map(|vertex| {
            let (vertex, place) = (vertex as usize, surface.point_of_vertex[vertex as usize]);
            // Vertices in one place part company if their weights differ.
            if let Some(&(_, point)) = known.get(&place).filter(|(twin, _)| skin.of(*twin).eq(skin.of(vertex))) {
                return point;
            }
            let (point, total) = (truth.points.len() as u32, skin.of(vertex).map(|own| own.1).sum::<f32>());
            truth.points.push(mesh.positions[vertex].into());
            truth.weights.extend(skin.of(vertex).map(|(joint, weight)| (joint as u32, weight / total)));
            truth.weight_starts.push(truth.weights.len() as u32);
            welded.push(place);
            known.insert(place, (vertex, point));
            point
        });
        let [a, b, c] = corners.map(|point| truth.points[point as usize]);
        area += 0.5 * (b - a).cross(c - a).length();
        truth.triangles.push(corners);
        truth.sources.push(face.source);
    }
    let (points, triangles) = (first_point..truth.points.len(), first_triangle..truth.triangles.len());
    let corners = &truth.points[points.clone()];
    let centre = Bounds::of(corners.iter().map(|&point| point.into())).centre();
    let radius = corners.iter().map(|point| point.distance(Vec3A::from(centre))).fold(0.0, f32::max);
    let blend = blend(truth, points.clone());
    truth.zones.push(Zone { joint: faces[0].joint, centre, radius, area, points, triangles, blend });
}

fn blend(truth: &Truth, points: std::ops::Range<usize>) -> Vec<Influence> {
    let mut joints: Vec<u32> = points.clone().flat_map(|point| truth.weights_of(point)).map(|own| own.0).collect();
    joints.sort_unstable();
    joints.dedup();
    let influence = |joint: u32| {
        let of = |point| truth.weights_of(point).iter().filter(|own| own.0 == joint).map(|own| own.1).sum::<f32>();
        let weight = points.clone().map(of).sum::<f32>() / points.len() as f32;
        let spread = points.clone().map(|point| (of(point) - weight).abs()).fold(0.0, f32::max);
        Influence { joint: joint as usize, weight, spread }
    };
    joints.into_iter().map(influence).collect()
}
