//! A document's animations as clips of its skeleton, and corrected clips as animations again.

mod add;
mod curve;
pub(crate) mod linear;
mod write;

pub(crate) use add::{add, push_animation};
use glam::{DAffine3, DQuat, DVec3, Vec4};
use rustc_hash::FxHashMap;
use serde_json::Value;
use sinew_core::{Clip, Progress, Result, Skeleton, Transform};
pub(crate) use write::write;

use self::curve::{Curve, Interpolation, unit};
use crate::{
    gltf::{
        Gltf, Layout, decompose,
        json::{self, items, text},
        transform,
    },
    patch::invert,
};

/// Frames a second that [`Sampling::Dense`] fills in.
const DENSE_RATE: f32 = 30.0;
/// Keys up to this many of those frames apart are dense enough, so that clips at 24 a second gain none.
const LONGEST_GAP: f32 = 1.5;

/// The times at which an animation becomes a [`Clip`]'s frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sampling {
    /// Wherever a joint, or a node above one, has a key.
    Keys,
    /// Those times, and 30 a second between keys that are far apart, unless the animation only steps.
    Dense,
}

/// The curves of one node.
#[derive(Default)]
struct Tracks {
    translation: Option<Curve>,
    rotation: Option<Curve>,
    scale: Option<Curve>,
}

/// One animation, as far as it moves the skeleton.
struct Animation<'a> {
    gltf: &'a Gltf,
    layout: &'a Layout,
    skeleton: &'a Skeleton,
    name: &'a str,
    /// The joints' nodes and their ancestors, parents first, with their transforms in the file.
    nodes: Vec<(usize, DAffine3)>,
    tracks: FxHashMap<usize, Tracks>,
}

/// One clip for each of the document's animations.
pub(crate) fn read(gltf: &Gltf, layout: &Layout, skeleton: &Skeleton, sampling: Sampling) -> Result<Vec<Clip>> {
    try_read(gltf, layout, skeleton, sampling, &Progress::default())
}

/// As [`read`], unless it is cancelled.
pub(crate) fn try_read(
    gltf: &Gltf,
    layout: &Layout,
    skeleton: &Skeleton,
    sampling: Sampling,
    progress: &Progress,
) -> Result<Vec<Clip>> {
    let open = |animation| progress.check().and_then(|()| Animation::read(gltf, layout, skeleton, animation));
    // Animations can share their keys, so the limit is on all of them together. It is met before any is sampled.
    let (mut all_times, mut frames) = (Vec::new(), 0);
    for animation in gltf.list("animations") {
        let times = open(animation)?.times(sampling, frames)?;
        frames += times.len();
        all_times.push(times);
    }
    let clip = |(animation, times): (_, Vec<f32>)| {
        let animation = open(animation)?;
        let poses = times.iter().map(|&time| progress.check().map(|()| animation.pose(time))).collect::<Result<_>>()?;
        Ok(Clip { name: animation.name.into(), times, poses })
    };
    gltf.list("animations").iter().zip(all_times).map(clip).collect()
}

impl<'a> Animation<'a> {
    fn read(gltf: &'a Gltf, layout: &'a Layout, skeleton: &'a Skeleton, animation: &'a Value) -> Result<Self> {
        let tree = &layout.tree;
        let mut matters: Vec<bool> = (0..tree.parents.len()).map(|node| layout.joints.contains(node)).collect();
        for &node in tree.order.iter().rev() {
            if let Some(parent) = tree.parents[node] {
                matters[parent] |= matters[node];
            }
        }
        let (samplers, mut tracks) = (items(&animation["samplers"]), FxHashMap::<usize, Tracks>::default());
        for channel in items(&animation["channels"]) {
            let target = &channel["target"];
            let Some(node) = json::index(&target["node"]).filter(|&node| matters.get(node) == Some(&true)) else {
                continue;
            };
            let (own, path) = (tracks.entry(node).or_default(), text(&target["path"]));
            let slot = match path {
                "translation" => &mut own.translation,
                "rotation" => &mut own.rotation,
                "scale" => &mut own.scale,
                _ => continue,
            };
            let sampler = &samplers[json::reference(&channel["sampler"], samplers.len(), "sampler")?];
            *slot = Some(Curve::read(gltf, sampler, path == "rotation")?);
        }
        let stored = |&node: &usize| (node, transform(&gltf.list("nodes")[node]).unwrap_or_default());
        let nodes = tree.order.iter().filter(|&&node| matters[node]).map(stored).collect();
        Ok(Self { gltf, layout, skeleton, name: text(&animation["name"]), nodes, tracks })
    }

    fn curves(&self) -> impl Iterator<Item = &Curve> {
        self.tracks.values().flat_map(|own| [&own.translation, &own.rotation, &own.scale]).flatten()
    }

    fn only_steps(&self) -> bool {
        self.curves().filter(|curve| curve.moves()).all(|curve| curve.interpolation == Interpolation::Step)
    }

    fn times(&self, sampling: Sampling, frames_before: usize) -> Result<Vec<f32>> {
        let mut times: Vec<f32> = self.curves().flat_map(|curve| curve.times.iter().copied()).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        let fills = sampling == Sampling::Dense && !self.only_steps();
        let steps = |pair: &[f32]| match (pair[1] - pair[0]) * DENSE_RATE {
            frames if fills && frames > LONGEST_GAP => frames.round() as usize,
            _ => 1,
        };
        let frames = times.windows(2).map(steps).fold(frames_before + 1, usize::saturating_add);
        Clip::check_size(self.name, frames, self.skeleton.joints.len())?;
        let filled = times.windows(2).flat_map(|pair| {
            let steps = steps(pair);
            (0..steps).map(move |step| pair[0] + (pair[1] - pair[0]) * (step as f32 / steps as f32))
        });
        let mut filled: Vec<f32> = filled.chain(times.last().copied()).collect();
        filled.dedup();
        Ok(filled)
    }

    /// A node's scale, rotation and translation. The rotation is as stored, whatever its length.
    fn parts(&self, node: usize, time: f32) -> (DVec3, Vec4, DVec3) {
        let (own, stored) = (self.tracks.get(&node), &self.gltf.list("nodes")[node]);
        let (scale, rotation, translation) = match stored.get("matrix") {
            Some(_) => decompose(transform(stored).unwrap_or_default()),
            None => (
                json::vector(&stored["scale"]).unwrap_or(DVec3::ONE),
                json::numbers(&stored["rotation"]).map_or(DQuat::IDENTITY, DQuat::from_array),
                json::vector(&stored["translation"]).unwrap_or_default(),
            ),
        };
        let at = |pick: fn(&Tracks) -> &Option<Curve>| Some(pick(own?).as_ref()?.at(time));
        (
            at(|own| &own.scale).map_or(scale, |value| value.truncate().as_dvec3()),
            at(|own| &own.rotation).unwrap_or(rotation.as_quat().into()),
            at(|own| &own.translation).map_or(translation, |value| value.truncate().as_dvec3()),
        )
    }

    /// From a joint's space, which has no scale or mirror at rest, to its node's.
    fn joint_to_node(&self, joint: usize) -> DAffine3 {
        let rest = &self.skeleton.joints[joint];
        let rest = DAffine3::from_rotation_translation(rest.rotation.as_dquat().normalize(), rest.position.as_dvec3());
        invert(self.layout.tree.world[self.layout.joints.nodes[joint]]) * rest
    }

    fn pose(&self, time: f32) -> Vec<Transform> {
        let Layout { tree, joints, .. } = self.layout;
        let mut pose = vec![Transform::IDENTITY; joints.nodes.len()];
        // From each node's space to that of the joint that carries it. A joint scaled to nothing hides no other.
        let mut to_carrier: FxHashMap<usize, DAffine3> = FxHashMap::default();
        for &(node, stored) in &self.nodes {
            let local = if self.tracks.contains_key(&node) {
                let (scale, rotation, translation) = self.parts(node, time);
                DAffine3::from_scale_rotation_translation(scale, unit(rotation).as_dquat().normalize(), translation)
            } else {
                stored
            };
            let mut placed = tree.parents[node].map_or(local, |parent| to_carrier[&parent] * local);
            if let Some(joint) = joints.carrier[node].filter(|_| joints.contains(node)) {
                let to_node = self.joint_to_node(joint);
                let (scale, rotation, translation) = decompose(placed * to_node);
                pose[joint] = Transform {
                    translation: translation.as_vec3(),
                    rotation: rotation.as_quat(),
                    scale: scale.as_vec3(),
                };
                placed = invert(to_node);
            }
            to_carrier.insert(node, placed);
        }
        pose
    }
}
