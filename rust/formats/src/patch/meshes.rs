//! Gives every instance of a mesh its own copy, with its own weights.

use std::ops::Range;

use serde_json::Value;
use sinew_core::{Result, Skin};

use super::{bake, weights::push_weights};
use crate::gltf::{
    Block, Gltf, Layout,
    json::{self, index, items},
};

/// The lists in which VRM 0.x says something of a mesh.
const VRM_MESH_LISTS: [&str; 2] =
    ["extensions/VRM/blendShapeMaster/blendShapeGroups/*/binds", "extensions/VRM/firstPerson/meshAnnotations"];

/// Copies follow their original, so that the meshes keep their order.
pub(super) fn rebuild(gltf: &mut Gltf, layout: &Layout, to_world: bool, skin: &Skin, slots: &[u16]) -> Result<()> {
    let old = json::take_list(&mut gltf.json, "meshes");
    let mut users = vec![0; old.len()];
    gltf.list("nodes").iter().filter_map(|node| index(&node["mesh"])).for_each(|mesh| users[mesh] += 1);
    let mut instances = layout.blocks.chunk_by(|a, b| a.node == b.node).peekable();
    let (mut meshes, mut moved, mut copies) = (Vec::new(), Vec::new(), Vec::new());
    for (number, mesh) in old.into_iter().enumerate() {
        let first = meshes.len();
        while let Some(blocks) =
            instances.next_if(|blocks| index(&gltf.json["nodes"][blocks[0].node]["mesh"]) == Some(number))
        {
            let mut copy = mesh.clone();
            for block in blocks {
                skin_block(gltf, block, json::items_mut(&mut copy, "primitives"), to_world, skin, slots)?;
            }
            copies.push((blocks[0].node, meshes.len()));
            meshes.push(copy);
        }
        // The original stays if it had no instances, or has others outside the scene.
        if meshes.len() - first < users[number].max(1) {
            meshes.push(mesh);
        }
        moved.push(first..meshes.len());
    }
    json::renumber(&mut gltf.json, &["nodes/*/mesh"], |mesh| Some(moved.get(mesh)?.end - 1));
    repeat_for_copies(gltf, &moved);
    copies.into_iter().for_each(|(node, mesh)| gltf.json["nodes"][node]["mesh"] = mesh.into());
    gltf.json["meshes"] = meshes.into();
    Ok(())
}

/// Makes what a VRM says of each mesh hold for all of that mesh's `copies`.
pub(crate) fn repeat_for_copies(gltf: &mut Gltf, copies: &[Range<usize>]) {
    for path in VRM_MESH_LISTS {
        json::visit(&mut gltf.json, path, &mut |list| {
            let mut renumbered = Vec::new();
            for mut entry in items(list).iter().cloned() {
                let Some(copies) = index(&entry["mesh"]).and_then(|mesh| copies.get(mesh)) else {
                    renumbered.push(entry);
                    continue;
                };
                for copy in copies.clone() {
                    entry["mesh"] = copy.into();
                    renumbered.push(entry.clone());
                }
            }
            *list = renumbered.into();
        });
    }
}

fn skin_block(
    gltf: &mut Gltf,
    block: &Block,
    primitives: &mut [Value],
    to_world: bool,
    skin: &Skin,
    slots: &[u16],
) -> Result<()> {
    let mut shared = primitives[block.primitives[0]].clone();
    if to_world {
        bake::bake_vertices(gltf, block, &mut shared)?;
    }
    push_weights(gltf, &mut shared["attributes"], skin, block.rows.clone(), slots);
    for &number in &block.primitives {
        for key in ["attributes", "targets"].into_iter().filter(|key| shared.get(key).is_some()) {
            primitives[number][key] = shared[key].clone();
        }
        if to_world {
            bake::keep_facing(gltf, block, &mut primitives[number])?;
        }
    }
    Ok(())
}
