//! Animations as takes with linear keys.

use glam::{DQuat, DVec3, EulerRot};
use serde_json::Value;
use sinew_core::{Clip, Progress, Result};

use super::{
    CENTIMETRES,
    bones::{Bones, angles},
    file::{Id, Scene, choice, leaf, number, plain, properties, time},
    meshes::Channels,
};
use crate::{
    Document,
    animation::linear,
    gltf::json::{self, index, items, text},
    names::Names,
};

const TICKS_A_SECOND: f64 = 46_186_158_000.0;
/// Frame rates with FBX's numbers for them. The first that all keys lie on is declared.
const RATES: [(f64, i32); 6] = [(30.0, 6), (24.0, 11), (25.0, 10), (60.0, 3), (50.0, 4), (120.0, 1)];
/// A key that is joined to the next by a straight line.
const LINEAR_KEY: i32 = 0x6104;
/// Straight lines between Euler angles may stray this many radians from the shortest turn, or more keys are added.
const MOST_STRAY: f64 = 5e-4;
/// The most times that the gap between two keys is halved for that.
const MOST_HALVINGS: u32 = 5;

type Keys<T> = Vec<(f64, T)>;

/// One animation: its joints, and the curves of each mesh node's shapes if it has any.
struct Take {
    clip: Clip,
    shapes: Vec<Option<Vec<linear::WeightKeys>>>,
}

impl Take {
    fn times(&self) -> impl Iterator<Item = f64> {
        let shapes = self.shapes.iter().flatten().flatten().flatten().map(|key| key.0);
        self.clip.times.iter().copied().chain(shapes).map(f64::from)
    }
}

pub(super) fn add(
    scene: &mut Scene,
    document: &Document,
    bones: &Bones,
    meshes: &[Channels],
    progress: &Progress,
) -> Result<()> {
    let animations = document.gltf.list("animations");
    let read = |animation| progress.check().and_then(|()| read(document, animation, meshes));
    let takes = animations.iter().map(read).collect::<Result<Vec<Take>>>()?;
    let names = Names::default().claim_all(animations.iter().map(|own| text(&own["name"])), "Take");
    let misses = |rate: f64| {
        takes.iter().flat_map(Take::times).filter(|at| (at * rate - (at * rate).round()).abs() > 0.15).count()
    };
    let (rate, mode) = RATES.into_iter().find(|&(rate, _)| misses(rate) == 0).unwrap_or(RATES[0]);
    scene.settings.push(choice("TimeMode", mode));
    // A key that single precision has left just off its frame would make engines add one.
    let ticks = |seconds: f64| {
        let frame = (seconds * rate).round();
        (if (seconds * rate - frame).abs() < 1e-3 { frame / rate } else { seconds } * TICKS_A_SECOND).round() as i64
    };
    // A take drives all that any take does, so that none is left in the pose of the one before it.
    let is_scaled = |joint: usize| {
        let saved = bones.saved[joint].scale;
        takes.iter().flat_map(|take| &take.clip.poses).any(|pose| !pose[joint].scale.abs_diff_eq(saved, 1e-4))
    };
    let scaled: Vec<bool> = (0..bones.bound.len()).map(is_scaled).collect();
    let mut longest = 0;
    for (take, name) in takes.iter().zip(names) {
        let Some((start, end)) = take.times().reduce(f64::min).zip(take.times().reduce(f64::max)) else { continue };
        let span = [("Start", ticks(start)), ("Stop", ticks(end))];
        longest = longest.max(ticks(end));
        let times = ["Local", "Reference"].map(|kind| span.map(|(end, at)| time(&format!("{kind}{end}"), at)));
        let stack = scene.add(
            ["AnimationStack", "AnimStack", ""],
            &name,
            vec![properties(times.into_iter().flatten().collect())],
        );
        let layer =
            scene.add(["AnimationLayer", "AnimLayer", ""], &name, vec![properties(vec![number("Weight", 100.0)])]);
        scene.connect(layer, stack);
        let mut own = vec![leaf!("FileName", "take.tak")];
        own.extend(["LocalTime", "ReferenceTime"].map(|kind| leaf!(kind, span[0].1, span[1].1)));
        scene.takes.push(leaf!("Take", plain(&name)).with(own));

        let mut writer = Layer { scene, layer, ticks: &ticks };
        for (joint, (&(model, _), saved)) in bones.bound.iter().zip(&bones.saved).enumerate() {
            progress.check()?;
            let mut keys: Keys<_> =
                take.clip.times.iter().zip(&take.clip.poses).map(|(&at, pose)| (at.into(), &pose[joint])).collect();
            if keys.is_empty() {
                keys = vec![(start, saved), (end, saved)];
            }
            let places = keys.iter().map(|&(at, own)| (at, own.translation.as_dvec3() * CENTIMETRES));
            writer.add_vectors(model, ["T", "Lcl Translation"], &places.collect());
            let turns = keys.iter().map(|&(at, own)| (at, own.rotation.as_dquat().normalize()));
            writer.add_vectors(model, ["R", "Lcl Rotation"], &euler_keys(turns));
            if scaled[joint] {
                writer.add_vectors(
                    model,
                    ["S", "Lcl Scaling"],
                    &keys.iter().map(|&(at, own)| (at, own.scale.as_dvec3())).collect(),
                );
            }
        }
        for (number, mesh) in
            meshes.iter().enumerate().filter(|(at, _)| takes.iter().any(|own| own.shapes[*at].is_some()))
        {
            for (shape, &(channel, weight)) in mesh.shapes.iter().enumerate() {
                let still = [(start as f32, weight), (end as f32, weight)];
                let keys = take.shapes[number].as_ref().map_or(&still[..], |curves| &curves[shape]);
                let keys = keys.iter().map(|&(at, weight)| (at.into(), 100.0 * f64::from(weight))).collect();
                writer.add_curves(channel, ["DeformPercent"; 2], vec![("d|DeformPercent", keys)]);
            }
        }
    }
    scene.settings.extend([time("TimeSpanStart", 0), time("TimeSpanStop", longest)]);
    Ok(())
}

fn read(document: &Document, animation: &Value, meshes: &[Channels]) -> Result<Take> {
    let (Document { gltf, layout, rig, .. }, samplers) = (document, items(&animation["samplers"]));
    let clip = rig.as_ref().map(|rig| linear::clip(gltf, layout, &rig.skeleton, animation)).transpose()?;
    let shapes = |mesh: &Channels| {
        let is_own =
            |own: &&Value| index(&own["target"]["node"]) == Some(mesh.node) && own["target"]["path"] == "weights";
        let Some(channel) = items(&animation["channels"]).iter().find(is_own) else { return Ok(None) };
        let sampler = &samplers[json::reference(&channel["sampler"], samplers.len(), "sampler")?];
        linear::weights(gltf, sampler, mesh.shapes.len()).map(Some)
    };
    Ok(Take { clip: clip.unwrap_or_default(), shapes: meshes.iter().map(shapes).collect::<Result<_>>()? })
}

/// Euler angles that never jump, with more keys wherever a line between two of them would leave the shortest turn.
fn euler_keys(mut turns: impl Iterator<Item = (f64, DQuat)>) -> Keys<DVec3> {
    fn extend(keys: &mut Keys<DVec3>, from: DQuat, (at, to): (f64, DQuat), halvings: u32) {
        let (start, before) = keys[keys.len() - 1];
        let after = nearest_angles(to, before);
        let strays = |share: f64| {
            let [x, y, z] = before.lerp(after, share).to_array().map(f64::to_radians);
            DQuat::from_euler(EulerRot::ZYX, z, y, x).dot(from.slerp(to, share)).abs() < (MOST_STRAY / 2.0).cos()
        };
        if halvings < MOST_HALVINGS && [0.25, 0.5].into_iter().any(strays) {
            let middle = from.slerp(to, 0.5);
            extend(keys, from, (start.midpoint(at), middle), halvings + 1);
            extend(keys, middle, (at, to), halvings + 1);
        } else {
            keys.push((at, after));
        }
    }
    let Some((start, mut last)) = turns.next() else { return Vec::new() };
    let mut keys = vec![(start, angles(last))];
    turns.for_each(|key| extend(&mut keys, std::mem::replace(&mut last, key.1), key, 0));
    keys
}

fn nearest_angles(rotation: DQuat, before: DVec3) -> DVec3 {
    let own = angles(rotation);
    let flipped = DVec3::new(own.x + 180.0, 180.0 - own.y, own.z + 180.0);
    let [own, flipped] = [own, flipped].map(|angles| angles + 360.0 * ((before - angles) / 360.0).round());
    if own.distance(before) <= flipped.distance(before) { own } else { flipped }
}

struct Layer<'a> {
    scene: &'a mut Scene,
    layer: Id,
    ticks: &'a dyn Fn(f64) -> i64,
}

impl Layer<'_> {
    fn add_vectors(&mut self, model: Id, names: [&str; 2], keys: &Keys<DVec3>) {
        let curve = |(axis, name)| (name, keys.iter().map(|&(at, value)| (at, value[axis])).collect());
        self.add_curves(model, names, ["d|X", "d|Y", "d|Z"].into_iter().enumerate().map(curve).collect());
    }

    fn add_curves(&mut self, target: Id, [name, property]: [&str; 2], curves: Vec<(&str, Keys<f64>)>) {
        let firsts = curves.iter().map(|(part, keys)| number(part, keys[0].1)).collect();
        let node = self.scene.add(["AnimationCurveNode", "AnimCurveNode", ""], name, vec![properties(firsts)]);
        self.scene.connect(node, self.layer);
        self.scene.connect_to_property(node, target, property);
        // Readers that join the parts key by key need the same times in each.
        let is_still = curves.iter().all(|(_, keys)| keys.iter().all(|key| (key.1 - keys[0].1).abs() < 1e-5));
        for (part, mut keys) in curves {
            if is_still && keys.len() > 2 {
                keys.drain(1..keys.len() - 1);
            }
            let mut keys: Vec<(i64, f32)> =
                keys.into_iter().map(|(at, value)| ((self.ticks)(at), value as f32)).collect();
            keys.dedup_by_key(|key| key.0);
            let (times, values): (Vec<i64>, Vec<f32>) = keys.into_iter().unzip();
            let count = times.len() as i32;
            let own = vec![
                leaf!("Default", f64::from(values[0])),
                leaf!("KeyVer", 4008),
                leaf!("KeyTime", times),
                leaf!("KeyValueFloat", values),
                leaf!("KeyAttrFlags", vec![LINEAR_KEY]),
                // The third is two packed tangent weights of a third each.
                leaf!("KeyAttrDataFloat", vec![0.0, 0.0, f32::from_bits(0x0d05_0d05), 0.0]),
                leaf!("KeyAttrRefCount", vec![count]),
            ];
            let curve = self.scene.add(["AnimationCurve", "AnimCurve", ""], "", own);
            self.scene.connect_to_property(curve, node, part);
        }
    }
}
