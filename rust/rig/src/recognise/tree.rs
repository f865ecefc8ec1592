//! A foreign skeleton without its controls, twists and end markers.

use glam::Vec3;
use rustc_hash::FxHashMap;
use sinew_core::{Bone, Bounds, JointKind, Side, Skeleton};
use sinew_geometry::centroid;

use super::words::{Hint, Word};

/// Indices are the skeleton's. Joints that are left out have no parent and no children here.
pub(super) struct Tree {
    pub hints: Vec<Hint>,
    /// Whether each joint is a control, a socket or part of an animator's rig.
    pub mechanism: Vec<bool>,
    pub positions: Vec<Vec3>,
    pub parents: Vec<Option<usize>>,
    pub children: Vec<Vec<usize>>,
    /// The joints that are kept, in order.
    pub body: Vec<usize>,
    /// The length of the longest path from each joint down to a leaf.
    pub reach: Vec<f32>,
    /// The longest side of the box around the body.
    pub size: f32,
}

impl Tree {
    pub fn new(skeleton: &Skeleton) -> Self {
        let joints = &skeleton.joints;
        let hints: Vec<Hint> = joints.iter().map(|joint| Hint::of(&joint.name)).collect();
        let positions: Vec<Vec3> = joints.iter().map(|joint| joint.position).collect();
        // Rigify exports its whole mechanism. Only "DEF-" joints deform, and some hang from an "ORG-" twin.
        let named = |prefix: &str, joint: usize| joints[joint].name.strip_prefix(prefix).map(without_serial);
        let deformers: FxHashMap<&str, usize> =
            (0..joints.len()).filter_map(|j| Some((named("DEF-", j)?, j))).collect();
        let rigify = deformers.len() > 2;
        // Some rigs end each leg in a joint that is both its foot and its IK target.
        let ends_limb = |joint: usize| {
            let continued = joints[joint].parent.filter(|&parent| skeleton.children(parent).count() == 1);
            let is_leg =
                |joint: usize| matches!(hints[joint].word, Some(Word::Leg | Word::Is(Bone::LowerLeg | Bone::Foot)));
            continued.is_some_and(|parent| !hints[parent].control && is_leg(parent)) && is_leg(joint)
        };
        let is_mechanism =
            |joint: usize| (hints[joint].control && !ends_limb(joint)) || (rigify && named("DEF-", joint).is_none());
        let mechanism: Vec<bool> = (0..joints.len()).map(is_mechanism).collect();
        let kept = |joint: usize| {
            let (hint, mut below) = (hints[joint], skeleton.children(joint));
            let marker = (hint.end || hint.twist) && below.all(|child| hints[child].end || hints[child].twist);
            !(mechanism[joint] || marker || joints[joint].kind == JointKind::Twist)
        };
        let is_body: Vec<bool> = (0..joints.len()).map(kept).collect();
        let body: Vec<usize> = (0..joints.len()).filter(|&joint| is_body[joint]).collect();
        let (mut parents, mut children) = (vec![None; joints.len()], vec![Vec::new(); joints.len()]);
        for &joint in &body {
            let stand_in = |above: usize| match named("ORG-", above) {
                Some(name) => deformers.get(name).copied().filter(|&twin| twin < joint && is_body[twin]),
                None => is_body[above].then_some(above),
            };
            parents[joint] = skeleton.lineage(joint).skip(1).find_map(stand_in);
            if let Some(parent) = parents[joint] {
                children[parent].push(joint);
            }
        }
        let mut reach = vec![0.0_f32; joints.len()];
        for &joint in body.iter().rev() {
            if let Some(parent) = parents[joint] {
                reach[parent] = reach[parent].max(reach[joint] + positions[joint].distance(positions[parent]));
            }
        }
        let size = Bounds::of(body.iter().map(|&joint| positions[joint])).size();
        Self { hints, mechanism, positions, parents, children, body, reach, size }
    }

    pub fn lineage(&self, joint: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(joint), |&joint| self.parents[joint])
    }

    /// A joint and everything below it, parents first.
    pub fn subtree(&self, joint: usize) -> Vec<usize> {
        let mut found = vec![joint];
        let mut next = 0;
        while let Some(&joint) = found.get(next) {
            found.extend(&self.children[joint]);
            next += 1;
        }
        found
    }

    /// The lowest joint that all of these hang from.
    pub fn common_ancestor(&self, joints: &[usize]) -> Option<usize> {
        self.lineage(*joints.first()?)
            .find(|&above| joints.iter().all(|&joint| self.lineage(joint).any(|j| j == above)))
    }

    /// From a joint down, each time through the allowed child that reaches furthest.
    pub fn longest_path(&self, from: usize, allowed: impl Fn(usize) -> bool) -> Vec<usize> {
        let next = |&joint: &usize| {
            let reach = |child: usize| self.reach[child] + self.distance(joint, child);
            let children = self.children[joint].iter().copied().filter(|&child| allowed(child));
            children.max_by(|&a, &b| reach(a).total_cmp(&reach(b)))
        };
        std::iter::successors(Some(from), next).collect()
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.positions[a].distance(self.positions[b])
    }

    pub fn word(&self, joint: usize) -> Option<Word> {
        self.hints[joint].word
    }

    /// The mean position of the joints whose names put them on a side.
    pub fn middle_of(&self, side: Side) -> Option<Vec3> {
        centroid(self.body.iter().filter(|&&joint| self.hints[joint].side == side).map(|&joint| self.positions[joint]))
    }
}

/// A name without the number that some exporters put after every node's: "spine.001_03" gives "spine.001".
fn without_serial(name: &str) -> &str {
    name.trim_end_matches(|letter: char| letter.is_ascii_digit()).strip_suffix('_').unwrap_or(name)
}
