//! Cuts each group's zones into pieces that are short and nearly convex.

use glam::Vec3;
use rayon::prelude::*;
use sinew_core::{Progress, Result};
use sinew_geometry::{Bvh, Fill, Grid, Volume};

use super::{Source, groups::Group, hulls::directions};

/// Cells along the longest side, for telling inside from outside.
const CELLS: f32 = 128.0;
/// The chords that measure how hollow a piece is, and how many of the worst suggest a cut.
const CHORDS: usize = 96;
const CUTS: usize = 8;
/// Each zone keeps its share of this many vertices, the furthest in as many directions, but no fewer than the second.
const ALL_CORNERS: usize = 30_000;
const ZONE_CORNERS: usize = 8;
/// So many pieces at most, each about this long and at most this hollow, as shares of the character's size.
const MOST_PIECES: usize = 128;
const LENGTH: f32 = 0.06;
const HOLLOW: f32 = 0.008;

pub(super) struct Piece {
    pub group: usize,
    pub zones: Vec<usize>,
    /// Segments between two of its vertices whose middles are in the air, the highest first.
    bridges: Vec<Bridge>,
}

struct Bridge {
    ends: [Vec3; 2],
    height: f32,
}

/// For each zone, the vertices that can be on a hull. Neither their order nor their number depends on welding.
pub(super) fn corners_of_zones(source: &Source, progress: &Progress) -> Result<Vec<Vec<usize>>> {
    let Source { mesh, skin, truth, .. } = source;
    let directions = directions((ALL_CORNERS / truth.zones().len().max(1)).max(ZONE_CORNERS));
    let corners = |zone: usize| {
        progress.check()?;
        let triangles = truth.triangles_of(zone).iter();
        let mut vertices: Vec<usize> =
            triangles.flat_map(|&at| mesh.triangles[at as usize]).map(|at| at as usize).collect();
        let tidy = |vertices: &mut Vec<usize>| {
            vertices.sort_by_key(|&vertex| mesh.positions[vertex].to_array().map(ordered));
            vertices.dedup_by(|a, b| mesh.positions[*a] == mesh.positions[*b] && skin.of(*a).eq(skin.of(*b)));
        };
        tidy(&mut vertices);
        if vertices.len() > directions.len() {
            let furthest = |direction: &Vec3| {
                let along = |vertex: usize| mesh.positions[vertex].dot(*direction);
                vertices.iter().copied().max_by(|&a, &b| along(a).total_cmp(&along(b)))
            };
            vertices = directions.iter().filter_map(furthest).collect();
            tidy(&mut vertices);
        }
        Ok(vertices)
    };
    (0..truth.zones().len()).into_par_iter().map(corners).collect()
}

/// An integer that sorts as the number does.
fn ordered(number: f32) -> i32 {
    let bits = number.to_bits() as i32;
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The pieces, in the order of their groups.
pub(super) fn divide(
    source: &Source,
    groups: &[Group],
    corners: &[Vec<usize>],
    progress: &Progress,
) -> Result<Vec<Piece>> {
    let Source { mesh, rig, .. } = source;
    let grid = Grid::around(mesh.bounds(), mesh.bounds().size() / CELLS);
    let (volume, bvh) = rayon::join(
        || Volume::try_new(grid, &mesh.positions, &mesh.triangles, progress),
        || Bvh::try_new(&mesh.positions, &mesh.triangles, progress),
    );
    let cutter = Cutter { source, corners, volume: volume?, bvh: bvh? };
    let most = MOST_PIECES;
    let mut length = LENGTH * rig.size;
    let mut slices = slice(source, groups, length);
    while slices.len() > most.max(groups.len()) {
        length *= 1.2;
        slices = slice(source, groups, length);
    }
    let mut pieces: Vec<Piece> = slices.into_par_iter().map(|(group, zones)| cutter.piece(group, zones)).collect();
    while pieces.len() < most {
        progress.check()?;
        let worst = (0..pieces.len()).max_by(|&a, &b| pieces[a].hollow().total_cmp(&pieces[b].hollow()));
        let Some(worst) = worst.filter(|&worst| pieces[worst].hollow() > HOLLOW * rig.size) else {
            break;
        };
        match cutter.cut(&pieces[worst]) {
            Some(halves) => drop(pieces.splice(worst..=worst, halves)),
            None => pieces[worst].bridges.clear(),
        }
    }
    Ok(pieces)
}

/// Slices each group across its bone.
fn slice(source: &Source, groups: &[Group], length: f32) -> Vec<(usize, Vec<usize>)> {
    let mut slices = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let along = |zone: usize| source.truth.zones()[zone].centre.dot(group.axis);
        let all = || group.zones.iter().map(|&zone| along(zone));
        let (low, high) = (all().fold(f32::MAX, f32::min), all().fold(f32::MIN, f32::max));
        let count = ((high - low) / length).ceil().max(1.0) as usize;
        let mut own = vec![Vec::new(); count];
        for &zone in &group.zones {
            own[(((along(zone) - low) / (high - low) * count as f32) as usize).min(count - 1)].push(zone);
        }
        slices.extend(own.into_iter().filter(|zones| !zones.is_empty()).map(|zones| (index, zones)));
    }
    slices
}

impl Piece {
    /// How far its hull stands off the skin.
    fn hollow(&self) -> f32 {
        self.bridges.iter().take(3).map(|bridge| bridge.height).sum::<f32>() / 3.0
    }
}

struct Cutter<'a> {
    source: &'a Source<'a>,
    corners: &'a [Vec<usize>],
    volume: Volume,
    bvh: Bvh,
}

impl Cutter<'_> {
    fn piece(&self, group: usize, zones: Vec<usize>) -> Piece {
        let mut random = fastrand::Rng::with_seed(zones.len() as u64);
        let mut corner = || {
            let vertices = &self.corners[zones[random.usize(..zones.len())]];
            self.source.mesh.positions[vertices[random.usize(..vertices.len())]]
        };
        let bridge = |ends: [Vec3; 2]| {
            let middle =
                Some(ends[0].midpoint(ends[1])).filter(|&middle| self.volume.fill_at(middle) == Fill::Empty)?;
            Some(Bridge { ends, height: self.bvh.closest(middle, f32::MAX)?.distance })
        };
        let mut bridges: Vec<Bridge> = (0..CHORDS).map(|_| [corner(), corner()]).filter_map(bridge).collect();
        bridges.sort_by(|a, b| b.height.total_cmp(&a.height));
        Piece { group, zones, bridges }
    }

    /// Halves a piece by the plane that cuts most of its bridges.
    fn cut(&self, piece: &Piece) -> Option<[Piece; 2]> {
        let halves = |&Bridge { ends: [a, b], .. }: &Bridge| {
            let beyond = |point: Vec3| (point - a.midpoint(b)).dot(b - a) > 0.0;
            let severed = piece.bridges.iter().filter(|bridge| beyond(bridge.ends[0]) != beyond(bridge.ends[1]));
            let (near, far): (Vec<usize>, Vec<usize>) =
                piece.zones.iter().partition(|&&zone| beyond(self.source.truth.zones()[zone].centre));
            (!near.is_empty() && !far.is_empty())
                .then(|| (severed.map(|bridge| bridge.height).sum::<f32>(), [near, far]))
        };
        let (_, best) = piece.bridges.iter().take(CUTS).filter_map(halves).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(best.map(|zones| self.piece(piece.group, zones)))
    }
}
