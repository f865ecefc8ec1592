//! Arms: shoulder, elbow and wrist.

use glam::Vec3;
use sinew_core::{Bone, JointKind, Role, Side};

use super::{Subject, draft::Draft, hand::Hand};
use crate::{
    body::Body,
    curve::Curve,
    limb::Limb,
    measure::{least, lerp, median, peak, ramp},
};

/// The elbow's share of the way from shoulder to wrist.
const ELBOW_SHARE: f32 = 0.545;
/// A hand is this many times as long as the free part of a finger.
const HAND_FINGERS: f32 = 2.3;
/// An arm is up to this share of the height of a figure.
const ARM_HEIGHTS: f32 = 0.42;
/// How far a wrist may be from where it is expected, as a share of the arm, to cost as much as twice the width.
const WRIST_LEEWAY: f32 = 0.2;
/// Under a free arm, the solid ends within this many of its radii.
const ARMPIT_RADII: f32 = 1.7;

/// The shoulder joint: above the armpit, and an arm's radius below the top of the shoulder.
pub(super) fn shoulder(body: &Body, limb: &Limb, up: Vec3) -> Vec3 {
    let line = &limb.line;
    let outward =
        (Vec3::X * (limb.line.share(0.3) - limb.stem.start()).x.signum()).reject_from(up).normalize_or(Vec3::X);
    let radius = limb.radius_between(0.2, 0.45);
    let along = (line.share(0.5) - line.share(0.15)).normalize_or(outward);
    // The armpit is where the solid first ends just under the arm. Pads on top do not move it.
    let under = (-outward - up).reject_from(along).normalize_or(-up);
    let is_clear = |&arc: &f32| body.volume.run(line.at(arc), under) < ARMPIT_RADII * radius + body.cell();
    let pit = (0..20).map(|step| step as f32 * 0.015 * line.length()).find(is_clear).unwrap_or(0.0).min(3.0 * radius);
    let settled = pit + radius.min(0.15 * line.length());
    let along = (line.at(pit + 0.42 * (line.length() - pit)) - line.at(settled)).normalize_or(along);
    let beside_pit = line.at(settled) - along * (settled - pit);
    let hanging = (-along.dot(up)).max(0.0);
    let inset = radius * lerp(0.3, 0.5, hanging) / along.dot(outward).max(0.6);
    let start = beside_pit - along * (inset + radius * hanging * (1.0 - hanging)) - outward * (0.35 * radius * hanging);
    // An arm that rests on the ribs comes free far below its shoulder, so the flank is climbed until it turns in.
    let hidden = (ARM_HEIGHTS * body.bounds.extent().y - line.length()) * ramp(hanging, 0.7, 0.9);
    let mut point = start;
    for _ in 0..((2.6 * radius * hanging).max(hidden) / body.cell()) as usize {
        let cramped = (0.9 * radius - body.volume.run(point, outward)).clamp(0.0, 0.6 * body.cell());
        if body.volume.run(point, up) < 1.15 * radius + 0.5 * body.cell() {
            break;
        }
        point += up * body.cell() - outward * cramped;
    }
    point
}

/// For each point of an arm's line, how far its cells spread from there. Unlike a cut, this takes in spread fingers.
fn widths(body: &Body, limb: &Limb) -> Vec<f32> {
    let line = limb.line.smoothed(8);
    let mut sums = vec![(0.0, 0.0); line.points.len()];
    for cell in body.cells_of(&limb.nodes) {
        let index = least(0..sums.len(), |&index| line.points[index].distance_squared(cell)).unwrap_or(0);
        sums[index] = (sums[index].0 + line.points[index].distance_squared(cell), sums[index].1 + 1.0);
    }
    let around = |index: usize| {
        let near = &sums[index.saturating_sub(1)..(index + 2).min(sums.len())];
        let (squares, count) = near.iter().fold(sums[index], |(a, b), (squares, count)| (a + squares, b + count));
        (squares / f32::max(count, 1.0)).sqrt().max(0.5 * body.cell())
    };
    (0..sums.len()).map(around).collect()
}

/// Where the arm is narrowest before the hand, near where a wrist is expected.
fn wrist(subject: &Subject, limb: &Limb, arm: &Curve) -> Vec3 {
    let length = arm.length();
    // A stubby arm is more hand than a slender one, and a cartoon's long fingers tell of a long hand.
    let scout = Hand::new(subject, limb, arm, arm.share(0.56));
    let expected =
        lerp(0.68, 0.74, ramp(length / limb.radius, 6.0, 14.0)).min(1.0 - HAND_FINGERS * scout.finger_length / length);
    let last = if scout.finger_length > 0.0 { arm.project(scout.knuckles) / length - 0.04 } else { 0.88 };
    let widths = widths(subject.body, limb);
    let typical = median(widths.iter().copied());
    let cost = |&index: &usize| {
        let share = 1.0 - (limb.length() - limb.line.arc(index)) / length;
        let narrowness =
            0.6 * widths[index] / peak(widths[index..].iter().copied()).max(typical) + 0.4 * widths[index] / typical;
        narrowness + ((share - expected.max(0.55)) / WRIST_LEEWAY).powi(2) + f32::from(share > last.max(0.55))
    };
    limb.line.points[least(0..widths.len(), cost).unwrap_or(0)]
}

/// A palm can be narrowest just past a thumb that points sideways, so a hand with digits to spare is tried from further up.
fn wrist_and_hand(subject: &Subject, limb: &Limb, arm: &Curve) -> (Vec3, Hand) {
    let wrist = wrist(subject, limb, arm);
    let hand = Hand::new(subject, limb, arm, wrist);
    if (3..5).contains(&hand.digits.len()) && arm.project(wrist) > 0.66 * arm.length() {
        let higher = arm.at(arm.length() - 1.35 * (arm.length() - arm.project(wrist)));
        let larger = Hand::new(subject, limb, arm, higher);
        if larger.digits.len() == hand.digits.len() + 1 {
            return (higher, larger);
        }
    }
    (wrist, hand)
}

pub(super) fn add(draft: &mut Draft, parent: usize, limb: &Limb, side: Side, collar: Option<Vec3>, shoulder: Vec3) {
    let role = |bone: Bone| Role::new(bone, side);
    let arm = limb.line.between(limb.line.project(shoulder), limb.length()).from(shoulder);
    let (wrist, hand) = match draft.pin(role(Bone::Hand)) {
        Some(wrist) => (wrist, Hand::new(draft.subject, limb, &arm, wrist)),
        None => wrist_and_hand(draft.subject, limb, &arm),
    };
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
