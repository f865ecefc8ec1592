//! Charts that grow from random seeds for as long as they stay flat, each projected and put on a shelf.

use std::collections::VecDeque;

use glam::{Vec2, Vec3, vec2};

use super::{PADDING, melt::Skin};

/// The least cosine between a chart's normal and those of its triangles.
const FLATNESS: f32 = 0.55;
/// A chart has at most this share of the triangles.
const LARGEST: f32 = 0.01;

pub struct Atlas {
    /// Each corner's point, and its place in texels.
    pub corners: Vec<(u32, Vec2)>,
    pub triangles: Vec<[u32; 3]>,
}

pub fn unwrap(skin: &Skin, side: usize) -> Atlas {
    let (mut atlas, mut boxes) = (Atlas { corners: Vec::new(), triangles: Vec::new() }, Vec::new());
    let mut last = vec![(usize::MAX, 0); skin.points.len()];
    for (number, (normal, triangles)) in charts(skin).into_iter().enumerate() {
        let ((across, up), first) = (normal.any_orthonormal_pair(), atlas.corners.len());
        for triangle in triangles {
            atlas.triangles.push(skin.triangles[triangle].map(|point| {
                if last[point as usize].0 != number {
                    last[point as usize] = (number, atlas.corners.len() as u32);
                    let at = skin.points[point as usize];
                    atlas.corners.push((point, vec2(at.dot(across), at.dot(up))));
                }
                last[point as usize].1
            }));
        }
        let places = || atlas.corners[first..].iter().map(|corner| corner.1);
        let (min, max) = (places().fold(Vec2::MAX, Vec2::min), places().fold(Vec2::MIN, Vec2::max));
        boxes.push((first..atlas.corners.len(), min, max - min));
    }
    boxes.sort_by(|a, b| b.2.y.total_cmp(&a.2.y));
    let shelve = |scale: f32| {
        let (mut at, mut next_shelf) = (Vec2::ZERO, 0.0_f32);
        let place = |(_, _, size): &(_, Vec2, Vec2)| {
            let size = size * scale + 2.0 * PADDING as f32;
            at = if at.x + size.x > side as f32 { vec2(0.0, next_shelf) } else { at };
            (at.x, next_shelf) = (at.x + size.x, next_shelf.max(at.y + size.y));
            (next_shelf.max(at.x) <= side as f32).then(|| at - size.with_y(0.0) + PADDING as f32)
        };
        Some((scale, boxes.iter().map(place).collect::<Option<Vec<Vec2>>>()?))
    };
    let full = side as f32 / boxes.iter().map(|own| own.2.element_product()).sum::<f32>().sqrt();
    let (scale, places) =
        (0..200).find_map(|step| shelve(full * 0.97_f32.powi(step))).expect("the texture is too small");
    for ((corners, min, _), place) in boxes.into_iter().zip(places) {
        atlas.corners[corners].iter_mut().for_each(|corner| corner.1 = (corner.1 - min) * scale + place);
    }
    atlas
}

/// Each chart's normal and triangles.
fn charts(skin: &Skin) -> Vec<(Vec3, Vec<usize>)> {
    let count = skin.triangles.len();
    let sides = skin
        .triangles
        .iter()
        .enumerate()
        .flat_map(|(own, &[a, b, c])| [[a, b], [b, c], [c, a]].map(|edge| (edge, own)));
    let mut sides: Vec<_> = sides.map(|([a, b], own)| ([a.min(b), a.max(b)], own)).collect();
    sides.sort_unstable();
    let mut neighbours = vec![Vec::new(); count];
    for pair in sides.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        neighbours[pair[0].1].push(pair[1].1);
        neighbours[pair[1].1].push(pair[0].1);
    }
    let normal =
        |own: usize| skin.triangles[own].iter().map(|&at| skin.smooth[at as usize]).sum::<Vec3>().normalize_or(Vec3::Y);
    let (mut random, mut is_taken, mut charts) = (fastrand::Rng::with_seed(2), vec![false; count], Vec::new());
    let mut seeds: Vec<usize> = (0..count).collect();
    random.shuffle(&mut seeds);
    for seed in seeds {
        if std::mem::replace(&mut is_taken[seed], true) {
            continue;
        }
        let (facing, most) = (normal(seed), ((0.1 + 0.9 * random.f32()) * LARGEST * count as f32) as usize);
        let (mut triangles, mut pending) = (vec![seed], VecDeque::from([seed]));
        while let Some(own) = pending.pop_front().filter(|_| triangles.len() < most.max(50)) {
            for &other in neighbours[own].iter().filter(|&&other| normal(other).dot(facing) > FLATNESS) {
                if !std::mem::replace(&mut is_taken[other], true) {
                    triangles.push(other);
                    pending.push_back(other);
                }
            }
        }
        charts.push((facing, triangles));
    }
    charts
}
