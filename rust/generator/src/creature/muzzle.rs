//! An animal's head, facing +Z.

use glam::{Quat, Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::Creature;
use crate::{
    PartKind,
    field::{Field, Shape},
    model::{Label, Model, Paint},
};

/// How far an open jaw is turned, in radians.
const GAPE: f32 = 0.42;

pub(super) struct Muzzle {
    pub centre: Vec3,
    /// The skull's radius, which is the unit of the other measures.
    pub radius: f32,
    /// From the skull's centre to the nose.
    pub length: f32,
    /// The radius at the nose.
    pub nose: f32,
    pub teeth: bool,
}

impl Muzzle {
    pub fn at(&self, x: f32, y: f32, z: f32) -> Vec3 {
        self.centre + vec3(x, y, z) * self.radius
    }

    /// Adds the head and returns its joint.
    pub fn add(&self, design: &Creature, neck: Option<usize>, model: &mut Model, body: &mut Field) -> Option<usize> {
        let r = self.radius;
        let nose = self.at(0.0, -0.1, self.length);
        let head = model.chain(Role::centre(Bone::Head), neck, &[self.at(0.0, 0.0, -0.4), nose]);
        body.add(Shape::ball(self.centre, r), 0.2 * r);
        body.add(Shape::cone(self.at(0.0, 0.05, 0.5), nose, 0.55 * r, self.nose * r), 0.2 * r);
        let hinge = self.at(0.0, -0.5, 0.15);
        let turn = Quat::from_rotation_x(if design.open_mouth { GAPE } else { -0.05 });
        let on_jaw = |x: f32, y: f32, along: f32| hinge + turn * vec3(x, y, along * (self.length - 0.3)) * r;
        body.add(Shape::blade(hinge, on_jaw(0.0, 0.0, 1.0), [0.32 * r, 0.6 * self.nose * r], Vec3::X, 1.5), 0.05 * r);
        if design.open_mouth {
            model.chain(Role::centre(Bone::Jaw), head, &[hinge, on_jaw(0.0, 0.0, 1.0)]);
        }
        if design.open_mouth && self.teeth {
            self.add_teeth(on_jaw, model);
        }
        for side in Side::BOTH.into_iter().filter(|_| design.eyes) {
            let (s, iris) = (side.sign(), (0.7, Paint("iris", 0xd8a020)));
            model.eyeball(side, head, self.at(s * 0.52, 0.4, 0.6), vec3(s * 0.14, 0.03, 0.18) * r, iris);
        }
        head
    }

    fn add_teeth(&self, on_jaw: impl Fn(f32, f32, f32) -> Vec3, model: &mut Model) {
        let (r, ivory) = (self.radius, Paint("ivory", 0xf5f0e0));
        let mut piece = |label: Label, shape: Shape| {
            let mut field = Field::default();
            field.add(shape, 0.0);
            model.fine_solid(label, field, 0.06 * r);
        };
        for (x, along) in [(0.2, 0.98), (-0.2, 0.98), (0.26, 0.8), (-0.26, 0.8)] {
            let upper = self.at(x, -0.1 - 0.7 * self.nose, along * self.length);
            let fang = Shape::cone(upper, upper - Vec3::Y * 0.27 * r, 0.08 * r, 0.04 * r);
            piece(Label("upper teeth", PartKind::UpperTeeth, ivory), fang);
            let tooth = Shape::cone(on_jaw(x, 0.12, along), on_jaw(x, 0.36, along), 0.08 * r, 0.04 * r);
            piece(Label("lower teeth", PartKind::LowerTeeth, ivory), tooth);
        }
        let tongue = Shape::blade(on_jaw(0.0, 0.27, 0.45), on_jaw(0.0, 0.24, 0.85), [0.07 * r; 2], Vec3::X, 2.0);
        piece(Label("tongue", PartKind::LowerTeeth, Paint("tongue", 0xc85060)), tongue);
    }
}
