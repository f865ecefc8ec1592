//! Anatomical axes: Y runs along each bone, and a positive turn about X flexes it, towards Z.
//! Every convention's axes are these, exchanged.

use glam::{Mat3, Quat, Vec3};
use sinew_core::{Bone, Frame, Role, Side, Skeleton};

use crate::chains::{FINGERS, is_cloth, is_digit};

/// Between these sines of its bend, a limb's own plane takes over from the usual one.
const STRAIGHT: f32 = 0.15;
const BENT: f32 = 0.45;

/// The anatomical axes of every joint.
pub(crate) fn anatomical_axes(skeleton: &Skeleton, frame: Frame) -> Vec<Mat3> {
    let mut body = Body { skeleton, frame, along: Vec::new() };
    for joint in &skeleton.joints {
        let inherited = joint.parent.map_or(frame.up, |parent| body.along[parent]);
        body.along.push(joint.tail.and_then(|tail| (tail - joint.position).try_normalize()).unwrap_or(inherited));
    }
    let mut axes: Vec<Mat3> = Vec::with_capacity(skeleton.joints.len());
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let along = body.along[index];
        let above = joint.parent.map_or(frame.to_world(), |parent| axes[parent]);
        // Carried from the parent without rolling, which is defined even where a chain turns a right angle.
        let carried = Quat::from_rotation_arc(above.y_axis, along) * above.x_axis;
        let hinge = joint.role.and_then(|role| body.hinge(index, role, above));
        axes.push(basis(along, hinge.filter(|hinge| hinge.cross(along).length() > 0.1).unwrap_or(carried)));
    }
    axes
}

/// Axes with Y along a unit direction and X as near to a hinge as it can be.
pub(crate) fn basis(along: Vec3, hinge: Vec3) -> Mat3 {
    let x = hinge.reject_from_normalized(along).try_normalize().unwrap_or_else(|| along.any_orthonormal_vector());
    Mat3::from_cols(x, along, x.cross(along))
}

struct Body<'a> {
    skeleton: &'a Skeleton,
    frame: Frame,
    along: Vec<Vec3>,
}

impl Body<'_> {
    /// The axis that a joint flexes about, or `None` to follow its parent.
    fn hinge(&self, joint: usize, role: Role, above: Mat3) -> Option<Vec3> {
        let (along, left) = (self.along[joint], self.frame.left());
        let sibling = |bone: Bone| self.skeleton.find(Role { bone, link: 0, ..role });
        match role.bone {
            Bone::Shoulder => Some(self.relaxed_elbow(role.side, along)),
            Bone::UpperArm => {
                Some(self.limb_plane(self.relaxed_elbow(role.side, along), joint, sibling(Bone::LowerArm)))
            }
            Bone::UpperLeg => Some(self.limb_plane(left, joint, sibling(Bone::LowerLeg))),
            Bone::LowerArm | Bone::LowerLeg | Bone::Toes => Some(above.x_axis),
            Bone::Foot => {
                let level = self.frame.up.cross(along);
                Some(if level.dot(above.x_axis) > 0.3 { level.normalize() } else { above.x_axis })
            }
            Bone::Hand => along.cross(self.palm(joint, role, above)).try_normalize(),
            // The thumb closes across the palm. The hand's X points away from it on the left, and at it on the right.
            Bone::Thumb if role.link == 0 => {
                along.cross(above.x_axis * role.side.sign() + 0.5 * above.z_axis).try_normalize()
            }
            Bone::Thumb => None,
            bone if is_digit(bone) => Some(above.x_axis),
            Bone::Leg if role.link > 0 => Some(above.x_axis),
            bone if is_cloth(bone) && role.link == 0 => {
                let parent = self.skeleton.joints[joint].parent?;
                let outwards = self.skeleton.joints[joint].position - self.skeleton.joints[parent].position;
                along.cross(outwards.reject_from_normalized(self.frame.up)).try_normalize()
            }
            _ if role.link > 0 && (role.side != Side::Centre || is_cloth(role.bone)) => None,
            Bone::WingFinger => None,
            _ if role.side == Side::Centre || role.bone == Bone::Eye => Some(left),
            _ => Some(self.branch_hinge(joint, role)),
        }
    }

    /// The elbow's hinge for an arm that swung here from a T-pose, in which it bends forwards.
    fn relaxed_elbow(&self, side: Side, along: Vec3) -> Vec3 {
        let out = self.frame.left() * if side == Side::Right { -1.0 } else { 1.0 };
        Quat::from_rotation_arc(out, along) * out.cross(self.frame.forward)
    }

    /// The normal of the plane that a limb is bent in. A nearly straight limb says nothing, and gets the usual one.
    fn limb_plane(&self, usual: Vec3, upper: usize, lower: Option<usize>) -> Vec3 {
        let bend = lower.map_or(Vec3::ZERO, |lower| self.along[upper].cross(self.along[lower]));
        let trust = ((bend.length() - STRAIGHT) / (BENT - STRAIGHT)).clamp(0.0, 1.0);
        let normal = bend.normalize_or_zero();
        // A bow-legged or drooping limb is bent, but not about its hinge.
        let agreement = normal.dot(usual);
        usual.lerp(normal * agreement.signum(), trust * (2.0 * agreement.abs()).min(1.0))
    }

    /// The way that a palm faces: from the row of knuckles, else the thumb, else as in a T-pose.
    fn palm(&self, hand: usize, role: Role, forearm: Mat3) -> Vec3 {
        let digit = |bone: Bone| self.skeleton.find(Role { bone, link: 0, ..role }).map(|at| &self.skeleton.joints[at]);
        let facing = |thumbwards: Vec3| (self.along[hand].cross(thumbwards) * role.side.sign()).try_normalize();
        let usual = forearm.x_axis * role.side.sign();
        let knuckles: Vec<Vec3> = FINGERS.into_iter().filter_map(digit).map(|finger| finger.position).collect();
        if let [first, .., last] = knuckles[..] {
            return facing(first - last).unwrap_or(usual);
        }
        let wrist = self.skeleton.joints[hand].position;
        match digit(Bone::Thumb).and_then(|thumb| facing(thumb.tail.unwrap_or(thumb.position) - wrist)) {
            // Thumbs droop towards the palm, so one only counts when the hand is plainly turned.
            Some(palm) if palm.dot(usual) < 0.6 => palm,
            _ => usual,
        }
    }

    /// A branch that spreads sideways flexes downwards. One that hangs or stands swings fore and aft.
    fn branch_hinge(&self, first: usize, role: Role) -> Vec3 {
        let joints = &self.skeleton.joints;
        let mut links = joints.iter().filter(|joint| joint.role.is_some_and(|other| other.link(0) == role));
        let tip = links.next_back().map_or(joints[first].position, |last| last.tail.unwrap_or(last.position));
        let reach = (tip - joints[first].position).normalize_or_zero();
        if reach.dot(self.frame.left()).abs() > 0.45 {
            self.frame.up.cross(reach).normalize_or_zero()
        } else {
            self.frame.left()
        }
    }
}
