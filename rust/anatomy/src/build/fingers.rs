//! Finds fingers on the surface itself, since they are often too close together for any grid. A finger is a peak of
//! the distance from the wrist that stays apart from higher peaks for long enough (0-dimensional persistence).

use glam::Vec3;
use rustc_hash::FxHashMap;
use sinew_core::{Progress, Result};
use sinew_geometry::{DisjointSets, centroid};

use crate::{
    curve::Curve,
    measure::{least, median, peak, quantile},
};

/// Edges are split until none is longer than this share of the hand.
const LONGEST_EDGE: f32 = 0.07;
const MOST_POINTS: usize = 60_000;
/// A finger stands clear of its neighbours for at least this share of the hand's length.
const LEAST_LENGTH: f32 = 0.1;
/// Loose pieces past this many are left unjoined.
const MOST_PIECES: usize = 64;

/// The free part of one digit.
pub(super) struct Finger {
    /// Its centre line, from the web to the tip.
    pub line: Curve,
    pub radius: f32,
}

/// The hand's surface as a graph.
struct Net {
    points: Vec<Vec3>,
    edges: Vec<[u32; 2]>,
}

impl Net {
    /// The triangles near the hand, finely divided.
    fn new(points: &[Vec3], triangles: &[[u32; 3]], centre: Vec3, length: f32, is_hand: impl Fn(Vec3) -> bool) -> Self {
        let mut net = Self { points: Vec::new(), edges: Vec::new() };
        let (mut numbers, mut midpoints) = (FxHashMap::default(), FxHashMap::default());
        let mut waiting = Vec::new();
        let is_near = |point: &u32| points[*point as usize].distance_squared(centre) < (1.5 * length).powi(2);
        for triangle in triangles.iter().filter(|triangle| triangle.iter().any(is_near)) {
            waiting
                .push(triangle.map(|point| *numbers.entry(point).or_insert_with(|| net.add(points[point as usize]))));
        }
        while let Some(mut triangle) = waiting.pop() {
            let corners = triangle.map(|point| net.points[point as usize]);
            let side = |first: usize| corners[first].distance(corners[(first + 1) % 3]);
            let longest = least(0..3, |&first| -side(first)).unwrap_or(0);
            if corners[0].distance(centre) > 1.5 * length + side(longest) {
                continue;
            }
            triangle.rotate_left(longest);
            let [a, b, c] = triangle;
            if side(longest) > LONGEST_EDGE * length && net.points.len() < MOST_POINTS {
                let middle = net.points[a as usize].midpoint(net.points[b as usize]);
                let middle = *midpoints.entry([a.min(b), a.max(b)]).or_insert_with(|| net.add(middle));
                waiting.extend([[a, middle, c], [middle, b, c]]);
            } else {
                net.edges.extend([[a, b], [b, c], [c, a]]);
            }
        }
        let kept: Vec<bool> = net.points.iter().map(|&point| is_hand(point)).collect();
        net.edges.retain(|edge| edge.iter().all(|&point| kept[point as usize]));
        net
    }

    fn add(&mut self, point: Vec3) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    /// Joins each loose piece, such as a robot's finger segment, to the nearest piece closer to the wrist.
    /// `order` lists the points in use, nearest to the wrist first.
    fn join_pieces(&mut self, order: &[u32], length: f32) {
        let mut pieces = DisjointSets::new(self.points.len());
        self.edges.iter().for_each(|&[a, b]| _ = pieces.join(a, b));
        let piece_of: Vec<u32> = (0..self.points.len() as u32).map(|point| pieces.find(point)).collect();
        let mut earlier: Vec<u32> = Vec::new();
        for &point in order {
            let (piece, position) = (piece_of[point as usize], self.points[point as usize]);
            if earlier.contains(&piece) || earlier.len() > MOST_PIECES {
                continue;
            }
            let others = order.iter().filter(|&&other| earlier.contains(&piece_of[other as usize]));
            let gap = |other: u32| self.points[other as usize].distance(position);
            let nearest = least(others, |&&other| gap(other)).filter(|&&other| gap(other) < 0.5 * length);
            self.edges.extend(nearest.map(|&other| [point, other]));
            earlier.push(piece);
        }
    }
}

/// The points above one level of the sweep that hang together.
#[derive(Default)]
struct Island {
    /// Furthest from the wrist first.
    members: Vec<u32>,
    /// Whether it has already met another finger.
    spent: bool,
}

/// The digits of a hand about `length` long, in no order. A hand with no gaps in it has none.
pub(super) fn find(
    points: &[Vec3],
    triangles: &[[u32; 3]],
    wrist: Vec3,
    length: f32,
    is_hand: impl Fn(Vec3) -> bool,
    progress: &Progress,
) -> Result<Vec<Finger>> {
    progress.check()?;
    let mut net = Net::new(points, triangles, wrist, length, is_hand);
    progress.check()?;
    let heights: Vec<f32> = net.points.iter().map(|point| point.distance(wrist)).collect();
    let lower = |a: &u32, b: &u32| heights[*a as usize].total_cmp(&heights[*b as usize]).then(a.cmp(b));
    let mut order: Vec<u32> = net.edges.iter().flatten().copied().collect();
    order.sort_unstable();
    order.dedup();
    order.sort_unstable_by(lower);
    net.join_pieces(&order, length);
    progress.check()?;
    net.edges.iter_mut().for_each(|edge| edge.sort_by(lower));
    net.edges.sort_unstable_by(|a, b| lower(&b[0], &a[0]).then(lower(&b[1], &a[1])));

    let mut islands: Vec<Island> =
        (0..net.points.len() as u32).map(|point| Island { members: vec![point], spent: false }).collect();
    let (mut sets, mut fingers) = (DisjointSets::new(net.points.len()), Vec::new());
    for (step, &[low, high]) in net.edges.iter().enumerate() {
        progress.tick(step)?;
        let (a, b, level) = (sets.find(low), sets.find(high), heights[low as usize]);
        if !sets.join(a, b) {
            continue;
        }
        let mut met = [a, b].map(|set| std::mem::take(&mut islands[set as usize]));
        met.sort_by(|a, b| lower(&b.members[0], &a.members[0]));
        let [mut elder, younger] = met;
        let shape =
            |island: &Island| finger(island.members.iter().map(|&point| net.points[point as usize]), wrist, level);
        if heights[younger.members[0] as usize] - level > LEAST_LENGTH * length {
            let found = (!younger.spent).then(|| shape(&younger)).flatten();
            if found.is_some() || younger.spent {
                fingers.extend(found.into_iter().chain((!elder.spent).then(|| shape(&elder)).flatten()));
                elder.spent = true;
            }
        }
        elder.members.extend(younger.members);
        islands[a.min(b) as usize] = elder;
    }
    Ok(fingers)
}

/// The centre line of an island, unless it is too flat or too slight to be a digit.
fn finger(points: impl Iterator<Item = Vec3> + Clone, wrist: Vec3, web: f32) -> Option<Finger> {
    const RINGS: usize = 5;
    let top = peak(points.clone().map(|point| point.distance(wrist)));
    let ring_of = |point: &Vec3| (((point.distance(wrist) - web) / (top - web) * RINGS as f32) as usize).min(RINGS - 1);
    // The middle of a ring's extent is steadier than its mean, which leans to the finely meshed nail.
    let middle = |ring: usize| {
        let members = points.clone().filter(move |point| ring_of(point) == ring);
        Some(centroid(members.clone())?.midpoint(sinew_core::Bounds::of(members).centre()))
    };
    let middles: Vec<Vec3> = (0..RINGS).filter_map(middle).collect();
    let core = Curve::new((middles.len() > 1).then_some(middles)?).smoothed(1);
    let margin = 0.5 * (top - web) / RINGS as f32;
    let ends = [
        core.start() - core.tangent(0.0, 4.0 * margin) * margin,
        core.end() + core.tangent(core.length(), 4.0 * margin) * margin,
    ];
    let line = Curve::new([ends[0]].into_iter().chain(core.points.iter().copied()).chain([ends[1]]));
    let girth = |rings: std::ops::Range<usize>| {
        median(points.clone().filter(|point| rings.contains(&ring_of(point))).map(|point| line.distance(point)))
    };
    let (radius, at_web) = (girth(1..RINGS - 1), girth(0..1));
    // A patch of a thigh that the hand rests on has no inside: its middle lies on it.
    let is_tube =
        quantile(points.clone().filter(|point| ring_of(point) < RINGS - 1).map(|point| line.distance(point)), 0.12)
            > 0.22 * radius;
    let is_corner = at_web > 1.9 * girth(3..4) && line.length() < 2.2 * at_web;
    (line.length() > 1.2 * radius && !is_corner && is_tube && radius > 0.015 * top).then_some(Finger { line, radius })
}
