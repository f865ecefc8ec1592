//! Lights both sides of every triangle alike, since winding is not trusted.

use glam::{Mat3A, Vec2, Vec3A, vec3a};
use sinew_core::Mesh;

use crate::{
    Image,
    image::to_bytes,
    palette::{self, Colour},
    raster::Samples,
};

/// Where a vertex's normal is further from its face's than this cosine, the edge is drawn sharp.
const CREASE: f32 = 0.72;
/// Unit vectors towards the lights, in the picture's right, down and away.
const KEY_LIGHT: Vec3A = vec3a(-0.42, -0.57, -0.706);
const FILL_LIGHT: Vec3A = vec3a(0.8, 0.2, -0.566);

/// A mesh whose points are in pixels, with its paint.
pub(crate) struct Projected<'a> {
    pub mesh: &'a Mesh,
    pub colours: Option<&'a [Colour]>,
    pub plain: Colour,
}

impl Projected<'_> {
    pub fn draw(&self, [width, height]: [usize; 2]) -> Image {
        let samples = Samples::of(&self.mesh.positions, &self.mesh.triangles, [width, height]);
        let normals = self.unsigned_normals();
        let mut facet = Facet { triangle: u32::MAX, ..Facet::default() };
        let mut image = Image::new(width, height, palette::PAGE);
        for y in 0..height {
            let backdrop = palette::BACKDROP_TOP.lerp(palette::BACKDROP_BOTTOM, y as f32 / height as f32);
            let row = image.row_mut(y);
            row.fill(to_bytes(backdrop));
            for x in samples.drawn_in_row(y) {
                let seen = samples.of_pixel(x, y);
                let Some(&first) = seen.iter().find(|sample| !sample.is_empty()) else { continue };
                let centre = Vec2::new(x as f32, y as f32) + 0.5;
                let shadow = occlusion(&samples, x as isize, y as isize, first.depth);
                let mut shade = |triangle| {
                    if facet.triangle != triangle {
                        facet = self.facet(&normals, triangle);
                    }
                    facet.shade(centre) * shadow
                };
                let main = shade(first.triangle);
                let colours = seen.map(|sample| match sample.triangle {
                    _ if sample.is_empty() => backdrop,
                    // Samples at one depth are on one surface, and can share its colour.
                    _ if (sample.depth - first.depth).abs() < 0.5 => main,
                    other => shade(other),
                });
                row[x] = to_bytes(colours.iter().sum::<Colour>() * 0.25);
            }
        }
        image
    }

    fn corners(&self, triangle: [u32; 3]) -> [Vec3A; 3] {
        triangle.map(|vertex| self.mesh.positions[vertex as usize].into())
    }

    /// Vertex normals, each of which may point in or out.
    fn unsigned_normals(&self) -> Vec<Vec3A> {
        let mut normals = vec![Vec3A::ZERO; self.mesh.positions.len()];
        for &triangle in &self.mesh.triangles {
            let [a, b, c] = self.corners(triangle);
            let face = (b - a).cross(c - a);
            for vertex in triangle {
                let sum = &mut normals[vertex as usize];
                *sum += if sum.dot(face) < 0.0 { -face } else { face };
            }
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        normals
    }

    fn facet(&self, normals: &[Vec3A], triangle: u32) -> Facet {
        let vertices = self.mesh.triangles[triangle as usize];
        let [a, b, c] = self.corners(vertices);
        let face = (b - a).cross(c - a).normalize_or(Vec3A::Z);
        let (winding, towards_viewer) = (face.z.signum(), face * -face.z.signum());
        let normal = |corner: usize| {
            let smooth = normals[vertices[corner] as usize];
            let agreement = smooth.dot(towards_viewer);
            if agreement.abs() > CREASE { smooth * agreement.signum() } else { towards_viewer }
        };
        let colour = |corner: usize| {
            Vec3A::from(*self.colours.and_then(|colours| colours.get(vertices[corner] as usize)).unwrap_or(&self.plain))
        };
        Facet {
            triangle,
            xs: vec3a(a.x, b.x, c.x),
            ys: vec3a(a.y, b.y, c.y),
            winding,
            normals: Mat3A::from_cols(normal(0), normal(1), normal(2)),
            colours: Mat3A::from_cols(colour(0), colour(1), colour(2)),
        }
    }
}

/// A triangle made ready for shading, with a lane or a column for each corner.
#[derive(Default)]
struct Facet {
    triangle: u32,
    xs: Vec3A,
    ys: Vec3A,
    winding: f32,
    normals: Mat3A,
    colours: Mat3A,
}

impl Facet {
    fn shade(&self, at: Vec2) -> Colour {
        let shares = ((self.xs - at.x).cross(self.ys - at.y) * self.winding).max(Vec3A::splat(1e-9));
        let normal = (self.normals * shares).normalize();
        let key = normal.dot(KEY_LIGHT) * 0.5 + 0.5;
        let light = 0.24 + 0.76 * key * key + 0.16 * normal.dot(FILL_LIGHT).max(0.0);
        (self.colours * shares * (light / shares.element_sum())).into()
    }
}

/// Darkens a pixel that lies behind its neighbours, which outlines a limb in front of the body.
fn occlusion(samples: &Samples, x: isize, y: isize, depth: f32) -> f32 {
    let hollow = |(dx, dy): (isize, isize)| {
        let behind = 2.0 * depth - samples.depth_near(x + dx, y + dy) - samples.depth_near(x - dx, y - dy);
        ((behind - 2.0) / 16.0).clamp(0.0, 1.0)
    };
    1.0 - 0.11 * [(1, 0), (0, 1), (2, 2), (2, -2)].into_iter().map(hollow).sum::<f32>()
}
