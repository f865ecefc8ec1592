//! Keeps a skeleton within a number of joints by giving up the least valuable, a mirrored pair at a time.

use std::collections::BTreeMap;

use sinew_core::{Bone, Error, Result, Role, Side};

use crate::{
    Draft,
    chains::{Chain, FINGERS, chains, is_digit},
};

/// How much more a joint is worth when an edit names it.
const EDITED: f32 = 100.0;

/// Fingers are merged once they are down to this many joints.
const SHORT_FINGER: usize = 2;

/// Joints that go together, and what losing them costs.
#[derive(Default)]
struct Cut {
    joints: Vec<usize>,
    loss: f32,
}

/// What a bone is worth for each unit of its length.
fn worth(bone: Bone) -> f32 {
    use Bone::*;
    match bone {
        Hair | Cape | Skirt => 0.2,
        Ear | Antenna | ShoulderPlate => 0.5,
        Fin | Limb | WingFinger | Jaw | Eye => 1.0,
        Thumb | Middle | Ring | Little => 1.5,
        Wing | Toes => 2.0,
        Spine | Shoulder | Index | Tail => 3.0,
        _ => 5.0,
    }
}

/// Unity's fifteen required bones, and whatever stands for them on a creature.
fn is_required(role: Role) -> bool {
    use Bone::*;
    role.link == 0
        && matches!(role.bone, Hips | Spine | Head | UpperArm | LowerArm | Hand | UpperLeg | LowerLeg | Foot | Leg)
}

/// Cuts a skeleton that has no root yet, so that with one it has at most `most` joints.
pub(crate) fn keep_budget(draft: &mut Draft, most: usize, edited: &[Role]) -> Result<()> {
    let required = 1 + draft.skeleton.joints.iter().filter(|joint| joint.role.is_none_or(is_required)).count();
    if most < required {
        return Err(Error::InvalidArgument(format!(
            "a budget of {most} bones is too small: this body needs {required}, counting the root"
        )));
    }
    while draft.skeleton.joints.len() >= most {
        // Joints cut beyond the budget are no gain.
        let excess = draft.skeleton.joints.len() + 1 - most;
        let each = |cut: &Cut| cut.loss / cut.joints.len().min(excess) as f32;
        let Some(cut) = cuts(draft, edited).into_values().min_by(|a, b| each(a).total_cmp(&each(b))) else { break };
        let merges =
            cut.joints.iter().any(|&joint| draft.skeleton.joints[joint].role.is_some_and(|role| role.link == 0));
        for &index in cut.joints.iter().rev() {
            let joint = draft.skeleton.joints[index].clone();
            match (joint.role, joint.parent) {
                (Some(role), _) if merges && FINGERS[1..].contains(&role.bone) => draft.merged_fingers.push(joint),
                // The bone before grows to cover this one.
                (_, Some(parent)) if draft.ends_at(parent, joint.position) => {
                    draft.skeleton.joints[parent].tail = joint.tail;
                }
                _ => {}
            }
        }
        draft.remove(&cut.joints);
    }
    draft.merged_fingers.sort_by_key(|joint| joint.role);
    Ok(())
}

/// Whether a finger is ready to go into its neighbour: it has lost its tip, and is the outermost left.
fn merges(all: &[Chain], finger: &Chain) -> bool {
    let Some(place) = FINGERS.iter().position(|&bone| bone == finger.role.bone) else { return false };
    let has = |&bone: &Bone| all.iter().any(|other| other.role == Role { bone, ..finger.role });
    finger.joints.len() <= SHORT_FINGER && FINGERS[..place].iter().any(has) && !FINGERS[place + 1..].iter().any(has)
}

/// Every possible cut, under a key that its mirror image shares.
fn cuts(draft: &Draft, edited: &[Role]) -> BTreeMap<Role, Cut> {
    let mut cuts: BTreeMap<Role, Cut> = BTreeMap::new();
    let all = chains(&draft.skeleton);
    for chain in &all {
        let line = chain.line(&draft.skeleton);
        let lengths: Vec<f32> = line.windows(2).map(|pair| pair[0].distance(pair[1])).collect();
        let is_edited = edited.iter().any(|role| role.link(0) == chain.role);
        let worth = worth(chain.role.bone) * if is_edited { EDITED } else { 1.0 };
        for (link, (&joint, &length)) in chain.joints.iter().zip(&lengths).enumerate() {
            let Some(key) = key(draft, &all, chain, link) else { continue };
            let loss = match link.checked_sub(1).map(|before| lengths[before]) {
                _ if merges(&all, chain) => 0.3 * length,
                // Least where two short bones meet, so that what is left of a chain is evenly spread.
                Some(before) => before * length / (before + length).max(f32::MIN_POSITIVE),
                None => length,
            };
            let cut = cuts.entry(key).or_default();
            cut.joints.push(joint);
            cut.loss += worth * loss;
        }
    }
    cuts
}

/// The cut that a link belongs to, if it may go yet.
fn key(draft: &Draft, all: &[Chain], chain: &Chain, link: usize) -> Option<Role> {
    let role = Role { side: chain.role.side.min(Side::Left), link: link as u8, ..chain.role };
    let alike = || all.iter().filter(|other| other.role.bone == role.bone);
    let has_neighbour = || {
        all.iter().any(|other| FINGERS[1..].contains(&other.role.bone) && other.role.side == chain.role.side)
            && all.iter().any(|other| other.role == Role { bone: Bone::Index, ..chain.role })
    };
    match role.bone {
        _ if is_required(role) || draft.skeleton.joints[chain.joints[link]].parent.is_none() => None,
        _ if merges(all, chain) => Some(role.link(0)),
        // Fingers shorten from the tip, and below two joints only once one stands for them all.
        bone if FINGERS.contains(&bone) && link < SHORT_FINGER && has_neighbour() => None,
        bone if is_digit(bone) => (link + 1 == chain.joints.len()).then_some(role),
        // Half a skirt is worse than none, so its chains shorten together and go together.
        Bone::Skirt | Bone::Cape if link > 0 => Some(Role::centre(role.bone).link(role.link)),
        Bone::Skirt | Bone::Cape => alike().all(|other| other.joints.len() == 1).then_some(Role::centre(role.bone)),
        _ if link > 0 => Some(role),
        _ => alike().all(|other| other.role.chain != role.chain || other.joints.len() == 1).then_some(role),
    }
}
