//! Fits a studio's own skeleton to the mesh by laying it over ours. Names, parents and order do not change.

mod matching;

use glam::{Mat3, Quat, Vec3};
use sinew_core::{Bone, Bounds, Error, Frame, JointKind, Result, Role, Skeleton};

use self::matching::Matching;
use crate::{Draft, Finish, axes::anatomical_axes, chains::is_digit, implied_frame, recognise::is_control};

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
        let after = carry(&before, &matching, self.frame, self.floor_point(finish.origin));
        let mut heirs: Vec<usize> = Vec::new();
        let top = matching.counterparts.iter().flatten().next().copied().unwrap_or(0);
        for (joint, counterpart) in self.skeleton.joints.iter().zip(&matching.counterparts) {
            heirs.push(counterpart.or(joint.parent.map(|parent| heirs[parent])).unwrap_or(top));
        }
        self.hand_over(after, &heirs, &matching.counterparts.iter().map(Option::is_none).collect::<Vec<_>>());
        self.pin_by_name(finish.edits);
        self.turn_like(&before, studio, &matching);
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

    /// Turns each joint as its bone has turned, which keeps whatever axes the studio uses.
    fn turn_like(&mut self, before: &Skeleton, studio: &Skeleton, matching: &Matching) {
        let alike = |pair: &[sinew_core::Joint]| pair[0].rotation.dot(pair[1].rotation).abs() > 0.9999;
        if studio.joints.windows(2).all(alike) {
            // World-aligned joints stay so.
            self.skeleton.joints.iter_mut().zip(&before.joints).for_each(|(joint, old)| joint.rotation = old.rotation);
            return;
        }
        let turns = turns(before, &self.skeleton, self.frame);
        let carriers = carriers(before, matching);
        for (index, joint) in self.skeleton.joints.iter_mut().enumerate() {
            let turn = carriers[index].map_or(Quat::IDENTITY, |carrier| turns[carrier]);
            joint.rotation = (turn * before.joints[index].rotation).normalize();
        }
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
        for index in 0..skeleton.joints.len() {
            let joint = &skeleton.joints[index];
            let above = skeleton.lineage(index).skip(1).find(|&above| is_placed(above));
            let next = leads_to[index].map(|next| skeleton.joints[next].position);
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

/// Gives each joint that has a role a tail, from the hierarchy alone.
fn aim_at_children(skeleton: &mut Skeleton) {
    for index in 0..skeleton.joints.len() {
        let joint = &skeleton.joints[index];
        let onwards = joint.parent.map(|parent| 2.0 * joint.position - skeleton.joints[parent].position);
        let next = joint.role.and_then(|role| successor(skeleton, role));
        skeleton.joints[index].tail = next.or(onwards).filter(|_| joint.role.is_some());
    }
}

/// Where the joint is that carries on from a role.
fn successor(skeleton: &Skeleton, role: Role) -> Option<Vec3> {
    use Bone::*;
    let following: &[Bone] = match role.bone {
        Hips => &[Spine, Neck, Head],
        Spine => &[Neck, Head],
        Neck => &[Head],
        Shoulder => &[UpperArm],
        UpperArm => &[LowerArm],
        LowerArm => &[Hand],
        Hand => &[Middle, Index],
        UpperLeg => &[LowerLeg],
        LowerLeg => &[Foot],
        Foot => &[Toes],
        _ => &[],
    };
    let candidates = following.iter().map(|&bone| Role { bone, link: 0, ..role });
    let mut roles = role.link.checked_add(1).map(|link| role.link(link)).into_iter().chain(candidates);
    roles.find_map(|role| skeleton.find(role)).map(|joint| skeleton.joints[joint].position)
}

/// How each joint's anatomical axes have turned.
fn turns(before: &Skeleton, after: &Skeleton, frame: Frame) -> Vec<Quat> {
    let mut after = after.clone();
    aim_at_children(&mut after);
    let (old, new) = (anatomical_axes(before, frame), anatomical_axes(&after, frame));
    let turn = |(index, (old, new)): (usize, (&Mat3, &Mat3))| match before.joints[index].role.map(|role| role.bone) {
        // These are level at rest, wherever their neighbours are.
        Some(Bone::Hips | Bone::Head | Bone::Eye | Bone::Jaw) => Quat::IDENTITY,
        Some(Bone::Foot | Bone::Toes) => {
            let level = |axes: &Mat3| axes.x_axis.reject_from_normalized(frame.up).normalize_or(frame.left());
            let aims_along_bone = (before.joints[index].rotation.inverse() * old.y_axis).abs().max_element() > 0.99;
            if aims_along_bone {
                Quat::from_mat3(&(*new * old.transpose()))
            } else {
                Quat::from_rotation_arc(level(old), level(new))
            }
        }
        _ => Quat::from_mat3(&(*new * old.transpose())),
    };
    old.iter().zip(&new).enumerate().map(turn).collect()
}

/// For each joint, the placed joint that it moves with. Roots, and joints on top of them, have none.
fn carriers(studio: &Skeleton, matching: &Matching) -> Vec<Option<usize>> {
    let joints = &studio.joints;
    let placed: Vec<usize> = (0..joints.len()).filter(|&joint| matching.targets[joint].is_some()).collect();
    let tolerance = COINCIDENT * Bounds::of(placed.iter().map(|&joint| joints[joint].position)).size();
    let roots: Vec<usize> = placed.first().into_iter().flat_map(|&top| studio.lineage(top).skip(1)).collect();
    let mut carriers: Vec<Option<usize>> = Vec::with_capacity(joints.len());
    for (index, joint) in joints.iter().enumerate() {
        let gap = |other: usize| joints[other].position.distance(joint.position);
        let nearest = || placed.iter().copied().min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
        let inherited = joint.parent.and_then(|parent| carriers[parent]);
        let in_body = studio.lineage(index).any(|above| matching.targets[above].is_some());
        carriers.push(match nearest().filter(|&twin| gap(twin) <= tolerance) {
            _ if matching.targets[index].is_some() => Some(index),
            Some(twin) if !in_body || is_control(&joint.name) => Some(twin),
            _ if in_body => inherited,
            _ if roots.iter().any(|&root| gap(root) <= tolerance) => None,
            _ => nearest(),
        });
    }
    carriers
}

/// The studio's skeleton with every joint in its new place. Roots on the floor go to `floor`.
fn carry(before: &Skeleton, matching: &Matching, frame: Frame, floor: Vec3) -> Skeleton {
    let carriers = carriers(before, matching);
    let mut after = before.clone();
    let (lowest, top) = (before.joints.iter()).fold((f32::MAX, f32::MIN), |(low, high), joint| {
        (low.min(joint.position.dot(frame.up)), high.max(joint.position.dot(frame.up)))
    });
    let first =
        matching.targets.iter().zip(&before.joints).find_map(|(to, from)| Some(to.as_ref()?.position - from.position));
    // Twice, since how a bone has turned depends on the joints after it, and those may be carried too.
    for pass in 0..2 {
        let turns = if pass == 0 { vec![Quat::IDENTITY; carriers.len()] } else { turns(before, &after, frame) };
        let aimed = after.clone();
        for (index, joint) in after.joints.iter_mut().enumerate() {
            let old = before.joints[index].position;
            joint.position = match carriers[index].and_then(|carrier| Some((carrier, matching.targets[carrier]?))) {
                Some((carrier, target)) => {
                    let from = &before.joints[carrier];
                    let next = from.role.filter(|_| pass > 0).and_then(|role| successor(&aimed, role));
                    let (offset, bone) = (old - from.position, from.tail.unwrap_or(from.position) - from.position);
                    // Along the bone it keeps its share of the length, and across it its distance.
                    let stretch = next.map_or(1.0, |next| next.distance(target.position) / bone.length());
                    let along = offset.project_onto(bone) * (stretch - 1.0);
                    target.position + turns[carrier] * (offset + if along.is_finite() { along } else { Vec3::ZERO })
                }
                None if old.dot(frame.up) - lowest < 0.1 * (top - lowest) => floor,
                None => old + first.unwrap_or_default(),
            };
        }
    }
    after
}
