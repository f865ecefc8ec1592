//! A bust as a generator gives it: one sealed skin, on which a face is only painted.

use std::{f32::consts::TAU, sync::LazyLock};

use sinew::{
    Mesh, formats,
    glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3},
};

/// The left eye, and the left corner of the mouth, from the front.
pub const EYE: Vec2 = vec2(0.032, 1.62);
pub const EYE_RADII: Vec2 = vec2(0.015, 0.007);
pub const MOUTH_CORNER: Vec2 = vec2(0.024, 1.552);
pub const SKIN: Vec3 = vec3(0.74, 0.41, 0.26);

pub static GLB: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let mesh = lathed();
    let paint = |triangle: usize, shares: Vec3| {
        let corners = mesh.triangles[triangle].map(|vertex| mesh.positions[vertex as usize]);
        colour(corners[0] * shares.x + corners[1] * shares.y + corners[2] * shares.z)
    };
    let plain = formats::read_bytes("plain.glb", formats::write_glb(&mesh, None, None).unwrap()).unwrap();
    plain.with_copy(&sinew_generator::fuse(&mesh, &paint, 30_000, 768), None, &[]).unwrap()
});

/// A head, a neck and a chest.
pub fn lathed() -> Mesh {
    let (columns, rows) = (64, 80);
    let point = |index: u32| {
        let y = 1.72 - 0.52 * (index / columns) as f32 / rows as f32;
        let bulge = |centre: f32, radius: f32| radius * (1.0 - ((y - centre) / 0.12).powi(2)).max(0.0).sqrt();
        let neck = if (1.32..1.6).contains(&y) { 0.045 } else { 0.0 };
        let around = Vec2::from_angle(TAU * (index % columns) as f32 / columns as f32);
        let radius = bulge(1.6, 0.09).max(bulge(1.32, 0.13)).max(neck);
        vec3(radius * around.y, y, radius * around.x)
    };
    let quad = |index: u32| {
        let next = index - index % columns + (index + 1) % columns;
        [[index, index + columns, next], [next, index + columns, next + columns]]
    };
    Mesh::new((0..columns * (rows + 1)).map(point).collect(), (0..columns * rows).flat_map(quad).collect())
}

pub fn colour(at: Vec3) -> Vec3 {
    let (from_eye, over_mouth) = (at.xy().abs() - EYE, at.y - MOUTH_CORNER.y);
    if at.z < 0.0 {
        SKIN
    } else if (from_eye / EYE_RADII).length() < 1.0 {
        Vec3::splat(if from_eye.length() < 0.006 { 0.02 } else { 0.9 })
    } else if vec2(at.x / MOUTH_CORNER.x, over_mouth / 0.007).length() < 1.0 {
        if over_mouth.abs() < 0.0012 { vec3(0.06, 0.01, 0.01) } else { vec3(0.5, 0.13, 0.13) }
    } else {
        SKIN
    }
}
