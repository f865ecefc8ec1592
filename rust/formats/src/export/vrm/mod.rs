//! VRM 1.0 and 0.x. Both are a GLB with extensions, so the document is patched and the rest of it survives.

mod gaze;
mod humanoid;
mod meta;
mod springs;
mod stand;
mod toon;

use glam::{DAffine3, Vec3};
pub use meta::VrmMeta;
use serde_json::{Value, json};
use sinew_core::{Error, Frame, Progress, Result, Skeleton};
pub use springs::{AvatarCollider, AvatarSpring};
pub use toon::Toon;

use crate::{
    Document, SourceRig,
    error::invalid,
    gltf::{
        Gltf,
        json::{self, entries, items, text},
        vrm,
    },
    morphs::expressions,
    patch::invert,
};

/// A version of the format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VrmVersion {
    /// 0.x, which VSeeFace needs.
    Zero,
    /// 1.0.
    #[default]
    One,
}

impl VrmVersion {
    pub(crate) fn of(root: &Value) -> Option<Self> {
        [Self::One, Self::Zero].into_iter().find(|version| root["extensions"].get(version.extension()).is_some())
    }

    /// `0.x` or `1.0`.
    pub fn name(self) -> &'static str {
        self.pick("0.x", "1.0")
    }

    fn extension(self) -> &'static str {
        self.pick("VRM", "VRMC_vrm")
    }

    fn pick<T>(self, zero: T, one: T) -> T {
        if self == Self::Zero { zero } else { one }
    }

    /// A place or a direction. Version 0.x stores those in Unity's axes.
    fn vector(self, vector: Vec3) -> Value {
        self.pick(json!({"x": vector.x, "y": vector.y, "z": -vector.z}), json!(vector.to_array()))
    }
}

/// What the user chooses about a VRM.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VrmOptions {
    /// By default the version that the document is, or else 1.0. A VRM cannot be given another.
    pub version: Option<VrmVersion>,
    /// Its name, authors and terms of use.
    pub meta: VrmMeta,
    /// A square PNG or JPEG for applications to list it by.
    pub thumbnail: Option<Vec<u8>>,
    /// How materials are shaded, if not by default. A VRM keeps its own.
    pub toon: Option<Toon>,
}

/// How a character becomes the T-posed figure that VRM asks for. It is all in the document's own space.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stance {
    /// The document's joints in a T-pose. Only the humanoid's bones have roles.
    pub t_pose: Skeleton,
    /// How it stands.
    pub frame: Frame,
    /// The place on the floor between its feet.
    pub origin: Vec3,
    /// The document's unit.
    pub metres_per_unit: f32,
}

/// What a VRM says about a rig.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Avatar {
    /// Its name, unless the metadata has one.
    pub name: String,
    /// Needed unless the document [has a humanoid](Document::has_humanoid).
    pub stance: Option<Stance>,
    /// Joints that swing, in the skeleton's order. They are added to any that the document has.
    pub springs: Vec<AvatarSpring>,
    /// What those stay out of.
    pub colliders: Vec<AvatarCollider>,
}

/// What a VRM holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VrmContents {
    /// Its version.
    pub version: VrmVersion,
    /// The bones of its humanoid.
    pub bones: usize,
    /// Its expressions that do something.
    pub expressions: usize,
    /// What moves its eyes: `bones`, `expressions` or `nothing`.
    pub look_at: &'static str,
    /// Its chains of springs.
    pub springs: usize,
    /// Its spheres and capsules.
    pub colliders: usize,
}

impl VrmContents {
    pub(super) fn of(root: &Value) -> Option<Self> {
        let version = VrmVersion::of(root)?;
        let (old, new) = (&root["extensions"]["VRM"]["secondaryAnimation"], &root["extensions"]["VRMC_springBone"]);
        let sum = |groups: &Value, key: &str| items(groups).iter().map(|group| items(&group[key]).len()).sum();
        let active = expressions::active(root);
        Some(Self {
            version,
            bones: vrm::humanoid(root).count(),
            expressions: active.len(),
            look_at: match vrm::looks_by_expressions(root) {
                true if active.iter().any(|name| name.eq_ignore_ascii_case("lookLeft")) => "expressions",
                _ if vrm::looks_by_bones(root) => "bones",
                _ => "nothing",
            },
            springs: version.pick(sum(&old["boneGroups"], "bones"), items(&new["springs"]).len()),
            colliders: version.pick(sum(&old["colliderGroups"], "colliders"), items(&new["colliders"]).len()),
        })
    }
}

/// A VRM in the making.
struct Draft<'a> {
    gltf: Gltf,
    version: VrmVersion,
    rig: &'a SourceRig,
    /// Each joint's node, and the transform from the joint's space to that node's.
    joints: Vec<(usize, DAffine3)>,
}

impl Draft<'_> {
    /// The version's main extension.
    fn root(&mut self) -> &mut Value {
        child(child(&mut self.gltf.json, "extensions"), self.version.extension())
    }

    fn declare(&mut self, extension: &str) {
        self.gltf.push_once("extensionsUsed", extension.into());
    }

    /// A place in a joint's space, in its node's.
    fn in_node(&self, joint: usize, place: Vec3) -> Vec3 {
        self.joints[joint].1.transform_point3(place.as_dvec3()).as_vec3()
    }

    /// Adds a node that is not yet in the hierarchy, under a name that no other has.
    fn add_node(&mut self, name: &str) -> usize {
        let names = self.gltf.list("nodes").iter().map(|node| text(&node["name"])).chain([name]);
        let name = crate::names::Names::default().claim_all(names, "node").pop();
        self.gltf.push("nodes", json!({"name": name}))
    }
}

/// A field that is an object, which it becomes if need be.
fn child<'a>(owner: &'a mut Value, key: &str) -> &'a mut Value {
    let field = json::object(owner).entry(key).or_insert(Value::Null);
    json::object(field);
    field
}

pub(super) fn convert(
    document: &Document,
    avatar: &Avatar,
    options: &VrmOptions,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<Gltf> {
    let own = document.vrm_version();
    let version = options.version.or(own).unwrap_or_default();
    if let Some(own) = own.filter(|&own| own != version) {
        return Err(Error::InvalidArgument(format!(
            "it is a VRM {}, and keeps its version: for {}, export a plain GLB and then export that",
            own.name(),
            version.name()
        )));
    }
    let rig = document.rig.as_ref().ok_or_else(|| invalid("a VRM needs a skeleton: run sinew rig first"))?;
    springs::check(avatar, rig.skeleton.joints.len())?;
    let Document { gltf, layout, .. } = document;
    let joints = layout.joints.nodes.iter().zip(&rig.skeleton.joints);
    let joints = joints.map(|(&node, joint)| (node, invert(layout.tree.world[node]) * stand::frame_of(joint)));
    let mut draft = Draft { gltf: gltf.clone(), version, rig, joints: joints.collect() };
    if own.is_none() {
        draft.declare(version.extension());
        *draft.root() = version.pick(
            json!({"exporterVersion": concat!("Sinew-", env!("CARGO_PKG_VERSION")), "specVersion": "0.0"}),
            json!({"specVersion": "1.0"}),
        );
    }
    meta::write(&mut draft, &avatar.name, options, warnings)?;
    match &avatar.stance {
        Some(stance) => give_humanoid(&mut draft, document, stance, warnings, progress)?,
        None if !document.has_humanoid() => return Err(Error::InvalidArgument("a new VRM needs a stance".into())),
        None => stand::straighten_added_joints(&mut draft, layout, warnings, progress)?,
    }
    progress.check()?;
    springs::write(&mut draft, avatar);
    if own.is_none() {
        toon::write(&mut draft, &options.toon.unwrap_or_default(), warnings)?;
        expressions::add_consonants(&mut draft.gltf);
        let required = draft.gltf.list("extensionsRequired").iter().map(text).collect::<Vec<_>>().join(" and ");
        warnings
            .extend((!required.is_empty()).then(|| format!("it needs {required}, which few VRM applications read")));
    } else if options.toon.is_some() {
        warnings.push("a VRM keeps its own materials, so the toon options do nothing".into());
    }
    Ok(draft.gltf)
}

fn give_humanoid(
    draft: &mut Draft,
    document: &Document,
    stance: &Stance,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Result<()> {
    stance.t_pose.validate()?;
    if stance.t_pose.joints.len() != draft.joints.len() || !stance.metres_per_unit.is_normal() {
        return Err(Error::InvalidArgument("the stance is not of this document's skeleton, or has no unit".into()));
    }
    let gaze = gaze::choose(draft, document, &stance.t_pose)?;
    let mut bones = humanoid::Bones::of(draft, &stance.t_pose, gaze.by_bones)?;
    stand::in_t_pose(draft, &document.layout, stance, Some(&mut bones), warnings, progress)?;
    bones.write(draft);
    gaze.write(draft);
    // three-vrm makes no look-at for a file that has no list of expressions, however empty.
    let (key, none) =
        draft.version.pick(("blendShapeMaster", json!({"blendShapeGroups": []})), ("expressions", json!({})));
    json::object(draft.root()).entry(key).or_insert(none);
    expressions::complete_all(&mut draft.gltf);
    if draft.version == VrmVersion::Zero {
        draft.root()["secondaryAnimation"] = json!({"boneGroups": [], "colliderGroups": []});
        // Version 0.x has the targets' names on each primitive.
        for mesh in json::items_mut(&mut draft.gltf.json, "meshes") {
            let names = json!(crate::morphs::names(mesh));
            let shaped = json::items_mut(mesh, "primitives").iter_mut();
            for primitive in shaped.filter(|own| entries(&own["targets"][0]).next().is_some()) {
                child(primitive, "extras")["targetNames"] = names.clone();
            }
        }
    }
    Ok(())
}
