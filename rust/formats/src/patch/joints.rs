//! Joints as nodes.

use glam::DAffine3;
use serde_json::json;
use sinew_core::{JointKind, Skeleton};

use super::{invert, nodes::Hierarchy};
use crate::gltf::{Gltf, set_transform};

/// The version of a node's `extras.sinew`. Later versions may add fields, but never change these.
const EXTRAS_VERSION: u32 = 1;

/// Adds a node for each joint past those that `nodes` already holds, and returns every joint's node.
pub(super) fn add(
    gltf: &mut Gltf,
    hierarchy: &mut Hierarchy,
    skeleton: &Skeleton,
    mut nodes: Vec<usize>,
) -> Vec<usize> {
    for joint in &skeleton.joints[nodes.len()..] {
        let parent = joint.parent.map(|parent| nodes[parent]);
        let above = parent.map_or(DAffine3::IDENTITY, |parent| hierarchy.world[parent]);
        let wanted =
            DAffine3::from_rotation_translation(joint.rotation.as_dquat().normalize(), joint.position.as_dvec3());
        // Under a scaled parent the joint inherits the scale, as the file's own joints do.
        let (_, rotation, translation) = crate::gltf::decompose(invert(above) * wanted);
        let local = DAffine3::from_rotation_translation(rotation, translation);
        let world = above * local;

        let mut extras = json!({"version": EXTRAS_VERSION});
        if joint.kind != JointKind::Body {
            extras["kind"] = json!(joint.kind);
        }
        if let Some(role) = joint.role {
            extras["role"] = json!(role);
        }
        if let Some(tail) = joint.tail {
            extras["tail"] = json!(invert(world).transform_point3(tail.as_dvec3()).to_array());
        }
        extras["deforms"] = joint.deforms.into();
        let mut node = json!({"name": joint.name});
        set_transform(&mut node, local);
        node["extras"] = json!({"sinew": extras});
        nodes.push(hierarchy.add(gltf, node, parent, world));
    }
    nodes
}
