//! Four legs under a level trunk.

use glam::{Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Creature, Species, hide, muzzle::Muzzle, run};
use crate::{
    field::{Field, Shape},
    model::Model,
    patch::resample,
    wing::Wing,
};

#[rustfmt::skip]
const LEGS: [[[f32; 4]; 5]; 2] = [
    [[0.1, 0.6, 0.3, 0.075], [0.12, 0.38, 0.24, 0.048], [0.12, 0.14, 0.28, 0.032], [0.12, 0.04, 0.3, 0.036], [0.12, 0.03, 0.37, 0.034]],
    [[0.09, 0.62, -0.32, 0.095], [0.125, 0.4, -0.23, 0.055], [0.125, 0.21, -0.39, 0.032], [0.125, 0.04, -0.36, 0.034], [0.125, 0.03, -0.29, 0.034]],
];

pub(super) fn model(design: &Creature) -> Model {
    let dragon = design.species == Species::Dragon;
    let (mut model, mut body) = (Model::default(), Field::default());
    let midline = |rows: &[[f32; 3]]| -> Vec<_> { rows.iter().map(|&[y, z, r]| (vec3(0.0, y, z), r)).collect() };
    let spine = midline(&[
        [0.66, -0.32, 0.125],
        [0.66, -0.15, 0.125],
        [0.63, 0.03, 0.15],
        [0.62, 0.2, 0.17],
        [0.67, 0.34, 0.13],
    ]);
    body.add_run(&spine, 0.0);
    let hips = model.chain_along(Role::centre(Bone::Hips), None, &spine[..2]);
    let chest = model.chain_along(Role::centre(Bone::Spine), hips, &spine[1..]);

    let centre = if dragon { vec3(0.0, 1.2, 0.86) } else { vec3(0.0, 0.9, 0.58) };
    let muzzle = Muzzle { centre, radius: 0.115, length: if dragon { 2.4 } else { 2.0 }, nose: 0.36, teeth: true };
    let bend = if dragon { vec3(0.0, 0.88, 0.62) } else { vec3(0.0, 0.78, 0.45) };
    let neck = [(spine[4].0, 0.115), (bend, 0.085), (muzzle.at(0.0, 0.0, -0.4), 0.075)];
    body.add_run(&resample(&neck, 8), 0.02);
    let nape = model.chain_along(Role::centre(Bone::Neck), chest, &resample(&neck, if dragon { 4 } else { 2 }));
    let head = muzzle.add(design, nape, &mut model, &mut body);

    let tail = match dragon {
        true => midline(&[[0.66, -0.42, 0.095], [0.55, -0.8, 0.07], [0.45, -1.2, 0.045], [0.5, -1.6, 0.022]]),
        false => midline(&[[0.7, -0.42, 0.035], [0.7, -0.6, 0.042], [0.73, -0.76, 0.038], [0.83, -0.9, 0.018]]),
    };
    body.add_run(&resample(&tail, 12), 0.03);
    model.chain_along(Role::centre(Bone::Tail), hips, &resample(&tail, if dragon { 7 } else { 4 }));

    for side in Side::BOTH {
        for (pair, parent) in [(0, chest), (1, hips)] {
            let leg = run(side, LEGS[usize::from(pair)]).map(|(p, r)| (p, if dragon { r * 1.15 } else { r }));
            body.add_run(&leg, 0.03);
            model.chain_along(Role::new(Bone::Leg, side).chain(pair), parent, &leg);
        }
        if dragon {
            let wing = Wing {
                arm: [vec3(0.1, 0.75, 0.22), vec3(0.42, 0.9, 0.1), vec3(0.8, 1.08, 0.36)],
                tips: [vec3(1.6, 1.1, 0.2), vec3(1.35, 1.02, -0.3), vec3(0.85, 0.92, -0.46)],
                flank: vec3(0.08, 0.73, -0.2),
                radius: 0.052,
                membrane: 0.021,
            };
            wing.add(side, chest, &mut model, &mut body);
        } else {
            let ear = [[0.55, 0.7], [0.72, 1.3], [0.9, 1.9]].map(|[x, y]| muzzle.at(x * side.sign(), y, -0.25));
            body.add(Shape::blade(ear[0], ear[2], [0.026, 0.014], Vec3::X, 1.5), 0.015);
            model.chain(Role::new(Bone::Ear, side), head, &ear);
        }
    }
    body.carve(Shape::beyond(Vec3::ZERO, Vec3::NEG_Y), 0.01);
    model.fine_solid(hide(if dragon { 0x4f8f5a } else { 0xb07840 }), body, 0.022);
    model
}
