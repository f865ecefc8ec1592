//! Short paths along the mesh's edges, from the middle of each zone.

use std::{cmp::Reverse, collections::BinaryHeap};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sinew_core::{Progress, Result};
use sinew_geometry::Surface;

use super::{Truth, Zone};

/// A search goes on until it has seen this many times its zone's points, so that later paths need few bends.
const SURROUNDINGS: usize = 8;

/// Another zone, and the length of a path between the two zones' middles.
pub(super) type Link = (usize, f32);

/// Paths between the zones' middles, which are points of the surface.
pub(super) struct Paths {
    pub links: Vec<Vec<Link>>,
    /// The length of the path to each zone's farthest point.
    pub extents: Vec<f32>,
    /// The pairs of zones that share a point.
    pub neighbours: Vec<[u32; 2]>,
}

/// `welded` gives each of the truth's points' place in the surface.
pub(super) fn measure(truth: &Truth, surface: &Surface, welded: &[u32], progress: &Progress) -> Result<Paths> {
    let mut edges = vec![Vec::new(); surface.points.len()];
    for (step, triangle) in truth.triangles.iter().enumerate() {
        progress.tick(step)?;
        let corners = triangle.map(|point| welded[point as usize]);
        for (from, to) in
            [(0, 1), (1, 2), (2, 0), (1, 0), (2, 1), (0, 2)].map(|(a, b)| (corners[a] as usize, corners[b]))
        {
            if !edges[from].contains(&to) {
                edges[from].push(to);
            }
        }
    }
    let middle = |zone: &Zone| {
        let off_centre = |place: &&u32| surface.points[**place as usize].distance_squared(zone.centre).to_bits();
        welded[zone.points.clone()].iter().min_by_key(off_centre).copied().unwrap_or(0)
    };
    let search =
        |zone: &Zone| progress.check().map(|()| search(surface, &edges, middle(zone), &welded[zone.points.clone()]));
    let reached: Vec<FxHashMap<u32, f32>> = truth.zones.par_iter().map(search).collect::<Result<_>>()?;

    // Each place, with the zones that have it and its distance from their middles.
    let mut owners: Vec<Vec<Link>> = vec![Vec::new(); surface.points.len()];
    let mut extents = vec![0.0_f32; truth.zones.len()];
    for (number, zone) in truth.zones.iter().enumerate() {
        progress.check()?;
        for place in &welded[zone.points.clone()] {
            let distance = reached[number].get(place).copied().unwrap_or(zone.radius);
            owners[*place as usize].push((number, distance));
            extents[number] = extents[number].max(distance);
        }
    }
    let links = |reached: &FxHashMap<u32, f32>| {
        progress.check()?;
        let through =
            |(&place, &far): (&u32, &f32)| owners[place as usize].iter().map(move |&(zone, rest)| (zone, far + rest));
        let mut links: Vec<Link> = reached.iter().flat_map(through).collect();
        links.sort_unstable_by_key(|link| (link.0, link.1.to_bits()));
        links.dedup_by_key(|link| link.0);
        Ok(links)
    };
    progress.check()?;
    let mut neighbours = Vec::new();
    for shared in &owners {
        for (last, own) in shared.iter().enumerate() {
            neighbours.extend(shared[..last].iter().map(|other| [other.0 as u32, own.0 as u32]));
        }
    }
    neighbours.sort_unstable();
    neighbours.dedup();
    Ok(Paths { links: reached.par_iter().map(links).collect::<Result<_>>()?, extents, neighbours })
}

/// Distances from `start` to a zone's own places and to those around them.
fn search(surface: &Surface, edges: &[Vec<u32>], start: u32, own: &[u32]) -> FxHashMap<u32, f32> {
    let (mut settled, mut missing) = (FxHashMap::default(), own.len());
    // The bits of floats that are not negative sort as the floats do.
    let mut pending = BinaryHeap::from([Reverse((0, start))]);
    while let Some(Reverse((bits, place))) = pending.pop() {
        if settled.contains_key(&place) {
            continue;
        }
        let (distance, position) = (f32::from_bits(bits), surface.points[place as usize]);
        settled.insert(place, distance);
        missing -= own.iter().filter(|&&point| point == place).count();
        if settled.len() > SURROUNDINGS * own.len() * if missing > 0 { SURROUNDINGS } else { 1 } {
            break;
        }
        for &next in edges[place as usize].iter().filter(|next| !settled.contains_key(next)) {
            pending.push(Reverse(((distance + position.distance(surface.points[next as usize])).to_bits(), next)));
        }
    }
    settled
}
