//! The head and the face.

use std::f32::consts::PI;

use glam::{Quat, Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Build, Humanoid, body::Measures};
use crate::{
    PartKind,
    field::{Field, Shape},
    model::{Label, Model, Paint},
    patch::Patch,
};

/// Its own coordinates run from -1 at the chin to 1 at the crown.
pub(super) struct Head {
    centre: Vec3,
    /// Metres in one unit along each axis.
    pub scale: Vec3,
    /// The size of the eyes, from 1 for a cartoon's.
    eye_size: f32,
    pub joint: Option<usize>,
}

impl Head {
    pub fn new(build: Build, m: Measures) -> Self {
        let (width, eye_size) = match build {
            Build::Realistic | Build::Bulky => (0.86, 0.66),
            Build::Stylised => (1.0, 1.0),
            Build::Chibi | Build::Neckless => (1.15, 1.0),
        };
        let centre = vec3(0.0, m.level(1.0) + m.neck + m.head * 0.5, 0.008);
        Self { centre, scale: vec3(width, 1.0, 1.0) * m.head * 0.5, eye_size, joint: None }
    }

    pub fn at(&self, x: f32, y: f32, z: f32) -> Vec3 {
        self.centre + vec3(x, y, z) * self.scale
    }

    /// The cranium, thicker by `growth` of the head's units.
    pub fn cranium(&self, growth: f32) -> Shape {
        Shape::ellipsoid(self.at(0.0, 0.17, -0.05), (vec3(0.8, 0.83, 0.86) + growth) * self.scale)
    }

    pub fn sculpt(&self, design: &Humanoid, model: &mut Model, skin: &mut Field) {
        let unit = self.scale.y;
        let mut face = Field::default();
        face.add(self.cranium(0.0), 0.1 * unit);
        face.add(Shape::ellipsoid(self.at(0.0, -0.3, 0.16), vec3(0.63, 0.55, 0.6) * self.scale), 0.12 * unit);
        face.add(
            Shape::cone(self.at(0.0, -0.42, 0.24), self.at(0.0, -0.7, 0.46), 0.46 * unit, 0.21 * unit),
            0.14 * unit,
        );
        face.add(
            Shape::cone(self.at(0.0, -0.18, 0.72), self.at(0.0, -0.36, 0.81), 0.03 * unit, 0.05 * unit),
            0.09 * unit,
        );
        skin.append(&face);
        for side in Side::BOTH {
            let s = side.sign();
            let turn = Quat::from_rotation_y(-s * 0.5) * Quat::from_rotation_x(-0.2);
            let ear = Shape::turned_ellipsoid(self.at(s * 0.77, -0.2, 0.0), vec3(0.06, 0.18, 0.12) * unit, turn);
            skin.add(ear, 0.03 * unit);
            if design.ears {
                let points =
                    [self.at(s * 0.5, 0.75, -0.05), self.at(s * 0.7, 1.35, -0.05), self.at(s * 0.9, 1.95, -0.05)];
                skin.add(Shape::blade(points[0], points[2], [0.2 * unit, 0.1 * unit], Vec3::X, 1.5), 0.1 * unit);
                model.chain(Role::new(Bone::Ear, side), self.joint, &points);
            }
            if design.eyes {
                self.add_eye(side, &face, model, skin);
            }
        }
        if design.eyes {
            let smile =
                [-1.0, -0.5, 0.0, 0.5, 1.0].map(|t: f32| (0.15 * t, -0.58 + 0.05 * t * t, 0.017 - 0.009 * t * t));
            self.draw(&smile, &face, Paint("lips", 0xa84a48), model);
        }
    }

    fn add_eye(&self, side: Side, face: &Field, model: &mut Model, skin: &mut Field) {
        let (s, size, unit) = (side.sign(), self.eye_size, self.scale.y);
        let (x, y, radius) = (0.335, -0.13, 0.27 * size * unit);
        let front = face.hit(self.at(s * x, y, 2.0), Vec3::NEG_Z);
        let outward = vec3(s * 0.36, -0.04, 1.0).normalize();
        let centre = front - outward * (radius + 0.002 * unit);
        let opening = vec3(0.185, 0.15, 0.3) * size * unit;
        let turn = Quat::from_rotation_arc(Vec3::Z, outward) * Quat::from_rotation_z(s * 0.15);
        skin.carve(Shape::turned_ellipsoid(front + outward * opening.z * 0.2, opening, turn), 0.03 * unit);
        let gaze = vec3(s * 0.27, 0.0, 1.0).normalize() * radius;
        model.eyeball(side, self.joint, centre, gaze, (0.56, Paint("iris", 0x2f9e8f)));

        let lash = [(0.0, 0.006), (0.22, 0.018), (0.45, 0.027), (0.7, 0.032), (0.9, 0.026), (1.02, 0.006)].map(
            |(t, width)| {
                let (sine, cosine) = (t * PI).sin_cos();
                (s * (x - 0.19 * size * cosine), y + size * (0.135 * sine - 0.03 * cosine), width * size)
            },
        );
        self.draw(&lash, face, Paint("lashes", 0x35201c), model);
        let brow = [(-0.17, 0.26, 0.018), (-0.06, 0.295, 0.025), (0.08, 0.305, 0.02), (0.2, 0.26, 0.005)];
        let brow = brow.map(|(across, up, width)| (s * (x + across), y + up * size.sqrt(), width));
        self.draw(&brow, face, Paint("brows", 0x7a3520), model);
    }

    /// A raised line on the face, through points that are given from the front with their half-widths.
    fn draw(&self, line: &[(f32, f32, f32)], face: &Field, paint: Paint, model: &mut Model) {
        let on_face =
            |&(x, y, width): &(f32, f32, f32)| (face.hit(self.at(x, y, 2.0), Vec3::NEG_Z), width * self.scale.y);
        let path: Vec<_> = line.iter().map(on_face).collect();
        model.surface(Label("face", PartKind::Face, paint), Patch::strand(&path, Vec3::Z, 0.7, [6, 14]));
    }
}
