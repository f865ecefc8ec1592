//! Jobs that keep the skeleton they are given.

use super::*;

/// A character's true skeleton without some bones, named as a stranger would, and weighted.
fn old_rig(preset: Preset, without: &[Bone]) -> (Skeleton, Skin) {
    let (truth, mut skeleton, mut places) = (character(preset).body_skeleton(), Skeleton::default(), Vec::new());
    for joint in &truth.joints {
        places.push(skeleton.joints.len());
        if !without.iter().any(|&bone| has_bone(joint, bone)) {
            skeleton.push(Joint::new(
                format!("b_{}", joint.name),
                joint.parent.map(|parent| places[parent]),
                joint.position,
            ));
        }
    }
    let skin = skin(&character(preset).mesh, &skeleton, &SkinOptions::default(), &Progress::default()).unwrap();
    (skeleton, skin)
}

fn extended(preset: Preset, (skeleton, skin): &(Skeleton, Skin)) -> Rig {
    let mesh = &character(preset).mesh;
    let rig = extend_rig(mesh, skeleton, skin, &RigOptions::default(), &Progress::default()).unwrap();
    assert_sound(mesh, &rig);
    assert!(
        skeleton.joints.iter().zip(&rig.skeleton.joints).all(|(old, new)| *old == Joint { role: None, ..new.clone() })
    );
    rig
}

#[test]
fn a_kept_rig_gains_only_the_chains_it_lacks_and_keeps_its_other_weights() {
    let Character { mesh, skeleton: truth, .. } = character(Preset::Foxfolk);
    let old = old_rig(Preset::Foxfolk, &[Bone::Tail]);
    let Rig { skeleton, skin, .. } = extended(Preset::Foxfolk, &old);
    let count = old.0.joints.len();
    let is_new = |joint: &Joint| [Bone::Tail, Bone::Eye, Bone::Jaw].iter().any(|&bone| has_bone(joint, bone));
    assert!(skeleton.joints[count..].iter().all(is_new));
    assert_eq!(skeleton.joints[index_of(&skeleton, "tail")].parent, Some(0));

    let tip = truth.joints.iter().rfind(|joint| has_bone(joint, Bone::Tail)).unwrap().tail.unwrap();
    assert!(weight_on(&skin, nearest_vertex(mesh, tip), |joint| joint >= count) > 0.99);
    let untouched = (0..mesh.positions.len()).filter(|&vertex| skin.of(vertex).eq(old.1.of(vertex))).count();
    assert!(untouched * 10 > mesh.positions.len() * 8, "{untouched}");
}

#[test]
fn a_kept_rig_gains_fingers_and_a_complete_one_gains_nothing() {
    let fingerless = old_rig(Preset::Human, &[Bone::Thumb, Bone::Index, Bone::Middle, Bone::Ring, Bone::Little]);
    let Rig { skeleton, report, .. } = extended(Preset::Human, &fingerless);
    assert_eq!((report.fingers.left, report.fingers.right), (5, 5));
    assert_eq!(skeleton.joints[index_of(&skeleton, "right_ring")].parent, Some(index_of(&skeleton, "b_right_hand")));

    let complete = old_rig(Preset::Human, &[]);
    let same = extended(Preset::Human, &complete);
    assert!(same.skin == complete.1 && same.report.warnings.iter().any(|warning| warning.contains("no chain to add")));
}

#[test]
fn an_lod_takes_its_weights_from_the_full_mesh() {
    let (mesh, Rig { skeleton, skin, .. }) = (&character(Preset::Human).mesh, human());
    let lod = Preset::Human.design().generate(sinew_generator::Detail::Cells(40)).mesh;
    let mut options = SkinOptions::default();
    options.influences = 2;
    let copied = transfer(mesh, skin, &lod, &options, &Progress::default()).unwrap();
    assert_eq!((copied.vertex_count(), copied.influences), (lod.positions.len(), 2));
    let shin = position_of(skeleton, "left_lower_leg").midpoint(position_of(skeleton, "left_foot"));
    assert!(
        weight_on(&copied, nearest_vertex(&lod, shin), |joint| joint == index_of(skeleton, "left_lower_leg")) > 0.9
    );
}
