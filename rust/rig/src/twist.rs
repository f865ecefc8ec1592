//! Twist bones, which spread a limb's roll along it.

use sinew_core::{Bone, Joint, JointKind, Role};

use crate::{Convention, Draft};

/// Limb bones and their twists, the most needed first.
const TWISTS: [(Bone, Bone); 4] = [
    (Bone::LowerArm, Bone::LowerArmTwist),
    (Bone::UpperArm, Bone::UpperArmTwist),
    (Bone::UpperLeg, Bone::UpperLegTwist),
    (Bone::LowerLeg, Bone::LowerLegTwist),
];

/// The limb bone that a twist bone lies along.
pub(crate) fn limb_of(twist: Bone) -> Option<Bone> {
    TWISTS.iter().find(|&&(_, listed)| listed == twist).map(|&(limb, _)| limb)
}

pub(crate) fn is_twist(bone: Bone) -> bool {
    limb_of(bone).is_some()
}

/// The role of the first twist joint on a limb bone.
pub(crate) fn twist_of(limb: Role) -> Option<Role> {
    let &(_, twist) = TWISTS.iter().find(|&&(bone, _)| bone == limb.bone && limb.link == 0)?;
    Some(Role::new(twist, limb.side).chain(limb.chain))
}

/// Adds twist joints to arms and legs, both sides at once, while the skeleton stays within `most` joints.
pub(crate) fn add_twists(draft: &mut Draft, convention: Convention, most: usize) {
    let chained = matches!(convention, Convention::Cc4 | Convention::Tripo);
    let mut left_out = false;
    for (bone, _) in TWISTS {
        // Where each twist bone starts and ends. An upper bone's holds the shoulder or hip still, and a lower bone's
        // follows the hand or foot.
        let spans: &[[f32; 2]] = match (convention, bone) {
            (Convention::Unreal, _) => &[[1.0 / 3.0, 2.0 / 3.0], [2.0 / 3.0, 1.0]],
            _ if chained => &[[0.0, 0.5], [0.5, 1.0]],
            (_, Bone::UpperArm | Bone::UpperLeg) => &[[0.0, 1.0 / 3.0]],
            _ => &[[0.5, 1.0]],
        };
        let limb = |(index, joint): (usize, &Joint)| {
            let role = joint.role.filter(|role| role.bone == bone).and_then(twist_of)?;
            Some((index, role, joint.position, joint.tail?))
        };
        let limbs: Vec<_> = draft.skeleton.joints.iter().enumerate().filter_map(limb).collect();
        if draft.skeleton.joints.len() + limbs.len() * spans.len() > most {
            left_out = true;
            continue;
        }
        for (mut parent, role, start, end) in limbs {
            for (link, &[from, to]) in (0..).zip(spans) {
                let joint = Joint::with_role(role.link(link), Some(parent), start.lerp(end, from), start.lerp(end, to));
                let added = draft.skeleton.push(Joint { kind: JointKind::Twist, ..joint });
                parent = if chained { added } else { parent };
            }
        }
    }
    if left_out {
        draft.warnings.push("the bone budget leaves no room for some twist bones".into());
    }
}
