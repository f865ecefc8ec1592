//! Refines a patch, and cuts it along curves that are drawn in a picture of it.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::{Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use sinew_core::{Bounds, Error, Progress, Result};
use sinew_face::best;
use sinew_geometry::DisjointSets;

use super::patch::{Patch, key};
use crate::shot::Shot;

/// A curve that passes this near a node, as a share of an edge, goes through it, and leaves no sliver.
const SNAP: f32 = 0.12;
/// A slit would rather go this many times further than leave its curve.
const DETOUR: f32 = 8.0;
/// Halving ends after this many rounds, which takes an edge of the whole head's size down to a thousandth.
const MOST_ROUNDS: usize = 12;

/// The two sides of a slit, from the lesser x to the greater. They share their first and last node.
pub struct Slit {
    pub upper: Vec<u32>,
    pub lower: Vec<u32>,
}

impl Patch<'_> {
    /// Halves edges until none is longer than `longest` says for its two ends.
    pub fn refine(&mut self, longest: impl Fn([Vec3; 2]) -> f32, progress: &Progress) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            progress.check()?;
            let is_long = |ends: [Vec3; 2]| ends[0].distance(ends[1]) > longest(ends);
            if self.split(|patch, edge| is_long(edge.map(|node| patch.at(node))).then_some(0.5)).is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Makes edges follow the curve on which `height` is zero, within a window, and returns the nodes on it.
    pub fn score(
        &mut self,
        shot: &Shot,
        is_within: impl Fn(Vec3) -> bool,
        height: impl Fn(Vec2) -> f32,
    ) -> FxHashSet<u32> {
        let mut heights = vec![f32::NAN; self.points.len()];
        let mut is_done = vec![false; self.points.len()];
        for &node in self.facets.iter().flat_map(|facet| &facet.nodes) {
            if !std::mem::replace(&mut is_done[node as usize], true) {
                let at = shot.lens.local(self.at(node));
                heights[node as usize] = if is_within(at) { height(at.truncate()) } else { f32::NAN };
            }
        }
        let crossing = |[a, b]: [u32; 2]| {
            let (a, b) = (heights[a as usize], heights[b as usize]);
            (a * b < 0.0 || (a == 0.0) != (b == 0.0) && (a + b).is_finite()).then(|| a / (a - b))
        };
        let mut on_curve = FxHashSet::default();
        for [a, b, c] in self.facets.iter().map(|facet| facet.nodes) {
            for edge in [[a, b], [b, c], [c, a]] {
                let Some(along) = crossing(edge) else { continue };
                on_curve.extend(
                    [(along < SNAP, edge[0]), (along > 1.0 - SNAP, edge[1])]
                        .into_iter()
                        .filter(|own| own.0)
                        .map(|own| own.1),
                );
            }
        }
        let made = self.split(|_, edge| crossing(edge).filter(|_| !edge.iter().any(|node| on_curve.contains(node))));
        on_curve.extend(made);
        on_curve
    }

    /// Cuts along y = `curve(x)` between two x, and parts the sides by `gap`, so that no welding joins them again.
    pub fn slit(&mut self, shot: &Shot, [from, to]: [f32; 2], curve: impl Fn(f32) -> f32, gap: f32) -> Result<Slit> {
        let is_within = |at: Vec3| {
            let is_shallow = at.z > shot.depths.at(at.truncate()) - 0.7;
            (from - 0.1..to + 0.1).contains(&at.x) && (at.y - curve(at.x)).abs() < 0.15 && is_shallow
        };
        let on_curve = self.score(shot, is_within, |at| at.y - curve(at.x));
        let links = self.links(|point| is_within(shot.lens.local(point)));
        // A cut beside this one may have left crumbs.
        let mut sets = DisjointSets::new(self.points.len());
        links.iter().for_each(|link| _ = sets.join(link[0], link[1]));
        let mut pieces: Vec<[u32; 2]> = on_curve.iter().map(|&node| [sets.find(node), node]).collect();
        pieces.sort_unstable();
        let span =
            |piece: &&[[u32; 2]]| Bounds::of(piece.iter().map(|own| shot.lens.local(self.at(own[1])))).extent().x;
        let main = best(pieces.chunk_by(|a, b| a[0] == b[0]), span).unwrap_or_default();
        let ends = [from, to].map(|x| {
            let end = shot.lens.local(shot.on_skin(Vec2::new(x, curve(x))));
            // What the picture shows at the corner may be a cheek or a fold that lies before it.
            let miss = |node: u32| (shot.lens.local(self.at(node)) - end) * Vec3::new(1.0, 1.0, 0.3);
            best(main.iter().map(|own| own[1]), |&node| -miss(node).length())
        });
        let path = self.path(ends, &on_curve, &links).filter(|path| path.len() > 2);
        let upper = path.ok_or_else(|| {
            Error::InvalidInput(
                "the face cannot be opened: its skin is broken along a lid or the lips; pin them in the edits".into(),
            )
        })?;
        let mut lower = upper.clone();
        for at in 1..upper.len() - 1 {
            let (point, half) = (self.at(upper[at]), shot.lens.space.world_offset(0.5 * gap * Vec3::Y));
            (lower[at], self.points[upper[at] as usize]) = (self.add_node(point - half), point + half);
        }
        let twins: FxHashMap<u32, u32> = upper.iter().copied().zip(lower.iter().copied()).collect();
        let depth = |point: Vec3| {
            let at = shot.lens.local(point);
            curve(at.x) - at.y
        };
        let is_between = |node: &u32| (from + 0.02..to - 0.02).contains(&shot.lens.local(self.at(*node)).x);
        let mut strays: Vec<u32> =
            on_curve.into_iter().filter(|node| !twins.contains_key(node)).filter(is_between).collect();
        strays.sort_unstable();
        for facet in self.below(&upper, depth) {
            self.facets[facet].nodes.iter_mut().for_each(|node| *node = twins.get(node).copied().unwrap_or(*node));
        }
        self.part_bridges(shot, strays, gap, |point| depth(point) > 0.0);
        Ok(Slit { upper, lower })
    }

    /// Cuts whatever else crosses a slit, such as the far side of a tunnel, which would be stretched across it.
    fn part_bridges(&mut self, shot: &Shot, strays: Vec<u32>, gap: f32, is_low: impl Fn(Vec3) -> bool) {
        let down = shot.lens.space.world_offset(gap * Vec3::NEG_Y);
        let twins: FxHashMap<u32, u32> =
            strays.into_iter().map(|node| (node, self.add_node(self.at(node) + down))).collect();
        for row in 0..self.facets.len() {
            if self.facets[row].nodes.iter().any(|node| twins.contains_key(node))
                && is_low(self.centre(&self.facets[row]))
            {
                self.facets[row].nodes.iter_mut().for_each(|node| *node = twins.get(node).copied().unwrap_or(*node));
            }
        }
    }

    /// The edges of the facets that pass a test, both ways and in order.
    fn links(&self, is_within: impl Fn(Vec3) -> bool) -> Vec<[u32; 2]> {
        let near = self.facets.iter().filter(|facet| is_within(self.centre(facet))).map(|facet| facet.nodes);
        let mut links: Vec<[u32; 2]> =
            near.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a], [b, a], [c, b], [a, c]]).collect();
        links.sort_unstable();
        links
    }

    /// The shortest way along links, which keeps to the curve wherever that is unbroken.
    fn path(&self, ends: [Option<u32>; 2], on_curve: &FxHashSet<u32>, links: &[[u32; 2]]) -> Option<Vec<u32>> {
        let [from, to] = [ends[0]?, ends[1]?];
        // Lengths are not negative, so their bits sort as they do.
        let (mut queue, mut came_from) = (BinaryHeap::from([Reverse((0_u32, from, from))]), FxHashMap::default());
        while let Some(Reverse((length, node, before))) = queue.pop().filter(|_| !came_from.contains_key(&to)) {
            if came_from.contains_key(&node) {
                continue;
            }
            came_from.insert(node, before);
            for &[_, next] in
                links[links.partition_point(|link| link[0] < node)..].iter().take_while(|link| link[0] == node)
            {
                let cost = if on_curve.contains(&node) && on_curve.contains(&next) { 1.0 } else { DETOUR };
                queue.push(Reverse((
                    (f32::from_bits(length) + cost * self.at(node).distance(self.at(next))).to_bits(),
                    next,
                    node,
                )));
            }
        }
        came_from.get(&to)?;
        let mut path: Vec<u32> =
            std::iter::successors(Some(to), |&node| (node != from).then(|| came_from[&node])).collect();
        path.reverse();
        Some(path)
    }

    /// The facets at a path's inner nodes that are on its lower side, as whole runs that the path does not part.
    fn below(&self, path: &[u32], depth: impl Fn(Vec3) -> f32) -> Vec<usize> {
        let inner: FxHashSet<u32> = path[1..path.len() - 1].iter().copied().collect();
        let cut: FxHashSet<[u32; 2]> = path.windows(2).map(|two| key(two[0], two[1])).collect();
        let around: Vec<usize> = (0..self.facets.len())
            .filter(|&at| self.facets[at].nodes.iter().any(|node| inner.contains(node)))
            .collect();
        let (mut sets, mut first_at) = (DisjointSets::new(around.len()), FxHashMap::default());
        for (&facet, row) in around.iter().zip(0..) {
            let [a, b, c] = self.facets[facet].nodes;
            for edge in [key(a, b), key(b, c), key(c, a)] {
                if !cut.contains(&edge) && edge.iter().any(|node| inner.contains(node)) {
                    sets.join(row, *first_at.entry(edge).or_insert(row));
                }
            }
        }
        // A run that lies on both sides, as at a tunnel, is judged a facet at a time.
        let is_low: Vec<bool> = around.iter().map(|&facet| depth(self.centre(&self.facets[facet])) > 0.0).collect();
        let mut votes = vec![[0; 2]; around.len()];
        is_low.iter().zip(0..).for_each(|(&is_low, row)| votes[sets.find(row) as usize][usize::from(is_low)] += 1);
        let verdict = |row: &usize| match votes[sets.find(*row as u32) as usize] {
            [high, low] if low > 3 * high || high > 3 * low => low > high,
            _ => is_low[*row],
        };
        (0..around.len()).filter(verdict).map(|row| around[row]).collect()
    }
}
