//! Distance along the skin, between zones.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::Vec3A;
use rayon::prelude::*;
use sinew_core::{Progress, Result, Skeleton};
use sinew_geometry::{DisjointSets, Surface};

use super::{
    Truth, Zone,
    paths::Paths,
    triangles::{intersection, nearest_point},
};

/// Loose shells this close, as a share of the height, touch.
const TOUCHING: f32 = 0.004;
/// Two zones are a crease only if even their far sides are near. This caps what those add, as a share of the crease
/// distance, for each degree of doubt.
const MOST_EXTENT: [f32; Doubt::DEGREES] = [0.18, 0.235, 0.29, 0.35, 0.5];
/// Joints this many steps apart in the tree move together, counting only joints that have surface.
const KIN: usize = 2;

/// How far inside the edge of a crease two zones lie. Distance along the skin is only so exact, above all over large
/// triangles, so solvers also part what is just inside if that is cheap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Doubt(pub u8);

impl Doubt {
    pub const DEGREES: usize = 5;
    /// Their crossing counts.
    pub const NONE: Self = Self(0);
    /// A pose that is clear up to this is left alone.
    pub const SLIGHT: Self = Self(2);
    /// Baked shapes and fields keep them apart.
    pub const LIKELY: Self = Self(3);
    pub const MOST: Self = Self(Self::DEGREES as u8 - 1);
    /// A crease, or an overlap at rest.
    pub const IGNORED: Self = Self(Self::DEGREES as u8);
}

/// The doubt of each pair of zones.
#[derive(Clone, Debug, Default)]
pub(super) struct Doubts {
    zones: usize,
    table: Vec<Doubt>,
}

/// Links zones on different shells that lie against each other and move together. A shell that touches nothing is
/// linked where it comes nearest to the rest.
pub(super) fn link_shells(
    paths: &mut Paths,
    truth: &Truth,
    surface: &Surface,
    welded: &[u32],
    skeleton: &Skeleton,
    progress: &Progress,
) -> Result<()> {
    let joined = paths.neighbours.len();
    let shell = |zone: &Zone| surface.shell_of_point[welded[zone.points.start] as usize];
    paths.neighbours.extend(touching(truth, shell, skeleton, progress)?);
    join_islands(truth, &mut paths.neighbours, progress)?;
    for [a, b] in paths.neighbours[joined..].iter().map(|pair| pair.map(|zone| zone as usize)) {
        let length = truth.zones[a].centre.distance(truth.zones[b].centre);
        paths.links[a].push((b, length));
        paths.links[b].push((a, length));
    }
    Ok(())
}

fn touching(
    truth: &Truth,
    shell: impl Fn(&Zone) -> u32 + Sync,
    skeleton: &Skeleton,
    progress: &Progress,
) -> Result<Vec<[u32; 2]>> {
    let above = |joint: usize| skeleton.lineage(joint).filter(|&own| !truth.zones_of(own).is_empty()).take(KIN + 1);
    let kin: Vec<Vec<usize>> = (0..skeleton.joints.len()).map(|joint| above(joint).collect()).collect();
    let move_together = |a: usize, b: usize| {
        (kin[a].iter().enumerate()).any(|(steps, own)| kin[b].iter().take(KIN + 1 - steps).any(|other| other == own))
    };
    let gap = TOUCHING * truth.height;
    let partners = |(number, a): (usize, &Zone)| -> Result<Vec<[u32; 2]>> {
        progress.check()?;
        let is_near = |b: &Zone| a.centre.distance(b.centre) < a.radius + b.radius + gap;
        let is_partner =
            |b: &Zone| is_near(b) && shell(a) != shell(b) && move_together(a.joint, b.joint) && touch(truth, a, b, gap);
        Ok((0..number).filter(|&b| is_partner(&truth.zones[b])).map(|b| [b as u32, number as u32]).collect())
    };
    Ok(truth.zones.par_iter().enumerate().map(partners).collect::<Result<Vec<_>>>()?.concat())
}

fn touch(truth: &Truth, a: &Zone, b: &Zone, gap: f32) -> bool {
    let boxed = |face: usize| {
        let corners @ [p, q, r] = truth.triangles[face].map(|point| truth.points[point as usize]);
        (corners, p.min(q).min(r) - gap / 2.0, p.max(q).max(r) + gap / 2.0)
    };
    let grazes = |point: Vec3A, other: [Vec3A; 3]| nearest_point(point, other).distance(point) < gap;
    let others: Vec<_> = b.triangles.clone().map(boxed).collect();
    a.triangles.clone().map(boxed).any(|(own, min, max)| {
        let mut near = others.iter().filter(|other| (min.cmple(other.2) & other.1.cmple(max)).all());
        near.any(|&(other, ..)| intersection(own, other).is_some() || grazes(own[0], other) || grazes(other[0], own))
    })
}

/// Links each island to its nearest, until one is left.
fn join_islands(truth: &Truth, pairs: &mut Vec<[u32; 2]>, progress: &Progress) -> Result<()> {
    let zones = &truth.zones;
    let mut sets = DisjointSets::new(zones.len());
    let mut islands = zones.len() - pairs.iter().filter(|pair| sets.join(pair[0], pair[1])).count();
    while islands > 1 {
        let island: Vec<usize> = (0..zones.len() as u32).map(|zone| sets.find(zone) as usize).collect();
        let mut nearest: Vec<Option<(f32, [u32; 2])>> = vec![None; zones.len()];
        for a in 0..zones.len() {
            progress.check()?;
            for b in (0..a).filter(|&b| island[a] != island[b]) {
                let gap = zones[a].centre.distance_squared(zones[b].centre);
                for own in [island[a], island[b]] {
                    if nearest[own].is_none_or(|(least, _)| gap < least) {
                        nearest[own] = Some((gap, [b as u32, a as u32]));
                    }
                }
            }
        }
        for (_, pair) in nearest.into_iter().flatten().filter(|(_, pair)| sets.join(pair[0], pair[1])) {
            pairs.push(pair);
            islands -= 1;
        }
    }
    Ok(())
}

impl Doubts {
    /// Pairs count if they can move apart, are not neighbours, and reach `crease` from each other along the skin.
    pub fn new(truth: &Truth, paths: &Paths, crease: f32, progress: &Progress) -> Result<Self> {
        let zones = &truth.zones;
        let mut doubts = Self { zones: zones.len(), table: vec![Doubt::IGNORED; zones.len().pow(2)] };
        doubts.table.par_chunks_mut(zones.len().max(1)).enumerate().try_for_each(|(source, row)| {
            let is_rigid = |zone: &Zone| zone.joint == zones[source].joint && zone.blend.len() == 1;
            for (zone, distance) in distances(paths, source, crease).into_iter().enumerate() {
                if zone != source && !(is_rigid(&zones[source]) && is_rigid(&zones[zone])) {
                    let extent = paths.extents[source] + paths.extents[zone];
                    let is_short = |most: &&f32| distance + extent.min(**most * crease) < crease;
                    row[zone] = Doubt(MOST_EXTENT.iter().filter(is_short).count() as u8);
                }
            }
            progress.check()
        })?;
        for a in 0..zones.len() {
            progress.check()?;
            (0..a).for_each(|b| doubts.set(a, b, doubts.get(a, b).max(doubts.get(b, a))));
        }
        paths.neighbours.iter().for_each(|&[a, b]| doubts.ignore(a as usize, b as usize));
        Ok(doubts)
    }

    pub fn get(&self, a: usize, b: usize) -> Doubt {
        self.table[a * self.zones + b]
    }

    pub fn ignore(&mut self, a: usize, b: usize) {
        self.set(a, b, Doubt::IGNORED);
    }

    fn set(&mut self, a: usize, b: usize, doubt: Doubt) {
        self.table[a * self.zones + b] = doubt;
        self.table[b * self.zones + a] = doubt;
    }
}

/// From one zone's middle to each other's, or infinity past `reach`.
fn distances(paths: &Paths, source: usize, reach: f32) -> Vec<f32> {
    let mut distances = vec![f32::INFINITY; paths.links.len()];
    // The bits of floats that are not negative sort as the floats do.
    let mut pending = BinaryHeap::from([Reverse((0, source))]);
    distances[source] = 0.0;
    while let Some(Reverse((bits, zone))) = pending.pop() {
        let distance = f32::from_bits(bits);
        if distance > distances[zone] {
            continue;
        }
        for &(next, length) in &paths.links[zone] {
            if distance + length < distances[next].min(reach) {
                distances[next] = distance + length;
                pending.push(Reverse((distances[next].to_bits(), next)));
            }
        }
    }
    distances
}
