use glam::{Quat, Vec3};
use sinew_core::{Bone, Frame, Role, Side, Skeleton};

/// Builds a pose from directions, so that it comes out the same from any rest pose. Angles are in degrees.
pub(super) struct Poser<'a> {
    pub skeleton: &'a Skeleton,
    pub frame: Frame,
    turns: Vec<Quat>,
}

impl<'a> Poser<'a> {
    pub fn new(skeleton: &'a Skeleton, frame: Frame) -> Self {
        Self { skeleton, frame, turns: vec![Quat::IDENTITY; skeleton.joints.len()] }
    }

    /// The turns, unless nothing moved.
    pub fn finish(self) -> Option<Vec<Quat>> {
        self.turns.iter().any(|&turn| turn != Quat::IDENTITY).then_some(self.turns)
    }

    pub fn find(&self, bone: Bone, side: Side) -> Option<usize> {
        self.skeleton.find(Role::new(bone, side))
    }

    /// Every chain of a bone, each from the body outwards, with its first link's role.
    pub fn chains(&self, bone: Bone) -> Vec<(Role, Vec<usize>)> {
        let roles = self.skeleton.joints.iter().enumerate().filter_map(|(index, joint)| Some((joint.role?, index)));
        let mut links: Vec<(Role, usize)> = roles.filter(|(role, _)| role.bone == bone).collect();
        links.sort();
        let chains = links.chunk_by(|a, b| a.0.link(0) == b.0.link(0));
        chains.map(|chain| (chain[0].0, chain.iter().map(|link| link.1).collect())).collect()
    }

    pub fn position(&self, joint: usize) -> Vec3 {
        self.skeleton.joints[joint].position
    }

    /// The way that a joint's bone points at rest, or zero.
    pub fn direction(&self, joint: usize) -> Vec3 {
        let this = &self.skeleton.joints[joint];
        let children = self.skeleton.children(joint).map(|child| self.position(child) - this.position);
        (this.tail.map(|tail| tail - this.position))
            .or_else(|| children.reduce(|a, b| a + b))
            .or_else(|| this.parent.map(|parent| this.position - self.position(parent)))
            .unwrap_or_default()
            .normalize_or_zero()
    }

    /// From one joint to another at rest, or zero.
    pub fn between(&self, from: usize, to: usize) -> Vec3 {
        (self.position(to) - self.position(from)).normalize_or_zero()
    }

    /// A direction given as the character's outwards, up and forwards.
    pub fn heading(&self, side: Side, [out, up, forward]: [f32; 3]) -> Vec3 {
        (self.frame.to_world() * Vec3::new(out * side.sign(), up, forward)).normalize_or_zero()
    }

    /// Turns a joint about an axis of the rest pose. A zero axis does nothing.
    pub fn turn(&mut self, joint: usize, axis: Vec3, degrees: f32) {
        if let Some(axis) = axis.try_normalize() {
            self.turns[joint] = Quat::from_axis_angle(axis, degrees.to_radians()) * self.turns[joint];
        }
    }

    /// Swings a joint's bone towards a direction of the rest pose.
    pub fn swing(&mut self, joint: usize, towards: Vec3, degrees: f32) {
        self.turn(joint, self.direction(joint).cross(towards), degrees);
    }

    /// Shares a swing between the links of a chain.
    pub fn curl(&mut self, chain: &[usize], towards: Vec3, degrees: f32) {
        /// A chain of one or two links would crease if it took the whole angle.
        const MOST_FOR_A_LINK: f32 = 30.0;
        let share = (degrees / chain.len() as f32).clamp(-MOST_FOR_A_LINK, MOST_FOR_A_LINK);
        for &joint in chain {
            self.swing(joint, towards, share);
        }
    }

    /// Turns a joint so that a direction of its rest pose ends up along `target` in the world.
    pub fn aim(&mut self, joint: usize, rest: Vec3, target: Vec3) {
        self.align(joint, rest, self.carried(joint).inverse() * target);
    }

    /// Turns a joint so that one direction of the rest pose lies along another.
    pub fn align(&mut self, joint: usize, from: Vec3, to: Vec3) {
        if let (Some(from), Some(to)) = (from.try_normalize(), to.try_normalize()) {
            self.turns[joint] = Quat::from_rotation_arc(from, to);
        }
    }

    /// Undoes the turns of a joint's ancestors, as for a foot that stays flat.
    pub fn keep_level(&mut self, joint: usize) {
        self.turns[joint] = self.carried(joint).inverse();
    }

    fn carried(&self, joint: usize) -> Quat {
        self.skeleton.lineage(joint).skip(1).fold(Quat::IDENTITY, |below, above| self.turns[above] * below).normalize()
    }
}
