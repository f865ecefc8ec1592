//! Small meshes and skeletons, and measures of weights.

use std::{f32::consts::TAU, ops::Range};

use glam::{Vec2, Vec3};
use sinew_core::{Joint, Mesh, Progress, Region, Skeleton, Skin};
use sinew_geometry::Surface;
use sinew_skin::BindOptions;

/// A grid of quads, with `place` taking 0 to 1 each way.
pub fn sheet(rows: u32, columns: u32, place: impl Fn(f32, f32) -> Vec3) -> Mesh {
    let cells =
        |extra: u32| (0..rows + extra).flat_map(move |row| (0..columns + extra).map(move |column| (row, column)));
    let positions = cells(1).map(|(row, column)| place(row as f32 / rows as f32, column as f32 / columns as f32));
    let quad = |(row, column): (u32, u32)| {
        let (near, far) = (row * (columns + 1) + column, (row + 1) * (columns + 1) + column);
        [[near, near + 1, far + 1], [near, far + 1, far]]
    };
    Mesh::new(positions.collect(), cells(0).flat_map(quad).collect())
}

/// A surface of revolution along X. `profile` gives X and the radius.
pub fn lathe(rows: u32, columns: u32, profile: impl Fn(f32) -> (f32, f32)) -> Mesh {
    sheet(rows, columns, |along, around| {
        let ((x, radius), turn) = (profile(along), Vec2::from_angle(around.fract() * TAU));
        Vec3::new(x, turn.x * radius, turn.y * radius)
    })
}

/// An open tube along X.
pub fn tube(from: f32, to: f32, radius: f32, rows: u32) -> Mesh {
    lathe(rows, 12, |along| (from + (to - from) * along, radius))
}

/// A closed cylinder along X.
pub fn rod(from: f32, to: f32, radius: f32, rows: u32) -> Mesh {
    lathe(rows + 2, 12, |along| {
        let share = (along * (rows + 2) as f32 - 1.0) / rows as f32;
        (from + (to - from) * share.clamp(0.0, 1.0), if along == 0.0 || along == 1.0 { 0.0 } else { radius })
    })
}

pub fn moved(mut mesh: Mesh, change: impl Fn(Vec3) -> Vec3) -> Mesh {
    mesh.positions.iter_mut().for_each(|position| *position = change(*position));
    mesh
}

/// Appends a mesh, and returns where its vertices went.
pub fn add(mesh: &mut Mesh, other: Mesh) -> Range<usize> {
    let start = mesh.positions.len();
    mesh.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + start as u32)));
    mesh.positions.extend(other.positions);
    start..mesh.positions.len()
}

/// The limb that most tests use: from X = 0 to 3.
pub fn limb() -> Mesh {
    rod(0.0, 3.0, 0.2, 60)
}

/// Joints at X = 0, 1 and 2, without tails.
pub fn limb_bones() -> Skeleton {
    let joint = |index: usize| Joint::new(index.to_string(), index.checked_sub(1), Vec3::X * index as f32);
    Skeleton { joints: (0..3).map(joint).collect() }
}

/// Joints without tails, from their parents and places.
pub fn chain(places: &[(Option<usize>, [f32; 3])]) -> Skeleton {
    Skeleton { joints: places.iter().map(|&(parent, place)| Joint::new("", parent, place.into())).collect() }
}

pub fn vertices_where(mesh: &Mesh, test: impl Fn(Vec3) -> bool) -> Vec<usize> {
    let found: Vec<usize> = (0..mesh.positions.len()).filter(|&vertex| test(mesh.positions[vertex])).collect();
    assert!(!found.is_empty());
    found
}

pub fn indices(vertices: impl IntoIterator<Item = usize>) -> Vec<u32> {
    vertices.into_iter().map(|vertex| vertex as u32).collect()
}

pub fn bind(mesh: &Mesh, skeleton: &Skeleton) -> Skin {
    bind_with(mesh, skeleton, 4, Vec::new())
}

/// Binds, and checks what every result must satisfy.
pub fn bind_with(mesh: &Mesh, skeleton: &Skeleton, influences: usize, regions: Vec<Region>) -> Skin {
    let options = BindOptions::new(influences, regions);
    let skin = sinew_skin::bind(&Surface::new(mesh), skeleton, &options, &Progress::default()).unwrap();
    assert_well_formed(&skin, mesh, influences);
    assert!(
        (0..skin.vertex_count()).flat_map(|vertex| skin.of(vertex)).all(|(joint, _)| skeleton.joints[joint].deforms)
    );
    skin
}

pub fn assert_well_formed(skin: &Skin, mesh: &Mesh, influences: usize) {
    assert_eq!((skin.influences, skin.vertex_count()), (influences, mesh.positions.len()));
    for (joints, weights) in skin.joints.chunks(influences).zip(skin.weights.chunks(influences)) {
        assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-5, "{weights:?}");
        assert!(weights.is_sorted_by(|a, b| a >= b) && weights[influences - 1] >= 0.0);
        assert!(joints.iter().zip(weights).all(|(&joint, &weight)| weight > 0.0 || joint == 0));
    }
}

pub fn weight(skin: &Skin, vertex: usize, joint: usize) -> f32 {
    skin.of(vertex).filter(|&(own, _)| own == joint).map(|(_, weight)| weight).sum()
}

/// The least and greatest weight of a joint on some vertices.
pub fn range(skin: &Skin, vertices: impl IntoIterator<Item = usize>, joint: usize) -> (f32, f32) {
    let weights = vertices.into_iter().map(|vertex| weight(skin, vertex, joint));
    let (low, high) = weights.fold((f32::INFINITY, -1f32), |(low, high), weight| (low.min(weight), high.max(weight)));
    assert!(low <= high, "no vertices");
    (low, high)
}

/// The share of weight that differs between two vertices, from 0 to 1.
pub fn difference((a, first): (&Skin, usize), (b, second): (&Skin, usize)) -> f32 {
    a.of(first).map(|(joint, own)| (own - weight(b, second, joint)).max(0.0)).sum()
}

/// The greatest difference between the two ends of an edge.
pub fn steepest_edge(mesh: &Mesh, skin: &Skin) -> f32 {
    let edges = mesh.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    edges.map(|(a, b)| difference((skin, a as usize), (skin, b as usize))).fold(0.0, f32::max)
}

/// The greatest difference between a vertex and the one among `others` that is level with it along X.
pub fn worst_along_x(mesh: &Mesh, skin: &Skin, vertices: Range<usize>, other_mesh: &Mesh, others: &Skin) -> f32 {
    let level = |vertex: usize| {
        let gap = |other: &usize| (other_mesh.positions[*other].x - mesh.positions[vertex].x).abs();
        (0..other_mesh.positions.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap()
    };
    vertices.map(|vertex| difference((skin, vertex), (others, level(vertex)))).fold(0.0, f32::max)
}

#[track_caller]
pub fn assert_below(value: f32, limit: f32) {
    assert!(value < limit, "{value} is not below {limit}");
}

#[track_caller]
pub fn assert_above(value: f32, limit: f32) {
    assert!(value > limit, "{value} is not above {limit}");
}
