//! Fish, snakes and shapes with no body plan.

use std::f32::consts::TAU;

use glam::{Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Creature, Species, hide, muzzle::Muzzle, run};
use crate::{
    field::{Field, Shape},
    model::{Model, Paint},
    patch::resample,
};

pub(super) fn fish(design: &Creature) -> Model {
    const FIN: f32 = 0.009;
    let (mut model, mut body) = (Model::default(), Field::default());
    let at = |y: f32, z: f32| vec3(0.0, 0.2 + y, z);
    body.add(Shape::ellipsoid(at(0.0, 0.12), vec3(0.085, 0.15, 0.33)), 0.0);
    body.add(Shape::blade(at(0.0, 0.0), at(0.0, -0.4), [0.07, 0.02], Vec3::Y, 1.7), 0.01);
    let hips = model.chain(Role::centre(Bone::Hips), None, &[at(0.0, 0.02), at(0.0, 0.14)]);
    let chest = model.chain(Role::centre(Bone::Spine), hips, &[at(0.0, 0.14), at(0.0, 0.26)]);
    let head = model.chain(Role::centre(Bone::Head), chest, &[at(0.0, 0.26), at(0.0, 0.45)]);
    model.chain(Role::centre(Bone::Tail), hips, &[-0.1, -0.24, -0.38, -0.52].map(|z| at(0.0, z)));
    body.add(Shape::Plate { corners: [at(0.1, 0.18), at(0.27, -0.04), at(0.08, -0.08)], radius: FIN }, 0.015);
    model.chain(Role::centre(Bone::Fin), hips, &[at(0.13, 0.05), at(0.27, -0.04)]);
    for side in Side::BOTH {
        let s = side.sign();
        body.add(Shape::Plate { corners: [at(0.0, -0.35), at(s * 0.19, -0.6), at(0.0, -0.52)], radius: FIN }, 0.0);
        let fin = run(side, [[0.06, 0.15, 0.22, 0.0], [0.24, 0.09, 0.08, 0.0], [0.06, 0.15, 0.1, 0.0]]).map(|(p, _)| p);
        body.add(Shape::Plate { corners: fin, radius: FIN }, 0.01);
        model.chain(Role::new(Bone::Fin, side), chest, &[fin[0].midpoint(fin[2]), fin[1]]);
        if design.eyes {
            let (centre, gaze) = (vec3(s * 0.045, 0.25, 0.34), vec3(s * 0.022, 0.0, 0.008));
            model.eyeball(side, head, centre, gaze, (0.8, Paint("iris", 0xd8c040)));
        }
    }
    if design.open_mouth {
        body.carve(Shape::blade(at(-0.03, 0.33), at(-0.02, 0.47), [0.008, 0.03], Vec3::X, 12.0), 0.004);
        model.chain(Role::centre(Bone::Jaw), head, &[at(-0.05, 0.3), at(-0.05, 0.42)]);
    }
    model.solid(hide(0xe88838), body);
    model
}

pub(super) fn snake(design: &Creature) -> Model {
    let sway = if design.species == Species::CurvedSnake { 0.26 } else { 0.0 };
    let (mut model, mut body) = (Model::default(), Field::default());
    // From the head at 0 to the tip of the tail at 1.
    let sample = |t: f32| {
        let radius = 0.045 + 0.04 * t - 0.07 * t * t * t;
        let x = sway * (t * TAU * 1.25).sin() * (t * 6.0).min(1.0);
        (vec3(x, 0.06, (1.0 - sway) * (1.0 - 2.0 * t)), radius)
    };
    let between = |from: f32, to: f32, spans: u8| -> Vec<_> {
        (0..=spans).map(|index| sample(from + (to - from) * f32::from(index) / f32::from(spans))).collect()
    };
    body.add_run(&between(0.0, 1.0, 48), 0.0);
    let hips = model.chain_along(Role::centre(Bone::Hips), None, &between(0.42, 0.35, 1));
    let neck = model.chain_along(Role::centre(Bone::Spine), hips, &between(0.35, 0.0, 5));
    model.chain_along(Role::centre(Bone::Tail), hips, &between(0.49, 1.0, 7));
    let muzzle = Muzzle { centre: sample(0.0).0 + Vec3::Z * 0.024, radius: 0.06, length: 1.6, nose: 0.4, teeth: false };
    muzzle.add(design, neck, &mut model, &mut body);
    model.fine_solid(hide(0x6a9a3a), body, 0.013);
    model
}

pub(super) fn starfish() -> Model {
    let (mut model, mut body) = (Model::default(), Field::default());
    let centre = Vec3::Y * 0.07;
    body.add(Shape::ellipsoid(centre, vec3(0.13, 0.07, 0.13)), 0.0);
    let hips = model.chain(Role::centre(Bone::Hips), None, &[centre, centre + Vec3::Y * 0.06]);
    for arm in 0..5 {
        let (x, z) = (f32::from(arm) * TAU / 5.0).sin_cos();
        let limb = resample(&[(vec3(x * 0.1, 0.06, z * 0.1), 0.06), (vec3(x * 0.5, 0.02, z * 0.5), 0.02)], 3);
        body.add_run(&limb, 0.03);
        model.chain_along(Role::centre(Bone::Limb).chain(arm), hips, &limb);
    }
    model.solid(hide(0xe06848), body);
    model
}

pub(super) fn blob() -> Model {
    let (mut model, mut body) = (Model::default(), Field::default());
    let centre = Vec3::Y * 0.22;
    body.add(Shape::ball(centre, 0.22), 0.0).add(Shape::ball(vec3(0.08, 0.36, -0.05), 0.15), 0.08);
    let hips = model.chain(Role::centre(Bone::Hips), None, &[centre, Vec3::Y * 0.45]);
    // Each tentacle's bearing, rise and length.
    let tentacles = [(0.2, 0.0, 0.55), (1.5, 0.7, 0.45), (2.4, -0.05, 0.65), (3.9, 1.1, 0.5), (5.0, 0.15, 0.4_f32)];
    for ((bearing, rise, length), chain) in tentacles.into_iter().zip(0..) {
        let path = [0.0, 0.33, 0.67, 1.0].map(|t: f32| {
            let (x, z) = (bearing + 0.5 * t * t).sin_cos();
            (centre + vec3(x, rise - 0.2 * t, z).normalize() * (0.19 + length * t), 0.06 - 0.04 * t)
        });
        body.add_run(&resample(&path, 9), 0.04);
        model.chain_along(Role::centre(Bone::Limb).chain(chain), hips, &resample(&path, 4));
    }
    model.solid(hide(0x9060b8), body);
    model
}
