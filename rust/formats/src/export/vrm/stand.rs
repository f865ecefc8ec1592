//! Stands a character as VRM asks: in metres, on the origin, and in a T-pose in which no node is turned or scaled.
//!
//! Version 1.0 keeps the mesh as it was modelled and poses only the nodes, so the skin bends just as in the GLB.
//! Version 0.x needs the mesh itself in that pose, with its shapes. No node is removed or renumbered.

use glam::{Affine3A, DAffine3, DMat3, DMat4, DVec3};
use serde_json::{Value, json};
use sinew_core::{Frame, Joint, Progress, Result, Skin};

use super::{Draft, Stance, VrmVersion, humanoid::Bones};
use crate::{
    animation::{linear, push_animation},
    export::with_ancestors,
    gltf::{
        Gltf, Layout, Placement, Tree, decompose,
        json::{self, index, items},
        set_transform,
    },
    patch::{self, compact, invert, is_fixture, referenced},
};

/// No VRM application reads more.
const INFLUENCES: usize = 4;

pub(super) fn frame_of(joint: &Joint) -> DAffine3 {
    DAffine3::from_rotation_translation(joint.rotation.as_dquat().normalize(), joint.position.as_dvec3())
}

/// Version 0.x allows no turned bone, so the joints that Sinew has added to such a VRM lose their axes.
pub(super) fn straighten_added_joints(
    draft: &mut Draft,
    layout: &Layout,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<()> {
    let nodes = draft.gltf.list("nodes");
    let is_turned = |&node: &usize| {
        let is_carried = layout.joints.carrier[node].is_some() && nodes[node].get("mesh").is_none();
        is_carried && !layout.tree.world[node].matrix3.abs_diff_eq(DMat3::IDENTITY, 1e-4)
    };
    let turned: Vec<usize> = (0..nodes.len()).filter(is_turned).collect();
    let is_added = |&node: &usize| nodes[node]["extras"].get("sinew").is_some();
    // A file that breaks the rule itself has colliders and offsets that depend on its axes.
    if draft.version != VrmVersion::Zero || layout.unposed || turned.is_empty() || !turned.iter().all(is_added) {
        return Ok(());
    }
    let frame = Frame { up: glam::Vec3::Y, forward: glam::Vec3::NEG_Z };
    let stance = Stance { t_pose: draft.rig.skeleton.clone(), frame, metres_per_unit: 1.0, ..Stance::default() };
    in_t_pose(draft, layout, &stance, None, warnings, progress)
}

pub(super) fn in_t_pose(
    draft: &mut Draft,
    layout: &Layout,
    stance: &Stance,
    bones: Option<&mut Bones>,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<()> {
    let (source, joints) = (draft.gltf.clone(), &draft.rig.skeleton.joints);
    let facing = draft.version.pick(DMat3::from_diagonal(DVec3::new(-1.0, 1.0, -1.0)), DMat3::IDENTITY);
    let axes = facing * stance.frame.to_world().as_dmat3().transpose() * f64::from(stance.metres_per_unit);
    let to_vrm = DAffine3::from_mat3(axes) * DAffine3::from_translation(-stance.origin.as_dvec3());
    let posed: Vec<DAffine3> = stance.t_pose.joints.iter().map(|joint| to_vrm * frame_of(joint)).collect();
    let motions: Vec<DAffine3> = posed.iter().zip(joints).map(|(&to, from)| to * frame_of(from).inverse()).collect();
    for ((own, posed), joint) in draft.joints.iter_mut().zip(&posed).zip(joints) {
        own.1 = DAffine3::from_mat3(posed.matrix3);
        // Viewers find bones by name, and the skeleton's are unique where the file's may be missing or repeated.
        draft.gltf.json["nodes"][own.0]["name"] = joint.name.as_str().into();
        let stored = draft.gltf.json["nodes"][own.0].pointer_mut("/extras/sinew/tail");
        if let Some((stored, tail)) = stored.zip(joint.tail) {
            *stored = json!((own.1 * frame_of(joint).inverse()).transform_point3(tail.as_dvec3()).to_array());
        }
    }

    let mut world = places(&source, layout, to_vrm, &motions);
    if let Some(bones) = bones.filter(|_| draft.version == VrmVersion::Zero) {
        bones.fill_in(draft, &mut world)?;
    }
    let mut tree = Tree::of(&draft.gltf)?;
    for (node, &parent) in tree.parents.iter().enumerate() {
        let local = parent.map_or(world[node], |parent| world[parent].inverse() * world[node]);
        set_transform(&mut draft.gltf.json["nodes"][node], local);
    }
    tree.world = world;
    convert_clips(draft, (&source, layout), &tree, to_vrm, warnings, progress)?;

    let skin = heaviest(&draft.rig.skin, warnings);
    let is_still = motions.iter().all(|motion| motion.abs_diff_eq(DAffine3::IDENTITY, 1e-9));
    let mut bound = Layout { tree, ..layout.clone() };
    for block in &mut bound.blocks {
        progress.check()?;
        // As if it had no skin yet, so that it is moved to the world and to a root node.
        block.skinned = false;
        let blend = |vertex: usize| {
            let sum: DMat4 = skin.of(vertex).map(|(joint, by)| DMat4::from(motions[joint]) * f64::from(by)).sum();
            if sum == DMat4::ZERO { motions[0].into() } else { sum * sum.w_axis.w.recip() }
        };
        block.placement = match (&block.placement, draft.version) {
            (placement, _) if is_still && draft.version == VrmVersion::Zero => placement.clone(),
            (Placement::Uniform(own), VrmVersion::One) => Placement::Uniform(DAffine3::from_mat3(axes) * *own),
            (placement, version) => {
                let each = block.rows.clone().enumerate().map(|(row, vertex)| {
                    let own = match placement {
                        Placement::Uniform(own) => DMat4::from(*own),
                        Placement::Posed(each) => glam::Mat4::from(each[row]).as_dmat4(),
                    };
                    Affine3A::from_mat4((version.pick(blend(vertex), DMat4::from_mat3(axes)) * own).as_mat4())
                });
                Placement::Posed(each.collect())
            }
        };
    }
    if draft.version == VrmVersion::One {
        for (&(node, to_node), joint) in draft.joints.iter().zip(joints) {
            bound.tree.world[node] = DAffine3::from_mat3(axes) * frame_of(joint) * to_node.inverse();
        }
    }
    draft.gltf = patch::extend_rig(std::mem::replace(&mut draft.gltf, source), &bound, None, &skin)?;
    Ok(())
}

/// Every node's transform to the world in the T-pose.
fn places(gltf: &Gltf, layout: &Layout, to_vrm: DAffine3, motions: &[DAffine3]) -> Vec<DAffine3> {
    let Layout { tree, joints, .. } = layout;
    let holds_joints = with_ancestors(tree, |node| joints.contains(node));
    let place = |(node, own): (usize, &Value)| {
        let carrier = joints.carrier[node];
        let (_, rotation, place) = decompose(carrier.map_or(to_vrm, |joint| motions[joint]) * tree.world[node]);
        match carrier {
            None if holds_joints[node] => DAffine3::IDENTITY,
            _ if is_fixture(own) && !holds_joints[node] => DAffine3::from_rotation_translation(rotation, place),
            _ => DAffine3::from_translation(place),
        }
    };
    gltf.list("nodes").iter().enumerate().map(place).collect()
}

/// Makes the animations move the joints to the same places from their new rest. Morph targets keep their curves.
fn convert_clips(
    draft: &mut Draft,
    (source, layout): (&Gltf, &Layout),
    tree: &Tree,
    to_vrm: DAffine3,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<()> {
    let (skeleton, mut converted, mut loses_nodes) = (&draft.rig.skeleton, Vec::new(), false);
    let matters = with_ancestors(&layout.tree, |node| layout.joints.contains(node));
    for mut animation in json::take_list(&mut draft.gltf.json, "animations") {
        progress.check()?;
        let clip = linear::clip(source, layout, skeleton, &animation)?;
        let locals = draft.joints.iter().enumerate().map(|(joint, &(node, to_node))| {
            let above = tree.parents[node].map_or(DAffine3::IDENTITY, |parent| invert(tree.world[parent]));
            let carrier = skeleton.joints[joint].parent.map(|parent| draft.joints[parent]);
            let (before, after) = (above * carrier.map_or(to_vrm, |own| tree.world[own.0] * own.1), to_node.inverse());
            let local = |pose: &Vec<sinew_core::Transform>| {
                let (own, rotation) = (&pose[joint], pose[joint].rotation.as_dquat().normalize());
                let (scale, translation) = (own.scale.as_dvec3(), own.translation.as_dvec3());
                before * DAffine3::from_scale_rotation_translation(scale, rotation, translation) * after
            };
            (node, clip.poses.iter().map(local).collect())
        });
        push_animation(&mut draft.gltf, &clip.name, &clip.times, locals);
        let mut made = json::take_list(&mut draft.gltf.json, "animations").pop().unwrap_or_default();

        let mut channels = json::take_list(&mut animation, "channels");
        channels.retain(|channel| {
            let node = index(&channel["target"]["node"]).filter(|_| channel["target"]["path"] != "weights");
            loses_nodes |= node.is_some_and(|node| matters.get(node) == Some(&false));
            node.is_none()
        });
        let first = items(&animation["samplers"]).len();
        json::renumber(&mut made, &["channels/*/sampler"], |sampler| Some(first + sampler));
        channels.extend(json::take_list(&mut made, "channels"));
        json::take_list(&mut made, "samplers")
            .into_iter()
            .for_each(|own| _ = json::append(&mut animation, "samplers", own));
        if !channels.is_empty() {
            animation["channels"] = channels.into();
            let live = referenced(&mut animation, "samplers", &["channels/*/sampler"]);
            compact(&mut animation, "samplers", &["channels/*/sampler"], &live);
            converted.push(animation);
        }
    }
    json::set_list(&mut draft.gltf.json, "animations", converted);
    warnings.extend(loses_nodes.then(|| "the animation of nodes that are not joints is left out of the VRM".into()));
    Ok(())
}

fn heaviest(skin: &Skin, warnings: &mut Vec<String>) -> Skin {
    if (0..skin.vertex_count()).any(|vertex| skin.of(vertex).nth(INFLUENCES).is_some()) {
        warnings.push(format!("each vertex keeps its {INFLUENCES} heaviest joints, as VRM applications read no more"));
    }
    let influences = skin.influences.min(INFLUENCES);
    Skin {
        influences,
        joints: skin.joints.chunks(skin.influences).flat_map(|row| &row[..influences]).copied().collect(),
        weights: skin.weights.chunks(skin.influences).flat_map(|row| &row[..influences]).copied().collect(),
    }
}
