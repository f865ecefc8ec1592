//! Judges whether two branches of the curve skeleton are the left and right of one pair of limbs.

use glam::Vec3;
use sinew_geometry::Fill;

use crate::{
    body::Body,
    curve::Curve,
    measure::{lerp, ramp},
};

/// Branches that differ by more than this do not pair up.
const MOST_MISMATCH: f32 = 1.0;
/// What it counts against two like limbs that they are posed differently.
const POSED_MISMATCH: f32 = 0.45;
/// What it counts against them that they are alike only near the body.
const CUT_SHORT_MISMATCH: f32 = 0.62;
/// Shorter limbs must mirror each other. On a symmetric body the second length holds.
const POSABLE_LENGTH: [f32; 2] = [0.16, 0.27];
const COMPARED_POINTS: usize = 8;

/// Two branches that could be a pair.
pub(crate) struct Match {
    /// The one on the positive side first.
    pub branches: [usize; 2],
    /// The node where their routes part.
    pub fork: usize,
    /// 0 for exact mirror images.
    pub mismatch: f32,
    /// Greater for long limbs that match well.
    pub merit: f32,
}

impl Match {
    pub fn new(body: &Body, mut branches: [usize; 2], lateral: Vec3, mirrored: bool) -> Option<Self> {
        let tree = &body.tree;
        let tips = branches.map(|branch| tree.branches[branch].tip());
        let fork = tree.fork(tips[0], tips[1]);
        let (origin, girth) = (body.position(fork), tree.nodes[fork].radius);
        // A route may run along the trunk before the other forks off, so they are compared from their tips.
        let routes = tips.map(|tip| {
            Curve::new(tree.path(tip, fork).iter().step_by(3).chain([&fork]).map(|&node| body.position(node)))
        });
        let (short, long) = (routes[0].length().min(routes[1].length()), routes[0].length().max(routes[1].length()));
        let free = short - 0.5 * girth;
        if free < 2.0 * body.cell() || long > 2.2 * short + 2.0 * girth {
            return None;
        }
        let mut rungs: [[Vec3; 2]; COMPARED_POINTS] =
            std::array::from_fn(|step| [0, 1].map(|side| routes[side].at(free * step as f32 / COMPARED_POINTS as f32)));
        // Legs may cross, so sides are told near the body.
        let apart =
            rungs[COMPARED_POINTS / 2..].iter().map(|[a, b]| *a - *b).sum::<Vec3>() / (COMPARED_POINTS / 2) as f32;
        if apart.dot(lateral) < 0.0 {
            rungs.iter_mut().for_each(|rung| rung.reverse());
            branches.reverse();
        }
        let mean = |of: &dyn Fn(usize, Vec3, Vec3) -> f32| {
            rungs.iter().enumerate().map(|(step, &[a, b])| of(step, a, b)).sum::<f32>() / COMPARED_POINTS as f32
        };
        let thickness = |point: Vec3| body.depth(point) + body.cell();
        let unlike = 1.5 * mean(&|_, a, b| (thickness(a) - thickness(b)).abs())
            / mean(&|_, a, b| thickness(a) + thickness(b))
            + 0.6 * (long - short - girth).max(0.0) / long;

        let plane = if mirrored { 0.0 } else { origin.dot(lateral) };
        // A pose moves the far end most, so that counts least.
        let weight = |step: usize| if mirrored { 1.0 } else { lerp(0.6, 1.4, step as f32 / COMPARED_POINTS as f32) };
        let off_mirror =
            mean(&|step, a, b| weight(step) * (a - lateral * (2.0 * (a.dot(lateral) - plane))).distance(b));
        let spread = mean(&|_, a, b| (a - b).dot(lateral));
        let scale = free.min(1.5 * spread + 0.3 * free) + 2.0 * body.cell();
        let as_mirrored =
            if spread > (0.6 * off_mirror).max(2.0 * body.cell()) { off_mirror / scale } else { f32::INFINITY };

        // Like limbs that leave the body side by side are a pair however they are posed: one arm may wave.
        let is_posable = free > POSABLE_LENGTH[usize::from(mirrored)];
        let [a, b] = [0, 1].map(|side| routes[side].at(0.72 * short));
        let abreast = [apart, a - b].map(|gap| gap.normalize_or_zero().dot(lateral).abs());
        let askew = 0.7 * ramp(abreast[0].max(abreast[1]), 0.9, 0.3);
        let as_posed = POSED_MISMATCH + unlike + askew + 0.5 * f32::from(!is_posable);

        // A hand that rests on a knee may be reached through the leg, which leaves its arm's branch cut short.
        let inner = |side: usize, step: usize| {
            thickness(routes[side].at(routes[side].length() - short * (0.25 + 0.08 * step as f32)))
        };
        let unlike_inner = 3.0 * mean(&|step, _, _| (inner(0, step) - inner(1, step)).abs())
            / mean(&|step, _, _| inner(0, step) + inner(1, step));
        let as_cut_short =
            if is_posable && !mirrored { CUT_SHORT_MISMATCH + unlike_inner + askew } else { f32::INFINITY };

        let is_whole = long < 1.5 * short + 2.0 * girth;
        let mismatch = if is_whole { as_cut_short.min(unlike + as_mirrored.min(as_posed)) } else { as_cut_short };
        let limit = if mirrored && !is_posable { 0.5 * MOST_MISMATCH } else { MOST_MISMATCH };
        // Arms held straight out have only flesh between them, but they are slender and far apart.
        let [a, b] = rungs[3];
        let are_opposed = a.distance(b) > free.max(5.0 * (thickness(a) + thickness(b)) * 0.5);
        if mismatch >= limit || !(are_opposed || rungs[1..5].iter().any(|&[a, b]| are_parted(body, a, b))) {
            return None;
        }
        // Limbs choose their twins before the corners of a cape or a brim do.
        let thinner = mean(&|_, a, b| body.depth(a).min(body.depth(b)));
        let solid = lerp(0.6, 1.0, ramp(thinner / body.cell(), 1.0, 2.5));
        let size = tree.branches[branches[0]].protrusion.min(tree.branches[branches[1]].protrusion);
        Some(Self { branches, fork, mismatch, merit: (size + 0.5 * free) * solid * (1.0 - mismatch / limit).powf(1.5) })
    }
}

/// Whether air or skin lies between two points. If not, they are two corners of one thing, such as a bushy tail.
pub(crate) fn are_parted(body: &Body, a: Vec3, b: Vec3) -> bool {
    let volume = &body.volume;
    let steps = (a.distance(b) / body.cell() * 1.5) as usize + 2;
    let cells = (0..steps).map(|step| a.lerp(b, lerp(0.2, 0.8, step as f32 / steps as f32)));
    cells.filter_map(|point| volume.grid.index_of(point)).any(|cell| {
        volume.fill[cell] < Fill::Thin
            || (volume.fill[cell] == Fill::Inside && volume.is_touched(cell) && a.distance(b) > 4.0 * body.cell())
    })
}
