//! Finds which way is up and which way a body faces, by weighing cues for each of the 24 ways that it could stand.

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Axis, BodyPlan, Frame};

use crate::{
    body::Body,
    layout::Layout,
    measure::{centroid, lerp, peak, ramp, span},
    reading::View,
    spine::Spine,
};

/// The weight of each cue, in the order of [`cues`]. They are log-odds, fitted to the corpus's train split.
const WEIGHTS: [f32; CUES] = [
    4.8, 3.6, 0.4, 0.0, 1.3, 0.6, 0.0, 0.0, 4.7, 0.8, 0.8, 1.1, 2.1, 1.2, 1.1, 0.6, 0.9, 0.7, 2.6, 0.5, 1.9, 1.2, 0.0,
    1.6,
];
const CUES: usize = 24;
/// An axis this much less symmetric than the best is not the side-to-side axis of a symmetric body.
const SYMMETRY_MARGIN: f32 = 0.25;

/// What is known of a body before it is understood.
pub(crate) struct Clues<'a> {
    pub body: &'a Body,
    /// The mesh's vertices, which artists spend on faces.
    pub points: &'a [Vec3],
    /// Points spread evenly over the surface.
    pub samples: &'a [Vec3],
    /// The share of the surface that mirrors across each axis.
    pub symmetry: [f32; 3],
    /// Where the file's origin is.
    pub origin: Vec3,
    /// Whether the body is symmetric about x = 0.
    pub mirrored: bool,
}

/// One way for the body to stand, with the log-odds for it.
pub(crate) struct Stance {
    pub frame: Frame,
    pub odds: f32,
}

/// Every plausible stance that `allowed` passes, likeliest first, and the layout across X if it was needed.
pub(crate) fn stances(
    clues: &Clues,
    plan: Option<BodyPlan>,
    allowed: impl Fn(Frame) -> bool + Sync,
) -> (Vec<Stance>, Option<Layout>) {
    let frames = |axis: usize| {
        let pairs = Axis::ALL
            .into_iter()
            .flat_map(|up| Axis::ALL.map(|forward| Frame { up: up.vector(), forward: forward.vector() }));
        pairs.filter(|&frame| frame.left()[axis] != 0.0 && allowed(frame)).collect::<Vec<_>>()
    };
    let best = peak((0..3).filter(|&axis| !frames(axis).is_empty()).map(|axis| clues.symmetry[axis]));
    // A snake that winds over the floor mirrors best from top to bottom.
    let is_planar = clues.body.bounds.extent().min_element() < 3.0 * clues.body.girth && clues.body.girth < 0.07;
    let is_open = |&axis: &usize| {
        !frames(axis).is_empty() && (best < 0.75 || is_planar || clues.symmetry[axis] > best - SYMMETRY_MARGIN)
    };
    let across = |axis: usize| {
        let lateral = Vec3::AXES[axis];
        let layout = Layout::new(clues.body, lateral, clues.mirrored && axis == 0);
        let mut stances = Vec::new();
        for along in [(axis + 1) % 3, (axis + 2) % 3] {
            let ahead = Spine::new(clues.body, &layout, Vec3::AXES[along], lateral);
            let behind = ahead.clone().reversed();
            for frame in frames(axis).into_iter().filter(|frame| frame.forward[along] != 0.0) {
                let spine = if frame.forward[along] > 0.0 { &ahead } else { &behind };
                let view = View { body: clues.body, layout: &layout, spine, frame, pins: &[] };
                let cues = cues(clues, &view, plan, clues.symmetry[axis]);
                let odds =
                    cues.iter().zip(WEIGHTS).map(|(cue, weight)| cue * weight).sum::<f32>() + custom(clues, frame);
                stances.push(Stance { frame, odds });
            }
        }
        (stances, (axis == 0).then_some(layout))
    };
    let found: Vec<_> = (0..3).into_par_iter().filter(is_open).map(across).collect();
    let (stances, layouts): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let mut stances: Vec<Stance> = stances.into_iter().flatten().collect();
    stances.sort_by(|a, b| b.odds.total_cmp(&a.odds));
    (stances, layouts.into_iter().flatten().next())
}

/// The log-odds that a file is saved this way, whatever it holds: Y or Z up, and often standing on the origin.
fn custom(clues: &Clues, frame: Frame) -> f32 {
    let axes = match (Axis::nearest(frame.up), Axis::nearest(frame.forward)) {
        (Axis::PosY, Axis::PosZ) => 7.0,
        (Axis::PosZ, Axis::NegY) | (Axis::PosY, Axis::PosX) => 5.5,
        (Axis::PosY, _) => 4.5,
        (Axis::PosZ, _) => 3.0,
        _ => 0.0,
    };
    let (floor, _) = span([clues.body.bounds.min, clues.body.bounds.max], frame.up);
    axes + 2.0 * ramp((clues.origin.dot(frame.up) - floor).abs(), 0.04, 0.01)
}

/// Signs that a stance is the right one, each from about -1 to 1.
fn cues(clues: &Clues, view: &View, plan: Option<BodyPlan>, symmetry: f32) -> [f32; CUES] {
    let (body, pairs, spine) = (view.body, &view.layout.pairs, view.spine);
    let Frame { up, forward } = view.frame;
    let (plan, reading) = view.read(plan);
    let evidence = |plan: BodyPlan| reading.evidence[plan as usize];
    let signed = |value: f32, full: f32| (value / full).clamp(-1.0, 1.0);
    let (upright, level) = if reading.upright { (1.0, 0.0) } else { (0.0, 1.0) };
    let swims = f32::from(reading.legs.is_empty()) * level;
    let extent = |direction: Vec3| body.bounds.extent().dot(direction).abs();

    let detail = |within: &dyn Fn(&Vec3) -> bool| {
        let mean = |points: &[Vec3]| {
            centroid(points.iter().step_by(points.len().div_ceil(4096).max(1)).copied().filter(within))
        };
        mean(clues.points).zip(mean(clues.samples)).map_or(Vec3::ZERO, |(vertices, surface)| vertices - surface)
    };
    let (floor, height) = view.floor_and_height();
    let chest =
        reading.arms.map_or(floor + 0.6 * height, |arms| pairs[arms].base().dot(up) + 2.0 * pairs[arms].radius());
    let (all_detail, head_detail) = (detail(&|_| true), detail(&|point| point.dot(up) > chest));

    let legs = || reading.legs.iter().map(|&legs| &pairs[legs]);
    let over_legs = |of: &dyn Fn(&crate::limb::Limb) -> f32| {
        legs().map(|pair| pair.mean(of)).sum::<f32>() / legs().count().max(1) as f32
    };
    let toes = over_legs(&|limb| {
        signed(
            (limb.tip() - limb.line.at(limb.length() - 4.0 * limb.radius.min(0.15 * limb.length()))).dot(forward),
            2.0 * limb.radius,
        )
    });
    let is_minor = |&index: &usize| !reading.legs.contains(&index) && reading.arms != Some(index);
    let minor = |of: &dyn Fn(&crate::layout::Pair) -> f32| {
        let weighted = (0..pairs.len())
            .filter(is_minor)
            .map(|index| &pairs[index])
            .map(|pair| (pair.length() * ramp(pair.slenderness(), 0.4, 1.0), pair));
        let (sum, total) =
            weighted.fold((0.0, 0.03), |(sum, total), (weight, pair)| (sum + weight * of(pair), total + weight));
        sum / total
    };
    let offset = body.middle - body.bounds.centre();
    let thickness = |from: f32, to: f32| spine.typical(from, to, |section| section.minor);
    let contrast = |a: f32, b: f32| (a - b) / (a + b);
    let lowest = centroid(clues.samples.iter().copied().filter(|point| point.dot(up) < floor + 0.06 * height));
    let many_legs = evidence(BodyPlan::Quadruped).max(evidence(BodyPlan::Hexapod)).max(evidence(BodyPlan::Octopod));
    [
        lerp(symmetry, 1.0, evidence(BodyPlan::Serpent)),
        pairs.iter().map(|pair| pair.length() * (1.0 - pair.mismatch)).sum::<f32>().min(1.0),
        reading.standing,
        reading.humanoid,
        many_legs,
        evidence(BodyPlan::Avian) * level,
        evidence(BodyPlan::Serpent) * contrast(extent(forward), extent(up)),
        reading.legless,
        evidence(plan),
        signed(all_detail.dot(forward), 0.2 * extent(forward)),
        signed(all_detail.dot(up), 0.2 * height),
        upright * signed(head_detail.dot(forward), 0.02),
        toes * upright,
        toes * level,
        level * signed(offset.dot(forward), 0.12 * extent(forward)),
        signed(offset.dot(up), 0.12 * height),
        level * contrast(thickness(0.78, 0.92), thickness(0.08, 0.22)),
        level * signed((spine.line.share(0.9) - spine.line.share(0.1)).dot(up), 0.25),
        level * minor(&|pair| signed((pair.base() - body.middle).dot(forward), 0.2)),
        (1.0 - swims) * minor(&|pair| signed((pair.tip() - body.middle).dot(up), 0.2)),
        minor(&|pair| -pair.direction().dot(forward) * ramp(pair.flatness(), 1.5, 2.5)),
        swims * minor(&|pair| -signed((pair.tip() - body.middle).dot(up), 0.05) * ramp(pair.length(), 0.3, 0.2)),
        reading.arms.map_or(0.0, |arms| signed((pairs[arms].tip() - pairs[arms].base()).dot(forward), 0.1)),
        (1.0 - swims) * lowest.map_or(0.0, |feet| ramp((feet - body.middle).reject_from(up).length(), 0.25, 0.05)),
    ]
}
