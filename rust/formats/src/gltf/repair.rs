//! Mends the faults that common exporters make and the validator rejects. A sound file is not changed.

use glam::{DVec4, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};
use sinew_core::{Progress, Result};

use super::{
    Component, Gltf, Tree, Usage,
    json::{index, items, numbers, remove, set_list, visit},
};
use crate::error::check_counts;

/// The validator lets a unit vector's length be off by a little more than this.
const UNIT_TOLERANCE: f32 = 0.005;

pub(super) fn repair(gltf: &mut Gltf, warnings: &mut Vec<String>, progress: &Progress) -> Result<()> {
    for accessor in
        accessors(gltf, &["meshes/*/primitives/*/attributes/POSITION", "meshes/*/primitives/*/targets/*/POSITION"])
    {
        let shape = gltf.accessor(&accessor.into())?.1;
        check_counts(shape.count, 0)?;
        progress.check()?;
        gltf.store_bounds(accessor, gltf.stored_bounds(&accessor.into())?);
    }
    let mended = normalise(gltf, "NORMAL", 3)? + normalise(gltf, "TANGENT", 4)?;
    if mended > 0 {
        warnings.push(format!("{mended} normals or tangents are not of unit length, and are normalised"));
    }
    progress.check()?;
    remove_strides(gltf)?;
    even_weights(gltf)?;
    visit(&mut gltf.json, "nodes/*/rotation", &mut |rotation| {
        if let Some(turn) = numbers(rotation).map(DVec4::from).filter(|turn| (turn.length() - 1.0).abs() > 1e-5) {
            *rotation = json!(turn.normalize_or(DVec4::W).to_array());
        }
    });
    complete_scenes(gltf)
}

/// A scene lists only the tops of trees. It holds the joints of every skin that it shows. If the default one shows any
/// mesh, it also holds the skeleton's other joints: a VRM's humanoid, and those of skins that nothing uses.
fn complete_scenes(gltf: &mut Gltf) -> Result<()> {
    let tree = Tree::of(gltf)?;
    let roots =
        |list: &Value| Vec::from_iter(items(list).iter().filter_map(|node| tree.roots.get(index(node)?).copied()));
    let mut skins_under = FxHashMap::<usize, Vec<usize>>::default();
    for (own, &root) in gltf.list("nodes").iter().zip(&tree.roots).filter(|(own, _)| own.get("mesh").is_some()) {
        skins_under.entry(root).or_default().extend(index(&own["skin"]));
    }
    let used: FxHashSet<usize> = gltf.list("nodes").iter().filter_map(|node| index(&node["skin"])).collect();
    let unused = gltf.list("skins").iter().enumerate().filter(|(skin, _)| !used.contains(skin));
    let humanoid = super::vrm::humanoid(&gltf.json).filter_map(|(node, _)| tree.roots.get(node).copied());
    let others: Vec<usize> = unused.flat_map(|(_, skin)| roots(&skin["joints"])).chain(humanoid).collect();
    for scene in 0..gltf.list("scenes").len() {
        let (mut listed, mut seen) = (roots(&gltf.json["scenes"][scene]["nodes"]), FxHashSet::default());
        if scene == index(&gltf.json["scene"]).unwrap_or(0) && listed.iter().any(|root| skins_under.contains_key(root))
        {
            listed.extend(&others);
        }
        listed.retain(|&root| seen.insert(root));
        let (mut skins_seen, mut done) = (FxHashSet::default(), 0);
        // Joints that are brought in may carry skinned meshes of their own.
        while let Some(&root) = listed.get(done) {
            for &skin in skins_under.get(&root).into_iter().flatten().filter(|&&skin| skins_seen.insert(skin)) {
                let joints = roots(&gltf.json["skins"][skin]["joints"]);
                listed.extend(joints.into_iter().filter(|&root| seen.insert(root)));
            }
            done += 1;
        }
        set_list(&mut gltf.json["scenes"][scene], "nodes", listed);
    }
    Ok(())
}

/// The accessors at some paths, each once, in order.
fn accessors(gltf: &mut Gltf, paths: &[&str]) -> std::collections::BTreeSet<usize> {
    let mut found = std::collections::BTreeSet::new();
    paths.iter().for_each(|path| visit(&mut gltf.json, path, &mut |value| found.extend(index(value))));
    found
}

/// Returns how many directions had to change.
fn normalise(gltf: &mut Gltf, attribute: &str, width: usize) -> Result<usize> {
    let mut total = 0;
    for accessor in accessors(gltf, &[&format!("meshes/*/primitives/*/attributes/{attribute}")]) {
        if gltf.accessor(&accessor.into())?.1.component != Component::F32 {
            continue;
        }
        let (mut rows, before) = (gltf.floats(&accessor.into(), width)?, total);
        for row in rows.chunks_mut(width) {
            let direction = Vec3::from_slice(row);
            let sound =
                (direction.length() - 1.0).abs() < UNIT_TOLERANCE && row[3..].iter().all(|sign| sign.abs() == 1.0);
            if !sound {
                direction.normalize_or(Vec3::Y).write_to_slice(row);
                row[3..].iter_mut().for_each(|sign| *sign = 1_f32.copysign(*sign));
                total += 1;
            }
        }
        if total > before {
            let mended = gltf.push_attribute(&rows, width);
            super::json::renumber(&mut gltf.json, &[&format!("meshes/*/primitives/*/attributes/{attribute}")], |old| {
                (old == accessor).then_some(mended)
            });
        }
    }
    Ok(total)
}

/// Draco rounds each weight by itself, so that their sums are a little off.
fn even_weights(gltf: &mut Gltf) -> Result<()> {
    const PATH: &str = "meshes/*/primitives/*/attributes/WEIGHTS_0";
    if !accessors(gltf, &["meshes/*/primitives/*/attributes/WEIGHTS_1"]).is_empty() {
        return Ok(());
    }
    for accessor in accessors(gltf, &[PATH]) {
        let shape = gltf.accessor(&accessor.into())?.1;
        if (shape.component, shape.width) != (Component::F32, 4) {
            continue;
        }
        let (mut rows, mut changed) = (gltf.floats(&accessor.into(), 4)?, false);
        for row in rows.chunks_mut(4) {
            let sum: f32 = row.iter().sum();
            if (2e-7..0.01).contains(&(sum - 1.0).abs()) {
                row.iter_mut().for_each(|weight| *weight /= sum);
                changed |= (sum - 1.0).abs() > 1e-6;
            }
        }
        if changed {
            let mended = gltf.push_attribute(&rows, 4);
            super::json::renumber(&mut gltf.json, &[PATH], |old| (old == accessor).then_some(mended));
        }
    }
    Ok(())
}

/// Only a view of vertex attributes may have a stride.
fn remove_strides(gltf: &mut Gltf) -> Result<()> {
    let paths = [
        "animations/*/samplers/*/input",
        "animations/*/samplers/*/output",
        "skins/*/inverseBindMatrices",
        "meshes/*/primitives/*/indices",
    ];
    let mut strided = FxHashSet::default();
    strided.extend((0..gltf.views.len()).filter(|&view| gltf.json["bufferViews"][view].get("byteStride").is_some()));
    for number in accessors(gltf, &paths) {
        let (accessor, shape) = gltf.accessor(&number.into())?;
        if index(&accessor["bufferView"]).is_some_and(|view| strided.contains(&view)) {
            let rows = gltf.rows(accessor, shape.count, shape.row_bytes())?;
            gltf.json["accessors"][number]["bufferView"] =
                gltf.push_rows(&rows, shape.row_bytes(), Usage::Other).into();
            remove(&mut gltf.json["accessors"][number], "byteOffset");
        }
    }
    Ok(())
}
