//! Whole jobs on the generator's characters: a test for each thing that users ask of a rigger.

mod edits;
mod files;
mod following;
mod frames;
mod gaits;
mod kept;
mod learned;
mod levels;
mod networks;
mod real;
mod retargeting;
mod rigs;
mod robustness;
mod stored;
#[path = "../../../../tests/tiny_models.rs"]
mod tiny_models;

use std::sync::{LazyLock, OnceLock};

use sinew::{glam::Vec3, *};
use sinew_generator::{Character, PartKind, Preset};

fn character(preset: Preset) -> &'static Character {
    static ALL: LazyLock<Vec<OnceLock<Character>>> =
        LazyLock::new(|| Preset::ALL.iter().map(|_| OnceLock::new()).collect());
    ALL[preset as usize].get_or_init(|| preset.generate())
}

fn options(change: impl FnOnce(&mut RigOptions)) -> RigOptions {
    let mut options = RigOptions::default();
    change(&mut options);
    options
}

fn rigged(mesh: &Mesh, change: impl FnOnce(&mut RigOptions)) -> Rig {
    let rig = rig(mesh, &options(change), &Progress::default()).unwrap();
    assert_sound(mesh, &rig);
    rig
}

/// The plain human with the default options, which many tests compare with.
fn human() -> &'static Rig {
    static RIG: LazyLock<Rig> = LazyLock::new(|| rigged(&character(Preset::Human).mesh, |_| ()));
    &RIG
}

/// One tree with unique names, and weights that sum to one on joints that deform.
fn assert_sound(mesh: &Mesh, Rig { skeleton, skin, report, .. }: &Rig) {
    skeleton.validate().unwrap();
    assert_eq!(skeleton.joints.iter().filter(|joint| joint.parent.is_none()).count(), 1);
    let names: std::collections::HashSet<&str> = skeleton.joints.iter().map(|joint| joint.name.as_str()).collect();
    assert_eq!((names.len(), report.joints.len()), (skeleton.joints.len(), skeleton.joints.len()));
    assert_eq!(skin.vertex_count(), mesh.positions.len());
    for vertex in 0..mesh.positions.len() {
        assert!((skin.of(vertex).map(|(_, weight)| weight).sum::<f32>() - 1.0).abs() < 1e-4, "vertex {vertex}");
        assert!(skin.of(vertex).all(|(joint, _)| skeleton.joints[joint].deforms), "vertex {vertex}");
    }
}

fn index_of(skeleton: &Skeleton, joint: &str) -> usize {
    JointRef::from(joint).find(skeleton).unwrap_or_else(|| panic!("there is no {joint}"))
}

fn position_of(skeleton: &Skeleton, joint: &str) -> Vec3 {
    skeleton.joints[index_of(skeleton, joint)].position
}

fn weight_on(skin: &Skin, vertex: usize, wanted: impl Fn(usize) -> bool) -> f32 {
    skin.of(vertex).filter(|&(joint, _)| wanted(joint)).map(|(_, weight)| weight).sum()
}

fn has_bone(joint: &Joint, bone: Bone) -> bool {
    joint.role.is_some_and(|role| role.bone == bone)
}

fn nearest_vertex(mesh: &Mesh, point: Vec3) -> usize {
    let distance = |vertex: usize| mesh.positions[vertex].distance(point);
    (0..mesh.positions.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap()
}

fn moved(mesh: &Mesh, place: impl Fn(Vec3) -> Vec3) -> Mesh {
    Mesh { positions: mesh.positions.iter().map(|&position| place(position)).collect(), ..mesh.clone() }
}

fn actor<'a>(preset: Preset, rig: &'a Rig) -> Actor<'a> {
    Actor::new(&character(preset).mesh, &rig.skeleton, &rig.skin)
}

/// The geometric method is the quicker, and clips do not depend on the method.
fn quickly_rigged(preset: Preset) -> &'static Rig {
    static ALL: LazyLock<Vec<OnceLock<Rig>>> = LazyLock::new(|| Preset::ALL.iter().map(|_| OnceLock::new()).collect());
    ALL[preset as usize].get_or_init(|| rigged(&character(preset).mesh, |options| options.method = Method::Geometric))
}

fn gaits_of(preset: Preset, root_motion: bool) -> Vec<Motion> {
    let mut options = GaitOptions::default();
    options.root_motion = root_motion;
    animate(&actor(preset, quickly_rigged(preset)), &options, &Progress::default()).unwrap().motions
}

/// Each joint's place in each frame.
fn places(skeleton: &Skeleton, clip: &Clip) -> Vec<Vec<Vec3>> {
    clip.poses.iter().map(|pose| skeleton.world(pose).iter().map(|own| own.translation.into()).collect()).collect()
}
