//! Fits a studio's own skeleton to the mesh by laying it over ours. Names, parents and order do not change.

mod carry;
mod matching;

use glam::Vec3;
use sinew_core::{Bone, Bounds, Error, JointKind, Result, Role, Skeleton};

use self::{
    carry::{Carry, aim_at_children},
    matching::Matching,
};
use crate::{Draft, Finish, chains::is_digit, implied_frame, recognise::is_control};

/// Joints within this share of the skeleton's size are on top of each other, as an IK target is on its hand.
const COINCIDENT: f32 = 0.003;

impl Draft {
    /// Exchanges the fitted skeleton for `studio`, which must have roles.
    ///
    /// Joints that have a counterpart go to it. The others are carried along and get no weight, but for
    /// those inside a limb, and twist joints if `finish` asks for them.
    pub fn fit_studio(&mut self, studio: &Skeleton, finish: &Finish) -> Result<()> {
        if let Some(most) = finish.max_bones.filter(|&most| most < studio.joints.len()) {
            let count = studio.joints.len();
            let cause = format!(
                "the given skeleton has {count} joints and keeps them all, so a budget of {most} cannot be met"
            );
            return Err(Error::InvalidArgument(cause));
        }
        let before = self.superimpose(studio)?;
        let matching = Matching::new(&before, &self.skeleton, self.bounds.size());
        let placed = matching.targets.iter().flatten().count();
        let wanted =
            before.joints.iter().filter(|joint| joint.role.is_some() && joint.kind != JointKind::Twist).count();
        if 2 * placed < wanted {
            let warning = format!("only {placed} of the given skeleton's {wanted} body joints match this mesh's shape");
            self.warnings.push(warning);
        }
        let carry = Carry::new(&before, &matching.targets, self.frame);
        let after = carry.positions(self.floor_point(finish.origin));
        let mut heirs: Vec<usize> = Vec::new();
        let top = matching.counterparts.iter().flatten().next().copied().unwrap_or(0);
        for (joint, counterpart) in self.skeleton.joints.iter().zip(&matching.counterparts) {
            heirs.push(counterpart.or(joint.parent.map(|parent| heirs[parent])).unwrap_or(top));
        }
        self.hand_over(after, &heirs, &matching.counterparts.iter().map(Option::is_none).collect::<Vec<_>>());
        self.pin_by_name(finish.edits);
        carry.orient(&mut self.skeleton);
        self.share_out(&matching, finish.twist);
        Ok(())
    }

    /// The studio's skeleton, turned, scaled and moved onto ours.
    fn superimpose(&self, studio: &Skeleton) -> Result<Skeleton> {
        let pair = |joint: &sinew_core::Joint| {
            let role = joint.role.filter(|role| role.link == 0 && role.bone != Bone::Root && !is_digit(role.bone))?;
            Some((joint.position, self.skeleton.joints[self.skeleton.find(role)?].position))
        };
        let (mut theirs, mut ours): (Vec<Vec3>, Vec<Vec3>) = studio.joints.iter().filter_map(pair).unzip();
        if theirs.is_empty() {
            let cause = "the given skeleton has no joint that can be recognised as hips, head or a limb";
            return Err(Error::InvalidInput(cause.into()));
        }
        if theirs.len() < 4 {
            let body = |skeleton: &Skeleton| {
                let joints =
                    skeleton.joints.iter().filter(|joint| joint.role.is_some_and(|role| role.bone != Bone::Root));
                joints.map(|joint| joint.position).collect()
            };
            (theirs, ours) = (body(studio), body(&self.skeleton));
        }
        let turn = self.frame.rotation() * implied_frame(studio).unwrap_or_default().rotation().inverse();
        let (from, onto) = (Bounds::of(theirs), Bounds::of(ours));
        let scale = Some(onto.size() / from.size()).filter(|scale| scale.is_normal()).unwrap_or(1.0);
        let mut moved = studio.clone();
        for joint in &mut moved.joints {
            joint.position = onto.centre() + turn * ((joint.position - from.centre()) * scale);
            joint.rotation = turn * joint.rotation;
        }
        aim_at_children(&mut moved);
        Ok(moved)
    }

    /// Says which joints get weight, and where their bones end.
    fn share_out(&mut self, matching: &Matching, twist: bool) {
        let skeleton = &mut self.skeleton;
        let is_placed = |joint: usize| matching.targets[joint].is_some();
        let mut leads_to: Vec<Option<usize>> = vec![None; skeleton.joints.len()];
        for index in (0..skeleton.joints.len()).rev() {
            if let Some(parent) =
                skeleton.joints[index].parent.filter(|_| is_placed(index) || leads_to[index].is_some())
            {
                leads_to[parent] = Some(index);
            }
        }
        for (index, next) in leads_to.into_iter().enumerate() {
            let joint = &skeleton.joints[index];
            let above = skeleton.lineage(index).skip(1).find(|&above| is_placed(above));
            let next = next.map(|next| skeleton.joints[next].position);
            let (deforms, tail) = match (matching.targets[index], above) {
                (Some(target), _) => (true, Some(target.tail)),
                (None, Some(limb)) if joint.kind == JointKind::Twist => (twist, matching.targets[limb].map(|t| t.tail)),
                (None, Some(above)) => {
                    let apart =
                        skeleton.joints[above].position.distance(joint.position) > COINCIDENT * self.bounds.size();
                    let in_palm = skeleton.joints[above].role.is_some_and(|role| role.bone == Bone::Hand);
                    let is_trunk = |role: Role| matches!(role.bone, Bone::Hips | Bone::Head);
                    let forks_off = joint.role.is_none() && skeleton.joints[above].role.is_some_and(is_trunk);
                    (next.is_some() && apart && !in_palm && !forks_off && !is_control(&joint.name), next)
                }
                (None, None) => (false, None),
            };
            // A joint inside a limb ends the bone before it.
            let parent = joint.parent.filter(|&parent| skeleton.joints[parent].tail == tail && tail.is_some());
            if let Some(parent) = parent.filter(|_| deforms && !is_placed(index) && joint.kind != JointKind::Twist) {
                skeleton.joints[parent].tail = Some(skeleton.joints[index].position);
            }
            (skeleton.joints[index].deforms, skeleton.joints[index].tail) = (deforms, tail);
        }
    }
}
