//! Moves a level's vertices off the source's surface, so that its flat triangles lie through the curves and not inside
//! them. That about halves the distance, and keeps the outline from shrinking.

use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use sinew_core::{Progress, Result};
use sinew_geometry::Bvh;

use crate::{
    Source,
    wedges::{Wedges, cross},
};

/// Points of the source for each of the level's triangles.
const SAMPLES: usize = 8;
const ROUNDS: usize = 8;
/// A vertex moves at most this share of its shortest edge.
const FURTHEST: f32 = 0.25;

pub struct Fitted {
    /// The offset of each welded point that the level uses.
    pub moves: FxHashMap<u32, Vec3>,
    /// The mean distance of the source's surface from the result.
    pub distance: f32,
}

/// A point of the source, and the nearest on the level.
struct Sample {
    corners: [u32; 3],
    shares: Vec3,
    normal: Vec3,
    offset: Vec3,
    area: f32,
}

impl Sample {
    fn left(&self, moves: &[Vec3]) -> Vec3 {
        self.offset - (0..3).map(|corner| moves[self.corners[corner] as usize] * self.shares[corner]).sum::<Vec3>()
    }
}

pub fn fit(source: &Source, wedges: &Wedges, kept: &[[u32; 3]], progress: &Progress) -> Result<Fitted> {
    let rest = |wedge: u32| source.mesh.positions[wedges.get(wedge).vertex as usize];
    let (mut row_of, mut points) = (FxHashMap::default(), Vec::new());
    let mut row = |wedge: u32| {
        *row_of.entry(wedges.get(wedge).point).or_insert_with(|| {
            points.push(rest(wedge));
            points.len() as u32 - 1
        })
    };
    let triangles: Vec<[u32; 3]> = kept.iter().map(|own| own.map(&mut row)).collect();
    let (bvh, reach) = (Bvh::try_new(&points, &triangles, progress)?, 0.02 * wedges.surface.bounds.size());
    let shell = |corners: &[u32; 3]| wedges.surface.shell_of_point[wedges.get(corners[0]).point as usize];
    let sample = |(corners, shares): (&[u32; 3], Vec3)| {
        let at = corners.map(rest);
        let (centre, own) = ((0..3).map(|corner| at[corner] * shares[corner]).sum(), shell(corners));
        let near = progress
            .check()
            .ok()
            .and_then(|()| bvh.closest_where(centre, reach, |other| shell(&kept[other]) == own))?;
        let corners = triangles[near.triangle];
        let normal = cross(corners.map(|row| points[row as usize])).normalize_or_zero();
        Some(Sample {
            corners,
            shares: near.barycentric,
            normal,
            offset: centre - near.position,
            area: cross(at).length(),
        })
    };
    let stride = (wedges.triangles.len() / (SAMPLES * kept.len())).max(1);
    // A source that is hardly finer than the level needs several on each triangle.
    let places = match stride {
        1 => Vec3::AXES.map(|own| 0.1 + 0.7 * own).into_iter().chain(Vec3::AXES.map(|own| 0.45 - 0.35 * own)).collect(),
        _ => vec![Vec3::splat(1.0 / 3.0)],
    };
    let each = wedges
        .triangles
        .par_iter()
        .step_by(stride)
        .flat_map_iter(|own| places.iter().map(move |&shares| (own, shares)));
    let samples: Vec<Sample> = each.filter_map(sample).collect();
    progress.check()?;

    let (limits, mut moves) = (limits(source, &points, &triangles), vec![Vec3::ZERO; points.len()]);
    for _ in 0..ROUNDS {
        progress.check()?;
        let mut pulls = vec![glam::Vec4::ZERO; points.len()];
        for sample in &samples {
            let pull = sample.left(&moves).project_onto_normalized(sample.normal).extend(1.0) * sample.area;
            (0..3).for_each(|corner| pulls[sample.corners[corner] as usize] += pull * sample.shares[corner]);
        }
        for ((offset, pull), &limit) in moves.iter_mut().zip(pulls).zip(&limits).filter(|own| own.0.1.w > 0.0) {
            *offset = (*offset + pull.truncate() / pull.w).clamp_length_max(limit);
        }
    }
    let sums: glam::Vec2 = samples.iter().map(|own| glam::vec2(own.left(&moves).length(), 1.0) * own.area).sum();
    let moves = row_of.into_iter().map(|(point, row)| (point, moves[row as usize])).collect();
    Ok(Fitted { moves, distance: sums.x / sums.y.max(f32::MIN_POSITIVE) })
}

/// How far each point may move. Open edges stay, since other meshes may meet them, and so do lids and lips.
fn limits(source: &Source, points: &[Vec3], triangles: &[[u32; 3]]) -> Vec<f32> {
    let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut sides: Vec<[u32; 2]> = sides.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    sides.sort_unstable();
    let mut limits = vec![f32::MAX; points.len()];
    for same in sides.chunk_by(|a, b| a == b) {
        let [a, b] = same[0].map(|row| row as usize);
        let limit = if same.len() == 1 { 0.0 } else { FURTHEST * points[a].distance(points[b]) };
        (limits[a], limits[b]) = (limits[a].min(limit), limits[b].min(limit));
    }
    for (limit, &point) in limits.iter_mut().zip(points) {
        let away = source.features.iter().map(|own| (point.distance(own.centre) / own.radius - 2.0).clamp(0.0, 1.0));
        *limit *= away.fold(1.0, f32::min);
    }
    limits
}
