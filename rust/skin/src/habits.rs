//! How far each kind of bone reaches, and how crisply it holds its skin.

use sinew_core::{Bone, Joint, Role, Side, Skeleton};

/// A figure on two legs bends at a few sharp hinges, where a beast's body flexes all along.
const FIGURE_HEAT: f32 = 1.15;
/// A skull is one solid piece.
const SKULL_HEAT: f32 = 4.0;
const SKULL_COST: f32 = 0.97;
/// A figure's pelvis and toes hold their shape.
const STIFF_HEAT: f32 = 2.0;
/// A clavicle runs close under the skin, but the chest should keep the ribs.
const CLAVICLE_HEAT: f32 = 0.7;
/// A figure's jaw pivots in the middle of the head, but moves only the chin.
const JAW_COST: f32 = 1.5;
/// The small joints of a face rig move only the skin next to them.
const FACE_COST: f32 = 2.0;
const FACE_HEAT: f32 = 0.5;
/// A head with this many children that have no other role has a face rig.
const FACE_JOINTS: usize = 6;
/// A figure's trunk and legs point apart by more than this cosine, where a beast's are near a right angle.
const UPRIGHT: f32 = -0.6;

/// One joint's departures from plain bone heat.
#[derive(Clone, Copy, Debug)]
pub struct Habit {
    /// Multiplies distances to it.
    pub cost: f32,
    /// Multiplies its hold.
    pub heat: f32,
    /// Whether it is a point in the face and not a bone.
    pub is_face: bool,
    pub is_trunk: bool,
    pub is_arm: bool,
}

/// One habit for each joint. Without roles, all are plain.
pub fn habits(skeleton: &Skeleton) -> Vec<Habit> {
    let figure = is_figure(skeleton).unwrap_or(false);
    let head = skeleton.find(Role::centre(Bone::Head));
    let on_head = |joint: usize| {
        let Joint { tail, role, .. } = skeleton.joints[joint];
        tail.is_none() && role.is_none() && skeleton.lineage(joint).skip(1).take(3).any(|above| Some(above) == head)
    };
    let has_face_rig =
        head.is_some_and(|head| skeleton.children(head).filter(|&joint| on_head(joint)).count() >= FACE_JOINTS);
    let habit = |(index, joint): (usize, &Joint)| {
        let bone = joint.role.map(|role| role.bone);
        let is_face = bone == Some(Bone::Eye) || has_face_rig && on_head(index);
        let (cost, heat) = match bone {
            _ if is_face => (FACE_COST, FACE_HEAT),
            // A foreign beast's head is left plain, since its extent is a guess.
            Some(Bone::Head) if figure || joint.tail.is_some() => (SKULL_COST, SKULL_HEAT),
            Some(Bone::Hips | Bone::Toes) if figure => (1.0, STIFF_HEAT),
            Some(Bone::Shoulder) if figure => (1.0, CLAVICLE_HEAT),
            Some(Bone::Jaw) if figure => (JAW_COST, 1.0),
            _ => (1.0, 1.0),
        };
        let is_trunk = figure && matches!(bone, Some(Bone::Hips | Bone::Spine));
        let is_arm = matches!(bone, Some(Bone::UpperArm | Bone::LowerArm));
        Habit { cost, heat: if figure { heat * FIGURE_HEAT } else { heat }, is_face, is_trunk, is_arm }
    };
    skeleton.joints.iter().enumerate().map(habit).collect()
}

fn is_figure(skeleton: &Skeleton) -> Option<bool> {
    let middle = |bone: Bone| {
        let [left, right] = Side::BOTH.map(|side| skeleton.find(Role::new(bone, side)));
        Some(skeleton.joints[left?].position.midpoint(skeleton.joints[right?].position))
    };
    let (shoulders, hips) = (middle(Bone::UpperArm)?, middle(Bone::UpperLeg)?);
    let down = middle(Bone::Foot).or(middle(Bone::LowerLeg)).map(|below| (below - hips).normalize_or_zero());
    Some(down.is_none_or(|down| down.dot((shoulders - hips).normalize_or_zero()) < UPRIGHT))
}
