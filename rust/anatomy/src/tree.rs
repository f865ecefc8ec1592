//! A curve skeleton of the solid, after TEASAR (Sato et al.): the cell that sticks out furthest from the skeleton
//! so far is joined to it along the deepest route, until nothing sticks out. It needs no clean topology, so a hand
//! that touches a thigh is still reached through its arm.

use glam::Vec3;
use rayon::prelude::*;

use crate::{
    measure::{least, most, peak},
    solid::{NONE, Solid},
};

/// A bump lower than this share of the body's size gets no branch.
const LEAST_PROTRUSION: f32 = 0.022;
/// Nor does one within this share of the nearest ball's radius, since bodies are not round.
const BALL_SLACK: f32 = 0.3;
const MOST_BRANCHES: usize = 72;
/// A cell's toll falls with this power of its depth. High enough that a limb beats a short cut through a contact.
const DEPTH_POWER: i32 = 3;
/// Where an arm rests on the ribs the solid is one, but two skins lie between. Crossing one costs this many times more,
/// plus a flat fee so that routes do not go far out of their way to cross where it is deep.
/// Running along a buried skin is as costly, which keeps routes out of the gaps between layers of clothes.
const SKIN_TOLL: f32 = 20.0;
const SKIN_FEE: f32 = 4.0;

/// A ball inside the body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub position: Vec3,
    pub radius: f32,
    pub parent: Option<usize>,
    pub branch: usize,
}

/// A run of nodes from an earlier branch out to a tip.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub nodes: std::ops::Range<usize>,
    /// How far its tip was, through the body, from the balls of earlier branches.
    pub protrusion: f32,
    /// The node that was nearest. For a rib of a membrane this is not where the branch forks.
    pub anchor: usize,
}

impl Branch {
    pub fn tip(&self) -> usize {
        self.nodes.end - 1
    }
}

/// Nodes, parents first, from the deepest cell outwards.
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    pub branches: Vec<Branch>,
    /// For each cell of the solid, the node whose ball is nearest through the body.
    pub owners: Vec<u32>,
}

/// The deepest route from the root to every cell.
struct Routes {
    root: usize,
    previous: Vec<u32>,
    lengths: Vec<f32>,
    /// The end of the longest route through each cell.
    furthest: Vec<u32>,
}

impl Routes {
    fn new(solid: &Solid, cell: f32) -> Self {
        // Averaging over neighbours tips the plateaus of boxy bodies towards their middles.
        let mean_depth = |number: usize| {
            let around: f32 = solid.neighbours(number).map(|other| solid.radii[other]).sum();
            (around + 6.0 * solid.radii[number]) / 32.0
        };
        let depths: Vec<f32> = (0..solid.len()).into_par_iter().map(mean_depth).collect();
        let middle = solid.positions.iter().sum::<Vec3>() / solid.len() as f32;
        let root = most(0..solid.len(), |&number| depths[number] - 0.05 * solid.positions[number].distance(middle));
        let root = root.unwrap_or(0);
        let tolls: Vec<f32> =
            depths.iter().map(|depth| (depths[root] / (depth + 0.3 * cell)).powi(DEPTH_POWER)).collect();
        let (mut previous, mut lengths) = (vec![NONE; solid.len()], vec![0.0; solid.len()]);
        let mut costs = vec![f32::MAX; solid.len()];
        costs[root] = 0.0;
        let reached =
            |to: usize, from: usize, length: f32| (previous[to], lengths[to]) = (from as u32, lengths[from] + length);
        solid.spread(
            &[root],
            &mut costs,
            |to, length, crosses_skin| {
                if crosses_skin || solid.lining[to] {
                    SKIN_TOLL * length * tolls[to] + f32::from(crosses_skin) * SKIN_FEE
                } else {
                    length * tolls[to]
                }
            },
            reached,
        );
        let mut furthest: Vec<u32> = (0..solid.len() as u32).collect();
        let mut order = furthest.clone();
        order.par_sort_unstable_by_key(|&number| (std::cmp::Reverse(lengths[number as usize].to_bits()), number));
        for number in order.into_iter().map(|number| number as usize).filter(|&number| previous[number] != NONE) {
            let from = previous[number] as usize;
            if lengths[furthest[number] as usize] > lengths[furthest[from] as usize] {
                furthest[from] = furthest[number];
            }
        }
        Self { root, previous, lengths, furthest }
    }

    fn back_from(&self, number: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(number), |&at| (self.previous[at] != NONE).then_some(self.previous[at] as usize))
    }
}

impl Tree {
    pub fn new(solid: &Solid, cell: f32) -> Self {
        let routes = Routes::new(solid, cell);
        let mut tree = Self { nodes: Vec::new(), branches: Vec::new(), owners: vec![0; solid.len()] };
        // Distances to the nearest ball's surface, shifted so that none is negative.
        let (mut gaps, shift) = (vec![f32::MAX; solid.len()], peak(solid.radii.iter().copied()));
        tree.grow(solid, &[routes.root], None, &mut gaps, shift);
        let mut outside: Vec<usize> = (0..solid.len()).filter(|&number| gaps[number] < f32::MAX).collect();
        while tree.branches.len() < MOST_BRANCHES {
            let slack = |number: usize| LEAST_PROTRUSION + BALL_SLACK * tree.nodes[tree.owners[number] as usize].radius;
            outside.retain(|&number| gaps[number] - shift > slack(number));
            let Some(&peak_cell) = most(&outside, |&&number| gaps[number]) else { break };
            let protrusion = gaps[peak_cell] - shift;
            // Where a limb's end touches the body, its middle sticks out most. The route goes on to the true end.
            let midway = routes.back_from(peak_cell).find(|&at| gaps[at] - shift < 0.7 * protrusion);
            let beyond = routes.furthest[midway.unwrap_or(peak_cell)] as usize;
            let goes_on = routes.lengths[beyond] > routes.lengths[peak_cell] + 0.5 * protrusion + LEAST_PROTRUSION
                && midway.is_some_and(|at| gaps[at] - shift > LEAST_PROTRUSION);
            let tip = if goes_on { beyond } else { peak_cell };
            let is_clear =
                |at: &usize| gaps[*at] - shift > (0.8 * cell - 0.3 * solid.radii[*at]).max(-0.3 * solid.radii[*at]);
            let mut route: Vec<usize> = routes.back_from(tip).collect();
            // The route is cut where it last leaves the skeleton's balls, so a contact near the tip does not end it.
            let kept = route.iter().rposition(is_clear).unwrap_or(0);
            let joint = solid.positions[route[(kept + 1).min(route.len() - 1)]];
            route.truncate(kept + 1);
            route.reverse();
            let parent = least(0..tree.nodes.len(), |&node| {
                tree.nodes[node].position.distance(joint) - 0.5 * tree.nodes[node].radius
            });
            let (first, anchor) = (tree.nodes.len(), tree.owners[peak_cell] as usize);
            tree.grow(solid, &route, parent, &mut gaps, shift);
            tree.branches.push(Branch { nodes: first..tree.nodes.len(), protrusion, anchor });
            outside.retain(|&number| number != peak_cell);
        }
        tree
    }

    fn grow(&mut self, solid: &Solid, route: &[usize], mut parent: Option<usize>, gaps: &mut [f32], shift: f32) {
        for &number in route {
            let (position, radius) = (solid.positions[number], solid.radii[number]);
            if shift - radius < gaps[number] {
                (gaps[number], self.owners[number]) = (shift - radius, self.nodes.len() as u32);
            }
            self.nodes.push(Node { position, radius, parent, branch: self.branches.len() });
            parent = Some(self.nodes.len() - 1);
        }
        solid.spread(route, gaps, |_, length, _| length, |to, from, _| self.owners[to] = self.owners[from]);
    }

    /// A node, then each of its ancestors.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The last node that the ways from the root to two nodes share.
    pub fn fork(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let later = if a > b { &mut a } else { &mut b };
            *later = self.nodes[*later].parent.unwrap_or(0);
        }
        a
    }

    /// The nodes from one to another, both included.
    pub fn path(&self, from: usize, to: usize) -> Vec<usize> {
        let fork = self.fork(from, to);
        let mut down: Vec<usize> = self.lineage(to).take_while(|&node| node != fork).collect();
        down.reverse();
        self.lineage(from).take_while(|&node| node != fork).chain([fork]).chain(down).collect()
    }
}
