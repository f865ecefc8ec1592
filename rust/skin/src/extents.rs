//! Measures on the mesh what a foreign skeleton does not say: where its leaves end.

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Progress, Result};
use sinew_geometry::Bvh;

use crate::{
    bones::{Bones, Segment},
    nearest::Nearest,
    proxy::Proxy,
    sight::{Path, Sight},
};

/// Each round assigns the surface to the bones and measures them again.
const ROUNDS: usize = 2;
/// A leaf runs this many times as far as the middle of its flesh.
const LEAF_REACH: f32 = 1.05;
/// How much a leaf carries on its parent's line, against turning towards its flesh, from 0 to 1.
const LEAF_STRAIGHT: f32 = 0.55;
/// A leaf only marks the end of its parent if its flesh is less than this share of the parent's.
const MARKER_AREA: f32 = 0.005;
/// How much a surface counts as a leaf's flesh when the leaf is outside it.
const OUTSIDE_FLESH: f32 = 0.02;

/// Sums over the surface that belongs to a joint.
#[derive(Clone, Copy, Default)]
struct Flesh {
    area: f32,
    moment: Vec3,
}

/// Replaces guessed tails, and drops the leaves that only mark an end.
pub fn measure(bones: &mut Bones, proxy: &Proxy, bvh: &Bvh, progress: &Progress) -> Result<()> {
    if bones.segments.iter().all(|segment| !segment.guessed) {
        return Ok(());
    }
    let directions: Vec<Vec3> = bones.segments.iter().map(|bone| (bone.tail - bone.head).normalize_or_zero()).collect();
    let mut flesh = Vec::new();
    for _ in 0..ROUNDS {
        progress.check()?;
        flesh = assign(bones, proxy, bvh);
        for (segment, &onwards) in bones.segments.iter_mut().zip(&directions) {
            let Flesh { area, moment } = flesh[segment.joint];
            if segment.guessed && area > 0.0 {
                let step = moment / area - segment.head;
                segment.tail =
                    segment.head + step.lerp(onwards * step.dot(onwards).max(0.0), LEAF_STRAIGHT) * LEAF_REACH;
            }
        }
    }
    let is_marker = |leaf: usize| {
        let parent = bones.parent(leaf).filter(|&parent| bones.children[parent].len() == 1);
        bones.children[leaf].is_empty()
            && parent.is_some_and(|parent| flesh[leaf].area < MARKER_AREA * flesh[parent].area)
    };
    let kept = |segment: &Segment| !(segment.guessed && is_marker(segment.joint));
    bones.segments = bones.segments.iter().copied().filter(kept).collect();
    Ok(())
}

fn assign(bones: &Bones, proxy: &Proxy, bvh: &Bvh) -> Vec<Flesh> {
    let nearest = Nearest::new(&bones.segments);
    let owner = |(costs, sight): &mut (Vec<f32>, Sight), node: usize| {
        let position = proxy.positions[node];
        let segment = &bones.segments[nearest.best(position, proxy.normals[node], costs)];
        let share = match segment.guessed.then(|| sight.path(node, segment.closest(position))) {
            None | Some(Path::Inside) => 1.0,
            Some(Path::Outside) => OUTSIDE_FLESH,
            Some(Path::Hidden) => 0.0,
        };
        (segment.joint, share * proxy.areas[node])
    };
    let nodes = (0..proxy.positions.len()).into_par_iter();
    let owners: Vec<(usize, f32)> = nodes.map_init(|| (Vec::new(), Sight::new(proxy, bvh)), owner).collect();
    let mut flesh = vec![Flesh::default(); bones.children.len()];
    for (&(joint, area), &position) in owners.iter().zip(&proxy.positions) {
        flesh[joint].area += area;
        flesh[joint].moment += position * area;
    }
    flesh
}
