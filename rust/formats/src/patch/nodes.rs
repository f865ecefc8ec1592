//! The node hierarchy while it is being edited. Indices stay as they were until it is stored.

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::old_rig::retain_channels;
use crate::{
    gltf::{
        Block, Gltf, Layout,
        json::{self, index, items, text},
        set_transform,
    },
    names::Names,
};

/// References to nodes, besides children and scenes, in a document whose nodes may be removed.
const NODE_REFERENCES: [&str; 2] = ["skins/*/joints/*", "animations/*/channels/*/target/node"];

/// Where VRM 1.0 names a mesh by its node.
const MESH_NODE_REFERENCES: [&str; 3] = [
    "extensions/VRMC_vrm/expressions/preset/*/morphTargetBinds/*/node",
    "extensions/VRMC_vrm/expressions/custom/*/morphTargetBinds/*/node",
    "extensions/VRMC_vrm/firstPerson/meshAnnotations/*/node",
];

pub(super) struct Hierarchy {
    pub parents: Vec<Option<usize>>,
    pub world: Vec<DAffine3>,
    pub removed: Vec<bool>,
    /// For each scene, whether each node is in it.
    scenes: Vec<FxHashSet<usize>>,
}

/// Whether a node does something besides carrying a mesh or other nodes.
pub(crate) fn is_fixture(node: &Value) -> bool {
    node.get("camera").is_some() || node["extensions"].get("KHR_lights_punctual").is_some()
}

impl Hierarchy {
    pub fn of(gltf: &Gltf, layout: &Layout) -> Self {
        let tree = &layout.tree;
        let members =
            |scene| tree.members(scene).into_iter().enumerate().filter_map(|(node, is)| is.then_some(node)).collect();
        Self {
            parents: tree.parents.clone(),
            world: tree.world.clone(),
            removed: vec![false; tree.parents.len()],
            scenes: gltf.list("scenes").iter().map(members).collect(),
        }
    }

    pub fn add(&mut self, gltf: &mut Gltf, node: Value, parent: Option<usize>, world: DAffine3) -> usize {
        self.parents.push(parent);
        self.world.push(world);
        self.removed.push(false);
        gltf.push("nodes", node)
    }

    /// Makes a node a root, without moving it.
    pub fn detach(&mut self, gltf: &mut Gltf, node: usize) {
        self.parents[node] = None;
        set_transform(&mut gltf.json["nodes"][node], self.world[node]);
    }

    /// Puts the chosen meshes on root nodes with no transform, as skinned meshes should be, and returns every mesh's
    /// node. A node that has other work stays where it is, and its mesh moves to a new one.
    pub fn lift_meshes(&mut self, gltf: &mut Gltf, layout: &Layout, chosen: impl Fn(&Block) -> bool) -> Vec<usize> {
        let instances = || layout.blocks.chunk_by(|a, b| a.node == b.node);
        let mut lifted = vec![false; self.parents.len()];
        instances().for_each(|blocks| lifted[blocks[0].node] = blocks.iter().any(&chosen));
        let is_joint: FxHashSet<usize> =
            gltf.list("skins").iter().flat_map(|skin| items(&skin["joints"])).filter_map(index).collect();
        let (mut needed, mut split) = (vec![false; lifted.len()], FxHashMap::default());
        for &node in layout.tree.order.iter().rev() {
            needed[node] |= is_joint.contains(&node) || is_fixture(&gltf.json["nodes"][node]);
            if let Some(parent) = self.parents[node].filter(|_| needed[node] || !lifted[node] && !self.removed[node]) {
                needed[parent] = true;
            }
        }
        let mut holders = Vec::new();
        for node in instances().map(|blocks| blocks[0].node) {
            if lifted[node] && needed[node] {
                let holder = self.split_off_mesh(gltf, node);
                split.insert(node, holder);
                lifted[node] = false;
            } else if lifted[node] {
                self.world[node] = DAffine3::IDENTITY;
                self.detach(gltf, node);
            }
            holders.push(split.get(&node).copied().unwrap_or(node));
        }
        json::renumber(&mut gltf.json, &MESH_NODE_REFERENCES, |node| split.get(&node).copied());
        json::visit(&mut gltf.json, "animations/*/channels/*/target", &mut |target| {
            if target["path"] == "weights" {
                json::renumber(target, &["node"], |node| split.get(&node).copied());
            }
        });
        retain_channels(gltf, |node, path| path == "weights" || lifted.get(node) != Some(&true));
        holders
    }

    fn split_off_mesh(&mut self, gltf: &mut Gltf, node: usize) -> usize {
        let old = &mut gltf.json["nodes"][node];
        let mut new = json!({"name": old["name"].as_str().unwrap_or("mesh")});
        for key in ["mesh", "skin", "weights"] {
            json::remove(old, key).into_iter().for_each(|value| new[key] = value);
        }
        let new = self.add(gltf, new, None, DAffine3::IDENTITY);
        self.scenes.iter_mut().filter(|scene| scene.contains(&node)).for_each(|scene| _ = scene.insert(new));
        new
    }

    /// Removes the nodes that did nothing but carry others which have now gone.
    pub fn drop_emptied(&mut self, gltf: &Gltf, layout: &Layout) {
        let mut carries = vec![false; self.parents.len()];
        for &node in layout.tree.order.iter().rev() {
            let own = &gltf.json["nodes"][node];
            let plain = ["mesh", "camera", "extras", "extensions"].iter().all(|key| own.get(key).is_none());
            self.removed[node] |= plain && !carries[node] && !items(&own["children"]).is_empty();
            if let Some(parent) = self.parents[node].filter(|_| !self.removed[node]) {
                carries[parent] = true;
            }
        }
    }

    fn root_of(&self, node: usize) -> usize {
        std::iter::successors(Some(node), |&node| self.parents[node]).last().unwrap_or(node)
    }

    /// glTF requires a skin's joints to share a root.
    pub fn join_under_one_root(&mut self, gltf: &mut Gltf, joints: &[usize]) {
        let roots: FxHashSet<usize> = joints.iter().map(|&joint| self.root_of(joint)).collect();
        if roots.len() > 1 {
            let armature = self.add(gltf, json!({"name": "Armature"}), None, DAffine3::IDENTITY);
            roots.into_iter().for_each(|root| self.parents[root] = Some(armature));
        }
    }

    /// `fixed` nodes are never renamed. Then `joints` choose, then meshes, then the rest.
    pub fn make_names_unique(&self, gltf: &mut Gltf, fixed: &[usize], joints: &[usize], holders: &[usize]) {
        let (mut names, mut settled) = (Names::default(), self.removed.clone());
        for &node in fixed {
            names.claim(text(&gltf.json["nodes"][node]["name"]));
            settled[node] = true;
        }
        let everything: Vec<usize> = (0..settled.len()).collect();
        for (group, unnamed) in [(joints, Some("joint")), (holders, None), (&everything, None)] {
            let name = |node: usize| text(&gltf.json["nodes"][node]["name"]);
            let mut group = group.to_vec();
            group.retain(|&node| {
                !std::mem::replace(&mut settled[node], true) && (unnamed.is_some() || !name(node).is_empty())
            });
            let unique = names.claim_all(group.iter().map(|&node| name(node)), unnamed.unwrap_or_default());
            group.into_iter().zip(unique).for_each(|(node, name)| gltf.json["nodes"][node]["name"] = name.into());
        }
    }

    /// Writes the hierarchy back. Removed nodes are deleted or, if indices have to be kept, left empty and unlinked.
    pub fn store(mut self, gltf: &mut Gltf, joints: &[usize], holders: &[usize], keep_indices: bool) {
        retain_channels(gltf, |node, _| self.removed.get(node) == Some(&false));
        if !self.scenes.iter().any(|scene| scene.contains(&holders[0])) {
            // With no scene to choose among the nodes, all of them were read.
            self.scenes.push((0..self.parents.len()).collect());
            gltf.json["scene"] = gltf.push("scenes", json!({})).into();
        }
        let count = self.parents.len();
        let kept: Vec<usize> = (0..count).filter(|&node| keep_indices || !self.removed[node]).collect();
        let mut place = vec![None; count];
        kept.iter().enumerate().for_each(|(new, &old)| place[old] = Some(new));
        let live = || (0..count).filter(|&node| !self.removed[node]);
        let renumbered = |list: Vec<usize>| list.into_iter().filter_map(|node| place[node]).collect::<Vec<_>>();

        let mut children = vec![Vec::new(); count];
        live().for_each(|node| self.parents[node].into_iter().for_each(|parent| children[parent].push(node)));
        let mut nodes = json::take_list(&mut gltf.json, "nodes");
        for (number, (node, children)) in nodes.iter_mut().zip(children).enumerate() {
            let children = in_former_order(children, &node["children"]);
            json::set_list(node, "children", renumbered(children));
            if self.removed[number] {
                *node = json!({});
            }
        }
        gltf.json["nodes"] = kept.iter().map(|&node| nodes[node].take()).collect();

        let skeleton = self.root_of(joints[0]);
        for (scene, members) in json::items_mut(&mut gltf.json, "scenes").iter_mut().zip(&self.scenes) {
            let skinned = holders.iter().any(|holder| members.contains(holder));
            let is_root = |&node: &usize| {
                self.parents[node].is_none() && (members.contains(&node) || skinned && node == skeleton)
            };
            let roots = in_former_order(live().filter(is_root).collect(), &scene["nodes"]);
            json::set_list(scene, "nodes", renumbered(roots));
        }
        json::renumber(&mut gltf.json, &[&NODE_REFERENCES[..], &MESH_NODE_REFERENCES].concat(), |node| {
            *place.get(node)?
        });
    }
}

/// Nodes in the order that a list had them, then those that are new to it.
fn in_former_order(mut nodes: Vec<usize>, former: &Value) -> Vec<usize> {
    let places: FxHashMap<usize, usize> = items(former).iter().filter_map(index).zip(0..).collect();
    nodes.sort_by_key(|node| places.get(node).copied().unwrap_or(usize::MAX));
    nodes
}
