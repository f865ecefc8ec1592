//! Arms: shoulder, elbow and wrist.

use glam::Vec3;
use sinew_core::{Bone, JointKind, Role, Side};

use super::{draft::Draft, hand::Hand};
use crate::{
    body::Body,
    curve::Curve,
    limb::Limb,
    measure::{least, lerp, peak, ramp},
};

/// The elbow's share of the way from shoulder to wrist.
const ELBOW_SHARE: f32 = 0.52;

/// The shoulder joint: back along the upper arm from the armpit, and further the lower the arm hangs.
pub(super) fn shoulder(body: &Body, limb: &Limb) -> Vec3 {
    let radius = limb.radius_between(0.05, 0.3);
    let settled = limb.line.at(radius.min(0.15 * limb.length()));
    let along = (limb.line.share(0.42) - settled).normalize_or(Vec3::X);
    let armpit = settled - along * radius.min(0.15 * limb.length());
    let hanging = ramp(-along.y, 0.05, 0.9);
    let inward = Vec3::X * -armpit.x.signum();
    let back = (-along + inward * 0.25 * hanging).normalize_or(inward);
    let room = body.volume.run(armpit, back) - 0.9 * radius;
    let wanted = radius * lerp(0.35, 2.6, hanging);
    armpit + back * wanted.min(room.max(0.3 * radius))
}

/// Where along an arm it is narrowest before the hand, near where a wrist is expected.
fn wrist_arc(limb: &Limb, arm: &Curve) -> f32 {
    let (length, buried) = (arm.length(), arm.length() - limb.length());
    // A stubby arm is more hand than a slender one.
    let expected = lerp(0.66, 0.745, ramp(length / limb.radius, 6.0, 14.0));
    let width = |index: usize| 0.5 * (limb.sections[index].radius() + limb.sections[index].major);
    let cost = |&index: &usize| {
        let share = (buried + limb.line.arc(index)) / length;
        let hand = peak((index..limb.sections.len()).map(width));
        width(index) / hand.max(limb.radius) * 0.6
            + 0.4 * width(index) / limb.radius
            + ((share - expected) / 0.17).powi(2)
    };
    buried + limb.line.arc(least(0..limb.sections.len(), cost).unwrap_or(0))
}

pub(super) fn add(draft: &mut Draft, parent: usize, limb: &Limb, side: Side, collar: Option<Vec3>, shoulder: Vec3) {
    let role = |bone: Bone| Role::new(bone, side);
    let arm = limb.line.from(shoulder);
    let pinned = draft.pin(role(Bone::Hand));
    let wrist = pinned.unwrap_or_else(|| arm.at(wrist_arc(limb, &arm)));
    let hand = Hand::new(draft.subject, limb, &arm, wrist);
    let reach = arm.between(0.0, arm.project(wrist));
    let elbow = reach.at(reach.corners(&[ELBOW_SHARE], 0.15)[0]);
    // An elbow a little behind the straight line tells IK solvers which way it bends.
    let behind = (shoulder.lerp(wrist, ELBOW_SHARE) - elbow).z;
    let elbow = elbow - Vec3::Z * (0.012 * reach.length() - behind).clamp(0.0, 0.4 * limb.radius);

    let roles = [Bone::Shoulder, Bone::UpperArm, Bone::LowerArm, Bone::Hand].map(role);
    let points: Vec<Vec3> = collar.into_iter().chain([shoulder, elbow, wrist, hand.knuckles]).collect();
    let joint = draft.limb(Some(parent), &roles[usize::from(collar.is_none())..], &points, JointKind::Body);
    for (bone, points) in &hand.digits {
        draft.chain(joint, role(*bone), points, JointKind::Body);
    }
}
