//! Solids as signed distance fields. No field changes faster than the distance, so one sample bounds a whole ball.

use glam::{Affine3A, Mat3, Quat, Vec2, Vec3};
use sinew_core::Bounds;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    /// The hull of two balls on the local Y axis.
    Cone { to_local: Affine3A, length: f32, radii: [f32; 2] },
    /// Everything within `radius` of a triangle.
    Plate { corners: [Vec3; 3], radius: f32 },
    /// Everything on the side of a plane that `normal` points to. For carving only.
    Beyond { point: Vec3, normal: Vec3 },
}

impl Shape {
    pub fn cone(a: Vec3, b: Vec3, radius_a: f32, radius_b: f32) -> Self {
        let turn = Quat::from_rotation_arc((b - a).normalize_or(Vec3::Y), Vec3::Y);
        let to_local = Affine3A::from_rotation_translation(turn, turn * -a);
        Self::Cone { to_local, length: a.distance(b), radii: [radius_a, radius_b] }
    }

    pub fn ball(centre: Vec3, radius: f32) -> Self {
        Self::cone(centre, centre, radius, radius)
    }

    pub fn ellipsoid(centre: Vec3, radii: Vec3) -> Self {
        Self::turned_ellipsoid(centre, radii, Quat::IDENTITY)
    }

    pub fn turned_ellipsoid(centre: Vec3, radii: Vec3, turn: Quat) -> Self {
        let least = radii.min_element();
        let to_local = Affine3A::from_scale_rotation_translation(radii / least, turn, centre).inverse();
        Self::Cone { to_local, length: 0.0, radii: [least; 2] }
    }

    /// A cone that is `stretch` (at least 1) times as wide along `across`.
    pub fn blade(a: Vec3, b: Vec3, radii: [f32; 2], across: Vec3, stretch: f32) -> Self {
        let along = (b - a).normalize();
        let across = across.reject_from(along).normalize();
        let axes = Mat3::from_cols(across * stretch, along, across.cross(along));
        Self::Cone { to_local: Affine3A::from_mat3_translation(axes, a).inverse(), length: a.distance(b), radii }
    }

    pub fn beyond(point: Vec3, normal: Vec3) -> Self {
        Self::Beyond { point, normal: normal.normalize() }
    }

    fn distance(&self, p: Vec3) -> f32 {
        match *self {
            Self::Cone { to_local, length, radii: [a, b] } => {
                let local = to_local.transform_point3(p);
                let q = Vec2::new((local.x * local.x + local.z * local.z).sqrt(), local.y);
                // The nearest of the swept balls lies towards the thick end from the foot of the perpendicular.
                let sine = ((a - b) / length.max(1e-6)).clamp(-0.99, 0.99);
                let y = (q.y - q.x * sine / (1.0 - sine * sine).sqrt()).clamp(0.0, length);
                q.distance(Vec2::new(0.0, y)) - (a + (b - a) * y / length.max(1e-6))
            }
            Self::Plate { corners, radius } => triangle_distance(corners, p) - radius,
            Self::Beyond { point, normal } => (point - p).dot(normal),
        }
    }

    fn corners(&self, margin: f32) -> [Vec3; 2] {
        let (around, reach) = match *self {
            Self::Cone { to_local, length, radii } => {
                let to_world = to_local.inverse();
                let ends = [Vec3::ZERO, Vec3::Y * length].map(|end| to_world.transform_point3(end));
                let stretch = Vec3::from_array([0, 1, 2].map(|row| to_world.matrix3.row(row).length()));
                (Bounds::of(ends), stretch * (radii[0].max(radii[1]) + margin))
            }
            Self::Plate { corners, radius } => (Bounds::of(corners), Vec3::splat(radius + margin)),
            Self::Beyond { point, .. } => (Bounds::of([point]), Vec3::ZERO),
        };
        [around.min - reach, around.max + reach]
    }
}

fn triangle_distance([a, b, c]: [Vec3; 3], p: Vec3) -> f32 {
    let normal = (b - a).cross(c - a);
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|&(from, to)| (to - from).cross(p - from).dot(normal) > 0.0) {
        return (p - a).dot(normal).abs() / normal.length();
    }
    let to_edge = |(from, to): (Vec3, Vec3)| {
        let along = (p - from).dot(to - from) / from.distance_squared(to).max(1e-12);
        p.distance_squared(from.lerp(to, along.clamp(0.0, 1.0)))
    };
    Vec3::from_array(edges.map(to_edge)).min_element().sqrt()
}

#[derive(Clone, Copy, Debug)]
struct Step {
    shape: Shape,
    blend: f32,
    growth: f32,
    carves: bool,
}

impl Step {
    fn distance(&self, p: Vec3) -> f32 {
        self.shape.distance(p) - self.growth
    }

    fn combine(&self, so_far: f32, own: f32) -> f32 {
        if self.carves { -smooth_min(-so_far, own, self.blend) } else { smooth_min(so_far, own, self.blend) }
    }
}

fn smooth_min(a: f32, b: f32, blend: f32) -> f32 {
    let overlap = (blend - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap / (4.0 * blend.max(1e-9))
}

/// Shapes that are added and carved in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Field {
    steps: Vec<Step>,
}

impl Field {
    pub fn add(&mut self, shape: Shape, blend: f32) -> &mut Self {
        self.steps.push(Step { shape, blend, growth: 0.0, carves: false });
        self
    }

    pub fn carve(&mut self, shape: Shape, blend: f32) -> &mut Self {
        self.steps.push(Step { shape, blend, growth: 0.0, carves: true });
        self
    }

    /// Adds a run of cones through points with radii. Only the first is blended, so that joints do not bulge.
    pub fn add_run(&mut self, run: &[(Vec3, f32)], blend: f32) -> &mut Self {
        for (index, pair) in run.windows(2).enumerate() {
            self.add(Shape::cone(pair[0].0, pair[1].0, pair[0].1, pair[1].1), if index == 0 { blend } else { 0.0 });
        }
        self
    }

    /// Carries on with another field's steps.
    pub fn append(&mut self, other: &Self) -> &mut Self {
        self.steps.extend(&other.steps);
        self
    }

    /// The same solid, thicker all round: the start of a garment.
    pub fn grown(&self, by: f32) -> Self {
        let grow = |step: &Step| Step { growth: step.growth + if step.carves { -by } else { by }, ..*step };
        Self { steps: self.steps.iter().map(grow).collect() }
    }

    pub fn distance(&self, p: Vec3) -> f32 {
        self.steps.iter().fold(f32::MAX, |so_far, step| step.combine(so_far, step.distance(p)))
    }

    /// The first point of the solid along a ray from outside it, or the nearest miss.
    pub fn hit(&self, from: Vec3, direction: Vec3) -> Vec3 {
        let path = std::iter::successors(Some((from, self.distance(from))), |&(point, distance)| {
            let next = point + direction * distance;
            Some((next, self.distance(next)))
        });
        path.take(48).min_by(|a, b| a.1.total_cmp(&b.1)).map_or(from, |(point, _)| point)
    }

    /// The distance at the centre of a ball, and a shorter field that is the same inside the ball.
    pub fn near(&self, centre: Vec3, radius: f32) -> (f32, Self) {
        let (mut so_far, mut steps) = (f32::MAX, Vec::new());
        for step in &self.steps {
            let (own, reach) = (step.distance(centre), 2.0 * radius + step.blend);
            if !step.carves && own + reach < so_far {
                steps.clear();
            }
            if own - reach < if step.carves { -so_far } else { so_far } {
                steps.push(*step);
            }
            so_far = step.combine(so_far, own);
        }
        if steps.iter().all(|step| step.blend == 0.0 && !step.carves) {
            steps.retain(|step| step.distance(centre) <= so_far + 2.0 * radius);
        }
        (so_far, Self { steps })
    }

    pub fn bounds(&self) -> Bounds {
        let added = self.steps.iter().filter(|step| !step.carves);
        Bounds::of(added.flat_map(|step| step.shape.corners(step.growth + step.blend)))
    }
}
