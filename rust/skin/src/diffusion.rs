//! Spreads the bones' heat over the surface: (stiffness + heat) * weights = heat * bones.

use rayon::prelude::*;
use sinew_core::{Progress, Result};

use crate::{
    Fit,
    heat::Source,
    proxy::Proxy,
    row::Row,
    solver::{Block, Factors, LANES, Matrix},
};

/// The long side of an obtuse triangle conducts negatively. Some of that keeps blends true to the shape, whatever
/// the triangles, but all of it would let weights overshoot. It is scaled by the first, and limited to the second.
const NEGATIVE_SHARE: f32 = 0.9;
const LEAST_CONDUCTANCE: f32 = -0.3;
/// A sliver's cotangents are limited to this.
const STEEPEST_COTANGENT: f32 = 100.0;
/// The conductance of a strand that clustering left without triangles.
const STRAND_CONDUCTANCE: f32 = 0.3;
/// Every node is held at least this strongly, which keeps the system well away from singular.
const LEAST_STRENGTH: f32 = 1e-9;
/// A rider is tied this many times as tightly as flesh is, which costs the body nothing.
const RIDER_GRIP: f32 = 8.0;
/// Smaller weights are not kept.
const LEAST_WEIGHT: f32 = 2e-3;

/// The weights of every node of the body.
pub fn body_weights(proxy: &Proxy, fit: &Fit, progress: &Progress) -> Result<Vec<Row>> {
    smoothed(proxy, fit, (&fit.sources, 1.0), progress)
}

/// The same from other sources, with the ties between layers `grip` times as stiff.
pub fn smoothed(proxy: &Proxy, fit: &Fit, (sources, grip): (&[Source], f32), progress: &Progress) -> Result<Vec<Row>> {
    // Scaling down all of a rider's terms leaves its own weights alone, but keeps it from dragging the body's.
    let pull = |node: u32| fit.ownership.pulls[proxy.piece_of_node[node as usize] as usize];
    let scaled = |(source, node): (&Source, u32)| Source { strength: source.strength * pull(node), ..*source };
    let sources: Vec<Source> = sources.iter().zip(0..).map(scaled).collect();
    let sides = sides(proxy).into_iter().map(|(ends, conductance)| (ends, conductance * pull(ends[0])));
    let mut matrix = matrix_of(&sources, sides);
    for link in &fit.links {
        let (node, [a, b, c], shares) = (link.node as u32, proxy.triangles[link.triangle], link.shares);
        let stiffness = grip * link.stiffness * (pull(node).min(pull(a)) * RIDER_GRIP).min(1.0);
        matrix.add_spring(&[(node, -1.0), (a, shares.x), (b, shares.y), (c, shares.z)], stiffness);
    }
    Ok(diffuse(&matrix, &sources, progress)?.iter().map(Row::normalised).collect())
}

/// Each side of the proxy once, with its cotangent conductance.
pub fn sides(proxy: &Proxy) -> Vec<([u32; 2], f32)> {
    let mut halves = Vec::with_capacity(proxy.triangles.len() * 3);
    for (triangle, nodes) in proxy.triangles.iter().enumerate() {
        let corners @ [a, b, c] = proxy.corners(triangle);
        let twice_area = (b - a).cross(c - a).length().max(1e-20);
        let strand = nodes[0] == nodes[1] || nodes[1] == nodes[2] || nodes[2] == nodes[0];
        for (corner, from, to) in
            [(0, 1, 2), (1, 2, 0), (2, 0, 1)].into_iter().filter(|&(_, a, b)| nodes[a] != nodes[b])
        {
            let cotangent = (corners[from] - corners[corner]).dot(corners[to] - corners[corner]) / twice_area;
            let twice =
                if strand { STRAND_CONDUCTANCE } else { cotangent.clamp(-STEEPEST_COTANGENT, STEEPEST_COTANGENT) };
            halves.push((
                u64::from(nodes[from].min(nodes[to])) << 32 | u64::from(nodes[from].max(nodes[to])),
                twice * 0.5,
            ));
        }
    }
    halves.par_sort_by_key(|half| half.0);
    let side = |halves: &[(u64, f32)]| {
        let conductance = halves.iter().map(|half| half.1).sum::<f32>();
        let conductance = conductance.max(conductance * NEGATIVE_SHARE).max(LEAST_CONDUCTANCE);
        ([(halves[0].0 >> 32) as u32, halves[0].0 as u32], conductance)
    };
    halves.chunk_by(|a, b| a.0 == b.0).map(side).collect()
}

/// The system of some sources joined by conducting sides.
pub fn matrix_of(sources: &[Source], sides: impl IntoIterator<Item = ([u32; 2], f32)>) -> Matrix {
    let mut matrix = Matrix::new(sources.iter().map(|source| f64::from(source.strength + LEAST_STRENGTH)).collect());
    sides.into_iter().for_each(|([a, b], conductance)| matrix.add_spring(&[(a, 1.0), (b, -1.0)], conductance));
    matrix
}

/// Solves for every joint that some source names. No row comes back empty.
pub fn diffuse(matrix: &Matrix, sources: &[Source], progress: &Progress) -> Result<Vec<Row>> {
    let factors = Factors::new(matrix, progress)?;
    let mut lane_of = Vec::new();
    for (joint, _) in sources.iter().flat_map(|source| source.row.iter()) {
        lane_of.resize(lane_of.len().max(joint + 1), None);
        lane_of[joint] = Some(0);
    }
    let joints: Vec<usize> = (0..lane_of.len()).filter(|&joint| lane_of[joint].is_some()).collect();
    joints.iter().enumerate().for_each(|(lane, &joint)| lane_of[joint] = Some(lane));

    let solve_group = |(group, joints): (usize, &[usize])| {
        progress.check()?;
        let mut blocks = vec![Block::default(); sources.len()];
        for (source, &place) in sources.iter().zip(&factors.places) {
            for (joint, share) in source.row.iter() {
                if let Some(lane) = lane_of[joint].filter(|lane| lane / LANES == group) {
                    blocks[place as usize][lane % LANES / 4][lane % 4] = share * (source.strength + LEAST_STRENGTH);
                }
            }
        }
        factors.solve(&mut blocks);
        let mut found = Vec::new();
        for (node, &place) in factors.places.iter().enumerate() {
            let weights = blocks[place as usize].into_iter().flat_map(|part| part.to_array());
            let kept = joints.iter().zip(weights).filter(|&(_, weight)| weight > LEAST_WEIGHT);
            found.extend(kept.map(|(&joint, weight)| (node as u32, joint as u32, weight)));
        }
        Ok(found)
    };
    let groups: Vec<Vec<_>> = joints.par_chunks(LANES).enumerate().map(solve_group).collect::<Result<_>>()?;
    let mut rows = vec![Row::default(); sources.len()];
    groups.into_iter().flatten().for_each(|(node, joint, weight)| rows[node as usize].add(joint as usize, weight));
    rows.iter_mut().zip(sources).filter(|(row, _)| row.is_empty()).for_each(|(row, source)| *row = source.row);
    Ok(rows)
}
