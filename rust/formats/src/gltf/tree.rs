//! The node hierarchy.

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::{Value, json};
use sinew_core::{Error, Result};

use super::{
    Gltf,
    json::{self, items},
};
use crate::{
    error::invalid,
    limits::{MAX_NODES, MAX_SCENES},
};

/// Each node's place in the hierarchy.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub parents: Vec<Option<usize>>,
    /// The top of each node's tree.
    pub roots: Vec<usize>,
    pub world: Vec<DAffine3>,
    /// Every node, parents first.
    pub order: Vec<usize>,
}

impl Tree {
    pub fn of(gltf: &Gltf) -> Result<Self> {
        let nodes = gltf.list("nodes");
        let count = nodes.len();
        check_node_count(count)?;
        if gltf.list("scenes").len() > MAX_SCENES {
            return Err(Error::LimitExceeded(format!("the file has too many scenes; the limit is {MAX_SCENES}")));
        }
        let mut parents = vec![None; count];
        for (parent, node) in nodes.iter().enumerate() {
            for child in items(&node["children"]) {
                let child = json::reference(child, count, "node")?;
                if parents[child].replace(parent).is_some() {
                    return Err(invalid(format!("node {child} has two parents, or is its own ancestor")));
                }
            }
        }
        let mut tree =
            Self { parents, roots: (0..count).collect(), world: vec![DAffine3::IDENTITY; count], order: vec![] };
        let mut pending: Vec<usize> = (0..count).rev().filter(|&node| tree.parents[node].is_none()).collect();
        while let Some(node) = pending.pop() {
            let local =
                transform(&nodes[node]).ok_or_else(|| invalid(format!("node {node} has a malformed transform")))?;
            tree.world[node] = tree.parents[node].map_or(local, |parent| tree.world[parent] * local);
            tree.roots[node] = tree.parents[node].map_or(node, |parent| tree.roots[parent]);
            tree.order.push(node);
            pending.extend(items(&nodes[node]["children"]).iter().rev().filter_map(json::index));
        }
        if tree.order.len() < count {
            return Err(invalid("the nodes form a cycle: one is its own ancestor"));
        }
        Ok(tree)
    }

    /// For each node, the nearest marked one among itself and its ancestors.
    pub fn nearest(&self, marked: impl Fn(usize) -> bool) -> Vec<Option<usize>> {
        let mut nearest = vec![None; self.parents.len()];
        for &node in &self.order {
            nearest[node] =
                if marked(node) { Some(node) } else { self.parents[node].and_then(|parent| nearest[parent]) };
        }
        nearest
    }

    /// Whether each node is in a scene.
    pub fn members(&self, scene: &Value) -> Vec<bool> {
        let listed: rustc_hash::FxHashSet<usize> = items(&scene["nodes"]).iter().filter_map(json::index).collect();
        self.nearest(|node| listed.contains(&node)).iter().map(Option::is_some).collect()
    }
}

pub(crate) fn check_node_count(count: usize) -> Result<()> {
    if count > MAX_NODES {
        return Err(Error::LimitExceeded(format!("the scene has {count} nodes; the limit is {MAX_NODES}")));
    }
    Ok(())
}

/// A node's local transform, unless it is malformed.
pub(crate) fn transform(node: &Value) -> Option<DAffine3> {
    if let Some(matrix) = node.get("matrix") {
        return Some(DAffine3::from_mat4(DMat4::from_cols_array(&json::numbers(matrix)?)));
    }
    let rotation = node.get("rotation").map_or(Some([0.0, 0.0, 0.0, 1.0]), json::numbers)?;
    Some(DAffine3::from_scale_rotation_translation(
        node.get("scale").map_or(Some(DVec3::ONE), json::vector)?,
        DQuat::from_vec4(glam::DVec4::from(rotation).try_normalize().unwrap_or(glam::DVec4::W)),
        node.get("translation").map_or(Some(DVec3::ZERO), json::vector)?,
    ))
}

/// Scale, rotation and translation. A collapsed transform has no rotation.
pub(crate) fn decompose(transform: DAffine3) -> (DVec3, DQuat, DVec3) {
    let matrix = transform.matrix3;
    if !matrix.determinant().is_normal() {
        let scale = DVec3::new(matrix.x_axis.length(), matrix.y_axis.length(), matrix.z_axis.length());
        return (scale, DQuat::IDENTITY, transform.translation);
    }
    let (scale, rotation, translation) = transform.to_scale_rotation_translation();
    (scale, rotation.normalize(), translation)
}

/// Gives a node a local transform, as the translation, rotation and scale that are not the defaults.
pub(crate) fn set_transform(node: &mut Value, transform: DAffine3) {
    /// A scale this close to one is rounding error.
    const UNIT_SCALE: f64 = 1e-6;
    for key in ["matrix", "translation", "rotation", "scale"] {
        json::remove(node, key);
    }
    let (scale, rotation, translation) = decompose(transform);
    if translation != DVec3::ZERO {
        node["translation"] = json!(translation.to_array());
    }
    if rotation.xyz().length() > 1e-12 {
        node["rotation"] = json!(rotation.to_array().map(|part| part.clamp(-1.0, 1.0)));
    }
    if !scale.abs_diff_eq(DVec3::ONE, UNIT_SCALE) {
        node["scale"] = json!(scale.to_array());
    }
}
