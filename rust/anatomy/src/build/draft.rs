//! A skeleton in the making. It applies the user's pins, keeps joints inside the body, and mirrors symmetric limbs.

use glam::Vec3;
use sinew_core::{Bone, Joint, JointKind, Role, Side, Skeleton};

use sinew_geometry::{Fill, segment_share};

use super::Subject;
use crate::{layout::Pair, limb::Limb, measure::least};

/// A pair is built once and mirrored if no more than this share of a limb lacks a twin.
const MIRROR_MISSES: f32 = 0.05;
pub(super) const FLIP: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

pub(super) struct Draft<'a> {
    pub subject: &'a Subject<'a>,
    pub skeleton: Skeleton,
    pins: &'a [(Role, Vec3)],
    /// Set while the right limb is being built from the left one's shape. Points go in and come out as on the left.
    flipped: bool,
}

impl<'a> Draft<'a> {
    pub fn new(subject: &'a Subject<'a>, pins: &'a [(Role, Vec3)]) -> Self {
        Self { subject, skeleton: Skeleton::default(), pins, flipped: false }
    }

    fn flip(&self, point: Vec3) -> Vec3 {
        if self.flipped { point * FLIP } else { point }
    }

    /// Where the user pinned a role.
    pub fn pin(&self, role: Role) -> Option<Vec3> {
        self.pins.iter().rev().find(|(pinned, _)| *pinned == role).map(|&(_, point)| self.flip(point))
    }

    pub fn position(&self, joint: usize) -> Vec3 {
        self.flip(self.skeleton.joints[joint].position)
    }

    /// Works on each limb of a pair in turn.
    pub fn on_both_sides<T>(&mut self, pair: &Pair, mut work: impl FnMut(&mut Self, &Limb, Side) -> T) -> [T; 2] {
        let left = work(self, &pair.limbs[0], Side::Left);
        self.flipped = self.is_mirrored(pair);
        let right = work(self, &pair.limbs[usize::from(!self.flipped)], Side::Right);
        self.flipped = false;
        [left, right]
    }

    /// A landmark on each limb of a pair, at its true place, unless that bone is pinned.
    pub fn landmarks(&mut self, pair: &Pair, bone: Bone, find: impl Fn(&Limb) -> Vec3) -> [Vec3; 2] {
        self.on_both_sides(pair, |draft, limb, side| {
            draft.flip(draft.pin(Role::new(bone, side)).unwrap_or_else(|| find(limb)))
        })
    }

    /// One side's landmark, as the limb being built sees it.
    pub fn own(&self, landmarks: [Vec3; 2], side: Side) -> Vec3 {
        self.flip(landmarks[usize::from(side == Side::Right)])
    }

    /// Whether a limb of a pair fills the other's mirror image. One may be posed on a body that is otherwise even.
    pub fn is_mirrored(&self, pair: &Pair) -> bool {
        let body = self.subject.body;
        let fits_twin = |limb: &Limb| {
            let misses =
                body.cells_of(&limb.nodes).filter(|&cell| body.volume.fill_at(cell * FLIP) == Fill::Empty).count();
            misses as f32 <= MIRROR_MISSES * body.cells_of(&limb.nodes).count() as f32
        };
        // Something worn on the left alone does not matter, if the left's centre line also suits the right.
        let [left, right] = &pair.limbs;
        let suits = || left.line.points.iter().all(|&point| body.volume.fill_at(point * FLIP) != Fill::Empty);
        self.subject.mirrored && (fits_twin(left) || (fits_twin(right) && suits()))
    }

    /// The first chain number that a bone has not used on a side.
    pub fn next_chain(&self, bone: Bone, side: Side) -> Role {
        let roles = self.skeleton.joints.iter().filter_map(|joint| joint.role);
        let used = roles.filter(|role| role.bone == bone && role.side == side).map(|role| role.chain + 1).max();
        Role::new(bone, side).chain(used.unwrap_or(0))
    }

    /// Adds a joint for each role, at all but the last of `points`, which ends the last bone. Returns the last joint.
    /// Joints between pinned ones move with them.
    pub fn limb(&mut self, mut parent: Option<usize>, roles: &[Role], points: &[Vec3], kind: JointKind) -> usize {
        let moves: Vec<Option<Vec3>> =
            roles.iter().zip(points).map(|(&role, &point)| Some(self.pin(role)? - point)).collect();
        let place = |link: usize| {
            if let Some(pin) = roles.get(link).and_then(|&role| self.pin(role)) {
                return pin;
            }
            let before = (0..link).rev().find_map(|at| Some((at, moves[at]?))).unwrap_or((0, Vec3::ZERO));
            let after = (link..roles.len()).find_map(|at| Some((at, moves[at]?))).unwrap_or((roles.len(), Vec3::ZERO));
            let shift = before.1.lerp(after.1, (link - before.0) as f32 / (after.0 - before.0).max(1) as f32);
            self.settle(points[link] + shift, roles[0].side)
        };
        let placed: Vec<Vec3> = (0..=roles.len()).map(|link| self.flip(place(link))).collect();
        for (&role, ends) in roles.iter().zip(placed.windows(2)) {
            parent = Some(self.skeleton.push(Joint { kind, ..Joint::with_role(role, parent, ends[0], ends[1]) }));
        }
        parent.unwrap_or(0)
    }

    /// As [`Self::limb`], for successive links of one role.
    pub fn chain(&mut self, parent: usize, first: Role, points: &[Vec3], kind: JointKind) -> usize {
        let roles: Vec<Role> = links(first, points.len() - 1).collect();
        self.limb(Some(parent), &roles, points, kind)
    }

    /// Brings a point into the body, and onto the mirror plane if it belongs there.
    fn settle(&self, point: Vec3, side: Side) -> Vec3 {
        let body = self.subject.body;
        let is_near = |point: Vec3| body.volume.fill_at(point) != Fill::Empty;
        let inside = if is_near(point) { point } else { body.sunk(point, body.cell()) };
        let middle = inside.with_x(0.0);
        let is_central = side == Side::Centre && self.subject.mirrored && (is_near(middle) || inside.x.abs() < 0.03);
        if is_central { middle } else { inside }
    }

    /// The joint whose bone is nearest to a point, of those whose roles pass a test.
    pub fn nearest(&self, point: Vec3, test: impl Fn(Role) -> bool) -> usize {
        let point = self.flip(point);
        let joints = self.skeleton.joints.iter().enumerate().filter(|(_, joint)| joint.role.is_some_and(&test));
        let gap = |(_, joint): &(usize, &Joint)| {
            let tail = joint.tail.unwrap_or(joint.position);
            point.distance(joint.position.lerp(tail, segment_share(joint.position, tail, point).min(0.9)))
        };
        least(joints, gap).map_or(0, |(index, _)| index)
    }

    /// The joint of the trunk, tail, neck or head that is nearest to a point.
    pub fn nearest_on_trunk(&self, point: Vec3) -> usize {
        self.nearest(point, |role| matches!(role.bone, Bone::Hips | Bone::Spine | Bone::Neck | Bone::Head | Bone::Tail))
    }

    pub fn bone(&self, joint: usize) -> Option<Bone> {
        self.skeleton.joints[joint].role.map(|role| role.bone)
    }
}

/// The first `count` links of a chain.
pub(super) fn links(first: Role, count: usize) -> impl Iterator<Item = Role> {
    (0..count).map(move |link| first.link(first.link + link as u8))
}

/// How many bones of about `spacing` a length takes.
pub(super) fn link_count(length: f32, spacing: f32, fewest: usize, most: usize) -> usize {
    ((length / spacing).round() as usize).clamp(fewest, most)
}
