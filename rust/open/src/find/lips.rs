//! Finds the line between sealed lips, as a dark line and a crease at once.

use glam::{IVec2, Mat3, Vec2, Vec3, vec2, vec3};
use sinew_face::{Space, band, best, ramp, steps};
use sinew_geometry::quantile;

use crate::{
    outline::Outline,
    plate::Plate,
    shot::{Lens, Scene, Shot},
};

/// A face that reaches this far ahead of its eyes is a muzzle.
const MUZZLE: [f32; 2] = [0.65, 1.1];
/// A line goes on for as long as it has this share of the strength at its middle.
const FADED: f32 = 0.4;
const LONGEST_GAP: f32 = 0.04;
/// Weaker evidence than this is no mouth.
const LEAST: f32 = 0.12;

pub struct SealedLips {
    /// It is wrapped around the inside of the mouth, so that it sees the sides of a muzzle too.
    pub shot: Shot,
    pub line: Outline,
    /// The y at which the face falls away to the neck.
    pub chin: f32,
    /// From 0 for a flat face to 1.
    pub muzzle: f32,
    /// How much it looks like a mouth, from 0 to 1. At 0 its place is a guess.
    pub likeness: f32,
}

/// `near` is where the user says that the mouth is.
pub fn find(scene: &Scene, face: Space, shell: u32, near: Option<Vec3>, step: f32) -> Option<SealedLips> {
    let (lens, muzzle) = lens(scene, face, shell, near)?;
    let radius = lens.wrap?;
    let reach = (1.25 + 0.6 * muzzle) * radius;
    let shot = scene.shoot(lens, [vec2(-reach, -3.0), vec2(reach, 0.4)], step, [radius + 0.9, 0.0], Some(shell));
    let front = |y: f32| quantile(steps(-0.1, 0.1, 5).map(|x| shot.depths.at(vec2(x, y))), 0.5);
    let tip = best(steps(-0.1, -1.2, 60), |&y| front(y) + 0.25 * y)?;
    let ends = |&y: &f32| {
        // A head with no neck ends in a notch that is far deeper than the one between lips.
        let is_notch =
            steps(y + 0.05, y + 0.5, 10).map(front).fold(0.0, f32::max) - front(y) > 0.2 && front(y - 0.03) > front(y);
        front(y) < (0.42 - 0.1 * muzzle) * radius || is_notch && y < tip - 0.45 && front(y) < front(tip) - 0.35
    };
    let chin = steps(tip, -3.0, 120).find(ends).unwrap_or(-2.4);
    let (sharp, broad) = evidence(&shot);
    let place = |y: f32| match near {
        Some(near) => ramp((y - lens.local(near).y).abs(), 0.15, 0.03),
        None => 0.05 + band(y / chin, [0.2, 0.5, 0.78 + 0.12 * muzzle, 0.95]) * ramp(y, -2.3, -1.5).max(0.3),
    };
    let worth = |&(y, half, sag): &(f32, f32, f32)| {
        let along = steps(-1.0, 1.0, 15).map(|t| broad.at(vec2(t * half, y + sag * t * t)).sqrt());
        let (sum, least) = along.fold((0.0, f32::MAX), |(sum, least), own| (sum + own, least.min(own)));
        // A collar or a belt goes all the way round.
        let at_side =
            |way: f32| steps(-0.08, 0.2, 8).map(|by| sharp.at(vec2(way * radius, y + by))).fold(0.0, f32::max);
        let ends = if sum > 0.0 {
            ramp(at_side(0.9).min(at_side(-0.9)) / (sum / 15.0).powi(2), 0.8, 0.3).max(muzzle)
        } else {
            0.0
        };
        (0.75 * sum / 15.0 + 0.25 * least).powi(2) * (0.3 + 0.7 * ends) * place(y) * (half / 0.35).min(1.0).powf(0.4)
    };
    let arcs = steps(-0.15, chin.max(-2.6), 110).flat_map(|y| {
        [0.1, 0.17, 0.25, 0.35]
            .into_iter()
            .flat_map(move |half| steps(-0.3, 0.6, 7).map(move |sag| (y, half, sag * half)))
    });
    let arc = best(arcs, worth)?;
    let likeness = ramp(worth(&arc), LEAST, 0.9);
    let guess = || {
        let y = near.map_or(0.62 * chin.max(-1.9), |near| lens.local(near).y);
        Outline::new([-0.38, 0.38].map(|x| x * (1.0 + 1.5 * muzzle)), |_| [y; 2])
    };
    let line = if likeness > 0.0 { follow(&sharp, arc).unwrap_or_else(guess) } else { guess() };
    Some(SealedLips { shot, line, chin, muzzle, likeness })
}

/// A view around an axis behind the lips, level with a muzzle that droops.
fn lens(scene: &Scene, face: Space, shell: u32, near: Option<Vec3>) -> Option<(Lens, f32)> {
    let profile = |space: Space, [top, bottom]: [f32; 2]| {
        let depth = |y: f32| {
            let [from, to] = [5.0, -1.0].map(|z| space.world(vec3(0.003, y, z)));
            Some(vec3(0.0, y, 5.0 - 6.0 * scene.trace(from, to, Some(shell))?.1))
        };
        // A chest or a belly may stand out further, below a gap or a step.
        let mut last: Option<Vec3> = None;
        let goes_on =
            |at: &Option<Vec3>| std::mem::replace(&mut last, *at).zip(*at).is_none_or(|(a, b)| a.z - b.z < 0.25);
        steps(top, bottom, 80)
            .map(depth)
            .skip_while(Option::is_none)
            .take_while(goes_on)
            .map_while(|at| at)
            .collect::<Vec<_>>()
    };
    let skull = vec3(0.0, -0.35, -0.5);
    let level = profile(face, [0.0, -2.4]);
    let muzzle = ramp(best(&level, |at| at.z)?.z, MUZZLE[0], MUZZLE[1]);
    let snout = best(&level, |at| at.distance(skull))? - skull;
    let pitch = muzzle * ((-snout.y).atan2(snout.z) - 0.15).clamp(0.0, 1.0);
    let pitched = Space { axes: face.axes * Mat3::from_rotation_x(pitch), ..face };
    let depths = profile(pitched, [-0.2, -1.5]).into_iter().map(|at| at.z);
    let front = near.map_or_else(|| quantile(depths, 0.6 + 0.4 * muzzle), |near| pitched.local(near).z);
    let radius = (0.6 * front).max(1.0 - 0.3 * muzzle);
    let space = Space { origin: pitched.world(Vec3::Z * (front - radius)), ..pitched };
    Some((Lens { space, wrap: Some(radius) }, muzzle))
}

/// How much each cell is like the line between lips, and like the middle of a mouth.
fn evidence(shot: &Shot) -> (Plate<f32>, Plate<f32>) {
    let skin = shot
        .typical(|at| at.x.abs() < 0.7 && (-1.3..-0.2).contains(&at.y))
        .map_or(Vec3::X * 70.0, |cell| shot.tones.get(cell));
    let pallor = shot.tones.map(|cell| shot.tones.get(cell).dot(vec3(1.0, -1.0, 0.0)) / skin.x.max(35.0));
    let redness = shot.tones.map(|cell| shot.tones.get(cell).y - 0.5 * shot.tones.get(cell).z).blurred(0.03);
    let depths = shot.depths.blurred(0.012);
    let beside = |plate: &Plate<f32>, at: Vec2, by: f32| [by, -by].map(|by| plate.at(at + Vec2::Y * by) - plate.at(at));
    let sharp = pallor.map(|cell| {
        let at = pallor.point(cell);
        let dark = |by: f32| beside(&pallor, at, by).into_iter().fold(f32::MAX, f32::min).max(0.0);
        let [above, below] = beside(&depths, at, 0.045);
        // Under a nose or a chin the surface steps back, and does not come out again.
        let crease = ramp(above + below, 0.004, 0.05) * ramp((above - below).abs(), 0.2, 0.06);
        let line = [0.02, 0.045, 0.1].map(|by| (dark(by) / 0.25).min(1.0)).iter().sum::<f32>() / 3.0;
        // A mouth faces forward, where a jaw's edge and a collar face down or up.
        let [higher, lower] = beside(&depths, at, 0.13);
        let facing = 0.15 + 0.85 * ramp((higher - lower).abs().max(higher.max(lower)), 0.42, 0.2);
        (line + 0.35 * crease) * facing * f32::from(shot.spots.get(cell).is_some())
    });
    let spread = sharp.filter(0.015, f32::max);
    let broad = sharp.map(|cell| {
        let red = -beside(&redness, sharp.point(cell), 0.25).into_iter().fold(f32::MIN, f32::max);
        spread.get(cell) * (1.0 + 0.8 * ramp(red, 1.0, 7.0)) + 0.15 * ramp(red, 1.0, 7.0)
    });
    (sharp, broad)
}

/// The best smooth path through the middle of an arc, out to where it fades on each side.
fn follow(sharp: &Plate<f32>, (y, half, sag): (f32, f32, f32)) -> Option<Outline> {
    let start = best(steps(y - 0.04, y + 0.04, 17), |&y| steps(-0.05, 0.05, 5).map(|x| sharp.at(vec2(x, y))).sum())?;
    let middle = quantile(
        steps(-half, half, 21).map(|x| {
            steps(-0.03, 0.03, 7).map(|by| sharp.at(vec2(x, y + by + sag * (x / half).powi(2)))).fold(0.0, f32::max)
        }),
        0.5,
    );
    let [right, left] = [-1, 1].map(|way| side(sharp, sharp.cell(vec2(0.0, start)), way, middle));
    // A mouth is about as long on each side, and a wrinkle that carries one on is not.
    let most = right.len().min(left.len()) * 5 / 4 + 2;
    let path: Vec<Vec2> =
        right.iter().skip(1).take(most).rev().chain(left.iter().take(most)).map(|&cell| sharp.point(cell)).collect();
    let ends = [path.first()?.x, path.last()?.x];
    let smooth = |x: f32| {
        let weighed = path.iter().map(|at| vec2(at.y, 1.0) * (-((at.x - x) / 0.03).powi(2)).exp());
        let sum: Vec2 = weighed.sum();
        [sum.x / sum.y; 2]
    };
    (ends[1] - ends[0] > 0.1).then(|| Outline::new(ends, smooth))
}

/// The best way to reach a cell.
#[derive(Clone, Copy)]
struct Step {
    gain: f32,
    /// The most that it had gained anywhere on the way.
    peak: f32,
    from: i32,
}

/// By dynamic programming over the columns. Each gains what it has over a faded line, and steep steps cost.
fn side(sharp: &Plate<f32>, start: IVec2, way: i32, middle: f32) -> Vec<IVec2> {
    // A gap ends the line, whatever lies beyond it.
    let most_loss = FADED * middle * LONGEST_GAP / sharp.step;
    let first = (0..sharp.size.y).map(|y| (y == start.y).then_some(Step { gain: 0.0, peak: 0.0, from: y }));
    let mut columns: Vec<Vec<Option<Step>>> = vec![first.collect()];
    for x in (1..).map(|step| start.x + way * step).take_while(|x| (0..sharp.size.x).contains(x)) {
        let last = &columns[columns.len() - 1];
        let step = |y: i32| {
            let own = sharp.get(IVec2::new(x, y)).min(1.2 * middle) - FADED * middle;
            let onward = |from: i32| {
                let before = (*last.get(usize::try_from(from).ok()?)?)?;
                let gain = before.gain + own - 0.12 * middle * (from - y).pow(2) as f32;
                (gain > before.peak - most_loss).then_some(Step { gain, peak: before.peak.max(gain), from })
            };
            best((y - 2..=y + 2).filter_map(onward), |step| step.gain)
        };
        columns.push((0..sharp.size.y).map(step).collect());
    }
    let ends = columns
        .iter()
        .enumerate()
        .flat_map(|(column, own)| own.iter().zip(0..).filter_map(move |(own, y)| Some(((*own)?.gain, column, y))));
    let (_, last, mut y) = best(ends, |end| end.0).unwrap_or((0.0, 0, start.y));
    let mut path = vec![start; last + 1];
    for column in (0..=last).rev() {
        path[column] = IVec2::new(start.x + way * column as i32, y);
        y = columns[column][y as usize].map_or(y, |step| step.from);
    }
    path
}
