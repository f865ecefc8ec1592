//! GPU instances become nodes, since each needs weights of its own.

use std::ops::Range;

use glam::Vec4;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sinew_core::Result;

use super::{
    Gltf,
    json::{self, entries, index},
    sizes,
    tree::check_node_count,
};
use crate::error::invalid;

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// Each attribute, the node's field that it becomes, and its width.
const PARTS: [(&str, &str, usize); 3] =
    [("TRANSLATION", "translation", 3), ("ROTATION", "rotation", 4), ("SCALE", "scale", 3)];

/// Each instance becomes a child of its node, and takes that node's mesh.
pub(super) fn expand(gltf: &mut Gltf, warnings: &mut Vec<String>) -> Result<()> {
    let (mut children, mut left_out) = (FxHashMap::default(), None);
    for node in 0..gltf.list("nodes").len() {
        let extension = json::take_extension(&mut gltf.json["nodes"][node], INSTANCING).unwrap_or_default();
        let attributes = &extension["attributes"];
        let Some((_, any)) = entries(attributes).next().filter(|_| gltf.json["nodes"][node].get("mesh").is_some())
        else {
            continue;
        };
        let (first, count) = (gltf.list("nodes").len(), gltf.accessor(any)?.1.count);
        check_node_count(first + count)?;
        left_out = left_out.or(entries(attributes).map(|own| own.0).find(|name| name.starts_with('_')).cloned());
        for instance in instances(gltf, node, attributes, count)? {
            let child = gltf.push("nodes", instance);
            json::append(&mut gltf.json["nodes"][node], "children", child.into());
        }
        children.insert(node, first..first + count);
    }
    warnings.extend(left_out.map(|name| format!("attributes of GPU instances, such as {name:?}, are left out")));
    move_weight_channels(gltf, &children)?;
    gltf.undeclare(|name| name == INSTANCING);
    Ok(())
}

/// Morph weights are animated on the node that has the mesh.
fn move_weight_channels(gltf: &mut Gltf, children: &FxHashMap<usize, Range<usize>>) -> Result<()> {
    let mut copied = 0;
    for animation in json::items_mut(&mut gltf.json, "animations").iter_mut().filter(|_| !children.is_empty()) {
        let mut channels = Vec::new();
        for mut channel in json::take_list(animation, "channels") {
            let node = index(&channel["target"]["node"]).filter(|_| channel["target"]["path"] == "weights");
            let Some(children) = node.and_then(|node| children.get(&node)) else {
                channels.push(channel);
                continue;
            };
            copied += children.len() * sizes::length(&channel);
            sizes::check_descriptions(copied)?;
            for child in children.clone() {
                channel["target"]["node"] = child.into();
                channels.push(channel.clone());
            }
        }
        animation["channels"] = channels.into();
    }
    Ok(())
}

fn instances(gltf: &mut Gltf, node: usize, attributes: &Value, count: usize) -> Result<Vec<Value>> {
    let mut shown = json!({});
    for key in ["mesh", "skin", "weights"] {
        json::remove(&mut gltf.json["nodes"][node], key).into_iter().for_each(|value| shown[key] = value);
    }
    sizes::check_descriptions(count.saturating_mul(sizes::length(&shown)))?;
    let mut instances = vec![shown; count];
    for (attribute, key, width) in PARTS.into_iter().filter(|part| attributes.get(part.0).is_some()) {
        let rows = gltf.floats(&attributes[attribute], width)?;
        if rows.len() != count * width || !rows.iter().all(|number| number.is_finite()) {
            return Err(invalid(format!("node {node} does not have one finite {attribute} for each GPU instance")));
        }
        for (instance, row) in instances.iter_mut().zip(rows.chunks(width)) {
            instance[key] = match key {
                // Quantised rotations are a little off unit length.
                "rotation" => json!(Vec4::from_slice(row).normalize_or(Vec4::W).to_array()),
                _ => json!(row),
            };
        }
    }
    Ok(instances)
}
