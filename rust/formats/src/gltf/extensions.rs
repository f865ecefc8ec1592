//! What becomes of extensions that Sinew does not read: they pass through, and are named where that may not be enough.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};
use sinew_core::{Error, Result};

use super::json::{self, entries, items, text};

/// These are read, or hold no index of a node, a mesh, an accessor or a buffer view.
const UNDERSTOOD: [&str; 4] = ["VRM", "KHR_lights_punctual", "KHR_mesh_quantization", "KHR_xmp"];
const UNDERSTOOD_FAMILIES: [&str; 8] = [
    "KHR_materials_",
    "KHR_texture_",
    "KHR_xmp_",
    "EXT_texture_",
    "ADOBE_materials_",
    "MSFT_texture_",
    "MSFT_packing_",
    "VRMC_",
];
/// These are turned into plain glTF on loading.
const DECODED: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    POINTER,
];
const POINTER: &str = "KHR_animation_pointer";
/// It promises that one node holds the whole scene, which a skinned mesh and its skeleton do not keep.
const SINGLE_ROOT: &str = "GODOT_single_root";
/// A required extension in one of these lists changes what the vertices' bytes mean.
const GEOMETRY: [&str; 4] = ["buffers", "bufferViews", "accessors", "meshes"];
/// No job changes what is in these lists.
const UNTOUCHED: [&str; 6] = ["asset", "cameras", "images", "materials", "samplers", "textures"];

pub(crate) fn is_understood(name: &str) -> bool {
    UNDERSTOOD.contains(&name) || UNDERSTOOD_FAMILIES.iter().any(|family| name.starts_with(family))
}

fn is_unknown(name: &str) -> bool {
    !is_understood(name) && !DECODED.contains(&name)
}

/// The extensions that a reader must know, and Sinew does not.
pub(super) fn unknown_and_required(root: &Value) -> Vec<String> {
    items(&root["extensionsRequired"]).iter().map(text).filter(|name| is_unknown(name)).map(String::from).collect()
}

pub(super) fn refusal(name: &str) -> Error {
    Error::Unsupported(format!("it needs the glTF extension {name:?}, which Sinew does not read; export without it"))
}

/// Refuses geometry that cannot be read, warns of what may be spoilt, and declares what the file forgot to.
pub(super) fn review(root: &mut Value, warnings: &mut Vec<String>) -> Result<()> {
    let mut places = BTreeMap::<&str, BTreeSet<&str>>::new();
    entries(&root["extensions"]).for_each(|(name, _)| _ = places.entry(name).or_default().insert(""));
    for (list, value) in entries(root).filter(|(key, _)| *key != "extras") {
        find(value, &mut |name| _ = places.entry(name).or_default().insert(list));
    }
    let required = BTreeSet::from_iter(unknown_and_required(root));
    for (&name, lists) in places.iter().filter(|(name, _)| is_unknown(name)) {
        if required.contains(name) && GEOMETRY.iter().any(|list| lists.contains(list)) {
            return Err(refusal(name));
        } else if lists.contains("buffers") {
            warnings.push(format!("the extension {name:?} is left out of the buffers, which become one"));
        } else if !lists.iter().all(|list| UNTOUCHED.contains(list)) {
            warnings.push(format!("the extension {name:?} is kept as it is, though meshes and nodes may change"));
        }
    }
    let declared: BTreeSet<&str> = items(&root["extensionsUsed"]).iter().map(text).collect();
    let forgotten: Vec<Value> =
        places.keys().filter(|name| !declared.contains(*name)).map(|&name| name.into()).collect();
    if declared.contains(SINGLE_ROOT) {
        warnings.push(format!("the extension {SINGLE_ROOT:?} is left out: a mesh and its skeleton are two roots"));
        json::undeclare(root, |name| name == SINGLE_ROOT);
    }
    forgotten.into_iter().for_each(|name| _ = json::append(root, "extensionsUsed", name));
    Ok(())
}

/// Visits the name of each extension in a value. The JSON parser has bounded its depth.
fn find<'a>(value: &'a Value, found: &mut dyn FnMut(&'a str)) {
    entries(&value["extensions"]).for_each(|(name, _)| found(name));
    let fields = entries(value).filter(|(key, _)| *key != "extras").map(|(_, field)| field);
    fields.chain(items(value)).for_each(|inner| find(inner, found));
}

/// Turns the animation pointers that say what a plain channel can into plain channels.
pub(super) fn resolve_pointers(root: &mut Value) {
    let mut remain = false;
    json::visit(root, "animations/*/channels/*/target", &mut |target| {
        let pointer = text(&target["extensions"][POINTER]["pointer"]);
        let plain = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/')).and_then(|(node, path)| {
            let path = ["translation", "rotation", "scale", "weights"].into_iter().find(|&own| own == path)?;
            Some((node.parse::<usize>().ok()?, path))
        });
        remain |= plain.is_none() && !pointer.is_empty();
        if let Some((node, path)) = plain {
            json::take_extension(target, POINTER);
            (target["node"], target["path"]) = (json!(node), json!(path));
        }
    });
    json::undeclare(root, |name| name == POINTER && !remain);
}
