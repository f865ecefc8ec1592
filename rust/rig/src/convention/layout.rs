//! The joints that a convention's humanoid has and a fitted one may lack.

use glam::Vec3;
use sinew_core::{Bone, Joint, Role, Side};

use super::Convention::{self, *};
use crate::{Draft, chains::FINGERS};

/// How far a metacarpal starts along the way from the wrist to its knuckle.
const METACARPAL_START: f32 = 0.4;
/// How far a clavicle starts along the way from the midline to the upper arm.
const CLAVICLE_START: f32 = 0.25;

const HIPS: Role = Role::centre(Bone::Hips);
const SPINE: Role = Role::centre(Bone::Spine);
const NECK: Role = Role::centre(Bone::Neck);
const HEAD: Role = Role::centre(Bone::Head);

impl Convention {
    /// Fills out a humanoid's hierarchy, one step at a time, leaving out any step that would pass `most` joints.
    pub(crate) fn complete(self, draft: &mut Draft, most: usize) {
        type Step = fn(Convention, &mut Draft);
        // Clips hold local rotations, so they only play on a hierarchy with no joint missing.
        let steps: &[Step] = match self {
            Unity | Vrm => &[],
            Mixamo => &[neck, clavicles, spine],
            Unreal => &[neck, clavicles, spine, second_neck, mannequin_spine, metacarpals],
            Cc4 => &[neck, clavicles, spine, pelvis, second_neck, facial_bone],
            Tripo => &[neck, clavicles, spine, pelvis, second_neck],
        };
        for step in steps {
            let mut trial = Draft { regions: Vec::new(), ..draft.clone() };
            step(self, &mut trial);
            if trial.skeleton.joints.len() <= most {
                step(self, draft);
                draft.sort();
            }
        }
    }
}

/// A joint of no weight between `child` and its parent.
fn pass_through(draft: &mut Draft, role: Role, position: Vec3, child: usize) {
    let below = &draft.skeleton.joints[child];
    let joint = Joint { deforms: false, ..Joint::with_role(role, below.parent, position, below.position) };
    draft.adopt(joint, &[child]);
}

/// Cuts a bone in two. What hung from its far half moves to the new joint.
fn split(draft: &mut Draft, bone: usize, name: String, role: Option<Role>) {
    let joints = &draft.skeleton.joints;
    let (start, Some(end)) = (joints[bone].position, joints[bone].tail) else { return };
    let middle = start.midpoint(end);
    let carried = |&child: &usize| {
        let is_leg = joints[child].role.is_some_and(|role| role.bone == Bone::UpperLeg);
        joints[child].parent == Some(bone) && !is_leg && (joints[child].position - middle).dot(end - start) > 0.0
    };
    let children: Vec<usize> = (0..joints.len()).filter(carried).collect();
    let joint = Joint { name, role, parent: Some(bone), position: middle, ..joints[bone].clone() };
    draft.skeleton.joints[bone].tail = Some(middle);
    draft.adopt(joint, &children);
}

fn neck(_: Convention, draft: &mut Draft) {
    let skeleton = &draft.skeleton;
    if let (None, Some(head)) = (skeleton.find(NECK), skeleton.find(HEAD))
        && let Some(chest) = skeleton.joints[head].parent
    {
        pass_through(draft, NECK, skeleton.joints[chest].position.lerp(skeleton.joints[head].position, 0.85), head);
    }
}

fn clavicles(_: Convention, draft: &mut Draft) {
    for side in Side::BOTH {
        let (skeleton, role) = (&draft.skeleton, Role::new(Bone::Shoulder, side));
        if let (None, Some(arm)) = (skeleton.find(role), skeleton.find(Role::new(Bone::UpperArm, side)))
            && let Some(chest) = skeleton.joints[arm].parent
        {
            let socket = skeleton.joints[arm].position;
            let out = (socket - skeleton.joints[chest].position).project_onto_normalized(draft.frame.left());
            pass_through(draft, role, socket - out * (1.0 - CLAVICLE_START), arm);
        }
    }
}

fn spine(_: Convention, draft: &mut Draft) {
    for link in 1..3 {
        if let (Some(last), None) = (draft.skeleton.find(SPINE.link(link - 1)), draft.skeleton.find(SPINE.link(link))) {
            split(draft, last, SPINE.link(link).to_string(), Some(SPINE.link(link)));
        }
    }
}

fn second_neck(_: Convention, draft: &mut Draft) {
    if let (Some(neck), None) = (draft.skeleton.find(NECK), draft.skeleton.find(NECK.link(1))) {
        split(draft, neck, NECK.link(1).to_string(), Some(NECK.link(1)));
    }
}

/// The Mannequin's five spine joints are close together low down: spine, chest and upper chest are 2, 4 and 5.
fn mannequin_spine(convention: Convention, draft: &mut Draft) {
    let found = [HIPS, SPINE, SPINE.link(1), SPINE.link(2), SPINE.link(3)].map(|role| draft.skeleton.find(role));
    let [Some(hips), Some(spine), Some(chest), Some(upper_chest), None] = found else { return };
    let name = |number: usize| convention.numbered("spine", number);
    let waist = draft.skeleton.joints[spine].position;
    let lowest = draft.skeleton.joints[hips].position.midpoint(waist);
    draft.skeleton.joints[hips].tail = Some(lowest);
    draft.adopt(Joint { tail: Some(waist), ..Joint::new(name(1), Some(hips), lowest) }, &[spine]);
    split(draft, spine, name(3), None);
    for (joint, number) in [(spine, 2), (chest, 4), (upper_chest, 5)] {
        draft.skeleton.joints[joint].name = name(number);
    }
}

fn metacarpals(convention: Convention, draft: &mut Draft) {
    for (side, bone) in Side::BOTH.into_iter().flat_map(|side| FINGERS.map(|bone| (side, bone))) {
        let skeleton = &draft.skeleton;
        let (Some(finger), Some(word)) = (skeleton.find(Role::new(bone, side)), convention.word(bone)) else {
            continue;
        };
        let Some(hand) = skeleton.joints[finger].parent else { continue };
        let knuckle = skeleton.joints[finger].position;
        let start = skeleton.joints[hand].position.lerp(knuckle, METACARPAL_START);
        let name = convention.dress(side, &format!("{word}_metacarpal"));
        draft.adopt(Joint { tail: Some(knuckle), deforms: false, ..Joint::new(name, Some(hand), start) }, &[finger]);
    }
}

/// A joint of no weight, on top of another, that gathers some of its children.
fn gather(draft: &mut Draft, name: String, on: Role, bones: &[Bone]) {
    let skeleton = &draft.skeleton;
    let Some(parent) = skeleton.find(on) else { return };
    let wanted = |&child: &usize| skeleton.joints[child].role.is_some_and(|role| bones.contains(&role.bone));
    let children: Vec<usize> = skeleton.children(parent).filter(wanted).collect();
    if !children.is_empty() {
        let joint = Joint { deforms: false, ..Joint::new(name, Some(parent), skeleton.joints[parent].position) };
        draft.adopt(joint, &children);
    }
}

fn pelvis(convention: Convention, draft: &mut Draft) {
    gather(draft, convention.dress(Side::Centre, "Pelvis"), HIPS, &[Bone::UpperLeg]);
}

fn facial_bone(convention: Convention, draft: &mut Draft) {
    gather(draft, convention.dress(Side::Centre, "FacialBone"), HEAD, &[Bone::Jaw, Bone::Eye]);
}
