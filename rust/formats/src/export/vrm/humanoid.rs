//! Which node is which of VRM's bones.

use std::collections::BTreeMap;

use glam::DAffine3;
use serde_json::{Value, json};
use sinew_core::{Bone, Error, Result, Role, Side, Skeleton};

use super::{Draft, VrmVersion};
use crate::gltf::{
    Tree,
    json::{self, index},
};

/// A bone that is filled in lies this far towards the next, so that turning it hardly parts the skin from the joints.
const NEAR_THE_NEXT: f64 = 0.8;

/// Each bone's node.
pub(super) struct Bones(BTreeMap<Role, usize>);

impl Bones {
    /// The jaw is left out, since Unity's humanoid clips hang it open.
    pub fn of(draft: &Draft, t_pose: &Skeleton, with_eyes: bool) -> Result<Self> {
        let is_wanted = |role: Role| {
            let has_earlier_links = (0..role.link).all(|link| t_pose.find(role.link(link)).is_some());
            has_earlier_links && name(role, draft.version).is_some() && (with_eyes || role.bone != Bone::Eye)
        };
        let roles = t_pose.joints.iter().zip(&draft.joints).filter_map(|(joint, own)| Some((joint.role?, own.0)));
        let bones: BTreeMap<Role, usize> = roles.filter(|&(role, _)| is_wanted(role)).collect();
        let limbs = [Bone::UpperArm, Bone::LowerArm, Bone::Hand, Bone::UpperLeg, Bone::LowerLeg, Bone::Foot];
        let limbs = limbs.into_iter().flat_map(|bone| Side::BOTH.map(|side| Role::new(bone, side)));
        let mut required = [Bone::Hips, Bone::Spine, Bone::Head].map(Role::centre).into_iter().chain(limbs);
        match required.find(|role| !bones.contains_key(role)) {
            Some(role) => Err(Error::InvalidArgument(format!("the stance has no {role}, which every VRM needs"))),
            None => Ok(Self(bones)),
        }
    }

    /// Adds the chest and the neck that version 0.x requires, as nodes without weights. `world` gains their places.
    pub fn fill_in(&mut self, draft: &mut Draft, world: &mut Vec<DAffine3>) -> Result<()> {
        let (spine, neck) = (Role::centre(Bone::Spine), Role::centre(Bone::Neck));
        let [left, right] = Side::BOTH.map(|side| self.0[&Role::new(Bone::UpperArm, side)]);
        let head = self.0[&Role::centre(Bone::Head)];
        for (role, carried) in [(neck, &[head][..]), (spine.link(1), &[head, left, right])] {
            let tree = Tree::of(&draft.gltf)?;
            let parent = if role == neck { tree.parents[head] } else { Some(self.0[&spine]) };
            let Some(parent) = parent.filter(|_| !self.0.contains_key(&role)) else { continue };
            let lineage = |&node: &usize| std::iter::successors(Some(node), |&node| tree.parents[node]);
            let tops: Vec<usize> =
                carried.iter().flat_map(lineage).filter(|&node| tree.parents[node] == Some(parent)).collect();
            let next = world[tops.first().copied().unwrap_or(head)].translation;
            world.push(DAffine3::from_translation(world[parent].translation.lerp(next, NEAR_THE_NEXT)));
            let node = draft.add_node(if role == neck { "Neck" } else { "Chest" });
            let nodes = &mut draft.gltf.json["nodes"];
            let children = json::take_list(&mut nodes[parent], "children").into_iter();
            let (adopted, mut kept): (Vec<Value>, _) =
                children.partition(|child| index(child).is_some_and(|child| tops.contains(&child)));
            kept.push(node.into());
            json::set_list(&mut nodes[node], "children", adopted);
            json::set_list(&mut nodes[parent], "children", kept);
            self.0.insert(role, node);
        }
        Ok(())
    }

    pub fn write(&self, draft: &mut Draft) {
        let version = draft.version;
        let bones = || self.0.iter().filter_map(|(&role, &node)| Some((name(role, version)?, node)));
        let old = bones().map(|(name, node)| json!({"bone": name, "node": node, "useDefaultValues": true}));
        let new = bones().map(|(name, node)| (name, json!({"node": node})));
        draft.root()["humanoid"] = version.pick(
            json!({
                "humanBones": Value::from_iter(old), "armStretch": 0.05, "legStretch": 0.05, "upperArmTwist": 0.5,
                "lowerArmTwist": 0.5, "upperLegTwist": 0.5, "lowerLegTwist": 0.5, "feetSpacing": 0,
                "hasTranslationDoF": false,
            }),
            json!({"humanBones": Value::from_iter(new)}),
        );
    }
}

fn name(role: Role, version: VrmVersion) -> Option<String> {
    const FINGER: [&str; 3] = ["Proximal", "Intermediate", "Distal"];
    let link = usize::from(role.link);
    let links: &[&str] = match (role.bone, role.side) {
        _ if role.chain > 0 => return None,
        (Bone::Spine, Side::Centre) => return Some(["spine", "chest", "upperChest"].get(link)?.to_string()),
        (Bone::Hips | Bone::Neck | Bone::Head, Side::Centre) => return (link == 0).then(|| role.bone.name().into()),
        (_, Side::Centre) => return None,
        (Bone::Thumb, _) => version.pick(&FINGER, &["Metacarpal", "Proximal", "Distal"]),
        (Bone::Index | Bone::Middle | Bone::Ring | Bone::Little, _) => &FINGER,
        (Bone::Eye | Bone::Shoulder | Bone::UpperArm | Bone::LowerArm | Bone::Hand, _) => &[""],
        (Bone::UpperLeg | Bone::LowerLeg | Bone::Foot | Bone::Toes, _) => &[""],
        _ => return None,
    };
    let words: String = role.bone.name().split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    Some(format!("{}{words}{}", if role.side == Side::Left { "left" } else { "right" }, links.get(link)?))
}
