use sinew_core::{Binding, Region, Skin};

use super::*;

const REQUIRED: [&str; 9] = [
    "hips",
    "spine",
    "head",
    "left_upper_arm",
    "left_lower_arm",
    "left_hand",
    "left_upper_leg",
    "left_lower_leg",
    "left_foot",
];

/// A skirt's or a cape's chains all shorten at once, which may leave a few joints unspent.
fn is_cloth(joint: &Joint) -> bool {
    joint.role.is_some_and(|role| matches!(role.bone, Bone::Skirt | Bone::Cape))
}

#[test]
fn every_budget_is_kept_symmetrically_and_used_or_is_refused() {
    for &preset in Preset::ALL {
        let whole = draft(preset);
        for most in (0..whole.skeleton.joints.len()).step_by(3) {
            let convention = Convention::ALL[most / 3 % 6];
            let mut cut = whole.clone();
            if let Err(error) = cut.finish(&Finish { max_bones: Some(most), twist: true, ..plain(convention) }) {
                assert!(most < 16 && error.to_string().contains("too small"), "{preset} {most}: {error}");
                continue;
            }
            let skeleton = &cut.skeleton;
            skeleton.validate().unwrap();
            assert!(
                (most.saturating_sub(if whole.skeleton.joints.iter().any(is_cloth) { 8 } else { 3 })..=most)
                    .contains(&skeleton.joints.len()),
                "{preset} {most} {}",
                skeleton.joints.len()
            );
            for role in skeleton.joints.iter().filter_map(|joint| joint.role) {
                let paired = whole.skeleton.find(role.mirrored()).is_some();
                assert!(!paired || skeleton.find(role.mirrored()).is_some(), "{preset} {most} {role}");
                assert!(role.link == 0 || skeleton.find(role.link(role.link - 1)).is_some());
            }
            assert!(!whole.humanoid || REQUIRED.iter().all(|role| with_role(skeleton, role).deforms));
        }
    }
}

#[test]
fn thirty_bones_keep_the_trunk_and_leave_mittens_that_still_move_every_finger() {
    let mut cut = draft(Preset::Human);
    cut.finish(&Finish { max_bones: Some(30), ..plain(Convention::Unity) }).unwrap();
    for role in ["spine.2", "neck", "left_shoulder", "left_toes", "left_thumb", "left_index"] {
        with_role(&cut.skeleton, role);
    }
    let on_little_finger = |whole: &Skeleton| {
        let little = whole.find(Role::new(Bone::Little, Side::Right)).ok_or("the solve should see every finger")?;
        Ok::<_, &str>(Skin { influences: 1, joints: vec![little as u16], weights: vec![1.0] })
    };
    let skin = cut.bind(on_little_finger).unwrap();
    assert_eq!(cut.skeleton.joints[usize::from(skin.joints[0])].name, "RightIndexProximal");
}

#[test]
fn a_tail_still_bends_under_a_budget_that_leaves_fingers() {
    for (preset, most) in [(Preset::Dragon, 30), (Preset::Foxfolk, 40)] {
        let mut cut = draft(preset);
        cut.finish(&Finish { max_bones: Some(most), ..plain(Convention::Unity) }).unwrap();
        with_role(&cut.skeleton, "tail.1");
    }
}

#[test]
fn regions_follow_their_joints_or_fall_back() {
    let mut cut = draft(Preset::Hero);
    let of = |bone| -> Vec<usize> {
        let chains = sinew_rig::chains(&cut.skeleton).into_iter().filter(|chain| chain.role.bone == bone);
        chains.flat_map(|chain| chain.joints).collect()
    };
    let bindings =
        [Binding::Rigid(of(Bone::Eye)[0]), Binding::Chains(of(Bone::Hair)), Binding::Chains(of(Bone::Skirt))];
    cut.regions = bindings.map(|binding| Region { vertices: vec![0], binding }).into();
    let mut roomy = cut.clone();
    roomy.finish(&plain(Convention::Unreal)).unwrap();
    let Binding::Chains(skirt) = &roomy.regions[2].binding else { panic!("the skirt lost its chains") };
    assert!(skirt.iter().all(|&joint| roomy.skeleton.joints[joint].name.starts_with("skirt")));

    cut.finish(&Finish { max_bones: Some(16), ..plain(Convention::Unreal) }).unwrap();
    let head = Binding::Rigid(cut.skeleton.find(Role::centre(Bone::Head)).unwrap());
    let bindings: Vec<Binding> = cut.regions.into_iter().map(|region| region.binding).collect();
    assert_eq!(bindings, [head.clone(), head, Binding::Cloth]);
}
