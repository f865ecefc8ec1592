//! What a VRM needs to know about a rig: its humanoid, its T-pose, its size and its springs.

use glam::{Affine3A, Vec3};
use sinew_core::{Bone, Error, Frame, JointKind, Mesh, Progress, Result, Role, Side, Skeleton, Skin};
use sinew_formats::{Avatar, Document, Stance};
use sinew_rig::{Humanoid, implied_frame, is_cloth};

use super::springs;
use crate::skinning::with_roles;

/// A height outside this range is not taken to be in metres, and becomes the usual one.
const LIKELY_HEIGHTS: std::ops::RangeInclusive<f32> = 0.25..=4.0;
const USUAL_HEIGHT: f32 = 1.7;
/// A body that faces further than this from an axis, in degrees, was not meant to face along it.
const MOST_SKEW: f32 = 10.0;

pub(super) fn of(
    document: &Document,
    height: Option<f32>,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<Avatar> {
    let no_rig =
        || Error::InvalidInput("a VRM needs a rigged humanoid, and it has no skeleton: run sinew rig first".into());
    let rig = document.rig.as_ref().ok_or_else(no_rig)?;
    let mut skeleton = with_roles(&rig.skeleton);
    let declared = document.axes.up.zip(document.axes.forward);
    let frame = declared
        .map_or_else(|| facing(&skeleton), |(up, forward)| Frame { up: up.vector(), forward: forward.vector() });
    let mut avatar = Avatar::default();
    if document.has_humanoid() {
        warnings.extend(height.map(|_| "a VRM keeps its size, so the height does nothing".into()));
    } else {
        let (mut stance, own) = stance(&document.mesh, &skeleton, &rig.skin, frame)?;
        if let Some(height) = height.filter(|_| own.is_normal()) {
            stance.metres_per_unit = height / own;
        } else if own.is_normal() && !LIKELY_HEIGHTS.contains(&own) && declared.is_none() {
            warnings.push(format!(
                "it is {own:.3} units tall, so the VRM is scaled to {USUAL_HEIGHT} m: choose with the --height of rig or export"
            ));
            stance.metres_per_unit = USUAL_HEIGHT / own;
        }
        avatar.stance = Some(stance);
        // An artist's hair and cloth have no mark of Sinew's, but their names say that they swing.
        let is_unmarked = skeleton.joints.iter().all(|joint| joint.kind != JointKind::Spring);
        for joint in skeleton.joints.iter_mut().filter(|joint| joint.role.is_some_and(|role| is_cloth(role.bone))) {
            joint.kind = if is_unmarked { JointKind::Spring } else { joint.kind };
        }
    }
    springs::add(&mut avatar, document, (&skeleton, rig), frame, progress)?;
    Ok(avatar)
}

fn facing(skeleton: &Skeleton) -> Frame {
    let frame = implied_frame(skeleton).unwrap_or_default();
    let at = |bone, side| skeleton.find(Role::new(bone, side)).map(|joint| skeleton.joints[joint].position);
    let across = [Bone::UpperArm, Bone::UpperLeg].map(|bone| Some(at(bone, Side::Left)? - at(bone, Side::Right)?));
    match across.into_iter().flatten().sum::<Vec3>().reject_from_normalized(frame.up).try_normalize() {
        Some(left) if left.angle_between(frame.left()) > MOST_SKEW.to_radians() => {
            Frame { forward: left.cross(frame.up), ..frame }
        }
        _ => frame,
    }
}

/// The stance, and the character's height in it.
fn stance(mesh: &Mesh, skeleton: &Skeleton, skin: &Skin, frame: Frame) -> Result<(Stance, f32)> {
    let Humanoid { bones, mut t_pose, .. } = Humanoid::new(skeleton, frame).map_err(|cause| {
        Error::InvalidInput(format!(
            "only a humanoid can be a VRM, and {cause}. Write GLB or FBX, or rig it afresh with --plan biped"
        ))
    })?;
    t_pose.joints.iter_mut().zip(bones).for_each(|(joint, bone)| joint.role = bone.and(joint.role));
    let motions =
        t_pose.joints.iter().zip(&skeleton.joints).map(|(to, from)| to.to_world() * from.to_world().inverse());
    let posed = skin.deform(&mesh.positions, &motions.collect::<Vec<Affine3A>>());
    // A sword or a tail may reach below the soles, and a raised staff above the head.
    let heights = |bone: Bone| {
        let is_carried =
            |joint| t_pose.lineage(joint).any(|at| t_pose.joints[at].role.is_some_and(|role| role.bone == bone));
        let carried: Vec<bool> = (0..t_pose.joints.len()).map(is_carried).collect();
        let vertices = (0..posed.len()).filter(|&vertex| skin.of(vertex).any(|(joint, _)| carried[joint]));
        let mut places: Vec<Vec3> = vertices.map(|vertex| posed[vertex]).collect();
        if places.is_empty() {
            places.extend(t_pose.joints.iter().zip(&carried).filter(|own| *own.1).map(|own| own.0.position));
        }
        places.into_iter().map(|place| place.dot(frame.up))
    };
    let (floor, top) = (heights(Bone::LowerLeg).fold(f32::MAX, f32::min), heights(Bone::Head).fold(f32::MIN, f32::max));
    let hips = t_pose.find(Role::centre(Bone::Hips)).map_or(Vec3::ZERO, |hips| t_pose.joints[hips].position);
    let mut stance = Stance::default();
    (stance.origin, stance.frame) = (hips.reject_from_normalized(frame.up) + frame.up * floor, frame);
    (stance.t_pose, stance.metres_per_unit) = (t_pose, 1.0);
    Ok((stance, (top - floor).abs()))
}
