use sinew_rig::recognise_roles;

use super::*;

/// A rig in centimetres and Z-up, with the extras that a studio's has.
fn studio_rig(preset: Preset, convention: Convention) -> Skeleton {
    let z_up = turned(draft(preset), Frame { up: Vec3::Z, forward: Vec3::NEG_Y });
    let mut skeleton = foreign(&finished(z_up, Finish { twist: true, ..plain(convention) }));
    skeleton.joints.iter_mut().for_each(|joint| joint.position *= 100.0);
    recognise_roles(&mut skeleton);
    if let Some(hand) = skeleton.find(Role::new(Bone::Hand, Side::Right)) {
        let wrist = skeleton.joints[hand].position;
        let group = skeleton.push(Joint::new("ik_hand_root", Some(0), Vec3::ZERO));
        skeleton.push(Joint::new("ik_hand_r", Some(group), wrist));
        skeleton.push(Joint::new("weapon_socket", Some(hand), wrist - Vec3::X * 8.0));
    }
    skeleton
}

fn fitted(studio: &Skeleton, onto: Preset) -> Skeleton {
    let mut draft = draft(onto);
    draft.fit_studio(studio, &plain(Convention::Mixamo)).unwrap();
    let outline = |skeleton: &Skeleton| skeleton.joints.iter().map(|j| (j.name.clone(), j.parent)).collect::<Vec<_>>();
    assert_eq!(outline(&draft.skeleton), outline(studio));
    draft.skeleton
}

#[test]
fn a_studio_skeleton_lands_on_our_joints_and_keeps_its_axes() {
    for convention in [Convention::Mixamo, Convention::Unity, Convention::Unreal, Convention::Cc4] {
        for onto in [Preset::HumanArmsDown, Preset::Bulky] {
            let skeleton = fitted(&studio_rig(Preset::Human, convention), onto);
            let native = finished(draft(onto), plain(convention));
            for role in [
                "hips",
                "head",
                "left_upper_arm",
                "right_lower_arm",
                "left_hand",
                "left_index.1",
                "right_lower_leg",
                "left_foot",
            ] {
                let (got, wanted) = (with_role(&skeleton, role), with_role(&native, role));
                assert_eq!(got.position, wanted.position, "{convention} {onto} {role}");
                assert!(degrees_between(got.rotation, wanted.rotation) < 12.0, "{convention} {onto} {role}");
            }
        }
    }
}

#[test]
fn the_rest_is_carried_and_gets_no_weight() {
    let skeleton = fitted(&studio_rig(Preset::Human, Convention::Unreal), Preset::Chibi);
    let at = |name| named(&skeleton, name).position;
    assert_eq!((at("root"), at("ik_hand_root"), at("ik_hand_r")), (Vec3::ZERO, Vec3::ZERO, at("hand_r")));
    assert!(at("lowerarm_twist_01_l").distance(at("lowerarm_l").lerp(at("hand_l"), 2.0 / 3.0)) < 1e-4);
    assert!(at("weapon_socket").x < at("hand_r").x && at("weapon_socket").distance(at("hand_r")) < 0.1);
    for name in ["root", "ik_hand_r", "weapon_socket", "lowerarm_twist_01_l", "index_metacarpal_l", "pinky_01_l"] {
        assert!(!named(&skeleton, name).deforms, "{name}");
    }
    let heights = ["pelvis", "spine_01", "spine_02", "spine_03", "spine_04", "spine_05", "neck_01", "neck_02", "head"];
    assert!(heights.windows(2).all(|pair| at(pair[0]).y < at(pair[1]).y && named(&skeleton, pair[0]).deforms));
}

#[test]
fn chains_of_another_length_are_spread_along_ours() {
    let skeleton = fitted(&studio_rig(Preset::Dragon, Convention::Unity), Preset::Quadruped);
    let truth = &character(Preset::Quadruped).skeleton;
    for role in ["tail", "neck", "left_leg", "right_leg1"] {
        assert_eq!(with_role(&skeleton, role).position, with_role(truth, role).position);
    }
    let tip = |skeleton: &Skeleton| {
        let tail = sinew_rig::chains(skeleton).into_iter().find(|chain| chain.role.bone == Bone::Tail).unwrap();
        skeleton.joints[*tail.joints.last().unwrap()].tail.unwrap()
    };
    assert!(tip(&skeleton).distance(tip(truth)) < 1e-4);
    assert!(!with_role(&skeleton, "left_wing").deforms);
}

#[test]
fn a_leg_with_more_or_fewer_joints_still_bends_where_ours_does() {
    let truth = &character(Preset::Quadruped).skeleton;
    let leg = |skeleton: &Skeleton| -> Vec<Vec3> {
        let chain =
            sinew_rig::chains(skeleton).into_iter().find(|chain| chain.role.to_string() == "left_leg1").unwrap();
        chain.joints.into_iter().map(|joint| skeleton.joints[joint].position).collect()
    };
    let is_within = |few: &[Vec3], many: &[Vec3]| few.iter().all(|a| many.iter().any(|b| a.distance(*b) < 1e-4));
    let mut few = draft(Preset::Quadruped);
    few.finish(&Finish { max_bones: Some(16), ..plain(Convention::Unity) }).unwrap();
    assert!((2..leg(truth).len()).contains(&leg(&few.skeleton).len()));
    assert!(is_within(&leg(&fitted(&few.skeleton, Preset::Quadruped)), &leg(truth)));

    let before = leg(&few.skeleton);
    few.fit_studio(&studio_rig(Preset::Dragon, Convention::Unity), &plain(Convention::Unity)).unwrap();
    assert!(before.len() < leg(&few.skeleton).len() && is_within(&before, &leg(&few.skeleton)));
}
