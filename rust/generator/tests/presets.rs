//! What other tests rely on in generated characters.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use sinew_core::{Bone, Mesh, Side};
use sinew_generator::{Detail, Fingers, Humanoid, PartKind, Preset};
use sinew_geometry::Surface;

/// The winding number of a mesh's triangles around a point.
fn winding(mesh: &Mesh, point: Vec3) -> f32 {
    let angle = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| (mesh.positions[vertex as usize] - point).normalize());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    mesh.triangles.iter().map(angle).sum::<f32>() / std::f32::consts::TAU
}

fn is_closed(triangles: &[[u32; 3]]) -> bool {
    let mut balance: HashMap<(u32, u32), i32> = HashMap::new();
    for (from, to) in triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *balance.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
    }
    balance.values().all(|&count| count == 0)
}

#[test]
fn every_preset_is_a_closed_body_around_its_joints() {
    for &preset in Preset::ALL {
        let character = preset.generate();
        let (mesh, skeleton) = (&character.mesh, character.body_skeleton());
        mesh.validate().unwrap();
        skeleton.validate().unwrap();
        assert_eq!(preset.name().parse::<Preset>().unwrap(), preset);
        assert_eq!([character.colours.len(), character.kinds.len()], [mesh.parts.len(); 2]);
        let roles: HashSet<_> = character.skeleton.joints.iter().map(|joint| joint.role.unwrap()).collect();
        assert_eq!(roles.len(), character.skeleton.joints.len(), "{preset} repeats a role");
        assert!(
            preset == Preset::Figurine
                || is_closed(
                    &mesh.triangles[mesh.parts.iter().find(|part| part.name == "body").unwrap().triangles.clone()]
                ),
            "{preset}"
        );
        for joint in &skeleton.joints {
            assert!(winding(mesh, joint.position) > 0.5, "{preset}: {} is outside", joint.name);
        }
    }
}

#[test]
fn bare_and_fused_figures_are_one_shell() {
    for preset in [Preset::Human, Preset::HumanArmsDown, Preset::Demon, Preset::Figurine, Preset::Spider] {
        let surface = Surface::new(&preset.generate().mesh);
        assert_eq!(surface.shells.len(), 1, "{preset}");
    }
    assert!(Preset::Figurine.generate().vertices_of(PartKind::Skirt).len() > 1000);
}

#[test]
fn hands_have_the_fingers_asked_for_with_air_between() {
    for count in 0..=5 {
        let character = Humanoid { fingers: Fingers::Count(count), ..Humanoid::default() }.generate();
        let digits = [Bone::Thumb, Bone::Index, Bone::Middle, Bone::Ring, Bone::Little];
        let is_last = |role: sinew_core::Role| digits.contains(&role.bone) && role.side == Side::Left && role.link == 2;
        let tips: Vec<_> = character.skeleton.joints.iter().filter(|joint| is_last(joint.role.unwrap())).collect();
        assert_eq!(tips.len(), usize::from(count));
        for pair in tips.windows(2) {
            assert!(winding(&character.mesh, pair[0].position.midpoint(pair[1].position)) < 0.5);
        }
    }
}

#[test]
fn detail_reaches_the_size_asked_for() {
    for wanted in [40_000, 200_000] {
        let made = Preset::Human.design().generate(Detail::Triangles(wanted)).mesh.triangles.len();
        assert!(made.abs_diff(wanted) < wanted / 20, "{made} triangles for {wanted}");
    }
}

#[test]
fn thinning_keeps_a_solid_closed_and_light() {
    let thinned = Preset::Snake.design().generate(Detail::Game);
    assert!(is_closed(&thinned.mesh.triangles));
    assert!(thinned.mesh.triangles.len() < 10_000);
    assert!(thinned.skeleton.joints.iter().all(|joint| winding(&thinned.mesh, joint.position) > 0.5));
}

#[test]
fn the_thread_count_changes_nothing() {
    let on_one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(on_one_thread.install(|| Preset::Hero.generate()).mesh, Preset::Hero.generate().mesh);
}

#[test]
fn shells_face_outwards() {
    let surface = Surface::new(&Preset::Hero.generate().mesh);
    for (index, shell) in surface.shells.iter().enumerate() {
        let volume = |&triangle: &u32| {
            let [a, b, c] = surface.corners(triangle as usize).map(|corner| corner - shell.bounds.centre());
            a.dot(b.cross(c))
        };
        // The glints on the eyes are too flat to enclose anything.
        assert!(shell.triangles.iter().map(volume).sum::<f32>() > -1e-8, "shell {index} at {}", shell.bounds.centre());
    }
}
