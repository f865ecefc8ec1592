use glam::{Vec3, vec3};
use sinew_check::{Fault, check_mesh};
use sinew_core::{Mesh, Part};

use crate::faults;

/// A unit cube that stands on the origin, facing out.
fn cube() -> Mesh {
    let corner = |i: u32| vec3((i & 1) as f32 - 0.5, (i >> 1 & 1) as f32, (i >> 2) as f32 - 0.5);
    let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Mesh::new((0..8).map(corner).collect(), quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}

fn faults_after(damage: impl FnOnce(&mut Mesh)) -> Vec<(Fault, usize)> {
    let mut mesh = cube();
    damage(&mut mesh);
    faults(&check_mesh(&mesh).findings)
}

fn add_cube(mesh: &mut Mesh, name: &str, place: impl Fn(Vec3) -> Vec3) {
    let (first, triangles) = (mesh.positions.len(), mesh.triangles.len());
    mesh.positions.extend(cube().positions.into_iter().map(place));
    mesh.triangles.extend(cube().triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first as u32)));
    let (vertices, triangles) = (first..first + 8, triangles..triangles + 12);
    mesh.parts.push(Part { name: name.into(), vertices, triangles, ..Part::default() });
}

#[test]
fn a_clean_mesh_has_no_findings() {
    let report = check_mesh(&cube());
    assert_eq!((report.shells, report.symmetry, report.extent), (1, 1.0, Vec3::ONE));
    assert_eq!(report.findings, []);
}

#[test]
fn each_fault_of_topology_is_counted_alone() {
    assert_eq!(faults_after(|mesh| drop(mesh.triangles.drain(..4))), [(Fault::Holes, 2)]);
    assert_eq!(faults_after(|mesh| mesh.triangles[3].reverse()), [(Fault::FlippedFaces, 1)]);
    assert_eq!(faults_after(|mesh| mesh.triangles[0].reverse()), [(Fault::FlippedFaces, 1)]);
    assert_eq!(faults_after(|mesh| mesh.triangles.iter_mut().for_each(|t| t.reverse())), [(Fault::InsideOut, 1)]);
    assert_eq!(faults_after(|mesh| mesh.triangles.push([0, 1, 1])), [(Fault::ZeroAreaTriangles, 1)]);
    assert_eq!(faults_after(|mesh| mesh.triangles.push([6, 4, 0])), [(Fault::DuplicateFaces, 1)]);
    assert_eq!(faults_after(|mesh| mesh.positions.push(Vec3::splat(90.0))), [(Fault::UnusedVertices, 1)]);
    let inner_face = faults_after(|mesh| mesh.triangles.push([0, 1, 7]));
    assert_eq!(inner_face, [(Fault::Holes, 1), (Fault::NonManifoldEdges, 2)]);
}

#[test]
fn soup_has_doubled_vertices_and_no_holes() {
    let soup = |mesh: &mut Mesh| {
        mesh.positions = mesh.triangles.iter().flatten().map(|&vertex| mesh.positions[vertex as usize]).collect();
        mesh.triangles = (0..12).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect();
    };
    assert_eq!(faults_after(soup), [(Fault::DoubledVertices, 28)]);
}

#[test]
fn scale_origin_and_flatness_are_noticed() {
    let moved = |map: fn(Vec3) -> Vec3| faults_after(|mesh| mesh.positions.iter_mut().for_each(|p| *p = map(*p)));
    assert_eq!(moved(|p| p * 180.0), [(Fault::OddScale, 1)]);
    assert_eq!(moved(|p| p * 0.018), [(Fault::OddScale, 1)]);
    assert_eq!(moved(|p| p + Vec3::X * 3.0), [(Fault::OffOrigin, 1)]);
    assert_eq!(moved(|p| p - Vec3::Y * 0.5), [(Fault::OffOrigin, 1)]);
    assert_eq!(moved(|p| vec3(p.x, -p.z, p.y)), []);
    assert_eq!(moved(|p| vec3(p.x, p.y, p.x))[0], (Fault::Flat, 1));
    assert_eq!(moved(|p| p + vec3(0.5, 0.0, 0.3) * p.y), [(Fault::Asymmetric, 1)]);
}

#[test]
fn a_far_shell_is_named_and_a_hat_is_not_blamed() {
    let mut mesh = cube();
    add_cube(&mut mesh, "Hat", |p| p * 0.2 + Vec3::Y * 1.01);
    add_cube(&mut mesh, "Lamp", |p| p * 0.1 + Vec3::Y * 4.0);
    let report = check_mesh(&mesh);
    assert_eq!(faults(&report.findings), [(Fault::StrayShells, 1), (Fault::LooseShells, 2)]);
    assert_eq!(report.findings[0].places[0].part.as_deref(), Some("Lamp"));
}

#[test]
fn arrays_that_are_not_a_mesh_get_one_error() {
    assert_eq!(faults_after(|mesh| mesh.positions[2].x = f32::NAN), [(Fault::Unusable, 1)]);
    assert_eq!(faults_after(|mesh| mesh.triangles[0][0] = 8), [(Fault::Unusable, 1)]);
    assert_eq!(faults_after(|mesh| mesh.triangles.clear()), [(Fault::Unusable, 1)]);
    assert_eq!(faults_after(|mesh| mesh.positions.fill(Vec3::ONE))[0], (Fault::Flat, 1));
}

#[test]
fn random_triangles_give_places_on_the_mesh() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let mut mesh = cube();
        mesh.triangles = (0..random.usize(1..30)).map(|_| [0; 3].map(|_| random.u32(..8))).collect();
        for finding in check_mesh(&mesh).findings {
            assert!(finding.places.len() <= 8);
            assert!(finding.places.iter().all(|place| mesh.bounds().including(place.position) == mesh.bounds()));
        }
    }
}
