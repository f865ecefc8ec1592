//! Pictures of a mesh's colour and depth.

use glam::{Mat3, Vec2, Vec3, vec3};
use sinew_core::Mesh;
use sinew_derived::{Origin, Painter};
use sinew_face::Space;
use sinew_geometry::{Bvh, Surface, closest_on_triangle};

use crate::plate::Plate;

/// A view in which x and y run over a picture, and z comes out of it.
#[derive(Clone, Copy, Debug)]
pub struct Lens {
    pub space: Space,
    /// With one, the picture is wrapped around the space's y axis at this distance, and z is the distance from that.
    pub wrap: Option<f32>,
}

impl Lens {
    pub fn flat(space: Space) -> Self {
        Self { space, wrap: None }
    }

    pub fn local(&self, world: Vec3) -> Vec3 {
        let at = self.space.local(world);
        self.wrap.map_or(at, |radius| vec3(radius * at.x.atan2(at.z), at.y, at.x.hypot(at.z)))
    }

    pub fn world(&self, at: Vec3) -> Vec3 {
        let unwrapped = |radius: f32| Mat3::from_rotation_y(at.x / radius) * at.with_x(0.0);
        self.space.world(self.wrap.map_or(at, unwrapped))
    }
}

/// A mesh that is ready to be looked at.
pub struct Scene<'a> {
    pub mesh: &'a Mesh,
    pub paint: Option<Painter<'a>>,
    pub surface: Surface,
    pub bvh: Bvh,
}

/// A place on one of the mesh's triangles.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub triangle: usize,
    pub shares: Vec3,
}

pub struct Shot {
    pub lens: Lens,
    pub spots: Plate<Option<Spot>>,
    /// Where nothing is seen, it is the far end of the view.
    pub depths: Plate<f32>,
    /// Linear RGB.
    pub colours: Plate<Vec3>,
    /// The same, as [`tone`] gives them.
    pub tones: Plate<Vec3>,
}

impl Scene<'_> {
    pub fn shell(&self, triangle: usize) -> u32 {
        let point = self.surface.point_of_vertex[self.mesh.triangles[triangle][0] as usize];
        self.surface.shell_of_point[point as usize]
    }

    pub fn part(&self, triangle: usize) -> usize {
        self.mesh.parts.partition_point(|part| part.triangles.end <= triangle)
    }

    pub fn origin(&self, spot: Spot) -> Origin {
        Origin { vertices: self.mesh.triangles[spot.triangle], shares: spot.shares }
    }

    /// The first place on the way between two points, on any shell or on one, with its share of the way.
    pub fn trace(&self, from: Vec3, to: Vec3, shell: Option<u32>) -> Option<(Spot, f32)> {
        let hit =
            self.bvh.ray_where(from, to - from, 1.0, |hit| shell.is_none_or(|own| self.shell(hit.triangle) == own))?;
        let corners = self.mesh.triangles[hit.triangle].map(|vertex| self.mesh.positions[vertex as usize]);
        let shares = closest_on_triangle(from.lerp(to, hit.distance), corners);
        Some((Spot { triangle: hit.triangle, shares }, hit.distance))
    }

    /// Looks at a window from the depth `near` to the depth `far`.
    pub fn shoot(&self, lens: Lens, window: [Vec2; 2], step: f32, [near, far]: [f32; 2], shell: Option<u32>) -> Shot {
        let hits =
            Plate::new(window, step, |at| self.trace(lens.world(at.extend(near)), lens.world(at.extend(far)), shell));
        let colour = |spot: Spot| self.paint.map_or(Vec3::splat(0.5), |paint| paint(spot.triangle, spot.shares));
        let colours =
            hits.map(|cell| hits.get(cell).map_or(Vec3::ZERO, |hit| colour(hit.0).max(Vec3::ZERO).min(Vec3::ONE)));
        Shot {
            lens,
            spots: hits.map(|cell| hits.get(cell).map(|hit| hit.0)),
            depths: hits.map(|cell| near + (far - near) * hits.get(cell).map_or(1.0, |hit| hit.1)),
            tones: colours.map(|cell| tone(colours.get(cell))),
            colours,
        }
    }
}

impl Shot {
    /// The world point of the surface at a place in the picture.
    pub fn on_skin(&self, at: Vec2) -> Vec3 {
        self.lens.world(at.extend(self.depths.at(at)))
    }

    /// The cell, of those that pass a test, whose tone is nearest to the one that most of them have.
    pub fn typical(&self, test: impl Fn(Vec2) -> bool) -> Option<glam::IVec2> {
        let cells: Vec<_> =
            self.tones.all().filter(|&cell| self.spots.get(cell).is_some() && test(self.tones.point(cell))).collect();
        let some = || cells.iter().copied().step_by(cells.len().div_ceil(150).max(1));
        let unlike =
            |cell| some().map(|other| self.tones.get(cell).distance(self.tones.get(other)).min(20.0)).sum::<f32>();
        sinew_face::best(some(), |&cell| -unlike(cell))
    }
}

/// Oklab (Ottosson 2020): lightness from 0 to 100, then redness and yellowness, which count double.
pub fn tone(colour: Vec3) -> Vec3 {
    let cones = [vec3(0.4122, 0.5363, 0.0514), vec3(0.2119, 0.6807, 0.1074), vec3(0.0883, 0.2817, 0.63)];
    let cones = Vec3::from(cones.map(|row| row.dot(colour).cbrt()));
    let rows = [vec3(0.2105, 0.7936, -0.0041), vec3(1.978, -2.4286, 0.4506), vec3(0.0259, 0.7828, -0.8087)];
    Vec3::from(rows.map(|row| row.dot(cones))) * vec3(100.0, 200.0, 200.0)
}
