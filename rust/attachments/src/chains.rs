//! Lays chains down a hanging surface, side by side around an upright axis.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, Vec3Swizzles};
use sinew_core::{Bounds, Side};
use sinew_geometry::centroid;

use crate::{
    Chain,
    figure::{Figure, MIRROR, share},
};

/// How many points stand for the surface.
pub const SAMPLES: usize = 3000;
/// Bearings are binned this finely to find the arcs that the surface covers.
const BINS: usize = 48;
const MOST_CHAINS_IN_ARC: f32 = 8.0;
/// The length of a link that is aimed for.
const LINK: f32 = 0.1;
/// A mirrored point this near the surface is on it.
const MIRROR_TOLERANCE: f32 = 0.008;

/// Where chains go.
pub struct Layout {
    /// A point on the upright axis that the surface hangs around.
    pub axis: Vec3,
    /// The distance that is aimed for between neighbouring chains.
    pub spacing: f32,
    /// Chains shorter than this are left out.
    pub least_length: f32,
}

/// Chains down through the samples, front to back on each side. `parent` is given each chain's side and root.
pub fn hang(figure: &Figure, samples: &[Vec3], layout: &Layout, parent: impl Fn(Side, Vec3) -> usize) -> Vec<Chain> {
    let symmetric = is_symmetric(figure, samples);
    let axis = if symmetric { layout.axis.with_x(0.0) } else { layout.axis };
    let mirrored = samples.iter().filter(|_| symmetric).map(|&point| point * MIRROR);
    // Bearings start at the front and turn towards the left.
    let bearing = |point: Vec3| (point.x - axis.x).atan2(point.z - axis.z).rem_euclid(TAU);
    let placed: Vec<(f32, Vec3)> =
        samples.iter().copied().chain(mirrored).map(|point| (bearing(point), point)).collect();
    let within = |from: f32, width: f32| -> Vec<Vec3> {
        placed.iter().filter(|(bearing, _)| (bearing - from).rem_euclid(TAU) < width).map(|&(_, point)| point).collect()
    };
    let mut paths: Vec<(f32, Vec<Vec3>)> = Vec::new();
    for (from, width) in arcs(&placed) {
        let points = within(from, width);
        let radius = points.iter().map(|point| (*point - axis).xz().length()).sum::<f32>() / points.len() as f32;
        let wanted = (width * radius / layout.spacing).min(MOST_CHAINS_IN_ARC);
        let count = if width >= TAU { ((wanted / 2.0).round() * 2.0).max(4.0) } else { wanted.round().max(1.0) };
        for start in (0..count as usize).map(|index| from + width * index as f32 / count) {
            let middle = (start + 0.5 * width / count + PI).rem_euclid(TAU) - PI;
            paths.extend(descend(&within(start, width / count), layout.least_length).map(|path| (middle, path)));
        }
    }
    paths.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    let sided = paths.into_iter().flat_map(|(bearing, path)| {
        let scaled = |scale: Vec3| path.iter().map(|&point| point * scale).collect::<Vec<_>>();
        match (side_of(bearing), symmetric) {
            (side, false) => vec![(side, path)],
            (Side::Centre, true) => vec![(Side::Centre, scaled(Vec3::new(0.0, 1.0, 1.0)))],
            (Side::Left, true) => vec![(Side::Left, scaled(Vec3::ONE)), (Side::Right, scaled(MIRROR))],
            (Side::Right, true) => Vec::new(),
        }
    });
    sided.map(|(side, points)| Chain { side, parent: parent(side, points[0]), points }).collect()
}

fn side_of(bearing: f32) -> Side {
    match bearing.sin() {
        across if across > 0.12 => Side::Left,
        across if across < -0.12 => Side::Right,
        _ => Side::Centre,
    }
}

fn is_symmetric(figure: &Figure, samples: &[Vec3]) -> bool {
    let probes: Vec<Vec3> = samples.iter().copied().step_by(samples.len() / 100 + 1).collect();
    let bounds = Bounds::of(samples.iter().copied());
    let lands = |point: &Vec3| figure.bvh().closest(*point * MIRROR, MIRROR_TOLERANCE).is_some();
    bounds.centre().x.abs() < MIRROR_TOLERANCE && share(&probes, lands) > 0.85
}

/// The start and width of each run of bearings that holds a fair share of the samples.
fn arcs(placed: &[(f32, Vec3)]) -> Vec<(f32, f32)> {
    let (mut counts, step) = ([0; BINS], TAU / BINS as f32);
    placed.iter().for_each(|(bearing, _)| counts[(bearing / step) as usize % BINS] += 1);
    let fullest = counts.iter().copied().max().unwrap_or(0);
    let is_covered = |bin: usize| counts[bin % BINS] * 10 > fullest;
    if (0..BINS).all(is_covered) {
        return vec![(0.0, TAU)];
    }
    let starts = (0..BINS).filter(|&bin| is_covered(bin) && !is_covered(bin + BINS - 1));
    starts
        .map(|start| (start as f32 * step, (start..).take_while(|&bin| is_covered(bin)).count() as f32 * step))
        .collect()
}

/// A path through the middle of some points, from the highest to the lowest.
fn descend(points: &[Vec3], least_length: f32) -> Option<Vec<Vec3>> {
    let bounds = Bounds::of(points.iter().copied());
    (bounds.extent().y > least_length).then(|| trace(points, Vec3::NEG_Y))
}

/// A path through the middle of some points, from end to end along a direction, in links of equal advance.
pub fn trace(points: &[Vec3], direction: Vec3) -> Vec<Vec3> {
    let (first, last) =
        points.iter().map(|point| point.dot(direction)).fold((f32::MAX, f32::MIN), |(a, b), t| (a.min(t), b.max(t)));
    let links = ((last - first) / LINK).round().clamp(2.0, 5.0);
    let step = (last - first) / links;
    let station = |link: usize| {
        let along = first + step * link as f32;
        let slab = points.iter().copied().filter(|point| (point.dot(direction) - along).abs() <= 0.3 * step);
        centroid(slab).map(|middle| middle + direction * (along - middle.dot(direction)))
    };
    (0..=links as usize).filter_map(station).collect()
}
