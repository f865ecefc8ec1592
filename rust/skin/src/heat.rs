//! Which bones warm each node directly, and how strongly.

use std::cmp::Ordering;

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Progress, Result};

use crate::{
    body::Body,
    chains::Chains,
    nearest::{LEAST_DISTANCE, Nearest},
    row::Row,
};

/// A node is held to its bone with this stiffness, over the square of their distance. More is crisper.
const HEAT: f32 = 3.5;
/// A bone that costs up to this share more than the best one shares the node.
const SHARED_MARGIN: f32 = 0.03;
/// When the best bone is hidden, others are tried up to this many times its cost.
const SECOND_CHOICE: f32 = 1.5;
const DETOUR: f32 = 2.5;
const DETOUR_POWER: f32 = 4.0;
const DEPTH_POWER: f32 = 0.0;
const FACED_POWER: f32 = 2.0;
/// A bone outside a node's own piece costs this many times as much as one inside it.
const OUTSIDE_COST: f32 = 1.0;
/// No more rays than this are cast from one node.
const MOST_RAYS: usize = 6;
/// The share of the heat that reaches a node whose bone lies outside its own piece.
const OUTSIDE_HEAT: f32 = 0.2;
/// The share of the heat that reaches a node hidden from every bone. It matters only if nothing else does.
const HIDDEN_HEAT: f32 = 0.001;
/// Holds a node to given weights, against conductances that are about one.
const PINNED: f32 = 1e3;
/// A ray ignores hits within this share of its length, which are the node's own triangles.
const OWN_TRIANGLES: f32 = 2e-3;
/// A ray that leaves the surface more steeply than this cosine starts in the air.
const GRAZING: f32 = 0.1;

/// The way from a node to a bone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// It stays inside the node's own piece.
    Inside,
    /// It leaves the piece for a bone that is not in it.
    Outside,
    /// It crosses air to another part of the body.
    Hidden,
}

/// The pull of the bones on one node.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub row: Row,
    pub strength: f32,
    /// How far away the bone is, which is also how far weights blend here.
    pub depth: f32,
    pub path: Path,
}

impl Source {
    pub fn new(row: Row, area: f32, depth: f32, path: Path) -> Self {
        let share = match path {
            Path::Inside => 1.0,
            Path::Outside => OUTSIDE_HEAT,
            Path::Hidden => HIDDEN_HEAT,
        };
        Self { row, strength: HEAT * share * area / (depth * depth), depth, path }
    }
}

/// One source for each node.
pub fn sources(body: &Body, chains: &Chains, progress: &Progress) -> Result<Vec<Source>> {
    let nearest = Nearest::new(&body.bones.segments);
    let source = |scratch: &mut Scratch, node: usize| {
        progress.check()?;
        let source = source_of(body, &nearest, node, scratch);
        let moves_body = |row: &Row| row.iter().all(|(joint, _)| !body.bones.reserved[joint]);
        Ok(match (body.rules.fixed(body.proxy.rules[node]).filter(moves_body), chains.carrier(node)) {
            (Some(row), _) => Source { row: row.normalised(), strength: PINNED, ..source },
            (_, Some(joint)) => Source::new(Row::single(joint), body.proxy.areas[node], source.depth, Path::Outside),
            _ => source,
        })
    };
    (0..body.proxy.positions.len()).into_par_iter().map_init(Scratch::default, source).collect()
}

/// Holds each node that has a row in `given` to that row.
pub fn pin(sources: &mut [Source], given: &[Row]) {
    for (source, &row) in sources.iter_mut().zip(given).filter(|(_, row)| !row.is_empty()) {
        *source = Source { row, strength: PINNED, ..*source };
    }
}

/// How much a bone shares a node whose best bone costs `least`.
pub fn share(cost: f32, least: f32) -> f32 {
    (1.0 - (cost / least - 1.0) / SHARED_MARGIN).max(0.0).powi(2)
}

#[derive(Default)]
struct Scratch {
    costs: Vec<f32>,
    candidates: Vec<usize>,
    seen: Vec<(usize, f32)>,
    crossings: Vec<(f32, bool, u32)>,
}

fn source_of(body: &Body, nearest: &Nearest, node: usize, scratch: &mut Scratch) -> Source {
    let Scratch { costs, candidates, seen, crossings } = scratch;
    let (position, area) = (body.proxy.positions[node], body.proxy.areas[node]);
    let closest = nearest.best(position, Vec3::ZERO, costs);
    let closest = position.distance(body.bones.segments[closest].closest(position)) + LEAST_DISTANCE;
    let cheapest = nearest.best(position, body.proxy.normals[node], costs);
    let limit = costs[cheapest] * (SECOND_CHOICE + SHARED_MARGIN);
    candidates.clear();
    candidates.extend((0..costs.len()).filter(|&segment| costs[segment] <= limit));
    candidates.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));

    let depth_of = |segment: usize| position.distance(body.bones.segments[segment].closest(position)) + LEAST_DISTANCE;
    seen.clear();
    let mut best = (costs[cheapest] * SECOND_CHOICE, cheapest, Path::Hidden);
    for &index in candidates.iter().take(MOST_RAYS) {
        let segment = &body.bones.segments[index];
        if share(costs[index], best.0) == 0.0 && best.2 != Path::Hidden {
            break;
        }
        let path = path_to(body, node, segment.closest(position), crossings);
        let cost = costs[index] * if path == Path::Outside { OUTSIDE_COST } else { 1.0 };
        if path != Path::Hidden {
            seen.push((segment.joint, cost));
            if cost < best.0 || best.2 == Path::Hidden {
                best = (cost, index, path);
            }
        }
    }
    let (least, index, path) = best;
    let joint = body.bones.segments[index].joint;
    // A joint with several segments counts once, by its cheapest.
    seen.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    seen.dedup_by_key(|&mut (joint, _)| joint);
    let shared: Row = seen.iter().map(|&(joint, cost)| (joint, share(cost, least))).collect();
    let depth = depth_of(index);
    let directness = (DETOUR * closest / depth).min(1.0).powf(DETOUR_POWER) * (depth / 0.05).powf(DEPTH_POWER) * (0.5 + 0.5 * body.proxy.normals[node].dot(position - body.bones.segments[index].closest(position)) / depth).max(0.05).powf(FACED_POWER);
    let row = if shared.is_empty() { Row::single(joint) } else { shared.normalised() };
    Source::new(row, area * directness * body.bones.habits[joint].heat, depth, path)
}

/// Follows the straight way from a node to a point of a bone. Passing into other pieces is fine while still
/// inside the node's own, which is how a coat reaches the spine through the body.
fn path_to(body: &Body, node: usize, target: Vec3, crossings: &mut Vec<(f32, bool, u32)>) -> Path {
    let proxy = &body.proxy;
    let step = target - proxy.positions[node];
    crossings.clear();
    body.bvh.for_each_hit(proxy.positions[node], step, 1.0, |hit| {
        if hit.distance > OWN_TRIANGLES && !proxy.triangles[hit.triangle].contains(&(node as u32)) {
            let [a, b, c] = proxy.corners(hit.triangle);
            crossings.push((hit.distance, (b - a).cross(c - a).dot(step) < 0.0, proxy.piece_of_triangle(hit.triangle)));
        }
    });
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut entered = 0;
    let mut inside = proxy.normals[node].dot(step) <= GRAZING * step.length();
    for &(_, enters, piece) in crossings.iter() {
        match (enters, piece.cmp(&proxy.piece_of_node[node])) {
            (true, _) if !inside => return Path::Hidden,
            (true, Ordering::Less) => entered += 1,
            (false, Ordering::Less) if entered > 0 => entered -= 1,
            (false, Ordering::Less | Ordering::Equal) => inside = false,
            _ => {}
        }
    }
    if inside { Path::Inside } else { Path::Outside }
}
