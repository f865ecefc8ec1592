//! The springs and colliders of a bake, fitted to VRM's simpler simulation.
//!
//! Sinew's own takes the modelled shape to be at rest, whatever gravity and colliders it meets there. A viewer does
//! not, so gravity is weakened and colliders are thinned until a still avatar keeps its shape.

use glam::Vec3;
use sinew_core::{Frame, JointKind, Progress, Result, Skeleton};
use sinew_formats::{Avatar, AvatarCollider, AvatarSpring, Document, SourceRig};
use sinew_geometry::distance_to_segment;
use sinew_runtime::Spring;

use crate::BakeOptions;

/// The most that gravity may bend a whole chain at rest, in radians.
const MOST_SAG: f32 = 0.025;
/// A viewer's air stands still, where Sinew's mostly goes along with the body. So a chain is made stiff enough that
/// walking at this many metres a second bends it by no more than this many radians.
const WALKING_SPEED: f32 = 1.4;
const MOST_TRAIL: f32 = 0.8;
/// A chain passes through a collider that would have to be thinner than this share of itself to clear it.
const THINNEST: f32 = 0.6;

/// Adds the skeleton's springs that the document does not swing already.
pub(super) fn add(
    avatar: &mut Avatar,
    document: &Document,
    (skeleton, rig): (&Skeleton, &SourceRig),
    frame: Frame,
    progress: &Progress,
) -> Result<()> {
    let is_new = |joint: usize| {
        skeleton.joints[joint].kind == JointKind::Spring && rig.springs.iter().all(|own| own.joint != joint)
    };
    if !(0..skeleton.joints.len()).any(is_new) {
        return Ok(());
    }
    let options = BakeOptions { frame: Some(frame), field: None, ..BakeOptions::default() };
    let baked = crate::bake(&document.mesh, skeleton, &rig.skin, &[], &options, progress)?.springs;
    let (rest, unit) = avatar.stance.as_ref().map_or((skeleton, 1.0), |own| (&own.t_pose, own.metres_per_unit));
    let world = |joint: usize, place: Vec3| rest.joints[joint].to_world().transform_point3(place) * unit;
    let springs: Vec<&Spring> = baked.joints.iter().filter(|spring| is_new(spring.joint)).collect();
    let along = |own: &Spring| (rest.joints[own.joint].rotation * own.tail).normalize_or_zero();
    let top = |joint: usize| skeleton.lineage(joint).take_while(|&above| is_new(above)).last();
    let mut links = vec![1; skeleton.joints.len()];
    for spring in &springs {
        let depth = skeleton.lineage(spring.joint).take_while(|&above| is_new(above)).count();
        top(spring.joint).into_iter().for_each(|top| links[top] = links[top].max(depth));
    }
    let fitted =
        |own: &&Spring| settings(own, -along(own).dot(frame.up), top(own.joint).map_or(1, |top| links[top]), unit);
    let mut made: Vec<AvatarSpring> = springs.iter().map(fitted).collect();

    let gap = |spring: &Spring, collider: &sinew_runtime::Collider| {
        let axis = collider.ends.map(|end| world(collider.joint, end));
        distance_to_segment(axis, world(spring.joint, spring.tail)) - spring.settings.radius * unit
    };
    for (bit, collider) in baked.colliders.iter().enumerate() {
        let is_crossed =
            |own: &&&Spring| own.ignored >> bit & 1 == 1 || gap(own, collider) < THINNEST * collider.radius * unit;
        let crossing: Vec<_> = springs.iter().filter(is_crossed).map(|own| top(own.joint)).collect();
        let ignoring = made.iter_mut().filter(|own| crossing.contains(&top(own.joint)));
        ignoring.for_each(|own| own.ignored.push(collider.joint));
    }
    let colliders = baked.colliders.iter().map(|collider| {
        let meeting = springs.iter().zip(&made).filter(|(_, own)| !own.ignored.contains(&collider.joint));
        let mut own = AvatarCollider::default();
        (own.joint, own.ends) = (collider.joint, collider.ends);
        own.radius = meeting.map(|(spring, _)| gap(spring, collider)).fold(collider.radius * unit, f32::min);
        own
    });
    avatar.colliders = colliders.collect();
    avatar.springs = made;
    Ok(())
}

/// `hanging` is the cosine of the angle between the bone and straight down. The bends of a chain's `links` add up.
fn settings(spring: &Spring, hanging: f32, links: usize, metres_per_unit: f32) -> AvatarSpring {
    let vrm = spring.settings.to_vrm(spring.tail.length(), metres_per_unit);
    // The whole pull along the bone sets how fast it swings, and is kept when stiffness takes over from gravity.
    let least = vrm.drag_force * WALKING_SPEED * links as f32 / MOST_TRAIL;
    let pull = (vrm.stiffness + vrm.gravity_power * hanging).max(least);
    let across = (1.0 - hanging * hanging).max(f32::EPSILON).sqrt();
    let mut own = AvatarSpring::default();
    (own.joint, own.tail, own.drag_force, own.hit_radius) = (spring.joint, spring.tail, vrm.drag_force, vrm.hit_radius);
    own.gravity_power = vrm.gravity_power.min(MOST_SAG / links as f32 * pull / across).min(pull / 2.0);
    own.stiffness = pull - own.gravity_power * hanging;
    own
}
