//! A skeleton being worked on, with everything that refers to its joints kept in step.

use glam::Vec3;
use sinew_core::{Binding, Bone, Bounds, Frame, Joint, Region, Role, Skeleton, Skin};

use crate::{
    chains::{FINGERS, chains, is_cloth},
    weights::remap_skin,
};

/// A fitted skeleton on its way to being finished.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Hips first until it is finished. Joints that are named after their roles get the convention's names.
    pub skeleton: Skeleton,
    /// Parts of the mesh that have a rule of their own.
    pub regions: Vec<Region>,
    /// Which way the character stands.
    pub frame: Frame,
    /// The box around the mesh.
    pub bounds: Bounds,
    /// Whether it has the shape that engines' humanoid layouts expect.
    pub humanoid: bool,
    /// What the user should know.
    pub warnings: Vec<String>,
    /// Fingers that a budget merged into their neighbours, each from its root to its tip.
    pub(crate) merged_fingers: Vec<Joint>,
}

impl Draft {
    /// A draft with no regions.
    pub fn new(skeleton: Skeleton, frame: Frame, bounds: Bounds, humanoid: bool) -> Self {
        Self {
            skeleton,
            regions: Vec::new(),
            frame,
            bounds,
            humanoid,
            warnings: Vec::new(),
            merged_fingers: Vec::new(),
        }
    }

    /// Weights for the skeleton, from a function that solves them.
    ///
    /// Merged fingers take part in the solve and then hand their weights over, so that they still curl.
    pub fn bind<E>(&self, solve: impl FnOnce(&Skeleton) -> Result<Skin, E>) -> Result<Skin, E> {
        let mut whole = self.skeleton.clone();
        let mut heirs: Vec<usize> = (0..whole.joints.len()).collect();
        for finger in &self.merged_fingers {
            let Some(role) = finger.role else { continue };
            let Some(hand) = self.skeleton.find(Role::new(Bone::Hand, role.side).chain(role.chain)) else { continue };
            let inwards =
                FINGERS.into_iter().take_while(|&bone| bone != role.bone).collect::<Vec<_>>().into_iter().rev();
            let mut near = inwards.flat_map(|bone| (0..=role.link).rev().map(move |link| Role { bone, link, ..role }));
            let Some(heir) = near.find_map(|role| self.skeleton.find(role)) else { continue };
            let before = role.link.checked_sub(1).and_then(|link| whole.find(role.link(link)));
            whole.push(Joint { parent: before.or(Some(hand)), ..finger.clone() });
            heirs.push(heir);
        }
        let skin = solve(&whole)?;
        Ok(if heirs.len() == self.skeleton.joints.len() { skin } else { remap_skin(&skin, &heirs, skin.influences) })
    }

    /// Moves a joint, and with it the end of each bone that led to it.
    pub(crate) fn move_joint(&mut self, joint: usize, to: Vec3) {
        let from = std::mem::replace(&mut self.skeleton.joints[joint].position, to);
        if let Some(parent) = self.skeleton.joints[joint].parent
            && self.ends_at(parent, from)
        {
            self.skeleton.joints[parent].tail = Some(to);
        }
    }

    pub(crate) fn ends_at(&self, joint: usize, point: Vec3) -> bool {
        self.skeleton.joints[joint].tail.is_some_and(|tail| tail.distance(point) <= 1e-3 * self.bounds.size())
    }

    /// Removes joints. Their children and their regions pass to their parents, and chains close up.
    pub(crate) fn remove(&mut self, doomed: &[usize]) {
        let mut gone = vec![false; self.skeleton.joints.len()];
        for &joint in doomed {
            gone[joint] = self.skeleton.joints[joint].parent.is_some();
        }
        let (mut kept, mut heirs) = (Skeleton::default(), Vec::with_capacity(gone.len()));
        for (joint, &gone) in self.skeleton.joints.iter().zip(&gone) {
            let parent = joint.parent.map(|parent| heirs[parent]);
            heirs.push(parent.filter(|_| gone).unwrap_or_else(|| kept.push(Joint { parent, ..joint.clone() })));
        }
        self.hand_over(kept, &heirs, &gone);
        for chain in chains(&self.skeleton) {
            for (link, &joint) in (0..=u8::MAX).zip(&chain.joints) {
                self.skeleton.joints[joint].role = Some(chain.role.link(link));
            }
        }
    }

    /// Exchanges the skeleton for another, in which `heirs` names each old joint's place.
    /// A joint that is `gone` has no counterpart there, and its heir is only the nearest thing.
    pub(crate) fn hand_over(&mut self, skeleton: Skeleton, heirs: &[usize], gone: &[bool]) {
        let old = std::mem::replace(&mut self.skeleton, skeleton);
        let rebind = |binding: Binding| match binding {
            Binding::Rigid(joint) => Some(Binding::Rigid(heirs[joint])),
            Binding::Locked(skin) => Some(Binding::Locked(remap_skin(&skin, heirs, skin.influences))),
            Binding::Chains(joints) => {
                let mut left: Vec<usize> = joints.iter().filter(|&&j| !gone[j]).map(|&j| heirs[j]).collect();
                left.dedup();
                let first = *joints.first()?;
                match old.joints[first].role.map(|role| role.bone) {
                    _ if !left.is_empty() => Some(Binding::Chains(left)),
                    Some(Bone::Hair) => Some(Binding::Rigid(heirs[first])),
                    bone => bone.is_some_and(is_cloth).then_some(Binding::Cloth),
                }
            }
            Binding::Cloth => Some(Binding::Cloth),
        };
        let regions = std::mem::take(&mut self.regions).into_iter();
        self.regions = regions
            .filter_map(|Region { vertices, binding }| Some(Region { vertices, binding: rebind(binding)? }))
            .collect();
    }

    /// Adds a joint and hangs some others from it. [`Self::sort`] must follow before the skeleton is walked.
    pub(crate) fn adopt(&mut self, joint: Joint, children: &[usize]) -> usize {
        let added = self.skeleton.push(joint);
        for &child in children {
            self.skeleton.joints[child].parent = Some(added);
        }
        added
    }

    /// Puts the joints in depth-first order.
    pub(crate) fn sort(&mut self) {
        let joints = &self.skeleton.joints;
        let (mut children, mut open) = (vec![Vec::new(); joints.len()], Vec::new());
        for (index, joint) in joints.iter().enumerate().rev() {
            joint.parent.map_or(&mut open, |parent| &mut children[parent]).push(index);
        }
        let (mut sorted, mut places) = (Skeleton::default(), vec![0; joints.len()]);
        while let Some(index) = open.pop() {
            let parent = joints[index].parent.map(|parent| places[parent]);
            places[index] = sorted.push(Joint { parent, ..joints[index].clone() });
            open.extend(&children[index]);
        }
        self.hand_over(sorted, &places, &vec![false; places.len()]);
    }
}
