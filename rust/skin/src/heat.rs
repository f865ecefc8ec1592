//! Which bones warm each node directly, and how strongly.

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
const HEAT: f32 = 2.0;
/// A bone that costs up to this share more than the best one shares the node.
const SHARED_MARGIN: f32 = 0.15;
/// When the best bone is hidden, others are tried up to this many times its cost.
const SECOND_CHOICE: f32 = 1.5;
const DETOUR: f32 = 1.2;
const DETOUR_POWER: f32 = 4.0;
const DEPTH_POWER: f32 = 0.0;
const LENGTH_POWER: f32 = 0.0;
/// No more rays than this are cast from one node.
const MOST_RAYS: usize = 6;
/// The share of the heat that reaches a node whose bone lies outside its own piece.
const OUTSIDE_HEAT: f32 = 0.3;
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

/// The same sources, but holding each node that has a row in `given` to that.
pub fn pinned_to(sources: &[Source], given: &[Row]) -> Vec<Source> {
    let pin = |(&source, &row): (&Source, &Row)| {
        if row.is_empty() { source } else { Source { row, strength: PINNED, ..source } }
    };
    sources.iter().zip(given).map(pin).collect()
}

/// How much a bone shares a node whose best bone costs `least`.
pub fn share(cost: f32, least: f32) -> f32 {
    (1.0 - (cost / least - 1.0) / SHARED_MARGIN).max(0.0).powi(2)
}

#[derive(Default)]
struct Scratch {
    costs: Vec<f32>,
    candidates: Vec<usize>,
    crossings: Vec<(f32, bool, bool)>,
}

fn source_of(body: &Body, nearest: &Nearest, node: usize, scratch: &mut Scratch) -> Source {
    let Scratch { costs, candidates, crossings } = scratch;
    let (position, area) = (body.proxy.positions[node], body.proxy.areas[node]);
    let closest = nearest.best(position, Vec3::ZERO, costs);
    let closest = position.distance(body.bones.segments[closest].closest(position)) + LEAST_DISTANCE;
    let cheapest = nearest.best(position, body.proxy.normals[node], costs);
    let limit = costs[cheapest] * (SECOND_CHOICE + SHARED_MARGIN);
    candidates.clear();
    candidates.extend((0..costs.len()).filter(|&segment| costs[segment] <= limit));
    candidates.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));

    let depth_of = |segment: usize| position.distance(body.bones.segments[segment].closest(position)) + LEAST_DISTANCE;
    let (mut row, mut best) = (Row::default(), None);
    for &index in candidates.iter().take(MOST_RAYS) {
        let segment = &body.bones.segments[index];
        let share = best.map_or(1.0, |(best, _)| share(costs[index], costs[best]));
        if share > 0.0 && row.iter().all(|(joint, _)| joint != segment.joint) {
            let path = path_to(body, node, segment.closest(position), crossings);
            if path != Path::Hidden {
                row.add(segment.joint, share);
                best.get_or_insert((index, path));
            }
        }
    }
    match best {
        Some((index, path)) => {
            let depth = depth_of(index);
            let trust = (DETOUR * closest / depth).min(1.0).powf(DETOUR_POWER) * (depth / 0.05).powf(DEPTH_POWER);
            let segment = &body.bones.segments[index];
            let trust = trust * (depth / (segment.head.distance(segment.tail) + 0.01)).powf(LENGTH_POWER);
            Source::new(row.normalised(), area * trust, depth, path)
        }
        None => Source::new(Row::single(body.bones.segments[cheapest].joint), area, depth_of(cheapest), Path::Hidden),
    }
}

/// Follows the straight way from a node to a point of a bone. Passing into other pieces is fine while still
/// inside the node's own, which is how a coat reaches the spine through the body.
fn path_to(body: &Body, node: usize, target: Vec3, crossings: &mut Vec<(f32, bool, bool)>) -> Path {
    let proxy = &body.proxy;
    let step = target - proxy.positions[node];
    crossings.clear();
    body.bvh.for_each_hit(proxy.positions[node], step, 1.0, |hit| {
        if hit.distance > OWN_TRIANGLES && !proxy.triangles[hit.triangle].contains(&(node as u32)) {
            let [a, b, c] = proxy.corners(hit.triangle);
            let own = proxy.piece_of_triangle(hit.triangle) == proxy.piece_of_node[node];
            crossings.push((hit.distance, (b - a).cross(c - a).dot(step) < 0.0, own));
        }
    });
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut inside = proxy.normals[node].dot(step) <= GRAZING * step.length();
    for &(_, enters, own) in crossings.iter() {
        if enters && !inside {
            return Path::Hidden;
        }
        inside &= enters || !own;
    }
    if inside { Path::Inside } else { Path::Outside }
}
