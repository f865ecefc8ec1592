//! Proposes pairs of eyes: two like spots of colour, side by side on something that is shaped as a head is.

use glam::{IVec2, Vec2, Vec3, Vec4, vec2};
use sinew_face::{band, ramp};

use crate::{plate::Plate, shot::Shot};

/// Each level's cells are this many times as wide as the last's.
const GROWTH: f32 = 1.5;
const LEVELS: usize = 8;
/// A spot differs from what is around it by at least this much tone.
const LEAST_CONTRAST: f32 = 2.5;
const MOST_SPOTS: usize = 60;

#[derive(Clone, Copy)]
pub struct Pair {
    /// The left eye and the right, in the world.
    pub eyes: [Vec3; 2],
    /// How well the body around them suits a head, from 0 to 1.
    pub setting: f32,
    pub score: f32,
}

#[derive(Clone, Copy)]
struct Blob {
    at: Vec2,
    /// Its tone, less that around it.
    contrast: Vec3,
    strength: f32,
}

pub fn pairs(shot: &Shot) -> Vec<Pair> {
    // The last number is the share that is not background.
    let mut level =
        shot.tones.map(|cell| shot.spots.get(cell).map_or(Vec4::ZERO, |_| shot.tones.get(cell).extend(1.0)));
    let mut pairs = Vec::new();
    for _ in 0..LEVELS {
        let fine = level.blurred(level.step);
        let blobs = blobs(&fine, &fine.blurred(3.0 * level.step));
        let all = blobs.iter().flat_map(|left| blobs.iter().map(move |right| [*left, *right]));
        pairs.extend(all.filter_map(|two| judge(shot, &fine, two)));
        level = fine.coarser(GROWTH);
    }
    pairs
}

fn mean(sum: Vec4) -> Vec3 {
    sum.truncate() / sum.w.max(1e-3)
}

fn blobs(fine: &Plate<Vec4>, broad: &Plate<Vec4>) -> Vec<Blob> {
    let contrasts = fine.map(|cell| (mean(fine.get(cell)) - mean(broad.get(cell))) * ramp(fine.get(cell).w, 0.5, 0.9));
    let strengths = contrasts.map(|cell| contrasts.get(cell).length());
    let peaks = strengths.filter(2.0 * fine.step, f32::max);
    let blob = |cell: IVec2| {
        let contrast = contrasts.get(cell);
        // An edge or a line carries on to one side or another, and a spot ends all round.
        let ways = [[3, 0], [2, 2], [0, 3], [-2, 2]].map(IVec2::from).into_iter().flat_map(|way| [way, -way]);
        let onward = ways.map(|way| contrasts.get(cell + way).dot(contrast.normalize())).fold(0.0, f32::max);
        Blob { at: fine.point(cell), contrast, strength: contrast.length() - 0.8 * onward }
    };
    let is_peak = |&cell: &IVec2| strengths.get(cell) > LEAST_CONTRAST && strengths.get(cell) == peaks.get(cell);
    let mut blobs: Vec<Blob> = strengths.all().filter(is_peak).map(blob).collect();
    blobs.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    blobs.truncate(MOST_SPOTS);
    blobs
}

fn judge(shot: &Shot, level: &Plate<Vec4>, [left, right]: [Blob; 2]) -> Option<Pair> {
    let (span, middle) = (left.at - right.at, left.at.midpoint(right.at));
    let (apart, eyes) = (span.length(), [left.at, right.at].map(|at| shot.on_skin(at)));
    let slant = vec2(span.y, shot.depths.at(left.at) - shot.depths.at(right.at)).abs() / apart;
    let alike =
        ramp(left.contrast.distance(right.contrast) / left.contrast.length().max(right.contrast.length()), 0.9, 0.3);
    let plausible =
        band(apart / level.step, [5.0, 8.0, 45.0, 70.0]) * ramp(slant.x, 0.3, 0.05) * ramp(slant.y, 0.6, 0.1) * alike;
    if span.x <= 0.0 || plausible == 0.0 {
        return None;
    }
    let (across, depth) = (span / apart, shot.depths.at(left.at).midpoint(shot.depths.at(right.at)));
    let place = |x: f32, y: f32| middle + across.rotate(vec2(x, y)) * apart;
    let is_head = |at: Vec2| shot.spots.near(at).is_some() && shot.depths.near(at) > depth - 2.0 * apart;
    let run = |from: Vec2, way: Vec2| {
        let is_on =
            |step: &usize| is_head(place(from.x + 0.1 * way.x * *step as f32, from.y + 0.1 * way.y * *step as f32));
        0.1 * (1..60).take_while(is_on).count() as f32
    };
    // Just under a pair of spots on the shoulders are the arms.
    let reach = |way: f32| [0.0, -0.2].map(|y| run(vec2(0.5 * way, y), vec2(way, 0.0))).into_iter().fold(0.0, f32::max);
    let [port, starboard] = [1.0, -1.0].map(|way| 0.5 + reach(way));
    let (mut unlike, mut spread) = (0.0, 1e-3);
    for (x, y) in (1..9).flat_map(|x| (-8..4).map(move |y| (0.1 * x as f32, 0.15 * y as f32))) {
        let [a, b] = [x, -x].map(|x| level.at(place(x, y)));
        unlike += (mean(a) - mean(b)).length().min(25.0) * a.w.min(b.w) + 10.0 * (a.w - b.w).abs();
        spread += 1.0;
    }
    let setting = (0.15 + 0.85 * ramp(port.min(starboard), 3.2, 1.9))
        * (0.15 + 0.85 * ramp((port - starboard).abs() / (port + starboard), 0.5, 0.15))
        * (0.25 + 0.75 * ramp(run(vec2(0.5, 0.0), Vec2::Y), 5.0, 3.0))
        // Ears have the sky between them, or the crown just above.
        * (0.2 + 0.8 * ramp(run(Vec2::ZERO, Vec2::Y), 0.05, 0.3))
        * if [0.0, -0.3, -0.6].into_iter().filter(|&y| is_head(place(0.0, y))).count() >= 2 { 1.0 } else { 0.1 };
    let strength = left.strength.min(right.strength).max(0.0).sqrt();
    Some(Pair { eyes, setting, score: strength * plausible * setting * (0.1 + ramp(unlike / spread, 14.0, 2.0)) })
}
