//! Adds morph targets to a document. Those that it has keep their indices, so whatever refers to them still holds.

use glam::{Mat3, Vec3};
use serde_json::{Value, json};
use sinew_core::Result;
use sinew_morphs::Morph;

use super::{expressions, mesh_of, names, stored_normals, turned};
use crate::{
    error::check_size,
    gltf::{
        Block, Component, Gltf, Layout, Usage,
        json::{self, index, items, text},
    },
    patch::{Linear, Sweep, compact, referenced, repeat_for_copies},
};

/// The mesh that the morphs move most gets them all, and any other gets those that move it.
pub(crate) fn write(source: &Gltf, layout: &Layout, morphs: &[Morph]) -> Result<Gltf> {
    morphs.iter().try_for_each(|morph| morph.validate(layout.vertex_count()))?;
    let instances: Vec<&[Block]> = layout.blocks.chunk_by(|a, b| a.node == b.node).collect();
    // For each instance and morph, how many vertices move.
    let mut counts = vec![vec![0_usize; morphs.len()]; instances.len()];
    for (number, morph) in morphs.iter().enumerate() {
        for &(vertex, _) in morph.offsets.iter().chain(&morph.normals) {
            counts[instances.partition_point(|blocks| blocks[0].rows.start <= vertex as usize) - 1][number] += 1;
        }
    }
    let main = (0..instances.len()).max_by_key(|&instance| counts[instance].iter().sum::<usize>());

    let mut gltf = source.clone();
    let sweep = Sweep::begin(&mut gltf);
    let mut changed = Vec::new();
    for (instance, (blocks, counts)) in instances.iter().zip(counts).enumerate() {
        let mesh = &source.json["meshes"][mesh_of(source, &blocks[0])];
        let old = names(mesh);
        let is_wanted = |(morph, count): &(&Morph, usize)| {
            *count > 0 || main == Some(instance) || old.iter().any(|name| name.eq_ignore_ascii_case(&morph.name))
        };
        let wanted: Vec<&Morph> = morphs.iter().zip(counts).filter(is_wanted).map(|(morph, _)| morph).collect();
        if !wanted.is_empty() {
            let mesh = with_targets(&mut gltf, mesh, blocks, &wanted)?;
            widen_weights(&mut gltf, blocks[0].node, [old.len(), names(&mesh).len()], sweep.keeps_indices)?;
            changed.push((blocks[0].node, mesh));
        }
    }
    store_meshes(&mut gltf, changed);
    expressions::complete(&mut gltf, &instances.iter().map(|blocks| blocks[0].node).collect::<Vec<_>>());
    sweep.finish(&mut gltf)?;
    Ok(gltf)
}

/// A copy of a mesh with more targets. One that has a morph's name, in any case, is replaced where it stands.
fn with_targets(gltf: &mut Gltf, source: &Value, blocks: &[Block], morphs: &[&Morph]) -> Result<Value> {
    let named = |(place, name): (usize, &str)| if name.is_empty() { place.to_string() } else { name.into() };
    let (mut mesh, mut names) = (source.clone(), Vec::from_iter(names(source).into_iter().enumerate().map(named)));
    let mut place_of = |morph: &&Morph| {
        names.iter().position(|name| name.eq_ignore_ascii_case(&morph.name)).unwrap_or_else(|| {
            names.push(morph.name.clone());
            names.len() - 1
        })
    };
    let places: Vec<usize> = morphs.iter().map(&mut place_of).collect();
    for block in blocks {
        let mut targets = items(&source["primitives"][block.primitives[0]]["targets"]).to_vec();
        // Some importers need every target of a primitive to have the same attributes.
        let has_normals = targets.iter().any(|target| target.get("NORMAL").is_some())
            || morphs.iter().any(|morph| !morph.normals.is_empty());
        let normals = if has_normals { stored_normals(gltf, block)? } else { None };
        let (linear, mut still) = (Linear::of(&block.placement), None);
        let mut push = |offsets: &[(u32, Vec3)], stored: &dyn Fn(usize, Vec3) -> Vec3| {
            let mut own = offsets.iter().filter(|at| block.rows.contains(&(at.0 as usize))).peekable();
            if own.peek().is_none() {
                return *still.get_or_insert_with(|| gltf.push_offsets(&vec![Vec3::ZERO; block.rows.len()]));
            }
            let mut rows = vec![Vec3::ZERO; block.rows.len()];
            for (row, offset) in own.map(|&(vertex, offset)| (vertex as usize - block.rows.start, offset)) {
                // A node scaled to nothing shows no offset.
                rows[row] += Some(stored(row, offset)).filter(|offset| offset.is_finite()).unwrap_or_default();
            }
            gltf.push_offsets(&rows)
        };
        targets.resize(names.len(), Value::Null);
        for (morph, &place) in morphs.iter().zip(&places) {
            let offset = |row, world: Vec3| (linear.for_offsets(row).as_dmat3().inverse() * world.as_dvec3()).as_vec3();
            targets[place] = json!({"POSITION": push(&morph.offsets, &offset)});
            if let Some(normals) = &normals {
                let turn = |row: usize, by: Vec3| {
                    let world = turned(linear.for_normals(row), normals[row]) + by;
                    turned(Mat3::transpose(&linear.for_offsets(row)), world) - normals[row]
                };
                targets[place]["NORMAL"] = push(&morph.normals, &turn).into();
            }
        }
        // A damaged file's primitives may not agree on how many targets there are.
        for target in targets.iter_mut().filter(|target| target.is_null()) {
            *target = json!({"POSITION": push(&[], &|_, offset| offset)});
        }
        for &number in &block.primitives {
            let primitive = &mut mesh["primitives"][number];
            primitive["targets"] = targets.clone().into();
            primitive.pointer_mut("/extras/targetNames").into_iter().for_each(|list| *list = names.clone().into());
        }
    }
    json::object(&mut mesh["extras"]).insert("targetNames".into(), names.clone().into());
    pad_weights(&mut mesh, names.len());
    Ok(mesh)
}

fn pad_weights(owner: &mut Value, count: usize) {
    if let Some(Value::Array(weights)) = owner.get_mut("weights") {
        weights.resize(count, 0.into());
    }
}

/// A node's weights, and each key of their animations, have one number for each target.
fn widen_weights(gltf: &mut Gltf, node: usize, [old, new]: [usize; 2], keeps_indices: bool) -> Result<()> {
    pad_weights(&mut gltf.json["nodes"][node], new);
    let pointer = format!("/nodes/{node}/weights");
    let is_own = |target: &Value| {
        index(&target["node"]) == Some(node) && target["path"] == "weights"
            || text(&target["extensions"]["KHR_animation_pointer"]["pointer"]) == pointer
    };
    for clip in (0..gltf.list("animations").len()).filter(|_| 0 < old && old < new) {
        let animation = &gltf.json["animations"][clip];
        let channels = items(&animation["channels"]);
        let Some(channel) = channels.iter().position(|channel| is_own(&channel["target"])) else { continue };
        let samplers = items(&animation["samplers"]);
        // Copied, since another node may share it.
        let mut sampler = samplers[json::reference(&channels[channel]["sampler"], samplers.len(), "sampler")?].clone();
        let keys = gltf.floats(&sampler["output"], 1)?;
        check_size("an animation of its shapes", 4 * (keys.len() / old * new) as u64)?;
        let padded = keys.chunks(old).flat_map(|key| key.iter().copied().chain(std::iter::repeat(0.0)).take(new));
        sampler["output"] = gltf.push_accessor(&padded.collect::<Vec<f32>>(), Component::F32, 1, Usage::Other).into();
        let (animation, paths) = (&mut gltf.json["animations"][clip], ["channels/*/sampler"]);
        animation["channels"][channel]["sampler"] = json::append(animation, "samplers", sampler).into();
        if !keeps_indices {
            let live = referenced(animation, "samplers", &paths);
            compact(animation, "samplers", &paths, &live);
        }
    }
    Ok(())
}

/// Puts each node's changed mesh in place. The nodes that share such a mesh get a copy each, which keeps their order.
pub(crate) fn store_meshes(gltf: &mut Gltf, changed: Vec<(usize, Value)>) {
    let (old, mut changed) = (json::take_list(&mut gltf.json, "meshes"), rustc_hash::FxHashMap::from_iter(changed));
    let mut users = vec![Vec::new(); old.len()];
    for (number, node) in gltf.list("nodes").iter().enumerate() {
        index(&node["mesh"]).into_iter().for_each(|mesh| users[mesh].push(number));
    }
    let (mut meshes, mut copies) = (Vec::new(), Vec::new());
    for (mesh, users) in old.into_iter().zip(users) {
        let (first, is_split) = (meshes.len(), users.iter().any(|node| changed.contains_key(node)));
        for node in users {
            gltf.json["nodes"][node]["mesh"] = meshes.len().into();
            meshes.extend(is_split.then(|| changed.remove(&node).unwrap_or_else(|| mesh.clone())));
        }
        meshes.extend((!is_split).then_some(mesh));
        copies.push(first..meshes.len());
    }
    gltf.json["meshes"] = meshes.into();
    repeat_for_copies(gltf, &copies);
}
