use sinew_core::Axis;
use sinew_rig::{exclude_controls, implied_frame, recognise_roles};

use super::*;

fn recognised(mut skeleton: Skeleton) -> Skeleton {
    recognise_roles(&mut skeleton);
    skeleton
}

#[test]
fn our_own_conventions_are_read_back_in_any_case_and_prefix() {
    let spellings: [fn(&str) -> String; 4] =
        [str::to_owned, str::to_lowercase, str::to_uppercase, |name| format!("Armature|npc01:{name}_017")];
    for preset in [Preset::Human, Preset::Chibi, Preset::Foxfolk, Preset::Hero, Preset::Dragon, Preset::Spider] {
        for (convention, spell) in Convention::ALL.into_iter().flat_map(|c| spellings.map(|spell| (c, spell))) {
            let ours = finished(draft(preset), Finish { twist: true, ..plain(convention) });
            let mut theirs = foreign(&ours);
            theirs.joints.iter_mut().for_each(|joint| joint.name = spell(&joint.name));
            // Letters glued to a word in one case cannot be told from it, and only the humanoid has none.
            let glued = convention != Convention::Unreal && spell("Aa").len() == 2 && spell("Aa") != "Aa";
            if glued && !matches!(preset, Preset::Human | Preset::Chibi) {
                continue;
            }
            for (ours, theirs) in ours.joints.iter().zip(&recognised(theirs).joints) {
                let Some(role) = ours.role else { continue };
                // Links are counted afresh along a spine that the convention filled out, and chains in the file's order.
                let renumbered = |role: Role| match role.bone {
                    Bone::Spine | Bone::LowerArmTwist | Bone::LowerLegTwist => role.link(0),
                    Bone::Leg => role,
                    _ => role.chain(0),
                };
                assert_eq!(
                    theirs.role.map(renumbered),
                    Some(renumbered(role)),
                    "{preset} {convention} {}",
                    theirs.name
                );
            }
        }
    }
}

#[test]
fn other_tools_names_are_understood() {
    let roles = ["shoulder", "upper_arm", "lower_arm", "hand", "upper_leg", "lower_leg", "foot", "toes"];
    for (names, [left, right]) in [
        (
            "Bip01 # Clavicle,Bip01 # UpperArm,Bip01 # Forearm,Bip01 # Hand,Bip01 # Thigh,Bip01 # Calf,Bip01 # Foot,Bip01 # Toe0",
            ["L", "R"],
        ),
        ("shoulder.#,upper_arm.#,forearm.#,hand.#,thigh.#,shin.#,foot.#,toe.#", ["L", "R"]),
        (
            "J_Bip_#_Shoulder,J_Bip_#_UpperArm,J_Bip_#_LowerArm,J_Bip_#_Hand,J_Bip_#_UpperLeg,J_Bip_#_LowerLeg,J_Bip_#_Foot,J_Bip_#_ToeBase",
            ["L", "R"],
        ),
        ("clavicle.#,upperarm01.#,lowerarm01.#,wrist.#,upperleg01.#,lowerleg01.#,foot.#,toe1-1.#", ["L", "R"]),
        ("#Collar,#Shldr,#ForeArm,#Hand,#Thigh,#Shin,#Foot,#Toe", ["l", "r"]),
        ("# collar,# shoulder,# elbow,# wrist,# hip,# knee,# ankle,# ball", ["left", "right"]),
    ] {
        let truth = character(Preset::HumanAPose).skeleton.clone();
        let mut theirs = foreign(&truth);
        theirs.joints.iter_mut().enumerate().for_each(|(index, joint)| joint.name = format!("joint{index}"));
        for (name, role) in names.split(',').zip(roles) {
            for (mark, side) in [(left, "left"), (right, "right")] {
                let joint = truth.find(format!("{side}_{role}").parse().unwrap()).unwrap();
                theirs.joints[joint].name = name.replace('#', mark);
            }
        }
        for (truth, theirs) in truth.joints.iter().zip(&recognised(theirs).joints) {
            assert_eq!(theirs.role, truth.role, "{names}: {}", theirs.name);
        }
    }
}

#[test]
fn shape_alone_gives_the_roles_and_the_frame_however_the_skeleton_stands() {
    let frames = Axis::ALL
        .into_iter()
        .flat_map(|up| Axis::ALL.map(|forward| Frame { up: up.vector(), forward: forward.vector() }));
    for frame in frames.filter(|frame| frame.up.dot(frame.forward) == 0.0) {
        for preset in [Preset::Human, Preset::HumanAPose] {
            let truth = turned(draft(preset), frame).skeleton;
            let mut theirs = foreign(&truth);
            assert_eq!(implied_frame(&recognised(theirs.clone())), Some(frame), "{preset} with names");
            theirs.joints.iter_mut().enumerate().for_each(|(index, joint)| joint.name = format!("Bone.{index:03}"));
            let theirs = recognised(theirs);
            assert_eq!(implied_frame(&theirs), Some(frame), "{preset} without names");
            assert!(truth.joints.iter().zip(&theirs.joints).all(|(a, b)| a.role == b.role), "{preset} {frame:?}");
        }
    }
    for preset in
        [Preset::Quadruped, Preset::Dragon, Preset::Bird, Preset::Fish, Preset::Snake, Preset::Insect, Preset::Spider]
    {
        assert_eq!(implied_frame(&character(preset).skeleton), Some(Frame::CANONICAL), "{preset}");
    }
}

#[test]
fn controls_and_end_markers_get_no_role_and_controls_no_weight() {
    let mut skeleton = foreign(&finished(draft(Preset::Human), plain(Convention::Unreal)));
    let count = skeleton.joints.len();
    let (hand, head) = (named(&skeleton, "hand_l").position, skeleton.joints.iter().position(|j| j.name == "head"));
    for name in ["ik_hand_l", "Knee_Pole.L", "FootCtrl_R", "weapon_r"] {
        skeleton.push(Joint::new(name, Some(0), hand));
    }
    skeleton.push(Joint::new("HeadTop_End", head, Vec3::Y * 2.0));
    let mut skeleton = recognised(skeleton);
    exclude_controls(&mut skeleton, None);
    assert!(skeleton.joints[count..].iter().all(|joint| joint.role.is_none()));
    assert!(skeleton.joints[count..count + 4].iter().all(|joint| !joint.deforms));
    assert_eq!(with_role(&skeleton, "left_hand").name, "hand_l");
}

#[test]
fn no_tree_gets_a_role_twice() {
    let words = [
        "Hips", "Spine", "Head", "Arm.L", "Arm.R", "Leg_l", "Leg_r", "Hand.L", "Foot.R", "Tail", "Knee.L", "ik", "é",
        "", "Twist",
    ];
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let mut skeleton = Skeleton::default();
        for index in 0..random.usize(1..30) {
            let parent =
                (index > 0 && random.u8(..) > 10).then(|| index - 1 - random.usize(..index).min(random.usize(..4)));
            let position = Vec3::from_array([(); 3].map(|()| f32::from(random.i8(-2..3))));
            skeleton.push(Joint::new(words[random.usize(..words.len())], parent, position));
        }
        let skeleton = recognised(skeleton);
        let mut seen = std::collections::HashSet::new();
        assert!(skeleton.joints.iter().filter_map(|joint| joint.role).all(|role| seen.insert(role)));
        assert!(implied_frame(&skeleton).is_none_or(|frame| frame.left().is_normalized()));
        let mut fitted = draft(Preset::Foxfolk);
        if fitted.fit_studio(&skeleton, &plain(Convention::Mixamo)).is_ok() {
            fitted.skeleton.validate().unwrap();
        }
    }
}
