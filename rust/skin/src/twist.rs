//! Twist joints take a ramp of their limb's weight instead of competing with it.

use glam::Vec3;
use sinew_core::{JointKind, Skeleton};

use crate::{
    bones::{SAME_PLACE, Segment},
    row::Row,
};

/// An unmarked leaf is a twist joint if it is within this share of the limb's length from its axis.
const OFF_AXIS: f32 = 0.04;
/// A twist joint this near the start of its limb holds that end still, and the limb itself takes the far end.
const AT_START: f32 = 0.2;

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
        let head = joints[limb].position;
        let mut onward =
            children[limb].iter().filter(|&&c| joints[c].kind != JointKind::Twist && !children[c].is_empty());
        let next = onward.next().filter(|_| onward.next().is_none());
        let farthest = || {
            children[limb]
                .iter()
                .max_by(|&&a, &&b| head.distance(joints[a].position).total_cmp(&head.distance(joints[b].position)))
        };
        let tail = joints[limb].tail.or(next.or_else(farthest).map(|&child| joints[child].position))?;
        let bone = Segment { joint: limb, head, tail, cost: 1.0, guessed: false };
        let length = head.distance(tail);
        let twists = |&child: &usize| {
            let joint = &joints[child];
            let on_axis = joint.position.distance(bone.closest(joint.position)) < OFF_AXIS * length;
            let unmarked =
                joint.tail.is_none() && children[child].is_empty() && on_axis && bone.along(joint.position) < 0.95;
            joint.deforms && !reserved[child] && (joint.kind == JointKind::Twist || next.is_some() && unmarked)
        };
        let stop = |child: usize| (bone.along(joints[child].position).clamp(0.0, 1.0), child);
        let mut stops: Vec<_> = children[limb].iter().copied().filter(twists).map(stop).collect();
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        if stops.is_empty() || length < SAME_PLACE || !joints[limb].deforms {
            return None;
        }
        if stops[0].0 < AT_START {
            stops.push((1.0, limb));
        } else {
            stops.insert(0, (0.0, limb));
        }
        Some(Self { bone, stops })
    }

    fn shares(&self, point: Vec3) -> [(usize, f32); 2] {
        let along = self.bone.along(point);
        let after = self.stops.partition_point(|stop| stop.0 < along).clamp(1, self.stops.len() - 1);
        let ((from, first), (to, second)) = (self.stops[after - 1], self.stops[after]);
        let share = ((along - from) / (to - from).max(f32::EPSILON)).clamp(0.0, 1.0);
        [(first, 1.0 - share), (second, share)]
    }
}
