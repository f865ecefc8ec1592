//! Twist bones, which spread a limb's roll along it.

use sinew_core::{Bone, Role};

const TWISTS: [(Bone, Bone); 4] = [
    (Bone::UpperArm, Bone::UpperArmTwist),
    (Bone::LowerArm, Bone::LowerArmTwist),
    (Bone::UpperLeg, Bone::UpperLegTwist),
    (Bone::LowerLeg, Bone::LowerLegTwist),
];

pub(crate) fn is_twist(bone: Bone) -> bool {
    TWISTS.iter().any(|&(_, twist)| twist == bone)
}

/// The role of the first twist joint on a limb bone.
pub(crate) fn twist_of(limb: Role) -> Option<Role> {
    let &(_, twist) = TWISTS.iter().find(|&&(bone, _)| bone == limb.bone && limb.link == 0)?;
    Some(Role::new(twist, limb.side).chain(limb.chain))
}
