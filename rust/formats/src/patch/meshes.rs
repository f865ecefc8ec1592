//! Gives every instance of a mesh its own copy, with its own weights.

use serde_json::Value;
use sinew_core::{Result, Skin};

use super::{bake, weights::push_weights};
use crate::gltf::{
    Block, Gltf, Layout,
    json::{self, index},
};

const MESH_REFERENCES: [&str; 3] = [
    "nodes/*/mesh",
    "extensions/VRM/blendShapeMaster/blendShapeGroups/*/binds/*/mesh",
    "extensions/VRM/firstPerson/meshAnnotations/*/mesh",
];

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
        moved.push(meshes.len() - 1);
    }
    json::renumber(&mut gltf.json, &MESH_REFERENCES, |mesh| moved.get(mesh).copied());
    copies.into_iter().for_each(|(node, mesh)| gltf.json["nodes"][node]["mesh"] = mesh.into());
    gltf.json["meshes"] = meshes.into();
    Ok(())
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
