//! Twist joints take a ramp of their limb's weight instead of competing with it.

use glam::Vec3;
use sinew_core::{Bone, Joint, JointKind, Role, Skeleton};

use crate::{
    bones::{SAME_PLACE, Segment},
    row::Row,
};

/// An unmarked leaf is a twist joint if it is within this share of the limb's length from its axis.
const OFF_AXIS: f32 = 0.04;
/// A twist joint this near the start of its limb, like any on an upper arm or a thigh, holds that end still.
/// The limb itself then takes the far end.
const AT_START: f32 = 0.2;
/// An unmarked leaf this far along belongs to the next joint, and is no twist.
const AT_END: f32 = 0.95;

/// A limb's bone, and the joints that share its weight, each with its place along the bone.
struct Ramp {
    bone: Segment,
    stops: Vec<(f32, usize)>,
}

/// The ramps of a skeleton.
pub struct Twists {
    ramps: Vec<Option<Ramp>>,
    members: Vec<bool>,
}

impl Twists {
    pub fn new(skeleton: &Skeleton, children: &[Vec<usize>], reserved: &[bool]) -> Self {
        let ramps: Vec<_> = (0..children.len()).map(|limb| Ramp::new(skeleton, children, reserved, limb)).collect();
        let mut members = vec![false; children.len()];
        for ramp in ramps.iter().flatten() {
            ramp.stops.iter().for_each(|&(_, joint)| members[joint] |= joint != ramp.bone.joint);
        }
        Self { ramps, members }
    }

    pub fn contains(&self, joint: usize) -> bool {
        self.members[joint]
    }

    /// Shares out each limb's weight at a point.
    pub fn spread(&self, row: &Row, point: Vec3) -> Row {
        let mut spread = Row::default();
        for (joint, weight) in row.iter() {
            match &self.ramps[joint] {
                Some(ramp) => ramp.shares(point).into_iter().for_each(|(stop, share)| spread.add(stop, weight * share)),
                None => spread.add(joint, weight),
            }
        }
        spread
    }
}

impl Ramp {
    fn new(skeleton: &Skeleton, children: &[Vec<usize>], reserved: &[bool], limb: usize) -> Option<Self> {
        let joints = &skeleton.joints;
        let is_marked = |joint: usize| joints[joint].kind == JointKind::Twist;
        if is_marked(limb) || !joints[limb].deforms || reserved[limb] {
            return None;
        }
        // Twist joints may hang from each other, and the next bone of the limb from them.
        let (mut marked, mut others, mut waiting) = (Vec::new(), Vec::new(), children[limb].clone());
        while let Some(joint) = waiting.pop() {
            if is_marked(joint) {
                marked.push(joint);
                waiting.extend(&children[joint]);
            } else {
                others.push(joint);
            }
        }
        let head = joints[limb].position;
        let distance = |joint: usize| joints[joint].position.distance(head);
        let farthest = others.iter().chain(&marked).copied().max_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
        let tail = joints[limb].tail.unwrap_or(joints[farthest].position);
        let bone = Segment { joint: limb, head, tail, cost: 1.0, guessed: false };

        let is_limb = others.iter().filter(|&&joint| !children[joint].is_empty()).eq([&farthest]);
        let is_unmarked = |&joint: &usize| {
            let Joint { position, tail, role, .. } = joints[joint];
            let on_axis = position.distance(bone.closest(position)) < OFF_AXIS * head.distance(bone.tail);
            is_limb && joint != farthest && tail.is_none() && role.is_none() && on_axis && bone.along(position) < AT_END
        };
        let stop = |joint: usize| {
            let Joint { position, tail, .. } = joints[joint];
            (bone.along(tail.map_or(position, |tail| position.midpoint(tail))).clamp(0.0, 1.0), joint)
        };
        let twists = marked.into_iter().chain(others.iter().copied().filter(is_unmarked));
        let mut stops: Vec<_> = twists.filter(|&joint| joints[joint].deforms && !reserved[joint]).map(stop).collect();
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let &(start, first) = stops.first()?;
        let counter_rolls = |role: Role| matches!(role.bone, Bone::UpperArmTwist | Bone::UpperLegTwist);
        if start < AT_START || joints[first].role.is_some_and(counter_rolls) {
            stops.push((1.0, limb));
        } else {
            stops.insert(0, (0.0, limb));
        }
        (head.distance(tail) > SAME_PLACE).then_some(Self { bone, stops })
    }

    fn shares(&self, point: Vec3) -> [(usize, f32); 2] {
        let along = self.bone.along(point);
        let after = self.stops.partition_point(|stop| stop.0 < along).clamp(1, self.stops.len() - 1);
        let ((from, first), (to, second)) = (self.stops[after - 1], self.stops[after]);
        let share = ((along - from) / (to - from).max(f32::EPSILON)).clamp(0.0, 1.0);
        [(first, 1.0 - share), (second, share)]
    }
}
