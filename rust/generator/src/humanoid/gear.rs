//! Rigid things that are worn or held.

use glam::{Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Humanoid, body::Figure, clothes::LEATHER};
use crate::{
    PartKind,
    field::{Field, Shape},
    model::{Label, Model, Paint},
};

const STEEL: Paint = Paint("steel", 0xb4bcc8);

pub(super) fn add(design: &Humanoid, figure: &Figure, model: &mut Model) {
    let (m, head) = (figure.measures, &figure.head);
    if design.helmet {
        let mut helmet = Field::default();
        helmet.add(head.cranium(0.16), 0.0);
        helmet.carve(Shape::beyond(head.at(0.0, 0.0, 0.0), vec3(0.0, -1.0, 0.35)), 0.005);
        model.solid(Label("helmet", PartKind::Gear, STEEL), helmet);
    }
    if design.backpack {
        let at = |level: f32| vec3(0.0, m.level(level), -0.11 * m.chest - 0.06);
        let mut pack = Field::default();
        pack.add(Shape::blade(at(0.35), at(0.75), [0.085, 0.075], Vec3::X, 1.7), 0.0);
        model.solid(Label("backpack", PartKind::Gear, LEATHER), pack);
    }
    if design.shoulder_plates {
        for (arm, side) in figure.arms.iter().zip(Side::BOTH) {
            let [shoulder, elbow, _] = arm.points;
            let along = (elbow - shoulder).normalize();
            let (top, radius) = (Vec3::Z.cross(along) * side.sign(), 0.062 * m.limbs + 0.03);
            let mut plate = Field::default();
            plate.add(Shape::cone(shoulder, shoulder + along * radius * 0.4, radius, radius * 0.95), 0.0);
            plate.carve(Shape::cone(shoulder, shoulder + along * radius, radius - 0.022, radius - 0.022), 0.004);
            plate.carve(Shape::beyond(shoulder, -top), 0.004);
            model.fine_solid(Label("shoulder plates", PartKind::ShoulderPlate, STEEL), plate, 0.012);
            model.chain(Role::new(Bone::ShoulderPlate, side), arm.clavicle, &[shoulder, shoulder + along * radius]);
        }
    }
    if design.sword {
        let at = |ahead: f32| figure.arms[1].hand.grip + Vec3::Z * ahead * m.hands;
        let mut sword = Field::default();
        sword.add(Shape::cone(at(-0.08), at(0.11), 0.014, 0.014), 0.0).add(Shape::ball(at(-0.09), 0.022), 0.0);
        sword.add(Shape::cone(at(0.12) - Vec3::Y * 0.08, at(0.12) + Vec3::Y * 0.08, 0.013, 0.013), 0.0);
        sword.add(Shape::blade(at(0.13), at(0.85), [0.011, 0.008], Vec3::Y, 2.6), 0.0);
        model.fine_solid(Label("sword", PartKind::Prop, STEEL), sword, 0.01);
    }
}
