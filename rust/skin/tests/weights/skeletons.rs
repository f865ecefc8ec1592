use glam::Vec3;
use sinew_core::{Bone, Joint, JointKind, Role, Side};

use crate::shapes::*;

#[test]
fn floor_roots_targets_poles_and_end_markers_get_nothing() {
    let skeleton = chain(&[
        (None, [1.5, -1.0, 0.0]),
        (Some(0), [2.0, 0.0, 0.0]),
        (Some(0), [1.0, 0.8, 0.0]),
        (Some(0), [0.0, 0.0, 0.0]),
        (Some(3), [1.0, 0.0, 0.0]),
        (Some(4), [2.0, 0.0, 0.0]),
        (Some(5), [3.05, 0.0, 0.0]),
    ]);
    let mesh = limb();
    let skin = bind(&mesh, &skeleton);
    for control in [0, 1, 2, 6] {
        assert_eq!(range(&skin, 0..mesh.positions.len(), control).1, 0.0, "joint {control}");
    }
    assert_above(range(&skin, vertices_where(&mesh, |p| p.x > 2.5), 5).0, 0.99);
}

#[test]
fn several_roots_and_bones_of_no_length_share_the_limb_sensibly() {
    let skeleton = chain(&[
        (None, [0.0, 0.0, 0.0]),
        (Some(0), [1.0, 0.0, 0.0]),
        (Some(1), [1.0, 0.0, 0.0]),
        (Some(2), [1.5, 0.0, 0.0]),
        (None, [2.4, 0.0, 0.0]),
    ]);
    let mesh = limb();
    let skin = bind(&mesh, &skeleton);
    assert_below(range(&skin, 0..mesh.positions.len(), 1).1, 0.05);
    assert_above(range(&skin, vertices_where(&mesh, |p| (p.x - 1.25).abs() < 0.01), 2).0, 0.8);
    assert_above(range(&skin, vertices_where(&mesh, |p| p.x > 2.6), 4).0, 0.95);
}

#[test]
fn a_skeleton_beside_its_mesh_still_bends_it() {
    let (mesh, mut skeleton) = (limb(), limb_bones());
    skeleton.joints.iter_mut().for_each(|joint| joint.position.y += 0.3);
    let skin = bind(&mesh, &skeleton);
    for joint in 0..3 {
        let middle = vertices_where(&mesh, |p| (p.x - joint as f32 - 0.5).abs() < 0.01);
        assert!(range(&skin, middle, joint).0 > 0.6, "joint {joint}");
    }
}

#[test]
fn a_root_whose_longest_branches_are_a_pair_weights_both_sides_alike() {
    let mut places = vec![(None, [1.0, 0.0, 0.0]), (Some(0), [2.5, 0.0, 0.0])];
    for side in [-1.0, 1.0] {
        places.extend([(Some(0), [1.0, 0.0, 0.5 * side]), (Some(places.len()), [1.0, -2.0, 0.5 * side])]);
    }
    let mesh = rod(0.0, 3.0, 0.7, 30);
    let skin = bind(&mesh, &chain(&places));
    let total = |joint: usize| (0..mesh.positions.len()).map(|vertex| weight(&skin, vertex, joint)).sum::<f32>();
    assert_below((total(2) / total(4) - 1.0).abs(), 0.02);
}

#[test]
fn the_flesh_of_a_joint_that_does_not_deform_goes_to_its_parent() {
    let (mesh, mut skeleton) = (limb(), limb_bones());
    skeleton.joints[1].deforms = false;
    assert_above(range(&bind(&mesh, &skeleton), vertices_where(&mesh, |p| p.x < 1.5), 0).0, 0.99);
}

#[test]
fn twist_joints_take_a_ramp_of_their_limb_and_leave_the_rest_alone() {
    let mesh = limb();
    let plain = bind(&mesh, &limb_bones());
    let twist = |parent, from: f32, to: f32| Joint {
        kind: JointKind::Twist,
        tail: Some(Vec3::X * to),
        ..Joint::new("", Some(parent), Vec3::X * from)
    };
    let unmarked = Joint::new("", Some(0), Vec3::X * 0.7);
    for twists in [vec![twist(0, 0.5, 1.0)], vec![twist(0, 0.0, 0.5), twist(3, 0.5, 1.0)], vec![unmarked]] {
        let mut skeleton = limb_bones();
        skeleton.joints.extend(twists);
        let (skin, last) = (bind(&mesh, &skeleton), skeleton.joints.len() - 1);
        let at = |x: f32| range(&skin, vertices_where(&mesh, |p| (p.x - x).abs() < 0.01), last).0;
        assert!(at(0.0) == 0.0 && at(0.35) > 0.1 && at(0.35) < at(0.5) && at(0.5) < at(0.65) && at(0.75) > 0.9);
        assert!(
            (0..mesh.positions.len()).all(|vertex| (weight(&skin, vertex, 1) - weight(&plain, vertex, 1)).abs() < 0.02)
        );
    }
}

#[test]
fn an_upper_arm_twist_holds_the_shoulder_end() {
    let (mesh, mut skeleton) = (limb(), limb_bones());
    let twist = Joint::with_role(Role::new(Bone::UpperArmTwist, Side::Left), Some(0), Vec3::X * 0.5, Vec3::X);
    let twist = skeleton.push(Joint { kind: JointKind::Twist, ..twist });
    let skin = bind(&mesh, &skeleton);
    assert_above(range(&skin, vertices_where(&mesh, |p| p.x < 0.2), twist).0, 0.99);
    assert_eq!(range(&skin, vertices_where(&mesh, |p| p.x > 0.99), twist).1, 0.0);
}

#[test]
fn a_robots_segments_are_each_rigid() {
    let mut mesh = rod(0.0, 1.15, 0.25, 20);
    let first = 0..mesh.positions.len();
    let segments = [first, add(&mut mesh, rod(0.9, 2.1, 0.15, 20)), add(&mut mesh, rod(1.9, 3.0, 0.22, 20))];
    let bolt = add(&mut mesh, moved(rod(0.8, 0.9, 0.04, 2), |p| p + Vec3::Y * 0.26));
    let skin = bind(&mesh, &limb_bones());
    for (joint, segment) in segments.into_iter().enumerate() {
        assert_eq!(range(&skin, segment, joint).0, 1.0);
    }
    assert_eq!(range(&skin, bolt, 0).0, 1.0);
}

#[test]
fn a_membrane_blends_across_from_finger_to_finger() {
    let mut skeleton = chain(&[(None, [-0.2, 0.0, 0.0]), (Some(0), [0.0, 0.0, 0.0]), (Some(0), [0.0, 0.0, 0.0])]);
    (skeleton.joints[1].tail, skeleton.joints[2].tail) =
        (Some(Vec3::new(2.0, 0.0, -1.0)), Some(Vec3::new(2.0, 0.0, 1.0)));
    let mesh = sheet(20, 20, |out, across| Vec3::new(2.0, 0.0, across * 2.0 - 1.0) * (0.05 + 0.95 * out));
    let skin = bind(&mesh, &skeleton);
    for across in 0..=20 {
        let share = weight(&skin, 15 * 21 + across, 2);
        assert!((share - across as f32 / 20.0).abs() < 0.15, "{share} at {across}");
    }
}
