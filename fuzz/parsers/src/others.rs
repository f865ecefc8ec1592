//! The readers of everything but models. What one accepts is then put to use.

use std::sync::Arc;

use glam::{Mat3A, Quat, Vec3};
use sinew_checkpoint::Checkpoint;
use sinew_core::{Bone, Frame, Joint, Mesh, Role, Side, Skeleton};
use sinew_face::FaceEdits;
use sinew_formats::{Capture, Sampling, VrmMeta, read_clips};
use sinew_geometry::Surface;
use sinew_motion::follow::Camera;
use sinew_rig::{Draft, Edits};
use sinew_runtime::{Baked, Character, Instance, Step};

use crate::{accepted, models::zipped, saved};

pub fn bvh(bytes: &[u8]) {
    let Some((mut skeleton, clips, _)) = accepted(read_clips(saved("a.bvh", bytes), Sampling::Dense)) else { return };
    skeleton.validate().unwrap();
    clips[0].validate(skeleton.joints.len()).unwrap();
    sinew_rig::recognise_roles(&mut skeleton);
    sinew_rig::implied_frame(&skeleton);
}

pub fn capture(bytes: &[u8]) {
    let Some(take) = accepted(Capture::from_csv(bytes)) else { return };
    assert!(take.times.is_sorted_by(|a, b| a < b) && take.weights.len() == take.times.len());
    assert!(take.sample(take.duration() / 2.0).iter().all(|weight| (-1e-6..1.000_001).contains(weight)));
}

pub fn camera(bytes: &[u8]) {
    if let Ok(camera) = serde_json::from_slice::<Camera>(bytes) {
        camera.validate().unwrap();
        serde_json::to_string(&camera).unwrap();
    }
}

pub fn metadata(bytes: &[u8]) {
    accepted(VrmMeta::from_json(&String::from_utf8_lossy(bytes)));
}

pub fn edits(bytes: &[u8]) {
    let Some(edits) = accepted(Edits::from_json(&String::from_utf8_lossy(bytes))) else { return };
    accepted(Edits::from_json(&edits.to_json()));
    edits.face.iter().for_each(|face| _ = accepted(FaceEdits::from_value(face)));
    let corners = vec![Vec3::ZERO, Vec3::X, Vec3::Y * 2.0, Vec3::Z];
    let mut mesh = Mesh::new(corners, vec![[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]);
    (mesh.parts[0].name, mesh.parts[0].material) = ("Sword".into(), "Feather".into());
    let (surface, mut skeleton) = (Surface::new(&mesh), Skeleton::default());
    let mut chain = |mut parent: Option<usize>, bones: &[Bone], side: Side, step: Vec3| {
        for &bone in bones {
            let at = parent.map_or(Vec3::Y, |parent| skeleton.joints[parent].position + step);
            parent = Some(skeleton.push(Joint::with_role(Role::new(bone, side), parent, at, at + step)));
        }
    };
    chain(None, &[Bone::Hips, Bone::Spine, Bone::Neck, Bone::Head], Side::Centre, 0.2 * Vec3::Y);
    chain(Some(0), &[Bone::Tail], Side::Centre, -0.2 * Vec3::Z);
    for side in Side::BOTH {
        chain(Some(1), &[Bone::UpperArm, Bone::LowerArm, Bone::Hand], side, 0.2 * side.sign() * Vec3::X);
        chain(Some(3), &[Bone::Ear], side, 0.1 * side.sign() * Vec3::X);
    }
    let mut draft = Draft::new(skeleton.clone(), Frame::CANONICAL, surface.bounds, false);
    let edits = accepted(edits.resolved(&draft, &skeleton)).unwrap_or(edits);
    edits.swinging_points(&mesh, &surface);
    accepted(draft.edit(&edits, &mesh, &surface));
    accepted(edits.bind_regions((&mesh, &surface), &mut draft.skeleton, None, &mut draft.warnings));
}

/// A bare pickle is put in a container, whose sizes and checksum would otherwise stop most changes to it.
pub fn checkpoint(bytes: &[u8]) {
    let storage = [0x3c; 96];
    let entries = [("a/data.pkl", bytes), ("a/data/0", &storage), ("a/data/1", &storage)];
    let container = bytes.starts_with(b"\x80").then(|| zipped(entries)).flatten();
    let Some(file) = accepted(Checkpoint::open(&saved("a.pt", container.as_deref().unwrap_or(bytes)))) else { return };
    for name in file.names() {
        let shape = file.shape(name).unwrap();
        // Callers ask only for the shapes of their own networks.
        let count = shape.iter().fold(1_usize, |count, &size| count.saturating_mul(size));
        if let Some(values) = (count < 1 << 16).then(|| accepted(file.read(name, shape))).flatten() {
            assert!(values.len() == count && values.iter().all(|value| value.is_finite()));
        }
    }
}

/// The blob is given the right hash first.
pub fn blob(bytes: &[u8]) {
    let mut bytes = bytes.to_vec();
    if let Some((header, body)) = bytes.split_at_mut_checked(12) {
        let hash = body.iter().fold(0x811c_9dc5_u32, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        header[8..].copy_from_slice(&hash.to_le_bytes());
    }
    let Some(baked) = accepted(Baked::from_bytes(&bytes)) else { return };
    accepted(baked.adapted(Mat3A::from_diagonal(Vec3::new(-100.0, 100.0, 100.0)), None));
    let rest = baked.rig.rest_pose();
    let mut instance = Instance::new(Arc::new(Character::new(baked).unwrap()));
    for angle in [0.0, 0.7, -1.2] {
        let mut pose = rest.clone();
        pose.iter_mut().for_each(|local| local.rotation *= Quat::from_rotation_z(angle));
        instance.step(&mut pose, &Step::new(0.02));
        assert!(pose.iter().all(|local| local.rotation.is_finite()));
    }
}
