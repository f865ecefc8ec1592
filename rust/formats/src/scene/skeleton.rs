//! An FBX scene's bones and skins as glTF nodes and skins.

use glam::{DAffine3, DMat4, Mat4};
use serde_json::{Value, json};
use sinew_core::{Error, MAX_INFLUENCES, Result, Skeleton, Skin};

use super::affine;
use crate::{
    gltf::{Component, Gltf, Usage, decompose, json::append, set_transform},
    patch::{invert, merge_influences},
};

/// Joints whose turns differ by less than this, in radians, hold no pose.
const SAME_POSE: f64 = 1e-3;

/// The joints, which are the document's first nodes.
pub(super) struct Armature {
    /// For each of the scene's nodes, the joint that it is or hangs under.
    carrier: Vec<Option<usize>>,
    /// Each joint at rest, without its scale.
    world: Vec<DAffine3>,
    /// Each joint's node in the scene, and its parent.
    sources: Vec<(usize, Option<usize>)>,
    top_joints: Vec<usize>,
    top_meshes: Vec<usize>,
}

/// How one instance of a mesh is stored and moved.
pub(super) struct Binding {
    /// From the mesh's own space to the one that it is stored in: the world, if it is at rest in its bind pose.
    pub to_stored: DAffine3,
    /// The glTF skin, and weights for each of the mesh's control points.
    pub skin: Option<(usize, Skin)>,
    pub joint_count: usize,
}

fn id(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

fn unscaled(node: &ufbx::Node) -> DAffine3 {
    let (_, rotation, translation) = decompose(affine(&node.node_to_world));
    DAffine3::from_rotation_translation(rotation, translation)
}

impl Armature {
    pub fn new(gltf: &mut Gltf, scene: &ufbx::Scene) -> Self {
        let mut is_joint: Vec<bool> = scene.nodes.iter().map(|node| node.bone.is_some()).collect();
        let bound = scene.skin_clusters.iter().filter_map(|cluster| cluster.bone_node.as_ref());
        bound.for_each(|node| is_joint[id(node)] = true);
        let mut armature = Self {
            carrier: vec![None; is_joint.len()],
            world: vec![],
            sources: vec![],
            top_joints: vec![],
            top_meshes: vec![],
        };
        // ufbx lists nodes by depth. Depth first is the order that artists see.
        let mut pending = vec![&*scene.root_node];
        while let Some(node) = pending.pop() {
            pending.extend(node.children.as_ref().iter().rev().map(|child| &**child));
            let above = node.parent.as_ref().and_then(|parent| armature.carrier[id(parent)]);
            armature.carrier[id(node)] =
                if is_joint[id(node)] { Some(armature.add_joint(gltf, node, above)) } else { above };
        }
        armature
    }

    pub fn check_size(&self) -> Result<()> {
        let (count, limit) = (self.world.len(), Skeleton::MAX_JOINTS);
        if count > limit {
            return Err(Error::LimitExceeded(format!("the skeleton has {count} joints; the limit is {limit}")));
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.world.is_empty()
    }

    /// Each joint's transform under its parent, in a posed copy of the scene.
    pub fn locals(&self, posed: &ufbx::Scene) -> Vec<DAffine3> {
        let world: Vec<DAffine3> = self.sources.iter().map(|&(node, _)| unscaled(&posed.nodes[node])).collect();
        let local = |(&own, &(_, parent)): (&DAffine3, &(usize, Option<usize>))| {
            parent.map_or(own, |at| world[at].inverse() * own)
        };
        world.iter().zip(&self.sources).map(local).collect()
    }

    fn add_joint(&mut self, gltf: &mut Gltf, node: &ufbx::Node, parent: Option<usize>) -> usize {
        let world = unscaled(node);
        self.sources.push((id(node), parent));
        let joint = self.push(gltf, json!({"name": &*node.element.name}), world, parent);
        self.world.push(world);
        self.top_joints.extend(parent.is_none().then_some(joint));
        joint
    }

    fn push(&self, gltf: &mut Gltf, mut node: Value, world: DAffine3, parent: Option<usize>) -> usize {
        set_transform(&mut node, parent.map_or(world, |parent| self.world[parent].inverse() * world));
        let node = gltf.push("nodes", node);
        parent.map(|parent| append(&mut gltf.json["nodes"][parent], "children", node.into()));
        node
    }

    pub fn bind(&mut self, gltf: &mut Gltf, mesh: &ufbx::Mesh, node: &ufbx::Node) -> Binding {
        let rigid = Binding { to_stored: affine(&node.geometry_to_world), skin: None, joint_count: self.world.len() };
        let Some(deformer) = mesh.skin_deformers.first() else { return rigid };
        let joint_of = |cluster: &ufbx::SkinCluster| self.carrier[id(cluster.bone_node.as_ref()?)];
        let joints: Vec<Option<usize>> = deformer.clusters.iter().map(|cluster| joint_of(cluster)).collect();
        let clusters = || deformer.clusters.iter().zip(&joints).filter_map(|(cluster, &joint)| Some((cluster, joint?)));
        let Some((heaviest, fallback)) = clusters().max_by_key(|(cluster, _)| cluster.num_weights) else {
            return rigid;
        };

        // In a pose, no joint's transform will do: the mesh would be stored at that joint's tilt.
        let at_rest = affine(&heaviest.geometry_to_world);
        let tolerance = SAME_POSE * at_rest.matrix3.x_axis.length();
        let is_posed = clusters().any(|(cluster, _)| {
            cluster.num_weights > 0
                && !affine(&cluster.geometry_to_world).matrix3.abs_diff_eq(at_rest.matrix3, tolerance)
        });
        let to_stored = if is_posed { rigid.to_stored } else { at_rest };
        let mut inverses: Vec<DAffine3> = self.world.iter().map(DAffine3::inverse).collect();
        for (cluster, joint) in clusters() {
            inverses[joint] = self.world[joint].inverse() * affine(&cluster.geometry_to_world) * invert(to_stored);
        }
        let skin = self.push_skin(gltf, &inverses);
        Binding { to_stored, skin: Some((skin, weights(deformer, mesh.num_vertices, &joints, fallback))), ..rigid }
    }

    fn push_skin(&self, gltf: &mut Gltf, inverses: &[DAffine3]) -> usize {
        let inverses: Vec<Mat4> = inverses.iter().map(|&inverse| DMat4::from(inverse).as_mat4()).collect();
        let joints: Vec<usize> = (0..self.world.len()).collect();
        let inverses = gltf.push_accessor(&inverses, Component::F32, 16, Usage::Other);
        gltf.push("skins", json!({"joints": joints, "inverseBindMatrices": inverses}))
    }

    /// Adds the node that holds a mesh. A rigid mesh stays under its bone.
    pub fn place(&mut self, gltf: &mut Gltf, mut holder: Value, node: &ufbx::Node, binding: &Binding) {
        if let Some((skin, _)) = binding.skin {
            holder["skin"] = skin.into();
        }
        let parent = self.carrier[id(node)].filter(|_| binding.skin.is_none());
        let holder = self.push(gltf, holder, DAffine3::IDENTITY, parent);
        self.top_meshes.extend(parent.is_none().then_some(holder));
    }

    pub fn finish(mut self, gltf: &mut Gltf) {
        if !self.world.is_empty() && gltf.list("skins").is_empty() {
            self.push_skin(gltf, &self.world.iter().map(DAffine3::inverse).collect::<Vec<_>>());
        }
        if self.top_joints.len() > 1 {
            self.top_joints = vec![gltf.push("nodes", json!({"name": "Armature", "children": self.top_joints}))];
        }
        gltf.json["scene"] =
            gltf.push("scenes", json!({"nodes": ([self.top_meshes, self.top_joints].concat())})).into();
    }
}

/// A control point that no cluster lists follows `fallback`.
fn weights(deformer: &ufbx::SkinDeformer, count: usize, joints: &[Option<usize>], fallback: usize) -> Skin {
    let influences = deformer.max_weights_per_vertex.clamp(1, MAX_INFLUENCES);
    let mut skin = Skin { influences, joints: vec![0; count * influences], weights: vec![0.0; count * influences] };
    let mut row = Vec::new();
    for point in 0..count {
        let own = deformer.vertices.get(point).map_or(0..0, |own| own.weight_begin..own.weight_begin + own.num_weights);
        let own = own.map(|slot| &deformer.weights[slot as usize]);
        merge_influences(
            own.filter_map(|own| Some((joints[own.cluster_index as usize]?, own.weight as f32))),
            &mut row,
        );
        if row.is_empty() {
            row.push((fallback, 1.0));
        }
        for (slot, &(joint, weight)) in (point * influences..).zip(row.iter().take(influences)) {
            (skin.joints[slot], skin.weights[slot]) = (joint as u16, weight);
        }
    }
    skin
}
