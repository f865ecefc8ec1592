//! The line segments that stand for each joint's bone.

use glam::Vec3;
use sinew_core::{Bone, Error, JointKind, Result, Role, Skeleton};
use sinew_geometry::Bvh;

use crate::{
    controls::controls,
    habits::{Habit, habits},
    twist::Twists,
};

/// Joints closer than this share of the character's size are in one place.
pub const SAME_PLACE: f32 = 1e-3;
/// The extra cost of a fork's side branch, as from hips to thigh, for each radian that it is off the main line.
const BRANCH_COST: f32 = 10.0;
/// The limit of that extra cost.
const BRANCH_MOST: f32 = 1.0;
/// A fork or a head with no child within this cosine of straight on gets a bone of its own, like a leaf.
const STRAIGHT_ON: f32 = 0.85;
/// A leaf is first guessed to be this share of its parent's length.
const LEAF_GUESS: f32 = 0.5;
/// Two branches are a pair if their lengths differ by less than this share.
const TWINS: f32 = 0.02;
/// The most joints from a wrist to a fingertip.
const HAND_DEPTH: usize = 6;

/// Part of a bone.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub joint: usize,
    pub head: Vec3,
    pub tail: Vec3,
    /// Multiplies distances to it.
    pub cost: f32,
    /// Whether the tail is a guess, to be measured on the mesh.
    pub guessed: bool,
}

impl Segment {
    /// Where a point lies along it: 0 at the head and 1 at the tail.
    pub fn along(&self, point: Vec3) -> f32 {
        (point - self.head).dot(self.tail - self.head) / self.head.distance_squared(self.tail).max(1e-12)
    }

    pub fn closest(&self, point: Vec3) -> Vec3 {
        self.head.lerp(self.tail, self.along(point).clamp(0.0, 1.0))
    }
}

/// A skeleton as the solver sees it.
pub struct Bones {
    /// In the body's units.
    pub skeleton: Skeleton,
    pub children: Vec<Vec<usize>>,
    /// The bones that compete for the body's surface. Never empty.
    pub segments: Vec<Segment>,
    /// For each joint, whether it moves only the regions that name it.
    pub reserved: Vec<bool>,
    pub twists: Twists,
    pub habits: Vec<Habit>,
}

impl Bones {
    pub fn new(source: &Skeleton, to_unit: impl Fn(Vec3) -> Vec3, reserved: Vec<bool>, bvh: &Bvh) -> Result<Self> {
        let mut skeleton = source.clone();
        let mut children = vec![Vec::new(); skeleton.joints.len()];
        for (index, joint) in skeleton.joints.iter_mut().enumerate() {
            (joint.position, joint.tail) = (to_unit(joint.position), joint.tail.map(&to_unit));
            joint.parent.inspect(|&parent| children[parent].push(index));
        }
        let twists = Twists::new(&skeleton, &children, &reserved);
        let mut bones = Self { skeleton, children, segments: Vec::new(), reserved, twists, habits: habits(source) };
        let (controls, sizes) = (controls(&bones, bvh), bones.subtree_lengths());
        let deforming: Vec<usize> = (0..controls.len()).filter(|&joint| source.joints[joint].deforms).collect();
        for &joint in &deforming {
            if !controls[joint] && bones.moves_body(joint) {
                bones.segments.extend(bones.segments_of(joint, &controls, &sizes));
            }
        }
        if bones.segments.is_empty() {
            bones.segments = deforming.iter().map(|&joint| bones.plain_segment(joint)).collect();
        }
        if bones.segments.is_empty() {
            return Err(Error::InvalidInput("no joint of the skeleton may move a vertex".into()));
        }
        Ok(bones)
    }

    /// Whether a joint may take weight anywhere on the body, as opposed to in regions, by a ramp, or not at all.
    pub fn moves_body(&self, joint: usize) -> bool {
        self.skeleton.joints[joint].deforms && !self.reserved[joint] && !self.twists.contains(joint)
    }

    pub fn position(&self, joint: usize) -> Vec3 {
        self.skeleton.joints[joint].position
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.skeleton.joints[joint].parent
    }

    pub fn is(&self, joint: usize, bone: Bone) -> bool {
        self.skeleton.joints[joint].role.is_some_and(|role| role.bone == bone)
    }

    /// The hand that a joint is, or is a finger of.
    pub fn hand_of(&self, joint: usize) -> Option<usize> {
        self.skeleton
            .lineage(joint)
            .take(HAND_DEPTH)
            .find(|&above| self.is(above, Bone::Hand) && self.moves_body(above))
    }

    /// From a joint to its tail, or else to its first child, or else onwards from its parent.
    pub fn plain_segment(&self, joint: usize) -> Segment {
        let head = self.position(joint);
        let next = self.children[joint].first().map(|&child| self.position(child));
        let tail = self.skeleton.joints[joint].tail.or(next).unwrap_or(head + self.incoming(joint));
        Segment { joint, head, tail, cost: 1.0, guessed: false }
    }

    /// Whether one joint is the other, or at most `steps` above or below it.
    pub fn in_line(&self, a: usize, b: usize, steps: usize) -> bool {
        self.skeleton.lineage(a.max(b)).take(steps + 1).any(|joint| joint == a.min(b))
    }

    /// The step to a joint from its nearest ancestor that is somewhere else.
    pub fn incoming(&self, joint: usize) -> Vec3 {
        let mut steps = self.skeleton.lineage(joint).map(|ancestor| self.position(joint) - self.position(ancestor));
        steps.find(|step| step.length() > SAME_PLACE).unwrap_or(Vec3::ZERO)
    }

    /// The joints that a joint's flesh reaches out to: its children, or theirs if they carry none themselves.
    fn branches(&self, joint: usize, controls: &[bool]) -> Vec<usize> {
        let (mut found, mut waiting) = (Vec::new(), self.children[joint].clone());
        let swings = |joint: usize| self.skeleton.joints[joint].kind != JointKind::Body;
        while let Some(child) = waiting.pop() {
            let is_link = !self.skeleton.joints[child].deforms && !self.children[child].is_empty();
            let is_extra = swings(child) && !swings(joint) || self.habits[child].is_face || self.reserved[child];
            if is_link || self.twists.contains(child) {
                waiting.extend(&self.children[child]);
            } else if !(controls[child] || is_extra)
                && (self.skeleton.joints[child].deforms || self.children[joint].len() == 1)
            {
                found.push(child);
            }
        }
        found
    }

    fn segments_of(&self, joint: usize, controls: &[bool], sizes: &[f32]) -> Vec<Segment> {
        let head = self.position(joint);
        let segment = |tail: Vec3, cost: f32, guessed: bool| Segment {
            joint,
            head,
            tail,
            cost: cost * self.habits[joint].cost,
            guessed,
        };
        let branches = self.branches(joint, controls);
        let apart: Vec<usize> =
            branches.iter().copied().filter(|&c| self.position(c).distance(head) > SAME_PLACE).collect();
        let step = |child: usize| (self.position(child) - head).normalize();
        let has_parent_bone = self.parent(joint).is_some_and(|parent| !controls[parent]);
        let incoming = if has_parent_bone { self.incoming(joint) } else { Vec3::ZERO };
        let known = self.skeleton.joints[joint].tail;
        let onwards = known
            .map_or(incoming, |tail| tail - head)
            .try_normalize()
            .or_else(|| self.trunk_of(joint, &apart, sizes).map(step))
            .unwrap_or_default();
        let straightest = apart.iter().map(|&child| step(child).dot(onwards)).fold(-1.0, f32::max);
        let branch = |&child: &usize| {
            let bend = (if known.is_some() { 1.0 } else { straightest }.clamp(-1.0, 1.0).acos()
                - step(child).dot(onwards).clamp(-1.0, 1.0).acos())
            .abs();
            segment(self.position(child), 1.0 + (BRANCH_COST * bend).min(BRANCH_MOST), false)
        };
        let mut segments: Vec<Segment> = apart.iter().map(branch).collect();
        let is_head = self.skeleton.joints[joint].role == Some(Role::centre(Bone::Head));
        if let Some(tail) = known {
            segments.retain(|segment| segment.tail.distance(tail) > SAME_PLACE);
            segments.push(segment(tail, 1.0, false));
        } else if self.habits[joint].is_face || apart.is_empty() && branches.len() == 1 {
            segments.push(segment(head, 1.0, false));
        } else if apart.is_empty() || (is_head || apart.len() > 1) && straightest < STRAIGHT_ON {
            segments.push(segment(head + incoming * LEAF_GUESS, 1.0, true));
        }
        segments
    }

    /// The largest branch that is not one of a pair, which would give the two sides different weights.
    fn trunk_of(&self, joint: usize, branches: &[usize], sizes: &[f32]) -> Option<usize> {
        let reach = |child: usize| sizes[child] + self.position(child).distance(self.position(joint));
        let is_paired = |a: usize| branches.iter().any(|&b| a != b && (reach(a) - reach(b)).abs() < TWINS * reach(a));
        branches.iter().copied().filter(|&child| !is_paired(child)).max_by(|&a, &b| sizes[a].total_cmp(&sizes[b]))
    }

    /// The length of all the bones below each joint.
    fn subtree_lengths(&self) -> Vec<f32> {
        let mut lengths = vec![0.0; self.children.len()];
        for joint in (0..lengths.len()).rev() {
            if let Some(parent) = self.parent(joint) {
                lengths[parent] += lengths[joint] + self.position(joint).distance(self.position(parent));
            }
        }
        lengths
    }
}
