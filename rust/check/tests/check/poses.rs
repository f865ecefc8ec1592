use glam::{Quat, Vec3};
use sinew_check::{PoseKind, palm_normal, test_poses};
use sinew_core::{Bone, Frame, Joint, Role, Side, Skeleton};

use crate::figure::Figure;

/// Where a pose puts the end of a role's bone.
fn tip(skeleton: &Skeleton, kind: PoseKind, role: Role) -> Vec3 {
    let pose = test_poses(skeleton, Frame::CANONICAL).into_iter().find(|pose| pose.kind == kind).unwrap();
    let joint = skeleton.find(role).unwrap();
    skeleton.pose(&pose.turns)[joint].transform_point3(skeleton.joints[joint].tail.unwrap())
}

#[test]
fn limbs_reach_the_same_angles_from_any_mild_rest_pose() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..20 {
        let mut skeleton = Figure::new().skeleton;
        let turn = |_| Quat::from_scaled_axis(Vec3::from([0; 3].map(|_| (random.f32() - 0.5) * 0.5)));
        let matrices = skeleton.pose(&(0..skeleton.joints.len()).map(turn).collect::<Vec<_>>());
        for (joint, matrix) in skeleton.joints.iter_mut().zip(matrices) {
            joint.position = matrix.transform_point3(joint.position);
            joint.tail = joint.tail.map(|tail| matrix.transform_point3(tail));
        }
        for side in Side::BOTH {
            for (upper, lower, ahead) in [(Bone::UpperArm, Bone::LowerArm, 1.0), (Bone::UpperLeg, Bone::LowerLeg, -1.0)]
            {
                let start = skeleton.joints[skeleton.find(Role::new(upper, side)).unwrap()].position;
                let [middle, end] =
                    [upper, lower].map(|b| tip(&skeleton, PoseKind::ElbowsAndKnees, Role::new(b, side)));
                assert!(((middle - start).angle_between(end - middle).to_degrees() - 90.0).abs() < 0.1);
                assert!((end - middle).z * ahead > 0.0);
            }
            let at = |bone, side| tip(&skeleton, PoseKind::ArmsOverhead, Role::new(bone, side)).y;
            assert!(at(Bone::Hand, side) > at(Bone::Head, Side::Centre));
        }
    }
}

#[test]
fn fingers_curl_into_the_palm_on_both_sides() {
    let mut skeleton = Figure::new().skeleton;
    for side in Side::BOTH {
        let hand = skeleton.find(Role::new(Bone::Hand, side));
        for (finger, z) in [(Bone::Index, 0.03), (Bone::Little, -0.03)] {
            let [knuckle, end] = [0.9, 1.0].map(|x| Vec3::new(x * side.sign(), 1.4, z));
            skeleton.push(Joint::with_role(Role::new(finger, side), hand, knuckle, end));
        }
        assert!(palm_normal(&skeleton, Frame::CANONICAL, side).unwrap().abs_diff_eq(Vec3::NEG_Y, 1e-5));
        assert!(tip(&skeleton, PoseKind::Fist, Role::new(Bone::Index, side)).y < 1.35);
    }
}

#[test]
fn a_creature_gets_the_poses_that_its_roles_allow() {
    let mut skeleton = Skeleton::default();
    let hips = Some(skeleton.push(Joint::with_role(Role::centre(Bone::Hips), None, Vec3::ZERO, Vec3::Z)));
    skeleton.push(Joint::with_role(Role::centre(Bone::Jaw), hips, Vec3::Z, Vec3::Z * 2.0));
    for side in Side::BOTH {
        let out = Vec3::X * side.sign();
        skeleton.push(Joint::with_role(Role::new(Bone::Wing, side), hips, out, out * 2.0));
        skeleton.push(Joint::with_role(Role::new(Bone::Leg, side), hips, out, out - Vec3::Y));
    }
    let kinds: Vec<PoseKind> = test_poses(&skeleton, Frame::CANONICAL).iter().map(|pose| pose.kind).collect();
    assert_eq!(kinds, [PoseKind::Stride, PoseKind::WingsUp, PoseKind::WingsDown, PoseKind::JawOpen]);
    assert!(tip(&skeleton, PoseKind::JawOpen, Role::centre(Bone::Jaw)).y < -0.3);
    for side in Side::BOTH {
        assert!(tip(&skeleton, PoseKind::WingsUp, Role::new(Bone::Wing, side)).y > 0.3);
        assert!(tip(&skeleton, PoseKind::Stride, Role::new(Bone::Leg, side)).z * side.sign() > 0.3);
    }
}

#[test]
fn a_skeleton_with_no_roles_is_bent_everywhere_but_at_its_stem() {
    let mut skeleton = Figure::new().skeleton;
    skeleton.joints.iter_mut().for_each(|joint| joint.role = None);
    let poses = test_poses(&skeleton, Frame::CANONICAL);
    assert_eq!(poses.len(), 2);
    for pose in poses {
        assert_eq!(pose.turns[0], Quat::IDENTITY);
        assert!(pose.turns[1..].iter().all(|turn| turn.angle_between(Quat::IDENTITY) > 0.3));
    }
}
