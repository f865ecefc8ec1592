//! Animations as keys that are right when they are joined by straight lines, for formats that have nothing else.

use serde_json::Value;
use sinew_core::{Clip, Result, Skeleton, Transform};

use super::{Animation, DENSE_RATE, Sampling, curve::Interpolation};
use crate::{
    error::invalid,
    gltf::{Gltf, Layout, json::text},
};

/// A step becomes a slope that takes this many seconds.
const STEP_TIME: f32 = 1e-3;

/// One morph target's times and values.
pub(crate) type WeightKeys = Vec<(f32, f32)>;

/// The pose that the file's joints are in when no clip plays.
pub(crate) fn saved_pose(gltf: &Gltf, layout: &Layout, skeleton: &Skeleton) -> Result<Vec<Transform>> {
    Ok(Animation::read(gltf, layout, skeleton, &Value::Null)?.pose(0.0))
}

/// One animation of the skeleton. It has no frames if it moves no joint.
pub(crate) fn clip(gltf: &Gltf, layout: &Layout, skeleton: &Skeleton, animation: &Value) -> Result<Clip> {
    let animation = Animation::read(gltf, layout, skeleton, animation)?;
    let mut times = animation.times(Sampling::Dense, 0)?;
    for curve in animation.curves().filter(|curve| curve.interpolation == Interpolation::Step) {
        let steps = curve.times.windows(2).filter(|pair| curve.at(pair[0]) != curve.at(pair[1]));
        times.extend(steps.map(|pair| (pair[1] - STEP_TIME).max(pair[0])));
    }
    times.sort_by(f32::total_cmp);
    times.dedup();
    Clip::check_size(animation.name, times.len(), skeleton.joints.len())?;
    let poses = times.iter().map(|&time| animation.pose(time)).collect();
    Ok(Clip { name: animation.name.into(), times, poses })
}

/// The keys of each of the `count` morph targets that a sampler drives.
pub(crate) fn weights(gltf: &Gltf, sampler: &Value, count: usize) -> Result<Vec<WeightKeys>> {
    let (times, values) = (gltf.floats(&sampler["input"], 1)?, gltf.floats(&sampler["output"], 1)?);
    let kind = text(&sampler["interpolation"]);
    let rows = if kind == "CUBICSPLINE" { 3 } else { 1 };
    let is_finite = times.iter().chain(&values).all(|number| number.is_finite());
    if times.is_empty() || values.len() != rows * count * times.len() || !times.is_sorted() || !is_finite {
        return Err(invalid("an animation of morph targets has damaged keys"));
    }
    if rows == 3 {
        let frames = (times[times.len() - 1] - times[0]) * DENSE_RATE;
        Clip::check_size("of morph targets", frames as usize, count)?;
    }
    let curve = |target: usize| {
        // A cubic key has its tangent in, its value and its tangent out.
        let row = |key: usize, row: usize| values[(rows * key + row) * count + target];
        let mut keys = vec![(times[0], row(0, rows / 2))];
        for next in 1..times.len() {
            let (start, span) = (times[next - 1], times[next] - times[next - 1]);
            let (from, to) = (row(next - 1, rows / 2), row(next, rows / 2));
            match kind {
                "STEP" if from != to => keys.push(((times[next] - STEP_TIME).max(start), from)),
                "CUBICSPLINE" => {
                    let (steps, leaving, arriving) = ((span * DENSE_RATE).round(), row(next - 1, 2), row(next, 0));
                    keys.extend((1..steps as usize).map(|step| step as f32 / steps).map(|share| {
                        let bulge = (leaving * (1.0 - share) - arriving * share) * span * share * (1.0 - share);
                        (start + span * share, from + (to - from) * share * share * (3.0 - 2.0 * share) + bulge)
                    }));
                }
                _ => {}
            }
            keys.push((times[next], to));
        }
        keys.dedup_by_key(|key| key.0);
        keys
    };
    Ok((0..count).map(curve).collect())
}
