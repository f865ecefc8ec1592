use sinew_rig::Humanoid;

use super::*;

fn direction(skeleton: &Skeleton, from: &str, to: &str) -> Vec3 {
    (with_role(skeleton, to).position - with_role(skeleton, from).position).normalize()
}

#[test]
fn any_pose_becomes_a_t_pose_by_turning_joints() {
    for preset in [Preset::Human, Preset::HumanAPose, Preset::HumanArmsDown, Preset::Foxfolk, Preset::Demon] {
        for frame in [Frame::CANONICAL, Frame { up: Vec3::Z, forward: Vec3::NEG_Y }] {
            let rest = finished(turned(draft(preset), frame), plain(Convention::Mixamo));
            let posed = Humanoid::new(&rest, frame).unwrap().t_pose;
            for (side, out) in [("left", frame.left()), ("right", -frame.left())] {
                for (from, to, way) in [
                    ("upper_arm", "lower_arm", out),
                    ("lower_arm", "hand", out),
                    ("upper_leg", "lower_leg", -frame.up),
                    ("lower_leg", "foot", -frame.up),
                ] {
                    let along = direction(&posed, &format!("{side}_{from}"), &format!("{side}_{to}"));
                    assert!(along.abs_diff_eq(way, 1e-3), "{preset:?}: the {side} {from} points along {along}");
                }
                let thumb = direction(&posed, &format!("{side}_hand"), &format!("{side}_thumb"));
                assert!(thumb.dot(frame.forward) > 0.2, "{preset:?}: the {side} thumb is at {thumb}");
            }
            let height = |skeleton: &Skeleton| with_role(skeleton, "left_foot").position.dot(frame.up);
            assert!((height(&posed) - height(&rest)).abs() < 1e-4, "{preset:?} left the floor");
            let offset = |skeleton: &Skeleton, joint: usize| {
                let own = &skeleton.joints[joint];
                skeleton.joints[own.parent.unwrap()].to_world().inverse().transform_point3(own.position)
            };
            // The root and the hips come first.
            assert!((2..rest.joints.len()).all(|joint| offset(&rest, joint).abs_diff_eq(offset(&posed, joint), 1e-4)));
        }
    }
}

#[test]
fn every_convention_maps_to_the_same_bones() {
    let bones = |convention: Convention| {
        let skeleton = finished(draft(Preset::Hero), Finish { twist: true, ..plain(convention) });
        let bones = Humanoid::new(&skeleton, Frame::CANONICAL).unwrap().bones;
        let named = skeleton.joints.into_iter().zip(bones).filter_map(|(joint, bone)| Some((bone?, joint.name)));
        named.collect::<std::collections::BTreeMap<_, _>>()
    };
    let unity = bones(Convention::Unity);
    assert!(unity.len() >= 54 && unity.iter().all(|(bone, name)| bone == name), "{unity:?}");
    for convention in [Convention::Mixamo, Convention::Unreal, Convention::Vrm, Convention::Cc4] {
        assert!(bones(convention).keys().eq(unity.keys()), "{convention:?}");
    }
}

#[test]
fn a_creature_is_refused_by_the_bone_that_it_lacks() {
    let skeleton = finished(draft(Preset::Quadruped), plain(Convention::Unity));
    let message = Humanoid::new(&skeleton, Frame::CANONICAL).unwrap_err().to_string();
    assert!(message.contains("left_upper_arm"), "{message}");
}

#[test]
fn a_rig_without_tails_gets_the_same_t_pose() {
    for preset in [Preset::Human, Preset::HumanArmsDown] {
        let mut rest = finished(draft(preset), plain(Convention::Mixamo));
        let wanted = Humanoid::new(&rest, Frame::CANONICAL).unwrap().t_pose;
        rest.joints.iter_mut().for_each(|joint| joint.tail = None);
        let posed = Humanoid::new(&rest, Frame::CANONICAL).unwrap().t_pose;
        for (own, wanted) in posed.joints.iter().zip(&wanted.joints) {
            assert!(own.position.distance(wanted.position) < 0.01 && own.tail.is_none(), "{preset:?}: {}", own.name);
        }
    }
}
