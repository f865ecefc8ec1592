//! Springs and their colliders, after any that the VRM has.

use std::collections::BTreeMap;

use glam::Vec3;
use serde_json::{Value, json};
use sinew_core::{Error, Result};

use super::{Avatar, Draft, VrmVersion, child};
use crate::gltf::{
    json::{self, index, items, text},
    transform,
};

/// The most spheres that stand for one capsule in version 0.x.
const MOST_SPHERES: f32 = 8.0;

/// A joint that swings, with `VRMC_springBone`'s settings. Gravity points down.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct AvatarSpring {
    pub joint: usize,
    /// The end of its bone, in the joint's space.
    pub tail: Vec3,
    pub stiffness: f32,
    pub drag_force: f32,
    pub gravity_power: f32,
    /// In metres.
    pub hit_radius: f32,
    /// The joints whose colliders its whole chain passes through.
    pub ignored: Vec<usize>,
}

/// A capsule on a joint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct AvatarCollider {
    /// The joint that carries it.
    pub joint: usize,
    /// The ends of its axis, in that joint's space.
    pub ends: [Vec3; 2],
    /// In metres.
    pub radius: f32,
}

pub(super) fn check(avatar: &Avatar, joints: usize) -> Result<()> {
    let swings = |own: &AvatarSpring| {
        let sum = own.tail + own.stiffness + own.drag_force + own.gravity_power + own.hit_radius;
        own.joint < joints && sum.is_finite()
    };
    let collides =
        |own: &AvatarCollider| own.joint < joints && own.radius > 0.0 && (own.ends[0] + own.ends[1]).is_finite();
    if avatar.springs.iter().all(swings) && avatar.colliders.iter().all(collides) {
        return Ok(());
    }
    Err(Error::InvalidArgument("a spring or a collider has no joint, or a number that is out of range".into()))
}

pub(super) fn write(draft: &mut Draft, avatar: &Avatar) {
    if draft.version == VrmVersion::Zero && !avatar.springs.is_empty() {
        // UniVRM puts the springs' components on this node.
        if !draft.gltf.list("nodes").iter().any(|node| node["name"] == "secondary") {
            let (node, scene) = (draft.add_node("secondary"), index(&draft.gltf.json["scene"]).unwrap_or(0));
            json::items_mut(&mut draft.gltf.json, "scenes")
                .get_mut(scene)
                .map(|own| json::append(own, "nodes", node.into()));
        }
    }
    let mut carried = BTreeMap::<usize, Vec<&AvatarCollider>>::new();
    avatar.colliders.iter().for_each(|collider| carried.entry(collider.joint).or_default().push(collider));
    let mut groups = BTreeMap::new();
    for chain in chains(draft, &avatar.springs) {
        let met = carried.iter().filter(|(joint, _)| !chain.iter().any(|spring| spring.ignored.contains(joint)));
        let met =
            met.map(|(&joint, own)| *groups.entry(joint).or_insert_with(|| add_group(draft, joint, own))).collect();
        add_chain(draft, &chain, met, avatar);
    }
}

/// Each spring carries on the chain of its parent, unless another child already does.
fn chains<'a>(draft: &Draft, springs: &'a [AvatarSpring]) -> Vec<Vec<&'a AvatarSpring>> {
    let mut chains: Vec<Vec<&AvatarSpring>> = Vec::new();
    for spring in springs {
        let parent = draft.rig.skeleton.joints[spring.joint].parent;
        match chains.iter_mut().find(|chain| chain.last().map(|last| last.joint) == parent) {
            Some(chain) => chain.push(spring),
            None => chains.push(vec![spring]),
        }
    }
    chains
}

/// The object that lists springs and colliders.
fn lists<'a>(draft: &'a mut Draft) -> &'a mut Value {
    if draft.version == VrmVersion::Zero {
        return child(draft.root(), "secondaryAnimation");
    }
    draft.declare("VRMC_springBone");
    let lists = child(child(&mut draft.gltf.json, "extensions"), "VRMC_springBone");
    json::object(lists).entry("specVersion").or_insert("1.0".into());
    lists
}

fn add_group(draft: &mut Draft, joint: usize, colliders: &[&AvatarCollider]) -> usize {
    let (node, version) = (draft.joints[joint].0, draft.version);
    let mut members = Vec::new();
    for &&AvatarCollider { ends, radius, .. } in colliders {
        let [from, to] = ends.map(|end| draft.in_node(joint, end));
        if version == VrmVersion::Zero {
            let gaps = (from.distance(to) / radius).round().min(MOST_SPHERES - 1.0);
            let share = |sphere: usize| if gaps > 0.0 { sphere as f32 / gaps } else { 0.5 };
            let centres = (0..=gaps as usize).map(|sphere| version.vector(from.lerp(to, share(sphere))));
            members.extend(centres.map(|centre| json!({"offset": centre, "radius": radius})));
        } else {
            let shape = match from.distance(to) < 0.05 * radius {
                true => json!({"sphere": {"offset": version.vector(from), "radius": radius}}),
                false => {
                    json!({"capsule": {"offset": version.vector(from), "radius": radius, "tail": version.vector(to)}})
                }
            };
            members.push(json::append(lists(draft), "colliders", json!({"node": node, "shape": shape})).into());
        }
    }
    let name = &draft.rig.skeleton.joints[joint].name;
    let group = version.pick(json!({"node": node, "colliders": members}), json!({"name": name, "colliders": members}));
    json::append(lists(draft), "colliderGroups", group)
}

fn add_chain(draft: &mut Draft, chain: &[&AvatarSpring], groups: Vec<usize>, avatar: &Avatar) {
    let skeleton = &draft.rig.skeleton;
    let (top, tip) = (chain[0].joint, tip(draft, chain[chain.len() - 1]));
    let name = &skeleton.joints[top].name;
    if draft.version == VrmVersion::One {
        let joint = |own: &&AvatarSpring| {
            json!({
                "node": draft.joints[own.joint].0, "hitRadius": own.hit_radius, "stiffness": own.stiffness,
                "gravityPower": own.gravity_power, "gravityDir": [0, -1, 0], "dragForce": own.drag_force,
            })
        };
        let joints: Value = chain.iter().map(joint).chain([json!({"node": tip})]).collect();
        let mut spring = json!({"name": name, "joints": joints});
        json::set_list(&mut spring, "colliderGroups", groups);
        json::append(lists(draft), "springs", spring);
    } else if !skeleton.lineage(top).skip(1).any(|above| avatar.springs.iter().any(|own| own.joint == above)) {
        // A group has one setting for all that hangs from its top, branches included.
        let mean = |of: fn(&AvatarSpring) -> f32| chain.iter().map(|own| of(own)).sum::<f32>() / chain.len() as f32;
        let group = json!({
            "comment": name, "stiffiness": mean(|own| own.stiffness), "gravityPower": mean(|own| own.gravity_power),
            "gravityDir": {"x": 0, "y": -1, "z": 0}, "dragForce": mean(|own| own.drag_force), "center": -1,
            "hitRadius": chain.iter().map(|own| own.hit_radius).fold(f32::MAX, f32::min),
            "bones": [draft.joints[top].0], "colliderGroups": groups,
        });
        json::append(lists(draft), "boneGroups", group);
    }
}

/// The node at the end of a spring's bone, which is added unless there is one.
fn tip(draft: &mut Draft, spring: &AvatarSpring) -> usize {
    let (node, tail, nodes) =
        (draft.joints[spring.joint].0, draft.in_node(spring.joint, spring.tail), draft.gltf.list("nodes"));
    let is_at_tail = |&child: &usize| {
        transform(&nodes[child]).is_some_and(|own| own.translation.as_vec3().distance(tail) < 0.01 * tail.length())
    };
    if let Some(child) = items(&nodes[node]["children"]).iter().filter_map(index).find(is_at_tail) {
        return child;
    }
    let name = format!("{}_end", text(&nodes[node]["name"]));
    let tip = draft.add_node(&name);
    draft.gltf.json["nodes"][tip]["translation"] = json!(tail.to_array());
    json::append(&mut draft.gltf.json["nodes"][node], "children", tip.into());
    tip
}
