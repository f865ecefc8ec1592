use std::sync::LazyLock;

use glam::Vec3;
use sinew_core::{Bone, Joint, Mesh, Role, Side, Skeleton, Skin};
use sinew_generator::{Character, PartKind, Preset};
use sinew_geometry::Bvh;

use crate::shapes::*;

static ARMS_DOWN: LazyLock<Character> = LazyLock::new(|| Preset::HumanArmsDown.generate());

fn joint(skeleton: &Skeleton, bone: Bone, side: Side) -> usize {
    skeleton.find(Role::new(bone, side)).unwrap()
}

fn part(character: &Character, kind: PartKind) -> Vec<usize> {
    character.vertices_of(kind).into_iter().map(|vertex| vertex as usize).collect()
}

/// The greatest weight that one joint has among the vertices that another mostly moves.
fn bleeding(skin: &Skin, from: usize, onto: usize) -> f32 {
    range(skin, (0..skin.vertex_count()).filter(|&vertex| weight(skin, vertex, onto) > 0.6), from).1
}

#[test]
fn arms_thighs_and_fingers_do_not_bleed_onto_their_neighbours() {
    let (mesh, mut skeleton) = (&ARMS_DOWN.mesh, ARMS_DOWN.body_skeleton());
    for has_tails in [true, false] {
        skeleton.joints.iter_mut().for_each(|joint| joint.tail = joint.tail.filter(|_| has_tails));
        let skin = bind(mesh, &skeleton);
        let left = |bone| joint(&skeleton, bone, Side::Left);
        let (shoulder, elbow) =
            (skeleton.joints[left(Bone::UpperArm)].position, skeleton.joints[left(Bone::LowerArm)].position);
        let ribs =
            vertices_where(mesh, |p| p.y > elbow.y && p.y < elbow.lerp(shoulder, 0.3).y && p.x < shoulder.x * 0.85);
        assert_below(range(&skin, ribs, left(Bone::UpperArm)).1, 0.02);
        assert_eq!(bleeding(&skin, left(Bone::LowerArm), joint(&skeleton, Bone::Hips, Side::Centre)), 0.0);
        let [hip, knee] = [Bone::UpperLeg, Bone::LowerLeg].map(|bone| skeleton.joints[left(bone)].position);
        let right_thigh = vertices_where(mesh, |p| p.x < 0.0 && p.y < hip.lerp(knee, 0.4).y);
        assert_below(range(&skin, right_thigh, left(Bone::UpperLeg)).1, 0.02);
        let middle_of = |bone| skeleton.find(Role::new(bone, Side::Left).link(1)).unwrap();
        for (a, b) in [(Bone::Index, Bone::Middle), (Bone::Ring, Bone::Middle), (Bone::Little, Bone::Ring)] {
            assert_eq!(bleeding(&skin, middle_of(a), middle_of(b)), 0.0);
        }
    }
}

#[test]
fn limbs_that_touch_or_overlap_stay_independent() {
    for gap in [0.41, 0.37] {
        let (mut mesh, mut skeleton) = (limb(), limb_bones());
        let first = 0..mesh.positions.len();
        let second = add(&mut mesh, moved(rod(0.0, 3.0, 0.199, 60), |p| p + Vec3::Y * gap));
        for mut joint in limb_bones().joints {
            (joint.position.y, joint.parent) = (gap, joint.parent.map(|parent| parent + 3));
            skeleton.push(joint);
        }
        let skin = bind(&mesh, &skeleton);
        for joint in 0..3 {
            assert_eq!((range(&skin, first.clone(), joint + 3).1, range(&skin, second.clone(), joint).1), (0.0, 0.0));
        }
    }
}

#[test]
fn fewer_influences_leave_no_crease_and_the_threads_change_nothing() {
    let (mesh, skeleton) = (&ARMS_DOWN.mesh, ARMS_DOWN.body_skeleton());
    let with_threads = |threads: usize, influences: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| bind_with(mesh, &skeleton, influences, Vec::new()))
    };
    let (full, four) = (with_threads(2, 8), with_threads(1, 4));
    assert_eq!(four, with_threads(3, 4));
    assert!(steepest_edge(mesh, &four) < steepest_edge(mesh, &full) + 0.02);
    let one = with_threads(2, 1);
    assert!((0..full.vertex_count()).all(|vertex| one.joints[vertex] == full.joints[vertex * 8]));
}

#[test]
fn clothes_follow_the_body_under_them() {
    let traveller = Preset::Traveller.generate();
    let (mesh, skin) = (&traveller.mesh, bind(&traveller.mesh, &traveller.body_skeleton()));
    let body = &mesh.triangles
        [mesh.parts[traveller.kinds.iter().position(|&kind| kind == PartKind::Body).unwrap()].triangles.clone()];
    let bvh = Bvh::new(&mesh.positions, body);
    let mismatch = |vertex: usize| {
        let under = bvh.closest(mesh.positions[vertex], 0.02)?;
        Some(difference((&skin, vertex), (&skin, body[under.triangle][under.barycentric.max_position()] as usize)))
    };
    let mut mismatches: Vec<f32> = part(&traveller, PartKind::Clothes).into_iter().filter_map(mismatch).collect();
    mismatches.sort_by(f32::total_cmp);
    let (median, high) = (mismatches[mismatches.len() / 2], mismatches[mismatches.len() * 95 / 100]);
    assert!(median < 0.04 && high < 0.2, "{median} {high}");
}

#[test]
fn both_sides_of_a_thick_sleeve_follow_the_limb_and_leave_it_unchanged() {
    let (bare, mut mesh) = (limb(), limb());
    let sleeve = add(
        &mut mesh,
        lathe(82, 12, |along| {
            let step = (along * 82.0).round() % 82.0;
            if step <= 40.0 { (0.5 + step * 0.05, 0.24) } else { (0.5 + (81.0 - step) * 0.05, 0.22) }
        }),
    );
    let (skin, expected) = (bind(&mesh, &limb_bones()), bind(&bare, &limb_bones()));
    assert_below(worst_along_x(&mesh, &skin, sleeve, &bare, &expected), 0.1);
    assert_below(worst_along_x(&mesh, &skin, 0..bare.positions.len(), &bare, &expected), 0.1);
}

#[test]
fn a_sword_a_helmet_and_shoulder_plates_are_rigid() {
    let knight = Preset::Knight.generate();
    let skeleton = knight.body_skeleton();
    let skin = bind(&knight.mesh, &skeleton);
    assert_eq!(range(&skin, part(&knight, PartKind::Prop), joint(&skeleton, Bone::Hand, Side::Right)).0, 1.0);
    assert_eq!(range(&skin, part(&knight, PartKind::Gear), joint(&skeleton, Bone::Head, Side::Centre)).0, 1.0);
    let left_plate = part(&knight, PartKind::ShoulderPlate).into_iter().filter(|&at| knight.mesh.positions[at].x > 0.0);
    assert_eq!(range(&skin, left_plate, joint(&skeleton, Bone::Shoulder, Side::Left)).0, 1.0);
}

#[test]
fn a_sword_goes_with_the_joint_that_was_put_in_it() {
    let knight = Preset::Knight.generate();
    let (mut skeleton, sword) = (knight.body_skeleton(), part(&knight, PartKind::Prop));
    let hand = joint(&skeleton, Bone::Hand, Side::Right);
    let middle = sword.iter().map(|&vertex| knight.mesh.positions[vertex]).sum::<Vec3>() / sword.len() as f32;
    let socket = skeleton.push(Joint::new("", Some(hand), middle));
    assert_eq!(range(&bind(&knight.mesh, &skeleton), sword, socket).0, 1.0);
}

#[test]
fn a_beard_over_the_chest_goes_with_the_head() {
    let (mut mesh, skeleton): (Mesh, _) = (ARMS_DOWN.mesh.clone(), ARMS_DOWN.body_skeleton());
    let head = joint(&skeleton, Bone::Head, Side::Centre);
    let level = skeleton.joints[head].position.y;
    let face = mesh.positions.iter().filter(|p| (p.y - level).abs() < 0.01).map(|p| p.z).fold(0.0, f32::max);
    let hang = |p: Vec3| Vec3::new(p.y, level - p.x, face + p.z + p.x * 0.25);
    let beard = add(&mut mesh, moved(rod(0.0, 0.25, 0.025, 12), hang));
    assert_above(range(&bind(&mesh, &skeleton), beard, head).0, 0.9);
}

#[test]
fn eye_joints_move_their_eyeballs_and_nothing_else() {
    let hero = Preset::Hero.generate();
    let skin = bind(&hero.mesh, &hero.skeleton);
    let eyeballs = part(&hero, PartKind::Eye);
    let eyes = Side::BOTH.map(|side| joint(&hero.skeleton, Bone::Eye, side));
    for vertex in 0..skin.vertex_count() {
        let moved_by_eyes = eyes.iter().map(|&eye| weight(&skin, vertex, eye)).fold(0.0, f32::max);
        assert_eq!(moved_by_eyes, f32::from(eyeballs.binary_search(&vertex).is_ok()));
    }
}
