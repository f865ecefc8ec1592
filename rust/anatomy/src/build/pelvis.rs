//! The hip joints of an upright figure.

use glam::Vec3;

use super::{Subject, leg::shaft};
use crate::{
    curve::Curve,
    layout::Pair,
    limb::Limb,
    measure::{least, lerp, peak, ramp},
};

/// A hip lies this many thigh radii above the crotch.
const HIP_RISE: f32 = 0.85;
/// Hips are at least this share of the shoulders' width apart.
const NARROWEST: f32 = 0.3;

/// The left and the right hip.
pub(super) fn hips(subject: &Subject, legs: &Pair, shoulders: Option<[Vec3; 2]>) -> [Vec3; 2] {
    let chest = shoulders.map(|[left, right]| left.midpoint(right));
    let [left, right] = [0, 1].map(|side| hip(subject, &legs.limbs[side], chest));
    let middle = left.midpoint(right);
    // A pelvis is square to the trunk, though one leg may come free higher than the other.
    let up = chest.map_or(Vec3::Y, |chest| (chest - middle).normalize_or(Vec3::Y));
    let mut half = (left - middle).reject_from(up);
    // Legs that cross show nothing of the pelvis's width.
    if let Some(span) = shoulders.map(|[left, right]| ((left - right) * 0.5).reject_from(up)) {
        let is_too_narrow = half.dot(span) < NARROWEST * span.length_squared() && half.length() < 1.2 * legs.radius();
        half = if is_too_narrow && !subject.mirrored { span * 1.5 * NARROWEST } else { half };
    }
    [middle + half, middle - half]
}

/// One hip, taken alone.
fn hip(subject: &Subject, limb: &Limb, chest: Option<Vec3>) -> Vec3 {
    let body = subject.body;
    let radius = limb.radius_between(0.1, 0.35);
    let shaft = below_crotch(subject, &shaft(limb), radius);
    let settled = (0.7 * radius).min(0.15 * shaft.length());
    let along = (shaft.at(settled) - shaft.share(0.42)).normalize_or(Vec3::Y);
    // Near the crotch a leg's line leans in towards its twin, so its sideways course is taken from lower down.
    let course = (shaft.share(0.3) - shaft.share(0.7)).normalize_or(Vec3::Y);
    let along = along.with_x(course.x).normalize_or(Vec3::Y);
    let crotch = shaft.at(settled) + along * settled;
    let crotch = crotch.with_x(lerp(crotch.x, shaft.share(0.3).x + course.x * 0.3 * shaft.length(), 0.7));
    let trunk = chest.map_or(Vec3::Y, |chest| (chest - crotch).normalize_or(Vec3::Y));
    let up = (along + trunk.with_x(0.3 * trunk.x) * 0.6 + Vec3::Y * 0.4).normalize_or(Vec3::Y);
    let room =
        chest.map_or(f32::MAX, |chest| 0.5 * (chest.y - crotch.y).max(0.0)).min(0.8 * body.volume.run(crotch, up));
    let seen = crotch + up * (HIP_RISE * radius).min(room);
    let Some(chest) = chest else { return seen };
    let hidden = (least_hip_level(subject, chest, radius) - seen.y).max(0.0);
    let middle = subject.legs().next().map_or(crotch, Pair::base);
    seen + (chest - middle) * (hidden / (chest.y - middle.y).max(body.cell())).min(0.7)
}

/// Skirts, coats and thighs that touch hide the crotch. Then the figure's build tells how long its legs must be.
fn least_hip_level(subject: &Subject, chest: Vec3, radius: f32) -> f32 {
    let (body, floor) = (subject.body, subject.body.bounds.min.y);
    let (Some(arms), Some(legs)) = (subject.arms(), subject.legs().next()) else { return floor };
    let (tall, head) = (chest.y - floor, body.bounds.max.y - chest.y);
    // A skirt is widest at its hem and narrows to the waist. A belly swells above the crotch.
    let girth =
        |share: f32| body.section_of(&subject.layout.trunk, legs.base().lerp(chest, share), Vec3::Y, 0.4).radius();
    let hem = peak([0.05, 0.12, 0.2].map(girth));
    let waist = least([0.25, 0.35, 0.45, 0.55, 0.65, 0.75], |&share| girth(share)).unwrap_or(0.5);
    let skirted = ramp(hem / radius, 1.8, 2.2) * ramp(hem / girth(waist), 1.1, 1.3);
    let close = ramp(legs.width() / radius, 7.5, 5.5);
    // The larger the head, the shorter the legs.
    let grown = ramp(head / tall, lerp(0.55, 0.95, skirted), 0.33) * ramp(arms.slenderness(), 2.0, 3.5);
    let by_build = lerp(0.4, 0.62, grown) * tall * close.max(skirted);
    let by_waist = (legs.base().lerp(chest, waist).y - floor - 0.15 * tall).min(0.66 * tall) * skirted * grown.sqrt();
    floor + by_build.max(by_waist)
}

/// A leg from where air first parts it from its twin.
fn below_crotch(subject: &Subject, shaft: &Curve, radius: f32) -> Curve {
    let middle = subject.legs().next().map_or(0.0, |legs| legs.base().x);
    let is_parted = |&arc: &f32| {
        let point = shaft.at(arc);
        subject.body.volume.run(point, Vec3::X * (middle - point.x).signum()) < (middle - point.x).abs() + 0.3 * radius
    };
    // In a narrow trunk the two routes can part early, with the trunk's core still between them.
    let is_below_core =
        |&arc: &f32| subject.body.depth(shaft.at(arc).with_x(middle)) < subject.body.depth(shaft.at(arc));
    let core = (0..=20).map(|step| step as f32 * 0.02 * shaft.length()).find(is_below_core).unwrap_or(0.0);
    let shaft = &shaft.between(core, shaft.length());
    let steps = (0..8).map(|step| (step as f32 * 0.2 * radius).min(0.35 * shaft.length()));
    shaft.between(
        steps.into_iter().find(is_parted).unwrap_or(0.0).min(0.15 * shaft.length().max(4.0 * radius)),
        shaft.length(),
    )
}
