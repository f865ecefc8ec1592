//! The bare body and its skeleton.

use glam::{Quat, Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Build, Humanoid, Pose, hand::Hand, head::Head};
use crate::{
    PartKind,
    field::{Field, Shape},
    model::{Label, Model, Paint},
    patch::resample,
    wing::Wing,
};

pub(super) const SKIN: Paint = Paint("skin", 0xf0c0a0);

/// Lengths in metres, and thicknesses as multiples of a realistic figure's.
#[derive(Clone, Copy)]
pub(super) struct Measures {
    /// From the floor to the hip joints.
    pub leg: f32,
    /// From the hip joints to the base of the neck.
    pub trunk: f32,
    /// From the base of the neck to the chin.
    pub neck: f32,
    /// From the chin to the crown.
    pub head: f32,
    /// From the shoulder to the wrist.
    pub arm: f32,
    pub chest: f32,
    pub waist: f32,
    pub hips: f32,
    pub limbs: f32,
    pub hands: f32,
}

impl Build {
    fn measures(self) -> Measures {
        let [leg, trunk, neck, head, arm, chest, waist, hips, limbs, hands] = match self {
            Self::Realistic => [0.92, 0.56, 0.05, 0.235, 0.54, 1.0, 1.0, 1.0, 1.0, 1.0],
            Self::Stylised => [0.80, 0.45, 0.022, 0.31, 0.44, 0.77, 0.72, 0.86, 0.84, 0.92],
            Self::Chibi => [0.32, 0.29, 0.0, 0.42, 0.24, 0.68, 0.85, 0.72, 0.8, 0.7],
            Self::Bulky => [0.84, 0.70, 0.02, 0.24, 0.64, 1.75, 1.7, 1.4, 1.7, 1.5],
            Self::Neckless => [0.55, 0.58, -0.11, 0.40, 0.46, 1.5, 1.9, 1.45, 1.25, 1.2],
        };
        Measures { leg, trunk, neck, head, arm, chest, waist, hips, limbs, hands }
    }
}

pub(super) struct Arm {
    /// Shoulder, elbow and wrist.
    pub points: [Vec3; 3],
    pub field: Field,
    pub hand: Hand,
    pub clavicle: Option<usize>,
}

pub(super) struct Leg {
    pub knee: Vec3,
    pub ankle: Vec3,
    pub thigh: Field,
    /// The shin and the foot.
    pub lower: Field,
}

/// What clothes are fitted to. Pairs are left, then right.
pub(super) struct Figure {
    pub measures: Measures,
    pub trunk: Field,
    pub arms: [Arm; 2],
    pub legs: [Leg; 2],
    pub head: Head,
    pub hips: Option<usize>,
    pub upper_chest: Option<usize>,
}

impl Measures {
    /// The height at a share of the way from the hip joints to the neck.
    pub fn level(&self, share: f32) -> f32 {
        self.leg + self.trunk * share
    }
}

pub(super) fn build(design: &Humanoid, model: &mut Model) -> Figure {
    let m = design.build.measures();
    let on_spine = |share: f32| vec3(0.0, m.level(share), -0.012 * m.chest);
    let mut head = Head::new(design.build, m);
    let hips = model.chain(Role::centre(Bone::Hips), None, &[on_spine(0.08), on_spine(0.27)]);
    let upper_chest = model.chain(Role::centre(Bone::Spine), hips, &[0.27, 0.48, 0.7, 0.97].map(on_spine));
    let pivot = head.at(0.0, -0.55, -0.15).max(vec3(0.0, m.level(1.03), -1.0));
    let neck = model.chain(Role::centre(Bone::Neck), upper_chest, &[on_spine(0.97), pivot]);
    head.joint = model.chain(Role::centre(Bone::Head), neck, &[pivot, head.at(0.0, 1.0, -0.1)]);

    let trunk = trunk(m);
    let arms = Side::BOTH.map(|side| arm(design, m, side, upper_chest, model));
    let legs = Side::BOTH.map(|side| leg(design, m, side, hips, model));
    let mut skin = trunk.clone();
    let neck_radius = if design.build == Build::Neckless { 0.16 } else { 0.047 * m.chest.min(1.4) };
    skin.add(Shape::cone(on_spine(0.92), pivot, neck_radius * 1.05, neck_radius), 0.025);
    for (arm, leg) in arms.iter().zip(&legs) {
        skin.append(&arm.field).append(&arm.hand.field).append(&leg.thigh).append(&leg.lower);
    }
    head.sculpt(design, model, &mut skin);
    let figure = Figure { measures: m, trunk, arms, legs, head, hips, upper_chest };
    add_extras(design, &figure, model, &mut skin);
    skin.carve(Shape::beyond(Vec3::ZERO, Vec3::NEG_Y), 0.008);
    let zones = figure.arms.iter().map(|arm| arm.hand.zone).collect();
    model.detailed_solid(Label("body", PartKind::Body, SKIN), skin, zones);
    figure
}

fn trunk(m: Measures) -> Field {
    let mut field = Field::default();
    let (waist, depth) = (vec3(0.0, m.level(0.34), 0.0), 0.086 * m.waist);
    let seat = vec3(0.0, m.level(0.08), -0.012 * m.hips);
    field.add(Shape::blade(seat, waist, [0.104 * m.hips, depth], Vec3::X, 1.38), 0.0);
    let chest = vec3(0.0, m.level(0.88) - 0.104 * m.chest, 0.004);
    field.add(Shape::blade(waist, chest, [depth, 0.106 * m.chest], Vec3::X, 1.38), 0.0);
    let yoke = vec3(0.15 * m.chest, m.trunk * 0.11, 0.062 * m.chest);
    field.add(Shape::ellipsoid(vec3(0.0, m.level(0.86), -0.016 * m.chest), yoke), 0.04 * m.chest);
    field
}

fn arm(design: &Humanoid, m: Measures, side: Side, chest: Option<usize>, model: &mut Model) -> Arm {
    let droop: f32 = match design.pose {
        Pose::T => 0.0,
        Pose::A => 42.0,
        Pose::ArmsDown => 76.0 - 25.0 * (m.waist / m.chest - 1.0).max(0.0) - 8.0 * (m.limbs - 1.0).abs(),
    };
    let turn = Quat::from_rotation_z(-side.sign() * droop.to_radians());
    let (along, back) = (turn * Vec3::X * side.sign(), -0.014 * m.chest);
    let shoulder = vec3(side.sign() * 0.178 * m.chest, m.level(0.85), back);
    let elbow = shoulder + (along * 0.52 - Vec3::Z * 0.02) * m.arm;
    let wrist = shoulder + (along + Vec3::Z * 0.02) * m.arm;
    let collar = vec3(side.sign() * 0.035 * m.chest, m.level(0.88), back * 0.5);
    let clavicle = model.chain(Role::new(Bone::Shoulder, side), chest, &[collar, shoulder]);
    let upper = model.chain(Role::new(Bone::UpperArm, side), clavicle, &[shoulder, elbow]);
    let lower = model.chain(Role::new(Bone::LowerArm, side), upper, &[elbow, wrist]);

    let wrist_radius = 0.012 * (m.limbs + m.hands);
    let mut field = Field::default();
    field.add(Shape::cone(shoulder, elbow, 0.05 * m.limbs, 0.035 * m.limbs), 0.018 * m.limbs);
    field.add_run(&[(elbow, 0.035 * m.limbs), (elbow.lerp(wrist, 0.3), 0.038 * m.limbs), (wrist, wrist_radius)], 0.0);
    let hand = Hand::new(design.fingers, side, wrist, turn, m.hands, lower, model);
    Arm { points: [shoulder, elbow, wrist], field, hand, clavicle }
}

fn leg(design: &Humanoid, m: Measures, side: Side, hips: Option<usize>, model: &mut Model) -> Leg {
    let (r, foot) = (m.limbs, 0.5 * (m.limbs + (m.leg / 0.92).min(1.0)));
    let out = (0.088 * m.hips).max(0.082 * r);
    let at = |spread: f32, y: f32, z: f32| vec3(side.sign() * out * spread, y, z);
    let hip = at(1.0, m.leg, 0.0);
    let knee = at(1.1, m.leg * 0.54, m.leg * if design.digitigrade { 0.13 } else { 0.015 });
    let ankle = at(1.2, 0.08 * foot, -0.022 * foot);
    let [ball, tip] = [0.105, 0.185].map(|ahead| at(1.25, 0.024 * foot, ahead * foot));
    let hock = at(1.15, m.leg * 0.29, -0.14 * m.leg);
    let shin = if design.digitigrade { vec![knee, hock, ankle] } else { vec![knee, ankle] };
    let upper = model.chain(Role::new(Bone::UpperLeg, side), hips, &[hip, knee]);
    let shin_end = model.chain(Role::new(Bone::LowerLeg, side), upper, &shin);
    let sole = model.chain(Role::new(Bone::Foot, side), shin_end, &[ankle, ball]);
    model.chain(Role::new(Bone::Toes, side), sole, &[ball, tip]);

    let (mut thigh, mut lower) = (Field::default(), Field::default());
    thigh.add(Shape::cone(hip.lerp(knee, 0.1), knee, 0.08 * r, 0.048 * r), 0.016);
    let calf = knee.lerp(shin[1], 0.3) - Vec3::Z * 0.014 * r;
    lower.add(Shape::cone(knee, calf, 0.048 * r, 0.052 * r), 0.0);
    lower.add(Shape::cone(calf, shin[1], 0.052 * r, 0.031 * r), 0.0);
    lower.add(Shape::cone(shin[1], ankle, 0.031 * r, 0.031 * r), 0.0);
    lower.add(Shape::cone(ankle, ball, 0.032 * foot, 0.026 * foot), 0.015);
    let heel = at(1.2, 0.026 * foot, -0.036 * foot);
    lower.add(Shape::blade(heel, tip - Vec3::Z * 0.026 * foot, [0.028 * foot, 0.026 * foot], Vec3::X, 1.45), 0.025);
    Leg { knee, ankle, thigh, lower }
}

fn add_extras(design: &Humanoid, figure: &Figure, model: &mut Model, skin: &mut Field) {
    let m = figure.measures;
    if design.tail {
        let root = vec3(0.0, m.level(0.05), -0.08 * m.hips);
        let path = [(0.0, 0.0, 0.028), (-0.1, -0.2, 0.04), (-0.22, -0.42, 0.05), (-0.2, -0.68, 0.018)];
        let path = path.map(|(y, z, radius)| (root + vec3(0.0, y, z) * m.leg, radius));
        skin.add_run(&resample(&path, 12), 0.02);
        model.chain_along(Role::centre(Bone::Tail), figure.hips, &resample(&path, 5));
    }
    if design.wings {
        let root = vec3(0.06 * m.chest, m.level(0.76), -0.09 * m.chest);
        let at = |x: f32, y: f32| root + vec3(x, y, -0.08 * x.min(0.2) / 0.2 - 0.25 * x) * m.trunk / 0.56;
        let wing = Wing {
            arm: [root, at(0.22, 0.12), at(0.45, 0.42)],
            tips: [at(1.05, 0.35), at(0.92, -0.08), at(0.56, -0.34)],
            flank: vec3(0.05 * m.waist, m.level(0.35), -0.075 * m.waist),
            radius: 0.036,
            membrane: 0.017,
        };
        for side in Side::BOTH {
            wing.add(side, figure.upper_chest, model, skin);
        }
    }
}
