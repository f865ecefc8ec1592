//! Look-at. The eyes are turned by their joints or by their shapes, and never by both.

use glam::Vec3;
use serde_json::{Value, json};
use sinew_core::{Bone, Result, Role, Side, Skeleton};
use sinew_morphs::{Morph, Shape};

use super::{Draft, VrmVersion, child};
use crate::{Document, gltf::vrm};

/// The angle to a target, in degrees, at which the eyes are turned as far as they go. Applications are tuned to it.
const WIDEST_ANGLE: f32 = 90.0;
/// Each range's name in both versions, and how many degrees a joint turns in it.
const RANGES: [(&str, &str, f32); 4] = [
    ("lookAtHorizontalInner", "rangeMapHorizontalInner", 20.0),
    ("lookAtHorizontalOuter", "rangeMapHorizontalOuter", 20.0),
    ("lookAtVerticalDown", "rangeMapVerticalDown", 15.0),
    ("lookAtVerticalUp", "rangeMapVerticalUp", 15.0),
];

pub(super) struct Gaze {
    pub by_bones: bool,
    head: usize,
    /// Between the eyes, in the head joint's space.
    viewpoint: Vec3,
}

/// Shapes win if they turn the eyeballs, since the lids then follow. Many artists' shapes move only the lids.
pub(super) fn choose(draft: &Draft, document: &Document, t_pose: &Skeleton) -> Result<Gaze> {
    let (morphs, skin, joints) = (document.morphs()?, &draft.rig.skin, &draft.rig.skeleton.joints);
    let moved_by = |stem: &'static str| {
        let is_named =
            move |morph: &&Morph| Shape::spelled(&morph.name).is_some_and(|own| own.name().starts_with(stem));
        morphs.iter().filter(is_named).flat_map(|morph| &morph.offsets).map(|&(vertex, by)| (vertex as usize, by))
    };
    let eyes: Vec<usize> = Side::BOTH.into_iter().filter_map(|side| t_pose.find(Role::new(Bone::Eye, side))).collect();
    let eye_of = |vertex: usize| skin.of(vertex).find(|&(joint, by)| by > 0.5 && eyes.contains(&joint)).map(|at| at.0);
    // A turn moves the front of an eyeball by a good share of its radius, and an exporter's rounding does not.
    let shapes_turn_eyes = moved_by("eyeLook").any(|(vertex, by)| {
        eye_of(vertex)
            .is_some_and(|eye| by.length() > 0.05 * document.mesh.positions[vertex].distance(joints[eye].position))
    });
    let joints_turn_eyes = eyes.len() == 2 && (0..skin.vertex_count()).any(|vertex| eye_of(vertex).is_some());
    let by_bones = joints_turn_eyes && !shapes_turn_eyes && !vrm::looks_by_expressions(&document.gltf.json);

    let head = t_pose.find(Role::centre(Bone::Head)).unwrap_or(0);
    let mean = |points: Vec<Vec3>| (!points.is_empty()).then(|| points.iter().sum::<Vec3>() / points.len() as f32);
    let on_head = (0..skin.vertex_count()).filter(|&vertex| skin.of(vertex).any(|(at, by)| at == head && by > 0.5));
    let viewpoint = mean(eyes.iter().map(|&eye| joints[eye].position).collect())
        .or_else(|| mean(moved_by("eyeBlink").map(|(vertex, _)| document.mesh.positions[vertex]).collect()))
        .or_else(|| mean(on_head.map(|vertex| document.mesh.positions[vertex]).collect()));
    let viewpoint = viewpoint.map_or(Vec3::ZERO, |place| joints[head].to_world().inverse().transform_point3(place));
    Ok(Gaze { by_bones, head, viewpoint })
}

impl Gaze {
    /// A VRM whose rig was replaced keeps its ranges, if its eyes still move in the same way.
    pub fn write(&self, draft: &mut Draft) {
        let version = draft.version;
        let (head, offset) = (draft.joints[self.head].0, version.vector(draft.in_node(self.head, self.viewpoint)));
        let settings = child(draft.root(), version.pick("firstPerson", "lookAt"));
        let kind = if self.by_bones { version.pick("Bone", "bone") } else { version.pick("BlendShape", "expression") };
        let keeps_ranges =
            std::mem::replace(&mut settings[version.pick("lookAtTypeName", "type")], kind.into()) == kind;
        settings[version.pick("firstPersonBoneOffset", "offsetFromHeadBone")] = offset;
        for (old, new, degrees) in RANGES.into_iter().filter(|_| !keeps_ranges) {
            let most = if self.by_bones { degrees } else { 1.0 };
            settings[version.pick(old, new)] = version.pick(
                json!({"curve": [0, 0, 0, 1, 1, 1, 1, 0], "xRange": WIDEST_ANGLE, "yRange": most}),
                json!({"inputMaxValue": WIDEST_ANGLE, "outputScale": most}),
            );
        }
        if version == VrmVersion::Zero {
            settings["firstPersonBone"] = head.into();
        }
        annotate_meshes(draft);
    }
}

/// Lets an application hide the head from a wearer of the avatar in VR.
fn annotate_meshes(draft: &mut Draft) {
    let (version, gltf) = (draft.version, &draft.gltf);
    let old = (0..gltf.list("meshes").len()).map(|mesh| json!({"mesh": mesh, "firstPersonFlag": "Auto"}));
    let nodes = gltf.list("nodes").iter().enumerate().filter(|(_, node)| node.get("mesh").is_some());
    let new = nodes.map(|(node, _)| json!({"node": node, "type": "auto"}));
    let annotations = version.pick(Value::from_iter(old), Value::from_iter(new));
    crate::gltf::json::object(child(draft.root(), "firstPerson")).entry("meshAnnotations").or_insert(annotations);
}
