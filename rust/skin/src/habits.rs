//! How far each kind of bone reaches, and how crisply it holds its skin.

use sinew_core::{Bone, Role, Side, Skeleton};

const HEAD_COST: f32 = 0.8;
const HEAD_HEAT: f32 = 2.0;
const NECK_COST: f32 = 1.0;
const NECK_HEAT: f32 = 1.0;
const SPINE_COST: f32 = 1.0;
const SPINE_HEAT: f32 = 1.0;
const HIPS_COST: f32 = 1.0;
const HIPS_HEAT: f32 = 1.0;
const SHOULDER_COST: f32 = 1.0;
const SHOULDER_HEAT: f32 = 1.0;
const ARM_COST: f32 = 1.0;
const ARM_HEAT: f32 = 1.0;
const FOREARM_COST: f32 = 1.0;
const FOREARM_HEAT: f32 = 1.0;
const HAND_COST: f32 = 1.0;
const HAND_HEAT: f32 = 1.0;
const FINGER_COST: f32 = 1.0;
const FINGER_HEAT: f32 = 1.0;
const THIGH_COST: f32 = 1.0;
const THIGH_HEAT: f32 = 1.0;
const SHIN_COST: f32 = 1.0;
const SHIN_HEAT: f32 = 1.0;
const FOOT_COST: f32 = 1.0;
const FOOT_HEAT: f32 = 1.0;
const TOES_COST: f32 = 1.0;
const TOES_HEAT: f32 = 1.0;
const JAW_COST: f32 = 1.0;
const JAW_HEAT: f32 = 1.0;

const FACE_COST: f32 = 3.0;
const FACE_HEAT: f32 = 0.5;
const FIGURE_HEAT: f32 = 1.3;
const BEAST_HEAD_COST: f32 = 1.0;
const BEAST_HEAD_HEAT: f32 = 1.0;
const FACE_JOINTS: usize = 6;

#[derive(Clone, Copy, Debug)]
pub struct Habit {
    pub cost: f32,
    pub heat: f32,
    pub is_face: bool,
}

pub fn is_figure(skeleton: &Skeleton) -> bool {
    let has = |bone: Bone| Side::BOTH.iter().all(|&side| skeleton.find(Role::new(bone, side)).is_some());
    let upright = || {
        let at = |role: Role| Some(skeleton.joints[skeleton.find(role)?].position);
        let knee = at(Role::new(Bone::LowerLeg, Side::Left)).or(at(Role::new(Bone::UpperLeg, Side::Left)))?;
        let (hips, shoulder) = (at(Role::new(Bone::UpperLeg, Side::Left))?, at(Role::new(Bone::UpperArm, Side::Left))?);
        Some((shoulder - hips).normalize_or_zero().dot((knee - hips).normalize_or(hips - shoulder)) < -0.6)
    };
    has(Bone::UpperArm) && has(Bone::UpperLeg) && upright().unwrap_or(false)
}

pub fn habits(skeleton: &Skeleton) -> Vec<Habit> {
    use Bone::*;
    let figure = is_figure(skeleton);
    let head = skeleton.find(Role::centre(Head));
    let on_head = |joint: usize| {
        let own = &skeleton.joints[joint];
        own.tail.is_none() && own.role.is_none_or(|role| role.bone == Eye) && skeleton.lineage(joint).skip(1).take(3).any(|above| Some(above) == head)
    };
    let has_face_rig = head.is_some_and(|head| skeleton.children(head).filter(|&joint| on_head(joint)).count() >= FACE_JOINTS);
    let habit = |joint: usize| {
        let bone = skeleton.joints[joint].role.map(|role| role.bone);
        let is_face = bone == Some(Eye) || has_face_rig && on_head(joint);
        let (cost, heat) = match bone {
            _ if is_face => (FACE_COST, FACE_HEAT),
            Some(Head) if !figure => (BEAST_HEAD_COST, BEAST_HEAD_HEAT),
            _ if !figure => (1.0, 1.0),
            Some(Head) => (HEAD_COST, HEAD_HEAT),
            Some(Neck) => (NECK_COST, NECK_HEAT),
            Some(Spine) => (SPINE_COST, SPINE_HEAT),
            Some(Hips) => (HIPS_COST, HIPS_HEAT),
            Some(Shoulder) => (SHOULDER_COST, SHOULDER_HEAT),
            Some(UpperArm) => (ARM_COST, ARM_HEAT),
            Some(LowerArm) => (FOREARM_COST, FOREARM_HEAT),
            Some(Hand) => (HAND_COST, HAND_HEAT),
            Some(Thumb | Index | Middle | Ring | Little) => (FINGER_COST, FINGER_HEAT),
            Some(UpperLeg) => (THIGH_COST, THIGH_HEAT),
            Some(LowerLeg) => (SHIN_COST, SHIN_HEAT),
            Some(Foot) => (FOOT_COST, FOOT_HEAT),
            Some(Toes) => (TOES_COST, TOES_HEAT),
            Some(Jaw) => (JAW_COST, JAW_HEAT),
            _ => (1.0, 1.0),
        };
        Habit { cost, heat: heat * if figure { FIGURE_HEAT } else { 1.0 }, is_face }
    };
    (0..skeleton.joints.len()).map(habit).collect()
}
