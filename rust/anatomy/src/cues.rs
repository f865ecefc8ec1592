//! Signs that a body is being seen the right way up. Each cue runs from about -1 to 1, and comes with its weight in
//! log-odds. The weights are a softmax regression over the 24 stances, on artists' and generated characters.

use glam::Vec3;
use sinew_core::{BodyPlan, Frame};
use sinew_geometry::centroid;

use crate::{
    facing::Clues,
    layout::Pair,
    limb::Limb,
    measure::{lerp, ramp, span},
    reading::Reading,
    view::View,
};

/// At most this many vertices are averaged.
const MOST_POINTS: usize = 4096;

/// The log-odds that the cues give a stance.
pub(crate) fn odds(clues: &Clues, view: &View, reading: &Reading) -> f32 {
    let cues =
        of_plans(clues, view, reading).into_iter().chain(of_mass(clues, view, reading)).chain(of_limbs(view, reading));
    cues.map(|(weight, cue)| weight * cue).sum()
}

fn signed(value: f32, full: f32) -> f32 {
    (value / full.max(f32::MIN_POSITIVE)).clamp(-1.0, 1.0)
}

fn contrast(a: f32, b: f32) -> f32 {
    signed(a - b, a + b)
}

/// The right stance mirrors from side to side, and makes sense as some plan.
fn of_plans(clues: &Clues, view: &View, reading: &Reading) -> [(f32, f32); 5] {
    let Frame { up, forward } = view.frame;
    let findings = &reading.findings;
    let extent = |direction: Vec3| view.body.bounds.extent().dot(direction).abs();
    let serpent = findings.evidence(BodyPlan::Serpent);
    let symmetry = clues.symmetry[view.frame.left().abs().max_position()];
    let paired = view.layout.pairs.iter().map(|pair| pair.length() * (1.0 - pair.mismatch)).sum::<f32>();
    let many_legs = [BodyPlan::Quadruped, BodyPlan::Hexapod, BodyPlan::Octopod].map(|plan| findings.evidence(plan));
    [
        (3.7, lerp(symmetry, 1.0, serpent)),
        (4.8, paired.min(1.0)),
        (4.6, findings.evidence(reading.plan)),
        (1.8, many_legs.into_iter().fold(0.0, f32::max)),
        (1.5, serpent * contrast(extent(forward), extent(up))),
    ]
}

/// Detail and bulk gather at the head, which is carried high, and the weight is over the feet.
fn of_mass(clues: &Clues, view: &View, reading: &Reading) -> [(f32, f32); 7] {
    let Frame { up, forward } = view.frame;
    let (body, spine) = (view.body, view.spine);
    let (upright, level) = (f32::from(reading.upright), f32::from(!reading.upright));
    let length = body.bounds.extent().dot(forward).abs();
    let detail_above = |lowest: f32| {
        let mean = |points: &[Vec3]| {
            let some = points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1));
            centroid(some.copied().filter(|point| point.dot(up) > lowest))
        };
        mean(clues.points).zip(mean(clues.samples)).map_or(Vec3::ZERO, |(vertices, surface)| vertices - surface)
    };
    let shoulders =
        reading.arms.map(|arms| &view.layout.pairs[arms]).map(|arms| arms.base().dot(up) + 2.0 * arms.radius());
    let (detail, face) = (detail_above(f32::MIN), detail_above(shoulders.unwrap_or(view.floor + 0.6 * view.height)));
    let offset = body.middle - body.bounds.centre();
    let thickness = |from: f32, to: f32| spine.typical(from, to, |section| section.minor);
    let feet = centroid(clues.samples.iter().copied().filter(|point| point.dot(up) < view.floor + 0.06 * view.height));
    let balance = feet.map_or(0.0, |feet| ramp((feet - body.middle).reject_from(up).length(), 0.25, 0.05));
    [
        (1.2, signed(detail.dot(forward), 0.2 * length)),
        (0.3, signed(detail.dot(up), 0.2 * view.height)),
        (1.1, upright * signed(face.dot(forward), 0.02)),
        (0.4, signed(offset.dot(up), 0.12 * view.height)),
        (1.7, level * contrast(thickness(0.78, 0.92), thickness(0.08, 0.22))),
        (0.8, level * signed((spine.line.share(0.9) - spine.line.share(0.1)).dot(up), 0.25)),
        (2.3, balance * f32::from(!reading.legs.is_empty())),
    ]
}

/// Toes, knees and thumbs point forward and elbows back, ears are at the front, and fins and wings sweep back.
fn of_limbs(view: &View, reading: &Reading) -> [(f32, f32); 12] {
    let Frame { up, forward } = view.frame;
    let (pairs, middle) = (&view.layout.pairs, view.body.middle);
    let (upright, level) = (f32::from(reading.upright), f32::from(!reading.upright));
    let swims = level * f32::from(reading.legs.is_empty());
    // A foot's flesh lies ahead of its shin.
    let toes_of = |limb: &Limb| {
        let shin = limb.line.at(limb.length() - 5.0 * limb.radius.min(0.12 * limb.length()));
        let down = ((shin - limb.base()).normalize_or_zero() - up).normalize_or(-up);
        let foot = view.body.cells_of(&limb.nodes).filter(|&cell| (cell - shin).dot(down) > 0.0);
        let (back, front) = span(foot.map(|cell| (cell - shin).reject_from(down)).chain([Vec3::ZERO]), forward);
        signed(front + back, 0.7 * (front - back))
    };
    let toes =
        reading.legs.iter().map(|&legs| pairs[legs].mean(toes_of)).sum::<f32>() / reading.legs.len().max(1) as f32;
    let knees_of = |limb: &Limb| {
        signed((limb.line.share(0.3) - limb.base().midpoint(limb.line.share(0.65))).dot(forward), limb.radius)
    };

    let over_arms = |of: &dyn Fn(&Limb) -> f32| reading.arms.map_or(0.0, |arms| pairs[arms].mean(of));
    let elbow_of = |limb: &Limb| {
        signed((limb.base().midpoint(limb.line.share(0.8)) - limb.line.share(0.4)).dot(forward), limb.radius)
    };
    // A thumb skews the hand's cells to its side.
    let thumb_of = |limb: &Limb| {
        let (wrist, along) = (limb.line.share(0.68), limb.line.tangent(0.8 * limb.length(), 0.2 * limb.length()));
        let hand = || view.body.cells_of(&limb.nodes).filter(move |&cell| (cell - wrist).dot(along) > 0.0);
        let (middle, ahead) = (centroid(hand()).unwrap_or(wrist), forward.reject_from(along));
        let (back, front) = span(hand().map(|cell| cell - middle).chain([Vec3::ZERO]), ahead);
        signed(front + back, 0.25 * (front - back) + view.body.cell())
    };
    let over_minor = |of: &dyn Fn(&Pair) -> f32| {
        let minor = (0..pairs.len()).filter(|&pair| !reading.names(pair)).map(|pair| &pairs[pair]);
        let weighted = minor.map(|pair| (pair.length() * ramp(pair.slenderness(), 0.4, 1.0), of(pair)));
        let (sum, total) =
            weighted.fold((0.0, 0.03), |(sum, total), (weight, value)| (sum + weight * value, total + weight));
        sum / total
    };
    // A wing is thickest along its leading edge, so its deepest route runs ahead of the middle of its cuts.
    let leading_of = |limb: &Limb| {
        let cuts = limb.line.points.iter().zip(&limb.sections);
        let lead =
            cuts.map(|(&point, cut)| (point - cut.centre).dot(forward)).sum::<f32>() / limb.sections.len() as f32;
        signed(lead, 0.3 * limb.breadth)
    };
    let chord_of = |limb: &Limb| limb.sections[limb.sections.len() / 2].across.dot(forward).abs();
    let over_wings = |of: &dyn Fn(&Limb) -> f32| reading.wings.first().map_or(0.0, |&wings| pairs[wings].mean(of));
    [
        (1.8, toes * upright),
        (1.5, toes * level),
        (0.6, upright * over_arms(&elbow_of)),
        (2.6, upright * over_arms(&thumb_of)),
        (0.9, reading.legs.last().map_or(0.0, |&hind| pairs[hind].mean(knees_of))),
        (2.3, level * over_minor(&|pair| signed((pair.base() - middle).dot(forward), 0.2))),
        (2.0, over_minor(&|pair| -pair.direction().dot(forward) * ramp(pair.flatness(), 1.5, 2.5))),
        (1.1, swims * over_minor(&|pair| -signed((pair.tip() - middle).dot(up), 0.05) * ramp(pair.length(), 0.3, 0.2))),
        (1.3, over_wings(&leading_of)),
        (1.5, over_wings(&|limb| -limb.direction().dot(forward))),
        (0.1, over_wings(&|limb| signed((limb.base() - middle).dot(up), view.body.girth))),
        (3.6, over_wings(&chord_of) * reading.findings.evidence(BodyPlan::Avian)),
    ]
}
