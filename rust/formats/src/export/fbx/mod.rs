//! Binary FBX 7.4: centimetres with +Y up, meshes in world space, and bones at unit scale.

mod bones;
mod file;
mod materials;
mod meshes;
mod takes;

use std::borrow::Cow;

use serde_json::{Value, json};
use sinew_core::{Progress, Result};

use self::{
    bones::Bones,
    file::{Scene, integer, leaf},
    materials::Materials,
};
use super::with_ancestors;
use crate::{
    Document,
    gltf::{
        json::{index, items},
        vrm,
    },
    patch::is_fixture,
};

/// FBX's own unit, in which Unity and Unreal both import bones with a scale of one.
const CENTIMETRES: f64 = 100.0;

pub(super) fn convert(source: &Document, warnings: &mut Vec<String>, progress: &Progress) -> Result<Vec<u8>> {
    let document = &*with_more_joints(source)?;
    let (gltf, mut scene) = (&document.gltf, Scene::default());
    let axes = [("UpAxis", 1), ("FrontAxis", 2), ("CoordAxis", 0), ("OriginalUpAxis", 1)];
    for (name, axis) in axes {
        scene.settings.extend([integer(name, axis), integer(&format!("{name}Sign"), 1)]);
    }
    let units = ["UnitScaleFactor", "OriginalUnitScaleFactor"];
    scene.settings.extend(units.map(|name| leaf!("P", name, "double", "Number", "", 1.0)));

    let mut bones = Bones::add(&mut scene, document)?;
    let mut materials = Materials::new(gltf, warnings);
    let channels = meshes::add(&mut scene, document, &mut bones, &mut materials, progress)?;
    materials.finish();
    takes::add(&mut scene, document, &bones, &channels, progress)?;
    bones.add_bind_pose(&mut scene);

    let has_lines =
        |mesh: &Value| items(&mesh["primitives"]).iter().any(|own| index(&own["mode"]).is_some_and(|mode| mode < 4));
    for (is_lost, what) in [
        (source.vrm_version().is_some(), "a VRM's expressions, springs and toon shading"),
        (gltf.list("nodes").iter().any(is_fixture), "cameras and lights"),
        (gltf.list("meshes").iter().any(has_lines), "points and lines"),
    ] {
        warnings.extend(is_lost.then(|| format!("{what} are left out of the FBX")));
    }
    // The author and the terms of use have to stay with the model.
    let copyright = gltf.json["asset"]["copyright"].as_str().map(String::from);
    let terms: Vec<String> = copyright.into_iter().chain(vrm::meta(&gltf.json).map(Value::to_string)).collect();
    scene.finish(&terms.join("\n"), progress)
}

/// The document with sockets, and the animated nodes that carry rigid meshes, as joints too.
fn with_more_joints(document: &Document) -> Result<Cow<'_, Document>> {
    let Document { gltf, layout, .. } = document;
    let mut roles = vec![(false, false); layout.tree.parents.len()];
    layout.blocks.iter().for_each(|block| roles[block.node].0 |= !block.skinned);
    let targets = gltf.list("animations").iter().flat_map(|own| items(&own["channels"])).map(|own| &own["target"]);
    for node in targets.filter(|target| target["path"] != "weights").filter_map(|target| index(&target["node"])) {
        roles.get_mut(node).into_iter().for_each(|(_, is_animated)| *is_animated = true);
    }
    let carries_a_mesh = with_ancestors(&layout.tree, |node| roles[node].0);
    let is_wanted = |&node: &usize| {
        let own = &gltf.json["nodes"][node];
        let is_socket = layout.joints.carrier[node].is_some() && own.get("mesh").is_none() && !is_fixture(own);
        !layout.joints.contains(node) && (is_socket || roles[node].1 && carries_a_mesh[node])
    };
    let more: Vec<usize> = (0..roles.len()).filter(is_wanted).collect();
    if more.is_empty() {
        return Ok(Cow::Borrowed(document));
    }
    // The joints of a skin that no mesh uses are read as part of the skeleton.
    let mut gltf = gltf.clone();
    gltf.push("skins", json!({"joints": more}));
    Document::new(gltf, document.format, Vec::new()).map(Cow::Owned)
}
