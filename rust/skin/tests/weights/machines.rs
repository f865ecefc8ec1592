use std::ops::Range;

use glam::Vec3;
use sinew_core::{Bone, Joint, Mesh, Role, Skeleton};

use crate::shapes::*;

/// Three segments along X with a joint each. The middle one is a wide hull from 1 to 3.
fn robot() -> (Mesh, Skeleton, Range<usize>) {
    let mut mesh = rod(-1.0, 0.98, 0.3, 10);
    let hull = add(&mut mesh, rod(1.0, 3.0, 0.6, 20));
    add(&mut mesh, rod(3.02, 5.0, 0.3, 10));
    (mesh, chain(&[(None, [-0.9, 0.0, 0.0]), (Some(0), [1.0, 0.0, 0.0]), (Some(1), [3.0, 0.0, 0.0])]), hull)
}

#[test]
fn a_limb_folded_into_a_hull_leaves_the_hull_alone() {
    let (mut mesh, mut skeleton, hull) = robot();
    let mut limbs = Vec::new();
    for side in [Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
        let joint = skeleton.push(joint_between(0, Vec3::X * 0.8 + side * 0.5, Vec3::X * 3.2 + side * 0.5));
        limbs.push((joint, add(&mut mesh, moved(rod(0.8, 3.2, 0.15, 10), |p| p + side * 0.5))));
    }
    let skin = bind(&mesh, &skeleton);
    assert_eq!(range(&skin, hull, 1).0, 1.0);
    for (joint, limb) in limbs {
        assert_eq!(range(&skin, limb, joint).0, 1.0);
    }
}

#[test]
fn flat_wings_folded_through_a_hull_follow_their_own_bones() {
    let (mut mesh, mut skeleton, hull) = robot();
    let mut wings = Vec::new();
    for z in [-0.2, 0.2] {
        let joint = skeleton.push(joint_between(0, Vec3::new(0.8, 0.4, z), Vec3::new(3.2, 0.4, z)));
        wings.push((joint, add(&mut mesh, sheet(12, 8, |along, up| Vec3::new(0.8 + along * 2.4, up * 1.4 - 0.7, z)))));
    }
    let skin = bind(&mesh, &skeleton);
    assert_eq!(range(&skin, hull, 1).0, 1.0);
    for (joint, wing) in wings {
        assert_eq!(range(&skin, wing, joint).0, 1.0);
    }
}

#[test]
fn a_thin_axle_does_not_take_a_bone_from_the_hull_around_it() {
    let (mut mesh, mut skeleton, hull) = robot();
    // The last joint is sunk into the hull, and so warms a third of it.
    skeleton.joints[2].position.x = 2.3;
    add(&mut mesh, rod(1.1, 2.0, 0.01, 10));
    assert_eq!(range(&bind(&mesh, &skeleton), hull, 1).0, 1.0);
}

#[test]
fn a_plate_on_a_hull_stays_there_when_the_head_brushes_it() {
    let mut mesh = rod(0.0, 2.0, 0.6, 20);
    add(&mut mesh, rod(2.02, 3.0, 0.6, 10));
    let plate = add(&mut mesh, moved(rod(0.3, 2.5, 0.05, 44), |p| p + Vec3::Y * 0.66));
    let mut skeleton = chain(&[(None, [0.1, 0.0, 0.0])]);
    skeleton.push(Joint::with_role(Role::centre(Bone::Head), Some(0), Vec3::X * 2.0, Vec3::X * 2.9));
    assert_eq!(range(&bind(&mesh, &skeleton), plate, 0).0, 1.0);
}

fn joint_between(parent: usize, head: Vec3, tail: Vec3) -> Joint {
    Joint { tail: Some(tail), ..Joint::new("", Some(parent), head) }
}
