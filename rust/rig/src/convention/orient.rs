//! Each convention's bone axes, as an exchange of the anatomical ones.

use glam::{Mat3, Quat, Vec3};
use sinew_core::{Bone, Frame, JointKind, Side, Skeleton};

use super::Convention::{self, *};
use crate::{
    axes::{anatomical_axes, basis},
    chains::is_digit,
};

const HINGE: Vec3 = Vec3::X;
const ALONG: Vec3 = Vec3::Y;
const FLEX: Vec3 = Vec3::Z;

/// Joints that a convention treats alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Arm,
    Hand,
    Leg,
    Foot,
    Toes,
    Other,
}

impl Class {
    fn of(bone: Bone) -> Self {
        match bone {
            Bone::Shoulder | Bone::UpperArm | Bone::LowerArm => Self::Arm,
            Bone::UpperLeg | Bone::LowerLeg | Bone::Leg => Self::Leg,
            Bone::Foot => Self::Foot,
            Bone::Toes => Self::Toes,
            _ if bone == Bone::Hand || is_digit(bone) => Self::Hand,
            _ => Self::Other,
        }
    }
}

impl Convention {
    /// Sets every joint's rotation. `upright` is for a humanoid, whose hips and head are level at rest.
    pub(crate) fn orient(self, skeleton: &mut Skeleton, frame: Frame, upright: bool) {
        let anatomical = anatomical_axes(skeleton, frame);
        for (index, axes) in anatomical.into_iter().enumerate() {
            let joint = &skeleton.joints[index];
            // A joint that only fills out a layout is turned like the bone that it is part of.
            let role = skeleton.lineage(index).find_map(|above| skeleton.joints[above].role);
            let (bone, side) = role.map_or((Bone::Limb, Side::Centre), |role| (role.bone, role.side));
            let class = Class::of(bone);
            let level = |along: Vec3| basis(along.normalize_or(axes.y_axis), axes.x_axis);
            let axes = match (self, bone) {
                (_, Bone::Hips | Bone::Head) if upright && joint.role.is_some() => frame.to_world(),
                (Unreal, Bone::Foot) => level(-frame.up),
                (Unreal, Bone::Toes) => level(axes.y_axis.reject_from_normalized(frame.up)),
                _ => axes,
            };
            let rotation = match (joint.kind, joint.parent, self.exchange(class, side)) {
                (JointKind::Twist, Some(parent), _) => skeleton.joints[parent].rotation,
                (_, None, _) if self == Unreal => Quat::IDENTITY,
                (_, None, _) | (_, _, None) => frame.rotation(),
                // Eyes look along Z in engines that look along Z, so that a look-at constraint needs no offset.
                _ if bone == Bone::Eye && self != Unreal => frame.rotation(),
                (_, _, Some([x, y])) => Quat::from_mat3(&(axes * Mat3::from_cols(x, y, x.cross(y)))).normalize(),
            };
            skeleton.joints[index].rotation = rotation;
        }
    }

    /// The local X and Y, or `None` for axes that are the character's own.
    fn exchange(self, class: Class, side: Side) -> Option<[Vec3; 2]> {
        let flip = if side == Side::Right { -1.0 } else { 1.0 };
        Some(match (self, class) {
            (Mixamo, Class::Arm) => [-FLEX * flip, ALONG],
            (Cc4 | Tripo, Class::Hand) => [FLEX * flip, ALONG],
            (Mixamo | Cc4 | Tripo, Class::Leg | Class::Foot | Class::Toes) => [-HINGE, ALONG],
            (Mixamo | Unity | Cc4 | Tripo, _) => [HINGE, ALONG],
            // Unreal's importer exchanges glTF's Y and Z, so this Y is the Mannequin's Z.
            (Unreal, Class::Hand) => [ALONG * flip, HINGE],
            (Unreal, Class::Leg | Class::Foot) => [-ALONG * flip, -HINGE],
            (Unreal, _) => [ALONG * flip, -HINGE],
            // These are the world's axes once the limbs are in a T-pose.
            (Vrm, Class::Arm) => [ALONG * flip, -HINGE * flip],
            (Vrm, Class::Hand) => [ALONG * flip, -FLEX],
            (Vrm, Class::Leg) => [HINGE, -ALONG],
            (Vrm, _) => return None,
        })
    }
}
