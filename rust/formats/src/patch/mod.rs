//! Puts a rig into a document, changing as little else as it can.

mod bake;
mod joints;
mod meshes;
mod nodes;
mod old_rig;
mod sweep;
mod weights;

pub(crate) use bake::{Linear, read_rows};
use glam::DAffine3;
pub(crate) use meshes::repeat_for_copies;
pub(crate) use nodes::is_fixture;
pub(crate) use old_rig::losses;
use serde_json::json;
use sinew_core::{Error, Result, Skeleton, Skin};
pub(crate) use sweep::{Sweep, compact, referenced};
pub(crate) use weights::{merge_influences, push_weights};

use self::nodes::Hierarchy;
use crate::gltf::{Component, Gltf, Layout, Placement, Usage, json};

/// Replaces whatever rig the document has.
pub(crate) fn replace_rig(mut gltf: Gltf, layout: &Layout, skeleton: &Skeleton, skin: &Skin) -> Result<Gltf> {
    skeleton.validate()?;
    weights::check(skin, layout.vertex_count(), skeleton.joints.len())?;
    let sweep = Sweep::begin(&mut gltf);
    let mut hierarchy = Hierarchy::of(&gltf, layout);
    old_rig::remove(&mut gltf, layout, &mut hierarchy);
    let slots: Vec<u16> = (0..skeleton.joints.len() as u16).collect();
    meshes::rebuild(&mut gltf, layout, true, skin, &slots)?;
    let holders = hierarchy.lift_meshes(&mut gltf, layout, |_| true);
    hierarchy.drop_emptied(&gltf, layout);
    let joints = joints::add(&mut gltf, &mut hierarchy, skeleton, Vec::new());
    attach_skin(&mut gltf, &mut hierarchy, &joints, &holders, DAffine3::IDENTITY);
    hierarchy.make_names_unique(&mut gltf, &[], &joints, &holders);
    hierarchy.store(&mut gltf, &joints, &holders, sweep.keeps_indices);
    sweep.finish(&mut gltf)?;
    Ok(gltf)
}

/// Keeps the document's joints, adds any that `skeleton` has beyond them, and replaces the weights.
pub(crate) fn extend_rig(mut gltf: Gltf, layout: &Layout, skeleton: Option<&Skeleton>, skin: &Skin) -> Result<Gltf> {
    let own = &layout.joints;
    let count = skeleton.map_or(own.nodes.len(), |skeleton| skeleton.joints.len());
    if own.nodes.is_empty() || count < own.nodes.len() {
        return Err(Error::InvalidArgument("the file has no skeleton, or the new one does not start with it".into()));
    }
    skeleton.map_or(Ok(()), Skeleton::validate)?;
    weights::check(skin, layout.vertex_count(), count)?;
    let sweep = Sweep::begin(&mut gltf);
    let mut hierarchy = Hierarchy::of(&gltf, layout);

    // The skin lists the file's joints in the file's order, which may not be the skeleton's.
    let mut slots: Vec<u16> = (0..count as u16).collect();
    for (slot, joint) in own.listed.iter().filter_map(|&node| own.carrier[node]).enumerate() {
        slots[joint] = slot as u16;
    }
    let shared = shared_bind_space(layout);
    meshes::rebuild(&mut gltf, layout, shared.is_none(), skin, &slots)?;
    let holders = hierarchy.lift_meshes(&mut gltf, layout, |block| !block.skinned);
    let all = skeleton.map(|skeleton| joints::add(&mut gltf, &mut hierarchy, skeleton, own.nodes.clone()));
    let added = all.as_ref().map_or(&[][..], |all| &all[own.nodes.len()..]);
    let joints = [&own.listed, added].concat();
    attach_skin(&mut gltf, &mut hierarchy, &joints, &holders, shared.unwrap_or(DAffine3::IDENTITY));
    old_rig::drop_unused_skins(&mut gltf);
    hierarchy.make_names_unique(&mut gltf, &own.nodes, added, &holders);
    hierarchy.store(&mut gltf, &joints, &holders, sweep.keeps_indices);
    sweep.finish(&mut gltf)?;
    Ok(gltf)
}

/// The one transform that takes every skinned vertex to the world, if there is one. The vertices can then stay as
/// stored.
fn shared_bind_space(layout: &Layout) -> Option<DAffine3> {
    let mut spaces = layout.blocks.iter().map(|block| match block.placement {
        Placement::Uniform(space) if block.skinned => Some(space),
        _ => None,
    });
    let first = spaces.next()?;
    spaces.all(|space| space == first).then_some(first)?
}

/// Adds one skin of `joints` and gives it to the nodes that hold meshes, whose vertices are in `space`.
fn attach_skin(gltf: &mut Gltf, hierarchy: &mut Hierarchy, joints: &[usize], holders: &[usize], space: DAffine3) {
    let inverse = |&joint: &usize| glam::DMat4::from(invert(hierarchy.world[joint]) * space).as_mat4();
    let inverses: Vec<glam::Mat4> = joints.iter().map(inverse).collect();
    let inverses = gltf.push_accessor(&inverses, Component::F32, 16, Usage::Other);
    hierarchy.join_under_one_root(gltf, joints);
    // A skin that is being replaced hands on its name, extras and extensions.
    let old = holders.iter().find_map(|&node| gltf.list("skins").get(json::index(&gltf.json["nodes"][node]["skin"])?));
    let mut skin = old.cloned().unwrap_or_else(|| json!({}));
    json::remove(&mut skin, "skeleton");
    skin["joints"] = joints.into();
    skin["inverseBindMatrices"] = inverses.into();
    let skin = gltf.push("skins", skin);
    holders.iter().for_each(|&node| gltf.json["nodes"][node]["skin"] = skin.into());
}

/// The inverse, or for a joint scaled to nothing, the inverse of its translation.
pub(crate) fn invert(transform: DAffine3) -> DAffine3 {
    let inverse = transform.matrix3.determinant().is_normal().then(|| transform.inverse());
    inverse.unwrap_or(DAffine3::from_translation(-transform.translation))
}
