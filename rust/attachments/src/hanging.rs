//! Finds what hangs free of the body.
//!
//! The surface is swept from the floor up while its connected pieces are tracked (a merge tree). A piece that has
//! met no flesh yet is hanging, whether it is a shell of its own or fused to the body higher up.

use sinew_core::Bounds;
use sinew_geometry::DisjointSets;

use crate::{
    bones::Part,
    figure::{FAR, Figure},
};

/// Pieces shorter than this are bumps.
const LEAST_HEIGHT: f32 = 0.015;

pub struct Piece {
    pub nodes: Vec<u32>,
    /// Its triangles, with those that join it to the body.
    pub triangles: Vec<[u32; 3]>,
    /// The box around `triangles`.
    pub bounds: Bounds,
}

/// The corners of the triangles nearest to the bones of trunk and limbs.
fn flesh(figure: &Figure) -> Vec<bool> {
    let bones = figure.bones.segments.iter().filter(|bone| matches!(bone.part, Part::Trunk | Part::Arm | Part::Leg));
    let probes = bones.flat_map(|bone| [0.2, 0.7].map(|along| bone.ends[0].lerp(bone.ends[1], along)));
    let nearest = probes.filter_map(|probe| figure.bvh().closest(probe, FAR));
    figure.net.mask(&nearest.flat_map(|closest| figure.net.triangles[closest.triangle]).collect::<Vec<_>>())
}

pub fn pieces(figure: &Figure) -> Vec<Piece> {
    let (net, flesh) = (&figure.net, flesh(figure));
    let count = net.positions.len();
    let mut order: Vec<u32> = (0..count as u32).collect();
    order.sort_by(|&a, &b| net.at(a).y.total_cmp(&net.at(b).y));
    let (mut sets, mut swept) = (DisjointSets::new(count), vec![false; count]);
    // A set's nodes for as long as it hangs; none once it has met flesh.
    let mut members: Vec<Vec<u32>> = vec![Vec::new(); count];
    let (mut ended, mut below) = (Vec::new(), Vec::new());
    for node in order {
        below.clear();
        below.extend(net.neighbours(node).filter(|&other| swept[other as usize]).map(|other| sets.find(other)));
        below.sort_unstable();
        below.dedup();
        let meets_flesh = flesh[node as usize] || below.iter().any(|&set| members[set as usize].is_empty());
        let mut joined = Vec::new();
        for &set in &below {
            let mut nodes = std::mem::take(&mut members[set as usize]);
            sets.join(node, set);
            if meets_flesh {
                ended.extend((!nodes.is_empty()).then_some(nodes));
                continue;
            }
            if nodes.len() > joined.len() {
                std::mem::swap(&mut nodes, &mut joined);
            }
            joined.append(&mut nodes);
        }
        joined.extend((!meets_flesh).then_some(node));
        members[sets.find(node) as usize] = joined;
        swept[node as usize] = true;
    }
    let piece = |nodes: Vec<u32>| {
        let triangles = net.triangles_on(&nodes, 1);
        Piece { bounds: net.bounds(triangles.as_flattened()), nodes, triangles }
    };
    let is_tall = |nodes: &Vec<u32>| net.bounds(nodes).extent().y > LEAST_HEIGHT;
    ended.into_iter().chain(members).filter(is_tall).map(piece).collect()
}

/// Adds the small shells that lie on a region and must swing with it: trim, ribbons, pockets and linings.
pub fn add_riders(figure: &Figure, nodes: &mut Vec<u32>) {
    const REACH: f32 = 0.012;
    let net = &figure.net;
    let (holds, bounds) = (net.mask(nodes), net.bounds(nodes));
    let is_held = |triangle: usize| net.triangles[triangle].iter().all(|&node| holds[node as usize]);
    let is_within = |point: glam::Vec3| point.clamp(bounds.min, bounds.max).distance(point) < 2.0 * REACH;
    for (index, shell) in net.shells.iter().enumerate() {
        if !(is_within(shell.bounds.min) && is_within(shell.bounds.max))
            || shell.nodes.iter().any(|&node| holds[node as usize])
        {
            continue;
        }
        let rides = |&point: &glam::Vec3| {
            let nearest = figure.bvh().closest_where(point, 2.0 * REACH, |other| net.shell_of_triangle(other) != index);
            nearest.is_some_and(|nearest| is_held(nearest.triangle))
        };
        if crate::figure::share(&net.samples(&shell.triangles, 16), rides) > 0.8 {
            nodes.extend(&shell.nodes);
        }
    }
}
