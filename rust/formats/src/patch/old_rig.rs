//! Removes a rig, and all that would dangle without it.

use rustc_hash::FxHashSet;
use serde_json::Value;

use super::{
    nodes::{Hierarchy, is_fixture},
    weights::remove_weights,
};
use crate::gltf::{
    Gltf, Layout,
    json::{self, index, items, text},
    vrm,
};

/// What [`remove`] takes out, for the user.
pub(crate) fn losses(gltf: &Gltf, layout: &Layout) -> Vec<String> {
    let mut losses = Vec::new();
    if !layout.joints.nodes.is_empty() {
        losses.push(format!("the old skeleton of {} joints and its weights are removed", layout.joints.nodes.len()));
    }
    if layout.unposed {
        losses.push("the pose that the file was saved in is removed: the mesh is as it was modelled".into());
    }
    let rigged = moved_with_the_mesh(gltf, layout);
    let is_lost = |channel: &Value| {
        channel["target"]["path"] != "weights"
            && index(&channel["target"]["node"]).is_some_and(|node| rigged.get(node) == Some(&true))
    };
    let clips = gltf.list("animations").iter().filter(|clip| items(&clip["channels"]).iter().any(is_lost)).count();
    if clips > 0 {
        losses.push(format!("animation of the old joints and mesh nodes is removed, in {clips} of the file's clips"));
    }
    if vrm::forward(&gltf.json).is_some() {
        losses.push("the VRM's own humanoid, springs and constraints are removed with its joints".into());
    }
    losses
}

/// The old joints and all below them.
fn under_joints(gltf: &Gltf, layout: &Layout) -> Vec<bool> {
    let joints: FxHashSet<usize> =
        gltf.list("skins").iter().flat_map(|skin| items(&skin["joints"])).filter_map(index).collect();
    layout
        .tree
        .nearest(|node| joints.contains(&node) || layout.joints.contains(node))
        .iter()
        .map(Option::is_some)
        .collect()
}

/// The nodes whose animation means nothing under a new rig: old joints, mesh nodes and their ancestors.
fn moved_with_the_mesh(gltf: &Gltf, layout: &Layout) -> Vec<bool> {
    let mut marked = under_joints(gltf, layout);
    layout.blocks.iter().for_each(|block| marked[block.node] = true);
    for &node in layout.tree.order.iter().rev() {
        if let Some(parent) = layout.tree.parents[node] {
            marked[parent] |= marked[node];
        }
    }
    marked
}

pub(super) fn remove(gltf: &mut Gltf, layout: &Layout, hierarchy: &mut Hierarchy) {
    let rigged = moved_with_the_mesh(gltf, layout);
    retain_channels(gltf, |node, path| path == "weights" || rigged.get(node) == Some(&false));
    let under_joints = under_joints(gltf, layout);
    vrm::remove_rig(gltf);
    for (number, under_joint) in under_joints.into_iter().enumerate() {
        let node = &mut gltf.json["nodes"][number];
        json::remove(node, "skin");
        if under_joint && (node.get("mesh").is_some() || is_fixture(node)) {
            node.get_mut("extras").map(|extras| json::remove(extras, "sinew"));
            hierarchy.detach(gltf, number);
        } else {
            hierarchy.removed[number] = under_joint;
        }
    }
    json::remove(&mut gltf.json, "skins");
    json::visit(&mut gltf.json, "meshes/*/primitives/*/attributes", &mut remove_weights);
}

/// Keeps the animation channels whose node and path pass, and the samplers and clips that are still needed.
pub(super) fn retain_channels(gltf: &mut Gltf, keep: impl Fn(usize, &str) -> bool) {
    let passes = |channel: &Value| {
        index(&channel["target"]["node"]).is_none_or(|node| keep(node, text(&channel["target"]["path"])))
    };
    let Some(Value::Array(clips)) = gltf.json.get_mut("animations") else { return };
    for clip in clips.iter_mut().filter(|clip| !items(&clip["channels"]).iter().all(passes)) {
        let mut channels = json::take_list(clip, "channels");
        channels.retain(passes);
        clip["channels"] = channels.into();
        drop_unreferenced(clip, "samplers", "channels/*/sampler");
    }
    clips.retain(|clip| !items(&clip["channels"]).is_empty());
}

pub(super) fn drop_unused_skins(gltf: &mut Gltf) {
    drop_unreferenced(&mut gltf.json, "skins", "nodes/*/skin");
}

fn drop_unreferenced(owner: &mut Value, list: &str, references: &str) {
    let used = super::sweep::referenced(owner, list, &[references]);
    super::sweep::compact(owner, list, &[references], &used);
}
