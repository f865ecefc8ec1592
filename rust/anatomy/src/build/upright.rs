//! The trunk of a figure that stands on end: hips over the legs, a neck where it narrows, and the limbs on it.

use glam::Vec3;
use sinew_core::{BodyPlan, Bone, JointKind, Role, Side};

use super::{
    Subject, appendage, arm,
    draft::{Draft, FLIP},
    leg, neck, pelvis,
};
use crate::measure::lerp;

/// Where spine, chest and upper chest lie between hips and neck.
const SPINE_SHARES: [f32; 3] = [0.2, 0.43, 0.68];

pub(super) fn build(draft: &mut Draft) {
    let subject = draft.subject;
    let body = subject.body;
    let shoulders = subject.arms().map(|arms| {
        let rise = subject.legs().next().map_or(Vec3::Y, |legs| (arms.base() - legs.base()).normalize_or(Vec3::Y));
        let up = (rise + Vec3::Y * 0.5).normalize_or(Vec3::Y);
        draft.landmarks(arms, Bone::UpperArm, |limb| arm::shoulder(body, limb, up))
    });
    let chest = shoulders.map(|[left, right]| left.midpoint(right));
    let legs = subject.legs().next();
    let thighs = legs.map(|legs| {
        let [left, right] = pelvis::hips(subject, legs, shoulders);
        let [left, right] = if draft.is_mirrored(legs) { [left, left * FLIP] } else { [left, right] };
        [(Side::Left, left), (Side::Right, right)]
            .map(|(side, hip)| draft.pin(Role::new(Bone::UpperLeg, side)).unwrap_or(hip))
    });
    let top = body.bounds.max.y;
    let pelvis = match (thighs, chest) {
        (Some([left, right]), _) => left.midpoint(right),
        (None, Some(chest)) => body.sunk(chest.with_y(lerp(body.bounds.min.y, chest.y, 0.56)), 0.3 * body.girth),
        (None, None) => body.sunk(body.middle.with_y(lerp(body.bounds.min.y, top, 0.35)), 0.3 * body.girth),
    };
    let chest = chest.unwrap_or_else(|| body.sunk(body.middle.with_y(lerp(pelvis.y, top, 0.5)), 0.3 * body.girth));
    let up = ((chest - pelvis).normalize_or(Vec3::Y) + Vec3::Y * if subject.mirrored { 1.0 } else { 0.1 })
        .normalize_or(Vec3::Y);
    let [neck, head, crown] = neck::find(subject, chest, up);
    let neck = draft.pin(Role::centre(Bone::Neck)).unwrap_or(neck);
    let hips = draft.pin(Role::centre(Bone::Hips)).unwrap_or_else(|| in_the_back(subject, pelvis.lerp(neck, 0.07)));

    let mut roles = vec![Role::centre(Bone::Hips)];
    roles.extend(super::draft::links(Role::centre(Bone::Spine), SPINE_SHARES.len()));
    roles.extend([Bone::Neck, Bone::Head].map(Role::centre));
    let mut points = vec![hips];
    points.extend(SPINE_SHARES.map(|share| in_the_back(subject, hips.lerp(neck, share))));
    points.extend([neck, head, crown]);
    draft.limb(None, &roles, &points, JointKind::Body);

    if let Some((arms, shoulders)) = subject.arms().zip(shoulders) {
        draft.on_both_sides(arms, |draft, limb, side| {
            let shoulder = draft.own(shoulders, side);
            let collar = draft.position(SPINE_SHARES.len()).lerp(draft.position(SPINE_SHARES.len() + 1), 0.55);
            let collar = collar.lerp(draft.own([chest; 2], side), 0.5).lerp(shoulder, 0.3);
            arm::add(draft, SPINE_SHARES.len(), limb, side, Some(collar), shoulder);
        });
    }
    match legs.zip(thighs) {
        Some((legs, thighs)) => {
            draft
                .on_both_sides(legs, |draft, limb, side| leg::add_biped(draft, 0, limb, side, draft.own(thighs, side)));
        }
        None if subject.reading.plan == BodyPlan::Biped => leg::add_hidden(draft, pelvis),
        None => appendage::add_hanging_tail(draft, hips),
    }
}

/// Moves a point towards the middle of the trunk, front to back, but not into a belly, a tail or a pack.
fn in_the_back(subject: &Subject, point: Vec3) -> Vec3 {
    let body = subject.body;
    if !body.contains(point) {
        return point;
    }
    point + ((body.centred(point, Vec3::Z) - point) * 0.5).clamp_length_max(0.35 * body.depth(point))
}
