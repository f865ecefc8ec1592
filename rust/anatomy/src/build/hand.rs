//! Names the digits of a hand and places their joints.

use glam::Vec3;
use sinew_core::Bone;
use sinew_geometry::centroid;

use super::{
    Subject,
    fingers::{self, Finger},
};
use crate::{
    curve::Curve,
    limb::Limb,
    measure::{median, most, peak},
};

/// Where a finger's three joints lie between its knuckle and its tip.
const PHALANX_SHARES: [f32; 4] = [0.0, 0.42, 0.72, 1.0];
/// A knuckle lies this many finger radii behind the web.
const KNUCKLE_RADII: f32 = 2.0;

pub(super) struct Hand {
    /// Where the hand's own bone ends.
    pub knuckles: Vec3,
    /// The typical length of a finger, past its web.
    pub finger_length: f32,
    /// Each digit's joints and tip.
    pub digits: Vec<(Bone, Vec<Vec3>)>,
}

impl Hand {
    pub fn new(subject: &Subject, limb: &Limb, arm: &Curve, wrist: Vec3) -> Self {
        let body = subject.body;
        let start = arm.project(wrist);
        let palm = arm.between(start, arm.length());
        let (length, along) = (palm.length().max(2.0 * body.cell()), arm.tangent(start, 0.5 * palm.length()));
        let is_hand = |point: Vec3| {
            let owner = body.volume.grid.index_of(point).and_then(|cell| body.owner(cell));
            (point - wrist).dot(along) > -0.1 * length && owner.is_none_or(|owner| limb.nodes[owner])
        };
        let found = fingers::find(subject.points, subject.triangles, wrist, length, is_hand, subject.progress);
        let mut found = found.unwrap_or_default();
        // What lies far from the palm, or points back, is a cuff, a stud or something that the hand touches.
        found.retain(|finger| {
            let (tip, way) = (finger.line.end(), finger.line.tangent(0.0, length));
            (tip - wrist).dot(along) > 0.1 * length && palm.distance(tip) < 0.75 * length && way.dot(along) > -0.25
        });
        keep_distinct(&mut found);
        if found.len() < 2 {
            return Self::without_gaps(limb, &palm);
        }
        let thumb = thumb_of(&found, wrist).map(|thumb| found.remove(thumb));
        found.truncate(4);
        let thumb_side = thumb.as_ref().map_or(wrist + Vec3::Z, |thumb| thumb.line.share(0.3));
        let across =
            most(found.iter().flat_map(|a| found.iter().map(move |b| a.line.share(0.3) - b.line.share(0.3))), |gap| {
                gap.length()
            });
        let across = across.unwrap_or(Vec3::Z);
        let middle = centroid(found.iter().map(|finger| finger.line.share(0.3))).unwrap_or(wrist);
        let across = across * (thumb_side - middle).reject_from(along).dot(across).signum();
        found.sort_by(|a, b| b.line.share(0.3).dot(across).total_cmp(&a.line.share(0.3).dot(across)));

        // The one broad finger of a mitten is free from the thumb onwards, so its length says nothing of the palm.
        let is_finger = |finger: &&Finger| found.len() > 1 || finger.line.length() > 7.0 * finger.radius;
        let finger_length = median(found.iter().filter(is_finger).map(|finger| finger.line.length()));
        let names = [Bone::Index, Bone::Middle, Bone::Ring, Bone::Little];
        let mut digits: Vec<(Bone, Vec<Vec3>)> =
            names.into_iter().zip(found.iter().map(|finger| phalanges(finger, wrist))).collect();
        let knuckles = centroid(digits.iter().map(|(_, points)| points[0])).unwrap_or(palm.share(0.5));
        digits.splice(0..0, thumb.map(|thumb| (Bone::Thumb, thumb_joints(&thumb, wrist, knuckles))));
        Self { knuckles, digits, finger_length }
    }

    /// A flat hand is a mitten and curls as one finger. A ball or a stump does not curl.
    fn without_gaps(limb: &Limb, palm: &Curve) -> Self {
        let cuts =
            limb.sections.iter().filter(|section| (0.2..0.8).contains(&(palm.project(section.centre) / palm.length())));
        let (width, thickness) = (median(cuts.clone().map(|cut| cut.major)), median(cuts.map(|cut| cut.minor)));
        if width < 1.3 * thickness || palm.length() < 3.5 * thickness {
            return Self { knuckles: palm.end(), finger_length: 0.0, digits: Vec::new() };
        }
        let finger = palm.between(0.48 * palm.length(), palm.length());
        Self {
            knuckles: finger.start(),
            finger_length: 0.0,
            digits: vec![(Bone::Index, PHALANX_SHARES.map(|share| finger.share(share)).to_vec())],
        }
    }
}

/// Drops fingers that lie inside a glove's, leaving the longest five.
fn keep_distinct(found: &mut Vec<Finger>) {
    found.sort_by(|a, b| b.line.length().total_cmp(&a.line.length()));
    let mut kept: Vec<Finger> = Vec::new();
    for finger in found.drain(..) {
        let overlaps =
            |other: &Finger| other.line.distance(finger.line.share(0.6)) < 0.9 * other.radius.max(finger.radius);
        if kept.len() < 5 && !kept.iter().any(overlaps) {
            kept.push(finger);
        }
    }
    *found = kept;
}

/// The digit that starts and ends nearest the wrist and points most its own way, if one clearly does.
fn thumb_of(found: &[Finger], wrist: Vec3) -> Option<usize> {
    let direction = |finger: &Finger| (finger.line.end() - finger.line.start()).normalize_or_zero();
    let reach = peak(found.iter().map(|finger| finger.line.end().distance(wrist)));
    let oddness = |index: usize| {
        let others = || found.iter().enumerate().filter(move |&(other, _)| other != index).map(|(_, finger)| finger);
        let (finger, usual) = (&found[index], others().map(direction).sum::<Vec3>().normalize_or_zero());
        let behind = |point: fn(&Curve) -> Vec3| {
            (median(others().map(|other| (point(&other.line) - wrist).dot(usual)))
                - (point(&finger.line) - wrist).dot(usual))
                / reach
        };
        behind(Curve::start) + behind(Curve::end) + 0.3 * direction(finger).angle_between(usual)
    };
    most(0..found.len(), |&index| oddness(index)).filter(|&index| found.len() == 5 || oddness(index) > 0.3)
}

fn phalanges(finger: &Finger, wrist: Vec3) -> Vec<Vec3> {
    let web = finger.line.start();
    let back = (web - finger.line.share(0.6)).normalize_or_zero() + (wrist - web).normalize_or_zero();
    let depth = (KNUCKLE_RADII * finger.radius).min(0.3 * web.distance(wrist));
    let line = finger.line.from(web + back.normalize_or_zero() * depth);
    PHALANX_SHARES.map(|share| line.share(share)).to_vec()
}

/// A thumb's first bone lies in the palm, starting near the wrist.
fn thumb_joints(thumb: &Finger, wrist: Vec3, knuckles: Vec3) -> Vec<Vec3> {
    let web = thumb.line.start();
    let line = thumb.line.from(wrist.lerp(knuckles, 0.1).lerp(web, 0.35));
    [0.0, 0.38, 0.7, 1.0].map(|share| line.share(share)).to_vec()
}
