//! A skeleton as Unity's Humanoid takes it: which joint is which bone, and the T-pose that clips are relative to.

use glam::{Mat3, Quat, Vec3};
use sinew_core::{Bone, Error, Frame, Result, Role, Side, Skeleton};

use crate::{
    axes::{anatomical_axes, basis},
    chains::{following, is_digit},
};

/// A bowed back and sloping shoulders are the character's build, so they stay up to these angles, in degrees.
/// Unity accepts 30 and 20.
const SPINE_LEAN: f32 = 25.0;
const SHOULDER_SLOPE: f32 = 15.0;

/// A skeleton's humanoid bones, and its T-pose.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Humanoid {
    /// For each joint, its name in Unity's `HumanBodyBones`, if it is one of those.
    pub bones: Vec<Option<String>>,
    /// The same joints with straight legs, level arms, flat hands that face the floor, and the feet still on it.
    pub t_pose: Skeleton,
}

impl Humanoid {
    /// Fails, naming the bone, unless the joints' roles include the 15 that every humanoid has.
    pub fn new(skeleton: &Skeleton, frame: Frame) -> Result<Self> {
        skeleton.validate()?;
        let tailed = with_tails(skeleton);
        let figure = Figure::new(&tailed)?;
        let bones = figure.roles.iter().map(|role| role.and_then(unity_name)).collect();
        let mut t_pose = figure.t_pose(frame);
        t_pose.joints.iter_mut().zip(&skeleton.joints).for_each(|(own, given)| own.tail = given.tail.and(own.tail));
        Ok(Self { bones, t_pose })
    }
}

/// Other programs store no tails, and a T-pose needs each bone's direction. A last bone carries on from its parent.
fn with_tails(skeleton: &Skeleton) -> Skeleton {
    let (joints, mut tailed) = (&skeleton.joints, skeleton.clone());
    for (index, joint) in tailed.joints.iter_mut().enumerate().filter(|(_, joint)| joint.tail.is_none()) {
        let by_role = joint.role.and_then(|role| {
            let after = following(role.bone).iter().map(|&bone| Role { bone, link: 0, ..role });
            [role.link(role.link.saturating_add(1))].into_iter().chain(after).find_map(|next| skeleton.find(next))
        });
        let next = by_role.filter(|&next| next != index).map(|next| joints[next].position);
        joint.tail = next.or(joint.parent.map(|parent| 2.0 * joint.position - joints[parent].position));
    }
    tailed
}

fn unity_name(role: Role) -> Option<String> {
    let link = usize::from(role.link);
    let finger = |word: &str| Some(format!("{word}{}", ["Proximal", "Intermediate", "Distal"].get(link)?));
    let single = |word: &str| (link == 0).then(|| word.to_owned());
    let stem = match (role.bone, role.side == Side::Centre) {
        (Bone::Hips, true) => single("Hips"),
        (Bone::Spine, true) => ["Spine", "Chest", "UpperChest"].get(link).map(|&word| word.to_owned()),
        (Bone::Neck, true) => single("Neck"),
        (Bone::Head, true) => single("Head"),
        (Bone::Jaw, true) => single("Jaw"),
        (Bone::Eye, false) => single("Eye"),
        (Bone::Shoulder, false) => single("Shoulder"),
        (Bone::UpperArm, false) => single("UpperArm"),
        (Bone::LowerArm, false) => single("LowerArm"),
        (Bone::Hand, false) => single("Hand"),
        (Bone::Thumb, false) => finger("Thumb"),
        (Bone::Index, false) => finger("Index"),
        (Bone::Middle, false) => finger("Middle"),
        (Bone::Ring, false) => finger("Ring"),
        (Bone::Little, false) => finger("Little"),
        (Bone::UpperLeg, false) => single("UpperLeg"),
        (Bone::LowerLeg, false) => single("LowerLeg"),
        (Bone::Foot, false) => single("Foot"),
        (Bone::Toes, false) => single("Toes"),
        _ => None,
    }?;
    (role.chain == 0).then(|| format!("{}{stem}", ["", "Left", "Right"][role.side as usize]))
}

struct Figure<'a> {
    skeleton: &'a Skeleton,
    /// The role of each joint that is a humanoid's bone.
    roles: Vec<Option<Role>>,
}

impl<'a> Figure<'a> {
    fn new(skeleton: &'a Skeleton) -> Result<Self> {
        let named = |(index, joint): (usize, &sinew_core::Joint)| {
            joint.role.filter(|&role| unity_name(role).is_some() && skeleton.find(role) == Some(index))
        };
        let mut figure = Self { skeleton, roles: skeleton.joints.iter().enumerate().map(named).collect() };
        let [hips, spine, head] = [Bone::Hips, Bone::Spine, Bone::Head].map(Role::centre);
        let mut lines = vec![vec![hips, spine, head]];
        for side in Side::BOTH {
            let limb = |top: Role, bones: [Bone; 3]| [&[top], &bones.map(|bone| Role::new(bone, side))[..]].concat();
            lines.push(limb(spine, [Bone::UpperArm, Bone::LowerArm, Bone::Hand]));
            lines.push(limb(hips, [Bone::UpperLeg, Bone::LowerLeg, Bone::Foot]));
        }
        let fault = |what: String| Error::InvalidArgument(format!("the skeleton is not a humanoid's: {what}"));
        for pair in lines.iter().flat_map(|line| line.windows(2)) {
            let find = |role: Role| figure.find(role).ok_or_else(|| fault(format!("no joint is its {role}")));
            if !figure.carries(find(pair[0])?, find(pair[1])?) {
                return Err(fault(format!("its {} does not hang from its {}", pair[1], pair[0])));
            }
        }
        // Unity hangs the head and both arms from the highest bone of the chest.
        let carried = [head, Role::new(Bone::UpperArm, Side::Left), Role::new(Bone::UpperArm, Side::Right)];
        for chest in [1, 2].map(|link| figure.find(spine.link(link))).into_iter().flatten() {
            if !carried.iter().all(|&role| figure.find(role).is_some_and(|joint| figure.carries(chest, joint))) {
                figure.roles[chest] = None;
            }
        }
        Ok(figure)
    }

    fn find(&self, role: Role) -> Option<usize> {
        self.roles.iter().position(|&own| own == Some(role))
    }

    fn carries(&self, above: usize, below: usize) -> bool {
        self.skeleton.lineage(below).any(|joint| joint == above)
    }

    /// The direction from a bone to the next, which is what an engine measures.
    fn along(&self, joint: usize, role: Role) -> Option<Vec3> {
        let sibling = |bone: Bone| Role { bone, link: 0, ..role };
        let next = match role.bone {
            Bone::Spine => vec![role.link(role.link + 1), sibling(Bone::Neck), sibling(Bone::Head)],
            Bone::Neck => vec![sibling(Bone::Head)],
            Bone::Shoulder => vec![sibling(Bone::UpperArm)],
            Bone::UpperArm => vec![sibling(Bone::LowerArm)],
            Bone::LowerArm => vec![sibling(Bone::Hand)],
            Bone::Hand => vec![sibling(Bone::Middle), sibling(Bone::Index)],
            Bone::UpperLeg => vec![sibling(Bone::LowerLeg)],
            Bone::LowerLeg => vec![sibling(Bone::Foot)],
            Bone::Foot => vec![sibling(Bone::Toes)],
            _ => vec![role.link(role.link + 1)],
        };
        let joints = &self.skeleton.joints;
        let end = next.into_iter().find_map(|role| self.find(role)).map(|next| joints[next].position);
        (end.or(joints[joint].tail)? - joints[joint].position).try_normalize()
    }

    /// A bone's whole turn from rest, or `None` if it just follows its parent, whose turn is `above`.
    fn turn(&self, joint: usize, rest: Mat3, above: Quat, frame: Frame) -> Option<Quat> {
        let role = self.roles[joint]?;
        let along = self.along(joint, role).unwrap_or(rest.y_axis);
        let (up, forward, out) = (frame.up, frame.forward, frame.left() * role.side.sign());
        let aimed = |target: Vec3, hinge: Vec3| {
            Quat::from_mat3(&(basis(target, hinge) * basis(along, rest.x_axis).transpose())).normalize()
        };
        let within = |target: Vec3, degrees: f32| {
            let (axis, angle) = Quat::from_rotation_arc(above * along, target).to_axis_angle();
            Quat::from_axis_angle(axis, (angle - degrees.to_radians()).max(0.0)) * above
        };
        Some(match role.bone {
            Bone::Spine | Bone::Neck => within(up, SPINE_LEAN),
            // A stooping character was modelled looking ahead.
            Bone::Head => Quat::IDENTITY,
            Bone::Shoulder => within(out, SHOULDER_SLOPE),
            Bone::UpperArm | Bone::LowerArm => aimed(out, out.cross(forward)),
            Bone::Thumb => within((out + forward).normalize(), 0.0),
            Bone::Hand => aimed(out, up.cross(out)),
            bone if is_digit(bone) => within(out, 0.0),
            Bone::UpperLeg | Bone::LowerLeg => aimed(-up, frame.left()),
            // The sole stays flat, and the toes turn to the front.
            Bone::Foot => match along.reject_from_normalized(up) {
                level if level.length() > 0.3 => {
                    Quat::from_axis_angle(up, level.cross(forward).dot(up).atan2(level.dot(forward)))
                }
                _ => Quat::IDENTITY,
            },
            _ => return None,
        })
    }

    fn t_pose(&self, frame: Frame) -> Skeleton {
        let rest = &self.skeleton.joints;
        let (mut posed, mut turns) = (self.skeleton.clone(), Vec::<Quat>::new());
        for (index, axes) in anatomical_axes(self.skeleton, frame).into_iter().enumerate() {
            let joint = &rest[index];
            let above = joint.parent.map_or(Quat::IDENTITY, |parent| turns[parent]);
            let turn = self.turn(index, axes, above, frame).unwrap_or(above);
            let position = joint.parent.map_or(joint.position, |parent| {
                posed.joints[parent].position + above * (joint.position - rest[parent].position)
            });
            let moved = &mut posed.joints[index];
            (moved.position, moved.rotation) = (position, (turn * joint.rotation).normalize());
            moved.tail = joint.tail.map(|tail| position + turn * (tail - joint.position));
            turns.push(turn);
        }
        // Straight legs are longer, and an engine takes the hips' height for the character's size.
        let lowest = |skeleton: &Skeleton| {
            let feet = Side::BOTH.into_iter().filter_map(|side| self.find(Role::new(Bone::Foot, side)));
            feet.map(|foot| skeleton.joints[foot].position.dot(frame.up)).fold(f32::INFINITY, f32::min)
        };
        let (lift, hips) = (frame.up * (lowest(self.skeleton) - lowest(&posed)), self.find(Role::centre(Bone::Hips)));
        for (index, joint) in posed.joints.iter_mut().enumerate() {
            if hips.is_some_and(|hips| self.carries(hips, index)) {
                (joint.position, joint.tail) = (joint.position + lift, joint.tail.map(|tail| tail + lift));
            }
        }
        posed
    }
}
