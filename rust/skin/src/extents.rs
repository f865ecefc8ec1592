//! Measures on the mesh what a skeleton does not say: where its leaves end, and how thick each bone's flesh is.

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Progress, Result};

use crate::{
    bones::{Bones, Segment},
    nearest::Nearest,
    proxy::Proxy,
};

/// Each round assigns the surface to the bones and measures them again.
const ROUNDS: usize = 2;
/// A leaf runs this many times as far as the middle of its flesh.
const LEAF_REACH: f32 = 0.9;
/// Distances are divided by the flesh's radius to this power, so the trunk keeps the ribs from a thin arm.
const THICKNESS_POWER: f32 = 0.0;
const LEAF_STRAIGHT: f32 = 0.5;
/// A leaf only marks the end of its parent if its flesh is less than this share of the parent's.
const MARKER_AREA: f32 = 0.005;

/// Area-weighted sums over the surface nearest to a joint.
#[derive(Clone, Copy, Default)]
struct Flesh {
    area: f32,
    position: Vec3,
    log_distance: f32,
}

/// Replaces guessed tails, and scales each segment's cost by its thickness.
pub fn measure(bones: &mut Bones, proxy: &Proxy, progress: &Progress) -> Result<()> {
    let mut flesh = Vec::new();
    let directions: Vec<Vec3> = bones.segments.iter().map(|segment| (segment.tail - segment.head).normalize_or_zero()).collect();
    for _ in 0..ROUNDS {
        progress.check()?;
        flesh = assign(bones, proxy);
        for (segment, &onwards) in bones.segments.iter_mut().zip(&directions).filter(|(segment, _)| segment.guessed) {
            let Flesh { area, position, .. } = flesh[segment.joint];
            if area > 0.0 {
                let step = position / area - segment.head;
                segment.tail = segment.head + step.lerp(onwards * step.dot(onwards).max(0.0), LEAF_STRAIGHT) * LEAF_REACH;
            }
        }
    }
    let kept = |segment: &Segment| !(segment.guessed && is_marker(bones, &flesh, segment.joint));
    bones.segments = bones.segments.iter().copied().filter(kept).collect();
    let total = |part: fn(&Flesh) -> f32| flesh.iter().map(part).sum::<f32>();
    let typical = total(|flesh| flesh.log_distance) / total(|flesh| flesh.area);
    for segment in &mut bones.segments {
        let lineage = bones.skeleton.lineage(segment.joint);
        let own = lineage.map(|joint| flesh[joint]).find(|flesh| flesh.area > 0.0);
        let thickness = own.map_or(typical, |flesh| flesh.log_distance / flesh.area);
        segment.cost *= ((typical - thickness) * if crate::habits::is_figure(&bones.skeleton) { THICKNESS_POWER } else { 0.0 }).exp();
    }
    Ok(())
}

fn is_marker(bones: &Bones, flesh: &[Flesh], leaf: usize) -> bool {
    let only_child = |&parent: &usize| bones.children[parent].len() == 1;
    bones.parent(leaf).filter(only_child).is_some_and(|parent| flesh[leaf].area < MARKER_AREA * flesh[parent].area)
}

fn assign(bones: &Bones, proxy: &Proxy) -> Vec<Flesh> {
    let nearest = Nearest::new(&bones.segments);
    let owners: Vec<usize> = (proxy.positions.par_iter().zip(&proxy.normals))
        .map_init(Vec::new, |costs, (&position, &normal)| nearest.best(position, normal, costs))
        .collect();
    let mut flesh = vec![Flesh::default(); bones.children.len()];
    for ((&owner, &position), &area) in owners.iter().zip(&proxy.positions).zip(&proxy.areas) {
        let segment = &bones.segments[owner];
        let flesh = &mut flesh[segment.joint];
        flesh.area += area;
        flesh.position += position * area;
        flesh.log_distance += (position.distance(segment.closest(position)) + 1e-3).ln() * area;
    }
    flesh
}
