use sinew::{Mesh, Part, Skin, formats, formats::SourceRig};

use crate::{Desk, HUMAN, most_influences, names};

fn heaviest(rig: &SourceRig, vertex: usize) -> usize {
    rig.skin.of(vertex).next().unwrap().0
}

/// The share of the human's vertices whose heaviest joint is the same in both rigs. `b` starts at `offset`.
fn agreement(a: &SourceRig, b: &SourceRig, offset: usize) -> f32 {
    let count = HUMAN.positions.len();
    (0..count).filter(|&vertex| heaviest(a, vertex) == heaviest(b, vertex + offset)).count() as f32 / count as f32
}

#[test]
fn a_files_own_skeleton_gets_weights_and_no_new_joint() {
    let desk = Desk::with_rigged();
    let (rig, count) = (desk.rig_of("rigged.glb"), HUMAN.positions.len());
    let stiff = Skin { influences: 1, joints: vec![1; count], weights: vec![1.0; count] };
    desk.put("stiff.glb", formats::write_glb(&HUMAN, None, Some((&rig.skeleton, &stiff))).unwrap());
    assert_eq!(desk.json("skin stiff.glb -o out.glb --influences 3 --preview out.png")["vertices"], count);
    let skinned = desk.rig_of("out.glb");
    assert_eq!((names(&skinned), most_influences(&skinned)), (names(&rig), 3));
    assert!(agreement(&rig, &skinned, 0) > 0.8);
    assert!(desk.bytes("out.png").starts_with(b"\x89PNG"));
}

#[test]
fn weights_are_copied_from_another_file() {
    let desk = Desk::with_rigged();
    desk.refuse("skin human.glb -o out.glb", "human.glb");
    desk.succeed("skin human.glb -o out.glb --from rigged.glb");
    let (source, copy) = (desk.rig_of("rigged.glb"), desk.rig_of("out.glb"));
    assert_eq!(names(&copy), names(&source));
    assert!(agreement(&source, &copy, 0) > 0.97);
}

#[test]
fn weights_are_copied_from_one_part_to_the_others() {
    let desk = Desk::with_rigged();
    let (rig, count, faces) = (desk.rig_of("rigged.glb"), HUMAN.positions.len(), HUMAN.triangles.len());
    let suit = HUMAN.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + count as u32));
    let part = |name: &str, n: usize| Part {
        name: name.into(),
        vertices: n * count..(n + 1) * count,
        triangles: n * faces..(n + 1) * faces,
        ..Part::default()
    };
    let dressed = Mesh {
        positions: HUMAN.positions.iter().copied().chain(HUMAN.positions.iter().map(|p| p * 1.0002)).collect(),
        triangles: HUMAN.triangles.iter().copied().chain(suit).collect(),
        parts: vec![part("Body", 0), part("Suit", 1)],
    };
    let mut skin = rig.skin.clone();
    skin.joints.resize(2 * skin.joints.len(), 0);
    skin.weights.resize(2 * skin.weights.len(), 0.0);
    desk.put("dressed.glb", formats::write_glb(&dressed, None, Some((&rig.skeleton, &skin))).unwrap());
    desk.refuse("skin dressed.glb -o out.glb --from-part Nobody", "Nobody");
    desk.succeed("skin dressed.glb -o out.glb --from-part Body");
    assert!(agreement(&rig, &desk.rig_of("out.glb"), count) > 0.95);
}
