//! A standing bird with its wings spread.

use glam::{Vec3, vec3};
use sinew_core::{Bone, Role, Side};

use super::{Creature, hide, muzzle::Muzzle, run};
use crate::{
    field::{Field, Shape},
    model::Model,
};

pub(super) fn model(design: &Creature) -> Model {
    let (mut model, mut body) = (Model::default(), Field::default());
    let spine = run(
        Side::Centre,
        [[0.0, 0.37, -0.1, 0.09], [0.0, 0.4, -0.01, 0.115], [0.0, 0.43, 0.07, 0.115], [0.0, 0.48, 0.15, 0.075]],
    );
    body.add_run(&spine, 0.0);
    let hips = model.chain_along(Role::centre(Bone::Hips), None, &spine[..2]);
    let chest = model.chain_along(Role::centre(Bone::Spine), hips, &spine[1..]);
    let muzzle = Muzzle { centre: vec3(0.0, 0.64, 0.26), radius: 0.062, length: 2.3, nose: 0.2, teeth: false };
    let neck = [spine[3], (vec3(0.0, 0.56, 0.21), 0.045), (muzzle.at(0.0, 0.0, -0.4), 0.04)];
    body.add_run(&neck, 0.01);
    let nape = model.chain_along(Role::centre(Bone::Neck), chest, &neck);
    muzzle.add(design, nape, &mut model, &mut body);
    let tail = [vec3(0.0, 0.37, -0.17), vec3(0.0, 0.35, -0.3), vec3(0.0, 0.33, -0.43)];
    let fan = [tail[0] + Vec3::Z * 0.08, tail[2] + Vec3::X * 0.11, tail[2] - Vec3::X * 0.11];
    body.add(Shape::Plate { corners: fan, radius: 0.014 }, 0.05);
    model.chain(Role::centre(Bone::Tail), hips, &tail);
    for side in Side::BOTH {
        let wing = run(
            side,
            [[0.08, 0.48, 0.08, 0.035], [0.28, 0.52, 0.05, 0.027], [0.5, 0.55, 0.11, 0.02], [0.8, 0.56, -0.02, 0.013]],
        );
        let trailing = run(side, [[0.06, 0.43, -0.09, 0.0], [0.3, 0.49, -0.16, 0.0], [0.55, 0.53, -0.14, 0.0]]);
        body.add_run(&wing, 0.02);
        for index in 0..3 {
            let (behind, next) = (trailing[index].0, wing[index + 1].0);
            body.add(Shape::Plate { corners: [wing[index].0, next, behind], radius: 0.013 }, 0.0);
            if let Some(&(further, _)) = trailing.get(index + 1) {
                body.add(Shape::Plate { corners: [behind, next, further], radius: 0.013 }, 0.0);
            }
        }
        model.chain_along(Role::new(Bone::Wing, side), chest, &wing);
        let leg = run(
            side,
            [
                [0.06, 0.34, -0.05, 0.05],
                [0.07, 0.17, -0.09, 0.017],
                [0.07, 0.018, -0.04, 0.016],
                [0.07, 0.015, 0.0, 0.015],
                [0.07, 0.014, 0.06, 0.014],
            ],
        );
        body.add_run(&leg, 0.02);
        [Bone::UpperLeg, Bone::LowerLeg, Bone::Foot, Bone::Toes]
            .into_iter()
            .zip(leg.windows(2))
            .fold(hips, |parent, (bone, ends)| model.chain_along(Role::new(bone, side), parent, ends));
    }
    model.fine_solid(hide(0x5578b0), body, 0.014);
    model
}
