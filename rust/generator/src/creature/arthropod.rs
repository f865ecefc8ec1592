//! Insects and spiders.

use glam::{Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Creature, Species, hide, run};
use crate::{
    field::{Field, Shape},
    model::{Model, Paint},
};

pub(super) fn model(design: &Creature) -> Model {
    let insect = design.species == Species::Insect;
    let (mut model, mut body) = (Model::default(), Field::default());
    let along = |z: f32| vec3(0.0, 0.22, z);
    body.add(Shape::ellipsoid(along(0.0), vec3(if insect { 0.08 } else { 0.11 }, 0.075, 0.16)), 0.0);
    body.add(Shape::ellipsoid(along(-0.32), vec3(0.125, 0.115, 0.2)), 0.03);
    body.add(Shape::ball(along(if insect { 0.22 } else { 0.18 }), 0.07), 0.02);
    let hips = model.chain(Role::centre(Bone::Hips), None, &[along(-0.08), along(0.03)]);
    let thorax = model.chain(Role::centre(Bone::Spine), hips, &[along(0.03), along(0.15)]);
    let head = model.chain(Role::centre(Bone::Head), thorax, &[along(0.15), along(0.27)]);
    model.chain(Role::centre(Bone::Tail), hips, &[along(-0.15), along(-0.33), along(-0.51)]);
    let bearings: &[f32] = if insect { &[0.7, -0.05, -0.7] } else { &[0.95, 0.35, -0.25, -0.8] };
    for side in Side::BOTH {
        let s = side.sign();
        for (&bearing, pair) in bearings.iter().zip(0..) {
            let (root, outward) = (vec3(s * 0.06, 0.0, bearing * 0.11), vec3(s * bearing.cos(), 0.0, bearing.sin()));
            let leg = [(0.0, 0.21, 0.024), (0.19, 0.32, 0.021), (0.36, 0.18, 0.017), (0.46, 0.013, 0.013)];
            let leg = leg.map(|(out, y, radius)| (root + outward * out + Vec3::Y * y, radius));
            body.add_run(&leg, 0.01);
            model.chain_along(Role::new(Bone::Leg, side).chain(pair), if bearing > 0.0 { thorax } else { hips }, &leg);
        }
        if insect {
            let antenna = run(side, [[0.03, 0.27, 0.25, 0.012], [0.07, 0.38, 0.32, 0.011], [0.13, 0.42, 0.45, 0.011]]);
            body.add_run(&antenna, 0.01);
            model.chain_along(Role::new(Bone::Antenna, side), head, &antenna);
        }
        if design.eyes {
            let centre = vec3(s * 0.04, 0.24, if insect { 0.26 } else { 0.22 });
            model.eyeball(side, head, centre, vec3(s * 0.013, 0.0, 0.02), (0.9, Paint("iris", 0xb02020)));
        }
    }
    model.solid(hide(if insect { 0x9a4a28 } else { 0x50485a }), body);
    model
}
