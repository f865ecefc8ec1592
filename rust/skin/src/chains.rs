//! Regions that hang from chains of their own: hair, capes, skirts and jaws.

use std::{cmp::Reverse, collections::BinaryHeap};

use glam::Vec3;
use sinew_core::{Binding, Bone, Progress, Result};

use crate::{
    body::Body,
    bones::Segment,
    diffusion,
    heat::{self, Source},
    nearest::{LEAST_DISTANCE, Nearest},
    proxy::Proxy,
    row::Row,
    sight::Path,
    smoothstep,
};

/// The chains take over from the body between these places along their first bones.
const ROOT_FADE: (f32, f32) = (-0.1, 0.5);
/// Where a region is fused to the body, it blends into it over this share of its first bones' length.
const BORDER_FADE: f32 = 0.3;
/// The same for a jaw, where a wider blend would pull the lower lip into a V.
const JAW_FADE: f32 = 0.12;
/// Cloth lies right on its bones, so it blends as if it were this share of their length away.
const LEAST_BLEND: f32 = 0.3;
/// A bone up to this share further away than the nearest has a say, which keeps the fade at the roots smooth.
const CHAIN_MARGIN: f32 = 0.15;

/// A node of such a region.
#[derive(Clone, Copy)]
struct Hanging {
    row: Row,
    /// The chains' share of the node. The rest is the body's.
    share: f32,
    /// The joint of the body that the nearest chain hangs from.
    carrier: Option<usize>,
    fade_width: f32,
}

/// The chains' weights for every node that hangs from some.
pub struct Chains(Vec<Option<Hanging>>);

impl Chains {
    pub fn new(body: &Body, progress: &Progress) -> Result<Self> {
        let proxy = &body.proxy;
        let sets: Vec<Option<ChainSet>> =
            body.rules.regions.iter().map(|region| ChainSet::new(body, &region.binding)).collect();
        let set_of = |node: usize| sets[proxy.rules[node]?.0 as usize].as_ref();
        let members: Vec<usize> = (0..proxy.positions.len()).filter(|&node| set_of(node).is_some()).collect();
        if members.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let (mut nodes, mut sources, mut costs) = (vec![None; proxy.positions.len()], Vec::new(), Vec::new());
        for (node, set) in members.iter().filter_map(|&node| Some((node, set_of(node)?))) {
            let (hanging, depth) = set.hang(proxy.positions[node], &mut costs);
            sources.push(Source::new(hanging.row, proxy.areas[node], depth, Path::Inside));
            nodes[node] = Some(hanging);
        }

        let sides = diffusion::sides(proxy);
        let place = |node: u32| members.binary_search(&(node as usize)).ok().map(|place| place as u32);
        let within = (sides.iter().filter(|&&([a, b], _)| same_region(proxy, a, b)))
            .filter_map(|&([a, b], conductance)| Some(([place(a)?, place(b)?], conductance)));
        let rows = diffusion::diffuse(&diffusion::matrix_of(&sources, within), &sources, progress)?;
        let distances = distances_from_borders(proxy, &sides, &nodes);
        for ((hanging, row), &node) in nodes.iter_mut().flatten().zip(rows).zip(&members) {
            hanging.row = row.normalised();
            hanging.share *= smoothstep(0.0, hanging.fade_width, distances[node]);
        }
        Ok(Self(nodes))
    }

    pub fn carrier(&self, node: usize) -> Option<usize> {
        self.get(node)?.carrier
    }

    /// Whether the chains, more than the body, move a node.
    pub fn swings(&self, node: usize) -> bool {
        self.get(node).is_some_and(|hanging| hanging.share > 0.5)
    }

    /// Mixes the chains' weights into the body's.
    pub fn apply(&self, rows: &mut [Row]) {
        for (row, hanging) in rows.iter_mut().zip(&self.0) {
            if let Some(hanging) = hanging {
                *row = Row::blend([(&hanging.row, hanging.share), (&*row, 1.0 - hanging.share)]);
            }
        }
    }

    fn get(&self, node: usize) -> Option<&Hanging> {
        self.0.get(node)?.as_ref()
    }
}

/// The bones of one region.
struct ChainSet {
    segments: Vec<Segment>,
    nearest: Nearest,
    is_first: Vec<bool>,
    carriers: Vec<Option<usize>>,
    fade_width: f32,
}

impl ChainSet {
    fn new(body: &Body, binding: &Binding) -> Option<Self> {
        let Binding::Chains(listed) = binding else { return None };
        let bones = &body.bones;
        let mut joints: Vec<usize> =
            listed.iter().copied().filter(|&joint| bones.skeleton.joints[joint].deforms).collect();
        joints.sort_unstable();
        joints.dedup();
        let segments: Vec<Segment> = joints.iter().map(|&joint| bones.plain_segment(joint)).collect();
        let is_first = |&joint: &usize| bones.parent(joint).is_none_or(|parent| joints.binary_search(&parent).is_err());
        let is_first: Vec<bool> = joints.iter().map(is_first).collect();
        let firsts = segments.iter().zip(&is_first).filter(|(_, first)| **first);
        let shortest = firsts.map(|(segment, _)| segment.head.distance(segment.tail)).reduce(f32::min)?;
        let fade = if joints.iter().any(|&joint| bones.is(joint, Bone::Jaw)) { JAW_FADE } else { BORDER_FADE };
        let carries = |&joint: &usize| bones.skeleton.joints[joint].deforms && !bones.reserved[joint];
        let carriers = joints.iter().map(|&joint| bones.skeleton.lineage(joint).find(carries)).collect();
        Some(Self { nearest: Nearest::new(&segments), segments, is_first, carriers, fade_width: shortest * fade })
    }

    /// The unsmoothed weights of a point, and how far they blend.
    fn hang(&self, point: Vec3, costs: &mut Vec<f32>) -> (Hanging, f32) {
        let best = self.nearest.best(point, Vec3::ZERO, costs);
        let bone = &self.segments[best];
        let (mut row, mut faded, mut total) = (Row::default(), 0.0, 0.0);
        for ((segment, &cost), &first) in self.segments.iter().zip(costs.iter()).zip(&self.is_first) {
            let share = heat::share(cost, costs[best], CHAIN_MARGIN);
            row.add(segment.joint, share);
            faded += share * if first { smoothstep(ROOT_FADE.0, ROOT_FADE.1, segment.along(point)) } else { 1.0 };
            total += share;
        }
        let hanging = Hanging {
            row: row.normalised(),
            share: faded / total,
            carrier: self.carriers[best],
            fade_width: self.fade_width,
        };
        (hanging, point.distance(bone.closest(point)).max(bone.head.distance(bone.tail) * LEAST_BLEND) + LEAST_DISTANCE)
    }
}

fn same_region(proxy: &Proxy, a: u32, b: u32) -> bool {
    let region = |node: u32| proxy.rules[node as usize].map(|(region, _)| region);
    region(a) == region(b)
}

/// For each hanging node, how far it is along the surface from one outside its region.
fn distances_from_borders(proxy: &Proxy, sides: &[([u32; 2], f32)], nodes: &[Option<Hanging>]) -> Vec<f32> {
    let mut neighbours = vec![Vec::new(); nodes.len()];
    // The bits of a float that is not negative sort as the float does.
    let mut waiting = BinaryHeap::new();
    for (from, to) in
        sides.iter().flat_map(|&([a, b], _)| [(a, b), (b, a)]).filter(|&(_, to)| nodes[to as usize].is_some())
    {
        let length = proxy.positions[from as usize].distance(proxy.positions[to as usize]);
        if same_region(proxy, from, to) {
            neighbours[from as usize].push((to, length));
        } else {
            waiting.push(Reverse((length.to_bits(), to)));
        }
    }
    let mut distances = vec![f32::INFINITY; nodes.len()];
    while let Some(Reverse((bits, node))) = waiting.pop() {
        let distance = f32::from_bits(bits);
        if distance < distances[node as usize] {
            distances[node as usize] = distance;
            waiting.extend(
                neighbours[node as usize].iter().map(|&(next, length)| Reverse(((distance + length).to_bits(), next))),
            );
        }
    }
    distances
}
