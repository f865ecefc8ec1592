//! The skeleton, and what binds meshes to it.

use std::ops::Range;

use glam::{DAffine3, DMat4, DQuat, DVec3, EulerRot};
use sinew_core::{Result, Skin, Transform};

use super::{
    CENTIMETRES,
    file::{Id, Record, Scene, choice, integer, leaf, properties, triple},
};
use crate::{Document, animation::linear, names::Names};

pub(super) struct Bones<'a> {
    /// Each joint's model, and its transform to the world in the bind pose.
    pub bound: Vec<(Id, DAffine3)>,
    /// The pose that the file is saved in.
    pub saved: Vec<Transform>,
    /// The names of models so far. Engines match a clip's curves by name.
    pub names: Names,
    skin: Option<&'a Skin>,
    labels: Vec<&'a str>,
    skinned: Vec<Id>,
}

/// Degrees about X, then Y, then Z.
pub(super) fn angles(rotation: DQuat) -> DVec3 {
    let (z, y, x) = rotation.normalize().to_euler(EulerRot::ZYX);
    DVec3::new(x, y, z).map(f64::to_degrees)
}

/// Adds a node of the scene, which inherits its parent's whole transform as in glTF.
pub(super) fn add_model(scene: &mut Scene, kind: &'static str, name: &str, local: &Transform, parent: Id) -> Id {
    let own = vec![
        choice("InheritType", 1),
        integer("DefaultAttributeIndex", 0),
        triple("Lcl Translation", "Lcl Translation", local.translation.as_dvec3() * CENTIMETRES),
        triple("Lcl Rotation", "Lcl Rotation", angles(local.rotation.as_dquat())),
        triple("Lcl Scaling", "Lcl Scaling", local.scale.as_dvec3()),
    ];
    let model = scene.add(
        ["Model", "Model", kind],
        name,
        vec![leaf!("Version", 232), properties(own), leaf!("Culling", "CullingOff")],
    );
    scene.connect(model, parent);
    model
}

fn matrix(name: &'static str, transform: DAffine3) -> Record {
    leaf!(name, &DMat4::from(transform).to_cols_array()[..])
}

impl<'a> Bones<'a> {
    pub fn add(scene: &mut Scene, document: &'a Document) -> Result<Self> {
        let rig = document.rig.as_ref();
        let saved = rig.map(|rig| linear::saved_pose(&document.gltf, &document.layout, &rig.skeleton)).transpose()?;
        let joints = rig.map_or(&[][..], |rig| &rig.skeleton.joints);
        let (saved, mut names, mut bound) = (saved.unwrap_or_default(), Names::default(), Vec::<(Id, DAffine3)>::new());
        for (joint, local) in joints.iter().zip(&saved) {
            names.claim(&joint.name);
            let model =
                add_model(scene, "LimbNode", &joint.name, local, joint.parent.map_or(0, |parent| bound[parent].0));
            let flags = vec![leaf!("TypeFlags", "Skeleton")];
            let attribute = scene.add(["NodeAttribute", "NodeAttribute", "LimbNode"], &joint.name, flags);
            scene.connect(attribute, model);
            let (rotation, place) = (joint.rotation.as_dquat().normalize(), joint.position.as_dvec3() * CENTIMETRES);
            bound.push((model, DAffine3::from_rotation_translation(rotation, place)));
        }
        let labels = joints.iter().map(|joint| joint.name.as_str()).collect();
        Ok(Self { bound, saved, names, skin: rig.map(|rig| &rig.skin), labels, skinned: Vec::new() })
    }

    /// Skins a geometry that has these of the document's vertices, unless no joint moves them.
    pub fn bind(&mut self, scene: &mut Scene, name: &str, [model, geometry]: [Id; 2], rows: Range<usize>) {
        let Some(skin) = self.skin.filter(|skin| rows.clone().any(|row| skin.of(row).next().is_some())) else { return };
        let mut clusters = vec![(Vec::<i32>::new(), Vec::<f64>::new()); self.bound.len()];
        for (vertex, row) in rows.enumerate() {
            let stray = skin.of(row).next().is_none().then_some((0, 1.0));
            for (joint, weight) in skin.of(row).chain(stray) {
                clusters[joint].0.push(vertex as i32);
                clusters[joint].1.push(weight.into());
            }
        }
        let own = vec![leaf!("Version", 101), leaf!("Link_DeformAcuracy", 50.0)];
        let deformer = scene.add(["Deformer", "Deformer", "Skin"], name, own);
        scene.connect(deformer, geometry);
        // Readers take a bone's bind pose from its cluster, so those with no weight get one too.
        for (((vertices, weights), &(bone, world)), label) in clusters.into_iter().zip(&self.bound).zip(&self.labels) {
            let mut own = vec![leaf!("Version", 100), leaf!("UserData", "", "")];
            if !vertices.is_empty() {
                own.extend([leaf!("Indexes", vertices), leaf!("Weights", weights)]);
            }
            own.extend([matrix("Transform", world.inverse()), matrix("TransformLink", world)]);
            let cluster = scene.add(["Deformer", "SubDeformer", "Cluster"], label, own);
            scene.connect(cluster, deformer);
            scene.connect(bone, cluster);
        }
        self.skinned.push(model);
    }

    pub fn add_bind_pose(&self, scene: &mut Scene) {
        if self.skinned.is_empty() {
            return;
        }
        let nodes = self.skinned.iter().map(|&mesh| (mesh, DAffine3::IDENTITY)).chain(self.bound.iter().copied());
        let count = (self.skinned.len() + self.bound.len()) as i32;
        let mut own = vec![leaf!("Type", "BindPose"), leaf!("Version", 100), leaf!("NbPoseNodes", count)];
        own.extend(
            nodes.map(|(node, world)| leaf!("PoseNode").with(vec![leaf!("Node", node), matrix("Matrix", world)])),
        );
        scene.add(["Pose", "Pose", "BindPose"], "BindPose", own);
    }
}
