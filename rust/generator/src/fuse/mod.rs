//! A character as an image-to-3D generator or a scanner gives it: one dense, rough skin, with a ragged atlas.

mod atlas;
mod melt;

use glam::{Vec2, Vec3};
use rayon::prelude::*;
use sinew_core::Mesh;
use sinew_derived::{Derived, Home, Material, Origin, Painter, Texture, Vertex, to_srgb};
use sinew_geometry::{Bvh, closest_on_triangle};

/// Empty texels take their neighbours' colours this far out from a chart.
const PADDING: usize = 3;

/// Fuses a mesh's shells into about so many triangles, and bakes its colours into a square texture.
///
/// The result has one part, whose material holds the texture. None of its vertices is the source's.
pub fn fuse(mesh: &Mesh, paint: Painter, triangles: usize, texture_side: usize) -> Derived {
    let bvh = Bvh::new(&mesh.positions, &mesh.triangles);
    let skin = melt::melt(mesh, &bvh, triangles);
    let atlas = atlas::unwrap(&skin, texture_side);
    let colour = |point: Vec3, normal: Vec3| {
        let (from, reach) = (point + normal * 0.5 * skin.cell, 3.0 * skin.cell);
        let found = bvh.ray(from, -normal, reach).map(|hit| {
            let corners = mesh.triangles[hit.triangle].map(|vertex| mesh.positions[vertex as usize]);
            (hit.triangle, closest_on_triangle(from - normal * hit.distance, corners))
        });
        let found = found.or_else(|| bvh.closest(point, f32::INFINITY).map(|near| (near.triangle, near.barycentric)));
        to_srgb(found.map_or(Vec3::ZERO, |(triangle, shares)| paint(triangle, shares)))
    };
    let bake = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| atlas.corners[corner as usize].1);
        let points = corners.map(|corner| atlas.corners[corner as usize].0 as usize);
        let (low, high, area) =
            (a.min(b).min(c).as_usizevec2(), a.max(b).max(c).as_usizevec2(), (b - a).perp_dot(c - a));
        let texels = (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| (x, y)));
        let (skin, colour) = (&skin, &colour);
        texels.filter_map(move |(x, y)| {
            let offset = Vec2::new(x as f32, y as f32) + 0.5 - a;
            let (u, v) = (offset.perp_dot(c - a) / area, (b - a).perp_dot(offset) / area);
            let blend = |all: &[Vec3]| all[points[0]] * (1.0 - u - v) + all[points[1]] * u + all[points[2]] * v;
            let is_inside = u >= 0.0 && v >= 0.0 && u + v <= 1.0;
            is_inside
                .then(|| (y * texture_side + x, colour(blend(&skin.points), blend(&skin.smooth).normalize_or(Vec3::Z))))
        })
    };
    let mut texels = vec![None; texture_side * texture_side];
    for (texel, colour) in atlas.triangles.par_iter().flat_map_iter(bake).collect::<Vec<_>>() {
        texels[texel] = Some(colour);
    }
    for _ in 0..PADDING {
        let around = |at: usize| [at, at + 1, at.wrapping_sub(1), at + texture_side, at.wrapping_sub(texture_side)];
        texels = (0..texels.len()).map(|at| around(at).into_iter().find_map(|other| *texels.get(other)?)).collect();
    }
    let mut material = Material::plain("baked", Vec3::ONE, 0.8);
    material.texture =
        Some(Texture { width: texture_side, pixels: texels.into_iter().map(Option::unwrap_or_default).collect() });
    let mut fused = Derived::default();
    fused.materials.push(material);
    let vertex = |corner: u32| {
        let (point, texel) = atlas.corners[corner as usize];
        let mut vertex = Vertex::new(skin.points[point as usize], Origin::riding(0));
        (vertex.normal, vertex.uv) = (skin.normals[point as usize], texel / texture_side as f32);
        vertex
    };
    fused.add_part(mesh, Home::new(0, Some(0)), &atlas.triangles, vertex, &mut Vec::new());
    fused
}
