use std::collections::HashSet;

use sinew_core::JointKind;

use super::*;

const Z_UP: Frame = Frame { up: Vec3::Z, forward: Vec3::NEG_Y };

fn path_to(skeleton: &Skeleton, role: &str) -> String {
    let lineage = skeleton.lineage(skeleton.find(role.parse().unwrap()).unwrap());
    let mut names: Vec<&str> = lineage.map(|joint| skeleton.joints[joint].name.as_str()).collect();
    names.reverse();
    names.join(" ").replace("mixamorig:", "m:").replace("CC_Base_", "c:")
}

#[test]
fn each_convention_has_its_names_and_hierarchy() {
    let expected = [
        (
            "Root m:Hips m:Spine m:Spine1 m:Spine2 m:LeftShoulder m:LeftArm m:LeftForeArm m:LeftHand m:LeftHandPinky1",
            "Root m:Hips m:RightUpLeg m:RightLeg m:RightFoot m:RightToeBase",
            "m:Neck m:Head m:LeftEye",
        ),
        (
            "Root Hips Spine Chest UpperChest LeftShoulder LeftUpperArm LeftLowerArm LeftHand LeftLittleProximal",
            "Root Hips RightUpperLeg RightLowerLeg RightFoot RightToes",
            "Neck Head LeftEye",
        ),
        (
            "root pelvis spine_01 spine_02 spine_03 spine_04 spine_05 clavicle_l upperarm_l lowerarm_l hand_l \
             pinky_metacarpal_l pinky_01_l",
            "root pelvis thigh_r calf_r foot_r ball_r",
            "spine_05 neck_01 neck_02 head eye_l",
        ),
        (
            "root hips spine chest upperChest leftShoulder leftUpperArm leftLowerArm leftHand leftLittleProximal",
            "root hips rightUpperLeg rightLowerLeg rightFoot rightToes",
            "neck head leftEye",
        ),
        (
            "c:BoneRoot c:Hip c:Waist c:Spine01 c:Spine02 c:L_Clavicle c:L_Upperarm c:L_Forearm c:L_Hand c:L_Pinky1",
            "c:BoneRoot c:Hip c:Pelvis c:R_Thigh c:R_Calf c:R_Foot c:R_ToeBase",
            "c:NeckTwist01 c:NeckTwist02 c:Head c:FacialBone c:L_Eye",
        ),
        (
            "Root Hip Waist Spine01 Spine02 L_Clavicle L_Upperarm L_Forearm L_Hand L_Pinky1",
            "Root Hip Pelvis R_Thigh R_Calf R_Foot R_ToeBase",
            "NeckTwist01 NeckTwist02 Head L_Eye",
        ),
    ];
    for (convention, (arm, leg, head)) in Convention::ALL.into_iter().zip(expected) {
        let skeleton = finished(draft(Preset::Traveller), plain(convention));
        assert_eq!(path_to(&skeleton, "left_little"), arm);
        assert_eq!(path_to(&skeleton, "right_toes"), leg);
        assert!(path_to(&skeleton, "left_eye").ends_with(head), "{}", path_to(&skeleton, "left_eye"));
        assert_eq!(Convention::of(&skeleton), Some(convention));
    }
    let vrm = finished(draft(Preset::Human), plain(Convention::Vrm));
    assert!(path_to(&vrm, "left_thumb.2").ends_with("leftThumbMetacarpal leftThumbProximal leftThumbDistal"));
}

#[test]
fn creatures_get_readable_names() {
    let names = |preset, convention, role| with_role(&finished(draft(preset), plain(convention)), role).name.clone();
    assert_eq!(names(Preset::Dragon, Convention::Unity, "left_leg1.1"), "LeftHindLeg2");
    assert_eq!(names(Preset::Dragon, Convention::Unreal, "right_wing_finger1"), "wing_finger_b_01_r");
    assert_eq!(names(Preset::Spider, Convention::Cc4, "left_leg3.1"), "CC_Base_L_LegD02");
    assert_eq!(names(Preset::Foxfolk, Convention::Mixamo, "tail.2"), "mixamorig:Tail3");
    assert_eq!(names(Preset::Foxfolk, Convention::Vrm, "left_lower_leg.1"), "leftHock");
}

#[test]
fn every_body_in_every_convention_is_one_tree_with_unique_names_under_a_root_on_the_floor() {
    let reserved = ["head".to_owned(), "Hips".to_owned()];
    for (&preset, convention) in Preset::ALL.iter().flat_map(|preset| Convention::ALL.map(|c| (preset, c))) {
        let skeleton = finished(draft(preset), Finish { twist: true, reserved_names: &reserved, ..plain(convention) });
        let (root, rest) = skeleton.joints.split_first().unwrap();
        assert!(!root.deforms && root.position == Vec3::ZERO && rest.iter().all(|joint| joint.parent.is_some()));
        let mut names: HashSet<String> = ["head".into(), "hips".into()].into();
        assert!(skeleton.joints.iter().all(|joint| names.insert(joint.name.to_lowercase())), "{preset} {convention}");
        assert!(skeleton.joints.iter().all(|joint| joint.rotation.is_normalized()), "{preset} {convention}");
    }
}

#[test]
fn away_from_the_origin_only_unreals_root_stays_there() {
    let origin = Vec3::new(5.0, -3.0, 0.0);
    let unity = finished(draft(Preset::Human), Finish { origin, ..plain(Convention::Unity) });
    let below_hips = unity.joints[1].position.with_y(character(Preset::Human).mesh.bounds().min.y);
    assert!(unity.joints[0].position.distance(below_hips) < 1e-5);
    let mut unreal = draft(Preset::Human);
    unreal.finish(&Finish { origin, ..plain(Convention::Unreal) }).unwrap();
    assert_eq!((unreal.skeleton.joints[0].position, unreal.skeleton.joints[0].rotation), (origin, Quat::IDENTITY));
    assert_eq!(unreal.warnings.len(), 1);
}

/// Where the end of a bone heads when it turns about a local axis.
fn swing(joint: &Joint, axis: Vec3) -> Vec3 {
    (joint.rotation * axis).cross(joint.tail.unwrap() - joint.position).normalize()
}

#[test]
fn one_local_axis_curls_every_finger_and_one_bends_each_elbow_and_knee() {
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    // Left and right, for fingers, elbows and knees.
    let axes = [
        [[x, x], [z, -z], [-x, -x]],
        [[x, x], [x, x], [x, x]],
        [[y, y], [-y, -y], [-y, -y]],
        [[-z, z], [-y, y], [x, x]],
        [[-z, z], [x, x], [-x, -x]],
        [[-z, z], [x, x], [-x, -x]],
    ];
    for (convention, [finger, elbow, knee]) in Convention::ALL.into_iter().zip(axes) {
        for preset in [Preset::Human, Preset::HumanAPose, Preset::HumanArmsDown, Preset::Chibi, Preset::Neckless] {
            let skeleton = finished(draft(preset), plain(convention));
            for (at, (side, word)) in [(Side::Left, "left"), (Side::Right, "right")].into_iter().enumerate() {
                let joint = |bone: &str| with_role(&skeleton, &format!("{word}_{bone}"));
                let case = format!("{convention} {preset} {word}");
                assert!(swing(joint("lower_arm"), elbow[at]).z > 0.9, "{case}");
                assert!(swing(joint("lower_leg"), knee[at]).z < -0.9, "{case}");
                // The palm faces down in a T-pose, and turns to the thigh as the arm is lowered.
                let palm = (joint("hand").position - joint("upper_arm").position).cross(z).normalize() * side.sign();
                for digit in skeleton.joints.iter().filter(|joint| joint.role.is_some_and(|role| role.side == side)) {
                    let curl = || swing(digit, finger[at]);
                    match digit.role.unwrap().bone {
                        Bone::Index | Bone::Middle | Bone::Ring | Bone::Little => {
                            assert!(curl().dot(palm) > 0.8, "{case}")
                        }
                        Bone::Thumb => assert!(curl().dot(palm - z) > 0.7, "{case}"),
                        _ => {}
                    }
                }
            }
        }
    }
}

#[test]
fn axes_turn_with_the_character_and_mirror_from_side_to_side() {
    for (&preset, convention) in Preset::ALL.iter().flat_map(|preset| Convention::ALL.map(|c| (preset, c))) {
        let upright = finished(draft(preset), plain(convention));
        let lying = finished(turned(draft(preset), Z_UP), plain(convention));
        for (a, b) in upright.joints.iter().zip(&lying.joints).skip(1) {
            assert!(
                degrees_between(Z_UP.rotation() * a.rotation, b.rotation) < 0.5,
                "{preset} {convention} {}",
                a.name
            );
        }
        let reflect = |direction: Vec3| direction * Vec3::new(-1.0, 1.0, 1.0);
        for left in upright.joints.iter().filter(|joint| joint.role.is_some_and(|role| role.side == Side::Left)) {
            let Some(right) = upright.find(left.role.unwrap().mirrored()).map(|at| &upright.joints[at]) else {
                continue;
            };
            if left.tail.map(reflect).zip(right.tail).is_some_and(|(a, b)| a.distance(b) < 1e-4) {
                let signs = if convention == Convention::Unreal { [-1.0; 3] } else { [-1.0, 1.0, 1.0] };
                for (axis, sign) in Vec3::AXES.into_iter().zip(signs) {
                    let agreement = reflect(left.rotation * axis).dot(right.rotation * axis) * sign;
                    assert!(agreement > 0.999, "{preset} {convention} {}", left.name);
                }
            }
        }
    }
}

#[test]
fn unreal_axes_are_the_mannequins_and_vrm_axes_are_the_worlds_in_a_t_pose() {
    let unreal = finished(draft(Preset::Human), plain(Convention::Unreal));
    let (left, up, forward) = (Vec3::X, Vec3::Y, Vec3::Z);
    for (name, x, y) in [
        ("pelvis", up, -left),
        ("spine_03", up, -left),
        ("head", up, -left),
        ("upperarm_l", left, up),
        ("upperarm_r", left, -up),
        ("index_metacarpal_l", left, -forward),
        ("thigh_l", up, -left),
        ("thigh_r", -up, -left),
        ("foot_l", up, -left),
        ("ball_l", forward, -left),
    ] {
        let turn = named(&unreal, name).rotation;
        assert!((turn * Vec3::X).dot(x) > 0.9 && (turn * Vec3::Y).dot(y) > 0.9, "{name}");
    }
    let vrm = finished(draft(Preset::Human), plain(Convention::Vrm));
    for joint in vrm.joints.iter().filter(|joint| !joint.name.contains("Thumb")) {
        assert!(degrees_between(joint.rotation, Quat::IDENTITY) < 25.0, "{}", joint.name);
    }
}

#[test]
fn twist_bones_lie_along_their_limbs_and_share_their_axes() {
    for convention in Convention::ALL {
        let skeleton = finished(draft(Preset::HumanAPose), Finish { twist: true, ..plain(convention) });
        let twists: Vec<usize> =
            (0..skeleton.joints.len()).filter(|&j| skeleton.joints[j].kind == JointKind::Twist).collect();
        assert!(twists.len() == 8 || twists.len() == 16);
        for twist in twists {
            let limb =
                skeleton.lineage(twist).map(|at| &skeleton.joints[at]).find(|joint| joint.kind == JointKind::Body);
            let (twist, limb) = (&skeleton.joints[twist], limb.unwrap());
            assert!((twist.position - limb.position).cross(limb.tail.unwrap() - limb.position).length() < 1e-5);
            assert_eq!(twist.rotation, limb.rotation);
        }
    }
    let unreal = finished(draft(Preset::Human), Finish { twist: true, ..plain(Convention::Unreal) });
    let out = |name| named(&unreal, name).position.x;
    assert!(
        out("upperarm_twist_01_l") < out("upperarm_twist_02_l")
            && out("lowerarm_twist_02_l") < out("lowerarm_twist_01_l")
    );
}
