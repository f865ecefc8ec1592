//! What VRM 0.x and 1.0 say about a character.

use serde_json::Value;
use sinew_core::{Axis, Bone, Role, Side, Skeleton};

use super::{
    Gltf,
    json::{self, entries, index, items, text},
};
use crate::SourceSpring;

/// The way that a VRM faces, or `None` if the document is not one.
pub fn forward(root: &Value) -> Option<Axis> {
    let has = |name: &str| root["extensions"].get(name).is_some();
    has("VRMC_vrm").then_some(Axis::PosZ).or(has("VRM").then_some(Axis::NegZ))
}

/// The humanoid's nodes, with their roles.
pub fn humanoid(root: &Value) -> impl Iterator<Item = (usize, Option<Role>)> {
    let bones = |extension: &str| &root["extensions"][extension]["humanoid"]["humanBones"];
    let old = items(bones("VRM")).iter().map(|bone| (bone, role(text(&bone["bone"]), true)));
    let new = entries(bones("VRMC_vrm")).map(|(name, bone)| (bone, role(name, false)));
    old.chain(new).filter_map(|(bone, role)| Some((index(&bone["node"])?, role)))
}

fn role(name: &str, version_0: bool) -> Option<Role> {
    let name = name.to_ascii_lowercase();
    let sided = |prefix: &str, side| name.strip_prefix(prefix).map(|rest| (side, rest));
    let (side, name) = sided("left", Side::Left).or(sided("right", Side::Right)).unwrap_or((Side::Centre, &name));
    let (name, link) = match name {
        "chest" => ("spine", 1),
        "upperchest" => ("spine", 2),
        // Version 1.0 renamed the thumb's first two links.
        "thumbmetacarpal" => ("thumb", 0),
        "thumbproximal" if !version_0 => ("thumb", 1),
        _ => (["proximal", "intermediate", "distal"].into_iter().zip(0..))
            .find_map(|(suffix, link)| Some((name.strip_suffix(suffix)?, link)))
            .unwrap_or((name, 0)),
    };
    let bone = Bone::ALL.iter().find(|bone| bone.name().replace('_', "") == name)?;
    Some(Role::new(*bone, side).link(link))
}

/// The joints that swing. Version 0.x lists the top of each tree, and 1.0 each chain with one more node for its end.
pub fn springs(root: &Value, skeleton: &Skeleton, joint_of: impl Fn(usize) -> Option<usize>) -> Vec<SourceSpring> {
    let mut settings: Vec<Option<&Value>> = vec![None; skeleton.joints.len()];
    for group in items(&root["extensions"]["VRM"]["secondaryAnimation"]["boneGroups"]) {
        items(&group["bones"])
            .iter()
            .filter_map(|node| joint_of(index(node)?))
            .for_each(|top| settings[top] = Some(group));
    }
    for (index, joint) in skeleton.joints.iter().enumerate() {
        settings[index] = settings[index].or(joint.parent.and_then(|parent| settings[parent]));
    }
    for chain in items(&root["extensions"]["VRMC_springBone"]["springs"]) {
        for own in items(&chain["joints"]).iter().rev().skip(1) {
            index(&own["node"]).and_then(&joint_of).into_iter().for_each(|joint| settings[joint] = Some(own));
        }
    }
    let spring = |(joint, own): (usize, Option<&Value>)| {
        let own = own?;
        let number = |key: &str, default: f32| own[key].as_f64().map_or(default, |value| value as f32);
        // Version 0.x misspells it.
        let stiffness = number("stiffness", number("stiffiness", 1.0));
        Some(SourceSpring {
            joint,
            stiffness,
            drag_force: number("dragForce", 0.5),
            gravity_power: number("gravityPower", 0.0),
        })
    };
    settings.into_iter().enumerate().filter_map(spring).collect()
}

/// Whether look-at is set to drive expressions.
pub fn looks_by_expressions(root: &Value) -> bool {
    let extensions = &root["extensions"];
    extensions["VRM"]["firstPerson"]["lookAtTypeName"] == "BlendShape"
        || extensions["VRMC_vrm"]["lookAt"]["type"] == "expression"
}

/// Whether look-at has eye bones to turn, and is set to turn them.
pub fn looks_by_bones(root: &Value) -> bool {
    !looks_by_expressions(root) && humanoid(root).any(|(_, role)| role.is_some_and(|role| role.bone == Bone::Eye))
}

/// Removes all that refers to joints: the humanoid, springs and constraints. Expressions, look-at and the rest stay.
pub fn remove_rig(gltf: &mut Gltf) {
    remove_extensions(gltf, |name| !["VRM", "VRMC_vrm"].contains(&name));
    for (owner, key) in [
        ("VRMC_vrm", "humanoid"),
        ("VRM", "humanoid"),
        ("VRM", "secondaryAnimation"),
        ("VRM/firstPerson", "firstPersonBone"),
    ] {
        json::visit(&mut gltf.json, &format!("extensions/{owner}"), &mut |owner| _ = json::remove(owner, key));
    }
}

/// Makes a VRM a plain GLB.
pub fn make_plain(gltf: &mut Gltf) {
    // The author and the terms of use have to stay with the model.
    if let Some(meta) = meta(&gltf.json).cloned() {
        json::object(&mut gltf.json["asset"]["extras"]).insert("vrmMeta".into(), meta);
    }
    remove_extensions(gltf, |_| true);
}

/// The author and the terms of use, of a VRM or of a GLB that was one.
pub fn meta(root: &Value) -> Option<&Value> {
    let extensions = &root["extensions"];
    extensions["VRMC_vrm"].get("meta").or(extensions["VRM"].get("meta")).or(root["asset"]["extras"].get("vrmMeta"))
}

/// Removes the chosen ones of VRM's extensions, but none that belongs to a material.
fn remove_extensions(gltf: &mut Gltf, is_chosen: impl Fn(&str) -> bool) {
    let goes = |name: &str| {
        (name == "VRM" || name.starts_with("VRMC_") && !name.starts_with("VRMC_materials")) && is_chosen(name)
    };
    let mut strip = |owner: &mut Value| {
        let names: Vec<String> = entries(&owner["extensions"]).map(|(name, _)| name.clone()).collect();
        names.iter().filter(|name| goes(name)).for_each(|name| _ = json::take_extension(owner, name));
    };
    strip(&mut gltf.json);
    json::visit(&mut gltf.json, "nodes/*", &mut strip);
    gltf.undeclare(goes);
}
