//! Puts a changed copy of a document's mesh in its place. Nodes, skins, clips and the order of targets stay.

mod materials;
mod primitive;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};
use sinew_core::{Error, Mesh, Result, Skin};
use sinew_derived::{Derived, Home, Origin, Vertex};
use sinew_morphs::Morph;

use self::primitive::Source;
use crate::{
    gltf::{
        Gltf, Layout,
        json::{self, index, items, text},
    },
    morphs,
    names::Names,
    patch::{self, Sweep},
};

/// Which of a copy's parts is at each node and primitive.
type Seats = FxHashMap<(usize, usize), usize>;

/// `skin` and `added` are the copy's. The document's own targets are carried over by the copy's map.
pub(crate) fn write(
    source: (&Gltf, &Layout, &Mesh),
    copy: &Derived,
    skin: Option<&Skin>,
    added: &[Morph],
) -> Result<Gltf> {
    check(source.2, copy)?;
    added.iter().try_for_each(|morph| morph.validate(copy.vertices.len()))?;
    let (mut gltf, seats) = replace_meshes(source, copy)?;
    if let Some(skin) = skin {
        if skin.vertex_count() != copy.vertices.len() {
            return Err(Error::InvalidArgument("the skin is not for the copy's vertices".into()));
        }
        let layout = Layout::extract(&gltf, &mut Vec::new())?.0;
        let rows = rows(&layout, &seats, copy);
        let slots =
            || rows.iter().map(|row| row.unwrap_or(0) * skin.influences).flat_map(|at| at..at + skin.influences);
        let (joints, weights) = slots().map(|slot| (skin.joints[slot], skin.weights[slot])).unzip();
        gltf = patch::extend_rig(gltf, &layout, None, &Skin { influences: skin.influences, joints, weights })?;
        if added.is_empty() {
            return Ok(gltf);
        }
        // Weighting moves meshes to other nodes, and keeps their order.
        return add_morphs(&gltf, &Layout::extract(&gltf, &mut Vec::new())?.0, &rows, copy, added);
    }
    if added.is_empty() {
        return Ok(gltf);
    }
    let layout = Layout::extract(&gltf, &mut Vec::new())?.0;
    add_morphs(&gltf, &layout, &rows(&layout, &seats, copy), copy, added)
}

fn check(source: &Mesh, copy: &Derived) -> Result<()> {
    copy.mesh.validate()?;
    let is_inside = |origin: &Origin| origin.vertices.iter().all(|&vertex| (vertex as usize) < source.positions.len());
    let is_known =
        |home: &Home| home.part < source.parts.len() && home.material.is_none_or(|own| own < copy.materials.len());
    let is_sound = (copy.vertices.len(), copy.homes.len()) == (copy.mesh.positions.len(), copy.mesh.parts.len())
        && copy.vertices.iter().all(|vertex| is_inside(&vertex.place) && is_inside(&vertex.look))
        && copy.homes.iter().all(is_known);
    if is_sound { Ok(()) } else { Err(Error::InvalidArgument("the copy is not of this file's mesh".into())) }
}

/// For each row of the new document's mesh, the copy's vertex.
fn rows(layout: &Layout, seats: &Seats, copy: &Derived) -> Vec<Option<usize>> {
    let of_block = |block: &crate::gltf::Block| {
        let first = seats.get(&(block.node, block.primitives[0])).map(|&part| copy.mesh.parts[part].vertices.start);
        (0..block.rows.len()).map(move |row| Some(first? + row))
    };
    layout.blocks.iter().flat_map(of_block).collect()
}

fn add_morphs(gltf: &Gltf, layout: &Layout, rows: &[Option<usize>], copy: &Derived, added: &[Morph]) -> Result<Gltf> {
    let mut row_of = vec![0; copy.vertices.len()];
    (0..).zip(rows).for_each(|(row, vertex)| vertex.iter().for_each(|&vertex| row_of[vertex] = row));
    let moved = |offsets: &[(u32, glam::Vec3)]| offsets.iter().map(|at| (row_of[at.0 as usize], at.1)).collect();
    let each =
        |own: &Morph| Morph { name: own.name.clone(), offsets: moved(&own.offsets), normals: moved(&own.normals) };
    morphs::write(gltf, layout, &added.iter().map(each).collect::<Vec<_>>())
}

fn replace_meshes((old, layout, mesh): (&Gltf, &Layout, &Mesh), copy: &Derived) -> Result<(Gltf, Seats)> {
    let mut gltf = old.clone();
    let sweep = Sweep::begin(&mut gltf);
    // The source's parts are its blocks' primitives, in order.
    let owners = layout.blocks.iter().flat_map(|block| block.primitives.iter().map(move |&number| (block, number)));
    let sources: Vec<Source> = owners.map(|(block, number)| Source::new(old, mesh, block, number)).collect();
    let materials = materials::add(&mut gltf, copy, |part| sources[part].primitive)?;
    let mut at_node: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (part, home) in copy.homes.iter().enumerate() {
        at_node.entry(sources[home.part].block.node).or_default().push(part);
    }
    let (mut changed, mut bodies, mut seats) = (Vec::new(), Vec::new(), Seats::default());
    for own in sources.chunk_by(|a, b| a.block.node == b.block.node) {
        let node = own[0].block.node;
        let parts = at_node.remove(&node).unwrap_or_default();
        // The head keeps the node, since clips and a VRM's expressions name that for its targets.
        let has_head = parts.iter().any(|&part| copy.homes[part].is_head);
        let (kept, body): (Vec<usize>, Vec<usize>) =
            parts.into_iter().partition(|&part| copy.homes[part].is_head == has_head);
        let mut write = |parts: &[usize], has_targets: bool| -> Result<Value> {
            let mut mesh = old.json["meshes"][index(&old.json["nodes"][node]["mesh"]).unwrap_or_default()].clone();
            let each = |&part: &usize| {
                let (home, range) = (copy.homes[part], &copy.mesh.parts[part]);
                let corners = copy.mesh.triangles[range.triangles.clone()].iter();
                let triangles = corners.map(|own| own.map(|corner| corner - range.vertices.start as u32)).collect();
                let material = home.material.map(|own| (materials[own], copy.materials[own].texture.is_some()));
                let vertices = &copy.vertices[range.vertices.clone()];
                sources[home.part].derive(&mut gltf, (vertices, triangles), material, has_targets)
            };
            let mut primitives: Vec<Value> = parts.iter().map(each).collect::<Result<_>>()?;
            if parts.is_empty() {
                // A mesh may not be empty, and much can refer to it, so one that is simplified away stays as a point.
                let first = own[0].block.rows.start;
                let point = [Vertex::new(own[0].mesh.positions[first], Origin::vertex(first as u32)); 3];
                primitives.push(own[0].derive(&mut gltf, (&point, vec![[0, 1, 2]]), None, has_targets)?);
            }
            mesh["primitives"] = primitives.into();
            if !has_targets {
                forget_targets(&mut mesh);
            }
            Ok(mesh)
        };
        let has_targets = has_head || !copy.is_split || is_driven(old, node);
        changed.push((node, write(&kept, has_targets)?));
        bodies.extend((!body.is_empty()).then(|| write(&body, false).map(|mesh| (node, mesh, body))).transpose()?);
        seats.extend(kept.into_iter().enumerate().map(|(number, part)| ((node, number), part)));
        if !has_targets {
            json::remove(&mut gltf.json["nodes"][node], "weights");
        }
    }
    morphs::store_meshes(&mut gltf, changed);
    let mut names = Names::default();
    gltf.list("nodes").iter().for_each(|node| _ = names.claim(text(&node["name"])));
    for (head, mesh, parts) in bodies {
        let node = add_body(&mut gltf, head, mesh, &mut names);
        seats.extend(parts.into_iter().enumerate().map(|(number, part)| ((node, number), part)));
    }
    sweep.finish(&mut gltf)?;
    Ok((gltf, seats))
}

/// Whether a clip or an expression may name a node's targets, which then have to stay even if they move nothing.
fn is_driven(gltf: &Gltf, node: usize) -> bool {
    let mut channels = gltf.list("animations").iter().flat_map(|clip| items(&clip["channels"]));
    crate::gltf::vrm::forward(&gltf.json).is_some()
        || channels.any(|own| index(&own["target"]["node"]) == Some(node) && own["target"]["path"] == "weights")
}

fn forget_targets(mesh: &mut Value) {
    json::remove(mesh, "weights");
    for path in ["extras", "primitives/*/extras"] {
        json::visit(mesh, path, &mut |extras| _ = json::remove(extras, "targetNames"));
    }
}

/// Puts the rest of a head's mesh on a node with the same place and skin, which takes over the name.
fn add_body(gltf: &mut Gltf, head: usize, mut mesh: Value, names: &mut Names) -> usize {
    let own = gltf.json["nodes"][head].clone();
    let name = own["name"].as_str().unwrap_or("Mesh");
    let renamed = names.claim_all([format!("{name}_Head").as_str()].into_iter(), "").remove(0);
    index(&own["mesh"]).into_iter().for_each(|own| gltf.json["meshes"][own]["name"] = renamed.as_str().into());
    gltf.json["nodes"][head]["name"] = renamed.into();
    mesh["name"] = name.into();
    let mut node = json!({"name": name, "mesh": gltf.push("meshes", mesh)});
    let Some(skin) = own.get("skin") else {
        let node = gltf.push("nodes", node);
        json::append(&mut gltf.json["nodes"][head], "children", node.into());
        return node;
    };
    node["skin"] = skin.clone();
    let node = gltf.push("nodes", node);
    let scene = index(&gltf.json["scene"]).unwrap_or(0);
    json::items_mut(&mut gltf.json, "scenes").get_mut(scene).map(|scene| json::append(scene, "nodes", node.into()));
    node
}
