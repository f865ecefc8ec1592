//! Gives each corner of a level one of the source's vertices, so that hard edges and the texture come back.

use glam::Vec3;
use rustc_hash::FxHashMap;
use sinew_derived::{Derived, Home, Origin, Vertex};

use crate::{
    Source,
    gutters::Atlas,
    islands::{Islands, Joined},
    wedges::{Wedges, cross},
};

/// The copy, and the share of its area whose texture is stretched over a seam.
pub fn resolve(
    source: &Source,
    wedges: &Wedges,
    (islands, joined, atlas): (&Islands, &Joined, &Atlas),
    kept: &[[u32; 3]],
    moves: &FxHashMap<u32, Vec3>,
) -> (Derived, f32) {
    let (mut vertices, mut known) = (Vec::<Vertex>::new(), FxHashMap::default());
    let (mut triangles, mut crosses_seam) = (Vec::new(), Vec::new());
    for &triangle in kept {
        let (facing, looks) =
            (cross(triangle.map(|wedge| wedges.at(wedge))), looks(wedges, (islands, joined), triangle));
        let is_own = |corner: usize| wedges.get(looks[corner]).point == wedges.get(triangle[corner]).point;
        crosses_seam.push(!(0..3).all(is_own));
        let corners = [0, 1, 2].map(|corner| {
            let wedge = if is_own(corner) { looks[corner] } else { triangle[corner] };
            let agreement = |vertex: &u32| source.normals.get(*vertex as usize).map_or(0.0, |own| own.dot(facing));
            let first = wedges.get(wedge).vertex;
            let place = wedges.vertices(wedge).fold(first, |a, b| if agreement(&b) > agreement(&a) { b } else { a });
            let look = if is_own(corner) { place } else { wedges.get(looks[corner]).vertex };
            *known.entry((place, look)).or_insert_with(|| {
                let position = source.mesh.positions[place as usize] + moves[&wedges.get(wedge).point];
                let mut vertex = Vertex::new(position, Origin::vertex(place));
                vertex.look = Origin::vertex(look);
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        });
        triangles.push((corners, islands.of_wedge[looks[0] as usize]));
    }
    let is_shrunk = atlas.keep_inside(&mut vertices, &mut triangles);
    let (mut parts, mut areas) = (vec![Vec::new(); source.mesh.parts.len()], glam::Vec2::ZERO);
    for (row, (corners, island)) in triangles.into_iter().enumerate() {
        let area = cross(corners.map(|corner| vertices[corner as usize].position)).length();
        areas += glam::vec2(f32::from(crosses_seam[row] || is_shrunk[row]), 1.0) * area;
        parts[wedges.get(island).part as usize].extend(corners);
    }
    let (mut copy, mut scratch) = (Derived::default(), Vec::new());
    for (part, corners) in parts.iter().enumerate().filter(|(_, corners)| !corners.is_empty()) {
        let ordered = meshopt::optimize_vertex_cache(corners, vertices.len());
        let vertex = |row: u32| vertices[row as usize];
        copy.add_part(source.mesh, Home::new(part, None), ordered.as_chunks().0, vertex, &mut scratch);
    }
    (copy, areas.x / areas.y.max(f32::MIN_POSITIVE))
}

/// Three wedges of one island, as near to a triangle's corners as can be. Across islands it would show the whole atlas.
fn looks(wedges: &Wedges, (islands, joined): (&Islands, &Joined), triangle: [u32; 3]) -> [u32; 3] {
    let island_of = |wedge: u32| islands.of_wedge[wedge as usize];
    let at_corner = |corner: u32, island: u32| joined.wedges(corner).find(|&wedge| island_of(wedge) == island);
    let candidates = || triangle.into_iter().flat_map(|corner| joined.wedges(corner)).map(island_of);
    let whole = |island: u32| {
        let [a, b, c] = triangle.map(|corner| at_corner(corner, island));
        Some([a?, b?, c?])
    };
    let stretched = |island: u32| {
        let nearest = |corner: u32| {
            let gap = |wedge: u32| (wedges.at(wedge).distance_squared(wedges.at(corner)), wedge);
            let found = at_corner(corner, island).map(gap);
            found
                .or_else(|| islands.wedges(island).map(gap).min_by(|a, b| a.0.total_cmp(&b.0)))
                .unwrap_or((0.0, corner))
        };
        let found = triangle.map(nearest);
        (found.iter().map(|own| own.0).sum::<f32>(), found.map(|own| own.1))
    };
    let least = || candidates().map(stretched).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(triangle, |own| own.1);
    candidates().find_map(whole).unwrap_or_else(least)
}
