//! Ties between surfaces that lie on each other: clothes on skin, and the two sides of a thin wall.

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Binding, Progress, Result};
use sinew_geometry::Bvh;

use crate::{body::Body, chains::Chains, heat::Source, ownership::Ownership, proxy::Proxy, sight::Path};

/// A node is tied to another piece within this share of its distance to its bone.
const REACH: f32 = 0.3;
/// A node is tied to the far side of its own wall within this share of its distance to its bone.
const WALL_REACH: f32 = 0.3;
/// A tie across no gap has this stiffness, over the square of the distance to the bone.
const STIFFNESS: f32 = 20.0;
/// Two surfaces that each have a bone are tied only if the bones are this few steps apart along one chain.
const RELATED_STEPS: usize = 2;

/// Pulls a node's weights and those at a place on a triangle together.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub node: usize,
    pub triangle: usize,
    pub shares: Vec3,
    pub stiffness: f32,
    /// 1 across no gap, and 0 at the limit of its reach.
    pub closeness: f32,
}

/// At most one link from each node to a larger piece, and one through its own wall.
pub fn find(
    body: &Body,
    sources: &[Source],
    ownership: &Ownership,
    chains: &Chains,
    progress: &Progress,
) -> Result<Vec<Link>> {
    let proxy = &body.proxy;
    let tiers = Tiers::new(proxy);
    let held = |node: usize| {
        let rigid = matches!(body.rules.binding(proxy.rules[node]), Some(Binding::Rigid(_)));
        rigid || chains.swings(node)
    };
    let joints: Vec<usize> = sources.iter().map(|source| source.row.heaviest().unwrap_or(0)).collect();
    // An arm that rests on the ribs, or a thigh on its neighbour, must stay free of it.
    let may_tie = |node: usize, triangle: usize| {
        proxy.triangles[triangle].iter().map(|&other| other as usize).any(|other| {
            let pieces = [node, other].map(|node| proxy.piece_of_node[node] as usize);
            let two_limbs = pieces[0] != pieces[1] && pieces.iter().all(|&piece| ownership.is_flesh(piece));
            let adrift = !two_limbs && (sources[node].path != Path::Inside || sources[other].path != Path::Inside);
            !held(other) && (adrift || body.bones.in_line(joints[node], joints[other], RELATED_STEPS))
        })
    };
    let link = |node: usize, triangle: usize, shares: Vec3, gap_share: f32| {
        let (depth, closeness) = (sources[node].depth, 1.0 - gap_share);
        let stiffness = STIFFNESS * closeness * closeness * proxy.areas[node] / (depth * depth);
        may_tie(node, triangle).then_some(Link { node, triangle, shares, stiffness, closeness })
    };
    let links_of = |node: usize| {
        progress.check()?;
        if held(node) {
            return Ok([None; 2]);
        }
        let (reach, wall_reach) = (REACH * sources[node].depth, WALL_REACH * sources[node].depth);
        let under = tiers
            .closest(proxy, node, reach)
            .and_then(|(triangle, shares, gap)| link(node, triangle, shares, gap / reach));
        let wall = far_side(body, node, wall_reach)
            .and_then(|(triangle, shares, gap)| link(node, triangle, shares, gap / wall_reach));
        Ok([under, wall])
    };
    let links: Vec<[Option<Link>; 2]> = (0..sources.len()).into_par_iter().map(links_of).collect::<Result<_>>()?;
    Ok(links.into_iter().flatten().flatten().collect())
}

/// A triangle, a place on it, and how far away that is.
type Place = (usize, Vec3, f32);

fn far_side(body: &Body, node: usize, reach: f32) -> Option<Place> {
    let proxy = &body.proxy;
    let (position, inward) = (proxy.positions[node], -proxy.normals[node]);
    let hit = body.bvh.ray_where(position, inward, reach, |hit| {
        let own = proxy.piece_of_triangle(hit.triangle) == proxy.piece_of_node[node];
        own && !proxy.triangles[hit.triangle].contains(&(node as u32))
    })?;
    let shares = sinew_geometry::closest_on_triangle(position + inward * hit.distance, proxy.corners(hit.triangle));
    Some((hit.triangle, shares, hit.distance))
}

/// The pieces in groups of 1, 1, 2, 4 and so on, so that a search of larger pieces skips most smaller ones.
struct Tiers(Vec<(Bvh, Vec<u32>)>);

impl Tiers {
    fn new(proxy: &Proxy) -> Self {
        // Nothing is tied to the smallest piece.
        let targets = proxy.pieces.len() as u32 - 1;
        let mut members = vec![Vec::new(); Self::of(targets) + 1];
        for triangle in (0..proxy.triangles.len()).filter(|&triangle| proxy.piece_of_triangle(triangle) < targets) {
            members[Self::of(proxy.piece_of_triangle(triangle))].push(triangle as u32);
        }
        let index = |members: Vec<u32>| {
            let triangles: Vec<[u32; 3]> = members.iter().map(|&triangle| proxy.triangles[triangle as usize]).collect();
            (Bvh::new(&proxy.positions, &triangles), members)
        };
        Self(members.into_par_iter().map(index).collect())
    }

    fn of(piece: u32) -> usize {
        (u32::BITS - piece.leading_zeros()) as usize
    }

    /// The nearest place on a piece larger than the node's own.
    fn closest(&self, proxy: &Proxy, node: usize, reach: f32) -> Option<Place> {
        let piece = proxy.piece_of_node[node];
        self.0[..=Self::of(piece.checked_sub(1)?)].iter().fold(None, |best: Option<Place>, (bvh, members)| {
            let larger = |row: usize| proxy.piece_of_triangle(members[row] as usize) < piece;
            let found = bvh.closest_where(proxy.positions[node], best.map_or(reach, |best| best.2), larger);
            found.map(|found| (members[found.triangle] as usize, found.barycentric, found.distance)).or(best)
        })
    }
}
